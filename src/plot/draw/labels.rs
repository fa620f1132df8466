//! Places the small texts inside a plot so that they do not cover each other or the markers.

use super::{Align, Frame, Palette, Pen, Pixel};
use crate::plot::{palette::Rgb, pen::text_width};

#[derive(Default)]
pub struct Labels {
    wanted: Vec<(String, Pixel, Rgb)>,
    placed_first: usize,
}

impl Labels {
    /// A label that yields to those added by `add`.
    pub fn add_last(&mut self, text: String, beside: Pixel, colour: Rgb) {
        self.wanted.push((text, beside, colour));
    }

    pub fn add(&mut self, text: String, beside: Pixel, colour: Rgb) {
        self.wanted.insert(self.placed_first, (text, beside, colour));
        self.placed_first += 1;
    }

    /// Tries the right of each label's point, then its left, then rows further from the edge.
    pub fn draw(self, pen: &mut dyn Pen, frame: &Frame, palette: &Palette) {
        let (size, gap) = (0.92 * frame.em, 0.6 * frame.em);
        let mut taken: Vec<[f64; 3]> =
            self.wanted[..self.placed_first].iter().map(|(_, (x, y), _)| [x - 0.7 * gap, x + 0.7 * gap, *y]).collect();
        for (text, (x, y), colour) in self.wanted.iter().filter(|(text, ..)| !text.is_empty()) {
            let (width, inward) = (
                text_width(text, size),
                if *y < (frame.top + frame.bottom) / 2.0 { 1.25 * size } else { -1.25 * size },
            );
            let mut places = (0..5).flat_map(|row| {
                [x + gap, x - gap - width].map(|left| [left, left + width, y + inward * f64::from(row)])
            });
            let free = |[left, right, y]: &[f64; 3]| {
                let clear = |[from, to, at]: &[f64; 3]| right < from || left > to || (y - at).abs() > 1.15 * size;
                *left >= frame.left && *right <= frame.right + frame.em && taken.iter().all(clear)
            };
            if text.starts_with(|first| ('①'..='⑨').contains(&first)) {
                pen.disc((*x, *y), 0.62 * frame.em, (palette.paper, 1.0));
                pen.text(text, (*x, *y), Align::Centre, 1.3 * frame.em, *colour);
            } else if let Some(place @ [left, right, y]) = places.find(free) {
                pen.rectangle((left - 2.0, y - 0.6 * size), (right, y + 0.6 * size), (palette.paper, 0.72));
                pen.text(text, (left, y), Align::Left, size, *colour);
                taken.push(place);
            }
        }
    }
}
