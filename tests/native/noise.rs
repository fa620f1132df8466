//! Continuous noise: its draws, and the exact curves and theory of the mean and the noisy quadratic.

use crate::exact::{check_leaps, check_reference, relative};
use crate::simulation::{bias_gap, mse_gap};
use crate::support::*;
use crate::theory::theory;
use serde_json::json;
use stepsize_lab::exact::Mode;
use stepsize_lab::experiment::Setup;
use stepsize_lab::math::dot;
use stepsize_lab::math::random::{Stream, StreamPair};
use stepsize_lab::math::steps::{ROUND, log_spaced};
use stepsize_lab::math::vector::Lanes;
use stepsize_lab::noise::{Continuous, Drawn, continuous::Law};
use stepsize_lab::simulate::paths::{Terms, decompose};
use stepsize_lab::simulate::{Sampling, reference::Run};
use stepsize_lab::theory::NoiseClass;

/// Each run's draws, over stretches of these numbers of steps.
pub fn draws_of(drawn: Drawn, runs: usize, stretches: &[usize]) -> Vec<Vec<f64>> {
    let rounds = |length: usize| (0..length).step_by(ROUND).map(move |done| ROUND.min(length - done));
    let of_run = |run: usize| {
        let mut streams = [StreamPair::new(&[Stream::new(1, run)])];
        let mut carried = drawn.start(&mut streams);
        let mut draws = Vec::new();
        for steps in stretches.iter().copied().flat_map(rounds) {
            let mut numbers: Vec<Lanes> = bytemuck::zeroed_vec(steps * (1 + drawn.count()));
            drawn.fill(&mut streams, (draws.len() / drawn.count()) as u64, &mut carried, &mut numbers);
            let of_steps = numbers.chunks(1 + drawn.count()).flat_map(|step| &step[1..]);
            draws.extend(of_steps.map(|lanes| lanes[0].as_array()[1]));
        }
        draws
    };
    (0..runs).map(of_run).collect()
}

#[test]
fn exact_curves_match_the_reference() {
    check_reference(include_str!("../data/exact_noise.json"), |settings, at| {
        exact(&scenario(settings), at, Mode::Full)
    });
}

/// 24 means, each within 4.5 of its standard errors: a false alarm about once in 6,000 seeds.
#[test]
fn draws_have_the_stated_moments_and_memory() {
    const DRAWS: usize = 200_000;
    let correlation = -0.6;
    for (law, third) in [(Law::Gaussian, 0.0), (Law::Student(12.0), 0.0), (Law::Skewed, 8.0 / 3.0)] {
        let check = |what: &str, terms: Vec<f64>, expected: f64| {
            let mean = terms.iter().sum::<f64>() / terms.len() as f64;
            let variance = terms.iter().map(|term| (term - mean).powi(2)).sum::<f64>() / terms.len() as f64;
            assert!(
                (mean - expected).abs() < 4.5 * (variance / terms.len() as f64).sqrt(),
                "{what} of {law:?}: {mean}"
            );
        };
        let fresh = draws_of(Drawn::Continuous(Continuous { law, correlation: 0.0, count: 1 }), 1, &[DRAWS]).remove(0);
        for (power, expected) in (1..).zip([0.0, 1.0, third, law.fourth_moment()]) {
            check("a moment", fresh.iter().map(|z| z.powi(power)).collect(), expected);
        }
        // Independent runs, each of two rounds of two steps in two coordinates.
        let drawn = Drawn::Continuous(Continuous { law, correlation, count: 2 });
        let runs = draws_of(drawn, DRAWS, &[2, 2]);
        let products = |i: usize, j: usize| runs.iter().map(|run| run[i] * run[j]).collect();
        check("the first variance", products(0, 0), 1.0);
        check("the memory within a round", products(1, 3), correlation);
        check("the memory between rounds", products(2, 4), correlation);
        check("the cross term", products(0, 1), 0.0);
    }
}

#[test]
fn the_running_mean_has_the_textbook_error() {
    let settings = json!({"model": "mean", "sigma": 3, "alpha0": 1, "rho": 1, "horizon": 1e9});
    for row in exact(&scenario(settings), &[1, 10, 12_345, 1_000_000_000], Mode::Full) {
        assert!(relative(row.iterate.log10_mse, (9.0 / row.n as f64).log10()) < 1e-7, "{row:?}");
    }
}

#[test]
fn limits_have_their_closed_forms_at_any_scale() {
    for (sigma, condition, correlation) in [(1.0, 10.0, 0.0), (1e-6, 1e8, 0.99), (1e9, 4.0, -0.9)] {
        let settings =
            json!({"model": "quadratic", "sigma": sigma, "condition": condition, "correlation": correlation});
        let theory = theory(settings);
        let limits = theory.limits.unwrap();
        let long_run = sigma * sigma * (1.0 + correlation) / (1.0 - correlation);
        assert!(agree(&limits.sigma_pr.concat(), &[long_run, 0.0, 0.0, long_run * condition], 1e-12));
        assert!(agree(&limits.sigma_alpha.concat(), &[long_run / 2.0, 0.0, 0.0, long_run / 2.0], 1e-12));
        assert_eq!((theory.theta_star, limits.bias_per_step), (vec![0.0; 2], vec![0.0; 2]));
        assert_eq!(theory.noise_class == NoiseClass::Additive, correlation != 0.0);
        assert_eq!(theory.spectral_gap, Some(1.0 - f64::abs(correlation)));
    }
}

