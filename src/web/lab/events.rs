//! What the user's clicks, keys and pointer do. Every listener sits on the app's root, so rebuilt parts need none.

use super::Lab;
use super::actions::{act, close};
use crate::web::{dom::El, element::Mount, page::widget::is_withheld};
use gloo_timers::callback::Timeout;
use std::rc::Rc;
use wasm_bindgen::JsCast;
use web_sys::{Event, KeyboardEvent, MouseEvent};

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
        "change" if target == lab.shell.file => super::files::open(mount, target.0.unchecked_ref())?,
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
    if !is_final && target.0.matches("textarea, [type=text]").ok()? {
        lab.controls.widget(&key)?.typed = true;
    }
    if target.0.local_name() == "textarea" && !is_final {
        let (weak, target) = (Rc::downgrade(mount), target.clone());
        lab.mark_busy();
        mount.typing.set(Some(Timeout::new(TYPING, move || {
            if let Some(mount) = weak.upgrade() {
                mount.with(|lab| edit(&mount, lab, &target, true));
            }
        })));
    } else if is_slider != is_final {
        let widget = lab.controls.widget(&key)?;
        let text = widget.read(target);
        if is_slider && key == "time" {
            lab.player.pause();
        } else if is_slider {
            lab.pace.note_slide();
        }
        if text.trim().is_empty() && is_withheld(&lab.draft.scenario, &key) {
            // The field was empty to begin with, so this takes back whatever was typed.
            widget.forget();
            lab.draft.refused.retain(|(refused, _)| *refused != key);
            lab.change(Vec::new());
        } else if key == "model"
            && crate::model::spec(&text)?.is_editable()
            && lab.draft.scenario.includes("views", "model")
        {
            lab.set(&key, text);
            lab.set("view", "model");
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
