//! The confidence interval that a single run can give, and how often it holds the answer.

use crate::input::number::{count, rounded};
use crate::math::statistics::{band, wilson};
use crate::math::{evenly, steps::in_order};
use crate::method::average;
use crate::planner::results::Urgency;
use crate::planner::study::Answers;
use crate::planner::sweep::Question;
use crate::plot::{Axis, Hue, Plot, Point, Series, Style};
use crate::problem::Reference;
use crate::simulate::{Sample, Sampling, random_scaling};
use crate::view::coverage::one_run_coverage;
use crate::view::display::COORDINATE;
use crate::view::layers::{Scene, log};
use crate::view::quantity::{NO_RUNS, setting_label};
use crate::view::{Panel, View};

pub static VIEW: View = View {
    id: "interval",
    title: "Error bars",
    about: "A 95% interval from one run alone: the more its average has wandered, the wider. It allows for noise, but cannot see a bias.",
    controls: &[&COORDINATE],
    needs_root: false,
    render,
};

/// The runs whose intervals are drawn side by side, and the steps at which the first one's is.
const SHOWN_RUNS: usize = 50;
const SHOWN_STEPS: usize = 120;

const RUN_TITLE: &str = "One run’s interval";
const COVERAGE_TITLE: &str = "How often the intervals hold the answer";

/// One coordinate of θ.
struct Coordinate {
    index: usize,
    /// Text with formulas.
    name: String,
    /// What errors are measured from. It is the answer only if `is_known`.
    origin: f64,
    is_known: bool,
}

fn render(scene: &Scene) -> Vec<Panel> {
    if let Some((key, why)) = random_scaling::obstacle(&scene.setup.average, scene.horizon()) {
        if key == average::KIND.key {
            scene.offer("Use the uniform average", vec![average::KIND.cleared()]);
        }
        return vec![Plot::excused("run", RUN_TITLE, why).full_width().into()];
    }
    let index = scene.coordinate();
    let coordinate = Coordinate {
        index,
        name: scene.coordinate_name(index),
        origin: scene.theory.theta_star[index],
        is_known: scene.theory.reference == Reference::Root,
    };
    let sampling = Sampling { intervals: true, ..scene.sampling() };
    let Some(runs) = shown_runs(scene, sampling) else {
        return vec![Plot::excused("run", RUN_TITLE, NO_RUNS).full_width().into()];
    };
    scene.note("The intervals are by random scaling (Lee, Liao, Seo and Shin). They reach 95% only once the start has faded and the bias is small beside the noise.");
    if scene.schedule().power_law().is_some_and(|law| law.rho == 1.0) {
        scene.note(
            "They also need $ρ$ below 1. At $ρ = 1$ the average wanders by another law than the one they assume.",
        );
    }
    coordinate.note_cancelling(scene);
    coordinate.note_units(scene, &runs);
    if at_horizon(&runs).is_some_and(Sample::is_one_run_repeated) {
        let why = "Every run is the same, since nothing here is random. So there is no share of runs to count.";
        return vec![coordinate.one_run(scene, &runs).into(), Plot::excused("coverage", COVERAGE_TITLE, why).into()];
    }
    let plots = [coordinate.one_run(scene, &runs), coordinate.side_by_side(scene, &runs)];
    plots.into_iter().chain([coordinate.coverage(scene, sampling).full_width()]).map(Panel::from).collect()
}

/// The first runs, with their intervals all along the window.
fn shown_runs(scene: &Scene, sampling: Sampling) -> Option<Answers> {
    let places = evenly(log(scene.burn_in().max(1)), log(scene.horizon()), SHOWN_STEPS);
    let at = in_order(places.map(|place| 10f64.powf(place).round() as u64));
    let question = Question::Runs { at, sampling: Sampling { runs: SHOWN_RUNS, paths: true, ..sampling } };
    scene.or_note(NO_RUNS, question.ask(scene, vec![scene.schedule().clone()], Urgency::Soon))?.pop()
}

fn at_horizon(runs: &Answers) -> Option<&Sample> {
    runs.track.samples.last().filter(|_| runs.track.done)
}

