//! A few runs and their averages, beside the mean flow (10).

use crate::input::number::{count, short};
use crate::math::{all_finite, norm, statistics::typical_size, steps::log_spaced};
use crate::planner::job::FollowFlow;
use crate::planner::query::Query;
use crate::planner::results::Urgency;
use crate::plot::{Axis, Hue, Plot, Point, Series, Style};
use crate::simulate::{Sample, Sampling};
use crate::theory::claims::standing_of_steps;
use crate::view::critical;
use crate::view::display::{COORDINATE, TIME};
use crate::view::layers::{Estimator, Scene, log, plot_over_n};
use crate::view::{Panel, View};

pub static VIEW: View = View {
    id: "paths",
    title: "Paths",
    about: "The first few runs, their averages, and the noise-free flow that each would follow, at time $α_1 + … + α_n$.",
    controls: &[&TIME, &COORDINATE],
    needs_root: false,
    render,
};

const SHOWN: usize = 4;

/// A run's error at some steps.
type Path = Vec<(u64, Vec<f64>)>;

/// Where the error at a step lies in a plot.
type Placing<'a> = &'a dyn Fn(u64, &[f64]) -> (f64, f64);

/// The runs, their averages and their flows: each kind's paths, and an empty series to draw them in.
struct Paths<'a> {
    scene: &'a Scene<'a>,
    kinds: [(Vec<Path>, Series); 3],
    /// The last step on show.
    now: u64,
}

fn render(scene: &Scene) -> Vec<Panel> {
    let paths = Paths::new(scene);
    let i = scene.coordinate();
    vec![paths.coordinate(i).into(), paths.plane(i).into(), paths.distance().full_width().into()]
}

/// Whether the mean flow is known under the rule. A note says how the rule changes it.
fn has_flow(scene: &Scene) -> bool {
    let rule = scene.rule();
    let divides = rule.divisor().is_slope();
    let is_known = rule.is_linear() && (scene.is_linear() || !divides);
    if !is_known {
        scene.note("Under this rule the runs do not follow the mean flow (10), so that is left out.");
    } else if divides {
        scene.note("The flow is that of the field times $−(A^*)^{−1}$, which heads straight for $θ^*$.");
    } else if rule.carry() > 0.0 {
        scene.note("Momentum follows the flow only while its steps are small, and then $1/(1 − β)$ times as fast. It is drawn at that pace.");
    }
    is_known
}

impl<'a> Paths<'a> {
    fn new(scene: &'a Scene) -> Self {
        let sampling = Sampling { runs: scene.scenario.runs().min(SHOWN), paths: true, ..scene.sampling() };
        let experiment = scene.experiment(log_spaced(60, scene.burn_in(), scene.horizon()));
        let setup = experiment.setup.clone();
        let query = Query::Simulate { experiment, steps: vec![scene.schedule().clone()], sampling };
        let answers = scene.ask(query, Urgency::Immediate).map_err(|why| scene.note(why)).unwrap_or_default();
        let is_pending = answers.iter().any(|answers| answers.pending);
        let samples = answers.first().map_or(&[][..], |answers| &answers.track.samples);
        if samples.last().is_some_and(|sample| !all_finite(&sample.iterate)) {
            scene.note("A path that stops short has diverged: it overflowed.");
        }
        let simulated = |id, label, hue, errors: fn(&Sample) -> &Vec<f64>| {
            let at = |sample: &Sample, run| Some((sample.n, errors(sample).chunks(sample.dim).nth(run)?.to_vec()));
            let paths = (0..sampling.runs).map(|run| samples.iter().filter_map(|sample| at(sample, run)).collect());
            (paths.collect(), Series::new::<Point>(id, label, Style::Thin, hue, []).pending(is_pending))
        };
        let flow = |run: usize| {
            let job = FollowFlow { setup: setup.clone(), schedule: scene.schedule().clone(), seed: sampling.seed, run };
            let errors = scene.answer(job)?.ok()?;
            Some(setup.at.iter().copied().zip(errors[1..].iter().cloned()).collect())
        };
        let flow_count = if has_flow(scene) { sampling.runs } else { 0 };
        let flows: Vec<Path> = (0..flow_count).filter_map(flow).collect();
        let standing = standing_of_steps(&scene.theory, scene.schedule());
        let flow = Series::theory("Mean flow (10)", Hue::Neutral, standing, Vec::new());
        let flow = flow.with_id("flow").pending(flows.len() < flow_count);
        let kinds = [
            simulated("runs", "Runs $θ_n$", Hue::Iterate, |sample| &sample.iterate),
            simulated("averages", "Their averages $θ_n^{PR}$", Hue::Average, |sample| &sample.average),
            (flows, flow),
        ];
        Self { scene, kinds, now: (scene.horizon() as f64).powf(scene.scenario.values.number(&TIME)).round() as u64 }
    }

