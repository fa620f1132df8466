//! Vectors, matrices and lists of matrices, from JSON values or from text as people paste it.

mod brackets;
mod table;

use super::number::{self, Expect};
use super::{check_size, plain};
use crate::math::Rows;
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
const LARGEST_ENTRY: f64 = 1e12;

/// Nested lists of cells not yet read as numbers.
enum Node<'a> {
    Number(f64),
    Cell(std::borrow::Cow<'a, str>),
    List(Vec<Node<'a>>),
}

/// Counts cells and lists as they are read, so that a huge paste stops early.
#[derive(Default)]
struct Tally(usize);

impl Tally {
    fn add(&mut self, cells: usize) -> Result<(), String> {
        self.0 += cells;
        if self.0 > 2 * MOST_CELLS {
            Err("has too many entries: the limits are 256 states and dimension 32".into())
        } else {
            Ok(())
        }
    }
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
        let text = without_comments(&plain(text))?;
        if !text.contains(['[', '{']) && !text.trim_start().starts_with('(') {
            return Self::from_node(&table::read(&text, may_be_vector)?);
        }
        let array = Self::from_node(&brackets::read(&text)?);
        array.or_else(|cause| {
            if may_be_vector { Self::from_node(&brackets::read(&text.replace('\n', " "))?) } else { Err(cause) }
        })
    }

    fn from_node(node: &Node) -> Result<Self, String> {
        let mut array = Self::default();
        let mut first = node;
        while let Node::List(items) = first {
            array.shape.push(items.len());
            first = items.first().ok_or("is empty")?;
        }
        if array.shape.len() > 3 {
            return Err("is nested more deeply than a list of matrices".into());
        }
        if array.shape.iter().any(|&length| length > LONGEST) {
            return Err("is too long: the limits are 256 states and dimension 32".into());
        }
        let expect = if has_decimal_comma(node) { Expect::DecimalComma } else { Expect::Any };
        array.fill(node, &mut Vec::new(), expect)?;
        if array.shape.is_empty() {
            array.shape.push(1);
        }
        Ok(array)
    }

    fn fill(&mut self, node: &Node, place: &mut Vec<usize>, expect: Expect) -> Result<(), String> {
        let value = match (node, self.shape.get(place.len()).copied()) {
            (Node::Number(value), None) => Ok(*value),
            (Node::Cell(text), None) if text.is_empty() => Err("the cell is empty".into()),
            (Node::Cell(text), None) => number::parse(text, expect),
            (Node::List(_), None) => Err("a list stands where a number should".into()),
            (Node::List(items), Some(length)) if items.len() == length => {
                for (index, item) in items.iter().enumerate() {
                    place.push(index);
                    self.fill(item, place, expect)?;
                    place.pop();
                }
                return Ok(());
            }
            (Node::List(items), Some(length)) => {
                Err(format!("its length is {}, but the first one's is {length}", items.len()))
            }
            (_, Some(_)) => Err("a number stands where a list should".into()),
        };
        let bounded = |value: f64| {
            if value.abs() <= LARGEST_ENTRY { Ok(value) } else { Err("entries may be at most 10¹² in size".into()) }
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

fn from_json<'a>(json: &'a Json, tally: &mut Tally) -> Result<Node<'a>, String> {
    tally.add(1)?;
    Ok(match json {
        Json::Array(items) => Node::List(items.iter().map(|item| from_json(item, tally)).collect::<Result<_, _>>()?),
        Json::String(text) => Node::Cell(text.into()),
        _ => json.as_f64().map_or_else(|| Node::Cell(json.to_string().into()), Node::Number),
    })
}

/// Whether some cell, such as `0,5`, can only be read with a decimal comma.
fn has_decimal_comma(node: &Node) -> bool {
    match node {
        Node::Number(_) => false,
        Node::Cell(text) => {
            let comma_is_last =
                text.rfind(',').is_some_and(|at| !text[at..].contains('.') && !text[..at].contains(','));
            comma_is_last && number::parse(text, Expect::Any).is_ok()
        }
        Node::List(items) => items.iter().any(has_decimal_comma),
    }
}

/// Drops Markdown fences and Python and MATLAB comments, and joins continued lines and spaced fractions.
fn without_comments(text: &str) -> Result<String, String> {
    let mut kept = String::new();
    for line in text.lines().filter(|line| !line.starts_with("```")) {
        let starts_comment = |&(at, mark): &(usize, &str)| {
            let after_number = line[..at].trim_end_matches(' ').ends_with(|c: char| c.is_ascii_digit());
            let ends_cell = line[at + 1..].trim_start_matches(' ').chars().next().is_none_or(|c| !c.is_alphabetic());
            let spreadsheet_error = ["DIV", "N/A", "NAME", "NULL", "NUM", "REF", "VALUE", "##"]
                .iter()
                .any(|error| line[at + 1..].starts_with(error));
            if mark == "%" { !(after_number && ends_cell) } else { !spreadsheet_error }
        };
        let line = &line[..line.match_indices(['#', '%']).find(starts_comment).map_or(line.len(), |(at, _)| at)];
        match line.trim_end().strip_suffix("...").filter(|front| !front.trim().is_empty()) {
            Some(continued) => kept.extend([continued, " "]),
            None => kept.extend([line, "\n"]),
        }
    }
    if kept.contains("...") || kept.contains('…') {
        return Err("has “...” in place of some entries; in NumPy, print it with .tolist() to get them all".into());
    }
    Ok(kept.replace(" / ", "/"))
}
