//! Numerical building blocks that know nothing of models or pages.

pub mod chain;
pub mod collocation;
pub mod dimension;
pub mod gmres;
pub mod random;
pub mod spectrum;
pub mod statistics;
pub mod steps;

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

/// The inverse, unless the matrix is singular or not finite.
pub fn inverse(matrix: &Matrix) -> Option<Matrix> {
    let mut inverse = matrix.clone();
    let solved = nalgebra::linalg::try_invert_to(matrix.clone(), &mut inverse);
    (solved && all_finite(inverse.as_slice())).then_some(inverse)
}

pub fn trace(rows: &Rows) -> f64 {
    rows.iter().enumerate().map(|(i, row)| row[i]).sum()
}

pub fn dot(a: &[f64], b: &[f64]) -> f64 {
    a.iter().zip(b).map(|(x, y)| x * y).sum()
}

/// The Euclidean norm, free of overflow in the squares.
pub fn norm(values: &[f64]) -> f64 {
    values.iter().fold(0.0, |norm, value| value.hypot(norm))
}

pub fn largest(values: &[f64]) -> f64 {
    values.iter().fold(0.0, |largest, value| value.abs().max(largest))
}

pub fn all_finite(values: &[f64]) -> bool {
    values.iter().all(|value| value.is_finite())
}

/// `target += factor * source`, two entries at a time.
pub fn add_scaled(target: &mut [f64], factor: f64, source: &[f64]) {
    let source = &source[..target.len()];
    let ((pairs, last), (source_pairs, source_last)) = (target.as_chunks_mut::<2>(), source.as_chunks::<2>());
    for (pair, source) in pairs.iter_mut().zip(source_pairs) {
        *pair = (wide::f64x2::from(*pair) + wide::f64x2::from(*source) * factor).to_array();
    }
    if let ([value], [source]) = (last, source_last) {
        *value += factor * source;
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

/// Runs `body` for each index below `count`, a constant of at most 16. The crate is built for size, which leaves even
/// short loops rolled; writing them out keeps a kernel's values in registers.
#[macro_export]
macro_rules! unrolled {
    ($index:ident < $count:expr => $body:expr) => {{
        $crate::unrolled!(@each $index, $count, $body, 0 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15);
    }};
    (@each $index:ident, $count:expr, $body:expr, $($value:literal)*) => {$(
        let $index: usize = std::convert::identity($value);
        if const { std::convert::identity::<usize>($value) < $count } {
            $body;
        }
    )*};
}
