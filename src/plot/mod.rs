//! A plot as data, and its forms: drawn on any plotters backend, read under a pointer, and as a table.

mod axis;
mod draw;
pub mod figure;
mod heat;
pub mod markup;
pub mod palette;
pub mod pen;
pub mod readout;
mod series;
pub mod table;

pub use axis::Axis;
pub use draw::Frame;
pub use heat::Heat;
pub use palette::Hue;
pub use pen::{FINENESS, Pen, Plotter};
pub use series::{Point, Series, Style};

pub use crate::theory::claims::Standing;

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

    pub fn full_width(self) -> Self {
        Self { width: 6, ..self }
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
