//! A few plain sentences on what is happening, computed from the model.

use super::critical;
use super::layers::{Claim, Claims, Scene};
use super::quantity::runs_label;
use crate::exact::Mode;
use crate::experiment::Estimate;
use crate::input::number::{count, short, short_from_log};
use crate::math::{norm, trace};
use crate::theory::NoiseClass;

pub fn tell(scene: &Scene) -> Vec<String> {
    let Some(claims) = scene.claims() else {
        return scene.theory.limits.as_ref().err().cloned().into_iter().chain(sampled_error(scene)).collect();
    };
    let sentences = [Some(noise(scene, &claims)), outlook(scene, &claims)];
    [sentences.into_iter().flatten().collect::<Vec<_>>().join(" ")].into_iter().chain(rare_paths(scene)).collect()
}

fn noise(scene: &Scene, claims: &Claims) -> String {
    let class = match scene.theory.noise_class {
        NoiseClass::MartingaleDifference => "The noise has no memory (class MD)",
        NoiseClass::Additive => "The noise has memory but does not depend on $θ$ (class AD)",
        NoiseClass::Multiplicative => "The noise has memory and depends on $θ$ (class MU)",
    };
    let effect = match (norm(&claims.limits.bias_memory) > 0.0, claims.has_bias()) {
        (_, false) => "so the average has no lasting bias",
        (true, _) => "which biases the average",
        (false, _) => "yet curvature biases the average",
    };
    format!("{class}, {effect}.")
}

/// What the average's error is at the horizon, as far as that can be said.
fn outlook(scene: &Scene, claims: &Claims) -> Option<String> {
    if trace(&claims.limits.sigma_pr) == 0.0 && !claims.has_bias() {
        return Some("At $θ^*$ its sums stay bounded, so the optimal covariance is zero and the error can fall faster than $1/n$.".into());
    }
    let exact = (!scene.is_heavy()).then(|| scene.exact(Mode::Full).ok()).flatten();
    let exact = exact.as_ref().and_then(|exact| exact.last()?.average.as_ref());
    if exact.is_some_and(Estimate::is_lost) {
        return Some("The steps overshoot so far that rounding alone swamps the average.".into());
    }
    match claims.papers_rho() {
        // The limits leave out all the variance of rows in passes, so they cannot say what dominates.
        _ if scene.passes().is_some() => exact.and_then(|exact| final_error(scene, claims, Some(exact))),
        Some(rho) => Some(papers_outlook(scene, claims, rho, exact)),
        None => final_error(scene, claims, exact),
    }
}

/// Whether a squared bias is over half of a mean squared error. Both are given as log₁₀.
fn is_mostly_bias(bias: f64, mse: f64) -> bool {
    2.0 * bias > mse - 2f64.log10()
}

/// For a method with no known limit: the size of the final error, and its larger part.
fn final_error(scene: &Scene, claims: &Claims, exact: Option<&Estimate>) -> Option<String> {
    let n = scene.horizon();
    let (lead, bias, mse) = match exact {
        Some(exact) => ("its mean squared error is", exact.log10_bias, exact.log10_mse),
        None => ("theory puts its mean squared error at", claims.formula(Claim::Bias, n), claims.at(Claim::Mse, n)),
    };
    let part = if is_mostly_bias(bias, mse) { "squared bias" } else { "variance" };
    mse.is_finite().then(|| format!("At step {} {lead} {}, mostly {part}.", count(n as f64), short_from_log(mse)))
}

