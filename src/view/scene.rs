//! What a view is rendered from: a study, and a place for the notes and buttons that go with its plots.

use super::Action;
use super::display::{COORDINATE, FORMS};
use crate::input::{excerpt, number::subscript};
use crate::planner::job::Outcome;
use crate::planner::study::Study;
use crate::planner::sweep::Knob;
use crate::plot::markup;
use crate::scenario::{Entries, Scenario};
use crate::theory::claims::Claims;
use std::cell::RefCell;
use std::rc::Rc;

pub struct Scene<'a> {
    study: Study<'a>,
    /// The setting that the sweeps are over: ρ for the power law, and otherwise the schedule's size.
    pub knob: Knob,
    pub(super) notes: Rc<RefCell<Vec<String>>>,
    pub(super) actions: RefCell<Vec<Action>>,
}

impl<'a> std::ops::Deref for Scene<'a> {
    type Target = Study<'a>;

    fn deref(&self) -> &Study<'a> {
        &self.study
    }
}

impl<'a> Scene<'a> {
    pub fn new(study: Study<'a>) -> Self {
        Self { knob: Knob::main(&study), study, notes: Rc::default(), actions: RefCell::default() }
    }

    /// The scene of other settings, which shares this one's notes.
    pub fn vary(&self, changes: &Entries) -> Option<Outcome<Self>> {
        Some(self.study.vary(changes)?.map(|study| Self { notes: self.notes.clone(), ..Self::new(study) }))
    }

    pub fn note(&self, note: impl Into<String>) {
        let note = note.into();
        if !self.notes.borrow().contains(&note) {
            self.notes.borrow_mut().push(note);
        }
    }

    /// Leaves a note on what is missing, and why, in place of a failure.
    pub fn or_note<T>(&self, missing: &str, outcome: Outcome<T>) -> Option<T> {
        outcome.map_err(|why| self.note(format!("{missing} {why}"))).ok()
    }

    pub fn offer(&self, label: impl Into<String>, changes: Entries) {
        self.actions.borrow_mut().push(Action { label: label.into(), changes, is_remedy: false });
    }

    pub fn offer_remedy(&self, label: String, changes: Entries) {
        self.actions.borrow_mut().push(Action { label, changes, is_remedy: true });
    }

    /// In the forms that were chosen.
    pub fn claims(&self) -> Option<Claims<'_>> {
        let claims = self.study.claims()?;
        Some(if self.scenario.values.text(&FORMS) == "paper" { claims.literal() } else { claims })
    }

    /// The coordinate to plot, counted from 0. It is the last, if the one asked for does not exist.
    pub fn coordinate(&self) -> usize {
        (self.scenario.values.number(&COORDINATE) as usize).clamp(1, self.scenario.model.dim()) - 1
    }

    /// What to call a coordinate, counted from 0, in a text with formulas.
    pub fn coordinate_name(&self, coordinate: usize) -> String {
        coordinate_name(&self.scenario, coordinate)
    }
}

/// Such as “θ₂”, or for a table “θ₂ (rain)”.
pub fn coordinate_name(scenario: &Scenario, coordinate: usize) -> String {
    let label = scenario.model.coordinate_label(coordinate);
    let label = label.map_or(String::new(), |name| format!(" ({})", markup::literal(&excerpt(name))));
    format!("$θ${}{label}", subscript(coordinate + 1))
}
