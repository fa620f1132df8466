//! The limiting covariances and bias. Each number carries its rounding, and is withheld if that leaves too few digits.

use super::{Drive, Obstacle};
use crate::math::inexact::{self, Inexact, Vector};
use crate::math::jet::Line;
use crate::math::lyapunov::{Lyapunov, TO_ROUNDING};
use crate::math::solver::{Solver, from_columns, inverse};
use crate::math::{Matrix, Rows, all_finite, from_rows, square_root, to_rows};
use crate::model::{Draws, Spread};
use crate::problem::Problem;
use serde::{Deserialize, Serialize};

/// The most that a limit's error bound may be, as a share of its size. Real errors are ten or more times smaller.
const MOST_ERROR: f64 = 1e-3;

/// The share by which Σ_α, which carries no bound of its own, may be off.
const LYAPUNOV_ERROR: f64 = 1e-13;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Limits {
    /// Σ_W = Σₖ Cov(f(θ*, Φ₀), f(θ*, Φₖ)) over all lags k, the long-run covariance of the noise (35).
    pub sigma_w: Rows,
    /// A*⁻¹ Σ_W A*⁻ᵀ, (27).
    pub sigma_pr: Rows,
    /// The limit of Cov(θₙ)/αₙ, for ρ < 1.
    pub sigma_alpha: Rows,
    /// Ῡ* = E[∂(f − f̂) d], where d is the rule's direction. That is (50) for the plain rule, where d = f.
    pub upsilon: Vec<f64>,
    /// The bias per unit step, and its parts A*⁻¹Ῡ* and −½A*⁻¹∂²f̄:Σ_α.
    pub bias_per_step: Vec<f64>,
    pub bias_memory: Vec<f64>,
    pub bias_curvature: Vec<f64>,
}

/// The limits that belong to the problem, whatever the rule.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Optimum {
    pub sigma_w: Rows,
    pub sigma_pr: Rows,
}

impl Limits {
    pub fn optimum(&self) -> Optimum {
        Optimum { sigma_w: self.sigma_w.clone(), sigma_pr: self.sigma_pr.clone() }
    }

    /// `drive` attracts, and `gain` solves systems in A*.
    pub fn new(problem: &Problem, drive: &Drive, gain: &Solver) -> Result<Self, Obstacle> {
        let noise = problem.noise();
        let sigma_w = noise_covariance(problem, &noise)?;
        let half_way: Vec<Vector> = sigma_w.iter().map(|column| gain.solve(column)).collect();
        let row_of_half_way = |i: usize| half_way.iter().map(|column| column[i]).collect::<Vector>();
        let sigma_pr: Vec<Vector> = (0..problem.dim()).map(|i| gain.solve(&row_of_half_way(i))).collect();
        let sigma_w = symmetric(&sigma_w);
        let sigma_alpha = Lyapunov::new(&from_rows(&drive.slope), TO_ROUNDING)
            .ok_or(Obstacle::NotFinite)?
            .solve(&drive.driven(&sigma_w));

        let upsilon = drift(problem, &directions(problem, &noise, drive)?)?;
        let bias_memory = gain.solve(&settled(&upsilon));
        let bias_curvature = gain.solve(&settled(&curvature(problem, &sigma_alpha)));
        let bias: Vector = bias_memory.iter().zip(&bias_curvature).map(|(&a, &b)| a + b).collect();
        let limits = Self {
            sigma_pr: to_rows(&symmetric(&sigma_pr)),
            sigma_w: to_rows(&sigma_w),
            sigma_alpha: covariance_rows(&sigma_alpha),
            upsilon: inexact::cleaned(&upsilon),
            bias_per_step: inexact::cleaned(&bias),
            bias_memory: inexact::cleaned(&bias_memory),
            bias_curvature: inexact::cleaned(&bias_curvature),
        };
        let is_finite = all_finite(&limits.bias_per_step) && all_finite(&limits.sigma_pr.concat());
        if is_finite { Ok(limits) } else { Err(Obstacle::NotFinite) }
    }
}

/// Takes what cannot be told from zero as exactly that, so that its rounding does not hide what it is added to.
fn settled(vector: &[Inexact]) -> Vector {
    vector.iter().map(|&entry| if entry.is_zero() { Inexact::ZERO } else { entry }).collect()
}

