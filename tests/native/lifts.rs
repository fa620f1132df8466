//! Exact moments under linear rules that the app does not offer, which have a state beside θ or a matrix gain.

use crate::exact::{check_leaps, check_reference, relative};
use crate::support::*;
use serde_json::{Value as Json, json};
use stepsize_lab::exact::{ExactRun, Mode};
use stepsize_lab::experiment::{Row, Setup};
use stepsize_lab::math::{Matrix, norm, solver::inverse, steps::log_spaced};
use stepsize_lab::method::rule::LinearRule;
use stepsize_lab::scenario::Scenario;

/// m = βm + f and θ += αm, on the state (θ − θ*, m).
pub fn momentum(dim: usize, beta: f64) -> LinearRule {
    let in_blocks = |columns: usize, blocks: &[f64]| {
        let entry = |i: usize, j: usize| f64::from(i % dim == j % dim) * blocks[i / dim * columns + j / dim];
        Matrix::from_fn(2 * dim, columns * dim, entry)
    };
    LinearRule {
        own: [in_blocks(2, &[0.0, 0.0, 0.0, beta - 1.0]), in_blocks(2, &[0.0, beta, 0.0, 0.0])],
        gain: [in_blocks(1, &[0.0, 1.0]), in_blocks(1, &[1.0, 0.0])],
    }
}

/// θ −= αA*⁻¹f.
fn newton(a_star: &Matrix) -> LinearRule {
    let zero = || a_star * 0.0;
    LinearRule { own: [zero(), zero()], gain: [zero(), -inverse(a_star).unwrap()] }
}

/// The rows, and the nominal nanoseconds that they took.
pub fn exact_under(rule: &LinearRule, scenario: &Scenario, at: &[u64], mode: Mode) -> (Vec<Row>, f64) {
    let mut run = ExactRun::new(&scenario.method.schedule, Setup::new(scenario, at.to_vec()), mode);
    run.advance_under(rule, &problem(scenario), f64::INFINITY).unwrap()
}

#[test]
fn momentum_and_newton_match_the_reference() {
    check_reference(include_str!("../data/exact_rules.json"), |mut settings, at| {
        let mut take = |key: &str| settings.as_object_mut().unwrap().remove(key).unwrap_or_default();
        let (name, beta) = (take("rule"), take("momentum"));
        let scenario = scenario(settings);
        let rule = match name.as_str() {
            Some("momentum") => momentum(scenario.model.dim(), beta.as_f64().unwrap()),
            _ => newton(&problem(&scenario).a_star().unwrap()),
        };
        exact_under(&rule, &scenario, at, Mode::Full).0
    });
}

#[test]
fn leaping_agrees_with_stepping_under_momentum() {
    let mut dice = Dice::new(21);
    for case in 0..16 {
        let (dim, beta) = (1 + case % 3, dice.pick(&[0.0, 0.5, 0.9, 0.97]));
        let more = json!({
            "horizon": 40_000, "burn_in": dice.pick(&[0, 3000]), "alpha0": (1.0 - beta) * dice.between(0.01, 0.2),
            "schedule": dice.pick(&["power", "cosine", "stages", "wsd"]), "warmup": dice.pick(&[0, 9000]),
            "average": dice.pick(&["uniform", "polynomial", "exponential"]),
        });
        let settings = with(dice.linear_model(2 + case % 2, dim, 0.5), more);
        let scenario = scenario(settings.clone());
        let at = log_spaced(4, scenario.burn_in(), scenario.horizon());
        let [leapt, stepped] =
            [Mode::Full, Mode::Stepping].map(|mode| exact_under(&momentum(dim, beta), &scenario, &at, mode).0);
        check_leaps(&leapt, &stepped, &settings);
    }
}

#[test]
fn momentum_leaps_to_a_billion_steps_also_with_its_twin() {
    for model in ["paper", "td"] {
        for mode in [Mode::Full, Mode::Bias, Mode::Extrapolated] {
            let scenario = scenario(json!({"model": model, "alpha0": 0.05, "offset": 50, "horizon": 1e9}));
            let mut run = ExactRun::new(&scenario.method.schedule, Setup::usual(&scenario), mode);
            // Plain steps would take a hundred times this.
            run.advance_under(&momentum(2, 0.8), &problem(&scenario), 1e9).unwrap();
            assert!(run.is_done(), "{model} in {mode:?} is at {}", run.n);
        }
    }
}

/// The bias is linear in the two recursions, and with no memory left momentum is the plain rule.
#[test]
fn the_twin_of_momentum_leaps_rightly() {
    let settings = |alpha0: f64| -> Json { json!({"alpha0": alpha0, "offset": 50, "horizon": 200_000}) };
    let last =
        |beta, alpha0, mode| exact_under(&momentum(2, beta), &scenario(settings(alpha0)), &[200_000], mode).0.remove(0);
    let [own, twin] = [0.02, 0.04].map(|alpha0| last(0.8, alpha0, Mode::Stepping).average.unwrap().bias);
    let expected: Vec<f64> = own.iter().zip(twin).map(|(own, twin)| 2.0 * own - twin).collect();
    assert!(distance(&last(0.8, 0.02, Mode::Extrapolated).extrapolated.unwrap().bias, &expected) < 1e-7 * norm(&own));

    let plain = exact(&scenario(settings(0.2)), &[200_000], Mode::Extrapolated).remove(0).extrapolated.unwrap();
    assert!(relative(last(0.0, 0.2, Mode::Extrapolated).extrapolated.unwrap().log10_mse, plain.log10_mse) < 1e-7);
}
