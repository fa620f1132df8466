//! What a few controls have beyond their setting's declaration.

use crate::input::number::count;
use crate::scenario::Scenario;
use crate::web::action::{Action, button};
use crate::web::dom::El;

#[derive(Default)]
pub struct Extras {
    pub button: Option<El>,
    /// What an empty field stands for, where that is no number.
    pub hint: &'static str,
    /// What the slider says to a screen reader, in place of its value.
    pub spoken: Option<fn(&Scenario) -> String>,
}

impl Extras {
    pub fn of(key: &str) -> Self {
        let with_button =
            |label, action, id| Self { button: Some(button("", label, action).with("id", id)), ..Self::default() };
        match key {
            "seed" => with_button("New seed", Action::NewSeed, "new-seed"),
            "time" => Self { spoken: Some(step_shown), ..with_button("Play", Action::Play, "play") },
            "theta0" => Self { hint: "θ*", ..Self::default() },
            _ => Self::default(),
        }
    }
}

fn step_shown(scenario: &Scenario) -> String {
    format!("step {}", count((scenario.horizon() as f64).powf(scenario.values.number("time"))))
}
