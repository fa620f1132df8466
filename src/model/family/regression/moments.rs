//! The moments of a table's rows, up to the fourth. They are summed once, and then cost the same for any number of rows.
//!
//! A row gives the field x·residual − weight·xxᵀe. A batch of independent rows scatters `batch` times less than one.

use super::{Design, Regression};
use crate::math::{Matrix, add_parts, add_scaled, column, dot, product, triangle};
use crate::model::Spread;
use crate::noise::SlopeScatter;

/// So many rows are summed at a time: their products stay in the cache, and the totals in registers.
const BLOCK: usize = 32;

/// A correlation below this is the rounding of its sum.
const ROUNDING: f64 = 1e-14;

/// Calls `add` with the first row of each block, and with the triangle of xxᵀ for each of its rows.
fn each_block(design: &Design, add: &mut dyn FnMut(usize, &[f64])) {
    let mut products = Vec::new();
    for (index, block) in design.features.chunks(BLOCK * design.dim).enumerate() {
        products.clear();
        products.resize(block.len() / design.dim * triangle::size(design.dim), 0.0);
        for (x, products) in block.chunks(design.dim).zip(products.chunks_mut(triangle::size(design.dim))) {
            (0..design.dim).for_each(|i| add_scaled(&mut products[triangle::size(i)..][..=i], x[i], x));
        }
        add(index * BLOCK, &products);
    }
}

fn unpacked(dim: usize, packed: &[f64]) -> Matrix {
    let mut matrix = Matrix::zeros(dim, dim);
    triangle::unpack(dim, packed, matrix.as_mut_slice());
    matrix
}

/// The mean over the rows of weight·xxᵀ.
pub fn mean_square(design: &Design, weights: &[f64]) -> Matrix {
    let pairs = triangle::size(design.dim);
    let mut sum = vec![0.0; pairs];
    each_block(design, &mut |first, products| {
        let terms: Vec<(usize, f64)> = weights[first..][..products.len() / pairs].iter().copied().enumerate().collect();
        add_parts(&mut sum, 1.0, &terms, products, pairs);
    });
    let mean = unpacked(design.dim, &sum) / weights.len() as f64;
    // As between the intercept and a centred column.
    let is_rounding = |i, j| mean[(i, j)].abs() <= ROUNDING * mean[(i, i)].sqrt() * mean[(j, j)].sqrt();
    Matrix::from_fn(design.dim, design.dim, |i, j| if is_rounding(i, j) { 0.0 } else { mean[(i, j)] })
}

pub fn spread(model: &Regression) -> Spread {
    let push = column(&model.mean_push());
    let of_row = model.mean_square(|row| row.residual * row.residual) - product(&push, &push.transpose());
    let fourth_power = |((x, _), row): ((&[f64], f64), &super::Fitted)| {
        x.iter().zip(push.iter()).map(|(x, push)| (x * row.residual - push).powi(2)).sum::<f64>().powi(2)
    };
    let fourth = model.design.rows().zip(model.fitted()).map(fourth_power).sum::<f64>() / model.sampling.rows as f64;
    let batch = model.sampling.batch as f64;
    // What a normal law with the rows' covariance would have.
    let normal = of_row.trace().powi(2) + 2.0 * of_row.norm_squared();
    Spread { fourth_moment: (fourth + (batch - 1.0) * normal) / batch.powi(3), covariance: of_row / batch }
}

pub struct RowMoments {
    dim: usize,
    batch: f64,
    /// The mean of weight·xxᵀ, and of x·residual.
    curvature: Matrix,
    push: Matrix,
    /// The means of weight·residual·xₖ·xxᵀ for each k, and of weight²·xₖxₗ·xxᵀ for each k ≥ l, as triangles.
    third: Vec<f64>,
    fourth: Vec<f64>,
    sizes: Matrix,
}

impl RowMoments {
    pub fn new(model: &Regression) -> Self {
        let dim = model.design.dim;
        let pairs = triangle::size(dim);
        let (third, fourth) = higher_moments(model);
        let curvature = model.mean_square(|row| row.weight);
        let batch = model.sampling.batch as f64;
        let variance = |i, j| fourth[triangle::index(i, j) * (pairs + 1)] - curvature[(i, j)].powi(2);
        let sizes = Matrix::from_fn(dim, dim, |i, j| (variance(i, j).max(0.0) / batch).sqrt());
        Self { dim, batch, curvature, push: column(&model.mean_push()), third, fourth, sizes }
    }

    /// Σ factor·triangle over the triangles of a moment.
    fn combine(&self, triangles: &[f64], factors: impl Iterator<Item = f64>) -> Matrix {
        let pairs = triangle::size(self.dim);
        let mut sum = vec![0.0; pairs];
        add_parts(&mut sum, 1.0, &factors.enumerate().collect::<Vec<_>>(), triangles, pairs);
        unpacked(self.dim, &sum)
    }
}

/// Only the products whose indices are in falling order are summed, which is a fifth of the work at the largest size.
fn higher_moments(model: &Regression) -> (Vec<f64>, Vec<f64>) {
    let dim = model.design.dim;
    let pairs = triangle::size(dim);
    let share = 1.0 / model.sampling.rows as f64;
    let mut third = vec![0.0; dim * pairs];
    let mut ordered = vec![0.0; pairs * pairs];
    let mut terms = Vec::new();
    each_block(&model.design, &mut |first, products| {
        let rows = || products.chunks_exact(pairs).zip(&model.fitted()[first..]).enumerate();
        for (pair, (i, j)) in triangle::places(dim).enumerate() {
            terms.clear();
            terms.extend(rows().map(|(row, (products, fitted))| (row, fitted.weight * fitted.weight * products[pair])));
            add_parts(&mut ordered[pair * pairs..][..triangle::size(j + 1)], share, &terms, products, pairs);
            // The intercept's feature is 1, so this pair is xᵢ itself.
            if j == 0 {
                terms.clear();
                terms.extend(rows().map(|(row, (products, at))| (row, at.weight * at.residual * products[pair])));
                add_parts(&mut third[i * pairs..][..pairs], share, &terms, products, pairs);
            }
        }
    });
    let entry = |(i, j): (usize, usize), (k, l): (usize, usize)| {
        // Merges two pairs that are each in falling order.
        let (upper, lower) = (i.min(k), j.max(l));
        let first = triangle::index(i.max(k), upper.max(lower));
        ordered[first * pairs + triangle::index(upper.min(lower), j.min(l))]
    };
    let places = || triangle::places(dim);
    (third, places().flat_map(|first| places().map(move |second| (first, second))).map(|(a, b)| entry(a, b)).collect())
}

impl SlopeScatter for RowMoments {
    fn of_square(&self, x: &Matrix) -> Matrix {
        let factors = triangle::places(self.dim).map(|(k, l)| if k == l { x[(k, k)] } else { x[(k, l)] + x[(l, k)] });
        (self.combine(&self.fourth, factors) - product(&product(&self.curvature, x), &self.curvature)) / self.batch
    }

    fn of_mean(&self, mean: &Matrix) -> Matrix {
        let of_means = |i: usize, j: usize| {
            dot(&self.curvature.as_slice()[i * self.dim..][..self.dim], mean.as_slice()) * self.push[j]
        };
        (Matrix::from_fn(self.dim, self.dim, of_means) - self.combine(&self.third, mean.iter().copied())) / self.batch
    }

    fn sizes(&self) -> &Matrix {
        &self.sizes
    }

    fn work(&self) -> f64 {
        (self.fourth.len() / 2 + self.dim.pow(3)) as f64
    }
}
