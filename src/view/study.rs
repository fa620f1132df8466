//! A scenario with its theory: what a view asks for answers, and leaves its notes with.

use super::Action;
use crate::exact::Mode;
use crate::experiment::{Estimate, Experiment, Row, Setup};
use crate::planner::job::{Answer, Job, Outcome};
use crate::planner::query::{Query, Track};
use crate::planner::results::{Found, Results, Urgency};
use crate::scenario::{Entries, Scenario};
use crate::simulate::Sampling;
use crate::theory::intervals::Judge;
use crate::theory::{Limits, Theory, tails::Tails};
use crate::view::steps::Steps;
use std::cell::RefCell;
use std::rc::Rc;

/// The values of ρ in the paper's experiment.
const PAPER_RHOS: [f64; 6] = [0.15, 0.3, 0.45, 0.6, 0.75, 0.9];

/// The values of ρ, in hundredths, that an exact curve is first drawn through.
const FIRST_RHOS: [u8; 5] = [40, 54, 70, 84, 100];

pub struct Study<'a> {
    pub scenario: Scenario,
    pub theory: Rc<Theory>,
    /// `None` while on its way.
    pub tails: Option<Outcome<Rc<Tails>>>,
    pub steps: Steps,
    pub setup: Setup,
    results: &'a Results,
    pub(super) notes: Rc<RefCell<Vec<String>>>,
    pub(super) actions: RefCell<Vec<Action>>,
}

/// The results for one step size.
#[derive(Clone)]
pub struct Answers {
    pub steps: Steps,
    pub track: Rc<Track>,
    pub pending: bool,
    /// For a simulation, where its tails can be judged: its own, and then its twin's if it has one.
    pub judges: Option<Rc<[Judge]>>,
}

impl Answers {
    /// The row at the horizon.
    pub fn last(&self) -> Option<&Row> {
        self.track.rows.last().filter(|row| self.track.done && row.n == self.track.n)
    }
}

pub fn any_pending(all: &[Answers]) -> bool {
    all.iter().any(|answers| answers.pending)
}

fn single(results: &Results, scenario: &Scenario, job: Job, urgency: Urgency) -> Option<Outcome<Rc<Answer>>> {
    let Found { live, error, .. } = results.get(Query::single(&scenario.source, job), urgency);
    error.map(Err).or_else(|| live.answer.borrow().clone().map(Ok))
}

impl<'a> Study<'a> {
    /// `None` until the theory has arrived.
    pub fn new(scenario: &Scenario, results: &'a Results) -> Option<Outcome<Self>> {
        let theory = single(results, scenario, Job::Theory, Urgency::Immediate);
        let tails =
            single(results, scenario, Job::Tails, Urgency::Immediate).and_then(|answer| match answer.as_deref() {
                Ok(Answer::Tails(tails)) => Some(Ok(tails.clone())),
                other => other.err().cloned().map(Err),
            });
        let theory = match theory?.as_deref() {
            Ok(Answer::Theory(theory)) => theory.clone(),
            other => return other.err().cloned().map(Err),
        };
        let (steps, setup) = (Steps::of(&scenario.method.schedule), Setup::usual(scenario));
        Some(Ok(Self {
            scenario: scenario.clone(),
            theory,
            tails,
            steps,
            setup,
            results,
            notes: Rc::default(),
            actions: RefCell::default(),
        }))
    }

    /// The study of other settings, which shares this one's notes.
    pub fn vary(&self, changes: &Entries) -> Option<Outcome<Self>> {
        let study = self
            .scenario
            .with(changes)
            .map_or_else(|error| Some(Err(error.to_string())), |scenario| Self::new(&scenario, self.results));
        Some(study?.map(|study| Self { notes: self.notes.clone(), ..study }))
    }

    pub fn note(&self, note: impl Into<String>) {
        let note = note.into();
        if !self.notes.borrow().contains(&note) {
            self.notes.borrow_mut().push(note);
        }
    }

