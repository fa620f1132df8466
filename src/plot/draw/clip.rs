//! Cuts lines to the frame. plotters would clamp them instead, which draws a false plateau.

use super::{Frame, Pixel};
use crate::plot::Point;

/// The visible pieces of a line through the points.
pub fn pieces(frame: &Frame, points: &[Point]) -> Vec<Vec<Pixel>> {
    let mut pieces = Vec::new();
    let mut piece = Vec::<Pixel>::new();
    for pair in points.windows(2) {
        let [from, to] = [pair[0], pair[1]].map(|point| frame.pixel(point.x, point.y));
        let Some([start, end]) = segment(frame, from, to) else { continue };
        if piece.last() != Some(&start) {
            pieces.push(std::mem::replace(&mut piece, vec![start]));
        }
        piece.push(end);
    }
    pieces.push(piece);
    pieces.retain(|piece| !piece.is_empty());
    pieces
}

/// Liang and Barsky's clipping.
fn segment(frame: &Frame, from: Pixel, to: Pixel) -> Option<[Pixel; 2]> {
    let mut enters = 0f64;
    let mut leaves = 1f64;
    for (start, end, low, high) in [(from.0, to.0, frame.left, frame.right), (from.1, to.1, frame.top, frame.bottom)] {
        let [at_low, at_high] = [low - 0.01, high + 0.01].map(|edge| (edge - start) / (end - start));
        if (end - start).is_nan() {
            return None;
        }
        (enters, leaves) = (enters.max(at_low.min(at_high)), leaves.min(at_low.max(at_high)));
    }
    let at = |share: f64| {
        if share == 1.0 { to } else { (from.0 + (to.0 - from.0) * share, from.1 + (to.1 - from.1) * share) }
    };
    (enters <= leaves).then(|| [at(enters), at(leaves)])
}

/// For each stretch of a line above or below the frame: where it meets the edge, and its most extreme value.
pub fn excursions(frame: &Frame, points: &[Point]) -> Vec<(Pixel, f64)> {
    let pixel = |point: &Point| frame.pixel(point.x, point.y);
    let side =
        |point: &Point| i8::from(pixel(point).1 < frame.top - 0.01) - i8::from(pixel(point).1 > frame.bottom + 0.01);
    let mut found = Vec::new();
    let mut start = 0;
    for stretch in points.chunk_by(|a, b| side(a) == side(b)) {
        let sign = f64::from(side(&stretch[0]));
        let end = start + stretch.len();
        if sign != 0.0 {
            let leaving = start
                .checked_sub(1)
                .and_then(|before| segment(frame, pixel(&points[before]), pixel(&stretch[0])))
                .map(|[_, edge]| edge);
            let returning = || Some(segment(frame, pixel(&points[end - 1]), pixel(points.get(end)?))?[0]);
            let edge = leaving.or_else(returning).unwrap_or(frame.inside(pixel(&stretch[stretch.len() / 2])));
            found.push((edge, sign * stretch.iter().map(|point| sign * point.y).fold(f64::NEG_INFINITY, f64::max)));
        }
        start = end;
    }
    found
}
