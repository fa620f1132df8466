//! From moments to the statistics of a row.

use super::TOLERANCE;
use super::moments::{Block, Moments};
use crate::experiment::Estimate;
use crate::math::{Matrix, column, norm, to_rows};
use crate::problem::linearized::Linearized;

/// A bias or variance this far below the moments that it is the difference of is rounding, and reported as zero.
const RESOLUTION: f64 = 1e-12;

/// The statistics of `readout` times the vector whose first and second moments are `blocks`, a sum of `count` errors.
pub fn estimate(
    linear: &Linearized,
    moments: &Moments,
    [first, second]: [Block; 2],
    readout: &Matrix,
    count: f64,
) -> Estimate {
    let [first_exponent, second_exponent] = [first, second].map(|block| moments.exponent(block));
    let log10 = |value: f64, exponent: f64| value.log10() + exponent * std::f64::consts::LOG10_2;
    let plain = |value: f64, exponent: f64| {
        if value == 0.0 { 0.0 } else { value * (exponent / 2.0).exp2() * (exponent / 2.0).exp2() }
    };
    let mut mean = readout * Matrix::from_vec(linear.dim, 1, moments.total(linear, first));
    // θ* itself is only known to rounding, which leaves a trace of bias where there is none.
    let trace_of = |reach: &f64| 0.1 * count * reach * (-first_exponent).min(0.0).exp2();
    let scales = moments.coordinate_scales(linear, first, count);
    let sizes: Vec<f64> =
        scales.iter().zip(&linear.noise_reach).map(|(scale, reach)| scale.max(trace_of(reach))).collect();
    let roundings = readout.map(f64::abs) * column(&sizes) * RESOLUTION;
    if mean.iter().zip(roundings.iter()).all(|(mean, rounding)| mean.abs() <= *rounding) {
        mean.fill(0.0);
    }
    if moments.is_lost(linear, first, count) {
        mean.fill(f64::NAN);
    }
    let mut estimate = Estimate {
        bias: mean.iter().map(|&value| plain(value, first_exponent)).collect(),
        log10_bias: log10(norm(mean.as_slice()), first_exponent),
        log10_variance: f64::NAN,
        log10_mse: f64::NAN,
        ..Estimate::default()
    };
    if moments.squares {
        let mut square =
            readout * Matrix::from_vec(linear.dim, linear.dim, moments.total(linear, second)) * readout.transpose();
        if moments.is_lost(linear, second, count) {
            square.fill(f64::NAN);
        }
        let mean = mean.map(|value| plain(value, first_exponent - second_exponent / 2.0));
        let mut covariance = &square - &mean * mean.transpose();
        for i in 0..covariance.nrows() {
            // Without noise the mean is all of the error, so the two differ by as much as a leap may be off.
            let resolution = if linear.noise_reach[i] == 0.0 { TOLERANCE } else { RESOLUTION };
            if covariance[(i, i)] <= resolution * square[(i, i)] {
                (0..covariance.nrows()).for_each(|j| (covariance[(i, j)], covariance[(j, i)]) = (0.0, 0.0));
            }
        }
        estimate.log10_mse = log10(square.trace().abs(), second_exponent);
        estimate.log10_variance = log10(covariance.trace(), second_exponent);
        estimate.covariance = to_rows(&covariance.map(|value| plain(value, second_exponent)));
    }
    estimate
}
