//! Many steps of the moments at once, by collocation: each moment in turn is a polynomial in n that obeys the
//! recursion at eight steps.

use super::equations::{Equations, multiply_each, reciprocals};
use super::layout::Moment;
use super::leap_steps::LeapSteps;
use super::lift::Lift;
use super::moments::Moments;
use super::preconditioner::MeanMotion;
use super::scales::Scales;
use crate::math::collocation::{NODES, combine};
use crate::math::{add_scaled, largest};

/// A leap is accepted if each moment is this close, relatively, to a polynomial of one degree less.
pub const TOLERANCE: f64 = 1e-8;

/// The polynomial is solved for this closely, so that what is left does not pass for roughness.
pub const SOLVING_TOLERANCE: f64 = 1e-4 * TOLERANCE;

/// First moments are held this much closer: the bias is often what is left when the classes' parts cancel.
const MEAN_STRICTNESS: f64 = 5.0;

pub struct Leap<'a> {
    stretch: &'a LeapSteps,
    /// The change in the moments' values since the start, at each node.
    changes: Vec<f64>,
    pub roughness: f64,
}

/// Why a leap was ruled out.
pub struct TooRough {
    /// Infinite if no polynomial was found.
    pub roughness: f64,
}

impl<'a> Leap<'a> {
    /// Leaps from the moments of `scales`.
    pub fn new(lift: &Lift, scales: Scales, stretch: &'a LeapSteps) -> Result<Self, TooRough> {
        const UNSOLVED: TooRough = TooRough { roughness: f64::INFINITY };
        let start = scales.moments;
        let whole = start.values.len();
        let maps = stretch.maps(lift);
        let motion = MeanMotion::new(lift, stretch).ok_or(UNSOLVED)?;
        let mut leap = Self { stretch, changes: vec![0.0; NODES * whole], roughness: 0.0 };
        // The values just before and just after the step at each node, as far as they are known.
        let mut before = start.values.repeat(NODES);
        let mut after = before.clone();
        for moment in start.layout.tracked() {
            let equations = Equations::new(lift, moment, stretch, &maps, &motion);
            let guess = equations.first_guess(&start.couplings(), &before, &after);
            let scales = usable(scales.of_entries(moment), &guess);
            // The square of the sum has no classes and no slope, so its first guess is the solution.
            let change = match moment {
                Moment::SumSquare => guess,
                _ => equations.solve(guess, &scales, SOLVING_TOLERANCE).ok_or(UNSOLVED)?,
            };
            let mut roughness = combine(&stretch.collocation.roughness, &change);
            multiply_each(&mut roughness, &reciprocals(&scales));
            let strictness = if moment.is_matrix() { 1.0 } else { MEAN_STRICTNESS };
            leap.roughness = leap.roughness.max(strictness * largest(&roughness));
            if leap.roughness > TOLERANCE {
                return Err(TooRough { roughness: leap.roughness });
            }
            let stepped = stretch.collocation.differences(&change);
            let mut parts = change.chunks(scales.len()).zip(stepped.chunks(scales.len()));
            for node in 0..NODES {
                for (place, (change, stepped)) in start.layout.parts(moment).zip(&mut parts) {
                    for values in [&mut leap.changes, &mut before, &mut after] {
                        add_scaled(&mut values[node * whole..][place.clone()], 1.0, change);
                    }
                    add_scaled(&mut after[node * whole..][place], 1.0, stepped);
                }
            }
        }
        Ok(leap)
    }

    /// The moments `offset` steps after `start`.
    pub fn at(&self, start: &Moments, offset: u64) -> Moments {
        let weights = self.stretch.collocation.weights(offset as f64);
        let mut moments = start.clone();
        add_scaled(&mut moments.values, 1.0, &combine(&weights, &self.changes));
        moments
    }
}

/// Scales that can be divided by. The first guess at the change stands in for the size of a moment that starts at zero.
fn usable(scales: Vec<f64>, guess: &[f64]) -> Vec<f64> {
    let least = if largest(&scales) > 0.0 { 0.0 } else { largest(guess) };
    scales.into_iter().map(|scale| scale.max(least).max(f64::MIN_POSITIVE)).collect()
}
