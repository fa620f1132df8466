//! Leaps under schedules with kinks, drops and bumps, and under every average.

use crate::exact::check_leaps;
use crate::support::*;
use serde_json::{Value as Json, json};
use stepsize_lab::exact::{ExactRun, Mode};
use stepsize_lab::experiment::{Row, Setup};
use stepsize_lab::math::norm;
use stepsize_lab::math::steps::{in_order, log_spaced};
use stepsize_lab::method::Schedule;
use stepsize_lab::scenario::Scenario;

/// The rows and their nominal nanoseconds, or `None` if that would be more than `budget`.
fn priced(scenario: &Scenario, at: &[u64], mode: Mode, budget: f64) -> Option<(Vec<Row>, f64)> {
    let mut run = ExactRun::new(&scenario.method.schedule, Setup::new(scenario, at.to_vec()), mode);
    let answer = run.advance(&problem(scenario), budget).unwrap();
    run.is_done().then_some(answer)
}

/// A schedule whose steps are at most a few times `size`, with something sudden at step `spot`.
fn random_schedule(dice: &mut Dice, case: usize, size: f64, spot: u64) -> Json {
    let width = 10f64.powf(dice.between(0.0, 3.5));
    let height = 10f64.powf(dice.between(-5.0, 0.0));
    let x = format!("((n - {spot})/{width})");
    let formula = |text: String| json!({"schedule": "formula", "alpha": format!("alpha0*({text})")});
    let kinds = [
        json!({"rho": dice.between(0.0, 0.5), "warmup": spot}),
        json!({"rho": 0.5, "alpha0": size * (spot as f64).sqrt(), "alpha_max": size}),
        json!({"schedule": "stages", "stages": 2 + dice.below(6), "factor": dice.pick(&[0.0, 0.1, 0.5, 0.999])}),
        json!({"schedule": "points", "points": [[1, size / 9.0], [spot, size], [spot + width as u64, size * height]]}),
        json!({"schedule": "wsd", "cooldown": dice.between(0.0, 1.0)}),
        json!({"schedule": dice.pick(&["linear", "cosine"]), "warmup": dice.pick(&[0, spot])}),
        formula(format!("0.5 + {height}*max(0, 1 - abs({x}))")),
        formula(format!("min(1, {spot}/n) + {height}*step({x})")),
        formula(format!("1/(1 + floor(3*n/{spot}))")),
        formula(format!("0.5 + {height}*exp(-{x}^2)")),
        formula(format!("n^-0.1 + {height}/(1 + {x}^2)")),
        formula(format!("1 - 0.9*tanh({x})")),
        formula(format!("step({x})")),
        formula(format!("cos(pi*n/{spot})^2")),
        formula("(1 - (n - 1)/N)^6".into()),
    ];
    with(json!({"alpha0": size}), kinds[case % kinds.len()].clone())
}

fn random_average(dice: &mut Dice) -> Json {
    let kinds = [
        json!({"average": "uniform"}),
        json!({"average": "polynomial", "degree": dice.between(0.0, 10.0)}),
        json!({"average": "exponential", "decay": 1.0 - 10f64.powf(dice.between(-5.0, -0.1))}),
    ];
    with(dice.pick(&kinds), json!({"burn_in": dice.pick(&["0", "700", "50%", "93%"])}))
}

#[test]
fn leaping_agrees_with_stepping_across_kinks() {
    const HORIZON: u64 = 150_000;
    let mut dice = Dice::new(22);
    let (mut leaping_time, mut stepping_time) = (0.0, 0.0);
    for case in 0..90 {
        let (states, dim) = (1 + dice.below(3), 1 + dice.below(3));
        let models = [json!({"model": "paper"}), json!({"model": "td"}), dice.linear_model(states, dim, 0.7)];
        let size = 10f64.powf(dice.between(-4.0, -1.6));
        let spot = dice.between(0.1, 0.9) * HORIZON as f64;
        let method = with(random_schedule(&mut dice, case, size, spot as u64), random_average(&mut dice));
        let settings = with(with(dice.pick(&models), method), json!({"horizon": HORIZON}));
        let scenario = scenario(settings.clone());
        let around = [-1.0, 0.0, 1.0, 2.0, 30.0, 1000.0, 8000.0].map(|after| (spot + after) as u64);
        let at = in_order(log_spaced(6, scenario.burn_in(), HORIZON).into_iter().chain(around));
        let [full, bias, stepped] =
            [Mode::Full, Mode::Bias, Mode::Stepping].map(|mode| priced(&scenario, &at, mode, f64::INFINITY).unwrap());
        check_leaps(&full.0, &stepped.0, &settings);
        check_leaps(&bias.0, &stepped.0, &settings);
        leaping_time += full.1;
        stepping_time += stepped.1;
    }
    assert!(leaping_time < 0.6 * stepping_time, "little was leapt: {leaping_time} against {stepping_time}");
}

