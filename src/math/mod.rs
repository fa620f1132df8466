//! Numerical building blocks that know nothing of models or pages.

pub mod as_bytes;
pub mod chain;
pub mod collocation;
pub mod dimension;
pub mod eigenvalues;
pub mod exponential;
pub mod gauss;
pub mod inexact;
pub mod jet;
pub mod krylov;
pub mod lyapunov;
pub mod mixing;
pub mod propagator;
pub mod random;
pub mod real;
pub mod recent;
pub mod scaling;
pub mod solver;
pub mod span;
pub mod spectrum;
pub mod statistics;
pub mod steps;
pub mod sums;
pub mod triangle;
pub mod vector;

use vector::both;
use wide::f64x2;

pub type Matrix = nalgebra::DMatrix<f64>;

/// A matrix as its rows: the form in which results are stored and handed to scripts.
pub type Rows = Vec<Vec<f64>>;

pub fn to_rows(matrix: &Matrix) -> Rows {
    (0..matrix.nrows()).map(|i| (0..matrix.ncols()).map(|j| matrix[(i, j)]).collect()).collect()
}

pub fn from_rows(rows: &Rows) -> Matrix {
    Matrix::from_fn(rows.len(), rows.first().map_or(0, Vec::len), |i, j| rows[i][j])
}

pub fn column(values: &[f64]) -> Matrix {
    Matrix::from_column_slice(values.len(), 1, values)
}

/// The matrix product, in vectors of two and passing over the zeros of `b`.
pub fn product(a: &Matrix, b: &Matrix) -> Matrix {
    let mut product = Matrix::zeros(a.nrows(), b.ncols());
    let mut terms = Vec::with_capacity(b.nrows());
    for (out, factors) in product.as_mut_slice().chunks_mut(a.nrows()).zip(b.as_slice().chunks(b.nrows())) {
        terms.clear();
        terms.extend(factors.iter().copied().enumerate().filter(|(_, factor)| *factor != 0.0));
        add_parts(out, 1.0, &terms, a.as_slice(), a.nrows());
    }
    product
}

/// Vectors v whose products vvᵀ add up to a covariance matrix, by Cholesky's method. There is one for each coordinate
/// only if the matrix is positive definite.
pub fn square_root(covariance: &Matrix) -> Rows {
    /// What is left of a variance, once the others have explained all but this share, is rounding.
    const EXPLAINED: f64 = 1e-13;
    let size = covariance.nrows();
    let mut rest = covariance.clone();
    let mut vectors = Vec::new();
    for k in 0..size {
        let variance = rest[(k, k)];
        if variance > EXPLAINED * covariance[(k, k)].abs() {
            let vector: Vec<f64> =
                (0..size).map(|i| if i < k { 0.0 } else { rest[(i, k)] / variance.sqrt() }).collect();
            rest.as_mut_slice().chunks_mut(size).zip(&vector).for_each(|(out, entry)| add_scaled(out, -entry, &vector));
            vectors.push(vector);
        }
    }
    vectors
}

/// Adds to a list that is in increasing order of `key`. The library's sort would add to the download for each type.
pub fn insert_in_order<T>(list: &mut Vec<T>, item: T, key: fn(&T) -> f64) {
    list.insert(list.partition_point(|known| key(known) <= key(&item)), item);
}

pub fn trace(rows: &Rows) -> f64 {
    rows.iter().enumerate().map(|(i, row)| row[i]).sum()
}

pub fn dot(a: &[f64], b: &[f64]) -> f64 {
    let length = a.len().min(b.len());
    let ((a_fours, a_rest), (b_fours, b_rest)) = (a[..length].as_chunks::<4>(), b[..length].as_chunks::<4>());
    let mut sums = wide::f64x4::ZERO;
    for (a, b) in a_fours.iter().zip(b_fours) {
        sums += wide::f64x4::from(*a) * wide::f64x4::from(*b);
    }
    let [p, q, r, s] = sums.to_array();
    a_rest.iter().zip(b_rest).fold((p + q) + (r + s), |sum, (x, y)| sum + x * y)
}

/// The Euclidean norm, free of overflow in the squares.
pub fn norm(values: &[f64]) -> f64 {
    values.iter().fold(0.0, |norm, value| value.hypot(norm))
}

/// The largest size of a value.
pub fn largest(values: &[f64]) -> f64 {
    // `f64::max` is a call into a library in WebAssembly.
    values.iter().fold(0.0, |largest, value| if value.abs() > largest { value.abs() } else { largest })
}

pub fn all_finite(values: &[f64]) -> bool {
    values.iter().all(|value| value.is_finite())
}

/// `target += factor * source`, two entries at a time.
pub fn add_scaled(target: &mut [f64], factor: f64, source: &[f64]) {
    dimension::Dimension::add(target.len(), target, factor, source);
}

/// `target += factor * Σ weight * part`, over `terms` that each give a part's index and its weight. The parts start
/// `stride` apart in `parts`. Quicker than adding them one by one, since the sum stays in registers.
pub fn add_parts(target: &mut [f64], factor: f64, terms: &[(usize, f64)], parts: &[f64], stride: usize) {
    #[inline(always)]
    fn add<const N: usize>(
        target: &mut [[f64; 2]; N],
        factor: f64,
        terms: &[(usize, f64)],
        parts: &[f64],
        stride: usize,
    ) {
        let mut sums = [f64x2::ZERO; N];
        for &(index, weight) in terms {
            let part = parts[index * stride..][..2 * N].as_chunks::<2>().0;
            crate::unrolled!(k < N => sums[k] += f64x2::from(part[k]) * both(weight));
        }
        crate::unrolled!(k < N => target[k] = (f64x2::from(target[k]) + sums[k] * both(factor)).to_array());
    }
    let (length, (pairs, last)) = (target.len(), target.as_chunks_mut::<2>());
    let (wide, rest) = pairs.as_chunks_mut::<8>();
    for (k, target) in wide.iter_mut().enumerate() {
        add(target, factor, terms, &parts[16 * k..], stride);
    }
    let (narrow, rest) = rest.as_chunks_mut::<2>();
    for (k, target) in narrow.iter_mut().enumerate() {
        add(target, factor, terms, &parts[16 * wide.len() + 4 * k..], stride);
    }
    if let [target] = rest {
        add(std::array::from_mut(target), factor, terms, &parts[length / 4 * 4..], stride);
    }
    if let [target] = last {
        *target +=
            factor * terms.iter().map(|&(index, weight)| weight * parts[index * stride + length - 1]).sum::<f64>();
    }
}

/// ln(eᵃ + eᵇ).
pub fn log_add(a: f64, b: f64) -> f64 {
    let high = a.max(b);
    if high.is_infinite() { high } else { high + (-(a - b).abs()).exp().ln_1p() }
}

/// `count` evenly spaced values, both ends included.
pub fn evenly(from: f64, to: f64, count: usize) -> impl Iterator<Item = f64> + Clone {
    (0..count).map(move |i| from + (to - from) * i as f64 / (count - 1).max(1) as f64)
}

/// Rounds to a number of significant decimal digits, landing on the double that prints that way.
pub fn significant(value: f64, digits: usize) -> f64 {
    format!("{value:.*e}", digits - 1).parse().unwrap_or(value)
}
