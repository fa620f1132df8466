//! Bias and variance against the chain's memory: Appendix G's point that a small spectral gap need not hurt.

use crate::input::param::{Kind, Range};
use crate::math::{steps::window, trace};
use crate::planner::query::Query;
use crate::planner::results::Urgency;
use crate::plot::{Axis, Hue, Plot, Series, Style};
use crate::view::claims::Claims;
use crate::view::layers::{Estimator::*, Statistic::*, *};
use crate::view::study::{Study, any_pending};
use crate::view::{Panel, View};

pub static VIEW: View = View {
    id: "memory",
    title: "Memory",
    about: "A chain that keeps switching mixes as slowly as one that lingers, yet only the lingering one does harm.",
    controls: &[],
    needs_root: true,
    render,
};

/// The range of the model's setting `a`, or a panel that says that it has none.
pub(super) fn memory_range(study: &Study) -> Result<Range, Vec<Panel>> {
    let why = "This view varies the chance $a$ that the noise stays in its state, and this model has no such setting. Try the paper’s experiment, additive noise, three-state TD or noise with feedback.";
    match study.scenario.spec.params.iter().find(|param| param.key == "a").map(|param| param.kind) {
        Some(Kind::Number(range)) => Ok(range),
        _ => Err(vec![Plot::excused("memory", "The effect of memory", why).full_width().into()]),
    }
}

/// What is known for one value of a. Each pair is log₁₀ of the bias, and of the variance times the window.
struct Finding {
    a: f64,
    theory: [Option<f64>; 2],
    exact: [Option<f64>; 2],
    gap: Option<f64>,
    pending: bool,
}

fn finding(study: &Study, a: f64, log_window: f64) -> Finding {
    let (n, unknown) = (study.horizon(), Finding { a, theory: [None; 2], exact: [None; 2], gap: None, pending: true });
    let Some(Ok(other)) = study.vary(&vec![("a".into(), a.into())]) else { return unknown };
    let query =
        Query::Sweep { experiment: other.experiment(vec![n]), steps: vec![study.schedule()], bias_regardless: true };
    let (claims, answers) = (Claims::of(&other), other.ask(query, Urgency::Soon).unwrap_or_default());
    let exact = |statistic| Quantity(Average, statistic).of(answers.first()?.last()?);
    Finding {
        a,
        theory: [claims.map(|claims| claims.bias(n)), claims.map(|claims| trace(&claims.limits.sigma_pr).log10())],
        exact: [exact(Bias), exact(Variance).map(|variance| variance + log_window)],
        gap: other.theory.spectral_gap,
        pending: any_pending(&answers),
    }
}

fn render(study: &Study) -> Vec<Panel> {
    let range = match memory_range(study) {
        Ok(range) => range,
        Err(excuse) => return excuse,
    };
    let (a, log_window) =
        (study.scenario.values.number("a"), window(study.setup.average.burn_in, study.horizon()).log10());
    // The bias vanishes at a = ½, so the values lie closer there.
    let memories = (2..=98).filter(|k| k % 4 == 2 || (47..=53).contains(k)).map(|k| f64::from(k) / 100.0);
    let findings: Vec<Finding> =
        memories.filter(|a| (range.min..=range.max).contains(a)).map(|a| finding(study, a, log_window)).collect();
    let pending = findings.iter().any(|finding| finding.pending);
    let curve = |value: &dyn Fn(&Finding) -> Option<f64>| -> Vec<(f64, f64)> {
        findings.iter().filter_map(|finding| Some((finding.a, value(finding)?))).collect()
    };
    let start = |id, title, y| {
        let mut plot = Plot { width: 2, ..Plot::new(id, title, Axis::linear("Noise memory $a$"), y) };
        plot.mark(a, a, format!("$a = {a}$"));
        plot
    };
    let mut plots = [
        start("bias", "Bias of the final average", Axis::log("$‖E[θ^{PR}] − θ^*‖$")),
        start("variance", "Variance × steps averaged", Axis::log("$w\\,tr\\,Cov(θ^{PR})$")),
    ];
    let own = study.runs(study.sampling());
    for (k, (plot, statistic)) in plots.iter_mut().zip([Bias, Variance]).enumerate() {
        let quantity = Quantity(Average, statistic);
        if let Some(claims) = Claims::of(study) {
            let (equation, standing) = [(claims.bias_equation(), claims.of_bias()), ("(27)", claims.of_variance())][k];
            let points = curve(&|finding| finding.theory[k]);
            plot.add(Series::theory(&format!("Theory {equation}"), quantity.hue(), standing, points).pending(pending));
        }
        let exact = Series::new("exact", "Exact", Style::Solid, quantity.hue(), curve(&|finding| finding.exact[k]));
        plot.add(study.is_linear().then(|| exact.pending(pending)));
        let mut point = quantity.simulated_over_rho(study, own.as_slice()).relative_to(|_| [0.0, -log_window][k]);
        point.points.iter_mut().for_each(|point| point.x = a);
        plot.add(point);
    }
    let mut gap = start("gap", "Spectral gap of the chain", Axis::linear("$1 − |λ_2|$").over(0.0, 1.05));
    gap.add(Series::new("gap", "Exact", Style::Solid, Hue::Neutral, curve(&|finding| finding.gap)).pending(pending));
    plots.into_iter().map(|plot| plot.fit(&[], [1.0, 1.0])).chain([gap]).map(Panel::from).collect()
}
