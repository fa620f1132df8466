//! The equations of a leap for one moment: at each node, the polynomial's change over a step is the recursion's.
//!
//! The unknown is the moment's change since the start. A vector holds it for each class, for each node.

use super::layout::{Moment, record_size};
use super::leap_steps::LeapSteps;
use super::lift::{Lift, StepMap};
use super::moments::Couplings;
use super::preconditioner::{MeanMotion, Preconditioner};
use super::step::{Entering, add_new_term, symmetrize};
use crate::math::collocation::{AtNodes, NODES};
use crate::math::dimension::{Dimension, Two};
use crate::math::{add_scaled, krylov::gmres};

/// Most leaps need under twenty. One that needs more than this is better shortened.
const MOST_ITERATIONS: usize = 60;

/// A moment whose part for each class starts `stride` after the last.
#[derive(Clone, Copy)]
struct ByClass<'a> {
    values: &'a [f64],
    stride: usize,
}

impl<'a> ByClass<'a> {
    /// From the start of one class's part onward.
    fn of(self, class: usize) -> &'a [f64] {
        &self.values[class * self.stride..]
    }
}

pub struct Equations<'a> {
    dim: usize,
    /// The chance of each class.
    law: &'a [f64],
    moment: Moment,
    /// The count of numbers in the moment, for one class.
    size: usize,
    stretch: &'a LeapSteps,
    maps: &'a [StepMap<'a>; NODES],
    forgotten: AtNodes,
    preconditioner: Preconditioner<'a>,
}

