//! The paper's Figs. 3, 4 and 5: Fig. 1 for three values of a, and the ratios to theory.

use super::memory::memory_knob;
use super::overview::{final_bias, final_variance};
use crate::plot::{Axis, Hue, Plot, Series, Style};
use crate::view::layers::{Estimator::*, Statistic::*, *};
use crate::view::{Panel, View};

pub static VIEW: View = View {
    id: "figures",
    title: "Figs. 3–5",
    about: "Fig. 1 for noise that switches, forgets and lingers, and how far each is from the theory.",
    controls: &[],
    needs_root: true,
    render,
};

/// The values of a, each with the number of its colour.
const MEMORIES: [(f64, usize); 3] = [(0.3, 3), (0.5, 0), (0.7, 4)];

fn render(scene: &Scene) -> Vec<Panel> {
    let memory = match memory_knob(scene) {
        Ok(knob) => knob.param,
        Err(excuse) => return excuse,
    };
    let others = MEMORIES.map(|(a, _)| scene.vary(&vec![memory.set_to(a)]).and_then(Result::ok));
    let rows = [row(scene, &others, "Bias", final_bias), row(scene, &others, "Variance", final_variance)];
    let ratios = [
        ratios(scene, &others, Bias, "bias-ratio", "Bias over its theory (28b)"),
        ratios(scene, &others, Variance, "variance-ratio", "Variance over its theory (27)"),
    ];
    rows.into_iter().flatten().chain(ratios).map(Panel::from).collect()
}

/// One plot for each value of a, on a shared axis. A scene that is on its way leaves its plot empty.
fn row(scene: &Scene, others: &[Option<Scene>], name: &str, draw: fn(&Scene) -> Plot) -> Vec<Plot> {
    let plot = |((a, _), other): ((f64, usize), &Option<Scene>)| Plot {
        id: format!("{}-{a}", name.to_ascii_lowercase()),
        title: format!("{name} at $a = {a}$"),
        width: 2,
        ..other.as_ref().map_or_else(|| plot_over(&scene.knob, "", "", Axis::log("")), draw)
    };
    let mut plots: Vec<Plot> = MEMORIES.into_iter().zip(others).map(plot).collect();
    let shared = plots.iter().map(|plot| plot.y.range).reduce(|a, b| [a[0].min(b[0]), a[1].max(b[1])]);
    plots.iter_mut().for_each(|plot| plot.y.range = shared.unwrap_or_default());
    plots
}

fn ratios(scene: &Scene, others: &[Option<Scene>], statistic: Statistic, id: &str, title: &str) -> Plot {
    if !scene.rule().is_linear() {
        return Plot::excused(id, title, "The theory has no formula under this rule, so there is no ratio to it.");
    }
    let mut plot = plot_over(&scene.knob, id, title, Axis::log("Ratio").over(-0.7, 1.3));
    plot.add(Series::new("one", "", Style::Dashed, Hue::Neutral, scene.knob.range.map(|place| (place, 0.0))));
    let claim = if statistic == Bias { Claim::Bias } else { Claim::Variance };
    for ((a, colour), other) in MEMORIES.into_iter().zip(others) {
        let Some((other, claims)) = other.as_ref().and_then(|other| Some((other, other.claims()?))) else { continue };
        if statistic == Bias && !claims.has_bias() {
            scene.note(format!("At $a = {a}$ the theory's bias is zero, so there is no ratio to it."));
            continue;
        }
        let formula = |place| {
            claims_at(other, &claims, other.knob.value(place)).map_or(f64::NAN, |at| at.formula(claim, scene.horizon()))
        };
        for series in Quantity(Average, statistic).along_knob(other) {
            let layer = series.id.clone();
            let series = series.relative_to(formula).named(&format!("{layer}-{a}"), &format!("$a = {a}$, {layer}"));
            plot.add(Series { hue: Hue::nth(colour), ..series });
        }
    }
    plot
}
