//! The true bias, covariance and MSE of a linear model at every n, from the recursion of its moments.
//!
//! A `lift` makes one linear recursion of the problem and the method. Its `moments` advance by a plain `step` at a
//! time, or by a `leap` where `pace` allows one, and `estimate` turns them into statistics. Independent
//! coordinates are taken `apart`, and `cyclic` rows need no moments at all.

mod apart;
mod cyclic;
mod equations;
mod estimate;
mod layout;
mod leap;
mod leap_steps;
mod lift;
mod moments;
mod overshoot;
mod pace;
mod parts;
mod preconditioner;
mod scales;
mod step;

use crate::experiment::{Row, Setup};
use crate::math::steps::ROUND;
use crate::method::{Rule, Schedule};
use crate::model::Model;
use crate::noise::Order;
use crate::problem::Problem;
use apart::Apart;
use cyclic::Cyclic;
use leap::Leap;
use leap_steps::LeapSteps;
use lift::Lift;
use moments::Moments;
use pace::{Pacer, Prices, Road};
use scales::Scales;
use serde::{Deserialize, Serialize};

pub const NOT_LINEAR: &str =
    "Exact moments exist for linear models only: in this one, each moment depends on higher ones.";

const RULE_NOT_LINEAR: &str =
    "Exact moments exist for linear update rules only: under this one, each moment depends on higher ones.";

const SINGULAR: &str = "This rule divides by A*, which is singular.";

const SHUFFLED: &str =
    "Exact moments do not exist for shuffled rows: each row depends on all that came before it in its pass.";

/// Why there are no exact moments, if that is plain without working on the model.
pub fn obstacle(model: &dyn Model, rule: &Rule) -> Option<&'static str> {
    if !model.form().is_linear() {
        Some(NOT_LINEAR)
    } else if !rule.is_linear() {
        Some(RULE_NOT_LINEAR)
    } else {
        (model.passes() == Some(Order::Shuffled)).then_some(SHUFFLED)
    }
}

/// Whether the work grows only in proportion to the dimension, or to the work of a few runs.
pub fn is_always_light(problem: &Problem) -> bool {
    is_cyclic(problem) || !problem.coordinates().is_empty()
}

fn is_cyclic(problem: &Problem) -> bool {
    problem.model.passes() == Some(Order::Cyclic)
}

/// A leap that fails has often iterated to its limit, so it is priced as this many.
const FAILED_LEAP: f64 = 3.0;

/// Where a step takes more nanoseconds than this, a whole round would outlast a job, so only a few are taken at a time.
const SLOW_STEP: f64 = 2e5;
const FEW_STEPS: u64 = 2;

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Mode {
    Full,
    /// The bias alone, which stays smooth, and so cheap, where the second moment explodes.
    Bias,
    /// Richardson-Romberg's estimator. A run in this mode gives nothing else; a query adds the rest.
    Extrapolated,
    /// `Full` without leaping.
    Stepping,
}

/// A calculation that can be paused, sent elsewhere and resumed.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct ExactRun {
    schedule: Schedule,
    setup: Setup,
    mode: Mode,
    pub n: u64,
    reported: usize,
    /// Absent until the first advance, which brings the problem.
    begun: Option<Begun>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
enum Begun {
    Lifted(Box<(Moments, Pacer)>),
    Cyclic(Cyclic),
    Apart(Apart),
}

impl ExactRun {
    pub fn new(schedule: &Schedule, setup: Setup, mode: Mode) -> Self {
        Self { schedule: schedule.clone(), setup, mode, n: 0, reported: 0, begun: None }
    }

    pub fn is_done(&self) -> bool {
        self.reported == self.setup.at.len()
    }

    /// Whether it has spent more than `time` nominal nanoseconds beyond what a run that leaps well would.
    pub fn has_stepped_for(&self, time: f64) -> bool {
        self.excess_time() > time
    }

    fn excess_time(&self) -> f64 {
        match &self.begun {
            None => 0.0,
            Some(Begun::Lifted(lifted)) => lifted.1.excess_time(),
            Some(Begun::Cyclic(cyclic)) => cyclic.spent,
            Some(Begun::Apart(apart)) => apart.runs().map(Self::excess_time).sum(),
        }
    }

    /// Works for about `budget` nanoseconds. Gives the new rows and the nominal time spent.
    pub fn advance(&mut self, problem: &Problem, budget: f64) -> Result<(Vec<Row>, f64), String> {
        if let Some(why) = obstacle(&*problem.model, &self.setup.rule) {
            return Err(why.into());
        }
        if self.begun.is_none() && is_cyclic(problem) {
            self.begun = Some(Begun::Cyclic(Cyclic::new(problem, &self.setup, &self.schedule, self.mode)));
        } else if self.begun.is_none() && !problem.coordinates().is_empty() {
            self.begun = Some(Begun::Apart(Apart::new(problem.dim(), &self.setup, &self.schedule, self.mode)));
        }
        let ((rows, spent), n) = match &mut self.begun {
            Some(Begun::Cyclic(cyclic)) => (cyclic.advance(problem, budget), cyclic.n()),
            Some(Begun::Apart(apart)) => {
                (apart.advance(problem.coordinates(), budget)?, apart.runs().map(|run| run.n).min().unwrap_or(0))
            }
            _ => return self.advance_lifted(problem, budget),
        };
        self.reported += rows.len();
        self.n = if self.is_done() { self.setup.end() } else { n };
        Ok((rows, spent))
    }