/// Such as "1.250 ± 0.031": the half-width to two digits, and the estimate to the same decimal place.
fn with_margin(estimate: f64, half_width: f64) -> String {
    /// All that a double has.
    const MOST_DIGITS: f64 = 15.0;
    const MOST_DECIMALS: f64 = 6.0;
    let last_place = half_width.log10().floor() - 1.0;
    let digits = estimate.abs().log10().floor() - last_place + 1.0;
    if (-MOST_DECIMALS..0.0).contains(&last_place) && digits <= MOST_DIGITS {
        let decimals = -last_place as usize;
        let size = format!("{:.decimals$}", estimate.abs());
        let sign = if estimate < 0.0 && size.contains(|digit| ('1'..='9').contains(&digit)) { "−" } else { "" };
        return format!("{sign}{size} ± {half_width:.decimals$}");
    }
    format!("{} ± {}", rounded(estimate, (digits as usize).clamp(1, MOST_DIGITS as usize)), rounded(half_width, 2))
}

impl Coordinate {
    /// A run's average with its interval, if it has one, at `x`.
    fn point(&self, x: f64, sample: &Sample, run: usize) -> Point {
        let y = self.origin + sample.average[run * sample.dim + self.index];
        let range = sample.half_width(run, self.index).map(|half_width| [y - half_width, y + half_width]);
        Point { x, y: if y.is_finite() { y } else { f64::NAN }, range }
    }

    /// An axis that holds the answer, and all the intervals but those far beyond the usual.
    fn axis(&self, points: &[Point]) -> Axis {
        /// In units of the reach that nine in ten of the intervals stay within.
        const FARTHEST: f64 = 3.0;
        let ends = || points.iter().flat_map(|point| point.range).flatten();
        let mut reaches: Vec<f64> = ends().map(|end| (end - self.origin).abs()).chain([0.0]).collect();
        let farthest = FARTHEST * band(&mut reaches)[2];
        let ends = ends().filter(|end| (end - self.origin).abs() <= farthest);
        Axis::linear(&self.name).covering(ends.chain(self.is_known.then_some(self.origin)))
    }

    fn answer(&self, plot: &Plot) -> Option<Series> {
        let line = plot.x.range.map(|x| (x, self.origin));
        self.is_known.then(|| Series::new("root", "The answer", Style::ShortDashed, Hue::Ink, line))
    }

    /// As where a table's rows come in passes.
    fn note_cancelling(&self, scene: &Scene) {
        if scene.theory.limits.as_ref().is_ok_and(|limits| limits.sigma_pr[self.index][self.index] == 0.0) {
            scene.note("Here $Σ^{PR}$ is zero: there is no noise, or it cancels in the average. The interval is made for noise that adds up, so it promises nothing.");
        }
    }

    /// For a standardised table, gives the first run's interval in the column's own units.
    fn note_units(&self, scene: &Scene, runs: &Answers) {
        let solution = scene.scenario.model.table_fit().map(|fit| &fit.solution);
        let Some(solution) = solution.filter(|solution| solution.terms.is_standardized) else { return };
        let Some(feature) = self.index.checked_sub(1) else {
            return scene.note("The columns are standardised, so this intercept is the fit where each is at its mean.");
        };
        let Some((estimate, half_width)) = at_horizon(runs).and_then(|last| self.first_interval(last)) else { return };
        let deviation = solution.scales[feature].deviation;
        let original = with_margin(estimate / deviation, half_width / deviation);
        scene.note(format!("The columns are standardised. In the file’s units, the run’s coefficient is {original}."));
    }

    /// The first run's estimate and half-width, unless it diverged.
    fn first_interval(&self, sample: &Sample) -> Option<(f64, f64)> {
        Some((self.origin + sample.average[self.index], sample.half_width(0, self.index)?))
    }

    fn one_run(&self, scene: &Scene, runs: &Answers) -> Plot {
        let title = match at_horizon(runs).map(|last| self.first_interval(last)) {
            Some(Some((estimate, half))) => format!("One run says {} = {}", self.name, with_margin(estimate, half)),
            Some(None) => return Plot::excused("run", RUN_TITLE, "The first run diverged, so it gives no interval."),
            None => RUN_TITLE.into(),
        };
        let points = runs.track.samples.iter().map(|sample| self.point(log(sample.n), sample, 0));
        // The plot begins with the first interval. Before that, an average of a few steps would only swing off it.
        let points: Vec<Point> = points.skip_while(|point| point.range.is_none()).collect();
        let first = points.first().map_or(log(scene.burn_in().max(1)), |first| first.x);
        let x = Axis::log("Step $n$").over(first, log(scene.horizon()));
        let mut plot = Plot::new("run", &title, x, self.axis(&points));
        let label = "Its average, with the interval";
        plot.add(Series::new("run", label, Style::Thin, Hue::Average, points).pending(runs.pending));
        plot.add(self.answer(&plot));
        plot
    }

