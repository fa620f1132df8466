//! What the theory needs to know of noise that is drawn beside the chain.

use super::Model;
use crate::math::Matrix;
use crate::noise::{Drawn, SlopeScatter};
use std::rc::Rc;

/// The size of δg, by which a sample of the field differs from its mean over the draws.
pub struct Spread {
    pub covariance: Matrix,
    /// E‖δg‖⁴.
    pub fourth_moment: f64,
}

/// Each question is about one state of the chain, at θ*.
pub trait Draws {
    fn law(&self) -> Drawn;

    fn spread(&self, theta: &[f64], state: usize) -> Spread;

    /// How the field's slope scatters. `None` if the noise is additive.
    fn slope_scatter(&self, _theta: &[f64], _state: usize) -> Option<Rc<dyn SlopeScatter>> {
        None
    }

    /// What the memory of the draws adds to Ῡ* (50). `None` if it adds nothing.
    fn drift(&self) -> Option<Vec<f64>> {
        None
    }

    /// If the means over the draws are found numerically: the same model with a coarser rule, and θ* sought from `near`.
    fn coarser(&self, _near: &[f64]) -> Option<Box<dyn Model>> {
        None
    }
}
