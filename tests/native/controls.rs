//! Which controls the page has for each schedule and average, and what links and captions keep of them.

use crate::pages::shown;
use serde_json::{Value as Json, json};
use stepsize_lab::input::param::{Param, Slider};
use stepsize_lab::method::{self, average, rule, schedule};
use stepsize_lab::plot::markup::{self, Node};
use stepsize_lab::view::controls::{Layout, equation};
use stepsize_lab::view::display::{CONTROLS, options_for};

fn keys(params: &[&Param]) -> String {
    params.iter().map(|param| param.key).collect::<Vec<_>>().join(" ")
}

fn layout(settings: Json) -> Layout {
    Layout::of(&shown(settings))
}

#[test]
fn the_opening_screen_has_three_sliders() {
    let Layout { problem, step, run, .. } = layout(json!({}));
    let mut in_view = [problem, step, run].concat();
    assert_eq!(keys(&in_view), "model a rule schedule rho average horizon");
    in_view.retain(|param| param.range().is_some_and(|range| range.slider != Slider::None));
    assert_eq!(in_view.len(), 3);
}

#[test]
fn a_schedule_shows_what_it_reads() {
    for (settings, step, details) in [
        (json!({}), "schedule rho", "alpha0 offset warmup alpha_max"),
        (json!({"view": "tune"}), "schedule rho alpha0", "offset warmup alpha_max"),
        (json!({"scale": 2}), "schedule rho", "alpha0 offset scale warmup alpha_max"),
        (json!({"schedule": "cosine", "offset": 5}), "schedule alpha0", "warmup alpha_max"),
        (json!({"schedule": "stages"}), "schedule stages factor alpha0", "warmup alpha_max"),
        (json!({"schedule": "points", "view": "tune"}), "schedule points scale", "warmup alpha_max"),
        (json!({"rule": "momentum"}), "momentum schedule rho alpha0", "offset warmup alpha_max"),
        (json!({"rule": "adam"}), "schedule rho alpha0", "offset warmup alpha_max adam_beta1 adam_beta2 adam_epsilon"),
        (json!({"schedule": "formula"}), "schedule alpha rho alpha0", "warmup alpha_max"),
        (json!({"schedule": "formula", "alpha": "1/n"}), "schedule alpha scale", "warmup alpha_max"),
    ] {
        let layout = layout(settings);
        assert_eq!([keys(&layout.step[1..]), keys(&layout.step_details)], [step, details]);
    }
}

#[test]
fn every_setting_that_a_method_reads_has_a_control_that_can_be_named() {
    for schedule in schedule::KINDS {
        for (rule, average) in rule::KINDS.iter().zip(average::KINDS.iter().cycle()) {
            let scenario = shown(json!({"schedule": schedule.id, "rule": rule.id, "average": average.id, "scale": 1}));
            let controls: Vec<_> = Layout::of(&scenario).all().collect();
            for param in method::params().chain([&schedule::RHO, &schedule::ALPHA0, &average::BURN_IN]) {
                assert_eq!(controls.contains(&param), scenario.reads(param), "{} under {}", param.key, schedule.id);
                if scenario.reads(param) {
                    assert!(options_for(&scenario, &CONTROLS).iter().any(|(id, _)| *id == param.key));
                    let alone = scenario.with(&vec![CONTROLS.set_to(param.key)]).unwrap();
                    assert_eq!(Layout::of(&alone).named[0].key, param.key);
                }
            }
        }
    }
}

#[test]
fn a_named_menu_brings_only_the_field_that_its_schedule_is_written_in() {
    let named = |schedule| keys(&layout(json!({"schedule": schedule, "controls": "schedule,rho"})).named);
    assert_eq!(["power", "wsd", "points"].map(named), ["schedule rho", "schedule", "schedule points"]);
}

#[test]
fn a_key_in_an_equation_is_set_as_one_word() {
    fn has_word(node: &Node, word: &str) -> bool {
        match node {
            Node::Element(_, parts) => parts.iter().any(|part| has_word(part, word)),
            Node::Token(_, text) | Node::Text(text) => text == word,
        }
    }
    let nodes = markup::parse(&equation(&shown(json!({"schedule": "wsd"})), &schedule::KIND));
    assert!(["min", "cooldown"].iter().all(|word| has_word(&nodes[0], word)));
}

#[test]
fn a_caption_has_the_method_in_use_on_one_line() {
    let settings = json!({
        "schedule": "formula", "alpha": "alpha0 # mine\n  / n", "cooldown": 0.5, "warmup": "1%",
        "average": "polynomial", "burn_in": "50%",
    });
    let caption = shown(settings).caption();
    for part in ["schedule=formula", "alpha=alpha0 / n,", "warmup=1%", "average=polynomial", "degree=1", "burn_in=50%"]
    {
        assert!(caption.contains(part), "{caption}");
    }
    assert!(!caption.contains("cooldown") && !caption.contains("rho"), "{caption}");
}
