//! The bias of a linear model to higher order in the step, from the repeated decomposition (18) of Appendix E.
//!
//! From G⁽⁰⁾ = f, each G⁽ⁱ⁺¹⁾ is (M − M̂)f, where M is the slope of G⁽ⁱ⁾ and M̂ solves Poisson's equation for it.

use crate::math::{Matrix, Rows, add_scaled, column, from_rows, solver::inverse, to_rows};
use crate::problem::Problem;
use serde::{Deserialize, Serialize};

/// The last power of the step that is kept.
pub const HIGHEST_ORDER: usize = 4;

/// The means Ḡ⁽ⁱ⁾ as affine maps of the error: d rows, each with its constant last.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct BiasSeries(Vec<Rows>);

impl BiasSeries {
    pub fn new(problem: &Problem) -> Option<Self> {
        let linear = problem.linearized().ok().filter(|_| problem.model.form().is_linear())?;
        let d = linear.dim;
        let mixing = &linear.mixing;
        let size = d * (d + 1);
        // M − M̂ for each class, by columns. G⁽⁰⁾ = f is the case of the identity.
        let mut factors = Matrix::from_fn(size, linear.classes(), |k, _| f64::from(k % d == k / d));
        let mut means = Vec::new();
        for _ in 0..=HIGHEST_ORDER {
            let mut g = Matrix::zeros(size, linear.states.len());
            for (out, state) in g.as_mut_slice().chunks_mut(size).zip(&linear.states) {
                let constants = state.noise.iter().enumerate().map(|(i, &value)| (i, d, value));
                for (i, j, value) in state.entries().chain(constants) {
                    add_scaled(&mut out[j * d..][..d], value, &factors.as_slice()[state.class * size + i * d..]);
                }
            }
            let mean = mixing.mean(&g);
            let memory = mixing.memory(&g)?;
            factors = Matrix::from_fn(size, linear.classes(), |k, class| mean[k] - memory[(k, class)]);
            means.push(to_rows(&Matrix::from_vec(d, d + 1, mean)));
        }
        Some(Self(means))
    }

    /// The root of Σᵢ (−α)ⁱ Ḡ⁽ⁱ⁾ over i = 0…`order`.
    pub fn bias(&self, order: usize, alpha: f64) -> Option<Vec<f64>> {
        let sum = self.0[..=order].iter().rev().map(from_rows).reduce(|higher, mean| mean - higher * alpha)?;
        let d = sum.nrows();
        let (slope, constant) = sum.as_slice().split_at(d * d);
        let root = -(inverse(&Matrix::from_column_slice(d, d, slope))? * column(constant));
        Some(root.data.into())
    }
}
