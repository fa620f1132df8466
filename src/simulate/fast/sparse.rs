//! TD(0) with few features in each state, as with a table of values: a step's cost does not grow with the dimension.
//!
//! The sum is not touched at every step. Over a segment it grows by the last error times the whole weight, less each
//! change times the weight of the steps before it; and the changes are sparse. Cohorts touch the same coordinates, so
//! they share vectors.

use super::records;
use crate::math::steps::ROUND;
use crate::math::vector::both;
use crate::model::MOST_DIMENSIONS;
use crate::model::family::temporal::Temporal;
use crate::problem::Problem;
use crate::simulate::kernel::{Cohort, Kernel, Layout};
use crate::simulate::noise::{GROUP, Noise};
use crate::simulate::segment::Segment;
use crate::unrolled;
use bytemuck::{cast_slice, cast_slice_mut};
use wide::f64x2;

/// The runs that are stepped in turn: enough to hide each step's latency, and few enough to stay in the cache.
const RUNS: usize = 8;

/// The coordinates kept for each run. An odd number spreads the runs over the cache.
const SPACING: usize = MOST_DIMENSIONS + 1;

/// The most vectors of cohorts that are stepped together.
const WIDEST: usize = 3;

/// The entries of a vector that are not zero, padded with zeros.
#[derive(Clone, Copy)]
struct NonZeros<const N: usize> {
    places: [u8; N],
    values: [f64; N],
}

impl<const N: usize> NonZeros<N> {
    /// `None` if there are more than `N`.
    fn of(vector: &[f64]) -> Option<Self> {
        let mut entries = Self { places: [0; N], values: [0.0; N] };
        for (index, (place, &value)) in vector.iter().enumerate().filter(|(_, value)| **value != 0.0).enumerate() {
            *entries.places.get_mut(index)? = place as u8;
            entries.values[index] = value;
        }
        Some(entries)
    }
}

/// The temporal difference is `at_root` plus the product of `gradient` and the error.
struct SparseTransition<const G: usize, const F: usize> {
    at_root: f64,
    gradient: NonZeros<G>,
    features: NonZeros<F>,
    /// It changes nothing, as under an importance weight of zero.
    is_idle: bool,
}

