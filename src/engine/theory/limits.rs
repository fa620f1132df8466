//! The limiting covariances and bias.

use super::{NoiseClass, denoised};
use crate::engine::problem::Problem;
use crate::math::spectrum::Spectrum;
use crate::math::{Matrix, Rows, add_scaled, all_finite, column, inverse, largest, to_rows};
use serde::{Deserialize, Serialize};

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

/// Pf̂(θ, ·), one column a class; NaN where Poisson's equation has no solution.
pub fn memory(problem: &Problem, theta: &[f64]) -> Matrix {
    let undefined = || Matrix::from_element(theta.len(), problem.mixing.chain.classes(), f64::NAN);
    problem.mixing_at(theta).memory(&problem.fields(theta)).unwrap_or_else(undefined)
}

impl Limits {
    pub fn new(problem: &Problem, a_star: &Matrix, spectrum: &Spectrum, class: NoiseClass) -> Option<Self> {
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