fn symmetric(columns: &[Vector]) -> Matrix {
    let matrix = from_columns(columns, Inexact::cleaned);
    Matrix::from_fn(columns.len(), columns.len(), |i, j| matrix[(i.max(j), i.min(j))])
}

/// A solution of Lyapunov's equation, without the correlations that are only rounding.
pub(super) fn covariance_rows(sigma: &Matrix) -> Rows {
    let entry = |i: usize, j: usize| {
        let error = f64::EPSILON * sigma[(i, i)].sqrt() * sigma[(j, j)].sqrt();
        Inexact { value: sigma[(i, j)], error }.cleaned()
    };
    to_rows(&Matrix::from_fn(sigma.nrows(), sigma.nrows(), entry))
}

/// Calls `visit` with the chance of each transition and the martingale noise (48) on it, W = ĝ(next) − Pĝ(now).
pub(super) fn each_innovation(
    problem: &Problem,
    noise: &[Vector],
    visit: &mut dyn FnMut(Inexact, &[Inexact]),
) -> Result<(), Obstacle> {
    let mixing = &problem.mixing;
    let chain = &problem.mixing.chain;
    let memory = mixing.accumulate(&mixing.expected_next(noise)).ok_or(Obstacle::Stuck)?;
    let mut innovation = Vector::new();
    for (class, (row, weight)) in chain.rows.iter().zip(&mixing.law.of_class).enumerate() {
        for &(state, chance) in row {
            innovation.clone_from(&noise[state]);
            if chain.class_of[state] != class {
                let news = memory[chain.class_of[state]].iter().zip(&memory[class]).map(|(&next, &now)| next - now);
                innovation.iter_mut().zip(news).for_each(|(entry, news)| *entry += news);
            }
            visit(mixing.derived(weight * chance), &innovation);
        }
    }
    Ok(())
}

/// Σ_W = E[WWᵀ]: a sum of squares, so nothing cancels however slowly the chain mixes.
fn noise_covariance(problem: &Problem, noise: &[Vector]) -> Result<Vec<Vector>, Obstacle> {
    let mut sigma = vec![vec![Inexact::ZERO; problem.dim()]; problem.dim()];
    each_innovation(problem, noise, &mut |chance, innovation| {
        for (j, column) in sigma.iter_mut().enumerate() {
            inexact::add_scaled(&mut column[j..], chance * innovation[j], &innovation[j..]);
        }
    })?;
    for (i, j) in (0..problem.dim()).flat_map(|j| (0..j).map(move |i| (i, j))) {
        sigma[j][i] = sigma[i][j];
    }
    for (i, column) in sigma.iter().enumerate() {
        let square = |(g, weight): (&Vector, &f64)| weight * g[i].value.powi(2);
        check_digits(column[i], noise.iter().zip(&problem.mixing.law.of_state).map(square).sum())?;
    }
    if let Some(Spread { covariance, .. }) = problem.long_run_spread() {
        let size = |i: usize, j: usize| (covariance[(i, i)] * covariance[(j, j)]).abs().sqrt();
        for (j, column) in sigma.iter_mut().enumerate() {
            for (i, entry) in column.iter_mut().enumerate() {
                *entry += Inexact { value: covariance[(i, j)], error: f64::EPSILON * size(i, j) };
            }
        }
    }
    Ok(sigma.iter().map(|column| settled(column)).collect())
}

/// `usual` is the size that the value would have if the noise had a short memory.
fn check_digits(computed: Inexact, usual: f64) -> Result<(), Obstacle> {
    if computed.error > MOST_ERROR * usual.max(computed.value.abs()) { Err(Obstacle::Rounding) } else { Ok(()) }
}

