//! The three kinds of model, and the checks that editable models share.

pub mod affine;
pub mod batch;
pub mod checks;
pub mod definition;
pub mod episodes;
pub mod formulas;
pub mod settings;
pub mod temporal;
