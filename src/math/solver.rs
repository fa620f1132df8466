//! Linear systems, solved as well in any units, with a bound on each entry's error.

use super::inexact::{self, Inexact, Vector};
use super::scaling::{equilibrium, rough_radius};
use super::{Matrix, all_finite, column, product};

/// A matrix counts as singular if its rounding could change its inverse by this share.
const SINGULAR: f64 = 1e-3;

/// The inverse, unless the matrix is exactly singular or not finite.
pub fn inverse(a: &Matrix) -> Option<Matrix> {
    let size = a.nrows();
    let [rows, columns] = equilibrium(a);
    let scaled = Matrix::from_fn(size, size, |i, j| rows[i] * a[(i, j)] * columns[j]);
    let mut inverse = scaled.clone();
    let is_solved = nalgebra::linalg::try_invert_to(scaled, &mut inverse);
    let inverse = Matrix::from_fn(size, size, |i, j| columns[i] * inverse[(i, j)] * rows[j]);
    (is_solved && all_finite(inverse.as_slice())).then_some(inverse)
}

/// A square matrix from its columns, taking `part` of each entry.
pub fn from_columns(columns: &[Vector], part: fn(Inexact) -> f64) -> Matrix {
    Matrix::from_fn(columns.len(), columns.len(), |i, j| part(columns[j][i]))
}

/// Solves Ax = b for one A.
pub struct Solver {
    columns: Vec<Vector>,
    inverse: Matrix,
}

impl Solver {
    /// `None` if A cannot be told from a singular matrix. The test is Bauer's, which no scaling changes.
    pub fn new(columns: Vec<Vector>) -> Option<Self> {
        let inverse = inverse(&from_columns(&columns, Inexact::cleaned))?;
        let sensitivity = product(&inverse.map(f64::abs), &from_columns(&columns, |entry| entry.error));
        (rough_radius(&sensitivity) < SINGULAR).then_some(Self { columns, inverse })
    }

    pub fn solve(&self, right: &[Inexact]) -> Vector {
        let mut solution = Matrix::zeros(right.len(), 1);
        let mut residual = right.to_vec();
        // Correcting by the residual gives the small entries their digits too.
        for _ in 0..3 {
            solution += product(&self.inverse, &column(&inexact::values(&residual)));
            residual = right.to_vec();
            for (column, &value) in self.columns.iter().zip(solution.iter()) {
                inexact::add_scaled(&mut residual, Inexact::rounded(-value), column);
            }
        }
        let doubts: Vec<f64> = residual.iter().map(|entry| entry.value.abs() + entry.error).collect();
        let errors = product(&self.inverse.map(f64::abs), &column(&doubts));
        solution.iter().zip(errors.iter()).map(|(&value, &error)| Inexact { value, error }).collect()
    }
}
