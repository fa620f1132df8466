//! Every kernel against the plain recursion, on the same paths. These run natively and in wasm.

mod support;

use serde_json::{Value as Json, json};
use stepsize_lab::experiment::Setup;
use stepsize_lab::math::{norm, steps::in_order};
use stepsize_lab::method::{Schedule, average, rule, schedule};
use stepsize_lab::problem::Problem;
use stepsize_lab::simulate::{Sample, Sampling, reference::Run};
use support::*;
#[cfg(target_arch = "wasm32")]
use wasm_bindgen_test::wasm_bindgen_test as test;

/// A run at one step, by the plain reference.
struct Expected {
    iterate: Vec<f64>,
    /// Empty before the burn-in.
    average: Vec<f64>,
    /// 10⁻⁹ of the largest size that the path has reached.
    tolerance: f64,
}

fn expected(problem: &Problem, setup: &Setup, schedule: &Schedule, seed: u64, index: usize) -> Vec<Expected> {
    let mut run = Run::new(problem, setup, schedule, seed, index);
    let mut size = norm(&run.theta).max(norm(&problem.theta_star));
    let at_step = |&n: &u64| {
        while run.n < n {
            run.step();
            size = size.max(norm(&run.theta));
        }
        Expected { iterate: run.theta.clone(), average: run.average().unwrap_or_default(), tolerance: 1e-9 * size }
    };
    setup.at.iter().map(at_step).collect()
}

/// One run's estimate, from a sample's errors; empty if they are.
fn estimate(problem: &Problem, errors: &[f64], index: usize) -> Vec<f64> {
    if errors.is_empty() { Vec::new() } else { problem.theta(&errors[index * problem.dim()..]) }
}

/// Checks a few runs at a few steps, from the model's fast path and from the general kernel.
fn check(settings: Json, dice: &mut Dice) {
    let scenario = scenario(settings.clone());
    let problem = problem(&scenario);
    let horizon = scenario.horizon();
    let at = in_order((0..4).map(|_| dice.below(horizon as usize + 1) as u64).chain([horizon]));
    let setup = Setup::new(&scenario, at.clone());
    let sampling = Sampling { paths: true, extrapolate: dice.below(4) == 0, ..Sampling::new(&scenario) };
    let workers = 1 + dice.below(3);
    let kernels = [("usual", false), ("general", true)].map(|(name, general_only)| {
        (name, simulate_with(&scenario, &at, Sampling { general_only, ..sampling }, workers))
    });
    for (track, schedule) in scenario.schedules().unwrap().iter().enumerate() {
        for index in [0, dice.below(sampling.runs), sampling.runs - 1] {
            let own = expected(&problem, &setup, schedule, sampling.seed, index);
            let twin =
                sampling.extrapolate.then(|| expected(&problem, &setup, &schedule.doubled(), sampling.seed, index));
            for (name, tracks) in &kernels {
                let samples = &tracks[track].samples;
                assert_eq!(samples.iter().map(|sample| sample.n).collect::<Vec<_>>(), at);
                for (k, Sample { n, iterate, average, extrapolated, .. }) in samples.iter().enumerate() {
                    let compare = |what: &str, errors: &[f64], expected: &[f64], tolerance: f64| {
                        let gap = distance(&estimate(&problem, errors, index), expected);
                        assert!(gap <= tolerance, "the {name} kernel's {what} is {gap} off at {n} of {settings}");
                    };
                    let own = &own[k];
                    compare("iterate", iterate, &own.iterate, own.tolerance);
                    compare("average", average, &own.average, own.tolerance);
                    if let Some(twin) = &twin {
                        let combined: Vec<f64> =
                            own.average.iter().zip(&twin[k].average).map(|(a, b)| 2.0 * a - b).collect();
                        compare("extrapolation", extrapolated, &combined, 2.0 * own.tolerance + twin[k].tolerance);
                    }
                }
            }
        }
    }
}

/// Random settings for the given kinds of schedule and average, and for the runs.
fn method_of(schedule: &str, average: &str, dice: &mut Dice, longest: usize) -> Json {
    let horizon = 1 + dice.below(longest);
    let burn_in = dice.below(horizon + 1);
    let rhos = [dice.between(0.0, 1.0), dice.pick(&[0.0, 0.5, 1.0]), 0.2, 0.4, 0.6, 0.7, 0.8];
    let alpha0 = dice.between(0.01, 0.15);
    let mut settings = json!({
        "schedule": schedule,
        "rho": rhos[..1 + dice.below(rhos.len())],
        "alpha0": alpha0,
        "offset": dice.pick(&[0, 0, 100]),
        "points": [[1.0, alpha0 / 10.0], [70.0, alpha0], [200.0, alpha0 / 30.0]],
        "alpha": dice.pick(&["alpha0*(1.1 + sin(n/7))/(2*n^rho)", "alpha0*step(N/2 - n)"]),
        "average": average,
        "degree": dice.pick(&[0.5, 1.0, 3.0, 10.0]),
        "decay": dice.pick(&[0.001, 0.9, 0.999]),
        "horizon": horizon,
        "burn_in": dice.pick(&[0, 64.min(horizon), burn_in, burn_in, horizon]),
        "runs": dice.pick(&[1, 2, 7, 65, 131]),
        "seed": dice.below(1 << 30),
    });
    if dice.below(3) == 0 {
        settings = with(settings, json!({"warmup": 1 + dice.below(horizon), "alpha_max": alpha0 / 2.0}));
    }
    settings
}

