//! Exact moments of a model whose coordinates are independent, one coordinate at a time. The time then grows with the
//! dimension, and not with its cube.

use super::{ExactRun, Mode};
use crate::experiment::{Estimate, Row, Setup};
use crate::math::log_add;
use crate::method::Schedule;
use crate::problem::Problem;
use serde::{Deserialize, Serialize};
use std::f64::consts::LN_10;

/// For each coordinate, its run and the rows that wait for the other coordinates' rows.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Apart(Vec<(ExactRun, Vec<Row>)>);

impl Apart {
    pub fn new(dim: usize, setup: &Setup, schedule: &Schedule, mode: Mode) -> Self {
        let own = |i: usize| Setup { centre: setup.centre.get(i).into_iter().copied().collect(), ..setup.clone() };
        Self((0..dim).map(|i| (ExactRun::new(schedule, own(i), mode), Vec::new())).collect())
    }

    pub fn runs(&self) -> impl Iterator<Item = &ExactRun> {
        self.0.iter().map(|(run, _)| run)
    }

    /// Works for about `budget` nanoseconds. Gives the new rows and the nominal time spent.
    pub fn advance(&mut self, parts: &[Problem], budget: f64) -> Result<(Vec<Row>, f64), String> {
        let mut spent = 0.0;
        for ((run, waiting), part) in self.0.iter_mut().zip(parts).filter(|((run, _), _)| !run.is_done()) {
            let (rows, time) = run.advance(part, budget / parts.len() as f64)?;
            waiting.extend(rows);
            spent += time;
        }
        let ready = self.0.iter().map(|(_, waiting)| waiting.len()).min().unwrap_or(0);
        let by_coordinate: Vec<Vec<Row>> =
            self.0.iter_mut().map(|(_, waiting)| waiting.drain(..ready).collect()).collect();
        let row = |index: usize| {
            let of = |estimate: fn(&Row) -> Option<&Estimate>| {
                Some(joined(&by_coordinate.iter().map(|rows| estimate(&rows[index])).collect::<Option<Vec<_>>>()?))
            };
            Row {
                n: by_coordinate[0][index].n,
                iterate: of(|row| Some(&row.iterate).filter(|iterate| !iterate.bias.is_empty())).unwrap_or_default(),
                average: of(|row| row.average.as_ref()),
                extrapolated: of(|row| row.extrapolated.as_ref()),
                target: None,
            }
        };
        Ok(((0..ready).map(row).collect(), spent))
    }
}

fn joined(parts: &[&Estimate]) -> Estimate {
    let total = |log10: fn(&Estimate) -> f64| {
        let logs = parts.iter().map(|part| LN_10 * log10(part));
        // One coordinate that is lost to rounding spoils the total.
        if logs.clone().any(f64::is_nan) { f64::NAN } else { logs.fold(f64::NEG_INFINITY, log_add) / LN_10 }
    };
    let row = |(i, part): (usize, &&Estimate)| {
        let variance = part.covariance.first()?[0];
        Some((0..parts.len()).map(|j| if i == j { variance } else { 0.0 }).collect())
    };
    Estimate {
        bias: parts.iter().map(|part| part.bias[0]).collect(),
        covariance: parts.iter().enumerate().filter_map(row).collect(),
        log10_bias: total(|part| 2.0 * part.log10_bias) / 2.0,
        log10_variance: total(|part| part.log10_variance),
        log10_mse: total(|part| part.log10_mse),
        sample: None,
    }
}
