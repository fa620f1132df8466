//! When to leap, and how far.

use super::leap::{SOLVING_TOLERANCE, TOLERANCE};
use super::leap_steps::LeapSteps;
use super::lift::Lift;
use super::overshoot::swing_growth;
use crate::math::collocation::{NODES, SHORTEST};
use crate::method::{Average, Schedule};
use serde::{Deserialize, Serialize};

/// The first leap waits for this many times the shortest: before that, the start and a power law are too rough.
const FIRST_LEAP: u64 = 3;

/// A leap is at most this many times the steps before it.
const MOST_REACH: u64 = 4;

/// The next leap aims at this share of the length that would just pass.
const CAUTION: f64 = 0.8;

/// Bounds on the factor from one leap's length to the next's.
const MOST_SHRINKING: f64 = 0.25;
const MOST_GROWTH: f64 = 3.0;

/// The length that would just pass is expected to change again as it last did, by up to this factor either way.
const MOST_TREND: f64 = 2.0;

/// Roughness below this is the solver's and says nothing of the moments, so the next leap is bolder.
const FLAT: f64 = 10.0 * SOLVING_TOLERANCE;
const BOLD_GROWTH: f64 = 8.0;

/// Shortening a leap over smooth moments takes far more than this share off its roughness.
const UNCHANGED: f64 = 0.2;

/// The start, and each of the first few kinks, may take this many times the shortest leap in plain steps to settle.
const SETTLING: u64 = 30;
const USUAL_KINKS: u64 = 8;

/// A smooth run to 10⁹ takes under a hundred leaps, and each kink a few dozen more.
const USUAL_LEAPS: u64 = 1000;

/// The nominal nanoseconds that work takes, fitted to timings in Chromium.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Prices {
    pub step: f64,
    pub leap: f64,
}

impl Prices {
    pub fn new(lift: &Lift, squares: bool) -> Self {
        let outline = lift.outline();
        let dim = outline.dim as f64;
        let classes = outline.classes() as f64;
        // Longer rows take fewer nanoseconds a multiplication.
        let per_multiplication = if outline.dim > 2 { 0.65 } else { 1.0 };
        let step = if squares { 40.0 + per_multiplication * outline.work(2) } else { 20.0 + outline.work(1) };
        // A leap applies the step about 200 times. Its preconditioner works on each entry, by rows and by classes.
        let entries = if squares { dim * dim } else { dim / 2.0 };
        let preconditioning = entries * (15_000.0 + 1500.0 * dim + 150.0 * classes * classes);
        Self { step, leap: 200.0 * step + preconditioning }
    }

    /// The fewest steps that are worth a leap.
    pub fn shortest_leap(self) -> u64 {
        ((self.leap / self.step) as u64).max(SHORTEST)
    }
}

/// Where a run stands, and what it may leap over.
pub struct Road<'a> {
    pub lift: &'a Lift<'a>,
    pub schedule: &'a Schedule,
    pub average: &'a Average,
    pub n: u64,
    /// No leap passes this step.
    pub stop: u64,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Pacer {
    pub prices: Prices,
    /// The length of the next leap to try.
    stride: u64,
    /// Where no leap succeeds, plain steps are taken up to `next_try`, and twice `patience` more the next time.
    next_try: u64,
    patience: u64,
    /// The roughness of the last leap, if it failed and a shorter one is to be tried.
    failed_roughness: Option<f64>,
    /// The length at which the last leap would just have passed, if its roughness told.
    last_limit: Option<f64>,
    least_step: f64,
    /// The largest α that has been found not to overshoot.
    cleared_step: f64,
    /// The step before the last kink that cut a leap short.
    last_kink: u64,
    kinks: u64,
    leaps: u64,
    plain_steps: u64,
}

impl Pacer {
    pub fn new(prices: Prices) -> Self {
        Self {
            prices,
            stride: 0,
            next_try: FIRST_LEAP * prices.shortest_leap(),
            patience: 0,
            failed_roughness: None,
            last_limit: None,
            least_step: f64::INFINITY,
            cleared_step: 0.0,
            last_kink: 0,
            kinks: 0,
            leaps: 0,
            plain_steps: 0,
        }
    }

    /// The nominal nanoseconds spent beyond what a run that leaps well would take.
    pub fn excess_time(&self) -> f64 {
        let settling = (1 + self.kinks.min(USUAL_KINKS)) * SETTLING * self.prices.shortest_leap();
        let steps = self.plain_steps.saturating_sub(settling);
        let leaps = self.leaps.saturating_sub(USUAL_LEAPS);
        steps as f64 * self.prices.step + leaps as f64 * self.prices.leap
    }

