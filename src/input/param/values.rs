//! Settings once they are checked, looked up by their declarations.

use super::Param;
use crate::input::{Checked, InputError, array::Array, number};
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
}

impl Value {
    /// As it stands in a link or an attribute.
    pub fn to_text(&self) -> String {
        match self {
            Self::Number(value) => number::exact(*value),
            Self::Text(text) => text.clone(),
            Self::Array(array) => array.to_json(),
            Self::Share(percent) => format!("{}%", number::exact(*percent)),
        }
    }

    pub fn to_json(&self) -> String {
        match self {
            Self::Text(text) => Json::from(text.as_str()).to_string(),
            Self::Share(_) => format!("\"{}\"", self.to_text()),
            _ => self.to_text(),
        }
    }
}

/// Checked settings by key.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Values(pub Vec<(String, Rc<Value>)>);

impl Values {
    pub fn get(&self, key: impl AsRef<str>) -> Option<&Value> {
        self.0.iter().find(|(known, _)| known == key.as_ref()).map(|(_, value)| &**value)
    }

    pub fn set(&mut self, key: impl AsRef<str>, value: impl Into<Rc<Value>>) {
        let key = key.as_ref();
        self.remove(key);
        self.0.push((key.into(), value.into()));
    }

    pub fn remove(&mut self, key: impl AsRef<str>) {
        self.0.retain(|(known, _)| known != key.as_ref());
    }

    /// Whether both have the same value under `key`. A large array that they share is not gone through.
    pub fn agree(&self, other: &Self, key: impl AsRef<str>) -> bool {
        let key = key.as_ref();
        match (self.get(key), other.get(key)) {
            (Some(own), Some(other)) => std::ptr::eq(own, other) || own == other,
            (own, other) => own.is_none() && other.is_none(),
        }
    }

    /// Just these settings, in this order.
    pub fn only<'a>(&self, params: impl Iterator<Item = &'a Param>) -> Self {
        Self(params.filter_map(|param| self.0.iter().find(|(key, _)| key == param.key)).cloned().collect())
    }

    /// Changes a value and keeps its place, or else adds it.
    pub fn replace(&mut self, key: &str, value: Value) {
        match self.0.iter_mut().find(|(known, _)| known == key) {
            Some((_, known)) => *known = value.into(),
            None => self.set(key, value),
        }
    }

    /// The number under `key`, or all of a list.
    pub fn numbers(&self, key: impl AsRef<str>) -> &[f64] {
        match self.get(key.as_ref()) {
            Some(Value::Number(value)) => std::slice::from_ref(value),
            Some(Value::Array(array)) => &array.data,
            _ => &[],
        }
    }

    /// The number of a setting that has a default, or the first of its list.
    ///
    /// Panics if there is none, which no input can bring about: a scenario fills in every default.
    pub fn number(&self, key: impl AsRef<str>) -> f64 {
        let absent = || panic!("“{}” is optional or not declared here", key.as_ref());
        self.numbers(&key).first().copied().unwrap_or_else(absent)
    }

    pub fn optional_number(&self, param: &Param) -> Option<f64> {
        self.numbers(param).first().copied()
    }

    /// A setting of the kind `Steps`. A share is rounded to the nearest step.
    pub fn steps(&self, param: &Param, horizon: u64) -> Option<u64> {
        match self.get(param.key)? {
            Value::Share(percent) => Some((percent * horizon as f64 / 100.0).round() as u64),
            _ => self.optional_number(param).map(|steps| steps as u64),
        }
    }

    /// Empty if there is none.
    pub fn text(&self, key: impl AsRef<str>) -> &str {
        if let Some(Value::Text(text)) = self.get(key.as_ref()) { text } else { "" }
    }

    pub fn array(&self, key: impl AsRef<str>) -> Checked<&Array> {
        let key = key.as_ref();
        if let Some(Value::Array(array)) = self.get(key) { Ok(array) } else { Err(InputError::new(key, "is missing")) }
    }
}

impl AsRef<str> for Param {
    fn as_ref(&self) -> &str {
        self.key
    }
}
