use crate::support::*;
use crate::theory::theory;
use serde_json::{Value as Json, json};
use stepsize_lab::exact::Mode;
use stepsize_lab::experiment::Estimate;
use stepsize_lab::math::norm;
use stepsize_lab::simulate::Sampling;

/// The largest gap between a coordinate of the bias and `expected`, in standard errors.
pub fn bias_gap(estimate: &Estimate, expected: &[f64]) -> f64 {
    let runs = estimate.sample.as_ref().unwrap().runs as f64;
    (0..expected.len())
        .map(|i| (estimate.bias[i] - expected[i]).abs() / (estimate.covariance[i][i] / runs).sqrt())
        .fold(0.0, f64::max)
}

pub fn mse_gap(estimate: &Estimate, log10_expected: f64) -> f64 {
    (estimate.log10_mse - log10_expected).abs() * std::f64::consts::LN_10 / estimate.sample.as_ref().unwrap().mse_error
}

fn final_average(settings: Json) -> Estimate {
    let scenario = scenario(settings);
    simulate(&scenario, &[scenario.horizon()]).remove(0).rows.remove(0).average.unwrap()
}

/// 72 comparisons at 4 standard errors. With normal errors that is a false alarm once in 200 seeds. At a = 0.7 and
/// ρ = 0.9 the start's heavy tail is still felt, and there the MSE alone fails for about one seed in four.
#[test]
fn the_papers_experiment_agrees_with_the_reference_within_sampling_error() {
    let cases = serde_json::from_str::<Vec<Json>>(include_str!("../data/exact.json")).unwrap();
    let chosen: Vec<_> = cases[..18].iter().filter(|case| case["scenario"]["rho"].as_f64().unwrap() >= 0.45).collect();
    assert_eq!(chosen.len(), 12);
    for case in chosen {
        let expected = case["rows"].as_array().unwrap().last().unwrap();
        let row = simulate(&scenario(case["scenario"].clone()), &[300_000]).remove(0).rows.remove(0);
        for (estimate, suffix) in [(row.iterate, ""), (row.average.unwrap(), "_pr")] {
            assert!(
                bias_gap(&estimate, &numbers(&expected[format!("bias{suffix}")])) < 4.0,
                "bias{suffix} of {}",
                case["scenario"]
            );
            assert!(
                mse_gap(&estimate, numbers(&expected[format!("log10_mse{suffix}")])[0]) < 4.0,
                "MSE{suffix} of {}",
                case["scenario"]
            );
        }
    }
}

#[test]
fn rare_paths_put_the_true_variance_far_above_any_sample() {
    let settings = json!({"rho": 0.3});
    let truth = exact(&scenario(settings.clone()), &[300_000], Mode::Full).remove(0).average.unwrap();
    assert!(truth.log10_variance - final_average(settings).log10_variance > 14.0);
}

/// The formula is the first term in the step, so it is allowed 10% besides 4 standard errors; each bias must also be
/// 8 standard errors from zero. Twelve coordinates: a false alarm less than once in 1,000 seeds.
#[test]
fn simulated_bias_matches_the_formula() {
    for (model, alpha0, horizon) in [
        (json!({"model": "td"}), 0.02, 100_000),
        (json!({"model": "curved-sgd"}), 0.02, 100_000),
        (json!({"model": "feedback"}), 0.015, 100_000),
        (json!({"model": "q-learning", "policy": "greedy"}), 0.03, 200_000),
        (json!({"model": "q-learning", "policy": "softmax"}), 0.03, 200_000),
    ] {
        let expected: Vec<f64> =
            theory(model.clone()).limits.unwrap().bias_per_step.iter().map(|bias| bias * alpha0).collect();
        let average = final_average(with(
            model.clone(),
            json!({"rho": 0, "alpha0": alpha0, "horizon": horizon, "burn_in": 10_000, "spread": 0, "runs": 400}),
        ));
        assert!(bias_gap(&average, &vec![0.0; expected.len()]) > 8.0, "{model}");
        for (i, expected) in expected.iter().enumerate() {
            let allowed = 0.1 * expected.abs() + 4.0 * (average.covariance[i][i] / 400.0).sqrt();
            assert!((average.bias[i] - expected).abs() < allowed, "{:?} for {expected} in {model}", average.bias);
        }
    }
}

/// Ten coordinates at 4 standard errors: a false alarm about once in 1,500 seeds.
#[test]
fn simulated_bias_vanishes_where_the_formula_does() {
    for model in [
        json!({"model": "least-squares"}),
        json!({"model": "additive"}),
        json!({"model": "q-learning", "policy": "synchronous"}),
        json!({"model": "td", "sampling": "iid"}),
    ] {
        assert_eq!(norm(&theory(model.clone()).limits.unwrap().bias_per_step), 0.0, "{model}");
        let average = final_average(with(
            model.clone(),
            json!({"rho": 0, "alpha0": 0.03, "horizon": 100_000, "burn_in": 10_000}),
        ));
        assert!(bias_gap(&average, &vec![0.0; average.bias.len()]) < 4.0, "{model}");
    }
}

