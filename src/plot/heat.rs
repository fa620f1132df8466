//! A map of a ratio over a grid, drawn as filled contours.

use super::palette::{Hue, Palette, Rgb, ramp};
use super::pen::{Align, Pen, text_width};
use super::{Frame, Plot};
use crate::input::number::short;

/// The ratios at which the colour changes.
const LEVELS: [f64; 10] = [1.02, 1.05, 1.1, 1.2, 1.5, 2.0, 4.0, 10.0, 100.0, 1e4];

/// Ratios are interpolated as ln(log₁₀ ratio). These keep that finite for an infinite ratio, and for a ratio of 1.
const HIGHEST_LOG10: f64 = 8.0;
const LEAST_EXCESS: f64 = 0.005;

/// The contours are traced on cells that are too small to see, up to as many as can be drawn within a frame.
const CELL_PIXELS: f64 = 1.5;
const MOST_COLUMNS: usize = 400;
const MOST_ROWS: usize = 220;

#[derive(Clone, Debug, PartialEq)]
pub struct Heat {
    pub label: String,
    /// How the values were found.
    pub source: &'static str,
    /// The nodes on each axis, evenly spaced from end to end.
    pub side: usize,
    /// log₁₀ of the ratio, by rows from the bottom; NaN where it is not known, and infinite where it is unstable.
    pub values: Vec<f64>,
    /// The unstable region lies above the line between these heights at the left and right edges.
    pub unstable: Option<[f64; 2]>,
    pub stale: bool,
}

fn colour(band: usize) -> Rgb {
    ramp(share(band, LEVELS.len()))
}

fn share(index: usize, count: usize) -> f64 {
    index as f64 / count as f64
}

impl Heat {
    pub(super) fn remember(&mut self, old: &Self) {
        if !self.values.iter().any(|value| value.is_finite()) && old.values.len() == self.values.len() {
            self.values = old.values.clone();
            self.stale = true;
        }
    }

    /// The coordinates and value of each node that is known.
    pub fn nodes<'a>(&'a self, plot: &'a Plot) -> impl Iterator<Item = (f64, f64, f64)> + 'a {
        let at = |index: usize, [low, high]: [f64; 2]| {
            crate::math::significant(low + (high - low) * index as f64 / (self.side - 1) as f64, 12)
        };
        let known = self.values.iter().enumerate().filter(|(_, value)| !value.is_nan() && !self.stale);
        known.map(move |(k, &value)| (at(k % self.side, plot.x.range), at(k / self.side, plot.y.range), value))
    }

    /// The colour level at shares `u` and `v` of the axes, from the finest cell whose corners are known. Interpolating
    /// the log of the excess over 1 keeps the cliffs from swallowing their neighbours.
    fn level(&self, shaped: &[f64], u: f64, v: f64) -> Option<f64> {
        [1, 2, 4].into_iter().find_map(|stride| {
            let cells = (self.side - 1) / stride;
            let [(i, across), (j, up)] =
                [u, v].map(|share| ((share * cells as f64) as usize, (share * cells as f64).fract()));
            let row = |j: usize| {
                shaped[(j * self.side + i) * stride] * (1.0 - across)
                    + shaped[(j * self.side + i + 1) * stride] * across
            };
            Some(row(j) * (1.0 - up) + row(j + 1) * up).filter(|value| !value.is_nan())
        })
    }

