//! Scenarios as versioned JSON.

use super::{Entries, Scenario, migration};
use crate::input::{Checked, InputError, check_size};
use serde_json::Value as Json;

/// A model within the limits has fewer commas and brackets than this. Parsing takes far more memory than text.
const MOST_ITEMS: usize = 700_000;

/// A table of the largest size may take twice that as UTF-16, or once its quotes and tabs are escaped.
pub fn check_file_size(bytes: usize) -> Result<(), String> {
    check_size(bytes / 2)
}

/// The size of a JSON text, found without parsing it.
#[derive(Default)]
struct Survey {
    /// The commas and opening brackets outside strings.
    items: usize,
    /// The bytes of the longest string, once unescaped. It may be a table, which has the limit to itself.
    longest_text: usize,
    other_bytes: usize,
}

impl Survey {
    fn of(json: &str) -> Self {
        let mut survey = Self::default();
        let mut bytes = json.bytes();
        let mut total = 0;
        while let Some(byte) = bytes.next() {
            let mut length = 0;
            match byte {
                b',' | b'[' | b'{' => survey.items += 1,
                b'"' => {
                    while let Some(inside) = bytes.next().filter(|&inside| inside != b'"') {
                        length += 1;
                        if inside == b'\\' {
                            bytes.next();
                        }
                    }
                }
                _ => {}
            }
            survey.longest_text = survey.longest_text.max(length);
            total += 1 + length;
        }
        Self { other_bytes: total - survey.longest_text, ..survey }
    }
}

/// Reads JSON. `name` says what it is, in messages.
pub fn json(name: &str, text: &str) -> Checked<Json> {
    let fail = |cause: String| InputError::new(name, cause);
    check_file_size(text.len()).map_err(fail)?;
    let Survey { items, longest_text, other_bytes } = Survey::of(text);
    check_size(longest_text.max(other_bytes)).map_err(fail)?;
    if items > MOST_ITEMS {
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
