//! Any linear model, a step at a time.

use super::{Kernel, Noise, affine_columns};
use crate::engine::problem::Problem;
use crate::math::steps::ROUND;
use crate::unrolled;
use std::ops::Range;
use wide::f64x2;

struct Field<const P: usize, const D: usize> {
    columns: [[f64x2; P]; D],
    constant: [f64x2; P],
}

/// For dimensions up to `D`, with the error held as `P` vectors.
pub struct Affine<const P: usize, const D: usize>(Vec<Field<P, D>>);

impl<const P: usize, const D: usize> Affine<P, D> {
    pub fn new(problem: &Problem) -> Self {
        let mut fields = Vec::new();
        for state in 0..problem.mixing.chain.states() {
            let mut field = Field { columns: [[f64x2::ZERO; P]; D], constant: [f64x2::ZERO; P] };
            affine_columns(problem, state, field.columns.as_flattened_mut(), &mut field.constant);
            fields.push(field);
        }
        Self(fields)
    }
}

impl<const P: usize, const D: usize> Kernel for Affine<P, D> {
    fn step_time(&self) -> f64 {
        1.0 + 0.35 * (P * (D + 2)) as f64
    }

    fn advance(&mut self, records: &mut [f64x2], noise: &Noise, alphas: &[f64; ROUND], span: Range<usize>) {
        let records = records.as_chunks_mut::<P>().0.as_chunks_mut::<2>().0;
        for (&alpha, states) in alphas[span.clone()].iter().zip(&noise.steps[span]) {
            for ([error, sum], &state) in records.iter_mut().zip(states) {
                let Field { columns, constant } = &self.0[state as usize];
                let (mut field, coordinates): (_, &[f64]) = (*constant, bytemuck::cast_slice(error));
                // Written out for more, the products would not fit in registers.
                if D <= 3 {
                    unrolled!(j < D => {
                        let (column, coordinate) = (&columns[j], f64x2::splat(coordinates[j]));
                        unrolled!(p < P => field[p] += column[p] * coordinate);
                    });
                } else {
                    for (column, &coordinate) in columns.iter().zip(coordinates) {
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
