//! The address of a page that we share with its host. The fragment is ours. The query's unknown keys are the host's,
//! which may need them to serve the page again.

use super::{Display, Entries, Scenario, all_params, last_given, link, migration, same_key, spec_in};
use crate::input::Checked;
use crate::model::MODELS;

/// Ends a fragment that also carries the editor's state, packed. Links for others never have it.
const SAVED: &str = "&~typed=";

/// With the settings before it, this stays under the two million characters that Chromium takes.
const LONGEST_SAVED: usize = 800_000;

/// The fragment with the editor's state after it, if that fits.
pub fn attach_saved(fragment: &str, saved: &str) -> String {
    let packed = link::pack(saved);
    if packed.len() > LONGEST_SAVED { fragment.into() } else { format!("{fragment}{SAVED}{packed}") }
}

/// A fragment's settings, and the state that was attached to them.
pub fn detach_saved(fragment: &str) -> (&str, Option<String>) {
    fragment.split_once(SAVED).map_or((fragment, None), |(settings, packed)| (settings, link::unpack(packed).ok()))
}

pub struct Site {
    /// The settings built into the page, which a link adds to.
    pub built_in: Entries,
    pub display: Display,
    /// Puts a lesson's settings beneath those that name it.
    pub expand: fn(Entries) -> Entries,
}

/// A query's pairs as they were written, by whom they are for.
struct SharedQuery {
    ours: String,
    hosts: String,
}

impl Site {
    /// The settings at an address. A link that names its version is complete, and sets the built-in ones aside.
    pub fn read(&self, query: &str, fragment: &str) -> Checked<Entries> {
        self.merge(&self.divide(query, fragment).ours, fragment)
    }

    /// The host's part of a query, without the `?`.
    pub fn hosts_part(&self, query: &str, fragment: &str) -> String {
        self.divide(query, fragment).hosts
    }

    /// The fragment, without its `#`, that gives the scenario when it follows the host's part of a query.
    pub fn fragment(&self, scenario: &Scenario, hosts_part: &str) -> String {
        let mut parts = Vec::new();
        // A link states any later version by itself.
        if !self.built_in.is_empty() && migration::lowest_version(scenario) == migration::FIRST {
            parts.push(format!("{}={}", migration::KEY, migration::FIRST));
        }
        if link::fits(scenario) {
            parts.push(link::write(scenario));
        }
        // A key of the host's may be a setting of the model that has since been chosen. A blank keeps its default.
        let clashing = pairs(hosts_part).filter_map(|(key, _)| scenario.param(&key));
        let unset = clashing.filter(|param| scenario.given.get(param).is_none());
        parts.extend(unset.map(|param| format!("{}=", param.key)));
        parts.retain(|part| !part.is_empty());
        parts.join("&")
    }

    fn merge(&self, query: &str, fragment: &str) -> Checked<Entries> {
        let linked = link::read(query, fragment)?;
        let is_complete = last_given(&linked, migration::KEY).is_some();
        let kept = self.built_in.iter().filter(|(key, _)| !is_complete && last_given(&linked, key).is_none());
        let kept: Entries = kept.cloned().collect();
        Ok((self.expand)(migration::saved([kept, linked].concat())))
    }

    fn divide(&self, query: &str, fragment: &str) -> SharedQuery {
        if pairs(query).next().is_none() {
            return SharedQuery { ours: String::new(), hosts: String::new() };
        }
        let divided = self.divide_reading(query, fragment, &[link::PACKED, migration::KEY]);
        // A version with no settings to go with it is that of the host's file.
        if pairs(&divided.ours).all(|(key, _)| same_key(&key, migration::KEY)) {
            return self.divide_reading(query, fragment, &[link::PACKED]);
        }
        divided
    }

    /// Takes for ours the `format_keys`, and the settings of the address's model that the fragment does not override.
    fn divide_reading(&self, query: &str, fragment: &str, format_keys: &[&str]) -> SharedQuery {
        let overriding = link::read("", fragment).unwrap_or_default();
        let for_model = |spec| {
            let is_ours = |key: &str| {
                let is_setting = all_params(spec, self.display).any(|param| same_key(param.key, key));
                format_keys.contains(&key) || is_setting && last_given(&overriding, key).is_none()
            };
            let part = |ours: bool| {
                let chosen = pairs(query).filter(|(key, _)| is_ours(key) == ours);
                chosen.map(|(_, pair)| pair).collect::<Vec<_>>().join("&")
            };
            SharedQuery { ours: part(true), hosts: part(false) }
        };
        // The keys that choose the model are the same for every model.
        let settings = self.merge(&for_model(MODELS[0]).ours, fragment).unwrap_or_default();
        for_model(spec_in(&settings).ok().flatten().unwrap_or(MODELS[0]))
    }
}

/// Each key of a query, and its pair as written.
fn pairs(query: &str) -> impl Iterator<Item = (String, &str)> {
    query.trim_start_matches('?').split('&').filter_map(|pair| Some((link::pairs(pair).next()?.0, pair)))
}