/// The same with random kinds, of which half are the paper's.
fn method(dice: &mut Dice, longest: usize) -> Json {
    let schedules = [schedule::KINDS[0], dice.pick(schedule::KINDS)];
    let averages = [average::KINDS[0], dice.pick(average::KINDS)];
    method_of(dice.pick(&schedules).id, dice.pick(&averages).id, dice, longest)
}

/// TD learning on a ring of states, with random features of which none is zero.
fn dense_td(dim: usize, lambda: f64, dice: &mut Dice) -> Json {
    let states = dim + 3;
    let chance = |from: usize, to: usize| if (to + states - from) % states < 2 { 0.5 } else { 0.0 };
    let p: Vec<Vec<f64>> = (0..states).map(|from| (0..states).map(|to| chance(from, to)).collect()).collect();
    let mut numbers = |count: usize| (0..count).map(|_| dice.between(-1.0, 1.0) / (dim as f64).sqrt()).collect();
    let features: Vec<Vec<f64>> = (0..states).map(|_| numbers(dim)).collect();
    json!({"model": "custom-td", "P": p, "features": features, "rewards": numbers(states), "gamma": 0.5, "lambda": lambda})
}

#[test]
fn every_kernel_follows_the_reference_under_every_schedule_and_average() {
    let mut dice = Dice::new(7);
    // Path tables; dense steps in one band and in two; sparse steps of both sizes; rank one with and without a trace;
    // fused fields without and with feedback; and fields that have no fast path, compiled and from a tape.
    let mut models = vec![dice.linear_model(2, 2, 1.0), dice.linear_model(3, 3, 0.5), dice.linear_model(3, 9, 0.5)];
    models.extend(["random-walk", "baird", "td"].map(|model| json!({"model": model})));
    models.push(json!({"model": "boyan", "lambda": 0.7}));
    models.extend(["curved-sgd", "feedback", "q-learning", "formula"].map(|model| json!({"model": model})));
    for model in models {
        for schedule in schedule::KINDS {
            for average in average::KINDS {
                check(with(model.clone(), method_of(schedule.id, average.id, &mut dice, 400)), &mut dice);
            }
        }
    }
}

#[test]
fn every_rule_follows_the_reference_on_every_model() {
    let mut dice = Dice::new(9);
    let mut models = built_in_models();
    models.extend([1, 2, 3, 4, 5, 9, 32].map(|dim| dice.linear_model(3, dim, 0.5)));
    models.extend([dice.linear_model(40, 2, 0.5), dense_td(6, 0.0, &mut dice), dense_td(7, 0.5, &mut dice)]);
    let table = "a,b,y\n1,5,0\n2,3,1\n3,8,1\n4,1,0\n5,4,1\n6,6,0\n7,2,0";
    for (loss, sampling) in [("squared", "cycle"), ("logistic", "iid"), ("logistic", "shuffle")] {
        models.push(
            json!({"model": "data", "data": table, "loss": loss, "sampling": sampling, "batch": 3, "ridge": 0.1}),
        );
    }
    // Every operation that has a slope, and a slope that depends on z.
    let first = "x - theta1 + (sin(theta2)*cos(theta1) + atan(theta1*theta2) + tan(tanh(theta2)) + z*tanh(theta1))/9";
    let second = "(log(1 + theta1^2) + min(theta1, 1) - abs(theta2) + (2 + theta2^2)^tanh(theta1)/(3 + theta2^2))/9 \
        + exp(-theta1^2)/9 + (1 + theta1^2)^0.3/9 + step(theta1 - 50) - max(theta2, 2*theta2)";
    models.push(json!({"model": "formula", "f": format!("{first}\n{second}")}));
    for model in models {
        for rule in &rule::KINDS[1..] {
            // Baird's A* is singular.
            if model["model"] != "baird" || rule.id != "newton" {
                let rule = json!({"rule": rule.id, "momentum": dice.pick(&[0.3, 0.6]), "adam_beta2": 0.99});
                check(with(with(model.clone(), rule), method(&mut dice, 300)), &mut dice);
            }
        }
    }
}

