//! The final averages as a sample of a normal law.

use crate::exact::Mode;
use crate::input::number::count;
use crate::math::statistics::{normal_density, typical_size};
use crate::math::{Rows, evenly};
use crate::plot::{Axis, Hue, Plot, Point, Series, Style};
use crate::view::display::COORDINATE;
use crate::view::layers::{Claim, Scene, note_heading_may_fail};
use crate::view::quantity::{NO_EXACT, NO_RUNS};
use crate::view::{Panel, View, coverage::coverage};

pub static VIEW: View = View {
    id: "distribution",
    title: "Distribution",
    about: "Where the final averages land: about a normal law with covariance $Σ^{PR}/w$, whose centre is moved by the bias.",
    controls: &[&COORDINATE],
    needs_root: true,
    render,
};

const MOST_DOTS: usize = 1500;
const BINS: usize = 30;

/// A normal law for the final error, and a series to draw it in.
struct Law {
    mean: Vec<f64>,
    covariance: Rows,
    series: Series,
}

/// The laws, and each run's final error.
struct Finals<'a> {
    scene: &'a Scene<'a>,
    laws: Vec<Law>,
    errors: Vec<&'a [f64]>,
    pending: bool,
}

fn render(scene: &Scene) -> Vec<Panel> {
    let i = scene.coordinate();
    let dim = scene.scenario.model.dim();
    note_heading_may_fail(scene);
    let runs = scene.or_note(NO_RUNS, scene.runs(scene.sampling()));
    let finals = Finals {
        scene,
        laws: [normal_law(scene), exact_law(scene)].into_iter().flatten().collect(),
        errors: runs
            .iter()
            .flat_map(|runs| &runs.track.samples)
            .flat_map(|sample| sample.average.chunks(dim))
            .collect(),
        pending: runs.as_ref().is_some_and(|runs| runs.pending),
    };
    let histogram = finals.histogram(i);
    let [low, high] = histogram.x.range;
    let outside = finals.errors.iter().filter(|error| !(low..=high).contains(&error[i])).count();
    if outside > 0 {
        let outside = count(outside as f64);
        scene.note(format!("Runs beyond the axes, or diverged: {outside}. They count in every statistic."));
    }
    let cloud = match dim {
        1 => Plot::excused(
            "cloud",
            "The final averages",
            "This model has one coordinate, so the histogram shows it all.",
        ),
        _ => finals.cloud(i, (i + 1) % dim),
    };
    vec![cloud.into(), histogram.into(), coverage(scene, scene.sampling()).full_width().into()]
}

fn normal_law(scene: &Scene) -> Option<Law> {
    let n = scene.horizon();
    let claims = scene.claims().filter(|claims| claims.holds(Claim::Mse, n))?;
    let scaled = |values: &[f64], factor: f64| values.iter().map(|value| value * factor).collect();
    Some(Law {
        mean: scaled(&claims.limits.bias_per_step, claims.mean_step(n)),
        covariance: claims.limits.sigma_pr.iter().map(|row| scaled(row, 1.0 / claims.window(n))).collect(),
        series: Series::theory("Normal law (12)", Hue::Average, claims.standing(Claim::Mse), Vec::new()),
    })
}

fn exact_law(scene: &Scene) -> Option<Law> {
    let exact = scene.or_note(NO_EXACT, scene.exact(Mode::Full))?;
    let unknown = vec![f64::NAN; scene.scenario.model.dim()];
    let (mean, covariance) = match exact.last().and_then(|row| row.average.clone()) {
        Some(average) => (average.bias, average.covariance),
        None => (unknown.clone(), vec![unknown.clone(); unknown.len()]),
    };
    let series = Series::new::<Point>("exact", "With exact moments", Style::Solid, Hue::Average, []);
    Some(Law { mean, covariance, series: series.pending(exact.pending) })
}

impl Finals<'_> {
    /// An axis that holds θ*, the first law and most of the runs.
    fn axis(&self, k: usize) -> Axis {
        let typical = typical_size(self.errors.iter().map(|error| error[k]));
        let ends = |law: &Law| [-3.5, 3.5].map(|z| law.mean[k] + z * law.covariance[k][k].sqrt());
        let mut ends: Vec<f64> = self.laws.first().into_iter().flat_map(ends).collect();
        if !ends.iter().any(|end| end.abs() > typical) {
            ends.extend([-1.5 * typical, 1.5 * typical]);
        }
        Axis::linear(&format!("Error in {}", self.scene.coordinate_name(k))).covering(ends.into_iter().chain([0.0]))
    }

    fn cloud(&self, i: usize, j: usize) -> Plot {
        let title = "The final averages, with 95% ellipses";
        let mut plot = Plot { planar: true, ..Plot::new("cloud", title, self.axis(i), self.axis(j)) };
        let label =
            if self.errors.len() > MOST_DOTS { &format!("The first {} runs", count(MOST_DOTS as f64)) } else { "Runs" };
        let dots = self.errors.iter().take(MOST_DOTS).map(|error| (error[i], error[j]));
        plot.add(Series::new("runs", label, Style::Cloud, Hue::Average, dots).pending(self.pending));
        self.laws.iter().for_each(|law| plot.add(Series { points: ellipse(law, i, j), ..law.series.clone() }));
        plot.add(Series::new("root", "$θ^*$", Style::Cross, Hue::Ink, [(0.0, 0.0)]));
        plot
    }

    fn histogram(&self, i: usize) -> Plot {
        let title = "One coordinate against the normal law";
        let mut plot = Plot::new("histogram", title, self.axis(i), Axis::linear("Density"));
        let [low, high] = plot.x.range;
        let width = (high - low) / BINS as f64;
        let mut counts = [0.0; BINS];
        for error in self.errors.iter().filter(|error| (low..high).contains(&error[i])) {
            counts[(((error[i] - low) / width) as usize).min(BINS - 1)] += 1.0;
        }
        let bar = |bin: usize| (low + width * (bin as f64 + 0.5), counts[bin] / (self.errors.len() as f64 * width));
        plot.add(Series::new("runs", "Runs", Style::Bars, Hue::Average, (0..BINS).map(bar)).pending(self.pending));
        for law in &self.laws {
            let point = |x| (x, normal_density(x, law.mean[i], law.covariance[i][i].sqrt())).into();
            plot.add(Series { points: evenly(low, high, 4 * BINS + 1).map(point).collect(), ..law.series.clone() });
        }
        plot.mark(0.0, 0.0, "$θ^*$");
        plot = plot.fit_all();
        plot.y.range[0] = 0.0;
        plot
    }
}

/// The ellipse that holds 95% of a law, in coordinates `i` and `j`.
fn ellipse(law: &Law, i: usize, j: usize) -> Vec<Point> {
    let radius = (-2.0 * 0.05f64.ln()).sqrt();
    let across = law.covariance[i][i].sqrt();
    let shear = if across > 0.0 { law.covariance[i][j] / across } else { 0.0 };
    let up = (law.covariance[j][j] - shear * shear).max(0.0).sqrt();
    let point = |angle: f64| {
        (law.mean[i] + radius * across * angle.cos(), law.mean[j] + radius * (shear * angle.cos() + up * angle.sin()))
            .into()
    };
    evenly(0.0, std::f64::consts::TAU, 97).map(point).collect()
}
