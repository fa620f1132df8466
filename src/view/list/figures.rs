//! The paper's Figs. 3, 4 and 5: Fig. 1 for three values of a, and the ratios to theory.

use super::memory::memory_range;
use super::overview::{final_bias, final_variance};
use crate::plot::{Axis, Hue, Plot, Series, Style};
use crate::view::claims::Claims;
use crate::view::layers::{Estimator::*, Statistic::*, *};
use crate::view::{Panel, View, study::Study};

pub static VIEW: View = View {
    id: "figures",
    title: "Figs. 3–5",
    about: "Fig. 1 for noise that switches, forgets and lingers, and how far each is from the theory.",
    controls: &[],
    needs_root: true,
    render,
};

const MEMORIES: [f64; 3] = [0.3, 0.5, 0.7];

fn render(study: &Study) -> Vec<Panel> {
    if let Err(excuse) = memory_range(study) {
        return excuse;
    }
    let n = study.horizon();
    let mut ratios =
        [("bias-ratio", "Bias over its theory (28b)"), ("variance-ratio", "Variance over its theory (27)")]
            .map(|(id, title)| plot_over_rho(study, id, title, Axis::log("Ratio").over(-0.7, 1.3)));
    let mut rows = [Vec::new(), Vec::new()];
    for (index, a) in MEMORIES.into_iter().enumerate() {
        let other = study.vary(&vec![("a".into(), a.into())]).and_then(Result::ok);
        for (k, (name, statistic)) in [("Bias", Bias), ("Variance", Variance)].into_iter().enumerate() {
            let plot = other
                .as_ref()
                .map_or_else(|| plot_over_rho(study, "", "", Axis::log("")), [final_bias, final_variance][k]);
            rows[k].push(Plot {
                id: format!("{}-{a}", name.to_ascii_lowercase()),
                title: format!("{name} at $a = {a}$"),
                width: 2,
                ..plot
            });
            let Some((other, claims)) = other.as_ref().and_then(|other| Some((other, Claims::of(other)?))) else {
                continue;
            };
            if statistic == Bias && !claims.has_bias() {
                study.note(format!("At $a = {a}$ the theory's bias is zero, so there is no ratio to it."));
                continue;
            }
            let (quantity, hue, label) =
                (Quantity(Average, statistic), Hue::nth([3, 0, 4][index]), format!("$a = {a}$"));
            let theory = |rho| if statistic == Bias { claims.at_rho(rho).bias(n) } else { claims.variance(n) };
            let layers = [
                ("exact", quantity.exact_over_rho(other, &other.exact_over_rho())),
                ("runs", Some(quantity.simulated_over_rho(other, &other.runs_over_rho(other.sampling())))),
            ];
            for (layer, series) in layers {
                ratios[k].add(series.map(|series| Series {
                    hue,
                    ..series.relative_to(theory).named(&format!("{layer}-{a}"), &format!("{label}, {layer}"))
                }));
            }
        }
    }
    for row in &mut rows {
        let shared =
            row.iter().map(|plot| plot.y.range).reduce(|a, b| [a[0].min(b[0]), a[1].max(b[1])]).unwrap_or_default();
        row.iter_mut().for_each(|plot| plot.y.range = shared);
    }
    ratios.iter_mut().for_each(|plot| {
        plot.series.insert(0, Series::new("one", "", Style::Dashed, Hue::Neutral, [(0.0, 0.0), (1.0, 0.0)]))
    });
    rows.into_iter().flatten().chain(ratios).map(Panel::from).collect()
}
