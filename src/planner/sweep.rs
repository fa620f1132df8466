//! Sweeps: the same question, for many values of one numeric setting.

use super::job::Outcome;
use super::query::Query;
use super::results::Urgency;
use super::study::{Answers, Study};
use crate::exact::Mode;
use crate::input::param::{Kind, Param};
use crate::math::{insert_in_order, significant, steps::window};
use crate::method::Schedule;
use crate::method::schedule::{CAP, LEAST_STEP, MOST_STEP};
use crate::simulate::Sampling;

/// Where along a knob's range the simulations lie. For ρ these are the values of the paper's experiment.
const SIMULATED_SHARES: [f64; 6] = [0.15, 0.3, 0.45, 0.6, 0.75, 0.9];

/// The hundredths of a knob's range that an exact curve is first drawn through.
const FIRST_HUNDREDTHS: [u8; 5] = [40, 54, 70, 84, 100];

/// More curves than this could not be told apart.
pub const MOST_LISTED: usize = 13;

/// A numeric setting, and the stretch of it that is swept. A place on it is the value, or its log₁₀.
#[derive(Clone, Copy)]
pub struct Knob {
    pub param: &'static Param,
    pub is_log: bool,
    /// As places.
    pub range: [f64; 2],
    pub current: f64,
}

impl Knob {
    /// A setting over all that it may be.
    pub fn whole(study: &Study, param: &'static Param) -> Option<Self> {
        let (Kind::Number(range) | Kind::Numbers(range)) = param.kind else { return None };
        let current = study.scenario.values.optional_number(param)?;
        Some(Self { param, is_log: false, range: [range.min, range.max], current })
    }

    /// The schedule's size: from where a run barely forgets its start to where its mean step is critical. The range does not follow
    /// the setting itself, unless that lies outside it.
    pub fn size(study: &Study) -> Self {
        /// At the low end, the whole run lasts this many of the model's time constants.
        const SHORTEST_RUN: f64 = 4.0;
        const LEAST_DECADES: f64 = 2.0;
        let schedule = study.schedule();
        let param = schedule.size_setting();
        let current = schedule.setting(param).unwrap_or(1.0);
        let unit = schedule.with(&CAP, f64::INFINITY).and_then(|uncapped| uncapped.with(param, 1.0));
        let stretches = unit.map(|unit| unit.steady_stretches(study.horizon())).unwrap_or_default();
        let unit_sum: f64 = stretches.iter().map(|steady| steady.usual * window(steady.first, steady.last)).sum();
        let time_constant = study.time_constant();
        let critical = study.known_tails().map_or(time_constant, |tails| tails.second.critical.min(time_constant));
        let ends = [SHORTEST_RUN * time_constant, critical * study.horizon() as f64];
        let [low, high] = match ends.map(|sum| (sum / unit_sum).log10()) {
            [low, high] if (low + high).is_finite() => [low.min(high - LEAST_DECADES), high],
            _ => [-LEAST_DECADES, LEAST_DECADES].map(|decades| current.log10() + decades),
        };
        let low = (2.0 * low.min(current.log10())).floor() / 2.0;
        let high = (2.0 * high.max(current.log10())).ceil() / 2.0;
        Self { param, is_log: true, range: [low.max(LEAST_STEP.log10()), high.min(MOST_STEP.log10())], current }
    }

    /// The setting that says most about the schedule: ρ for the power law, and otherwise its size.
    pub fn main(study: &Study) -> Self {
        let schedule = study.schedule();
        let param = schedule.main_setting();
        let is_size = param.key == schedule.size_setting().key;
        Self::whole(study, param).filter(|_| !is_size).unwrap_or_else(|| Self::size(study))
    }

    pub fn place(&self, value: f64) -> f64 {
        if self.is_log { value.log10() } else { value }
    }

    pub fn value(&self, place: f64) -> f64 {
        if self.is_log { 10f64.powf(place) } else { place }
    }

    /// A round value, this share of the way along.
    pub fn at_share(&self, share: f64) -> f64 {
        let [low, high] = self.range;
        significant(self.value(low + share * (high - low)), 3)
    }
}

/// What is asked at each value of a sweep.
#[derive(Clone)]
pub enum Question {
    /// Exact rows at these steps. Where those would take long, the bias alone if `bias_regardless`, or else nothing.
    Exact {
        at: Vec<u64>,
        bias_regardless: bool,
    },
    Runs {
        at: Vec<u64>,
        sampling: Sampling,
    },
}

