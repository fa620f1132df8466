//! The one owner of what the user has put in. Every change passes through here, and can be undone.

mod history;
mod sheet;
mod snapshot;

pub use history::Direction;
pub use sheet::Sheet;
pub use snapshot::{Extent, Saved, Snapshot};

use super::{Entries, Scenario, draft::Draft};
use crate::input::{InputError, param::Param};
use crate::model::{MODEL, Spec};
use history::{Cause, History};
use std::rc::Rc;

pub struct Editor {
    state: Snapshot,
    history: History,
    defaults: Scenario,
    /// The settings that only say where the user is looking. Changing them is no step, and Undo leaves them alone.
    viewpoint: &'static [&'static Param],
}

impl Editor {
    /// `defaults` is the scenario with nothing given.
    pub fn new(defaults: Scenario, viewpoint: &'static [&'static Param]) -> Self {
        let state = Snapshot { draft: Draft::new(defaults.clone()).into(), is_copy: false, kept: Vec::new() };
        Self { state, history: History::default(), defaults, viewpoint }
    }

    pub fn state(&self) -> &Snapshot {
        &self.state
    }

    pub fn draft(&self) -> &Rc<Draft> {
        &self.state.draft
    }

    pub fn scenario(&self) -> &Scenario {
        &self.state.draft.scenario
    }

    /// Notes what a field holds after a key at the time `now`, in milliseconds. It takes effect when it is entered.
    pub fn type_text(&mut self, key: &str, text: &str, now: f64) {
        if let Some(param) = self.scenario().param(key) {
            self.step(Cause::Typing(param.key, now), |state| state.draft_mut().type_text(param, text));
        }
    }

    /// Applies the text that was being typed, as part of the same step. Says whether there was any.
    pub fn enter(&mut self) -> bool {
        let is_typing = self.draft().is_typing();
        if is_typing {
            self.state.draft_mut().enter();
        }
        is_typing
    }

    /// One move of a slider. The moves up to `end_step` are one step.
    pub fn slide(&mut self, key: &'static str, text: String) {
        self.step(Cause::Sliding(key), |state| state.draft_mut().change(vec![(key.into(), text.into())]));
    }

    /// The slider was let go, or the field was left.
    pub fn end_step(&mut self) {
        self.history.end_step();
    }

    /// Changes some settings. If the model is among them, the one on the page is kept.
    pub fn change(&mut self, changes: Entries) {
        if !self.changes_model(&changes) {
            return self.step(Cause::Change, |state| state.draft_mut().change(changes));
        }
        self.leave(|state, _| state.draft_mut().change(changes));
    }

    /// Like `change`, for changes that the app has made up. Such a model is no work of the user's until they edit it.
    pub fn accept_offer(&mut self, changes: Entries) {
        let is_copy = self.changes_model(&changes);
        self.change(changes);
        self.state.is_copy |= is_copy;
    }

    pub fn changes_model(&self, changes: &Entries) -> bool {
        self.other_model(changes).is_some()
    }

    /// The model that the changes choose, unless it is the one on the page.
    pub fn other_model(&self, changes: &Entries) -> Option<&'static Spec> {
        self.scenario().spec_after(changes).ok().filter(|spec| spec.id != self.scenario().spec.id)
    }

    /// Changes the layout of the page, so that Undo brings back the present view too.
    pub fn rearrange(&mut self, changes: Entries) {
        self.step(Cause::Replacement, |state| state.draft_mut().change(changes));
    }

    /// Turns to a model as it was left, or with its defaults.
    pub fn choose_model(&mut self, spec: &'static Spec) {
        if spec.id == self.scenario().spec.id {
            return self.change(vec![MODEL.set_to(spec.id)]);
        }
        let latest = self.state.kept.iter().rfind(|sheet| sheet.spec.id == spec.id);
        self.bring_back(&latest.cloned().unwrap_or_else(|| Sheet::blank(spec).into()));
    }

    /// The user's own models of the kind on the page that something else has taken the place of, the latest first.
    pub fn earlier(&self) -> impl Iterator<Item = &Rc<Sheet>> {
        self.state.kept.iter().rev().filter(|sheet| sheet.spec.id == self.scenario().spec.id && sheet.is_own_work())
    }

    /// Puts a kept sheet on the page, and keeps the one that was there.
    pub fn bring_back(&mut self, sheet: &Rc<Sheet>) {
        let defaults = self.defaults.clone();
        self.leave(|state, left| {
            state.kept.retain(|kept| !Rc::ptr_eq(kept, sheet));
            state.draft = sheet.placed_in(left, &defaults).open(&defaults).into();
        });
        self.state.is_copy = sheet.is_copy;
    }

    /// Replaces all settings, as a file, a link, a lesson or a reset does.
    pub fn replace(&mut self, entries: Entries) {
        let mut draft = Draft::new(self.defaults.clone());
        draft.change(entries);
        self.leave(|state, _| state.draft = draft.into());
    }

    /// Replaces all settings by a page that was written down, as Back or a reload does.
    pub fn reopen(&mut self, sheet: &Sheet) {
        let draft = sheet.open(&self.defaults);
        self.leave(|state, _| state.draft = draft.into());
        self.state.is_copy = sheet.is_copy;
    }

    /// Takes in the sheets that were kept before a reload, for the models of which it has none.
    pub fn recall(&mut self, mut sheets: Vec<Sheet>) {
        let page = self.state.sheet();
        let is_news = |sheet: &Sheet| {
            let mut known = self.state.kept.iter().filter(|kept| kept.spec.id == sheet.spec.id);
            !sheet.has_model_of(&page) && known.all(|kept| sheet.is_own_work() && !kept.is_own_work())
        };
        sheets.retain(is_news);
        self.state.kept.splice(..0, sheets.into_iter().map(Rc::new));
    }

    /// Makes the present the beginning, with nothing to undo.
    pub fn forget_steps(&mut self) {
        self.history = History::default();
    }

    /// See [`Draft::dismiss`].
    pub fn dismiss(&mut self, is_on_show: impl Fn(&str) -> bool) {
        self.step(Cause::Change, |state| state.draft_mut().dismiss(is_on_show));
    }

    pub fn report(&mut self, error: InputError) {
        self.state.draft_mut().report(error);
    }

    pub fn withdraw(&mut self, error: InputError) {
        self.state.draft_mut().withdraw(error);
    }

    pub fn can_go(&self, direction: Direction) -> bool {
        self.history.can_go(direction)
    }

    /// Undoes or redoes a step, if there is one.
    pub fn go(&mut self, direction: Direction) {
        self.enter();
        let Some(step) = self.history.go(direction, &self.state) else { return };
        let left = std::mem::replace(&mut self.state, step.state).draft;
        self.enter();
        if step.cause != Cause::Replacement {
            let given = &left.scenario.given;
            let moved = self.viewpoint.iter().filter(|&&param| !given.agree(&self.scenario().given, param));
            let setting = |&param: &&Param| param.set_to(given.get(param).map(|value| value.to_text()));
            let changes: Entries = moved.map(setting).collect();
            if !changes.is_empty() {
                self.state.draft_mut().change(changes);
            }
        }
    }

    /// A step in which the draft leaves the page. `arrive` puts another there, given the sheet of the one that left.
    fn leave(&mut self, arrive: impl FnOnce(&mut Snapshot, &Sheet)) {
        self.enter();
        self.step(Cause::Replacement, |state| {
            let left = state.put_away();
            arrive(state, &left);
            if !state.kept.iter().any(|kept| kept.spec.id == state.draft.scenario.spec.id) {
                return;
            }
            // What is on the page is no earlier version of itself.
            let arrived = state.sheet();
            state.kept.retain(|kept| !kept.has_model_of(&arrived));
        });
    }

    fn step(&mut self, cause: Cause, change: impl FnOnce(&mut Snapshot)) {
        let before = self.state.clone();
        change(&mut self.state);
        let is_unchanged = |param| self.viewpoint.contains(&param) || self.draft().agrees(&before.draft, param);
        if !self.scenario().params().all(is_unchanged) {
            self.state.is_copy = false;
            self.history.record(before, &self.state, cause);
        }
    }
}
