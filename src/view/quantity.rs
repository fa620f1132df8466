//! Turns exact and simulated answers into series, in the page's one visual language, with notes on what they lack.

use super::scene::Scene;
use crate::exact::Mode;
use crate::experiment::{Estimate, Row};
use crate::input::number::{count, short};
use crate::input::param::Param;
use crate::input::table::counted;
use crate::planner::study::Answers;
use crate::planner::sweep::{MOST_LISTED, Sweep};
use crate::plot::{Hue, Point, Series, Style};
use crate::simulate::Sampling;
use crate::theory::intervals::Judged;

pub const NO_EXACT: &str = "No exact curves.";
pub const NO_RUNS: &str = "No simulation.";

#[derive(Clone, Copy, PartialEq)]
pub enum Estimator {
    Iterate,
    Average,
    Extrapolated,
    Target,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Statistic {
    Bias,
    SquaredBias,
    Variance,
    Mse,
}

/// A statistic of an estimator, as its log₁₀.
#[derive(Clone, Copy)]
pub struct Quantity(pub Estimator, pub Statistic);

/// Where step `n` lies on a logarithmic axis.
pub fn log(n: u64) -> f64 {
    (n as f64).log10()
}

/// Such as "ρ = 0.6".
pub fn setting_label(param: &Param, value: f64) -> String {
    match (param.symbol, short(value)) {
        ("", value) => format!("{} = {value}", param.key),
        (symbol, value) if value.is_ascii() => format!("${symbol} = {value}$"),
        (symbol, value) => format!("${symbol}$ = {value}"),
    }
}

impl Estimator {
    pub fn of(self, row: &Row) -> Option<&Estimate> {
        match self {
            Self::Iterate => Some(&row.iterate),
            Self::Average => row.average.as_ref(),
            Self::Extrapolated => row.extrapolated.as_ref(),
            Self::Target => row.target.as_ref(),
        }
    }
}

impl Quantity {
    pub fn hue(self) -> Hue {
        match self {
            Self(Estimator::Extrapolated, _) => Hue::Accent,
            Self(_, Statistic::Bias | Statistic::SquaredBias) => Hue::Bias,
            Self(_, Statistic::Variance) => Hue::Variance,
            Self(Estimator::Iterate, _) => Hue::Iterate,
            _ => Hue::Average,
        }
    }

    pub fn of(self, row: &Row) -> Option<f64> {
        let estimate = self.0.of(row)?;
        Some(match self.1 {
            Statistic::Bias => estimate.log10_bias,
            Statistic::SquaredBias => 2.0 * estimate.log10_bias,
            Statistic::Variance => estimate.log10_variance,
            Statistic::Mse => estimate.log10_mse,
        })
    }

    /// The 95% interval, where it can be trusted.
    fn interval(self, answers: &Answers, row: &Row) -> Option<[f64; 2]> {
        let estimate = self.0.of(row)?;
        // The twin has the longer steps, and so the heavier tails.
        let judge = answers.judges.as_ref()?.get(usize::from(self.0 == Estimator::Extrapolated))?;
        let judged = if self.0 == Estimator::Iterate { Judged::Iterate } else { Judged::Average };
        let rows = &answers.track.rows;
        let trust = judge.trust(judged, &rows[..rows.partition_point(|earlier| earlier.n <= row.n)])?;
        match self.1 {
            Statistic::Bias if trust.bias => estimate.bias_interval(),
            Statistic::SquaredBias if trust.bias => estimate.bias_interval().map(|ends| ends.map(|end| 2.0 * end)),
            Statistic::Variance if trust.squares => estimate.variance_interval(),
            Statistic::Mse if trust.squares => estimate.mse_interval(),
            _ => None,
        }
    }

    fn point(self, x: f64, answers: &Answers, row: &Row) -> Option<Point> {
        Some(Point { x, y: self.of(row)?, range: self.interval(answers, row) })
    }

    fn over_n(self, answers: &Answers) -> Vec<Point> {
        answers.track.rows.iter().filter_map(|row| self.point(log(row.n), answers, row)).collect()
    }

    fn over_knob(self, sweep: &Sweep) -> Vec<Point> {
        sweep.placed().filter_map(|(place, answers)| self.point(place, answers, answers.last()?)).collect()
    }

    /// The exact curve over n.
    pub fn exact(self, scene: &Scene, mode: Mode) -> Option<Series> {
        let answers = scene.or_note(NO_EXACT, scene.exact(mode))?;
        if answers.track.rows.iter().flat_map(|row| [&row.average, &row.extrapolated]).flatten().any(Estimate::is_lost)
        {
            scene.note("The exact average stops short. The steps overshoot so far that huge errors of alternating sign cancel in its sum, and leave only rounding.");
        }
        Some(Series::new("exact", "Exact", Style::Solid, self.hue(), self.over_n(&answers)).pending(answers.pending))
    }

