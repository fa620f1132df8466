//! Schedules and averages by themselves, against their definitions.

use crate::support::*;
use serde_json::{Value as Json, json};
use std::f64::consts::PI;
use stepsize_lab::experiment::Setup;
use stepsize_lab::method::{self, Schedule};
use stepsize_lab::model::MODELS;
use stepsize_lab::theory::{Theory, claims::Claims};

fn schedule(settings: Json) -> Schedule {
    scenario(settings).method.schedule
}

/// Every kind, with kinks, drops, rises and stretches of zero among them.
pub fn varied_schedules() -> Vec<Json> {
    vec![
        json!({"offset": 100}),
        json!({"warmup": "5%", "alpha_max": 0.02}),
        json!({"schedule": "linear", "alpha0": 0.03}),
        json!({"schedule": "cosine", "alpha0": 0.03, "warmup": 77}),
        json!({"schedule": "wsd", "alpha0": 0.03, "cooldown": 0.37}),
        json!({"schedule": "stages", "alpha0": 0.03, "stages": 7, "factor": 0.5}),
        json!({"schedule": "points", "points": [[900, 0.001], [3, 0.002], [40, 0.04], [2500, 0.02]]}),
        json!({"schedule": "formula", "alpha": "alpha0/(20 + n)^rho * (1.2 + sin(n/300))"}),
        json!({"schedule": "formula", "alpha": "max(0, 0.03 - n/N/20)"}),
    ]
}

#[test]
fn each_schedule_is_its_definition() {
    let t = |n: f64| (n - 1.0) / 1000.0;
    let cases: [(Json, &dyn Fn(f64) -> f64); 8] = [
        (json!({"offset": 10}), &|n| 0.5 * (n + 10.0).powf(-0.6)),
        (json!({"warmup": 50, "alpha_max": 0.04}), &|n| (0.5 * n.powf(-0.6) * (n / 50.0).min(1.0)).min(0.04)),
        (json!({"schedule": "linear"}), &|n| 0.5 * (1.0 - t(n))),
        (json!({"schedule": "cosine"}), &|n| 0.25 * (1.0 + (PI * t(n)).cos())),
        (json!({"schedule": "wsd"}), &|n| 0.5 * ((1.0 - t(n)) / 0.2).min(1.0)),
        (json!({"schedule": "stages", "stages": 4}), &|n| 0.5 * 0.1f64.powi((n as i32 - 1) / 250)),
        (json!({"schedule": "points", "points": "100 0.001\n10 0.1"}), &|n| 10.0 / n.clamp(10.0, 100.0).powi(2)),
        (json!({"schedule": "formula", "alpha": "α_n = α₀/(N + n)^ρ"}), &|n| 0.5 / (1000.0 + n).powf(0.6)),
    ];
    for (settings, definition) in cases {
        let schedule = schedule(with(settings.clone(), json!({"horizon": 1000})));
        for n in (1..=1000).map(f64::from) {
            assert!((schedule.at(n) / definition(n) - 1.0).abs() < 1e-9, "{settings} at {n}");
        }
    }
}

#[test]
fn rounds_sums_and_crossings_agree_with_single_steps() {
    const HORIZON: u64 = 200_000;
    let mut dice = Dice::new(12);
    for settings in varied_schedules() {
        let schedule = schedule(with(settings.clone(), json!({"horizon": HORIZON})));
        let sizes: Vec<f64> = (0..=HORIZON).map(|n| if n == 0 { 0.0 } else { schedule.at(n as f64) }).collect();
        let anywhere: Vec<usize> = (0..200).map(|_| 1 + dice.below(HORIZON as usize - 64)).collect();
        for first in (1..HORIZON as usize).step_by(64).chain(anywhere) {
            for (size, expected) in schedule.round(first as u64).iter().zip(&sizes[first..]) {
                assert!((size - expected).abs() <= 1e-12 * expected + 1e-17, "{settings} from {first}");
            }
        }
        for _ in 0..20 {
            let last = dice.below(HORIZON as usize + 1);
            let first = dice.below(last + 1);
            let expected: f64 = sizes[first..=last].iter().sum();
            let sum = schedule.sum(first as u64, last as u64);
            assert!((sum - expected).abs() <= 1e-8 * expected, "{settings}, {first} to {last}: {sum} for {expected}");
        }
        let level = 0.9 * sizes[1 + dice.below(2000)];
        let above: Vec<u64> = schedule.above(level).into_iter().flat_map(|[first, last]| first..=last).collect();
        assert!(above.into_iter().eq((1..=HORIZON).filter(|&n| sizes[n as usize] > level)), "{settings}");
        let mut next = 1;
        for steady in schedule.steady_stretches(HORIZON) {
            let within = &sizes[steady.first as usize..=steady.last as usize];
            assert!(steady.first == next && within.iter().all(|&size| size <= steady.largest * (1.0 + 1e-12)));
            next = steady.last + 1;
        }
        assert_eq!(next, HORIZON + 1);
    }
}

