//! The grid of plots and cards.

use super::legend;
use super::look::Look;
use super::panel::Panel;
use crate::web::dom::{El, el, now};

use crate::view::{Card, Page};

/// The milliseconds of a frame after which the plots that are left wait for the next.
const MOST_DRAWING: f64 = 10.0;

pub struct Panels {
    pub root: El,
    pub plots: Vec<Panel>,
    cards: Vec<Card>,
    /// The view and model that are on show.
    showing: [&'static str; 2],
    /// The plot to draw first: on a slow device, each gets its turn during a drag.
    next: usize,
}

impl Panels {
    pub fn new() -> Self {
        Self { root: el("div.panels"), plots: Vec::new(), cards: Vec::new(), showing: [""; 2], next: 0 }
    }

    pub fn show(&mut self, page: &Page, showing: [&'static str; 2]) {
        let cards: Vec<Card> = page.cards().cloned().collect();
        let same_plots = showing[0] == self.showing[0]
            && page.plots().map(|plot| &plot.id).eq(self.plots.iter().map(|panel| &panel.plot.id));
        if same_plots && cards == self.cards {
            for (panel, plot) in self.plots.iter_mut().zip(page.plots()) {
                panel.update(plot.clone(), showing == self.showing);
            }
        } else {
            self.root.0.set_text_content(None);
            self.plots = page.plots().enumerate().map(|(index, plot)| Panel::new(plot.clone(), index)).collect();
            self.plots.iter().for_each(|panel| self.root.add(&panel.root));
            cards.iter().for_each(|card| self.root.add(&super::card::element(card)));
            self.root.set("data-rows", &page.plots().map(|plot| plot.width).sum::<usize>().div_ceil(6).to_string());
        }
        self.root.flag("data-outdated", false);
        (self.cards, self.showing) = (cards, showing);
    }

    pub fn outdate(&mut self) {
        self.plots.iter_mut().for_each(Panel::outdate);
        self.root.flag("data-outdated", !self.cards.is_empty());
    }

    pub fn label(&self, look: Look) {
        self.plots.iter().for_each(|panel| panel.label(look));
    }

    /// Says whether another frame is needed. Sizes are read in one go, so that the page is laid out once.
    pub fn draw(&mut self, look: Look, frame_start: f64) -> bool {
        legend::level(self.plots.iter_mut().map(|panel| &mut panel.legend).collect());
        let sizes: Vec<_> = self.plots.iter().map(Panel::size).collect();
        let order = (self.next..sizes.len()).chain(0..self.next.min(sizes.len()));
        let due: Vec<usize> = order.filter(|&index| self.plots[index].is_due(look, sizes[index])).collect();
        for (turn, index) in due.into_iter().enumerate() {
            if turn > 0 && now() - frame_start > MOST_DRAWING {
                self.next = index;
                break;
            }
            self.plots[index].draw(look, sizes[index]);
        }
        self.plots.iter().zip(sizes).any(|(panel, size)| panel.is_due(look, size))
    }

    /// The panel that an element lies in.
    pub fn around(&mut self, element: &El) -> Option<&mut Panel> {
        self.plots.get_mut(element.closest("[data-panel]")?.get("data-panel")?.parse::<usize>().ok()?)
    }
}
