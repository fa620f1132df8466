//! One element's state, and how the page follows its settings.

mod actions;
pub mod address;
mod entry;
pub mod events;
pub mod files;
mod frame;
mod player;
mod settings;
mod tables;

use crate::input::param::Param;
use crate::planner::results::Results;
use crate::scenario::{Entries, Scenario, editor::Editor};
use crate::view::display::{DISPLAY, LESSON, PARTS, TIME, TOGGLE, VIEW, VIEWS_SHOWN, part};
use crate::view::{self, Page, lesson};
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

/// Where this copy of the app came from, and its source.
pub struct Origin {
    pub address: String,
    pub script: JsValue,
}

/// What the lab asks of its element, which owns the timers, tasks and observers.
pub enum Request {
    /// A frame whenever this changes its size.
    Observe(El),
    /// A call of `Lab::enter` once the typing pauses.
    EnterAfterPause,
    /// A call of `files::open` with this file's text.
    Read(web_sys::File),
}

pub struct Lab {
    pub host: El,
    origin: Origin,
    editor: Editor,
    /// Moves of sliders that wait for the next frame.
    moves: Vec<(&'static Param, String)>,
    /// The mouse is down on a button, or a key on a slider.
    is_pressing: bool,
    is_page: bool,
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
    pub requests: Vec<Request>,
}

/// The settings that only say where the user is looking.
const VIEWPOINT: [&Param; 4] = [&VIEW, &VIEWS_SHOWN, &TOGGLE, &TIME];

fn defaults() -> Scenario {
    Scenario::new(&Entries::new(), DISPLAY).unwrap_or_else(|_| wasm_bindgen::throw_str("the defaults are valid"))
}

impl Lab {
    pub fn new(host: El, origin: Origin, is_page: bool) -> Self {
        let controls = Controls::new();
        let panels = Panels::new();
        let tooltip = Tooltip::new();
        let dialog = Dialog::new();
        Self {
            host,
            origin,
            editor: Editor::new(defaults(), &VIEWPOINT),
            moves: Vec::new(),
            is_pressing: false,
            is_page,
            address: None,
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
            requests: Vec::new(),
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
        self.pace.restart(view::render(self.editor.scenario(), &self.results).is_some());
        self.mark_busy();
        self.outbox.push(("change", self.settings()));
        self.show_settings();
    }

    fn show_settings(&mut self) {
        self.show_fields();
        let draft = self.editor.draft();
        let scenario = &draft.scenario;
        self.shell.show_scenario(scenario, &self.controls.homeless_messages(draft));
        self.shell.show_lesson(self.lesson.as_ref(), scenario.includes(&PARTS, part::HEADER));
        for error in &draft.errors {
            let detail = [("key", error.key.as_str().into()), ("message", error.to_string().into())];
            self.outbox.push(("invalid", object(&detail)));
        }
    }

    fn show_fields(&mut self) {
        self.controls.sync(&self.editor);
        self.shell.tools.sync(&self.editor);
    }

    fn follow_lesson(&mut self) {
        let source = self.editor.scenario().values.text(&LESSON);
        if self.lesson.as_ref().is_none_or(|progress| progress.source != source) {
            self.lesson = None;
            match lesson::Lesson::of(self.editor.scenario()) {
                Some(Ok(lesson)) => self.lesson = Some(Progress { source: source.into(), lesson, prediction: None }),
                Some(Err(error)) => self.editor.withdraw(error),
                None => {}
            }
        }
    }

    /// The given settings, as an object.
    pub fn settings(&self) -> JsValue {
        objects::scenario(self.editor.scenario())
    }

    pub fn plots(&self) -> JsValue {
        list(&mut self.panels.plots.iter().map(|panel| objects::plot(&panel.plot)))
    }
}
