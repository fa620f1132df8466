//! From moments to the statistics of a row.

use super::TOLERANCE;
use super::moments::{Block, Moments};
use crate::engine::{Estimate, linearized::Linearized};
use crate::math::{Matrix, norm, to_rows};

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
    let rounding =
        0.1 * RESOLUTION * linear.noise_size / linear.slope_size.max(1e-9) * (-first_exponent).min(0.0).exp2();
    if norm(mean.as_slice()) <= rounding.max(RESOLUTION * moments.scale(linear, first, count) / count) {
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
        let noiseless = linear.noise_size == 0.0;
        if covariance.trace() <= square.trace() * if noiseless { TOLERANCE } else { RESOLUTION } {
            covariance.fill(0.0);
        }
        estimate.log10_mse = log10(square.trace().abs(), second_exponent);
        estimate.log10_variance = log10(covariance.trace(), second_exponent);
        estimate.covariance = to_rows(&covariance.map(|value| plain(value, second_exponent)));
    }
    estimate
}
