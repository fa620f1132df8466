//! A card of facts, with its numbers set as matrices.

use crate::input::number::rounded;
use crate::math::Rows;
use crate::view::{Card, Fact};
use crate::web::dom::{El, el, math};

/// A larger matrix is cut short; scripts get all of it.
const MOST_SHOWN: usize = 8;

pub fn element(card: &Card) -> El {
    let list = el("dl");
    for Fact { label, text, numbers } in &card.facts {
        let value = el("dd").with_markup(text);
        if !numbers.is_empty() {
            value.add(&matrix(numbers));
            value.set("tabindex", "0");
        }
        list.add(&el("div").holding(&[&el("dt").with_markup(label), &value]));
    }
    el("section.card.facts").holding(&[&el("h2").with_text(&card.title), &list])
}

fn matrix(rows: &Rows) -> El {
    let table = math("mtable");
    for (i, row) in rows.iter().enumerate().take(MOST_SHOWN + 1) {
        let line = math("mtr");
        for (j, &value) in row.iter().enumerate().take(if rows.len() == 1 { row.len() } else { MOST_SHOWN + 1 }) {
            let cut = rows.len() > MOST_SHOWN + 1 && (i == MOST_SHOWN || j == MOST_SHOWN);
            let text = if cut { "…".into() } else { rounded(value, 4) };
            line.add(&math("mtd").holding(&[&math("mn").with_text(&text)]));
        }
        table.add(&line);
    }
    math("math").with("class", if rows[0].len() > 1 { "matrix" } else { "" }).holding(&[&table])
}
