//! Several schedules on the same noise.

use crate::exact::Mode;
use crate::input::number::short;
use crate::math::{significant, steps::window, trace};
use crate::method::schedule::{self, ALPHA0, LEAST_STEP, MOST_STEP, RHO};
use crate::plot::{Axis, Hue, Plot, Series};
use crate::view::display::PRESETS;
use crate::view::layers::{Estimator::*, Statistic::*, *};
use crate::view::pins::{self, Rival};
use crate::view::{Panel, View};

pub static VIEW: View = View {
    id: "compare",
    title: "Compare",
    about: "The current settings beside a constant step, a slow decay, $1/n$, and any that you pin. All see the same noise.",
    controls: &[&ALPHA0, &PRESETS],
    needs_root: true,
    render,
};

/// The colours are numbered: the current settings, then the presets, then the pins.
const FIRST_PIN: usize = 4;

fn presets(scene: &Scene) -> Vec<(usize, Rival)> {
    if scene.tails.is_none() {
        return Vec::new();
    }
    let own = scene.scenario.values.number(&ALPHA0);
    // A quarter of the critical step is safely stable; 1/n needs a first step above half the slowest time constant.
    let safe = scene.known_tails().map(|tails| tails.second.critical / 4.0).filter(|&safe| safe > 0.0);
    let safe = safe.unwrap_or(own / 10.0);
    let fast = Some(scene.time_constant()).filter(|fast| fast.is_finite() && *fast > 0.0).unwrap_or(own);
    let all = [
        ("constant", "Constant", 0.0, safe),
        ("slow", "Slow decay, $ρ = 0.3$", 0.3, 4.0 * safe),
        ("harmonic", "$1/n$", 1.0, fast),
    ];
    let rival = |(index, (id, name, rho, alpha0)): (usize, (&str, &str, f64, f64))| {
        let alpha0 = significant(alpha0, 1).clamp(LEAST_STEP, MOST_STEP);
        let plain = schedule::params().map(|param| param.cleared());
        let changes = plain.chain([RHO.set_to(rho), ALPHA0.set_to(alpha0)]).collect();
        let label = format!("{name}, $α_0$ = {}", short(alpha0));
        scene.scenario.includes(&PRESETS, id).then_some((index + 1, Rival { label, changes }))
    };
    all.into_iter().enumerate().filter_map(rival).collect()
}

fn render(scene: &Scene) -> Vec<Panel> {
    let current = Rival { label: "Current".into(), changes: Vec::new() };
    let pins = pins::rivals(scene).into_iter().enumerate().filter_map(|(index, pin)| Some((FIRST_PIN + index, pin?)));
    let rivals = [(0, current)].into_iter().chain(presets(scene)).chain(pins);
    let mut plots = [(Iterate, "iterate", "Without averaging"), (Average, "average", "With averaging")].map(
        |(estimator, id, title)| (estimator, plot_over_n(scene, id, title, Axis::log("Mean squared error"), estimator)),
    );
    for (number, Rival { label, changes }) in rivals {
        let missing = format!("{label} cannot be shown.");
        let Some(rival) = scene.vary(&changes).and_then(|rival| scene.or_note(&missing, rival)) else { continue };
        for (estimator, plot) in &mut plots {
            let quantity = Quantity(*estimator, Mse);
            // One legend entry names both layers.
            let mut label = label.clone();
            for series in
                [quantity.exact(&rival, Mode::Full), quantity.simulated(&rival, rival.sampling())].into_iter().flatten()
            {
                let id = format!("{}-{number}", series.id);
                plot.add(Series { hue: Hue::nth(number), ..series.named(&id, &std::mem::take(&mut label)) });
            }
        }
    }
    let finish = |(estimator, mut plot): (Estimator, Plot)| {
        plot.add(optimum(scene, &plot, estimator));
        plot.fit(&[], [1.0, 2.5]).into()
    };
    plots.map(finish).into()
}

/// tr Σᴾᴿ over the number of samples: the yardstick for every method, whether or not it gets there.
fn optimum(scene: &Scene, plot: &Plot, estimator: Estimator) -> Option<Series> {
    let optimum = trace(scene.theory.optimal_covariance().ok()?);
    let claims = scene.claims();
    let samples = |n: u64| match (estimator, &claims) {
        (Iterate, _) => n as f64,
        (_, Some(claims)) if scene.setup.average.is_uniform() => claims.window(n),
        _ => window(scene.burn_in(), n),
    };
    let curve = theory_over_n(scene, plot, |n| (optimum / samples(n)).log10());
    let Some(claims) = claims else { return Some(yardstick_curve(scene, "Optimum", curve)) };
    let standing = standing_along(scene, &claims, |claims| claims.standing(Claim::Variance));
    Some(Series::theory("Optimum (27)", Hue::Neutral, standing, curve))
}
