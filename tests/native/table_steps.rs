//! The steps that are chosen for a table, and the loss that its runs are said to have.

use crate::pages::*;
use crate::support::*;
use serde_json::{Value as Json, json};
use stepsize_lab::exact::Mode;
use stepsize_lab::math::{dot, log_add, trace};
use stepsize_lab::method::schedule::RHO;
use stepsize_lab::scenario::Scenario;
use stepsize_lab::simulate::Sampling;

/// Six columns that nearly repeat each other, as measurements of one thing do, and a target in large units.
fn collinear(settings: Json) -> Json {
    let mut dice = Dice::new(9);
    let mut row = |_| {
        let common = dice.0.normal();
        let cells: Vec<f64> = (0..6).map(|_| common + 0.15 * dice.0.normal()).collect();
        let target = 5000.0 + 3000.0 * (cells[0] - cells[1]) + 500.0 * (cells[2] + dice.0.normal());
        cells.iter().map(|cell| format!("{cell:.4},")).collect::<String>() + &format!("{target:.1}\n")
    };
    let table = format!("a,b,c,d,e,f,y\n{}", (0..300).map(&mut row).collect::<String>());
    with(json!({"model": "data", "data": table}), settings)
}

fn rho(scenario: &Scenario) -> f64 {
    scenario.method.schedule.setting(&RHO).unwrap()
}

/// The final average's mean squared error, as a multiple of the optimum.
fn over_optimum(settings: Json) -> f64 {
    let scenario = scenario(with(collinear(json!({"runs": 20})), settings));
    let n = scenario.horizon();
    let rows = match scenario.method.rule.is_linear() {
        true => exact(&scenario, &[n], Mode::Full),
        false => simulate(&scenario, &[n]).remove(0).rows,
    };
    let optimum = trace(theory_of(&scenario).optimal_covariance().unwrap()) / n as f64;
    10f64.powf(rows[0].average.as_ref().unwrap().log10_mse) / optimum
}

#[test]
fn the_chosen_steps_fit_a_collinear_table_under_every_rule() {
    assert!(over_optimum(json!({"rho": 0.6})) > 100.0);
    for rule in ["plain", "momentum", "newton", "zap", "adam"] {
        // Zap and Adam are judged by 20 runs, whose mean square is doubled by chance less than once in 10⁴ seeds.
        let ratio = over_optimum(json!({"rule": rule}));
        assert!(ratio < 5.0, "{rule}: {ratio}");
    }
}

#[test]
fn rho_is_chosen_only_with_the_step_and_stays_when_that_is_changed() {
    let chosen = scenario(collinear(json!({})));
    assert!(rho(&chosen) < 0.4);
    assert_eq!(rho(&scenario(json!({"model": "data"}))), 0.6);
    assert_eq!(rho(&scenario(collinear(json!({"alpha0": 0.01})))), 0.6);
    assert_eq!(rho(&changed(&chosen, "horizon", 50.0)), rho(&chosen));

    let resized = changed(&chosen, "alpha0", 0.01);
    assert_eq!(rho(&resized), rho(&chosen));
    assert!(resized.as_text().any(|(key, _)| key == "rho"));
}

fn logistic_loss(scenario: &Scenario, error: &[f64]) -> f64 {
    let design = &scenario.model.table_fit().unwrap().design;
    let theta = problem(scenario).theta(error);
    let losses: f64 = design.rows().map(|(x, y)| log_add(0.0, dot(x, &theta)) - y * dot(x, &theta)).sum();
    losses / design.targets.len() as f64 + design.ridge * dot(&theta[1..], &theta[1..]) / 2.0
}

#[test]
fn the_logistic_excess_is_the_true_loss_near_and_far() {
    for spread in [0.0, 3.0, 1e4] {
        let settings = json!({"model": "data", "loss": "logistic", "ridge": 0.01, "horizon": 300, "runs": 5});
        let scenario = shown(with(settings, json!({"spread": spread})));
        let page = render(&scenario);
        let finals = simulate(&scenario, &[300]).remove(0).samples.remove(0);
        let least = logistic_loss(&scenario, &vec![0.0; finals.dim]);
        for (errors, series) in [(&finals.iterate, "iterate-runs"), (&finals.average, "average-runs")] {
            let mean = errors.chunks(finals.dim).map(|error| logistic_loss(&scenario, error)).sum::<f64>() / 5.0;
            assert!(agree(&[10f64.powf(last(&page, "excess", series))], &[mean - least], 1e-9), "{series}, {spread}");
        }
    }
}

#[test]
fn the_logistic_excess_is_given_on_request_and_for_any_workers() {
    let scenario = scenario(json!({"model": "data", "loss": "logistic", "horizon": 100, "runs": 130}));
    let excess = |losses: bool, workers: usize| {
        let sampling = Sampling { losses, ..Sampling::new(&scenario) };
        simulate_with(&scenario, &[100], sampling, workers)[0].rows[0].iterate.excess_loss(scenario.model.table_fit()?)
    };
    assert_eq!(excess(false, 1), None);
    assert_eq!(excess(true, 1).unwrap(), excess(true, 2).unwrap());
}
