//! The paper's Figs. 1 and 2.

use crate::exact::Mode;
use crate::math::{norm, trace};
use crate::method::rule::Divisor;
use crate::method::schedule::PowerLaw;
use crate::model;
use crate::noise::Order;
use crate::plot::{Axis, Hue, Plot, Series, Style};
use crate::theory::claims::{is_papers_steps, standing_of_steps};
use crate::view::critical;
use crate::view::layers::{Estimator::*, Statistic::*, *};
use crate::view::{Panel, View, quantity::typical};

pub static VIEW: View = View {
    id: "overview",
    title: "Overview",
    about: "How the final average depends on the steps, and how the error falls with and without averaging, as in the paper’s Figs. 1 and 2.",
    controls: &[],
    needs_root: true,
    render,
};

fn render(scene: &Scene) -> Vec<Panel> {
    note_resolution(scene, scene.claims().as_ref());
    vec![
        final_bias(scene).into(),
        final_variance(scene).into(),
        iterate_error(scene).into(),
        average_error(scene).into(),
    ]
}

pub(super) fn final_bias(scene: &Scene) -> Plot {
    let mut plot = plot_over(&scene.knob, "bias", "Bias of the final average", Axis::log("$‖E[θ^{PR}] − θ^*‖$"));
    let mut anchors = Vec::new();
    if let Some(claims) = &scene.claims() {
        if claims.has_bias() {
            add_bias_theory(&mut plot, scene, claims);
        }
        let floor = noise_floor(scene, claims);
        anchors.extend([floor - 0.5, floor + 1.0]);
        anchors.extend([0.0, 1.0].map(|end| formula_along(scene, claims, Claim::Bias, end)));
    }
    plot.series.extend(Quantity(Average, Bias).along_knob(scene));
    plot.fit(&anchors, [0.5, 0.5])
}

pub(super) fn final_variance(scene: &Scene) -> Plot {
    let n = scene.horizon();
    let claims = scene.claims();
    let window = claims.as_ref().map_or(scene.setup.average.effective_length(n), |claims| claims.window(n));
    let title = "Variance of the final average × steps averaged";
    if scene.passes() == Some(Order::Cyclic) && scene.setup.spread == 0.0 {
        let why = "Every run takes the same rows from the same start, so there is no variance: all the error is bias.";
        return Plot::excused("variance", title, why);
    }
    let mut plot = plot_over(&scene.knob, "variance", title, Axis::log("$w\\,tr\\,Cov(θ^{PR})$"));
    critical::mark_risky(&mut plot, scene);
    note_weights(scene);
    let mut anchors = Vec::new();
    if let Some(claims) = claims.as_ref().filter(|_| has_curve(scene, Claim::Variance)) {
        let optimum = trace(&claims.limits.sigma_pr).log10();
        let level = |claims: &Claims| if claims.holds(Claim::Variance, n) { optimum } else { f64::NAN };
        let curve = theory_over_knob(scene, claims, scene.knob.range, level);
        let standing = standing_along(scene, claims, |claims| claims.standing(Claim::Variance));
        plot.add(theory(scene, "Optimum $tr\\,Σ^{PR}$ (27)", Hue::Variance, standing, curve));
        anchors.extend([optimum - 0.2, optimum + 0.4]);
    }
    if let Some(optimum) = yardstick(scene) {
        plot.add(yardstick_curve(
            scene,
            "Optimum $tr\\,Σ^{PR}$",
            scene.knob.range.map(|place| (place, optimum)).into(),
        ));
        anchors.extend([optimum - 0.2, optimum + 0.4]);
    }
    let scaled = |series: Series| series.relative_to(|_| -window.log10());
    plot.series.extend(Quantity(Average, Variance).along_knob(scene).map(scaled));
    plot.fit(&anchors, [2.0, 1.5])
}

