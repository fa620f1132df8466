//! The mean of f̄(θₖ) under the average's weights, as in (15), for a nonlinear model.
//!
//! f̄ costs too much to evaluate at every step, so the window is sampled at the ends of rounds, ever more thinly.

use crate::math::steps::{ROUND, window};
use crate::math::{add_scaled, all_finite};
use crate::method::Average;
use crate::model::Model;
use crate::problem::Problem;
use serde::{Deserialize, Serialize};
use std::slice::Chunks;
use wide::f64x2;

/// Over this many steps every round is sampled. Beyond it the gaps double, which keeps 64 to 128 samples in reach.
const DENSELY_SAMPLED: u64 = 8192;

/// A mean over draws that takes more nominal nanoseconds than this would cost far more than the simulation itself.
const MOST_MEAN_TIME: f64 = 2e4;

/// Whether the mean of f̄ is worked out for this model.
pub fn has_target(model: &dyn Model) -> bool {
    model.form().is_linear() || model.noise().is_none() || model.field_time() <= MOST_MEAN_TIME
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Targets {
    /// For each track, the weighted sum of f̄ for each run.
    sums: Vec<f64>,
    weight: f64,
    /// The step of the last sample, to whose weight the others are relative.
    last: Option<u64>,
}

impl Targets {
    /// Takes a sample from the records at step `n`, if one is due. Says whether it was.
    pub fn sample(&mut self, problem: &Problem, average: &Average, records: Chunks<f64x2>, n: u64) -> bool {
        if n < average.burn_in || !has_target(&*problem.model) {
            return false;
        }
        // Weights that forget reach less far back, and need their samples closer together.
        let reach = n as f64 * (average.total(n) / window(average.burn_in, n));
        let gap = ROUND as u64 * (reach as u64 / DENSELY_SAMPLED + 1).next_power_of_two();
        if !n.is_multiple_of(gap) {
            return false;
        }
        let fade = self.last.replace(n).map_or(1.0, |last| average.log_ratio(last as f64, n as f64).exp());
        self.sums.iter_mut().for_each(|sum| *sum *= fade);
        self.sums.resize(records.len() * problem.dim(), 0.0);
        for (sum, record) in self.sums.chunks_mut(problem.dim()).zip(records) {
            let theta = problem.theta(bytemuck::cast_slice(record));
            add_scaled(sum, gap as f64, &if all_finite(&theta) { problem.mean_field(&theta) } else { theta });
        }
        self.weight = self.weight * fade + gap as f64;
        true
    }

    /// The means for a track, which has `length` of them; none before the first sample.
    pub fn means(&self, track: usize, length: usize) -> Vec<f64> {
        self.sums.iter().skip(track * length).take(length).map(|sum| sum / self.weight).collect()
    }
}
