//! The limits as n → ∞, for any model.

mod accuracy;
mod assumptions;
pub mod claims;
mod critical;
mod drive;
pub mod intervals;
mod lag;
mod limits;
mod noise_class;
mod obstacle;
mod recursion;
mod second_moment;
pub mod series;
pub mod tails;

pub use accuracy::Accuracy;
pub use assumptions::{Assumption, Verdict};
pub use drive::Drive;
pub use limits::{Limits, Optimum};
pub use noise_class::NoiseClass;
use obstacle::Obstacle;

use crate::exact;
use crate::math::eigenvalues::eigenvalues;
use crate::math::lyapunov::{Lyapunov, TO_ROUNDING};
use crate::math::solver::Solver;
use crate::math::{Matrix, Rows, from_rows, to_rows};
use crate::method::{Rule, Schedule};
use crate::noise::Drawn;
use crate::problem::{NoSlope, Problem, Reference};
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Theory {
    /// θ*, or what `reference` says stands in for it.
    pub theta_star: Vec<f64>,
    pub reference: Reference,
    /// Absent where the field has no slope at θ*, or there is no θ* to take it at.
    pub a_star: Option<Rows>,
    pub no_slope: Option<NoSlope>,
    /// Real and imaginary parts, the rightmost first.
    pub eigenvalues: Vec<[f64; 2]>,
    pub noise_class: NoiseClass,
    pub spectral_gap: Option<f64>,
    pub states: usize,
    pub period: usize,
    /// Whether exact moments are quick at any size.
    pub has_light_moments: bool,
    pub assumptions: Vec<Assumption>,
    /// What follows is for this rule.
    pub rule: Rule,
    pub drive: Option<Drive>,
    /// The best covariance that any method reaches. A rule that has no limits can still be measured against it.
    pub optimum: Option<Optimum>,
    /// The limits, or why there are none.
    pub limits: Result<Limits, String>,
    /// Where θ* and the limits are numerical integrals.
    pub accuracy: Option<Accuracy>,
}

/// A*, and what follows from it alone.
struct Slope {
    a_star: Matrix,
    /// Absent if A* is singular.
    gain: Option<Solver>,
    eigenvalues: Vec<[f64; 2]>,
}

impl Slope {
    fn of(problem: &Problem) -> Option<Self> {
        let a_star = problem.a_star()?;
        let gain = Solver::new(problem.slope.clone()?);
        let eigenvalues = eigenvalues(&a_star, gain.is_none()).into_iter().flatten().map(|z| [z.re, z.im]).collect();
        Some(Self { a_star, gain, eigenvalues })
    }

    /// The largest real part of an eigenvalue; NaN if they could not be found.
    fn rightmost(&self) -> f64 {
        self.eigenvalues.first().map_or(f64::NAN, |[real, _]| *real)
    }

    fn is_hurwitz(&self) -> bool {
        self.gain.is_some() && self.rightmost() < 0.0
    }
}

impl Theory {
    pub fn new(problem: &Problem) -> Self {
        Self::under(problem, &Rule::default())
    }

    pub fn under(problem: &Problem, rule: &Rule) -> Self {
        let slope = Slope::of(problem);
        let mut limits = limits(problem, slope.as_ref(), rule);
        let accuracy = accuracy::judge(problem, rule, &mut limits);
        let chain = &problem.mixing.chain;
        Self {
            theta_star: problem.theta_star.clone(),
            reference: problem.reference,
            a_star: slope.as_ref().map(|slope| to_rows(&slope.a_star)),
            no_slope: problem.no_slope,
            noise_class: noise_class::classify(problem),
            spectral_gap: problem
                .mixing
                .spectral_gap()
                .map(|gap| gap.min(problem.model.noise().map_or(1.0, Drawn::spectral_gap))),
            states: chain.states(),
            period: chain.period(),
            has_light_moments: exact::is_always_light(problem),
            assumptions: assumptions::check(problem, slope.as_ref().map(Slope::is_hurwitz)),
            rule: rule.clone(),
            drive: slope.as_ref().and_then(|slope| Drive::new(slope, rule)),
            optimum: limits.as_ref().ok().map(Limits::optimum),
            limits: match (rule.why_no_limits(), limits.map_err(Obstacle::explanation)) {
                (None, limits) => limits,
                (Some(why), Ok(_)) => Err(why.into()),
                (Some(why), Err(obstacle)) => Err(format!("{obstacle} {why}")),
            },
            accuracy,
            eigenvalues: slope.map(|slope| slope.eigenvalues).unwrap_or_default(),
        }
    }

    pub fn has_root(&self) -> bool {
        self.reference == Reference::Root
    }

    /// How fast the slowest mode of the mean flow decays under the rule.
    pub fn slowest_rate(&self) -> f64 {
        self.drive.as_ref().map_or(f64::NAN, |drive| drive.slowest_rate)
    }

    /// Σᴾᴿ, or why there is none.
    pub fn optimal_covariance(&self) -> Result<&Rows, String> {
        let why = || self.limits.as_ref().err().cloned().unwrap_or_default();
        self.optimum.as_ref().map(|optimum| &optimum.sigma_pr).ok_or_else(why)
    }

    /// The limit of Cov(θₙ)/αₙ. At ρ = 1 it exists only if α₀ is large enough.
    pub fn sigma_alpha(&self, steps: &Schedule) -> Option<Rows> {
        /// At exactly the least α₀ there is no limit, whichever way the rate was rounded.
        const MARGIN: f64 = 1.0 + 1e-12;
        let limits = self.limits.as_ref().ok()?;
        let Some(law) = steps.power_law().filter(|law| law.rho == 1.0) else {
            return Some(limits.sigma_alpha.clone());
        };
        let dim = self.theta_star.len();
        let drive = self.drive.as_ref()?;
        let shift = 0.5 / law.alpha0;
        let shifted = from_rows(&drive.slope) + Matrix::identity(dim, dim) * shift;
        let equation = Lyapunov::new(&shifted, TO_ROUNDING).filter(|_| self.slowest_rate() > MARGIN * shift)?;
        Some(limits::covariance_rows(&equation.solve(&drive.driven(&from_rows(&limits.sigma_w)))))
    }
}

/// For a rule that is not linear, those of the linear one which it is most like.
fn limits(problem: &Problem, slope: Option<&Slope>, rule: &Rule) -> Result<Limits, Obstacle> {
    let slope = slope.ok_or(problem.no_slope.map_or(Obstacle::NoRoot, Obstacle::NoSlope))?;
    if !problem.has_root() {
        let origin_is_root = problem.reference == Reference::OneOfMany;
        return Err(Obstacle::Singular { origin_is_root, grows: rule.is_linear() && slope.rightmost() > 0.0 });
    }
    let gain = slope.gain.as_ref().ok_or(Obstacle::Flat)?;
    let drive = Drive::new(slope, rule).filter(Drive::attracts).ok_or(Obstacle::NotHurwitz)?;
    if !problem.mixing.law.unique {
        Err(Obstacle::Stuck)
    } else if problem.model.has_trace() {
        Err(Obstacle::Trace)
    } else if !rule.is_plain() && problem.model.passes().is_some() {
        Err(Obstacle::PassesUnderRule)
    } else {
        Limits::new(problem, &drive, gain)
    }
}
