//! What each button does.

use super::{Lab, Request};
use crate::input::{InputError, param::Param};
use crate::scenario::general::SEED;
use crate::scenario::{Entries, file};
use crate::view;
use crate::view::display::{CONTROLS, DISPLAY, LESSON, PARTS, THEME, TIME, TOGGLE, VIEW, VIEWS_SHOWN};
use crate::web::dialog::{copy, download_text, earlier, export::Export, lessons, share::Share};
use crate::web::{action::Action, dom::El};
use gloo_timers::callback::Timeout;

/// The settings that say how the page is laid out, which a reset keeps.
const LAYOUT: [&Param; 5] = [&VIEW, &VIEWS_SHOWN, &CONTROLS, &PARTS, &THEME];

pub fn close(lab: &mut Lab) {
    lab.share = None;
    lab.export = None;
    lab.dialog.close();
}

pub fn act(lab: &mut Lab, action: Action, source: &El) -> Option<()> {
    // A browser may leave the focus in a field when a button is pressed.
    lab.end_step();
    let draft = lab.editor.draft().clone();
    let scenario = &draft.scenario;
    let unapplied =
        |name| InputError::new(name, "a setting has not been applied, and would be left out; mend it first");
    match action {
        Action::View(id) => {
            // A tab keeps its place even after another has been opened.
            let mut changes = vec![VIEW.set_to(id)];
            let current = view::chosen(scenario).id;
            if !scenario.includes(&VIEWS_SHOWN, current) {
                changes.push(VIEWS_SHOWN.set_to(format!("{},{current}", scenario.values.text(&VIEWS_SHOWN))));
            }
            lab.change(changes);
        }
        Action::Toggle(series) => {
            let plot = lab.panels.around(source)?.plot.id.clone();
            lab.set(&TOGGLE, view::toggled(scenario, &plot, &series));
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
        Action::NewSeed => lab.set(&SEED, getrandom::u32().ok()?),
        Action::Play => lab.player.toggle(scenario.values.number(&TIME)),
        Action::Reset => {
            // The paper's model has no table to view.
            let leaves_view = view::chosen(scenario).id == view::controls::TABLE_VIEW;
            lab.navigate(scenario.given_entries(|param| LAYOUT.contains(&param) && !(leaves_view && *param == VIEW)));
        }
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
        Action::ListLessons => lessons::open(&lab.dialog),
        Action::StartLesson(name) => start_lesson(lab, &name),
        Action::LeaveLesson => leave_lesson(lab),
        Action::Predict(index) => {
            lab.lesson.as_mut()?.prediction = Some(index);
            lab.show_settings();
            lab.shell.lesson.find(".outcome")?.focus();
        }
        Action::Try(index) => lab.change(lab.lesson.as_ref()?.lesson.tries.get(index)?.1.clone()),
        Action::Share if !draft.unapplied().is_empty() => lab.refuse(unapplied("share")),
        Action::Share => {
            let share = Share::open(&lab.dialog, scenario, &lab.page, &lab.origin.address);
            lab.requests.push(Request::Observe(share.preview.clone()));
            lab.share = Some(share);
        }
        Action::TickAll(on) => lab.share.as_ref()?.tick_all(source, on),
        Action::SavePage => lab.share.as_ref()?.save_page(&lab.origin.script.as_string()?),
        Action::SaveFile if !draft.unapplied().is_empty() => lab.refuse(unapplied("save")),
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
            let status = lab.results.status();
            let plot = &lab.panels.around(source)?.plot;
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
    let mut entries = lab.editor.scenario().given_entries(|param| *param == THEME);
    entries.push(LESSON.set_to(source));
    lab.lesson = None;
    lab.navigate(entries);
    lab.shell.root.find(".lesson .option").iter().for_each(El::focus);
}

/// The experiment stays, and the page gets its whole layout back.
fn leave_lesson(lab: &mut Lab) {
    let layout = DISPLAY.iter().filter(|param| ![&THEME, &VIEW].contains(param));
    let defaults: Entries = layout.map(|param| param.cleared()).collect();
    lab.edit(true, |editor| editor.rearrange(defaults));
    lab.shell.root.find("#lessons").iter().for_each(El::focus);
}
