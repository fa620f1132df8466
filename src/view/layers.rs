//! The parts that many plots share: axes, theory curves and notes.

pub use super::quantity::{Estimator, Quantity, Statistic, log};
pub use super::scene::Scene;
pub use crate::theory::claims::{Claim, Claims};

use super::quantity::{runs_label, setting_label};
use crate::exact::Mode;
use crate::input::number::short;
use crate::math::{evenly, insert_in_order, significant, trace};
use crate::noise::Order;
use crate::planner::sweep::Knob;
use crate::plot::{Axis, Hue, Plot, Series, Standing, Style};
use crate::theory::claims::{BIAS_PROVED_BELOW, is_papers_method};
use crate::theory::intervals::runs_to_resolve;

/// An empty plot against n: from the first step, or from the burn-in for an average.
pub fn plot_over_n(scene: &Scene, id: &str, title: &str, y: Axis, estimator: Estimator) -> Plot {
    let first = if estimator == Estimator::Iterate { 1 } else { scene.burn_in().max(1) };
    Plot::new(id, title, Axis::log("Step $n$").over(log(first), log(scene.horizon())), y)
}

pub fn knob_axis(knob: &Knob) -> Axis {
    let Knob { param, range: [low, high], .. } = *knob;
    let label =
        if param.symbol.is_empty() { param.label.into() } else { format!("{} ${}$", param.label, param.symbol) };
    if knob.is_log { Axis::log(&label) } else { Axis::linear(&label) }.over(low, high)
}

/// An empty plot against a setting, with its current value marked.
pub fn plot_over(knob: &Knob, id: &str, title: &str, y: Axis) -> Plot {
    let mut plot = Plot::new(id, title, knob_axis(knob), y);
    let place = knob.place(knob.current);
    plot.mark(place, place, setting_label(knob.param, knob.current));
    plot
}

/// A theory curve over the steps that `plot` spans.
pub fn theory_over_n(scene: &Scene, plot: &Plot, value: impl Fn(u64) -> f64) -> Vec<(f64, f64)> {
    /// The most of the window that is left out for being too short to be an average.
    const MOST_SKIPPED: u64 = 20;
    let burn_in = scene.burn_in();
    // A window shorter than the error's memory is no average yet, and its theory would only be a spike at N₀.
    let memory = 1.0 / (scene.theory.slowest_rate() * scene.schedule().at(burn_in.max(1) as f64));
    let settled = burn_in + (memory as u64).min((scene.horizon() - burn_in) / MOST_SKIPPED);
    // Only a plot of the iterate has the first step on its axis when the burn-in lies beyond it.
    let first = if plot.x.range[0] == 0.0 { 1 } else { settled };
    scene.setup.at.iter().filter(|&&n| n >= first).map(|&n| (log(n), value(n))).collect()
}

/// A theory curve along the scene's knob, between two places on it, from the claims at each value.
pub fn theory_over_knob(
    scene: &Scene,
    claims: &Claims,
    span: [f64; 2],
    value: impl Fn(&Claims) -> f64,
) -> Vec<(f64, f64)> {
    let knob = &scene.knob;
    // Other methods' claims must each be checked, which takes longer.
    let count = if claims.papers_rho().is_some() { 101 } else { 26 };
    let mut values: Vec<f64> = evenly(0.0, 1.0, count).map(|share| knob.at_share(share)).collect();
    let ends = span.into_iter().filter(|place| !knob.range.contains(place)).map(|place| knob.value(place));
    for value in ends.chain([knob.current]) {
        if !values.contains(&value) {
            insert_in_order(&mut values, value, |value| *value);
        }
    }
    // The round values at the ends of the knob may lie just outside it.
    let is_inside = |setting: &f64| span == knob.range || (span[0]..=span[1]).contains(&knob.place(*setting));
    let point = |setting| (knob.place(setting), claims_at(scene, claims, setting).map_or(f64::NAN, |at| value(&at)));
    values.into_iter().filter(is_inside).map(point).collect()
}

