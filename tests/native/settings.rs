//! Declarations agree with the code that reads them.

use crate::pages::shown;
use serde_json::json;
use stepsize_lab::input::param::{Kind, Values};
use stepsize_lab::method::{self, schedule::ALPHA0};
use stepsize_lab::model::MODELS;
use stepsize_lab::scenario::general::GENERAL;
use stepsize_lab::scenario::{Scenario, same_key};
use stepsize_lab::view::display::VIEW;

/// The scenario under each option of each of its menus in turn.
fn under_each_choice(scenario: &Scenario) -> Vec<Scenario> {
    let mut scenarios = Vec::new();
    for param in scenario.spec.params.iter().chain(method::params()) {
        let Kind::Choice(options) = param.kind else { continue };
        scenarios.extend(options().into_iter().map(|(id, _)| scenario.with(&vec![param.set_to(id)]).unwrap()));
    }
    scenarios
}

#[test]
#[should_panic(expected = "alpha0")]
fn a_number_that_is_absent_is_never_passed_on() {
    Values::default().number(&ALPHA0);
}

/// A kind of method is built from the settings that it declares alone, and so is a model in a worker. So this would
/// panic if either took for granted a number that it does not declare, or that may be left empty.
#[test]
fn no_model_or_method_reads_a_number_that_can_be_absent() {
    for spec in MODELS {
        for scenario in under_each_choice(&shown(json!({"model": spec.id}))) {
            scenario.source.build().unwrap();
            let numeric = scenario.params().filter(|param| param.range().is_some());
            let blanked = scenario.with(&numeric.clone().map(|param| param.set_to(" ")).collect()).unwrap();
            for param in numeric.filter(|param| !param.default.is_empty()) {
                assert!(blanked.values.number(param).is_finite());
            }
        }
    }
}

#[test]
fn a_models_keys_are_distinct_and_its_defaults_are_for_general_settings() {
    for spec in MODELS {
        let params: Vec<_> = shown(json!({"model": spec.id})).params().collect();
        for (index, param) in params.iter().enumerate() {
            assert!(params[..index].iter().all(|other| !same_key(other.key, param.key)), "{}", param.key);
        }
        for (key, _) in spec.defaults {
            assert!(GENERAL.iter().chain([&&VIEW]).any(|param| param.key == *key), "{key} in {}", spec.id);
        }
    }
}
