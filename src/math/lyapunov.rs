//! Lyapunov's equation AΣ + ΣAᵀ + W = 0, by Smith's method with a shift for each scale of A's eigenvalues.
//!
//! For any σ > 0, with R = (A − σI)⁻¹ and C = I + 2σR, the solution obeys Σ = CΣCᵀ + 2σRWRᵀ, and C shrinks the modes
//! whose rates are near σ. Unlike a Schur form this never mixes coordinates, so small entries keep their digits.

use super::eigenvalues::{eigenvalues, modulus};
use super::solver::inverse;
use super::{Matrix, product};

/// One shift serves the rates within this factor of it.
const REACH: f64 = 6.0;

/// A tolerance with room for the slow start of a defective matrix's powers.
pub const TO_ROUNDING: f64 = 1e-40;

pub struct Lyapunov {
    /// C and √(2σ)R for each shift.
    shifts: Vec<[Matrix; 2]>,
    /// The product of all the C's, its square, the square of that, and so on.
    powers: Vec<Matrix>,
}

impl Lyapunov {
    /// `None` unless A is Hurwitz. The solutions will be right to about `tolerance`.
    pub fn new(a: &Matrix, tolerance: f64) -> Option<Self> {
        let modes = eigenvalues(a, false).filter(|modes| modes[0].re < 0.0)?;
        let mut rates: Vec<f64> = Vec::new();
        for size in modes.iter().copied().map(modulus) {
            if rates.iter().all(|rate| (size / rate).ln().abs() > REACH.ln()) {
                rates.push(size);
            }
        }
        let identity = Matrix::identity(a.nrows(), a.nrows());
        let mut shifts = Vec::new();
        let mut power = identity.clone();
        for &rate in &rates {
            let resolvent = inverse(&(a - &identity * rate))?;
            let cayley = &identity + &resolvent * (2.0 * rate);
            power = product(&cayley, &power);
            shifts.push([cayley, resolvent * (2.0 * rate).sqrt()]);
        }
        let kept_of = |&mode| rates.iter().map(|&rate| modulus(mode + rate) / modulus(mode - rate)).product::<f64>();
        let slowest = modes.iter().map(kept_of).fold(0.0, f64::max);
        // Even where a shift meets its eigenvalue, a defective matrix needs as many sweeps as it has rows.
        let least_sweeps = if tolerance <= TO_ROUNDING { a.nrows() as f64 } else { 1.0 };
        let sweeps = (0.5 * tolerance.ln() / slowest.ln()).abs().max(least_sweeps);
        Some(Self { shifts, powers: squares(power, sweeps) })
    }

    /// The same for whole steps: (I + A)Σ(I + A)ᵀ − Σ + W = 0. Steps that do not shrink are damped until they do, which
    /// gives something to start an iteration from.
    pub fn of_steps(a: &Matrix, tolerance: f64) -> Option<Self> {
        const DAMPED_RADIUS: f64 = 0.95;
        let identity = Matrix::identity(a.nrows(), a.nrows());
        let radius = eigenvalues(a, false)?.into_iter().map(|mode| modulus(mode + 1.0)).fold(0.0, f64::max);
        let damping = if radius < 1.0 { 1.0 } else { DAMPED_RADIUS / radius };
        let sweeps = (0.5 * tolerance.ln() / (damping * radius).ln()).max(1.0);
        Some(Self { powers: squares((&identity + a) * damping, sweeps), shifts: vec![[&identity * 0.0, identity]] })
    }

    /// Σ, for a symmetric W.
    pub fn solve(&self, w: &Matrix) -> Matrix {
        let around = |outer: &Matrix, inner: &Matrix| product(outer, &product(outer, inner).transpose());
        let mut sigma = Matrix::zeros(w.nrows(), w.nrows());
        for [cayley, resolvent] in &self.shifts {
            sigma = around(cayley, &sigma) + around(resolvent, w);
        }
        for power in &self.powers {
            sigma += around(power, &sigma);
        }
        (sigma.transpose() + sigma) * 0.5
    }
}

/// A matrix, its square, the square of that, and so on: enough to add up `sweeps` of its powers.
fn squares(first: Matrix, sweeps: f64) -> Vec<Matrix> {
    let doublings = sweeps.log2().ceil().min(64.0) as usize;
    std::iter::successors(Some(first), |power| Some(product(power, power))).take(doublings).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn holds_with_complex_and_repeated_eigenvalues() {
        let rotating = Matrix::from_row_slice(3, 3, &[-1.0, 5.0, 0.3, -4.0, -0.5, 1.0, 0.2, 0.0, -2.0]);
        let defective = Matrix::from_row_slice(3, 3, &[-1.0, 0.0, 0.0, 2.0, -1.0, 0.0, 0.0, 1.0, -1.0]);
        let w = Matrix::from_row_slice(3, 3, &[2.0, 1.0, 0.0, 1.0, 3.0, 0.5, 0.0, 0.5, 1.0]);
        for a in [rotating, defective] {
            let sigma = Lyapunov::new(&a, TO_ROUNDING).unwrap().solve(&w);
            assert!((&a * &sigma + &sigma * a.transpose() + &w).amax() < 1e-12);
        }
    }
}
