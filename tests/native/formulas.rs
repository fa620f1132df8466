use crate::support::*;
use serde_json::json;

#[test]
fn formulas_mean_what_they_do_on_paper() {
    let t = 1.5f64;
    for (f, expected) in [
        ("-theta^2", -t * t),
        ("(-theta)^2", t * t),
        ("2^-theta^2", 2f64.powf(-t * t)),
        ("2^3^2 + 0*theta", 512.0),
        ("(2^3)^2 - theta", 64.0 - t),
        ("1 - theta - 2 - x", -t - 2.0),
        ("12/theta/2*3", 12.0),
        ("2 - -theta * -3", 2.0 - 3.0 * t),
        ("-sin(theta)^2 + cos(θ)**2", (2.0 * t).cos()),
        ("max(theta, min(4, 3, 7), 2) + max(1, max(x, -1))", 4.0),
        ("f = −θ² × √(1 + θ₁) · π  # a comment", -t * t * 2.5f64.sqrt() * std::f64::consts::PI),
        ("1e-3*np.exp(theta_1) + 2.5E+1 - e", 1e-3 * t.exp() + 25.0 - std::f64::consts::E),
        ("step(theta - 1.5) + sign(-theta) + abs(-x) + tanh(theta) + log(1 + theta)", 1.0 + t.tanh() + 2.5f64.ln()),
        ("theta", t),
        ("min(1, sqrt(1 - theta)) + max(sqrt(1 - theta), 2)", 3.0),
    ] {
        let value = scenario(json!({"model": "formula", "f": f, "near": 1})).model.field(&[t], 1)[0];
        assert!((value - expected).abs() < 1e-13 * (1.0 + expected.abs()), "{f}: {value}");
    }
}

#[test]
fn a_formula_may_be_as_long_and_as_deep_as_the_limits_say() {
    let value = |f: String| scenario(json!({"model": "formula", "f": f})).model.field(&[2.0], 1)[0];
    assert_eq!(value("x+".repeat(997) + "theta"), 999.0);
    assert_eq!(value("-".repeat(1995) + "theta"), -2.0);
    assert_eq!(value("(1+".repeat(199) + "theta" + &")".repeat(199)), 201.0);
    assert_eq!(value(format!("max({}theta)", "x,".repeat(900))), 2.0);
}

#[test]
fn constants_keep_the_order_and_rounding_of_the_formula() {
    let t = 0.1f64;
    for (f, expected) in [
        ("0.7*(5*theta - 0.3) + 0.2", 0.7 * (5.0 * t - 0.3) + 0.2),
        ("1 - (0.7 + 0.3*(theta + 0.2))", 1.0 - (0.7 + 0.3 * (t + 0.2))),
        ("(theta + 1e17) - 1e17 + theta/49 - theta/8", t / 49.0 - t / 8.0),
        ("-(-3*(0.4 - theta)*0.7)", 3.0 * (0.4 - t) * 0.7),
    ] {
        assert_eq!(scenario(json!({"model": "formula", "f": f})).model.field(&[t], 0), [expected], "{f}");
    }
}

#[test]
fn numbered_formulas_may_come_in_any_order() {
    let model = scenario(json!({"model": "formula", "f": "f₂ = -2*theta2\nf_1(theta, x) = x - theta1"})).model;
    assert_eq!(model.field(&[3.0, 5.0], 1), [-2.0, -10.0]);
}

#[test]
fn constant_formulas_and_comments_may_stand_in_p() {
    for p in ["0.5^2, 0.75\n0.5, 0.5", "cos(pi/3)^2, sin(pi/3)^2\n0.5, 0.5", "0.25 0.75 # no theta here\n0.5 0.5"] {
        let model = scenario(json!({"model": "formula", "P": p})).model;
        assert!(!model.has_feedback() && distance(&model.chain(&[0.0]).dense_row(0), &[0.25, 0.75]) < 1e-15, "{p}");
    }
}

#[test]
fn a_bad_formula_names_its_place_and_cause() {
    for (settings, message) in [
        (
            json!({"f": "-theta + y"}),
            "f: formula 1: “y” is not known; the variables are theta, x and the normals z1 to z3",
        ),
        (json!({"f": "-theta1\n-theta3"}), "formula 2: “theta3” is not known; the variables are theta1 to theta2"),
        (json!({"f": "2theta"}), "an operator, such as *, is missing before “theta”"),
        (json!({"f": "alert(1)"}), "“alert” is not a function"),
        (json!({"f": "0,5*theta"}), "write decimals with a point"),
        (json!({"f": "(theta"}), "a “(” lacks its closing bracket (at character 1)"),
        (json!({"f": "f = θ² + x)"}), "a “)” lacks its opening bracket (at character 11)"),
        (json!({"f": "theta +"}), "a value is missing at the end (at character 8)"),
        (json!({"f": "sin theta"}), "“sin” needs its argument in brackets"),
        (json!({"f": "x(1 - theta)"}), "write * for a product"),
        (json!({"f": "1.2.3*theta"}), "“1.2.3” is not a number (at character 1)"),
        (json!({"f": "theta @ x"}), "“@” has no meaning in a formula (at character 7)"),
        (json!({"f": "(".repeat(900) + "x" + &")".repeat(900)}), "nested at most 200 deep"),
        (json!({"f": "* 2 3"}), "a value is missing"),
        (json!({"f": "log(theta)"}), "set “near”"),
        (json!({"f": "(".repeat(5000)}), "2,000 characters"),
        (json!({"P": "0.5 + theta, 0.5\n0.5, 0.5"}), "P: row 1 sums to 1 at θ = (0), but not once θ moves"),
        (json!({"P": "x*theta, 1\n0.5, 0.5"}), "P: row 1, column 1: “x” is not known"),
    ] {
        let error = checked(with(json!({"model": "formula"}), settings)).err().unwrap().to_string();
        assert!(error.contains(message), "{error}");
    }
}

#[test]
fn a_run_that_takes_the_chain_out_of_its_domain_is_counted_as_diverged() {
    let scenario = scenario(
        json!({"model": "formula", "f": "1", "P": "0.5 + theta/100, 0.5 - theta/100; 0.5, 0.5", "rho": 0, "alpha0": 1, "horizon": 200, "spread": 0}),
    );
    let diverged =
        simulate(&scenario, &[40, 200]).remove(0).rows.into_iter().map(|row| row.iterate.sample.unwrap().diverged);
    assert_eq!(diverged.collect::<Vec<_>>(), [0, 300]);
}