    /// The simulated curve over n.
    pub fn simulated(self, scene: &Scene, sampling: Sampling) -> Option<Series> {
        let answers = scene.or_note(NO_RUNS, scene.runs(sampling))?;
        let series = Series::new("runs", &runs_label(scene), Style::Thin, self.hue(), self.over_n(&answers));
        note_divergence(scene, &setting_label(scene.knob.param, scene.knob.current), &answers);
        note_intervals(scene, &series, answers.judges.is_some());
        Some(series.pending(answers.pending))
    }

    /// The final values of an exact sweep.
    pub fn exact_along(self, scene: &Scene, sweep: &Sweep) -> Series {
        let series = Series::new("exact", "Exact", Style::Solid, self.hue(), self.over_knob(sweep));
        if let Some(skipped) = series.points.iter().rfind(|point| point.y.is_nan()) {
            scene.note(format!(
                "The exact curve has gaps, the last at {}, where the errors grow so wildly that following them would take too long, or leave only rounding. It is always attempted at the current setting.",
                setting_label(sweep.knob.param, sweep.knob.value(skipped.x))
            ));
        }
        series.pending(sweep.is_pending())
    }

    /// The final values of a simulated sweep.
    pub fn simulated_along(self, scene: &Scene, sweep: &Sweep) -> Series {
        let series = Series::new("runs", &runs_label(scene), Style::Points, self.hue(), self.over_knob(sweep));
        for (value, answers) in &sweep.points {
            note_divergence(scene, &setting_label(sweep.knob.param, *value), answers);
        }
        note_intervals(scene, &series, sweep.points.iter().any(|(_, answers)| answers.judges.is_some()));
        series.pending(sweep.is_pending())
    }

    /// The exact and the simulated final values along the scene's knob.
    pub fn along_knob(self, scene: &Scene) -> impl Iterator<Item = Series> + use<> {
        let exact = exact_sweep(scene).map(|sweep| self.exact_along(scene, &sweep));
        exact
            .into_iter()
            .chain(simulated_sweep(scene, scene.sampling()).map(|sweep| self.simulated_along(scene, &sweep)))
    }
}

/// The exact sweep along the scene's knob, or a note on why there is none.
pub fn exact_sweep(scene: &Scene) -> Option<Sweep> {
    scene.or_note(NO_EXACT, Sweep::exact(scene, scene.knob))
}

/// The simulated sweep along the scene's knob, or a note on why there is none.
pub fn simulated_sweep(scene: &Scene, sampling: Sampling) -> Option<Sweep> {
    let param = scene.knob.param;
    if scene.scenario.values.numbers(param).len() > MOST_LISTED {
        let symbol = param.symbol;
        scene.note(format!(
            "Only the first {MOST_LISTED} values of {symbol} in the list are shown; a script gets them all."
        ));
    }
    scene.or_note(NO_RUNS, Sweep::simulated(scene, scene.knob, sampling))
}

fn note_divergence(scene: &Scene, setting: &str, answers: &Answers) {
    let shape = answers.track.rows.last().and_then(|row| Some((row.n, row.iterate.sample.as_ref()?)));
    if let Some((n, shape)) = shape.filter(|(_, shape)| shape.diverged > 0) {
        let cause = if scene.is_linear() { "overflowed" } else { "overflowed, or left the domain of the formulas," };
        let [diverged, runs, n] = [shape.diverged as f64, shape.runs as f64, n as f64].map(count);
        scene.note(format!("At {setting}, {diverged} of {runs} runs diverged: they {cause} by step {n}. Means over the runs are then infinite; the median still counts every run."));
    }
}

/// Says why intervals are missing.
fn note_intervals(scene: &Scene, series: &Series, is_judged: bool) {
    if let Some(Err(why)) = &scene.tails {
        scene.note(format!("No error bars, since the tails of the error cannot be judged. {why}"));
    }
    if is_judged && series.points.iter().any(|point| point.range.is_none() && point.y.is_finite()) {
        scene.note("Bars and bands are 95% intervals. Hollow points, and lines without a band, have none: there the model's tails may be too heavy, for this many runs, for an interval to hold.");
    }
}

pub fn runs_label(scene: &Scene) -> String {
    counted(scene.scenario.runs(), "run")
}

/// The median of the runs' squared errors, with its 10% to 90% band.
pub fn typical(scene: &Scene, estimator: Estimator) -> Option<Series> {
    let answers = scene.runs(scene.sampling()).ok()?;
    let point = |row: &Row| {
        let [low, median, high] = estimator.of(row)?.sample.as_ref()?.log10_band;
        Some(Point { x: log(row.n), y: median, range: Some([low, high]) })
    };
    let points = answers.track.rows.iter().filter_map(point);
    Some(Series::new("typical", "Median, 10–90%", Style::Thin, Hue::Accent, points).pending(answers.pending))
}