    /// The steps to leap over next, or `None` if plain steps are due.
    pub fn plan(&mut self, road: &Road) -> Option<LeapSteps> {
        let shortest = self.prices.shortest_leap();
        if road.n < self.next_try || road.stop - road.n < shortest {
            return None;
        }
        let stretch = self.longest_safe(road, shortest);
        if stretch.is_none() {
            self.wait(road.n);
        }
        stretch
    }

    fn longest_safe(&mut self, road: &Road, shortest: u64) -> Option<LeapSteps> {
        let wanted_end = road.stop.min(road.n + self.stride.clamp(shortest, MOST_REACH * road.n));
        let end = road.schedule.smooth_until(road.n + 1, wanted_end);
        if end < wanted_end && end != self.last_kink {
            self.last_kink = end;
            self.kinks += 1;
        }
        let halved = std::iter::successors(Some(end - road.n), |length| Some(length / 2));
        let lengths = halved.take_while(|&length| length >= shortest);
        let mut stretches = lengths.map(|length| LeapSteps::new(road.schedule, road.average, road.n, length));
        stretches.find(|stretch| stretch.is_even(road.lift) && !self.hides_a_swing(road.lift, stretch))
    }

    fn hides_a_swing(&mut self, lift: &Lift, stretch: &LeapSteps) -> bool {
        let alpha = stretch.largest_step();
        let has_risen = alpha > self.least_step.min(stretch.alphas[0]);
        if !has_risen || alpha <= self.cleared_step {
            return false;
        }
        let growth = swing_growth(lift, alpha);
        if growth == 0.0 {
            self.cleared_step = alpha;
        }
        growth * stretch.length as f64 > 1.0
    }

    /// Puts off the next try. The waits double, so that failures cost little and the end of a rough spell is soon met.
    fn wait(&mut self, n: u64) {
        let shortest = self.prices.shortest_leap();
        self.patience = (2 * self.patience).clamp(shortest, n / 4 + shortest);
        self.next_try = n + self.patience;
        self.failed_roughness = None;
        self.last_limit = None;
    }

    /// Starts again from short leaps, as is needed when the sum begins.
    pub fn restart(&mut self) {
        self.stride = 0;
        self.last_limit = None;
    }

    pub fn note_steps(&mut self, alphas: &[f64]) {
        self.plain_steps += alphas.len() as u64;
        self.note_sizes(alphas);
    }

    /// The two ends tell whether α has risen, apart from within a stretch too short to matter.
    fn note_sizes(&mut self, alphas: &[f64]) {
        self.least_step = alphas.first().into_iter().chain(alphas.last()).fold(self.least_step, |a, &b| a.min(b));
    }

    pub fn note_leap(&mut self, stretch: &LeapSteps, roughness: f64) {
        let length = stretch.length as f64;
        if roughness < FLAT {
            self.stride = (BOLD_GROWTH * length) as u64;
            self.last_limit = None;
        } else {
            let limit = passing_length(stretch, roughness);
            let trend = self.last_limit.map_or(1.0, |last| (limit / last).clamp(1.0 / MOST_TREND, MOST_TREND));
            self.stride = (CAUTION * trend * limit).min(MOST_GROWTH * length) as u64;
            self.last_limit = Some(limit);
        }
        self.patience = 0;
        self.failed_roughness = None;
        self.leaps += 1;
        self.note_sizes(&stretch.alphas);
    }

    pub fn note_failure(&mut self, n: u64, stretch: &LeapSteps, roughness: f64) {
        // Roughness that a shorter leap does not change is a transient far shorter than either, as after a drop.
        let is_transient = self.failed_roughness.is_some_and(|earlier| (roughness / earlier - 1.0).abs() < UNCHANGED);
        let shorter = (CAUTION * passing_length(stretch, roughness)).max(MOST_SHRINKING * stretch.length as f64);
        self.stride = if is_transient { 0 } else { shorter as u64 };
        self.failed_roughness = Some(roughness);
        if self.stride < self.prices.shortest_leap() {
            self.wait(n);
        }
    }
}

/// The length at which a leap would just pass. Roughness grows as the length to the power of the polynomial's degree.
fn passing_length(stretch: &LeapSteps, roughness: f64) -> f64 {
    stretch.length as f64 * (TOLERANCE / roughness).powf(1.0 / NODES as f64)
}
