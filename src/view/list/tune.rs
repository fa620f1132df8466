//! Choose a step size: the final MSE over (ρ, α₀).

use crate::input::number::{short, short_from_log};
use crate::plot::{Axis, Heat, Hue, Plot, Series, Style};
use crate::view::claims::Claims;
use crate::view::layers::{Estimator::*, Statistic::*, *};
use crate::view::tuning::{Best, SIDE, Tuning, all_done};
use crate::view::{Panel, View, study::Study};

pub static VIEW: View = View {
    id: "tune",
    title: "Choose a step",
    about: "The error of the final average for every $ρ$ and $α_0$, over the best that is possible, $tr\\,Σ^{PR}/w$. Click the map to adopt a point.",
    controls: &["alpha0"],
    needs_root: true,
    render,
};

const TITLE: &str = "Final error over the optimum $tr\\,Σ^{PR}/w$";

fn render(study: &Study) -> Vec<Panel> {
    let mut map = Plot {
        planar: true,
        picks: Some(["rho", "alpha0"]),
        ..Plot::new("map", TITLE, Axis::linear("Step-size decay $ρ$"), Axis::log("First step $α_0$"))
    };
    let tuning = match Tuning::of(study) {
        Some(Ok(tuning)) => tuning,
        Some(Err(why)) => {
            let why = format!("{why} The Compare view tries step sizes by simulation.");
            return vec![Plot::excused("map", TITLE, &why).full_width().into()];
        }
        None => {
            return vec![
                Plot::excused("map", TITLE, "Finding the critical step…").into(),
                Plot::excused("slice", "At this first step", "Finding the critical step…").into(),
            ];
        }
    };
    map.y.range = tuning.alpha_range;
    let best_name = if tuning.is_complete { "Best" } else { "Best so far" };
    let unstable =
        study.critical().map(|critical| [0.0, log(study.horizon())].map(|decades| critical.log10() + decades));
    map.heat = Some(Heat {
        label: "MSE ÷ optimum".into(),
        source: if tuning.runs.is_some() { "Simulated" } else { "Exact" },
        side: SIDE,
        values: tuning.ratios.clone(),
        unstable,
        stale: false,
    });
    map.add(Series::new("current", "Current", Style::Cross, Hue::Ink, [(study.steps.rho, study.steps.alpha0.log10())]));
    map.add(Series::new(
        "best",
        best_name,
        Style::Star,
        Hue::Ink,
        tuning.best.map(|(steps, _)| (steps.rho, steps.alpha0.log10())),
    ));
    if let Some(best @ (steps, _)) = tuning.best {
        study.offer(
            format!("Adopt the {}: {}", best_name.to_lowercase(), describe(best)),
            vec![("rho".into(), steps.rho.into()), ("alpha0".into(), steps.alpha0.into())],
        );
    }
    if let Some(runs) = tuning.runs {
        let why = if study.is_linear() {
            "An exact map of so large a model would take minutes"
        } else {
            "A nonlinear model has no exact map"
        };
        study.note(format!("{why}, so this one is simulated, with {runs} runs at each point. Its best point is uncertain by the sampling error, and it misses rare paths."));
    }
    if tuning.is_complete && tuning.ratios.iter().any(|ratio| ratio.is_nan()) {
        study.note(
            "Grey patches are left out: there the errors grow so wildly that following them would take too long.",
        );
    }
    if study.setup.spread == 0.0 && study.setup.centre.is_empty() {
        study.note("The runs start exactly at $θ^*$, so the smallest step looks best. Give the start a spread for a meaningful map.");
    }
    vec![map.into(), slice(study, &tuning).into()]
}

fn describe((steps, ratio): Best) -> String {
    format!("$ρ = {}$, $α_0$ = {}, at {} times the optimum", steps.rho, short(steps.alpha0), short_from_log(ratio))
}

fn slice(study: &Study, tuning: &Tuning) -> Plot {
    let (title, quantity) = (format!("Along $α_0$ = {}", short(study.steps.alpha0)), Quantity(Average, Mse));
    let mut plot = plot_over_rho(study, "slice", &title, Axis::log("MSE ÷ optimum"));
    mark_risky_rhos(&mut plot, study);
    if let Some(claims) = Claims::of(study) {
        let theory = theory_over_rho(study, [0.0, 1.0], |rho| claims.at_rho(rho).mse(study.horizon()) - tuning.optimum);
        plot.add(Series::theory("Theory (12)", Hue::Average, claims.at_rho(0.5).of_mse(), theory));
    }
    let curve = match tuning.runs {
        Some(runs) => Some(Series {
            style: Style::Thin,
            ..quantity.simulated_over_rho(study, &tuning.slice).named("runs", &format!("{runs} runs"))
        }),
        None => quantity.exact_over_rho(study, &tuning.slice),
    };
    plot.add(curve.map(|series| series.relative_to(|_| tuning.optimum)));
    let best = tuning.best_of(&tuning.slice).filter(|_| all_done(&tuning.slice));
    plot.add(Series::new("best", "Best", Style::Star, Hue::Ink, best.map(|(steps, ratio)| (steps.rho, ratio))));
    if let Some(best) = best {
        study.note(format!("With the first step held, the best is {}.", describe(best)));
    }
    plot.fit(&[0.0, 1.0], [2.0, 1.3])
}
