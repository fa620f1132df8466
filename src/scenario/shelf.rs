//! What the user wrote for each editable model when it last left the page, so that it is there when they come back.

use super::{Entries, draft::Draft, last_given, same_key};
use crate::model::Spec;

#[derive(Default)]
pub struct Shelf(Vec<(&'static str, Entries)>);

impl Shelf {
    pub fn holds(&self, model: &str) -> bool {
        self.0.iter().any(|(id, _)| *id == model)
    }

    /// Keeps the model's own settings, accepted or not, if the user gave any.
    pub fn put(&mut self, Draft { scenario, refused, .. }: &Draft) {
        let is_own = |key: &str| scenario.spec.params.iter().any(|param| same_key(param.key, key));
        let mut written = scenario.given_entries(is_own);
        written.extend(refused.iter().filter(|(key, _)| is_own(key)).cloned());
        if scenario.spec.is_editable() && !written.is_empty() {
            self.take(scenario.spec.id);
            self.0.push((scenario.spec.id, written));
        }
    }

    pub fn take(&mut self, model: &str) -> Entries {
        self.0.iter().position(|(id, _)| *id == model).map(|index| self.0.remove(index).1).unwrap_or_default()
    }

    /// Keeps the draft's model in place of its earlier version, and gives the changes that bring that one back.
    pub fn swap(&mut self, draft: &Draft) -> Entries {
        let Spec { id, params, .. } = draft.scenario.spec;
        let earlier = self.take(id);
        self.put(draft);
        let cleared = params.iter().filter(|param| last_given(&earlier, param.key).is_none());
        cleared.map(|param| (param.key.into(), serde_json::Value::Null)).chain(earlier.clone()).collect()
    }
}
