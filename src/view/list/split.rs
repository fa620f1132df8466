//! The error split into squared bias and variance.

use crate::engine::exact::Mode;
use crate::input::number::short_from_log;
use crate::math::{norm, trace};
use crate::plot::{Axis, Hue, Plot, Series, Standing, Style};
use crate::view::claims::Claims;
use crate::view::layers::{Estimator::*, Statistic::*, *};
use crate::view::{View, study::Study};

pub static VIEW: View = View {
    id: "split",
    title: "Bias² + variance",
    about: "The mean squared error is squared bias plus variance. Averaging shrinks the variance and leaves the bias.",
    controls: &[],
    render: |study| vec![split(study, Iterate).into(), split(study, Average).into()],
};

fn split(study: &Study, estimator: Estimator) -> Plot {
    let (id, title) =
        if estimator == Iterate { ("iterate", "Without averaging") } else { ("average", "With averaging") };
    let mut plot = plot_over_n(study, id, title, Axis::log("Squared bias, variance"), estimator);
    mark_critical_steps(&mut plot, study);
    if let Some(claims) = Claims::of(study) {
        let step = |n: u64| study.steps.at(n as f64).log10();
        let (bias, variance, standings) = if estimator == Average {
            let curves = (
                theory_over_n(study, &plot, |n| 2.0 * claims.bias(n)),
                theory_over_n(study, &plot, |n| claims.variance(n)),
            );
            (curves.0, curves.1, [(claims.bias_equation(), claims.of_bias()), ("(27)", claims.of_variance())])
        } else {
            let level = study.theory.sigma_alpha(study.steps).map_or(f64::NAN, |sigma| trace(&sigma).log10());
            let bias = theory_over_n(study, &plot, |n| 2.0 * (step(n) + norm(&claims.limits.bias_per_step).log10()));
            (
                bias,
                theory_over_n(study, &plot, |n| step(n) + level),
                [("as (19)", Standing::Derived), ("(7)", Standing::Derived)],
            )
        };
        if claims.has_bias() {
            plot.add(
                Series::new("bias-theory", &format!("Bias² {}", standings[0].0), Style::Dashed, Hue::Bias, bias)
                    .standing(standings[0].1),
            );
        }
        plot.add(
            Series::new(
                "variance-theory",
                &format!("Variance {}", standings[1].0),
                Style::ShortDashed,
                Hue::Variance,
                variance,
            )
            .standing(standings[1].1),
        );
    }
    let (exact, quantities) =
        (study.exact(Mode::Full), [Quantity(estimator, SquaredBias), Quantity(estimator, Variance)]);
    let runs = if exact.is_none() { study.runs(study.sampling()) } else { None };
    let layer =
        |quantity: Quantity| quantity.exact(exact.as_ref()).or_else(|| quantity.simulated(study, runs.as_ref()));
    if let [Some(bias), Some(variance)] = quantities.map(layer) {
        let source = bias.label.to_ascii_lowercase();
        mark_crossings(&mut plot, &bias, &variance, exact.is_some());
        plot.add(bias.named("bias", &format!("Bias², {source}")));
        plot.add(variance.named("variance", &format!("Variance, {source}")));
    }
    plot.fit(&[], [1.0, 1.5])
}

/// Marks where one curve overtakes the other. A simulated bias is noisy, so there only the last crossing is marked.
fn mark_crossings(plot: &mut Plot, bias: &Series, variance: &Series, is_exact: bool) {
    let gaps: Vec<(f64, f64)> =
        bias.points.iter().zip(&variance.points).map(|(bias, variance)| (bias.x, bias.y - variance.y)).collect();
    let crossings = gaps.windows(2).filter(|pair| pair[0].1 * pair[1].1 < 0.0 && (pair[0].1 - pair[1].1).is_finite());
    for pair in crossings.rev().take(if is_exact { 3 } else { 1 }) {
        let x = pair[0].0 + (pair[1].0 - pair[0].0) * pair[0].1 / (pair[0].1 - pair[1].1);
        plot.mark(
            x,
            x,
            format!(
                "{} leads from {}",
                if pair[1].1 > 0.0 { "Bias" } else { "Variance" },
                short_from_log(crate::math::significant(10f64.powf(x), 2).log10())
            ),
        );
    }
}
