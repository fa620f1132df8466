//! Which root is found, where there is none, and whether the field is smooth at it.

use crate::pages::{self, points, render, shown};
use crate::support::*;
use crate::theory::theory;
use serde_json::{Value as Json, json};
use stepsize_lab::plot::Standing;
use stepsize_lab::theory::Verdict;

/// A formula under independent noise that takes each row of `x` equally often.
fn formula(f: &str, x: Json, near: Json) -> Json {
    let states = x.as_array().unwrap().len();
    json!({"model": "formula", "f": f, "x": x, "near": near, "P": vec![vec![1.0 / states as f64; states]; states]})
}

fn coin(f: &str, near: Json) -> Json {
    formula(f, json!([-1, 1]), near)
}

#[test]
fn the_root_is_the_one_that_the_flow_leads_to() {
    use std::f64::consts::PI;
    let data = json!([1, 2, 2.5, 4, 10]);
    let line = json!([[0, 1], [1, 2.5], [2, 2], [3, 4.2], [4.5, 9]]);
    for (settings, root) in [
        (coin("theta - theta^3 + x", json!(-0.01)), vec![-1.0]),
        (coin("theta - theta^3 + x", json!(0.57)), vec![1.0]),
        (coin("theta - theta^3 + x", json!(-1e4)), vec![-1.0]),
        (coin("theta - theta^3 + x", json!(0)), vec![1.0]),
        (coin("1e-12*theta - theta^3 + 1e-18*x", json!(-5e-7)), vec![-1e-6]),
        (coin("sin(theta) + x", json!(1.5)), vec![PI]),
        (coin("sin(theta) + x", json!(6.2)), vec![PI]),
        (coin("sin(theta) + x", json!(6.3)), vec![3.0 * PI]),
        (coin("cos(1e6*theta) + x", json!(0)), vec![PI / 2e6]),
        (coin("cos(1e-6*theta) + x", json!(0)), vec![PI / 2e-6]),
        (coin("-(theta - 1)*(theta - 2)*(theta - 3) + x", json!(1.9)), vec![1.0]),
        (coin("-(theta - 1)*(theta - 2)*(theta - 3) + x", json!(-1000)), vec![1.0]),
        (coin("8 - theta^3 + x", json!(0)), vec![2.0]),
        (coin("tanh(5000 - theta) + x", json!(0)), vec![5000.0]),
        (coin("-log(theta) + x", json!(1e5)), vec![1.0]),
        (coin("1e-4 - sqrt(theta) + x/1e5", json!(9)), vec![1e-8]),
        (coin("1 - exp(theta) + x", json!(50)), vec![0.0]),
        (coin("-theta^3", json!(2)), vec![0.0]),
        (coin("theta - 3 + x", json!(0)), vec![3.0]),
        (coin("theta2 + x; theta1 - theta1^3 - 3*theta2", json!([-0.4, 0])), vec![-1.0, 0.0]),
        (coin("theta1 - theta1^3 + x; 1e6*(theta1 - theta2)", json!([0, 5])), vec![1.0, 1.0]),
        (coin("-sign(theta) + x/2", json!(7)), vec![0.0]),
        (coin("0.3 - theta - sign(theta) + x", json!(-2)), vec![0.0]),
        (coin("1.3 - theta - sign(theta) + x", json!(-2)), vec![0.3]),
        (formula("sign(x - theta)", data.clone(), json!(100)), vec![2.5]),
        (formula("0.9 - step(theta - x)", data.clone(), json!(0)), vec![10.0]),
        (formula("0.3 - step(theta - 1e-6*x)", data.clone(), json!(0)), vec![2e-6]),
        (formula("0.5 - step(theta - 1e6 - x)", data.clone(), json!(0)), vec![1e6 + 2.5]),
        // A median with the median distance from it, and a line of least absolute deviations.
        (
            formula("sign(x - theta1); sign(abs(x - theta1) - theta2)", json!([1, 2, 2.5, 4.5, 10]), json!([0, 0])),
            vec![2.5, 1.5],
        ),
        (
            formula("sign(x2 - theta1 - theta2*x1); x1*sign(x2 - theta1 - theta2*x1)", line, json!([0, 0])),
            vec![1.0, 1.5],
        ),
    ] {
        let theory = theory(settings.clone());
        assert!(theory.has_root() && agree(&theory.theta_star, &root, 1e-9), "{:?} for {settings}", theory.theta_star);
    }
}

