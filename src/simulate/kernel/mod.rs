//! Kernels: each advances a group of runs of one kind of model. They work on the error θ − θ*.

mod affine;
mod nonlinear;
mod sparse;
mod tables;
mod temporal;

use super::noise::{GROUP, Noise};
use crate::math::steps::ROUND;
use crate::model::{Form, MOST_DIMENSIONS};
use crate::problem::Problem;
use affine::Affine;
use std::ops::Range;
use temporal::Temporal;
use wide::f64x2;

pub trait Kernel {
    /// The most runs in one call.
    fn group(&self) -> usize {
        GROUP
    }

    /// Nominal nanoseconds for one step of one run.
    fn step_time(&self) -> f64;

    /// Takes the steps of the round in `span`, adding each new error to the run's sum. A run's bits must not depend on
    /// the other runs or cohorts.
    fn advance(&mut self, cohorts: &mut [Cohort], noise: &mut Noise, span: Range<usize>);
}

/// A group's runs under one sequence of step sizes. All cohorts of a group see the same noise.
pub struct Cohort<'a> {
    pub records: &'a mut [f64x2],
    pub alphas: &'a [f64; ROUND],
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
    // The first of the listed kernels that holds the model. A size is the vectors in a record's error.
    macro_rules! sized {
        ($model:ident, $extra:literal, $($most:literal => $kernel:ty, $size:literal;)*) => {
            match dim {
                $(..=$most => (Box::new(<$kernel>::new(problem, $model)), layout($size, $extra * $size)),)*
                _ => unreachable!("a model has at most {MOST_DIMENSIONS} dimensions"),
            }
        };
    }
    match problem.model.form() {
        Form::Nonlinear(field) => (Box::new(nonlinear::Nonlinear::new(problem, field)), layout(pairs, 1)),
        Form::Affine(_) if dim <= 2 && problem.mixing.chain.states() == 2 => {
            (Box::new(tables::Tables::new(problem, runs)), layout(1, 0))
        }
        Form::Affine(model) => sized!(model, 0,
            2 => Affine<2, 1, 1>, 1;
            3 => Affine<3, 2, 1>, 2;
            4 => Affine<4, 2, 1>, 2;
            5 => Affine<5, 3, 1>, 3;
            6 => Affine<6, 3, 1>, 3;
            8 => Affine<8, 4, 1>, 4;
            12 => Affine<12, 3, 2>, 6;
            16 => Affine<16, 4, 2>, 8;
            24 => Affine<24, 4, 3>, 12;
            32 => Affine<32, 4, 4>, 16;
        ),
        Form::Temporal(model) => {
            if let Some(kernel) = sparse::Sparse::<2, 1>::new(problem, model) {
                return (Box::new(kernel), layout(pairs, 0));
            }
            if let Some(kernel) = sparse::Sparse::<4, 2>::new(problem, model) {
                return (Box::new(kernel), layout(pairs, 0));
            }
            sized!(model, 1,
                2 => Temporal<1>, 1;
                4 => Temporal<2>, 2;
                6 => Temporal<3>, 3;
                8 => Temporal<4>, 4;
                16 => Temporal<8>, 8;
                32 => Temporal<16>, 16;
            )
        }
    }
}

/// Copies as many numbers as fit to the start of some vectors.
fn pack(vectors: &mut [f64x2], values: &[f64]) {
    bytemuck::cast_slice_mut(vectors).iter_mut().zip(values).for_each(|(lane, value)| *lane = *value);
}

/// Writes g(state) = f(θ*, state) to `constant`, and each column of A(state) to as many vectors of `columns`, all from
/// row `first` on.
fn affine_columns(problem: &Problem, state: usize, first: usize, columns: &mut [f64x2], constant: &mut [f64x2]) {
    let (slope, first) = (problem.model.form().slope(state).unwrap_or_default(), first.min(problem.dim()));
    for (column, values) in columns.chunks_mut(constant.len()).zip(slope.as_slice().chunks(problem.dim())) {
        pack(column, &values[first..]);
    }
    pack(constant, &problem.model.field(&problem.theta_star, state)[first..]);
}
