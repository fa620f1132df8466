//! A few runs and their averages, beside the mean flow (10).

use crate::engine::job::{Answer, Job};
use crate::engine::query::Query;
use crate::engine::simulate::{Sample, Sampling};
use crate::input::number::{count, subscript};
use crate::math::{norm, steps::log_spaced};
use crate::plot::{Axis, Hue, Plot, Series, Standing, Style};
use crate::view::layers::{Estimator, log, mark_critical_steps, plot_over_n};
use crate::view::{Panel, View, results::Urgency, study::Study};

pub static VIEW: View = View {
    id: "paths",
    title: "Paths",
    about: "The first few runs, their averages, and the noise-free flow that each would follow, at time $α_1 + … + α_n$.",
    controls: &["time", "coordinate"],
    render,
};

const SHOWN: usize = 4;

/// A run's error at some steps.
type Path = Vec<(u64, Vec<f64>)>;

/// Where the error at a step lies in a plot.
type Place<'a> = &'a dyn Fn(u64, &[f64]) -> (f64, f64);

fn render(study: &Study) -> Vec<Panel> {
    let (runs, i, star) = (study.scenario.runs().min(SHOWN), study.coordinate(), &study.theory.theta_star);
    let experiment = study.experiment(log_spaced(60, study.setup.burn_in, study.horizon()));
    let query = Query::Simulate {
        experiment: experiment.clone(),
        steps: vec![study.steps],
        sampling: Sampling { runs, paths: true, ..study.sampling() },
    };
    let answers =
        study.ask(query, Urgency::Immediate).map_err(|why| study.note(why)).ok().and_then(|mut all| all.pop());
    let (samples, pending) =
        answers.as_ref().map_or((&[][..], false), |answers| (&answers.track.samples, answers.pending));
    if samples.last().is_some_and(|sample| !crate::math::all_finite(&sample.iterate)) {
        study.note("A path that stops short has diverged: it overflowed.");
    }
    let simulated = |errors: fn(&Sample) -> &Vec<f64>| -> Vec<Path> {
        let path = |run: usize| {
            samples
                .iter()
                .filter_map(|sample| Some((sample.n, errors(sample).chunks(sample.dim).nth(run)?.to_vec())))
                .collect()
        };
        (0..runs).map(path).collect()
    };
    let flow = |run: usize| -> Option<Path> {
        let answer = study
            .job(Job::Flow { setup: experiment.setup.clone(), steps: study.steps, seed: study.sampling().seed, run })?
            .ok()?;
        let Answer::Flow(errors) = &*answer else { return None };
        Some(experiment.setup.at.iter().copied().zip(errors[1..].iter().cloned()).collect())
    };
    let flows: Vec<Option<Path>> = (0..runs).map(flow).collect();
    let kinds = [
        (
            Series::new::<(f64, f64)>("runs", "Runs $θ_n$", Style::Thin, Hue::Iterate, []).pending(pending),
            simulated(|sample| &sample.iterate),
        ),
        (
            Series::new::<(f64, f64)>("averages", "Their averages $θ_n^{PR}$", Style::Thin, Hue::Average, [])
                .pending(pending),
            simulated(|sample| &sample.average),
        ),
        (
            Series::new::<(f64, f64)>("flow", "Mean flow (10)", Style::Dashed, Hue::Neutral, [])
                .standing(Standing::Proved)
                .pending(flows.contains(&None)),
            flows.into_iter().flatten().collect(),
        ),
    ];
    let now = (study.horizon() as f64).powf(study.scenario.values.number("time")).round() as u64;
    // Paths of one kind form one series, with a break between them.
    let draw = |plot: &mut Plot, from: u64, place: Place| {
        for (series, paths) in &kinds {
            let shown = |path: &'_ Path| {
                path.iter()
                    .filter(|(n, _)| (from..=now).contains(n))
                    .map(|(n, error)| place(*n, error))
                    .chain([(0.0, f64::NAN)])
                    .collect::<Vec<_>>()
            };
            plot.add(Series { points: paths.iter().flat_map(shown).map(Into::into).collect(), ..series.clone() });
        }
    };
    let name = |i: usize| format!("$θ${}", subscript(i + 1));
    let all_errors = || kinds.iter().flat_map(|(_, paths)| paths).flatten();

    let mut trace =
        plot_over_n(study, "coordinate", "One coordinate of each run", Axis::linear(&name(i)), Estimator::Iterate);
    draw(&mut trace, 0, &|n, error| (log(n), star[i] + error[i]));
    // Nine points in ten fit; the largest excursions end in a marker.
    let sizes: Vec<f64> = kinds[0]
        .1
        .iter()
        .flatten()
        .map(|(_, error)| error[i].abs())
        .filter(|size| size.is_finite())
        .chain([0.0])
        .collect();
    let reach = 1.5 * crate::math::statistics::band(&mut { sizes })[2];
    trace.y.cover(Some([star[i] - reach, star[i] + reach]));

    let mut distance = plot_over_n(
        study,
        "distance",
        if study.theory.has_root { "Distance from the answer" } else { "Distance from the origin of errors" },
        Axis::log("$‖θ − θ^*‖$"),
        Estimator::Iterate,
    );
    mark_critical_steps(&mut distance, study);
    draw(&mut distance, 0, &|n, error| (log(n), norm(error).log10()));
    distance.y = distance
        .y
        .covering(kinds[..2].iter().flat_map(|(_, paths)| paths).flatten().map(|(_, error)| norm(error).log10()));
    distance.width = 6;

    let title = format!("In the plane, from step {} to {}", count((now / 10).max(1) as f64), count(now as f64));
    let mut plane = Plot::excused("plane", &title, "This model has one coordinate, so there is no plane.");
    if star.len() > 1 {
        let j = (i + 1) % star.len();
        let axis = |k: usize| {
            Axis::linear(&name(k)).covering(
                all_errors()
                    .filter(|(n, _)| (now / 10..=now).contains(n))
                    .map(|(_, error)| star[k] + error[k])
                    .chain([star[k]]),
            )
        };
        plane = Plot { planar: true, ..Plot::new("plane", &title, axis(i), axis(j)) };
        draw(&mut plane, now / 10, &|_, error| (star[i] + error[i], star[j] + error[j]));
        plane.add(Series::new(
            "root",
            if study.theory.has_root { "$θ^*$" } else { "Origin of errors" },
            Style::Cross,
            Hue::Ink,
            [(star[i], star[j])],
        ));
    }
    vec![trace.into(), plane.into(), distance.into()]
}
