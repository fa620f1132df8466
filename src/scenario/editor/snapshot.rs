//! Everything that the user has put in, at one moment: the draft on the page, and the models that have left it.

use super::Sheet;
use crate::model::Source;
use crate::scenario::{draft::Draft, migration::CURRENT};
use serde_json::{Value as Json, json};
use std::rc::Rc;

/// Each model keeps its latest sheet. Earlier ones are kept up to this number, and this size in all.
const MOST_EARLIER: usize = 20;
const MOST_EARLIER_BYTES: usize = 16 << 20;

/// A built model holds its numbers about this many times over: as given, as bytes, and in its own tables.
const MODEL_COPIES: usize = 6;

/// Cheap to clone.
#[derive(Clone)]
pub struct Snapshot {
    pub draft: Rc<Draft>,
    /// The draft is an untouched copy of a built-in model.
    pub(super) is_copy: bool,
    /// The oldest comes first.
    pub(super) kept: Vec<Rc<Sheet>>,
}

/// How much of a state is written down.
#[derive(Clone, Copy)]
pub enum Extent {
    Whole,
    /// For when the whole is too large to store.
    Page,
    /// For when a link says what is on the page.
    Kept,
}

/// A state as it was written down.
#[derive(Default)]
pub struct Saved {
    pub page: Option<Sheet>,
    pub kept: Vec<Sheet>,
}

impl Saved {
    /// What cannot be read is left out, as is a state in another version, where the same text may mean something else.
    pub fn read(text: &str) -> Self {
        let json: Json = serde_json::from_str(text).unwrap_or_default();
        if json["version"] != CURRENT {
            return Self::default();
        }
        let kept = json["kept"].as_array().into_iter().flatten().filter_map(Sheet::from_json);
        Self { page: Sheet::from_json(&json["page"]), kept: kept.collect() }
    }
}

impl Snapshot {
    pub fn write(&self, extent: Extent) -> String {
        let page = if matches!(extent, Extent::Kept) { Json::Null } else { self.sheet().to_json() };
        let kept = if matches!(extent, Extent::Page) { &[] } else { &self.kept[..] };
        let mut json = json!({"version": CURRENT});
        json["page"] = page;
        json["kept"] = kept.iter().map(|sheet| sheet.to_json()).collect();
        json.to_string()
    }

    pub(super) fn sheet(&self) -> Sheet {
        Sheet::of(&self.draft, self.is_copy)
    }

    pub(super) fn draft_mut(&mut self) -> &mut Draft {
        Rc::make_mut(&mut self.draft)
    }

    /// Keeps the draft, which is about to leave the page. The user's own work is never displaced by another sheet.
    pub(super) fn put_away(&mut self) -> Rc<Sheet> {
        let sheet = Rc::new(self.sheet());
        let is_same_kind = |kept: &Rc<Sheet>| kept.spec.id == sheet.spec.id;
        self.kept.retain(|kept| !is_same_kind(kept) || kept.is_own_work() && !kept.has_model_of(&sheet));
        let gives_way = sheet.is_copy && self.kept.iter().any(is_same_kind);
        if !gives_way && sheet.has_experiment(self.draft.scenario.display) {
            self.kept.push(sheet.clone());
        }
        self.trim();
        sheet
    }

    /// Forgets the oldest of the earlier sheets.
    fn trim(&mut self) {
        let mut models = Vec::new();
        let mut earlier_count = 0;
        let mut earlier_bytes = 0;
        self.kept.reverse();
        self.kept.retain(|sheet| {
            if !models.contains(&sheet.spec.id) {
                models.push(sheet.spec.id);
                return true;
            }
            earlier_count += 1;
            earlier_bytes += sheet.bytes();
            earlier_count <= MOST_EARLIER && earlier_bytes <= MOST_EARLIER_BYTES
        });
        self.kept.reverse();
    }

    /// Roughly the memory that this state holds and `other` does not.
    pub(super) fn bytes_beyond(&self, other: &Self) -> usize {
        let model = model_bytes_beyond(&self.draft.scenario.source, &other.draft.scenario.source);
        let own_sheets = self.kept.iter().filter(|own| !other.kept.iter().any(|sheet| Rc::ptr_eq(own, sheet)));
        model + self.draft.text_beyond(&other.draft) + own_sheets.map(|sheet| sheet.bytes()).sum::<usize>()
    }
}

fn model_bytes_beyond(own: &Source, other: &Source) -> usize {
    if Rc::ptr_eq(&own.settings, &other.settings) {
        return 0;
    }
    // Each model has its own copy of a table's numbers. The table itself, with its text, may be shared.
    let of_table = own.table.as_ref().map_or(0, |table| {
        let numbers = size_of::<f64>() * table.rows() * table.columns.len();
        numbers + if own.table == other.table { 0 } else { numbers + table.text.len() }
    });
    MODEL_COPIES * own.settings.len() + of_table
}
