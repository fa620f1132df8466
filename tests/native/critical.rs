//! The critical step against the spectral radius of the moment map, written out in full; and slow chains.

use crate::support::*;
use crate::theory::theory;
use serde_json::{Value as Json, json};
use stepsize_lab::exact::Mode;
use stepsize_lab::math::{Matrix, product, solver::inverse};
use stepsize_lab::method::Rule;
use stepsize_lab::problem::Problem;
use stepsize_lab::theory::tails::{Growth, Tails};

/// One step without noise in a state. Under momentum it acts on the error and then on the last move.
fn step(problem: &Problem, rule: &Rule, state: usize, alpha: f64) -> Matrix {
    let dim = problem.dim();
    let identity = Matrix::identity(dim, dim);
    let pull = problem.model.form().slope(state).unwrap() * alpha;
    match rule.kind().id {
        "newton" => identity - product(&inverse(&problem.a_star().unwrap()).unwrap(), &pull),
        "momentum" => {
            let blocks = [&identity + &pull, &identity * rule.carry(), pull, &identity * rule.carry()];
            Matrix::from_fn(2 * dim, 2 * dim, |i, j| blocks[i / dim * 2 + j / dim][(i % dim, j % dim)])
        }
        _ => identity + pull,
    }
}

/// The log of the spectral radius of T_y ← step_y^⊗order Σₓ P_xy Tₓ, from its 2⁵⁰th power.
fn log_radius(problem: &Problem, rule: &Rule, order: u32, alpha: f64) -> f64 {
    let chain = &problem.mixing.chain;
    let size = step(problem, rule, 0, alpha).nrows().pow(order);
    let mut map = Matrix::zeros(chain.classes() * size, chain.classes() * size);
    for (from, row) in chain.rows.iter().enumerate() {
        for &(state, chance) in row {
            let step = step(problem, rule, state, alpha);
            let power = (1..order).fold(step.clone(), |power, _| power.kronecker(&step));
            let mut block = map.view_mut((chain.class_of[state] * size, from * size), (size, size));
            block += power * chance;
        }
    }
    let mut log_radius = 0.0;
    for squarings in 0..50 {
        log_radius += map.amax().ln() / 2f64.powi(squarings);
        map /= map.amax();
        map = product(&map, &map);
    }
    log_radius
}

fn check(settings: Json) {
    let scenario = scenario(settings.clone());
    let (problem, rule) = (problem(&scenario), &scenario.method.rule);
    let tails = Tails::under(&problem, rule).unwrap_or_else(|why| panic!("{why} {settings}"));
    let mut fourth = tails.fourth.filter(|_| step(&problem, rule, 0, 0.0).nrows() <= 2);
    // With one matrix both moments have the same critical step, which is a sharper test than the fourth's radius allows.
    if let Some(fourth) = fourth.take_if(|_| rule.carry() > 0.0 && problem.mixing.chain.states() == 1) {
        assert_eq!(fourth.located(), tails.second.located(), "{settings}");
    }
    // With next to no noise and β near 1, momentum's fourth moment has a pole of so high an order that it is only bounded.
    let is_bounded = |fourth: &Growth| rule.carry() >= 0.99 && !fourth.is_located;
    if let Some(bounded) = fourth.as_ref().filter(|fourth| is_bounded(fourth)) {
        assert!(log_radius(&problem, rule, 4, bounded.critical) < 0.0, "{settings}");
    }
    let fourth = fourth.filter(|fourth| !is_bounded(fourth)).map(|fourth| (4, fourth.located().unwrap()));
    for (order, critical) in [(2, tails.second.located().unwrap())].into_iter().chain(fourth) {
        let is_hurwitz = critical > 0.0;
        let attracts = rule.kind().id == "newton" || theory(settings.clone()).eigenvalues[0][0] < 0.0;
        assert_eq!(is_hurwitz, attracts, "{settings}");
        for share in [0.1, 0.5, 0.99995, 1.00005].into_iter().filter(|_| is_hurwitz) {
            let grows = log_radius(&problem, rule, order, share * critical) > 0.0;
            assert_eq!(grows, share > 1.0, "moment {order} at {share} × {critical} in {settings}");
        }
    }
}

/// Makes the moves between even and odd states, or all moves, `slowness` times rarer.
fn slowed(mut settings: Json, slowness: f64, is_slow: fn(usize, usize) -> bool) -> Json {
    let mut p: Vec<Vec<f64>> = serde_json::from_value(settings["P"].take()).unwrap();
    for (from, row) in p.iter_mut().enumerate() {
        (0..row.len()).filter(|&to| is_slow(from, to)).for_each(|to| row[to] /= slowness);
        row[from] += 1.0 - row.iter().sum::<f64>();
    }
    with(settings, json!({"P": p}))
}

#[test]
fn the_moment_shrinks_up_to_the_critical_step_and_no_further() {
    let mut dice = Dice::new(11);
    for case in 0..60 {
        let model = dice.linear_model(1 + case % 5, 1 + case % 4, [0.3, 1.0, 2.0][case % 3]);
        let slowness = dice.pick(&[1.0, 1.0, 30.0, 1e3, 1e5]);
        check(slowed(model, slowness, if case % 2 == 0 { |a, b| a != b } else { |a, b| (a + b) % 2 == 1 }));
    }
    for model in ["td", "random-walk", "boyan", "least-squares"] {
        check(json!({"model": model}));
    }
    check(json!({"model": "linear", "P": "0 1; 1 0", "A": [-10, -1], "b": [1, 2]}));
    check(json!({"model": "linear", "P": 1, "A": [[-0.001, 1], [-1, -0.001]], "b": [[1, 2]]}));
    check(json!({"model": "linear", "P": 1, "A": [[0, 1], [-1, -0.5]], "b": [[1, 2]]}));
}

