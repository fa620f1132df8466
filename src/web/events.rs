//! What the user's clicks, keys and pointer do. Every listener sits on the app's root, so rebuilt parts need none.

use super::dialog::{copy, download_text};
use super::dom::El;
use super::element::Mount;
use super::export::Export;
use super::lab::Lab;
use super::lessons::open_list;
use super::share::Share;
use crate::input::{Checked, InputError, check_size, excerpt};
use crate::scenario::{Entries, file};
use crate::view::{self, display::DISPLAY, lesson::Lesson};
use gloo_timers::callback::Timeout;
use serde_json::Value as Json;
use std::rc::Rc;
use wasm_bindgen::JsCast;
use web_sys::{Event, HtmlInputElement, KeyboardEvent, MouseEvent};

pub const EVENTS: [&str; 10] = [
    "click",
    "input",
    "change",
    "keydown",
    "pointermove",
    "pointerover",
    "pointerleave",
    "focusin",
    "focusout",
    "close",
];

/// The milliseconds after the last key before a model is checked.
const TYPING: u32 = 200;

pub fn handle(mount: &Rc<Mount>, lab: &mut Lab, event: &Event) -> Option<()> {
    let (target, kind) = (El(event.target()?.dyn_into().ok()?), event.type_());
    let on_stage = target.closest(".stage").is_some();
    let client =
        || event.dyn_ref::<MouseEvent>().map(|mouse| (f64::from(mouse.client_x()), f64::from(mouse.client_y())));
    match kind.as_str() {
        "pointerover" | "focusin" => lab.tooltip.follow(&target, &lab.shell.root),
        "pointermove" if on_stage => lab.panels.around(&target)?.point(client()),
        // A finger leaves as soon as it lifts; its read-out stays until the focus moves on.
        "pointerleave" | "focusout"
            if target.0.matches(".stage").ok()? && (kind == "focusout" || target.0.matches(":not(:focus)").ok()?) =>
        {
            lab.panels.around(&target)?.point(None)
        }
        "pointerleave" if target == lab.shell.root => lab.tooltip.hide(),
        "focusout" => lab.tooltip.hide(),
        "click" if on_stage => {
            lab.panels.around(&target)?.point(client());
            adopt(lab, &target)?;
        }
        "click" => {
            lab.tooltip.follow(&target, &lab.shell.root);
            let button = target.closest("button[data-act]")?;
            lab.tooltip.hide();
            act(mount, lab, &button.get("data-act")?, &button)?;
        }
        "keydown" => press(lab, event.dyn_ref()?, &target, on_stage)?,
        "close" if target.get("open").is_none() => close(lab),
        "change" if target == lab.shell.file => open_file(mount, target.0.unchecked_ref())?,
        "change" if target.get("data-act").is_some() => act(mount, lab, &format!("view {}", target.value()), &target)?,
        "input" | "change" if target.closest(".share").is_some() => lab.share.as_ref()?.refresh(),
        "input" | "change" => edit(mount, lab, &target, kind == "change")?,
        _ => {}
    }
    Some(())
}

/// Sliders act at once, typed values when they are entered, and a model's text after a pause in the typing.
fn edit(mount: &Rc<Mount>, lab: &mut Lab, target: &El, is_final: bool) -> Option<()> {
    let key = target.closest("[data-key]")?.get("data-key")?;
    let is_slider = target.get("type").as_deref() == Some("range");
    if target.0.local_name() == "textarea" && !is_final {
        let (weak, target) = (Rc::downgrade(mount), target.clone());
        lab.controls.widget(&key)?.typed = true;
        lab.host.set("data-state", "busy");
        mount.typing.set(Some(Timeout::new(TYPING, move || {
            _ = weak.upgrade().map(|mount| mount.with(|lab| edit(&mount, lab, &target, true)))
        })));
    } else if is_slider != is_final {
        let widget = lab.controls.widget(&key)?;
        let text = widget.read(target);
        if is_slider {
            lab.playing.take_if(|_| key == "time");
        }
        if key == "model" && crate::model::spec(&text)?.is_editable() && lab.draft.scenario.includes("views", "model") {
            lab.change(vec![(key, text.into())]);
            lab.change(vec![("view".into(), "model".into())]);
        } else {
            lab.queue(&key, text);
        }
    }
    Some(())
}

fn press(lab: &mut Lab, event: &KeyboardEvent, target: &El, on_stage: bool) -> Option<()> {
    let key = event.key();
    // A slide show would take these keys for turning its slides.
    if key != "Escape" && target.0.matches("input, textarea, select, .stage").ok()? {
        event.stop_propagation();
    }
    match key.as_str() {
        "Enter" | " " if on_stage && adopt(lab, target).is_some() => event.prevent_default(),
        _ if on_stage && lab.panels.around(target)?.press(&key) => event.prevent_default(),
        _ => {}
    }
    Some(())
}

/// Escape dismisses tips and read-outs wherever the focus is, since hovering does not move it.
pub fn dismiss(lab: &mut Lab, event: &Event) {
    if event.dyn_ref::<KeyboardEvent>().is_some_and(|event| event.key() == "Escape") {
        lab.tooltip.hide();
        lab.panels.plots.iter_mut().for_each(|panel| panel.point(None));
    }
}

fn adopt(lab: &mut Lab, target: &El) -> Option<()> {
    let picked = lab.panels.around(target)?.picked()?;
    lab.change(picked.map(|(key, value)| (key.into(), value.into())).into());
    Some(())
}

fn close(lab: &mut Lab) {
    (lab.share, lab.export) = (None, None);
    lab.dialog.close();
}

