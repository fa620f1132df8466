//! Plots of how often a confidence interval holds the answer: the one built from Σᴾᴿ, and the one that a run gives.

use super::layers::{Claim, Claims, Scene, note_weights, plot_over, theory, theory_over_knob};
use super::quantity::simulated_sweep;
use crate::math::statistics::{Z95, normal_below, wilson};
use crate::planner::study::Answers;
use crate::planner::sweep::Sweep;
use crate::plot::{Axis, Hue, Plot, Point, Series, Standing, Style};
use crate::simulate::{Sample, Sampling};

/// What the interval is built from, and why that cannot be had.
fn no_covariance(scene: &Scene) -> &'static str {
    if scene.rule().is_linear() {
        "$Σ^{PR}$, which is zero or does not exist for this model."
    } else {
        "$Σ^{PR}$, which need not be the average’s covariance under this rule."
    }
}

/// The interval θᴾᴿ ± 1.96 √(Σᴾᴿ/w) in one coordinate.
struct Oracle<'a> {
    claims: Claims<'a>,
    coordinate: usize,
    deviation: f64,
}

impl<'a> Oracle<'a> {
    fn of(scene: &'a Scene) -> Option<Self> {
        let coordinate = scene.coordinate();
        let claims = scene.claims()?;
        let deviation = (claims.limits.sigma_pr[coordinate][coordinate] / claims.window(scene.horizon())).sqrt();
        (deviation > 0.0).then_some(Self { claims, coordinate, deviation })
    }

    /// How many of these errors, a row for each run, it covers.
    fn covering(&self, errors: &[f64], dim: usize) -> usize {
        errors.chunks(dim).filter(|error| error[self.coordinate].abs() <= Z95 * self.deviation).count()
    }

    /// Its coverage along the knob by the normal law, whose centre the bias moves.
    fn predicted(&self, scene: &Scene) -> Option<Series> {
        let n = scene.horizon();
        let predicted = |claims: &Claims| {
            let shift = claims.limits.bias_per_step[self.coordinate] * claims.mean_step(n) / self.deviation;
            let share = normal_below(Z95 - shift) - normal_below(-Z95 - shift);
            if claims.holds(Claim::Mse, n) { 100.0 * share } else { f64::NAN }
        };
        let curve = theory_over_knob(scene, &self.claims, scene.knob.range, predicted);
        theory(scene, "From (12)", Hue::Average, Standing::Derived, curve)
    }
}

/// An empty plot of coverage along the knob, with the 95% that is promised.
fn frame(scene: &Scene, title: &str) -> Plot {
    let mut plot = plot_over(&scene.knob, "coverage", title, Axis::linear("Coverage, %").over(0.0, 104.0));
    plot.add(Series::new("nominal", "95%", Style::Dotted, Hue::Neutral, scene.knob.range.map(|place| (place, 95.0))));
    plot
}

/// The share of the runs that `covering` counts at each point of a sweep, with Wilson's interval for it.
fn measured(sweep: &Sweep, id: &str, label: &str, hue: Hue, covering: &dyn Fn(&Sample) -> usize) -> Series {
    let point = |(x, answers): (f64, &Answers)| {
        let sample = answers.track.samples.last()?;
        let runs = sample.runs() as f64;
        let share = covering(sample) as f64 / runs;
        Some(Point { x, y: 100.0 * share, range: Some(wilson(share, runs).map(|end| 100.0 * end)) })
    };
    Series::new(id, label, Style::Points, hue, sweep.placed().filter_map(point)).pending(sweep.is_pending())
}

/// How often the interval from Σᴾᴿ holds θ*, in one coordinate.
pub fn coverage(scene: &Scene, sampling: Sampling) -> Plot {
    let title =
        format!("How often a nominal 95% interval for {} holds the answer", scene.coordinate_name(scene.coordinate()));
    let Some(oracle) = Oracle::of(scene) else {
        return Plot::excused("coverage", &title, &format!("The interval is built from {}", no_covariance(scene)));
    };
    note_weights(scene);
    let mut plot = frame(scene, &title);
    plot.add(oracle.predicted(scene));
    let Some(sweep) = simulated_sweep(scene, sampling) else { return plot };
    let around_average = |sample: &Sample| oracle.covering(&sample.average, sample.dim);
    plot.add(measured(&sweep, "runs", "Around the average", Hue::Average, &around_average));
    if sampling.extrapolate {
        let covering = |sample: &Sample| oracle.covering(&sample.extrapolated, sample.dim);
        plot.add(measured(&sweep, "extrapolated", "Around the extrapolation", Hue::Accent, &covering));
    }
    plot
}

/// How often each run's own interval holds θ*, beside the one from Σᴾᴿ where there is one.
pub fn one_run_coverage(scene: &Scene, sampling: Sampling, title: &str) -> Plot {
    let mut plot = frame(scene, title);
    let Some(sweep) = simulated_sweep(scene, sampling) else { return plot };
    if let Some(oracle) = Oracle::of(scene) {
        let covering = |sample: &Sample| oracle.covering(&sample.average, sample.dim);
        // A cross still shows from under the other interval's dot.
        let label = "From the true covariance $Σ^{PR}$";
        plot.add(measured(&sweep, "oracle", label, Hue::Variance, &covering).styled(Style::Cross));
        scene.note(
            "The true $Σ^{PR}$ is there for comparison. It is computed from the whole model, which no practitioner has.",
        );
    } else {
        scene.note(format!("There is no second interval to compare with. It is built from {}", no_covariance(scene)));
    }
    let covering = |sample: &Sample| sample.covering(scene.coordinate());
    plot.add(measured(&sweep, "runs", "From one run alone", Hue::Average, &covering));
    let last_rows = sweep.points.iter().filter_map(|(_, answers)| answers.last());
    if last_rows.filter_map(|row| row.average.as_ref()?.sample.as_ref()).any(|shape| shape.diverged > 0) {
        scene.note("A run that diverged counts as a miss.");
    }
    plot
}
