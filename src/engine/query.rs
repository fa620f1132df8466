//! Questions that take many jobs to answer. Each streams its output as it arrives; dropping its future cancels it.

use super::exact::{ExactRun, Mode};
use super::job::{self, Answer, Job, Outcome, Workbench};
use super::simulate::{Report, Sample, Sampling, Shard};
use super::{Experiment, Row};
use crate::math::steps::Steps;
use crate::model::Source;
use futures::future::{LocalBoxFuture, try_join_all};
use std::cell::{Cell, RefCell};
use std::rc::Rc;

/// The most numbers of state in one shard, which bounds a worker's memory.
const MOST_SHARD_VALUES: usize = 400_000;

/// A point of a sweep that would step for longer than this many nominal nanoseconds gets its bias alone.
const MOST_POINT_TIME: f64 = 1.5e8;

pub trait Executor {
    fn workers(&self) -> usize;

    /// The nominal nanoseconds of one job of a simulation. Longer ones spend less on sending their state.
    fn slice(&self) -> f64 {
        job::SLICE
    }

    /// Has a `Workbench` work on the request.
    fn send(&self, request: Vec<u8>) -> LocalBoxFuture<'static, Outcome<Vec<u8>>>;
}

/// Works on the calling thread, while dividing the work as that many workers would.
pub struct Inline(pub usize, pub RefCell<Workbench>);

impl Executor for Inline {
    fn workers(&self) -> usize {
        self.0
    }

    fn send(&self, request: Vec<u8>) -> LocalBoxFuture<'static, Outcome<Vec<u8>>> {
        Box::pin(std::future::ready(Ok(self.1.borrow_mut().work(&request))))
    }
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
        steps: Vec<Steps>,
        mode: Mode,
    },
    /// The same for many step sizes, of which none may hold up the others for long.
    Sweep {
        experiment: Experiment,
        steps: Vec<Steps>,
    },
    Simulate {
        experiment: Experiment,
        steps: Vec<Steps>,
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
    pub answer: RefCell<Option<Rc<Answer>>>,
    pub tracks: RefCell<Vec<Rc<Track>>>,
    /// The share of the work done, and the nominal nanoseconds that it took.
    pub progress: Cell<f64>,
    pub spent: Cell<f64>,
}

impl Live {
    fn update(&self, index: usize, spent: f64, end: u64, change: impl FnOnce(&mut Track)) {
        let mut tracks = self.tracks.borrow_mut();
        change(Rc::make_mut(&mut tracks[index]));
        let shares = tracks.iter().map(|track| if track.done { 1.0 } else { track.n as f64 / end as f64 });
        self.progress.set(shares.sum::<f64>() / tracks.len() as f64);
        self.spent.set(self.spent.get() + spent);
    }
}

async fn ask(executor: &dyn Executor, source: &Source, job: Job) -> Outcome<Answer> {
    job::decode(&executor.send(job::request(job.encode(), source)).await?)
}

const MISMATCH: &str = "A worker answered another question.";

impl Query {
    pub fn single(source: &Source, job: Job) -> Self {
        Self::Single { source: source.clone(), job: job.encode() }
    }

    pub fn steps(&self) -> &[Steps] {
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
                let answer = job::decode(&executor.send(job::request(job.clone(), source)).await?)?;
                live.answer.replace(Some(answer.into()));
            }
            Self::Exact { experiment, steps, mode } => {
                exact(executor, live, experiment, steps, *mode, f64::INFINITY).await?
            }
            Self::Sweep { experiment, steps } => {
                exact(executor, live, experiment, steps, Mode::Full, MOST_POINT_TIME).await?
            }
            Self::Simulate { experiment, steps, sampling } => {
                simulate(executor, live, experiment, steps, *sampling).await?
            }
        }
        live.progress.set(1.0);
        Ok(())
    }
}

