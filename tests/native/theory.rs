use crate::support::*;
use serde_json::{Value as Json, json};
use stepsize_lab::experiment::Setup;
use stepsize_lab::math::norm;
use stepsize_lab::simulate::paths;
use stepsize_lab::simulate::reference::Run;
use stepsize_lab::theory::{NoiseClass, Theory, Verdict, series::BiasSeries, tails::Tails};

pub fn theory(settings: Json) -> Theory {
    Theory::new(&problem(&scenario(settings)))
}

#[test]
fn matches_the_reference_values() {
    for case in serde_json::from_str::<Vec<Json>>(include_str!("../data/theory.json")).unwrap() {
        let problem = problem(&scenario(case["scenario"].clone()));
        let theory = Theory::new(&problem);
        let limits = theory.limits.clone().unwrap();
        let tolerance = if problem.model.form().is_linear() { 1e-8 } else { 1e-4 };
        for (key, computed, tolerance) in [
            ("theta_star", theory.theta_star, tolerance),
            ("A_star", theory.a_star.unwrap().concat(), tolerance),
            ("sigma_pr", limits.sigma_pr.concat(), tolerance),
            ("sigma_alpha", limits.sigma_alpha.concat(), tolerance),
            ("upsilon", limits.upsilon, tolerance),
            ("bias_per_step", limits.bias_per_step, tolerance),
            ("alpha_critical", vec![Tails::new(&problem).unwrap().second.critical], 1e-4),
        ] {
            if let Some(expected) = case["theory"].get(key).map(numbers) {
                // Where the true value is zero, the reference holds its own rounding.
                let allowed = if norm(&expected) < 1e-10 { 1e-10 } else { tolerance * norm(&expected) };
                assert!(distance(&computed, &expected) <= allowed, "{key} of {}: {computed:?}", case["scenario"]);
            }
        }
    }
}

#[test]
fn the_general_formulas_give_lemma_3_1() {
    for a in [0.01, 0.3, 0.5, 0.7, 0.999] {
        let limits = theory(json!({"a": a})).limits.unwrap();
        // A⁰θ* = (−4, −2), and (A¹ − A⁰) times that is (−24, 4).
        let (memory, odds) = ((2.0 * a - 1.0) / (4.0 * (1.0 - a)), a / (1.0 - a));
        assert!(distance(&limits.upsilon, &[-24.0 * memory, 4.0 * memory]) <= 1e-9 * memory.abs());
        assert!(distance(&limits.sigma_pr.concat(), &[16.0, 8.0, 8.0, 4.0].map(|entry| entry * odds)) <= 1e-9 * odds);
    }
}

#[test]
fn the_noise_class_follows_from_the_model() {
    use NoiseClass::*;
    for (settings, class) in [
        (json!({}), Multiplicative),
        (json!({"a": 0.5}), MartingaleDifference),
        (json!({"model": "additive"}), Additive),
        (json!({"model": "least-squares"}), MartingaleDifference),
        (json!({"model": "curved-sgd"}), MartingaleDifference),
        (json!({"model": "td"}), Multiplicative),
        (json!({"model": "td", "sampling": "iid"}), MartingaleDifference),
        (json!({"model": "q-learning"}), Multiplicative),
        (json!({"model": "q-learning", "policy": "synchronous"}), MartingaleDifference),
        (json!({"model": "feedback"}), Multiplicative),
        (json!({"model": "formula", "f": "-theta + 2*x - 1"}), Additive),
    ] {
        assert_eq!(theory(settings.clone()).noise_class, class, "{settings}");
    }
}

#[test]
fn published_fixed_points_hold_for_every_trace_and_sampling() {
    for more in [json!({}), json!({"lambda": 0.5}), json!({"lambda": 1}), json!({"sampling": "iid"})] {
        let root = |model| theory(with(json!({"model": model}), more.clone())).theta_star;
        assert!(distance(&root("random-walk"), &[1.0, 2.0, 3.0, 4.0, 5.0].map(|k| k / 6.0)) < 1e-12);
        assert!(distance(&root("boyan"), &[-24.0, -16.0, -8.0, 0.0]) < 1e-10);
    }
}

