//! Kernels: each advances a group of runs of one kind of model. They work on the error θ − θ*.

mod affine;
mod nonlinear;
mod tables;
mod temporal;

use super::noise::{GROUP, Noise};
use crate::engine::problem::Problem;
use crate::math::steps::ROUND;
use crate::model::Form;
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
    let (dim, form) = (problem.dim(), problem.model.form());
    macro_rules! sized {
        ($($pairs:literal)*) => {
            match form {
                Form::Affine(_) if dim <= 2 && problem.mixing.chain.states() == 2 => (Box::new(tables::Tables::new(problem, runs)), Layout { pairs: 1, width: 2 }),
                Form::Nonlinear(field) => (Box::new(nonlinear::Nonlinear::new(problem, field)), Layout { pairs: dim.div_ceil(2), width: 2 * dim.div_ceil(2) + 1 }),
                $(
                    Form::Affine(_) if dim <= 2 * $pairs => (Box::new(affine::Affine::<$pairs>::new(problem)), Layout { pairs: $pairs, width: 2 * $pairs }),
                    Form::Temporal(model) if dim <= 2 * $pairs => (Box::new(temporal::Temporal::<$pairs>::new(problem, model)), Layout { pairs: $pairs, width: 3 * $pairs }),
                )*
                _ => unreachable!("a model's dimension is at most 32"),
            }
        };
    }
    sized!(1 2 3 4 6 8 12 16)
}

/// Values as `P` vectors, padded with zeros.
fn packed<const P: usize>(values: &[f64]) -> [f64x2; P] {
    let mut vectors = [f64x2::ZERO; P];
    bytemuck::cast_slice_mut(&mut vectors)[..values.len()].copy_from_slice(values);
    vectors
}

/// The columns of A(state), and then g(state) = f(θ*, state).
fn affine_columns<const P: usize>(problem: &Problem, state: usize) -> Vec<[f64x2; P]> {
    let slope = problem.model.form().slope(state).unwrap_or_default();
    let noise = problem.model.field(&problem.theta_star, state);
    slope.as_slice().chunks(problem.dim()).chain([noise.as_slice()]).map(packed).collect()
}
