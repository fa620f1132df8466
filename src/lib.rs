//! Stepsize Lab shows what the step size αₙ = α₀n^−ρ does to stochastic approximation.
//!
//! `docs/architecture.md` lists the modules, each of which depends only on those below it.
//! Numbers in brackets are the equations of Lauand and Meyn, *Revisiting Step-Size Assumptions in Stochastic
//! Approximation* (arXiv 2405.17834).

pub mod exact;
pub mod experiment;
pub mod formula;
pub mod input;
pub mod math;
pub mod method;
pub mod model;
pub mod noise;
pub mod planner;
pub mod plot;
pub mod problem;
pub mod scenario;
pub mod simulate;
pub mod theory;
pub mod view;
#[cfg(target_arch = "wasm32")]
mod web;
