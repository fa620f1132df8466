//! A linear rule at small steps. It is then the plain rule on the field Kf, for a matrix K, its steady gain.

use super::Slope;
use crate::math::{Matrix, Rows, from_rows, product, to_rows};
use crate::method::Rule;
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Drive {
    /// K.
    pub gain: Rows,
    /// The share of the last direction that is added to the next.
    pub carry: f64,
    /// KA*.
    pub slope: Rows,
    /// How fast its slowest mode decays, and the size of its largest eigenvalue.
    pub slowest_rate: f64,
    pub fastest_rate: f64,
}

impl Drive {
    /// For a rule that is not linear, that of the linear one which it is most like. `None` if it divides by an A* that
    /// is singular.
    pub(super) fn new(slope: &Slope, rule: &Rule) -> Option<Self> {
        let divides = rule.divisor().is_slope();
        let filter = rule.filter(&slope.a_star).filter(|_| !divides || slope.gain.is_some())?;
        let dim = slope.a_star.nrows();
        // A* times its inverse is known better than rounding would give it.
        let (own_slope, slowest, fastest) = if divides {
            (Matrix::identity(dim, dim) * -1.0, 1.0, 1.0)
        } else {
            let sizes = slope.eigenvalues.iter().map(|[real, imaginary]| real.hypot(*imaginary));
            (slope.a_star.clone(), -slope.rightmost(), sizes.fold(0.0, f64::max))
        };
        let lengthening = 1.0 / (1.0 - filter.carry);
        Some(Self {
            gain: to_rows(&filter.steady_gain()),
            carry: filter.carry,
            slope: to_rows(&(own_slope * lengthening)),
            slowest_rate: slowest * lengthening,
            fastest_rate: fastest * lengthening,
        })
    }

    /// Whether small steps lead to θ*.
    pub fn attracts(&self) -> bool {
        self.slowest_rate > 0.0
    }

    /// KΣKᵀ, for a symmetric Σ.
    pub fn driven(&self, covariance: &Matrix) -> Matrix {
        let gain = from_rows(&self.gain);
        product(&gain, &product(&gain, covariance).transpose())
    }
}
