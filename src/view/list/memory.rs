//! Bias and variance against the chain's memory: Appendix G's point that a small spectral gap need not hurt.

use crate::model::STAY;
use crate::noise::continuous::CORRELATION;
use crate::planner::results::Urgency;
use crate::planner::sweep::{Knob, Question, Sweep};
use crate::plot::{Axis, Hue, Plot, Series, Style};
use crate::view::layers::{Estimator::*, Statistic::*, *};
use crate::view::quantity::NO_RUNS;
use crate::view::{Panel, View};

pub static VIEW: View = View {
    id: "memory",
    title: "Memory",
    about: "A chain that keeps switching mixes as slowly as one that lingers, yet only the lingering one does harm.",
    controls: &[],
    needs_root: true,
    render,
};

/// The model's setting `a`, or a panel that says that it has none.
pub(super) fn memory_knob(scene: &Scene) -> Result<Knob, Vec<Panel>> {
    let why = "This view varies the chance $a$ that the noise stays in its state, and this model has no such setting. Try the paper’s experiment, additive noise, three-state TD or noise with feedback.";
    let param = scene.scenario.spec.params.iter().find(|param| param.key == STAY.key);
    let knob = param.and_then(|param| Knob::whole(scene, param));
    knob.ok_or_else(|| vec![Plot::excused("memory", "The effect of memory", why).full_width().into()])
}

/// The scenes at other values of the memory, as far as their theory has arrived.
struct Others<'a> {
    values: Vec<f64>,
    scenes: Vec<Option<Scene<'a>>>,
}

impl Others<'_> {
    fn curve(&self, value: impl Fn(&Scene) -> Option<f64>) -> Vec<(f64, f64)> {
        self.values.iter().zip(&self.scenes).filter_map(|(&a, scene)| Some((a, value(scene.as_ref()?)?))).collect()
    }

    fn is_pending(&self) -> bool {
        self.scenes.iter().any(Option::is_none)
    }
}

/// The setting for the noise's memory, and the values to try: the correlation of continuous noise, or else `a`.
fn swept_memory(scene: &Scene) -> Result<(Knob, Vec<f64>), Vec<Panel>> {
    // The bias vanishes at a = ½, so the values lie closer there.
    let percents = (2..=98).filter(|k| k % 4 == 2 || (47..=53).contains(k)).map(f64::from);
    if let Some(knob) = scene.scenario.param(CORRELATION.key).and_then(|param| Knob::whole(scene, param)) {
        // A chain that stays with the chance a has the correlation 2a − 1.
        return Ok((Knob { range: [-1.0, 1.0], ..knob }, percents.map(|a| (2.0 * a - 100.0) / 100.0).collect()));
    }
    let allowed = memory_knob(scene)?;
    let values = percents.map(|a| a / 100.0).filter(|a| (allowed.range[0]..=allowed.range[1]).contains(a));
    Ok((Knob { range: [0.0, 1.0], ..allowed }, values.collect()))
}

fn render(scene: &Scene) -> Vec<Panel> {
    let (knob, values) = match swept_memory(scene) {
        Ok(swept) => swept,
        Err(excuse) => return excuse,
    };
    let scenes = values.iter().map(|&a| scene.vary(&vec![knob.param.set_to(a)])?.ok()).collect();
    let others = Others { values, scenes };
    let n = scene.horizon();

    let mut exact = Sweep::empty(knob);
    let question = Question::Exact { at: vec![n], bias_regardless: true };
    let has_exact = exact.extend(scene, &others.values, &question, Urgency::Soon).is_ok();
    let mut own = Sweep::empty(knob);
    scene.or_note(NO_RUNS, scene.runs(scene.sampling())).into_iter().for_each(|runs| own.insert(knob.current, runs));
    note_weights(scene);

    let start = |id, title, y| Plot { width: 2, ..plot_over(&knob, id, title, y) };
    let finish = |mut plot: Plot, statistic, claim, equation: &str| {
        let quantity = Quantity(Average, statistic);
        // The variance is shown times the window.
        let log_window = |window: f64| if statistic == Variance { window.log10() } else { 0.0 };
        if let Some(claims) = scene.claims() {
            let points =
                others.curve(|other| other.claims().map(|claims| claims.at(claim, n) + log_window(claims.window(n))));
            let series = theory(scene, &format!("Theory {equation}"), quantity.hue(), claims.standing(claim), points);
            plot.add(series.map(|series| series.pending(others.is_pending())));
        }
        let layers = has_exact.then(|| quantity.exact_along(scene, &exact));
        let layers = layers.into_iter().chain([quantity.simulated_along(scene, &own)]);
        let scale = log_window(scene.setup.average.effective_length(n));
        plot.series.extend(layers.map(|series| series.relative_to(|_| -scale)));
        plot.fit(&[], [1.0, 1.0]).into()
    };
    let bias = start("bias", "Bias of the final average", Axis::log("$‖E[θ^{PR}] − θ^*‖$"));
    let variance = start("variance", "Variance × steps averaged", Axis::log("$w\\,tr\\,Cov(θ^{PR})$"));
    let mut gap = start("gap", "Spectral gap of the chain", Axis::linear("$1 − |λ_2|$").over(0.0, 1.05));
    let gaps = others.curve(|other| other.theory.spectral_gap);
    gap.add(Series::new("gap", "Exact", Style::Solid, Hue::Neutral, gaps).pending(others.is_pending()));
    let bias_equation = scene.claims().map_or("", |claims| claims.bias_equation());
    vec![
        finish(bias, Bias, Claim::Bias, bias_equation),
        finish(variance, Variance, Claim::Variance, "(27)"),
        gap.into(),
    ]
}
