//! Sets each circled number on its series, where it is least likely to be taken for another's.

use super::{Align, Annotations, Frame, Palette, Pen, Pixel};
use crate::plot::{Plot, Series, Style};

/// About how many places along a series are tried.
const PLACES: usize = 30;

pub fn draw(plot: &Plot, pen: &mut dyn Pen, frame: &Frame, palette: &Palette, labels: &mut Annotations) {
    let em = frame.em;
    let mut placed = Vec::<(char, Pixel)>::new();
    let pixels = |series: &Series| -> Vec<Pixel> {
        series.points.iter().map(|point| frame.pixel(point.x, point.y)).filter(|pixel| frame.holds(*pixel)).collect()
    };
    for series in plot.current() {
        let Some(number) = series.number.filter(|number| placed.iter().all(|(known, _)| known != number)) else {
            continue;
        };
        let own = pixels(series);
        let aside = if series.style == Style::Points { 1.1 * em } else { 0.0 };
        let others: Vec<Pixel> = plot.current().filter(|other| other.hue != series.hue).flat_map(pixels).collect();
        let gap = |(x, y): Pixel, (to_x, to_y): Pixel| ((x - to_x).powi(2) + (y - to_y).powi(2)).sqrt() / em;
        let score = |place @ (x, y): Pixel| {
            let to_edge = (y - frame.top).min(frame.bottom - y).min(x - frame.left).min(frame.right - x) / em;
            let to_others = others.iter().map(|other| gap(place, *other)).fold(2.0, f64::min);
            // Curves part towards the right, which breaks ties.
            4.0 * to_edge.min(2.0) + to_others + 0.2 * x / frame.right
        };
        let places = own.iter().step_by(own.len() / PLACES + 1).map(|(x, y)| (x + aside, *y));
        let places =
            places.filter(|place| frame.holds(*place) && placed.iter().all(|(_, other)| gap(*place, *other) > 1.5));
        if let Some((_, place)) = places.map(|place| (score(place), place)).max_by(|a, b| a.0.total_cmp(&b.0)) {
            pen.disc(place, 0.62 * em, (palette.paper, 1.0));
            pen.text(&number.to_string(), place, Align::Centre, 1.3 * em, palette.of(series.hue));
            labels.keep_clear(place, 0.7 * em);
            placed.push((number, place));
        }
    }
}
