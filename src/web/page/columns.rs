//! The two controls that a table fills: the menu of targets, and a checkbox for each feature.

use crate::input::excerpt;
use crate::input::table::names;
use crate::scenario::columns::{ListedColumn, Role};
use crate::web::dom::{El, el};

pub fn show_targets(menu: &El, columns: &[ListedColumn]) {
    let names: Vec<&str> = columns.iter().map(|column| column.name.as_str()).collect();
    menu.rebuild(&names.join("\n"), |menu| {
        names.iter().for_each(|name| menu.add(&el("option").with("value", name).with_text(&excerpt(name))));
    });
    let target = columns.iter().find(|column| column.role == Role::Target);
    menu.set_property("value", target.map_or("", |target| &target.name));
}

pub fn show_features(list: &El, columns: &[ListedColumn]) {
    // A tick builds nothing anew, so it keeps the focus and the list's place.
    let content: String = columns.iter().flat_map(|column| [&column.name, "\n", &column.summary, "\n"]).collect();
    list.rebuild(&content, |list| {
        for column in columns {
            list.add(&el("label").holding(&[
                &el("input").with("type", "checkbox").with("value", &column.name),
                &el("span").with_text(&column.name),
                &el("small").with_text(&column.summary),
            ]));
        }
    });
    for (label, column) in list.children().zip(columns) {
        let is_target = column.role == Role::Target;
        label.flag("data-flawed", column.is_flawed && column.role == Role::Feature);
        label.flag("data-target", is_target);
        if let Some(input) = label.children().next() {
            input.set_property("checked", column.role == Role::Feature);
            input.flag("disabled", is_target);
        }
    }
}

/// The columns that are not ticked, as a setting of the kind `Columns`.
pub fn unticked(list: &El) -> String {
    let boxes = list.children().filter_map(|label| label.children().next());
    let unticked = boxes.filter(|input| input.0.matches(":not(:checked, :disabled)").unwrap_or(false));
    names::join(&unticked.map(|input| input.value()).collect::<Vec<_>>())
}
