//! A scenario being edited. Settings that are refused wait here, as typed, until they or their neighbours are mended.

use super::{Entries, Scenario, same_key};
use crate::input::{InputError, excerpt};
use crate::model::MODELS;

#[derive(Clone)]
pub struct Draft {
    /// The settings that were accepted.
    pub scenario: Scenario,
    pub refused: Entries,
    pub errors: Vec<InputError>,
}

/// Past this many errors the rest is refused unread, so that a long list of bad settings costs little.
const MOST_ERRORS: usize = 4;

impl Draft {
    pub fn new(scenario: Scenario) -> Self {
        Self { scenario, refused: Entries::new(), errors: Vec::new() }
    }

    /// Applies as much as it can of the changes and of what was refused before.
    pub fn change(&mut self, changes: Entries) {
        let mut waiting = std::mem::take(&mut self.refused);
        // Another model has other settings, and a key that none has cannot be mended.
        let new_model = changes.iter().any(|(key, _)| same_key(key, "model"));
        waiting.retain(|(key, _)| {
            !new_model
                && self.scenario.param(key).is_some()
                && changes.iter().all(|(changed, _)| !same_key(changed, key))
        });
        waiting.extend(changes);
        self.errors.clear();
        while !waiting.is_empty() {
            match self.scenario.with(&waiting) {
                Ok(scenario) => return self.scenario = scenario,
                Err(error) => {
                    // A model's matrices stand or fall together. An error in a setting that was not touched is
                    // blamed on the latest change.
                    let together = error.key != "a" && is_matrix_key(&error.key);
                    let blamed = |key: &str| same_key(&excerpt(key), &error.key) || together && is_matrix_key(key);
                    let (refused, rest): (Entries, Entries) = waiting.into_iter().partition(|(key, _)| blamed(key));
                    waiting = rest;
                    if refused.is_empty() {
                        self.refused.extend(waiting.pop());
                    }
                    self.refused.extend(refused);
                    // A model's other settings may only seem wrong because its matrices were set aside.
                    let follows = self.errors.iter().any(|earlier| earlier.key != "a" && is_matrix_key(&earlier.key))
                        && self.scenario.spec.params.iter().any(|param| param.key == error.key);
                    if !follows && !self.errors.contains(&error) {
                        self.errors.push(error);
                    }
                    if self.errors.len() == MOST_ERRORS {
                        self.refused.append(&mut waiting);
                    }
                }
            }
        }
    }
}

fn is_matrix_key(key: &str) -> bool {
    let mut params = MODELS.iter().flat_map(|spec| spec.params);
    params.any(|param| param.is_written() && same_key(param.key, key))
}
