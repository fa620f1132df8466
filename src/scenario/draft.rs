//! A scenario being edited, with the text of its fields. Settings that are refused wait here, as typed, until they or
//! their neighbours are mended.

use super::{
    Entries, Scenario, all_params, general::MODEL, is_blank, is_shared, last_given, migration, same_key, unknown_key,
};
use crate::input::param::{Param, text_of};
use crate::input::{Checked, InputError, excerpt};
use crate::model::{MODELS, Spec, data::OMIT};
use serde_json::Value as Json;
use std::rc::Rc;

/// What the user wrote in a field. It stays there until something else changes the setting.
#[derive(Clone, PartialEq)]
pub struct Typed {
    pub param: &'static Param,
    pub text: Rc<str>,
    /// Text is not checked while it is still being typed.
    pub is_entered: bool,
}

#[derive(Clone)]
pub struct Draft {
    /// The settings that were accepted.
    pub scenario: Scenario,
    pub refused: Entries,
    pub errors: Vec<InputError>,
    pub(super) typed: Vec<Typed>,
    /// Errors that stand, but that the user has seen and sent away.
    dismissed: Vec<InputError>,
}

/// A longer table is not written out in its field, where every key would wait for the browser to lay it out.
pub const MOST_SHOWN_BYTES: usize = 60_000;

/// Past this many, keys that are no settings go unmentioned, so that a long list of them costs little.
const MOST_UNKNOWN: usize = 4;

impl Draft {
    pub fn new(scenario: Scenario) -> Self {
        Self { scenario, refused: Entries::new(), errors: Vec::new(), typed: Vec::new(), dismissed: Vec::new() }
    }

    /// Applies as much as it can of the changes and of what was refused before. They replace their fields' text.
    pub fn change(&mut self, changes: Entries) {
        self.typed.retain(|typed| last_given(&changes, typed.param.key).is_none());
        self.apply(changes);
    }

    /// Notes the text of a field, without checking it yet.
    pub fn type_text(&mut self, param: &'static Param, text: &str) {
        self.typed.retain(|typed| typed.param != param);
        self.typed.push(Typed { param, text: text.into(), is_entered: false });
    }

    pub fn is_typing(&self) -> bool {
        self.typed.iter().any(|typed| !typed.is_entered)
    }

    /// Applies the text that was being typed.
    pub fn enter(&mut self) {
        let mut changes = Entries::new();
        for typed in std::mem::take(&mut self.typed) {
            let text = Json::from(&*typed.text);
            if !typed.is_entered && is_blank(&text) && self.is_withheld(typed.param) {
                // The field was empty to begin with, so this takes back whatever was typed.
                self.refused.retain(|(key, _)| !same_key(key, typed.param.key));
                continue;
            }
            if !typed.is_entered {
                changes.push(typed.param.set_to(text));
            }
            self.typed.push(Typed { is_entered: true, ..typed });
        }
        self.apply(changes);
    }

    pub fn typed(&self, key: &str) -> Option<&Typed> {
        self.typed.iter().find(|typed| same_key(typed.param.key, key))
    }

    /// Whether both have the same value, text and verdict for a setting.
    pub fn agrees(&self, other: &Self, param: &Param) -> bool {
        let key = param.key;
        self.scenario.given.agree(&other.scenario.given, param)
            && self.typed(key) == other.typed(key)
            && last_given(&self.refused, key) == last_given(&other.refused, key)
    }

    pub fn report(&mut self, error: InputError) {
        if !self.errors.contains(&error) {
            self.errors.push(error);
        }
    }

    /// Refuses a setting that was accepted, but has proved unusable.
    pub fn withdraw(&mut self, error: InputError) {
        let taken = self.take_given(&error.key);
        self.refused.extend(taken);
        self.report(error);
    }

    /// Puts a setting back to its default, and gives what it was.
    fn take_given(&mut self, key: &str) -> Entries {
        let given = self.scenario.given_entries(|param| param.key == key);
        let Ok(scenario) = self.scenario.with(&vec![(key.into(), Json::Null)]) else { return Entries::new() };
        self.scenario = scenario;
        given
    }

    /// The keys of the refused settings that the results would depend on.
    pub fn unapplied(&self) -> Vec<&str> {
        let keys = self.refused.iter().map(|(key, _)| key.as_str());
        keys.filter(|key| !self.is_dormant(&self.scenario, key)).collect()
    }

