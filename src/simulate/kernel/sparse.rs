//! TD(0) with few features in each state, as with a table of values: a step's cost does not grow with the dimension.
//!
//! The sum is not touched at every step. Over m steps it grows by m times the last error, less each change times the
//! number of steps before it; and the changes are sparse. Cohorts touch the same coordinates, so they share vectors.

use super::{Cohort, GROUP, Kernel, Noise};
use crate::math::steps::ROUND;
use crate::math::vector::both;
use crate::model::MOST_DIMENSIONS;
use crate::model::family::temporal::Temporal;
use crate::problem::Problem;
use crate::unrolled;
use bytemuck::{cast_slice, cast_slice_mut};
use std::ops::Range;
use wide::f64x2;

/// The runs that are stepped in turn: enough to hide each step's latency, and few enough to stay in the cache.
const RUNS: usize = 8;

/// The coordinates kept for each run. An odd number spreads the runs over the cache.
const SPACING: usize = MOST_DIMENSIONS + 1;

/// The most vectors of cohorts that are stepped together.
const WIDEST: usize = 3;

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
    /// It changes nothing, as under an importance weight of zero.
    is_idle: bool,
}

impl<const G: usize, const F: usize> Transition<G, F> {
    /// Each coordinate of `run` holds the error, and the sum of its changes times the steps `taken` before each.
    #[inline(always)]
    fn apply<const V: usize>(&self, run: &mut [[[f64x2; V]; 2]; SPACING], alphas: [f64x2; V], taken: f64x2) {
        let place = |place: u8| usize::from(place) % MOST_DIMENSIONS;
        let at_root = both(self.at_root);
        let mut differences = [at_root, at_root, at_root];
        unrolled!(k < G => add_to(&mut differences, &run[place(self.gradient.places[k])][0], both(self.gradient.values[k])));
        unrolled!(v < V => differences[v] *= alphas[v]);
        unrolled!(k < F => {
            let ([error, weighted], feature) = (&mut run[place(self.features.places[k])], both(self.features.values[k]));
            change(error, weighted, &differences, feature, taken);
        });
    }
}

#[inline(always)]
fn add_to<const V: usize>(sums: &mut [f64x2; WIDEST], errors: &[f64x2; V], factor: f64x2) {
    unrolled!(v < V => sums[v] += errors[v] * factor);
}

#[inline(always)]
fn change<const V: usize>(
    error: &mut [f64x2; V],
    weighted: &mut [f64x2; V],
    gains: &[f64x2; WIDEST],
    feature: f64x2,
    taken: f64x2,
) {
    unrolled!(v < V => {
        error[v] += gains[v] * feature;
        weighted[v] += gains[v] * feature * taken;
    });
}

/// For gradients with at most `G` entries and features with at most `F`.
pub struct Sparse<const G: usize, const F: usize> {
    transitions: Vec<Transition<G, F>>,
    pairs: usize,
    scratch: Vec<f64x2>,
}

impl<const G: usize, const F: usize> Sparse<G, F> {
    /// `None` if the model does not fit, or is so small that dense steps are as quick.
    pub fn new(problem: &Problem, model: &Temporal) -> Option<Self> {
        if model.lambda > 0.0 || problem.dim() <= G + 2 {
            return None;
        }
        let transition = |state: usize| {
            let (gradient, features) =
                (Entries::of(&model.gradient(state))?, Entries::of(&model.features[model.transitions[state].from])?);
            let at_root = model.difference(&problem.theta_star, state);
            Some(Transition { at_root, gradient, features, is_idle: at_root == 0.0 && gradient.values[0] == 0.0 })
        };
        let transitions = (0..model.transitions.len()).map(transition).collect::<Option<_>>()?;
        Some(Self {
            transitions,
            pairs: problem.dim().div_ceil(2),
            scratch: vec![f64x2::ZERO; RUNS * SPACING * 2 * WIDEST],
        })
    }

    /// Advances up to `RUNS` runs, from the run `first`, of up to 2`V` cohorts.
    #[inline(never)]
    fn run<const V: usize>(
        &mut self,
        cohorts: &mut [Cohort],
        first: usize,
        states: &[[u32; GROUP]],
        span: Range<usize>,
    ) {
        let (size, records) = (2 * self.pairs, cohorts[0].records.len() / (2 * self.pairs));
        let count = (records - first).min(RUNS);
        let runs = &mut self.scratch.as_chunks_mut::<V>().0.as_chunks_mut().0.as_chunks_mut::<SPACING>().0[..count];
        let mut alphas = [[f64x2::ZERO; V]; ROUND];
        for (index, cohort) in cohorts.iter().enumerate() {
            let (vector, lane) = (index / 2 % V, index % 2);
            for (run, record) in runs.iter_mut().zip(cast_slice(cohort.records).chunks_exact(2 * size).skip(first)) {
                for ([error, weighted], &value) in run.iter_mut().zip(&record[..size]) {
                    (error[vector].as_mut_array()[lane], weighted[vector]) = (value, f64x2::ZERO);
                }
            }
            for (out, &alpha) in alphas.iter_mut().zip(cohort.alphas) {
                out[vector].as_mut_array()[lane] = alpha;
            }
        }
        for (taken, (&alphas, states)) in alphas[span.clone()].iter().zip(&states[span.clone()]).enumerate() {
            for (run, &state) in runs.iter_mut().zip(&states[first..]) {
                let transition = &self.transitions[state as usize];
                if !transition.is_idle {
                    transition.apply(run, alphas, both(taken as f64));
                }
            }
        }
        for (index, cohort) in cohorts.iter_mut().enumerate() {
            let (vector, lane) = (index / 2 % V, index % 2);
            for (run, record) in runs.iter().zip(cast_slice_mut(cohort.records).chunks_exact_mut(2 * size).skip(first))
            {
                let (errors, sums): (&mut [f64], _) = record.split_at_mut(size);
                for (([reached, weighted], error), sum) in run.iter().zip(errors).zip(sums) {
                    *error = reached[vector].as_array()[lane];
                    *sum += span.len() as f64 * *error - weighted[vector].as_array()[lane];
                }
            }
        }
    }
}

impl<const G: usize, const F: usize> Kernel for Sparse<G, F> {
    fn step_time(&self) -> f64 {
        1.0 + 0.5 * G as f64
    }

    fn advance(&mut self, cohorts: &mut [Cohort], noise: &mut Noise, span: Range<usize>) {
        let (runs, states) = (cohorts[0].records.len() / (2 * self.pairs), noise.states());
        for cohorts in cohorts.chunks_mut(2 * WIDEST) {
            let run = [Self::run::<1>, Self::run::<2>, Self::run::<WIDEST>][(cohorts.len() - 1) / 2];
            (0..runs).step_by(RUNS).for_each(|first| run(self, cohorts, first, states, span.clone()));
        }
    }
}
