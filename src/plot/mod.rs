//! A plot as data, and its forms: drawn on any plotters backend, read under a pointer, and as a table.

mod axis;
mod draw;
pub mod figure;
mod heat;
pub mod markup;
pub mod palette;
mod pen;
pub mod readout;
pub mod table;

pub use axis::Axis;
pub use draw::Frame;
pub use heat::Heat;
pub use palette::Hue;
pub use pen::{FINENESS, Pen, Plotter};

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

/// What backs a theory curve.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Standing {
    Proved,
    Outside,
    Derived,
}

impl Standing {
    pub fn label(self) -> &'static str {
        ["proved", "outside assumptions", "derived by us"][self as usize]
    }

    pub fn meaning(self) -> &'static str {
        [
            "The paper proves this for the current model and ρ, as n grows.",
            "The paper's formula, evaluated where its assumptions do not hold or cannot be checked.",
            "Not proved in the paper: our own derivation, or a classical result, checked against exact values or simulation.",
        ][self as usize]
    }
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

    pub fn standing(self, standing: Standing) -> Self {
        Self { standing: Some(standing), ..self }
    }

    pub fn pending(self, pending: bool) -> Self {
        Self { pending, ..self }
    }

    pub fn hidden(self) -> Self {
        Self { hidden: true, ..self }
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

/// A labelled stretch of the x axis, or a line across it if its ends coincide.
#[derive(Clone, Debug, PartialEq)]
pub struct Mark {
    pub span: [f64; 2],
    pub label: String,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Plot {
    pub id: String,
    /// Text with formulas.
    pub title: String,
    pub x: Axis,
    pub y: Axis,
    pub series: Vec<Series>,
    pub marks: Vec<Mark>,
    pub heat: Option<Heat>,
    /// Why there is nothing to draw.
    pub excuse: Option<String>,
    /// Whether points lie anywhere in the plane, rather than being functions of x.
    pub planar: bool,
    /// The settings that a click takes from its x and y.
    pub picks: Option<[&'static str; 2]>,
    /// Its share of the page's width, in sixths.
    pub width: usize,
}

impl Plot {
    pub fn new(id: &str, title: &str, x: Axis, y: Axis) -> Self {
        Self { id: id.into(), title: title.into(), x, y, width: 3, ..Self::default() }
    }

    pub fn excused(id: &str, title: &str, why: &str) -> Self {
        Self { excuse: Some(why.into()), ..Self::new(id, title, Axis::default(), Axis::default()) }
    }

    pub fn add(&mut self, series: impl Into<Option<Series>>) {
        self.series.extend(series.into());
    }

    pub fn mark(&mut self, from: f64, to: f64, label: impl Into<String>) {
        self.marks.push(Mark { span: [from, to], label: label.into() });
    }

    /// The series on show for the current settings.
    pub fn current(&self) -> impl Iterator<Item = &Series> + Clone {
        self.series.iter().filter(|series| !series.hidden && !series.stale)
    }

    /// Sets the y range around `anchors` and the theory curves, which move smoothly with the settings. The other
    /// series may stretch it by `reach` below and above; past that they end in a marker.
    pub fn fit(mut self, anchors: &[f64], reach: [f64; 2]) -> Self {
        let values = |theory: bool| {
            let series = self.current().filter(move |series| series.standing.is_some() == theory);
            axis::extent(series.flat_map(|series| &series.points).map(|point| point.y))
        };
        let core = axis::extent(anchors.iter().copied()).or(values(true));
        self.y.cover(match (core, values(false)) {
            (Some([low, high]), Some([least, most])) => {
                Some([least.clamp(low - reach[0], low), most.clamp(high, high + reach[1])])
            }
            (core, others) => core.or(others),
        });
        self
    }

    /// Sets the y range to hold every finite value.
    pub fn fit_all(mut self) -> Self {
        self.y.cover(axis::extent(self.current().flat_map(|series| &series.points).map(|point| point.y)));
        self
    }

    /// Numbers the series that share a style, one number for each colour.
    pub fn number_lookalikes(&mut self) {
        let named = || self.current().filter(|series| !series.label.is_empty() && series.standing.is_none());
        let mut hues = Vec::new();
        for series in
            named().filter(|series| named().any(|other| other.style == series.style && other.hue != series.hue))
        {
            hues.extend((!hues.contains(&series.hue)).then_some(series.hue));
        }
        for series in self.series.iter_mut().filter(|series| !series.label.is_empty() && series.standing.is_none()) {
            series.number = hues
                .iter()
                .position(|hue| *hue == series.hue)
                .and_then(|index| char::from_u32('①' as u32 + index as u32));
        }
    }

    /// Keeps, faintly, what `earlier` showed for the series that are still on their way.
    pub fn remember(&mut self, earlier: &Self) {
        let kept = self.series.iter().filter(|series| series.pending && !series.hidden).filter_map(|series| {
            let old = earlier.series.iter().find(|old| old.id == series.id && (old.stale || !old.pending))?;
            Some(Series { stale: true, ..old.clone() })
        });
        let kept: Vec<Series> = kept.collect();
        self.series.splice(0..0, kept);
        if let (Some(heat), Some(old)) = (&mut self.heat, &earlier.heat) {
            heat.remember(old);
        }
    }
}
