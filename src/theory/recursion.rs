//! The error's recursion under a linear rule and without noise, and its second and fourth moments at one step size.

use super::critical::{StabilityTest, critical_step};
use super::second_moment::SecondMoment;
use crate::math::eigenvalues::eigenvalues;
use crate::math::lyapunov::Lyapunov;
use crate::math::scaling::{balancing_units, block, groups};
use crate::math::spectrum::Complex;
use crate::math::{Matrix, largest, triangle};
use crate::method::rule::{Filter, LinearRule};
use crate::problem::linearized::Linearized;
use std::borrow::Cow;
use std::cell::Cell;

/// Lyapunov's equation only guides an iteration here, so a rough solution serves.
const ROUGHLY: f64 = 0.05;

#[derive(Clone, Copy, PartialEq)]
pub enum Order {
    Second = 2,
    Fourth = 4,
}

/// Coordinates that act on each other. A moment shrinks exactly when that of each such group does by itself.
pub struct Group {
    /// The field, after the rule's gain and in balanced units.
    pub linear: Linearized,
    carry: f64,
}

impl Group {
    /// `linear` has the rule's gain in it already.
    pub fn all(linear: &Linearized, carry: f64) -> Vec<Self> {
        let group = |group: Vec<usize>| {
            let units = balancing_units(&block(&linear.entry_sizes, &group));
            let entry = |i: usize, j: usize, unit: f64| if group[i] == j { unit } else { 0.0 };
            let gain = Matrix::from_fn(group.len(), linear.dim, |i, j| entry(i, j, 1.0 / units[i]));
            let readout = Matrix::from_fn(linear.dim, group.len(), |j, i| entry(i, j, units[i]));
            Self { linear: linear.transformed(&Matrix::zeros(group.len(), group.len()), &gain, &readout), carry }
        };
        groups(&linear.entry_sizes).into_iter().map(group).collect()
    }

    /// The step as z ← (I + factor·A(x))z: the matrices, and the factor. Under momentum z holds the direction too.
    fn step(&self, alpha: f64) -> (Cow<'_, Linearized>, f64) {
        if self.carry == 0.0 {
            return (Cow::Borrowed(&self.linear), alpha);
        }
        let dim = self.linear.dim;
        let LinearRule { own, gain } = Filter { gain: Matrix::identity(dim, dim), carry: self.carry }.recursion();
        // In this unit the direction acts on the error as strongly as the error does on it.
        let direction_unit = (self.linear.slope_size.max(f64::MIN_POSITIVE) / alpha).sqrt();
        let unit = |i: usize| if i < dim { 1.0 } else { direction_unit };
        let at_step = |[unscaled, scaled]: &[Matrix; 2]| {
            let entry = |i, j| (unscaled[(i, j)] + alpha * scaled[(i, j)]) * unit(j) / unit(i);
            Matrix::from_fn(scaled.nrows(), scaled.ncols(), entry)
        };
        (Cow::Owned(self.linear.transformed(&at_step(&own), &at_step(&gain), &Matrix::identity(dim, 2 * dim))), 1.0)
    }

    /// Asks about a moment at one step size. The fourth moment of z is the second of the products zᵢzⱼ.
    pub fn moment<T>(&self, order: Order, alpha: f64, ask: impl FnOnce(SecondMoment) -> T) -> T {
        let (mut linear, factor) = self.step(alpha);
        if order == Order::Fourth {
            linear = Cow::Owned(linear.noiseless(&|a| slope_of_products(a, factor)));
        }
        ask(SecondMoment { linear: &linear, alpha: factor })
    }

    /// With one matrix for every step, all moments shrink just while its modes do. Under momentum a mode λ = −a + ib
    /// has the factors μ with μ² − (1 + β + αλ)μ + β = 0, and this is where one of them reaches the unit circle. A search
    /// would lose digits there, since for β near 1 the two nearly coincide.
    fn critical_step_of_one_matrix(&self) -> Option<f64> {
        let linear = &self.linear;
        let is_steady = linear.states.iter().all(|state| state.rows == linear.states[0].rows);
        let modes = (self.carry > 0.0 && is_steady && !linear.has_scattered_slopes())
            .then(|| eigenvalues(&linear.mean_slope, false))??;
        let (kept, lost) = (1.0 + self.carry, 1.0 - self.carry);
        let step = |mode: &Complex| -2.0 * mode.re * kept / (mode.re.powi(2) + (mode.im * kept / lost).powi(2));
        modes.iter().map(step).reduce(f64::min)
    }

    /// As `critical_step` gives it.
    pub fn critical_step(&self, order: Order, work_left: &Cell<f64>) -> Result<f64, f64> {
        if let Some(step) = self.critical_step_of_one_matrix() {
            return Ok(step);
        }
        let linear = &self.linear;
        let mean_slope = match order {
            Order::Second => linear.mean_slope.clone(),
            Order::Fourth => slope_of_products(&linear.mean_slope, 0.0),
        };
        let mean = Lyapunov::new(&mean_slope, ROUGHLY).ok_or(0.0)?;
        let examine = |moment: SecondMoment| {
            if self.carry == 0.0 {
                return moment.examine(&mean, work_left);
            }
            // Momentum changes much in every step, however short, so no flow is like it. At its critical step it has
            // the modes −1 and −β, which nearly coincide.
            moment.examine_or_roughly(&Lyapunov::of_steps(&moment.linear.mean_slope, ROUGHLY)?, work_left)
        };
        let mixing_time = linear.mixing.fundamental().map_or(1.0, |z| largest(z.as_slice()).max(1.0));
        let gentle = 0.5 * (1.0 - self.carry) / linear.slope_size;
        let grows = |moment: SecondMoment| moment.is_large() && moment.log_growth().is_some_and(|growth| growth > 0.0);
        critical_step(&StabilityTest {
            gentle,
            first: gentle / mixing_time,
            examine: &|alpha| self.moment(order, alpha, examine),
            looks_unstable: &|alpha| self.moment(order, alpha, grows),
        })
    }
}

/// If e ← (I + αA)e, the products eᵢeⱼ with i ≥ j take a step of the same form. This is its matrix.
fn slope_of_products(a: &Matrix, alpha: f64) -> Matrix {
    let pairs: Vec<(usize, usize)> = triangle::places(a.nrows()).collect();
    Matrix::from_fn(pairs.len(), pairs.len(), |row, column| {
        let ((i, j), (k, l)) = (pairs[row], pairs[column]);
        let term = |k, l| a[(i, k)] * f64::from(j == l) + f64::from(i == k) * a[(j, l)] + alpha * a[(i, k)] * a[(j, l)];
        if k == l { term(k, l) } else { term(k, l) + term(l, k) }
    })
}