#[test]
fn leaps_agree_with_plain_steps() {
    let mut dice = Dice::new(3);
    for case in 0..16 {
        let settings = json!({
            "model": "quadratic", "dim": 1 + case % 3, "condition": dice.pick(&[1.0, 30.0, 1e4]),
            "sigma": dice.pick(&[0.0, 1e-5, 1.0, 1e4]), "correlation": dice.pick(&[0.0, -0.999, -0.5, 0.9, 0.999]),
            "spread": dice.pick(&[0, 2]), "rho": dice.between(0.0, 1.0), "horizon": 40_000,
            "average": dice.pick(&["uniform", "exponential"]), "schedule": dice.pick(&["power", "cosine"]),
        });
        let scenario = scenario(settings.clone());
        let at = log_spaced(4, scenario.burn_in(), scenario.horizon());
        check_leaps(&exact(&scenario, &at, Mode::Full), &exact(&scenario, &at, Mode::Stepping), &settings);
    }
}

/// The error is then a tiny part of the lifted state, and must still be followed to its own digits.
#[test]
fn leaps_keep_their_digits_under_tiny_steps_beside_a_memory() {
    for method in [json!({"correlation": 0.5}), json!({"correlation": -0.9}), json!({"rule": "momentum"})] {
        for steps in [json!({"alpha0": 1, "rho": 1, "offset": 100}), json!({"schedule": "cosine", "alpha0": 1e-5})] {
            let settings =
                with(with(json!({"model": "mean", "theta0": [1], "horizon": 1_500_000}), method.clone()), steps);
            let scenario = scenario(settings.clone());
            let at = log_spaced(4, scenario.burn_in(), scenario.horizon());
            check_leaps(&exact(&scenario, &at, Mode::Full), &exact(&scenario, &at, Mode::Stepping), &settings);
        }
    }
}

/// 54 comparisons at 4.5 standard errors: a false alarm about once in 2,000 seeds.
#[test]
fn runs_agree_with_exact_curves_under_every_law() {
    for (law, correlation) in [("gaussian", 0.0), ("student", 0.8), ("skewed", -0.7)] {
        let model = json!({"model": "quadratic", "noise": law, "dof": 9, "correlation": correlation, "spread": 0.5});
        let scenario = scenario(with(model, json!({"horizon": 300, "burn_in": 0, "runs": 8001, "alpha0": 0.3})));
        let sampling = Sampling { extrapolate: true, ..Sampling::new(&scenario) };
        let runs = simulate_with(&scenario, &[2, 300], sampling, 2).remove(0).rows;
        for (run, truth) in runs.into_iter().zip(exact(&scenario, &[2, 300], Mode::Extrapolated)) {
            let pairs = [
                (Some(run.iterate), Some(truth.iterate)),
                (run.average, truth.average),
                (run.extrapolated, truth.extrapolated),
            ];
            for (run, truth) in pairs.map(|(run, truth)| (run.unwrap(), truth.unwrap())) {
                assert!(
                    bias_gap(&run, &truth.bias).max(mse_gap(&run, truth.log10_mse)) < 4.5,
                    "{law}: {run:?} for {truth:?}"
                );
            }
        }
    }
}

/// A martingale's steps are uncorrelated. Two comparisons at 4 standard errors: a false alarm once in 8,000 seeds.
#[test]
fn the_noise_splits_into_a_martingale_and_the_rest() {
    for settings in [json!({"model": "mean", "correlation": 0.9}), json!({"model": "formula", "f": "x + z - theta"})] {
        let scenario = scenario(settings);
        let problem = problem(&scenario);
        let run = Run::new(&problem, &Setup::usual(&scenario), &scenario.method.schedule, 1, 0);
        let terms: Vec<Terms> = decompose(&problem, run).take(10_000).collect();
        for Terms { noise, martingale, telescoping, upsilon, .. } in &terms {
            assert!((noise[0] - martingale[0] - telescoping[0] - upsilon[0]).abs() < 1e-12);
        }
        let steps: Vec<f64> = terms.iter().map(|terms| terms.martingale[0]).collect();
        let variance = dot(&steps, &steps) / 1e4;
        assert!(agree(&[variance], &theory_of(&scenario).limits.unwrap().sigma_w[0], 0.1), "{variance}");
        assert!((dot(&steps, &steps[1..]) / 1e4 / variance).abs() < 0.04);
    }
}
