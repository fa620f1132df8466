//! Questions that take many jobs to answer. Each streams its output as it arrives; dropping its future cancels it.

mod exact;
mod simulate;

use crate::exact::Mode;
use crate::experiment::{Experiment, Row};
use crate::method::Schedule;
use crate::model::Source;
use crate::planner::cost::{MOST_POINT_TIME, SLICE};
use crate::planner::job::{self, Job, Outcome};
use crate::planner::request::Request;
use crate::simulate::{Sample, Sampling};
use futures::future::{LocalBoxFuture, try_join_all};
use std::any::Any;
use std::cell::{Cell, OnceCell, RefCell};
use std::rc::Rc;

pub trait Executor {
    fn workers(&self) -> usize;

    /// The nominal nanoseconds of one job of a simulation. Longer ones spend less on sending their state.
    fn slice(&self) -> f64 {
        SLICE
    }

    /// Has a `Workbench` work on the request.
    fn send(&self, request: Request) -> LocalBoxFuture<'static, Outcome<Vec<u8>>>;
}

#[derive(Clone, Debug, PartialEq)]
pub enum Query {
    /// One job, encoded.
    Single {
        source: Source,
        job: Vec<u8>,
    },
    /// Exact rows for each step size.
    Exact {
        experiment: Experiment,
        steps: Vec<Schedule>,
        mode: Mode,
    },
    /// The same for many step sizes, of which none may hold up the others for long.
    Sweep {
        experiment: Experiment,
        steps: Vec<Schedule>,
        /// Whether a step size that would should still get its bias.
        bias_regardless: bool,
    },
    Simulate {
        experiment: Experiment,
        steps: Vec<Schedule>,
        sampling: Sampling,
    },
}

/// The results for one step size, as far as they have got.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Track {
    pub rows: Vec<Row>,
    /// For a simulation, each run's errors at the last step, or at all of them.
    pub samples: Vec<Sample>,
    /// The step reached.
    pub n: u64,
    pub done: bool,
}

/// A query's output so far.
#[derive(Default)]
pub struct Live {
    /// A single job's answer as it came, and as its own type once it has been asked for.
    encoded: OnceCell<Vec<u8>>,
    decoded: OnceCell<Outcome<Rc<dyn Any>>>,
    pub tracks: RefCell<Vec<Rc<Track>>>,
    /// The share of the work done, and the nominal nanoseconds that it took.
    pub progress: Cell<f64>,
    pub spent: Cell<f64>,
}

impl Live {
    /// The answer of the job that this is the output of, once it is there.
    pub(super) fn answer<J: Job>(&self) -> Option<Outcome<Rc<J::Answer>>> {
        let encoded = self.encoded.get()?;
        let decoded = self.decoded.get_or_init(|| Ok(Rc::new(job::decode_answer::<J>(encoded)?)));
        decoded.clone().map(|answer| answer.downcast().ok()).transpose()
    }

    fn update(&self, index: usize, spent: f64, end: u64, change: impl FnOnce(&mut Track)) {
        let mut tracks = self.tracks.borrow_mut();
        change(Rc::make_mut(&mut tracks[index]));
        let shares = tracks.iter().map(|track| if track.done { 1.0 } else { track.n as f64 / end as f64 });
        self.progress.set(shares.sum::<f64>() / tracks.len() as f64);
        self.spent.set(self.spent.get() + spent);
    }
}

async fn ask<J: Job>(executor: &dyn Executor, source: &Source, job: J) -> Outcome<J::Answer> {
    job::decode_answer::<J>(&executor.send(Request { job: job::encode_job(job), source: source.clone() }).await?)
}

/// Does `work` for each index below `count`, in order, with up to `lanes` of them under way at once.
async fn in_lanes(lanes: usize, count: usize, work: impl AsyncFn(usize) -> Outcome<()>) -> Outcome<()> {
    let next = Cell::new(0);
    let lane = async || {
        while next.get() < count {
            work(next.replace(next.get() + 1)).await?;
        }
        Ok(())
    };
    try_join_all((0..lanes).map(|_| Box::pin(lane()) as LocalBoxFuture<_>)).await.map(drop)
}

impl Query {
    pub fn steps(&self) -> &[Schedule] {
        match self {
            Self::Single { .. } => &[],
            Self::Exact { steps, .. } | Self::Sweep { steps, .. } | Self::Simulate { steps, .. } => steps,
        }
    }

    pub fn source(&self) -> &Source {
        match self {
            Self::Single { source, .. } => source,
            Self::Exact { experiment, .. } | Self::Sweep { experiment, .. } | Self::Simulate { experiment, .. } => {
                &experiment.source
            }
        }
    }

    /// The output before any work.
    pub fn start(&self) -> Rc<Live> {
        Rc::new(Live {
            tracks: self.steps().iter().map(|_| Rc::default()).collect::<Vec<_>>().into(),
            ..Live::default()
        })
    }

    pub async fn run(self, executor: Rc<dyn Executor>, live: Rc<Live>) -> Outcome<()> {
        let (executor, live) = (&*executor, &*live);
        match &self {
            Self::Single { source, job } => {
                let answer = executor.send(Request { job: job.clone(), source: source.clone() }).await?;
                live.encoded.get_or_init(|| answer);
            }
            Self::Exact { experiment, steps, mode } => {
                exact::run(executor, live, experiment, steps, &[*mode], f64::INFINITY).await?
            }
            Self::Sweep { experiment, steps, bias_regardless } => {
                let modes = &[Mode::Full, Mode::Bias][..1 + usize::from(*bias_regardless)];
                exact::run(executor, live, experiment, steps, modes, MOST_POINT_TIME).await?
            }
            Self::Simulate { experiment, steps, sampling } => {
                simulate::run(executor, live, experiment, steps, *sampling).await?
            }
        }
        live.progress.set(1.0);
        Ok(())
    }
}