impl Question {
    pub fn ask(&self, study: &Study, steps: Vec<Schedule>, urgency: Urgency) -> Outcome<Vec<Answers>> {
        let query = match self.clone() {
            Self::Exact { at, bias_regardless } => {
                Query::Sweep { experiment: study.experiment(at), steps, bias_regardless }
            }
            Self::Runs { at, sampling } => Query::Simulate { experiment: study.experiment(at), steps, sampling },
        };
        study.ask(query, urgency)
    }
}

/// Answers in increasing order of a setting, as far as they have arrived.
#[derive(Clone)]
pub struct Sweep {
    pub knob: Knob,
    /// Each with its value of the setting.
    pub points: Vec<(f64, Answers)>,
    /// Some points cannot be asked for until their theory is there.
    is_waiting: bool,
}

impl Sweep {
    pub fn empty(knob: Knob) -> Self {
        Self { knob, points: Vec::new(), is_waiting: false }
    }

    /// Takes the place of any answers at the same value.
    pub fn insert(&mut self, value: f64, answers: Answers) {
        self.points.retain(|(known, _)| *known != value);
        insert_in_order(&mut self.points, (value, answers), |(value, _)| *value);
    }

    /// Adds the answers at these values. One that the setting does not allow is left out.
    pub fn extend(&mut self, study: &Study, values: &[f64], question: &Question, urgency: Urgency) -> Outcome<()> {
        let param = self.knob.param;
        if study.schedule().setting(param).is_some() {
            // Schedules share a query, and so their noise and the tables of the model.
            let varied = |&value: &f64| Some((value, study.schedule().with(param, value).ok()?));
            let (values, schedules): (Vec<f64>, Vec<Schedule>) = values.iter().filter_map(varied).unzip();
            let all = if values.is_empty() { Vec::new() } else { question.ask(study, schedules, urgency)? };
            values.into_iter().zip(all).for_each(|(value, answers)| self.insert(value, answers));
            return Ok(());
        }
        for &value in values {
            match study.vary(&vec![param.set_to(value)]) {
                Some(Ok(other)) => {
                    self.insert(value, question.ask(&other, vec![other.schedule().clone()], urgency)?.remove(0))
                }
                Some(Err(_)) => {}
                None => self.is_waiting = true,
            }
        }
        Ok(())
    }

    /// Exact rows over the last decade of steps, all along the knob. They arrive coarse to fine, the quick ones first.
    pub fn exact(study: &Study, knob: Knob) -> Outcome<Self> {
        let at = study.setup.at.iter().copied().filter(|&n| n >= study.horizon() / 10).collect();
        let question = Question::Exact { at, bias_regardless: true };
        let pass = |offset: u8, stride: usize| (offset..=100).step_by(stride).rev();
        let finer = pass(0, 8).chain(pass(4, 8)).chain(pass(2, 4)).filter(|k| !FIRST_HUNDREDTHS.contains(k));
        let value = |hundredths: u8| knob.at_share(f64::from(hundredths) / 100.0);
        let [first, then] = if study.is_heavy() { [Urgency::Last; 2] } else { [Urgency::Immediate, Urgency::Later] };
        let mut sweep = Self::empty(knob);
        sweep.extend(study, &FIRST_HUNDREDTHS.map(value), &question, first)?;
        sweep.extend(study, &finer.map(value).collect::<Vec<_>>(), &question, then)?;
        let own = study.exact(Mode::Full)?;
        if own.track.done {
            sweep.insert(knob.current, own);
        }
        Ok(sweep)
    }

    /// Simulations at the current value, and at the further ones in the setting's list or else at six along the knob.
    pub fn simulated(study: &Study, knob: Knob, sampling: Sampling) -> Outcome<Self> {
        let listed: Vec<f64> = study.scenario.values.numbers(knob.param).iter().copied().take(MOST_LISTED).collect();
        let usual = SIMULATED_SHARES.map(|share| significant(knob.at_share(share), 2));
        let others = if listed.len() > 1 { &listed[1..] } else { &usual };
        let own = study.runs(sampling)?;
        let mut sweep = Self::empty(knob);
        sweep.extend(study, others, &Question::Runs { at: study.setup.at.clone(), sampling }, Urgency::Later)?;
        if own.track.done || !others.contains(&knob.current) {
            sweep.insert(knob.current, own);
        }
        Ok(sweep)
    }

    /// The answers, each with its place on the knob.
    pub fn placed(&self) -> impl Iterator<Item = (f64, &Answers)> {
        self.points.iter().map(|(value, answers)| (self.knob.place(*value), answers))
    }

    pub fn is_pending(&self) -> bool {
        self.is_waiting || self.points.iter().any(|(_, answers)| answers.pending)
    }

    pub fn is_done(&self) -> bool {
        !self.is_waiting && self.points.iter().all(|(_, answers)| answers.track.done)
    }
}