/// The extrapolated bias is twice that of the schedule, less that of the doubled schedule.
#[test]
fn the_twin_leaps_across_kinks_too() {
    const HORIZON: u64 = 60_000;
    let mut dice = Dice::new(23);
    for case in 0..15 {
        let method = with(random_schedule(&mut dice, case, 0.01, 35_000), random_average(&mut dice));
        let settings = with(json!({"model": dice.pick(&["paper", "td"]), "horizon": HORIZON}), method);
        let scenario = scenario(settings.clone());
        let last = |schedule: &Schedule, mode: Mode| {
            let mut run = ExactRun::new(schedule, Setup::new(&scenario, vec![HORIZON]), mode);
            run.advance(&problem(&scenario), f64::INFINITY).unwrap().0.remove(0)
        };
        let schedule = &scenario.method.schedule;
        let [own, twin] =
            [schedule, &schedule.doubled()].map(|steps| last(steps, Mode::Stepping).average.unwrap().bias);
        let expected: Vec<f64> = own.iter().zip(&twin).map(|(own, twin)| 2.0 * own - twin).collect();
        let bias = last(schedule, Mode::Extrapolated).extrapolated.unwrap().bias;
        assert!(distance(&bias, &expected) < 1e-7 * norm(&twin), "{bias:?} for {expected:?} in {settings}");
    }
}

/// The nominal time counts steps and leaps, so this does not depend on the machine.
#[test]
fn a_billion_steps_cost_little_more_than_a_few_hundred_thousand() {
    let schedules = [
        json!({"alpha0": 0.5, "offset": 100}),
        json!({"alpha0": 0.5, "alpha_max": 0.01, "warmup": 1000}),
        json!({"schedule": "linear"}),
        json!({"schedule": "cosine"}),
        json!({"schedule": "cosine", "warmup": "5%"}),
        json!({"schedule": "wsd"}),
        json!({"schedule": "stages"}),
        json!({"schedule": "points"}),
        json!({"schedule": "formula"}),
    ];
    for (model, alpha0) in [("paper", 0.02), ("td", 0.1)] {
        for schedule in &schedules {
            for average in ["uniform", "polynomial", "exponential"] {
                let settings = with(json!({"model": model, "alpha0": alpha0, "average": average}), schedule.clone());
                let price = |horizon: u64, budget: f64| {
                    let scenario = scenario(with(settings.clone(), json!({"horizon": horizon})));
                    Some(priced(&scenario, &[horizon], Mode::Full, budget)?.1)
                };
                let near = price(300_000, f64::INFINITY).unwrap();
                assert!(price(1_000_000_000, 3.0 * near).is_some(), "{settings}");
            }
        }
    }
}

/// The mean has a balance at any step, but past α = 2 every swing about it grows.
#[test]
fn a_rising_step_does_not_glide_past_an_overshoot() {
    let settings = json!({
        "model": "linear", "P": [[0.5, 0.5], [0.4, 0.6]], "A": [[[-1.01]], [[-0.99]]], "b": [[1], [-1]],
        "rho": 0, "alpha0": 2.5, "warmup": 400_000, "horizon": 400_000, "burn_in": 0,
    });
    for mode in [Mode::Full, Mode::Bias] {
        let rows = exact(&scenario(settings.clone()), &[300_000, 400_000], mode);
        assert!(rows[0].iterate.log10_bias < 0.0 && rows[1].iterate.log10_bias > 5000.0, "{rows:?}");
    }
}

#[test]
fn huge_steps_after_tiny_ones_do_not_overflow() {
    let settings = json!({
        "model": "linear", "P": [[1]], "A": [[[-1]]], "b": [[0]], "theta0": [1], "spread": 0, "horizon": 64,
        "schedule": "formula", "alpha": "(1e12 + 1)*step(n - 4.5)",
    });
    let last = exact(&scenario(settings), &[64], Mode::Full).remove(0).iterate;
    assert!((last.log10_mse - 60.0 * 24.0).abs() < 1e-9, "{last:?}");
}

/// A uniform average keeps the rounding of an early explosion for ever. An exponential one forgets it.
#[test]
fn an_average_that_forgets_recovers_from_an_overshoot() {
    let run = |alpha0: f64, average: &str| {
        let settings = json!({
            "model": "additive", "schedule": "formula", "alpha": "0.01 + alpha0*step(200 - n)", "alpha0": alpha0,
            "average": average, "decay": 0.99, "burn_in": 0, "horizon": 100_000,
        });
        exact(&scenario(settings), &[100_000], Mode::Full).remove(0).average.unwrap()
    };
    assert!((run(5.0, "exponential").log10_mse - run(0.1, "exponential").log10_mse).abs() < 1e-7);
}

#[test]
fn pausing_changes_nothing() {
    let scenario = scenario(json!({"schedule": "stages", "alpha0": 0.02, "average": "polynomial", "burn_in": "50%"}));
    let setup = Setup::usual(&scenario);
    let (whole, _) = priced(&scenario, &setup.at, Mode::Full, f64::INFINITY).unwrap();
    let mut run = ExactRun::new(&scenario.method.schedule, setup, Mode::Full);
    let (problem, mut rows) = (problem(&scenario), Vec::new());
    while !run.is_done() {
        rows.extend(run.advance(&problem, 1e4).unwrap().0);
        run = postcard::from_bytes(&postcard::to_vec(&run).unwrap()).unwrap();
    }
    assert_eq!(rows, whole);
}

#[test]
fn a_sweep_gives_up_on_endless_wiggles_but_not_on_a_few_drops() {
    let gives_up = |schedule: Json| {
        let scenario = scenario(with(json!({"alpha0": 0.02, "horizon": 1e9}), schedule));
        let mut run = ExactRun::new(&scenario.method.schedule, Setup::usual(&scenario), Mode::Full);
        run.advance(&problem(&scenario), 4e8).unwrap();
        run.has_stepped_for(1e7)
    };
    assert!(gives_up(json!({"schedule": "formula", "alpha": "alpha0*(1 + sin(n/5000)/2)"})));
    assert!(!gives_up(json!({"schedule": "stages", "stages": 6, "factor": 0.5})));
}
