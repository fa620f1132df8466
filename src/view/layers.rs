//! The parts that many plots share: axes, theory curves, shaded stretches and notes.

pub use super::quantity::{Estimator, Quantity, Statistic};

use super::claims::{BIAS_PROVED_BELOW, Claims};
use super::quantity::runs_label;
use super::study::{Answers, Study};
use crate::input::number::short;
use crate::math::{evenly, steps::log_spaced};
use crate::plot::{Axis, Hue, Plot, Series, Standing, Style};
use crate::theory::intervals::runs_to_resolve;

pub fn log(n: u64) -> f64 {
    (n as f64).log10()
}

/// An empty plot against n: from the first step, or from the burn-in for an average.
pub fn plot_over_n(study: &Study, id: &str, title: &str, y: Axis, estimator: Estimator) -> Plot {
    let first = if estimator == Estimator::Iterate { 1 } else { study.setup.average.burn_in.max(1) };
    Plot::new(id, title, Axis::log("Step $n$").over(log(first), log(study.horizon())), y)
}

/// An empty plot against ρ, with the slider's value marked.
pub fn plot_over_rho(study: &Study, id: &str, title: &str, y: Axis) -> Plot {
    let mut plot = Plot::new(id, title, Axis::linear("Step-size decay $ρ$"), y);
    plot.mark(study.steps.rho, study.steps.rho, format!("$ρ = {}$", short(study.steps.rho)));
    plot
}

/// A theory curve over the steps that `plot` spans.
pub fn theory_over_n(study: &Study, plot: &Plot, value: impl Fn(u64) -> f64) -> Vec<(f64, f64)> {
    let steps = log_spaced(8, study.setup.average.burn_in, study.horizon()).into_iter();
    // A window shorter than the error's memory is no average yet, and its theory would only be a spike at N₀.
    let memory = 1.0 / (study.theory.slowest_rate() * study.steps.at(study.setup.average.burn_in as f64));
    let settled =
        study.setup.average.burn_in + (memory as u64).min((study.horizon() - study.setup.average.burn_in) / 20);
    // Only a plot of the iterate has the first step on its axis when the burn-in lies beyond it.
    let first = if plot.x.range[0] == 0.0 { 1 } else { settled };
    steps.filter(|&n| n >= first).map(|n| (log(n), value(n))).collect()
}

/// A theory curve over ρ, through the same values as the exact curve and the simulations.
pub fn theory_over_rho(study: &Study, span: [f64; 2], value: impl Fn(f64) -> f64) -> Vec<(f64, f64)> {
    let mut rhos: Vec<f64> = evenly(0.0, 100.0, 101).map(|hundredths| hundredths.round() / 100.0).collect();
    for rho in [study.steps.rho, span[0], span[1]] {
        if !rhos.contains(&rho) {
            rhos.insert(rhos.partition_point(|known| *known < rho), rho);
        }
    }
    rhos.into_iter().filter(|rho| (span[0]..=span[1]).contains(rho)).map(|rho| (rho, value(rho))).collect()
}

/// The average's bias over the steps that `plot` spans, if the theory gives it any.
pub fn bias_theory_over_n(study: &Study, claims: Claims, plot: &Plot) -> Option<Series> {
    let (label, curve) = (format!("Theory {}", claims.bias_equation()), theory_over_n(study, plot, |n| claims.bias(n)));
    claims.has_bias().then(|| Series::theory(&label, Hue::Bias, claims.of_bias(), curve))
}

/// A bias formula over ρ, dotted from where the paper's proof ends.
pub fn add_bias_theory(plot: &mut Plot, study: &Study, claims: Claims, value: impl Fn(Claims) -> f64) {
    let standing = claims.at_rho(0.5).of_bias();
    let split = if standing == Standing::Proved { BIAS_PROVED_BELOW } else { 1.0 };
    let curve = |span| theory_over_rho(study, span, |rho| value(claims.at_rho(rho)));
    let label = if standing == Standing::Derived { "Theory (28b) with curvature" } else { "Theory (28b)" };
    plot.add(Series::theory(label, Hue::Bias, standing, curve([0.0, split])));
    if split < 1.0 {
        let beyond = Series::theory("$ρ ≥ 2/3$", Hue::Bias, Standing::Outside, curve([split, 1.0]));
        plot.add(beyond.with_id("beyond").styled(Style::Dotted));
    }
}

/// Shades the steps at which the step size is above the critical one.
pub fn mark_critical_steps(plot: &mut Plot, study: &Study) {
    if let Some(critical) = study.critical().filter(|&critical| study.steps.alpha0 > critical) {
        plot.mark(
            0.0,
            study.steps.falls_to(critical).log10().min(10.0),
            format!("$α_n$ above critical {}", short(critical)),
        );
    }
}

/// The ρ below which the step is still above the critical one when averaging begins.
pub fn risky_below(study: &Study) -> Option<f64> {
    let excess = study.steps.alpha0 / study.critical()?;
    (excess > 1.0).then(|| (excess.ln() / (study.setup.average.burn_in.max(1) as f64).ln()).min(1.0))
}

pub fn mark_risky_rhos(plot: &mut Plot, study: &Study) {
    if let Some(rho) = risky_below(study) {
        plot.mark(0.0, rho, "Above critical at $N_0$");
    }
}

/// Where the runs cannot tell the average's bias from zero, says how many could.
pub fn note_resolution(study: &Study, claims: Option<Claims>, exact: Option<&Answers>) {
    let exact = exact
        .and_then(Answers::last)
        .and_then(|row| row.average.as_ref())
        .map(|average| (average.log10_bias, average.log10_variance));
    // Variance that sits on rare paths does not stand in the way of a sample.
    let exact =
        exact.filter(|(_, variance)| claims.is_none_or(|claims| *variance < claims.variance(study.horizon()) + 2.0));
    let Some((bias, variance)) =
        exact.or(claims.map(|claims| (claims.bias(study.horizon()), claims.variance(study.horizon()))))
    else {
        return;
    };
    let needed = runs_to_resolve(bias, variance);
    if bias == f64::NEG_INFINITY {
        study.note("The bias is zero here, to rounding or to first order in the step, so a simulated bias is only sampling noise.");
    } else if needed > study.scenario.runs() as f64 && needed.is_finite() {
        let (bias, needed) = (short(10f64.powf(bias)), short(crate::math::significant(needed, 2)));
        study.note(format!("At this $ρ$ the bias of {bias} is too small for {} to tell from zero; that would take about {needed} runs.", runs_label(study)));
    }
}

/// The log of the size of the sampling noise in a simulated bias of the average.
pub fn noise_floor(study: &Study, claims: Claims) -> f64 {
    (claims.variance(study.horizon()) - log(study.scenario.runs() as u64)) / 2.0
}
