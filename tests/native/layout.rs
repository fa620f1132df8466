//! No text in a plot covers another or leaves its canvas.

use stepsize_lab::plot::palette::{LIGHT, Rgb};
use stepsize_lab::plot::pen::{Align, Ink, Pen, Pixel, text_width};
use stepsize_lab::plot::{Frame, Plot};

/// Each text, with its left, top, right and bottom.
#[derive(Default)]
struct Texts(Vec<(String, [f64; 4])>);

impl Pen for Texts {
    fn line(&mut self, _: &[Pixel], _: Ink, _: f64, _: Option<[f64; 2]>) {}
    fn polygon(&mut self, _: &[Pixel], _: Ink) {}
    fn disc(&mut self, _: Pixel, _: f64, _: Ink) {}

    fn text(&mut self, text: &str, (x, y): Pixel, align: Align, size: f64, _: Rgb) {
        let (width, half) = (text_width(text, size), 0.4 * size);
        let edges = match align {
            Align::Left => [x, y - half, x + width, y + half],
            Align::Centre => [x - width / 2.0, y - half, x + width / 2.0, y + half],
            Align::Right => [x - width, y - half, x, y + half],
            Align::Upward => [x - half, y - width / 2.0, x + half, y + width / 2.0],
        };
        self.0.push((text.into(), edges));
    }
}

/// At the sizes that a plot has on a phone, a laptop and a projector.
pub fn check_texts(plot: &Plot, place: &str) {
    for size @ (width, height) in [(290.0, 210.0), (505.0, 215.0), (505.0, 460.0), (740.0, 350.0)] {
        let mut texts = Texts::default();
        plot.draw(&mut texts, &Frame::new(plot, 0.0, size), &LIGHT);
        let place = format!("{} at {size:?} in {place}", plot.id);
        for (index, (text, [left, top, right, bottom])) in texts.0.iter().enumerate() {
            assert!(*left >= 0.0 && *top >= 0.0 && *right <= width && *bottom <= height, "“{text}” leaves {place}");
            for (other, edges) in &texts.0[..index] {
                let is_apart = *right <= edges[0] || *bottom <= edges[1] || *left >= edges[2] || *top >= edges[3];
                assert!(is_apart, "“{text}” covers “{other}” in {place}");
            }
        }
    }
}
