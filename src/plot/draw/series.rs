//! Draws one series in its style.

use super::{Annotations, Frame, Palette, Pen, Pixel, Rank, clip};
use crate::plot::pen::Ink;
use crate::plot::{Plot, Point, Series, Style};

/// Faint enough that nobody reads it as current, while the plot does not go blank.
const STALE_OPACITY: f64 = 0.22;

/// A series with more points than this is too crowded to mark each one that is off the plot.
const MOST_MARKED: usize = 12;

/// The width of a style's line and its dashes, in twelfths of the text size. `None` if it has no line.
fn stroke(style: Style) -> Option<(f64, Option<[f64; 2]>)> {
    Some(match style {
        Style::Dashed => (1.7, Some([7.0, 5.0])),
        Style::ShortDashed => (1.5, Some([3.0, 4.0])),
        Style::Dotted => (1.8, Some([0.4, 4.0])),
        Style::Solid => (2.3, None),
        Style::Thin => (1.0, None),
        _ => return None,
    })
}

fn line(pen: &mut dyn Pen, style: Style, points: &[Pixel], ink: Ink, unit: f64) {
    if let Some((width, dash)) = stroke(style) {
        pen.line(points, ink, width * unit, dash.map(|lengths| lengths.map(|length| length * unit)));
    }
}

fn symbol(pen: &mut dyn Pen, style: Style, (x, y): Pixel, filled: bool, ink: Ink, palette: &Palette, unit: f64) {
    let paper = (palette.paper, ink.1);
    match style {
        Style::Points => {
            pen.disc((x, y), 4.5 * unit, paper);
            pen.disc((x, y), 3.6 * unit, ink);
            if !filled {
                pen.disc((x, y), 2.2 * unit, paper);
            }
        }
        Style::Cloud => pen.disc((x, y), 1.9 * unit, (ink.0, 0.5 * ink.1)),
        Style::Star => {
            for (size, ink) in [(11.5, paper), (8.0, ink)] {
                let corner = |k: i32| {
                    (f64::from(k) * std::f64::consts::PI / 5.0, size * unit * if k % 2 == 0 { 1.0 } else { 0.45 })
                };
                pen.polygon(
                    &(0..10)
                        .map(corner)
                        .map(|(angle, radius)| (x + radius * angle.sin(), y - radius * angle.cos()))
                        .collect::<Vec<_>>(),
                    ink,
                );
            }
        }
        Style::Cross => {
            for ((width, ink), (across, down)) in [(4.5, paper), (1.8, ink)]
                .into_iter()
                .flat_map(|pass| [(pass, (5.5 * unit, 0.0)), (pass, (0.0, 5.5 * unit))])
            {
                pen.line(&[(x - across, y - down), (x + across, y + down)], ink, width * unit, None);
            }
        }
        _ => {}
    }
}

/// A sample of a series for its legend, about 1.8 `em` wide.
pub fn swatch(pen: &mut dyn Pen, series: &Series, (x, y): Pixel, em: f64, palette: &Palette) {
    let ink = (palette.of(series.hue), 1.0);
    let half = 0.8 * em;
    if series.style == Style::Bars || series.style == Style::Thin && series.has_ranges() {
        pen.rectangle((x - half, y - 0.35 * em), (x + half, y + 0.35 * em), (ink.0, 0.28));
    }
    line(pen, series.style, &[(x - half, y), (x + half, y)], ink, em / 12.0);
    symbol(pen, series.style, (x, y), true, ink, palette, em / 13.0);
}