    /// Whether a field has left the page with text in it, as a formula's does when another schedule is chosen. If that
    /// text was refused, it waits without a message until the field is back.
    fn is_dormant(&self, scenario: &Scenario, key: &str) -> bool {
        self.typed(key).is_some_and(|typed| !scenario.reads(typed.param))
    }

    /// Silences the errors. A refused setting is dropped only if nobody typed it and it has no field to be mended in.
    pub fn dismiss(&mut self, is_on_show: impl Fn(&str) -> bool) {
        let mut refused = std::mem::take(&mut self.refused);
        refused.retain(|(key, _)| is_on_show(key) || self.typed(key).is_some() || self.is_matrix(key));
        self.refused = refused;
        self.apply(Entries::new());
        self.dismissed = self.errors.clone();
    }

    pub fn is_dismissed(&self, error: &InputError) -> bool {
        self.dismissed.contains(error)
    }

    /// Roughly the bytes of text that this holds and `other` does not.
    pub(super) fn text_beyond(&self, other: &Self) -> usize {
        let is_in_other = |own: &&Typed| other.typed.iter().any(|typed| Rc::ptr_eq(&typed.text, &own.text));
        let typed = self.typed.iter().filter(|own| !is_in_other(own)).map(|own| own.text.len());
        let refused = self.refused.iter().map(|(_, json)| json.as_str().map_or(0, str::len));
        typed.chain(refused).sum()
    }

    fn is_matrix(&self, key: &str) -> bool {
        self.scenario.spec.params.iter().any(|param| param.is_written() && same_key(param.key, key))
    }

    pub(super) fn apply(&mut self, changes: Entries) {
        let mut waiting = std::mem::take(&mut self.refused);
        waiting.retain(|(key, _)| last_given(&changes, key).is_none());
        self.errors.clear();
        let spec = self.scenario.spec_after(&changes).unwrap_or(self.scenario.spec);
        if spec.id != self.scenario.spec.id {
            // Another model has other settings.
            let display = self.scenario.display;
            waiting.retain(|(key, _)| is_shared(display, key));
            self.typed.retain(|typed| is_shared(display, typed.param.key));
        }
        waiting.extend(changes);
        let (mut waiting, version) = self.screen(waiting, spec);
        while !waiting.is_empty() {
            waiting = match self.attempt(&waiting, version) {
                Ok(scenario) => self.accept(waiting, scenario),
                Err(error) => self.refuse(waiting, version, error),
            }
        }
        self.explain_unread();
        let errors = std::mem::take(&mut self.errors);
        self.errors = errors.into_iter().filter(|error| !self.is_dormant(&self.scenario, &error.key)).collect();
        self.dismissed.retain(|error| self.errors.contains(error));
    }

    /// Takes up the scenario that the settings gave. If some passed only because it does not read them, those are set
    /// aside instead, and the rest are given back to be tried again.
    fn accept(&mut self, settings: Entries, scenario: Scenario) -> Entries {
        let (dormant, rest): (Entries, Entries) =
            settings.into_iter().partition(|(key, _)| self.is_dormant(&scenario, key));
        if dormant.is_empty() {
            self.scenario = scenario;
            return Entries::new();
        }
        self.refused.extend(dormant);
        rest
    }

    /// Sets aside whatever is wrong in itself and quick to check. Gives back at most one entry for each setting, and
    /// the version that they are in.
    fn screen(&mut self, entries: Entries, spec: &'static Spec) -> (Entries, u64) {
        let params = all_params(spec, self.scenario.display);
        let mut version = migration::CURRENT;
        let mut known: Vec<(&Param, Json)> = Vec::new();
        for (key, json) in entries {
            match params.clone().find(|param| same_key(param.key, &key)) {
                Some(param) => {
                    known.retain(|(earlier, _)| earlier.key != param.key);
                    known.push((param, json));
                }
                None if same_key(&key, migration::KEY) => match migration::read_version(&json) {
                    Ok(stated) => version = stated,
                    Err(error) => self.report(error),
                },
                None if self.errors.len() < MOST_UNKNOWN => self.report(unknown_key(&key, spec, params.clone())),
                None => {}
            }
        }
        let mut passed = Entries::new();
        for (param, json) in known {
            let verdict = if param.is_written() { Ok(()) } else { self.check_alone(param, &json) };
            match verdict {
                Ok(()) => passed.push(param.set_to(json)),
                Err(error) => {
                    self.report(error);
                    self.set_aside(param, &json);
                }
            }
        }
        // A matrix that the user has typed is in today's format, whatever it is combined with.
        let has_typed_matrix = self.typed.iter().any(|typed| self.is_matrix(typed.param.key));
        (passed, if has_typed_matrix { migration::CURRENT } else { version })
    }