    pub fn offer(&self, label: impl Into<String>, changes: Entries) {
        self.actions.borrow_mut().push(Action { label: label.into(), changes });
    }

    pub fn limits(&self) -> Option<&Limits> {
        let has_story = self.scenario.includes("parts", "story") && self.scenario.given.get("lesson").is_none();
        match &self.theory.limits {
            Err(_) if has_story => self.note("No theory curves, for the reason given in the explanation."),
            Err(why) => self.note(format!("No theory curves. {why}")),
            Ok(limits) => return Some(limits),
        }
        None
    }

    pub fn schedule(&self) -> crate::method::Schedule {
        self.scenario.method.schedule.clone()
    }

    pub fn is_linear(&self) -> bool {
        self.scenario.model.form().is_linear()
    }

    /// Whether exact answers take longer than simulation. A periodic chain's moments are never smooth enough to leap.
    pub fn is_heavy(&self) -> bool {
        self.theory.states * self.theory.theta_star.len().pow(2) > if self.theory.period > 1 { 50 } else { 600 }
    }

    /// The critical step of a linear model whose θ* attracts.
    pub fn critical(&self) -> Option<f64> {
        let tails = self.tails.as_ref()?.as_ref().ok().filter(|_| self.is_linear() && self.theory.limits.is_ok())?;
        tails.second.located()
    }

    pub fn horizon(&self) -> u64 {
        self.scenario.horizon()
    }

    /// The coordinate to plot, counted from 0.
    pub fn coordinate(&self) -> usize {
        let (asked, dim) = (self.scenario.values.number("coordinate") as usize, self.scenario.model.dim());
        if asked > dim {
            self.note(format!("This model has no coordinate {asked}, so its last is shown."));
        }
        asked.clamp(1, dim) - 1
    }

    pub fn job(&self, job: Job) -> Option<Outcome<Rc<Answer>>> {
        single(self.results, &self.scenario, job, Urgency::Soon)
    }

    pub fn experiment(&self, at: Vec<u64>) -> Experiment {
        Experiment::new(&self.scenario, Setup { at, ..self.setup.clone() })
    }

    /// The answers to a query, one for each of its step sizes.
    pub fn ask(&self, query: Query, urgency: Urgency) -> Outcome<Vec<Answers>> {
        let (steps, sampling) =
            (query.steps().to_vec(), if let Query::Simulate { sampling, .. } = query { Some(sampling) } else { None });
        if sampling.is_none() && !self.is_linear() {
            return Err(crate::exact::NOT_LINEAR.into());
        }
        let Found { live, judges, pending, error } = self.results.get(query, urgency);
        let answers = |(index, track): (usize, &Rc<Track>)| {
            let judged = sampling
                .zip(self.tails.iter().flatten().next())
                .filter(|(sampling, _)| !track.rows.is_empty() && !sampling.paths);
            let judges = judged.map(|(sampling, tails)| {
                let judge = |steps| {
                    Judge::new(self.scenario.model.clone(), tails, &self.theory.theta_star, &self.setup, &steps)
                };
                judges[index].get_or_init(|| sampling.with_twin(&steps[index]).map(judge).collect()).clone()
            });
            Answers { steps: Steps::of(&steps[index]), track: track.clone(), pending: pending && !track.done, judges }
        };
        error.map_or_else(|| Ok(live.tracks.borrow().iter().enumerate().map(answers).collect()), Err)
    }

    fn or_note(&self, what: &str, answers: Outcome<Vec<Answers>>) -> Vec<Answers> {
        answers.map_err(|why| self.note(format!("{what} {why}"))).unwrap_or_default()
    }