pub fn draw(
    plot: &Plot,
    series: &Series,
    pen: &mut dyn Pen,
    frame: &Frame,
    palette: &Palette,
    labels: &mut Annotations,
) {
    let colour = palette.of(series.hue);
    let opacity = if series.stale { STALE_OPACITY } else { 1.0 };
    let unit = frame.em / 12.0;
    let ink = (colour, opacity);
    let points = series.points.as_slice();
    let within = |x: f64, y: f64| frame.inside(frame.pixel(x, y));
    match series.style {
        Style::Thin => {
            for stretch in points.split(|point| point.range.is_none()) {
                let edge = |point: &Point, end: usize| within(point.x, point.range.map_or(point.y, |range| range[end]));
                let outline: Vec<Pixel> = stretch
                    .iter()
                    .map(|point| edge(point, 0))
                    .chain(stretch.iter().rev().map(|point| edge(point, 1)))
                    .collect();
                pen.polygon(&outline, (colour, 0.2 * opacity));
            }
        }
        Style::Bars => {
            let half = points.get(1).map_or(0.5, |second| 0.46 * (second.x - points[0].x));
            points.iter().for_each(|point| {
                pen.rectangle(within(point.x - half, point.y), within(point.x + half, 0.0), (colour, 0.35 * opacity))
            });
        }
        _ => {}
    }
    let is_line = stroke(series.style).is_some();
    if is_line && points.len() > 1 {
        clip::pieces(frame, points).iter().for_each(|piece| line(pen, series.style, piece, ink, unit));
    } else {
        // A line of one point is shown as a dot.
        let style = if is_line { Style::Points } else { series.style };
        for point in points.iter().filter(|point| !point.y.is_nan()) {
            if let Some(range) = point.range {
                pen.line(&range.map(|y| within(point.x, y)), ink, 1.3 * unit, None);
            }
            if frame.holds(frame.pixel(point.x, point.y)) {
                symbol(pen, style, within(point.x, point.y), is_line || point.range.is_some(), ink, palette, unit);
            }
        }
    }
    if !series.stale && !plot.planar && series.style != Style::Bars {
        mark_excursions(plot, series, pen, frame, palette, labels);
    }
}

/// Puts a triangle where the series leaves the plot, with the value that it reaches.
fn mark_excursions(
    plot: &Plot,
    series: &Series,
    pen: &mut dyn Pen,
    frame: &Frame,
    palette: &Palette,
    labels: &mut Annotations,
) {
    let points = series.points.as_slice();
    let is_line = stroke(series.style).is_some();
    let colour = palette.of(series.hue);
    let unit = frame.em / 12.0;
    let rank = match series.style {
        Style::Solid => Rank::Exact,
        Style::Points | Style::Thin => Rank::Simulated,
        _ => Rank::Theory,
    };
    let mut excursions = if is_line {
        clip::excursions(frame, points)
    } else {
        points.chunks(1).flat_map(|point| clip::excursions(frame, point)).collect()
    };
    // A noisy line may leave many times: the farthest trip on each side speaks for the rest.
    if series.style == Style::Thin || excursions.len() > 2 && (is_line || points.len() > MOST_MARKED) {
        let farthest = |sign: f64| {
            excursions
                .iter()
                .copied()
                .filter(|(_, y)| (*y > plot.y.range[1]) == (sign > 0.0))
                .max_by(|a, b| (sign * a.1).total_cmp(&(sign * b.1)))
        };
        excursions = [farthest(1.0), farthest(-1.0)].into_iter().flatten().collect();
    }
    for ((x, y), value) in excursions {
        let inward = if value > plot.y.range[1] { 8.0 * unit } else { -8.0 * unit };
        pen.polygon(
            &[(x, y - 0.25 * inward), (x - 4.5 * unit, y + 0.75 * inward), (x + 4.5 * unit, y + 0.75 * inward)],
            (colour, 1.0),
        );
        let text = match value {
            f64::INFINITY if rank == Rank::Simulated => "diverged".into(),
            _ if points.iter().all(|point| point.y == f64::NEG_INFINITY) => "zero throughout".into(),
            _ if is_line && value.is_finite() => format!("to {}", plot.y.show(value)),
            _ => plot.y.show(value),
        };
        labels.keep_clear((x, y + 0.6 * inward), 4.5 * unit);
        labels.add(rank, text, (x, y + 0.6 * inward), colour);
    }
}
