//! The paper's recursion (2): θ += αf.

use super::{LinearRule, Steering, Update};
use crate::math::Matrix;
use crate::method::Recipe;
use std::rc::Rc;

pub const KIND: Recipe<dyn Update> = Recipe {
    id: "plain",
    title: "Plain step",
    equation: "θ_n = θ_{n−1} + α_n f",
    params: &[],
    shared: &[],
    build: |_, _| Ok(Rc::new(Plain)),
};

struct Plain;

impl Update for Plain {
    fn memory(&self, _dim: usize) -> usize {
        0
    }

    /// The direction is the field itself.
    fn steer(&self, _runs: Steering) {}

    fn linear(&self, a_star: &Matrix) -> Option<LinearRule> {
        let dim = a_star.nrows();
        let zero = || Matrix::zeros(dim, dim);
        Some(LinearRule { own: [zero(), zero()], gain: [zero(), Matrix::identity(dim, dim)] })
    }
}
