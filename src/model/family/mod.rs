//! The three kinds of model, and the checks that editable models share.

pub mod affine;
pub mod batch;
pub mod checks;
mod expression;
pub mod formulas;
mod tape;
pub mod temporal;
