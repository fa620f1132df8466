//! One curve or set of points, and how it is to look.

use super::{Hue, Standing, markup};

/// Coordinates are as drawn: on a logarithmic axis, the log₁₀ of the value.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Point {
    pub x: f64,
    /// NaN breaks a line.
    pub y: f64,
    /// An interval around `y`.
    pub range: Option<[f64; 2]>,
}

impl From<(f64, f64)> for Point {
    fn from((x, y): (f64, f64)) -> Self {
        Self { x, y, range: None }
    }
}

/// Theory is dashed, exact answers are solid, and simulation is points or a thin line.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Style {
    Dashed,
    ShortDashed,
    Dotted,
    Solid,
    /// With a band where the points have ranges.
    Thin,
    /// With error bars; hollow where there is none.
    Points,
    Cloud,
    Bars,
    Star,
    Cross,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Series {
    pub id: String,
    /// Text with formulas. An empty label keeps the series out of the legend.
    pub label: String,
    pub style: Style,
    pub hue: Hue,
    pub points: Vec<Point>,
    pub standing: Option<Standing>,
    /// A circled digit, where only colour would otherwise tell it from another series.
    pub number: Option<char>,
    /// More points are on their way.
    pub pending: bool,
    pub hidden: bool,
    /// Left over from earlier settings: drawn faintly, and never read or exported.
    pub stale: bool,
}

impl Series {
    pub fn new<P: Into<Point>>(
        id: &str,
        label: &str,
        style: Style,
        hue: Hue,
        points: impl IntoIterator<Item = P>,
    ) -> Self {
        Self::of(id, label, style, hue, points.into_iter().map(P::into).collect())
    }

    fn of(id: &str, label: &str, style: Style, hue: Hue, points: Vec<Point>) -> Self {
        Self {
            id: id.into(),
            label: label.into(),
            style,
            hue,
            points,
            standing: None,
            number: None,
            pending: false,
            hidden: false,
            stale: false,
        }
    }

    /// A theory curve. It has the id `theory`, unless it is named otherwise.
    pub fn theory(label: &str, hue: Hue, standing: Standing, points: Vec<(f64, f64)>) -> Self {
        Self { standing: Some(standing), ..Self::new("theory", label, Style::Dashed, hue, points) }
    }

    pub fn with_id(self, id: &str) -> Self {
        Self { id: id.into(), ..self }
    }

    pub fn named(self, id: &str, label: &str) -> Self {
        Self { label: label.into(), ..self.with_id(id) }
    }

    pub fn styled(self, style: Style) -> Self {
        Self { style, ..self }
    }

    /// Subtracts a function of x from every value.
    pub fn relative_to(mut self, base: impl Fn(f64) -> f64) -> Self {
        for Point { x, y, range } in &mut self.points {
            let base = base(*x);
            *y -= base;
            *range = range.map(|ends| ends.map(|end| end - base));
        }
        self
    }

    pub fn pending(self, pending: bool) -> Self {
        Self { pending, ..self }
    }

    pub fn hidden(self) -> Self {
        Self { hidden: true, ..self }
    }

    pub fn has_ranges(&self) -> bool {
        self.points.iter().any(|point| point.range.is_some())
    }

    /// The label as it stands in a legend.
    pub fn numbered(&self, label: &str) -> String {
        self.number.map_or(label.into(), |number| format!("{number} {label}"))
    }

    /// The label without markup, with the standing.
    pub fn name(&self) -> String {
        let label = if self.label.is_empty() { self.id.clone() } else { markup::plain(&self.label) };
        self.standing.map_or_else(|| label.clone(), |standing| format!("{label} [{}]", standing.label()))
    }
}
