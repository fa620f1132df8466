//! Simulation of the recursion (2) and the average (6), on kernels that advance many runs at once.

mod kernel;
mod noise;
pub mod paths;
pub mod reference;
mod summary;
mod target;

pub use summary::Sample;

use crate::experiment::{Row, Setup};
use crate::math::Matrix;
use crate::math::random::StreamPair;
use crate::math::steps::{ROUND, window};
use crate::method::Schedule;
use crate::problem::Problem;
use kernel::{Cohort, Kernel, Layout};
use noise::Noise;
use serde::{Deserialize, Serialize};
use std::ops::Range;
use target::Targets;
use wide::{f64x2, u64x2};

/// What to simulate, besides the setup and the step sizes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Sampling {
    pub runs: usize,
    pub seed: u64,
    /// Run a twin with twice the step, for Richardson-Romberg's estimator.
    pub extrapolate: bool,
    /// Average f̄(θₖ) as well.
    pub target: bool,
    /// Keep each run's errors at every reported step, not just at the last.
    pub paths: bool,
}

impl Sampling {
    /// The step sizes, followed by their twin's if extrapolating.
    pub fn with_twin(self, steps: &Schedule) -> impl Iterator<Item = Schedule> {
        [steps.clone(), steps.doubled()].into_iter().take(1 + usize::from(self.extrapolate))
    }

    pub fn new(scenario: &crate::scenario::Scenario) -> Self {
        Self { runs: scenario.runs(), seed: scenario.values.number("seed") as u64, ..Self::default() }
    }
}

/// One step-size sequence at one reported step. A shard that holds all the runs gives the row; any other, its part
/// of the sample.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Report {
    pub row: Option<Row>,
    pub sample: Option<Sample>,
}

/// Some runs under some step sizes: a simulation that can be paused, sent elsewhere and resumed.
///
/// Rounds lie on a fixed grid, and a report inside a round is made on a copy. So each run's bits depend on neither
/// the reports, the horizon, the pauses nor the other shards.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Shard {
    setup: Setup,
    sampling: Sampling,
    /// Each followed by its twin, if extrapolating.
    tracks: Vec<Schedule>,
    runs: Range<usize>,
    pub n: u64,
    reported: usize,
    state: State,
    targets: Targets,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
struct State {
    #[serde(with = "crate::math::as_bytes")]
    streams: Vec<StreamPair>,
    #[serde(with = "crate::math::as_bytes")]
    classes: Vec<u64x2>,
    /// A record for each run, for each track.
    #[serde(with = "crate::math::as_bytes")]
    records: Vec<f64x2>,
}

/// What a shard needs while it runs.
struct Machine<'a> {
    kernel: Box<dyn Kernel + 'a>,
    layout: Layout,
    noise: Noise,
}

impl Shard {
    pub fn new(setup: Setup, sampling: Sampling, steps: &[Schedule], runs: Range<usize>) -> Self {
        let tracks = steps.iter().flat_map(|steps| sampling.with_twin(steps)).collect();
        Self { setup, sampling, tracks, runs, n: 0, reported: 0, state: State::default(), targets: Default::default() }
    }

    pub fn is_done(&self) -> bool {
        self.reported == self.setup.at.len()
    }

    /// Works until a shard of `peer_runs` runs would have spent about `budget` nanoseconds, so that shards of the
    /// same tracks pause together. Gives the reports for each step reached, and the nominal time spent.
    pub fn advance(&mut self, problem: &Problem, budget: f64, peer_runs: usize) -> (Vec<Vec<Report>>, f64) {
        let (kernel, layout) = kernel::choose(problem, self.sampling.runs);
        let mut machine = Machine { kernel, layout, noise: Noise::new(problem) };
        if self.state.streams.is_empty() {
            self.start(problem, layout);
        }
        let samples = (peer_runs * self.tracks.len()) as f64;
        let round_time = ROUND as f64
            * (samples * machine.kernel.step_time()
                + peer_runs as f64 * machine.noise.step_time()
                + 20.0 * self.tracks.len() as f64);
        let (mut reports, mut spent) = (Vec::new(), 0.0);
        // Sending the state costs as much as a few rounds, so a large one is sent less often.
        while !self.is_done() && spent < budget * (round_time / 4e5).clamp(1.0, 8.0) {
            let next = self.setup.at[self.reported];
            if next <= self.n + ROUND as u64 {
                let mut branch = self.state.clone();
                branch.round(&mut machine, &self.tracks, self.setup.average.burn_in, self.n..next);
                reports.push(self.report(problem, layout, &branch, next));
                spent += samples * (40.0 + 2.0 * problem.dim().pow(2) as f64);
            } else {
                self.state.round(&mut machine, &self.tracks, self.setup.average.burn_in, self.n..self.n + ROUND as u64);
                self.n += ROUND as u64;
                let samples_target =
                    self.sampling.target && !problem.model.form().is_linear() && self.n >= self.setup.average.burn_in;
                if samples_target && self.targets.sample(problem, self.state.records.chunks(layout.width), self.n) {
                    spent += samples * 150.0 * problem.mixing.chain.states() as f64;
                }
            }
            spent += round_time;
        }
        if self.is_done() {
            self.state = State::default();
        }
        (reports, spent)
    }

