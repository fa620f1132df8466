//! How far the error lags behind the step size.
//!
//! The limit formulas assume that the error has settled to the present step. Whether it has is decided by its slowest
//! direction, which is the scalar recursion eₖ = (1 − λαₖ)eₖ₋₁ + αₖ(noise + λαₖb). An estimator's response Gₖ to the
//! error at step k follows backward from its weights, and gives its variance as Σ αₖ²Gₖ² and its bias as Σ λαₖ²Gₖb.
//!
//! Under another linear rule λ is that of its steady gain. Momentum follows that recursion only while it does not swing.

use super::Theory;
use super::tails::Tails;
use crate::experiment::Setup;
use crate::math::steps::window;
use crate::math::{norm, trace};
use crate::method::{Average, Schedule};

/// Above this share of the critical step, the error is taken to be out of the formulas' reach.
const LARGE_STEP: f64 = 0.5;

/// Stands in for the endless gain at the critical step and above.
const MOST_INFLATION: f64 = 100.0;

/// The step that stands in for the critical one: that, or under momentum the lesser of two others. Those are where the
/// fastest direction would overshoot under the steady gain, and a multiple of where the slowest begins to swing.
fn out_of_reach(theory: &Theory, tails: Option<&Tails>) -> f64 {
    /// The formulas are drawn up to about a sixteenth of the step that is returned.
    const PAST_SWINGING: f64 = 16.0;
    let rate = theory.slowest_rate();
    let critical = tails.map_or(2.0 / rate, |tails| tails.second.critical);
    let Some(drive) = theory.drive.as_ref().filter(|drive| drive.carry > 0.0) else { return critical };
    let swinging = (1.0 - drive.carry) / (4.0 * rate);
    critical.min(2.0 / drive.fastest_rate).min(PAST_SWINGING * swinging)
}

/// An estimator's error, beside the formulas for it.
#[derive(Clone, Copy, Default)]
pub struct Response {
    /// ᾱ, the mean step under its weights, to about 1%.
    pub mean_step: f64,
    /// The slowest direction's bias and variance, each over its formula's: if the noise did not depend on the error,
    /// and with all that it can gain from it.
    pub bias: [f64; 2],
    pub variance: [f64; 2],
    /// What is left of the start and of any large steps: in the mean square, and in the mean.
    pub leftover: f64,
    pub leftover_bias: f64,
}

impl Response {
    fn over(self, bias: f64, variance: f64) -> Self {
        Self { bias: self.bias.map(|sum| sum / bias), variance: self.variance.map(|sum| sum / variance), ..self }
    }
}

/// Steps over which α is taken as constant.
#[derive(Clone)]
struct Plateau {
    first: u64,
    last: u64,
    /// ln E‖e‖² of what is left of the start and of any large steps, on entering it.
    leftover: f64,
}

#[derive(Clone)]
pub struct Lag {
    schedule: Schedule,
    stretches: Vec<Plateau>,
    /// λ.
    rate: f64,
    critical: f64,
    /// ‖E θ₀ − θ*‖ and ‖b‖.
    offset: f64,
    bias_per_step: f64,
}

/// The sums of G and G² over `length` steps that each add `weight` and forget a share `forgetting`, going back from
/// G = `end`; and G before them.
fn carry_back(end: f64, weight: f64, forgetting: f64, length: f64) -> [f64; 3] {
    /// Below this the closed form cancels, and G is a straight line.
    const NO_FORGETTING: f64 = 1e-4;
    if forgetting * length < NO_FORGETTING {
        let start = end + weight * length;
        return [length * (start + end) / 2.0, length * (start * start + start * end + end * end) / 3.0, start];
    }
    let level = weight / forgetting;
    let excess = end - level;
    let lasting = |power: f64| -(-power * forgetting * length).exp_m1() / (power * forgetting);
    let squares = level * level * length + 2.0 * level * excess * lasting(1.0) + excess * excess * lasting(2.0);
    [level * length + excess * lasting(1.0), squares, level + excess * (-forgetting * length).exp()]
}

