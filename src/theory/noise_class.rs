//! Which kind of noise a model has.

use crate::math::all_finite;
use crate::math::inexact::{self, Vector};
use crate::noise::Drawn;
use crate::problem::{Problem, linearized::Linearized};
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
        match self {
            Self::MartingaleDifference => "MD",
            Self::Additive => "AD",
            Self::Multiplicative => "MU",
        }
    }
}

/// How far from θ* the definitions are tried, in each coordinate's usual errors.
const REACHES: [f64; 5] = [0.0, 0.3, -0.7, 2.0, -5.0];

/// Tries the definitions of MD and AD at θ* and at a few points around it.
pub fn classify(problem: &Problem) -> NoiseClass {
    if problem.model.has_trace() {
        return NoiseClass::Multiplicative;
    }
    match problem.model.noise() {
        Some(Drawn::Rows(sampling)) if sampling.is_whole_table() => return NoiseClass::MartingaleDifference,
        Some(drawn) if drawn.passes().is_some() => return NoiseClass::Multiplicative,
        Some(drawn) if !drawn.is_independent() => return NoiseClass::Additive,
        // Independent draws bring no memory, and the chain has none if it has one class.
        Some(_) if problem.mixing.chain.classes() == 1 => return NoiseClass::MartingaleDifference,
        _ => {}
    }
    let noise_reach = problem.linearized().map(|linear| &linear.noise_reach);
    let unit = |i: usize| match noise_reach {
        Ok(reach) if reach[i] > 0.0 => reach[i],
        _ => problem.theta_star[i].abs().max(1.0),
    };
    let mut is_unpredictable = true;
    let mut is_additive =
        !problem.model.has_feedback() && !problem.linearized().is_ok_and(Linearized::has_scattered_slopes);
    let mut first_noise: Option<Vector> = None;
    for reach in REACHES {
        // The sine keeps the points off any one line.
        let offset = |i: usize| reach * unit(i) * (1.0 + (i * i) as f64 * reach).sin();
        let field = problem.around(&problem.theta(&(0..problem.dim()).map(offset).collect::<Vec<_>>()));
        let values = field.along(&field.here, 0);
        let mean = field.mixing.class_mean(&values.source);
        if all_finite(&inexact::values(&mean)) {
            let less_mean = |all: &[Vector]| all.iter().flat_map(|f| inexact::difference(f, &mean)).collect::<Vector>();
            is_unpredictable &= inexact::all_zero(&less_mean(&values.source));
            let noise = less_mean(&values.by_state);
            is_additive &=
                inexact::all_zero(&inexact::difference(&noise, first_noise.get_or_insert_with(|| noise.clone())));
        }
    }
    match (is_unpredictable, is_additive) {
        (true, _) => NoiseClass::MartingaleDifference,
        (_, true) => NoiseClass::Additive,
        _ => NoiseClass::Multiplicative,
    }
}