#[test]
fn says_what_is_lost() {
    let verdicts =
        |settings| theory(settings).assumptions.iter().map(|assumption| assumption.verdict).collect::<Vec<_>>();
    use Verdict::*;
    assert_eq!(verdicts(json!({})), [Holds; 4]);
    assert_eq!(verdicts(json!({"a": 0})), [Holds, Holds, Fails, Holds]);
    assert_eq!(verdicts(json!({"model": "q-learning"})), [Holds, Holds, Fails, Fails]);
    assert_eq!(verdicts(json!({"model": "formula"})), [Unknown, Unknown, Holds, Unknown]);
    let baird = theory(json!({"model": "baird"}));
    assert!(baird.limits.unwrap_err().contains("singular") && (baird.eigenvalues[0][0] - 0.239).abs() < 5e-4);
    assert!(theory(json!({"model": "linear", "P": 1, "A": 1, "b": 1})).limits.unwrap_err().contains("not negative"));
    assert!(theory(json!({"model": "formula", "f": "1 + theta^2"})).limits.unwrap_err().contains("No isolated root"));
    for f in ["-sign(theta) + x - 0.5", "-theta - abs(theta)/2 + x - 0.5"] {
        assert!(theory(json!({"model": "formula", "f": f})).limits.unwrap_err().contains("kink or a jump"), "{f}");
    }
    assert!(theory(json!({"a": 1})).limits.unwrap_err().contains("never leaves"));
}

#[test]
fn finds_the_attracting_root_of_a_formula() {
    let root = |f: &str| theory(json!({"model": "formula", "f": f})).theta_star;
    assert!(distance(&root("theta - theta^3 + x - 0.5"), &[1.0]) < 1e-10);
    assert!(distance(&root("-atan(θ - 30)"), &[30.0]) < 1e-10);
    assert!(distance(&root("2 - exp(θ₁)\nθ₁ - θ₂*(1 + x)"), &[2f64.ln(), 2f64.ln() / 1.5]) < 1e-10);
}

#[test]
fn the_series_closes_in_on_the_constant_step_bias() {
    let series = BiasSeries::new(&problem(&scenario(json!({})))).unwrap();
    for (order, expected) in [(1, 0.282353), (2, 0.287306), (3, 0.285746), (4, 0.285707)] {
        assert!((series.bias(order, 0.03).unwrap()[0] - expected).abs() < 1e-6, "{order}");
    }
}

#[test]
fn the_noise_decomposition_holds_at_every_step() {
    for model in built_in_models().into_iter().filter(|model| model.get("lambda").is_none()) {
        let scenario = scenario(model.clone());
        let problem = problem(&scenario);
        let run = Run::new(&problem, &Setup::usual(&scenario), &scenario.method.schedule, 1, 0);
        for terms in paths::decompose(&problem, run).take(300) {
            let parts = [&terms.martingale, &terms.telescoping, &terms.upsilon];
            let sum: Vec<f64> = (0..problem.dim()).map(|i| parts.iter().map(|part| part[i]).sum()).collect();
            let size: f64 = parts.iter().map(|part| norm(part)).sum();
            assert!(distance(&sum, &terms.noise) <= 1e-12 * (1.0 + size), "step {} of {model}", terms.n);
        }
    }
}

/// The identity alone would hold for any Poisson solution, right or wrong; this shows that W is a martingale
/// difference. Two comparisons at 4 standard errors: a false alarm about once in 8,000 seeds.
#[test]
fn the_martingale_term_cannot_be_predicted_from_the_state() {
    let scenario = scenario(json!({"model": "additive", "a": 0.9}));
    let problem = problem(&scenario);
    let run = Run::new(&problem, &Setup::usual(&scenario), &scenario.method.schedule, 1, 0);
    let terms: Vec<_> = paths::decompose(&problem, run).take(20_000).collect();
    for sign in [-1.0, 1.0] {
        let next: Vec<f64> =
            terms.windows(2).filter(|pair| pair[0].noise[0] * sign > 0.0).map(|pair| pair[1].martingale[0]).collect();
        assert!(next.iter().sum::<f64>().abs() < 4.0 * norm(&next));
    }
}

#[test]
fn the_mean_flow_of_the_papers_model_is_an_exponential() {
    let scenario = scenario(json!({"theta0": [4, -1], "spread": 0, "rho": 0.9}));
    let steps = &scenario.method.schedule;
    let at = [1, 10, 1000];
    let flow = paths::mean_flow(&problem(&scenario), &Setup::new(&scenario, at.to_vec()), steps, 1, 0);
    for (error, n) in flow[1..].iter().zip(at) {
        assert!(distance(error, &[3.0, -2.0].map(|start| start * (-steps.sum(1, n)).exp())) < 1e-6);
    }
    assert_eq!(flow.len(), 4);
}
