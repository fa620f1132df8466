//! The drift Ῡ* (50) of rows that come in passes, which is what biases the average.
//!
//! Each pass holds every row once. So after p rows, the slopes still to come exceed their mean by −T(p), where T(p) adds
//! up A − Ā over the rows already taken. That makes Ῡ* the mean, over the ends of batches, of T(p)·g/batch, where g is the
//! noise of the batch that ends at p.

use super::Regression;
use crate::math::{Matrix, add_scaled, column, dot, product};
use crate::noise::{Order, RowSampling};

/// Ῡ* within this many roundings of its terms is zero.
const ROUNDINGS: f64 = 1e3;

/// `None` for independent rows.
pub fn of_passes(model: &Regression) -> Option<Vec<f64>> {
    let RowSampling { rows, batch, order } = model.sampling;
    let ends = (1..=rows).filter(|end| end.is_multiple_of(model.sampling.spacing_of_ends()));
    let mut mean = Mean::new(model.design.dim);
    let table = Table { model, mean_push: model.mean_push(), mean_slope: -model.mean_square(|row| row.weight) };
    match order {
        Order::Independent => return None,
        Order::Cyclic => table.in_order(ends, &mut mean),
        Order::Shuffled => {
            // Of the batch, the rows of this pass are in T(p). Each meets itself there, less its share of the others.
            let met =
                |end: usize| end.min(batch) as f64 / batch as f64 * (rows - end) as f64 / (rows - 1).max(1) as f64;
            let share = ends.clone().map(met).sum::<f64>() / ends.count() as f64;
            (0..rows).for_each(|row| mean.add(share, &table.slope_times_noise(row)));
        }
    }
    Some(mean.value().into_iter().map(|mean| mean / batch as f64).collect())
}

/// The rows at θ*, without the ridge, which is the same for all.
struct Table<'a> {
    model: &'a Regression,
    mean_push: Vec<f64>,
    mean_slope: Matrix,
}

impl Table<'_> {
    /// `total += factor·g` for a row.
    fn add_noise(&self, total: &mut [f64], factor: f64, row: usize) {
        add_scaled(total, factor * self.model.fitted()[row].residual, self.model.design.row(row));
        add_scaled(total, -factor, &self.mean_push);
    }

    /// A·g for a row. Ā·g has mean zero, and is left out.
    fn slope_times_noise(&self, row: usize) -> Vec<f64> {
        let x = self.model.design.row(row);
        let mut noise = vec![0.0; x.len()];
        self.add_noise(&mut noise, 1.0, row);
        let factor = -self.model.fitted()[row].weight * dot(x, &noise);
        x.iter().map(|x| factor * x).collect()
    }

    fn in_order(&self, ends: impl Iterator<Item = usize>, mean: &mut Mean) {
        let RowSampling { rows, batch, .. } = self.model.sampling;
        let dim = self.model.design.dim;
        // Whole passes within a batch add up to zero.
        let window = batch % rows;
        let mut excess = Matrix::zeros(dim, dim);
        let mut noise = vec![0.0; dim];
        (rows - window..rows).for_each(|row| self.add_noise(&mut noise, 1.0, row));
        let mut taken = 0;
        for end in ends.filter(|_| window > 0) {
            for row in taken..end {
                let x = self.model.design.row(row);
                let weight = self.model.fitted()[row].weight;
                excess
                    .as_mut_slice()
                    .chunks_mut(dim)
                    .zip(x)
                    .for_each(|(out, along)| add_scaled(out, -weight * along, x));
                excess -= &self.mean_slope;
                self.add_noise(&mut noise, 1.0, row);
                self.add_noise(&mut noise, -1.0, (row + rows - window) % rows);
            }
            taken = end;
            mean.add(1.0 / batch as f64, product(&excess, &column(&noise)).as_slice());
        }
    }
}

/// A mean of vectors that knows how large its terms were.
struct Mean {
    sum: Vec<f64>,
    sizes: Vec<f64>,
    count: f64,
}

impl Mean {
    fn new(dim: usize) -> Self {
        Self { sum: vec![0.0; dim], sizes: vec![0.0; dim], count: 0.0 }
    }

    fn add(&mut self, factor: f64, term: &[f64]) {
        add_scaled(&mut self.sum, factor, term);
        self.sizes.iter_mut().zip(term).for_each(|(size, term)| *size += (factor * term).abs());
        self.count += 1.0;
    }

    fn value(&self) -> Vec<f64> {
        let mean = |(sum, size): (&f64, &f64)| {
            if sum.abs() <= ROUNDINGS * f64::EPSILON * size { 0.0 } else { sum / self.count }
        };
        self.sum.iter().zip(&self.sizes).map(mean).collect()
    }
}
