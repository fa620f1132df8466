//! A model together with its root θ*, which every answer is measured from.

use super::linearized::Linearized;
use crate::math::chain::Mixing;
use crate::math::spectrum::Spectrum;
use crate::math::{Matrix, add_scaled, all_finite, column, inverse, largest, norm};
use crate::model::Model;
use std::borrow::Cow;
use std::cell::OnceCell;

pub const NOT_SMOOTH: &str =
    "The mean field has a kink or a jump at θ*, so it has no slope A* there and only simulation applies.";

pub struct Problem {
    pub model: Box<dyn Model>,
    /// θ*, or the model's hint where there is no isolated root.
    pub theta_star: Vec<f64>,
    pub has_root: bool,
    /// The chain at θ*.
    pub mixing: Mixing,
    linearized: OnceCell<Result<Linearized, String>>,
}

impl Problem {
    pub fn new(model: Box<dyn Model>) -> Self {
        let theta_star = model.root_hint();
        let mixing = Mixing::new(model.chain(&theta_star));
        let mut problem = Self { model, theta_star, has_root: false, mixing, linearized: OnceCell::new() };
        if let Some(root) = problem.find_root() {
            problem.mixing = problem.mixing_at(&root).into_owned();
            (problem.theta_star, problem.has_root) = (root, true);
        }
        problem
    }

    pub fn dim(&self) -> usize {
        self.theta_star.len()
    }

    /// The point whose error is the start of `error`.
    pub fn theta(&self, error: &[f64]) -> Vec<f64> {
        self.theta_star.iter().zip(error).map(|(star, error)| star + error).collect()
    }

