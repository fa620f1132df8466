//! The final MSE of the average over a grid of (ρ, α₀), and its best point: exact where that is quick, and otherwise
//! by simulation, with every point on the same noise.

use super::study::{Answers, Study};
use crate::math::steps::window;
use crate::math::{significant, trace};
use crate::method::schedule::{LEAST_STEP, MOST_STEP};
use crate::planner::job::Outcome;
use crate::planner::query::Query;
use crate::planner::results::Urgency;
use crate::simulate::Sampling;
use crate::view::steps::Steps;

/// The nodes on each axis. Every fourth and every second come first.
pub const SIDE: usize = 21;

/// The spacing, in cells, of each finer search around the best point.
const REFINEMENTS: [f64; 3] = [0.8, 0.4, 0.2];

/// The most runs at each point of a simulated map.
const MOST_RUNS: usize = 64;

const TURNS: usize = 5;

/// When a node is worked out. The finest come in three turns, so that no one query is long.
fn turn_of(node: usize) -> usize {
    let (column, row) = (node % SIDE, node / SIDE);
    match (column | row) % 4 {
        0 => 0,
        2 => 1,
        _ => 1 + column % 2 + 2 * (row % 2),
    }
}

/// Step sizes, with log₁₀ of their MSE over the optimum.
pub type Best = (Steps, f64);

pub struct Tuning {
    /// The runs at each point, if the map is simulated.
    pub runs: Option<usize>,
    /// The range of log₁₀ α₀.
    pub alpha_range: [f64; 2],
    /// log₁₀ of the MSE over the optimum, by rows of α₀. Infinite where the last step is above the critical one, or
    /// the errors explode; NaN where it is not known.
    pub ratios: Vec<f64>,
    /// log₁₀ of the optimum tr Σᴾᴿ/w.
    pub optimum: f64,
    /// The best so far, and whether the search is over.
    pub best: Option<Best>,
    pub is_complete: bool,
    /// Every ρ at the current α₀.
    pub slice: Vec<Answers>,
}

pub fn all_done(all: &[Answers]) -> bool {
    all.iter().all(|answers| answers.track.done)
}

impl Tuning {
    /// As far as it has got; `None` until the critical step is known.
    pub fn of(study: &Study) -> Option<Outcome<Self>> {
        study.tails.as_ref()?;
        Some(Self::new(study).and_then(|tuning| tuning.search(study)))
    }

    fn new(study: &Study) -> Outcome<Self> {
        let optimum = (trace(&study.theory.limits.as_ref()?.sigma_pr)
            / window(study.setup.average.burn_in, study.horizon()))
        .log10();
        if !optimum.is_finite() {
            return Err(
                "The optimal covariance of this model is zero, so there is no optimum to measure against.".into()
            );
        }
        let natural = 1.0 / study.theory.slowest_rate();
        let critical = study.tails.iter().flatten().next().map_or(f64::INFINITY, |tails| tails.second.critical);
        let [least, most] = [LEAST_STEP, MOST_STEP].map(|step| step.log10().round());
        let low = (0.02 * natural.min(critical * if natural > 10.0 * critical { 1.0 } else { 10.0 }))
            .log10()
            .floor()
            .clamp(least, most - 3.0);
        Ok(Self {
            runs: (!study.is_linear() || study.is_heavy()).then(|| study.scenario.runs().min(MOST_RUNS)),
            alpha_range: [low, (30.0 * natural).min(300.0 * critical).log10().ceil().clamp(low + 3.0, most)],
            ratios: vec![f64::INFINITY; SIDE * SIDE],
            optimum,
            best: None,
            is_complete: false,
            slice: Vec::new(),
        })
    }

    pub fn steps(&self, column: f64, row: f64) -> Steps {
        let ([low, high], [rho, share]) =
            (self.alpha_range, [column, row].map(|index| (index / (SIDE - 1) as f64).clamp(0.0, 1.0)));
        Steps { rho: (rho * 100.0).round() / 100.0, alpha0: significant(10f64.powf(low + share * (high - low)), 3) }
    }

    fn ratio(&self, answers: &Answers) -> f64 {
        match answers.last().and_then(|row| row.average.as_ref()) {
            Some(average) if average.is_lost() => f64::INFINITY,
            Some(average) => average.log10_mse - self.optimum,
            None => f64::NAN,
        }
    }

    pub fn best_of(&self, all: &[Answers]) -> Option<Best> {
        let known =
            all.iter().map(|answers| (answers.steps, self.ratio(answers))).filter(|(_, ratio)| ratio.is_finite());
        known.min_by(|a, b| a.1.total_cmp(&b.1))
    }

    fn ask(&self, study: &Study, steps: Vec<Steps>) -> Outcome<Vec<Answers>> {
        let experiment = study.experiment(vec![study.horizon()]);
        let steps = steps.iter().map(|steps| steps.on(&study.schedule())).collect();
        let query = match self.runs {
            Some(runs) => Query::Simulate { experiment, steps, sampling: Sampling { runs, ..study.sampling() } },
            None => Query::Sweep { experiment, steps, bias_regardless: false },
        };
        study.ask(query, Urgency::Soon)
    }

    fn search(mut self, study: &Study) -> Outcome<Self> {
        self.slice = match self.runs {
            Some(_) => self.ask(
                study,
                (0..SIDE)
                    .map(|column| Steps { alpha0: study.steps.alpha0, ..self.steps(column as f64, 0.0) })
                    .collect(),
            )?,
            None => study.exact_over_rho(),
        };
        let stable = |steps: &Steps| steps.at(study.horizon() as f64) < study.critical().unwrap_or(f64::INFINITY);
        let mut tried = Vec::new();
        for turn in 0..TURNS {
            let nodes = (0..SIDE * SIDE)
                .filter(|index| turn_of(*index) == turn)
                .map(|index| (index, self.steps((index % SIDE) as f64, (index / SIDE) as f64)));
            let (indices, nodes): (Vec<usize>, Vec<Steps>) = nodes.filter(|(_, steps)| stable(steps)).unzip();
            indices.iter().for_each(|&index| self.ratios[index] = f64::NAN);

            let answers = if all_done(&tried) && !nodes.is_empty() { self.ask(study, nodes)? } else { Vec::new() };
            for (index, answers) in indices.into_iter().zip(&answers) {
                self.ratios[index] = self.ratio(answers);
            }
            tried.extend(answers);
        }
        // A simulated map is too noisy to gain from a finer search.
        for reach in REFINEMENTS.into_iter().filter(|_| self.runs.is_none()) {
            let Some((centre, _)) = self.best_of(&tried).filter(|_| all_done(&tried)) else { break };
            let [low, high] = self.alpha_range;
            let [column, row] =
                [centre.rho, (centre.alpha0.log10() - low) / (high - low)].map(|share| share * (SIDE - 1) as f64);
            let around =
                (0..25).map(|k| self.steps(column + reach * f64::from(k % 5 - 2), row + reach * f64::from(k / 5 - 2)));
            tried.extend(self.ask(study, around.filter(stable).collect())?);
        }
        Ok(Self { best: self.best_of(&tried), is_complete: all_done(&tried), ..self })
    }
}
