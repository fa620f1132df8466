//! The grid of plots and cards.

use super::dom::{El, el, math, now};
use super::panel::{Look, Panel};
use crate::input::number::rounded;
use crate::math::{Rows, largest};
use crate::view::{self, Card, Page};

/// A larger matrix is cut short on a card; scripts get all of it.
const MOST_SHOWN: usize = 8;

/// In milliseconds a frame.
const MOST_DRAWING: f64 = 12.0;

pub struct Panels {
    pub root: El,
    pub plots: Vec<Panel>,
    cards: Vec<Card>,
    /// The view and model that are on show.
    showing: [&'static str; 2],
}

impl Panels {
    pub fn new() -> Self {
        Self { root: el("div.panels"), plots: Vec::new(), cards: Vec::new(), showing: [""; 2] }
    }

    pub fn show(&mut self, page: &Page, showing: [&'static str; 2]) {
        let cards: Vec<Card> = page
            .panels
            .iter()
            .filter_map(|panel| if let view::Panel::Card(card) = panel { Some(card.clone()) } else { None })
            .collect();
        let same_plots = showing[0] == self.showing[0]
            && page.plots().map(|plot| &plot.id).eq(self.plots.iter().map(|panel| &panel.plot.id));
        if same_plots && cards == self.cards {
            self.plots
                .iter_mut()
                .zip(page.plots())
                .for_each(|(panel, plot)| panel.update(plot.clone(), showing == self.showing));
        } else {
            self.root.0.set_text_content(None);
            self.plots = page.plots().enumerate().map(|(index, plot)| Panel::new(plot.clone(), index)).collect();
            self.plots.iter().for_each(|panel| self.root.add(&panel.root));
            cards.iter().for_each(|card| self.root.add(&card_element(card)));
            self.root.set("data-rows", &page.plots().map(|plot| plot.width).sum::<usize>().div_ceil(6).to_string());
        }
        self.root.flag("data-outdated", false);
        (self.cards, self.showing) = (cards, showing);
    }

    pub fn outdate(&mut self) {
        self.plots.iter_mut().for_each(Panel::outdate);
        self.root.flag("data-outdated", !self.cards.is_empty());
    }

    /// Says whether another frame is needed. Sizes are read in one go, so that the page is laid out once.
    pub fn draw(&mut self, look: Look, relabel: bool) -> bool {
        self.plots.iter().enumerate().filter(|_| relabel).for_each(|(index, panel)| panel.label(look, index));
        let sizes: Vec<_> = self.plots.iter().map(Panel::size).collect();
        // Plots that do not fit in this frame's time are drawn in the next.
        let start = now();
        self.plots
            .iter_mut()
            .zip(sizes)
            .fold(false, |more, (panel, size)| (now() - start > MOST_DRAWING || panel.draw(look, size)) | more)
    }

    /// The panel that an element lies in.
    pub fn around(&mut self, element: &El) -> Option<&mut Panel> {
        self.plots.get_mut(element.closest("[data-panel]")?.get("data-panel")?.parse::<usize>().ok()?)
    }
}

fn card_element(card: &Card) -> El {
    let list = el("dl");
    for (label, text, numbers) in &card.facts {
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
    let (table, rounding) = (math("mtable"), 1e-10 * largest(&rows.concat()));
    for (i, row) in rows.iter().enumerate().take(MOST_SHOWN + 1) {
        let line = math("mtr");
        for (j, &value) in row.iter().enumerate().take(if rows.len() == 1 { row.len() } else { MOST_SHOWN + 1 }) {
            let cut = rows.len() > MOST_SHOWN + 1 && (i == MOST_SHOWN || j == MOST_SHOWN);
            let text = if cut { "…".into() } else { rounded(if value.abs() < rounding { 0.0 } else { value }, 4) };
            line.add(&math("mtd").holding(&[&math("mn").with_text(&text)]));
        }
        table.add(&line);
    }
    math("math").with("class", if rows[0].len() > 1 { "matrix" } else { "" }).holding(&[&table])
}
