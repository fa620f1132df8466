//! Formulas as users write them: read by a grammar, compiled to a tape, then evaluated or differentiated.

pub mod dependence;
pub mod derivative;
pub mod grammar;
pub mod operation;
mod real;
mod slope;
pub mod tape;
pub mod tile;
mod token;
