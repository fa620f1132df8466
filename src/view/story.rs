//! A few plain sentences on what is happening, computed from the model.

use super::claims::Claims;
use super::layers::risky_below;
use super::study::Study;
use crate::exact::Mode;
use crate::experiment::Estimate;
use crate::input::number::{count, short, short_from_log};
use crate::math::{norm, trace};
use crate::theory::NoiseClass;

pub fn tell(study: &Study) -> Vec<String> {
    match Claims::of(study) {
        Some(claims) => [format!("{} {}", noise(study, claims), outlook(study, claims))]
            .into_iter()
            .chain(rare_paths(study))
            .collect(),
        None => study.theory.limits.as_ref().err().into_iter().cloned().collect(),
    }
}

fn noise(study: &Study, claims: Claims) -> String {
    let class = match study.theory.noise_class {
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

/// What dominates the average's error at the horizon, and how it will fall.
fn outlook(study: &Study, claims: Claims) -> String {
    let (n, rho) = (study.horizon(), study.steps.rho);
    if trace(&claims.limits.sigma_pr) == 0.0 && !claims.has_bias() {
        return "At $θ^*$ its sums stay bounded, so the optimal covariance is zero and the error can fall faster than $1/n$.".into();
    }
    let exact = (study.is_linear() && !study.is_heavy()).then(|| study.exact(Mode::Full)).flatten();
    let exact = exact.as_ref().and_then(|exact| exact.last()?.average.as_ref());
    if exact.is_some_and(Estimate::is_lost) {
        return "The steps overshoot so far that rounding alone swamps the average.".into();
    }
    let (bias, mse) = exact.map_or((claims.bias(n), claims.mse(n)), |exact| (exact.log10_bias, exact.log10_mse));
    let (rate, burn_in) = (study.theory.slowest_rate(), study.setup.average.burn_in);

    let lingers = (rate * study.schedule().sum(burn_in, n)).max(1.0).recip();
    let start = study.setup.start_mse(&study.theory.theta_star)
        * ((-rate * study.schedule().sum(1, burn_in)).exp() * lingers).powi(2);
    let inflated = mse > claims.mse(n) + 0.3;
    let leader = if inflated && study.critical().is_some_and(|critical| study.steps.at(n as f64) > critical) {
        "instability dominates"
    } else if risky_below(study).is_some_and(|risky| rho < risky + 0.1) && mse > claims.mse(n) + 1.0 {
        "rare paths dominate"
    } else if start.log10() > claims.mse(n) || inflated && rate * study.schedule().sum(1, burn_in) < 12.0 {
        "the start still dominates"
    } else if 2.0 * bias > mse - 2f64.log10() {
        "bias dominates"
    } else {
        "variance dominates"
    };
    let future = match rho {
        0.0 if claims.has_bias() => "with a constant step the bias never goes".into(),
        0.0 => "if the constant step is stable, it falls like $1/n$".into(),
        1.0 if study.theory.sigma_alpha(&study.schedule()).is_none() => format!(
            "$α_0$ is too small for $ρ = 1$, so it falls only like $n^{{−{}}}$",
            short(2.0 * rate * study.steps.alpha0)
        ),
        _ if claims.has_bias() && rho < 0.5 => format!("in the end it falls only like $n^{{−{}}}$", short(2.0 * rho)),
        _ => "in the end it falls like $1/n$".into(),
    };
    let size = match exact {
        Some(_) => format!(" of {}", short_from_log(mse)),
        None if start.log10() > mse - 1.0 => String::new(),
        None => format!(", which theory puts at {}", short_from_log(mse)),
    };
    format!("At step {} {leader} its mean squared error{size}; {future}.", count(n as f64))
}

fn rare_paths(study: &Study) -> Option<String> {
    let critical = study.critical().filter(|&critical| study.steps.alpha0 > critical)?;
    let until = study.steps.falls_to(critical);
    let stretch = if until >= study.horizon() as f64 {
        "for the whole run".into()
    } else {
        format!("until step {}", short(until.ceil()))
    };
    let cause = if study.theory.noise_class == NoiseClass::Additive {
        "There each step overshoots, and the error grows."
    } else {
        "There the mean square grows, often on paths too rare for any sample to meet: exact curves count them, while runs show the typical error."
    };
    Some(format!("The step is above the critical {} {stretch}. {cause}", short(critical)))
}
