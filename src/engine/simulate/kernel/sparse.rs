//! TD(0) with few features in each state, as with a table of values: a step's cost does not grow with the dimension.
//!
//! The sum is not touched at every step. Over m steps it grows by m times the last error, less each change times the
//! number of steps before it; and the changes are sparse.

use super::{Kernel, Noise};
use crate::engine::problem::Problem;
use crate::math::steps::ROUND;
use crate::model::family::temporal::Temporal;
use crate::unrolled;
use std::ops::Range;
use wide::f64x2;

/// The entries of a vector that are not zero, padded with zeros.
#[derive(Clone, Copy)]
struct Entries<const N: usize> {
    places: [u8; N],
    values: [f64; N],
}

impl<const N: usize> Entries<N> {
    fn of(vector: &[f64]) -> Option<Self> {
        let mut entries = Self { places: [0; N], values: [0.0; N] };
        for (index, (place, &value)) in vector.iter().enumerate().filter(|(_, value)| **value != 0.0).enumerate() {
            (*entries.places.get_mut(index)?, entries.values[index]) = (place as u8, value);
        }
        Some(entries)
    }
}

/// The temporal difference is `at_root` plus the product of `gradient` and the error.
struct Transition<const G: usize, const F: usize> {
    at_root: f64,
    gradient: Entries<G>,
    features: Entries<F>,
}

/// For gradients with at most `G` entries and features with at most `F`.
pub struct Sparse<const G: usize, const F: usize> {
    transitions: Vec<Transition<G, F>>,
    pairs: usize,
    /// For each run and coordinate, the error and the sum of its weighted changes. The odd length spreads the runs over the cache.
    scratch: Vec<[f64x2; 33]>,
}

impl<const G: usize, const F: usize> Sparse<G, F> {
    pub fn new(problem: &Problem, model: &Temporal) -> Option<Self> {
        let transition = |state: usize| {
            let (gradient, features) =
                (Entries::of(&model.gradient(state))?, Entries::of(&model.features[model.transitions[state].from])?);
            Some(Transition { at_root: model.difference(&problem.theta_star, state), gradient, features })
        };
        let transitions =
            (0..model.transitions.len()).map(transition).collect::<Option<_>>().filter(|_| model.lambda == 0.0)?;
        Some(Self { transitions, pairs: problem.dim().div_ceil(2), scratch: vec![[f64x2::ZERO; 33]; super::GROUP] })
    }
}

impl<const G: usize, const F: usize> Kernel for Sparse<G, F> {
    fn step_time(&self) -> f64 {
        1.0 + 0.5 * G as f64
    }

    fn advance(&mut self, records: &mut [f64x2], noise: &Noise, alphas: &[f64; ROUND], span: Range<usize>) {
        let (records, size): (&mut [f64], _) = (bytemuck::cast_slice_mut(records), 2 * self.pairs);
        for (run, record) in self.scratch.iter_mut().zip(records.chunks_exact(2 * size)) {
            run.iter_mut().zip(&record[..size]).for_each(|(coordinate, &error)| *coordinate = [error, 0.0].into());
        }
        let runs = &mut self.scratch[..records.len() / (2 * size)];
        for (taken, (&alpha, states)) in alphas[span.clone()].iter().zip(&noise.steps[span.clone()]).enumerate() {
            let weights = f64x2::from([alpha, alpha * taken as f64]);
            for (run, &state) in runs.iter_mut().zip(states) {
                let Transition { at_root, gradient, features } = &self.transitions[state as usize];
                let mut difference = *at_root;
                unrolled!(k < G => difference += gradient.values[k] * run[usize::from(gradient.places[k]) % 32].as_array()[0]);
                let gain = weights * difference;
                unrolled!(k < F => run[usize::from(features.places[k]) % 32] += gain * features.values[k]);
            }
        }
        for (run, record) in runs.iter().zip(records.chunks_exact_mut(2 * size)) {
            for (i, [error, weighted]) in run[..size].iter().map(|coordinate| coordinate.to_array()).enumerate() {
                record[i] = error;
                record[size + i] += span.len() as f64 * error - weighted;
            }
        }
    }
}
