//! Exact moments under the linear rules, which have a state beside θ or a matrix gain.

use crate::exact::{check_leaps, check_reference, relative};
use crate::support::*;
use serde_json::{Value as Json, json};
use stepsize_lab::exact::{ExactRun, Mode};
use stepsize_lab::experiment::Setup;
use stepsize_lab::math::{norm, steps::log_spaced};

#[test]
fn momentum_and_newton_match_the_reference() {
    check_reference(include_str!("../data/exact_rules.json"), |settings, at| {
        exact(&scenario(settings), at, Mode::Full)
    });
}

#[test]
fn leaping_agrees_with_stepping_under_momentum_and_newton() {
    let mut dice = Dice::new(21);
    for case in 0..20 {
        let (dim, beta) = (1 + case % 3, dice.pick(&[0.0, 0.5, 0.9, 0.97]));
        let more = json!({
            "rule": if case < 16 { "momentum" } else { "newton" }, "momentum": beta,
            "horizon": 40_000, "burn_in": dice.pick(&[0, 3000]), "alpha0": (1.0 - beta) * dice.between(0.01, 0.2),
            "schedule": dice.pick(&["power", "cosine", "stages", "wsd"]), "warmup": dice.pick(&[0, 9000]),
            "average": dice.pick(&["uniform", "polynomial", "exponential"]),
        });
        let settings = with(dice.linear_model(2 + case % 2, dim, 0.5), more);
        let scenario = scenario(settings.clone());
        let at = log_spaced(4, scenario.burn_in(), scenario.horizon());
        let [leapt, stepped] = [Mode::Full, Mode::Stepping].map(|mode| exact(&scenario, &at, mode));
        check_leaps(&leapt, &stepped, &settings);
    }
}

#[test]
fn both_leap_to_a_billion_steps_also_with_their_twins() {
    let rules = [
        json!({"rule": "momentum", "alpha0": 0.05}),
        json!({"rule": "newton"}),
        json!({"rule": "newton", "alpha0": 1, "rho": 1}),
    ];
    for (model, rule) in ["paper", "td", "quadratic"].into_iter().flat_map(|a| rules.iter().map(move |b| (a, b))) {
        for mode in [Mode::Full, Mode::Bias, Mode::Extrapolated] {
            let scenario = scenario(with(json!({"model": model, "horizon": 1e9}), rule.clone()));
            let mut run = ExactRun::new(&scenario.method.schedule, Setup::usual(&scenario), mode);
            // Plain steps would take a hundred times this.
            run.advance(&problem(&scenario), 1e9).unwrap();
            assert!(run.is_done(), "{model} under {rule} in {mode:?} is at {}", run.n);
        }
    }
}

/// The bias is linear in the two recursions, and with next to no memory momentum is the plain rule.
#[test]
fn the_twin_of_momentum_leaps_rightly() {
    let settings = |alpha0: f64| -> Json { json!({"alpha0": alpha0, "offset": 50, "horizon": 200_000}) };
    let last = |beta: f64, alpha0, mode| {
        let settings = with(settings(alpha0), json!({"rule": "momentum", "momentum": beta}));
        exact(&scenario(settings), &[200_000], mode).remove(0)
    };
    let [own, twin] = [0.02, 0.04].map(|alpha0| last(0.8, alpha0, Mode::Stepping).average.unwrap().bias);
    let expected: Vec<f64> = own.iter().zip(twin).map(|(own, twin)| 2.0 * own - twin).collect();
    assert!(distance(&last(0.8, 0.02, Mode::Extrapolated).extrapolated.unwrap().bias, &expected) < 1e-7 * norm(&own));

    let plain = exact(&scenario(settings(0.2)), &[200_000], Mode::Extrapolated).remove(0).extrapolated.unwrap();
    assert!(relative(last(1e-12, 0.2, Mode::Extrapolated).extrapolated.unwrap().log10_mse, plain.log10_mse) < 1e-7);
}
