//! Along single paths: the mean flow (10), dθ/dt = f̄(θ); and the decomposition (17) of the noise Δ = f − f̄.

use crate::experiment::Setup;
use crate::math::{Matrix, Rows, add_scaled, column, significant};
use crate::method::Schedule;
use crate::problem::Problem;
use crate::simulate::reference::Run;
use serde::{Deserialize, Serialize};

/// Bounds the evaluations of f in one job.
const MOST_EVALUATIONS: usize = 400_000;

/// Nominal nanoseconds for one of those.
const SMALL_FIELD_TIME: f64 = 300.0;

/// The most steps of a run whose noise is decomposed.
pub const MOST_DECOMPOSED: u64 = 20_000;

/// The nominal nanoseconds for one flow, the error allowed in each of its steps, and the blur of its jumps.
const FLOW_TIME: f64 = 2e8;
const FLOW_TOLERANCE: f64 = 2e-3;
const FLOW_BLUR: f64 = 1e-9;

/// The most steps of the solver in one flow, besides one for each report.
const MOST_FLOW_STEPS: usize = 20_000;

/// The most points of a decomposition that are kept for its plot.
const MOST_POINTS: u64 = 400;

/// An error this far below θ*, or below the start's, is rounding.
const ROUNDING: f64 = 1e-13;

/// The mean flow from the start of run `run`, as errors at time Σαₖ for n = 0 and each reported n. It ends early if
/// it overflows, or bends too often to follow within the budget.
///
/// It is the flow of a linear rule's steady gain times f̄. If that gain is −A*⁻¹, the model must be linear.
pub fn mean_flow(problem: &Problem, setup: &Setup, steps: &Schedule, seed: u64, run: usize) -> Rows {
    let start = Run::new(problem, setup, steps, seed, run).theta;
    let error = |theta: &[f64]| {
        let coordinate = |((now, star), start): ((&f64, &f64), &f64)| {
            if (now - star).abs() > ROUNDING * (star.abs() + start.abs()) { now - star } else { 0.0 }
        };
        theta.iter().zip(&problem.theta_star).zip(&start).map(coordinate).collect::<Vec<f64>>()
    };
    if setup.rule.divisor().is_slope() {
        let first = error(&start);
        let shrunk = |n: u64| first.iter().map(|error| error * (-steps.sum(1, n)).exp()).collect();
        return [first.clone()].into_iter().chain(setup.at.iter().map(|&n| shrunk(n))).collect();
    }
    let course = problem.course(FLOW_BLUR, FLOW_TOLERANCE);
    let mut budget = course.steps_in(FLOW_TIME).min(MOST_FLOW_STEPS) + setup.at.len();
    let mut flow = course.start(start.clone());
    let mut errors = vec![error(&start)];
    let mut reached = 0;
    let mut end = 0.0;
    for &n in &setup.at {
        end += steps.sum(reached + 1, n) / (1.0 - setup.rule.carry());
        reached = n;
        while flow.time < end && !flow.is_at_rest() {
            if budget == 0 {
                return errors;
            }
            budget -= 1;
            flow.advance(end);
        }
        errors.push(error(flow.theta()));
    }
    errors
}

/// Pf̂(θ, ·), one column a class; NaN where Poisson's equation has no solution.
fn memory(problem: &Problem, theta: &[f64]) -> Matrix {
    let undefined = || Matrix::from_element(theta.len(), problem.mixing.chain.classes(), f64::NAN);
    problem.mixing_at(theta).memory(&problem.fields(theta)).unwrap_or_else(undefined)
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
    // Additive noise with a correlation c adds c/(1 − c) times its last value to Pf̂.
    let lasting = problem.model.noise().map_or(0.0, |drawn| (drawn.long_run_gain() - 1.0) / 2.0);
    let mut remembered = Matrix::zeros(problem.dim(), 1);
    std::iter::repeat_with(move || {
        let theta = run.theta.clone();
        let from = run.class;
        let state = run.step();
        let (mean, memory) = std::mem::replace(&mut now, solved(&run.theta));
        let field = column(&problem.model.sampled_field(&theta, state, &run.draws(), &mut vec![0.0; theta.len()]));
        let ahead_before = ahead(&memory, from) + &remembered;
        if lasting != 0.0 {
            remembered = (&field - column(&problem.model.field(&theta, state))) * lasting;
        }
        let poisson = &field - &mean + ahead(&memory, run.class) + &remembered;
        // ψ before the step, after the noise has moved, and after θ has too.
        let psi_before = &mean - &ahead_before;
        let psi_between = &field - &poisson;
        let (next_mean, next_memory) = &now;
        let psi_after = next_mean - ahead(next_memory, run.class) - &remembered;
        let terms = [&field - &mean, &poisson - ahead_before, &psi_after - psi_before, psi_between - &psi_after];
        let [noise, martingale, telescoping, upsilon] = terms.map(|term| term.data.into());
        Terms { n: run.n, noise, martingale, telescoping, upsilon }
    })
}

/// Roughly what a step of `decompose` costs, in evaluations of a small field.
fn evaluations_per_step(problem: &Problem) -> usize {
    let chain = &problem.mixing.chain;
    let of_draws = problem
        .model
        .noise()
        .map_or(0, |drawn| drawn.count() + (problem.model.field_time() / SMALL_FIELD_TIME) as usize);
    let fields = chain.states() * (2 + problem.dim() / 4 + of_draws);
    let bookkeeping = 16;
    let solving_the_chain = if problem.model.has_feedback() { chain.classes().pow(3) / 50 } else { 0 };
    fields + bookkeeping + solving_the_chain
}

/// The running sums of those terms along the first run, at evenly spaced steps.
pub fn noise_sums(problem: &Problem, setup: &Setup, steps: &Schedule, seed: u64) -> Result<Vec<Terms>, String> {
    if problem.model.has_trace() || !problem.mixing.law.unique {
        return Err("The decomposition solves Poisson's equation, which needs a finite chain that mixes: here λ is above 0, or the chain never moves.".into());
    }
    if problem.model.passes().is_some() {
        return Err("The decomposition is worked out for independent rows only. Over a whole pass the noise adds up to zero, so no part of it wanders.".into());
    }
    let of_rule = setup.rule.slope_entries(problem.dim()) / 4;
    let affordable = significant((MOST_EVALUATIONS / (evaluations_per_step(problem) + of_rule)) as f64, 1) as u64;
    let length = affordable.clamp(2, MOST_DECOMPOSED).min(setup.end());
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
        if terms.n % length.div_ceil(MOST_POINTS) == 0 || terms.n == length {
            kept.push(sums.clone());
        }
    }
    Ok(kept)
}
