//! Polyak and Ruppert's average (6), in which every iterate counts alike.

use super::Weights;
use crate::method::Recipe;
use std::rc::Rc;

pub const KIND: Recipe<dyn Weights> = Recipe {
    id: "uniform",
    title: "Uniform",
    equation: "w_k = 1",
    params: &[],
    shared: &[],
    build: |_, _| Ok(Rc::new(Uniform)),
};

struct Uniform;

impl Weights for Uniform {
    fn log_ratio(&self, _earlier: f64, _later: f64) -> f64 {
        0.0
    }

    fn total(&self, count: u64, _power: f64) -> f64 {
        count as f64
    }
}
