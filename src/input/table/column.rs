//! A column of a table: its numbers, or what keeps it from having any.

use super::cell::{self, Cell, Numeral};
use super::names;
use crate::input::array::LARGEST_ENTRY;

pub struct Column {
    pub name: String,
    /// One for each row. A blank cell is NaN.
    pub values: Vec<f64>,
    pub content: Content,
    /// How many cells are blank.
    pub blanks: usize,
    /// The least and the greatest value.
    pub range: [f64; 2],
}

pub enum Content {
    Numbers,
    /// Two words and no number. The values are 0 and 1, in alphabetical order.
    TwoWords([String; 2]),
    Text {
        /// How many cells are words.
        words: usize,
        first: Example,
    },
    /// Numbers that cannot be relied on. `why` goes on from the example, and says what to do.
    Doubtful {
        example: Example,
        why: &'static str,
    },
}

/// A cell to show in a message.
#[derive(Clone)]
pub struct Example {
    pub row: usize,
    pub text: String,
}

impl Column {
    /// Whether it goes 0, 1, 2, … or 1, 2, 3, …
    pub fn counts_rows(&self) -> bool {
        let counts_from = |first: usize| self.values.iter().zip(first..).all(|(&value, row)| value == row as f64);
        matches!(self.content, Content::Numbers) && (counts_from(0) || counts_from(1))
    }
}

/// The least and the greatest of the values that are not NaN.
pub fn range(values: &[f64]) -> [f64; 2] {
    let widen = |[low, high]: [f64; 2], &value: &f64| {
        [if value < low { value } else { low }, if value > high { value } else { high }]
    };
    values.iter().fold([f64::INFINITY, f64::NEG_INFINITY], widen)
}

const TWO_MARKS: &str = "has a decimal comma, where other cells have a point; use one of them throughout";
const EITHER_MARK: &str = "could have a decimal mark or a thousands separator. Save the table without thousands \
                           separators, or give one cell of the column a further decimal";
const OTHER_UNIT: &str = "is not in the unit of the cells above it; use one unit throughout";
const TOO_LARGE: &str = "is beyond the limit of 10³⁰; give the column in larger units";

/// Takes in a column's cells. Which mark is the decimal one is known only at the end.
#[derive(Default)]
pub struct ColumnReader {
    /// With a decimal point wherever that is possible. A word is its index in `words`.
    values: Vec<f64>,
    /// The rows that would read otherwise with a decimal comma, and how.
    otherwise: Vec<(usize, f64)>,
    first_twofold: Option<Example>,
    needs_point: bool,
    needs_comma: Option<Example>,
    /// That of the first number that is not zero, once there is one.
    unit: Option<Option<char>>,
    doubt: Option<Content>,
    number_count: usize,
    word_count: usize,
    /// The first three that differ, which is enough to tell whether there are two.
    words: Vec<Example>,
}

impl ColumnReader {
    pub fn add(&mut self, text: &str) {
        let value = match cell::read(text) {
            Cell::Blank => f64::NAN,
            Cell::Number(numeral) => self.take_number(numeral, text),
            Cell::Word => self.take_word(text),
        };
        self.values.push(value);
    }

    fn take_number(&mut self, numeral: Numeral, text: &str) -> f64 {
        let row = self.values.len();
        let example = || Example { row, text: text.into() };
        match (numeral.with_point, numeral.with_comma) {
            (_, None) => self.needs_point = true,
            (None, _) => _ = self.needs_comma.get_or_insert_with(example),
            (Some(with_point), Some(with_comma)) if with_point != with_comma => {
                self.otherwise.push((row, with_comma));
                self.first_twofold.get_or_insert_with(example);
            }
            _ => {}
        }
        let value = numeral.with_point.or(numeral.with_comma).unwrap_or_default();
        if value.abs() > LARGEST_ENTRY {
            self.doubt.get_or_insert_with(|| Content::Doubtful { example: example(), why: TOO_LARGE });
        }
        if value != 0.0 && *self.unit.get_or_insert(numeral.unit) != numeral.unit {
            self.doubt.get_or_insert_with(|| Content::Doubtful { example: example(), why: OTHER_UNIT });
        }
        self.number_count += 1;
        value
    }

    fn take_word(&mut self, text: &str) -> f64 {
        self.word_count += 1;
        let known = self.words.iter().position(|word| word.text.eq_ignore_ascii_case(text));
        let index = known.unwrap_or(self.words.len());
        if known.is_none() && index < 3 {
            self.words.push(Example { row: self.values.len(), text: text.into() });
        }
        index as f64
    }

    /// `usual_mark` is the decimal mark of the table as a whole, if it has one.
    fn finish(mut self, usual_mark: Option<char>) -> Column {
        let content = match &self.words[..] {
            [] => self.settle_mark(usual_mark).err().or(self.doubt).unwrap_or(Content::Numbers),
            [first, second] if self.number_count == 0 => {
                let mut words = [first, second].map(|word| names::tidy(&word.text));
                if words[0].to_ascii_lowercase() > words[1].to_ascii_lowercase() {
                    words.reverse();
                    self.values.iter_mut().for_each(|value| *value = 1.0 - *value);
                }
                Content::TwoWords(words)
            }
            [first, ..] => Content::Text { words: self.word_count, first: first.clone() },
        };
        self.values.shrink_to_fit();
        let blanks = self.values.len() - self.number_count - self.word_count;
        Column { name: String::new(), blanks, range: range(&self.values), values: self.values, content }
    }

    fn settle_mark(&mut self, usual_mark: Option<char>) -> Result<(), Content> {
        let mark = match (self.needs_point, self.needs_comma.take()) {
            (true, Some(example)) => return Err(Content::Doubtful { example, why: TWO_MARKS }),
            (true, None) => Some('.'),
            (false, Some(_)) => Some(','),
            (false, None) => usual_mark,
        };
        match (mark, self.first_twofold.take()) {
            (None, Some(example)) => return Err(Content::Doubtful { example, why: EITHER_MARK }),
            (Some(','), _) => self.otherwise.iter().for_each(|&(row, value)| self.values[row] = value),
            _ => {}
        }
        Ok(())
    }
}

/// The columns, as yet without names. One that leaves its decimal mark open takes that of the others.
pub fn finish(readers: Vec<ColumnReader>, delimiter: u8) -> Vec<Column> {
    let any = |test: fn(&ColumnReader) -> bool| readers.iter().any(|reader| reader.word_count == 0 && test(reader));
    let has_comma = any(|reader| reader.first_twofold.as_ref().is_some_and(|cell| cell.text.contains(',')));
    let usual_mark = match (any(|reader| reader.needs_point), any(|reader| reader.needs_comma.is_some())) {
        (true, false) => Some('.'),
        (false, true) => Some(','),
        // Semicolons are what a spreadsheet saves where 1.500 is fifteen hundred.
        (false, false) if !has_comma && delimiter != b';' => Some('.'),
        _ => None,
    };
    readers.into_iter().map(|reader| reader.finish(usual_mark)).collect()
}
