//! The Web Workers, shared by every element and script on a page. Where workers are forbidden, the same short jobs
//! run on the main thread.

use super::dom::{now, window};
use crate::planner::cost::SLICE;
use crate::planner::job::{Outcome, Workbench};
use crate::planner::query::Executor;
use crate::planner::request::{Request, Sent};
use crate::planner::results::Urgency;
use futures::{channel::oneshot, future::LocalBoxFuture};
use gloo_events::EventListener;
use gloo_timers::callback::Timeout;
use js_sys::{Array, Function, Uint8Array};
use std::cell::RefCell;
use wasm_bindgen::prelude::*;
use web_sys::{MessageEvent, Worker};

const MOST_WORKERS: usize = 8;

/// A worker that dies may say nothing. It is replaced after this many milliseconds, four times as many at each retry.
const SILENCE: f64 = 4000.0;
const MOST_ATTEMPTS: i32 = 4;

/// A worker is replaced if it is still on a cancelled job after this many milliseconds.
const ABANDONED: f64 = 400.0;

/// A worker has to compile the program before it says that it is ready.
const SLOWEST_START: f64 = 3.0 * SILENCE;

/// The milliseconds between looks at the workers.
const CHECK_INTERVAL: u32 = 200;

/// Without workers, no job is begun after this many milliseconds: half a frame, which leaves the rest to the page.
const MAIN_THREAD_TURN: f64 = 8.0;

/// Longer jobs lose less time to messages.
const PATIENT_SLICE: f64 = 5.0 * SLICE;

thread_local! {
    static POOL: RefCell<Pool> = RefCell::default();
    static WORKBENCH: RefCell<Workbench> = RefCell::default();
}

/// Why a job has no answer.
#[derive(Clone, Copy)]
enum Failure {
    /// It trapped with memory to spare, and would do so again.
    Bug,
    MemoryFull,
    /// Its worker died or fell silent.
    WorkerLost,
}

impl Failure {
    fn explanation(self) -> &'static str {
        match self {
            Self::Bug => "The computation stopped because of a bug in Stepsize Lab. That is our fault, not yours.",
            Self::MemoryFull => "The computation ran out of memory. Fewer runs, or a smaller model, need less.",
            Self::WorkerLost => "The browser ended the computation several times over, or it stopped responding.",
        }
    }
}

/// Gives the pool a function that starts a worker. That posts `ready`, and then for each request its answer's bytes or,
/// if it crashed, `bug` or `full`.
#[wasm_bindgen(js_name = useWorkers)]
pub fn use_workers(spawn: Function) {
    POOL.with_borrow_mut(|pool| pool.spawn = Some(spawn));
}

/// What a worker does with each request.
#[wasm_bindgen]
pub fn work(request: &[u8]) -> Vec<u8> {
    WORKBENCH.with_borrow_mut(|workbench| workbench.work(request))
}

pub fn size() -> usize {
    (window().navigator().hardware_concurrency() as usize).clamp(1, MOST_WORKERS)
}

/// Sends jobs of one urgency to the first `workers` of the pool.
pub struct Lane {
    pub urgency: Urgency,
    pub workers: usize,
    /// No slider waits on these jobs, so they may be longer, unless they have to run on the main thread.
    pub patient: bool,
}

impl Executor for Lane {
    fn workers(&self) -> usize {
        self.workers
    }

    fn slice(&self) -> f64 {
        if self.patient && POOL.with_borrow(|pool| pool.has_worked) { PATIENT_SLICE } else { SLICE }
    }

    fn send(&self, request: Request) -> LocalBoxFuture<'static, Outcome<Vec<u8>>> {
        let (reply, answer) = oneshot::channel();
        let task = Task { request, urgency: self.urgency, workers: self.workers, attempts: 0, reply };
        change(|pool| pool.queue.insert(pool.queue.partition_point(|queued| queued.urgency <= task.urgency), task));
        Box::pin(async {
            answer.await.unwrap_or(Err(Failure::WorkerLost)).map_err(|failure| failure.explanation().into())
        })
    }
}

struct Task {
    request: Request,
    urgency: Urgency,
    workers: usize,
    attempts: i32,
    reply: oneshot::Sender<Result<Vec<u8>, Failure>>,
}

struct Slot {
    worker: Worker,
    ready: bool,
    task: Option<Task>,
    sent: Sent,
    /// When it was started, or given its task.
    since: f64,
    _listeners: [EventListener; 2],
}

#[derive(Default)]
struct Pool {
    /// `None` once workers have proved impossible.
    spawn: Option<Function>,
    has_worked: bool,
    failed_starts: usize,
    slots: [Option<Slot>; MOST_WORKERS],
    queue: Vec<Task>,
    /// For when the main thread does the work.
    sent_to_self: Sent,
    timer: Option<Timeout>,
}

