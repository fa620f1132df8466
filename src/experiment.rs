//! What is asked of a problem, and the rows of statistics that come back, whether exact or simulated.

use crate::math::Rows;
use crate::method::{Average, Rule};
use crate::model::Source;
use crate::model::family::regression::{Loss, TableFit};
use crate::scenario::Scenario;
use crate::scenario::general::{SPREAD, THETA0};
use serde::{Deserialize, Serialize};

/// Everything about an experiment except its model and step sizes.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Setup {
    /// The mean of θ₀; θ* if empty.
    pub centre: Vec<f64>,
    pub spread: f64,
    pub rule: Rule,
    pub average: Average,
    /// The steps to report, in increasing order. Work ends at the last.
    pub at: Vec<u64>,
}

impl Setup {
    pub fn new(scenario: &Scenario, at: Vec<u64>) -> Self {
        let values = &scenario.values;
        let given = values.numbers(&THETA0);
        Self {
            centre: if given.is_empty() { scenario.model.start().unwrap_or_default() } else { given.to_vec() },
            spread: values.number(&SPREAD),
            rule: scenario.method.rule.clone(),
            average: scenario.method.average.clone(),
            at,
        }
    }

    /// Reports at the usual log-spaced steps.
    pub fn usual(scenario: &Scenario) -> Self {
        Self::new(scenario, crate::math::steps::log_spaced(8, scenario.burn_in(), scenario.horizon()))
    }

    pub fn end(&self) -> u64 {
        self.at.last().copied().unwrap_or(0)
    }

    /// E‖θ₀ − θ*‖².
    pub fn start_mse(&self, theta_star: &[f64]) -> f64 {
        self.offset(theta_star).iter().map(|offset| offset * offset + self.spread * self.spread).sum()
    }

    /// E[θ₀] − θ*.
    pub fn offset(&self, theta_star: &[f64]) -> Vec<f64> {
        theta_star.iter().enumerate().map(|(i, star)| self.centre.get(i).map_or(0.0, |centre| centre - star)).collect()
    }
}

/// A model with a setup.
#[derive(Clone, Debug, PartialEq)]
pub struct Experiment {
    pub source: Source,
    pub dim: usize,
    pub setup: Setup,
}

impl Experiment {
    pub fn new(scenario: &Scenario, setup: Setup) -> Self {
        Self { source: scenario.source.clone(), dim: scenario.model.dim(), setup }
    }
}

/// The error of an estimator, exactly or over a sample. The logarithms hold values beyond the range of a double.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Estimate {
    pub bias: Vec<f64>,
    pub covariance: Rows,
    /// Of the bias's norm.
    pub log10_bias: f64,
    /// Of the covariance's trace.
    pub log10_variance: f64,
    pub log10_mse: f64,
    pub sample: Option<SampleShape>,
}

impl Estimate {
    /// The mean excess of a table's loss over its least: over all runs, or over those of the sample. The squared
    /// loss's follows from the moments, but the logistic loss's is known only where the runs were asked for it.
    pub fn excess_loss(&self, fit: &TableFit) -> Option<f64> {
        if fit.solution.terms.loss == Loss::Logistic {
            return self.sample.as_ref()?.logistic_excess;
        }
        let with = |covariance: &dyn Fn(usize, usize) -> f64| fit.solution.quadratic_excess(&self.bias, covariance);
        Some(match &self.sample {
            Some(sample) if sample.diverged > 0 => f64::INFINITY,
            Some(sample) if sample.runs == 1 => with(&|_, _| 0.0),
            // A sample's covariance is divided by one less than its size.
            Some(sample) => with(&|i, j| (1.0 - 1.0 / sample.runs as f64) * self.covariance[i][j]),
            None if self.covariance.is_empty() => f64::NAN,
            None => with(&|i, j| self.covariance[i][j]),
        })
    }

    /// Whether rounding has left no digit of an exact MSE. An answer for the bias alone has no covariance to lose.
    pub fn is_lost(&self) -> bool {
        self.log10_mse.is_nan() && !self.covariance.is_empty()
    }
}

/// The orders p of the moments E‖e‖ᵖ that are kept.
pub const POWERS: [u32; 4] = [2, 4, 6, 8];

/// What a sample says beyond its mean and covariance.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct SampleShape {
    pub runs: usize,
    /// The runs that overflowed. With any, the mean and covariance are undefined and the MSE is infinite.
    pub diverged: usize,
    /// The 10%, 50% and 90% points of the squared error.
    pub log10_band: [f64; 3],
    /// E‖e‖ᵖ for each of `POWERS`.
    pub log10_moments: [f64; 4],
    /// The standard errors of the MSE and of the covariance's trace, relative to their values.
    pub mse_error: f64,
    pub variance_error: f64,
    /// The runs' mean excess of a table's logistic loss, if it was asked for.
    pub logistic_excess: Option<f64>,
}

impl SampleShape {
    /// E‖e − ē‖⁴ over the square of E‖e − ē‖², which is 3 for a normal law on a line.
    pub fn kurtosis(&self) -> f64 {
        1.0 + self.variance_error.powi(2) * (self.runs as f64 - 1.0)
    }
}

/// The estimators at one step.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Row {
    pub n: u64,
    pub iterate: Estimate,
    /// The average (6), from the burn-in on.
    pub average: Option<Estimate>,
    /// Richardson-Romberg's 2θᴾᴿ(α) − θᴾᴿ(2α), if asked for.
    pub extrapolated: Option<Estimate>,
    /// The mean of f̄(θₖ) over the window, as in (15), if asked for.
    pub target: Option<Estimate>,
}
