//! Any linear model, a step at a time, with the error held as `P` vectors.

use super::{Kernel, Noise, affine_columns};
use crate::engine::problem::Problem;
use crate::math::steps::ROUND;
use crate::unrolled;
use std::ops::Range;
use wide::f64x2;

pub struct Affine<const P: usize> {
    dim: usize,
    /// For each state, the columns of A and then g.
    columns: Vec<[f64x2; P]>,
}

impl<const P: usize> Affine<P> {
    pub fn new(problem: &Problem) -> Self {
        let columns = (0..problem.mixing.chain.states()).flat_map(|state| affine_columns(problem, state)).collect();
        Self { dim: problem.dim(), columns }
    }
}

impl<const P: usize> Kernel for Affine<P> {
    fn step_time(&self) -> f64 {
        1.0 + 0.25 * (P * (self.dim + 2)) as f64
    }

    fn advance(&mut self, records: &mut [f64x2], noise: &Noise, alphas: &[f64; ROUND], span: Range<usize>) {
        let records = records.as_chunks_mut::<P>().0.as_chunks_mut::<2>().0;
        let dim = self.dim.min(2 * P);
        for (&alpha, states) in alphas[span.clone()].iter().zip(&noise.steps[span]) {
            for ([error, sum], &state) in records.iter_mut().zip(states) {
                let columns = &self.columns[state as usize * (dim + 1)..][..dim + 1];
                let (mut field, coordinates): (_, &[f64]) = (columns[dim], bytemuck::cast_slice(error));
                if P <= 3 {
                    unrolled!(j < 2 * P => if j < dim {
                        let (column, coordinate) = (&columns[j], f64x2::splat(coordinates[j]));
                        unrolled!(p < P => field[p] += column[p] * coordinate);
                    });
                } else {
                    for (column, &coordinate) in columns[..dim].iter().zip(coordinates) {
                        unrolled!(p < P => field[p] += column[p] * coordinate);
                    }
                }
                unrolled!(p < P => {
                    error[p] += field[p] * alpha;
                    sum[p] += error[p];
                });
            }
        }
    }
}
