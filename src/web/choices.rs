//! Menus and groups of checkboxes.

use super::dom::{El, el};
use crate::input::param::{ALL, NONE};

/// A checkbox for each option, all reporting under `name`.
pub fn checkboxes(name: &str, options: &[(&str, impl AsRef<str>)]) -> El {
    let group = el("div.choices").with("data-choices", name);
    for (id, label) in options {
        group.add(&el("label").holding(&[
            &el("input").with("type", "checkbox").with("value", id),
            &el("span").with_text(label.as_ref()),
        ]));
    }
    group
}

/// Ticks those boxes of a group for which `is_ticked` holds.
pub fn tick(group: &El, is_ticked: &dyn Fn(&str) -> bool) {
    boxes(group).for_each(|input| input.set_property("checked", is_ticked(&input.value())));
}

/// The ticked boxes of a group, as a setting of the kind `Choices`.
pub fn ticked(group: &El) -> String {
    let ids: Vec<String> =
        boxes(group).filter(|input| input.property("checked").is_truthy()).map(|input| input.value()).collect();
    match ids.len() {
        0 => NONE.into(),
        count if count == boxes(group).count() => ALL.into(),
        _ => ids.join(","),
    }
}

fn boxes(group: &El) -> impl Iterator<Item = El> {
    group.children().filter_map(|label| label.children().next())
}

pub fn menu(options: &[(&str, &str)]) -> El {
    let menu = el("select");
    options.iter().for_each(|(id, label)| menu.add(&el("option").with("value", id).with_text(label)));
    menu
}
