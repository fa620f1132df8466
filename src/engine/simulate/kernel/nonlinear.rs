//! Nonlinear models: turns records into the tiles that a model advances itself, and back.

use super::{Cohort, Kernel, Noise};
use crate::engine::problem::Problem;
use crate::math::steps::ROUND;
use crate::model::family::batch::{Batched, Lanes, PAIRS, Tile};
use std::ops::Range;
use wide::f64x2;

pub struct Nonlinear<'a> {
    theta_star: &'a [f64],
    field: &'a dyn Batched,
    tile: Tile,
    noise: Vec<Lanes>,
}

impl<'a> Nonlinear<'a> {
    pub fn new(problem: &'a Problem, field: &'a dyn Batched) -> Self {
        let zeros = |count| vec![[f64x2::ZERO; PAIRS]; count];
        let tile =
            Tile { pairs: 0, theta: zeros(problem.dim()), sum: zeros(problem.dim()), class: [f64x2::ZERO; PAIRS] };
        Self { theta_star: &problem.theta_star, field, tile, noise: zeros(ROUND) }
    }
}

fn lanes(vectors: &mut [f64x2]) -> &mut [f64] {
    bytemuck::cast_slice_mut(vectors)
}

impl Kernel for Nonlinear<'_> {
    fn step_time(&self) -> f64 {
        self.field.step_time()
    }

    fn advance(&mut self, cohorts: &mut [Cohort], noise: &mut Noise, span: Range<usize>) {
        noise.write_numbers(&mut self.noise);
        cohorts.iter_mut().for_each(|cohort| self.run(cohort, span.clone()));
    }
}

impl Nonlinear<'_> {
    fn run(&mut self, Cohort { records, alphas }: &mut Cohort, span: Range<usize>) {
        let (tile, sum_at) = (&mut self.tile, 2 * self.theta_star.len().div_ceil(2));
        let (records, width) = (lanes(records), 2 * sum_at + 2);
        tile.pairs = (records.len() / width).div_ceil(2);
        for (i, star) in self.theta_star.iter().enumerate() {
            lanes(&mut tile.theta[i])
                .iter_mut()
                .zip(records.chunks_exact(width))
                .for_each(|(theta, record)| *theta = record[i] + star);
            tile.sum[i].fill(f64x2::ZERO);
        }
        lanes(&mut tile.class)
            .iter_mut()
            .zip(records.chunks_exact(width))
            .for_each(|(class, record)| *class = record[2 * sum_at]);
        self.field.advance(tile, &alphas[span.clone()], &self.noise[span.clone()]);
        for (i, star) in self.theta_star.iter().enumerate() {
            for ((record, theta), sum) in
                records.chunks_exact_mut(width).zip(lanes(&mut tile.theta[i])).zip(lanes(&mut tile.sum[i]))
            {
                record[i] = *theta - star;
                record[sum_at + i] += *sum - star * span.len() as f64;
            }
        }
        records
            .chunks_exact_mut(width)
            .zip(lanes(&mut tile.class))
            .for_each(|(record, class)| record[2 * sum_at] = *class);
    }
}
