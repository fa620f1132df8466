//! Follows the mean flow (10), dθ/dt = f̄(θ): the path that the estimates would take without noise.
//!
//! Each step solves the flow's linear part exactly (the exponential Rosenbrock method). So steps are limited only by
//! how the field bends, each coordinate is judged in its own units, and near a root the step becomes Newton's.

use super::mean_field::MeanField;
use crate::math::inexact::{self, Inexact, Vector};
use crate::math::jet::Line;
use crate::math::mixing::Mixing;
use crate::math::propagator::propagator;
use crate::math::scaling::rough_radius;
use crate::math::solver::from_columns;
use crate::math::{Matrix, all_finite, column, product};
use crate::model::Model;

/// The first step, as a share of the time in which the field changes; and as a time, where the field is flat.
const FIRST_SHARE: f64 = 0.05;
const FIRST_TIME: f64 = 1e-3;

/// Steps lengthen by no more than this, so that none leaps over a stretch where the field turns.
const MOST_GROWTH: f64 = 2.0;
const MOST_SHRINKING: f64 = 0.2;

/// How to follow the flow.
#[derive(Clone, Copy)]
pub struct Course<'a> {
    pub model: &'a dyn Model,
    pub mixing: &'a Mixing,
    /// As in `Line`. On ramps the flow can slide along a jump, or come to rest in one.
    pub blur: f64,
    /// The error allowed in a step, as a share of the step.
    pub tolerance: f64,
}

/// A point, with the mean field and its slope there.
struct Place {
    theta: Vec<f64>,
    field: Vector,
    slope: Matrix,
}

pub struct Flow<'a> {
    course: Course<'a>,
    place: Place,
    pub time: f64,
    /// The length of time to try next.
    stride: f64,
    last_move: Vec<f64>,
}

impl<'a> Course<'a> {
    pub fn field_at(&self, theta: &[f64]) -> MeanField<'a> {
        MeanField::new(self.model, self.mixing, Line { blur: self.blur, ..Line::at(theta) })
    }

    /// About how many steps can be tried in this many nominal nanoseconds.
    pub fn steps_in(&self, time: f64) -> usize {
        let dim = self.model.dim() as f64;
        let states = self.mixing.chain.states() as f64;
        let classes = self.mixing.chain.classes() as f64;
        let evaluation = states * self.model.field_time();
        let poisson = if self.model.has_feedback() { classes * classes * (classes / dim + 8.0 * dim) } else { 0.0 };
        (time / ((dim + 1.0) * (evaluation + poisson) + 20.0 * dim.powi(3))) as usize
    }

    /// `known_slope` is the slope at another point, which serves a linear model everywhere.
    fn place(&self, theta: Vec<f64>, known_slope: Option<&Matrix>) -> Place {
        let field = self.field_at(&theta);
        let slope = known_slope.filter(|_| self.model.form().is_linear()).cloned().unwrap_or_else(|| {
            // Where there is no slope the step is Euler's, and its error shortens it.
            from_columns(&field.slope(), |entry| if entry.value.is_finite() { entry.cleaned() } else { 0.0 })
        });
        Place { field: field.value(), slope, theta }
    }

    pub fn start(self, theta: Vec<f64>) -> Flow<'a> {
        let last_move = vec![0.0; theta.len()];
        let place = self.place(theta, None);
        let stride = (FIRST_SHARE / rough_radius(&place.slope.map(f64::abs))).min(FIRST_TIME);
        Flow { course: self, place, time: 0.0, stride, last_move }
    }
}

impl Flow<'_> {
    pub fn theta(&self) -> &[f64] {
        &self.place.theta
    }

    /// Whether the mean field here is nothing but rounding.
    pub fn is_at_rest(&self) -> bool {
        inexact::all_zero(&self.place.field)
    }

    /// Tries one step, ending at the time `until` at the latest. A step that proves too long only shortens the next.
    pub fn advance(&mut self, until: f64) {
        let duration = self.stride.min(until - self.time);
        let response = propagator(&self.place.slope, duration);
        let step = product(&response, &column(&inexact::values(&self.place.field)));
        let end = column(&self.place.theta) + &step;
        let next = self.course.place(end.as_slice().to_vec(), Some(&self.place.slope));
        let excess = self.error_share(&next, &step, &response) / self.course.tolerance;
        // The error's share of a step grows as the square of its length.
        let factor = (0.8 / excess.sqrt()).clamp(MOST_SHRINKING, MOST_GROWTH);
        if excess > 1.0 {
            self.stride = duration * factor;
            return;
        }
        self.time = if duration < self.stride { until } else { self.time + duration };
        self.stride = (duration * factor).max(if duration < self.stride { self.stride } else { 0.0 });
        self.last_move = step.as_slice().to_vec();
        self.place = next;
    }

    /// The largest share of a coordinate's move that the field's bending could have changed.
    fn error_share(&self, next: &Place, step: &Matrix, response: &Matrix) -> f64 {
        let Place { field, slope, .. } = &self.place;
        if !all_finite(&next.theta) || !all_finite(&inexact::values(&next.field)) {
            return f64::INFINITY;
        }
        if self.course.model.form().is_linear() {
            return 0.0;
        }
        let expected = product(slope, step);
        let surprise = (0..field.len()).map(|i| (next.field[i] - field[i] - Inexact::rounded(expected[i])).cleaned());
        // A field that has turned twice can end where it was expected, but hardly with the slope that it had.
        let turning = product(&(&next.slope - slope), step) * 0.25;
        let roundings: Vec<f64> = field.iter().zip(&next.field).map(|(a, b)| a.error + b.error).collect();
        let floors = product(&response.map(f64::abs), &column(&roundings)) / self.course.tolerance;
        let mut share: f64 = 0.0;
        for bending in [column(&surprise.collect::<Vec<_>>()), turning] {
            for (i, error) in product(response, &bending).iter().enumerate() {
                // A coordinate that has yet to move has no scale to be judged by.
                let moved = step[i].abs().max(self.last_move[i].abs());
                if moved > 0.0 {
                    share = share.max(error.abs() / (moved + floors[i]));
                }
            }
        }
        share
    }
}