/// The claims at another value of the scene's knob.
pub fn claims_at<'a>(scene: &Scene, claims: &Claims<'a>, value: f64) -> Option<Claims<'a>> {
    Some(claims.under(scene.schedule().with(scene.knob.param, value).ok()?))
}

/// A formula at the horizon, this share of the way along the knob, whether or not it holds there. Axes are anchored to
/// such values, so that they stand still while the knob moves.
pub fn formula_along(scene: &Scene, claims: &Claims, claim: Claim, share: f64) -> f64 {
    claims_at(scene, claims, scene.knob.at_share(share)).map_or(f64::NAN, |at| at.formula(claim, scene.horizon()))
}

/// What backs a curve along the knob: what backs its middle, since ρ = 0 and ρ = 1 are only its ends.
pub fn standing_along(scene: &Scene, claims: &Claims, standing: impl Fn(&Claims) -> Standing) -> Standing {
    claims_at(scene, claims, scene.knob.at_share(0.5)).map_or(Standing::Derived, |middle| standing(&middle))
}

/// A theory curve, unless it holds nowhere. A note explains any gaps.
pub fn theory(scene: &Scene, label: &str, hue: Hue, standing: Standing, points: Vec<(f64, f64)>) -> Option<Series> {
    let is_papers = is_papers_method(scene.schedule(), &scene.setup);
    if !is_papers && points.iter().any(|(_, y)| y.is_nan()) {
        let papers = if scene.rule().is_plain() { "$α_0n^{−ρ}$ with a uniform average" } else { "the plain rule" };
        scene.note(format!("The paper’s theorems are about {papers}. For this method, theory is drawn only where the start has faded, the step is small, and the step and the weights change slowly enough for the error to keep up."));
    }
    let has_line = points.windows(2).any(|pair| pair.iter().all(|(_, y)| !y.is_nan()));
    (is_papers || has_line).then(|| Series::theory(label, hue, standing, points))
}

/// A claim over the steps that `plot` spans.
pub fn claim_over_n(
    scene: &Scene,
    claims: &Claims,
    plot: &Plot,
    claim: Claim,
    label: &str,
    hue: Hue,
) -> Option<Series> {
    let points = has_curve(scene, claim).then(|| theory_over_n(scene, plot, |n| claims.at(claim, n)))?;
    theory(scene, label, hue, claims.standing(claim), points)
}

/// Rows in passes have no variance in the limit. In the file's order, the iterate's error also repeats with each pass.
pub fn has_curve(scene: &Scene, claim: Claim) -> bool {
    match claim {
        Claim::Variance | Claim::IterateVariance => scene.passes().is_none(),
        Claim::IterateBias => scene.passes() != Some(Order::Cyclic),
        Claim::Bias | Claim::Mse => true,
    }
}

/// The average's bias over the steps that `plot` spans, if the theory gives it any.
pub fn bias_theory_over_n(scene: &Scene, claims: &Claims, plot: &Plot) -> Option<Series> {
    let label = format!("Theory {}", claims.bias_equation());
    claims.has_bias().then(|| claim_over_n(scene, claims, plot, Claim::Bias, &label, Hue::Bias))?
}

/// The final bias along the knob, dotted from where the paper's proof ends.
pub fn add_bias_theory(plot: &mut Plot, scene: &Scene, claims: &Claims) {
    let standing = standing_along(scene, claims, |claims| claims.standing(Claim::Bias));
    let [low, high] = scene.knob.range;
    let split = if standing == Standing::Proved { BIAS_PROVED_BELOW } else { high };
    let curve = |span| theory_over_knob(scene, claims, span, |claims| claims.at(Claim::Bias, scene.horizon()));
    let label = if scene.is_linear() { "Theory (28b)" } else { "Theory (28b) with curvature" };
    plot.add(theory(scene, label, Hue::Bias, standing, curve([low, split])));
    if split < high {
        let beyond = Series::theory("$ρ ≥ 2/3$", Hue::Bias, Standing::Outside, curve([split, high]));
        plot.add(beyond.with_id("beyond").styled(Style::Dotted));
    }
}

