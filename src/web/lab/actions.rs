//! What each button does. A button names its action in `data-act`, as a verb and perhaps an argument.

use super::Lab;
use crate::input::InputError;
use crate::scenario::{Entries, declares, file};
use crate::view::{self, display::DISPLAY};
use crate::web::dialog::{copy, download_text, export::Export, share::Share};
use crate::web::{dom::El, element::Mount, page::lessons::open_list};
use gloo_timers::callback::Timeout;

/// The settings that say how the page is laid out, which a reset keeps.
const LAYOUT: [&str; 5] = ["view", "views", "controls", "parts", "theme"];

pub fn close(lab: &mut Lab) {
    (lab.share, lab.export) = (None, None);
    lab.dialog.close();
}

pub fn act(mount: &Mount, lab: &mut Lab, action: &str, source: &El) -> Option<()> {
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
            lab.set("toggle", view::toggled(&lab.draft.scenario, &plot, argument));
        }
        "action" => {
            let model = lab.draft.scenario.spec.id;
            lab.change(lab.page.actions.get(index?)?.changes.clone());
            if lab.draft.scenario.spec.id != model {
                lab.shelf.copy = Some(lab.draft.scenario.source.clone());
            }
        }
        "stop" | "go-on" => {
            if verb == "stop" {
                lab.results.stop()
            } else {
                lab.results.go_on()
            }
            lab.mark_busy();
            lab.outdate();
        }
        "new-seed" => lab.set("seed", getrandom::u32().ok()?),
        "reset" => lab.navigate(lab.draft.scenario.given_entries(|key| LAYOUT.contains(&key))),
        "dismiss" => {
            // What stands in a field stays refused, beside its message.
            lab.draft.refused.retain(|(key, _)| lab.controls.widget(key).is_some());
            lab.change(Entries::new());
        }
        "play" => {
            lab.controls.widget("time")?.typed = false;
            lab.player.toggle(lab.draft.scenario.values.number("time"));
        }
        "introduce" => lab.shell.toggle_introduction(),
        "lessons" => open_list(&lab.dialog),
        "lesson" => start_lesson(lab, argument),
        "predict" => {
            lab.lesson.as_mut()?.prediction = index;
            lab.show_settings();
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
        "restore" => {
            let changes = lab.shelf.swap(&lab.draft);
            lab.change(changes);
        }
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
            let (status, plot) = (lab.results.status(), &lab.panels.around(source)?.plot);
            lab.export = Some(Export::open(&lab.dialog, plot, &lab.draft.scenario, !status.busy && !status.paused));
        }
        "download" => lab.export.as_ref()?.download(argument),
        "copy" => copy(lab.dialog.root.find(&format!("#{argument}"))?),
        "close" => close(lab),
        _ => {}
    }
    Some(())
}

/// Starts a lesson, or with an empty `source` leaves one and keeps its experiment.
pub fn start_lesson(lab: &mut Lab, source: &str) {
    close(lab);

    let stays = |key: &str| key == "theme" || source.is_empty() && (key == "view" || !declares(DISPLAY, key));
    let mut entries = lab.draft.scenario.given_entries(stays);
    entries.push(("lesson".into(), source.into()));
    lab.lesson = None;
    lab.navigate(entries);
    if let Some(next) = lab.shell.root.find(if source.is_empty() { "[data-act=lessons]" } else { ".lesson .option" }) {
        next.focus();
    }
}
