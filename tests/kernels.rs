//! The tuned kernels against the plain recursion, on the same paths. These run natively and in wasm.

mod support;

use serde_json::{Value as Json, json};
use stepsize_lab::experiment::Setup;
use stepsize_lab::math::{norm, steps::in_order};
use stepsize_lab::simulate::{Sampling, reference::Run};
use support::*;
#[cfg(target_arch = "wasm32")]
use wasm_bindgen_test::wasm_bindgen_test as test;

/// Checks a few runs at a few steps, to 10⁻⁹ of the largest size that the path has reached.
fn check(settings: Json, dice: &mut Dice) {
    let scenario = scenario(settings.clone());
    let (problem, horizon) = (problem(&scenario), scenario.horizon());
    let at = in_order((0..4).map(|_| dice.below(horizon as usize + 1) as u64).chain([horizon]));
    let sampling = Sampling { paths: true, ..Sampling::new(&scenario) };
    let tracks = simulate_with(&scenario, &at, sampling, 1 + dice.below(3));
    for (track, steps) in tracks.iter().zip(scenario.schedules().unwrap()) {
        assert_eq!(track.samples.iter().map(|sample| sample.n).collect::<Vec<_>>(), at);
        for index in [0, dice.below(sampling.runs), sampling.runs - 1] {
            let mut run = Run::new(&problem, &Setup::new(&scenario, at.clone()), &steps, sampling.seed, index);
            let mut size = norm(&run.theta).max(norm(&problem.theta_star));
            for sample in &track.samples {
                while run.n < sample.n {
                    run.step();
                    size = size.max(norm(&run.theta));
                }
                let estimate = |errors: &[f64]| {
                    errors[index * sample.dim..]
                        .iter()
                        .zip(&problem.theta_star)
                        .map(|(error, star)| error + star)
                        .collect::<Vec<_>>()
                };
                assert!(
                    distance(&estimate(&sample.iterate), &run.theta) <= 1e-9 * size,
                    "iterate at {} of {settings}",
                    sample.n
                );
                match run.average() {
                    Some(average) => assert!(
                        distance(&estimate(&sample.average), &average) <= 1e-9 * size,
                        "average at {} of {settings}",
                        sample.n
                    ),
                    None => assert!(sample.average.is_empty()),
                }
            }
        }
    }
}

fn schedule(dice: &mut Dice, longest: usize) -> Json {
    let horizon = 1 + dice.below(longest);
    let burn_in = dice.below(horizon + 1);
    let rhos = [dice.between(0.0, 1.0), dice.pick(&[0.0, 0.5, 1.0]), 0.2, 0.4, 0.6, 0.7, 0.8];
    json!({
        "rho": rhos[..1 + dice.below(rhos.len())],
        "alpha0": dice.between(0.01, 0.15),
        "horizon": horizon,
        "burn_in": dice.pick(&[0, 64.min(horizon), burn_in, burn_in, horizon]),
        "runs": dice.pick(&[1, 2, 7, 65, 131]),
        "seed": dice.below(1 << 30),
    })
}

#[test]
fn path_tables_follow_the_reference() {
    let mut dice = Dice::new(1);
    for case in 0..60 {
        let runs = [1, 30, 100, 300, 1000, 3001, 10_001][case % 7];
        let settings = with(dice.linear_model(2, 1 + case % 2, 1.0), schedule(&mut dice, 30_000.min(2_000_000 / runs)));
        check(with(settings, json!({"runs": runs})), &mut dice);
    }
}

#[test]
fn the_papers_sweep_follows_the_reference_through_its_excursions() {
    check(json!({"rho": [0.15, 0.3, 0.6, 0.9]}), &mut Dice::new(2));
}

#[test]
fn linear_models_of_every_size_follow_the_reference() {
    let mut dice = Dice::new(3);
    for dim in 1..=32 {
        let states = dice.pick(&[1, 2, 3, 10, 40]);
        check(with(dice.linear_model(states, dim, 0.5), schedule(&mut dice, 300)), &mut dice);
    }
}

#[test]
fn built_in_models_and_their_editable_copies_follow_the_reference() {
    let mut dice = Dice::new(4);
    for model in built_in_models() {
        let copy = scenario(model.clone()).model.editable().into_iter().flatten();
        let copy = Json::Object(copy.map(|(key, value)| (key.into(), value.to_text().into())).collect());
        for settings in [&model, &model, &copy] {
            check(with(settings.clone(), schedule(&mut dice, 1500)), &mut dice);
        }
    }
}

#[test]
fn a_cycle_of_two_transitions_follows_the_reference() {
    let model =
        json!({"model": "custom-td", "P": "0 1; 1 0", "features": "1 0; 1 1", "rewards": "1 0", "horizon": 300});
    check(model, &mut Dice::new(6));
}

#[test]
fn formulas_with_feedback_follow_the_reference() {
    let mut dice = Dice::new(5);
    let lean = "0.2*tanh(theta1)";
    for p in [
        format!("0.5 + {lean}, 0.5 - {lean}; 0.3, 0.7"),
        format!(
            "0, 0.5 + {lean}, 1 - (0.5 + {lean}); 0.3, 0.3 - {lean}, 0.4 + {lean}; 0.3, 0.3 - {lean}, 0.4 + {lean}"
        ),
    ] {
        let model =
            json!({"model": "formula", "f": "-theta1 + x*cos(theta2)/3\ntheta1 - 2*(theta2 - 1) - x/4", "P": p});
        (0..3).for_each(|_| check(with(model.clone(), schedule(&mut dice, 500)), &mut dice));
    }
}

#[test]
fn the_seed_alone_decides_every_bit() {
    for model in ["paper", "least-squares", "random-walk", "boyan", "feedback", "formula"] {
        for rho in [json!(0.6), json!([0.3, 0.5, 0.6, 0.7, 0.9])] {
            let scenario = scenario(json!({"model": model, "rho": rho, "horizon": 3000, "runs": 333}));
            let run = |at: &[u64], workers| simulate_with(&scenario, at, Sampling::new(&scenario), workers);
            let alone = run(&[10, 777, 3000], 1);
            for workers in [2, 3, 16] {
                assert_eq!(run(&[10, 777, 3000], workers), alone);
            }
            assert_eq!(run(&[777, 1024, 2000], 2)[0].rows[0], alone[0].rows[1]);
            assert_ne!(simulate(&changed(&scenario, "seed", 2.0), &[10])[0].rows[0], alone[0].rows[0]);
        }
    }
}
