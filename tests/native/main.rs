//! Everything that needs no browser, as one program so that it links once.

#[path = "../support/mod.rs"]
mod support;

mod editing;
mod episodes;
mod exact;
mod export;
mod formulas;
mod fuzz;
mod intervals;
mod layout;
mod lessons;
mod nonlinear_intervals;
mod pages;
mod pasting;
mod printouts;
mod reference;
mod released;
mod scenarios;
mod simulation;
mod theory;
mod views;
mod walk;
