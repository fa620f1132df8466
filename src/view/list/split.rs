//! The error split into squared bias and variance.

use crate::exact::Mode;
use crate::input::number::short;
use crate::math::significant;
use crate::plot::{Axis, Hue, Plot, Series, Style};
use crate::view::View;
use crate::view::critical;
use crate::view::layers::{Estimator::*, Statistic::*, *};

pub static VIEW: View = View {
    id: "split",
    title: "Bias² + variance",
    about: "The mean squared error is squared bias plus variance. Averaging shrinks the variance and leaves the bias.",
    controls: &[],
    needs_root: true,
    render: |scene| vec![split(scene, Iterate).into(), split(scene, Average).into()],
};

fn split(scene: &Scene, estimator: Estimator) -> Plot {
    let (id, title) =
        if estimator == Iterate { ("iterate", "Without averaging") } else { ("average", "With averaging") };
    let mut plot = plot_over_n(scene, id, title, Axis::log("Squared bias, variance"), estimator);
    critical::mark_steps(&mut plot, scene);
    if let Some(claims) = scene.claims() {
        add_theory(&mut plot, scene, &claims, estimator);
    }
    let quantities = [Quantity(estimator, SquaredBias), Quantity(estimator, Variance)];
    let layer =
        |quantity: Quantity| quantity.exact(scene, Mode::Full).or_else(|| quantity.simulated(scene, scene.sampling()));
    if let [Some(bias), Some(variance)] = quantities.map(layer) {
        let source = bias.label.to_ascii_lowercase();
        mark_crossings(&mut plot, &bias, &variance, bias.style == Style::Solid);
        plot.add(bias.named("bias", &format!("Bias², {source}")));
        plot.add(variance.named("variance", &format!("Variance, {source}")));
    }
    plot.fit(&[], [1.0, 1.5])
}

fn add_theory(plot: &mut Plot, scene: &Scene, claims: &Claims, estimator: Estimator) {
    let (bias, bias_label) = match estimator {
        Iterate => (Claim::IterateBias, "Bias² as (19)".into()),
        _ => (Claim::Bias, format!("Bias² {}", claims.bias_equation())),
    };
    let (variance, variance_label) = match estimator {
        Iterate => (Claim::IterateVariance, "Variance (7)"),
        _ => (Claim::Variance, "Variance (27)"),
    };
    if claims.has_bias() && has_curve(scene, bias) {
        let squares = theory_over_n(scene, plot, |n| 2.0 * claims.at(bias, n));
        let series = theory(scene, &bias_label, Hue::Bias, claims.standing(bias), squares);
        plot.add(series.map(|series| series.with_id("bias-theory")));
    }
    let series = claim_over_n(scene, claims, plot, variance, variance_label, Hue::Variance);
    plot.add(series.map(|series| series.with_id("variance-theory").styled(Style::ShortDashed)));
}

/// Marks where one curve overtakes the other. A simulated bias is noisy, so there only the last crossing is marked.
fn mark_crossings(plot: &mut Plot, bias: &Series, variance: &Series, is_exact: bool) {
    let gaps: Vec<(f64, f64)> =
        bias.points.iter().zip(&variance.points).map(|(bias, variance)| (bias.x, bias.y - variance.y)).collect();
    let crossings = gaps.windows(2).filter(|pair| pair[0].1 * pair[1].1 < 0.0 && (pair[0].1 - pair[1].1).is_finite());
    for pair in crossings.rev().take(if is_exact { 3 } else { 1 }) {
        let x = pair[0].0 + (pair[1].0 - pair[0].0) * pair[0].1 / (pair[0].1 - pair[1].1);
        let leader = if pair[1].1 > 0.0 { "Bias" } else { "Variance" };
        let step = significant(10f64.powf(x), 2);
        plot.mark(x, x, format!("{leader} leads from {}", short(step)));
    }
}
