//! The grid of plots and cards.

use super::look::Look;
use super::panel::PlotPanel;
use super::{grid, legend};
use crate::view::{Card, Page};
use crate::web::dom::{El, el, now};

/// The milliseconds of a frame after which the plots that are left wait for the next.
const MOST_DRAWING: f64 = 10.0;

/// What the panels are about, by identifier.
#[derive(Clone, Copy, Default, PartialEq)]
pub struct Subject {
    pub view: &'static str,
    pub model: &'static str,
}

pub struct Panels {
    pub root: El,
    pub plots: Vec<PlotPanel>,
    cards: Vec<Card>,
    grids: Vec<El>,
    showing: Subject,
    /// The plot to draw first: on a slow device, each gets its turn during a drag.
    next: usize,
}

impl Panels {
    pub fn new() -> Self {
        Self {
            root: el("div.panels"),
            plots: Vec::new(),
            cards: Vec::new(),
            grids: Vec::new(),
            showing: Subject::default(),
            next: 0,
        }
    }

    pub fn show(&mut self, page: &Page, showing: Subject) {
        let cards: Vec<Card> = page.cards().cloned().collect();
        let same_plots = showing.view == self.showing.view
            && page.plots().map(|plot| &plot.id).eq(self.plots.iter().map(|panel| &panel.plot.id));
        if same_plots && cards == self.cards && page.grids().count() == self.grids.len() {
            for (panel, plot) in self.plots.iter_mut().zip(page.plots()) {
                panel.update(plot.clone(), showing == self.showing);
            }
        } else {
            self.root.0.set_text_content(None);
            self.plots = page.plots().enumerate().map(|(index, plot)| PlotPanel::new(plot.clone(), index)).collect();
            self.plots.iter().for_each(|panel| self.root.add(&panel.root));
            cards.iter().for_each(|card| self.root.add(&super::card::element(card)));
            self.grids = page.grids().map(|_| grid::element()).collect();
            self.grids.iter().for_each(|card| self.root.add(card));
            let sixths: usize = page.plots().map(|plot| plot.width).sum();
            self.root.set("data-rows", &sixths.div_ceil(6).to_string());
        }
        self.grids.iter().zip(page.grids()).for_each(|(card, content)| _ = grid::fill(card, content));
        self.root.flag("data-outdated", false);
        self.cards = cards;
        self.showing = showing;
    }

    pub fn outdate(&mut self) {
        self.plots.iter_mut().for_each(PlotPanel::outdate);
        self.root.flag("data-outdated", !self.cards.is_empty() || !self.grids.is_empty());
    }

    pub fn label(&self, look: Look) {
        self.plots.iter().for_each(|panel| panel.label(look));
    }

    /// Says whether another frame is needed. Sizes are read in one go, so that the page is laid out once.
    pub fn draw(&mut self, look: Look, frame_start: f64) -> bool {
        legend::level(self.plots.iter_mut().map(|panel| &mut panel.legend).collect());
        let sizes: Vec<_> = self.plots.iter().map(PlotPanel::size).collect();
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
    pub fn around(&mut self, element: &El) -> Option<&mut PlotPanel> {
        self.plots.get_mut(element.closest("[data-panel]")?.get("data-panel")?.parse::<usize>().ok()?)
    }
}
