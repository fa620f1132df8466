//! What the views show for noise that is drawn beside the chain.

use crate::pages::*;
use crate::support::*;
use crate::views::check_every_view;
use serde_json::json;
use stepsize_lab::input::number::short_from_log;

#[test]
fn every_view_works_with_drawn_noise() {
    for model in [
        json!({"model": "mean", "noise": "student", "dof": 2.5, "correlation": -0.99}),
        json!({"model": "mean", "sigma": 0, "theta0": [1]}),
        json!({"model": "quadratic", "dim": 7, "condition": 1e9, "sigma": 1e-8, "noise": "skewed", "correlation": 0.5}),
        json!({"model": "formula", "f": "0.9 - step(theta - z)"}),
        json!({"model": "formula", "f": "1/z - theta"}),
        json!({"model": "formula", "f": "exp(z)"}),
        json!({"model": "data", "sampling": "shuffle", "batch": 7}),
        json!({"model": "data", "sampling": "cycle", "loss": "logistic", "spread": 1}),
    ] {
        check_every_view(with(model, json!({"horizon": 400, "runs": 12})));
    }
}

#[test]
fn the_model_card_states_an_accuracy_that_holds() {
    let settings = json!({"model": "formula", "f": "sign(z1 + z2 - theta + 1/3)", "view": "model"});
    let page = render(&shown(settings.clone()));
    let stated = page.cards().flat_map(|card| &card.facts).find(|fact| fact.label == "Accuracy").unwrap();
    let theory = theory_of(&shown(settings));
    let accuracy = theory.accuracy.unwrap();
    let [of_root, of_limits] = [accuracy.theta_star, accuracy.limits.unwrap()].map(|error| error.log10().ceil());
    let expected = format!("known to {}, and the limits to {} of", short_from_log(of_root), short_from_log(of_limits));
    assert!(stated.text.contains(&expected), "{}", stated.text);
    assert!((theory.theta_star[0] - 1.0 / 3.0).abs() <= 10f64.powf(of_root));
    assert!(agree(&theory.limits.unwrap().sigma_pr[0], &[std::f64::consts::PI], 10f64.powf(of_limits)));
}

#[test]
fn memory_sweeps_the_correlation() {
    let page = render(&shown(json!({"model": "mean", "view": "memory", "runs": 2, "rho": 0.5})));
    let exact = points(&page, "variance", "exact");
    assert!(exact[0].x < -0.9 && exact[exact.len() - 1].x > 0.9);
    for point in exact {
        assert!((point.y - ((1.0 + point.x) / (1.0 - point.x)).log10()).abs() < 0.03, "{point:?}");
    }
}

#[test]
fn rows_in_passes_get_no_curve_or_sentence_that_leaves_out_their_variance() {
    for (sampling, has_iterate_bias) in [("shuffle", true), ("cycle", false)] {
        let settings = json!({"model": "data", "sampling": sampling, "horizon": 3000, "runs": 4, "view": "split"});
        let page = render(&shown(settings));
        let has = |id: &str, series: &str| plot(&page, id).series.iter().any(|known| known.id == series);
        assert!(has("average", "bias-theory") && !has("average", "variance-theory"));
        assert_eq!(has("iterate", "bias-theory"), has_iterate_bias);
        let story = page.story.concat();
        assert!(!story.contains("1/n"), "{story}");
    }
}

#[test]
fn without_noise_none_is_spoken_of_or_plotted() {
    for model in [
        json!({"model": "quadratic", "sigma": 0}),
        json!({"model": "data", "sampling": "cycle", "batch": 240}),
        json!({"model": "data", "sampling": "shuffle", "batch": 480}),
    ] {
        let page = render(&shown(with(model.clone(), json!({"view": "overview", "horizon": 300, "runs": 7}))));
        assert!(page.story[0].starts_with("There is no noise"), "{model}: {:?}", page.story);
        assert!(page.notes.iter().all(|note| !note.contains("sampling noise")), "{model}: {:?}", page.notes);
    }
    let alike = simulate(&scenario(json!({"model": "quadratic", "sigma": 0, "horizon": 300, "runs": 7})), &[300]);
    assert_eq!(alike[0].rows[0].iterate.log10_variance, f64::NEG_INFINITY);
}

#[test]
fn coverage_is_not_counted_over_one_run_repeated() {
    let page = |more| render(&shown(with(json!({"view": "interval", "horizon": 300, "runs": 7}), more)));
    for model in [json!({"model": "quadratic", "sigma": 0}), json!({"model": "data", "sampling": "cycle"})] {
        assert!(plot(&page(model), "coverage").excuse.as_ref().unwrap().contains("Every run is the same"));
    }
    for (rho, is_warned) in [(0.6, false), (1.0, true)] {
        let page = page(json!({"model": "mean", "rho": rho}));
        assert!(plot(&page, "coverage").excuse.is_none());
        assert_eq!(page.notes.iter().any(|note| note.contains("below 1")), is_warned);
    }
}
