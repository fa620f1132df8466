//! How a sampled field scatters around its mean near θ*: by δf = δA·e + δg, with mean zero, where e is the error.
//!
//! If the draws are independent of the past, that leaves every mean alone and only adds E[δf δfᵀ] to the error's second
//! moment. So these few moments are all that exact curves and the critical step need, whatever the law of the draws.

use crate::math::{Matrix, add_scaled, column, largest, product};
use std::rc::Rc;

/// The moments that involve δA.
pub trait SlopeScatter {
    /// E[δA X δAᵀ].
    fn of_square(&self, x: &Matrix) -> Matrix;

    /// E[δA m δgᵀ].
    fn of_mean(&self, mean: &Matrix) -> Matrix;

    /// The root mean square of each entry of δA.
    fn sizes(&self) -> &Matrix;

    /// The multiplications in `of_square`.
    fn work(&self) -> f64;
}

/// One way for δf into a recursion whose state z is not the error itself: z gains gain·(δA·readout·z + δg).
#[derive(Clone)]
pub struct Channel {
    pub gain: Matrix,
    pub readout: Matrix,
}

#[derive(Clone)]
pub struct Scatter {
    /// E[δg δgᵀ].
    pub covariance: Matrix,
    /// Absent for additive noise.
    pub slopes: Option<Rc<dyn SlopeScatter>>,
    /// The correlation of δg with the last step's. Only additive noise may have one.
    pub correlation: f64,
    /// None, where z is the error. With several, all carry the same draws.
    pub channels: Vec<Channel>,
}

fn sandwich(left: &Matrix, middle: &Matrix, right: &Matrix) -> Matrix {
    // `product` passes over the zeros of its second factor, and the outer two are mostly zeros.
    product(&product(middle, &right.transpose()).transpose(), &left.transpose()).transpose()
}

impl Scatter {
    pub fn new(covariance: Matrix, slopes: Option<Rc<dyn SlopeScatter>>, correlation: f64) -> Self {
        Self { covariance, slopes, correlation, channels: Vec::new() }
    }

    /// The same draws in another recursion, whose state is read and moved through each of `outer`.
    pub fn through(&self, outer: &[Channel]) -> Self {
        let joined = |outer: &Channel, inner: &Channel| Channel {
            gain: product(&outer.gain, &inner.gain),
            readout: product(&inner.readout, &outer.readout),
        };
        let joins = outer.iter().flat_map(|outer| self.channels.iter().map(move |inner| joined(outer, inner)));
        Self { channels: if self.channels.is_empty() { outer.to_vec() } else { joins.collect() }, ..self.clone() }
    }

    /// Without δg, unless that leaves nothing.
    pub fn noiseless(&self) -> Option<Self> {
        self.slopes.is_some().then(|| Self { covariance: &self.covariance * 0.0, ..self.clone() })
    }

    /// Σ gain·between(first, second)·gainᵀ over each two channels, given their readouts.
    fn over_channels(&self, between: &dyn Fn(&Matrix, &Matrix) -> Matrix) -> Matrix {
        let size = self.channels[0].gain.nrows();
        let mut total = Matrix::zeros(size, size);
        for first in &self.channels {
            for second in &self.channels {
                total += sandwich(&first.gain, &between(&first.readout, &second.readout), &second.gain);
            }
        }
        total
    }

    /// The covariance of what δg adds to z.
    fn carried_covariance(&self) -> Matrix {
        if self.channels.is_empty() {
            self.covariance.clone()
        } else {
            self.over_channels(&|_, _| self.covariance.clone())
        }
    }

    /// Adds `factor` times what δA adds to the second moment `square` of z.
    pub fn add_of_square(&self, factor: f64, square: &[f64], out: &mut [f64]) {
        let Some(slopes) = &self.slopes else { return };
        let size = self.channels.first().map_or(self.covariance.nrows(), |channel| channel.gain.nrows());
        let square = Matrix::from_column_slice(size, size, &square[..size * size]);
        let added = if self.channels.is_empty() {
            slopes.of_square(&square)
        } else {
            self.over_channels(&|first, second| slopes.of_square(&sandwich(first, &square, second)))
        };
        add_with_transpose(out, factor / 2.0, &added);
    }

    /// Adds to the second moment of z what δg adds: by itself, times `of_noise`; and together with δA, given the `mean`
    /// of z, times `of_mean`.
    pub fn add_of_noise(&self, of_noise: f64, of_mean: f64, mean: &[f64], out: &mut [f64]) {
        add_with_transpose(out, of_noise / 2.0, &self.carried_covariance());
        let Some(slopes) = &self.slopes else { return };
        let mean = column(mean);
        let added = if self.channels.is_empty() {
            slopes.of_mean(&mean)
        } else {
            self.over_channels(&|first, _| slopes.of_mean(&product(first, &mean)))
        };
        add_with_transpose(out, of_mean, &added);
    }

    /// The standard deviation of what δg adds to each coordinate of z.
    pub fn noise_sizes(&self) -> Vec<f64> {
        let covariance = self.carried_covariance();
        (0..covariance.nrows()).map(|i| covariance[(i, i)].max(0.0).sqrt()).collect()
    }

    /// The size of what δA adds to each entry of the slope of z.
    pub fn slope_sizes(&self) -> Option<Matrix> {
        let sizes = self.slopes.as_ref()?.sizes();
        let carried = |channel: &Channel| product(&channel.gain.abs(), &product(sizes, &channel.readout.abs()));
        Some(self.channels.iter().map(carried).reduce(|sum, part| sum + part).unwrap_or_else(|| sizes.clone()))
    }

    /// The multiplications in `add_of_square`.
    pub fn work(&self) -> f64 {
        /// What making a matrix costs, in multiplications.
        const ALLOCATION: f64 = 40.0;
        let Some(slopes) = &self.slopes else { return 0.0 };
        let carrying = self.channels.first().map_or(0.0, |channel| 14.0 * (ALLOCATION + channel.gain.len() as f64));
        (slopes.work() + 6.0 * ALLOCATION + carrying) * self.channels.len().max(1).pow(2) as f64
    }

    pub fn is_nothing(&self) -> bool {
        self.slopes.is_none() && largest(self.covariance.as_slice()) == 0.0
    }
}

/// `out += factor·(M + Mᵀ)`, which keeps `out` symmetric to the bit.
fn add_with_transpose(out: &mut [f64], factor: f64, matrix: &Matrix) {
    add_scaled(&mut out[..matrix.len()], factor, (matrix + matrix.transpose()).as_slice());
}
