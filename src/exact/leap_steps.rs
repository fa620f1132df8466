//! The steps that a leap covers, as seen at its nodes: their sizes, and how the average fades.

use super::layout::Moment;
use super::lift::{Lift, StepMap};
use crate::math::collocation::{AtNodes, Collocation, NODES};
use crate::math::largest;
use crate::method::{Average, Schedule};

/// The most that α may vary within a leap. While the moments keep pace with α, a polynomial fits them well up to the
/// thin layer where a vanishing α leaves them behind, so that layer must be approached by degrees to be seen.
const MOST_STEP_RATIO: f64 = 8.0;

pub struct LeapSteps {
    pub length: u64,
    pub collocation: Collocation,
    pub alphas: AtNodes,
    /// ln r at each node, where r is the share of the sum that the step keeps.
    log_ratios: AtNodes,
}

impl LeapSteps {
    /// The `length` steps after step `n`. They do not cross the average's burn-in.
    pub fn new(schedule: &Schedule, average: &Average, n: u64, length: u64) -> Self {
        let collocation = Collocation::new(length);
        let befores = collocation.offsets.map(|offset| n as f64 + offset);
        let log_ratio = |before: f64| if n < average.burn_in { 0.0 } else { average.log_ratio(before, before + 1.0) };
        let alphas = befores.map(|before| schedule.at(before + 1.0));
        Self { length, collocation, alphas, log_ratios: befores.map(log_ratio) }
    }

    pub fn largest_step(&self) -> f64 {
        largest(&self.alphas)
    }

    /// Whether α stays of one size, or is too small to move z much in all these steps.
    pub fn is_even(&self, lift: &Lift) -> bool {
        let most = self.largest_step();
        let reach = most * lift.scaled().slope_size * self.length as f64;
        reach <= 1.0 || self.alphas.iter().all(|alpha| MOST_STEP_RATIO * alpha >= most)
    }

    /// The share of a moment that the step at each node forgets. It is 1 − r for E[s], and keeps its digits when tiny.
    pub fn forgotten(&self, moment: Moment) -> AtNodes {
        self.log_ratios.map(|log_ratio| -(moment.sum_factors() * log_ratio).exp_m1())
    }

    pub fn maps<'a>(&self, lift: &'a Lift) -> [StepMap<'a>; NODES] {
        self.alphas.map(|alpha| StepMap::new(lift, alpha))
    }
}
