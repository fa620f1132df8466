//! Where the step is above the critical one: as shading, and in words.

use super::quantity::log;
use super::scene::Scene;
use crate::input::number::short;
use crate::method::Schedule;
use crate::plot::Plot;

/// The first and last step of each stretch on which a schedule is above the scene's critical step.
pub fn stretches(scene: &Scene, schedule: &Schedule) -> Vec<[u64; 2]> {
    scene.critical().map_or(Vec::new(), |critical| schedule.above(critical))
}

/// The last step that is above the critical one, or 0.
pub fn last_above(scene: &Scene, schedule: &Schedule) -> u64 {
    stretches(scene, schedule).last().map_or(0, |[_, last]| *last)
}

/// Such as "until step 72".
pub fn in_words(stretches: &[[u64; 2]], horizon: u64) -> Option<String> {
    let [first, _] = *stretches.first()?;
    let [_, last] = *stretches.last()?;
    let [from, until] = [first, last + 1].map(|n| short(n as f64));
    let when = match (first == 1, last == horizon) {
        (true, true) if stretches.len() > 1 => "throughout".into(),
        (true, true) => "for the whole run".into(),
        (true, false) => format!("until step {until}"),
        (false, true) => format!("from step {from} on"),
        (false, false) => format!("from step {from} until step {until}"),
    };
    Some(if stretches.len() > 1 { format!("on and off {when}") } else { when })
}

/// Shades the steps at which the step size is above the critical one.
pub fn mark_steps(plot: &mut Plot, scene: &Scene) {
    /// Stretches that are fewer decades apart than this would blur into one.
    const BLURRED: f64 = 0.02;
    let mut spans: Vec<[f64; 2]> = Vec::new();
    for [first, last] in stretches(scene, scene.schedule()) {
        match spans.last_mut() {
            Some([_, end]) if log(first) - *end < BLURRED => *end = log(last + 1),
            _ => spans.push([log(first), log(last + 1)]),
        }
    }
    let mut label = scene.critical().map(|critical| format!("$α_n$ above critical {}", short(critical)));
    for [from, to] in spans {
        // One label serves them all: on the first that is in sight.
        plot.mark(from, to, label.take_if(|_| to > plot.x.range[0]).unwrap_or_default());
    }
}

/// The stretch of the scene's knob, as places, on which the step is above the critical one while averaging.
pub fn risky_span(scene: &Scene) -> Option<[f64; 2]> {
    /// Finer than a pixel.
    const HALVINGS: usize = 14;
    let knob = &scene.knob;
    let is_risky = |place: f64| {
        let schedule = scene.schedule().with(knob.param, knob.value(place));
        schedule.is_ok_and(|schedule| last_above(scene, &schedule) >= scene.burn_in().max(1))
    };
    let [low, high] = knob.range;
    let (end, mut safe) = match knob.range.map(is_risky) {
        [false, false] => return None,
        [true, true] => return Some(knob.range),
        [true, false] => (low, high),
        [false, true] => (high, low),
    };
    let mut risky = end;
    for _ in 0..HALVINGS {
        let middle = (risky + safe) / 2.0;
        *if is_risky(middle) { &mut risky } else { &mut safe } = middle;
    }
    Some([end.min(safe), end.max(safe)])
}

pub fn mark_risky(plot: &mut Plot, scene: &Scene) {
    if let Some([from, to]) = risky_span(scene) {
        let only_falls = scene.schedule().is_plain_power_law();
        plot.mark(from, to, if only_falls { "Above critical at $N_0$" } else { "Above critical" });
    }
}
