//! Small inputs unlike the built-in models, with their right answers: other scales, kinks, roots, pastes and episodes.

use crate::support::*;
use serde_json::Value as Json;
use stepsize_lab::theory::{Theory, tails::Tails};

/// Each entry must be right to 10⁻⁴ of itself, and a null must be withheld.
fn check(case: &Json) -> Result<(), String> {
    let scenario = match (checked(case["scenario"].clone()), case["or_refused_naming"].as_str()) {
        (Err(error), Some(name)) if error.cause.contains(name) => return Ok(()),
        (scenario, _) => scenario.map_err(|error| error.to_string())?,
    };
    let problem = problem(&scenario);
    let theory = Theory::new(&problem);
    for (key, wanted) in case["want"].as_object().unwrap() {
        let computed = match key.as_str() {
            "theta_star" => theory.has_root().then(|| theory.theta_star.clone()),
            "alpha_critical" => Tails::new(&problem).ok().and_then(|tails| Some(vec![tails.second.located()?])),
            "sigma_pr" => theory.limits.as_ref().ok().map(|limits| limits.sigma_pr.concat()),
            "bias_per_step" => theory.limits.as_ref().ok().map(|limits| limits.bias_per_step.clone()),
            other => panic!("no test for {other}"),
        };
        let is_right = match &computed {
            Some(computed) if !wanted.is_null() => agree(computed, &numbers(wanted), 1e-4),
            _ => computed.is_none() && wanted.is_null(),
        };
        if !is_right {
            return Err(format!("{key} is {computed:?}"));
        }
    }
    Ok(())
}

#[test]
fn every_case_has_its_right_answer() {
    let cases = serde_json::from_str::<Vec<Json>>(include_str!("../data/cases.json")).unwrap();
    let wrong: Vec<_> = cases.iter().filter_map(|case| Some((&case["what"], check(case).err()?))).collect();
    assert!(cases.len() == 31 && wrong.is_empty(), "{wrong:#?}");
}
