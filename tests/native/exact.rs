use crate::support::*;
use crate::theory::theory;
use serde_json::{Value as Json, json};
use stepsize_lab::exact::Mode;
use stepsize_lab::experiment::{Estimate, Row};
use stepsize_lab::math::{norm, statistics::slope, steps::log_spaced, trace};

pub fn relative(log10: f64, expected: f64) -> f64 {
    if log10 == expected { 0.0 } else { (10f64.powf(log10 - expected) - 1.0).abs() }
}

/// Holds the rows that `compute` gives, for each case's settings and steps, within 10⁻⁶ of the case's own.
pub fn check_reference(cases: &str, compute: impl Fn(Json, &[u64]) -> Vec<Row>) {
    for case in serde_json::from_str::<Vec<Json>>(cases).unwrap() {
        let expected = case["rows"].as_array().unwrap();
        let at: Vec<u64> = expected.iter().map(|row| row["n"].as_u64().unwrap()).collect();
        let rows = compute(case["scenario"].clone(), &at);
        assert_eq!(rows.len(), expected.len());
        for (row, expected) in rows.iter().zip(expected) {
            assert_eq!(row.average.is_some(), expected.get("bias_pr").is_some());
            for (estimate, suffix) in [(Some(&row.iterate), ""), (row.average.as_ref(), "_pr")] {
                let Some(estimate) = estimate else { continue };
                let bias = numbers(&expected[format!("bias{suffix}")]);
                let mse = numbers(&expected[format!("log10_mse{suffix}")])[0];
                let place = format!("n = {}{suffix} of {}", row.n, case["scenario"]);
                assert!(relative(estimate.log10_mse, mse) <= 1e-6, "{} for {mse} at {place}", estimate.log10_mse);
                // Where the true bias is zero, the reference holds its own rounding.
                let allowed = if norm(&bias) < 1e-14 { 1e-14 } else { 1e-6 * norm(&bias) };
                assert!(distance(&estimate.bias, &bias) <= allowed, "{:?} for {bias:?} at {place}", estimate.bias);
            }
        }
    }
}

/// Holds every estimate within 10⁻⁷ of the one from plain steps.
pub fn check_leaps(leapt: &[Row], stepped: &[Row], settings: &Json) {
    assert_eq!(leapt.len(), stepped.len());
    for (leapt, stepped) in leapt.iter().zip(stepped) {
        let place = format!("at n = {} of {settings}", stepped.n);
        let estimates = |row: &Row| [Some(row.iterate.clone()), row.average.clone()].into_iter().flatten();
        for (leapt, Estimate { log10_mse, log10_bias, bias, .. }) in estimates(leapt).zip(estimates(stepped)) {
            let is_bias_alone = leapt.covariance.is_empty();
            let mse_is_close = is_bias_alone || relative(leapt.log10_mse, log10_mse) < 1e-7;
            assert!(mse_is_close, "{} for {log10_mse} {place}", leapt.log10_mse);
            let bias_is_close = relative(leapt.log10_bias, log10_bias) < 1e-7
                || distance(&leapt.bias, &bias) < 1e-7 * norm(&bias) + 1e-12;
            assert!(bias_is_close, "{:?} for {bias:?} {place}", leapt.bias);
        }
    }
}

#[test]
fn matches_every_reference_row() {
    for cases in [include_str!("../data/exact.json"), include_str!("../data/exact_schedules.json")] {
        check_reference(cases, |settings, at| exact(&scenario(settings), at, Mode::Full));
    }
}

#[test]
fn leaping_agrees_with_stepping() {
    let mut dice = Dice::new(6);
    let mut cases: Vec<Json> =
        (0..30).map(|case| dice.linear_model(1 + case % 5, 1 + case % 4, [0.3, 1.0, 2.0][case % 3])).collect();
    cases.extend([0.0, 0.01, 0.99].map(|a| json!({"a": a})));
    cases.extend([
        json!({"model": "least-squares", "scatter": 0}),
        json!({"model": "boyan"}),
        json!({"model": "additive", "theta0": [9, 9]}),
    ]);
    cases.push(json!({"model": "linear", "P": [[0.9, 0.1], [0.2, 0.8]], "A": [[[-0.1, 3], [-3, -0.1]], [[-0.2, 2], [-2.5, 0]]], "b": [[1, 0], [0, 1]]}));
    for model in cases {
        let (burn_in, rho) = (dice.pick(&[0, 100, 2000, 20_000]), dice.between(0.2, 1.0));
        let more = json!({"rho": dice.pick(&[0.0, 1.0, rho, rho, rho, rho]), "alpha0": 10f64.powf(dice.between(-2.5, 0.0)), "horizon": 60_000, "burn_in": burn_in});
        let settings = with(model, more);
        let [leapt, stepped] = [Mode::Full, Mode::Stepping]
            .map(|mode| exact(&scenario(settings.clone()), &log_spaced(4, burn_in, 60_000), mode));
        check_leaps(&leapt, &stepped, &settings);
    }
}

