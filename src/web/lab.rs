//! One element's state, and the frame loop that keeps the page in step with its settings and results.

use super::address::Address;
use super::controls::Controls;
use super::dialog::Dialog;
use super::dom::{El, media_matches, now, window};
use super::export::Export;
use super::lessons::Progress;
use super::panel::Look;
use super::panels::Panels;
use super::share::Share;
use super::shell::Shell;
use super::tooltip::Tooltip;
use super::{objects, pool};
use crate::input::{Checked, InputError};
use crate::plot::palette::{DARK, LIGHT};
use crate::scenario::{Entries, Scenario, draft::Draft, file, same_key};
use crate::view::results::Results;
use crate::view::{self, Page, display::DISPLAY, lesson};
use std::rc::Rc;
use wasm_bindgen::JsValue;

/// After a change, the page waits this many milliseconds for the quick layers before it fades the old ones.
const GRACE: f64 = 60.0;
/// The milliseconds between redraws while the slow layers stream in.
const STREAM: f64 = 70.0;
/// The milliseconds that playing the paths takes.
const PLAYING: f64 = 9000.0;

pub struct Lab {
    pub host: El,
    pub draft: Draft,
    pub results: Results,
    pub page: Page,
    /// Present if the element is the whole page.
    pub address: Option<Address>,
    pub shell: Shell,
    pub controls: Controls,
    pub panels: Panels,
    pub tooltip: Tooltip,
    pub dialog: Dialog,
    pub share: Option<Share>,
    pub export: Option<Export>,
    pub lesson: Option<Progress>,
    /// When playing began, as if it had begun at time 0.
    pub playing: Option<f64>,
    /// Changes that wait for the next frame.
    waiting: Entries,
    /// What was written for each editable model when it last left the page.
    shelf: Vec<(&'static str, Entries)>,
    /// Results have arrived, or settings changed, since the plots were last made.
    pub dirty: bool,
    changed_at: f64,
    painted_at: f64,
    announced: bool,
    /// The view has had its theory, and so has asked for the rest.
    has_asked: bool,
    is_hidden: bool,
    /// Events for the host, sent once the lab is no longer borrowed.
    pub outbox: Vec<(&'static str, JsValue)>,
}

fn defaults() -> Scenario {
    Scenario::new(&Entries::new(), DISPLAY).unwrap_or_else(|_| wasm_bindgen::throw_str("the defaults are valid"))
}

impl Lab {
    pub fn new(host: El, is_page: bool) -> Self {
        let (controls, panels, tooltip, dialog) = (Controls::new(), Panels::new(), Tooltip::new(), Dialog::new());
        let shell = Shell::new(is_page, &controls, &panels.root);
        shell.root.flag("data-window", is_page && !super::address::is_framed());
        shell.root.find(".body").inspect(|body| body.add(&tooltip.root));
        shell.root.add(&dialog.root);
        Self {
            host,
            draft: Draft::new(defaults()),
            results: Results::new(|urgency| Rc::new(pool::Lane { urgency, workers: pool::size(), patient: false })),
            page: Page::default(),
            address: is_page.then(Address::default),
            shell,
            controls,
            panels,
            tooltip,
            dialog,
            share: None,
            export: None,
            lesson: None,
            playing: None,
            waiting: Entries::new(),
            shelf: Vec::new(),
            dirty: true,
            changed_at: 0.0,
            painted_at: 0.0,
            announced: false,
            has_asked: false,
            is_hidden: true,
            outbox: Vec::new(),
        }
    }

    /// A change from a control. A drag makes many, and only the latest is applied.
    pub fn queue(&mut self, key: &str, text: String) {
        self.waiting.retain(|(waiting, _)| waiting != key);
        self.waiting.push((key.into(), text.into()));
        self.host.set("data-state", "busy");
    }

    /// Changes that do not come from the settings' own fields.
    pub fn change(&mut self, changes: Entries) {
        self.flush();
        changes.iter().for_each(|(key, _)| self.controls.widget(key).into_iter().for_each(|widget| widget.forget()));
        self.apply(changes);
    }

    pub fn flush(&mut self) {
        if !self.waiting.is_empty() {
            let waiting = std::mem::take(&mut self.waiting);
            self.apply(waiting);
        }
    }

    /// Replaces all settings. The URL is left as it is, since they may have come from there.
    pub fn replace(&mut self, entries: Checked<Entries>) {
        self.shelve();
        self.waiting.clear();
        self.controls.forget();
        self.draft = Draft::new(defaults());
        match entries {
            Ok(entries) => self.draft.change(lesson::expand(entries)),
            Err(error) => self.draft.errors.push(error),
        }
        self.address.iter_mut().for_each(Address::cancel);
        self.changed();
    }

    /// Replaces all settings, in a way that the Back button undoes.
    pub fn navigate(&mut self, entries: Entries) {
        self.flush();
        self.address.iter_mut().for_each(|address| address.keep(&self.draft.scenario));
        self.replace(Ok(entries));
        self.address.iter_mut().for_each(|address| address.write_soon(&self.draft.scenario));
    }

    pub fn refuse(&mut self, error: InputError) {
        self.draft.errors.push(error);
        self.changed();
    }

    fn apply(&mut self, mut changes: Entries) {
        let model = changes
            .iter()
            .find(|(key, _)| same_key(key, "model"))
            .and_then(|(_, json)| json.as_str().map(String::from));
        if let Some(model) = model.filter(|model| model != self.draft.scenario.spec.id) {
            self.shelve();
            self.controls.forget();
            self.address.iter_mut().for_each(|address| address.keep(&self.draft.scenario));
            // A model that is chosen by name comes back as it was left. Otherwise that version waits to be restored.
            if changes.len() == 1 {
                changes.extend(self.unshelve(&model));
            }
        }
        self.draft.change(changes);
        self.address.iter_mut().for_each(|address| address.write_soon(&self.draft.scenario));
        self.changed();
    }

    /// Keeps what the user wrote for the current model, so that it is there when they come back to it.
    fn shelve(&mut self) {
        let Draft { scenario, refused, .. } = &self.draft;
        if scenario.spec.is_editable() {
            let is_own = |key: &str| scenario.spec.params.iter().any(|param| same_key(param.key, key));
            let mut kept = scenario.given_entries(is_own);
            kept.extend(refused.iter().filter(|(key, _)| is_own(key)).cloned());
            self.shelf.retain(|(id, _)| *id != scenario.spec.id || kept.is_empty());
            self.shelf.extend((!kept.is_empty()).then_some((scenario.spec.id, kept)));
        }
    }

    fn unshelve(&mut self, model: &str) -> Entries {
        self.shelf.iter().position(|(id, _)| *id == model).map(|index| self.shelf.remove(index).1).unwrap_or_default()
    }

    /// Swaps the model on show with its version on the shelf.
    pub fn restore(&mut self) {
        let spec = self.draft.scenario.spec;
        let earlier = self.unshelve(spec.id);
        self.shelve();
        let cleared = spec.params.iter().filter(|param| earlier.iter().all(|(key, _)| !same_key(key, param.key)));
        self.change(cleared.map(|param| (param.key.into(), serde_json::Value::Null)).chain(earlier.clone()).collect());
    }

    /// Shows the new settings, and starts on their results.
    pub fn changed(&mut self) {
        self.follow_lesson();
        let messages = self.controls.sync(&self.draft);
        let scenario = &self.draft.scenario;
        self.shell.show_scenario(scenario, &messages);
        self.controls.restore.show(self.shelf.iter().any(|(id, _)| *id == scenario.spec.id));
        self.results.restart();
        self.has_asked = view::render(scenario, &self.results).is_some();
        (self.dirty, self.announced, self.changed_at) = (true, false, now());
        self.host.set("data-state", "busy");
        self.outbox.push(("change", self.settings()));
        for InputError { key, cause } in &self.draft.errors {
            self.outbox.push((
                "invalid",
                objects::object(&[("key", key.into()), ("message", format!("{key}: {cause}").into())]),
            ));
        }
    }

    /// Lets the queries proceed, and says whether any did.
    pub fn poll(&mut self, context: &mut std::task::Context) -> bool {
        let proceeded = !self.is_hidden && self.results.poll(context);
        if proceeded && !self.has_asked {
            self.has_asked = view::render(&self.draft.scenario, &self.results).is_some();
            self.results.poll(context);
        }
        self.dirty |= proceeded;
        proceeded
    }

    fn follow_lesson(&mut self) {
        let scenario = &self.draft.scenario;
        let source = scenario.values.text("lesson");
        if self.lesson.as_ref().is_none_or(|progress| progress.source != source) {
            let read = lesson::Lesson::of(scenario).and_then(|read| {
                read.map_err(|error| self.draft.errors.extend((!self.draft.errors.contains(&error)).then_some(error)))
                    .ok()
            });
            self.lesson = read.map(|lesson| Progress { source: source.into(), lesson, prediction: None });
        }
        self.shell.lesson.show(self.lesson.is_some());
        self.shell.root.flag("data-predicting", self.lesson.as_ref().is_some_and(Progress::is_predicting));
        self.lesson.iter().for_each(|progress| progress.show(&self.shell.lesson, scenario.includes("parts", "header")));
    }

    /// The given settings, as an object.
    pub fn settings(&self) -> JsValue {
        js_sys::JSON::parse(&file::write(&self.draft.scenario)).unwrap_or_default()
    }

    pub fn plots(&self) -> JsValue {
        objects::list(&mut self.panels.plots.iter().map(|panel| objects::plot(&panel.plot)))
    }

    fn look(&self) -> Look {
        let (theme, root) = (self.draft.scenario.values.text("theme"), &self.shell.root);
        let is_dark = theme == "dark" || theme == "auto" && media_matches("(prefers-color-scheme: dark)");
        root.flag("data-dark", is_dark);
        let scale = root.0.get_bounding_client_rect().width() / f64::from(root.html().offset_width());
        let density = window().device_pixel_ratio() * ((scale * 20.0).round() / 20.0).clamp(1.0, 4.0);
        Look {
            palette: if is_dark { &DARK } else { &LIGHT },
            density,
            animated: !media_matches("(prefers-reduced-motion: reduce)"),
        }
    }

    /// Draws what has arrived, then takes up the next change. Says whether another frame is needed.
    pub fn frame(&mut self) -> bool {
        self.is_hidden = self.shell.root.0.client_width() == 0;
        if self.is_hidden {
            return false;
        }
        let (time, status) = (now(), self.results.status());
        let may_proceed = !status.immediate || time - self.changed_at > GRACE;
        let repaint = self.dirty
            && may_proceed
            && (self.painted_at < self.changed_at || !status.busy || time - self.painted_at > STREAM);
        if repaint {
            self.dirty = false;
            match view::render(&self.draft.scenario, &self.results) {
                Some(page) => {
                    self.panels.show(&page, [view::chosen(&self.draft.scenario).id, self.draft.scenario.spec.id]);
                    self.shell.show_page(&page);
                    (self.page, self.painted_at) = (page, time);
                }
                None => self.panels.outdate(),
            }
        }
        let status = self.results.status();
        self.shell.show_status(
            status,
            self.draft.scenario.horizon(),
            !self.draft.refused.is_empty() && self.shell.root.find(".banner p").is_none(),
        );
        let moving = self.panels.draw(self.look(), repaint);
        if repaint {
            self.outbox.push(("draw", JsValue::NULL));
        }
        if !(self.dirty || status.busy || moving || self.announced) && self.waiting.is_empty() {
            self.announced = !status.paused;
            self.host.set("data-state", if status.paused { "paused" } else { "done" });
            self.outbox.extend(
                self.announced
                    .then(|| ("result", objects::object(&[("scenario", self.settings()), ("plots", self.plots())]))),
            );
        }
        self.share.iter().for_each(Share::refresh);
        self.address.iter_mut().for_each(|address| address.report_height(self.shell.root.html().offset_height()));
        self.play(time);
        if may_proceed {
            self.flush();
        }
        self.dirty || moving || !self.waiting.is_empty()
    }

    fn play(&mut self, time: f64) {
        let button = self.shell.root.find("#play");
        if let Some(share) = self.playing.filter(|_| button.is_some()).map(|start| ((time - start) / PLAYING).min(1.0))
        {
            self.queue("time", format!("{share:.3}"));
            self.playing.take_if(|_| share == 1.0);
        }
        self.playing.take_if(|_| button.is_none());
        button.inspect(|button| button.set_text(if self.playing.is_some() { "Pause" } else { "Play" }));
    }

    pub fn toggle_playing(&mut self) {
        let start = now() - PLAYING * (self.draft.scenario.values.number("time") % 1.0);
        self.playing = self.playing.xor(Some(start));
    }
}
