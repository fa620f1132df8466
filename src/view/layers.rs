//! Turns answers into series, in the page's one visual language.

use super::claims::{BIAS_PROVED_BELOW, Claims};
use super::study::{Answers, Study};
use crate::engine::intervals::{Trust, runs_to_resolve};
use crate::engine::{Estimate, Row};
use crate::input::number::{count, short};
use crate::math::{evenly, steps::log_spaced};
use crate::plot::{Axis, Hue, Plot, Point, Series, Standing, Style};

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

    /// The 95% interval, where the model says that it can be trusted.
    fn interval(self, answers: &Answers, row: &Row) -> Option<[f64; 2]> {
        let (estimate, kurtosis) =
            (self.0.of(row)?, answers.kurtosis.as_ref()?.get(usize::from(self.0 == Estimator::Extrapolated))?);
        let kurtosis =
            if self.0 == Estimator::Iterate { kurtosis.of_iterate(row.n) } else { kurtosis.of_average(row.n) };
        let trust = Trust::new(kurtosis, estimate.sample.as_ref()?.runs);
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
                "The exact curve has gaps, the last at $ρ = {}$, where the second moment would take too long to follow step by step. It is always computed at the slider's $ρ$.",
                skipped.x
            ));
        }
        (!all.is_empty()).then(|| series.pending(all.iter().any(|answers| answers.pending)))
    }

    pub fn simulated_over_rho(self, study: &Study, all: &[Answers]) -> Series {
        let series = Series::new("runs", &runs_label(study), Style::Points, self.hue(), self.over_rho(all));
        self.explain(study, &series, all);
        series.pending(all.iter().any(|answers| answers.pending))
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
        if all.iter().any(|answers| answers.kurtosis.is_some())
            && series.points.iter().any(|point| point.range.is_none() && point.y.is_finite())
        {
            study.note("Bars and bands are 95% intervals. Hollow points, and lines without a band, have none: there the model's tails are too heavy, for this many runs, for an interval to hold.");
        }
    }
}

fn runs_label(study: &Study) -> String {
    if study.scenario.runs() == 1 { "1 run".into() } else { format!("{} runs", count(study.scenario.runs() as f64)) }
}

impl Series {
    pub(super) fn named(self, id: &str, label: &str) -> Self {
        Self { id: id.into(), label: label.into(), ..self }
    }

    /// Subtracts a function of x from every value.
    pub(super) fn relative_to(mut self, base: impl Fn(f64) -> f64) -> Self {
        for Point { x, y, range } in &mut self.points {
            let base = base(*x);
            (*y, *range) = (*y - base, range.map(|ends| ends.map(|end| end - base)));
        }
        self
    }
}

