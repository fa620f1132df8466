//! The true bias, covariance and MSE of a linear model at every n, from the recursion of its moments.

mod estimate;
mod leap;
mod moments;

use crate::experiment::{Row, Setup};
use crate::math::Matrix;
use crate::math::collocation::SHORTEST;
use crate::math::steps::{ROUND, window};
use crate::method::Schedule;
use crate::problem::Problem;
use crate::problem::linearized::Linearized;
use estimate::estimate;
use leap::Leap;
use moments::{Block, Moments};
use serde::{Deserialize, Serialize};

/// A leap is accepted if each moment is this close, relatively, to a polynomial of one degree less.
const TOLERANCE: f64 = 1e-8;

pub const NOT_LINEAR: &str =
    "Exact moments exist for linear models only: in this one, each moment depends on higher ones.";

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
    steps: Schedule,
    setup: Setup,
    mode: Mode,
    pub n: u64,
    reported: usize,
    moments: Option<Moments>,
    /// The length of the next leap to try.
    stride: f64,
    /// After a failed leap, plain steps are taken up to `next_try`, and `patience` more after the next failure.
    next_try: u64,
    patience: u64,
    /// The nominal nanoseconds spent on plain steps once leaping had become an option.
    stepping_time: f64,
}

impl ExactRun {
    pub fn new(steps: &Schedule, setup: Setup, mode: Mode) -> Self {
        Self {
            steps: steps.clone(),
            setup,
            mode,
            n: 0,
            reported: 0,
            moments: None,
            stride: 0.0,
            next_try: 0,
            patience: 0,
            stepping_time: 0.0,
        }
    }

    pub fn is_done(&self) -> bool {
        self.reported == self.setup.at.len()
    }

    pub fn has_stepped_for(&self, time: f64) -> bool {
        self.stepping_time > time
    }

    /// Works for about `budget` nanoseconds. Gives the new rows and the nominal time spent.
    pub fn advance(&mut self, problem: &Problem, budget: f64) -> Result<(Vec<Row>, f64), String> {
        if !problem.model.form().is_linear() {
            return Err(NOT_LINEAR.into());
        }
        let twin = if self.mode == Mode::Extrapolated { Some(problem.linearized()?.with_twin()) } else { None };
        let linear = twin.as_ref().unwrap_or(problem.linearized()?);
        let offset = self.setup.offset(&problem.theta_star).repeat(linear.dim / problem.dim());
        let mut moments = self
            .moments
            .take()
            .unwrap_or_else(|| Moments::new(linear, &offset, self.setup.spread, self.mode != Mode::Bias));
        // Longer rows take fewer nanoseconds a multiplication.
        let pace = if linear.dim > 2 { 0.65 } else { 1.0 };
        let step_time = if self.mode == Mode::Bias { 20.0 + linear.work(1) } else { 40.0 + pace * linear.work(2) };
        let leap_time = leap::nominal_time(linear, step_time, self.mode != Mode::Bias);
        let shortest = (leap_time / step_time).max(SHORTEST as f64);
        let can_leap = self.mode != Mode::Stepping && linear.spectrum().is_some() && linear.mixing.law.unique;
        let (mut rows, mut spent) = (Vec::new(), step_time);
        loop {
            if self.n == self.setup.average.burn_in && !moments.averaging {
                moments.start_average(linear);
                self.stride = 0.0;
            }
            if self.setup.at.get(self.reported) == Some(&self.n) {
                rows.push(self.report(linear, &moments));
            }
            if self.is_done() || spent >= budget {
                break;
            }
            let stop =
                if moments.averaging { self.setup.end() } else { self.setup.average.burn_in.min(self.setup.end()) };
            let length = self.stride.max(shortest).min(0.5 * self.n as f64).min((stop - self.n) as f64);
            if can_leap && self.n >= self.next_try && length >= shortest && self.n as f64 >= 3.0 * shortest {
                let before = self.n;
                self.try_leap(linear, &mut moments, length as u64, shortest, &mut rows);
                // A leap that fails has often iterated to its limit.
                spent += if self.n > before { leap_time } else { 3.0 * leap_time };
                continue;
            }
            let before = self.n;
            self.take_steps(linear, &mut moments, stop, step_time, &mut rows);
            spent += (self.n - before) as f64 * step_time;
            if before as f64 > 30.0 * shortest {
                self.stepping_time += (self.n - before) as f64 * step_time;
            }
        }
        self.moments = Some(moments);
        Ok((rows, spent))
    }

    /// Takes a stretch of plain steps, up to `stop` at most. Stretches end on a fixed grid, so that neither the budget
    /// nor the reports change the result.
    fn take_steps(
        &mut self,
        linear: &Linearized,
        moments: &mut Moments,
        stop: u64,
        step_time: f64,
        rows: &mut Vec<Row>,
    ) {
        let stretch = if step_time > 2e5 { 2 } else { ROUND as u64 };
        let (start, first) = (self.n, self.n / stretch * stretch);
        let (end, alphas) = (stop.min(first + stretch), self.steps.round(first + 1));
        let up_to = |n: u64| &alphas[(start - first) as usize..(n - first) as usize];
        while self.setup.at[self.reported] < end {
            let mut branch = moments.clone();
            branch.step(linear, up_to(self.setup.at[self.reported]));
            rows.push(self.report(linear, &branch));
        }
        moments.step(linear, up_to(end));
        self.n = end;
    }

    fn try_leap(
        &mut self,
        linear: &Linearized,
        moments: &mut Moments,
        length: u64,
        shortest: f64,
        rows: &mut Vec<Row>,
    ) {
        let summed = if moments.averaging { window(self.setup.average.burn_in, self.n) } else { 0.0 };
        let leap = Leap::new(linear, moments, &self.steps, self.n, length, summed, TOLERANCE);
        let roughness = leap.as_ref().map_or_else(|roughness| *roughness, |leap| leap.roughness);
        self.stride = length as f64 * (0.85 * (TOLERANCE / roughness).powf(0.125)).clamp(0.25, 3.0);
        let Ok(leap) = leap else {
            if self.stride < shortest {
                self.patience = (2 * self.patience).max(shortest as u64).min(self.n / 4 + shortest as u64);
                self.next_try = self.n + self.patience;
            }
            return;
        };
        while self.setup.at[self.reported] < self.n + length {
            let between = leap.at(moments, self.setup.at[self.reported] - self.n);
            rows.push(self.report(linear, &between));
        }
        *moments = leap.at(moments, length);
        moments.rescale(linear);
        (self.n, self.patience) = (self.n + length, 0);
    }

    /// The next row, from the moments at its step.
    fn report(&mut self, linear: &Linearized, moments: &Moments) -> Row {
        let n = self.setup.at[self.reported];
        self.reported += 1;
        let average = |readout: Matrix| {
            let count = window(self.setup.average.burn_in, n);
            estimate(linear, moments, [Block::Sum, Block::SumSquare], &(readout / count), count)
        };
        if self.mode == Mode::Extrapolated {
            let dim = linear.dim / 2;
            let readout = Matrix::from_fn(dim, linear.dim, |i, j| 2.0 * f64::from(j == i) - f64::from(j == dim + i));
            return Row { n, extrapolated: moments.averaging.then(|| average(readout)), ..Row::default() };
        }
        let whole = Matrix::identity(linear.dim, linear.dim);
        let iterate = estimate(linear, moments, [Block::Mean, Block::Square], &whole, 1.0);
        Row { n, iterate, average: moments.averaging.then(|| average(whole)), ..Row::default() }
    }
}
