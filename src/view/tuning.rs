//! The exact final MSE of the average over a grid of (ρ, α₀), and its best point.

use super::results::Urgency;
use super::study::{Answers, Study};
use crate::engine::job::Outcome;
use crate::engine::query::Query;
use crate::math::steps::{Steps, window};
use crate::math::{significant, trace};

/// The nodes on each axis. Every fourth and every second come first.
pub const SIDE: usize = 21;

/// The spacing, in cells, of each finer search around the best point.
const REFINEMENTS: [f64; 3] = [0.8, 0.4, 0.2];

/// Step sizes, with log₁₀ of their MSE over the optimum.
pub type Best = (Steps, f64);

pub struct Tuning {
    /// The range of log₁₀ α₀.
    pub alpha_range: [f64; 2],
    /// log₁₀ of the MSE over the optimum, by rows of α₀. Infinite where the last step is above the critical one;
    /// NaN where it is not known.
    pub ratios: Vec<f64>,
    /// log₁₀ of the optimum tr Σᴾᴿ/w.
    pub optimum: f64,
    pub best: Option<Best>,
    pub pending: bool,
}

pub fn best_of<'a>(all: impl IntoIterator<Item = &'a Answers>, optimum: f64) -> Option<Best> {
    let known =
        all.into_iter().map(|answers| (answers.steps, ratio(answers, optimum))).filter(|(_, ratio)| ratio.is_finite());
    known.min_by(|a, b| a.1.total_cmp(&b.1))
}

fn ratio(answers: &Answers, optimum: f64) -> f64 {
    answers.last().and_then(|row| row.average.as_ref()).map_or(f64::NAN, |average| average.log10_mse - optimum)
}

impl Tuning {
    pub fn steps(alpha_range: [f64; 2], column: f64, row: f64) -> Steps {
        let [rho, share] = [column, row].map(|index| (index / (SIDE - 1) as f64).clamp(0.0, 1.0));
        Steps {
            rho: significant(rho, 12),
            alpha0: significant(10f64.powf(alpha_range[0] + share * (alpha_range[1] - alpha_range[0])), 3),
        }
    }

    /// As far as it has got; `None` until the critical step is known.
    pub fn of(study: &Study) -> Option<Outcome<Self>> {
        study.tails.as_ref()?;
        Some(Self::with_tails(study))
    }

    fn with_tails(study: &Study) -> Outcome<Self> {
        let horizon = study.horizon();
        let optimum = (trace(&study.theory.limits.as_ref()?.sigma_pr) / window(study.setup.burn_in, horizon)).log10();
        if !optimum.is_finite() {
            return Err(
                "The optimal covariance of this model is zero, so there is no optimum to measure against.".into()
            );
        }
        let (natural, critical) = (1.0 / study.theory.slowest_rate(), study.critical().unwrap_or(f64::INFINITY));
        let low = (0.02 * natural.min(10.0 * critical)).log10().floor().clamp(-9.0, 3.0);
        let alpha_range = [low, (30.0 * natural).log10().ceil().clamp(low + 3.0, 6.0)];
        let stable = |steps: &Steps| steps.at(horizon as f64) < critical;
        let sweep =
            |steps| study.ask(Query::Sweep { experiment: study.experiment(vec![horizon]), steps }, Urgency::Soon);

        let node = |index: usize| Self::steps(alpha_range, (index % SIDE) as f64, (index / SIDE) as f64);
        let coarseness = |index: &usize| ((index % SIDE) | (index / SIDE) | 4).trailing_zeros();
        let order: Vec<usize> = [2, 1, 0]
            .into_iter()
            .flat_map(|level| (0..SIDE * SIDE).filter(move |index| coarseness(index) == level))
            .filter(|&index| stable(&node(index)))
            .collect();
        let grid = sweep(order.iter().map(|&index| node(index)).collect())?;
        let mut ratios = vec![f64::INFINITY; SIDE * SIDE];
        order.iter().zip(&grid).for_each(|(&index, answers)| ratios[index] = ratio(answers, optimum));

        let (mut best, mut pending) = (best_of(&grid, optimum), grid.iter().any(|answers| answers.pending));
        for reach in REFINEMENTS {
            let Some((centre, _)) = best.filter(|_| !pending && grid.iter().all(|answers| answers.track.done)) else {
                break;
            };
            let place = [centre.rho, (centre.alpha0.log10() - alpha_range[0]) / (alpha_range[1] - alpha_range[0])]
                .map(|share| share * (SIDE - 1) as f64);
            let around = (0..25).map(|k| {
                Self::steps(
                    alpha_range,
                    place[0] + reach * f64::from(k % 5 - 2),
                    place[1] + reach * f64::from(k / 5 - 2),
                )
            });
            let nearby = sweep(
                around
                    .map(|steps| Steps { rho: (steps.rho * 100.0).round() / 100.0, ..steps })
                    .filter(stable)
                    .collect(),
            )?;
            pending = nearby.iter().any(|answers| answers.pending);
            best = best
                .into_iter()
                .chain(best_of(&nearby, optimum).filter(|_| !pending))
                .min_by(|a, b| a.1.total_cmp(&b.1));
        }
        Ok(Self { alpha_range, ratios, optimum, best, pending })
    }
}
