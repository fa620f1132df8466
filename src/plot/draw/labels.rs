//! Places the small texts inside a plot so that they do not cover each other or the markers.

use super::{Align, Frame, Palette, Pen, Pixel};
use crate::plot::{palette::Rgb, pen::text_width};

/// Earlier kinds have first choice of place.
#[derive(Clone, Copy, PartialEq)]
pub enum Rank {
    /// The value beside a marker at the edge. It is left out unless it can stand right there.
    Exact,
    Simulated,
    Theory,
    /// The name of a stretch of the axis, which may move inward.
    Mark,
}

#[derive(Default)]
pub struct Annotations {
    wanted: Vec<(Rank, String, Pixel, Rgb)>,
    /// The left, right and middle of each thing that is in the way.
    taken: Vec<[f64; 3]>,
}

impl Annotations {
    pub fn add(&mut self, rank: Rank, text: String, beside: Pixel, colour: Rgb) {
        if self.wanted.iter().all(|(_, known, place, _)| (known, *place) != (&text, beside)) {
            self.wanted.push((rank, text, beside, colour));
        }
    }

    pub fn keep_clear(&mut self, (x, y): Pixel, radius: f64) {
        self.taken.push([x - radius, x + radius, y]);
    }

    /// Tries the right of each label's point, then its left.
    pub fn draw(mut self, pen: &mut dyn Pen, frame: &Frame, palette: &Palette) {
        let size = 0.92 * frame.em;
        let gap = 0.6 * frame.em;
        for (rank, rows) in [(Rank::Exact, 1), (Rank::Simulated, 1), (Rank::Theory, 1), (Rank::Mark, 4)] {
            for (_, text, (x, y), colour) in self.wanted.iter().filter(|wanted| wanted.0 == rank) {
                let width = text_width(text, size);
                let row = |row: i32| {
                    [x + gap, x - gap - width].map(|left| [left, left + width, y - 1.25 * size * f64::from(row)])
                };
                let is_free = |[left, right, y]: &[f64; 3]| {
                    let is_clear =
                        |[from, to, at]: &[f64; 3]| right < from || left > to || (y - at).abs() > 1.15 * size;
                    *left >= frame.left && *right <= frame.right + frame.em && self.taken.iter().all(is_clear)
                };
                if let Some([left, right, y]) = (0..rows).flat_map(row).find(is_free) {
                    pen.rectangle((left - 2.0, y - 0.6 * size), (right, y + 0.6 * size), (palette.paper, 0.72));
                    pen.text(text, (left, y), Align::Left, size, *colour);
                    self.taken.push([left - gap, right + gap, y]);
                }
            }
        }
    }
}
