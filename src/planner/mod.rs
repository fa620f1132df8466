//! Decides what to compute, and keeps what has been: all that the views and the script interface ask answers of.
//!
//! A `Query` is answered by sending short jobs to an `Executor`. Jobs carry all their state, so any worker can take any
//! of them, and cancelling is just a matter of sending no more.

pub mod cost;
pub mod job;
pub mod query;
pub mod request;
pub mod results;
pub mod study;
pub mod sweep;
pub mod tuning;
