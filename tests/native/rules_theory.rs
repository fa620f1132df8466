//! The limits under momentum and Newton's rule, against exact moments and simulation.

use crate::methods::varied_schedules;
use crate::methods_shown::check_claims;
use crate::support::*;
use serde_json::{Value as Json, json};
use stepsize_lab::exact::Mode;
use stepsize_lab::math::norm;
use stepsize_lab::scenario::Scenario;
use stepsize_lab::theory::Theory;

fn theory(scenario: &Scenario) -> Theory {
    Theory::under(&problem(scenario), &scenario.method.rule)
}

fn linear_rules() -> [Json; 3] {
    [json!({"rule": "momentum"}), json!({"rule": "momentum", "momentum": 0.4}), json!({"rule": "newton"})]
}

/// Whether `values` times `factor` are within 1% of the `limit`, as a whole.
fn tends_to(values: &[f64], factor: f64, limit: &[f64]) -> bool {
    let scaled: Vec<f64> = values.iter().map(|value| value * factor).collect();
    distance(&scaled, limit) <= 0.01 * norm(limit) + 1e-6
}

#[test]
fn the_exact_moments_tend_to_the_rules_limits() {
    const HORIZON: u64 = 1_000_000_000;
    let mut dice = Dice::new(41);
    let mut models = vec![json!({}), json!({"a": 0.2}), dice.linear_model(4, 3, 0.8), dice.linear_model(3, 1, 0.8)];
    models.extend([json!({"model": "td"}), json!({"model": "quadratic", "correlation": 0.6})]);
    models.push(json!({"model": "data", "data": "a,y\n1,5\n2,3\n3,8\n4,1\n9,4"}));
    for model in models {
        for rule in linear_rules() {
            let steps = json!({"rho": 0.5, "alpha0": 0.1, "offset": 1e5, "horizon": HORIZON, "burn_in": "10%"});
            let settings = with(with(model.clone(), rule), steps);
            let scenario = scenario(settings.clone());
            let limits = theory(&scenario).limits.unwrap();
            let row = exact(&scenario, &[HORIZON], Mode::Full).remove(0);
            let per_step = 1.0 / scenario.method.schedule.at(HORIZON as f64);
            let window = 0.9 * HORIZON as f64;
            assert!(tends_to(&row.iterate.bias, per_step, &limits.bias_per_step), "the bias in {settings}");
            assert!(tends_to(&row.iterate.covariance.concat(), per_step, &limits.sigma_alpha.concat()), "{settings}");
            let average = row.average.unwrap().covariance.concat();
            assert!(tends_to(&average, window, &limits.sigma_pr.concat()), "the average in {settings}");
        }
    }
}

#[test]
fn at_one_over_n_the_iterates_limit_allows_for_the_rule() {
    for rule in linear_rules() {
        let scenario = scenario(with(json!({"rho": 1, "alpha0": 1, "offset": 1000, "horizon": 1e9}), rule.clone()));
        let theory = theory(&scenario);
        let sigma = theory.sigma_alpha(&scenario.method.schedule).unwrap().concat();
        let iterate = exact(&scenario, &[1_000_000_000], Mode::Full).remove(0).iterate;
        assert!(tends_to(&iterate.covariance.concat(), 1e9, &sigma), "{rule}");
        if rule["rule"] == "newton" {
            assert!(agree(&sigma, &theory.optimal_covariance().unwrap().concat(), 1e-9));
        }
    }
}

/// Curvature, and a chain that follows θ. Each bias is held within four standard errors, which gives a false alarm once
/// in 2,500 seeds, and a tenth of its size for the terms of higher order in the step.
#[test]
fn a_nonlinear_models_bias_is_the_rules() {
    for model in ["curved-sgd", "feedback"] {
        for rule in linear_rules() {
            let alpha = 0.02 * (1.0 - scenario(rule.clone()).method.rule.carry());
            let steps = json!({"model": model, "rho": 0, "alpha0": alpha, "horizon": 100_000, "runs": 1000});
            let scenario = scenario(with(steps, rule.clone()));
            let predicted = alpha * theory(&scenario).limits.unwrap().bias_per_step[0];
            let average = simulate(&scenario, &[100_000]).remove(0).rows.remove(0).average.unwrap();
            let allowed = 4.0 * (average.covariance[0][0] / 1000.0).sqrt() + 0.1 * predicted.abs();
            println!("{model} under {rule}: {:.5} for {predicted:.5} ± {allowed:.5}", average.bias[0]);
            assert!((average.bias[0] - predicted).abs() < allowed && allowed < predicted.abs());
        }
    }
}

#[test]
fn a_rules_theory_is_drawn_only_where_it_is_near_the_exact_value() {
    let models = [
        json!({"rule": "momentum", "scale": 0.1}),
        json!({"rule": "momentum", "model": "additive", "theta0": [9, 9]}),
        json!({"rule": "momentum", "momentum": 0.99, "model": "td", "scale": 0.02}),
        json!({"rule": "momentum", "momentum": 0.5, "model": "quadratic", "correlation": 0.5}),
        json!({"rule": "newton", "a": 0.3, "theta0": [9, 9]}),
        json!({"rule": "newton", "model": "td"}),
    ];
    check_claims(&models, &[varied_schedules(), vec![json!({}), json!({"rho": 1, "alpha0": 1})]].concat());
}

#[test]
fn zap_and_adam_have_the_optimum_and_no_limits() {
    let plain = theory(&scenario(json!({})));
    for rule in ["zap", "adam"] {
        let scenario = scenario(json!({"rule": rule}));
        let theory = theory(&scenario);
        assert_eq!(theory.optimal_covariance(), plain.optimal_covariance());
        assert!(theory.sigma_alpha(&scenario.method.schedule).is_none());
        assert!(theory.limits.unwrap_err().to_lowercase().starts_with(rule));
    }
}
