//! The setting `pins`: other settings that the Compare view overlays, as in "rho=0 alpha0=0.02; schedule=cosine".

use super::display::PINS;
use super::scene::Scene;
use crate::input::param::{Param, Value};
use crate::input::{excerpt, uncommented_lines};
use crate::method::schedule::{self, ALPHA0, RHO};
use crate::method::{self, average::BURN_IN, rule};
use crate::scenario::{Entries, Scenario};

const MOST_PINS: usize = 3;

/// Spaces part a pin's settings, so a formula's own are written as this one, which formulas read as a space.
const NO_BREAK_SPACE: &str = "\u{a0}";

/// Settings to overlay.
pub struct Rival {
    pub label: String,
    pub changes: Entries,
}

/// The settings of the method, besides ρ and α₀.
fn method_params() -> impl Iterator<Item = &'static Param> {
    method::params().chain([&BURN_IN])
}

/// The settings that a pin may hold.
fn pinnable(scenario: &Scenario) -> impl Iterator<Item = &'static Param> + use<> {
    let own = scenario.spec.params.iter().filter(|param| !param.is_written());
    method_params().chain([&RHO, &ALPHA0]).chain(own)
}

/// The current settings as a pin. It names the schedule, so that it stands for the whole method.
fn current(scenario: &Scenario) -> String {
    let word = |param: &Param| {
        let text = match scenario.values.get(param)? {
            _ if param.key == RHO.key => Value::Number(scenario.values.number(&RHO)).to_text(),
            value => value.to_text(),
        };
        let words = uncommented_lines(&text).flat_map(str::split_whitespace);
        let text = words.collect::<Vec<_>>().join(NO_BREAK_SPACE);
        let is_default = text == param.default || scenario.given.get(param).is_none();
        let is_implied = is_default && is_of_method(param) && param.key != schedule::KIND.key;
        (scenario.reads(param) && !is_implied).then(|| format!("{}={text}", param.key))
    };
    pinnable(scenario).filter_map(word).collect::<Vec<_>>().join(" ")
}

fn is_of_method(param: &Param) -> bool {
    method_params().any(|other| other.key == param.key)
}

fn changes(scenario: &Scenario, pin: &str) -> Option<Entries> {
    let change = |word: &str| {
        let (key, value) = word.split_once('=')?;
        Some(pinnable(scenario).find(|param| param.key == key)?.set_to(value))
    };
    let named: Entries = pin.split_ascii_whitespace().map(change).collect::<Option<_>>()?;
    let names = |param: &Param| named.iter().any(|(key, _)| key == param.key);
    let cleared: Entries = if names(&schedule::KIND) {
        method_params().map(Param::cleared).collect()
    } else if names(&RHO) && !scenario.reads(&RHO) {
        // A ρ can only have been meant for the power law.
        schedule::params().map(Param::cleared).collect()
    } else {
        Vec::new()
    };
    Some([cleared, named].concat())
}

/// A pin's name leaves out what it shares with the current settings, except for its ρ and α₀.
fn name(pin: &str, current: &str) -> String {
    let part = |word: &str| {
        let (key, value) = word.split_once('=')?;
        match [&RHO, &ALPHA0].into_iter().find(|param| param.key == key) {
            Some(param) => Some(format!("${}$ = {}", param.symbol, excerpt(value))),
            None if current.split(' ').any(|same| same == word) => None,
            None => Some(format!("{key} = {}", excerpt(value))),
        }
    };
    // A pin of a whole method leaves the plain rule unsaid, but beside another rule that is what sets it apart.
    let names = |text: &str, param: &Param| text.split(' ').any(|word| word.split('=').next() == Some(param.key));
    let is_plain_beside_other = names(pin, &schedule::KIND) && !names(pin, &rule::KIND) && names(current, &rule::KIND);
    let plain = is_plain_beside_other.then(|| format!("{} = {}", rule::KIND.key, rule::KIND.default));
    plain.into_iter().chain(pin.split_ascii_whitespace().filter_map(part)).collect::<Vec<_>>().join(", ")
}

/// Each pin, unless it cannot be read. Offers to add to them or take from them.
pub fn rivals(scene: &Scene) -> Vec<Option<Rival>> {
    let scenario = &scene.scenario;
    let pins = scenario.values.text(&PINS).split(';').map(str::trim).filter(|pin| !pin.is_empty());
    let pins: Vec<&str> = pins.take(MOST_PINS).collect();
    let current = current(scenario);
    let offer = |label: String, parts: [&[&str]; 2]| scene.offer(label, vec![PINS.set_to(parts.concat().join("; "))]);
    if pins.len() < MOST_PINS && !pins.contains(&current.as_str()) {
        offer("Pin the current settings".into(), [&pins, &[&current]]);
    }
    let rival = |(index, pin): (usize, &&str)| {
        offer(format!("Remove pin {}", index + 1), [&pins[..index], &pins[index + 1..]]);
        let Some(changes) = changes(scenario, pin) else {
            let keys = pinnable(scenario).map(|param| param.key).collect::<Vec<_>>().join(", ");
            let pin = excerpt(pin);
            scene.note(format!("pins: “{pin}” cannot be read; a pin is a list of key=value, with keys from {keys}."));
            return None;
        };
        Some(Rival { label: format!("Pin {}: {}", index + 1, name(pin, &current)), changes })
    };
    pins.iter().enumerate().map(rival).collect()
}
