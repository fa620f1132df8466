//! The sizes that errors in the moments are judged against. Each coordinate has its own, so units do not matter.

use super::layout::{Moment, Moment::*};
use super::lift::Lift;
use super::moments::Moments;
use crate::math::largest;

/// Cancelling more would leave fewer than about three digits.
const MOST_CANCELLED_BITS: f64 = 40.0;

/// A mean that decays for ever is followed down to this share of the error that the noise keeps up.
const MEAN_FLOOR: f64 = 1e-7;

/// Draws beside the chain have mean zero to the bit. Where they are all the noise, they hide this much less of the mean.
const DRAWS_HIDE: f64 = 1e-7;

/// Coordinates within this factor of the largest are judged as it is: a finer rule would cost leaps and gain no digit.
const ALIKE: f64 = 4.0;

/// No coordinate is followed below this share of the largest, or one that dies away would forbid every leap.
const FAINTEST: f64 = 1e-40;

/// The scales of the moments at one step, in their stored units.
#[derive(Clone, Copy)]
pub struct Scales<'a> {
    pub lift: &'a Lift<'a>,
    pub moments: &'a Moments,
    /// The total weight of the terms in the sum.
    pub summed: f64,
}

impl Scales<'_> {
    /// Each coordinate's own size in a moment, or what the others lend it. For a square, that is of its root.
    pub fn of_coordinates(self, moment: Moment) -> Vec<f64> {
        let mut sizes = self.moments.coordinate_sizes(moment);
        if moment.is_matrix() {
            sizes.iter_mut().for_each(|size| *size = size.sqrt());
        } else {
            sizes
                .iter_mut()
                .zip(self.noise_reach(moment))
                .for_each(|(size, reach)| *size = size.max(MEAN_FLOOR * reach));
        }
        let most = largest(&sizes);
        // What the rule or the noise remembers changes too quickly to pass its size on to the second moment of the error.
        let lends = |(i, &size): (usize, &f64)| if moment.is_matrix() && self.lift.is_memory(i) { 0.0 } else { size };
        let lent = self.lift.outline().influence.spread(&sizes.iter().enumerate().map(lends).collect::<Vec<_>>());
        sizes.iter().zip(lent).map(|(own, lent)| (ALIKE * own.max(lent)).clamp(FAINTEST * most, most)).collect()
    }

    /// The size that the noise can keep up in each coordinate of `Mean` or `Sum`.
    pub fn noise_reach(self, moment: Moment) -> impl Iterator<Item = f64> {
        let terms = if moment == Sum { self.summed } else { 1.0 };
        let unit = (-self.moments.exponent(moment)).min(0.0).exp2();
        let is_pushed = self.lift.outline().states.iter().any(|state| largest(&state.noise) > 0.0);
        let share = if is_pushed { 1.0 } else { DRAWS_HIDE };
        self.lift.outline().noise_reach.iter().map(move |reach| share * terms * unit * reach)
    }

    /// The scale of each entry of a moment. All are zero if the moment is.
    pub fn of_entries(self, moment: Moment) -> Vec<f64> {
        let factors = match moment {
            Mean | Sum => return self.of_coordinates(moment),
            Cross => [Square, SumSquare],
            Square | SumSquare => [moment, moment],
        };
        let [rows, columns] = factors.map(|factor| self.of_coordinates(factor));
        let shape: Vec<f64> = rows.iter().flat_map(|row| columns.iter().map(move |column| row * column)).collect();
        let mut fullest = 0.0;
        for part in self.moments.parts(moment) {
            for (entry, &shape) in part.iter().zip(&shape) {
                if shape > 0.0 && entry.abs() > fullest * shape {
                    fullest = entry.abs() / shape;
                }
            }
        }
        shape.iter().map(|shape| shape * fullest).collect()
    }

    /// Whether a moment of the sum has too few digits left to report. Steps that overshoot make the error huge with
    /// alternating signs, and a sum keeps the rounding of its largest terms after they have cancelled.
    pub fn is_lost(self, moment: Moment) -> bool {
        let peaks = match moment {
            Sum => &self.moments.sum_peaks,
            SumSquare => &self.moments.sum_square_peaks,
            Mean | Square | Cross => return false,
        };
        let log_size = |scale: f64| self.moments.exponent(moment) + moment.sum_factors() * scale.log2();
        peaks.iter().zip(self.of_coordinates(moment)).any(|(peak, scale)| peak - log_size(scale) > MOST_CANCELLED_BITS)
    }
}
