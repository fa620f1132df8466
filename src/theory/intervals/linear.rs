//! The kurtosis of the error, as the model's linear part at θ* predicts it.
//!
//! While the step is above the fourth moment's critical step, that moment moves to paths which no sample meets, and it
//! takes a long time to come back. Two scalar recursions, driven by the model's growth rates, follow it through this.

use crate::experiment::Setup;
use crate::math::log_add;
use crate::method::{Average, Schedule};
use crate::theory::tails::Tails;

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
    average: Average,
}

/// The last step of each stretch, and its step size. The stretches lengthen with n, but stop at the burn-in and wherever
/// the step size changes.
fn stretch_ends(setup: &Setup, schedule: &Schedule) -> Vec<(f64, f64)> {
    const GROWTH: f64 = 0.08;
    let burn_in = setup.average.burn_in as f64;
    // A plain power law is steady on every stretch already.
    let steady = if schedule.is_plain_power_law() { Vec::new() } else { schedule.steady_stretches(setup.end()) };
    let mut ends = Vec::new();
    let mut start = 0.0;
    while start < setup.end() as f64 {
        let within = steady.get(steady.partition_point(|steady| steady.last as f64 <= start));
        let stops = [within.map(|steady| steady.last as f64), (start < burn_in).then_some(burn_in)];
        let end = stops.into_iter().flatten().fold(start + (GROWTH * start).floor().max(1.0), f64::min);
        let middle = (start + 1.0 + end) / 2.0;
        ends.push((end, within.map_or_else(|| schedule.at(middle), |steady| steady.largest)));
        start = end;
    }
    ends
}

impl Kurtosis {
    pub fn new(tails: &Tails, theta_star: &[f64], setup: &Setup, steps: &Schedule) -> Self {
        let mut second = setup.start_mse(theta_star).ln();
        let [noise_second, noise_fourth] = tails.noise_moments.map(f64::ln);
        let mut stretches = vec![Stretch { end: 0.0, length: 1.0, forgetting: 0.0, second, excess: f64::NEG_INFINITY }];
        // `heavy` is the log of the second moment that remains from the steps at which the fourth did not shrink.
        let mut heavy = f64::NEG_INFINITY;
        let mut start = 0.0;
        for (end, alpha) in stretch_ends(setup, steps) {
            let length = end - start;
            // The log of Σₖ e^(rate·k) over the stretch.
            let gathered = |rate: f64| match rate * length {
                total if total.abs() < 1e-9 => length.ln(),
                total => {
                    total.max(0.0) + (-(-total.abs()).exp_m1()).ln() - rate.max(0.0) - (-(-rate.abs()).exp_m1()).ln()
                }
            };
            let rate = tails.second.at(alpha);
            let fourth_rate = tails.fourth_growth(alpha).max(2.0 * rate);
            let intake = tails.intake(alpha).ln();
            let injected = 2.0 * intake + noise_second;
            // The part of the fourth moment that a normal law would have grows at twice the second's rate; the rest
            // feeds the excess.
            let normal = |second: f64| 2.0 * second + 3f64.ln();
            let next = log_add(second + rate * length, injected + gathered(rate));
            let surplus = (fourth_rate.exp() - (2.0 * rate).exp()).max(0.0).ln().min(fourth_rate);
            let feed = log_add(surplus + normal(second.min(next)), 4.0 * intake + noise_fourth);
            let carried =
                normal(second) + fourth_rate * length + (-(-(fourth_rate - 2.0 * rate) * length).exp_m1()).ln();
            // Tails that hold next to none of the second moment cannot move it, however large their fourth.
            heavy = if fourth_rate >= 0.1 * rate { next } else { heavy + rate * length };
            let mut previous = stretches[stretches.len() - 1].excess;
            if heavy.is_finite() && heavy < next + NEGLIGIBLE.ln() {
                heavy = f64::NEG_INFINITY;
                previous = previous.min(normal(second));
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
        Self { stretches, average: setup.average.clone() }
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
        let burn_in = self.average.burn_in as f64;
        let first = self.index(burn_in);
        let last = self.index(n as f64);
        // Weights that fall off quickly leave only the end of a stretch in the average.
        let reach = if self.average.is_uniform() { f64::INFINITY } else { self.average.effective_length(n) };
        let mut second = f64::NEG_INFINITY;
        let mut excess = f64::NEG_INFINITY;
        // How long an error lasts from the next stretch on. Where the steps rise, that cuts an earlier one short.
        let mut lasts_later = f64::INFINITY;
        for (index, stretch) in self.stretches.iter().enumerate().take(last + 1).skip(first).rev() {
            let forgetting = self.stretches[index.max(1).min(self.stretches.len() - 1)].forgetting;
            let remaining = (n as f64 - stretch.end + stretch.length / 2.0).max(1.0);
            let lasts = remaining.min(reach).min(1.0 / forgetting).min(lasts_later + stretch.length / 2.0);
            lasts_later = lasts + stretch.length / 2.0;
            let lasts = lasts.max(1.0).ln();
            let weight = self.average.log_ratio(stretch.end.min(n as f64).max(burn_in), n as f64);
            let pieces = |order: f64| {
                if index == first {
                    0.0
                } else {
                    let per_step = (order * forgetting).clamp(1.0 / reach.min(n as f64).max(1.0), 1.0);
                    (stretch.length.min(reach) * per_step).ln()
                }
            };
            second = log_add(second, stretch.second + 2.0 * (weight + lasts) + pieces(2.0));
            excess = log_add(excess, stretch.excess + 4.0 * (weight + lasts) + pieces(4.0));
        }
        ratio(excess, second)
    }
}

fn ratio(excess: f64, second: f64) -> f64 {
    if excess == f64::NEG_INFINITY { 3.0 } else { 3.0 + (excess - 2.0 * second).exp() }
}
