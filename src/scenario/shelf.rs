//! What the user wrote for each editable model when it last left the page, so that it is there when they come back.

use super::{Entries, draft::Draft, last_given, same_key};
use crate::model::{Source, Spec};

#[derive(Default)]
pub struct Shelf {
    models: Vec<(&'static str, Entries)>,
    /// The latest copy of a built-in model, as it was made. It is no work of the user's, so it displaces none.
    pub copy: Option<Source>,
}

impl Shelf {
    pub fn holds(&self, model: &str) -> bool {
        self.models.iter().any(|(id, _)| *id == model)
    }

    /// Keeps the model's own settings, accepted or not, if the user gave any.
    pub fn put(&mut self, Draft { scenario, refused, .. }: &Draft) {
        let is_own = |key: &str| scenario.spec.params.iter().any(|param| same_key(param.key, key));
        let mut written = scenario.given_entries(is_own);
        written.extend(refused.iter().filter(|(key, _)| is_own(key)).cloned());
        let is_mere_copy = self.copy.as_ref() == Some(&scenario.source) && refused.is_empty();
        if scenario.spec.is_editable() && !written.is_empty() && !(is_mere_copy && self.holds(scenario.spec.id)) {
            self.take(scenario.spec.id);
            self.models.push((scenario.spec.id, written));
        }
    }

    pub fn take(&mut self, model: &str) -> Entries {
        self.models.iter().position(|(id, _)| *id == model).map(|index| self.models.remove(index).1).unwrap_or_default()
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
