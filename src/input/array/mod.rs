//! Vectors, matrices and lists of matrices, from JSON values or from text as people paste it.
//!
//! Text is first made `clean`, and cut into matrices at its `captions`. Each is then read from `brackets`, or as a
//! `table`, whose `blocks` lose their `labels` and are joined.

mod blocks;
mod brackets;
mod captions;
mod cell;
mod clean;
mod labels;
mod latex;
mod table;

use super::check_size;
use super::number::{self, Expect};
use crate::math::{Rows, significant};
use serde::{Deserialize, Serialize};
use serde_json::Value as Json;

/// Numbers by rows, with the size of each axis, outermost first.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Array {
    pub shape: Vec<usize>,
    pub data: Vec<f64>,
}

/// No axis of a model within the limits is longer: 256 stacked matrices of 32 rows.
const LONGEST: usize = 8192;
/// Nor has any model more entries than 256 matrices of 32×32.
const MOST_CELLS: usize = 1 << 18;
/// Entries beyond this could overflow in products that the true recursion never forms.
pub(super) const LARGEST_ENTRY: f64 = 1e30;

const TOO_MANY: &str = "has too many entries: the limits are 256 states and dimension 32";
const TOO_LONG: &str = "is too long: the limits are 256 states and dimension 32";
const TOO_DEEP: &str = "is nested more deeply than a list of matrices";