fn act(mount: &Rc<Mount>, lab: &mut Lab, action: &str, source: &El) -> Option<()> {
    lab.flush();
    let (verb, argument) = action.split_once(' ').unwrap_or((action, ""));
    let index = argument.parse::<usize>().ok();
    match verb {
        "view" => {
            // A tab keeps its place even after another has been opened.
            let (scenario, mut changes) = (&lab.draft.scenario, vec![("view".into(), argument.into())]);
            let current = view::chosen(scenario).id;
            if !scenario.includes("views", current) {
                changes.push(("views".into(), format!("{},{current}", scenario.values.text("views")).into()));
            }
            lab.change(changes);
        }
        "toggle" => {
            let plot = lab.panels.around(source)?.plot.id.clone();
            lab.change(vec![("toggle".into(), view::toggled(&lab.draft.scenario, &plot, argument).into())]);
        }
        "action" => lab.change(lab.page.actions.get(index?)?.changes.clone()),
        "stop" | "go-on" => {
            if verb == "stop" {
                lab.results.stop()
            } else {
                lab.results.go_on()
            }
            lab.host.set("data-state", "busy");
            lab.dirty = true;
        }
        "new-seed" => lab.change(vec![("seed".into(), getrandom::u32().ok()?.into())]),
        "reset" => lab.navigate(
            lab.draft.scenario.given_entries(|key| ["view", "views", "controls", "parts", "theme"].contains(&key)),
        ),
        "dismiss" => {
            // What stands in a field stays refused, beside its message.
            lab.draft.refused.retain(|(key, _)| lab.controls.widget(key).is_some());
            lab.change(Entries::new());
        }
        "play" => lab.toggle_playing(),
        "introduce" => lab.shell.toggle_introduction(),
        "lessons" => open_list(&lab.dialog),
        "lesson" => start_lesson(lab, argument),
        "predict" => {
            lab.lesson.as_mut()?.prediction = index;
            lab.changed();
            lab.shell.lesson.find(".outcome")?.focus();
        }
        "try" => lab.change(lab.lesson.as_ref()?.lesson.tries.get(index?)?.1.clone()),
        "save" | "share" if !lab.draft.refused.is_empty() => {
            lab.refuse(InputError::new(verb, "a setting has not been applied, and would be left out; mend it first"))
        }
        "share" => {
            let share = Share::open(&lab.dialog, &lab.draft.scenario, &lab.page, &mount.origin.address);
            mount.observe(&share.preview);
            lab.share = Some(share);
        }
        "tick" => lab.share.as_ref()?.tick_all(argument.split(' ').next()?, argument.ends_with("all")),
        "save-page" => lab.share.as_ref()?.save_page(&mount.origin.script.as_string()?),
        "restore" => lab.restore(),
        "save" => download_text(
            &format!("{}.json", lab.draft.scenario.spec.id),
            "application/json",
            &file::write(&lab.draft.scenario),
        ),
        "open" => {
            close(lab);
            // Clicking from within this handler would enter it again.
            let input = lab.shell.file.clone();
            Timeout::new(0, move || input.html().click()).forget();
        }
        "export" => {
            let status = lab.results.status();
            lab.export = Some(Export::open(
                &lab.dialog,
                &lab.panels.around(source)?.plot,
                &lab.draft.scenario,
                !status.busy && !status.paused,
            ));
        }
        "download" => lab.export.as_ref()?.download(argument),
        "copy" => copy(lab.dialog.root.find(&format!("#{argument}"))?),
        "close" => close(lab),
        _ => {}
    }
    Some(())
}

/// Starts a lesson, or with an empty `source` leaves one and keeps its experiment.
fn start_lesson(lab: &mut Lab, source: &str) {
    close(lab);
    let is_experiment = |key: &str| DISPLAY.iter().all(|param| param.key != key);
    let mut entries = lab
        .draft
        .scenario
        .given_entries(|key| key == "theme" || source.is_empty() && (key == "view" || is_experiment(key)));
    entries.push(("lesson".into(), source.into()));
    lab.lesson = None;
    lab.navigate(entries);
    lab.shell
        .root
        .find(if source.is_empty() { "[data-act=lessons]" } else { ".lesson .option" })
        .inspect(|next| next.focus());
}

/// Opens a scenario or a lesson. One with an error is refused whole, so the current settings stay.
fn open_file(mount: &Rc<Mount>, input: &HtmlInputElement) -> Option<()> {
    let (chosen, mount) = (input.files()?.get(0)?, Rc::downgrade(mount));
    input.set_value("");
    wasm_bindgen_futures::spawn_local(async move {
        let name = chosen.name();
        let text = match check_size(chosen.size() as usize) {
            Ok(()) => wasm_bindgen_futures::JsFuture::from(chosen.text())
                .await
                .ok()
                .and_then(|text| text.as_string())
                .ok_or("could not be read".into()),
            Err(cause) => Err(cause),
        };
        let open = |lab: &mut Lab| -> Checked<()> {
            let json = file::json(&name, &text.map_err(|cause| InputError::new(&name, cause))?)?;
            if json.get("question").is_some() {
                let source = Json::to_string(&json);
                Lesson::read(&source)?;
                start_lesson(lab, &source);
            } else {
                let entries = file::entries(&name, json)?;
                crate::scenario::Scenario::new(&entries, DISPLAY)?;
                lab.navigate(entries);
            }
            Ok(())
        };
        let in_file = |error: InputError| {
            InputError::new(&name, if error.key == excerpt(&name) { error.cause } else { error.to_string() })
        };
        mount.upgrade().and_then(|mount| mount.with(|lab| open(lab).map_err(|error| lab.refuse(in_file(error))).ok()));
    });
    Some(())
}
