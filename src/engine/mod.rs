//! Three answers to each question: theory, exact moments and simulation.
//!
//! A `Query` is answered by sending short `Job`s to an `Executor`. Jobs carry all their state, so any worker can take
//! any of them, and cancelling is just a matter of sending no more.

mod as_bytes;
pub mod exact;
mod flow;
pub mod intervals;
pub mod job;
mod linearized;
mod mean_field;
pub mod paths;
pub mod problem;
pub mod query;
mod root;
pub mod simulate;
pub mod theory;

use crate::math::Rows;
use crate::model::Source;
use crate::scenario::Scenario;
use serde::{Deserialize, Serialize};

/// Everything about an experiment except its model and step sizes.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Setup {
    /// The mean of θ₀; θ* if empty.
    pub centre: Vec<f64>,
    pub spread: f64,
    pub burn_in: u64,
    /// The steps to report, in increasing order. Work ends at the last.
    pub at: Vec<u64>,
}

impl Setup {
    pub fn new(scenario: &Scenario, at: Vec<u64>) -> Self {
        let values = &scenario.values;
        Self {
            centre: values.numbers("theta0").to_vec(),
            spread: values.number("spread"),
            burn_in: scenario.burn_in(),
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
    pub sample: Option<simulate::SampleShape>,
}

impl Estimate {
    /// Whether rounding has left no digit of an exact MSE. An answer for the bias alone has no covariance to lose.
    pub fn is_lost(&self) -> bool {
        self.log10_mse.is_nan() && !self.covariance.is_empty()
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
