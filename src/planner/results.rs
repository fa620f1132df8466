//! The queries that are running or answered, kept for as long as something asks for them and a little longer.

use crate::model::Source;
use crate::planner::cost::ALLOWANCE;
use crate::planner::job::{self, Job, Outcome};
use crate::planner::query::{Executor, Live, Query};
use crate::theory::intervals::Judge;
use futures::future::LocalBoxFuture;
use std::cell::{Cell, OnceCell, RefCell};
use std::rc::Rc;
use std::task::{Context, Poll};

/// The most answers, and numbers in them, that are kept in case their settings return.
const MOST_SPARE: usize = 60;
const MOST_SPARE_VALUES: usize = 2_000_000;

/// Workers serve the earlier kinds first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Urgency {
    /// Quick enough to follow a slider; the page waits a moment for these.
    Immediate,
    Soon,
    Later,
    Last,
}

/// For each step size of a simulation, once it has been worked out: too slow to repeat at each redraw.
type Judges = Rc<[OnceCell<Rc<[Judge]>>]>;

struct Entry {
    query: Query,
    urgency: Urgency,
    live: Rc<Live>,
    judges: Judges,
    running: Option<LocalBoxFuture<'static, Outcome<()>>>,
    error: Option<String>,
    wanted: bool,
    allowance: f64,
}

impl Entry {
    fn new(query: Query, urgency: Urgency, executor: Rc<dyn Executor>, allowance: f64) -> Self {
        let live = query.start();
        let judges = query.steps().iter().map(|_| OnceCell::new()).collect();
        let running = Some(Box::pin(query.clone().run(executor, live.clone())) as _);
        Self { query, urgency, live, judges, running, error: None, wanted: true, allowance }
    }

    /// A single job is short, so Stop lets it finish.
    fn is_active(&self, stopped: bool) -> bool {
        let is_stopped = stopped && !matches!(self.query, Query::Single { .. });
        self.running.is_some() && !is_stopped && self.live.spent.get() <= self.allowance
    }

    fn size(&self) -> usize {
        let tracks = self.live.tracks.borrow();
        let rows = tracks.iter().flat_map(|track| &track.rows).map(|row| 40 + 3 * row.iterate.bias.len().pow(2));
        rows.sum::<usize>()
            + tracks.iter().flat_map(|track| &track.samples).map(|sample| 3 * sample.iterate.len()).sum::<usize>()
            + self.query.source().bytes() / 8
    }
}

pub struct Found {
    pub live: Rc<Live>,
    pub judges: Judges,
    /// More is on its way.
    pub pending: bool,
    pub error: Option<String>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Status {
    /// Something is being computed; and some of that is `Immediate`.
    pub busy: bool,
    pub immediate: bool,
    /// Something waits for `go_on`.
    pub paused: bool,
    pub progress: f64,
    /// The step that the slowest unfinished simulation of one step size has reached.
    pub reached: Option<u64>,
}

pub struct Results {
    executor: Box<dyn Fn(Urgency) -> Rc<dyn Executor>>,
    /// The most recently wanted come last.
    entries: RefCell<Vec<Entry>>,
    stopped: Cell<bool>,
    /// For queries yet to be asked.
    allowance: Cell<f64>,
}

impl Results {
    pub fn new(executor: impl Fn(Urgency) -> Rc<dyn Executor> + 'static) -> Self {
        Self {
            executor: Box::new(executor),
            entries: RefCell::default(),
            stopped: false.into(),
            allowance: ALLOWANCE.into(),
        }
    }

    /// Runs `ask`, then cancels whatever it did not ask for.
    pub fn track<T>(&self, ask: impl FnOnce() -> T) -> T {
        self.entries.borrow_mut().iter_mut().for_each(|entry| entry.wanted = false);
        let asked = ask();
        let mut entries = self.entries.borrow_mut();
        let mut spare = 0;
        let mut values = 0;
        entries.reverse();
        entries.retain(|entry| {
            let answered = !entry.wanted && entry.running.is_none() && entry.error.is_none();
            if answered {
                spare += 1;
                values += entry.size();
            }
            entry.wanted || answered && spare <= MOST_SPARE && values <= MOST_SPARE_VALUES
        });
        entries.reverse();
        asked
    }

