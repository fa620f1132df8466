//! Exact moments for rows in the file's order. Only the start is random there, and the error is linear in it. So one
//! run from its centre gives the mean, and one from a standard deviation along each axis gives the covariance.

use super::Mode;
use crate::experiment::{Estimate, Row, Setup};
use crate::math::{add_scaled, all_finite, norm};
use crate::method::Schedule;
use crate::problem::Problem;
use crate::simulate::{Sample, Sampling, Shard};
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Cyclic {
    /// One run each. The first is from the centre.
    shards: Vec<Shard>,
    /// Nominal nanoseconds so far.
    pub spent: f64,
}

impl Cyclic {
    pub fn new(problem: &Problem, setup: &Setup, schedule: &Schedule, mode: Mode) -> Self {
        let sampling =
            Sampling { runs: 1, paths: true, extrapolate: mode == Mode::Extrapolated, ..Sampling::default() };
        let centre = problem.theta(&setup.offset(&problem.theta_star));
        let axes = (0..problem.dim()).filter(|_| setup.spread > 0.0);
        let shard = |axis: Option<usize>| {
            let mut centre = centre.clone();
            axis.into_iter().for_each(|axis| centre[axis] += setup.spread);
            Shard::new(Setup { centre, spread: 0.0, ..setup.clone() }, sampling, std::slice::from_ref(schedule), 0..1)
        };
        Self { shards: [None].into_iter().chain(axes.map(Some)).map(shard).collect(), spent: 0.0 }
    }

    /// The step reached.
    pub fn n(&self) -> u64 {
        self.shards[0].n
    }

    /// Works for about `budget` nanoseconds. Gives the new rows and the nominal time spent.
    pub fn advance(&mut self, problem: &Problem, budget: f64) -> (Vec<Row>, f64) {
        /// A lone run takes as long as this many in a tile.
        const LONE_RUN: usize = 8;
        let share = budget / self.shards.len() as f64;
        let mut spent = 0.0;
        let mut by_shard: Vec<Vec<Sample>> = Vec::new();
        for shard in &mut self.shards {
            let (reports, time) = shard.advance(problem, share, LONE_RUN);
            by_shard.push(reports.into_iter().flatten().filter_map(|report| report.sample).collect());
            spent += time;
        }
        self.spent += spent;
        let row = |index: usize| {
            let of = |errors: fn(&Sample) -> &Vec<f64>| {
                let runs: Vec<&[f64]> = by_shard.iter().map(|samples| &errors(&samples[index])[..]).collect();
                (!runs[0].is_empty()).then(|| estimate(runs[0], &runs[1..]))
            };
            Row {
                n: by_shard[0][index].n,
                iterate: of(|sample| &sample.iterate).unwrap_or_default(),
                average: of(|sample| &sample.average),
                extrapolated: of(|sample| &sample.extrapolated),
                target: None,
            }
        };
        ((0..by_shard[0].len()).map(row).collect(), spent)
    }
}

fn estimate(mean: &[f64], moved: &[&[f64]]) -> Estimate {
    /// Runs that differ by less than this share of their error differ by rounding.
    const ROUNDING: f64 = 1e-13;
    let dim = mean.len();
    let mut covariance = vec![vec![0.0; dim]; dim];
    let mut deviation: f64 = 0.0;
    for run in moved {
        let mut response = run.to_vec();
        add_scaled(&mut response, -1.0, mean);
        if norm(&response) > ROUNDING * norm(mean) || !all_finite(&response) {
            covariance.iter_mut().zip(&response).for_each(|(row, &entry)| add_scaled(row, entry, &response));
            deviation = deviation.hypot(norm(&response));
        }
    }
    // A run that has overflowed holds NaN.
    let log10 = |length: f64| if length.is_nan() { f64::INFINITY } else { length.log10() };
    Estimate {
        bias: mean.to_vec(),
        covariance,
        log10_bias: log10(norm(mean)),
        log10_variance: 2.0 * log10(deviation),
        log10_mse: 2.0 * log10(norm(mean).hypot(deviation)),
        sample: None,
    }
}
