//! A draft as plain text, which is how it waits off the page and outlives a reload.

use crate::input::param::{Param, text_of};
use crate::model::{self, MODEL, Spec};
use crate::scenario::draft::{Draft, Typed};
use crate::scenario::{Display, Entries, Scenario, is_shared, last_given};
use serde_json::{Value as Json, json};

/// All that a draft holds for one setting.
#[derive(Clone, PartialEq)]
struct SheetLine {
    key: String,
    /// The value in use, if one was given.
    accepted: Option<String>,
    /// Text that was refused, or not yet entered.
    unapplied: Option<String>,
    /// Whether the field's text, which is the last of those two, is the user's own spelling.
    is_typed: bool,
}

impl SheetLine {
    fn text(&self) -> Option<&str> {
        self.unapplied.as_deref().or(self.accepted.as_deref())
    }
}

pub struct Sheet {
    pub spec: &'static Spec,
    /// It is a built-in model as “Edit a copy” wrote it out, and so no work of the user's.
    pub is_copy: bool,
    lines: Vec<SheetLine>,
}

impl Sheet {
    pub fn of(draft: &Draft, is_copy: bool) -> Self {
        let line = |param: &Param| {
            let key = param.key;
            let typed = draft.typed(key).map(|typed| typed.text.to_string());
            let refused = || last_given(&draft.refused, key).map(text_of);
            let value = || draft.scenario.given.get(param).map(|value| value.to_text());
            let is_typed = typed.is_some();
            if draft.is_applied(key) {
                SheetLine { key: key.into(), accepted: typed.or_else(value), unapplied: None, is_typed }
            } else {
                SheetLine { key: key.into(), accepted: value(), unapplied: typed.or_else(refused), is_typed }
            }
        };
        let lines = draft.scenario.params().map(line).filter(|line| line.text().is_some());
        Self { spec: draft.scenario.spec, is_copy, lines: lines.collect() }
    }

    /// A model with its defaults.
    pub fn blank(spec: &'static Spec) -> Self {
        Self { spec, is_copy: false, lines: Vec::new() }
    }

    /// The draft again. `defaults` is any scenario with nothing given.
    pub fn open(&self, defaults: &Scenario) -> Draft {
        let entries = |text: fn(&SheetLine) -> Option<&str>| -> Entries {
            self.lines.iter().filter_map(|line| Some((line.key.clone(), text(line)?.into()))).collect()
        };
        let mut draft = Draft::new(defaults.clone());
        draft.change(entries(|line| line.accepted.as_deref()));
        for line in self.lines.iter().filter(|line| line.is_typed) {
            if let (Some(param), Some(text)) = (draft.scenario.param(&line.key), line.text()) {
                draft.typed.push(Typed { param, text: text.into(), is_entered: true });
            }
        }
        draft.apply(entries(|line| line.unapplied.as_deref()));
        draft
    }

    /// This sheet's experiment, with the settings of `page` that belong to no one model.
    pub fn placed_in(&self, page: &Self, defaults: &Scenario) -> Self {
        let is_shared = |line: &&SheetLine| is_shared(defaults.display, &line.key);
        let model =
            SheetLine { key: MODEL.key.into(), accepted: Some(self.spec.id.into()), unapplied: None, is_typed: false };
        let own = self.lines.iter().filter(|line| !is_shared(line) && line.key != model.key);
        let lines = [&model].into_iter().chain(own).chain(page.lines.iter().filter(is_shared));
        Self { lines: lines.cloned().collect(), ..*self }
    }

    /// Whether it holds anything that the model's defaults would not bring back.
    pub fn has_experiment(&self, display: Display) -> bool {
        self.lines.iter().any(|line| line.key != MODEL.key && !is_shared(display, &line.key))
    }

    /// Whether it has matrices or formulas that are neither the example's nor a mere copy.
    pub fn is_own_work(&self) -> bool {
        !self.is_copy && !self.written().is_empty()
    }

    /// The matrices and formulas that were given, by key.
    pub fn written(&self) -> Vec<(&'static str, &str)> {
        let params = self.spec.params.iter().filter(|param| param.is_written());
        params.filter_map(|param| Some((param.key, self.line(param.key)?.text()?))).collect()
    }

    pub fn has_model_of(&self, other: &Self) -> bool {
        self.spec.id == other.spec.id
            && self.spec.params.iter().all(|param| self.line(param.key) == other.line(param.key))
    }

    fn line(&self, key: &str) -> Option<&SheetLine> {
        self.lines.iter().find(|line| line.key == key)
    }

    pub fn bytes(&self) -> usize {
        self.lines.iter().flat_map(|line| [&line.accepted, &line.unapplied]).flatten().map(String::len).sum()
    }

    pub fn to_json(&self) -> Json {
        let line = |line: &SheetLine| json!([line.key, line.accepted, line.unapplied, line.is_typed]);
        json!({"model": self.spec.id, "copy": self.is_copy, "lines": self.lines.iter().map(line).collect::<Json>()})
    }

    pub fn from_json(json: &Json) -> Option<Self> {
        let line = |json: &Json| {
            Some(SheetLine {
                key: json[0].as_str()?.into(),
                accepted: json[1].as_str().map(String::from),
                unapplied: json[2].as_str().map(String::from),
                is_typed: json[3].as_bool()?,
            })
        };
        Some(Self {
            spec: model::spec(json["model"].as_str()?)?,
            is_copy: json["copy"].as_bool()?,
            lines: json["lines"].as_array()?.iter().map(line).collect::<Option<_>>()?,
        })
    }
}
