//! A confidence interval from one run, by the random scaling of Lee, Liao, Seo and Shin.
//!
//! With θ̄ₛ the mean of the window's first s iterates, V = w⁻² Σₛ s²(θ̄ₛ − θ̄_w)² in each coordinate, and the 95% interval
//! is θ̄_w ± 6.747 √(V/w). The sum is taken at evenly spaced steps, its *knots*. In a long window those are the ends of
//! rounds, so every kernel serves as it is.
//!
//! Expanding the square would subtract huge sums from each other. So each run keeps the mean of its θ̄ₛ under the weights
//! s², and their scatter about it, by West's update. Then V is a sum of two terms that cannot be negative.

use super::kernel::Layout;
use crate::math::steps::{ROUND, window};
use crate::math::vector::both;
use crate::method::Average;
use serde::{Deserialize, Serialize};
use std::slice::Chunks;
use wide::f64x2;

/// The 97.5% point of W(1)/√∫(W(t) − tW(1))²dt for a Brownian motion W, which is the law of the error over √(V/w).
pub const CRITICAL_VALUE: f64 = 6.747;

/// A whole window has at least this many knots, or one at every step. With m of them a half-width is off by about 0.5/m.
const WINDOW_KNOTS: u64 = 64;

/// Earlier in the window, no interval is given from fewer knots than this, unless every step is one.
const LEAST_KNOTS: u64 = 32;

/// Why runs that end at `horizon` give no interval, if they give none: the key at fault, and a sentence.
pub fn obstacle(average: &Average, horizon: u64) -> Option<(&'static str, &'static str)> {
    use crate::method::average::{BURN_IN, KIND};
    if !average.is_uniform() {
        return Some((
            KIND.key,
            "An interval from one run needs the uniform average. Its critical value, 6.747, does not hold for unequal weights.",
        ));
    }
    (average.burn_in >= horizon).then_some((
        BURN_IN.key,
        "An interval from one run needs more than one step in the average, so the burn-in must end before the horizon.",
    ))
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct RandomScaling {
    burn_in: u64,
    /// The steps from knot to knot. It divides a round.
    spacing: u64,
    pub next_knot: u64,
    knots: u64,
    /// Σ s² over the knots so far.
    weight: f64,
    /// For each record and each vector of its coordinates, the weighted mean of θ̄ₛ and the scatter about it.
    #[serde(with = "crate::math::as_bytes")]
    moments: Vec<[f64x2; 2]>,
}

impl RandomScaling {
    /// `None` if there is an obstacle.
    pub fn new(average: &Average, horizon: u64) -> Option<Self> {
        if obstacle(average, horizon).is_some() {
            return None;
        }
        let burn_in = average.burn_in;
        let widest = (window(burn_in, horizon) as u64 / WINDOW_KNOTS).clamp(1, ROUND as u64);
        let spacing = 1 << widest.ilog2();
        let next_knot = burn_in.next_multiple_of(spacing);
        Some(Self { burn_in, spacing, next_knot, knots: 0, weight: 0.0, moments: Vec::new() })
    }

    /// Takes in the records as they are at the next knot.
    pub fn add_knot(&mut self, records: Chunks<f64x2>, layout: Layout) {
        let length = window(self.burn_in, self.next_knot);
        let earlier_weight = self.weight;
        self.weight += length * length;
        let share = length * length / self.weight;
        let [per_step, share, gain] = [1.0 / length, share, share * earlier_weight].map(both);
        self.moments.resize(records.len() * layout.pairs, [f64x2::ZERO; 2]);
        let mut moments = self.moments.iter_mut();
        for record in records {
            for (&sum, [mean, scatter]) in record[layout.pairs..2 * layout.pairs].iter().zip(&mut moments) {
                let gap = sum * per_step - *mean;
                *mean += share * gap;
                *scatter += gain * gap * gap;
            }
        }
        self.knots += 1;
        self.next_knot += self.spacing;
    }

    /// The half-widths around `averages`, which are those at step `n` of the records from `first` on. They are NaN where
    /// a run has overflowed, and there are none while the knots are too few.
    pub fn half_widths(&self, averages: Chunks<f64>, first: usize, layout: Layout, n: u64) -> Vec<f64> {
        if self.knots < if self.spacing == 1 { 1 } else { LEAST_KNOTS } {
            return Vec::new();
        }
        let factor = CRITICAL_VALUE * (self.spacing as f64 / window(self.burn_in, n).powi(3)).sqrt();
        let mut half_widths = Vec::new();
        for (average, moments) in averages.zip(self.moments.chunks(layout.pairs).skip(first)) {
            for (i, average) in average.iter().enumerate() {
                let [mean, scatter] = moments[i / 2].map(|vector| vector.as_array()[i % 2]);
                let half_width = factor * (scatter + self.weight * (mean - average).powi(2)).sqrt();
                half_widths.push(if half_width.is_finite() { half_width } else { f64::NAN });
            }
        }
        half_widths
    }
}
