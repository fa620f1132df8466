//! A table of data with named columns, from CSV or TSV as people save it.
//!
//! The `dialect` cuts the text into records. The `header` is found among the first of them, and the rest are read
//! `cell` by cell into each `column`. A column that holds no numbers is no error here, since it may yet be left out.

mod cell;
mod column;
mod dialect;
mod encoding;
mod header;
pub mod names;

pub use column::{Column, Content, range};
pub use encoding::decode;

use super::check_size;
use super::number::count;
use crate::math::recent::Recent;
use column::ColumnReader;
use dialect::{Dialect, Record};
use header::Header;
use std::hash::{DefaultHasher, Hasher};
use std::rc::Rc;

pub const MOST_ROWS: usize = 50_000;
pub const MOST_FEATURES: usize = 31;

/// Room for as many columns again that are left out.
const MOST_COLUMNS: usize = 64;

/// Stands for a table's text, which is too long to compare or to send again and again.
pub type Digest = u64;

pub struct Table {
    pub text: String,
    pub digest: Digest,
    pub columns: Vec<Column>,
    /// For each row, its line in the text, counted from 1.
    pub lines: Vec<usize>,
    /// Remarks on how the text was read.
    pub notices: Vec<String>,
}

impl PartialEq for Table {
    fn eq(&self, other: &Self) -> bool {
        self.digest == other.digest
    }
}

impl std::fmt::Debug for Table {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        f.write_str(&self.size())
    }
}

type Outcome = Result<Rc<Table>, String>;

thread_local! {
    /// A table that is refused is read again at every change, in turn with the one that is in use.
    static TABLES: Recent<Digest, Outcome> = const { Recent::new(2) };
}

impl Table {
    pub fn read(text: &str) -> Outcome {
        check_size(text.len())?;
        let mut hasher = DefaultHasher::new();
        hasher.write(text.as_bytes());
        let digest = hasher.finish();
        TABLES.with(|tables| tables.get_or_make(digest, || Self::parse(text, digest).map(Rc::new)))
    }

    fn parse(text: &str, digest: Digest) -> Result<Self, String> {
        let dialect = Dialect::of(text)?;
        let mut header = Header::find(&dialect.sample())?;
        if header.names.len() > MOST_COLUMNS {
            let columns = count(header.names.len() as f64);
            return Err(format!("has {columns} columns; the limit is {MOST_FEATURES} feature columns and a target"));
        }
        let mut notices = std::mem::take(&mut header.notices);
        let mut readers: Vec<ColumnReader> = header.names.iter().map(|_| ColumnReader::default()).collect();
        let mut lines = Vec::new();
        let mut runs_on = None;
        let mut last_label = String::new();
        dialect.for_each_record(header.first_data_line, &mut |record| {
            check_fit(record, readers.len(), lines.len())?;
            let cells = record.cells().chain(std::iter::repeat(""));
            readers.iter_mut().zip(cells).for_each(|(reader, cell)| reader.add(cell));
            lines.push(record.line);
            runs_on = runs_on.or(record.spans_lines().then_some(record.line));
            record.cells().next().unwrap_or_default().clone_into(&mut last_label);
            Ok(())
        })?;
        let Some(last_line) = lines.last() else { return Err("has no rows below its columns’ names".into()) };
        notices.extend(runs_on.map(|line| format!("A cell in quotes on line {line} runs on over several lines.")));
        if runs_on.is_none() {
            notices.extend(empty_rows(&dialect, &lines, readers.len()));
        }
        if ["total", "totals", "sum", "mean", "average"].iter().any(|word| last_label.eq_ignore_ascii_case(word)) {
            notices.push(format!("Line {last_line}, “{last_label}”, is read as a row. Delete it if it is a summary."));
        }
        let columns = header.name_columns(column::finish(readers, dialect.delimiter), &mut notices);
        Ok(Self { text: text.into(), digest, columns, lines, notices })
    }

    pub fn rows(&self) -> usize {
        self.lines.len()
    }

    /// Such as “240 rows and 5 columns”.
    pub fn size(&self) -> String {
        format!("{} and {}", counted(self.rows(), "row"), counted(self.columns.len(), "column"))
    }

    /// The index of a column. Its name's case counts only where that tells two columns apart.
    pub fn find(&self, name: &str) -> Option<usize> {
        let name = names::tidy(name);
        let position = |is_same: fn(&str, &str) -> bool| self.columns.iter().position(|own| is_same(&own.name, &name));
        position(|own, name| own == name).or_else(|| position(str::eq_ignore_ascii_case))
    }
}

/// Such as “1 row” or “1,200 rows”.
pub fn counted(number: usize, noun: &str) -> String {
    format!("{} {noun}{}", count(number as f64), if number == 1 { "" } else { "s" })
}

/// Tells of the rows without values among those on `lines`. A blank line is one only in a single column.
fn empty_rows(dialect: &Dialect, lines: &[usize], width: usize) -> Option<String> {
    let among_rows = (1..).zip(dialect.lines()).take(*lines.last()?).skip(lines[0]);
    let mut empty = among_rows.filter(|(line, text)| {
        lines.binary_search(line).is_err() && (width == 1 || !text.trim_matches(' ').is_empty())
    });
    let (first, _) = empty.next()?;
    Some(format!("Left out: {}, first on line {first}.", counted(1 + empty.count(), "empty row")))
}

/// Whether a record may follow `rows` others in a table of this width.
fn check_fit(record: &Record, width: usize, rows: usize) -> Result<(), String> {
    if rows == MOST_ROWS {
        return Err(format!("has more than the limit of {} rows; keep a sample of them", count(MOST_ROWS as f64)));
    }
    if record.cells().skip(width).any(|cell| !cell.is_empty()) {
        return Err(format!(
            "line {} has {} cells, but the table has {}. A number or a text that holds the separator needs quotes",
            record.line,
            count(record.width() as f64),
            counted(width, "column")
        ));
    }
    Ok(())
}
