//! Saad and Schultz's GMRES, for a linear map known only by its action.

use super::{add_scaled, dot};

/// Solves `apply(x) = right` to a residual of `tolerance`. Gives up after `most` applications.
pub fn gmres(
    apply: &mut dyn FnMut(&[f64]) -> Vec<f64>,
    right: Vec<f64>,
    tolerance: f64,
    most: usize,
) -> Option<Vec<f64>> {
    let mut solution = vec![0.0; right.len()];
    let mut length = dot(&right, &right).sqrt();
    let (mut next, mut residuals) = (right, vec![length]);
    let (mut basis, mut triangle, mut rotations) = (Vec::<Vec<f64>>::new(), Vec::new(), Vec::<(f64, f64)>::new());
    loop {
        let k = basis.len();
        if residuals[k].abs() <= tolerance {
            break;
        }
        if k == most || !residuals[k].is_finite() {
            return None;
        }
        next.iter_mut().for_each(|value| *value /= length);
        let image = apply(&next);
        basis.push(std::mem::replace(&mut next, image));
        let mut column = Vec::with_capacity(k + 1);
        for vector in &basis {
            let overlap = dot(vector, &next);
            add_scaled(&mut next, -overlap, vector);
            column.push(overlap);
        }
        length = dot(&next, &next).sqrt();
        for (i, &(cos, sin)) in rotations.iter().enumerate() {
            (column[i], column[i + 1]) = (cos * column[i] + sin * column[i + 1], cos * column[i + 1] - sin * column[i]);
        }
        let pivot = column[k].hypot(length);
        let (cos, sin) = (column[k] / pivot, length / pivot);
        column[k] = pivot;
        rotations.push((cos, sin));
        triangle.push(column);
        residuals.push(-sin * residuals[k]);
        residuals[k] *= cos;
    }
    for (k, column) in triangle.iter().enumerate().rev() {
        let weight = residuals[k] / column[k];
        add_scaled(&mut residuals[..k], -weight, column);
        add_scaled(&mut solution, weight, &basis[k]);
    }
    Some(solution)
}
