//! Simulation of a method on a problem, by kernels that advance many runs at once.
//!
//! `docs/architecture.md` defines round, segment, track, shard, group and cohort.

mod fast;
pub mod general;
pub mod kernel;
pub mod noise;
pub mod paths;
pub mod random_scaling;
pub mod reference;
mod runs;
pub mod segment;
mod summary;
mod target;

pub use summary::Sample;
pub use target::has_target;

use crate::experiment::{Row, Setup};
use crate::math::Matrix;
use crate::math::steps::ROUND;
use crate::method::Schedule;
use crate::model::family::regression::{Loss, TableFit};
use crate::problem::Problem;
use general::General;
use kernel::{Kernel, Layout};
use noise::Noise;
use random_scaling::RandomScaling;
use runs::Runs;
use serde::{Deserialize, Serialize};
use std::ops::Range;
use target::Targets;

/// Nominal nanoseconds for one step of one track whatever its runs: its step size, and its share of any tables.
const TRACK_TIME: f64 = 20.0;

/// Nominal nanoseconds to report one run, and more for each entry of its covariance.
const REPORT_TIME: f64 = 40.0;
const COVARIANCE_ENTRY_TIME: f64 = 2.0;

/// Nominal nanoseconds to add one vector of a run to the sums of its interval.
const KNOT_TIME: f64 = 2.0;

/// Sending a shard costs as much as a few rounds. So where a round takes longer than this many nanoseconds, a job
/// grows in proportion, up to so many times its budget.
const LONG_ROUND: f64 = 4e5;
const MOST_BUDGETS: f64 = 8.0;

/// What to simulate, besides the setup and the step sizes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Sampling {
    pub runs: usize,
    pub seed: u64,
    /// Run a twin with twice the step, for Richardson-Romberg's estimator.
    pub extrapolate: bool,
    /// Average f̄(θₖ) as well.
    pub target: bool,
    /// Give each run's average a confidence interval from that run alone.
    pub intervals: bool,
    /// Work out a table's logistic loss for each run, which takes a pass over the table at every report.
    pub losses: bool,
    /// Keep each run's errors at every reported step, not just at the last.
    pub paths: bool,
    /// Use the general kernel even where there is a fast path, to test or to time it.
    pub general_only: bool,
}

impl Sampling {
    /// The schedule, followed by its twin's if extrapolating.
    pub fn with_twin(self, schedule: &Schedule) -> impl Iterator<Item = Schedule> + use<> {
        [schedule.clone(), schedule.doubled()].into_iter().take(self.tracks_per_schedule())
    }

    fn tracks_per_schedule(self) -> usize {
        1 + usize::from(self.extrapolate)
    }

    pub fn new(scenario: &crate::scenario::Scenario) -> Self {
        Self {
            runs: scenario.runs(),
            seed: scenario.values.number(&crate::scenario::general::SEED) as u64,
            ..Self::default()
        }
    }
}

/// One schedule at one reported step. A shard that holds all the runs gives the row; any other, its part of the sample.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Report {
    pub row: Option<Row>,
    pub sample: Option<Sample>,
}

/// Some runs under some schedules: a simulation that can be paused, sent elsewhere and resumed.
///
/// Rounds lie on a fixed grid, and a report or a knot inside a round is made on a copy. So each run's bits depend on neither
/// the reports, the pauses nor the other shards.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Shard {
    setup: Setup,
    sampling: Sampling,
    /// Each followed by its twin, if extrapolating.
    tracks: Vec<Schedule>,
    /// Its runs' numbers in the whole simulation.
    share: Range<usize>,
    pub n: u64,
    reported: usize,
    runs: Runs,
    targets: Targets,
    scaling: Option<RandomScaling>,
}

impl Shard {
    pub fn new(setup: Setup, sampling: Sampling, schedules: &[Schedule], share: Range<usize>) -> Self {
        let tracks = schedules.iter().flat_map(|schedule| sampling.with_twin(schedule)).collect();
        let scaling = RandomScaling::new(&setup.average, setup.end()).filter(|_| sampling.intervals);
        let (runs, targets) = Default::default();
        Self { setup, sampling, tracks, share, n: 0, reported: 0, runs, targets, scaling }
    }

    pub fn is_done(&self) -> bool {
        self.reported == self.setup.at.len()
    }

