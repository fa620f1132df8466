//! The models on offer, in the order of the menu.

mod additive;
mod baird;
mod boyan;
mod curved_sgd;
mod custom_td;
pub mod data;
mod feedback;
mod formula;
mod grid;
mod least_squares;
mod linear;
mod mean;
mod paper;
mod q_learning;
mod quadratic;
mod random_walk;
mod td;

pub use paper::STAY;

pub static MODELS: &[&super::Spec] = &[
    &paper::SPEC,
    &additive::SPEC,
    &mean::SPEC,
    &quadratic::SPEC,
    &least_squares::SPEC,
    &curved_sgd::SPEC,
    &td::SPEC,
    &random_walk::SPEC,
    &grid::SPEC,
    &boyan::SPEC,
    &baird::SPEC,
    &q_learning::SPEC,
    &feedback::SPEC,
    &data::SPEC,
    &linear::SPEC,
    &custom_td::SPEC,
    &formula::SPEC,
];
