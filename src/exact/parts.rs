//! How the field enters a lift: through the rule, and through the memory of continuous noise.

use crate::math::Matrix;
use crate::method::rule::LinearRule;

/// The part of z's change that does not depend on α, or the part that α multiplies. It is
/// own·z + gain·(the field's mean over the draws) + gain_of_draws·(the fresh scatter around that).
pub struct Part {
    pub own: Matrix,
    pub gain: Matrix,
    pub gain_of_draws: Matrix,
}

/// A matrix of zeros of the given shape, with `block` at the given row and column.
pub fn placed(block: &Matrix, (rows, columns): (usize, usize), (row, column): (usize, usize)) -> Matrix {
    let entry = |i: usize, j: usize| block.get((i.wrapping_sub(row), j.wrapping_sub(column))).copied();
    Matrix::from_fn(rows, columns, |i, j| entry(i, j).unwrap_or(0.0))
}

impl Part {
    pub fn of_rule(rule: &LinearRule) -> [Self; 2] {
        [0, 1].map(|k| Self {
            own: rule.own[k].clone(),
            gain: rule.gain[k].clone(),
            gain_of_draws: rule.gain[k].clone(),
        })
    }

    /// For additive noise ξ ← cξ + √(1 − c²)·scatter, which joins z at its end and is added to the field.
    pub fn with_memory(rule: &LinearRule, correlation: f64) -> [Self; 2] {
        let (first, dim) = rule.gain[0].shape();
        let size = first + dim;
        let fresh_share = (1.0 - correlation * correlation).sqrt();
        let widened = |part: Self| {
            let gain = placed(&part.gain, (size, dim), (0, 0));
            let of_last_noise = placed(&part.gain, (size, size), (0, first)) * correlation;
            Self {
                own: placed(&part.own, (size, size), (0, 0)) + of_last_noise,
                gain_of_draws: &gain * fresh_share,
                gain,
            }
        };
        let [mut unscaled, scaled] = Self::of_rule(rule).map(widened);
        let identity = Matrix::identity(dim, dim);
        unscaled.own += placed(&identity, (size, size), (first, first)) * (correlation - 1.0);
        unscaled.gain_of_draws += placed(&identity, (size, dim), (first, 0)) * fresh_share;
        [unscaled, scaled]
    }
}
