//! What the views show under each update rule.

use crate::pages::*;
use crate::support::*;
use crate::views::check_every_view;
use serde_json::{Value as Json, json};
use stepsize_lab::input::number::short_from_log;
use stepsize_lab::plot::Standing;
use stepsize_lab::scenario::Scenario;
use stepsize_lab::view::VIEWS;

const RULES: [&str; 4] = ["momentum", "newton", "zap", "adam"];

fn small(settings: Json) -> Json {
    with(json!({"horizon": 400, "runs": 12}), settings)
}

/// The scenario after pressing the button whose label begins so.
fn pressed(scenario: &Scenario, label: &str) -> Scenario {
    let page = render(scenario);
    scenario.with(&page.actions.iter().find(|action| action.label.starts_with(label)).unwrap().changes).unwrap()
}

#[test]
fn every_view_works_with_every_rule() {
    for rule in RULES {
        for model in [
            json!({}),
            json!({"model": "feedback", "schedule": "cosine", "average": "polynomial"}),
            json!({"model": "td", "lambda": 0.5}),
            json!({"model": "quadratic", "sigma": 0}),
            json!({"model": "linear", "P": 1, "A": 2, "b": 1}),
            json!({"model": "data"}),
            json!({"model": "data", "sampling": "cycle"}),
            json!({"horizon": 1, "runs": 1}),
        ] {
            check_every_view(small(with(model, json!({"rule": rule}))));
        }
    }
    check_every_view(small(json!({"model": "baird", "rule": "zap"})));
}

#[test]
fn the_paper_is_never_cited_as_backing_another_rule() {
    for rule in RULES {
        let results = results();
        for view in VIEWS {
            let settings = json!({"view": view.id, "rule": rule, "alpha0": 0.02, "horizon": 3000, "runs": 4});
            let page = render_with(&shown(settings), &results);
            let allowed = ["momentum", "newton"].contains(&rule).then_some(Standing::Derived);
            for series in page.plots().flat_map(|plot| &plot.series) {
                assert!(series.standing.is_none() || series.standing == allowed, "{} under {rule}", series.label);
            }
        }
    }
}

#[test]
fn the_shading_and_the_story_have_the_rules_critical_step() {
    let page = render(&shown(small(json!({"model": "quadratic", "rule": "momentum", "alpha0": 10, "rho": 0.5}))));
    // 10/√n falls below 2(1 + 0.9) at n = 7.
    assert_eq!(plot(&page, "iterate").marks[0].span, [0.0, 7f64.log10()]);
    assert!(page.story[1].contains("critical 3.8 until step 7"), "{:?}", page.story);
}

#[test]
fn one_press_gives_each_rule_steps_that_suit_it() {
    let stable = pressed(&shown(json!({"rule": "momentum", "runs": 4})), "Make the steps stable");
    let page = render(&stable);
    assert!(page.actions.is_empty() && plot(&page, "iterate").marks.is_empty());
    assert!(last(&page, "average", "exact") < (2.0 * 140.0 / 3.0 / 298_001f64).log10());

    let matched = pressed(&shown(small(json!({"model": "curved-sgd", "rule": "momentum"}))), "Move at");
    assert_eq!(matched.method.schedule.at(1.0), 0.05);
    for rule in ["newton", "zap"] {
        let usual = pressed(&shown(small(json!({"model": "td", "rule": rule}))), "Take this rule");
        assert!(usual.method.schedule.at(8.0) == 0.125 && render(&usual).actions.is_empty());
    }
}

#[test]
fn without_limits_the_story_gives_the_plotted_errors_and_no_bars_are_drawn() {
    for rule in ["zap", "adam"] {
        let page = render(&shown(json!({"model": "td", "rule": rule, "horizon": 2000})));
        let [iterate, average] = ["iterate", "average"].map(|id| short_from_log(last(&page, id, "runs")));
        assert!(page.story[1].ends_with(&format!("is {iterate} without averaging, and {average} with it.")));
        assert!(points(&page, "average", "runs").iter().all(|point| point.range.is_none()));
        assert!(page.notes.iter().any(|note| note.starts_with("No error bars")));
        let map = render(&shown(small(json!({"model": "td", "rule": rule, "view": "tune"}))));
        assert_eq!(plot(&map, "map").heat.as_ref().unwrap().source, "Simulated");
    }
}

#[test]
fn newtons_flow_is_its_run_without_noise() {
    for rule in ["newton", "momentum"] {
        let settings = json!({"model": "quadratic", "sigma": 0, "rho": 0, "alpha0": 1e-4, "horizon": 5000});
        let page = render(&shown(with(settings, json!({"view": "paths", "rule": rule, "runs": 1}))));
        let [run, flow] = ["runs", "flow"].map(|id| near(&page, "distance", id, 4.0).y);
        assert!((run - flow).abs() < 0.002 && run < points(&page, "distance", "runs")[0].y - 0.1, "{run} {flow}");
    }
}

#[test]
fn a_pin_keeps_its_rule() {
    let base = small(json!({"view": "compare", "presets": "none", "alpha0": 0.02}));
    let other = with(base.clone(), json!({"rule": "adam", "adam_beta1": 0.5}));
    for rule in [json!({}), json!({"rule": "momentum", "momentum": 0.7}), json!({"rule": "adam"})] {
        let page = render(&shown(with(base.clone(), rule.clone())));
        let pinned = render(&shown(other.clone()).with(&page.actions[0].changes).unwrap());
        assert_eq!(last(&pinned, "average", "runs-4"), last(&page, "average", "runs-0"));
        let names_plain = plot(&pinned, "average").series.iter().any(|series| series.label.contains("rule = plain"));
        assert_eq!(names_plain, rule == json!({}));
    }
}

#[test]
fn a_rule_that_is_not_defined_says_so_and_offers_the_plain_one() {
    let undefined = shown(small(json!({"model": "baird", "rule": "newton"})));
    assert!(plot(&render(&undefined), "failure").excuse.as_ref().unwrap().starts_with("rule: “newton” divides"));
    assert!(pressed(&undefined, "Use the plain rule").method.rule.is_plain());
}
