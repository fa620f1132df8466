//! The few strokes that plots are made of, in pixels, on any plotters backend.

use super::palette::Rgb;
use plotters::element::{DashedPathElement, Drawable};
use plotters::prelude::*;
use plotters::style::text_anchor::{HPos, Pos, VPos};

/// plotters takes whole-number coordinates, so everything is drawn this many times too large and scaled down.
pub const FINENESS: f64 = 8.0;

pub type Pixel = (f64, f64);

/// A colour and its opacity.
pub type Ink = (Rgb, f64);

#[derive(Clone, Copy)]
pub enum Align {
    Left,
    Centre,
    Right,
    /// Centred, and reading upward.
    Upward,
}

pub trait Pen {
    /// `dash` is the length of a dash and of a gap.
    fn line(&mut self, points: &[Pixel], ink: Ink, width: f64, dash: Option<[f64; 2]>);
    fn polygon(&mut self, points: &[Pixel], ink: Ink);
    fn disc(&mut self, centre: Pixel, radius: f64, ink: Ink);
    /// Vertically centred on `at`.
    fn text(&mut self, text: &str, at: Pixel, align: Align, size: f64, colour: Rgb);

    fn rectangle(&mut self, (left, top): Pixel, (right, bottom): Pixel, ink: Ink) {
        self.polygon(&[(left, top), (right, top), (right, bottom), (left, bottom)], ink);
    }
}

/// A guess at the width of text. Measuring would tie the layout to one machine's fonts, and a host page's styles.
pub fn text_width(text: &str, size: f64) -> f64 {
    let width = |c: char| match c {
        ' ' | ',' | '.' | ':' | ';' | 'i' | 'l' | 'j' | 't' | 'f' | 'r' | '(' | ')' | '[' | ']' | '\u{2009}' => 0.34,
        '\u{2070}'..='\u{209f}' | '²' | '³' | '¹' => 0.44,
        _ if c.is_ascii_uppercase() || "mw%×=+−".contains(c) => 0.8,
        _ => 0.63,
    };
    size * text.chars().map(width).sum::<f64>()
}

/// Takes the lengths of a dash and a gap, or none for a solid line.
type SetDash<'a> = &'a dyn Fn(&[f64]);

pub struct Plotter<'a, B> {
    pub backend: B,
    /// Undoes a backend's own scaling of text.
    pub text_scale: f64,
    /// Makes the backend dash its lines itself, where it can: plotters draws each dash as a line of its own.
    pub set_dash: Option<SetDash<'a>>,
}

const FONT: &str = "system-ui, Helvetica, Arial, sans-serif";

fn fine((x, y): Pixel) -> (i32, i32) {
    ((x * FINENESS).round() as i32, (y * FINENESS).round() as i32)
}

fn colour(([red, green, blue], opacity): Ink) -> RGBAColor {
    RGBAColor(red, green, blue, opacity)
}

// A backend fails only if its canvas is lost, and then there is nothing to show the error on.
impl<B: DrawingBackend> Pen for Plotter<'_, B> {
    fn line(&mut self, points: &[Pixel], ink: Ink, width: f64, dash: Option<[f64; 2]>) {
        let style = colour(ink).stroke_width((width * FINENESS) as u32);
        let mut points = points.iter().copied().map(fine).collect::<Vec<_>>();
        points.dedup();
        match (dash.map(|lengths| lengths.map(|length| length * FINENESS)), self.set_dash) {
            (None, _) => drop(self.backend.draw_path(points, &style)),
            (Some(lengths), Some(set_dash)) => {
                set_dash(&lengths);
                drop(self.backend.draw_path(points, &style));
                set_dash(&[]);
            }
            (Some([dash, gap]), None) => {
                let path = DashedPathElement::new(points.clone(), dash as i32, gap as i32, style);
                drop(path.draw(points.into_iter(), &mut self.backend, (1, 1)));
            }
        }
    }

    fn polygon(&mut self, points: &[Pixel], ink: Ink) {
        let _ = self.backend.fill_polygon(points.iter().copied().map(fine), &colour(ink));
    }

    fn disc(&mut self, centre: Pixel, radius: f64, ink: Ink) {
        let _ = self.backend.draw_circle(fine(centre), (radius * FINENESS) as u32, &colour(ink), true);
    }

    fn text(&mut self, text: &str, at: Pixel, align: Align, size: f64, ink: Rgb) {
        let turn = if matches!(align, Align::Upward) { FontTransform::Rotate270 } else { FontTransform::None };
        let across = match align {
            Align::Left => HPos::Left,
            Align::Centre | Align::Upward => HPos::Center,
            Align::Right => HPos::Right,
        };
        let anchor = Pos::new(across, VPos::Center);
        let font =
            FontDesc::new(FontFamily::Name(FONT), size * FINENESS * self.text_scale, FontStyle::Normal).transform(turn);
        // XML allows none of these, so an SVG with one would not open.
        let printable: String =
            text.chars().filter(|c| !c.is_control() && !matches!(c, '\u{fffe}' | '\u{ffff}')).collect();
        let _ = self.backend.draw_text(&printable, &font.color(&colour((ink, 1.0))).pos(anchor), fine(at));
    }
}