/// The reference takes its weights from `Average`. Here they are written out.
#[test]
fn averages_weigh_the_iterates_as_defined() {
    let burn_in = 10;
    let horizon = 200;
    let at: Vec<u64> = (burn_in..=horizon).collect();
    let weights: [(Json, &dyn Fn(u64) -> f64); 3] = [
        (json!({"average": "uniform"}), &|_| 1.0),
        (json!({"average": "polynomial", "degree": 2}), &|k| ((k - burn_in + 1) as f64).powi(2)),
        (json!({"average": "exponential", "decay": 0.97}), &|k| 0.97f64.powi((horizon - k) as i32)),
    ];
    for (settings, weight) in weights {
        let scenario = scenario(with(settings, json!({"model": "td", "burn_in": burn_in, "horizon": horizon})));
        let sampling = Sampling { paths: true, ..Sampling::new(&scenario) };
        let samples = simulate_with(&scenario, &at, sampling, 1).remove(0).samples;
        let sum: f64 = samples.iter().map(|sample| weight(sample.n) * sample.iterate[0]).sum();
        let total: f64 = at.iter().copied().map(weight).sum();
        assert!(agree(&samples.last().unwrap().average[..1], &[sum / total], 1e-10), "{:?}", scenario.method.average);
    }
}

#[test]
fn td_learning_of_every_size_follows_the_reference() {
    let mut dice = Dice::new(8);
    for dim in [1, 2, 3, 4, 5, 6, 7, 8, 9, 16, 17, 32] {
        for lambda in [0.0, 0.5] {
            check(with(dense_td(dim, lambda, &mut dice), method(&mut dice, 300)), &mut dice);
        }
    }
}

#[test]
fn drawn_noise_follows_the_reference() {
    let mut dice = Dice::new(9);
    for noise in ["gaussian", "student", "skewed"] {
        for (dim, correlation) in [(1, 0.0), (2, 0.9), (5, -0.5)] {
            let model = json!({"model": "quadratic", "dim": dim, "noise": noise, "correlation": correlation});
            check(with(model, method(&mut dice, 400)), &mut dice);
        }
    }
    for p in [
        "1",
        "0.9 0.1; 0.3 0.7",
        "0.5 0.5 0; 0 0.5 0.5; 0.5 0 0.5",
        "0.5 + tanh(theta1)/4, 0.5 - tanh(theta1)/4; 0.3, 0.7",
    ] {
        let model = json!({"model": "formula", "f": "x + z3 - theta1\nz1*(1 - theta2*z1)", "P": p});
        check(with(model, method(&mut dice, 400)), &mut dice);
    }
}

#[test]
fn tables_of_every_width_follow_the_reference() {
    let mut dice = Dice::new(10);
    for (case, features) in [1, 2, 3, 4, 5, 6, 7, 8, 11, 12, 19, 20, 31, 1, 3, 9, 2, 5].into_iter().enumerate() {
        let header = (0..=features).map(|column| format!("c{column}")).collect::<Vec<_>>().join(",");
        let mut line = |row: usize| {
            let cells = (0..features).map(|_| (dice.between(-2.0, 2.0) / f64::from(features).sqrt()).to_string());
            cells.chain([(row % 2).to_string()]).collect::<Vec<_>>().join(",")
        };
        let text = [header].into_iter().chain((0..151).map(&mut line)).collect::<Vec<_>>().join("\n");
        let model = json!({
            "model": "data", "data": text, "standardize": "no", "spread": 1, "loss": (["squared", "logistic"][case % 2]),
            "sampling": (["iid", "shuffle", "cycle"][case % 3]), "ridge": dice.pick(&[0.0, 0.2]), "batch": dice.pick(&[1, 1, 3]),
        });
        check(with(model, method(&mut dice, 400)), &mut dice);
    }
}

#[test]
fn path_tables_follow_the_reference() {
    let mut dice = Dice::new(1);
    for case in 0..60 {
        let runs = [1, 30, 100, 300, 1000, 3001, 10_001][case % 7];
        let settings = with(dice.linear_model(2, 1 + case % 2, 1.0), method(&mut dice, 30_000.min(2_000_000 / runs)));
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
        check(with(dice.linear_model(states, dim, 0.5), method(&mut dice, 300)), &mut dice);
    }
}

#[test]
fn built_in_models_and_their_editable_copies_follow_the_reference() {
    let mut dice = Dice::new(4);
    for model in built_in_models() {
        let copy = scenario(model.clone()).model.editable().into_iter().flatten();
        let copy = Json::Object(copy.map(|(key, value)| (key.into(), value.to_text().into())).collect());
        for settings in [&model, &model, &copy] {
            check(with(settings.clone(), method(&mut dice, 1500)), &mut dice);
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
        (0..3).for_each(|_| check(with(model.clone(), method(&mut dice, 500)), &mut dice));
    }
}

#[test]
fn the_seed_alone_decides_every_bit() {
    for model in ["paper", "least-squares", "random-walk", "boyan", "feedback", "formula", "quadratic", "data"] {
        let rhos = json!([0.3, 0.5, 0.6, 0.7, 0.9]);
        for (rho, method) in [
            (json!(0.6), json!({})),
            (rhos.clone(), json!({})),
            (rhos, json!({"average": "polynomial", "warmup": 100})),
            (json!(0.6), json!({"rule": "adam"})),
            (json!(0.9), json!({"rule": "zap", "horizon": 3000, "runs": 70})),
            (json!(0.6), json!({"schedule": "cosine", "alpha0": 0.05, "average": "exponential"})),
        ] {
            let settings = json!({"model": model, "rho": rho, "horizon": 3000, "runs": 333});
            let scenario = scenario(with(settings, method));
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
