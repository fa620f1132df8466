//! The messages between the page and its workers: a job in, an answer out.

use super::cost::SLICE;
use super::request::{Received, Request};
use crate::exact::ExactRun;
use crate::experiment::{Row, Setup};
use crate::math::Rows;
use crate::method::{Rule, Schedule};
use crate::model::Source;
use crate::problem::Problem;
use crate::simulate::general::check_rule;
use crate::simulate::paths::{self, Terms};
use crate::simulate::{Report, Shard};
use crate::theory::{Theory, series::BiasSeries, tails::Tails};
use serde::{Deserialize, Serialize, de::DeserializeOwned};

/// An answer, or a sentence on why there is none.
pub type Outcome<T> = Result<T, String>;

/// A short piece of work on a problem.
pub trait Job: Into<AnyJob> {
    type Answer: Serialize + DeserializeOwned + 'static;

    fn work(self, problem: &Problem) -> Outcome<Self::Answer>;
}

/// Lists the jobs, so that a worker can tell them apart. Only it sees this enum; answers travel as their own type.
macro_rules! jobs {
    ($($job:ident),*) => {
        #[derive(Serialize, Deserialize)]
        pub enum AnyJob {
            $($job($job)),*
        }

        impl AnyJob {
            fn answer(self, problem: &Problem) -> Vec<u8> {
                match self {
                    $(Self::$job(job) => encode(&job.work(problem))),*
                }
            }
        }

        $(impl From<$job> for AnyJob {
            fn from(job: $job) -> Self {
                Self::$job(job)
            }
        })*
    };
}

jobs!(CheckRule, FindTheory, FindTails, ExpandBias, AdvanceExact, AdvanceShard, FollowFlow, SplitNoise);

/// Whether a rule is defined on the problem. That can depend on θ*, so the scenario's own checks cannot tell.
#[derive(Serialize, Deserialize)]
pub struct CheckRule(pub Rule);

impl Job for CheckRule {
    type Answer = ();

    fn work(self, problem: &Problem) -> Outcome<()> {
        check_rule(problem, &self.0).map_err(|error| error.to_string())
    }
}

/// It fails where the rule is not defined.
#[derive(Serialize, Deserialize)]
pub struct FindTheory(pub Rule);

impl Job for FindTheory {
    type Answer = Theory;

    fn work(self, problem: &Problem) -> Outcome<Theory> {
        CheckRule(self.0.clone()).work(problem)?;
        Ok(Theory::under(problem, &self.0))
    }
}

#[derive(Serialize, Deserialize)]
pub struct FindTails(pub Rule);

impl Job for FindTails {
    type Answer = Tails;

    fn work(self, problem: &Problem) -> Outcome<Tails> {
        Tails::under(problem, &self.0)
    }
}

#[derive(Serialize, Deserialize)]
pub struct ExpandBias;

impl Job for ExpandBias {
    type Answer = BiasSeries;

    fn work(self, problem: &Problem) -> Outcome<BiasSeries> {
        BiasSeries::new(problem).ok_or("The series in the step size exists for linear models on a finite chain.".into())
    }
}

/// The answer to a job that is one slice of a longer one.
#[derive(Serialize, Deserialize)]
pub struct Advanced<Rest, Found> {
    /// What to send with the next job.
    pub rest: Rest,
    pub found: Vec<Found>,
    pub spent: f64,
}

#[derive(Serialize, Deserialize)]
pub struct AdvanceExact(pub ExactRun);

impl Job for AdvanceExact {
    type Answer = Advanced<ExactRun, Row>;

    fn work(mut self, problem: &Problem) -> Outcome<Self::Answer> {
        let (found, spent) = self.0.advance(problem, SLICE)?;
        Ok(Advanced { rest: self.0, found, spent })
    }
}

#[derive(Serialize, Deserialize)]
pub struct AdvanceShard {
    pub shard: Shard,
    /// The runs in the largest shard of the simulation, so that all of them stop at the same step.
    pub peer_runs: usize,
    pub slice: f64,
}

impl Job for AdvanceShard {
    type Answer = Advanced<Shard, Vec<Report>>;

    fn work(mut self, problem: &Problem) -> Outcome<Self::Answer> {
        let (found, spent) = self.shard.advance(problem, self.slice, self.peer_runs);
        Ok(Advanced { rest: self.shard, found, spent })
    }
}

/// The noise-free path from one run's start.
#[derive(Serialize, Deserialize)]
pub struct FollowFlow {
    pub setup: Setup,
    pub schedule: Schedule,
    pub seed: u64,
    pub run: usize,
}

impl Job for FollowFlow {
    type Answer = Rows;

    fn work(self, problem: &Problem) -> Outcome<Rows> {
        Ok(paths::mean_flow(problem, &self.setup, &self.schedule, self.seed, self.run))
    }
}

/// The parts of the noise along the first run.
#[derive(Serialize, Deserialize)]
pub struct SplitNoise {
    pub setup: Setup,
    pub schedule: Schedule,
    pub seed: u64,
}

impl Job for SplitNoise {
    type Answer = Vec<Terms>;

    fn work(self, problem: &Problem) -> Outcome<Vec<Terms>> {
        paths::noise_sums(problem, &self.setup, &self.schedule, self.seed)
    }
}

fn encode(message: &impl Serialize) -> Vec<u8> {
    postcard::to_vec(message).unwrap_or_default()
}

pub fn encode_job(job: impl Job) -> Vec<u8> {
    encode(&job.into())
}

pub fn decode_answer<J: Job>(bytes: &[u8]) -> Outcome<J::Answer> {
    postcard::from_bytes(bytes).map_err(|_| "A worker's answer could not be read.")?
}

/// A worker's side: it remembers the last few models, since finding θ* can take longer than a job.
#[derive(Default)]
pub struct Workbench {
    tables: Received,
    /// The latest comes first.
    problems: Vec<(Source, Problem)>,
}

impl Workbench {
    /// Answers an encoded `Request`.
    pub fn work(&mut self, message: &[u8]) -> Vec<u8> {
        // A failure is encoded alike whatever the type of the answer would have been.
        self.answer(message).unwrap_or_else(|why| encode(&Outcome::<()>::Err(why)))
    }

    fn answer(&mut self, message: &[u8]) -> Outcome<Vec<u8>> {
        let (job, source) = Request::decode(message, &mut self.tables)?;
        let job: AnyJob = postcard::from_bytes(job).map_err(|_| "A job could not be read.")?;
        Ok(job.answer(self.problem(source)?))
    }

    fn problem(&mut self, source: Source) -> Outcome<&Problem> {
        /// A model whose settings are longer than this to write down is too large to keep others beside.
        const LARGE_BYTES: usize = 10_000;
        const MOST_OTHERS: usize = 3;
        let known = self.problems.iter().position(|(known, _)| *known == source);
        let known = known.map(|index| self.problems.remove(index));
        self.problems.truncate(if source.settings.len() > LARGE_BYTES { 0 } else { MOST_OTHERS });
        let entry = match known {
            Some(entry) => entry,
            None => {
                let model = source.build().map_err(|error| error.to_string())?;
                (source, Problem::new(model))
            }
        };
        self.problems.insert(0, entry);
        Ok(&self.problems[0].1)
    }
}
