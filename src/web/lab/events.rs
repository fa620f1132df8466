//! What the user's clicks, keys and pointer do. Every listener sits on the app's root, so rebuilt parts need none.

use super::actions::{act, close};
use super::{Lab, Request};
use crate::input::param::Kind;
use crate::scenario::editor::Direction;
use crate::web::{action::Action, dom::El};
use wasm_bindgen::JsCast;
use web_sys::{Event, KeyboardEvent, MouseEvent};

pub const EVENTS: [&str; 15] = [
    "mousedown",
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
    "paste",
    "dragover",
    "dragleave",
    "drop",
];

pub fn handle(lab: &mut Lab, event: &Event) -> Option<()> {
    let target = El(event.target()?.dyn_into().ok()?);
    let kind = event.type_();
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
        "focusout" => {
            lab.tooltip.hide();
            finish(lab);
        }
        "mousedown" => lab.is_pressing = target.closest("button, summary").is_some(),
        "click" if on_stage => {
            lab.panels.around(&target)?.point(client());
            adopt(lab, &target)?;
        }
        "click" => {
            lab.tooltip.follow(&target, &lab.shell.root);
            let button = target.closest("button")?;
            lab.tooltip.hide();
            act(lab, Action::of(&button)?, &button)?;
        }
        "keydown" => press(lab, event.dyn_ref()?, &target, on_stage)?,
        "paste" => super::tables::paste(lab, event, &target)?,
        "dragover" | "dragleave" | "drop" => super::files::follow_drag(lab, event.dyn_ref()?)?,
        "close" if target.get("open").is_none() => close(lab),
        "change" if target == lab.shell.file => {
            lab.requests.push(Request::Read(super::files::take_chosen(target.0.unchecked_ref())?))
        }
        "change" if target.closest(".tabs").is_some() => act(lab, Action::View(target.value()), &target)?,
        "input" | "change" if target.closest(".share").is_some() => lab.share.as_ref()?.refresh(),
        "input" | "change" => edit(lab, &target, kind == "change")?,
        _ => {}
    }
    Some(())
}

/// Sliders act at once, typed values when they are entered, and matrices and formulas after a pause in the typing.
fn edit(lab: &mut Lab, target: &El, is_final: bool) -> Option<()> {
    let widget = lab.controls.widget(&target.closest("[data-key]")?.get("data-key")?)?;
    let param = widget.param;
    let text = widget.read(target);
    if is_text_field(target) {
        // A script may change a field without the event that a key sends.
        if !is_final || text != lab.editor.draft().text(param) {
            lab.type_text(param, &text);
        }
        if !is_final && target.0.local_name() == "textarea" {
            lab.mark_busy();
            lab.requests.push(Request::EnterAfterPause);
        }
    } else if is_slider(target) {
        if !is_final {
            if matches!(param.kind, Kind::Moment) {
                lab.player.pause();
            } else {
                lab.pace.note_slide();
            }
            lab.slide(param, text);
        }
    } else if is_final {
        lab.choose(param, text);
    }
    if is_final {
        finish(lab);
    }
    Some(())
}

/// Enters a field's text and ends the step, but not during a press: a message could move the button from under the
/// mouse, and a key that is held on a slider is one step.
fn finish(lab: &mut Lab) {
    if !lab.is_pressing {
        lab.end_step();
    }
}

/// The press is over, wherever the mouse or the focus has got to.
pub fn release(lab: &mut Lab) {
    if std::mem::take(&mut lab.is_pressing) {
        lab.end_step();
    }
}

fn is_slider(target: &El) -> bool {
    target.get("type").as_deref() == Some("range")
}

fn is_text_field(target: &El) -> bool {
    target.0.matches("textarea, [type=text]").unwrap_or(false)
}

/// Undoes or redoes, if these are the keys for it.
fn follow_shortcut(lab: &mut Lab, event: &KeyboardEvent) {
    let is_command = (event.ctrl_key() || event.meta_key()) && !event.alt_key();
    if !is_command || lab.dialog.is_open() {
        return;
    }
    // On a keyboard for another script, the key is known by its place.
    let letter = if event.key().is_ascii() { event.key() } else { event.code().replace("Key", "") };
    let direction = match letter.to_ascii_lowercase().as_str() {
        "z" if event.shift_key() => Direction::Redo,
        "z" => Direction::Undo,
        "y" if event.ctrl_key() => Direction::Redo,
        _ => return,
    };
    event.prevent_default();
    lab.go(direction);
}

fn press(lab: &mut Lab, event: &KeyboardEvent, target: &El, on_stage: bool) -> Option<()> {
    if !event.repeat() {
        // A context menu swallows the end of the press that opened it.
        release(lab);
        lab.is_pressing = is_slider(target);
    }
    let key = event.key();
    // A slide show would take these keys for turning its slides.
    if key != "Escape" && target.0.matches("input, textarea, select, .stage").ok()? {
        event.stop_propagation();
    }
    // A text field has the browser's own undo.
    if !is_text_field(target) {
        follow_shortcut(lab, event);
    }
    match key.as_str() {
        "Enter" | " " if on_stage && adopt(lab, target).is_some() => event.prevent_default(),
        _ if on_stage && lab.panels.around(target)?.press(&key) => event.prevent_default(),
        _ => {}
    }
    Some(())
}

/// Keys that count wherever the focus is.
pub fn press_anywhere(lab: &mut Lab, event: &Event) -> Option<()> {
    let event: &KeyboardEvent = event.dyn_ref()?;
    // Hovering does not move the focus, so Escape must dismiss tips and read-outs from anywhere.
    if event.key() == "Escape" {
        lab.tooltip.hide();
        lab.panels.plots.iter_mut().for_each(|panel| panel.point(None));
    }
    let has_no_focus = El(event.target()?.dyn_into().ok()?).0.matches("body, html").ok()?;
    if lab.is_page && has_no_focus {
        follow_shortcut(lab, event);
    }
    Some(())
}

fn adopt(lab: &mut Lab, target: &El) -> Option<()> {
    let picked = lab.panels.around(target)?.picked()?;
    lab.change(picked.map(|(key, value)| (key.into(), value.into())).into());
    Some(())
}
