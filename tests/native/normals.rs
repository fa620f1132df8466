//! Formulas with `z`, against closed forms.

use crate::simulation::mse_gap;
use crate::support::*;
use crate::theory::theory;
use serde_json::{Value as Json, json};
use std::f64::consts::{PI, TAU};
use stepsize_lab::math::statistics::{normal_below, normal_density};
use stepsize_lab::simulate::general::check_rule;
use stepsize_lab::theory::{NoiseClass, Theory};

fn formula(f: &str) -> Json {
    json!({"model": "formula", "f": f})
}

/// Holds θ*, the diagonal of Σᴾᴿ and the bias per step to the accuracy that is stated, and that to `promised`.
fn check(settings: Json, promised: f64, [root, variances, bias]: [&[f64]; 3]) -> Theory {
    let theory = theory(settings.clone());
    let accuracy = theory.accuracy.unwrap();
    let limits = theory.limits.as_ref().unwrap_or_else(|why| panic!("{settings}: {why}"));
    let share = accuracy.limits.unwrap();
    assert!(share <= promised, "{settings}: {accuracy:?}");
    for i in 0..root.len() {
        assert!((theory.theta_star[i] - root[i]).abs() <= accuracy.theta_star, "{settings}: {theory:?}");
        assert!(agree(&[limits.sigma_pr[i][i]], &[variances[i]], share), "{settings}: {theory:?}");
        assert!(agree(&[limits.bias_per_step[i]], &[bias[i]], 10.0 * share), "{settings}: {theory:?}");
    }
    theory
}

#[test]
fn polynomials_in_z_are_exact_at_any_scale() {
    let theory = check(formula("1 + 2*z - theta"), 1e-12, [&[1.0], &[4.0], &[0.0]]);
    assert_eq!(theory.noise_class, NoiseClass::MartingaleDifference);
    check(formula("1e-7*(3 + z^2) - theta"), 1e-12, [&[4e-7], &[2e-14], &[0.0]]);
    check(formula("z1*(2*z1 + z3 - z1*theta)"), 1e-12, [&[2.0], &[1.0], &[0.0]]);
    check(formula("z2 - theta1; 1e6*z1*z2 + 5e6 - theta2"), 1e-12, [&[0.0, 5e6], &[1.0, 1e12], &[0.0; 2]]);
}

#[test]
fn a_smooth_field_has_its_closed_form() {
    // With X = eᶻ: θ* = ln E[X], Σ_W = Var X, and the curvature gives the bias −Σ_α/2.
    let [mean, variance] = [0.5f64.exp(), 1f64.exp() * (1f64.exp() - 1.0)];
    check(formula("exp(z) - exp(theta)"), 1e-9, [&[0.5], &[variance / (mean * mean)], &[-variance / (4.0 * mean)]]);
    let three = formula("exp((z1 + z2 + z3)/3) - theta");
    check(three, 1e-4, [&[(1.0f64 / 6.0).exp()], &[(2.0f64 / 3.0).exp() - (1.0f64 / 3.0).exp()], &[0.0]]);
}

#[test]
fn steps_and_kinks_in_z_give_a_smooth_mean_field() {
    for (at, scale) in [(1.0, 1.0), (-2.0, 1e-5), (0.3, 1e4)] {
        let share = normal_below(at);
        let density = normal_density(at, 0.0, 1.0);
        let quantile = formula(&format!("{share} - step(theta - {scale}*z)"));
        let noise = share * (1.0 - share);
        check(quantile, 1e-7, [&[at * scale], &[noise * (scale / density).powi(2)], &[at * noise / (4.0 * density)]]);
    }
    check(formula("sign(3 + z - theta)"), 1e-8, [&[3.0], &[PI / 2.0], &[0.0]]);
    // Both medians switch at the same z; and these each have their own.
    check(formula("sign(z - theta1); sign(2*z - theta2)"), 1e-8, [&[0.0; 2], &[PI / 2.0, TAU], &[0.0; 2]]);
    check(formula("sign(z1 - theta1); sign(z2 + z1 - theta2)"), 1e-3, [&[0.0; 2], &[PI / 2.0, PI], &[0.0; 2]]);
    // Huber's estimate, clipped at 1.
    let inside = 2.0 * normal_below(1.0) - 1.0;
    let noise = 1.0 - 2.0 * normal_density(1.0, 0.0, 1.0);
    check(formula("max(-1, min(1, 2 + z - theta))"), 1e-8, [&[2.0], &[noise / (inside * inside)], &[0.0]]);
    // Rounding a normal with a deviation of 2 adds 1/12 to its variance.
    check(formula("floor(2*z + 0.5) - theta"), 1e-8, [&[0.0], &[4.0 + 1.0 / 12.0], &[0.0]]);
}