/// For the paper's method: what dominates the final error, and how it will fall.
fn papers_outlook(scene: &Scene, claims: &Claims, rho: f64, exact: Option<&Estimate>) -> String {
    /// An error this many decades above the theory's has another cause; at a whole decade, rare paths are suspected.
    const INFLATED: f64 = 0.3;
    const FAR_INFLATED: f64 = 1.0;
    /// After this many time constants, nothing is left of any start.
    const FORGOTTEN: f64 = 12.0;
    /// Rare paths outlast the steps that cause them, so they matter this far beyond the risky values of ρ.
    const RISKY_MARGIN: f64 = 0.1;
    let n = scene.horizon();
    let schedule = scene.schedule();
    let predicted = claims.formula(Claim::Mse, n);
    let bias = exact.map_or(claims.formula(Claim::Bias, n), |exact| exact.log10_bias);
    let mse = exact.map_or(predicted, |exact| exact.log10_mse);

    let rate = scene.theory.slowest_rate();
    let time_before = rate * schedule.sum(1, scene.burn_in());
    let time_within = rate * schedule.sum(scene.burn_in(), n);
    let start_left = (-time_before).exp() / time_within.max(1.0);
    let start = (scene.setup.start_mse(&scene.theory.theta_star) * start_left.powi(2)).log10();
    let is_inflated = mse > predicted + INFLATED;
    let is_risky = || critical::risky_span(scene).is_some_and(|[_, risky]| rho < risky + RISKY_MARGIN);
    let leader = if is_inflated && critical::last_above(scene, schedule) == n {
        "instability dominates"
    } else if mse > predicted + FAR_INFLATED && is_risky() {
        "rare paths dominate"
    } else if start > predicted || is_inflated && time_before < FORGOTTEN {
        "the start still dominates"
    } else if is_mostly_bias(bias, mse) {
        "bias dominates"
    } else {
        "variance dominates"
    };
    let future = match rho {
        0.0 if claims.has_bias() => "with a constant step the bias never goes".into(),
        0.0 => "if the constant step is stable, it falls like $1/n$".into(),
        1.0 if scene.theory.sigma_alpha(schedule).is_none() => format!(
            "$α_0$ is too small for $ρ = 1$, so it falls only like $n^{{−{}}}$",
            short(2.0 * rate * schedule.at(1.0))
        ),
        _ if claims.has_bias() && rho < 0.5 => format!("in the end it falls only like $n^{{−{}}}$", short(2.0 * rho)),
        _ => "in the end it falls like $1/n$".into(),
    };
    let size = match exact {
        Some(_) => format!(" of {}", short_from_log(mse)),
        None if start > mse - 1.0 => String::new(),
        None => format!(", which theory puts at {}", short_from_log(mse)),
    };
    format!("At step {} {leader} its mean squared error{size}; {future}.", count(n as f64))
}

/// For a rule that has no limits: the final error of the runs.
fn sampled_error(scene: &Scene) -> Option<String> {
    /// A normal law's mean square is at most 2.2 times its median. This many decades above it, a few runs hold it all.
    const LOPSIDED: f64 = 2.0;
    if scene.rule().is_linear() || !scene.theory.has_root() {
        return None;
    }
    let runs = scene.runs(scene.sampling()).ok()?;
    let row = runs.last()?;
    let describe = |estimate: &Estimate| {
        let [_, median, _] = estimate.sample.as_ref()?.log10_band;
        let mean = short_from_log(estimate.log10_mse);
        let is_lopsided = estimate.log10_mse > median + LOPSIDED;
        let text = if is_lopsided { format!("{mean} (the median run has {})", short_from_log(median)) } else { mean };
        (estimate.log10_mse < f64::INFINITY).then_some(text)
    };
    let [iterate, average] = [describe(&row.iterate)?, describe(row.average.as_ref()?)?];
    let (runs, n) = (runs_label(scene), count(scene.horizon() as f64));
    Some(format!(
        "Over {runs}, the mean squared error at step {n} is {iterate} without averaging, and {average} with it."
    ))
}

fn rare_paths(scene: &Scene) -> Option<String> {
    let critical = scene.critical()?;
    let stretch = critical::in_words(&critical::stretches(scene, scene.schedule()), scene.horizon())?;
    let cause = if scene.theory.noise_class == NoiseClass::Additive {
        "There each step overshoots, and the error grows."
    } else {
        "There the mean square grows, often on paths too rare for any sample to meet: exact curves count them, while runs show the typical error."
    };
    Some(format!("The step is above the critical {} {stretch}. {cause}", short(critical)))
}