#[test]
fn it_does_so_under_momentum_and_newton() {
    let mut dice = Dice::new(12);
    for case in 0..48 {
        let noise = dice.pick(&[0.3, 1.0, 2.0]);
        let model = dice.linear_model(1 + case % 4, 1 + case % 3, noise);
        let model = slowed(model, dice.pick(&[1.0, 1.0, 30.0, 1e3]), |a, b| a != b);
        let rule = if case % 5 == 0 { "newton" } else { "momentum" };
        check(with(model, json!({"rule": rule, "momentum": dice.pick(&[0.1, 0.5, 0.9, 0.99, 0.999])})));
    }
    for model in ["paper", "td", "least-squares"] {
        ["momentum", "newton"].into_iter().for_each(|rule| check(json!({"model": model, "rule": rule})));
    }
    // θ* repels, but Newton's rule turns the field round.
    check(json!({"model": "linear", "P": "0.5 0.5; 0.2 0.8", "A": [3, 1], "b": [1, 2], "rule": "newton"}));
}

#[test]
fn on_a_quadratic_the_critical_steps_have_closed_forms() {
    for (curvature, beta) in [(1.0, 0.9), (1e-9, 0.5), (1e7, 0.999), (3.0, 0.0)] {
        let bowl = json!({"model": "linear", "P": 1, "A": [[-curvature, 0], [0, -curvature / 50.0]], "b": [[1, 2]]});
        let noisy = json!({"model": "quadratic", "dim": 32, "condition": 1000, "correlation": 0.5});
        for (model, largest) in [(bowl, curvature), (noisy, 1.0)] {
            for (rule, expected) in [("momentum", 2.0 * (1.0 + beta) / largest), ("newton", 2.0)] {
                let scenario = scenario(with(model.clone(), json!({"rule": rule, "momentum": beta})));
                let found = Tails::under(&problem(&scenario), &scenario.method.rule).unwrap().second.located();
                assert!(agree(&[found.unwrap()], &[expected], 1e-5), "{found:?} for {expected}");
            }
        }
    }
}

#[test]
fn a_defective_matrix_in_any_basis_has_its_critical_step() {
    // The block [[−1, 20], [0, −1]] turned by 45°, and a critically damped spring.
    for a in [[[-11, 10], [-10, 9]], [[0, 1], [-1, -2]]] {
        let settings = json!({"model": "linear", "P": 1, "A": a, "b": [[1, 2]]});
        assert!(agree(&[Tails::new(&problem(&scenario(settings))).unwrap().second.located().unwrap()], &[2.0], 1e-4));
    }
}

/// Two pairs of states, with rare moves between the pairs. `b` has no mean within a pair unless `apart` gives it one.
fn two_pairs(rare: f64, apart: f64) -> Json {
    let (stay, leave) = (0.5 - rare / 2.0, rare / 2.0);
    let p = [
        [stay, stay, leave, leave],
        [stay, stay, leave, leave],
        [leave, leave, stay, stay],
        [leave, leave, stay, stay],
    ];
    json!({"model": "linear", "P": p, "A": [-1, -1, -1, -1], "b": [0.3 + apart, -0.3 + apart, 0.7 - apart, -0.7 - apart]})
}

#[test]
fn a_chain_that_barely_mixes_gives_its_digits_or_nothing() {
    for (decades, apart) in (2..=30).flat_map(|decades| [(decades, 0.0), (decades, 0.1)]) {
        let rare = 10f64.powi(-decades);
        let expected = 0.29 + apart * apart * (1.0 - rare) / rare;
        match theory(two_pairs(rare, apart)).limits {
            Ok(limits) => assert!(agree(&limits.sigma_pr[0], &[expected], 1e-4), "{:?} at {rare}", limits.sigma_pr),
            Err(why) => assert!(decades > 10 && apart == 0.0 && why.contains("too few digits"), "{why} at {rare}"),
        }
    }
    for decades in 3..=15 {
        let a = 1.0 - 10f64.powi(-decades);
        let (limits, odds) = (theory(json!({"a": a})).limits.unwrap(), (2.0 * a - 1.0) / (1.0 - a));
        assert!(agree(&limits.upsilon, &[-6.0 * odds, odds], 1e-9), "{a}");
    }
}

#[test]
fn leaps_hold_on_a_chain_that_barely_mixes() {
    for rare in [1e-4, 1e-9, 1e-14] {
        let scenario = scenario(with(two_pairs(rare, 0.1), json!({"horizon": 100_000})));
        let [leapt, stepped] =
            [Mode::Full, Mode::Stepping].map(|mode| exact(&scenario, &[100_000], mode).remove(0).average.unwrap());
        assert!(agree(&leapt.covariance[0], &stepped.covariance[0], 1e-7), "{rare}");
    }
}