    pub fn mixing_at(&self, theta: &[f64]) -> Cow<'_, Mixing> {
        if self.model.has_feedback() {
            Cow::Owned(Mixing::new(self.model.chain(theta)))
        } else {
            Cow::Borrowed(&self.mixing)
        }
    }

    /// f(θ, ·), one column a state.
    pub fn fields(&self, theta: &[f64]) -> Matrix {
        let states = self.mixing.chain.states();
        let mut fields = Vec::with_capacity(states * theta.len());
        (0..states).for_each(|state| fields.extend(self.model.field(theta, state)));
        Matrix::from_vec(theta.len(), states, fields)
    }

    /// f̄(θ), the mean field (1).
    pub fn mean_field(&self, theta: &[f64]) -> Vec<f64> {
        self.mixing_at(theta).mean(&self.fields(theta))
    }

    /// The derivative of `function` along coordinate `j`, by central differences. Linear models take a long stride,
    /// which makes the result exact up to rounding.
    pub fn derivative(&self, theta: &[f64], j: usize, function: &dyn Fn(&[f64]) -> Matrix) -> Matrix {
        let stride = if self.model.form().is_linear() { 1.0 + largest(theta) } else { 1e-5 * (1.0 + theta[j].abs()) };
        let [ahead, behind] = [stride, -stride].map(|shift| {
            let mut moved = theta.to_vec();
            moved[j] += shift;
            function(&moved)
        });
        (ahead - behind) / (2.0 * stride)
    }

    /// The Jacobian of `function`, whose values have the dimension of θ.
    pub fn jacobian(&self, theta: &[f64], function: &dyn Fn(&[f64]) -> Vec<f64>) -> Matrix {
        let columns =
            (0..theta.len()).flat_map(|j| Vec::from(self.derivative(theta, j, &|at| column(&function(at))).data));
        Matrix::from_vec(theta.len(), theta.len(), columns.collect())
    }

    /// ∂f̄(θ).
    pub fn mean_slope(&self, theta: &[f64]) -> Matrix {
        let (form, zero) = (self.model.form(), Matrix::zeros(theta.len(), theta.len()));
        let mut weights = self.mixing.law.of_state.iter().enumerate();
        let given = weights.try_fold(zero, |sum, (state, &weight)| Some(sum + form.slope(state)? * weight));
        given.unwrap_or_else(|| self.jacobian(theta, &|at| self.mean_field(at)))
    }

    /// Whether the slope at a root predicts the mean field on both sides of it, ten times as far out as it was measured.
    pub fn is_smooth(&self) -> bool {
        let (theta, slope) = (&self.theta_star, self.mean_slope(&self.theta_star));
        let agrees = |(j, side): (usize, f64)| {
            let (mut moved, shift) = (theta.clone(), side * 1e-4 * (1.0 + theta[j].abs()));
            moved[j] += shift;
            let mut change = self.mean_field(&moved);
            add_scaled(&mut change, -shift, &slope.as_slice()[j * theta.len()..]);
            norm(&change) <= 0.02 * shift.abs() * slope.norm()
        };
        !self.has_root
            || self.model.form().is_linear()
            || (0..theta.len()).flat_map(|j| [(j, 1.0), (j, -1.0)]).all(agrees)
    }

    /// The model's linear part at θ*, or why it cannot be had.
    pub(super) fn linearized(&self) -> Result<&Linearized, String> {
        self.linearized.get_or_init(|| Linearized::new(self)).as_ref().map_err(String::clone)
    }

    /// One Runge-Kutta step of the mean flow (10).
    pub fn flow(&self, theta: &[f64], time: f64) -> Vec<f64> {
        let (mut next, mut slope) = (theta.to_vec(), vec![0.0; theta.len()]);
        for (reach, weight) in [(0.0, 1.0), (0.5, 2.0), (0.5, 2.0), (1.0, 1.0)] {
            let mut probe = theta.to_vec();
            add_scaled(&mut probe, reach * time, &slope);
            slope = self.mean_field(&probe);
            add_scaled(&mut next, time * weight / 6.0, &slope);
        }
        next
    }

    /// Newton's method from the hint; if that finds no attracting root, from where the mean flow leads.
    fn find_root(&self) -> Option<Vec<f64>> {
        let nearest = self.newton(self.theta_star.clone());
        let attracts = |root: &Vec<f64>| {
            Spectrum::new(&self.mean_slope(root)).is_some_and(|s| s.eigenvalues().all(|z| z.re < 0.0))
        };
        if self.model.form().is_linear() || nearest.as_ref().is_some_and(attracts) {
            return nearest;
        }
        let mut theta: Vec<f64> = self.theta_star.iter().map(|hint| hint + 0.01).collect();
        for _ in 0..200 {
            theta = self.flow(&theta, 0.5 / (0.1 + self.mean_slope(&theta).norm()));
        }
        self.newton(theta).filter(|root| nearest.is_none() || attracts(root)).or(nearest)
    }

    fn newton(&self, mut theta: Vec<f64>) -> Option<Vec<f64>> {
        for _ in 0..60 {
            let (slope, residual) = (self.mean_slope(&theta), self.mean_field(&theta));
            let gain = inverse(&slope).filter(|gain| gain.norm() * slope.norm() < 1e12)?;
            let correction = &gain * column(&residual);
            let moved = |share: f64| (column(&theta) - &correction * share).as_slice().to_vec();
            let rounding = gain.norm() * largest(self.fields(&theta).as_slice()) + norm(&theta);
            if correction.norm() <= 1e-13 * rounding || largest(&residual) == 0.0 {
                let root = if correction.norm() <= 1e-15 * rounding { theta.clone() } else { moved(1.0) };
                // A slope that is only the error of the differences marks a multiple root.
                let flat = !self.model.form().is_linear() && gain.norm() > 1e8;
                return (all_finite(&root) && !flat).then_some(root);
            }
            let shares = (0..30).map(|halvings| 0.5f64.powi(halvings));
            let better = shares.map(moved).find(|next| norm(&self.mean_field(next)) < norm(&residual));
            match better {
                Some(next) => theta = next,
                None => {
                    return (correction.norm() <= 1e-4 * rounding && self.model.form().is_linear()).then_some(theta);
                }
            }
        }
        None
    }
}