    /// The errors along the paths of the first few kinds.
    fn errors(&self, kinds: usize) -> impl Iterator<Item = &(u64, Vec<f64>)> {
        self.kinds[..kinds].iter().flat_map(|(paths, _)| paths).flatten()
    }

    /// Adds the paths from step `first` on. Those of one kind form one series, with a break between them.
    fn draw(&self, plot: &mut Plot, first: u64, place: Placing) {
        for (paths, series) in self.kinds.iter().filter(|(paths, series)| series.pending || !paths.is_empty()) {
            let mut series = series.clone();
            for path in paths {
                let shown = path.iter().filter(|(n, _)| (first..=self.now).contains(n));
                series
                    .points
                    .extend(shown.map(|(n, error)| place(*n, error)).chain([(0.0, f64::NAN)]).map(Point::from));
            }
            plot.add(series);
        }
    }

    fn coordinate(&self, i: usize) -> Plot {
        let star = self.scene.theory.theta_star[i];
        let y = Axis::linear(&self.scene.coordinate_name(i));
        let mut plot = plot_over_n(self.scene, "coordinate", "One coordinate of each run", y, Estimator::Iterate);
        self.draw(&mut plot, 0, &|n, error| (log(n), star + error[i]));
        // The largest excursions end in a marker.
        let reach = 1.5 * typical_size(self.errors(1).map(|(_, error)| error[i]));
        let within = self.errors(1).map(|(_, error)| error[i].clamp(-reach, reach));
        plot.y = plot.y.covering(within.chain([0.0]).map(|error| star + error));
        plot
    }

    fn distance(&self) -> Plot {
        let (title, label) = if self.scene.theory.has_root() {
            ("Distance from the answer".into(), "$‖θ − θ^*‖$")
        } else {
            let point: Vec<String> = self.scene.theory.theta_star.iter().take(4).copied().map(short).collect();
            let more = if self.scene.theory.theta_star.len() > point.len() { ", …" } else { "" };
            (format!("Distance from $θ$ = ({}{more})", point.join(", ")), "Distance")
        };
        let y = Axis::log(label).covering(self.errors(2).map(|(_, error)| norm(error).log10()));
        let mut plot = plot_over_n(self.scene, "distance", &title, y, Estimator::Iterate);
        critical::mark_steps(&mut plot, self.scene);
        self.draw(&mut plot, 0, &|n, error| (log(n), norm(error).log10()));
        plot
    }

    fn plane(&self, i: usize) -> Plot {
        let star = &self.scene.theory.theta_star;
        let first = self.now / 10;
        let title = format!("In the plane, from step {} to {}", count(first.max(1) as f64), count(self.now as f64));
        if star.len() == 1 {
            return Plot::excused("plane", &title, "This model has one coordinate, so there is no plane.");
        }
        let axis = |k: usize| {
            let shown = self.errors(3).filter(|(n, _)| (first..=self.now).contains(n));
            Axis::linear(&self.scene.coordinate_name(k))
                .covering(shown.map(|(_, error)| star[k] + error[k]).chain([star[k]]))
        };
        let j = (i + 1) % star.len();
        let mut plot = Plot { planar: true, ..Plot::new("plane", &title, axis(i), axis(j)) };
        self.draw(&mut plot, first, &|_, error| (star[i] + error[i], star[j] + error[j]));
        let root = Series::new("root", "$θ^*$", Style::Cross, Hue::Ink, [(star[i], star[j])]);
        plot.add(self.scene.theory.has_root().then_some(root));
        plot
    }
}