/// The slope of a statistic against n, on log-log axes, over the decade before 10⁹.
fn rate(settings: Json, statistic: impl Fn(&Row) -> f64) -> f64 {
    let rows = exact(
        &scenario(with(settings, json!({"horizon": 1e9}))),
        &[100_000_000, 300_000_000, 1_000_000_000],
        Mode::Full,
    );
    slope(rows.iter().map(|row| ((row.n as f64).log10(), statistic(row)))).unwrap()
}

#[test]
fn slopes_follow_theorems_2_2_to_2_4() {
    let average = |row: &Row| row.average.clone().unwrap();
    for rho in [0.35, 0.45, 0.6, 0.75] {
        let settings = json!({"a": 0.3, "rho": rho});
        assert!((rate(settings.clone(), |row| row.iterate.log10_mse) + rho).abs() < 0.005, "(14) at {rho}");
        assert!((rate(settings.clone(), |row| average(row).log10_bias) + rho).abs() < 0.02, "(28b) at {rho}");
        assert!((rate(settings, |row| average(row).log10_variance) + 1.0).abs() < 0.005, "Theorem 2.3 (iii) at {rho}");
    }
    assert!((rate(json!({"a": 0.3, "rho": 0.25}), |row| average(row).log10_mse) + 0.5).abs() < 0.01, "(13) below ½");
    assert!((rate(json!({"a": 0.3, "rho": 0.7}), |row| average(row).log10_mse) + 1.0).abs() < 0.01, "(13) above ½");
    assert!((rate(json!({"model": "additive", "rho": 0.25}), |row| average(row).log10_mse) + 1.0).abs() < 0.001, "(9)");
}

#[test]
fn the_limits_are_reached() {
    for model in ["paper", "td"] {
        let scenario = scenario(json!({"model": model, "horizon": 1e9}));
        let (limits, row) =
            (theory(json!({"model": model})).limits.unwrap(), exact(&scenario, &[1_000_000_000], Mode::Full).remove(0));
        let (average, steps) = (row.average.unwrap(), &scenario.method.schedule);
        assert!((1e9 * trace(&average.covariance) / trace(&limits.sigma_pr) - 1.0).abs() < 0.002);
        assert!((trace(&row.iterate.covariance) / steps.at(1e9) / trace(&limits.sigma_alpha) - 1.0).abs() < 0.002);
        let per_step: Vec<f64> =
            average.bias.iter().map(|bias| bias / (steps.sum(2000, 1_000_000_000) / (1e9 - 1999.0))).collect();
        assert!(distance(&per_step, &limits.bias_per_step) < 0.005 * norm(&limits.bias_per_step));
    }
}

#[test]
fn one_over_n_is_slow_when_the_first_step_is_small() {
    let settings = |alpha0| json!({"model": "additive", "rho": 1, "alpha0": alpha0});
    assert!((rate(settings(0.2), |row| row.iterate.log10_mse) + 0.4).abs() < 0.001);
    assert!((rate(settings(2.0), |row| row.iterate.log10_mse) + 1.0).abs() < 0.001);
    let (slow, fast) = (scenario(settings(0.2)), scenario(with(settings(2.0), json!({"horizon": 1e8}))));
    assert!(theory(settings(0.2)).sigma_alpha(&slow.method.schedule).is_none());
    let limit = trace(&theory(settings(2.0)).sigma_alpha(&fast.method.schedule).unwrap());
    assert!((trace(&exact(&fast, &[100_000_000], Mode::Full)[0].iterate.covariance) / 2e-8 / limit - 1.0).abs() < 1e-5);
}

#[test]
fn bairds_counterexample_grows() {
    assert!((exact(&scenario(json!({"model": "baird"})), &[1000], Mode::Full)[0].iterate.bias[7] - 331.6).abs() < 0.05);
}

#[test]
fn the_bias_alone_is_the_same_bias() {
    let [full, alone] = [Mode::Full, Mode::Bias]
        .map(|mode| exact(&scenario(json!({"rho": 0.15})), &[300_000], mode).remove(0).average.unwrap());
    assert!(distance(&full.bias, &alone.bias) < 1e-7 * norm(&full.bias) && alone.log10_mse.is_nan());
}

#[test]
fn an_exploding_twin_leaves_the_plain_average_alone() {
    let [plain, with_twin] = [Mode::Full, Mode::Extrapolated]
        .map(|mode| exact(&scenario(json!({"a": 0.3, "rho": 0.1})), &[300_000], mode).remove(0));
    assert_eq!(plain.average, with_twin.average);
    assert!(with_twin.extrapolated.unwrap().log10_mse > 400.0 && plain.average.unwrap().log10_mse < 1.0);
}

#[test]
fn a_bias_that_is_zero_is_not_reported_as_rounding() {
    for model in ["additive", "least-squares"] {
        for row in exact(&scenario(json!({"model": model})), &[10, 3000, 100_000], Mode::Full) {
            assert!(
                [Some(row.iterate), row.average]
                    .iter()
                    .flatten()
                    .all(|estimate| estimate.log10_bias == f64::NEG_INFINITY),
                "{model}"
            );
        }
    }
}
