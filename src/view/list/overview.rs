//! The paper's Figs. 1 and 2.

use crate::exact::Mode;
use crate::math::{norm, trace};
use crate::plot::{Axis, Hue, Plot, Series, Standing, Style};
use crate::view::claims::Claims;
use crate::view::layers::{Estimator::*, Statistic::*, *};
use crate::view::steps::Steps;
use crate::view::{Panel, View, quantity::typical, study::Study};

pub static VIEW: View = View {
    id: "overview",
    title: "Overview",
    about: "How the final average depends on $ρ$, and how the error falls with and without averaging, as in the paper’s Figs. 1 and 2.",
    controls: &[],
    needs_root: true,
    render,
};

fn render(study: &Study) -> Vec<Panel> {
    note_resolution(study, Claims::of(study), study.exact(Mode::Full).as_ref());
    vec![
        final_bias(study).into(),
        final_variance(study).into(),
        iterate_error(study).into(),
        average_error(study).into(),
    ]
}

pub(super) fn final_bias(study: &Study) -> Plot {
    let (quantity, claims, n) = (Quantity(Average, Bias), Claims::of(study), study.horizon());
    let mut plot = plot_over_rho(study, "bias", "Bias of the final average", Axis::log("$‖E[θ^{PR}] − θ^*‖$"));
    if let Some(claims) = claims.filter(Claims::has_bias) {
        add_bias_theory(&mut plot, study, claims, |claims| claims.bias(n));
    }
    plot.add(quantity.exact_over_rho(study, &study.exact_over_rho()));
    plot.add(quantity.simulated_over_rho(study, &study.runs_over_rho(study.sampling())));
    let anchors = claims.map(|claims| {
        let floor = noise_floor(study, claims);
        [floor - 0.5, floor + 1.0, claims.at_rho(0.0).bias(n), claims.at_rho(1.0).bias(n)]
    });
    plot.fit(anchors.as_ref().map_or(&[], |anchors| anchors), [0.5, 0.5])
}

pub(super) fn final_variance(study: &Study) -> Plot {
    let (quantity, claims, n) = (Quantity(Average, Variance), Claims::of(study), study.horizon());
    let window =
        claims.map_or(crate::math::steps::window(study.setup.average.burn_in, n), |claims| claims.window(n)).log10();
    let mut plot = plot_over_rho(
        study,
        "variance",
        "Variance of the final average × steps averaged",
        Axis::log("$w\\,tr\\,Cov(θ^{PR})$"),
    );
    mark_risky_rhos(&mut plot, study);
    let optimum = claims.map(|claims| trace(&claims.limits.sigma_pr).log10());
    if let (Some(claims), Some(optimum)) = (claims, optimum) {
        let curve = theory_over_rho(study, [0.0, 1.0], |_| optimum);
        plot.add(Series::theory("Optimum $tr\\,Σ^{PR}$ (27)", Hue::Variance, claims.at_rho(0.5).of_variance(), curve));
    }
    plot.add(quantity.exact_over_rho(study, &study.exact_over_rho()).map(|series| series.relative_to(|_| -window)));
    plot.add(quantity.simulated_over_rho(study, &study.runs_over_rho(study.sampling())).relative_to(|_| -window));
    plot.fit(&optimum.map_or(vec![], |optimum| vec![optimum - 0.2, optimum + 0.4]), [2.0, 1.5])
}

fn iterate_error(study: &Study) -> Plot {
    let (quantity, claims, runs) = (Quantity(Iterate, Mse), Claims::of(study), study.runs(study.sampling()));
    let mut plot =
        plot_over_n(study, "iterate", "Mean squared error without averaging", Axis::log("$E‖θ_n − θ^*‖^2$"), Iterate);
    mark_critical_steps(&mut plot, study);
    let mut anchors = Vec::new();
    if let Some(claims) = claims {
        let Steps { alpha0, .. } = study.steps;
        let level = |n: u64, sigma| (study.steps.at(n as f64) * trace(sigma)).log10();
        match study.theory.sigma_alpha(&study.schedule()) {
            Some(sigma) => {
                let curve = theory_over_n(study, &plot, |n| level(n, &sigma));
                plot.add(Series::theory("$α_n\\,tr\\,Σ_α$ (7)", Hue::Iterate, Standing::Derived, curve));
            }
            None => study.note("At $ρ = 1$ with so small an $α_0$, $Cov(θ_n)/α_n$ has no limit: the error falls more slowly than $1/n$."),
        }
        // These span every ρ, so that the axis holds still while that slider moves.
        let start = (alpha0 * trace(&claims.limits.sigma_alpha)).log10();
        anchors.extend([
            start - 0.9 * log(study.horizon()),
            start.max((study.setup.spread.powi(2) * study.theory.theta_star.len() as f64).log10()),
        ]);
        // Appendix G works out the constants of this bound for the paper's model alone.
        if study.scenario.spec.id == "paper" {
            let constant = 520.0 * alpha0 * (norm(&study.theory.theta_star) + 1.0).powi(2);
            let bound =
                |n: u64, steps: Steps| (constant * ((n as f64 / alpha0).ln() + 1.0) * steps.at(n as f64)).log10();
            let curve = theory_over_n(study, &plot, |n| bound(n, study.steps));
            plot.add(
                Series::theory("Bound (21b)", Hue::Neutral, claims.general(), curve)
                    .with_id("bound")
                    .styled(Style::ShortDashed),
            );
            anchors.push(bound(study.horizon(), Steps { alpha0, rho: 0.0 }));
        }
    }
    plot.add(typical(Iterate, runs.as_ref()).map(|series| unless_misleading(series, study, 1)));
    plot.add(quantity.exact(study.exact(Mode::Full).as_ref()));
    plot.add(quantity.simulated(study, runs.as_ref()));
    plot.fit(&anchors, [1.0, 1.0])
}

fn average_error(study: &Study) -> Plot {
    let (quantity, claims, runs) = (Quantity(Average, Mse), Claims::of(study), study.runs(study.sampling()));
    let mut plot =
        plot_over_n(study, "average", "Mean squared error with averaging", Axis::log("$E‖θ_n^{PR} − θ^*‖^2$"), Average);
    mark_critical_steps(&mut plot, study);
    let mut anchors = Vec::new();
    if let Some(claims) = claims {
        let (bound, split) =
            (theory_over_n(study, &plot, |n| claims.mse_bound(n)), theory_over_n(study, &plot, |n| claims.mse(n)));
        plot.add(Series::theory("Theory (12)", Hue::Average, claims.of_mse(), split));
        plot.add(
            Series::theory("Bound (29b)", Hue::Neutral, claims.of_variance(), bound)
                .with_id("bound")
                .styled(Style::ShortDashed),
        );
        anchors.extend([
            claims.variance(study.horizon()) - 0.3,
            claims.variance(study.horizon()) + 2.0,
            claims.at_rho(0.0).mse(study.horizon()),
        ]);
    }
    plot.add(
        typical(Average, runs.as_ref()).map(|series| unless_misleading(series, study, study.setup.average.burn_in)),
    );
    plot.add(quantity.exact(study.exact(Mode::Full).as_ref()));
    plot.add(quantity.simulated(study, runs.as_ref()));
    plot.fit(&anchors, [1.0, 1.0])
}

/// The typical error is on show by itself where the mean is misleading for much of the plot that starts at `first`.
fn unless_misleading(series: Series, study: &Study, first: u64) -> Series {
    let misleading =
        study.critical().is_some_and(|critical| study.steps.falls_to(critical) > (first as f64 / 4.0).max(300.0));
    if misleading { series } else { series.hidden() }
}