impl Lag {
    pub fn new(theory: &Theory, tails: Option<&Tails>, setup: &Setup, schedule: &Schedule) -> Self {
        let rate = theory.slowest_rate();
        let critical = out_of_reach(theory, tails);
        let growth = |alpha: f64| tails.map_or(-2.0 * rate * alpha, |tails| tails.second.at(alpha));
        let limits = theory.limits.as_ref().ok();
        let level = limits.map_or(0.0, |limits| trace(&limits.sigma_alpha));
        let mut leftover = setup.start_mse(&theory.theta_star).ln();
        let mut stretches = Vec::new();
        for steady in schedule.steady_stretches(schedule.horizon()) {
            let length = window(steady.first, steady.last);
            if steady.largest > LARGE_STEP * critical {
                leftover = leftover.max((steady.largest * level).ln());
            }
            stretches.push(Plateau { first: steady.first, last: steady.last, leftover });
            leftover += length * growth(steady.usual).max(growth(steady.largest));
        }
        Self {
            schedule: schedule.clone(),
            stretches,
            rate,
            critical,
            offset: norm(&setup.offset(&theory.theta_star)),
            bias_per_step: limits.map_or(0.0, |limits| norm(&limits.bias_per_step)),
        }
    }

    pub fn of_iterate(&self, n: u64) -> Response {
        let sums = self.follow(n, 1.0, &[], &|_| 0.0);
        let alpha = self.schedule.at(n as f64);
        // At ρ = 1 the formula allows for the lag.
        let shift = self.schedule.power_law().filter(|law| law.rho == 1.0).map_or(0.0, |law| 1.0 / law.alpha0);
        sums.over(alpha, alpha / (2.0 * self.rate - shift).max(0.0))
    }

    pub fn of_average(&self, average: &Average, n: u64) -> Response {
        let total = average.total(n);
        let weight =
            |k: f64| if k < average.burn_in as f64 { 0.0 } else { average.log_ratio(k, n as f64).exp() / total };
        let sums = self.follow(n, 0.0, &average.steady_edges(n), &weight);
        let mean_step = sums.mean_step;
        sums.over(mean_step, 1.0 / (self.rate.powi(2) * average.effective_length(n)))
    }

    /// α₁ + … + αₙ, to about 1%.
    pub fn time(&self, n: u64) -> f64 {
        self.follow(n, 0.0, &[], &|_| 1.0).mean_step
    }

    /// The sums for unit noise and b, of an estimator with weight `at_end` on θₙ and `weight(k)` on each θₖ. Its weights
    /// are steady between the `edges`.
    fn follow(&self, n: u64, at_end: f64, edges: &[u64], weight: &dyn Fn(f64) -> f64) -> Response {
        let mut sums = Response::default();
        let mut response = at_end;
        for stretch in self.stretches.iter().rev().filter(|stretch| stretch.first <= n) {
            let mut last = stretch.last.min(n);
            while last >= stretch.first {
                let edge = edges[..edges.partition_point(|&edge| edge < last)].last();
                let first = edge.map_or(stretch.first, |edge| stretch.first.max(edge + 1));
                let length = window(first, last);
                let alpha = self.schedule.at(((first + last) / 2) as f64);
                let weight = weight((first + last) as f64 / 2.0);
                let [total, squares, before] = carry_back(response, weight, self.rate * alpha, length);
                sums.mean_step += length * weight * alpha;
                // Near the critical step the noise feeds on the error that it causes, and the error lasts longer, which
                // counts twice in the square of a sum.
                let inflation = 1.0 / (1.0 - alpha / self.critical).powi(3).max(1.0 / MOST_INFLATION);
                for (bound, gain) in [1.0, inflation].into_iter().enumerate() {
                    sums.bias[bound] += gain * self.rate * alpha * alpha * total;
                    sums.variance[bound] += gain * alpha * alpha * squares;
                }
                response = before;
                last = first - 1;
            }
            sums.leftover = sums.leftover.max((2.0 * response.ln() + stretch.leftover).exp());
        }
        // θ₀ takes no step, but may be in the average.
        response += weight(0.0);
        // Large steps can move the mean by as much as they move the error, but where there is no bias they do not.
        let from_large_steps = self.stretches.windows(2).any(|pair| pair[1].leftover > pair[0].leftover);
        let moved = if from_large_steps && self.bias_per_step > 0.0 { sums.leftover.sqrt() } else { 0.0 };
        Response { leftover_bias: moved.max(self.offset * response), ..sums }
    }
}