impl<'a> Equations<'a> {
    pub fn new(
        lift: &'a Lift,
        moment: Moment,
        stretch: &'a LeapSteps,
        maps: &'a [StepMap<'a>; NODES],
        motion: &'a MeanMotion,
    ) -> Self {
        let mixing = &lift.outline().mixing;
        Self {
            dim: lift.dim(),
            law: &mixing.law.of_class,
            moment,
            size: moment.span(lift.dim()).len(),
            stretch,
            maps,
            forgotten: stretch.forgotten(moment),
            preconditioner: Preconditioner::new(mixing, moment, stretch, motion),
        }
    }

    /// The preconditioned right side. `before` and `after` hold all the moments' values on either side of the step at
    /// each node, with this moment still at its start.
    pub fn first_guess(&self, couplings: &Couplings, before: &[f64], after: &[f64]) -> Vec<f64> {
        let whole = before.len() / NODES;
        let mut scratch = self.scratch();
        let mut right = Vec::with_capacity(NODES * self.law.len() * self.size);
        for (node, (before, after)) in before.chunks(whole).zip(after.chunks(whole)).enumerate() {
            let mut change = self.change_without_new_term(node, couplings, before, &mut scratch);
            for (class, record) in after.chunks_exact(record_size(self.dim)).enumerate() {
                let part = if self.moment == Moment::SumSquare { 0 } else { class };
                add_new_term(self.dim, self.moment, couplings, record, &mut change[part * self.size..]);
            }
            if self.moment == Moment::SumSquare {
                symmetrize(self.dim, &mut change);
            }
            right.extend(change);
        }
        self.preconditioner.apply(right)
    }

    /// The change that the step at a node makes to this moment, apart from the sum's new term.
    fn change_without_new_term(
        &self,
        node: usize,
        couplings: &Couplings,
        values: &[f64],
        scratch: &mut [f64],
    ) -> Vec<f64> {
        let Self { dim, moment, size, .. } = *self;
        if moment == Moment::SumSquare {
            return values[values.len() - size..].iter().map(|value| -self.forgotten[node] * value).collect();
        }
        let record = record_size(dim);
        let mut change = vec![0.0; self.law.len() * size];
        let map = &self.maps[node];
        let mut arrived = vec![0.0; Moment::Sum.span(dim).end];
        for state in map.states.iter() {
            state.gather(dim, &mut arrived, values, record);
            let out = &mut change[state.class * size..][..size];
            Entering { dim, state, alpha: map.factor }.add_noise_change(moment, couplings, &arrived, out, scratch);
        }
        change.iter_mut().for_each(|value| *value *= 1.0 - self.forgotten[node]);
        let start = ByClass { values: &values[moment.span(dim).start..], stride: record };
        self.add_own_change(&mut change, 1.0, node, start, scratch);
        change
    }

    /// The change at each node, with each entry right to `tolerance` times its scale.
    pub fn solve(&self, mut guess: Vec<f64>, scales: &[f64], tolerance: f64) -> Option<Vec<f64>> {
        let shrinking = reciprocals(scales);
        let mut scratch = self.scratch();
        let mut apply = |scaled: &[f64]| {
            let mut change = scaled.to_vec();
            multiply_each(&mut change, scales);
            let mut image = self.preconditioner.apply(self.left_side(&change, &mut scratch));
            multiply_each(&mut image, &shrinking);
            image
        };
        multiply_each(&mut guess, &shrinking);
        let mut change = gmres(&mut apply, guess, tolerance, MOST_ITERATIONS)?;
        multiply_each(&mut change, scales);
        Some(change)
    }

    /// The polynomial's change over the step at each node, less the change that it causes by itself.
    fn left_side(&self, change: &[f64], scratch: &mut [f64]) -> Vec<f64> {
        let mut image = self.stretch.collocation.differences(change);
        let per_node = change.len() / NODES;
        for (node, (out, x)) in image.chunks_mut(per_node).zip(change.chunks(per_node)).enumerate() {
            self.add_own_change(out, -1.0, node, ByClass { values: x, stride: self.size }, scratch);
        }
        image
    }

    /// Adds `sign` times the change that the moment `x` causes by itself in the step at a node.
    fn add_own_change(&self, out: &mut [f64], sign: f64, node: usize, x: ByClass, scratch: &mut [f64]) {
        let (change, rest) = scratch.split_at_mut(out.len());
        match (self.dim, self.moment.is_matrix()) {
            (2, false) => self.own_change(Two, 2, node, x, change, rest),
            (2, true) => self.own_change(Two, 4, node, x, change, rest),
            (dim, _) => self.own_change(dim, self.size, node, x, change, rest),
        }
        let forgotten = self.forgotten[node];
        add_scaled(out, sign * (1.0 - forgotten), change);
        if forgotten != 0.0 {
            for (class, out) in out.chunks_exact_mut(self.size).enumerate() {
                add_scaled(out, -sign * forgotten, x.of(class));
            }
        }
    }

    /// That change if the sum forgot nothing. Inlined by force, so that in dimension 2 the compiler knows `size`.
    #[inline(always)]
    fn own_change(
        &self,
        dim: impl Dimension,
        size: usize,
        node: usize,
        x: ByClass,
        change: &mut [f64],
        scratch: &mut [f64],
    ) {
        let (moved, rest) = scratch.split_at_mut(change.len());
        let (arrived, rest) = rest.split_at_mut(size);
        change.fill(0.0);
        moved.fill(0.0);
        let map = &self.maps[node];
        for state in map.states.iter() {
            state.gather(dim, arrived, x.values, x.stride);
            dim.add(&mut moved[state.class * size..][..size], 1.0, arrived);
            let out = &mut change[state.class * size..][..size];
            Entering { dim, state, alpha: map.factor }.add_own_change(self.moment, arrived, out, rest);
        }
        // Moving between classes leaves the total alone. Its rounding must go, or it would swamp a tiny step.
        let rounding = arrived;
        rounding.fill(0.0);
        for (class, moved) in moved.chunks_exact_mut(size).enumerate() {
            dim.add(moved, -1.0, x.of(class));
            dim.add(rounding, 1.0, moved);
        }
        for (moved, weight) in moved.chunks_exact_mut(size).zip(self.law) {
            dim.add(moved, -weight, rounding);
        }
        add_scaled(change, 1.0, moved);
    }

    /// Room for two values of the moment in every class, one more in one class, and the two that a square's step needs.
    fn scratch(&self) -> Vec<f64> {
        vec![0.0; (2 * self.law.len() + 3) * self.size]
    }
}

pub fn reciprocals(values: &[f64]) -> Vec<f64> {
    values.iter().map(|value| 1.0 / value).collect()
}

/// Multiplies each of the `parts` by `factors`, entry by entry.
pub fn multiply_each(parts: &mut [f64], factors: &[f64]) {
    for part in parts.chunks_exact_mut(factors.len()) {
        part.iter_mut().zip(factors).for_each(|(value, factor)| *value *= factor);
    }
}