    /// Works until a shard of `peer_runs` runs would have spent about `budget` nanoseconds, so that shards of the
    /// same tracks pause together. Gives the reports for each step reached, and the nominal time spent.
    pub fn advance(&mut self, problem: &Problem, budget: f64, peer_runs: usize) -> (Vec<Vec<Report>>, f64) {
        let mut kernel = self.kernel(problem);
        let mut noise = Noise::new(problem);
        let layout = kernel.layout();
        if self.runs.is_empty() {
            let Self { setup, sampling, share, tracks, .. } = &*self;
            self.runs = Runs::start(problem, setup, sampling.seed, share.clone(), tracks.len(), layout);
        }
        let records = (peer_runs * self.tracks.len()) as f64;
        let shared_time = peer_runs as f64 * (noise.step_time() + kernel.shared_time());
        let step_time = records * kernel.step_time() + shared_time + TRACK_TIME * self.tracks.len() as f64;
        let round_time = ROUND as f64 * step_time;
        let budget = budget * (round_time / LONG_ROUND).clamp(1.0, MOST_BUDGETS);
        let mut reports = Vec::new();
        let mut spent = 0.0;
        while !self.is_done() && spent < budget {
            let next_report = self.setup.at[self.reported];
            let round_end = self.n + ROUND as u64;
            let mut copy_at = |n: u64| {
                let mut copy = self.runs.clone();
                copy.round(&mut *kernel, &mut noise, &self.tracks, &self.setup.average, self.n..n);
                copy
            };
            // A knot at a reported step adds nothing to that report, so it can wait until after it.
            let is_knot_due = |scaling: &&mut RandomScaling| scaling.next_knot < next_report.min(round_end);
            if let Some(scaling) = self.scaling.as_mut().filter(is_knot_due) {
                if scaling.next_knot == self.n {
                    scaling.add_knot(self.runs.records(layout), layout);
                    spent += records * KNOT_TIME * layout.pairs as f64;
                    continue;
                }
                scaling.add_knot(copy_at(scaling.next_knot).records(layout), layout);
            } else if next_report <= round_end {
                let copy = copy_at(next_report);
                self.reported += 1;
                reports.push(self.reports(problem, layout, &copy, next_report));
                spent += records * (REPORT_TIME + COVARIANCE_ENTRY_TIME * problem.dim().pow(2) as f64);
                spent += self.logistic_fit(problem).map_or(0.0, |fit| 2.0 * records * fit.design.excess_time());
            } else {
                self.runs.round(&mut *kernel, &mut noise, &self.tracks, &self.setup.average, self.n..round_end);
                self.n = round_end;
                if self.sample_target(problem, layout) {
                    spent += records * problem.model.field_time() * problem.mixing.chain.states() as f64;
                }
            }
            spent += round_time;
        }
        if self.is_done() {
            self.runs = Runs::default();
            self.scaling = None;
        }
        (reports, spent)
    }

    fn kernel<'a>(&self, problem: &'a Problem) -> Box<dyn Kernel + 'a> {
        let rule = &self.setup.rule;
        let fast = if self.sampling.general_only { None } else { fast::choose(problem, rule, self.sampling.runs) };
        fast.unwrap_or_else(|| Box::new(General::new(problem, rule)))
    }

    /// Says whether a sample was due. A linear model needs none: there the mean of f̄ is A* times the average's error.
    fn sample_target(&mut self, problem: &Problem, layout: Layout) -> bool {
        let is_wanted = self.sampling.target && !problem.model.form().is_linear();
        is_wanted && self.targets.sample(problem, &self.setup.average, self.runs.records(layout), self.n)
    }

    /// The table whose loss is to be worked out run by run.
    fn logistic_fit<'a>(&self, problem: &'a Problem) -> Option<&'a TableFit> {
        problem.model.table_fit().filter(|fit| self.sampling.losses && fit.design.loss == Loss::Logistic)
    }

    fn reports(&self, problem: &Problem, layout: Layout, runs: &Runs, n: u64) -> Vec<Report> {
        let report = |track: usize| {
            let mut sample = self.sample(problem, layout, runs, n, track);
            if let Some(fit) = self.logistic_fit(problem) {
                let estimators = [&sample.iterate, &sample.average, &sample.extrapolated];
                sample.excesses = estimators.map(|errors| fit.logistic_excesses(errors));
            }
            let row = (self.share.len() == self.sampling.runs).then(|| sample.summary());
            let is_kept = row.is_none() || self.sampling.paths || self.is_done();
            Report { row, sample: is_kept.then_some(sample) }
        };
        (0..self.tracks.len()).step_by(self.sampling.tracks_per_schedule()).map(report).collect()
    }

    fn sample(&self, problem: &Problem, layout: Layout, runs: &Runs, n: u64, track: usize) -> Sample {
        let dim = problem.dim();
        let run_count = self.share.len();
        let read = |track: usize, first: usize, divisor: f64| -> Vec<f64> {
            let mut values = vec![0.0; run_count * dim];
            for (values, record) in values.chunks_exact_mut(dim).zip(runs.records(layout).skip(track * run_count)) {
                for (value, kept) in values.iter_mut().zip(&bytemuck::cast_slice::<_, f64>(record)[first..]) {
                    *value = kept / divisor;
                }
            }
            values
        };
        let mut sample = Sample { n, dim, iterate: read(track, 0, 1.0), ..Sample::default() };
        if n < self.setup.average.burn_in {
            return sample;
        }
        let total_weight = self.setup.average.total(n);
        sample.average = read(track, layout.sum_at(), total_weight);
        if let Some(scaling) = &self.scaling {
            sample.half_widths = scaling.half_widths(sample.average.chunks(dim), track * run_count, layout, n);
        }
        if self.sampling.extrapolate {
            let twins = read(track + 1, layout.sum_at(), total_weight);
            sample.extrapolated = sample.average.iter().zip(twins).map(|(own, twin)| 2.0 * own - twin).collect();
        }
        let wants_linear_target = self.sampling.target && problem.model.form().is_linear();
        sample.target = match wants_linear_target.then(|| problem.a_star()).flatten() {
            Some(slope) => (slope * Matrix::from_column_slice(dim, run_count, &sample.average)).data.into(),
            None => self.targets.means(track, run_count * dim),
        };
        sample
    }
}
