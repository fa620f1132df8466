//! The final averages as a sample of a normal law.

use crate::engine::exact::Mode;
use crate::engine::simulate::{Sample, Sampling};
use crate::input::number::{count, subscript};
use crate::math::statistics::{Z95, normal_below, normal_density, wilson};
use crate::math::{Rows, evenly};
use crate::plot::{Axis, Hue, Plot, Point, Series, Standing, Style};
use crate::view::claims::Claims;
use crate::view::layers::{plot_over_rho, theory_over_rho};
use crate::view::study::{Answers, Study};
use crate::view::{Panel, View};

pub static VIEW: View = View {
    id: "distribution",
    title: "Distribution",
    about: "Where the final averages land: about a normal law with covariance $Σ^{PR}/w$, whose centre is moved by the bias.",
    controls: &["coordinate"],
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

fn render(study: &Study) -> Vec<Panel> {
    let (n, i, dim) = (study.horizon(), study.coordinate(), study.scenario.model.dim());
    let blank = |id, label, style| Series::new::<Point>(id, label, style, Hue::Average, []);
    let mut laws = Vec::new();
    if let Some(claims) = Claims::of(study) {
        let mean = claims.limits.bias_per_step.iter().map(|bias| bias * claims.mean_step(n)).collect();
        let covariance = claims
            .limits
            .sigma_pr
            .iter()
            .map(|row| row.iter().map(|entry| entry / claims.window(n)).collect())
            .collect();
        laws.push(Law {
            mean,
            covariance,
            series: blank("theory", "Normal law (12)", Style::Dashed).standing(claims.of_mse()),
        });
    }
    if let Some(exact) = study.exact(Mode::Full) {
        let (mean, covariance) = exact
            .last()
            .and_then(|row| row.average.clone())
            .map_or((vec![f64::NAN; dim], vec![vec![f64::NAN; dim]; dim]), |exact| (exact.bias, exact.covariance));
        laws.push(Law {
            mean,
            covariance,
            series: blank("exact", "With exact moments", Style::Solid).pending(exact.pending),
        });
    }
    let runs = study.runs(study.sampling());
    let errors: Vec<&[f64]> =
        runs.iter().flat_map(|runs| &runs.track.samples).flat_map(|sample| sample.average.chunks(dim)).collect();
    let pending = runs.as_ref().is_some_and(|runs| runs.pending);

    // The axes hold θ*, the first law and most of the runs.
    let axis = |k: usize| {
        let mut sizes: Vec<f64> =
            errors.iter().map(|error| error[k].abs()).filter(|size| size.is_finite()).chain([0.0]).collect();
        let typical = crate::math::statistics::band(&mut sizes)[2];
        let mut ends = laws
            .first()
            .map_or(vec![], |law| [-3.5, 3.5].map(|z| law.mean[k] + z * law.covariance[k][k].sqrt()).to_vec());
        if !ends.iter().any(|end| end.abs() > typical) {
            ends.extend([-1.5 * typical, 1.5 * typical]);
        }
        Axis::linear(&format!("Error in $θ${}", subscript(k + 1))).covering(ends.into_iter().chain([0.0]))
    };
    let x = axis(i);
    let outside = errors.iter().filter(|error| !(x.range[0]..=x.range[1]).contains(&error[i])).count();
    if outside > 0 {
        study.note(format!(
            "{} of the runs lie beyond the axes, or have diverged. They count in every statistic.",
            count(outside as f64)
        ));
    }

    let mut cloud =
        Plot::excused("cloud", "The final averages", "This model has one coordinate, so the histogram shows it all.");
    if dim > 1 {
        let j = (i + 1) % dim;
        cloud =
            Plot { planar: true, ..Plot::new("cloud", "The final averages, with 95% ellipses", x.clone(), axis(j)) };
        let label = if errors.len() > MOST_DOTS {
            format!("The first {} runs", count(MOST_DOTS as f64))
        } else {
            "Runs".into()
        };
        cloud.add(
            Series::new(
                "runs",
                &label,
                Style::Cloud,
                Hue::Average,
                errors.iter().take(MOST_DOTS).map(|error| (error[i], error[j])),
            )
            .pending(pending),
        );
        laws.iter().for_each(|law| cloud.add(Series { points: ellipse(law, i, j), ..law.series.clone() }));
        cloud.add(Series::new("root", "$θ^*$", Style::Cross, Hue::Ink, [(0.0, 0.0)]));
    }

    let [low, high] = x.range;
    let (mut histogram, width) = (
        Plot::new("histogram", "One coordinate against the normal law", x, Axis::linear("Density")),
        (high - low) / BINS as f64,
    );
    let density = |bin: usize| {
        errors.iter().filter(|error| ((error[i] - low) / width).floor() == bin as f64).count() as f64
            / (errors.len() as f64 * width)
    };
    histogram.add(
        Series::new(
            "runs",
            "Runs",
            Style::Bars,
            Hue::Average,
            (0..BINS).map(|bin| (low + width * (bin as f64 + 0.5), density(bin))),
        )
        .pending(pending),
    );
    for law in &laws {
        let curve = evenly(low, high, 4 * BINS + 1)
            .map(|x| (x, normal_density(x, law.mean[i], law.covariance[i][i].sqrt())).into());
        histogram.add(Series { points: curve.collect(), ..law.series.clone() });
    }
    histogram.mark(0.0, 0.0, "$θ^*$");
    histogram = histogram.fit_all();
    histogram.y.range[0] = 0.0;
    vec![cloud.into(), histogram.into(), Plot { width: 6, ..coverage(study, study.sampling()) }.into()]
}

/// The ellipse that holds 95% of a law, in coordinates `i` and `j`.
fn ellipse(law: &Law, i: usize, j: usize) -> Vec<Point> {
    let (radius, across) = ((-2.0 * 0.05f64.ln()).sqrt(), law.covariance[i][i].sqrt());
    let shear = if across > 0.0 { law.covariance[i][j] / across } else { 0.0 };
    let up = (law.covariance[j][j] - shear * shear).max(0.0).sqrt();
    let point = |angle: f64| {
        (law.mean[i] + radius * across * angle.cos(), law.mean[j] + radius * (shear * angle.cos() + up * angle.sin()))
            .into()
    };
    evenly(0.0, std::f64::consts::TAU, 97).map(point).collect()
}

/// How often the interval θᴾᴿ ± 1.96 √(Σᴾᴿ/w) holds θ*, in one coordinate.
pub(super) fn coverage(study: &Study, sampling: Sampling) -> Plot {
    let (i, n) = (study.coordinate(), study.horizon());
    let title = format!("How often a nominal 95% interval for $θ${} holds the answer", subscript(i + 1));
    let Some(claims) = Claims::of(study).filter(|claims| claims.limits.sigma_pr[i][i] > 0.0) else {
        return Plot::excused(
            "coverage",
            &title,
            "The interval is built from $Σ^{PR}$, which is zero or does not exist for this model.",
        );
    };
    let deviation = (claims.limits.sigma_pr[i][i] / claims.window(n)).sqrt();
    let mut plot = plot_over_rho(study, "coverage", &title, Axis::linear("Coverage, %").over(0.0, 104.0));
    let predicted = |rho| {
        let shift = claims.limits.bias_per_step[i] * claims.at_rho(rho).mean_step(n) / deviation;
        100.0 * (normal_below(Z95 - shift) - normal_below(-Z95 - shift))
    };
    plot.add(Series::new("nominal", "95%", Style::Dotted, Hue::Neutral, [(0.0, 95.0), (1.0, 95.0)]));
    plot.add(
        Series::new("theory", "From (12)", Style::Dashed, Hue::Average, theory_over_rho(study, [0.0, 1.0], predicted))
            .standing(Standing::Derived),
    );
    let all = study.runs_over_rho(sampling);
    let mut add = |id, label, hue, errors: fn(&Sample) -> &Vec<f64>| {
        let point = |answers: &Answers| {
            let (sample, runs) = (answers.track.samples.last()?, sampling.runs as f64);
            let share = errors(sample).chunks(sample.dim).filter(|error| error[i].abs() <= Z95 * deviation).count()
                as f64
                / runs;
            Some(Point {
                x: answers.steps.rho,
                y: 100.0 * share,
                range: Some(wilson(share, runs).map(|end| 100.0 * end)),
            })
        };
        plot.add(
            Series::new(id, label, Style::Points, hue, all.iter().filter_map(point))
                .pending(all.iter().any(|answers| answers.pending)),
        );
    };
    add("runs", "Around the average", Hue::Average, |sample| &sample.average);
    if sampling.extrapolate {
        add("extrapolated", "Around the extrapolation", Hue::Accent, |sample| &sample.extrapolated);
    }
    plot
}
