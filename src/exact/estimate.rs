//! From moments to the statistics of a row.

use super::layout::Moment;
use super::leap::TOLERANCE;
use super::lift::Lift;
use super::moments::Moments;
use super::scales::Scales;
use crate::experiment::Estimate;
use crate::math::{Matrix, column, norm, to_rows};

/// A bias or variance this far below the moments that it is the difference of is rounding, and reported as zero.
const RESOLUTION: f64 = 1e-12;

/// θ* itself is only known to rounding, which leaves a trace of bias where there is none: that of a mean of this share
/// of the error that the noise keeps up.
const ROOT_SHARE: f64 = 0.1;

pub fn of_iterate(lift: &Lift, moments: &Moments) -> Estimate {
    let scales = Scales { lift, moments, summed: 1.0 };
    MomentPair { lift, scales, first: Moment::Mean, second: Moment::Square }.estimate()
}

/// `summed` is the total weight of the terms in the sum.
pub fn of_average(lift: &Lift, moments: &Moments, summed: f64) -> Estimate {
    let scales = Scales { lift, moments, summed };
    MomentPair { lift, scales, first: Moment::Sum, second: Moment::SumSquare }.estimate()
}

/// Reads the error of θ out of a vector, from that vector's first and second moments.
struct MomentPair<'a> {
    lift: &'a Lift<'a>,
    scales: Scales<'a>,
    first: Moment,
    second: Moment,
}

impl MomentPair<'_> {
    fn estimate(&self) -> Estimate {
        let moments = self.scales.moments;
        let [first_exponent, second_exponent] = [self.first, self.second].map(|moment| moments.exponent(moment));
        let readout = &self.lift.readout / self.scales.summed;
        let mean = self.mean(&readout);
        let mut estimate = Estimate {
            bias: mean.iter().map(|&value| scaled(value, first_exponent)).collect(),
            log10_bias: log10(norm(mean.as_slice()), first_exponent),
            log10_variance: f64::NAN,
            log10_mse: f64::NAN,
            ..Estimate::default()
        };
        if moments.layout.squares {
            let square = self.square(&readout);
            let mean = mean.map(|value| scaled(value, first_exponent - second_exponent / 2.0));
            let covariance = self.covariance(&square, &mean);
            estimate.log10_mse = log10(square.trace().abs(), second_exponent);
            estimate.log10_variance = log10(covariance.trace(), second_exponent);
            estimate.covariance = to_rows(&covariance.map(|value| scaled(value, second_exponent)));
        }
        estimate
    }

    /// In the first moment's stored units.
    fn mean(&self, readout: &Matrix) -> Matrix {
        let mut mean = readout * column(&self.scales.moments.total(self.first));
        let scales = self.scales.of_coordinates(self.first).into_iter().zip(self.scales.noise_reach(self.first));
        let sizes: Vec<f64> = scales.map(|(scale, reach)| scale.max(ROOT_SHARE * reach)).collect();
        let roundings = self.lift.read_sizes(&sizes) * (RESOLUTION / self.scales.summed);
        if mean.iter().zip(roundings.iter()).all(|(mean, rounding)| mean.abs() <= *rounding) {
            mean.fill(0.0);
        }
        if self.scales.is_lost(self.first) {
            mean.fill(f64::NAN);
        }
        mean
    }

    /// In the second moment's stored units.
    fn square(&self, readout: &Matrix) -> Matrix {
        let dim = self.lift.dim();
        let whole = Matrix::from_vec(dim, dim, self.scales.moments.total(self.second));
        let mut square = readout * whole * readout.transpose();
        if self.scales.is_lost(self.second) {
            square.fill(f64::NAN);
        }
        square
    }

    fn covariance(&self, square: &Matrix, mean: &Matrix) -> Matrix {
        let mut covariance = square - mean * mean.transpose();
        let noise_reach = self.lift.read_sizes(&self.lift.outline().noise_reach);
        for (i, &reach) in noise_reach.iter().enumerate() {
            // Without noise the mean is all of the error, so the two differ by as much as a leap may be off.
            let resolution = if reach == 0.0 { TOLERANCE } else { RESOLUTION };
            if covariance[(i, i)] <= resolution * square[(i, i)] {
                for j in 0..covariance.nrows() {
                    covariance[(i, j)] = 0.0;
                    covariance[(j, i)] = 0.0;
                }
            }
        }
        covariance
    }
}

/// log₁₀ of `value` times two to the `exponent`.
fn log10(value: f64, exponent: f64) -> f64 {
    value.log10() + exponent * std::f64::consts::LOG10_2
}

/// `value` times two to the `exponent`. The power alone may overflow where the product does not, so it comes in halves.
fn scaled(value: f64, exponent: f64) -> f64 {
    let half = (exponent / 2.0).exp2();
    if value == 0.0 { 0.0 } else { value * half * half }
}