    fn side_by_side(&self, scene: &Scene, runs: &Answers) -> Plot {
        let last = at_horizon(runs);
        let (mut holding, mut missing) = (Vec::new(), Vec::new());
        for (last, run) in last.into_iter().flat_map(|last| (0..SHOWN_RUNS).map(move |run| (last, run))) {
            let point = self.point(run as f64 + 1.0, last, run);
            let kind = if !self.is_known || last.covers(run, self.index) { &mut holding } else { &mut missing };
            kind.extend(point.range.map(|_| point));
        }
        let mut title = format!("The intervals of {SHOWN_RUNS} runs");
        if last.is_some() {
            match SHOWN_RUNS - holding.len() - missing.len() {
                0 => {}
                SHOWN_RUNS => return Plot::excused("intervals", &title, "Every one of these runs diverged."),
                diverged => scene.note(format!("Of the {SHOWN_RUNS} runs, {diverged} diverged and gave no interval.")),
            }
            if self.is_known {
                let verb = if holding.len() == 1 { "holds" } else { "hold" };
                title = format!("Of {SHOWN_RUNS} runs’ intervals, {} {verb} the answer", holding.len());
            }
        }
        let x = Axis::linear("Run").over(0.0, SHOWN_RUNS as f64 + 1.0);
        let mut plot = Plot::new("intervals", &title, x, self.axis(&[&holding[..], &missing].concat()));
        let label = if self.is_known { "Holds it" } else { "Intervals" };
        plot.add(Series::new("holding", label, Style::Cloud, Hue::Average, holding).pending(runs.pending));
        if self.is_known {
            plot.add(Series::new("missing", "Misses it", Style::Points, Hue::Bias, missing).pending(runs.pending));
        }
        plot.add(self.answer(&plot));
        plot
    }

    fn coverage(&self, scene: &Scene, sampling: Sampling) -> Plot {
        if !self.is_known {
            let why = "No single $θ^*$ was found for this model, so there is no answer for an interval to hold.";
            return Plot::excused("coverage", COVERAGE_TITLE, why);
        }
        let runs = scene.runs(sampling).ok();
        let title = runs.as_ref().and_then(at_horizon).map(|last| self.finding(scene, last));
        one_run_coverage(scene, sampling, title.as_deref().unwrap_or(COVERAGE_TITLE))
    }

    /// What all the runs say of the coverage at the current setting. They differ from 95% only beyond their own error bar.
    fn finding(&self, scene: &Scene, last: &Sample) -> String {
        let runs = last.runs() as f64;
        let holding = last.covering(self.index) as f64;
        let verdict = match wilson(holding / runs, runs) {
            [_, most] if most < 0.95 => ", short of the 95% promised",
            [least, _] if least > 0.95 => ", more than the 95% promised",
            _ => "",
        };
        let setting = setting_label(scene.knob.param, scene.knob.current);
        let share = rounded(100.0 * holding / runs, 3);
        format!(
            "At {setting} the interval holds the answer in {} of {} runs: {share}%{verdict}",
            count(holding),
            count(runs)
        )
    }
}

#[cfg(test)]
mod tests {
    use super::with_margin;

    #[test]
    fn an_estimate_has_the_digits_that_its_margin_leaves_it() {
        assert_eq!(with_margin(1.25, 0.03126), "1.250 ± 0.031");
        assert_eq!(with_margin(-0.0004, 0.52), "0.00 ± 0.52");
        assert_eq!(with_margin(-7.46, 1.5), "−7.5 ± 1.5");
        assert_eq!(with_margin(123_456.0, 2345.0), "123,500 ± 2,300");
        assert_eq!(with_margin(3.141_59e-9, 2.5e-11), "3.142×10⁻⁹ ± 2.5×10⁻¹¹");
        assert_eq!(with_margin(0.0, 0.0), "0 ± 0");
        assert_eq!(with_margin(1.5, 0.0), "1.5 ± 0");
    }
}
