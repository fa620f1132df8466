//! The states that Undo and Redo lead to.

use super::Snapshot;
use serde::{Deserialize, Serialize};

const MOST_STEPS: usize = 500;
/// The oldest steps are forgotten once all of them hold about this much.
const MOST_BYTES: usize = 48 << 20;

/// How a step came about, which decides what the next one may join.
#[derive(Clone, Copy, PartialEq)]
pub enum Cause {
    /// A key in the field of a setting, at a time in milliseconds.
    Typing(&'static str, f64),
    /// A move of the slider of a setting.
    Sliding(&'static str),
    Change,
    /// Another model, file or lesson took the page. It has its own view.
    Replacement,
}

/// A pause in the typing of this many milliseconds ends a step.
const PAUSE: f64 = 1500.0;

impl Cause {
    fn continues(self, earlier: Self) -> bool {
        match (earlier, self) {
            (Self::Typing(earlier_key, then), Self::Typing(key, now)) => earlier_key == key && now - then < PAUSE,
            (Self::Sliding(earlier_key), Self::Sliding(key)) => earlier_key == key,
            _ => false,
        }
    }
}

pub struct Step {
    /// The state on the far side of the step.
    pub state: Snapshot,
    pub cause: Cause,
}

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub enum Direction {
    Undo,
    Redo,
}

#[derive(Default)]
pub struct History {
    past: Vec<Step>,
    future: Vec<Step>,
    /// The drag or burst of typing that the latest step may still grow by.
    open: Option<Cause>,
}

impl History {
    /// Notes that `cause` has led from `before` to `after`.
    pub fn record(&mut self, before: Snapshot, after: &Snapshot, cause: Cause) {
        self.future.clear();
        let is_continued = self.open.replace(cause).is_some_and(|open| cause.continues(open));
        if !is_continued {
            self.past.push(Step { state: before, cause });
        }
        self.trim(after);
    }

    pub fn end_step(&mut self) {
        self.open = None;
    }

    pub fn can_go(&self, direction: Direction) -> bool {
        match direction {
            Direction::Undo => !self.past.is_empty(),
            Direction::Redo => !self.future.is_empty(),
        }
    }

    /// Takes a step from `present`, which the opposite direction then leads back to.
    pub fn go(&mut self, direction: Direction, present: &Snapshot) -> Option<Step> {
        self.end_step();
        let (from, to) = match direction {
            Direction::Undo => (&mut self.past, &mut self.future),
            Direction::Redo => (&mut self.future, &mut self.past),
        };
        let step = from.pop()?;
        to.push(Step { state: present.clone(), cause: step.cause });
        Some(step)
    }

    /// The latest step always stays, however large.
    fn trim(&mut self, present: &Snapshot) {
        let mut later = present;
        let mut bytes = 0;
        let mut affordable = 0;
        for Step { state, .. } in self.past.iter().rev().take(MOST_STEPS) {
            bytes += state.bytes_beyond(later);
            if bytes > MOST_BYTES && affordable > 0 {
                break;
            }
            affordable += 1;
            later = state;
        }
        self.past.drain(..self.past.len() - affordable);
    }
}
