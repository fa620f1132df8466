//! What a setting's field shows: its text, its hint, and the numbers as they were read.

use super::draft::{Draft, MOST_SHOWN_BYTES};
use super::{last_given, reading::Reading};
use crate::input::array::Array;
use crate::input::number::{count, exact};
use crate::input::param::{Kind, Param, Value, text_of};

/// A field with more numbers than this takes the browser seconds to lay out.
const MOST_SHOWN: usize = 20_000;

/// In bytes: more than the widest field shows.
const LONGEST_HINTED_LINE: usize = 200;

impl Draft {
    /// Whether the accepted value is too large to be written out in its field.
    pub fn is_withheld(&self, param: &Param) -> bool {
        let values = &self.scenario.values;
        values.numbers(param).len() > MOST_SHOWN || values.table(param).is_some_and(|table| is_long(&table.text))
    }

    /// All the text that a table's field stands for, which is the example's if none was given.
    fn table_text(&self, param: &Param) -> &str {
        let typed = self.typed(param.key).map(|typed| &*typed.text);
        let refused = || last_given(&self.refused, param.key)?.as_str();
        let in_use = || Some(self.scenario.model.table_fit()?.table.text.as_str());
        typed.or_else(refused).or_else(in_use).unwrap_or_default()
    }

    fn is_left_empty(&self, param: &Param) -> bool {
        param.default.is_empty() && self.scenario.given.get(param).is_none()
    }

    /// Whether the field's text is the value in use.
    pub fn is_applied(&self, key: &str) -> bool {
        last_given(&self.refused, key).is_none() && self.typed(key).is_none_or(|typed| typed.is_entered)
    }

    /// The text of the setting's field: as it was typed or refused, or else the value written out.
    pub fn text(&self, param: &Param) -> String {
        if matches!(param.kind, Kind::Table) {
            return Some(self.table_text(param)).filter(|text| !is_long(text)).unwrap_or_default().into();
        }
        if let Some(typed) = self.typed(param.key) {
            return typed.text.to_string();
        }
        if let Some(json) = last_given(&self.refused, param.key) {
            return text_of(json);
        }
        if self.is_left_empty(param) || self.is_withheld(param) { String::new() } else { self.value_text(param) }
    }

    /// What a menu shows. A choice that the other settings do not allow yet stays chosen, as typed text stays.
    pub fn choice(&self, param: &Param) -> String {
        let refused = last_given(&self.refused, param.key).and_then(|json| param.read(json).ok());
        refused.map_or_else(|| self.scenario.values.text(param).into(), |value| value.to_text())
    }

    /// What the field says while it is empty, so that no value is in use unseen.
    pub fn hint(&self, param: &Param) -> String {
        match self.scenario.values.get(param) {
            Some(Value::Array(array)) if self.is_withheld(param) => format!(
                "{} numbers: too many to show. Paste others here, or save the model as a file to read it.",
                array.size()
            ),
            _ if matches!(param.kind, Kind::Table) && is_long(self.table_text(param)) => {
                let opening = self.table_text(param).split(['\n', '\r']).filter(|line| !line.is_empty()).take(4);
                let opening = opening.map(|line| &line[..line.floor_char_boundary(LONGEST_HINTED_LINE)]);
                format!("Too long to edit here. It begins:\n{}", opening.collect::<Vec<_>>().join("\n"))
            }
            _ if matches!(param.kind, Kind::Table) => "Drop or paste a table. Until then the example is in use.".into(),
            None if matches!(param.kind, Kind::Point) => match self.scenario.model.start() {
                Some(start) if start.iter().all(|&value| value == start[0]) => format!("all {}", exact(start[0])),
                Some(start) => Array::vector(start).to_table(),
                None => "θ*".into(),
            },
            None if matches!(param.kind, Kind::Number(_) | Kind::Steps) => "none".into(),
            _ if self.is_left_empty(param) => self.value_text(param),
            _ => String::new(),
        }
    }

    /// The value in use, written for editing.
    pub fn value_text(&self, param: &Param) -> String {
        match (self.scenario.values.get(param), param.kind) {
            (Some(Value::Number(value)), Kind::Number(range)) if range.whole => count(*value),
            (Some(Value::Number(value)), _) => exact(*value),
            (Some(Value::Array(array)), _) => array.to_table(),
            (value, _) => value.map(Value::to_text).unwrap_or_default(),
        }
    }

    /// The numbers in the field's own text, whether or not they fit its neighbours'.
    pub fn reading(&self, param: &Param) -> Option<Reading> {
        if matches!(param.kind, Kind::Table) {
            return self.table().map(|table| {
                Reading::of_table(&table, self.scenario.given.get(param).is_none() && self.is_applied(param.key))
            });
        }
        if !param.is_written() {
            return None;
        }
        let refused = last_given(&self.refused, param.key).map(|json| param.read(json));
        let value = match &refused {
            Some(read) => read.as_ref().ok()?,
            None => self.scenario.values.get(param)?,
        };
        match value {
            Value::Array(array) => Some(Reading::of(array)),
            Value::Text(word) if matches!(param.kind, Kind::MatrixOr(_)) => Some(Reading::of_word(word)),
            Value::Text(text) if matches!(param.kind, Kind::FormulaMatrix) => {
                numeric_table(text).as_ref().map(Reading::of)
            }
            _ => None,
        }
    }
}

fn is_long(table: &str) -> bool {
    table.len() > MOST_SHOWN_BYTES
}

/// A transition matrix that may hold formulas, if it holds only numbers.
fn numeric_table(text: &str) -> Option<Array> {
    let has_formulas = text.contains('θ') || text.contains("theta");
    // A row of formulas can pass for a header, which leaves the rest not square.
    let is_square = |table: &Array| table.data.len() == table.shape[0].pow(2);
    Array::read(&text.into(), false).ok().filter(|table| !has_formulas && is_square(table))
}
