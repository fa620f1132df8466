//! What each button does.

use super::Lab;
use crate::input::InputError;
use crate::scenario::{Entries, file};
use crate::view::{self, display::DISPLAY};
use crate::web::dialog::{copy, download_text, earlier, export::Export, share::Share};
use crate::web::{action::Action, dom::El, element::Mount, page::lessons::open_list};
use gloo_timers::callback::Timeout;

/// The settings that say how the page is laid out, which a reset keeps.
const LAYOUT: [&str; 5] = ["view", "views", "controls", "parts", "theme"];

pub fn close(lab: &mut Lab) {
    (lab.share, lab.export) = (None, None);
    lab.dialog.close();
}

pub fn act(mount: &Mount, lab: &mut Lab, action: Action, source: &El) -> Option<()> {
    // A browser may leave the focus in a field when a button is pressed.
    lab.end_step();
    let draft = lab.editor.draft().clone();
    let scenario = &draft.scenario;
    let unapplied =
        |name| InputError::new(name, "a setting has not been applied, and would be left out; mend it first");
    match action {
        Action::View(id) => {
            // A tab keeps its place even after another has been opened.
            let mut changes = vec![("view".into(), id.into())];
            let current = view::chosen(scenario).id;
            if !scenario.includes("views", current) {
                changes.push(("views".into(), format!("{},{current}", scenario.values.text("views")).into()));
            }
            lab.change(changes);
        }
        Action::Toggle(series) => {
            let plot = lab.panels.around(source)?.plot.id.clone();
            lab.set("toggle", view::toggled(scenario, &plot, &series));
        }
        Action::Offer(index) => {
            let changes = lab.page.actions.get(index)?.changes.clone();
            lab.edit(lab.editor.changes_model(&changes), |editor| editor.accept_offer(changes));
        }
        Action::Stop | Action::GoOn => {
            if matches!(action, Action::Stop) {
                lab.results.stop()
            } else {
                lab.results.go_on()
            }
            lab.mark_busy();
            lab.outdate();
        }
        Action::NewSeed => lab.set("seed", getrandom::u32().ok()?),
        Action::Play => lab.player.toggle(scenario.values.number("time")),
        Action::Reset => lab.navigate(scenario.given_entries(|key| LAYOUT.contains(&key))),
        Action::Dismiss => {
            let on_show = lab.controls.keys();
            lab.edit(false, |editor| editor.dismiss(|key| on_show.contains(&key)));
        }
        Action::Go(direction) => lab.go(direction),
        Action::ListEarlier => earlier::open(&lab.dialog, &lab.editor),
        Action::BringBack(index) => {
            close(lab);
            let sheet = lab.editor.earlier().nth(index)?.clone();
            lab.edit(true, |editor| editor.bring_back(&sheet));
            lab.controls.editor.find("textarea")?.focus();
        }
        Action::Introduce => lab.shell.toggle_introduction(),
        Action::ListLessons => open_list(&lab.dialog),
        Action::StartLesson(name) => start_lesson(lab, &name),
        Action::LeaveLesson => leave_lesson(lab),
        Action::Predict(index) => {
            lab.lesson.as_mut()?.prediction = Some(index);
            lab.show_settings();
            lab.shell.lesson.find(".outcome")?.focus();
        }
        Action::Try(index) => lab.change(lab.lesson.as_ref()?.lesson.tries.get(index)?.1.clone()),
        Action::Share if !draft.refused.is_empty() => lab.refuse(unapplied("share")),
        Action::Share => {
            let share = Share::open(&lab.dialog, scenario, &lab.page, &mount.origin.address);
            mount.observe(&share.preview);
            lab.share = Some(share);
        }
        Action::Tick { key, on } => lab.share.as_ref()?.tick_all(&key, on),
        Action::SavePage => lab.share.as_ref()?.save_page(&mount.origin.script.as_string()?),
        Action::SaveFile if !draft.refused.is_empty() => lab.refuse(unapplied("save")),
        Action::SaveFile => {
            download_text(&format!("{}.json", scenario.spec.id), "application/json", &file::write(scenario));
        }
        Action::OpenFile => {
            close(lab);
            // Clicking from within this handler would enter it again.
            let input = lab.shell.file.clone();
            Timeout::new(0, move || input.html().click()).forget();
        }
        Action::Export => {
            let (status, plot) = (lab.results.status(), &lab.panels.around(source)?.plot);
            lab.export = Some(Export::open(&lab.dialog, plot, scenario, !status.busy && !status.paused));
        }
        Action::Download(format) => lab.export.as_ref()?.download(format),
        Action::Copy(id) => copy(lab.dialog.root.find(&format!("#{id}"))?),
        Action::Close => close(lab),
    }
    Some(())
}

/// `source` is a built-in lesson's name, or a lesson as JSON.
pub fn start_lesson(lab: &mut Lab, source: &str) {
    close(lab);
    let mut entries = lab.editor.scenario().given_entries(|key| key == "theme");
    entries.push(("lesson".into(), source.into()));
    lab.lesson = None;
    lab.navigate(entries);
    lab.shell.root.find(".lesson .option").iter().for_each(El::focus);
}

/// The experiment stays, and the page gets its whole layout back.
fn leave_lesson(lab: &mut Lab) {
    let layout = DISPLAY.iter().filter(|param| !["theme", "view"].contains(&param.key));
    let defaults: Entries = layout.map(|param| (param.key.into(), serde_json::Value::Null)).collect();
    lab.edit(true, |editor| editor.rearrange(defaults));
    lab.shell.root.find("#lessons").iter().for_each(El::focus);
}
