//! Settings once they are checked, looked up by their declarations.

use super::Param;
use crate::input::{Checked, array::Array, number, table::Table};
use serde::{Deserialize, Serialize};
use serde_json::Value as Json;
use std::rc::Rc;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Value {
    Number(f64),
    Text(String),
    Array(Array),
    /// A percentage of the horizon.
    Share(f64),
    /// It travels to a worker apart from the other settings.
    #[serde(skip)]
    Table(Rc<Table>),
}

impl Value {
    /// As it stands in a link or an attribute.
    pub fn to_text(&self) -> String {
        match self {
            Self::Number(value) => number::exact(*value),
            Self::Text(text) => text.clone(),
            Self::Array(array) => array.to_json(),
            Self::Table(table) => table.text.clone(),
            Self::Share(percent) => format!("{}%", number::exact(*percent)),
        }
    }

    pub fn to_json(&self) -> String {
        match self {
            Self::Text(text) => Json::from(text.as_str()).to_string(),
            Self::Table(_) => Json::from(self.to_text()).to_string(),
            Self::Share(_) => format!("\"{}\"", self.to_text()),
            _ => self.to_text(),
        }
    }
}

/// Checked settings. They are shared between scenarios, since one may be a large matrix.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Values(Vec<(String, Rc<Value>)>);

impl Values {
    pub fn get(&self, param: &Param) -> Option<&Value> {
        self.0.iter().find(|(key, _)| key == param.key).map(|(_, value)| &**value)
    }

    /// Changes a value and keeps its place, or else adds it.
    pub fn set(&mut self, param: &Param, value: Value) {
        match self.0.iter_mut().find(|(key, _)| key == param.key) {
            Some((_, known)) => *known = value.into(),
            None => self.0.push((param.key.into(), value.into())),
        }
    }

    pub fn remove(&mut self, param: &Param) {
        self.0.retain(|(key, _)| key != param.key);
    }

    /// Whether both have the same value for a setting. A large array that they share is not gone through.
    pub fn agree(&self, other: &Self, param: &Param) -> bool {
        match (self.get(param), other.get(param)) {
            (Some(own), Some(other)) => std::ptr::eq(own, other) || own == other,
            (own, other) => own.is_none() && other.is_none(),
        }
    }

    /// Just these settings, in this order.
    pub fn only<'a>(&self, params: impl Iterator<Item = &'a Param>) -> Self {
        Self(params.filter_map(|param| self.0.iter().find(|(key, _)| key == param.key)).cloned().collect())
    }

    /// The setting's number, or all of its list.
    pub fn numbers(&self, param: &Param) -> &[f64] {
        match self.get(param) {
            Some(Value::Number(value)) => std::slice::from_ref(value),
            Some(Value::Array(array)) => &array.data,
            _ => &[],
        }
    }

    /// The number of a setting that has a default, or the first of its list.
    ///
    /// Panics if there is none, which no input can bring about: a scenario fills in every default.
    pub fn number(&self, param: &Param) -> f64 {
        self.optional_number(param).unwrap_or_else(|| panic!("“{}” is optional or not declared here", param.key))
    }

    pub fn optional_number(&self, param: &Param) -> Option<f64> {
        self.numbers(param).first().copied()
    }

    /// A setting of the kind `Steps`. A share is rounded to the nearest step.
    pub fn steps(&self, param: &Param, horizon: u64) -> Option<u64> {
        match self.get(param)? {
            Value::Share(percent) => Some((percent * horizon as f64 / 100.0).round() as u64),
            _ => self.optional_number(param).map(|steps| steps as u64),
        }
    }

    /// The setting's text or choice, or else its default, which is empty if it is optional.
    pub fn text(&self, param: &Param) -> &str {
        if let Some(Value::Text(text)) = self.get(param) { text } else { param.default }
    }

    pub fn table(&self, param: &Param) -> Option<&Rc<Table>> {
        if let Some(Value::Table(table)) = self.get(param) { Some(table) } else { None }
    }

    pub fn array(&self, param: &Param) -> Checked<&Array> {
        if let Some(Value::Array(array)) = self.get(param) { Ok(array) } else { Err(param.error("is missing")) }
    }
}