    pub(super) fn draw(&self, pen: &mut dyn Pen, frame: &Frame, palette: &Palette) {
        let Frame { left, right, top, bottom, .. } = *frame;
        let shape = |log10: f64| (log10.clamp(0.0, HIGHEST_LOG10) + LEAST_EXCESS).ln();
        let shaped: Vec<f64> = self.values.iter().map(|&value| shape(value)).collect();
        let edges = LEVELS.map(|level| shape(level.log10()));
        let columns = (((right - left) / CELL_PIXELS) as usize).min(MOST_COLUMNS);
        let rows = (((bottom - top) / CELL_PIXELS) as usize).min(MOST_ROWS);
        let corner =
            |column, row| (left + (right - left) * share(column, columns), bottom - (bottom - top) * share(row, rows));
        // Each colour is one outline: its strips are joined by edges that go there and back, and so enclose nothing.
        let mut outlines = vec![Vec::new(); LEVELS.len() + 1];
        for row in 0..rows {
            let band = |column| {
                let level = self.level(&shaped, share(2 * column + 1, 2 * columns), share(2 * row + 1, 2 * rows))?;
                Some(edges.partition_point(|edge| *edge < level))
            };
            let bands: Vec<_> = (0..columns).map(band).collect();
            let mut start = 0;
            for run in bands.chunk_by(|a, b| a == b) {
                if let Some(band) = run[0] {
                    // Each strip reaches under its neighbours, so that no seam shows.
                    let from = corner(start, row);
                    let to = corner((start + run.len() + 1).min(columns), (row + 2).min(rows));
                    outlines[band].extend([(left, from.1), (to.0, from.1), to, (from.0, to.1), from, (left, from.1)]);
                }
                start += run.len();
            }
        }
        pen.rectangle((left, top), (right, bottom), (palette.grid, 1.0));
        for (band, outline) in outlines.iter().enumerate() {
            pen.polygon(outline, (colour(band), 1.0));
        }
        if self.stale {
            pen.rectangle((left, top), (right, bottom), (palette.paper, 0.75));
        }
        self.draw_unstable(pen, frame, palette);
        self.draw_scale(pen, frame, palette);
    }

    fn draw_scale(&self, pen: &mut dyn Pen, &Frame { right, top, bottom, em, .. }: &Frame, palette: &Palette) {
        let height = |band: usize| bottom - (bottom - top) * share(band, LEVELS.len() + 1);
        for band in 0..=LEVELS.len() {
            pen.rectangle(
                (right + 0.7 * em, height(band)),
                (right + 1.5 * em, height(band + 1) - 0.5),
                (colour(band), 1.0),
            );
            if band > 0 {
                pen.text(
                    &short(LEVELS[band - 1]),
                    (right + 1.8 * em, height(band)),
                    Align::Left,
                    0.85 * em,
                    palette.text,
                );
            }
        }
        pen.text(&self.label, (right + 5.4 * em, (top + bottom) / 2.0), Align::Upward, em, palette.text);
    }

    fn draw_unstable(&self, pen: &mut dyn Pen, frame: &Frame, palette: &Palette) {
        let Some([from, to]) = self.unstable.map(|ends| ends.map(|y| frame.pixel(0.0, y).1)) else { return };
        let border = crate::math::evenly(0.0, 1.0, 200)
            .map(|share| (frame.left + (frame.right - frame.left) * share, from + (to - from) * share));
        let border: Vec<_> = border.filter(|(_, y)| *y >= frame.top).map(|pixel| frame.inside(pixel)).collect();
        let (Some(&(left, _)), Some(&(right, _))) = (border.first(), border.last()) else { return };
        pen.polygon(&[border.as_slice(), &[(right, frame.top), (left, frame.top)]].concat(), (palette.grid, 1.0));
        pen.line(&border, (palette.of(Hue::Ink), 1.0), frame.em / 8.0, None);
        for (text, size, down, colour) in
            [("Unstable", 1.1, 1.2, palette.of(Hue::Ink)), ("even at step N", 0.92, 2.5, palette.text)]
        {
            let at = (left + 0.8 * frame.em, frame.top + down * frame.em);
            let size = size * frame.em;
            let end = at.0 + text_width(text, size);
            if end < right && border.iter().all(|(x, y)| *x > end || *y > at.1 + 0.6 * size) {
                pen.text(text, at, Align::Left, size, colour);
            }
        }
    }
}