pub fn log(n: u64) -> f64 {
    (n as f64).log10()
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

/// An empty plot against n: from the first step, or from the burn-in for an average.
pub fn plot_over_n(study: &Study, id: &str, title: &str, y: Axis, estimator: Estimator) -> Plot {
    let first = if estimator == Estimator::Iterate { 1 } else { study.setup.burn_in.max(1) };
    Plot::new(id, title, Axis::log("Step $n$").over(log(first), log(study.horizon())), y)
}

/// An empty plot against ρ, with the slider's value marked.
pub fn plot_over_rho(study: &Study, id: &str, title: &str, y: Axis) -> Plot {
    let mut plot = Plot::new(id, title, Axis::linear("Step-size decay $ρ$"), y);
    plot.mark(study.steps.rho, study.steps.rho, format!("$ρ = {}$", short(study.steps.rho)));
    plot
}

/// A theory curve over the steps that `plot` spans.
pub fn theory_over_n(study: &Study, plot: &Plot, value: impl Fn(u64) -> f64) -> Vec<(f64, f64)> {
    let steps = log_spaced(8, study.setup.burn_in, study.horizon()).into_iter();
    // A window shorter than the error's memory is no average yet, and its theory would only be a spike at N₀.
    let memory = 1.0 / (study.theory.slowest_rate() * study.steps.at(study.setup.burn_in as f64));
    let settled = study.setup.burn_in + (memory as u64).min((study.horizon() - study.setup.burn_in) / 20);
    let first = if plot.x.range[0] > 0.0 { settled } else { 1 };
    steps.filter(|&n| n >= first).map(|n| (log(n), value(n))).collect()
}

/// A theory curve over ρ, through the same values as the exact curve and the simulations.
pub fn theory_over_rho(study: &Study, span: [f64; 2], value: impl Fn(f64) -> f64) -> Vec<(f64, f64)> {
    let mut rhos: Vec<f64> = evenly(0.0, 100.0, 101).map(|hundredths| hundredths.round() / 100.0).collect();
    for rho in [study.steps.rho, span[0], span[1]] {
        if !rhos.contains(&rho) {
            rhos.insert(rhos.partition_point(|known| *known < rho), rho);
        }
    }
    rhos.into_iter().filter(|rho| (span[0]..=span[1]).contains(rho)).map(|rho| (rho, value(rho))).collect()
}

/// A bias formula over ρ, dotted from where the paper's proof ends.
pub fn add_bias_theory(plot: &mut Plot, study: &Study, claims: Claims, value: impl Fn(Claims) -> f64) {
    let standing = claims.at_rho(0.5).of_bias();
    let split = if standing == Standing::Proved { BIAS_PROVED_BELOW } else { 1.0 };
    let curve = |span| theory_over_rho(study, span, |rho| value(claims.at_rho(rho)));
    let label = if standing == Standing::Derived { "Theory (28b) with curvature" } else { "Theory (28b)" };
    plot.add(Series::new("theory", label, Style::Dashed, Hue::Bias, curve([0.0, split])).standing(standing));
    if split < 1.0 {
        plot.add(
            Series::new("beyond", "$ρ ≥ 2/3$", Style::Dotted, Hue::Bias, curve([split, 1.0]))
                .standing(Standing::Outside),
        );
    }
}

/// Shades the steps at which the step size is above the critical one.
pub fn mark_critical_steps(plot: &mut Plot, study: &Study) {
    if let Some(critical) = study.critical().filter(|&critical| study.steps.alpha0 > critical) {
        plot.mark(
            0.0,
            study.steps.falls_to(critical).log10().min(10.0),
            format!("$α_n$ above critical {}", short(critical)),
        );
    }
}

/// The ρ below which the step is still above the critical one when averaging begins.
pub fn risky_below(study: &Study) -> Option<f64> {
    let excess = study.steps.alpha0 / study.critical()?;
    (excess > 1.0).then(|| (excess.ln() / (study.setup.burn_in.max(1) as f64).ln()).min(1.0))
}

pub fn mark_risky_rhos(plot: &mut Plot, study: &Study) {
    if let Some(rho) = risky_below(study) {
        plot.mark(0.0, rho, "Above critical at $N_0$");
    }
}

/// Where the runs cannot tell the average's bias from zero, says how many could.
pub fn note_resolution(study: &Study, claims: Option<Claims>, exact: Option<&Answers>) {
    let exact = exact
        .and_then(Answers::last)
        .and_then(|row| row.average.as_ref())
        .map(|average| (average.log10_bias, average.log10_variance));
    // Variance that sits on rare paths does not stand in the way of a sample.
    let exact =
        exact.filter(|(_, variance)| claims.is_none_or(|claims| *variance < claims.variance(study.horizon()) + 2.0));
    let Some((bias, variance)) =
        exact.or(claims.map(|claims| (claims.bias(study.horizon()), claims.variance(study.horizon()))))
    else {
        return;
    };
    let needed = runs_to_resolve(bias, variance);
    if bias == f64::NEG_INFINITY {
        study.note("The bias is zero here, to rounding or to first order in the step, so a simulated bias is only sampling noise.");
    } else if needed > study.scenario.runs() as f64 && needed.is_finite() {
        let (bias, needed) = (short(10f64.powf(bias)), short(crate::math::significant(needed, 2)));
        study.note(format!("At this $ρ$ the bias of {bias} is too small for {} to tell from zero; that would take about {needed} runs.", runs_label(study)));
    }
}

/// The log of the size of the sampling noise in a simulated bias of the average.
pub fn noise_floor(study: &Study, claims: Claims) -> f64 {
    (claims.variance(study.horizon()) - log(study.scenario.runs() as u64)) / 2.0
}
