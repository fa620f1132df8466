//! Takes in a table that was opened, dropped or pasted.

use super::Lab;
use crate::input::param::Param;
use crate::input::table::Table;
use crate::model::MODEL;
use crate::model::data::{self, DATA, MISSING};
use crate::scenario::general::THETA0;
use crate::scenario::{declares, draft::MOST_SHOWN_BYTES};
use crate::view::controls::TABLE_VIEW;
use crate::view::display::{DISPLAY, PARTS, THEME, VIEW, VIEWS_SHOWN};
use crate::web::dom::El;
use wasm_bindgen::JsCast;
use web_sys::{ClipboardEvent, Event, HtmlTextAreaElement};

/// Puts the table on the page even if it cannot be fitted yet, since its columns are needed to mend that.
pub fn show(lab: &mut Lab, table: &Table) {
    let text = DATA.set_to(table.text.as_str());
    let names = |table: &Table| table.columns.iter().map(|column| column.name.clone()).collect::<Vec<_>>();
    // A corrected file keeps the choices that were made for its columns.
    if lab.editor.draft().table().is_some_and(|shown| names(&shown) == names(table)) {
        return lab.edit(true, |editor| editor.change(vec![text]));
    }
    let scenario = lab.editor.scenario();
    let has_table = scenario.spec.id == data::SPEC.id;
    let is_for_old_table = |param: &Param| param.is_tabular() || [&MISSING, &THETA0].contains(&param);
    let stays = |param: &Param| {
        let is_layout = [&THEME, &PARTS, &VIEWS_SHOWN].contains(&param);
        is_layout || has_table && !declares(DISPLAY, param.key) && !is_for_old_table(param)
    };
    let mut entries = scenario.given_entries(stays);
    entries.extend([MODEL.set_to(data::SPEC.id), VIEW.set_to(TABLE_VIEW), text]);
    lab.navigate(entries);
}

/// A paste that takes the place of the field's whole text is a new table, and so are several rows that are pasted
/// anywhere in the example. One that is too long for the field never enters it, since the browser would take seconds to
/// lay it out.
pub fn paste(lab: &mut Lab, event: &Event, target: &El) -> Option<()> {
    target.get("data-key").filter(|key| key == DATA.key)?;
    let field: &HtmlTextAreaElement = target.0.dyn_ref()?;
    let pasted = event.dyn_ref::<ClipboardEvent>()?.clipboard_data()?.get_data("text/plain").ok()?;
    let is_whole = field.selection_start().ok()?? == 0 && field.selection_end().ok()?? == field.text_length();
    let is_long = pasted.len() > MOST_SHOWN_BYTES;
    let draft = lab.editor.draft();
    let is_example = draft.scenario.given.get(&DATA).is_none() && draft.is_applied(DATA.key);
    let replaces_example = is_example && pasted.trim().contains('\n');
    if !is_whole && !is_long && !replaces_example {
        return None;
    }
    match Table::read(&pasted) {
        Ok(table) => show(lab, &table),
        Err(_) if is_long || replaces_example => lab.set(&DATA, pasted),
        Err(_) => return None,
    }
    event.prevent_default();
    Some(())
}
