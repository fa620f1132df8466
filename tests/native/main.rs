//! Everything that needs no browser, as one program so that it links once.

#[path = "../support/mod.rs"]
mod support;

mod all_paths;
mod cases;
mod controls;
mod critical;
mod editing;
mod episodes;
mod exact;
mod export;
mod formulas;
mod fuzz;
mod grid;
mod intervals;
mod layout;
mod leaps;
mod lessons;
mod lifts;
mod methods;
mod methods_shown;
mod noise;
mod noise_shown;
mod nonlinear_intervals;
mod normals;
mod one_run;
mod pages;
mod pasting;
mod printouts;
mod reference;
mod released;
mod roots;
mod rows;
mod rules;
mod rules_shown;
mod rules_theory;
mod scenarios;
mod settings;
mod simulation;
mod table_fit;
mod table_reading;
mod table_steps;
mod theory;
mod units;
mod views;
mod walk;
