//! An array written back briefly, so that the user can see how their text was understood.

use crate::input::{array::Array, number::exact, table::Table};
use crate::math::significant;

/// The characters in a line. That many fit under the narrowest field.
const WIDTH: usize = 32;
const MOST_ROWS: usize = 5;
const MOST_MATRICES: usize = 2;
const MOST_LISTED: usize = 20;
/// A number that is longer than this in full is rounded to `DIGITS`.
const LONGEST_NUMBER: usize = 8;
const DIGITS: usize = 4;
const GAP: &str = "  ";

#[derive(Default)]
pub struct Reading {
    /// Such as “Read as 3×2”.
    pub shape: String,
    /// Lines for a fixed-width font, with dots where entries are left out.
    pub numbers: String,
}

impl Reading {
    /// Of a word that stands for a matrix.
    pub fn of_word(word: &str) -> Self {
        Self { shape: format!("Read as “{word}”"), numbers: String::new() }
    }

    /// A table's numbers are summed up in the list of its columns.
    pub fn of_table(table: &Table, is_example: bool) -> Self {
        let opening = if is_example { "An example: made-up days at a bicycle hire, in" } else { "Read as" };
        Self { shape: format!("{opening} {}", table.size()), numbers: String::new() }
    }

    pub fn of(array: &Array) -> Self {
        let (shape, numbers) = match array.shape[..] {
            [rows, columns] => (format!("{rows}×{columns}"), matrices(&array.data, rows, columns)),
            [count, rows, columns] => {
                let noun = if count == 1 { "matrix" } else { "matrices" };
                (format!("{count} {noun} of {rows}×{columns}"), matrices(&array.data, rows, columns))
            }
            _ => (array.size(), list(&array.data)),
        };
        Self { shape: format!("Read as {shape}"), numbers }
    }
}

/// At most `most` of the indices below `length`: the first ones, `None` for those left out, and the last.
/// Both ends are shown since that is where a stray label or total would stand.
fn ends(length: usize, most: usize) -> Vec<Option<usize>> {
    if length <= most {
        (0..length).map(Some).collect()
    } else {
        (0..most - 1).map(Some).chain([None, Some(length - 1)]).collect()
    }
}

fn number(value: f64) -> String {
    let full = exact(value);
    if full.len() <= LONGEST_NUMBER {
        return full;
    }
    let rounded = significant(value, DIGITS);
    let mark = if rounded == value { "" } else { "≈" };
    let fixed = exact(rounded);
    if fixed.len() <= LONGEST_NUMBER { format!("{mark}{fixed}") } else { format!("{mark}{rounded:e}") }
}

fn list(data: &[f64]) -> String {
    let entry = |index: Option<usize>| index.map_or("…".into(), |index| number(data[index]));
    ends(data.len(), MOST_LISTED).into_iter().map(entry).collect::<Vec<_>>().join(GAP)
}

/// Matrices one below another, with as many columns as fit.
fn matrices(data: &[f64], rows: usize, columns: usize) -> String {
    let count = data.len() / (rows * columns);
    let most_rows = if count == 1 { MOST_ROWS } else { MOST_ROWS - 2 };
    let written = |most_columns: usize| {
        let matrix = |index: Option<usize>| match index {
            Some(index) => table(&data[index * rows * columns..], columns, &ends(rows, most_rows), most_columns),
            None => "⋮".into(),
        };
        ends(count, MOST_MATRICES)
            .into_iter()
            .map(matrix)
            .collect::<Vec<_>>()
            .join("\n\n")
            .replace("\n\n⋮\n\n", "\n⋮\n")
    };
    let fits = |text: &String| text.lines().all(|line| line.chars().count() <= WIDTH);
    (3..=columns.min(WIDTH / GAP.len())).rev().map(written).find(fits).unwrap_or_else(|| written(2))
}

fn table(data: &[f64], columns: usize, shown_rows: &[Option<usize>], most_columns: usize) -> String {
    let mut lines = vec![Vec::new(); shown_rows.len()];
    for column in ends(columns, most_columns) {
        let cell = |row: &Option<usize>| match (row, column) {
            (Some(row), Some(column)) => number(data[row * columns + column]),
            (Some(_), None) => "…".into(),
            // Fixed-width fonts lack “⋮”, which would then shift the columns.
            (None, Some(_)) => ":".into(),
            (None, None) => String::new(),
        };
        let cells: Vec<String> = shown_rows.iter().map(cell).collect();
        let width = cells.iter().map(|cell| cell.chars().count()).max().unwrap_or(0);
        for (line, cell) in lines.iter_mut().zip(cells) {
            line.push(format!("{cell:>width$}"));
        }
    }
    lines.iter().map(|cells| cells.join(GAP)).collect::<Vec<_>>().join("\n")
}
