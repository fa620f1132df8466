//! The mean of f̄(θₖ) over the window, as in (15), for a nonlinear model.
//!
//! f̄ costs too much to evaluate at every step, so the window is sampled at the ends of rounds, ever more thinly.

use crate::math::steps::ROUND;
use crate::math::{add_scaled, all_finite};
use crate::problem::Problem;
use serde::{Deserialize, Serialize};
use wide::f64x2;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Targets {
    /// The weighted sum of f̄ for each run, for each track.
    sums: Vec<f64>,
    weight: f64,
}

impl Targets {
    /// Takes a sample from the records at step `n`, if one is due. Says whether it was.
    pub fn sample(&mut self, problem: &Problem, records: std::slice::Chunks<f64x2>, n: u64) -> bool {
        let gap = ROUND as u64 * (n / 8192 + 1).next_power_of_two();
        if !n.is_multiple_of(gap) {
            return false;
        }
        self.sums.resize(records.len() * problem.dim(), 0.0);
        for (sum, record) in self.sums.chunks_mut(problem.dim()).zip(records) {
            let theta = problem.theta(bytemuck::cast_slice(record));
            add_scaled(sum, gap as f64, &if all_finite(&theta) { problem.mean_field(&theta) } else { theta });
        }
        self.weight += gap as f64;
        true
    }

    /// The means for a track, which has `length` of them; none before the first sample.
    pub fn means(&self, track: usize, length: usize) -> Vec<f64> {
        self.sums.iter().skip(track * length).take(length).map(|sum| sum / self.weight).collect()
    }
}
