//! How far the logistic loss on a whole table is above its least. No moments of θ can give that, so it takes a pass
//! over the rows for each θ.

use super::{Design, TableFit};
use crate::math::{all_finite, dot, log_add};

/// Nominal nanoseconds for one row and one θ, and more for each coordinate.
const ROW_TIME: f64 = 40.0;
const COORDINATE_TIME: f64 = 0.5;

impl Design {
    /// Nominal nanoseconds for the excess at one θ.
    pub fn excess_time(&self) -> f64 {
        self.targets.len() as f64 * (ROW_TIME + COORDINATE_TIME * self.dim as f64)
    }
}

impl TableFit {
    /// The excess at each of the `errors` θ − θ*, which follow each other.
    ///
    /// The slope is zero at θ*, so this is the mean of each row's height above its own tangent there. Those are all
    /// positive, and keep their digits where a difference of two losses would not.
    pub fn logistic_excesses(&self, errors: &[f64]) -> Vec<f64> {
        if errors.is_empty() {
            return Vec::new();
        }
        let design = &self.design;
        let errors = errors.chunks_exact(design.dim);
        let mut sums = vec![0.0; errors.len()];
        for (x, _) in design.rows() {
            let tangent = Tangent::at(dot(x, &self.solution.root));
            sums.iter_mut().zip(errors.clone()).for_each(|(sum, error)| *sum += tangent.height(dot(x, error)));
        }
        let excess = |(sum, error): (f64, &[f64])| {
            let penalty: f64 = error.iter().enumerate().map(|(i, e)| design.ridge_on(i) * e * e / 2.0).sum();
            if all_finite(error) { sum / design.targets.len() as f64 + penalty } else { f64::INFINITY }
        };
        sums.into_iter().zip(errors).map(excess).collect()
    }
}

/// The tangent to ln(1 + eˢ). Heights are the same in the mirror image, so the score is taken to be negative, where the
/// slope is small and precise.
struct Tangent {
    mirror: f64,
    score: f64,
    slope: f64,
}

impl Tangent {
    fn at(score: f64) -> Self {
        Self { mirror: -score.signum(), score: -score.abs(), slope: 1.0 / (1.0 + score.abs().exp()) }
    }

    /// How far the curve is above it after the score has changed.
    fn height(&self, change: f64) -> f64 {
        /// Beyond this, the exponential of a change overflows.
        const LARGEST_CHANGE: f64 = 700.0;
        let change = self.mirror * change;
        let rise = if change < LARGEST_CHANGE {
            (self.slope * change.exp_m1()).ln_1p()
        } else {
            log_add(0.0, self.score + change) - log_add(0.0, self.score)
        };
        rise - self.slope * change
    }
}
