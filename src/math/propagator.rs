//! The exact solution of a linear differential equation, however stiff.

use super::scaling::{balancing_units, in_units};
use super::{Matrix, product};

/// The series is summed over a time so short that the matrix times it is at most this large; then `TERMS` reach rounding.
const SHORT: f64 = 0.125;
const TERMS: u8 = 10;

/// ∫₀ᵗ exp(As) ds: the solution of x′ = Ax + b from 0 is this times b.
pub fn propagator(a: &Matrix, time: f64) -> Matrix {
    let size = in_units(a, &balancing_units(a)).iter().map(|entry| entry.abs()).sum::<f64>();
    let doublings = (size * time / SHORT).log2().ceil().clamp(0.0, 1000.0);
    let short_time = time / doublings.exp2();
    let identity = Matrix::identity(a.nrows(), a.nrows());
    let mut integral = identity.clone();
    for term in (2..=TERMS).rev() {
        integral = &identity + product(a, &integral) * (short_time / f64::from(term));
    }
    integral *= short_time;
    // exp(At) − I. Holding exp(At) itself would round away the slow modes.
    let mut change = product(a, &integral);
    for _ in 0..doublings as usize {
        integral = product(&change, &integral) + integral * 2.0;
        change = product(&change, &change) + change * 2.0;
    }
    integral
}
