//! The limits as n → ∞, for any model on a finite chain.

mod assumptions;
pub mod series;
pub mod tails;

pub use assumptions::{Assumption, Verdict};

use super::problem::Problem;
use crate::math::spectrum::Spectrum;
use crate::math::steps::Steps;
use crate::math::{Matrix, Rows, add_scaled, all_finite, column, from_rows, inverse, largest, to_rows};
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

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Limits {
    /// (35), for f(θ*, ·).
    pub sigma_w: Rows,
    /// (27).
    pub sigma_pr: Rows,
    /// The limit of Cov(θₙ)/αₙ, for ρ < 1.
    pub sigma_alpha: Rows,
    /// Ῡ* of (50).
    pub upsilon: Vec<f64>,
    /// The bias per unit step, and its parts A*⁻¹Ῡ* and −½A*⁻¹∂²f̄:Σ_α.
    pub bias_per_step: Vec<f64>,
    pub bias_memory: Vec<f64>,
    pub bias_curvature: Vec<f64>,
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
        let (noise_class, chain) = (classify(problem), &problem.mixing.chain);
        let limits = match spectrum {
            _ if !problem.has_root
                && problem.model.form().is_linear()
                && eigenvalues.iter().any(|[re, _]| *re > 0.0) =>
            {
                Err(
                    "A* has an eigenvalue with a positive real part, so the estimates grow without bound at any step size. A* is singular too: there is no single θ*, and errors are measured from θ = 0.",
                )
            }
            _ if !problem.has_root && problem.model.form().is_linear() => {
                Err("A* is singular, so there is no single θ* to converge to. Errors are measured from θ = 0.")
            }
            _ if !problem.has_root => Err(
                "No simple root of the mean field was found. Errors are measured from the point where the search began.",
            ),
            _ if !problem.is_smooth() => Err(super::problem::NOT_SMOOTH),
            _ if !hurwitz => Err(
                "A* has an eigenvalue whose real part is not negative, so θ* does not attract and the limits do not exist.",
            ),
            _ if problem.mixing.fundamental.is_none() => {
                Err("The chain never leaves the state that it starts in, so the noise does not average out.")
            }
            _ if problem.model.has_trace() => Err(
                "With λ above 0 the eligibility trace takes infinitely many values, so bias and covariance come from simulation alone.",
            ),
            _ => spectrum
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

/// Sets to zero what is only rounding.
fn denoised(values: &[f64], rounding: f64) -> Vec<f64> {
    values.iter().map(|&value| if value.abs() <= rounding { 0.0 } else { value }).collect()
}

/// Pf̂(θ, ·), one column a class; NaN where Poisson's equation has no solution.
pub(super) fn memory(problem: &Problem, theta: &[f64]) -> Matrix {
    let undefined = || Matrix::from_element(theta.len(), problem.mixing.chain.classes(), f64::NAN);
    problem.mixing_at(theta).memory(&problem.fields(theta)).unwrap_or_else(undefined)
}

impl Limits {
    fn new(problem: &Problem, a_star: &Matrix, spectrum: &Spectrum, class: NoiseClass) -> Option<Self> {
        let (theta, dim, mixing) = (&problem.theta_star, problem.dim(), &problem.mixing);
        let (noise, ahead, gain) = (problem.fields(theta), memory(problem, theta), inverse(a_star)?);
        // With ĝ = g + Pĝ, (35) is E[ggᵀ + (Pĝ)gᵀ + g(Pĝ)ᵀ].
        let mut sigma_w = Matrix::zeros(dim, dim);
        let mut by_class = Matrix::zeros(dim, mixing.chain.classes());
        for ((g, &weight), &class) in noise.as_slice().chunks(dim).zip(&mixing.law.of_state).zip(&mixing.chain.class_of)
        {
            add_scaled(&mut by_class.as_mut_slice()[class * dim..][..dim], weight, g);
            sigma_w.as_mut_slice().chunks_mut(dim).zip(g).for_each(|(out, value)| add_scaled(out, weight * value, g));
        }
        let cross = &ahead * by_class.transpose();
        let rounding = 1e-13 * sigma_w.norm() + (1e-14 * a_star.norm() * largest(theta)).powi(2);
        let sigma_w = Matrix::from_vec(dim, dim, denoised((sigma_w + cross.transpose() + cross).as_slice(), rounding));
        let sigma_alpha = spectrum.lyapunov(0.0, &sigma_w)?;

        // f − f̂ = f̄ − Pf̂, and f̄'s part of (50) vanishes since f(θ*, ·) has mean zero.
        let mut upsilon = Matrix::zeros(dim, 1);
        for j in
            (0..dim).filter(|_| class == NoiseClass::Multiplicative && largest(noise.as_slice()).powi(2) > rounding)
        {
            let along = Matrix::from_fn(by_class.ncols(), 1, |class, _| by_class[(j, class)]);
            upsilon -= problem.derivative(theta, j, &|at| memory(problem, at)) * along;
        }
        let bias_memory = &gain * &upsilon;
        let bias_curvature = &gain * curvature(problem, &sigma_alpha, a_star.norm())? * -0.5;
        let tidy = |vector: &Matrix| denoised(vector.as_slice(), 1e-13 * vector.norm());
        let limits = Self {
            sigma_pr: to_rows(&(&gain * &sigma_w * gain.transpose())),
            sigma_w: to_rows(&sigma_w),
            sigma_alpha: to_rows(&sigma_alpha),
            upsilon: tidy(&upsilon),
            bias_per_step: tidy(&(&bias_memory + &bias_curvature)),
            bias_memory: tidy(&bias_memory),
            bias_curvature: tidy(&bias_curvature),
        };
        (all_finite(&limits.bias_per_step) && all_finite(&limits.sigma_pr.concat())).then_some(limits)
    }
}

/// ∂²f̄(θ*):Σ, as second differences along the columns of a square root of Σ.
fn curvature(problem: &Problem, sigma: &Matrix, slope_size: f64) -> Option<Matrix> {
    let (theta, dim) = (column(&problem.theta_star), problem.dim());
    let mut total = Matrix::zeros(dim, 1);
    if problem.model.form().is_linear() || sigma.norm() == 0.0 {
        return Some(total);
    }
    let root = (sigma + Matrix::identity(dim, dim) * (1e-10 * sigma.norm())).cholesky()?.unpack();
    let (stride, at) = (3e-4 * (1.0 + theta.norm()), |point: Matrix| column(&problem.mean_field(point.as_slice())));
    for direction in root.as_slice().chunks(dim).map(column) {
        let length = direction.norm();
        let step = direction * (stride / length);
        total += (at(&theta + &step) + at(&theta - &step) - at(theta.clone()) * 2.0) * (length / stride).powi(2);
    }
    let rounding = 1e-14 * (slope_size * (1.0 + theta.norm()) + largest(problem.fields(theta.as_slice()).as_slice()));
    Some(column(&denoised(total.as_slice(), rounding * sigma.trace() / (stride * stride))))
}

/// Tries the definitions of MD and AD at θ* and at a few points around it.
fn classify(problem: &Problem) -> NoiseClass {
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
