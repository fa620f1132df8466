//! Several schedules on the same noise.

use crate::exact::Mode;
use crate::input::excerpt;
use crate::input::number::{exact, short};
use crate::math::{significant, trace};
use crate::method::schedule::{LEAST_STEP, MOST_STEP};
use crate::plot::{Axis, Hue, Plot, Series};
use crate::scenario::Entries;
use crate::view::claims::Claims;
use crate::view::layers::{Estimator::*, Statistic::*, *};
use crate::view::{Panel, View, study::Study};

pub static VIEW: View = View {
    id: "compare",
    title: "Compare",
    about: "The current settings beside a constant step, a slow decay, $1/n$, and any that you pin. All see the same noise.",
    controls: &["alpha0", "presets"],
    needs_root: true,
    render,
};

const MOST_PINS: usize = 3;

/// Settings to overlay: a name, a colour's number, and the changes.
type Rival = (String, usize, Entries);

fn presets(study: &Study) -> Vec<Rival> {
    let Some(tails) = &study.tails else { return Vec::new() };
    // A quarter of the critical step is safely stable; 1/n needs a first step above half the slowest time constant.
    let safe = tails
        .as_ref()
        .ok()
        .map(|tails| tails.second.critical / 4.0)
        .filter(|&safe| safe > 0.0)
        .unwrap_or(study.steps.alpha0 / 10.0);
    let fast = Some(1.0 / study.theory.slowest_rate())
        .filter(|fast| fast.is_finite() && *fast > 0.0)
        .unwrap_or(study.steps.alpha0);
    let all = [
        ("constant", "Constant", 0.0, safe),
        ("slow", "Slow decay", 0.3, 4.0 * safe),
        ("harmonic", "$1/n$", 1.0, fast),
    ];
    let rival = |(index, (id, name, rho, alpha0)): (usize, (&str, &str, f64, f64))| {
        let alpha0 = significant(alpha0, 1).clamp(LEAST_STEP, MOST_STEP);
        let label = if id == "slow" {
            format!("{name}, $ρ = {rho}$, $α_0$ = {}", short(alpha0))
        } else {
            format!("{name}, $α_0$ = {}", short(alpha0))
        };
        study
            .scenario
            .includes("presets", id)
            .then(|| (label, index + 1, vec![("rho".into(), rho.into()), ("alpha0".into(), alpha0.into())]))
    };
    all.into_iter().enumerate().filter_map(rival).collect()
}

/// Reads the setting `pins`, and offers to add to it or take from it.
fn pins(study: &Study) -> Vec<Rival> {
    let scenario = &study.scenario;
    let pins: Vec<&str> =
        scenario.values.text("pins").split(';').map(str::trim).filter(|pin| !pin.is_empty()).take(MOST_PINS).collect();
    let own = scenario.spec.params.iter().filter(|param| !param.is_written()).map(|param| param.key);
    let keys: Vec<&str> = ["rho", "alpha0"].into_iter().chain(own).collect();
    let setting = |key: &&str| {
        Some(format!(
            "{key}={}",
            if *key == "rho" { exact(study.steps.rho) } else { scenario.values.get(key)?.to_text() }
        ))
    };
    let current = keys.iter().filter_map(setting).collect::<Vec<_>>().join(" ");
    if pins.len() < MOST_PINS && !pins.contains(&current.as_str()) {
        study.offer(
            "Pin the current settings",
            vec![("pins".into(), [&pins[..], &[&current]].concat().join("; ").into())],
        );
    }
    let mut rivals = Vec::new();
    for (index, pin) in pins.iter().enumerate() {
        study.offer(
            format!("Remove pin {}", index + 1),
            vec![("pins".into(), [&pins[..index], &pins[index + 1..]].concat().join("; ").into())],
        );
        let change = |word: &str| {
            word.split_once('=').filter(|(key, _)| keys.contains(key)).map(|(key, value)| (key.into(), value.into()))
        };
        // Its name leaves out what it shares with the current model.
        let differs = |word: &&str| {
            word.starts_with("rho") || word.starts_with("alpha0") || !current.split(' ').any(|same| same == *word)
        };
        let name = pin.split_whitespace().filter(differs).collect::<Vec<_>>().join(", ");
        let name = name.replace("rho", "ρ").replace("alpha0", "α₀").replace('=', " = ");
        match pin.split_whitespace().map(change).collect() {
            Some(changes) => rivals.push((format!("Pin {}: {name}", index + 1), index + 4, changes)),
            None => study.note(format!(
                "pins: “{}” cannot be read; a pin is a list of key=value, with keys from {}.",
                excerpt(pin),
                keys.join(", ")
            )),
        }
    }
    rivals
}

fn render(study: &Study) -> Vec<Panel> {
    let rivals = [vec![("Current".into(), 0, Entries::new())], presets(study), pins(study)].concat();
    let mut plots = [(Iterate, "iterate", "Without averaging"), (Average, "average", "With averaging")].map(
        |(estimator, id, title)| (estimator, plot_over_n(study, id, title, Axis::log("Mean squared error"), estimator)),
    );
    for (label, number, changes) in rivals {
        let Some(rival) = study
            .vary(&changes)
            .and_then(|rival| rival.map_err(|why| study.note(format!("{label} cannot be shown. {why}"))).ok())
        else {
            continue;
        };
        let (exact, runs) = (rival.exact(Mode::Full), rival.runs(rival.sampling()));
        for (estimator, plot) in &mut plots {
            let (quantity, hue) = (Quantity(*estimator, Mse), Hue::nth(number));
            // One legend entry names both layers.
            let mut label = label.clone();
            for (layer, series) in
                [("exact", quantity.exact(exact.as_ref())), ("runs", quantity.simulated(&rival, runs.as_ref()))]
            {
                plot.add(series.map(|series| Series {
                    hue,
                    ..series.named(&format!("{layer}-{number}"), &std::mem::take(&mut label))
                }));
            }
        }
    }
    let finish = |(estimator, mut plot): (Estimator, Plot)| {
        if let Some(claims) = Claims::of(study) {
            let best = trace(&claims.limits.sigma_pr).log10();
            let curve =
                theory_over_n(study, &plot, |n| if estimator == Average { claims.variance(n) } else { best - log(n) });
            plot.add(Series::theory("Optimum (27)", Hue::Neutral, claims.at_rho(0.5).of_variance(), curve));
        }
        plot.fit(&[], [1.0, 2.5]).into()
    };
    plots.map(finish).into()
}
