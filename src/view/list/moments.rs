//! The moment bounds (14), and fitted rates beside (13).

use crate::exact::Mode;
use crate::experiment::POWERS;
use crate::experiment::Row;
use crate::math::statistics::slope;
use crate::math::steps::window;
use crate::math::{Rows, from_rows};
use crate::plot::{Axis, Hue, Plot, Series, Standing, Style};
use crate::view::View;
use crate::view::claims::Claims;
use crate::view::layers::{Estimator::*, Statistic::*, *};
use crate::view::study::{Answers, Study, any_pending};

pub static VIEW: View = View {
    id: "moments",
    title: "Moments",
    about: "Every moment of the error stays within a constant times $α_n^{p/2}$, and the average’s MSE falls like the larger of $α_n^2$ and $1/n$.",
    controls: &["power"],
    needs_root: true,
    render: |study| vec![scaled_moment(study).into(), rates(study).into()],
};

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

fn scaled_moment(study: &Study) -> Plot {
    let index = POWERS.iter().position(|power| power.to_string() == study.scenario.values.text("power")).unwrap_or(0);
    let (power, quantity) = (POWERS[index], Quantity(Iterate, Mse));
    let label =
        format!("$E‖θ_n − θ^*‖^{power}/α_n{}$", if power == 2 { String::new() } else { format!("^{}", power / 2) });
    let mut plot = plot_over_n(
        study,
        "moment",
        &format!("Moment {power} of the error, scaled as in (14)"),
        Axis::log(&label),
        Iterate,
    );
    mark_critical_steps(&mut plot, study);
    let scale = |x: f64| f64::from(power) / 2.0 * study.steps.at(10f64.powf(x)).log10();
    if let Some(sigma) = Claims::of(study).and_then(|_| study.theory.sigma_alpha(&study.schedule())) {
        let limit = normal_moment(&sigma, power).log10();
        plot.add(Series::theory(
            "Normal limit (7)",
            Hue::Iterate,
            Standing::Derived,
            theory_over_n(study, &plot, |_| limit),
        ));
    }
    let runs = study.runs(study.sampling());
    let mut simulated = quantity.simulated(study, runs.as_ref());
    if power == 2 {
        plot.add(quantity.exact(study.exact(Mode::Full).as_ref()).map(|series| series.relative_to(scale)));
    } else if let (Some(series), Some(runs)) = (&mut simulated, &runs) {
        study.note("Exact curves and intervals are given for $p = 2$. Higher moments rest on still rarer paths, so a sample tends to understate them.");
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

fn rates(study: &Study) -> Plot {
    let mut plot = plot_over_rho(
        study,
        "rates",
        "Fitted rate over the last tenfold of steps",
        Axis::linear("Rate of decay of the MSE"),
    );
    let (mut exact, runs) = (study.exact_over_rho(), study.runs_over_rho(study.sampling()));
    if let Some(risky) = risky_below(study) {
        exact.retain(|answers| answers.steps.rho >= risky);
        mark_risky_rhos(&mut plot, study);
        study.note("Where the step is above the critical one at $N_0$, the exact MSE changes exponentially, so no power of $n$ is fitted to it.");
    }
    for (estimator, id, name) in [(Iterate, "iterate", "$θ_n$"), (Average, "average", "$θ_n^{PR}$")] {
        let quantity = Quantity(estimator, Mse);
        if let Some(claims) = Claims::of(study) {
            let (label, gain) = if estimator == Iterate { ("Theory (14)", 1.0) } else { ("At least (13)", 2.0) };
            let curve = theory_over_rho(study, [0.0, 1.0], |rho| (gain * rho).min(1.0));
            plot.add(
                Series::theory(label, quantity.hue(), claims.at_rho(0.5).general(), curve)
                    .with_id(&format!("{id}-theory")),
            );
        }
        // The average is fitted against its window, which n only approaches.
        let x = |row: &Row| {
            if estimator == Iterate {
                log(row.n)
            } else {
                window(study.setup.average.burn_in.min(row.n), row.n).log10()
            }
        };
        let fit = |answers: &Answers| {
            answers.last()?;
            let rows = answers
                .track
                .rows
                .iter()
                .filter(|row| row.n >= study.horizon() / 10 && row.n > study.setup.average.burn_in);
            Some((answers.steps.rho, -slope(rows.filter_map(|row| Some((x(row), quantity.of(row)?))))?))
        };
        for (all, style, source) in [(&exact, Style::Solid, "exact"), (&runs, Style::Points, "runs")]
            .into_iter()
            .filter(|(all, ..)| !all.is_empty())
        {
            let series = Series::new(
                &format!("{id}-{source}"),
                &format!("{name}, {source}"),
                style,
                quantity.hue(),
                all.iter().filter_map(fit),
            );
            plot.add(series.pending(any_pending(all)));
        }
    }
    plot.fit(&[0.0, 1.0], [4.0, 0.5])
}
