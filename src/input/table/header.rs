//! Finds the columns' names, and the line on which the data begin.

use super::cell::{self, Cell};
use super::column::{Column, Content};
use super::dialect::Record;
use super::names;
use crate::input::excerpt;

pub struct Header {
    /// One for each column; empty where the text gives none.
    pub names: Vec<String>,
    pub first_data_line: usize,
    pub notices: Vec<String>,
}

/// What the rows of data look like, judged from the later half of a sample.
struct Shape {
    /// For each column, whether it has more numbers than words.
    is_numeric: Vec<bool>,
    /// The most cells that a row fills.
    filled: usize,
}

fn filled(record: &Record) -> usize {
    record.cells().filter(|cell| !cell.is_empty()).count()
}

fn is_number(text: &str) -> bool {
    matches!(cell::read(text), Cell::Number(_))
}

fn is_word(text: &str) -> bool {
    cell::read(text) == Cell::Word
}

impl Shape {
    fn of(sample: &[Record]) -> Self {
        let rows = &sample[sample.len() / 2..];
        // A stray row with more cells is refused later, by its line.
        let widths: Vec<usize> = rows.iter().map(Record::width).collect();
        let is_common = |width: &&usize| 2 * widths.iter().filter(|other| other >= width).count() >= widths.len();
        let width = widths.iter().filter(is_common).max().copied().unwrap_or(0);
        let mut leads = vec![0; width];
        for (lead, cell) in rows.iter().flat_map(|row| row.cells().take(width).enumerate()) {
            leads[lead] += i32::from(is_number(cell)) - i32::from(is_word(cell));
        }
        let filled = rows.iter().map(filled).max().unwrap_or(0).min(width);
        Self { is_numeric: leads.into_iter().map(|lead| lead > 0).collect(), filled }
    }

    /// How many of a record's cells pass a test, in the columns of numbers.
    fn count(&self, record: &Record, test: fn(&str) -> bool) -> usize {
        record.cells().zip(&self.is_numeric).filter(|&(cell, &is_numeric)| is_numeric && test(cell)).count()
    }

    fn is_like_data(&self, record: &Record) -> bool {
        self.count(record, is_word) == 0 && self.count(record, is_number) > 0
    }

    fn is_title(&self, record: &Record) -> bool {
        // A header may leave one column unnamed, for the rows' labels.
        let least_names = self.filled.saturating_sub(1).max(self.filled.min(2));
        let is_comment = record.cells().next().is_some_and(|first| first.starts_with('#'));
        !self.is_like_data(record) && filled(record) < if is_comment { self.filled } else { least_names }
    }
}

/// pandas numbers the columns that have no names.
fn is_numbering(record: &Record) -> bool {
    let numbers = record.cells().skip_while(|cell| cell.is_empty());
    record.width() > 2 && numbers.enumerate().all(|(index, cell)| cell == index.to_string())
}

impl Header {
    pub fn find(sample: &[Record]) -> Result<Self, String> {
        let shape = Shape::of(sample);
        let width = shape.is_numeric.len();
        let (titles, rest) = sample.split_at(sample.iter().take_while(|record| shape.is_title(record)).count());
        let Some((first, below)) = rest.split_first() else { return Err("holds no table".into()) };
        let line = first.line;
        let mut notices = Vec::new();
        if !titles.is_empty() {
            notices.push(format!("The text above line {line} is read as a title."));
        }
        if shape.is_like_data(first) && !is_numbering(first) {
            if let Some(title) = titles.last().filter(|title| title.line + 1 == line) {
                return Err(misfit(title, first));
            }
            notices.push(format!("Line {line} holds numbers, so it is read as a row, and the columns are numbered. If those are their names, add a letter to each."));
            let width = sample.iter().map(Record::width).max().unwrap_or(width);
            return Ok(Self { names: vec![String::new(); width], first_data_line: line, notices });
        }
        let is_names = |record: &&Record| shape.count(record, is_word) > 1 && shape.count(record, is_number) == 0;
        if let Some(second) = below.first().filter(is_names) {
            return Err(format!(
                "lines {line} and {} both hold words in place of numbers; keep only the line with the columns’ names",
                second.line
            ));
        }
        if shape.count(first, is_number) > 0 {
            notices.push(format!("Line {line} is read as the columns’ names, though it holds numbers."));
        }
        let mut names: Vec<String> = first.cells().take(first.width().max(width)).map(names::tidy).collect();
        // NumPy saves a header as a comment.
        names[0] = names[0].strip_prefix("# ").unwrap_or(&names[0]).into();
        if names.len() < width {
            // R's write.table gives the column of the rows' labels no place in the header, and pandas can do the same.
            let labels = || below.iter().filter_map(|row| row.cells().next());
            let counts_from = |first: usize| labels().zip(first..).all(|(label, row)| label == row.to_string());
            if names.len() + 1 < width || shape.is_numeric[0] && !counts_from(0) && !counts_from(1) {
                return Err(misfit(first, below.iter().find(|row| row.width() >= width).unwrap_or(first)));
            }
            if shape.is_numeric[0] {
                notices.push(format!("Line {line} has a name too few. If decimal commas are the cause, put semicolons or tabs between the cells."));
            }
            names.insert(0, String::new());
        }
        Ok(Self { names, first_data_line: line + 1, notices })
    }

    /// Gives each column a name of its own, and sets aside a first column of the rows' labels.
    pub fn name_columns(self, columns: Vec<Column>, notices: &mut Vec<String>) -> Vec<Column> {
        let has_names = self.names.iter().any(|name| !name.is_empty());
        let mut named: Vec<Column> = Vec::new();
        for (index, (column, name)) in columns.into_iter().zip(self.names).enumerate() {
            let is_unnamed = name.is_empty() || name.starts_with("Unnamed: ");
            if is_unnamed && column.blanks == column.values.len() {
                continue;
            }
            if is_unnamed && index == 0 && has_names && holds_labels(&column) {
                notices.push("The first column has no name, so it is read as the rows’ labels and left out.".into());
                continue;
            }
            let wanted = if name.is_empty() { format!("column {}", index + 1) } else { name };
            let mut name = wanted.clone();
            let mut copy = 1;
            while named.iter().any(|other| other.name == name) {
                copy += 1;
                name = format!("{wanted} ({copy})");
            }
            if copy > 1 {
                notices.push(format!("A further column named “{}” is called “{}”.", excerpt(&wanted), excerpt(&name)));
            }
            named.push(Column { name, ..column });
        }
        named
    }
}

fn holds_labels(column: &Column) -> bool {
    !matches!(column.content, Content::Numbers) || column.values.iter().all(|value| value.fract() == 0.0)
}

fn misfit(names: &Record, row: &Record) -> String {
    format!(
        "line {} has {} cells, but line {} names only {}. Name every column, or delete that line if it is a title. \
         Decimal commas need semicolons or tabs between the cells",
        row.line,
        row.width(),
        names.line,
        filled(names)
    )
}
