//! A plot as a figure that stands alone, with its title, legend and settings drawn in.

use super::palette::{Hue, LIGHT};
use super::pen::{Align, Pen, text_width};
use super::{FINENESS, Frame, Plot, Plotter, Series, markup};
use plotters::prelude::SVGBackend;

pub use super::draw::swatch;

pub const WIDTH: f64 = 640.0;
const MARGIN: f64 = 14.0;
const PLOT_HEIGHT: f64 = 340.0;
const LEGEND_SIZE: f64 = 13.0;
const LEGEND_ROW: f64 = 20.0;
const CAPTION_SIZE: f64 = 10.5;
const CAPTION_ROW: f64 = 15.0;
const TITLE_SIZE: f64 = 16.0;
const TITLE_HEIGHT: f64 = 38.0;

/// plotters' SVG backend divides the size of text by this.
const SVG_TEXT_SCALE: f64 = 1.24;

pub struct Figure<'a> {
    plot: &'a Plot,
    /// Each entry's series, left edge and row.
    legend: Vec<(&'a Series, f64, usize)>,
    caption: Vec<String>,
}

/// Lays items of these widths out in rows, giving each its left edge and row.
fn flow(widths: impl Iterator<Item = f64>) -> impl Iterator<Item = (f64, usize)> {
    widths.scan((MARGIN, 0), |(left, row), width| {
        if *left > MARGIN && *left + width > WIDTH - MARGIN {
            (*left, *row) = (MARGIN, *row + 1);
        }
        Some((std::mem::replace(left, *left + width), *row))
    })
}

impl<'a> Figure<'a> {
    pub fn new(plot: &'a Plot, caption: &str) -> Self {
        let named = plot.current().filter(|series| !series.label.is_empty());
        let places = flow(
            named.clone().map(|series| text_width(&series.numbered(&series.name()), LEGEND_SIZE) + 3.4 * LEGEND_SIZE),
        );
        let legend = named.zip(places).map(|(series, (left, row))| (series, left, row)).collect();
        let words = caption.split_inclusive(' ');
        let mut lines = Vec::<String>::new();
        for (word, (_, row)) in words.clone().zip(flow(words.map(|word| text_width(word, CAPTION_SIZE)))) {
            lines.resize(row + 1, String::new());
            lines[row] += word;
        }
        Self { plot, legend, caption: lines }
    }

    fn plot_top(&self) -> f64 {
        TITLE_HEIGHT + LEGEND_ROW * self.legend.last().map_or(0, |(.., row)| row + 1) as f64
    }

    pub fn height(&self) -> f64 {
        self.plot_top() + PLOT_HEIGHT + CAPTION_ROW * self.caption.len() as f64 + MARGIN
    }

    pub fn draw(&self, pen: &mut dyn Pen) {
        let ink = LIGHT.of(Hue::Ink);
        let title = markup::plain(&self.plot.title);
        pen.rectangle((0.0, 0.0), (WIDTH, self.height()), (LIGHT.paper, 1.0));
        pen.text(
            &title,
            (MARGIN, 21.0),
            Align::Left,
            TITLE_SIZE.min((WIDTH - 2.0 * MARGIN) / text_width(&title, 1.0)),
            ink,
        );
        for &(series, left, row) in &self.legend {
            let y = TITLE_HEIGHT + 9.0 + LEGEND_ROW * row as f64;
            swatch(pen, series, (left + 0.9 * LEGEND_SIZE, y), LEGEND_SIZE, &LIGHT);
            pen.text(&series.numbered(&series.name()), (left + 2.2 * LEGEND_SIZE, y), Align::Left, LEGEND_SIZE, ink);
        }
        let current = Plot { series: self.plot.current().cloned().collect(), ..self.plot.clone() };
        current.draw(pen, &Frame::new(&current, self.plot_top(), (WIDTH - 6.0, PLOT_HEIGHT)), &LIGHT);
        for (row, line) in self.caption.iter().enumerate() {
            pen.text(
                line,
                (MARGIN, self.plot_top() + PLOT_HEIGHT + 12.0 + CAPTION_ROW * row as f64),
                Align::Left,
                CAPTION_SIZE,
                LIGHT.text,
            );
        }
    }

    pub fn svg(&self) -> String {
        let mut svg = String::new();
        let [width, height] = [WIDTH, self.height()].map(|length| (length * FINENESS) as u32);
        self.draw(&mut Plotter {
            backend: SVGBackend::with_string(&mut svg, (width, height)),
            text_scale: SVG_TEXT_SCALE,
            set_dash: None,
        });
        let natural =
            format!(r#"width="{WIDTH}" height="{}" stroke-linecap="round" stroke-linejoin="round""#, self.height());
        svg.replacen(&format!(r#"width="{width}" height="{height}""#), &natural, 1)
    }
}
