//! The update rules in simulation: against their definitions written out, against optax, and against known figures.

use crate::support::*;
use serde_json::{Value as Json, json};
use stepsize_lab::experiment::Setup;
use stepsize_lab::math::{Matrix, column, norm, product, solver::inverse, trace};
use stepsize_lab::method::Rule;
use stepsize_lab::problem::Problem;
use stepsize_lab::scenario::Scenario;
use stepsize_lab::simulate::general::check_rule;
use stepsize_lab::simulate::{Sampling, reference::Run};
use stepsize_lab::theory::Theory;

/// ∂f by central differences, which share nothing with the tape's.
fn differenced(field: impl Fn(&[f64]) -> Vec<f64>, theta: &[f64]) -> Matrix {
    const NUDGE: f64 = 1e-5;
    let nudged = |j: usize, by: f64| {
        let mut theta = theta.to_vec();
        theta[j] += by;
        field(&theta)
    };
    Matrix::from_fn(theta.len(), theta.len(), |i, j| (nudged(j, NUDGE)[i] - nudged(j, -NUDGE)[i]) / (2.0 * NUDGE))
}

/// Where the first run ends. Only its start and its noise come from the crate, so the chain must not depend on θ.
fn written_out(scenario: &Scenario, problem: &Problem) -> Vec<f64> {
    let setup = Setup { rule: Rule::default(), ..Setup::usual(scenario) };
    let mut noise = Run::new(problem, &setup, &scenario.method.schedule, Sampling::new(scenario).seed, 0);
    let dim = problem.dim();
    let identity = Matrix::identity(dim, dim);
    let mut theta = column(&noise.theta);
    let mut trace = vec![0.0; dim];
    let [mut m, mut v] = [(); 2].map(|()| Matrix::zeros(dim, 1));
    let mut estimate = -&identity;
    for n in 1..=scenario.horizon() as i32 {
        let state = noise.step();
        let sample =
            |theta: &[f64], trace: &mut [f64]| problem.model.sampled_field(theta, state, &noise.draws(), trace);
        let slope = differenced(|theta| sample(theta, &mut trace.clone()), theta.as_slice());
        let f = column(&sample(theta.as_slice(), &mut trace));
        let direction = match scenario.method.rule.kind().id {
            "momentum" => {
                m = m * 0.9 + f;
                m.clone()
            }
            "newton" => -product(&inverse(&problem.a_star().unwrap()).unwrap(), &f),
            "zap" => {
                estimate += (slope - &estimate) * (f64::from(n) + 100.0).powf(-0.85);
                let normal = product(&estimate.transpose(), &estimate) + &identity * (1e-8 * estimate.norm_squared());
                -product(&inverse(&normal).unwrap(), &product(&estimate.transpose(), &f))
            }
            _ => {
                m = m * 0.9 + &f * 0.1;
                v = v * 0.999 + f.map(|f| f * f) * 0.001;
                m.zip_map(&v, |m, v| m / (1.0 - 0.9f64.powi(n)) / ((v / (1.0 - 0.999f64.powi(n))).sqrt() + 1e-8))
            }
        };
        theta += direction * scenario.method.schedule.at(f64::from(n));
    }
    theta.data.into()
}

/// Where the kernel's first run ends.
fn simulated(scenario: &Scenario, problem: &Problem) -> Vec<f64> {
    problem.theta(&simulate(scenario, &[scenario.horizon()])[0].samples[0].iterate)
}

#[test]
fn each_rule_is_its_definition() {
    let mut dice = Dice::new(31);
    let mut models = vec![dice.linear_model(3, 3, 0.5), dice.linear_model(2, 7, 0.5)];
    models.extend(["paper", "td", "curved-sgd", "quadratic"].map(|model| json!({"model": model})));
    models.push(json!({"model": "boyan", "lambda": 0.6}));
    models.push(json!({"model": "formula", "f": "x - theta1*(1 + z/3) + sin(theta2)/2\n1 - theta2*exp(theta1/9)"}));
    let table = "a,b,y\n1,5,0\n2,3,1\n3,8,1\n4,1,0\n5,4,1\n6,6,0\n7,2,0";
    models.push(json!({"model": "data", "data": table, "loss": "logistic", "batch": 2, "ridge": 0.1}));
    for model in models {
        for rule in ["momentum", "newton", "zap", "adam"] {
            let settings = with(model.clone(), json!({"rule": rule, "alpha0": 0.05, "horizon": 700, "runs": 3}));
            let scenario = scenario(settings.clone());
            let problem = problem(&scenario);
            let expected = written_out(&scenario, &problem);
            let gap = distance(&simulated(&scenario, &problem), &expected);
            // Differences give the slope to about ten digits.
            let tolerance = if rule == "zap" { 1e-7 } else { 1e-10 };
            assert!(gap < tolerance * norm(&expected).max(1.0), "{gap} off in {settings}");
        }
    }
}