    /// The exact rows for the current settings.
    pub fn exact(&self, mode: Mode) -> Option<Answers> {
        let query =
            Query::Exact { experiment: self.experiment(self.setup.at.clone()), steps: vec![self.schedule()], mode };
        let answers = self.or_note("No exact curves.", self.ask(query, Urgency::Immediate)).pop()?;
        if answers.track.rows.iter().flat_map(|row| [&row.average, &row.extrapolated]).flatten().any(Estimate::is_lost)
        {
            self.note("The exact average stops short. The steps overshoot so far that huge errors of alternating sign cancel in its sum, and leave only rounding.");
        }
        Some(answers)
    }

    /// Exact rows over the last decade, for ρ from 0 to 1 in increasing order, the slider's included. They arrive
    /// coarse to fine, and the quick ones first.
    pub fn exact_over_rho(&self) -> Vec<Answers> {
        let experiment = self.experiment(self.setup.at.iter().copied().filter(|&n| n >= self.horizon() / 10).collect());
        let sweep = |hundredths: &[u8], urgency| {
            let steps = hundredths
                .iter()
                .map(|&rho| Steps { rho: f64::from(rho) / 100.0, ..self.steps }.on(&self.schedule()))
                .collect();
            self.or_note(
                "No exact curves.",
                self.ask(Query::Sweep { experiment: experiment.clone(), steps, bias_regardless: true }, urgency),
            )
        };
        let pass =
            |offset: u8, stride: usize| (offset..=100).step_by(stride).rev().filter(|rho| !FIRST_RHOS.contains(rho));
        let rest: Vec<u8> = pass(0, 8).chain(pass(4, 8)).chain(pass(2, 4)).collect();
        let [first, then] = if self.is_heavy() { [Urgency::Last; 2] } else { [Urgency::Immediate, Urgency::Later] };
        let mut curve = [sweep(&FIRST_RHOS, first), sweep(&rest, then)].concat();
        curve.extend(self.exact(Mode::Full).filter(|own| own.track.done));
        by_rho(curve)
    }

    pub fn simulate(&self, steps: Vec<Steps>, sampling: Sampling, urgency: Urgency) -> Vec<Answers> {
        let steps = steps.iter().map(|steps| steps.on(&self.schedule())).collect();
        let query = Query::Simulate { experiment: self.experiment(self.setup.at.clone()), steps, sampling };
        if let Some(Err(why)) = &self.tails {
            self.note(format!("No error bars, since the tails of the error cannot be judged. {why}"));
        }
        self.or_note("No simulation.", self.ask(query, urgency))
    }

    pub fn sampling(&self) -> Sampling {
        Sampling::new(&self.scenario)
    }

    /// The simulation of the current settings.
    pub fn runs(&self, sampling: Sampling) -> Option<Answers> {
        self.simulate(vec![self.steps], sampling, Urgency::Soon).pop()
    }

    /// Simulations at the slider's ρ and at the paper's six, or at the further values given, in increasing order.
    pub fn runs_over_rho(&self, sampling: Sampling) -> Vec<Answers> {
        /// More curves could not be told apart.
        const MOST_SHOWN: usize = 13;
        let given = self.scenario.values.numbers("rho");
        if given.len() > MOST_SHOWN {
            self.note(format!(
                "Only the first {MOST_SHOWN} values of ρ in the list are shown; a script gets them all."
            ));
        }
        let others = if given.len() > 1 { &given[1..given.len().min(MOST_SHOWN)] } else { &PAPER_RHOS };
        let own = self.runs(sampling);
        let mut all =
            self.simulate(others.iter().map(|&rho| Steps { rho, ..self.steps }).collect(), sampling, Urgency::Later);
        all.extend(own.filter(|own| own.track.done || !others.contains(&own.steps.rho)));
        by_rho(all)
    }
}

/// In increasing order of ρ. Of two with the same, the later stays.
fn by_rho(all: Vec<Answers>) -> Vec<Answers> {
    let mut sorted: Vec<Answers> = Vec::new();
    for answers in all {
        sorted.retain(|known| known.steps != answers.steps);
        sorted.insert(sorted.partition_point(|known| known.steps.rho < answers.steps.rho), answers);
    }
    sorted
}
