//! The theory's predictions at finite n, as log₁₀ values: what they are, where they hold, and whose they are.

use super::lag::{Lag, Response};
use super::tails::Tails;
use super::{Assumption, Limits, Theory, Verdict};
use crate::experiment::Setup;
use crate::math::steps::window;
use crate::math::{norm, trace};
use crate::method::{Rule, Schedule};
use std::cell::{Cell, OnceCell};

/// The bias formulas (15) and (28b) are proved below this ρ.
pub const BIAS_PROVED_BELOW: f64 = 2.0 / 3.0;

/// Outside the paper's method, a formula is drawn where the slowest direction follows it to within this factor.
const TOLERANCE: f64 = 1.25;

/// What backs a theory curve.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Standing {
    Proved,
    Outside,
    Derived,
}

impl Standing {
    pub fn label(self) -> &'static str {
        match self {
            Self::Proved => "proved",
            Self::Outside => "outside assumptions",
            Self::Derived => "derived by us",
        }
    }

    pub fn meaning(self) -> &'static str {
        match self {
            Self::Proved => "The paper proves this for the current model and ρ, as n grows.",
            Self::Outside => "The paper's formula, evaluated where its assumptions do not hold or cannot be checked.",
            Self::Derived => {
                "Not proved in the paper: our own derivation, or a classical result, checked against exact values or simulation."
            }
        }
    }
}

/// A prediction. Below, b is the bias per unit step, ᾱ the mean step of the window and w its length.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Claim {
    /// αₙ‖b‖, as in (19).
    IterateBias,
    /// αₙ tr Σ_α, as in (7).
    IterateVariance,
    /// ᾱ‖b‖: (28b), or (19) at ρ = 0.
    Bias,
    /// tr Σᴾᴿ/w (27).
    Variance,
    /// ᾱ²‖b‖² + tr Σᴾᴿ/w (12).
    Mse,
}

#[derive(Clone)]
pub struct Claims<'a> {
    pub limits: &'a Limits,
    pub schedule: Schedule,
    theory: &'a Theory,
    tails: Option<&'a Tails>,
    setup: &'a Setup,
    is_linear: bool,
    /// Use the paper's n and αₙ₊₁/(1 − ρ), in place of the window's length and mean step.
    is_literal: bool,
    iterate_level: OnceCell<f64>,
    lag: OnceCell<Lag>,
    /// The average's at the last step asked about, since each point of a curve asks several times.
    response: Cell<Option<(u64, Response)>>,
}

/// Whether these are the steps of the paper's theorems: the plain rule under a plain power law.
pub fn is_papers_steps(schedule: &Schedule, rule: &Rule) -> bool {
    schedule.is_plain_power_law() && rule.is_plain()
}

/// Whether this is the method of the paper's theorems: its steps, with a uniform average.
pub fn is_papers_method(schedule: &Schedule, setup: &Setup) -> bool {
    is_papers_steps(schedule, &setup.rule) && setup.average.is_uniform()
}

/// What backs a result that the paper has for any model and needs no average: Theorem 2.2, (10) and (50).
pub fn standing_of_steps(theory: &Theory, schedule: &Schedule) -> Standing {
    let holds = |assumption: &Assumption| assumption.verdict == Verdict::Holds;
    if !is_papers_steps(schedule, &theory.rule) {
        Standing::Derived
    } else if theory.assumptions.iter().all(holds) && holds(&Assumption::on_steps(schedule)) {
        Standing::Proved
    } else {
        Standing::Outside
    }
}

impl<'a> Claims<'a> {
    pub fn new(
        theory: &'a Theory,
        tails: Option<&'a Tails>,
        setup: &'a Setup,
        schedule: &Schedule,
        is_linear: bool,
    ) -> Option<Self> {
        Some(Self {
            limits: theory.limits.as_ref().ok()?,
            schedule: schedule.clone(),
            theory,
            tails,
            setup,
            is_linear,
            is_literal: false,
            iterate_level: OnceCell::new(),
            lag: OnceCell::new(),
            response: Cell::new(None),
        })
    }

    /// The same under another schedule.
    pub fn under(&self, schedule: Schedule) -> Self {
        Self { schedule, iterate_level: OnceCell::new(), lag: OnceCell::new(), response: Cell::new(None), ..*self }
    }

    /// In the paper's literal forms, where it has any.
    pub fn literal(self) -> Self {
        Self { is_literal: true, ..self }
    }

    /// The ρ of the method, if it is the paper's.
    pub fn papers_rho(&self) -> Option<f64> {
        let is_papers = is_papers_method(&self.schedule, self.setup);
        self.schedule.power_law().filter(|_| is_papers).map(|law| law.rho)
    }

    /// w. Under unequal weights, it is the length of the uniform window that is as good.
    pub fn window(&self, n: u64) -> f64 {
        if self.is_literal && self.papers_rho().is_some() { n as f64 } else { self.setup.average.effective_length(n) }
    }

    /// ᾱ.
    pub fn mean_step(&self, n: u64) -> f64 {
        let burn_in = self.setup.average.burn_in;
        match self.papers_rho() {
            Some(1.0) if self.is_literal => f64::NAN,
            Some(rho) if self.is_literal => self.schedule.at(n as f64 + 1.0) / (1.0 - rho),
            Some(_) => self.schedule.sum(burn_in, n) / window(burn_in, n),
            None => self.average_response(n).mean_step,
        }
    }