#[test]
fn where_no_root_is_found_nothing_else_is_claimed() {
    for settings in [
        coin("1 + theta^2 + x", json!(0)),
        coin("1 + x", json!(0)),
        coin("x", json!(0)),
        coin("exp(-theta)", json!(0)),
        coin("1/(1 + theta^2) + x", json!(0)),
        coin("2 + sin(theta) + x", json!(0)),
        coin("2 - step(theta - x)", json!(0)),
        coin("1 - theta1 - theta2 + x; 1 - theta1 - theta2", json!([0, 0])),
        formula("sign(x - theta)", json!([1, 2, 3, 4]), json!(0)),
    ] {
        let theory = theory(settings.clone());
        assert!(!theory.has_root() && theory.a_star.is_none(), "{:?} for {settings}", theory.theta_star);
        assert!(theory.assumptions.iter().all(|assumption| assumption.verdict != Verdict::Fails), "{settings}");
        let page = |view: &str| render(&shown(with(settings.clone(), json!({"view": view, "horizon": 100}))));
        assert!(page("overview").plots().all(|plot| plot.series.is_empty()));
        let facts: String = page("model").cards().flat_map(|card| &card.facts).map(|fact| fact.label.clone()).collect();
        assert!(!facts.contains("Slope") && !facts.contains("Critical"), "{facts}");
    }
}

#[test]
fn a_flow_without_a_root_drifts_with_the_runs() {
    for spread in [0, 5] {
        let settings =
            json!({"model": "linear", "P": 1, "A": 0, "b": 1, "spread": spread, "view": "paths", "horizon": 1000});
        let page = render(&shown(settings));
        let heights = |series| points(&page, "coordinate", series).iter().map(|point| point.y).filter(|y| !y.is_nan());
        assert!(distance(&heights("flow").collect::<Vec<_>>(), &heights("runs").collect::<Vec<_>>()) < 1e-6);
        assert_eq!(pages::plot(&page, "coordinate").series[2].standing, Some(Standing::Outside));
    }
}

#[test]
fn a_kink_counts_only_where_it_switches_to_some_effect() {
    let is_smooth = |f: &str| theory(coin(f, json!(vec![0.25; f.split(';').count()]))).limits.is_ok();
    for kinked in [
        "-theta - 1e-9*abs(theta) + x",
        "1e6 - theta - 0.1*max(theta, 1e6) + 1e5 + x",
        "0.3 - theta - abs(theta - 0.1 - 0.2)/2 + x",
        "-theta + x*abs(theta) + x",
        "-theta - sqrt(theta^2)/2 + x",
        "-theta1 + min(theta1, theta2)/2 + x; -theta2",
        "-theta - 1e-6*step(theta) + x",
    ] {
        assert!(!is_smooth(kinked), "{kinked}");
    }
    for smooth in [
        "-theta - 0.9*abs(theta - 1e-9) + x",
        "-theta - abs(theta)^3 + x",
        "-theta - 0*abs(theta) + abs(x)*x",
        "-max(-1, min(1, theta)) + sign(x)",
        "-theta - theta*abs(theta) + x",
    ] {
        assert!(is_smooth(smooth), "{smooth}");
    }
}

/// For f = −θ + c(θ) ± 1, the bias per step is a quarter of c″(0), or of its mean over the two sides.
#[test]
fn every_function_has_its_derivatives() {
    let (t, c) = (0.5f64.tan(), 0.5f64.tanh());
    for (function, [value, slope, curve]) in [
        ("exp(u)", [0.5f64.exp(); 3]),
        ("log(u)", [0.5f64.ln(), 2.0, -4.0]),
        ("sqrt(u)", [0.5f64.sqrt(), 0.5f64.sqrt(), -(0.5f64.sqrt())]),
        ("sin(u)", [0.5f64.sin(), 0.5f64.cos(), -(0.5f64.sin())]),
        ("cos(u)", [0.5f64.cos(), -(0.5f64.sin()), -(0.5f64.cos())]),
        ("tan(u)", [t, 1.0 + t * t, 2.0 * t * (1.0 + t * t)]),
        ("tanh(u)", [c, 1.0 - c * c, -2.0 * c * (1.0 - c * c)]),
        ("atan(u)", [0.5f64.atan(), 0.8, -0.64]),
        ("u^-2", [4.0, -16.0, 96.0]),
        ("4^u", [2.0, 2.0 * 4f64.ln(), 2.0 * 4f64.ln().powi(2)]),
        ("1/u", [2.0, -4.0, 16.0]),
        ("max(theta, 0)^2", [0.0, 0.0, 1.0]),
    ] {
        let f = format!("{} - ({value}) - ({slope})*theta - theta + x", function.replace('u', "(theta + 0.5)"));
        let theory = theory(coin(&f, json!(0)));
        let computed = [theory.a_star.unwrap()[0][0], theory.limits.unwrap().bias_per_step[0]];
        assert!(agree(&computed, &[-1.0, curve / 4.0], 1e-12), "{function}: {computed:?}");
    }
}
