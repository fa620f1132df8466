//! The limits as n → ∞, for any model on a finite chain.

mod assumptions;
mod limits;
mod noise_class;
pub mod series;
pub mod tails;

pub use assumptions::{Assumption, Verdict};
pub use limits::{Limits, memory};
pub use noise_class::NoiseClass;

use super::problem::Problem;
use crate::math::spectrum::Spectrum;
use crate::math::steps::Steps;
use crate::math::{Matrix, Rows, from_rows, largest, to_rows};
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Theory {
    /// Without a root, this is the point that errors are measured from.
    pub theta_star: Vec<f64>,
    pub has_root: bool,
    pub a_star: Rows,
    /// Real and imaginary parts, the rightmost first.
    pub eigenvalues: Vec<[f64; 2]>,
    pub hurwitz: bool,
    pub noise_class: NoiseClass,
    pub spectral_gap: Option<f64>,
    pub states: usize,
    pub period: usize,
    pub assumptions: Vec<Assumption>,
    /// The limits, or why there are none.
    pub limits: Result<Limits, String>,
}

impl Theory {
    pub fn new(problem: &Problem) -> Self {
        let a_star = problem.mean_slope(&problem.theta_star);
        let a_star = Matrix::from_vec(
            problem.dim(),
            problem.dim(),
            denoised(a_star.as_slice(), 1e-14 * largest(a_star.as_slice())),
        );
        let spectrum = Spectrum::new(&a_star);
        let mut eigenvalues = Vec::new();
        for z in spectrum.iter().flat_map(Spectrum::eigenvalues) {
            let parts = denoised(&[z.re, z.im], 1e-13 * a_star.norm());
            let place = eigenvalues.partition_point(|known: &[f64; 2]| known[0] >= parts[0]);
            eigenvalues.insert(place, [parts[0], parts[1]]);
        }
        let hurwitz = eigenvalues.first().is_some_and(|rightmost| rightmost[0] < 0.0);
        let (noise_class, chain) = (noise_class::classify(problem), &problem.mixing.chain);
        let limits = match obstacle(problem, &eigenvalues) {
            Some(why) => Err(why),
            None => spectrum
                .and_then(|spectrum| Limits::new(problem, &a_star, &spectrum, noise_class))
                .ok_or("The limits could not be computed: f or P is not finite near θ*."),
        };
        Self {
            theta_star: problem.theta_star.clone(),
            has_root: problem.has_root,
            a_star: to_rows(&a_star),
            eigenvalues,
            hurwitz,
            noise_class,
            spectral_gap: chain.spectral_gap(),
            states: chain.states(),
            period: chain.period(),
            assumptions: assumptions::check(problem, hurwitz),
            limits: limits.map_err(String::from),
        }
    }

    /// How fast the slowest mode of the mean flow decays.
    pub fn slowest_rate(&self) -> f64 {
        self.eigenvalues.first().map_or(f64::NAN, |rightmost| -rightmost[0])
    }

    /// The limit of Cov(θₙ)/αₙ. At ρ = 1 it exists only if α₀ is large enough.
    pub fn sigma_alpha(&self, steps: Steps) -> Option<Rows> {
        let limits = self.limits.as_ref().ok()?;
        if steps.rho < 1.0 {
            return Some(limits.sigma_alpha.clone());
        }
        Some(to_rows(
            &Spectrum::new(&from_rows(&self.a_star))?.lyapunov(0.5 / steps.alpha0, &from_rows(&limits.sigma_w))?,
        ))
    }
}

/// Why the limits do not exist, if they do not.
fn obstacle(problem: &Problem, eigenvalues: &[[f64; 2]]) -> Option<&'static str> {
    let (rightmost, is_linear) = (eigenvalues.first().map_or(0.0, |[re, _]| *re), problem.model.form().is_linear());
    Some(if !problem.has_root && is_linear && rightmost > 0.0 {
        "A* has an eigenvalue with a positive real part, so the estimates grow without bound at any step size. A* is \
         singular too: there is no single θ*, and errors are measured from θ = 0."
    } else if !problem.has_root && is_linear {
        "A* is singular, so there is no single θ* to converge to. Errors are measured from θ = 0."
    } else if !problem.has_root {
        "No simple root of the mean field was found. Errors are measured from the point where the search began."
    } else if !problem.is_smooth() {
        super::problem::NOT_SMOOTH
    } else if rightmost >= 0.0 {
        "A* has an eigenvalue whose real part is not negative, so θ* does not attract and the limits do not exist."
    } else if problem.mixing.fundamental.is_none() {
        "The chain never leaves the state that it starts in, so the noise does not average out."
    } else if problem.model.has_trace() {
        "With λ above 0 the eligibility trace takes infinitely many values, so bias and covariance come from \
         simulation alone."
    } else {
        return None;
    })
}

/// Sets to zero what is only rounding.
fn denoised(values: &[f64], rounding: f64) -> Vec<f64> {
    values.iter().map(|&value| if value.abs() <= rounding { 0.0 } else { value }).collect()
}
