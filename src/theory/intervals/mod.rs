//! Confidence intervals for simulated statistics, and the decision of where they can be trusted.
//!
//! An error bar on a second moment rests on the fourth, so that decision is a bound on the error's kurtosis. It is the
//! worst of three: that which theory gives the linear part, that of the runs themselves and, since a nonlinear model can
//! do anything away from θ*, that of the rare paths which scouts find.

mod homing;
mod linear;
mod party;
mod scouts;

pub use linear::Kurtosis;

use crate::experiment::{Estimate, Row, Setup};
use crate::math::statistics::{Z95, t95};
use crate::math::{dot, norm, trace};
use crate::method::Schedule;
use crate::model::Model;
use crate::theory::tails::Tails;
use scouts::Survey;
use std::cell::LazyCell;
use std::rc::Rc;

/// A sample's kurtosis is read over this many reported steps, about half a decade.
const RECENT_ROWS: usize = 5;

/// The error whose tails are judged.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Judged {
    Iterate,
    Average,
}

impl Judged {
    pub fn of(self, row: &Row) -> Option<&Estimate> {
        match self {
            Self::Iterate => Some(&row.iterate),
            Self::Average => row.average.as_ref(),
        }
    }
}

type Scouting = Box<dyn FnOnce() -> Option<Survey>>;

/// Says which intervals to trust, for one model, setup and sequence of step sizes.
pub struct Judge {
    /// From the start as it is and, if that is not centred on θ*, as if it were. An offset that all runs share thins the
    /// tails of the error, but not those of its scatter, on which the intervals rest.
    linear_part: Vec<Kurtosis>,
    /// `None` for a linear model. The scouts set out only when an interval is first asked for.
    survey: LazyCell<Option<Survey>, Scouting>,
}

impl Judge {
    pub fn new(model: Rc<dyn Model>, tails: &Tails, theta_star: &[f64], setup: &Setup, steps: &Schedule) -> Self {
        let centred = (!setup.centre.is_empty()).then(|| Setup { centre: Vec::new(), ..setup.clone() });
        let starts = [setup].into_iter().chain(&centred);
        let linear_part = starts.map(|setup| Kurtosis::new(tails, theta_star, setup, steps)).collect();
        let tails = tails.clone();
        let theta_star = theta_star.to_vec();
        let setup = setup.clone();
        let steps = steps.clone();
        let scouting = move || Survey::new(&*model, &theta_star, &tails, &setup, &steps);
        Self { linear_part, survey: LazyCell::new(Box::new(scouting)) }
    }

    /// The verdict on the last of a simulation's `rows`.
    pub fn trust(&self, judged: Judged, rows: &[Row]) -> Option<Trust> {
        let row = rows.last()?;
        let estimate = judged.of(row)?;
        let runs = estimate.sample.as_ref()?.runs;
        let predicted = self.linear_part.iter().map(|linear_part| match judged {
            Judged::Iterate => linear_part.of_iterate(row.n),
            Judged::Average => linear_part.of_average(row.n),
        });
        let mut kurtosis = predicted.reduce(f64::max)?;
        if let Some(survey) = &*self.survey {
            let scouted = survey.kurtosis(judged, row.n, 10f64.powf(estimate.log10_variance), runs);
            kurtosis = kurtosis.max(scouted);
        }
        Some(Trust::new(kurtosis.max(sampled_kurtosis(judged, rows)), runs))
    }
}

/// The kurtosis that the runs have lately shown, less what chance would add to a normal law's.
///
/// It is the median over several steps. One step's own would withhold just the samples that met a rare path, and leave
/// those that did not, which are the ones whose intervals miss.
fn sampled_kurtosis(judged: Judged, rows: &[Row]) -> f64 {
    let shapes = rows.iter().rev().take(RECENT_ROWS).filter_map(|row| judged.of(row)?.sample.as_ref());
    let beyond_chance = shapes.map(|shape| shape.kurtosis() - Z95 * (24.0 / shape.runs as f64).sqrt());
    let mut recent: Vec<f64> = beyond_chance.filter(|kurtosis| kurtosis.is_finite()).collect();
    recent.sort_by(f64::total_cmp);
    recent.get(recent.len() / 2).copied().unwrap_or(0.0)
}

/// Which intervals hold at their stated rate.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Trust {
    pub bias: bool,
    pub squares: bool,
}

impl Trust {
    /// The error in an interval's coverage is of the order of skewness²/runs. For a mean that is at most
    /// kurtosis/runs; for a mean of squares with log-normal tails, about kurtosis³/runs.
    pub fn new(kurtosis: f64, runs: usize) -> Self {
        let runs = runs as f64;
        Self { bias: kurtosis <= runs / 4.0, squares: kurtosis.powi(3) <= runs }
    }
}

/// A 95% interval for log₁₀ of a mean of squares, given its relative standard error.
fn around(log10: f64, relative_error: f64, runs: usize) -> Option<[f64; 2]> {
    let half = t95(runs as f64 - 1.0) * relative_error * std::f64::consts::LOG10_E;
    half.is_finite().then_some([log10 - half, log10 + half])
}

impl Estimate {
    pub fn mse_interval(&self) -> Option<[f64; 2]> {
        self.sample.as_ref().and_then(|shape| around(self.log10_mse, shape.mse_error, shape.runs))
    }

    pub fn variance_interval(&self) -> Option<[f64; 2]> {
        self.sample.as_ref().and_then(|shape| around(self.log10_variance, shape.variance_error, shape.runs))
    }

    /// A 95% interval for log₁₀‖bias‖. Its lower end is −∞ if the runs cannot tell the bias from zero.
    ///
    /// With S the covariance of the sample mean m, ‖m‖² − tr S is unbiased for β² = ‖bias‖², with variance
    /// 4β²s² + 2 tr S², where s² is S along the bias. The interval holds each β that this does not reject.
    pub fn bias_interval(&self) -> Option<[f64; 2]> {
        let runs = self.sample.as_ref()?.runs as f64;
        let unit = trace(&self.covariance);
        let length = norm(&self.bias);
        if !(unit > 0.0 && unit.is_finite() && length > 0.0) {
            return None;
        }
        let along: f64 = self
            .covariance
            .iter()
            .zip(&self.bias)
            .map(|(row, m)| m / length * dot(row, &self.bias) / length / unit)
            .sum();
        let squares: f64 = self.covariance.iter().flatten().map(|entry| (entry / unit).powi(2)).sum();
        let estimate = length * length * runs / unit - 1.0;
        let t2 = t95(runs - 1.0).powi(2);
        let centre = estimate + 2.0 * t2 * along;
        let reach = (4.0 * t2 * along * (estimate.max(0.0) + t2 * along) + 2.0 * t2 * squares).sqrt();
        let ends = [(centre - reach).max(0.0), (centre + reach).max(estimate + 1.0)];
        Some(ends.map(|square| 0.5 * (square * unit / runs).log10()))
    }
}

/// The runs needed for a bias to stand 1.96 standard errors from zero, given log₁₀ of its norm and of the variance.
pub fn runs_to_resolve(log10_bias: f64, log10_variance: f64) -> f64 {
    Z95 * Z95 * 10f64.powf(log10_variance - 2.0 * log10_bias)
}