    fn start(&mut self, problem: &Problem, layout: Layout) {
        let mut records = vec![f64x2::ZERO; self.runs.len() * layout.width];
        let (mut streams, mut classes) = (Vec::new(), Vec::new());
        for (run, record) in self.runs.clone().zip(records.chunks_mut(layout.width)) {
            let (error, class, stream) = noise::start(problem, &self.setup, self.sampling.seed, run);
            bytemuck::cast_slice_mut(record)[..error.len()].copy_from_slice(&error);
            layout.restart_sum(record);
            if problem.model.has_feedback() {
                record[2 * layout.pairs] = f64x2::splat(class as f64);
            }
            streams.push(stream);
            classes.push(class as u64);
        }
        self.state = State {
            streams: streams.chunks(2).map(StreamPair::new).collect(),
            classes: bytemuck::pod_collect_to_vec(&classes),
            records: records.repeat(self.tracks.len()),
        };
    }

    fn report(&mut self, problem: &Problem, layout: Layout, state: &State, n: u64) -> Vec<Report> {
        self.reported += 1;
        let (dim, averaging) = (problem.dim(), n >= self.setup.average.burn_in);
        let read = |track: usize, first: usize, count: f64| -> Vec<f64> {
            let records = &state.records[track * self.runs.len() * layout.width..][..self.runs.len() * layout.width];
            let mut values = vec![0.0; self.runs.len() * dim];
            for (values, record) in values.chunks_exact_mut(dim).zip(records.chunks_exact(layout.width)) {
                for (value, sum) in values.iter_mut().zip(bytemuck::cast_slice::<_, f64>(&record[first..])) {
                    *value = sum / count;
                }
            }
            values
        };
        let average = |track| {
            if averaging { read(track, layout.pairs, window(self.setup.average.burn_in, n)) } else { Vec::new() }
        };
        let report = |track: usize| {
            let mut sample =
                Sample { n, dim, iterate: read(track, 0, 1.0), average: average(track), ..Sample::default() };
            if self.sampling.extrapolate {
                sample.extrapolated =
                    sample.average.iter().zip(average(track + 1)).map(|(own, twin)| 2.0 * own - twin).collect();
            }
            let wants_linear_target = self.sampling.target && problem.model.form().is_linear() && averaging;
            if let Some(slope) = wants_linear_target.then(|| problem.a_star()).flatten() {
                sample.target = (slope * Matrix::from_column_slice(dim, self.runs.len(), &sample.average)).data.into();
            } else {
                sample.target = self.targets.means(track, self.runs.len() * dim);
            }
            let row = (self.runs.len() == self.sampling.runs).then(|| sample.summary());
            let keep = row.is_none() || self.sampling.paths || self.is_done();
            Report { row, sample: keep.then_some(sample) }
        };
        (0..self.tracks.len()).step_by(1 + usize::from(self.sampling.extrapolate)).map(report).collect()
    }
}

impl State {
    /// Takes the steps after `span.start`, the start of a round, up to `span.end`.
    fn round(&mut self, machine: &mut Machine, tracks: &[Schedule], burn_in: u64, span: Range<u64>) {
        let Machine { kernel, layout, noise } = machine;
        let alphas: Vec<[f64; ROUND]> = tracks.iter().map(|steps| steps.round(span.start + 1)).collect();
        let (pairs, length) = (self.streams.len().min(kernel.group() / 2), (span.end - span.start) as usize);
        let restart = (span.start + 1..=span.end).contains(&burn_in).then(|| (burn_in - span.start) as usize);
        let track_length = self.records.len() / tracks.len();
        let mut groups: Vec<_> =
            self.records.chunks_mut(track_length).map(|track| track.chunks_mut(2 * pairs * layout.width)).collect();
        for (streams, classes) in self.streams.chunks_mut(pairs).zip(self.classes.chunks_mut(pairs)) {
            noise.draw(streams, classes);
            let group = groups.iter_mut().filter_map(Iterator::next).zip(&alphas);
            let mut cohorts: Vec<_> = group.map(|(records, alphas)| Cohort { records, alphas }).collect();
            if let Some(restart) = restart {
                kernel.advance(&mut cohorts, noise, 0..restart);
                for cohort in &mut cohorts {
                    cohort.records.chunks_mut(layout.width).for_each(|record| layout.restart_sum(record));
                }
            }
            kernel.advance(&mut cohorts, noise, restart.unwrap_or(0)..length);
        }
    }
}
