//! The ways in which the settings change. Each goes to the editor, and then to the page and its address.

use super::{Lab, address::Address};
use crate::input::{Checked, InputError, param::Param};
use crate::model::Spec;
use crate::scenario::Entries;
use crate::scenario::editor::{Direction, Editor};
use crate::view::controls::{TABLE_VIEW, editor_view};
use crate::view::display::{VIEW, VIEWS_SHOWN};
use crate::view::{self, lesson};
use crate::web::dom::now;

impl Lab {
    /// Shows the element's own settings, under those of the URL if it is the whole page.
    pub fn start(&mut self, given: Checked<Entries>) {
        if self.is_page {
            self.address = Some(Address::new(given.clone().unwrap_or_default()));
            self.follow_address();
            given.err().into_iter().for_each(|error| self.refuse(error));
        } else {
            self.replace(given);
        }
        self.editor.forget_steps();
        self.show_fields();
    }

    /// Shows the entry that the browser has come to: as it was left, or else as its link says.
    pub fn follow_address(&mut self) {
        self.flush();
        let Some(address) = &mut self.address else { return };
        let saved = address.arrive();
        match saved.page.as_ref().ok_or_else(|| address.linked()) {
            Ok(sheet) => self.editor.reopen(sheet),
            Err(Ok(entries)) => self.editor.replace(entries),
            Err(Err(error)) => {
                self.editor.replace(address.built_in());
                self.editor.report(error);
            }
        }
        self.editor.recall(saved.kept);
        if saved.page.is_some() {
            address.write_soon(self.editor.state());
        } else {
            address.write_kept(self.editor.state());
        }
        self.changed();
    }

    /// The page is about to be reloaded or left.
    pub fn hurry(&mut self) {
        self.flush();
        self.address.iter().for_each(Address::hurry);
    }

    /// A key in a field. The text is safe from now on, but takes effect only when it is entered.
    pub fn type_text(&mut self, param: &Param, text: &str) {
        self.flush();
        self.editor.type_text(param.key, text, now());
        if let Some(address) = &mut self.address {
            address.write_typing(self.editor.state());
        }
        self.show_fields();
    }

    pub fn enter(&mut self) {
        if self.editor.enter() {
            self.edited();
        }
    }

    /// A drag makes many moves, and while one waits to be painted only the latest of the rest is kept.
    pub fn slide(&mut self, param: &'static Param, text: String) {
        self.moves.retain(|(waiting, _)| *waiting != param);
        self.moves.push((param, text));
        self.mark_busy();
        if self.pace.has_painted_change() {
            self.flush();
        }
    }

    pub fn flush(&mut self) {
        if !self.moves.is_empty() {
            self.moves.drain(..).for_each(|(param, text)| self.editor.slide(param.key, text));
            self.edited();
        }
    }

    /// A slider was let go, or a field was left.
    pub fn end_step(&mut self) {
        self.flush();
        self.enter();
        self.editor.end_step();
    }

    /// Changes that do not come from the settings' own fields.
    pub fn change(&mut self, changes: Entries) {
        self.edit(self.editor.changes_model(&changes), |editor| editor.change(changes));
    }

    pub fn set(&mut self, param: &Param, value: impl Into<serde_json::Value>) {
        self.change(vec![param.set_to(value)]);
    }

    /// A choice in a menu or of checkboxes. A model that is chosen so comes back as it was left.
    pub fn choose(&mut self, param: &Param, choice: String) {
        let changes = vec![param.set_to(choice)];
        match self.editor.other_model(&changes) {
            Some(spec) => self.choose_model(spec),
            None => self.change(changes),
        }
    }

    fn choose_model(&mut self, spec: &'static Spec) {
        let shows_editor = spec.is_editable() && self.editor.scenario().includes(&VIEWS_SHOWN, editor_view(spec));
        let is_on_table = view::chosen(self.editor.scenario()).id == TABLE_VIEW;
        self.edit(true, |editor| {
            editor.choose_model(spec);
            if shows_editor {
                editor.change(vec![VIEW.set_to(editor_view(spec))]);
            } else if is_on_table {
                editor.change(vec![VIEW.cleared()]);
            }
        });
    }

    pub fn go(&mut self, direction: Direction) {
        if self.editor.can_go(direction) {
            self.edit(false, |editor| editor.go(direction));
        }
    }

    /// Replaces all settings.
    pub fn replace(&mut self, entries: Checked<Entries>) {
        self.edit(false, |editor| match entries {
            Ok(entries) => editor.replace(lesson::expand(entries)),
            Err(error) => editor.report(error),
        });
    }

    /// Replaces all settings, in a way that the Back button undoes too.
    pub fn navigate(&mut self, entries: Entries) {
        self.edit(true, |editor| editor.replace(lesson::expand(entries)));
    }

    pub fn refuse(&mut self, error: InputError) {
        self.editor.report(error);
        self.show_settings();
    }

    /// With `is_navigation`, the Back button leads to the state before the change.
    pub fn edit(&mut self, is_navigation: bool, change: impl FnOnce(&mut Editor)) {
        self.flush();
        if is_navigation && let Some(address) = &mut self.address {
            address.leave_behind(self.editor.state());
        }
        change(&mut self.editor);
        self.edited();
    }

    fn edited(&mut self) {
        self.changed();
        if let Some(address) = &mut self.address {
            address.write_soon(self.editor.state());
        }
    }
}
