//! What a worker is sent: a job and its model. A table is sent once, and the worker keeps it for the jobs that follow.

use super::job::Outcome;
use crate::input::table::{Digest, Table};
use crate::model::Source;
use serde::{Deserialize, Serialize};
use std::rc::Rc;

/// Elements on one page share the workers, and each may have a table of its own.
const MOST_TABLES: usize = 3;

pub struct Request {
    /// Encoded.
    pub job: Vec<u8>,
    pub source: Source,
}

/// It is followed by the job, and that by the model's settings.
#[derive(Serialize, Deserialize)]
struct Heading<'a> {
    table: Option<Digest>,
    /// The table's text, unless the worker has it.
    text: Option<&'a str>,
    job_bytes: usize,
}

/// The sender's record of the tables that one worker has.
#[derive(Default)]
pub struct Sent(Vec<Digest>);

/// The worker's tables.
#[derive(Default)]
pub struct Received(Vec<Rc<Table>>);

/// Both sides forget the oldest table at the same moment, so neither has to ask the other.
fn shelve<T>(shelf: &mut Vec<T>, table: T) {
    if shelf.len() == MOST_TABLES {
        shelf.remove(0);
    }
    shelf.push(table);
}

impl Request {
    /// The message for a worker that has been `sent` these tables.
    pub fn encode(&self, sent: &mut Sent) -> Vec<u8> {
        let table = self.source.table.as_deref();
        let new_table = table.filter(|table| !sent.0.contains(&table.digest));
        new_table.into_iter().for_each(|table| shelve(&mut sent.0, table.digest));
        let heading = Heading {
            table: table.map(|table| table.digest),
            text: new_table.map(|table| table.text.as_str()),
            job_bytes: self.job.len(),
        };
        [&postcard::to_vec(&heading).unwrap_or_default()[..], &self.job, &self.source.settings].concat()
    }

    /// The encoded job in a message, and its model.
    pub fn decode<'a>(message: &'a [u8], received: &mut Received) -> Outcome<(&'a [u8], Source)> {
        const UNREADABLE: &str = "A job could not be read.";
        let (heading, rest) = postcard::take_from_bytes::<Heading>(message).map_err(|_| UNREADABLE)?;
        if let Some(text) = heading.text {
            shelve(&mut received.0, Table::read(text)?);
        }
        let find = |digest| received.0.iter().find(|table| table.digest == digest).cloned().ok_or(UNREADABLE);
        let table = heading.table.map(find).transpose()?;
        let (job, settings) = rest.split_at_checked(heading.job_bytes).ok_or(UNREADABLE)?;
        Ok((job, Source { settings: settings.into(), table }))
    }
}