fn iterate_error(scene: &Scene) -> Plot {
    let mut plot =
        plot_over_n(scene, "iterate", "Mean squared error without averaging", Axis::log("$E‖θ_n − θ^*‖^2$"), Iterate);
    critical::mark_steps(&mut plot, scene);
    let mut anchors = Vec::new();
    if let Some(claims) = &scene.claims() {
        if scene.theory.sigma_alpha(scene.schedule()).is_some() {
            plot.add(claim_over_n(scene, claims, &plot, Claim::IterateVariance, "$α_n\\,tr\\,Σ_α$ (7)", Hue::Iterate));
        } else {
            scene.note("At $ρ = 1$ with so small an $α_0$, $Cov(θ_n)/α_n$ has no limit: the error falls more slowly than $1/n$.");
        }
        let spread = (scene.setup.spread.powi(2) * scene.theory.theta_star.len() as f64).log10();
        match scene.schedule().power_law() {
            // These span every ρ, so that the axis holds still while that slider moves.
            Some(PowerLaw { alpha0, .. }) => {
                let start = (alpha0 * trace(&claims.limits.sigma_alpha)).log10();
                anchors.extend([start - 0.9 * log(scene.horizon()), start.max(spread)]);
                anchors.extend(add_papers_bound(&mut plot, scene, alpha0));
            }
            None => anchors.extend([spread, claims.formula(Claim::Variance, scene.horizon())]),
        }
    }
    // Dividing by the slope, with steps of 1/n, reaches the optimum without averaging.
    if let Some(optimum) = yardstick(scene).filter(|_| scene.rule().divisor().is_slope()) {
        let curve = theory_over_n(scene, &plot, |n| optimum - log(n));
        plot.add(yardstick_curve(scene, "Optimum $tr\\,Σ^{PR}/n$", curve));
    }
    add_errors(&mut plot, scene, Iterate, 1);
    plot.fit(&anchors, [1.0, 1.0])
}

/// The bound (21b): 520α₀(‖θ*‖ + 1)²(ln(n/α₀) + 1)αₙ. Appendix G works out its constants for the paper's model alone.
/// Returns its greatest final value over ρ.
fn add_papers_bound(plot: &mut Plot, scene: &Scene, alpha0: f64) -> Option<f64> {
    if scene.scenario.spec.id != model::MODELS[0].id || !is_papers_steps(scene.schedule(), scene.rule()) {
        return None;
    }
    let constant = 520.0 * alpha0 * (norm(&scene.theory.theta_star) + 1.0).powi(2);
    let bound = |n: u64, alpha: f64| (constant * ((n as f64 / alpha0).ln() + 1.0) * alpha).log10();
    let curve = theory_over_n(scene, plot, |n| bound(n, scene.schedule().at(n as f64)));
    let standing = standing_of_steps(&scene.theory, scene.schedule());
    plot.add(Series::theory("Bound (21b)", Hue::Neutral, standing, curve).with_id("bound").styled(Style::ShortDashed));
    Some(bound(scene.horizon(), alpha0))
}

fn average_error(scene: &Scene) -> Plot {
    let mut plot =
        plot_over_n(scene, "average", "Mean squared error with averaging", Axis::log("$E‖θ_n^{PR} − θ^*‖^2$"), Average);
    critical::mark_steps(&mut plot, scene);
    let mut anchors = Vec::new();
    if let Some(claims) = &scene.claims() {
        plot.add(claim_over_n(scene, claims, &plot, Claim::Mse, "Theory (12)", Hue::Average));
        let variance = claims.formula(Claim::Variance, scene.horizon());
        // Rows that come in passes leave no variance in the limit.
        let floor = if variance.is_finite() { variance } else { claims.formula(Claim::Mse, scene.horizon()) };
        anchors.extend([floor - 0.3, floor + 2.0]);
        if claims.papers_rho().is_some() {
            let curve = theory_over_n(scene, &plot, |n| claims.mse_bound(n));
            let bound = Series::theory("Bound (29b)", Hue::Neutral, claims.standing(Claim::Variance), curve);
            plot.add(has_curve(scene, Claim::Variance).then(|| bound.with_id("bound").styled(Style::ShortDashed)));
            anchors.push(formula_along(scene, claims, Claim::Mse, 0.0));
        }
    }
    if let Some(optimum) = yardstick(scene) {
        let curve = theory_over_n(scene, &plot, |n| optimum - log(n));
        plot.add(yardstick_curve(scene, "Optimum $tr\\,Σ^{PR}/n$", curve));
    }
    add_errors(&mut plot, scene, Average, scene.burn_in());
    plot.fit(&anchors, if scene.schedule().power_law().is_some() { [1.0, 1.0] } else { [1.0, 3.0] })
}

/// Adds the typical, the exact and the simulated squared error to a plot that starts at step `first`.
fn add_errors(plot: &mut Plot, scene: &Scene, estimator: Estimator, first: u64) {
    /// Fewer steps than this above the critical one leave no lasting mark on the mean.
    const HARMLESS_STEPS: u64 = 300;
    // The typical error is on show by itself where the mean is misleading for much of the plot.
    let is_misleading = critical::last_above(scene, scene.schedule()) >= HARMLESS_STEPS.max(first / 4)
        || scene.rule().divisor() == Divisor::SampledSlope;
    plot.add(typical(scene, estimator).map(|series| if is_misleading { series } else { series.hidden() }));
    plot.add(Quantity(estimator, Mse).exact(scene, Mode::Full));
    plot.add(Quantity(estimator, Mse).simulated(scene, scene.sampling()));
}
