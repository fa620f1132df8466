//! Which kind of noise a model has.

use crate::engine::problem::Problem;
use crate::math::{Matrix, all_finite, largest};
use serde::{Deserialize, Serialize};

/// The paper's classes of noise Δ = f − f̄.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum NoiseClass {
    /// MD: Δ has mean zero given the past.
    MartingaleDifference,
    /// AD: neither Δ nor the chain depends on θ.
    Additive,
    /// MU: anything else.
    Multiplicative,
}

impl NoiseClass {
    pub fn code(self) -> &'static str {
        ["MD", "AD", "MU"][self as usize]
    }
}

/// Tries the definitions of MD and AD at θ* and at a few points around it.
pub fn classify(problem: &Problem) -> NoiseClass {
    if problem.model.has_trace() {
        return NoiseClass::Multiplicative;
    }
    let (mut unpredictable, mut additive) = (true, !problem.model.has_feedback());
    let mut first: Option<Matrix> = None;
    for reach in [0.0, 0.3, -0.7, 2.0, -5.0] {
        let shift = |(i, star): (usize, &f64)| star + reach * (1.0 + star.abs()) * (1.0 + (i * i) as f64 * reach).sin();
        let theta: Vec<f64> = problem.theta_star.iter().enumerate().map(shift).collect();
        let (fields, mixing) = (problem.fields(&theta), problem.mixing_at(&theta));
        let (mean, rounding) = (mixing.mean(&fields), 1e-12 * largest(fields.as_slice()));
        if all_finite(&mean) {
            let noise = Matrix::from_fn(fields.nrows(), fields.ncols(), |i, state| fields[(i, state)] - mean[i]);
            unpredictable &= largest(mixing.next_deviation(&fields).as_slice()) <= rounding;
            additive &= largest((&noise - &*first.get_or_insert_with(|| noise.clone())).as_slice()) <= rounding;
        }
    }
    match (unpredictable, additive) {
        (true, _) => NoiseClass::MartingaleDifference,
        (_, true) => NoiseClass::Additive,
        _ => NoiseClass::Multiplicative,
    }
}