/// Takes the step sizes in order, one for each worker at a time. Where plain stepping takes more than `patience`,
/// it settles for the bias.
async fn exact(
    executor: &dyn Executor,
    live: &Live,
    experiment: &Experiment,
    steps: &[Steps],
    mode: Mode,
    patience: f64,
) -> Outcome<()> {
    let (next, setup) = (Cell::new(0), &experiment.setup);
    // Says whether it reached the end.
    let pass = async |index: usize, mode: Mode| -> Outcome<bool> {
        let (mut run, mut reported) = (ExactRun::new(steps[index], setup.clone(), mode), 0);
        while !run.is_done() && !run.has_stepped_for(patience) {
            let Answer::Exact { run: advanced, rows, spent } =
                ask(executor, &experiment.source, Job::Exact(run)).await?
            else {
                return Err(MISMATCH.into());
            };
            run = advanced;
            live.update(index, spent, setup.end(), |track| {
                for row in rows {
                    match track.rows.get_mut(reported) {
                        Some(known) if mode == Mode::Extrapolated => known.extrapolated = row.extrapolated,
                        Some(_) => {}
                        None => track.rows.push(row),
                    }
                    reported += 1;
                }
                track.n = track.n.max(run.n);
            });
        }
        Ok(run.is_done())
    };
    let lane = async || -> Outcome<()> {
        while next.get() < steps.len() {
            let index = next.replace(next.get() + 1);
            // The twin can be so much larger that it drowns the plain recursion, which therefore gets its own pass.
            if mode == Mode::Extrapolated {
                pass(index, Mode::Full).await?;
            }
            if !pass(index, mode).await? {
                pass(index, Mode::Bias).await?;
            }
            live.update(index, 0.0, setup.end(), |track| track.done = true);
        }
        Ok(())
    };
    try_join_all((0..executor.workers()).map(|_| Box::pin(lane()) as LocalBoxFuture<_>)).await.map(drop)
}

/// Step sizes that are simulated together share their noise, and runs that are simulated together share their tables.
/// So the work is divided by step size where there are enough of them, and otherwise by run.
async fn simulate(
    executor: &dyn Executor,
    live: &Live,
    experiment: &Experiment,
    steps: &[Steps],
    sampling: Sampling,
) -> Outcome<()> {
    let (workers, setup) = (executor.workers(), &experiment.setup);
    let even = if steps.len() < 2 * workers { 1 } else { steps.len().div_ceil(workers) };
    let together = even
        .min(MOST_SHARD_VALUES / (sampling.runs * experiment.dim.max(2) * (1 + usize::from(sampling.extrapolate))))
        .clamp(1, 64);
    let peer_runs = sampling.runs.div_ceil((workers / steps.len()).clamp(1, sampling.runs.div_ceil(64)));
    let next = Cell::new(0);
    let lane = async || -> Outcome<()> {
        while next.get() < steps.len() {
            let first = next.replace(next.get() + together);
            let steps = &steps[first..steps.len().min(first + together)];
            let shard =
                |start: usize| Shard::new(setup.clone(), sampling, steps, start..sampling.runs.min(start + peer_runs));
            let mut shards: Vec<Shard> = (0..sampling.runs).step_by(peer_runs).map(shard).collect();
            while !shards[0].is_done() {
                let jobs = shards.drain(..).map(|shard| {
                    ask(executor, &experiment.source, Job::Simulate { shard, peer_runs, slice: executor.slice() })
                });
                let (mut merged, mut time): (Vec<Report>, f64) = (Vec::new(), 0.0);
                for answer in try_join_all(jobs.collect::<Vec<_>>()).await? {
                    let Answer::Simulate { shard, reports, spent } = answer else { return Err(MISMATCH.into()) };
                    (merged, time) = (merge(merged, reports.into_iter().flatten().collect()), time + spent);
                    shards.push(shard);
                }
                let done = shards[0].is_done();
                for (index, Report { row, sample }) in merged.into_iter().enumerate() {
                    let row = row.or_else(|| sample.as_ref().map(Sample::summary));
                    live.update(first + index % steps.len(), 0.0, setup.end(), |track| {
                        track.rows.extend(row);
                        track.samples.extend(sample.filter(|sample| sampling.paths || sample.n == setup.end()));
                    });
                }
                for index in first..first + steps.len() {
                    let n = if done { setup.end() } else { shards[0].n };
                    live.update(index, time / steps.len() as f64, setup.end(), |track| {
                        (track.n, track.done) = (n, done)
                    });
                }
            }
        }
        Ok(())
    };
    try_join_all((0..2 * workers).map(|_| Box::pin(lane()) as LocalBoxFuture<_>)).await.map(drop)
}

/// Joins the reports of one shard to those of the runs before it.
fn merge(mut earlier: Vec<Report>, later: Vec<Report>) -> Vec<Report> {
    if earlier.is_empty() {
        return later;
    }
    for (earlier, later) in earlier.iter_mut().zip(later) {
        if let (Some(earlier), Some(later)) = (&mut earlier.sample, later.sample) {
            earlier.append(later);
        }
    }
    earlier
}
