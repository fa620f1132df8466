//! Notices when a script's job fails in the pool. An answer may leave out what a model does not have, but must not pass
//! off a crash as that.

use crate::planner::job::Outcome;
use crate::planner::query::Executor;
use crate::planner::request::Request;
use crate::web::pool::Lane;
use futures::{TryFutureExt, future::LocalBoxFuture};
use std::cell::OnceCell;
use std::rc::Rc;

pub struct Watched {
    lane: Lane,
    first_failure: Rc<OnceCell<String>>,
}

impl Watched {
    pub fn new(lane: Lane) -> Self {
        Self { lane, first_failure: Rc::default() }
    }

    pub fn failure(&self) -> Option<&str> {
        self.first_failure.get().map(String::as_str)
    }
}

impl Executor for Watched {
    fn workers(&self) -> usize {
        self.lane.workers()
    }

    fn slice(&self) -> f64 {
        self.lane.slice()
    }

    fn send(&self, request: Request) -> LocalBoxFuture<'static, Outcome<Vec<u8>>> {
        let first_failure = self.first_failure.clone();
        Box::pin(self.lane.send(request).inspect_err(move |why| _ = first_failure.set(why.clone())))
    }
}
