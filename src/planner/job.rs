//! The messages between the page and its workers: a job in, an answer out.

use crate::exact::ExactRun;
use crate::experiment::{Row, Setup};
use crate::math::Rows;
use crate::method::Schedule;
use crate::model::Source;
use crate::problem::Problem;
use crate::simulate::paths::{self, Terms};
use crate::simulate::{Report, Shard};
use crate::theory::{Theory, series::BiasSeries, tails::Tails};
use serde::{Deserialize, Serialize};
use std::rc::Rc;

/// The usual nominal nanoseconds of one job: short enough that new settings never wait long for a worker.
pub const SLICE: f64 = 12e6;

#[derive(Serialize, Deserialize)]
pub enum Job {
    Theory,
    Tails,
    Series,
    Exact(ExactRun),
    Simulate { shard: Shard, peer_runs: usize, slice: f64 },
    Flow { setup: Setup, steps: Schedule, seed: u64, run: usize },
    Noise { setup: Setup, steps: Schedule, seed: u64 },
}

#[derive(Serialize, Deserialize)]
pub enum Answer {
    Theory(Rc<Theory>),
    Tails(Rc<Tails>),
    Series(BiasSeries),
    Exact { run: ExactRun, rows: Vec<Row>, spent: f64 },
    Simulate { shard: Shard, reports: Vec<Vec<Report>>, spent: f64 },
    Flow(Rows),
    Noise(Vec<Terms>),
}

/// An answer, or a sentence on why there is none.
pub type Outcome<T> = Result<T, String>;

impl Job {
    pub fn encode(&self) -> Vec<u8> {
        postcard::to_allocvec(self).unwrap_or_default()
    }
}

/// What a worker is sent: an encoded job, followed by its model.
pub fn request(mut job: Vec<u8>, source: &Source) -> Vec<u8> {
    job.extend_from_slice(&source.0);
    job
}

pub fn decode(bytes: &[u8]) -> Outcome<Answer> {
    postcard::from_bytes(bytes).map_err(|_| "A worker's answer could not be read.")?
}

/// A worker's side: it remembers the last few models, since finding θ* can take longer than a job.
#[derive(Default)]
pub struct Workbench(Vec<(Source, Problem)>);

impl Workbench {
    pub fn work(&mut self, request: &[u8]) -> Vec<u8> {
        let answer = postcard::take_from_bytes(request)
            .map_err(|_| "A job could not be read.".into())
            .and_then(|(job, source)| self.answer(source, job));
        postcard::to_allocvec(&answer).unwrap_or_default()
    }

    fn answer(&mut self, source: &[u8], job: Job) -> Outcome<Answer> {
        let known = self.0.iter().position(|(known, _)| *known.0 == *source).map(|index| self.0.remove(index));
        let entry = known.map_or_else(
            || Source(source.into()).build().map(|model| (Source(source.into()), Problem::new(model))),
            Ok,
        );
        self.0.truncate(if source.len() > 10_000 { 0 } else { 3 });
        self.0.insert(0, entry.map_err(|error| error.to_string())?);
        let problem = &self.0[0].1;
        Ok(match job {
            Job::Theory => Answer::Theory(Theory::new(problem).into()),
            Job::Tails => Answer::Tails(Tails::new(problem)?.into()),
            Job::Series => Answer::Series(
                BiasSeries::new(problem)
                    .ok_or("The series in the step size exists for linear models on a finite chain.")?,
            ),
            Job::Exact(mut run) => {
                let (rows, spent) = run.advance(problem, SLICE)?;
                Answer::Exact { run, rows, spent }
            }
            Job::Simulate { mut shard, peer_runs, slice } => {
                let (reports, spent) = shard.advance(problem, slice, peer_runs);
                Answer::Simulate { shard, reports, spent }
            }
            Job::Flow { setup, steps, seed, run } => Answer::Flow(paths::mean_flow(problem, &setup, &steps, seed, run)),
            Job::Noise { setup, steps, seed } => Answer::Noise(paths::noise_sums(problem, &setup, &steps, seed)?),
        })
    }
}
