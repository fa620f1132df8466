//! Kernels: each advances a group of runs of one kind of model. They work on the error θ − θ*.

mod affine;
mod nonlinear;
mod sparse;
mod tables;
mod temporal;

use super::noise::{GROUP, Noise};
use crate::engine::problem::Problem;
use crate::math::steps::ROUND;
use crate::model::{Form, MOST_DIMENSIONS};
use std::ops::Range;
use wide::f64x2;

pub trait Kernel {
    /// The most runs in one call.
    fn group(&self) -> usize {
        GROUP
    }

    /// Nominal nanoseconds for one step of one run.
    fn step_time(&self) -> f64;

    /// Called once for each round's noise, before the tracks that share it are advanced.
    fn prepare(&mut self, noise: &mut Noise) {
        noise.unpack();
    }

    /// Takes the steps of the round in `span`, adding each new error to the run's sum.
    fn advance(&mut self, records: &mut [f64x2], noise: &Noise, alphas: &[f64; ROUND], span: Range<usize>);
}

/// A run's record: `pairs` vectors for the error, as many for its sum, and then whatever else the kernel keeps.
#[derive(Clone, Copy)]
pub struct Layout {
    pub pairs: usize,
    pub width: usize,
}

impl Layout {
    pub fn restart_sum(self, record: &mut [f64x2]) {
        record.copy_within(..self.pairs, self.pairs);
    }
}

/// The choice depends on the number of `runs` in the whole simulation, never on a shard's share of them.
pub fn choose(problem: &Problem, runs: usize) -> (Box<dyn Kernel + '_>, Layout) {
    let (dim, pairs) = (problem.dim(), problem.dim().div_ceil(2));
    let layout = |pairs: usize, extra: usize| Layout { pairs, width: 2 * pairs + extra };
    // The smallest of the listed sizes that holds the model.
    macro_rules! sized {
        ($size:ident in $($value:literal)* => $choice:expr) => {
            match dim {
                $(_ if dim <= $value => { const $size: usize = $value; $choice })*
                _ => { const $size: usize = MOST_DIMENSIONS; $choice }
            }
        };
    }
    match problem.model.form() {
        Form::Nonlinear(field) => (Box::new(nonlinear::Nonlinear::new(problem, field)), layout(pairs, 1)),
        Form::Affine(_) if dim <= 2 && problem.mixing.chain.states() == 2 => {
            (Box::new(tables::Tables::new(problem, runs)), layout(1, 0))
        }
        Form::Affine(_) => {
            sized!(D in 2 3 4 5 6 8 12 16 24 => (Box::new(affine::Affine::<{ D.div_ceil(2) }, D>::new(problem)), layout(D.div_ceil(2), 0)))
        }
        Form::Temporal(model) => {
            if let Some(kernel) = sparse::Sparse::<2, 1>::new(problem, model).filter(|_| dim > 4) {
                return (Box::new(kernel), layout(pairs, 0));
            }
            if let Some(kernel) = sparse::Sparse::<4, 2>::new(problem, model).filter(|_| dim > 6) {
                return (Box::new(kernel), layout(pairs, 0));
            }
            sized!(D in 2 4 6 8 16 => (Box::new(temporal::Temporal::<{ D / 2 }>::new(problem, model)), layout(D / 2, D / 2)))
        }
    }
}

/// Copies numbers to the start of some vectors.
fn pack(vectors: &mut [f64x2], values: &[f64]) {
    bytemuck::cast_slice_mut(vectors)[..values.len()].copy_from_slice(values);
}

/// Writes g(state) = f(θ*, state) to `constant`, and each column of A(state) to as many vectors of `columns`.
fn affine_columns(problem: &Problem, state: usize, columns: &mut [f64x2], constant: &mut [f64x2]) {
    let slope = problem.model.form().slope(state).unwrap_or_default();
    columns
        .chunks_mut(constant.len())
        .zip(slope.as_slice().chunks(problem.dim()))
        .for_each(|(column, values)| pack(column, values));
    pack(constant, &problem.model.field(&problem.theta_star, state));
}
