//! Everything that needs no browser, as one program so that it links once.

#[path = "../support/mod.rs"]
mod support;

mod exact;
mod intervals;
mod simulation;
mod theory;
