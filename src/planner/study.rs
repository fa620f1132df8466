//! A scenario with its theory, and the questions that can be put about it. Each gives whatever has arrived so far.

use super::cost;
use super::job::{FindTails, FindTheory, Job, Outcome};
use super::query::{Query, Track};
use super::results::{Found, Results, Urgency};
use crate::exact::{self, Mode};
use crate::experiment::{Experiment, Row, Setup};
use crate::math::steps::in_order;
use crate::math::trace;
use crate::method::rule::Divisor;
use crate::method::{Rule, Schedule};
use crate::noise::Order;
use crate::scenario::{Entries, Scenario};
use crate::simulate::Sampling;
use crate::theory::claims::Claims;
use crate::theory::intervals::Judge;
use crate::theory::{Theory, tails::Tails};
use std::rc::Rc;

pub struct Study<'a> {
    pub scenario: Scenario,
    pub theory: Rc<Theory>,
    /// `None` while on its way.
    pub tails: Option<Outcome<Rc<Tails>>>,
    pub setup: Setup,
    results: &'a Results,
}

/// The results for one schedule.
#[derive(Clone)]
pub struct Answers {
    pub schedule: Schedule,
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

/// A schedule that follows the horizon does most in its last decade, where log-spaced steps are few, so it gets more.
fn shown_setup(scenario: &Scenario) -> Setup {
    const EVEN_PARTS: u64 = 24;
    let usual = Setup::usual(scenario);
    if scenario.method.schedule.power_law().is_some() {
        return usual;
    }
    let even = (1..EVEN_PARTS).map(|part| (scenario.horizon() * part / EVEN_PARTS).max(1));
    Setup { at: in_order(usual.at.iter().copied().chain(even)), ..usual }
}

impl<'a> Study<'a> {
    /// `None` until the theory has arrived.
    pub fn new(scenario: &Scenario, results: &'a Results) -> Option<Outcome<Self>> {
        let rule = &scenario.method.rule;
        let theory = results.answer(&scenario.source, FindTheory(rule.clone()), Urgency::Immediate);
        let tails = results.answer(&scenario.source, FindTails(rule.clone()), Urgency::Immediate);
        let setup = shown_setup(scenario);
        Some(theory?.map(|theory| Self { scenario: scenario.clone(), theory, tails, setup, results }))
    }

    /// The study of other settings.
    pub fn vary(&self, changes: &Entries) -> Option<Outcome<Self>> {
        match self.scenario.with(changes) {
            Ok(scenario) => Self::new(&scenario, self.results),
            Err(error) => Some(Err(error.to_string())),
        }
    }

    pub fn schedule(&self) -> &Schedule {
        &self.scenario.method.schedule
    }

    pub fn rule(&self) -> &Rule {
        &self.scenario.method.rule
    }

    /// The sum of step sizes over which the slowest direction forgets its start. It is NaN or negative where θ* does
    /// not attract.
    pub fn time_constant(&self) -> f64 {
        if self.rule().divisor() != Divisor::FieldSize {
            return 1.0 / self.theory.slowest_rate();
        }
        // Such a step is a distance. It has the start's to cover, and near θ* the noise slows it by about √Σᴾᴿ.
        let noise = self.theory.optimum.as_ref().map_or(0.0, |optimum| trace(&optimum.sigma_pr));
        let square = self.setup.start_mse(&self.theory.theta_star).max(noise) / self.theory.theta_star.len() as f64;
        if square > 0.0 { square.sqrt() } else { 1.0 }
    }

    pub fn horizon(&self) -> u64 {
        self.scenario.horizon()
    }

    pub fn burn_in(&self) -> u64 {
        self.scenario.burn_in()
    }

    pub fn is_linear(&self) -> bool {
        self.scenario.model.form().is_linear()
    }

    /// The order of a table's rows, if they come in passes.
    pub fn passes(&self) -> Option<Order> {
        self.scenario.model.passes()
    }

    pub fn why_not_exact(&self) -> Option<&'static str> {
        exact::obstacle(&*self.scenario.model, self.rule())
    }

    pub fn is_heavy(&self) -> bool {
        cost::is_heavy(&self.theory)
    }

    pub fn known_tails(&self) -> Option<&Tails> {
        self.tails.as_ref()?.as_deref().ok()
    }

    /// The critical step of a linear model whose θ* attracts.
    pub fn critical(&self) -> Option<f64> {
        self.known_tails().filter(|_| self.is_linear() && self.theory.limits.is_ok())?.second.located()
    }

    pub fn claims(&self) -> Option<Claims<'_>> {
        Claims::new(&self.theory, self.known_tails(), &self.setup, self.schedule(), self.is_linear())
    }

    /// `None` while on its way.
    pub fn answer<J: Job>(&self, job: J) -> Option<Outcome<Rc<J::Answer>>> {
        self.results.answer(&self.scenario.source, job, Urgency::Soon)
    }

    pub fn experiment(&self, at: Vec<u64>) -> Experiment {
        Experiment::new(&self.scenario, Setup { at, ..self.setup.clone() })
    }

    pub fn sampling(&self) -> Sampling {
        Sampling::new(&self.scenario)
    }

    /// The answers to a query, one for each of its schedules.
    pub fn ask(&self, query: Query, urgency: Urgency) -> Outcome<Vec<Answers>> {
        let schedules = query.steps().to_vec();
        let sampling = if let Query::Simulate { sampling, .. } = query { Some(sampling) } else { None };
        if let Some(why) = self.why_not_exact().filter(|_| sampling.is_none()) {
            return Err(why.into());
        }
        let Found { live, judges, pending, error } = self.results.get(query, urgency);
        if let Some(why) = error {
            return Err(why);
        }
        let answers = |(index, (track, schedule)): (usize, (&Rc<Track>, Schedule))| {
            let is_judged = |sampling: &Sampling| !track.rows.is_empty() && !sampling.paths;
            let judges = sampling.filter(is_judged).zip(self.known_tails()).map(|(sampling, tails)| {
                let model = &self.scenario.model;
                let judge = |steps| Judge::new(model.clone(), tails, &self.theory.theta_star, &self.setup, &steps);
                judges[index].get_or_init(|| sampling.with_twin(&schedule).map(judge).collect()).clone()
            });
            Answers { schedule, track: track.clone(), pending: pending && !track.done, judges }
        };
        Ok(live.tracks.borrow().iter().zip(schedules).enumerate().map(answers).collect())
    }

    /// The exact rows for the current settings.
    pub fn exact(&self, mode: Mode) -> Outcome<Answers> {
        let experiment = self.experiment(self.setup.at.clone());
        let query = Query::Exact { experiment, steps: vec![self.schedule().clone()], mode };
        Ok(self.ask(query, Urgency::Immediate)?.remove(0))
    }

    /// The simulation of the current settings.
    pub fn runs(&self, sampling: Sampling) -> Outcome<Answers> {
        let experiment = self.experiment(self.setup.at.clone());
        let query = Query::Simulate { experiment, steps: vec![self.schedule().clone()], sampling };
        Ok(self.ask(query, Urgency::Soon)?.remove(0))
    }
}
