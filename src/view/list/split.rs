//! The error split into squared bias and variance.

use crate::exact::Mode;
use crate::input::number::short;
use crate::math::{significant, trace};
use crate::plot::{Axis, Hue, Plot, Series, Standing, Style};
use crate::view::claims::Claims;
use crate::view::layers::{Estimator::*, Statistic::*, *};
use crate::view::{View, study::Study};

pub static VIEW: View = View {
    id: "split",
    title: "Bias² + variance",
    about: "The mean squared error is squared bias plus variance. Averaging shrinks the variance and leaves the bias.",
    controls: &[],
    needs_root: true,
    render: |study| vec![split(study, Iterate).into(), split(study, Average).into()],
};

fn split(study: &Study, estimator: Estimator) -> Plot {
    let (id, title) =
        if estimator == Iterate { ("iterate", "Without averaging") } else { ("average", "With averaging") };
    let mut plot = plot_over_n(study, id, title, Axis::log("Squared bias, variance"), estimator);
    mark_critical_steps(&mut plot, study);
    if let Some(claims) = Claims::of(study) {
        add_theory(&mut plot, study, claims, estimator);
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

fn add_theory(plot: &mut Plot, study: &Study, claims: Claims, estimator: Estimator) {
    let curve = |value: &dyn Fn(u64) -> f64| theory_over_n(study, plot, value);
    let (bias, variance) = if estimator == Average {
        let label = format!("Bias² {}", claims.bias_equation());
        (
            Series::theory(&label, Hue::Bias, claims.of_bias(), curve(&|n| 2.0 * claims.bias(n))),
            Series::theory("Variance (27)", Hue::Variance, claims.of_variance(), curve(&|n| claims.variance(n))),
        )
    } else {
        let level = study.theory.sigma_alpha(&study.schedule()).map_or(f64::NAN, |sigma| trace(&sigma));
        let step = |n: u64| study.steps.at(n as f64);
        (
            Series::theory(
                "Bias² as (19)",
                Hue::Bias,
                Standing::Derived,
                curve(&|n| 2.0 * claims.bias_at_step(step(n))),
            ),
            Series::theory("Variance (7)", Hue::Variance, Standing::Derived, curve(&|n| (step(n) * level).log10())),
        )
    };
    plot.add(claims.has_bias().then(|| bias.with_id("bias-theory")));
    plot.add(variance.with_id("variance-theory").styled(Style::ShortDashed));
}

/// Marks where one curve overtakes the other. A simulated bias is noisy, so there only the last crossing is marked.
fn mark_crossings(plot: &mut Plot, bias: &Series, variance: &Series, is_exact: bool) {
    let gaps: Vec<(f64, f64)> =
        bias.points.iter().zip(&variance.points).map(|(bias, variance)| (bias.x, bias.y - variance.y)).collect();
    let crossings = gaps.windows(2).filter(|pair| pair[0].1 * pair[1].1 < 0.0 && (pair[0].1 - pair[1].1).is_finite());
    for pair in crossings.rev().take(if is_exact { 3 } else { 1 }) {
        let x = pair[0].0 + (pair[1].0 - pair[0].0) * pair[0].1 / (pair[0].1 - pair[1].1);
        let (leader, step) = (if pair[1].1 > 0.0 { "Bias" } else { "Variance" }, significant(10f64.powf(x), 2));
        plot.mark(x, x, format!("{leader} leads from {}", short(step)));
    }
}