#[test]
fn a_smooth_stretch_ends_before_each_kink_drop_and_bump() {
    for (settings, trouble) in [
        (json!({"warmup": 600_000}), 600_000),
        (json!({"rho": 0.5, "alpha0": 1, "alpha_max": 0.00125}), 640_000),
        (json!({"schedule": "wsd"}), 800_001),
        (json!({"schedule": "stages", "stages": 2}), 500_000),
        (json!({"schedule": "formula", "alpha": "0.01 + 1e-9*abs(n - 654321)"}), 654_321),
        (json!({"schedule": "formula", "alpha": "0.01 + 1e-5*exp(-(n - 654321)^2)"}), 654_321),
        (json!({"schedule": "formula", "alpha": "0.01 + 0.001/(1 + (n - 654321)^2)"}), 654_321),
    ] {
        let end = schedule(with(settings.clone(), json!({"horizon": 1e6}))).smooth_until(450_000, 1_000_000);
        assert!((460_000..=trouble).contains(&end), "{settings}: {end}");
    }
}

#[test]
fn a_step_that_is_negative_or_undefined_is_refused_at_its_first_n() {
    for (alpha, cause) in [
        ("0.1 - n/1000", "negative at n = 101"),
        ("1/(n - 1)", "undefined at n = 1"),
        ("0.001*sqrt(5000 - n)", "undefined at n = 5,001"),
        ("0.001/abs(n - 777777777)", "undefined at n = 777,777,777"),
        ("0.01 - 0.02*exp(-(n - 123456789)^2)", "negative at n = 123,456,789"),
        ("alpha0/m", "“m” is not known"),
    ] {
        let error = checked(json!({"schedule": "formula", "alpha": alpha, "horizon": 1e9})).err().unwrap().to_string();
        assert!(error.starts_with("alpha") && error.contains(cause), "{alpha}: {error}");
    }
    for alpha in ["alpha0*(1 - n/N)", "alpha0*(1 + cos(pi*n/N))/2", "0.01*(1 + sin(n))", "0.01*sin(n/1000)^2"] {
        assert!(checked(json!({"schedule": "formula", "alpha": alpha, "horizon": 1e9})).is_ok(), "{alpha}");
    }
    let error = checked(json!({"schedule": "points", "points": "1 0.1; 50 -0.2"})).err().unwrap().to_string();
    assert!(error.contains("negative at n = 50"), "{error}");
}

#[test]
fn each_average_has_the_weights_of_its_definition() {
    const N: u64 = 5000;
    let cases: [(Json, &dyn Fn(f64) -> f64); 4] = [
        (json!({}), &|_| 1.0),
        (json!({"average": "polynomial", "degree": 2.5}), &|k| (k - 499.0).powf(2.5)),
        (json!({"average": "exponential"}), &|k| 0.999f64.powf(N as f64 - k)),
        (json!({"average": "exponential", "decay": 1}), &|_| 1.0),
    ];
    for (settings, weight) in cases {
        let scenario = scenario(with(settings.clone(), json!({"horizon": N, "burn_in": "10%", "schedule": "cosine"})));
        let method = &scenario.method;
        let sum = |term: &dyn Fn(f64) -> f64| (500..=N).map(|k| term(k as f64)).sum::<f64>();
        let total = sum(weight);
        let computed = [method.average.total(N), method.average.effective_length(N)];
        assert!(
            agree(&computed, &[total / weight(N as f64), total * total / sum(&|k| weight(k).powi(2))], 1e-9),
            "{settings}"
        );
        let mean_step = sum(&|k| weight(k) * method.schedule.at(k)) / total;
        let theory = Theory::new(&problem(&scenario));
        let setup = Setup::usual(&scenario);
        let claims = Claims::new(&theory, None, &setup, &method.schedule, true).unwrap();
        assert!((claims.mean_step(N) / mean_step - 1.0).abs() < 0.01, "{settings}");
    }
}

#[test]
fn no_method_takes_a_key_of_another_or_of_a_model() {
    for spec in MODELS {
        let mut keys: Vec<String> = method::params().chain(spec.params).map(|param| param.key.to_lowercase()).collect();
        keys.sort();
        assert!(keys.windows(2).all(|pair| pair[0] != pair[1]), "{}", spec.id);
    }
}