/// Nested lists of cells not yet read as numbers.
enum Nested<'a> {
    Number(f64),
    Cell(std::borrow::Cow<'a, str>),
    List(Vec<Nested<'a>>),
}

/// Counts cells and lists as they are read, so that a huge paste stops early.
#[derive(Default)]
struct Tally(usize);

impl Tally {
    fn add(&mut self, cells: usize) -> Result<(), String> {
        self.0 += cells;
        if self.0 > 2 * MOST_CELLS { Err(TOO_MANY.into()) } else { Ok(()) }
    }
}

/// Refuses a huge paste in one quick pass, before the many that reading it takes.
fn check_count(text: &str) -> Result<(), String> {
    /// Decimal commas, indices and labels may each look like one more number for each cell.
    const MOST_NUMBERS: usize = 4 * MOST_CELLS;
    let starts_number = |pair: &&[u8]| matches!(pair, [b' ' | b'\t' | b'\n' | b',' | b';', b'0'..=b'9']);
    if text.as_bytes().windows(2).filter(starts_number).count() > MOST_NUMBERS { Err(TOO_MANY.into()) } else { Ok(()) }
}

impl Array {
    pub fn vector(data: Vec<f64>) -> Self {
        Self { shape: vec![data.len()], data }
    }

    pub fn matrix(rows: &Rows) -> Self {
        Self { shape: vec![rows.len(), rows[0].len()], data: rows.concat() }
    }

    /// `may_be_vector` admits a single list that runs over several lines, as NumPy prints a long one.
    pub fn read(json: &Json, may_be_vector: bool) -> Result<Self, String> {
        let Json::String(text) = json else { return Self::from_node(&from_json(json, &mut Tally::default())?) };
        check_size(text.len())?;
        check_count(text)?;
        captions::read(&clean::cleaned(text)?, may_be_vector)
    }

    fn from_node(node: &Nested) -> Result<Self, String> {
        let mut array = Self::default();
        let mut first = node;
        while let Nested::List(items) = first {
            array.shape.push(items.len());
            first = items.first().ok_or("is empty")?;
        }
        if array.shape.len() > 3 {
            return Err(TOO_DEEP.into());
        }
        if array.shape.iter().any(|&length| length > LONGEST) {
            return Err(TOO_LONG.into());
        }
        let expect = if has_decimal_comma(node) { Expect::DecimalComma } else { Expect::Any };
        array.fill(node, &mut Vec::new(), expect)?;
        if array.shape.is_empty() {
            array.shape.push(1);
        }
        Ok(array)
    }

    fn fill(&mut self, node: &Nested, place: &mut Vec<usize>, expect: Expect) -> Result<(), String> {
        let value = match (node, self.shape.get(place.len()).copied()) {
            (Nested::Number(value), None) => Ok(*value),
            (Nested::Cell(text), None) if text.is_empty() => Err("the cell is empty".into()),
            (Nested::Cell(text), None) if text.eq_ignore_ascii_case("true") => Ok(1.0),
            (Nested::Cell(text), None) if text.eq_ignore_ascii_case("false") => Ok(0.0),
            (Nested::Cell(text), None) => number::parse(text, expect),
            (Nested::List(_), None) => Err("a list stands where a number should".into()),
            (Nested::List(items), Some(length)) if items.len() == length => {
                for (index, item) in items.iter().enumerate() {
                    place.push(index);
                    self.fill(item, place, expect)?;
                    place.pop();
                }
                return Ok(());
            }
            (Nested::List(items), Some(length)) => {
                Err(format!("its length is {}, but the first one's is {length}", items.len()))
            }
            (_, Some(_)) => Err("a number stands where a list should".into()),
        };
        self.data.push(value.and_then(bounded).map_err(|cause: String| {
            let axes: &[&str] =
                if self.shape.len() < 2 { &["entry"] } else { &["matrix", "row", "column"][3 - self.shape.len()..] };
            let named: Vec<_> =
                axes.iter().zip(place.iter()).map(|(axis, index)| format!("{axis} {}", index + 1)).collect();
            if named.is_empty() { cause } else { format!("{}: {cause}", named.join(", ")) }
        })?);
        Ok(())
    }

    /// A list of arrays of one shape, or the only one.
    fn stacked(mut arrays: Vec<Self>) -> Result<Self, String> {
        match arrays.len() {
            0 => Err(table::NO_NUMBERS.into()),
            1 => Ok(arrays.remove(0)),
            _ if arrays[0].shape.len() > 2 => Err(TOO_DEEP.into()),
            count if count > LONGEST => Err(TOO_LONG.into()),
            count => Ok(Self {
                shape: [&[count], &arrays[0].shape[..]].concat(),
                data: arrays.into_iter().flat_map(|array| array.data).collect(),
            }),
        }
    }

    fn width(&self) -> usize {
        self.shape[self.shape.len() - 1]
    }

    /// With the columns of `right` after its own.
    fn beside(&self, right: &Self) -> Result<Self, String> {
        let outer = &self.shape[..self.shape.len() - 1];
        let width = self.width() + right.width();
        if outer != &right.shape[..right.shape.len() - 1] {
            return Err(format!("has another number of rows from column {} on", self.width() + 1));
        }
        if width > LONGEST || self.data.len() > MOST_CELLS {
            return Err(TOO_LONG.into());
        }
        let rows = self.data.chunks(self.width()).zip(right.data.chunks(right.width()));
        let data = rows.flat_map(|(own, more)| own.iter().chain(more)).copied().collect();
        Ok(Self { shape: [outer, &[width]].concat(), data })
    }

    /// A power of ten only moves the point, so the product keeps the digits that were printed.
    fn times(self, factor: f64) -> Result<Self, String> {
        let moves_point = factor != 1.0 && format!("{factor:e}").starts_with("1e");
        self.mapped(|value| if moves_point { significant(value * factor, 15) } else { value * factor })
    }

    fn divided_by(self, divisor: f64) -> Result<Self, String> {
        self.mapped(|value| value / divisor)
    }

    fn mapped(self, change: impl Fn(f64) -> f64) -> Result<Self, String> {
        let data = self.data.into_iter().map(|value| bounded(change(value))).collect::<Result<_, _>>()?;
        Ok(Self { data, ..self })
    }

    /// The entries, if they form one row or one column.
    pub fn as_vector(&self) -> Option<&[f64]> {
        (self.shape.iter().filter(|&&length| length > 1).count() <= 1).then_some(&self.data)
    }

    /// The entries cut into `count` rows, if that respects the shape.
    pub fn rows(&self, count: usize) -> Option<Rows> {
        let fits = self.shape[0] == count || self.as_vector().is_some_and(|data| data.len() == count || count == 1);
        let flat = self.shape.len() < 3 || self.shape[1..].contains(&1);
        (fits && flat).then(|| self.data.chunks(self.data.len() / count).map(<[f64]>::to_vec).collect())
    }

    /// Such as `3×2`.
    pub fn size(&self) -> String {
        let lengths: Vec<_> = self.shape.iter().map(usize::to_string).collect();
        if lengths.len() == 1 { format!("a list of {}", lengths[0]) } else { lengths.join("×") }
    }

    /// As JSON.
    pub fn to_json(&self) -> String {
        let cells = self.data.iter().map(|&value| number::exact(value)).collect();
        let bracket = |items: Vec<String>, &length: &usize| {
            items.chunks(length).map(|row| format!("[{}]", row.join(","))).collect()
        };
        self.shape.iter().rev().fold(cells, bracket).concat()
    }

    /// For editing: a line for each row, and a blank line between matrices.
    pub fn to_table(&self) -> String {
        let cells = self.data.iter().map(|&value| number::exact(value)).collect();
        let join = |items: Vec<String>, (&length, mark): (&usize, &str)| {
            items.chunks(length).map(|row| row.join(mark)).collect()
        };
        self.shape.iter().rev().zip(["  ", "\n", "\n\n"]).fold(cells, join).concat()
    }
}

fn bounded(value: f64) -> Result<f64, String> {
    if value.abs() <= LARGEST_ENTRY { Ok(value) } else { Err("entries may be at most 10³⁰ in size".into()) }
}

fn from_json<'a>(json: &'a Json, tally: &mut Tally) -> Result<Nested<'a>, String> {
    tally.add(1)?;
    Ok(match json {
        Json::Array(items) => Nested::List(items.iter().map(|item| from_json(item, tally)).collect::<Result<_, _>>()?),
        Json::String(text) => Nested::Cell(text.into()),
        _ => json.as_f64().map_or_else(|| Nested::Cell(json.to_string().into()), Nested::Number),
    })
}

/// Whether some cell, such as `0,5`, can only be read with a decimal comma.
fn has_decimal_comma(node: &Nested) -> bool {
    match node {
        Nested::Number(_) => false,
        Nested::Cell(text) => {
            let comma_is_last =
                text.rfind(',').is_some_and(|at| !text[at..].contains('.') && !text[..at].contains(','));
            comma_is_last && number::parse(text, Expect::Any).is_ok()
        }
        Nested::List(items) => items.iter().any(has_decimal_comma),
    }
}
