//! Stepsize Lab shows what the step size αₙ = α₀n^−ρ does to stochastic approximation.
//!
//! Each module depends only on those below it: `web`, `view`, `plot` and `engine`, `scenario`, `model`, `formula`,
//! `input`, `math`.
//! Numbers in brackets are the equations of Lauand and Meyn, *Revisiting Step-Size Assumptions in Stochastic
//! Approximation* (arXiv 2405.17834).

pub mod engine;
pub mod formula;
pub mod input;
pub mod math;
pub mod model;
pub mod plot;
pub mod scenario;
pub mod view;
#[cfg(target_arch = "wasm32")]
mod web;