/// log₁₀ of tr Σᴾᴿ, under a rule that has no limits of its own. It is then drawn as something to measure against.
pub fn yardstick(scene: &Scene) -> Option<f64> {
    let optimum = trace(scene.theory.optimal_covariance().ok()?).log10();
    (!scene.rule().is_linear() && optimum.is_finite()).then_some(optimum)
}

/// The yardstick as a curve.
pub fn yardstick_curve(scene: &Scene, label: &str, points: Vec<(f64, f64)>) -> Series {
    scene.note("The optimum is drawn as a yardstick: it is what the best method reaches in a long run, and no prediction for this rule.");
    Series::new("optimum", label, Style::Dashed, Hue::Neutral, points)
}

/// For a view whose heading states a result, under a rule that has no limits.
pub fn note_heading_may_fail(scene: &Scene) {
    if !scene.rule().is_linear() {
        scene.note("What the line above the plots says is true of the plain rule. Under this one it need not be.");
    }
}

/// Where the runs cannot tell the average's bias from zero, says how many could.
pub fn note_resolution(scene: &Scene, claims: Option<&Claims>) {
    /// Variance that is this many decades above the theory's sits on rare paths, and does not hinder a sample.
    const RARE: f64 = 2.0;
    if !scene.rule().is_linear() {
        return note_sampling_noise(scene).unwrap_or_default();
    }
    let n = scene.horizon();
    let exact = scene.exact(Mode::Full).ok();
    let exact = exact.as_ref().and_then(|exact| exact.last()?.average.as_ref());
    let exact = exact.map(|average| [average.log10_bias, average.log10_variance]);
    let is_usual =
        |[_, variance]: &[f64; 2]| claims.is_none_or(|claims| *variance <= claims.formula(Claim::Variance, n) + RARE);
    let predicted = || claims.map(|claims| [Claim::Bias, Claim::Variance].map(|claim| claims.at(claim, n)));
    let exact = exact.filter(is_usual);
    let Some([bias, variance]) = exact.or_else(predicted) else { return };
    let needed = runs_to_resolve(bias, variance);
    if bias == f64::NEG_INFINITY && exact.is_none() {
        // The theory leaves out what remains of the start, so the runs must speak for themselves.
        note_sampling_noise(scene);
    } else if bias == f64::NEG_INFINITY {
        scene.note("The bias is zero here, to rounding, so a simulated bias is only sampling noise.");
    } else if needed > scene.scenario.runs() as f64 && needed.is_finite() {
        let bias = short(10f64.powf(bias));
        let needed = short(significant(needed, 2));
        scene.note(format!("With these settings the bias of {bias} is too small for {} to tell from zero; that would take about {needed} runs.", runs_label(scene)));
    }
}

/// Where there are no error bars to show it, says that a simulated bias may be chance.
fn note_sampling_noise(scene: &Scene) -> Option<()> {
    let runs = scene.runs(scene.sampling()).ok()?;
    let average = runs.last()?.average.as_ref()?;
    if runs_to_resolve(average.log10_bias, average.log10_variance) > scene.scenario.runs() as f64 {
        scene.note("With these settings the final average’s simulated bias is within two standard errors of zero, so it may be only sampling noise.");
    }
    Some(())
}

/// The log of the size of the sampling noise in a simulated bias of the average.
pub fn noise_floor(scene: &Scene, claims: &Claims) -> f64 {
    (claims.formula(Claim::Variance, scene.horizon()) - log(scene.scenario.runs() as u64)) / 2.0
}

/// Says what "steps averaged" means where the weights are unequal.
pub fn note_weights(scene: &Scene) {
    if !scene.setup.average.is_uniform() {
        let length = short(significant(scene.setup.average.effective_length(scene.horizon()), 3));
        scene.note(format!("With unequal weights, the steps averaged are counted as $w = (Σw_k)^2/Σw_k^2$, here {length}: a uniform average of that many would be as good."));
    }
}