#[test]
fn z_adds_its_variance_to_a_chains() {
    let chain = json!({"P": "0.8 0.2; 0.2 0.8", "x": "-1 1"});
    let alone = theory(with(formula("x - theta*(2 + x)"), chain.clone()));
    let limits = alone.limits.unwrap();
    let noisy = with(formula("x - theta*(2 + x) + (2 + x)*z"), chain);
    let theory = check(noisy, 1e-12, [&[0.0], &[limits.sigma_pr[0][0] + 5.0 / 4.0], &limits.bias_per_step]);
    assert_eq!(theory.noise_class, NoiseClass::Multiplicative);
}

#[test]
fn z_in_the_slope_lowers_the_critical_step() {
    // E(1 − αz²)² = 1 − 2α + 3α².
    let critical = critical_step(&scenario(formula("z1*(z2 - z1*theta)")));
    assert!(agree(&[critical], &[2.0 / 3.0], 1e-5), "{critical}");
}

#[test]
fn what_cannot_be_integrated_is_withheld_or_refused() {
    for f in ["1/z - theta", "1/z^2 - theta", "exp(z^2/3) - theta", "sin(50*z^2) - theta"] {
        assert!(theory(formula(f)).limits.is_err_and(|why| why.contains("integrals over z")), "{f}");
    }
    assert!(theory(formula("sin(z)/z - theta")).limits.is_ok());
    let refusal = |settings: Json| checked(settings).err().unwrap().to_string();
    assert!(refusal(formula("log(z) - theta")).contains("whatever z is"));
    assert!(refusal(formula("z4 - theta")).contains("z1 to z3"));
    assert!(
        refusal(with(formula("z - theta"), json!({"P": "0.5 + 0*z*theta, 0.5; 0.5, 0.5"})))
            .contains("“z” is not known")
    );
    let states = vec![vec![0.01; 100]; 100];
    assert!(refusal(with(formula("tanh(z1*z2*z3 - theta)"), json!({"P": states}))).contains("limit of work"));
}

/// The limit is allowed 5% besides 4 standard errors: a false alarm less than once in 10,000 seeds.
#[test]
fn a_simulated_median_reaches_its_limit() {
    let settings = json!({"horizon": 20_000, "burn_in": 1000, "runs": 2000, "alpha0": 1, "rho": 0.55});
    let row = simulate(&scenario(with(formula("sign(3 + z - theta)"), settings)), &[20_000]).remove(0).rows.remove(0);
    let average = row.average.unwrap();
    let allowed = 4.0 + 0.05 / average.sample.as_ref().unwrap().mse_error;
    assert!(mse_gap(&average, (PI / 2.0 / 19_001.0).log10()) < allowed, "{average:?}");
}

#[test]
fn a_slope_that_the_nodes_miss_is_withheld() {
    assert!(theory(formula("tanh(1e4*(z - theta))")).a_star.is_none());
    let gentle = theory(formula("tanh(3*(z - theta))"));
    assert!(agree(&gentle.a_star.unwrap()[0], &[-0.764_4], 1e-3));
    for f in ["tanh(20*(z - theta))", "tanh(100*(z - theta))", "tanh(100*(z + 0.3 - theta))"] {
        let steep = theory(formula(f));
        assert!(steep.a_star.is_none() && steep.eigenvalues.is_empty(), "{f}: {steep:?}");
        assert!(steep.limits.unwrap_err().contains("too quickly with z"), "{f}");
        let newton = scenario(with(formula(f), json!({"rule": "newton"})));
        let refusal = check_rule(&problem(&newton), &newton.method.rule).unwrap_err().to_string();
        assert!(refusal.contains("too quickly with z"), "{refusal}");
    }
}
