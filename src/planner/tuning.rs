//! The final MSE of the average over a grid of the schedule's size and its ρ, and the best point: exact where that is
//! quick, and otherwise by simulation, with every point on the same noise.

use super::job::Outcome;
use super::results::Urgency;
use super::study::{Answers, Study};
use super::sweep::{Knob, Question, Sweep};
use crate::math::steps::window;
use crate::math::trace;
use crate::method::Schedule;
use crate::method::schedule::{LEAST_STEP, MOST_STEP, RHO};
use crate::simulate::Sampling;

/// The nodes on each axis. Every fourth and every second come first.
pub const SIDE: usize = 21;
const CELLS: f64 = (SIDE - 1) as f64;

/// The spacing, in cells, of each finer search around the best point.
const REFINEMENTS: [f64; 3] = [0.8, 0.4, 0.2];

/// The most runs at each point of a simulated map.
const MOST_RUNS: usize = 64;

const TURNS: usize = 5;

/// When a node is worked out. The finest come in three turns, so that no one query is long.
fn turn_of(column: usize, row: usize) -> usize {
    match (column | row) % 4 {
        0 => 0,
        2 => 1,
        _ => 1 + column % 2 + 2 * (row % 2),
    }
}

/// A point that was tried.
#[derive(Clone, Copy)]
pub struct Trial {
    /// Absent if the schedule has no ρ.
    pub rho: Option<f64>,
    pub size: f64,
    /// log₁₀ of its MSE over the optimum.
    pub ratio: f64,
}

pub struct Tuning {
    /// The runs at each point, if the map is simulated.
    pub runs: Option<usize>,
    /// Across the map. A schedule without a ρ has a map of one column.
    pub rho: Option<Knob>,
    /// Up the map.
    pub size: Knob,
    /// log₁₀ of the MSE over the optimum, row by row. Infinite where the last step is above the critical one, or the
    /// errors explode; NaN where it is not known.
    pub ratios: Vec<f64>,
    /// log₁₀ of the optimum tr Σᴾᴿ/w.
    pub optimum: f64,
    /// The best so far, and whether the search is over.
    pub best: Option<Trial>,
    pub is_complete: bool,
    /// Every ρ at the current size or, without a ρ, every size.
    pub slice: Sweep,
}

fn all_done(all: &[Answers]) -> bool {
    all.iter().all(|answers| answers.track.done)
}

/// The range of log₁₀ α₀ for a power law. A large α₀ does no lasting harm there, so it reaches far above the critical step.
fn first_steps(study: &Study) -> [f64; 2] {
    const LEAST_DECADES: f64 = 3.0;
    let time_constant = study.time_constant();
    let critical = study.known_tails().map_or(f64::INFINITY, |tails| tails.second.critical);
    let is_stiff = time_constant > 10.0 * critical;
    let smallest = 0.02 * time_constant.min(if is_stiff { critical } else { 10.0 * critical });
    let largest = (30.0 * time_constant).min(300.0 * critical);
    let [least, most] = [LEAST_STEP, MOST_STEP].map(|step| step.log10().round());
    let low = smallest.log10().floor().clamp(least, most - LEAST_DECADES);
    [low, largest.log10().ceil().clamp(low + LEAST_DECADES, most)]
}

impl Tuning {
    /// As far as it has got; `None` until the critical step is known.
    pub fn of(study: &Study) -> Option<Outcome<Self>> {
        study.tails.as_ref()?;
        Some(Self::new(study).and_then(|tuning| tuning.search(study)))
    }

    fn new(study: &Study) -> Outcome<Self> {
        let optimum = (trace(study.theory.optimal_covariance()?) / window(study.burn_in(), study.horizon())).log10();
        if !optimum.is_finite() {
            return Err(
                "The optimal covariance of this model is zero, so there is no optimum to measure against.".into()
            );
        }
        let rho = Knob::whole(study, &RHO).filter(|_| study.schedule().reads(&RHO));
        let mut size = Knob::size(study);
        if study.schedule().power_law().is_some() {
            size.range = first_steps(study);
        }
        Ok(Self {
            runs: (study.why_not_exact().is_some() || study.is_heavy()).then(|| study.scenario.runs().min(MOST_RUNS)),
            rho,
            size,
            ratios: Vec::new(),
            optimum,
            best: None,
            is_complete: false,
            slice: Sweep::empty(rho.unwrap_or(size)),
        })
    }

    pub fn columns(&self) -> usize {
        if self.rho.is_some() { SIDE } else { 1 }
    }

    pub fn rho_at(&self, column: f64) -> Option<f64> {
        self.rho.map(|_| (100.0 * (column / CELLS).clamp(0.0, 1.0)).round() / 100.0)
    }

