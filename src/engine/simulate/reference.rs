//! The recursion (2) and the average (6), written plainly. Every kernel is tested against this.

use super::noise::{self, Source};
use crate::engine::{Setup, problem::Problem};
use crate::math::random::{Stream, pick};
use crate::math::steps::{ROUND, Steps, window};
use std::collections::VecDeque;

/// One run, one step at a time.
pub struct Run<'a> {
    problem: &'a Problem,
    steps: Steps,
    burn_in: u64,
    pub n: u64,
    pub theta: Vec<f64>,
    /// The class of Φₙ.
    pub class: usize,
    sum: Vec<f64>,
    trace: Vec<f64>,
    source: Source,
    stream: Stream,
    /// States, or draws that will pick them, taken from the stream but not yet used.
    waiting: VecDeque<u32>,
}

impl<'a> Run<'a> {
    pub fn new(problem: &'a Problem, setup: &Setup, steps: Steps, seed: u64, run: usize) -> Self {
        let (error, class, stream) = noise::start(problem, setup, seed, run);
        let theta: Vec<f64> = error.iter().zip(&problem.theta_star).map(|(error, star)| error + star).collect();
        let zero = vec![0.0; theta.len()];
        let sum = if setup.burn_in == 0 { theta.clone() } else { zero.clone() };
        let source = Source::new(problem);
        Self {
            problem,
            steps,
            burn_in: setup.burn_in,
            n: 0,
            theta,
            class,
            sum,
            trace: zero,
            source,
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
        if self.waiting.is_empty() {
            if let Source::Bits(sampler) = &self.source {
                let path = sampler.next(&mut (self.class as u32), &mut self.stream);
                self.waiting.extend((0..ROUND).map(|step| (path >> step & 1) as u32));
            } else {
                self.waiting.extend(self.stream.two_draws());
            }
        }
        let drawn = self.waiting.pop_front().unwrap_or_default();
        let state = match self.source {
            Source::Bits(_) => drawn as usize,
            Source::States(_) => pick(self.problem.mixing.chain.rows[self.class].iter().copied(), drawn),
            Source::Draws => pick(self.problem.model.chain(&self.theta).rows[self.class].iter().copied(), drawn),
        };
        self.class = self.problem.mixing.chain.class_of[state];
        state
    }
}
