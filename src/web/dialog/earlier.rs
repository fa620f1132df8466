//! The list of the user's own models that a copy, a file or a link has taken the place of.

use super::Dialog;
use crate::input::excerpt;
use crate::scenario::editor::Editor;
use crate::web::action::{Action, button};
use crate::web::dom::el;

pub fn open(dialog: &Dialog, editor: &Editor) {
    let list = el("ol.earlier");
    for (index, sheet) in editor.earlier().enumerate() {
        let id = format!("earlier-{index}");
        let summary = el("div").with("id", &id);
        for (key, text) in sheet.written() {
            summary.add(&el("p").with_text(&format!("{key} = {}", excerpt(text.trim()).replace('\n', "; "))));
        }
        let choose = button("", "Bring back", Action::BringBack(index)).with("aria-describedby", &id);
        list.add(&el("li").holding(&[&summary, &choose]));
    }
    let advice =
        el("p").with_text("The latest comes first. If you have edited the model on the page, it is kept here in turn.");
    dialog.open("Your earlier models", &[&advice, &list]);
}