    fn advance_lifted(&mut self, problem: &Problem, budget: f64) -> Result<(Vec<Row>, f64), String> {
        let linear = problem.linearized()?;
        let rule = self.setup.rule.linear(&linear.mean_slope).ok_or(SINGULAR)?;
        let offset = self.setup.offset(&problem.theta_star);
        let single = Lift::new(linear, &rule, &offset, self.setup.spread);
        let lift = &if self.mode == Mode::Extrapolated { single.with_twin() } else { single };
        let squares = self.mode != Mode::Bias;
        let (moments, pace) = match self.begun.take() {
            Some(Begun::Lifted(lifted)) => *lifted,
            _ => (Moments::new(lift, squares), Pacer::new(Prices::new(lift, squares))),
        };
        let mut work = Advance { run: self, lift, moments, pace, rows: Vec::new() };
        let spent = work.go_on(budget);
        let Advance { moments, pace, rows, .. } = work;
        self.begun = Some(Begun::Lifted(Box::new((moments, pace))));
        Ok((rows, spent))
    }
}

/// A run while it is being worked on.
struct Advance<'a> {
    run: &'a mut ExactRun,
    lift: &'a Lift<'a>,
    moments: Moments,
    pace: Pacer,
    rows: Vec<Row>,
}

impl Advance<'_> {
    /// Gives the nominal time spent.
    fn go_on(&mut self, budget: f64) -> f64 {
        let burn_in = self.run.setup.average.burn_in;
        let end = self.run.setup.end();
        // Poisson's equation, which guides a leap, has no solution on a chain that falls into parts.
        let can_leap = self.run.mode != Mode::Stepping && self.lift.outline().mixing.law.unique;
        let mut spent = self.pace.prices.step;
        loop {
            let n = self.run.n;
            if n == burn_in && !self.moments.layout.averaging {
                self.moments.start_average(self.lift);
                self.pace.restart();
            }
            if self.report_before(n + 1).is_some() {
                self.report(self.row(&self.moments, n));
            }
            if self.run.is_done() || spent >= budget {
                return spent;
            }
            let stop = if n < burn_in { burn_in.min(end) } else { end };
            let road =
                Road { lift: self.lift, schedule: &self.run.schedule, average: &self.run.setup.average, n, stop };
            spent += match can_leap.then(|| self.pace.plan(&road)).flatten() {
                Some(stretch) => self.try_leap(&stretch),
                None => self.take_steps(stop),
            };
        }
    }

    /// Takes some plain steps, up to `stop` at most, and gives their nominal time. They end on a fixed grid, so that
    /// neither the budget nor the reports change the result.
    fn take_steps(&mut self, stop: u64) -> f64 {
        let start = self.run.n;
        let grid = if self.pace.prices.step > SLOW_STEP { FEW_STEPS } else { ROUND as u64 };
        let first = start / grid * grid;
        let end = stop.min(first + grid);
        let round = self.run.schedule.round(first + 1);
        let alphas = &round[(start - first) as usize..(end - first) as usize];
        let average = &self.run.setup.average;
        let forgets = self.moments.layout.averaging && !average.is_uniform();
        let log_ratio = |before: u64| average.log_ratio(before as f64, before as f64 + 1.0);
        let log_ratios: Vec<f64> = if forgets { (start..end).map(log_ratio).collect() } else { Vec::new() };
        while let Some(n) = self.report_before(end) {
            let count = (n - start) as usize;
            let mut branch = self.moments.clone();
            branch.step(self.lift, &alphas[..count], log_ratios.get(..count).unwrap_or_default());
            self.report(self.row(&branch, n));
        }
        self.moments.step(self.lift, alphas, &log_ratios);
        self.pace.note_steps(alphas);
        self.run.n = end;
        alphas.len() as f64 * self.pace.prices.step
    }

    /// Gives the nominal time spent.
    fn try_leap(&mut self, stretch: &LeapSteps) -> f64 {
        let start = self.run.n;
        let end = start + stretch.length;
        let summed = if self.moments.layout.averaging { self.run.setup.average.total(start) } else { 0.0 };
        let scales = Scales { lift: self.lift, moments: &self.moments, summed };
        let leap = match Leap::new(self.lift, scales, stretch) {
            Ok(leap) => leap,
            Err(failure) => {
                self.pace.note_failure(start, stretch, failure.roughness);
                return FAILED_LEAP * self.pace.prices.leap;
            }
        };
        while let Some(n) = self.report_before(end) {
            self.report(self.row(&self.within(&leap, n), n));
        }
        self.moments = self.within(&leap, end);
        self.moments.rescale(self.lift);
        self.pace.note_leap(stretch, leap.roughness);
        self.run.n = end;
        self.pace.prices.leap
    }

    /// The moments at step `n` of a leap from the present step.
    fn within(&self, leap: &Leap, n: u64) -> Moments {
        let mut moments = leap.at(&self.moments, n - self.run.n);
        if moments.layout.averaging {
            moments.fade_peaks(self.run.setup.average.log_ratio(self.run.n as f64, n as f64));
        }
        moments
    }

    /// The next step to report, if it comes before `end`.
    fn report_before(&self, end: u64) -> Option<u64> {
        self.run.setup.at.get(self.run.reported).copied().filter(|&n| n < end)
    }

    fn report(&mut self, row: Row) {
        self.rows.push(row);
        self.run.reported += 1;
    }

    /// The row for step `n`, from the moments there.
    fn row(&self, moments: &Moments, n: u64) -> Row {
        let of_average = || estimate::of_average(self.lift, moments, self.run.setup.average.total(n));
        let average = moments.layout.averaging.then(of_average);
        match self.run.mode {
            Mode::Extrapolated => Row { n, extrapolated: average, ..Row::default() },
            _ => Row { n, iterate: estimate::of_iterate(self.lift, moments), average, ..Row::default() },
        }
    }
}
