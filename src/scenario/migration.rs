//! Versions of the format, and how settings that were saved in an older one keep their meaning.
//!
//! Version 2 changed only the episodes of `custom-td`. In version 1 a row of P that rounding could explain was always
//! normalised, a square matrix of rewards paid for ending from the restart state's column, and no state was an end state.

use super::{Entries, Scenario, last_given};
use crate::input::param::{Param, Value, Values};
use crate::input::{Checked, InputError, array::Array};
use crate::model::Spec;
use crate::model::family::checks;
use crate::model::family::episodes::{
    self, Table,
    rewards::Rewards,
    shortfall::{SHORTFALL, Shortfall},
};
use crate::model::family::settings::{CUSTOM_TD_ID, ENDS, FEATURES, NO_ENDS, RESTART, REWARDS, TRANSITIONS};
use serde_json::Value as Json;

pub const KEY: &str = "version";

/// The version of settings that state none and were not saved: a script's argument, or a change on the page.
pub const CURRENT: u64 = 2;

/// The version of a link, a file, a lesson or an element's attributes that state none.
pub const FIRST: u64 = 1;

/// The settings whose meaning depends on the version.
const AFFECTED: [&Param; 4] = [&TRANSITIONS, &FEATURES, &REWARDS, &RESTART];

pub fn depends_on_version(entries: &Entries) -> bool {
    AFFECTED.iter().any(|param| last_given(entries, param.key).is_some())
}

/// Marks settings as being in `version`, unless they state their own or read alike in all.
pub fn assuming(version: u64, mut entries: Entries) -> Entries {
    if depends_on_version(&entries) && last_given(&entries, KEY).is_none() {
        entries.insert(0, (KEY.into(), version.into()));
    }
    entries
}

/// Marks settings that come from a link, a file or attributes.
pub fn saved(entries: Entries) -> Entries {
    assuming(FIRST, entries)
}

pub fn read_version(json: &Json) -> Checked<u64> {
    let given = json.as_f64().or_else(|| json.as_str()?.parse().ok());
    (FIRST..=CURRENT).find(|&known| Some(known as f64) == given).ok_or_else(|| {
        InputError::new(KEY, format!("this release reads versions up to {CURRENT}; a newer one may read this scenario"))
    })
}

/// The lowest version that gives the scenario its meaning, so that older copies of the app open all that they can.
pub fn lowest_version(scenario: &Scenario) -> u64 {
    let reads_alike =
        from_first(scenario.spec, &scenario.values, &scenario.given).is_some_and(|changes| changes.is_empty());
    if reads_alike { FIRST } else { CURRENT }
}

/// The changes that keep what the settings meant in version 1. `None` if that version refused them: then they can only
/// have been meant for a later one.
pub fn from_first(spec: &Spec, values: &Values, given: &Values) -> Option<Vec<(&'static Param, Value)>> {
    if spec.id != CUSTOM_TD_ID {
        return Some(Vec::new());
    }
    if given.get(&SHORTFALL).is_some() || given.get(&ENDS).is_some() {
        return None;
    }
    let typed = values.array(&TRANSITIONS).ok()?;
    let states = typed.shape[0];
    let features = values.array(&FEATURES).ok()?;
    let rewards =
        Rewards::new(values.array(&REWARDS).ok()?, states).ok().filter(|rewards| !rewards.has_ending_column())?;
    let Some(restart) = episodes::restart_state(values) else { return Some(Vec::new()) };
    let (p, _) = checks::transition_rows(typed, true).ok().filter(|_| restart < states)?;
    let table = Table { p, rewards, features: Some(features), restart: Some(restart) };
    if table.visited(&[]).ok()?.len() < states || features.rows(states).is_none() {
        return None;
    }

    let mut changes = Vec::new();
    let choose = |choice: Shortfall| (&SHORTFALL, Value::Text(choice.id().into()));
    match Shortfall::ALL.into_iter().find(|choice| choice.rows(typed).is_ok_and(|(rows, _)| rows == table.p)) {
        Some(Shortfall::Ask) => {}
        Some(choice) => changes.push(choose(choice)),
        None => changes.extend([(&TRANSITIONS, Value::Array(Array::matrix(&table.p))), choose(Shortfall::Ending)]),
    }
    if (0..states).any(|state| table.rewards.leaves_ending_open(&table.p, state)) {
        changes.push((&REWARDS, Value::Array(table.rewards.with_endings_paid_as(restart))));
    }
    if !table.evident_ends().is_empty() {
        changes.push((&ENDS, Value::Text(NO_ENDS.into())));
    }
    Some(changes)
}
