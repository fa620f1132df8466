//! The critical step against the spectral radius of the moment map, written out in full; and slow chains.

use crate::support::*;
use crate::theory::theory;
use serde_json::{Value as Json, json};
use stepsize_lab::exact::Mode;
use stepsize_lab::math::{Matrix, product};
use stepsize_lab::problem::Problem;
use stepsize_lab::theory::tails::Tails;

/// The log of the spectral radius of T_y ← (I + αA_y)^⊗order Σₓ P_xy Tₓ, from its 2⁵⁰th power.
fn log_radius(problem: &Problem, order: u32, alpha: f64) -> f64 {
    let (chain, dim) = (&problem.mixing.chain, problem.dim());
    let size = dim.pow(order);
    let mut map = Matrix::zeros(chain.classes() * size, chain.classes() * size);
    for (from, row) in chain.rows.iter().enumerate() {
        for &(state, chance) in row {
            let step = Matrix::identity(dim, dim) + problem.model.form().slope(state).unwrap() * alpha;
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
    let problem = problem(&scenario(settings.clone()));
    let tails = Tails::new(&problem).unwrap_or_else(|why| panic!("{why} {settings}"));
    let fourth = tails.fourth.filter(|_| problem.dim() <= 2).map(|fourth| (4, fourth.located().unwrap()));
    for (order, critical) in [(2, tails.second.located().unwrap())].into_iter().chain(fourth) {
        let is_hurwitz = critical > 0.0;
        assert_eq!(is_hurwitz, theory(settings.clone()).eigenvalues[0][0] < 0.0, "{settings}");
        for share in [0.1, 0.5, 0.99995, 1.00005].into_iter().filter(|_| is_hurwitz) {
            let grows = log_radius(&problem, order, share * critical) > 0.0;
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
