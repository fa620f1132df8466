//! A few plain sentences on what is happening, computed from the model.

use super::critical;
use super::layers::{Claim, Claims, Scene};
use super::quantity::runs_label;
use super::shares::{self, Share};
use crate::exact::Mode;
use crate::experiment::Estimate;
use crate::input::number::{count, short, short_from_log};
use crate::math::{norm, trace};
use crate::noise::Drawn;
use crate::theory::NoiseClass;

pub fn tell(scene: &Scene) -> Vec<String> {
    let Some(claims) = scene.claims() else {
        return scene.theory.limits.as_ref().err().cloned().into_iter().chain(sampled_error(scene)).collect();
    };
    let is_silent =
        scene.theory.noise_class == NoiseClass::MartingaleDifference && trace(&claims.limits.sigma_w) == 0.0;
    let sentences = if is_silent {
        [Some("There is no noise at $θ^*$, so all the error comes from the start.".into()), None]
    } else {
        [Some(noise(scene, &claims)), outlook(scene, &claims)]
    };
    [sentences.into_iter().flatten().collect::<Vec<_>>().join(" ")].into_iter().chain(rare_paths(scene)).collect()
}

fn noise(scene: &Scene, claims: &Claims) -> String {
    let class = match scene.theory.noise_class {
        NoiseClass::MartingaleDifference => "The noise has no memory (class MD)",
        NoiseClass::Additive => "The noise has memory but does not depend on $θ$ (class AD)",
        NoiseClass::Multiplicative => "The noise has memory and depends on $θ$ (class MU)",
    };
    let effect = match (norm(&claims.limits.bias_memory) > 0.0, claims.has_bias()) {
        (_, false) if scene.theory.noise_class == NoiseClass::Multiplicative => {
            "yet here the average has no lasting bias"
        }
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
    let size = match (!scene.is_heavy()).then(|| scene.exact(Mode::Full).ok()).flatten() {
        Some(exact) => exact_error(scene, claims, exact.last()?.average.as_ref()?),
        None => error_of_runs(scene)?,
    };
    // The limits leave out all the variance of rows in passes, so they cannot say how the error will fall.
    let rho = claims.papers_rho().filter(|_| scene.passes().is_none() && size.is_finite);
    Some(format!("{}{}.", size.clause, rho.map_or(String::new(), |rho| format!("; {}", future(scene, claims, rho)))))
}

/// What is said of the final error.
struct Size {
    clause: String,
    is_finite: bool,
}

fn exact_error(scene: &Scene, claims: &Claims, exact: &Estimate) -> Size {
    if exact.is_lost() {
        return Size {
            clause: "The steps overshoot so far that rounding alone swamps the average".into(),
            is_finite: false,
        };
    }
    let leader = blow_up(scene, claims, exact).or_else(|| {
        Some(match shares::leader(scene, exact)? {
            Share::Start => "the start still dominates",
            Share::Bias => "bias dominates",
            Share::Variance => "variance dominates",
        })
    });
    let (n, mse) = (count(scene.horizon() as f64), short_from_log(exact.log10_mse));
    let clause = match leader {
        _ if exact.log10_mse == f64::INFINITY => format!("By step {n} it has overflowed"),
        Some(leader) => format!("At step {n} {leader} its mean squared error of {mse}"),
        None => format!("At step {n} its mean squared error is {mse}"),
    };
    Size { clause, is_finite: exact.log10_mse < f64::INFINITY }
}

/// Names the cause of an error that steps above the critical one have put far above the theory's.
fn blow_up(scene: &Scene, claims: &Claims, exact: &Estimate) -> Option<&'static str> {
    /// An error this many decades above the theory's has another cause; at a whole decade, rare paths are suspected.
    const INFLATED: f64 = 0.3;
    const FAR_INFLATED: f64 = 1.0;
    /// Rare paths outlast the steps that cause them, so they matter this far beyond the risky values of ρ.
    const RISKY_MARGIN: f64 = 0.1;
    let n = scene.horizon();
    let excess = exact.log10_mse - claims.formula(Claim::Mse, n);
    let is_risky = |rho: f64| critical::risky_span(scene).is_some_and(|[_, risky]| rho < risky + RISKY_MARGIN);
    if excess > INFLATED && critical::last_above(scene, scene.schedule()) == n {
        Some("instability dominates")
    } else {
        (excess > FAR_INFLATED && has_rare_paths(scene) && claims.papers_rho().is_some_and(is_risky))
            .then_some("rare paths dominate")
    }
}

/// Runs cannot tell what is left of the start from the rest, so no part is named.
fn error_of_runs(scene: &Scene) -> Option<Size> {
    let runs = scene.runs(scene.sampling()).ok()?;
    let average = runs.last()?.average.as_ref()?;
    let diverged = average.sample.as_ref()?.diverged;
    let (runs, n) = (runs_label(scene), count(scene.horizon() as f64));
    let clause = match diverged {
        0 => format!("Over {runs}, its mean squared error at step {n} is {}", short_from_log(average.log10_mse)),
        _ => format!("By step {n}, {} of {runs} diverged", count(diverged as f64)),
    };
    Some(Size { clause, is_finite: diverged == 0 })
}

/// For the paper's method: how the error will fall.
fn future(scene: &Scene, claims: &Claims, rho: f64) -> String {
    let schedule = scene.schedule();
    match rho {
        0.0 if claims.has_bias() => "with a constant step the bias never goes".into(),
        0.0 => "if the constant step is stable, it falls like $1/n$".into(),
        1.0 if scene.theory.sigma_alpha(schedule).is_none() => {
            let pace = match short(2.0 * scene.theory.slowest_rate() * schedule.at(1.0)).as_str() {
                "1" => "a little more slowly than $1/n$".into(),
                power => format!("only like $n^{{−{power}}}$"),
            };
            format!("$α_0$ is too small for $ρ = 1$, so it falls {pace}")
        }
        _ if claims.has_bias() && rho < 0.5 => format!("in the end it falls only like $n^{{−{}}}$", short(2.0 * rho)),
        _ => "in the end it falls like $1/n$".into(),
    }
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

/// Where the noise only adds to the field, every path grows alike.
fn has_rare_paths(scene: &Scene) -> bool {
    let is_continuous = matches!(scene.scenario.model.noise(), Some(Drawn::Continuous(_)));
    scene.theory.noise_class != NoiseClass::Additive && !is_continuous
}

fn rare_paths(scene: &Scene) -> Option<String> {
    let critical = scene.critical()?;
    let stretch = critical::in_words(&critical::stretches(scene, scene.schedule()), scene.horizon())?;
    let cause = if has_rare_paths(scene) {
        "There the mean square grows, often on paths too rare for any sample to meet: exact curves count them, while runs show the typical error."
    } else {
        "There each step overshoots, and the error grows."
    };
    Some(format!("The step is above the critical {} {stretch}. {cause}", short(critical)))
}
