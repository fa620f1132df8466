//! What a plot says at a place, for a pointer or the keyboard, and what it says as a whole.

use super::draw::SAME_PIXEL;
use super::pen::Pixel;
use super::{Frame, Hue, Plot, Point, Series, markup};
use crate::input::number::{count, short_from_log};

pub struct Readout {
    /// The data coordinates that were read.
    pub at: (f64, f64),
    pub heading: String,
    /// A name, a value and a colour for each series.
    pub lines: Vec<(String, String, Hue)>,
}

fn nearest<T>(items: impl Iterator<Item = T>, distance: impl Fn(&T) -> f64) -> Option<T> {
    items.filter(|item| !distance(item).is_nan()).min_by(|a, b| distance(a).total_cmp(&distance(b)))
}

impl Plot {
    fn describe(&self, point: &Point) -> String {
        let value = self.y.show(point.y);
        point
            .range
            .map_or(value.clone(), |[low, high]| format!("{value} ({} to {})", self.y.show(low), self.y.show(high)))
    }

    /// The places that the arrow keys step through, in order.
    pub fn stops(&self, frame: &Frame) -> Vec<Pixel> {
        if let Some(heat) = &self.heat {
            return heat.nodes(self).map(|(x, y, _)| frame.pixel(x, y)).collect();
        }
        let mut stops: Vec<Pixel> = Vec::new();
        for point in self.current().flat_map(|series| &series.points).filter(|point| !point.y.is_nan()) {
            let pixel = frame.inside(frame.pixel(point.x, point.y));
            let place = stops.partition_point(|stop| stop.0 < pixel.0 - SAME_PIXEL);
            if self.planar || stops.get(place).is_none_or(|stop| stop.0 > pixel.0 + SAME_PIXEL) {
                stops.insert(place, pixel);
            }
        }
        stops
    }

    pub fn read(&self, frame: &Frame, pointer: Pixel) -> Option<Readout> {
        let [x_name, y_name] = [&self.x, &self.y].map(|axis| markup::plain(&axis.label));
        let gap = |x: f64, y: f64| {
            let pixel = frame.inside(frame.pixel(x, y));
            if y.is_nan() { (f64::NAN, f64::NAN) } else { ((pixel.0 - pointer.0).abs(), (pixel.1 - pointer.1).abs()) }
        };
        let both = |x, y| format!("{x_name}: {}, {y_name}: {}", self.x.show(x), self.y.show(y));
        if let Some(heat) = &self.heat {
            let (x, y, value) = nearest(heat.nodes(self), |&(x, y, _)| gap(x, y).0.hypot(gap(x, y).1))?;
            let value = if value == f64::INFINITY { "unstable".into() } else { short_from_log(value) };
            return Some(Readout {
                at: (x, y),
                heading: both(x, y),
                lines: vec![(heat.label.clone(), value, Hue::Neutral)],
            });
        }
        // A function of x is read by x; its height only breaks ties.
        let distance = |point: &&Point| {
            gap(point.x, point.y).0.hypot(gap(point.x, point.y).1 * if self.planar { 1.0 } else { 1e-6 })
        };
        let closest = self.current().filter_map(|series| Some((series, nearest(series.points.iter(), distance)?)));
        let (series, point) = nearest(closest.clone(), |(_, point)| distance(point))?;
        let name = |series: &Series| if series.label.is_empty() { String::new() } else { markup::plain(&series.label) };
        if self.planar {
            return Some(Readout {
                at: (point.x, point.y),
                heading: both(point.x, point.y),
                lines: vec![(name(series), String::new(), series.hue)],
            });
        }
        let here = closest.filter(|(series, other)| {
            !series.label.is_empty() && (other.x - point.x).abs() < 1e-9 * (self.x.range[1] - self.x.range[0])
        });
        let lines = here.map(|(series, point)| (name(series), self.describe(point), series.hue)).collect();
        // From a thousand on, a logarithmic x is a number of steps, and reads best in full.
        let is_count = self.x.log && (3.0..15.0).contains(&point.x);
        let x = if is_count { count(self.x.value(point.x)) } else { self.x.show(point.x) };
        Some(Readout { at: (point.x, point.y), heading: format!("{x_name}: {x}"), lines })
    }

    /// A few sentences that stand in for the picture.
    pub fn summary(&self) -> String {
        let mut text = format!("{}. ", markup::plain(&self.title));
        if let Some(excuse) = &self.excuse {
            return text + &markup::plain(excuse);
        }
        let axis = |axis: &super::Axis| {
            format!("{}{}", markup::plain(&axis.label), if axis.log { " (logarithmic)" } else { "" })
        };
        text += &format!("{} against {}.", axis(&self.y), axis(&self.x));
        for series in self.current().filter(|series| !series.label.is_empty()) {
            let points: Vec<&Point> = series.points.iter().filter(|point| !point.y.is_nan()).collect();
            let at = |point: &Point| format!("{} at {}", self.y.show(point.y), self.x.show(point.x));
            text += &match points[..] {
                [] => continue,
                [only] => format!(" {}: {}.", series.name(), at(only)),
                _ if self.planar => format!(" {}: {} points.", series.name(), points.len()),
                [first, .., last] => format!(" {}: from {} to {}.", series.name(), at(first), at(last)),
            };
        }
        text
    }
}
