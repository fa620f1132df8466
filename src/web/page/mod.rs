//! The parts of the page. Each builds its elements and shows what it is given; `lab` decides what that is.

mod card;
mod columns;
pub mod controls;
mod grid;
mod headings;
mod legend;
pub mod lessons;
pub mod look;
pub mod panel;
pub mod panels;
pub mod shell;
mod tools;
pub mod tooltip;
pub mod widget;