    /// α₁ + … + αₙ. An exact sum over thousands of kinks would be too slow for each point of a curve.
    pub fn time(&self, n: u64) -> f64 {
        if self.schedule.power_law().is_some() { self.schedule.sum(1, n) } else { self.lag().time(n) }
    }

    fn lag(&self) -> &Lag {
        self.lag.get_or_init(|| Lag::new(self.theory, self.tails, self.setup, &self.schedule))
    }

    fn average_response(&self, n: u64) -> Response {
        let known = self.response.get().filter(|(known, _)| *known == n);
        let response = known.map_or_else(|| self.lag().of_average(&self.setup.average, n), |(_, response)| response);
        self.response.set(Some((n, response)));
        response
    }

    pub fn has_bias(&self) -> bool {
        norm(&self.limits.bias_per_step) > 0.0
    }

    /// α‖b‖ (19).
    pub fn bias_at_step(&self, alpha: f64) -> f64 {
        (alpha * norm(&self.limits.bias_per_step)).log10()
    }

    /// The formula, whether or not it holds.
    pub fn formula(&self, claim: Claim, n: u64) -> f64 {
        let iterate_level = || self.theory.sigma_alpha(&self.schedule).map_or(f64::NAN, |sigma| trace(&sigma));
        match claim {
            Claim::IterateBias => self.bias_at_step(self.schedule.at(n as f64)),
            Claim::IterateVariance => {
                (self.schedule.at(n as f64) * self.iterate_level.get_or_init(iterate_level)).log10()
            }
            Claim::Bias => self.bias_at_step(self.mean_step(n)),
            Claim::Variance => (trace(&self.limits.sigma_pr) / self.window(n)).log10(),
            Claim::Mse => {
                let [bias, variance] = [Claim::Bias, Claim::Variance].map(|part| 10f64.powf(self.formula(part, n)));
                (bias * bias + variance).log10()
            }
        }
    }

    /// (‖bias‖ + √variance)²: (29b) squared, without its remainder.
    pub fn mse_bound(&self, n: u64) -> f64 {
        let [bias, variance] = [Claim::Bias, Claim::Variance].map(|part| 10f64.powf(self.formula(part, n)));
        2.0 * (bias + variance.sqrt()).log10()
    }

    /// The formula where it holds, and NaN elsewhere.
    pub fn at(&self, claim: Claim, n: u64) -> f64 {
        if self.holds(claim, n) { self.formula(claim, n) } else { f64::NAN }
    }

    /// Whether the paper's own method is the one that a claim is about.
    pub fn is_papers(&self, claim: Claim) -> bool {
        match claim {
            Claim::IterateBias | Claim::IterateVariance => is_papers_steps(&self.schedule, &self.setup.rule),
            Claim::Bias | Claim::Variance | Claim::Mse => self.papers_rho().is_some(),
        }
    }

    /// The paper's limits are shown at every n, since how soon they are reached is what is studied. Any other method
    /// may never reach them, so there a formula must be shown to hold at this n.
    pub fn holds(&self, claim: Claim, n: u64) -> bool {
        if self.is_papers(claim) {
            return true;
        }
        let Response { bias, variance, leftover, leftover_bias, .. } = match claim {
            Claim::IterateBias | Claim::IterateVariance => self.lag().of_iterate(n),
            Claim::Bias | Claim::Variance | Claim::Mse => self.average_response(n),
        };
        let predicted = |claim| 10f64.powf(self.formula(claim, n));
        // The least and the most that the truth may be, over the formula.
        let [least, most] = match claim {
            Claim::IterateBias | Claim::Bias => {
                let left = leftover_bias / predicted(claim);
                [bias[0] - left, bias[1] + left]
            }
            Claim::IterateVariance | Claim::Variance => [variance[0], variance[1] + leftover / predicted(claim)],
            Claim::Mse => {
                let [of_bias, of_variance] = [Claim::Bias, Claim::Variance].map(predicted);
                let least = (bias[0] * of_bias).powi(2) + variance[0] * of_variance;
                let most = (bias[1] * of_bias + leftover_bias).powi(2) + variance[1] * of_variance + leftover;
                [least, most].map(|mse| mse / (of_bias * of_bias + of_variance))
            }
        };
        least >= 1.0 / TOLERANCE && most <= TOLERANCE
    }

    pub fn standing(&self, claim: Claim) -> Standing {
        let general = standing_of_steps(self.theory, &self.schedule);
        match claim {
            Claim::IterateBias | Claim::IterateVariance => Standing::Derived,
            _ if !self.is_papers(claim) => Standing::Derived,
            // Theorem 2.3 is about linear models, and the bias from curvature is our own addition.
            Claim::Variance if !self.is_linear => Standing::Outside,
            Claim::Bias | Claim::Mse if !self.is_linear => Standing::Derived,
            // (12) rests on the bias formula only where that matters.
            Claim::Bias if self.papers_rho() >= Some(BIAS_PROVED_BELOW) => Standing::Outside,
            _ => general,
        }
    }

    /// For the target bias (15), which covers nonlinear models.
    pub fn standing_of_target(&self) -> Standing {
        match self.papers_rho() {
            None => Standing::Derived,
            Some(BIAS_PROVED_BELOW..) => Standing::Outside,
            Some(_) => standing_of_steps(self.theory, &self.schedule),
        }
    }

    pub fn bias_equation(&self) -> &'static str {
        if self.papers_rho() == Some(0.0) { "(19)" } else { "(28b)" }
    }
}