/// Thirteen comparisons at 4 standard errors: a false alarm about once in 1,000 seeds.
#[test]
fn extrapolation_the_target_bias_and_bairds_growth_match_their_exact_values() {
    let paper = scenario(json!({"a": 0.3, "rho": 0.3, "horizon": 50_000, "runs": 1000}));
    let sampling = Sampling { extrapolate: true, target: true, ..Sampling::new(&paper) };
    let (row, truth) = (
        simulate_with(&paper, &[50_000], sampling, 2).remove(0).rows.remove(0),
        exact(&paper, &[50_000], Mode::Extrapolated).remove(0),
    );
    let (extrapolated, true_extrapolated) = (row.extrapolated.unwrap(), truth.extrapolated.unwrap());
    assert!(
        bias_gap(&extrapolated, &true_extrapolated.bias) < 4.0
            && mse_gap(&extrapolated, true_extrapolated.log10_mse) < 4.0
    );
    assert!(
        bias_gap(&row.target.unwrap(), &truth.average.unwrap().bias.iter().map(|bias| -bias).collect::<Vec<_>>()) < 4.0
    );
    let baird = scenario(json!({"model": "baird"}));
    assert!(
        bias_gap(&simulate(&baird, &[1000])[0].rows[0].iterate, &exact(&baird, &[1000], Mode::Full)[0].iterate.bias)
            < 4.0
    );
}

/// One comparison, allowed 10% for higher orders and 4 standard errors: a false alarm less than once in 10,000 seeds.
#[test]
fn the_target_bias_of_a_nonlinear_model_is_upsilon_times_the_step() {
    let scenario = scenario(json!({"model": "feedback", "rho": 0, "alpha0": 0.03, "horizon": 30_000}));
    let sampling = Sampling { target: true, ..Sampling::new(&scenario) };
    let target = simulate_with(&scenario, &[30_000], sampling, 1).remove(0).rows.remove(0).target.unwrap();
    let expected = -0.03 * 7.0 / 9.0;
    assert!(
        (target.bias[0] - expected).abs() < 0.1 * -expected + 4.0 * (target.covariance[0][0] / 300.0).sqrt(),
        "{:?}",
        target.bias
    );
    assert!(bias_gap(&target, &[0.0]) > 8.0);
}

/// Without noise every run is the same, and f̄ is known at every step. A sample stands for up to 512
/// steps, in half of which f̄ falls by 1.5%; the weights themselves change the mean by a factor of two and more.
#[test]
fn the_target_bias_of_a_nonlinear_model_has_the_averages_weights() {
    let horizon = 40_000;
    let settings = json!({
        "model": "curved-sgd", "kappa": 0, "sigma": 0, "theta0": 1, "spread": 0, "runs": 2,
        "rho": 0, "alpha0": 0.000_06, "horizon": horizon, "burn_in": 0,
    });
    for average in ["uniform", "polynomial", "exponential"] {
        let scenario = scenario(with(settings.clone(), json!({"average": average, "degree": 3})));
        let sampling = Sampling { target: true, ..Sampling::new(&scenario) };
        let row = simulate_with(&scenario, &[horizon], sampling, 1).remove(0).rows.remove(0);
        // With κ = 0 the mean field is −θ.
        let expected = -row.average.unwrap().bias[0];
        let target = row.target.unwrap().bias;
        assert!(agree(&target, &[expected], 0.02), "{target:?} for {expected} under {average} weights");
    }
}

#[test]
fn overflow_is_counted_and_large_excursions_are_not() {
    let last = |settings| {
        let scenario = scenario(settings);
        simulate(&scenario, &[scenario.horizon()]).remove(0).rows.remove(0).iterate
    };
    let growing = |horizon| {
        last(
            json!({"model": "linear", "P": 1, "A": 1, "b": 0, "rho": 0, "alpha0": 1, "theta0": 1, "spread": 0, "horizon": horizon}),
        )
    };
    assert_eq!(growing(1000).sample.unwrap().diverged, 0);
    assert!((growing(1000).log10_mse - 2000.0 * 2f64.log10()).abs() < 1e-9);
    assert_eq!((growing(1100).sample.unwrap().diverged, growing(1100).log10_mse), (300, f64::INFINITY));
    let half = last(json!({"a": 1, "rho": 0, "alpha0": 0.1, "horizon": 10_000})).sample.unwrap();
    assert!((100..200).contains(&half.diverged) && half.log10_band[0].is_finite() && half.runs == 300);
}
