//! Along single paths: the mean flow (10), and the noise decomposition (17).

use super::simulate::reference::Run;
use super::theory::memory;
use super::{Setup, problem::Problem};
use crate::math::steps::Steps;
use crate::math::{Matrix, Rows, add_scaled, all_finite, column, norm};
use serde::{Deserialize, Serialize};

/// Bounds the evaluations of f in one job.
const MOST_EVALUATIONS: usize = 400_000;

/// The most steps of a run whose noise is decomposed.
pub const MOST_DECOMPOSED: u64 = 20_000;

/// The mean flow from the start of run `run`, as errors at time Σαₖ for n = 0 and each reported n. It ends early if
/// it overflows, or is too stiff to follow within the budget.
pub fn mean_flow(problem: &Problem, setup: &Setup, steps: Steps, seed: u64, run: usize) -> Rows {
    let mut theta = Run::new(problem, setup, steps, seed, run).theta;
    let error = |theta: &[f64]| (column(theta) - column(&problem.theta_star)).as_slice().to_vec();
    let longest =
        0.1 / problem.mean_slope(&theta).norm().max(problem.mean_slope(&problem.theta_star).norm()).max(1e-30);
    let settled = 1e-13 * (norm(&theta) + norm(&problem.theta_star));
    let (mut errors, mut time, mut budget) =
        (vec![error(&theta)], 0.0, MOST_EVALUATIONS / (4 * problem.mixing.chain.states()));
    for &n in &setup.at {
        let end = steps.sum(1, n);
        while time < end && norm(&error(&theta)) > settled {
            theta = problem.flow(&theta, longest.min(end - time));
            time = end.min(time + longest);
            if budget == 0 || !all_finite(&theta) {
                return errors;
            }
            budget -= 1;
        }
        // What is left below rounding is reported as nothing.
        errors.push(if time < end { vec![0.0; theta.len()] } else { error(&theta) });
    }
    errors
}

/// The terms of Δ = W + (𝒯ₙ − 𝒯ₙ₊₁) − αΥ, or their sums so far.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Terms {
    pub n: u64,
    pub noise: Vec<f64>,
    pub martingale: Vec<f64>,
    pub telescoping: Vec<f64>,
    pub upsilon: Vec<f64>,
}

/// The terms of (17) at each step of a run, by (39) with 𝒯 = −ψ.
pub fn decompose<'a>(problem: &'a Problem, mut run: Run<'a>) -> impl Iterator<Item = Terms> + 'a {
    let solved = |theta: &[f64]| (column(&problem.mean_field(theta)), memory(problem, theta));
    let ahead = |memory: &Matrix, class: usize| Matrix::from_fn(memory.nrows(), 1, |i, _| memory[(i, class)]);
    let mut now = solved(&run.theta);
    std::iter::repeat_with(move || {
        let (theta, from) = (run.theta.clone(), run.class);
        let state = run.step();
        let (mean, memory) = std::mem::replace(&mut now, solved(&run.theta));
        let field = column(&problem.model.field(&theta, state));
        let poisson = &field - &mean + ahead(&memory, run.class);
        let (psi_before, psi_between, psi_after) =
            (&mean - ahead(&memory, from), &field - &poisson, &now.0 - ahead(&now.1, run.class));
        let terms =
            [&field - &mean, &poisson - ahead(&memory, from), &psi_after - psi_before, psi_between - &psi_after];
        let [noise, martingale, telescoping, upsilon] = terms.map(|term| term.data.into());
        Terms { n: run.n, noise, martingale, telescoping, upsilon }
    })
}

/// The running sums of those terms along the first run, at up to 400 evenly spaced steps.
pub fn noise_sums(problem: &Problem, setup: &Setup, steps: Steps, seed: u64) -> Result<Vec<Terms>, String> {
    if problem.model.has_trace() || problem.mixing.fundamental.is_none() {
        return Err("The decomposition solves Poisson's equation, which needs a finite chain that mixes: here λ is above 0, or the chain never moves.".into());
    }
    let chain = &problem.mixing.chain;
    let effort = chain.states() * (2 + problem.dim() / 4)
        + 16
        + if problem.model.has_feedback() { chain.classes().pow(3) / 50 } else { 0 };
    let length = (crate::math::significant((MOST_EVALUATIONS / effort) as f64, 1) as u64)
        .clamp(2, MOST_DECOMPOSED)
        .min(setup.end());
    let zero = vec![0.0; problem.dim()];
    let mut sums =
        Terms { n: 0, noise: zero.clone(), martingale: zero.clone(), telescoping: zero.clone(), upsilon: zero };
    let mut kept = vec![sums.clone()];
    for terms in decompose(problem, Run::new(problem, setup, steps, seed, 0)).take(length as usize) {
        sums.n = terms.n;
        add_scaled(&mut sums.noise, 1.0, &terms.noise);
        add_scaled(&mut sums.martingale, 1.0, &terms.martingale);
        add_scaled(&mut sums.telescoping, 1.0, &terms.telescoping);
        add_scaled(&mut sums.upsilon, 1.0, &terms.upsilon);
        if terms.n % length.div_ceil(400) == 0 || terms.n == length {
            kept.push(sums.clone());
        }
    }
    Ok(kept)
}
