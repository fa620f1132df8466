//! Ruppert's stochastic Newton-Raphson, with the true slope at θ* for its gain: θ −= αA*⁻¹f.
//!
//! Every direction then relaxes at the rate 1, and αₙ = 1/n reaches the optimal covariance without averaging.

use super::{Divisor, Steer, Steering, Update};
use crate::math::vector::{Lanes, both};
use crate::math::{Matrix, solver::inverse};
use crate::method::Recipe;
use crate::unrolled;
use std::rc::Rc;
use wide::f64x2;

pub const KIND: Recipe<dyn Update> = Recipe {
    id: "newton",
    title: "Newton",
    equation: "θ_n = θ_{n−1} − α_n(A^*)^{−1}f",
    params: &[],
    shared: &[],
    build: |_, _| Ok(Rc::new(Newton)),
};

/// −A*⁻¹.
pub fn gain(a_star: &Matrix) -> Option<Matrix> {
    Some(inverse(a_star)? * -1.0)
}

struct Newton;

impl Update for Newton {
    fn time(&self, dim: usize) -> f64 {
        0.15 * (dim * dim) as f64
    }

    fn steerer(&self, gain: Matrix) -> Box<dyn Steer> {
        let dim = gain.nrows();
        let row = |i: usize| (0..dim).filter(|&j| gain[(i, j)] != 0.0).map(|j| (j, gain[(i, j)])).collect();
        Box::new(Multiplier { rows: (0..dim).map(row).collect(), direction: bytemuck::zeroed_vec(dim) })
    }

    fn divisor(&self) -> Divisor {
        Divisor::TrueSlope
    }
}

struct Multiplier {
    /// The entries of the gain that are not zero, each with its column.
    rows: Vec<Vec<(usize, f64)>>,
    direction: Vec<Lanes>,
}

impl Steer for Multiplier {
    fn steer<'a>(&'a mut self, runs: Steering<'a>) -> &'a [Lanes] {
        let eights = runs.fours().div_ceil(2);
        for (direction, row) in self.direction.iter_mut().zip(&self.rows) {
            for eight in 0..eights {
                let mut sums = [f64x2::ZERO; 8];
                for &(column, entry) in row {
                    let field = &runs.field[column].as_chunks::<8>().0[eight];
                    unrolled!(k < 8 => sums[k] += both(entry) * field[k]);
                }
                let direction = &mut direction.as_chunks_mut::<8>().0[eight];
                unrolled!(k < 8 => direction[k] = sums[k]);
            }
        }
        &self.direction
    }
}
