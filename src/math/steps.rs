//! The step sizes αₙ = α₀ n^−ρ, and the values of n at which results are reported.

use super::significant;
use super::vector::{both, held};
use serde::{Deserialize, Serialize};
use wide::f64x2;

/// Simulation draws noise, and step sizes are filled in, this many steps at a time.
pub const ROUND: usize = 64;

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Steps {
    pub alpha0: f64,
    pub rho: f64,
}

impl Steps {
    pub fn at(self, n: f64) -> f64 {
        self.alpha0 * n.powf(-self.rho)
    }

    pub fn doubled(self) -> Self {
        Self { alpha0: 2.0 * self.alpha0, ..self }
    }

    /// α at `first` and the following steps. A power for each would cost as much as the simulation itself.
    pub fn round(self, first: u64) -> [f64; ROUND] {
        let first = first as f64;
        if first < 1024.0 {
            return std::array::from_fn(|j| self.at(first + j as f64));
        }
        if first < 16384.0 { self.series::<14>(first) } else { self.series::<7>(first) }
    }

    /// The binomial series of (1 + j/first)^−ρ, cut where its terms fall below rounding.
    fn series<const TERMS: usize>(self, first: f64) -> [f64; ROUND] {
        let (mut coefficient, mut coefficients) = (self.at(first), [f64x2::ZERO; TERMS]);
        for (k, slot) in coefficients.iter_mut().rev().enumerate() {
            *slot = both(coefficient);
            coefficient *= -(self.rho + k as f64) / ((k + 1) as f64 * first);
        }
        let (mut alphas, mut j, two) = ([0.0; ROUND], f64x2::from([0.0, 1.0]), held(2.0));
        for pair in alphas.as_chunks_mut().0 {
            let mut alpha = coefficients[0];
            crate::unrolled!(k < TERMS - 1 => alpha = alpha * j + coefficients[k + 1]);
            (*pair, j) = (alpha.to_array(), j + two);
        }
        alphas
    }

    /// Σ αₖ over `from ≤ k ≤ to`, by the Euler-Maclaurin formula after the first terms.
    pub fn sum(self, from: u64, to: u64) -> f64 {
        let from = from.max(1);
        let split = from.max(32).min(to + 1);
        let head: f64 = (from..split).map(|k| self.at(k as f64)).sum();
        if split > to {
            return head;
        }
        let (a, b, rho) = (split as f64, to as f64, self.rho);
        let log_ratio = ((b - a) / a).ln_1p();
        let growth = if rho == 1.0 { log_ratio } else { ((1.0 - rho) * log_ratio).exp_m1() / (1.0 - rho) };
        let correction = |x: f64| rho * self.at(x) / x * ((rho + 1.0) * (rho + 2.0) / (720.0 * x * x) - 1.0 / 12.0);
        head + a * self.at(a) * growth + (self.at(a) + self.at(b)) / 2.0 + correction(b) - correction(a)
    }

    /// ᾱ: the mean step over the window of the average (6). θ₀ takes no step.
    pub fn mean(self, burn_in: u64, n: u64) -> f64 {
        self.sum(burn_in, n) / window(burn_in, n)
    }

    /// The n at which the step falls to `alpha`: 0 if it starts below, infinite if it never gets there.
    pub fn falls_to(self, alpha: f64) -> f64 {
        if self.alpha0 <= alpha { 0.0 } else { (self.alpha0 / alpha).powf(1.0 / self.rho) }
    }
}

/// The number of iterates in the average (6) at step `n`.
pub fn window(burn_in: u64, n: u64) -> f64 {
    (n + 1 - burn_in) as f64
}

/// Round values of n, `per_decade` to a decade, together with the burn-in and ending at the horizon.
pub fn log_spaced(per_decade: usize, burn_in: u64, horizon: u64) -> Vec<u64> {
    let digits = if per_decade > 16 { 3 } else { 2 };
    let grid = (0..).map(|k| significant(10f64.powf(k as f64 / per_decade as f64), digits).round() as u64);
    in_order(grid.take_while(|&n| n < horizon).chain([burn_in.max(1), horizon]))
}

/// Increasing, without repeats.
pub fn in_order(steps: impl Iterator<Item = u64>) -> Vec<u64> {
    let mut steps: Vec<u64> = steps.collect();
    steps.sort_unstable();
    steps.dedup();
    steps
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn series_and_sums_match_plain_powers() {
        for rho in [0.0, 0.15, 0.6, 1.0 - 1e-12, 1.0] {
            let steps = Steps { alpha0: 0.5, rho };
            for first in [1, 1025, 16321, 16385, 999_999_937] {
                for (j, alpha) in steps.round(first).iter().enumerate() {
                    assert!((alpha / steps.at((first + j as u64) as f64) - 1.0).abs() < 1e-15);
                }
            }
            for (from, to) in [(0, 1), (1, 31), (1, 32), (5, 5000), (2000, 2000), (2000, 30_000)] {
                let plain: f64 = (from.max(1)..=to).map(|k| steps.at(k as f64)).sum();
                assert!((steps.sum(from, to) / plain - 1.0).abs() < 1e-10, "{rho} {from} {to}");
            }
        }
    }
}
