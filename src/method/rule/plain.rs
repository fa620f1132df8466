//! The paper's recursion (2): θ += αf.

use super::{Steer, Steering, Update};
use crate::math::Matrix;
use crate::math::vector::Lanes;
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

pub struct Plain;

impl Update for Plain {
    fn time(&self, _dim: usize) -> f64 {
        0.0
    }

    fn steerer(&self, _gain: Matrix) -> Box<dyn Steer> {
        Box::new(Self)
    }
}

impl Steer for Plain {
    fn steer<'a>(&'a mut self, runs: Steering<'a>) -> &'a [Lanes] {
        runs.field
    }
}