impl<const G: usize, const F: usize> SparseTransition<G, F> {
    /// Each coordinate of `run` holds the error, and the sum of its changes times the `weight_before` each.
    #[inline(always)]
    fn apply<const V: usize>(&self, run: &mut Coordinates<V>, alphas: [f64x2; V], weight_before: f64x2) {
        // The remainder changes no place, but spares a bounds check.
        let place = |place: u8| usize::from(place) % MOST_DIMENSIONS;
        let at_root = both(self.at_root);
        let mut differences = [at_root, at_root, at_root];
        unrolled!(k < G => add_to(&mut differences, &run[place(self.gradient.places[k])][0], both(self.gradient.values[k])));
        unrolled!(v < V => differences[v] *= alphas[v]);
        unrolled!(k < F => {
            let [error, weighted] = &mut run[place(self.features.places[k])];
            change(error, weighted, &differences, both(self.features.values[k]), weight_before);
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
    weight_before: f64x2,
) {
    unrolled!(v < V => {
        error[v] += gains[v] * feature;
        weighted[v] += gains[v] * feature * weight_before;
    });
}

/// For gradients with at most `G` entries and features with at most `F`.
pub struct Sparse<const G: usize, const F: usize> {
    transitions: Vec<SparseTransition<G, F>>,
    layout: Layout,
    scratch: Vec<f64x2>,
}

/// One run's coordinates in the scratch space, with a cohort in each lane of `V` vectors.
type Coordinates<const V: usize> = [[[f64x2; V]; 2]; SPACING];

/// The vector and the lane of a cohort. The remainder changes nothing, but spares a bounds check.
#[inline(always)]
fn lane_of<const V: usize>(cohort: usize) -> (usize, usize) {
    (cohort / 2 % V, cohort % 2)
}

impl<const G: usize, const F: usize> Sparse<G, F> {
    /// `None` if the model does not fit, or is so small that dense steps are as quick.
    pub fn boxed(problem: &Problem, model: &Temporal) -> Option<Box<dyn Kernel>> {
        if model.lambda > 0.0 || problem.dim() <= G + 2 {
            return None;
        }
        let transition = |state: usize| {
            let gradient = NonZeros::of(&model.gradient(state))?;
            let features = NonZeros::of(&model.features[model.transitions[state].from])?;
            let at_root = model.difference(&problem.theta_star, state);
            let is_idle = at_root == 0.0 && gradient.values[0] == 0.0;
            Some(SparseTransition { at_root, gradient, features, is_idle })
        };
        Some(Box::new(Self {
            transitions: (0..model.transitions.len()).map(transition).collect::<Option<_>>()?,
            layout: Layout::new(problem.dim(), 0),
            scratch: vec![f64x2::ZERO; RUNS * SPACING * 2 * WIDEST],
        }))
    }

    /// Advances up to `RUNS` runs, from the run `first`, of up to 2`V` cohorts. It is never inlined, so that a browser
    /// gives its loop all the registers.
    #[inline(never)]
    fn run<const V: usize>(
        &mut self,
        cohorts: &mut [Cohort],
        first: usize,
        states: &[[u32; GROUP]],
        segment: &Segment,
    ) {
        let size = self.layout.sum_at();
        let count = (cohorts[0].records.len() / self.layout.width - first).min(RUNS);
        let runs: &mut [Coordinates<V>] = &mut records(&mut self.scratch)[..count];
        let mut alphas = [[f64x2::ZERO; V]; ROUND];
        for (index, cohort) in cohorts.iter().enumerate() {
            let (vector, lane) = lane_of::<V>(index);
            for (run, record) in runs.iter_mut().zip(cast_slice(cohort.records).chunks_exact(2 * size).skip(first)) {
                for ([error, weighted], &value) in run.iter_mut().zip(&record[..size]) {
                    error[vector].as_mut_array()[lane] = value;
                    weighted[vector] = f64x2::ZERO;
                }
            }
            for (out, &alpha) in alphas.iter_mut().zip(cohort.alphas) {
                out[vector].as_mut_array()[lane] = alpha;
            }
        }
        let mut weight_so_far = 0.0;
        for place in segment.steps.clone() {
            let alphas = alphas[place];
            let weight_before = both(weight_so_far);
            for (run, &state) in runs.iter_mut().zip(&states[place][first..]) {
                let transition = &self.transitions[state as usize];
                if !transition.is_idle {
                    transition.apply(run, alphas, weight_before);
                }
            }
            weight_so_far += segment.weights[place];
        }
        for (index, cohort) in cohorts.iter_mut().enumerate() {
            let (vector, lane) = lane_of::<V>(index);
            let records = cast_slice_mut(cohort.records).chunks_exact_mut(2 * size).skip(first);
            for (run, record) in runs.iter().zip(records) {
                let (errors, sums): (&mut [f64], _) = record.split_at_mut(size);
                for (([reached, weighted], error), sum) in run.iter().zip(errors).zip(sums) {
                    *error = reached[vector].as_array()[lane];
                    *sum = *sum * segment.carry + (weight_so_far * *error - weighted[vector].as_array()[lane]);
                }
            }
        }
    }
}

impl<const G: usize, const F: usize> Kernel for Sparse<G, F> {
    fn layout(&self) -> Layout {
        self.layout
    }

    fn step_time(&self) -> f64 {
        1.0 + 0.5 * G as f64
    }

    fn advance(&mut self, cohorts: &mut [Cohort], noise: &mut Noise, segment: &Segment) {
        let runs = cohorts[0].records.len() / self.layout.width;
        let states = noise.states();
        for cohorts in cohorts.chunks_mut(2 * WIDEST) {
            let run = match cohorts.len().div_ceil(2) {
                1 => Self::run::<1>,
                2 => Self::run::<2>,
                _ => Self::run::<WIDEST>,
            };
            (0..runs).step_by(RUNS).for_each(|first| run(self, cohorts, first, states, segment));
        }
    }
}
