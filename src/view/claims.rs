//! The theory's predictions at finite n, as log₁₀ values, and what backs each of them.

use super::study::Study;
use crate::math::steps::window;
use crate::math::{norm, trace};
use crate::plot::Standing;
use crate::theory::{Assumption, Limits, Verdict};
use crate::view::steps::Steps;

/// The bias formulas (15) and (28b) are proved below this ρ.
pub const BIAS_PROVED_BELOW: f64 = 2.0 / 3.0;

fn model_meets_assumptions(study: &Study) -> bool {
    study.theory.assumptions.iter().all(|assumption| assumption.verdict == Verdict::Holds)
}

/// Whether the paper proves that the runs follow the mean flow to θ*.
pub fn proofs_apply(study: &Study) -> bool {
    model_meets_assumptions(study) && Assumption::on_steps(&study.scenario.method.schedule).verdict == Verdict::Holds
}

#[derive(Clone, Copy)]
pub struct Claims<'a> {
    pub limits: &'a Limits,
    pub steps: Steps,
    burn_in: u64,
    /// Use the paper's n and αₙ₊₁/(1 − ρ), in place of the window's length and mean step.
    literal: bool,
    linear: bool,
    assumptions_hold: bool,
}

impl<'a> Claims<'a> {
    pub fn of(study: &'a Study) -> Option<Self> {
        Some(Self {
            limits: study.limits()?,
            steps: study.steps,
            burn_in: study.setup.average.burn_in,
            literal: study.scenario.values.text("forms") == "paper",
            linear: study.is_linear(),
            assumptions_hold: model_meets_assumptions(study),
        })
    }

    pub fn at_rho(self, rho: f64) -> Self {
        Self { steps: Steps { rho, ..self.steps }, ..self }
    }

    pub fn window(&self, n: u64) -> f64 {
        if self.literal { n as f64 } else { window(self.burn_in, n) }
    }

    pub fn mean_step(&self, n: u64) -> f64 {
        match self.steps.rho {
            1.0 if self.literal => f64::NAN,
            rho if self.literal => self.steps.at(n as f64 + 1.0) / (1.0 - rho),
            _ => self.steps.mean(self.burn_in, n),
        }
    }

    pub fn has_bias(&self) -> bool {
        norm(&self.limits.bias_per_step) > 0.0
    }

    /// (19).
    pub fn bias_at_step(&self, alpha: f64) -> f64 {
        (alpha * norm(&self.limits.bias_per_step)).log10()
    }

    /// (28b), or (19) at ρ = 0.
    pub fn bias(&self, n: u64) -> f64 {
        self.bias_at_step(self.mean_step(n))
    }

    /// tr Σᴾᴿ/w.
    pub fn variance(&self, n: u64) -> f64 {
        (trace(&self.limits.sigma_pr) / self.window(n)).log10()
    }

    /// (12).
    pub fn mse(&self, n: u64) -> f64 {
        (100f64.powf(self.bias(n)) + 10f64.powf(self.variance(n))).log10()
    }

    /// (29b) squared, without its remainder.
    pub fn mse_bound(&self, n: u64) -> f64 {
        2.0 * (10f64.powf(self.bias(n)) + 10f64.powf(self.variance(n) / 2.0)).log10()
    }

    /// For Theorem 2.2, which covers nonlinear models.
    pub fn general(&self) -> Standing {
        if self.assumptions_hold && self.steps.rho > 0.0 && self.steps.rho < 1.0 {
            Standing::Proved
        } else {
            Standing::Outside
        }
    }

    /// For the covariance in Theorem 2.3, which is about linear models.
    pub fn of_variance(&self) -> Standing {
        if self.linear { self.general() } else { Standing::Outside }
    }

    /// For the average's bias. The curvature of nonlinear models is our own addition.
    pub fn of_bias(&self) -> Standing {
        if !self.linear {
            Standing::Derived
        } else if self.steps.rho >= BIAS_PROVED_BELOW {
            Standing::Outside
        } else {
            self.general()
        }
    }

    /// For (12), which rests on the bias formula only where that matters.
    pub fn of_mse(&self) -> Standing {
        if self.linear { self.general() } else { Standing::Derived }
    }

    pub fn bias_equation(&self) -> &'static str {
        if self.steps.rho == 0.0 { "(19)" } else { "(28b)" }
    }
}
