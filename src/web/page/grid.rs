//! A card that holds a table of text.

use crate::view::Grid;
use crate::web::dom::{El, el};

pub fn element() -> El {
    let scroller = el("div.table").with("tabindex", "0").with("role", "region").holding(&[&el("table")]);
    el("section.card.grid").holding(&[&el("h2"), &el("p"), &scroller])
}

/// The card stays as it is, with its focus and its place, while its numbers change.
pub fn fill(card: &El, grid: &Grid) -> Option<()> {
    card.find("h2")?.set_text(&grid.title);
    card.find("p")?.set_text(&grid.caption);
    card.find(".table")?.set("aria-label", &grid.title);
    card.find("table")?.rebuild(&grid.rows.concat().join("\t"), |table| {
        for (i, row) in grid.rows.iter().enumerate() {
            let line = el("tr");
            for (j, text) in row.iter().enumerate() {
                let cell = match (i, j) {
                    (0, _) => el("th").with("scope", "col"),
                    (_, 0) => el("th").with("scope", "row"),
                    _ => el("td"),
                };
                line.add(&cell.with_text(text));
            }
            table.add(&line);
        }
    });
    Some(())
}
