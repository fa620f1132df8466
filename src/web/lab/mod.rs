//! One element's state, and the ways in which its settings change.

mod actions;
pub mod address;
pub mod events;
mod files;
mod frame;
mod player;

use crate::input::{Checked, InputError};
use crate::scenario::{Entries, Scenario, draft::Draft, last_given, shelf::Shelf};
use crate::view::{self, Page, display::DISPLAY, lesson, results::Results};
use crate::web::dialog::{Dialog, export::Export, share::Share};
use crate::web::dom::El;
use crate::web::page::{controls::Controls, lessons::Progress, panels::Panels, shell::Shell, tooltip::Tooltip};
use crate::web::values::{list, object};
use crate::web::{pool, script::objects};
use address::Address;
use frame::Pace;
use player::Player;
use std::rc::Rc;
use wasm_bindgen::JsValue;

pub struct Lab {
    pub host: El,
    draft: Draft,
    /// Changes that wait for the next frame.
    waiting: Entries,
    shelf: Shelf,
    /// Present if the element is the whole page.
    address: Option<Address>,
    results: Results,
    page: Page,
    pace: Pace,
    player: Player,
    pub shell: Shell,
    controls: Controls,
    pub panels: Panels,
    tooltip: Tooltip,
    dialog: Dialog,
    share: Option<Share>,
    export: Option<Export>,
    lesson: Option<Progress>,
    /// Events for the host, sent once the lab is no longer borrowed.
    pub outbox: Vec<(&'static str, JsValue)>,
}

fn defaults() -> Draft {
    let scenario = Scenario::new(&Entries::new(), DISPLAY);
    Draft::new(scenario.unwrap_or_else(|_| wasm_bindgen::throw_str("the defaults are valid")))
}

impl Lab {
    pub fn new(host: El, is_page: bool) -> Self {
        let (controls, panels, tooltip, dialog) = (Controls::new(), Panels::new(), Tooltip::new(), Dialog::new());
        Self {
            host,
            draft: defaults(),
            waiting: Entries::new(),
            shelf: Shelf::default(),
            address: is_page.then(Address::default),
            results: Results::new(|urgency| Rc::new(pool::Lane { urgency, workers: pool::size(), patient: false })),
            page: Page::default(),
            pace: Pace::default(),
            player: Player::default(),
            shell: Shell::new(is_page, &controls, &panels.root, &tooltip.root, &dialog.root),
            controls,
            panels,
            tooltip,
            dialog,
            share: None,
            export: None,
            lesson: None,
            outbox: Vec::new(),
        }
    }

    /// Shows the element's own settings, under those of the URL if it is the whole page.
    pub fn start(&mut self, given: Checked<Entries>) {
        match (&mut self.address, given) {
            (Some(address), Ok(given)) => {
                address.built_in = given;
                self.follow_address();
            }
            (_, given) => self.replace(given),
        }
    }

    pub fn follow_address(&mut self) {
        if let Some(address) = &self.address {
            self.replace(address.read());
        }
    }

    /// A change from a control. A drag makes many, and while one waits to be painted only the latest of the rest is kept.
    fn queue(&mut self, key: &str, text: String) {
        self.waiting.retain(|(waiting, _)| waiting != key);
        self.waiting.push((key.into(), text.into()));
        self.mark_busy();
        if self.pace.has_painted_change() {
            self.flush();
        }
    }

    fn flush(&mut self) {
        if !self.waiting.is_empty() {
            let waiting = std::mem::take(&mut self.waiting);
            self.apply(waiting);
        }
    }

    /// Changes that do not come from the settings' own fields.
    pub fn change(&mut self, changes: Entries) {
        self.flush();
        for (key, _) in &changes {
            if let Some(widget) = self.controls.widget(key) {
                widget.forget();
            }
        }
        self.apply(changes);
    }

    fn set(&mut self, key: &str, value: impl Into<serde_json::Value>) {
        self.change(vec![(key.into(), value.into())]);
    }

    fn apply(&mut self, mut changes: Entries) {
        let model = last_given(&changes, "model").and_then(|json| json.as_str());
        if let Some(model) = model.filter(|model| *model != self.draft.scenario.spec.id).map(String::from) {
            self.shelf.put(&self.draft);
            self.controls.forget();
            self.keep_in_history();
            // A model that is chosen by name comes back as it was left. Otherwise that version waits to be restored.
            if changes.len() == 1 {
                changes.extend(self.shelf.take(&model));
            }
        }
        self.draft.change(changes);
        self.write_address();
        self.changed();
    }

    /// Replaces all settings. The URL is left as it is, since they may have come from there.
    pub fn replace(&mut self, entries: Checked<Entries>) {
        self.shelf.put(&self.draft);
        self.waiting.clear();
        self.controls.forget();
        self.draft = defaults();
        match entries {
            Ok(entries) => self.draft.change(lesson::expand(entries)),
            Err(error) => self.draft.errors.push(error),
        }
        if let Some(address) = &mut self.address {
            address.cancel();
        }
        self.changed();
    }

    /// Replaces all settings, in a way that the Back button undoes.
    pub fn navigate(&mut self, entries: Entries) {
        self.flush();
        self.keep_in_history();
        self.replace(Ok(entries));
        self.write_address();
    }

    pub fn refuse(&mut self, error: InputError) {
        self.draft.report(error);
        self.show_settings();
    }

    fn keep_in_history(&mut self) {
        if let Some(address) = &mut self.address {
            address.keep(&self.draft.scenario);
        }
    }

    fn write_address(&mut self) {
        if let Some(address) = &mut self.address {
            address.write_soon(&self.draft.scenario);
        }
    }

    fn mark_busy(&self) {
        self.host.set("data-state", "busy");
    }

    /// Shows the new settings, and starts on their results.
    fn changed(&mut self) {
        self.follow_lesson();
        self.results.restart();
        // Rendering is how a view asks for its results. The page is painted once the quick ones are in.
        self.pace.restart(view::render(&self.draft.scenario, &self.results).is_some());
        self.mark_busy();
        self.outbox.push(("change", self.settings()));
        self.show_settings();
    }

    fn show_settings(&mut self) {
        let (messages, scenario) = (self.controls.sync(&self.draft), &self.draft.scenario);
        self.shell.show_scenario(scenario, &messages);
        self.shell.show_lesson(self.lesson.as_ref(), scenario.includes("parts", "header"));
        self.controls.restore.show(self.shelf.holds(scenario.spec.id));
        for error in &self.draft.errors {
            let detail = [("key", error.key.as_str().into()), ("message", error.to_string().into())];
            self.outbox.push(("invalid", object(&detail)));
        }
    }

    fn follow_lesson(&mut self) {
        let source = self.draft.scenario.values.text("lesson");
        if self.lesson.as_ref().is_none_or(|progress| progress.source != source) {
            self.lesson = None;
            match lesson::Lesson::of(&self.draft.scenario) {
                Some(Ok(lesson)) => self.lesson = Some(Progress { source: source.into(), lesson, prediction: None }),
                Some(Err(error)) => self.draft.withdraw(error),
                None => {}
            }
        }
    }

    /// The given settings, as an object.
    pub fn settings(&self) -> JsValue {
        objects::scenario(&self.draft.scenario)
    }

    pub fn plots(&self) -> JsValue {
        list(&mut self.panels.plots.iter().map(|panel| objects::plot(&panel.plot)))
    }
}