    pub fn get(&self, query: Query, urgency: Urgency) -> Found {
        let mut entries = self.entries.borrow_mut();
        let mut entry = match entries.iter().position(|entry| entry.query == query) {
            Some(index) => entries.remove(index),
            None => Entry::new(query, urgency, (self.executor)(urgency), self.allowance.get()),
        };
        entry.wanted = true;
        let found = Found {
            live: entry.live.clone(),
            judges: entry.judges.clone(),
            pending: entry.is_active(self.stopped.get()),
            error: entry.error.clone(),
        };
        entries.push(entry);
        found
    }

    /// The answer to one job; `None` while on its way.
    pub fn answer<J: Job>(&self, source: &Source, job: J, urgency: Urgency) -> Option<Outcome<Rc<J::Answer>>> {
        let found = self.get(Query::Single { source: source.clone(), job: job::encode_job(job) }, urgency);
        found.error.map(Err).or_else(|| found.live.answer::<J>())
    }

    /// Lets the queries proceed that are at least as urgent as `least`, and says whether any did. A paused one is simply
    /// not polled.
    pub fn poll(&self, context: &mut Context, least: Urgency) -> bool {
        let mut proceeded = false;
        for urgency in [Urgency::Immediate, Urgency::Soon, Urgency::Later, Urgency::Last]
            .into_iter()
            .filter(|urgency| *urgency <= least)
        {
            let is_due = |entry: &&mut Entry| entry.urgency == urgency && entry.is_active(self.stopped.get());
            for entry in self.entries.borrow_mut().iter_mut().filter(is_due) {
                let spent = entry.live.spent.get();
                if let Some(Poll::Ready(outcome)) = entry.running.as_mut().map(|running| running.as_mut().poll(context))
                {
                    (entry.running, entry.error) = (None, outcome.err());
                }
                proceeded |= entry.running.is_none() || entry.live.spent.get() != spent;
            }
        }
        proceeded
    }

    /// Asks again and again until nothing is left to compute, however long that takes.
    pub async fn settle<T>(&self, mut ask: impl FnMut() -> T) -> T {
        loop {
            let asked = self.track(&mut ask);
            self.go_on();
            if !self.status().busy {
                return asked;
            }
            std::future::poll_fn(|context| {
                self.go_on();
                self.poll(context, Urgency::Last);
                let status = self.status();
                if status.busy || status.paused { Poll::Pending } else { Poll::Ready(()) }
            })
            .await;
        }
    }

    pub fn stop(&self) {
        self.stopped.set(true);
        self.allow(ALLOWANCE);
    }

    pub fn go_on(&self) {
        self.stopped.set(false);
        self.allow(f64::INFINITY);
    }

    /// New settings lift a stop, and their queries get the usual allowance.
    pub fn restart(&self) {
        self.stopped.set(false);
        self.allowance.set(ALLOWANCE);
    }

    fn allow(&self, allowance: f64) {
        self.allowance.set(allowance);
        self.entries.borrow_mut().iter_mut().for_each(|entry| entry.allowance = allowance);
    }

    pub fn status(&self) -> Status {
        /// About how many exact curves one simulation takes as long as.
        const SIMULATION_WEIGHT: f64 = 10.0;
        let mut status = Status::default();
        let mut weights = 0.0;
        for entry in self.entries.borrow().iter().filter(|entry| entry.wanted) {
            let tracks = entry.live.tracks.borrow();
            let simulates = matches!(entry.query, Query::Simulate { .. });
            let weight = tracks.len() as f64 * if simulates { SIMULATION_WEIGHT } else { 1.0 };
            status.progress += weight * entry.live.progress.get();
            weights += weight;
            let is_active = entry.is_active(self.stopped.get());
            status.busy |= is_active;
            status.immediate |= is_active && entry.urgency == Urgency::Immediate;
            status.paused |= entry.running.is_some() && !is_active;
            if simulates && entry.running.is_some() && tracks.len() == 1 {
                status.reached = tracks.iter().map(|track| track.n).chain(status.reached).min();
            }
        }
        Status { progress: status.progress / weights.max(1.0), ..status }
    }
}
