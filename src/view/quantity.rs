//! Turns exact and simulated answers into series, in the page's one visual language.

use super::layers::log;
use super::study::{Answers, Study, any_pending};
use crate::experiment::{Estimate, Row};
use crate::input::number::count;
use crate::plot::{Hue, Point, Series, Style};
use crate::theory::intervals::Judged;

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

impl Estimator {
    pub fn of(self, row: &Row) -> Option<&Estimate> {
        [Some(&row.iterate), row.average.as_ref(), row.extrapolated.as_ref(), row.target.as_ref()][self as usize]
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
        Some(
            [estimate.log10_bias, 2.0 * estimate.log10_bias, estimate.log10_variance, estimate.log10_mse]
                [self.1 as usize],
        )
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

    fn over_rho(self, all: &[Answers]) -> Vec<Point> {
        all.iter().filter_map(|answers| self.point(answers.steps.rho, answers, answers.last()?)).collect()
    }

    pub fn exact(self, answers: Option<&Answers>) -> Option<Series> {
        Some(Series::new("exact", "Exact", Style::Solid, self.hue(), self.over_n(answers?)).pending(answers?.pending))
    }

    pub fn simulated(self, study: &Study, answers: Option<&Answers>) -> Option<Series> {
        let series = Series::new("runs", &runs_label(study), Style::Thin, self.hue(), self.over_n(answers?));
        self.explain(study, &series, std::slice::from_ref(answers?));
        Some(series.pending(answers?.pending))
    }

    pub fn exact_over_rho(self, study: &Study, all: &[Answers]) -> Option<Series> {
        let series = Series::new("exact", "Exact", Style::Solid, self.hue(), self.over_rho(all));
        if let Some(skipped) = series.points.iter().rfind(|point| point.y.is_nan()) {
            study.note(format!(
                "The exact curve has gaps, the last at $ρ = {}$, where the errors grow so wildly that following them would take too long, or leave only rounding. It is always attempted at the slider's $ρ$.",
                skipped.x
            ));
        }
        (!all.is_empty()).then(|| series.pending(any_pending(all)))
    }

    pub fn simulated_over_rho(self, study: &Study, all: &[Answers]) -> Series {
        let series = Series::new("runs", &runs_label(study), Style::Points, self.hue(), self.over_rho(all));
        self.explain(study, &series, all);
        series.pending(any_pending(all))
    }

    /// Says why intervals are missing, and how many runs diverged.
    fn explain(self, study: &Study, series: &Series, all: &[Answers]) {
        for answers in all {
            let shape = answers.track.rows.last().and_then(|row| Some((row.n, row.iterate.sample.as_ref()?)));
            if let Some((n, shape)) = shape.filter(|(_, shape)| shape.diverged > 0) {
                let cause =
                    if study.is_linear() { "overflowed" } else { "overflowed, or left the domain of the formulas," };
                let [diverged, runs, n] = [shape.diverged as f64, shape.runs as f64, n as f64].map(count);
                study.note(format!("At $ρ = {}$, {diverged} of {runs} runs diverged: they {cause} by step {n}. Means over the runs are then infinite; the median still counts every run.", answers.steps.rho));
            }
        }
        if all.iter().any(|answers| answers.judges.is_some())
            && series.points.iter().any(|point| point.range.is_none() && point.y.is_finite())
        {
            study.note("Bars and bands are 95% intervals. Hollow points, and lines without a band, have none: there the model's tails may be too heavy, for this many runs, for an interval to hold.");
        }
    }
}

pub fn runs_label(study: &Study) -> String {
    if study.scenario.runs() == 1 { "1 run".into() } else { format!("{} runs", count(study.scenario.runs() as f64)) }
}

/// The median of the runs' squared errors, with its 10% to 90% band.
pub fn typical(estimator: Estimator, answers: Option<&Answers>) -> Option<Series> {
    let point = |row: &Row| {
        let [low, median, high] = estimator.of(row)?.sample.as_ref()?.log10_band;
        Some(Point { x: log(row.n), y: median, range: Some([low, high]) })
    };
    let points = answers?.track.rows.iter().filter_map(point);
    Some(Series::new("typical", "Median, 10–90%", Style::Thin, Hue::Accent, points).pending(answers?.pending))
}
