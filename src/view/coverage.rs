//! The plot of how often the usual confidence interval holds the answer.

use super::layers::{Claim, Claims, Scene, note_weights, plot_over, theory, theory_over_knob};
use super::quantity::simulated_sweep;
use crate::math::statistics::{Z95, normal_below, wilson};
use crate::planner::study::Answers;
use crate::plot::{Axis, Hue, Plot, Point, Series, Standing, Style};
use crate::simulate::{Sample, Sampling};

/// How often the interval θᴾᴿ ± 1.96 √(Σᴾᴿ/w) holds θ*, in one coordinate.
pub fn coverage(scene: &Scene, sampling: Sampling) -> Plot {
    let i = scene.coordinate();
    let n = scene.horizon();
    let title = format!("How often a nominal 95% interval for {} holds the answer", scene.coordinate_name(i));
    let Some(claims) = scene.claims().filter(|claims| claims.limits.sigma_pr[i][i] > 0.0) else {
        return Plot::excused(
            "coverage",
            &title,
            "The interval is built from $Σ^{PR}$, which is zero or does not exist for this model.",
        );
    };
    note_weights(scene);
    let deviation = (claims.limits.sigma_pr[i][i] / claims.window(n)).sqrt();
    let mut plot = plot_over(&scene.knob, "coverage", &title, Axis::linear("Coverage, %").over(0.0, 104.0));
    let predicted = |claims: &Claims| {
        let shift = claims.limits.bias_per_step[i] * claims.mean_step(n) / deviation;
        let share = normal_below(Z95 - shift) - normal_below(-Z95 - shift);
        if claims.holds(Claim::Mse, n) { 100.0 * share } else { f64::NAN }
    };
    plot.add(Series::new("nominal", "95%", Style::Dotted, Hue::Neutral, scene.knob.range.map(|place| (place, 95.0))));
    let curve = theory_over_knob(scene, &claims, scene.knob.range, predicted);
    plot.add(theory(scene, "From (12)", Hue::Average, Standing::Derived, curve));
    let Some(sweep) = simulated_sweep(scene, sampling) else { return plot };
    let mut add = |id, label, hue, errors: fn(&Sample) -> &Vec<f64>| {
        let point = |(x, answers): (f64, &Answers)| {
            let sample = answers.track.samples.last()?;
            let covered = errors(sample).chunks(sample.dim).filter(|error| error[i].abs() <= Z95 * deviation);
            let share = covered.count() as f64 / sampling.runs as f64;
            Some(Point { x, y: 100.0 * share, range: Some(wilson(share, sampling.runs as f64).map(|end| 100.0 * end)) })
        };
        plot.add(
            Series::new(id, label, Style::Points, hue, sweep.placed().filter_map(point)).pending(sweep.is_pending()),
        );
    };
    add("runs", "Around the average", Hue::Average, |sample| &sample.average);
    if sampling.extrapolate {
        add("extrapolated", "Around the extrapolation", Hue::Accent, |sample| &sample.extrapolated);
    }
    plot
}
