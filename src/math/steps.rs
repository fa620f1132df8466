//! Steps by their number n: rounds, windows, and the steps at which results are reported.

use super::significant;

/// Simulation draws noise, and step sizes are filled in, this many steps at a time.
pub const ROUND: usize = 64;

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
