//! A scenario being edited. Settings that are refused wait here, as typed, until they or their neighbours are mended.

use super::{Entries, Scenario, last_given, same_key};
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
        waiting.retain(|(key, _)| {
            self.scenario.param(key).is_some() && [key, "model"].iter().all(|key| last_given(&changes, key).is_none())
        });
        waiting.extend(changes);
        self.errors.clear();
        while !waiting.is_empty() && self.errors.len() < MOST_ERRORS {
            match self.scenario.with(&waiting) {
                Ok(scenario) => return self.scenario = scenario,
                Err(error) => waiting = self.refuse(waiting, error),
            }
        }
        self.refused.extend(waiting);
    }

    pub fn report(&mut self, error: InputError) {
        if !self.errors.contains(&error) {
            self.errors.push(error);
        }
    }

    /// Refuses a setting that was accepted, but has proved unusable.
    pub fn withdraw(&mut self, error: InputError) {
        self.refused.extend(self.scenario.given_entries(|key| key == error.key));
        if let Ok(scenario) = self.scenario.with(&vec![(error.key.clone(), serde_json::Value::Null)]) {
            self.scenario = scenario;
        }
        self.report(error);
    }

    /// Sets aside the settings that are to blame for an error, and gives back the rest.
    fn refuse(&mut self, settings: Entries, error: InputError) -> Entries {
        // A model's matrices stand or fall together.
        let falls_too = |key: &str| is_about_matrix(&error) && matrix_keys().any(|matrix| same_key(matrix, key));
        let (mut blamed, mut rest): (Entries, Entries) =
            settings.into_iter().partition(|(key, _)| same_key(&excerpt(key), &error.key) || falls_too(key));
        // An error in a setting that was not touched is blamed on the latest change that it depends on.
        if blamed.is_empty() {
            let causes_it = |&index: &usize| {
                self.scenario.with(&[&rest[..index], &rest[index + 1..]].concat()).err().as_ref() != Some(&error)
            };
            blamed.push(rest.remove((0..rest.len()).rfind(causes_it).unwrap_or(rest.len() - 1)));
        }
        self.refused.extend(blamed);
        // A model's other settings may only seem wrong because its matrices were set aside.
        let is_consequence = self.errors.iter().any(is_about_matrix)
            && self.scenario.spec.params.iter().any(|param| param.key == error.key);
        if !is_consequence {
            self.report(error);
        }
        rest
    }
}

fn matrix_keys() -> impl Iterator<Item = &'static str> {
    MODELS.iter().flat_map(|spec| spec.params).filter(|param| param.is_written()).map(|param| param.key)
}

fn is_about_matrix(error: &InputError) -> bool {
    matrix_keys().any(|key| key == error.key)
}
