//! Confidence intervals for simulated statistics, and the decision of where they can be trusted.
//!
//! An error bar on a second moment rests on the fourth. While the step is above the fourth moment's critical step,
//! that moment moves to paths which no sample meets, and it takes a long time to come back. Two scalar recursions,
//! driven by the model's growth rates, follow the kurtosis of the error through this.

use super::theory::tails::Tails;
use super::{Estimate, Setup};
use crate::math::statistics::{Z95, t95};
use crate::math::steps::Steps;
use crate::math::{dot, log_add, norm, trace};

/// A share of the second moment too small to matter, with room for the polynomial factors that rates leave out.
const NEGLIGIBLE: f64 = 1e-6;

/// A stretch of steps over which the step size is taken as constant.
struct Stretch {
    end: f64,
    length: f64,
    /// The share of the error that one step forgets or, where θ* repels, adds.
    forgetting: f64,
    /// ln E‖e‖², and the log of the amount by which E‖e‖⁴ exceeds a normal law's, at the end.
    second: f64,
    excess: f64,
}

/// The kurtosis of the error, as the model predicts it.
pub struct Kurtosis {
    stretches: Vec<Stretch>,
    burn_in: f64,
}

/// Which intervals hold at their stated rate.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Trust {
    pub bias: bool,
    pub squares: bool,
}

impl Kurtosis {
    pub fn new(tails: &Tails, theta_star: &[f64], setup: &Setup, steps: Steps) -> Self {
        let mut second = setup.start_mse(theta_star).ln();
        let [noise_second, noise_fourth] = tails.noise_moments.map(f64::ln);
        let mut stretches = vec![Stretch { end: 0.0, length: 1.0, forgetting: 0.0, second, excess: f64::NEG_INFINITY }];
        // `heavy` is the log of the second moment that remains from the steps at which the fourth did not shrink.
        let (mut start, mut heavy) = (0f64, f64::NEG_INFINITY);
        while start < setup.end() as f64 {
            let reach = start + (0.08 * start).floor().max(1.0);
            let end = if start < setup.burn_in as f64 { reach.min(setup.burn_in as f64) } else { reach };
            let (length, alpha) = (end - start, steps.at((start + 1.0 + end) / 2.0));
            // The log of Σₖ e^(rate·k) over the stretch.
            let gathered = |rate: f64| match rate * length {
                total if total.abs() < 1e-9 => length.ln(),
                total => {
                    total.max(0.0) + (-(-total.abs()).exp_m1()).ln() - rate.max(0.0) - (-(-rate.abs()).exp_m1()).ln()
                }
            };
            let (rate, fourth_rate) =
                (tails.second.at(alpha), tails.fourth_growth(alpha).max(2.0 * tails.second.at(alpha)));
            let injected = 2.0 * alpha.ln() + noise_second;
            // The part of the fourth moment that a normal law would have grows at twice the second's rate; the rest
            // feeds the excess.
            let normal = |second: f64| 2.0 * second + 3f64.ln();
            let next = log_add(second + rate * length, injected + gathered(rate));
            let surplus = (fourth_rate.exp() - (2.0 * rate).exp()).max(0.0).ln().min(fourth_rate);
            let feed = log_add(surplus + normal(second.min(next)), 4.0 * alpha.ln() + noise_fourth);
            let carried =
                normal(second) + fourth_rate * length + (-(-(fourth_rate - 2.0 * rate) * length).exp_m1()).ln();
            // Tails that hold next to none of the second moment cannot move it, however large their fourth.
            heavy = if fourth_rate >= 0.1 * rate { next } else { heavy + rate * length };
            let mut previous = stretches[stretches.len() - 1].excess;
            if heavy.is_finite() && heavy < next + NEGLIGIBLE.ln() {
                (heavy, previous) = (f64::NEG_INFINITY, previous.min(normal(second)));
            }
            let excess = log_add(previous + fourth_rate * length, carried.max(feed + gathered(fourth_rate)));
            second = next;
            stretches.push(Stretch {
                end,
                length,
                forgetting: alpha * tails.second.rate_at_zero().abs() / 2.0,
                second,
                excess,
            });
            start = end;
        }
        Self { stretches, burn_in: setup.burn_in as f64 }
    }

    fn index(&self, n: f64) -> usize {
        self.stretches.partition_point(|stretch| stretch.end < n).min(self.stretches.len() - 1)
    }

    pub fn of_iterate(&self, n: u64) -> f64 {
        let around = &self.stretches[self.index(n as f64).saturating_sub(1)..=self.index(n as f64)];
        around
            .iter()
            .filter(|stretch| stretch.end + stretch.length > n as f64)
            .map(|stretch| ratio(stretch.excess, stretch.second))
            .fold(0.0, f64::max)
    }

    /// The average is taken as a sum of independent pieces, each lasting as long as the error remembers.
    pub fn of_average(&self, n: u64) -> f64 {
        let (first, last) = (self.index(self.burn_in), self.index(n as f64));
        let (mut second, mut excess) = (f64::NEG_INFINITY, f64::NEG_INFINITY);
        for (index, stretch) in self.stretches.iter().enumerate().take(last + 1).skip(first) {
            let forgetting = self.stretches[index.max(1).min(self.stretches.len() - 1)].forgetting;
            let remaining = (n as f64 - stretch.end + stretch.length / 2.0).max(1.0);
            let lasts = remaining.min(1.0 / forgetting).max(1.0).ln();
            let pieces = |order: f64| {
                if index == first {
                    0.0
                } else {
                    (stretch.length * (order * forgetting).clamp(1.0 / n as f64, 1.0)).ln()
                }
            };
            second = log_add(second, stretch.second + 2.0 * lasts + pieces(2.0));
            excess = log_add(excess, stretch.excess + 4.0 * lasts + pieces(4.0));
        }
        ratio(excess, second)
    }
}

fn ratio(excess: f64, second: f64) -> f64 {
    if excess == f64::NEG_INFINITY { 3.0 } else { 3.0 + (excess - 2.0 * second).exp() }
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
        let (unit, length) = (trace(&self.covariance), norm(&self.bias));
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
        let (estimate, t2) = (length * length * runs / unit - 1.0, t95(runs - 1.0).powi(2));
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
