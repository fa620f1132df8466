//! Scenarios as versioned JSON.

use super::{Entries, Scenario, migration};
use crate::input::{Checked, InputError, check_size};
use serde_json::Value as Json;

/// A model within the limits has fewer commas and brackets than this. Parsing takes far more memory than text.
const MOST_ITEMS: usize = 700_000;

/// Reads JSON. `name` says what it is, in messages.
pub fn json(name: &str, text: &str) -> Checked<Json> {
    let fail = |cause: String| InputError::new(name, cause);
    check_size(text.len()).map_err(fail)?;
    if text.bytes().filter(|byte| b",[{".contains(byte)).count() > MOST_ITEMS {
        return Err(fail("has too many entries: the limits are 256 states, dimension 32 and 1,000 values of ρ".into()));
    }
    serde_json::from_str(text.trim_start_matches('\u{feff}'))
        .map_err(|error| fail(format!("is not valid JSON: {error}")))
}

pub fn entries(name: &str, json: Json) -> Checked<Entries> {
    match json {
        Json::Object(map) => Ok(map.into_iter().collect()),
        _ => Err(InputError::new(name, r#"must be an object of settings, such as {"rho": 0.6}"#)),
    }
}

pub fn read(name: &str, text: &str) -> Checked<Entries> {
    entries(name, json(name, text)?)
}

pub fn write(scenario: &Scenario) -> String {
    let settings = scenario.given_in_order().map(|(key, value)| format!(",\n  \"{key}\": {}", value.to_json()));
    format!("{{\n  \"version\": {}{}\n}}\n", migration::lowest_version(scenario), settings.collect::<String>())
}
