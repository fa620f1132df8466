//! The noise decomposition (17) along one path.

use crate::input::number::count;
use crate::planner::job::SplitNoise;
use crate::plot::{Axis, Hue, Plot, Series, Style};
use crate::simulate::paths::{MOST_DECOMPOSED, Terms};
use crate::theory::claims::standing_of_steps;
use crate::view::display::COORDINATE;
use crate::view::{Panel, View, scene::Scene};

pub static VIEW: View = View {
    id: "noise",
    title: "Noise",
    about: "The noise splits as $Δ = W + (T_n − T_{n+1}) − αΥ$: a part that wanders, a part that cancels, and a small drift that is the bias.",
    controls: &[&COORDINATE],
    needs_root: false,
    render,
};

fn render(scene: &Scene) -> Vec<Panel> {
    let job =
        SplitNoise { setup: scene.setup.clone(), schedule: scene.schedule().clone(), seed: scene.sampling().seed };
    let answer = scene.answer(job);
    let sums: &[Terms] = match &answer {
        Some(Ok(sums)) => sums,
        Some(Err(why)) => {
            return vec![Plot::excused("sums", "Running sums of the noise", why).full_width().into()];
        }
        _ => &[],
    };
    let i = scene.coordinate();
    let end = sums.last().map_or(scene.horizon().min(MOST_DECOMPOSED), |last| last.n);
    if end < scene.horizon() {
        scene.note(format!(
            "Poisson’s equation is solved anew at every step, so this view follows the first run for {} steps.",
            count(end as f64)
        ));
    }
    if sums.last().is_some_and(|last| !last.noise[i].is_finite()) {
        scene.note("This run diverged, so its sums end early.");
    }
    // The first steps are so large that they would hide the drift, so the second plot starts after them.
    let later = sums.partition_point(|terms| terms.n < end / 10);
    let plot = |id, title: &str, from: usize| {
        let x = Axis::linear("Step $n$").over(sums.get(from).map_or(0.0, |first| first.n as f64), end as f64);
        Plot::new(id, title, x, Axis::linear(&format!("Sum, in {}", scene.coordinate_name(i))))
    };
    let series = |id, label, hue, from: usize, term: fn(&Terms) -> &Vec<f64>| {
        let points = sums[from..].iter().map(|terms| (terms.n as f64, term(terms)[i] - term(&sums[from])[i]));
        Series::new(id, label, Style::Thin, hue, points).pending(answer.is_none())
    };
    let mut all = plot("sums", "Running sums along one run", 0);
    all.add(series("noise", "All the noise $Δ$", Hue::Ink, 0, |terms| &terms.noise));
    all.add(series("martingale", "Martingale $W$", Hue::Variance, 0, |terms| &terms.martingale));
    let mut small = plot("drift", "The two small parts, after the first tenth", later);
    for (plot, from) in [(&mut all, 0), (&mut small, later)] {
        plot.add(series("telescoping", "Telescoping $T$", Hue::Neutral, from, |terms| &terms.telescoping));
        plot.add(series("upsilon", "Drift $−αΥ$", Hue::Bias, from, |terms| &terms.upsilon));
    }
    if let Some(claims) = scene.claims() {
        let mut time = 0.0;
        let mut drift = Vec::new();
        for (index, terms) in sums.iter().enumerate().skip(later) {
            time += if index > later { scene.schedule().sum(sums[index - 1].n + 1, terms.n) } else { 0.0 };
            drift.push((terms.n as f64, -claims.limits.upsilon[i] * time));
        }
        let standing = standing_of_steps(&scene.theory, scene.schedule());
        small.add(Series::theory("$−Ῡ^*$ times the steps (50)", Hue::Bias, standing, drift));
    }
    vec![all.fit_all().into(), small.fit_all().into()]
}
