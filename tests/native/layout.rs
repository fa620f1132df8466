//! No text in a plot covers another or leaves its canvas, and its numbers are right at any scale.

use crate::support::Dice;
use stepsize_lab::input::number::{Expect, parse};
use stepsize_lab::plot::palette::{LIGHT, Rgb};
use stepsize_lab::plot::pen::{Align, Ink, Pen, Pixel, text_width};
use stepsize_lab::plot::{Axis, Frame, Plot};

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

fn read(label: &str) -> f64 {
    parse(&label.replace(',', ""), Expect::Any).unwrap()
}

#[test]
fn ticks_and_read_outs_say_where_they_are_at_any_scale() {
    let mut dice = Dice::new(3);
    for _ in 0..2000 {
        let centre = dice.pick(&[-1.0, 1.0, 2.0, 7.654_321]) * 10f64.powf(dice.between(-12.0, 12.0).round());
        let width = centre.abs() * 10f64.powf(dice.between(-11.0, 1.0));
        let axis = Axis::linear("θ").covering([centre - width / 2.0, centre + width / 2.0].into_iter());
        assert!(axis.range[1] - axis.range[0] < 2.0 * width, "{axis:?}");

        let (labelled, origin) = axis.recentred();
        let named = labelled.label.replace("θ − ", "").replace("θ + ", "−").replace('θ', "0");
        assert!((read(&named) - origin).abs() < 1e-3 * width, "{labelled:?}");
        for axis in [&axis, &labelled] {
            let ticks = axis.ticks(6.0);
            assert!(ticks.len() >= 2, "{axis:?}");
            assert!(ticks.iter().all(|(tick, label)| (read(label) - tick).abs() < 1e-3 * width), "{ticks:?}");
        }

        let value = centre + width * dice.between(-0.5, 0.5);
        assert!((read(&axis.show(value)) - value).abs() < 0.02 * width, "{value} on {axis:?}");
        check_texts(&Plot::new("scales", "", axis.clone(), axis), &format!("{centre} ± {width}"));
    }
}

#[test]
fn a_flat_line_and_a_sliver_of_a_decade_get_usable_axes() {
    let [low, high] = Axis::linear("").covering([3e-9].into_iter()).range;
    assert!(0.0 < low && low < 3e-9 && 3e-9 < high && high < 1e-8);
    let ticks = Axis::log("").over(1100f64.log10(), 1300f64.log10()).ticks(3.0);
    assert_eq!(ticks.iter().map(|(_, label)| label).collect::<Vec<_>>(), ["1,100", "1,200", "1,300"]);
}
