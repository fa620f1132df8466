//! The plot of how often the usual confidence interval holds the answer.

use super::claims::Claims;
use super::layers::{plot_over_rho, theory_over_rho};
use super::study::{Answers, Study, any_pending};
use crate::input::number::subscript;
use crate::math::statistics::{Z95, normal_below, wilson};
use crate::plot::{Axis, Hue, Plot, Point, Series, Standing, Style};
use crate::simulate::{Sample, Sampling};

/// How often the interval θᴾᴿ ± 1.96 √(Σᴾᴿ/w) holds θ*, in one coordinate.
pub fn coverage(study: &Study, sampling: Sampling) -> Plot {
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
    plot.add(Series::theory(
        "From (12)",
        Hue::Average,
        Standing::Derived,
        theory_over_rho(study, [0.0, 1.0], predicted),
    ));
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
        plot.add(Series::new(id, label, Style::Points, hue, all.iter().filter_map(point)).pending(any_pending(&all)));
    };
    add("runs", "Around the average", Hue::Average, |sample| &sample.average);
    if sampling.extrapolate {
        add("extrapolated", "Around the extrapolation", Hue::Accent, |sample| &sample.extrapolated);
    }
    plot
}
