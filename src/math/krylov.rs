//! Krylov methods, for a linear map known only by its action.

use super::spectrum::{Complex, Spectrum};
use super::{Matrix, add_scaled, dot};

type LinearMap<'a> = &'a mut dyn FnMut(&[f64]) -> Vec<f64>;

/// An orthonormal basis for a vector and its images under the map, built by Arnoldi's process.
struct Basis {
    vectors: Vec<Vec<f64>>,
    /// What the latest image adds to them, and its length.
    next: Vec<f64>,
    length: f64,
}

impl Basis {
    fn new(start: Vec<f64>) -> Self {
        Self { vectors: Vec::new(), length: dot(&start, &start).sqrt(), next: start }
    }

    /// Takes in `next`, and gives its image's overlap with each vector.
    fn grow(&mut self, apply: LinearMap) -> Vec<f64> {
        self.next.iter_mut().for_each(|value| *value /= self.length);
        let image = apply(&self.next);
        self.vectors.push(std::mem::replace(&mut self.next, image));
        let mut overlaps = Vec::with_capacity(self.vectors.len());
        for vector in &self.vectors {
            let overlap = dot(vector, &self.next);
            add_scaled(&mut self.next, -overlap, vector);
            overlaps.push(overlap);
        }
        self.length = dot(&self.next, &self.next).sqrt();
        overlaps
    }
}

/// Solves `apply(x) = right` to a residual of `tolerance`, by Saad and Schultz's GMRES. Gives up after `most`
/// applications.
pub fn gmres(apply: LinearMap, right: Vec<f64>, tolerance: f64, most: usize) -> Option<Vec<f64>> {
    let mut solution = vec![0.0; right.len()];
    let mut basis = Basis::new(right);
    let mut residuals = vec![basis.length];
    let mut triangle = Vec::new();
    let mut rotations: Vec<(f64, f64)> = Vec::new();
    for k in 0.. {
        if residuals[k].abs() <= tolerance {
            break;
        }
        if k == most || !residuals[k].is_finite() {
            return None;
        }
        let mut column = basis.grow(apply);
        for (i, &(cos, sin)) in rotations.iter().enumerate() {
            (column[i], column[i + 1]) = (cos * column[i] + sin * column[i + 1], cos * column[i + 1] - sin * column[i]);
        }
        let pivot = column[k].hypot(basis.length);
        let cos = column[k] / pivot;
        let sin = basis.length / pivot;
        column[k] = pivot;
        rotations.push((cos, sin));
        triangle.push(column);
        residuals.push(-sin * residuals[k]);
        residuals[k] *= cos;
    }
    for (k, column) in triangle.iter().enumerate().rev() {
        let weight = residuals[k] / column[k];
        add_scaled(&mut residuals[..k], -weight, column);
        add_scaled(&mut solution, weight, &basis.vectors[k]);
    }
    Some(solution)
}

/// Estimates of the eigenvalues, from up to `most` applications. Those at the edge of the spectrum are the best.
pub fn outer_eigenvalues(apply: LinearMap, start: Vec<f64>, most: usize) -> Option<Vec<Complex>> {
    /// What an image adds is rounding if it is this far below the rest of it; then the estimate is exact.
    const EXHAUSTED: f64 = 1e-9;
    let mut basis = Basis::new(start);
    let mut columns = Vec::new();
    while columns.len() < most {
        let mut column = basis.grow(apply);
        let is_exhausted = basis.length <= EXHAUSTED * dot(&column, &column).sqrt();
        column.push(basis.length);
        columns.push(column);
        if is_exhausted {
            break;
        }
    }
    let projected = Matrix::from_fn(columns.len(), columns.len(), |i, j| columns[j].get(i).copied().unwrap_or(0.0));
    Some(Spectrum::new(&projected)?.eigenvalues().collect())
}