/// Tasks are handed out only after the queries that were just answered have sent their next ones, so that an urgent
/// query keeps its worker.
fn change(change: impl FnOnce(&mut Pool)) {
    POOL.with_borrow_mut(change);
    wasm_bindgen_futures::spawn_local(async { POOL.with_borrow_mut(Pool::dispatch) });
}

impl Pool {
    fn dispatch(&mut self) {
        self.queue.retain(|task| !task.reply.is_canceled());
        for index in 0..size() {
            let Some(next) = self.queue.iter().position(|task| index < task.workers) else { continue };
            match &mut self.slots[index] {
                None => self.start(index),
                Some(slot) if slot.ready && slot.task.is_none() => {
                    let task = self.queue.remove(next);
                    let bytes = Uint8Array::from(task.request.encode(&mut slot.sent).as_slice());
                    let _ = slot.worker.post_message_with_transfer(&bytes, &Array::of1(&bytes.buffer()));
                    slot.task = Some(task);
                    slot.since = now();
                }
                Some(_) => {}
            }
        }
        let waiting = !self.queue.is_empty() || self.slots.iter().flatten().any(|slot| slot.task.is_some());
        if waiting && self.timer.is_none() {
            self.timer =
                Some(Timeout::new(if self.spawn.is_some() { CHECK_INTERVAL } else { 0 }, || change(Pool::check)));
        }
    }

    fn start(&mut self, index: usize) {
        let Some(spawn) = &self.spawn else { return };
        let Ok(worker) = spawn.call0(&JsValue::NULL).map(Worker::unchecked_from_js) else { return self.give_up() };
        let on_message = EventListener::new(&worker, "message", move |event| {
            change(|pool| pool.receive(index, event.unchecked_ref::<MessageEvent>().data()))
        });
        let on_error =
            EventListener::new(&worker, "error", move |_| change(|pool| pool.replace(index, Failure::WorkerLost)));
        let _listeners = [on_message, on_error];
        self.slots[index] =
            Some(Slot { worker, ready: false, task: None, sent: Sent::default(), since: now(), _listeners });
    }

    fn receive(&mut self, index: usize, data: JsValue) {
        let Some(slot) = &mut self.slots[index] else { return };
        slot.ready = true;
        self.has_worked = true;
        self.failed_starts = 0;
        match data.as_string().as_deref() {
            Some("bug") => self.replace(index, Failure::Bug),
            Some("full") => self.replace(index, Failure::MemoryFull),
            Some(_) => {}
            None => {
                if let Some(task) = slot.task.take() {
                    let _ = task.reply.send(Ok(Uint8Array::unchecked_from_js(data).to_vec()));
                }
            }
        }
    }

    /// Ends a worker, and puts its task back if another might fare better.
    fn replace(&mut self, index: usize, failure: Failure) {
        let Some(Slot { worker, ready, task, .. }) = self.slots[index].take() else { return };
        worker.terminate();
        if let Some(mut task) = task {
            task.attempts += 1;
            if matches!(failure, Failure::Bug) || task.attempts == MOST_ATTEMPTS {
                let _ = task.reply.send(Err(failure));
            } else {
                self.queue.insert(0, task);
            }
        }
        self.failed_starts += usize::from(!ready);
        // If the very first worker fails to start, workers are forbidden. Later failures may pass.
        let tolerated = if self.has_worked { 2 * MOST_WORKERS } else { 0 };
        if self.failed_starts > tolerated {
            self.give_up();
        }
    }

    fn give_up(&mut self) {
        self.spawn = None;
        self.timer = None;
        for slot in self.slots.iter_mut().filter_map(Option::take) {
            slot.worker.terminate();
            self.queue.extend(slot.task);
        }
    }

    /// Replaces workers that are silent or no longer needed; or, without workers, does the next jobs.
    fn check(&mut self) {
        self.timer = None;
        let start = now();
        while self.spawn.is_none() && !self.queue.is_empty() && now() - start < MAIN_THREAD_TURN {
            let task = self.queue.remove(0);
            let _ = task.reply.send(Ok(work(&task.request.encode(&mut self.sent_to_self))));
        }
        for index in 0..MOST_WORKERS {
            let overdue = self.slots[index].as_ref().is_some_and(|slot| match &slot.task {
                Some(task) if task.reply.is_canceled() => start - slot.since > ABANDONED,
                Some(task) => start - slot.since > SILENCE * 4f64.powi(task.attempts),
                None => !slot.ready && start - slot.since > SLOWEST_START,
            });
            if overdue {
                self.replace(index, Failure::WorkerLost);
            }
        }
    }
}