    pub fn size_at(&self, row: f64) -> f64 {
        self.size.at_share((row / CELLS).clamp(0.0, 1.0))
    }

    /// The schedule at a point of the map, unless it is refused or ends above the critical step.
    fn schedule_at(&self, study: &Study, column: f64, row: f64) -> Option<Schedule> {
        let mut schedule = study.schedule().with(self.size.param, self.size_at(row)).ok()?;
        if let Some(rho) = self.rho_at(column) {
            schedule = schedule.with(&RHO, rho).ok()?;
        }
        (schedule.at(study.horizon() as f64) < study.critical().unwrap_or(f64::INFINITY)).then_some(schedule)
    }

    fn trial(&self, answers: &Answers) -> Trial {
        let ratio = match answers.last().and_then(|row| row.average.as_ref()) {
            Some(average) if average.is_lost() => f64::INFINITY,
            Some(average) => average.log10_mse - self.optimum,
            None => f64::NAN,
        };
        let size = answers.schedule.setting(self.size.param).unwrap_or(self.size.current);
        Trial { rho: answers.schedule.setting(&RHO), size, ratio }
    }

    fn best_of<'a>(&self, all: impl Iterator<Item = &'a Answers>) -> Option<Trial> {
        let known = all.map(|answers| self.trial(answers)).filter(|trial| trial.ratio.is_finite());
        known.min_by(|a, b| a.ratio.total_cmp(&b.ratio))
    }

    pub fn best_of_slice(&self) -> Option<Trial> {
        self.best_of(self.slice.placed().map(|(_, answers)| answers))
    }

    fn question(&self, study: &Study) -> Question {
        let at = vec![study.horizon()];
        match self.runs {
            Some(runs) => Question::Runs { at, sampling: Sampling { runs, ..study.sampling() } },
            None => Question::Exact { at, bias_regardless: false },
        }
    }

    fn ask(&self, study: &Study, schedules: Vec<Schedule>) -> Outcome<Vec<Answers>> {
        if schedules.is_empty() { Ok(Vec::new()) } else { self.question(study).ask(study, schedules, Urgency::Soon) }
    }

    fn search(mut self, study: &Study) -> Outcome<Self> {
        let knob = self.slice.knob;
        if self.runs.is_some() {
            let values: Vec<f64> = (0..SIDE).map(|node| knob.at_share(node as f64 / CELLS)).collect();
            let question = self.question(study);
            self.slice.extend(study, &values, &question, Urgency::Soon)?;
        } else {
            self.slice = Sweep::exact(study, knob)?;
        }
        let mut tried = self.fill_map(study)?;
        // A simulated map is too noisy to gain from a finer search.
        for reach in REFINEMENTS.into_iter().filter(|_| self.runs.is_none()) {
            let Some(centre) = self.best_of(tried.iter()).filter(|_| all_done(&tried)) else { break };
            tried.extend(self.ask(study, self.around(study, centre, reach))?);
        }
        Ok(Self { best: self.best_of(tried.iter()), is_complete: all_done(&tried), ..self })
    }

    fn fill_map(&mut self, study: &Study) -> Outcome<Vec<Answers>> {
        let columns = self.columns();
        self.ratios = vec![f64::INFINITY; columns * SIDE];
        let mut tried = Vec::new();
        for turn in 0..TURNS {
            let node = |index: usize| {
                let column = index % columns;
                let row = index / columns;
                let is_due = turn_of(column, row) == turn;
                Some((index, is_due.then(|| self.schedule_at(study, column as f64, row as f64))??))
            };
            let (indices, schedules): (Vec<usize>, Vec<Schedule>) = (0..columns * SIDE).filter_map(node).unzip();
            let answers = if all_done(&tried) { self.ask(study, schedules)? } else { Vec::new() };
            for (place, index) in indices.into_iter().enumerate() {
                self.ratios[index] = answers.get(place).map_or(f64::NAN, |answers| self.trial(answers).ratio);
            }
            tried.extend(answers);
        }
        Ok(tried)
    }

    /// Five by five schedules around a trial, `reach` cells apart.
    fn around(&self, study: &Study, centre: Trial, reach: f64) -> Vec<Schedule> {
        let [low, high] = self.size.range;
        let row = CELLS * (centre.size.log10() - low) / (high - low);
        let offsets = [-2.0, -1.0, 0.0, 1.0, 2.0].map(|cells| cells * reach);
        let columns = centre.rho.map_or(vec![0.0], |rho| offsets.map(|offset| CELLS * rho + offset).into());
        let points = offsets.iter().flat_map(|offset| columns.iter().map(move |&column| (column, row + offset)));
        points.filter_map(|(column, row)| self.schedule_at(study, column, row)).collect()
    }
}
