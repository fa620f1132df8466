//! The recursion (2) and the average (6), written plainly. Every kernel is tested against this, and
//! `paths` follows single runs with it.

use super::noise;
use crate::experiment::Setup;
use crate::math::random::{DRAWS, Stream, pick};
use crate::math::steps::{ROUND, window};
use crate::method::Schedule;
use crate::problem::Problem;
use std::collections::VecDeque;

/// One run, one step at a time.
pub struct Run<'a> {
    problem: &'a Problem,
    steps: Schedule,
    burn_in: u64,
    pub n: u64,
    pub theta: Vec<f64>,
    /// The class of Φₙ.
    pub class: usize,
    sum: Vec<f64>,
    trace: Vec<f64>,
    stream: Stream,
    /// States, or draws that will pick them, taken from the stream but not yet used.
    waiting: VecDeque<u32>,
}

impl<'a> Run<'a> {
    pub fn new(problem: &'a Problem, setup: &Setup, steps: &Schedule, seed: u64, run: usize) -> Self {
        let (error, class, stream) = noise::start(problem, setup, seed, run);
        let theta = problem.theta(&error);
        let zero = vec![0.0; theta.len()];
        let sum = if setup.average.burn_in == 0 { theta.clone() } else { zero.clone() };
        Self {
            problem,
            steps: steps.clone(),
            burn_in: setup.average.burn_in,
            n: 0,
            theta,
            class,
            sum,
            trace: zero,
            stream,
            waiting: VecDeque::new(),
        }
    }

    /// θₙ = θₙ₋₁ + αₙ f(θₙ₋₁, Φₙ). Gives Φₙ.
    pub fn step(&mut self) -> usize {
        self.n += 1;
        let state = self.next_state();
        let alpha = self.steps.at(self.n as f64);
        let field = self.problem.model.traced_field(&self.theta, state, &mut self.trace);
        for ((theta, sum), f) in self.theta.iter_mut().zip(&mut self.sum).zip(field) {
            *theta += alpha * f;
            if self.n >= self.burn_in {
                *sum += *theta;
            }
        }
        state
    }

    /// The average (6), once the burn-in is over.
    pub fn average(&self) -> Option<Vec<f64>> {
        (self.n >= self.burn_in).then(|| self.sum.iter().map(|sum| sum / window(self.burn_in, self.n)).collect())
    }

    fn next_state(&mut self) -> usize {
        let (chain, has_feedback) = (&self.problem.mixing.chain, self.problem.model.has_feedback());
        let by_digits = chain.states() == 2 && !has_feedback;
        if self.waiting.is_empty() {
            self.waiting = if by_digits { self.two_state_path() } else { self.stream.two_draws().into() };
        }
        let drawn = self.waiting.pop_front().unwrap_or_default();
        let state = if by_digits {
            drawn as usize
        } else if has_feedback {
            pick(self.problem.model.chain(&self.theta).rows[self.class].iter().copied(), drawn)
        } else {
            pick(chain.rows[self.class].iter().copied(), drawn)
        };
        self.class = chain.class_of[state];
        state
    }

    /// A round of a fixed two-state chain. Each step has a uniform number, and each random word gives every number its
    /// next binary digit: eight words, and more while some number agrees so far with a chance of leaving.
    fn two_state_path(&mut self) -> VecDeque<u32> {
        let chain = &self.problem.mixing.chain;
        let leave = [0, 1].map(|state| (chain.dense_row(chain.class_of[state])[1 - state] * DRAWS * DRAWS) as u64);
        let (mut uniforms, mut undrawn) = ([0u64; ROUND], 64);
        let is_open = |uniform: &u64, undrawn: u32| leave.iter().any(|chance| (chance ^ uniform) >> undrawn == 0);
        while undrawn > 56 || undrawn > 0 && uniforms.iter().any(|uniform| is_open(uniform, undrawn)) {
            let digits = !self.stream.word();
            undrawn -= 1;
            uniforms.iter_mut().enumerate().for_each(|(step, uniform)| *uniform |= (digits >> step & 1) << undrawn);
        }
        let mut state = usize::from(chain.class_of[0] != self.class);
        let step = |uniform: u64| {
            state ^= usize::from(uniform < leave[state]);
            state as u32
        };
        uniforms.map(step).into()
    }
}