    /// What is refused is kept as the text for its field.
    fn set_aside(&mut self, param: &Param, json: &Json) {
        // A JSON list of formulas is not how formulas are typed.
        let formulas = param.holds_formulas().then(|| param.read(json).ok()).flatten();
        self.refused.push(param.set_to(formulas.map_or_else(|| text_of(json), |value| value.to_text())));
    }

    /// In a link or a script a blank asks for the default. In a field that needs a value, it is a gap.
    fn check_filled(&self, param: &Param, json: &Json) -> Checked<()> {
        let is_needed = !param.default.is_empty();
        if is_needed && is_blank(json) && self.typed(param.key).is_some() {
            return Err(param.error(format!("is empty; it takes {}", param.accepts())));
        }
        Ok(())
    }

    fn check_alone(&self, param: &Param, json: &Json) -> Checked<()> {
        self.check_filled(param, json)?;
        if is_blank(json) { Ok(()) } else { param.read(json).map(drop) }
    }

    fn attempt(&self, settings: &Entries, version: u64) -> Checked<Scenario> {
        for (key, json) in settings {
            self.scenario.param(key).map_or(Ok(()), |param| self.check_filled(param, json))?;
        }
        self.scenario.with(&migration::assuming(version, settings.clone()))
    }

    /// Sets aside the settings that are to blame for an error, and gives back the rest.
    fn refuse(&mut self, settings: Entries, version: u64, error: InputError) -> Entries {
        let spec = self.scenario.spec_after(&settings).unwrap_or(self.scenario.spec);
        // A model's matrices stand or fall together.
        let falls_too = |key: &str| is_about_matrix(&error) && matrix_keys().any(|matrix| same_key(matrix, key));
        let (mut blamed, mut rest): (Entries, Entries) =
            settings.into_iter().partition(|(key, _)| same_key(&excerpt(key), &error.key) || falls_too(key));
        // A setting that is only now being read is to blame itself, or its field could never be reached to mend it.
        if blamed.is_empty() && self.scenario.param(&error.key).is_some_and(|param| !self.scenario.reads(param)) {
            blamed = self.take_given(&error.key);
        }
        // An error in any other setting that was not touched is blamed on the latest change that it depends on.
        if blamed.is_empty() {
            let causes_it = |&index: &usize| {
                let others = [&rest[..index], &rest[index + 1..]].concat();
                rest[index].0 != MODEL.key && self.attempt(&others, version).err().as_ref() != Some(&error)
            };
            blamed.push(rest.remove((0..rest.len()).rfind(causes_it).unwrap_or(rest.len() - 1)));
        }
        // A request for the default has no text to keep. But with no column left out, the ticks must stay as they are.
        let is_ticked = |key: &str, json: &Json| key == OMIT.key && json.is_string();
        blamed.retain(|(key, json)| !is_blank(json) || self.typed(key).is_some() || is_ticked(key, json));
        for param in all_params(spec, self.scenario.display) {
            last_given(&blamed, param.key).into_iter().for_each(|json| self.set_aside(param, json));
        }
        // A model's other settings may only seem wrong because its matrices were set aside.
        let is_consequence =
            self.errors.iter().any(is_about_matrix) && spec.params.iter().any(|param| param.key == error.key);
        if !is_consequence {
            self.report(error);
        }
        rest
    }

    /// A matrix that fell with its neighbour may have a fault of its own.
    fn explain_unread(&mut self) {
        let unexplained = self.refused.iter().filter(|(key, _)| self.errors.iter().all(|error| error.key != *key));
        let faults = unexplained.filter_map(|(key, json)| self.check_alone(self.scenario.param(key)?, json).err());
        let faults: Vec<_> = faults.collect();
        self.errors.extend(faults);
    }
}

fn matrix_keys() -> impl Iterator<Item = &'static str> {
    MODELS.iter().flat_map(|spec| spec.params).filter(|param| param.is_written()).map(|param| param.key)
}

fn is_about_matrix(error: &InputError) -> bool {
    matrix_keys().any(|key| key == error.key)
}
