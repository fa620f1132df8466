//! Choose a step size: the final MSE over the schedule's size and its ρ.

use crate::input::number::short_from_log;
use crate::method::schedule::{ALPHA0, RHO};
use crate::planner::sweep::Knob;
use crate::planner::tuning::{SIDE, Trial, Tuning};
use crate::plot::{Axis, Heat, Hue, Plot, Series, Style};
use crate::view::layers::{Estimator::*, Statistic::*, *};
use crate::view::quantity::setting_label;
use crate::view::{Panel, View, critical};

pub static VIEW: View = View {
    id: "tune",
    title: "Choose a step",
    about: "The error of the final average for every size of step and every $ρ$, over the best that is possible, $tr\\,Σ^{PR}/w$. Click the map to adopt a point.",
    controls: &[&ALPHA0],
    needs_root: true,
    render,
};

const TITLE: &str = "Final error over the optimum $tr\\,Σ^{PR}/w$";

fn render(scene: &Scene) -> Vec<Panel> {
    let tuning = match Tuning::of(scene) {
        Some(Ok(tuning)) => tuning,
        Some(Err(why)) => {
            let why = format!("{why} The Compare view tries step sizes by simulation.");
            return vec![Plot::excused("map", TITLE, &why).full_width().into()];
        }
        None => return ["map", "slice"].map(|id| Plot::excused(id, TITLE, "Finding the critical step…").into()).into(),
    };
    let best_name = if tuning.is_complete { "Best" } else { "Best so far" };
    if let Some(best) = tuning.best {
        let changes = best.rho.map(|rho| RHO.set_to(rho)).into_iter().chain([tuning.size.param.set_to(best.size)]);
        scene.offer(format!("Adopt the {}: {}", best_name.to_lowercase(), describe(&tuning, best)), changes.collect());
    }
    add_notes(scene, &tuning);
    match &tuning.rho {
        Some(rho) => vec![map(scene, &tuning, rho, best_name).into(), slice(scene, &tuning).into()],
        None => vec![slice(scene, &tuning).full_width().into()],
    }
}

fn map(scene: &Scene, tuning: &Tuning, rho: &Knob, best_name: &str) -> Plot {
    let size = &tuning.size;
    let mut map = Plot {
        planar: true,
        picks: Some([rho.param.key, size.param.key]),
        ..Plot::new("map", TITLE, knob_axis(rho), knob_axis(size))
    };
    // α₀N^−ρ reaches the critical step along a straight line.
    let critical = scene.critical().filter(|_| scene.schedule().is_plain_power_law());
    let per_alpha0 = scene.schedule().at(1.0) / size.current;
    map.heat = Some(Heat {
        label: "MSE ÷ optimum".into(),
        source: if tuning.runs.is_some() { "Simulated" } else { "Exact" },
        side: SIDE,
        values: tuning.ratios.clone(),
        unstable: critical
            .map(|critical| [0.0, log(scene.horizon())].map(|decades| (critical / per_alpha0).log10() + decades)),
        stale: false,
    });
    map.add(Series::new("current", "Current", Style::Cross, Hue::Ink, [(rho.current, size.current.log10())]));
    let best = tuning.best.and_then(|best| Some((best.rho?, best.size.log10())));
    map.add(Series::new("best", best_name, Style::Star, Hue::Ink, best));
    map
}

fn add_notes(scene: &Scene, tuning: &Tuning) {
    if let Some(runs) = tuning.runs {
        let why = if !scene.rule().is_linear() {
            "This rule has no exact map"
        } else if scene.is_linear() {
            "An exact map of so large a model would take minutes"
        } else {
            "A nonlinear model has no exact map"
        };
        scene.note(format!("{why}, so this one is simulated, with {runs} runs at each point. Its best point is uncertain by the sampling error, and it misses rare paths."));
    }
    if tuning.is_complete && tuning.rho.is_some() && tuning.ratios.iter().any(|ratio| ratio.is_nan()) {
        scene.note(
            "Grey patches are left out: there the errors grow so wildly that following them would take too long.",
        );
    }
    if scene.setup.spread == 0.0 && scene.setup.centre.is_empty() {
        scene.note("The runs start exactly at $θ^*$, so the smallest step looks best. Give the start a spread for a meaningful map.");
    }
}

fn describe(tuning: &Tuning, trial: Trial) -> String {
    let rho = trial.rho.map_or(String::new(), |rho| format!("{}, ", setting_label(&RHO, rho)));
    let size = setting_label(tuning.size.param, trial.size);
    format!("{rho}{size}, at {} times the optimum", short_from_log(trial.ratio))
}

/// Along ρ at the current size or, for a schedule without a ρ, along the size.
fn slice(scene: &Scene, tuning: &Tuning) -> Plot {
    let knob = &tuning.slice.knob;
    let title = match tuning.rho {
        Some(_) => format!("Along {}", setting_label(tuning.size.param, tuning.size.current)),
        None => TITLE.into(),
    };
    let mut plot = plot_over(knob, "slice", &title, Axis::log("MSE ÷ optimum"));
    // A formula's sweeps are over its size, even where this slice is over its ρ.
    if knob.param.key == scene.knob.param.key {
        critical::mark_risky(&mut plot, scene);
        if let Some(claims) = &scene.claims() {
            let ratio = |claims: &Claims| claims.at(Claim::Mse, scene.horizon()) - tuning.optimum;
            let standing = standing_along(scene, claims, |claims| claims.standing(Claim::Mse));
            plot.add(theory(
                scene,
                "Theory (12)",
                Hue::Average,
                standing,
                theory_over_knob(scene, claims, knob.range, ratio),
            ));
        }
    }
    let quantity = Quantity(Average, Mse);
    let curve = match tuning.runs {
        Some(runs) => {
            quantity.simulated_along(scene, &tuning.slice).named("runs", &format!("{runs} runs")).styled(Style::Thin)
        }
        None => quantity.exact_along(scene, &tuning.slice),
    };
    plot.add(curve.relative_to(|_| tuning.optimum));
    let best = if tuning.rho.is_some() { tuning.best_of_slice() } else { tuning.best };
    let best = best.filter(|_| tuning.slice.is_done());
    let star = best.map(|best| (best.rho.unwrap_or(best.size.log10()), best.ratio));
    plot.add(Series::new("best", "Best", Style::Star, Hue::Ink, star));
    if let Some(best) = best.filter(|best| best.rho.is_some()) {
        scene.note(format!("With the size of the steps held, the best is {}.", describe(tuning, best)));
    }
    let lowest = best.map_or(0.0, |best| best.ratio.max(0.0));
    plot.fit(&[0.0, if tuning.rho.is_some() { 1.0 } else { lowest + 1.0 }], [2.0, 1.3])
}