/// The mean of the rule's direction at θ*, for each state. What momentum carries is given as the mean for the state's
/// class, since nothing later depends on more than that.
fn directions(problem: &Problem, noise: &[Vector], drive: &Drive) -> Result<Vec<Vector>, Obstacle> {
    let mixing = &problem.mixing;
    let gain = from_rows(&drive.gain);
    let dim = problem.dim();
    if gain == Matrix::identity(dim, dim) {
        return Ok(noise.to_vec());
    }
    let times_row = |row: &Vec<f64>, g: &Vector| inexact::dot(row.iter().map(|entry| entry * (1.0 - drive.carry)), g);
    let fresh: Vec<Vector> = noise.iter().map(|g| drive.gain.iter().map(|row| times_row(row, g)).collect()).collect();
    if drive.carry == 0.0 {
        return Ok(fresh);
    }
    // Entry (c, c′) is Σⱼ βʲ times the chance of being in class c′, j steps after c.
    let classes = mixing.chain.classes();
    let lasting = inverse(&(Matrix::identity(classes, classes) - mixing.chain.lumped() * drive.carry));
    let lasting = lasting.ok_or(Obstacle::NotFinite)?;
    let mut arriving = vec![vec![Inexact::ZERO; dim]; classes];
    for ((push, &weight), &class) in fresh.iter().zip(&mixing.law.of_state).zip(&mixing.chain.class_of) {
        inexact::add_scaled(&mut arriving[class], mixing.derived(weight), push);
    }
    let in_class = |class: usize| {
        let mut mean = vec![Inexact::ZERO; dim];
        for (from, push) in arriving.iter().enumerate().filter(|_| mixing.law.of_class[class] > 0.0) {
            let share = mixing.derived(lasting[(from, class)].max(0.0) / mixing.law.of_class[class]);
            inexact::add_scaled(&mut mean, Inexact { error: share.error / (1.0 - drive.carry), ..share }, push);
        }
        mean
    };
    let by_class: Vec<Vector> = (0..classes).map(in_class).collect();
    Ok(mixing.chain.class_of.iter().map(|&class| by_class[class].clone()).collect())
}

/// Ῡ*, given the rule's direction d in place of the `noise`. Since f − f̂ = f̄ − Pf̂ and d has mean zero, it is −E[∂(Pf̂) d].
fn drift(problem: &Problem, noise: &[Vector]) -> Result<Vector, Obstacle> {
    let field = problem.at_root();
    let mixing = &problem.mixing;
    let states = || noise.iter().zip(&mixing.law.of_state).zip(&mixing.chain.class_of);
    let of_draws = problem.model.draws().and_then(Draws::drift);
    let mut upsilon = of_draws.map_or(vec![Inexact::ZERO; problem.dim()], |drift| inexact::rounded(&drift));
    let mut usual = vec![0.0; problem.dim()];
    // A linear field has the same slope everywhere, and is quickest to evaluate at zero.
    let point = if problem.model.form().is_linear() { Line::at(&vec![0.0; problem.dim()]) } else { field.here.clone() };
    for (j, axis) in point.axes().enumerate().filter(|_| mixing.chain.classes() > 1) {
        let slope = field.along(&axis, 1);
        let mean = mixing.class_mean(&slope.source);
        // Where the slope is the same after every class, there is nothing for a slow chain to magnify.
        let forgets = |i: usize| slope.source.iter().all(|source| (source[i] - mean[i]).is_zero());
        let mut memory = mixing.accumulate(&slope.source).ok_or(Obstacle::Stuck)?;
        for i in (0..problem.dim()).filter(|&i| forgets(i)) {
            memory.iter_mut().for_each(|memory| memory[i] = Inexact::ZERO);
        }
        let mut noise_size = 0.0;
        for ((g, &weight), &class) in states() {
            inexact::add_scaled(&mut upsilon, -mixing.derived(weight) * g[j], &memory[class]);
            noise_size += weight * g[j].value.abs();
        }
        for (source, weight) in slope.source.iter().zip(&mixing.law.of_class) {
            usual.iter_mut().zip(source).for_each(|(usual, entry)| *usual += weight * entry.value.abs() * noise_size);
        }
    }
    upsilon.iter().zip(usual).try_for_each(|(&entry, usual)| check_digits(entry, usual))?;
    Ok(upsilon)
}

/// −½ ∂²f̄(θ*):Σ, from the second derivatives along the columns of a square root of Σ. The error is as likely on either
/// side of θ*, so where the curvature differs between them, as that of θ|θ| does, their mean counts.
fn curvature(problem: &Problem, sigma: &Matrix) -> Vector {
    let mut total = vec![Inexact::ZERO; problem.dim()];
    if problem.model.form().is_linear() {
        return total;
    }
    let field = problem.at_root();
    // −½, shared between the two sides.
    let weight = Inexact { value: -0.25, error: LYAPUNOV_ERROR };
    for line in square_root(sigma).iter().map(|direction| field.here.towards(direction)) {
        for side in [line.reversed(), line] {
            inexact::add_scaled(&mut total, weight, &field.derivative(&side, 2));
        }
    }
    total
}
