//! Helpers shared by the tests.
#![allow(dead_code, reason = "each test program uses some of these")]

use serde_json::{Value as Json, json};
use std::rc::Rc;
use stepsize_lab::exact::Mode;
use stepsize_lab::experiment::{Experiment, Row, Setup};
use stepsize_lab::input::Checked;
use stepsize_lab::math::random::Stream;
use stepsize_lab::planner::job::{Outcome, Workbench};
use stepsize_lab::planner::query::{Executor, Query, Track};
use stepsize_lab::planner::request::{Request, Sent};
use stepsize_lab::problem::Problem;
use stepsize_lab::scenario::{Scenario, file};
use stepsize_lab::simulate::Sampling;
use stepsize_lab::theory::{Theory, tails::Tails};

/// Works on the calling thread, while dividing the work as that many workers would.
pub struct Inline(pub usize, pub std::cell::RefCell<(Workbench, Sent)>);

impl Executor for Inline {
    fn workers(&self) -> usize {
        self.0
    }

    fn send(&self, request: Request) -> futures::future::LocalBoxFuture<'static, Outcome<Vec<u8>>> {
        let (workbench, sent) = &mut *self.1.borrow_mut();
        Box::pin(std::future::ready(Ok(workbench.work(&request.encode(sent)))))
    }
}

pub fn changed(scenario: &Scenario, key: &str, value: f64) -> Scenario {
    scenario.with(&vec![(key.into(), value.into())]).unwrap()
}

pub fn checked(json: Json) -> Checked<Scenario> {
    Scenario::new(&file::entries("scenario", json)?, &[])
}

pub fn scenario(json: Json) -> Scenario {
    checked(json).unwrap_or_else(|error| panic!("{error}"))
}

pub fn problem(scenario: &Scenario) -> Problem {
    Problem::new(scenario.source.build().unwrap())
}

pub fn tracks(query: Query, workers: usize) -> Vec<Track> {
    let live = query.start();
    let finished =
        futures::FutureExt::now_or_never(query.run(Rc::new(Inline(workers, Default::default())), live.clone()));
    finished.unwrap().unwrap();
    live.tracks.take().into_iter().map(Rc::unwrap_or_clone).collect()
}

pub fn experiment(scenario: &Scenario, at: &[u64]) -> Experiment {
    Experiment::new(scenario, Setup::new(scenario, at.to_vec()))
}

pub fn exact(scenario: &Scenario, at: &[u64], mode: Mode) -> Vec<Row> {
    tracks(Query::Exact { experiment: experiment(scenario, at), steps: scenario.schedules().unwrap(), mode }, 1)
        .remove(0)
        .rows
}

pub fn simulate_with(scenario: &Scenario, at: &[u64], sampling: Sampling, workers: usize) -> Vec<Track> {
    tracks(
        Query::Simulate { experiment: experiment(scenario, at), steps: scenario.schedules().unwrap(), sampling },
        workers,
    )
}

pub fn simulate(scenario: &Scenario, at: &[u64]) -> Vec<Track> {
    simulate_with(scenario, at, Sampling::new(scenario), 1)
}

pub fn numbers(json: &Json) -> Vec<f64> {
    json.as_array().map_or_else(|| vec![json.as_f64().unwrap()], |items| items.iter().flat_map(numbers).collect())
}

pub fn distance(a: &[f64], b: &[f64]) -> f64 {
    assert_eq!(a.len(), b.len());
    a.iter().zip(b).fold(0.0, |total, (a, b)| (a - b).hypot(total))
}

pub fn with(mut base: Json, more: Json) -> Json {
    base.as_object_mut().unwrap().extend(more.as_object().unwrap().clone());
    base
}

/// Seeded random choices.
pub struct Dice(pub Stream);

impl Dice {
    pub fn new(seed: u64) -> Self {
        Self(Stream::new(seed, 0))
    }

    pub fn below(&mut self, count: usize) -> usize {
        (self.0.uniform() * count as f64) as usize
    }

    pub fn between(&mut self, low: f64, high: f64) -> f64 {
        low + (high - low) * self.0.uniform()
    }

    pub fn pick<T: Clone>(&mut self, items: &[T]) -> T {
        items[self.below(items.len())].clone()
    }

    /// A linear model whose matrices scatter around −I by `noise`, on a chain with some zeros and some memory.
    pub fn linear_model(&mut self, states: usize, dim: usize, noise: f64) -> Json {
        let mut p = vec![vec![0.0; states]; states];
        for (from, row) in p.iter_mut().enumerate() {
            row.iter_mut().for_each(|chance| *chance = (self.0.uniform() - 0.3).max(0.0));
            row[(from + 1) % states] += 0.2;
            row[from] += self.0.uniform();
            let total: f64 = row.iter().sum();
            row.iter_mut().for_each(|chance| *chance /= total);
        }
        let scale = noise / (dim as f64).sqrt();
        let mut rows = |count: usize, scale: f64, diagonal: f64| -> Vec<Vec<f64>> {
            (0..count)
                .map(|i| (0..dim).map(|j| scale * self.0.normal() - diagonal * f64::from(i % dim == j)).collect())
                .collect()
        };
        json!({"model": "linear", "P": p, "A": rows(states * dim, scale, 1.0), "b": rows(states, 1.0, 0.0)})
    }
}

/// Every built-in model, in each of its forms.
pub fn built_in_models() -> Vec<Json> {
    let mut models: Vec<_> = stepsize_lab::model::MODELS.iter().map(|spec| json!({"model": spec.id})).collect();
    models.extend(["softmax", "synchronous"].map(|policy| json!({"model": "q-learning", "policy": policy})));
    for model in ["td", "random-walk", "boyan"] {
        models.extend([json!({"model": model, "sampling": "iid"}), json!({"model": model, "lambda": 0.7})]);
    }
    models
}

/// Whether each entry is within `tolerance` of the expected one, relative to that entry alone.
pub fn agree(computed: &[f64], expected: &[f64], tolerance: f64) -> bool {
    computed.len() == expected.len()
        && computed
            .iter()
            .zip(expected)
            .all(|(computed, expected)| (computed - expected).abs() <= tolerance * expected.abs())
}

pub fn theory_of(scenario: &Scenario) -> Theory {
    Theory::under(&problem(scenario), &scenario.method.rule)
}

pub fn critical_step(scenario: &Scenario) -> f64 {
    Tails::under(&problem(scenario), &scenario.method.rule).unwrap().second.located().unwrap()
}
