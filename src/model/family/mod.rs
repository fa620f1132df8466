//! The kinds of model, and the checks that editable models share.

pub mod affine;
pub mod batch;
pub mod bowl;
pub mod checks;
pub mod definition;
pub mod episodes;
pub mod formulas;
pub mod regression;
pub mod settings;
pub mod temporal;
