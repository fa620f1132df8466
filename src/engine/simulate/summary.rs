//! From each run's error to the statistics of a row.

use crate::engine::{Estimate, Row};
use crate::math::statistics::band;
use crate::math::{add_scaled, all_finite, dot, largest, norm};
use serde::{Deserialize, Serialize};

/// The orders p of the moments E‖e‖ᵖ that are kept.
pub const POWERS: [u32; 4] = [2, 4, 6, 8];

/// Errors by run, then by coordinate. Those that do not apply are empty.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Sample {
    pub n: u64,
    pub dim: usize,
    #[serde(with = "crate::engine::job::as_bytes")]
    pub iterate: Vec<f64>,
    #[serde(with = "crate::engine::job::as_bytes")]
    pub average: Vec<f64>,
    #[serde(with = "crate::engine::job::as_bytes")]
    pub extrapolated: Vec<f64>,
    #[serde(with = "crate::engine::job::as_bytes")]
    pub target: Vec<f64>,
}

/// What a sample says beyond its mean and covariance.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct SampleShape {
    pub runs: usize,
    /// The runs that overflowed. With any, the mean and covariance are undefined and the MSE is infinite.
    pub diverged: usize,
    /// The 10%, 50% and 90% points of the squared error.
    pub log10_band: [f64; 3],
    /// E‖e‖ᵖ for each of `POWERS`.
    pub log10_moments: [f64; 4],
    /// The standard errors of the MSE and of the covariance's trace, relative to their values.
    pub mse_error: f64,
    pub variance_error: f64,
}

impl Sample {
    /// Adds the runs that follow these.
    pub fn append(&mut self, later: Self) {
        self.iterate.extend(later.iterate);
        self.average.extend(later.average);
        self.extrapolated.extend(later.extrapolated);
        self.target.extend(later.target);
    }

    pub fn summary(&self) -> Row {
        let summary = |errors: &[f64]| match self.dim {
            _ if errors.is_empty() => None,
            2 => Some(estimate(errors, 2)),
            dim => Some(estimate(errors, dim)),
        };
        let [iterate, average, extrapolated, target] =
            [&self.iterate, &self.average, &self.extrapolated, &self.target].map(|errors| summary(errors));
        Row { n: self.n, iterate: iterate.unwrap_or_default(), average, extrapolated, target }
    }
}

#[inline(always)]
fn estimate(errors: &[f64], dim: usize) -> Estimate {
    let runs = errors.len() / dim;
    if !all_finite(errors) {
        return diverged(errors, dim);
    }
    // In units of the largest error, so that no power of a large finite one overflows.
    let unit = largest(errors).log2().ceil().clamp(-1000.0, 1020.0).exp2();
    let (shrink, count) = (1.0 / unit, runs as f64);
    let (mut mean, mut scatter, mut centred) = (vec![0.0; dim], vec![0.0; dim * dim], vec![0.0; dim]);
    let (mean, scatter, centred) = (&mut mean[..dim], &mut scatter[..dim * dim], &mut centred[..dim]);
    errors.chunks_exact(dim).for_each(|error| add_scaled(mean, shrink, error));
    mean.iter_mut().for_each(|mean| *mean /= count);
    let (mut moments, mut central_fourth, mut lengths) = ([0.0; 4], 0.0, Vec::with_capacity(runs));
    for error in errors.chunks_exact(dim) {
        let (mut square, mut central) = (0.0, 0.0);
        for i in 0..dim {
            let value = error[i] * shrink;
            centred[i] = value - mean[i];
            (square, central) = (square + value * value, central + centred[i] * centred[i]);
        }
        (0..dim).for_each(|i| add_scaled(&mut scatter[i * dim..][..dim], centred[i], centred));
        let (length, fourth) = (f64::sqrt(square), square * square);
        let powers = [square, fourth, fourth * square, fourth * fourth];
        crate::unrolled!(k < 4 => moments[k] += powers[k]);
        central_fourth += central * central;
        lengths.push(if square > 1e-280 { length * unit } else { norm(error) });
    }
    let central: f64 = (0..dim).map(|i| scatter[i * dim + i]).sum();
    let relative_error =
        |fourth: f64, second: f64| ((fourth * count / (second * second) - 1.0).max(0.0) / (count - 1.0)).sqrt();
    let log10 = |value: f64, power: u32| value.log10() + f64::from(power) * unit.log10();
    Estimate {
        bias: mean.iter().map(|mean| mean * unit).collect(),
        covariance: scatter
            .chunks(dim)
            .map(|row| row.iter().map(|sum| sum / (count - 1.0) * unit * unit).collect())
            .collect(),
        log10_bias: log10(dot(mean, mean).sqrt(), 1),
        log10_variance: log10(central / (count - 1.0), 2),
        log10_mse: log10(moments[0] / count, 2),
        sample: Some(SampleShape {
            runs,
            diverged: 0,
            log10_band: log10_band(lengths),
            log10_moments: std::array::from_fn(|k| log10(moments[k] / count, POWERS[k])),
            mse_error: relative_error(moments[1], moments[0]),
            variance_error: relative_error(central_fourth, central),
        }),
    }
}

fn log10_band(mut lengths: Vec<f64>) -> [f64; 3] {
    band(&mut lengths).map(|length| 2.0 * length.log10())
}

fn diverged(errors: &[f64], dim: usize) -> Estimate {
    let lengths = errors.chunks(dim).map(|error| if all_finite(error) { norm(error) } else { f64::INFINITY });
    Estimate {
        bias: vec![f64::NAN; dim],
        covariance: vec![vec![f64::NAN; dim]; dim],
        log10_bias: f64::INFINITY,
        log10_variance: f64::INFINITY,
        log10_mse: f64::INFINITY,
        sample: Some(SampleShape {
            runs: errors.len() / dim,
            diverged: errors.chunks(dim).filter(|error| !all_finite(error)).count(),
            log10_band: log10_band(lengths.collect()),
            log10_moments: [f64::INFINITY; 4],
            mse_error: f64::NAN,
            variance_error: f64::NAN,
        }),
    }
}
