//! Draws a plot's axes, marks and series.

mod clip;
mod labels;
mod numbers;
mod series;

pub use series::swatch;

use super::palette::{Hue, Palette};
use super::pen::{Align, Pen, Pixel, text_width};
use super::{Axis, Plot, markup};
use labels::{Annotations, Rank};

/// In widths of the plot. An infinite value is put this far off, where lines to it can still be clipped.
const FARTHEST: f64 = 1e6;

/// Places this close, in pixels, differ only by rounding.
pub const SAME_PIXEL: f64 = 0.01;

/// Where a plot's data lie on the page.
#[derive(Clone, Copy, Debug)]
pub struct Frame {
    pub left: f64,
    pub right: f64,
    pub top: f64,
    pub bottom: f64,
    /// The size of text, which all else is in proportion to.
    pub em: f64,
    x: [f64; 2],
    y: [f64; 2],
}

impl Frame {
    /// For a plot that fills `size` pixels from the height `top`. The margins do not depend on the data.
    pub fn new(plot: &Plot, top: f64, (width, height): Pixel) -> Self {
        let em = (width / 37.0).min(height / 20.0).clamp(11.0, 19.0);
        let right = width - em * if plot.heat.is_some() { 6.0 } else { 1.7 };
        Self {
            left: 5.4 * em,
            right,
            top: top + 0.8 * em,
            bottom: top + height - 3.2 * em,
            em,
            x: plot.x.range,
            y: plot.y.range,
        }
    }

    pub fn pixel(&self, x: f64, y: f64) -> Pixel {
        let share = |value: f64, [low, high]: [f64; 2]| ((value - low) / (high - low)).clamp(-FARTHEST, FARTHEST);
        (
            self.left + (self.right - self.left) * share(x, self.x),
            self.bottom + (self.top - self.bottom) * share(y, self.y),
        )
    }

    /// The nearest pixel inside the frame.
    pub fn inside(&self, (x, y): Pixel) -> Pixel {
        (x.min(self.right).max(self.left), y.min(self.bottom).max(self.top))
    }

    pub fn holds(&self, pixel: Pixel) -> bool {
        let nearest = self.inside(pixel);
        (nearest.0 - pixel.0).abs() < SAME_PIXEL && (nearest.1 - pixel.1).abs() < SAME_PIXEL
    }
}

/// As many as their labels leave room for.
fn ticks_across(axis: &Axis, &Frame { left, right, em, .. }: &Frame) -> Vec<(f64, String)> {
    let usual = axis.ticks((right - left) / (4.2 * em));
    let widest = usual.iter().map(|(_, label)| text_width(label, em) + 0.8 * em).fold(4.2 * em, f64::max);
    axis.ticks((right - left) / widest)
}

impl Plot {
    pub fn draw(&self, pen: &mut dyn Pen, frame: &Frame, palette: &Palette) {
        if self.excuse.is_some() || frame.right <= frame.left || frame.bottom <= frame.top {
            return;
        }
        let mut labels = Annotations::default();
        self.draw_axes(pen, frame, palette);
        self.draw_marks(pen, frame, palette, &mut labels);
        if let Some(heat) = &self.heat {
            heat.draw(pen, frame, palette);
        }
        for series in self.series.iter().filter(|series| !series.hidden) {
            series::draw(self, series, pen, frame, palette, &mut labels);
        }
        numbers::draw(self, pen, frame, palette, &mut labels);
        labels.draw(pen, frame, palette);
    }

    fn draw_marks(&self, pen: &mut dyn Pen, frame: &Frame, palette: &Palette, labels: &mut Annotations) {
        let neutral = palette.of(Hue::Neutral);
        for mark in &self.marks {
            let [from, to] = mark.span.map(|x| frame.pixel(x, self.y.range[0]));
            let left = frame.inside(from).0;
            let right = frame.inside(to).0;
            if mark.span[0] == mark.span[1] && frame.holds(from) {
                pen.line(&[(left, frame.top), (left, frame.bottom)], (palette.text, 0.75), 1.2, None);
            } else if right > left {
                pen.rectangle((left, frame.top), (right, frame.bottom), (neutral, 0.13));
            } else {
                continue;
            }
            labels.add(Rank::Mark, markup::plain(&mark.label), (left, frame.bottom - 0.9 * frame.em), palette.text);
        }
    }

    fn draw_axes(&self, pen: &mut dyn Pen, frame: &Frame, palette: &Palette) {
        let Frame { left, right, top, bottom, em, .. } = *frame;
        let (x_axis, x_origin) = self.x.recentred();
        let (y_axis, y_origin) = self.y.recentred();
        let mut free_from = 0.0;
        for (tick, label) in ticks_across(&x_axis, frame) {
            let x = frame.pixel(x_origin + tick, 0.0).0;
            let half = text_width(&label, em) / 2.0;
            pen.line(&[(x, top), (x, bottom)], (palette.grid, 1.0), 1.0, None);
            let centre = x.min(right + 1.6 * em - half);
            if centre - half >= free_from {
                pen.text(&label, (centre, bottom + em), Align::Centre, em, palette.text);
                free_from = centre + half + 0.3 * em;
            }
        }
        for (tick, label) in y_axis.ticks((bottom - top) / (2.0 * em)) {
            let y = frame.pixel(0.0, y_origin + tick).1;
            pen.line(&[(left, y), (right, y)], (palette.grid, 1.0), 1.0, None);
            let size = em.min(3.3 * em / text_width(&label, 1.0));
            pen.text(&label, (left - 0.45 * em, y), Align::Right, size, palette.text);
        }
        pen.line(&[(left, top), (left, bottom), (right, bottom)], (palette.of(Hue::Neutral), 1.0), 1.0, None);
        let [x_label, y_label] = [x_axis, y_axis].map(|axis| markup::plain(&axis.label));
        pen.text(&x_label, ((left + right) / 2.0, bottom + 2.4 * em), Align::Centre, em, palette.text);
        pen.text(&y_label, (0.75 * em, (top + bottom) / 2.0), Align::Upward, em, palette.text);
    }
}
