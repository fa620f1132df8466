//! Nonlinear models: turns records into the tiles that a model advances itself, and back.

use super::{Cohort, GROUP, Kernel, Noise};
use crate::math::steps::ROUND;
use crate::model::family::batch::{Batched, Lanes, PAIRS, Tile};
use crate::problem::Problem;
use bytemuck::{cast_mut, cast_slice_mut};
use std::ops::Range;
use wide::f64x2;

pub struct Nonlinear<'a> {
    theta_star: &'a [f64],
    field: &'a dyn Batched,
    tile: Tile,
    noise: Vec<Lanes>,
}

fn by_run(lanes: &mut Lanes) -> &mut [f64; GROUP] {
    cast_mut(lanes)
}

impl<'a> Nonlinear<'a> {
    pub fn new(problem: &'a Problem, field: &'a dyn Batched) -> Self {
        let zeros = bytemuck::zeroed_vec;
        let tile =
            Tile { pairs: 0, theta: zeros(problem.dim()), sum: zeros(problem.dim()), class: [f64x2::ZERO; PAIRS] };
        Self { theta_star: &problem.theta_star, field, tile, noise: zeros(ROUND) }
    }

    fn run(&mut self, Cohort { records, alphas }: &mut Cohort, span: Range<usize>) {
        let (tile, sum_at) = (&mut self.tile, self.theta_star.len().next_multiple_of(2));
        let (records, class_at, width): (&mut [f64], _, _) = (cast_slice_mut(records), 2 * sum_at, 2 * sum_at + 2);
        let runs = (records.len() / width).min(GROUP);
        tile.pairs = runs.div_ceil(2);
        for (i, star) in self.theta_star.iter().enumerate() {
            let (theta, sum, class) = (by_run(&mut tile.theta[i]), by_run(&mut tile.sum[i]), by_run(&mut tile.class));
            for run in 0..runs {
                (theta[run], sum[run], class[run]) =
                    (records[run * width + i] + star, 0.0, records[run * width + class_at]);
            }
        }
        self.field.advance(tile, &alphas[span.clone()], &self.noise[span.clone()]);
        for (i, star) in self.theta_star.iter().enumerate() {
            let (theta, sum, class) = (by_run(&mut tile.theta[i]), by_run(&mut tile.sum[i]), by_run(&mut tile.class));
            for run in 0..runs {
                records[run * width + i] = theta[run] - star;
                records[run * width + sum_at + i] += sum[run] - star * span.len() as f64;
                records[run * width + class_at] = class[run];
            }
        }
    }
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
