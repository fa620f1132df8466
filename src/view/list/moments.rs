//! The moment bounds (14), and fitted rates beside (13).

use crate::exact::Mode;
use crate::experiment::POWERS;
use crate::experiment::Row;
use crate::math::statistics::slope;
use crate::math::steps::window;
use crate::math::{Rows, from_rows};
use crate::planner::study::Answers;
use crate::plot::{Axis, Hue, Plot, Series, Standing, Style};
use crate::theory::claims::standing_of_steps;
use crate::view::critical;
use crate::view::display::POWER;
use crate::view::layers::{Estimator::*, Statistic::*, *};
use crate::view::quantity::{exact_sweep, simulated_sweep};
use crate::view::{Panel, View};

pub static VIEW: View = View {
    id: "moments",
    title: "Moments",
    about: "Every moment of the error stays within a constant times $α_n^{p/2}$, and the average’s MSE falls like the larger of $α_n^2$ and $1/n$.",
    controls: &[&POWER],
    needs_root: true,
    render,
};

fn render(scene: &Scene) -> Vec<Panel> {
    note_heading_may_fail(scene);
    vec![scaled_moment(scene).into(), rates(scene).into()]
}

/// E‖X‖ᵖ for X ~ N(0, Σ) and even p, from the cumulants 2ᵏ⁻¹(k − 1)! tr Σᵏ of ‖X‖².
fn normal_moment(sigma: &Rows, power: u32) -> f64 {
    let sigma = from_rows(sigma) * 2.0;
    let traces: Vec<f64> = std::iter::successors(Some(sigma.clone()), |product| Some(product * &sigma))
        .take(4)
        .map(|product| product.trace())
        .collect();
    let mut scaled = vec![1.0];
    for order in 1..=power as usize / 2 {
        scaled.push(
            traces.iter().zip(scaled.iter().rev()).map(|(trace, lower)| trace * lower).sum::<f64>()
                / (2 * order) as f64,
        );
    }
    scaled[power as usize / 2] * (1..=power / 2).product::<u32>() as f64
}

fn scaled_moment(scene: &Scene) -> Plot {
    let index = POWERS.iter().position(|power| power.to_string() == scene.scenario.values.text(&POWER)).unwrap_or(0);
    let power = POWERS[index];
    let quantity = Quantity(Iterate, Mse);
    let label =
        format!("$E‖θ_n − θ^*‖^{power}/α_n{}$", if power == 2 { String::new() } else { format!("^{}", power / 2) });
    let mut plot = plot_over_n(
        scene,
        "moment",
        &format!("Moment {power} of the error, scaled as in (14)"),
        Axis::log(&label),
        Iterate,
    );
    critical::mark_steps(&mut plot, scene);
    // Where the step is zero there is no ratio to it.
    let step = |x: f64| Some(scene.schedule().at(10f64.powf(x).round())).filter(|&alpha| alpha > 0.0);
    let scale = |x: f64| step(x).map_or(f64::NAN, |alpha| f64::from(power) / 2.0 * alpha.log10());
    if let Some((claims, sigma)) = scene.claims().zip(scene.theory.sigma_alpha(scene.schedule())) {
        let limit = normal_moment(&sigma, power).log10();
        let curve =
            theory_over_n(scene, &plot, |n| if claims.holds(Claim::IterateVariance, n) { limit } else { f64::NAN });
        plot.add(theory(scene, "Normal limit (7)", Hue::Iterate, Standing::Derived, curve));
    }
    let mut simulated = quantity.simulated(scene, scene.sampling());
    if power == 2 {
        plot.add(quantity.exact(scene, Mode::Full).map(|series| series.relative_to(scale)));
    } else if let (Some(series), Ok(runs)) = (&mut simulated, scene.runs(scene.sampling())) {
        scene.note("Exact curves and intervals are given for $p = 2$. Higher moments rest on still rarer paths, so a sample tends to understate them.");
        series.points = runs
            .track
            .rows
            .iter()
            .filter_map(|row| Some((log(row.n), row.iterate.sample.as_ref()?.log10_moments[index]).into()))
            .collect();
    }
    plot.add(simulated.map(|series| series.relative_to(scale)));
    plot.fit(&[], [2.0, 2.0 * f64::from(power)])
}

fn rates(scene: &Scene) -> Plot {
    let title = "Fitted rate over the last tenfold of steps";
    if scene.schedule().power_law().is_none() {
        let why =
            "Only under the power law does the error fall as a power of $n$, so this schedule has no rate to fit.";
        return Plot::excused("rates", title, why);
    }
    let mut plot = plot_over(&scene.knob, "rates", title, Axis::linear("Rate of decay of the MSE"));
    let mut exact = exact_sweep(scene);
    let runs = simulated_sweep(scene, scene.sampling());
    if let Some([_, risky]) = critical::risky_span(scene) {
        exact.iter_mut().for_each(|sweep| sweep.points.retain(|(rho, _)| *rho >= risky));
        critical::mark_risky(&mut plot, scene);
        scene.note("Where the step is above the critical one at $N_0$, the exact MSE changes exponentially, so no power of $n$ is fitted to it.");
    }
    for (estimator, id, name) in [(Iterate, "iterate", "$θ_n$"), (Average, "average", "$θ_n^{PR}$")] {
        let hue = Quantity(estimator, Mse).hue();
        plot.add(rate_theory(scene, estimator).map(|series| series.with_id(&format!("{id}-theory"))));
        for (sweep, style, source) in [(&exact, Style::Solid, "exact"), (&runs, Style::Points, "runs")] {
            let Some(sweep) = sweep else { continue };
            let points =
                sweep.placed().filter_map(|(rho, answers)| Some((rho, fitted_rate(scene, estimator, answers)?)));
            let series = Series::new(&format!("{id}-{source}"), &format!("{name}, {source}"), style, hue, points);
            plot.add(series.pending(sweep.is_pending()));
        }
    }
    plot.fit(&[0.0, 1.0], [4.0, 0.5])
}

/// The iterate's MSE falls like n^−ρ (14), and a uniform average's at least like the larger of n^−2ρ and 1/n (13).
fn rate_theory(scene: &Scene, estimator: Estimator) -> Option<Series> {
    let claims = scene.claims().filter(|_| estimator == Iterate || scene.setup.average.is_uniform())?;
    let (label, gain) = if estimator == Iterate { ("Theory (14)", 1.0) } else { ("At least (13)", 2.0) };
    let rate = |claims: &Claims| claims.schedule.power_law().map_or(f64::NAN, |law| (gain * law.rho).min(1.0));
    let curve = theory_over_knob(scene, &claims, scene.knob.range, rate);
    let standing = standing_along(scene, &claims, |claims| standing_of_steps(&scene.theory, &claims.schedule));
    Some(Series::theory(label, Quantity(estimator, Mse).hue(), standing, curve))
}

fn fitted_rate(scene: &Scene, estimator: Estimator, answers: &Answers) -> Option<f64> {
    answers.last()?;
    // The average is fitted against its window, which n only approaches.
    let x = |row: &Row| if estimator == Iterate { log(row.n) } else { window(scene.burn_in(), row.n).log10() };
    let rows = answers.track.rows.iter().filter(|row| row.n >= scene.horizon() / 10 && row.n > scene.burn_in());
    Some(-slope(rows.filter_map(|row| Some((x(row), Quantity(estimator, Mse).of(row)?))))?)
}
