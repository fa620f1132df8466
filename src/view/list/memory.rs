//! Bias and variance against the chain's memory: Appendix G's point that a small spectral gap need not hurt.

use crate::engine::query::Query;
use crate::input::param::{Kind, Range};
use crate::math::{steps::window, trace};
use crate::plot::{Axis, Hue, Plot, Series, Style};
use crate::view::claims::Claims;
use crate::view::layers::{Estimator::*, Statistic::*, *};
use crate::view::{Panel, View, results::Urgency, study::Study};

pub static VIEW: View = View {
    id: "memory",
    title: "Memory",
    about: "A chain that keeps switching mixes as slowly as one that lingers, yet only the lingering one does harm.",
    controls: &[],
    render,
};

/// The range of the model's setting `a`, or a panel that says that it has none.
pub(super) fn memory_range(study: &Study) -> Result<Range, Vec<Panel>> {
    let why = "This view varies the chance $a$ that the noise stays in its state, and this model has no such setting. Try the paper’s experiment, additive noise, three-state TD or noise with feedback.";
    match study.scenario.spec.params.iter().find(|param| param.key == "a").map(|param| param.kind) {
        Some(Kind::Number(range)) => Ok(range),
        _ => Err(vec![Plot { width: 6, ..Plot::excused("memory", "The effect of memory", why) }.into()]),
    }
}

fn render(study: &Study) -> Vec<Panel> {
    let range = match memory_range(study) {
        Ok(range) => range,
        Err(excuse) => return excuse,
    };
    let (n, a) = (study.horizon(), study.scenario.values.number("a"));
    let window = window(study.setup.burn_in, n).log10();
    let (mut curves, mut pending) = (vec![Vec::new(); 5], false);
    for a in (2..=98)
        .filter(|k| k % 4 == 2 || (47..=53).contains(k))
        .map(|hundredths| f64::from(hundredths) / 100.0)
        .filter(|a| (range.min..=range.max).contains(a))
    {
        let Some(Ok(other)) = study.vary(&vec![("a".into(), a.into())]) else {
            pending = true;
            continue;
        };
        let exact = other
            .ask(Query::Sweep { experiment: other.experiment(vec![n]), steps: vec![study.steps] }, Urgency::Soon)
            .ok()
            .and_then(|mut all| all.pop());
        pending |= exact.as_ref().is_some_and(|exact| exact.pending);
        let [bias, variance] =
            [Bias, Variance].map(|statistic| Quantity(Average, statistic).of(exact.as_ref()?.last()?));
        let claims = Claims::of(&other);
        let theory = [claims.map(|claims| claims.bias(n)), claims.map(|claims| trace(&claims.limits.sigma_pr).log10())];
        for (curve, value) in curves.iter_mut().zip([
            theory[0],
            theory[1],
            bias,
            variance.map(|variance| variance + window),
            other.theory.spectral_gap,
        ]) {
            curve.extend(value.map(|value| (a, value)));
        }
    }
    let start = |id, title, y| {
        let mut plot = Plot { width: 2, ..Plot::new(id, title, Axis::linear("Noise memory $a$"), y) };
        plot.mark(a, a, format!("$a = {a}$"));
        plot
    };
    let mut plots = [
        start("bias", "Bias of the final average", Axis::log("$‖E[θ^{PR}] − θ^*‖$")),
        start("variance", "Its variance, times the window", Axis::log("$w\\,tr\\,Cov(θ^{PR})$")),
    ];
    let own = study.runs(study.sampling());
    for (k, (plot, statistic)) in plots.iter_mut().zip([Bias, Variance]).enumerate() {
        let quantity = Quantity(Average, statistic);
        if let Some(claims) = Claims::of(study) {
            let (label, standing) = [(claims.bias_equation(), claims.of_bias()), ("(27)", claims.of_variance())][k];
            plot.add(
                Series::new("theory", label, Style::Dashed, quantity.hue(), curves[k].clone())
                    .standing(standing)
                    .pending(pending),
            );
        }
        plot.add(study.is_linear().then(|| {
            Series::new("exact", "Exact", Style::Solid, quantity.hue(), curves[2 + k].clone()).pending(pending)
        }));
        let mut point = quantity.simulated_over_rho(study, own.as_slice()).relative_to(|_| -window * k as f64);
        point.points.iter_mut().for_each(|point| point.x = a);
        plot.add(point);
    }
    let mut gap = start("gap", "Spectral gap of the chain", Axis::linear("$1 − |λ_2|$").over(0.0, 1.05));
    gap.add(Series::new("gap", "Exact", Style::Solid, Hue::Neutral, curves[4].clone()).pending(pending));
    plots.into_iter().map(|plot| plot.fit(&[], [1.0, 1.0])).chain([gap]).map(Panel::from).collect()
}