/// optax rounds the steps of `stages` to single precision, which moves θ by 4·10⁻⁸. So θ is compared as a whole.
#[test]
fn without_noise_the_runs_end_where_optax_does() {
    for case in serde_json::from_str::<Vec<Json>>(include_str!("../data/optax.json")).unwrap() {
        let scenario = scenario(case["scenario"].clone());
        let theta = simulated(&scenario, &problem(&scenario));
        let expected = numbers(&case["theta"]);
        assert!(distance(&theta, &expected) < 1e-6 * norm(&expected), "{theta:?} in {case}");
    }
}

/// N times the iterate's mean and median squared error at the horizon, and tr Σᴾᴿ.
fn zap_at_one_over_n(model: &str, runs: usize) -> [f64; 3] {
    let horizon = 20_000;
    let settings = json!({"model": model, "rule": "zap", "alpha0": 1, "rho": 1, "horizon": horizon, "runs": runs});
    let scenario = scenario(settings);
    let iterate = simulate(&scenario, &[horizon]).remove(0).rows.remove(0).iterate;
    let scaled = |log10: f64| horizon as f64 * 10f64.powf(log10);
    let optimum = trace(Theory::under(&problem(&scenario), &scenario.method.rule).optimal_covariance().unwrap());
    [scaled(iterate.log10_mse), scaled(iterate.sample.unwrap().log10_band[1]), optimum]
}

/// NumPy gave 2.4 and 157. With 2,000 runs these have standard errors of 3%, and NumPy's about 5%, so a band of 20%
/// gives a false alarm less than once in 1,000 seeds.
#[test]
fn zap_comes_near_the_optimum_without_averaging() {
    for (model, measured, optimum) in [("td", 2.4, 2.23), ("boyan", 157.0, 148.0)] {
        let [mean, _, trace] = zap_at_one_over_n(model, 2000);
        println!("{model}: N·MSE is {mean:.3}, and tr Σᴾᴿ {trace:.3}");
        assert!(agree(&[trace], &[optimum], 0.005) && agree(&[mean], &[measured], 0.2), "{mean} on {model}");
    }
}

#[test]
fn on_the_papers_model_rare_runs_ruin_zaps_mean() {
    let [mean, median, optimum] = zap_at_one_over_n("paper", 2000);
    println!("N·MSE is {mean:.3e}, its median {median:.1}, and tr Σᴾᴿ {optimum:.1}");
    assert!(median < 2.0 * optimum && mean > 100.0 * optimum);
}

/// The mean of 400 averages has a standard error of 0.0003, so the bands give a false alarm less than once in 10⁶ seeds.
#[test]
fn adam_settles_off_the_root_under_lopsided_noise() {
    for (noise, expected) in [("skewed", -0.087), ("gaussian", 0.0)] {
        let scenario = scenario(json!({
            "model": "mean", "noise": noise, "rule": "adam", "adam_beta2": 0.9,
            "alpha0": 0.5, "rho": 0.6, "horizon": 100_000, "burn_in": "50%", "runs": 400,
        }));
        let bias = simulate(&scenario, &[100_000]).remove(0).rows.remove(0).average.unwrap().bias[0];
        println!("{noise}: {bias:.4}");
        assert!((bias - expected).abs() < 0.003, "{bias} under {noise} noise");
    }
}

#[test]
fn a_rule_is_refused_where_it_is_not_defined() {
    let refusal = |rule: &str, model: &Json| {
        let scenario = scenario(with(model.clone(), json!({"rule": rule})));
        check_rule(&problem(&scenario), &scenario.method.rule).err().map(|error| error.to_string())
    };
    let formula = |f: &str| json!({"model": "formula", "f": f});
    for (rule, model, cause) in [
        ("newton", json!({"model": "baird"}), "singular"),
        ("newton", formula("1 + theta^2"), "no θ*"),
        ("newton", formula("sign(0.5 - theta)"), "a kink or a jump"),
        ("zap", formula("x - theta1\nstep(z - theta2) - 0.3"), "formula 2 has none"),
        ("zap", json!({"model": "linear", "P": "0.5 0.5; 0.5 0.5", "A": [1, -1], "b": [1, -1]}), "zero"),
    ] {
        let message = refusal(rule, &model).unwrap();
        assert!(message.starts_with("rule: ") && message.contains(cause), "{message}");
        assert!(refusal("adam", &model).is_none() && refusal("momentum", &model).is_none());
    }
    assert!(refusal("zap", &json!({"model": "baird"})).is_none());
    assert!(refusal("newton", &formula("step(z - theta) - 0.3")).is_none());
}

#[test]
fn zaps_memory_limits_its_runs() {
    let with_runs = |runs| checked(json!({"model": "quadratic", "dim": 32, "rule": "zap", "runs": runs}));
    let message = with_runs(782).err().unwrap().to_string();
    assert!(with_runs(781).is_ok() && message.contains("under “zap”") && message.contains("781"), "{message}");
}
