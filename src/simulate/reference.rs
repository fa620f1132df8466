//! The recursion (2), θₙ = θₙ₋₁ + αₙf(θₙ₋₁, Φₙ), and the weighted mean of its iterates, written plainly. Every kernel is
//! tested against this, and `paths` follows single runs with it.

use super::noise;
use crate::experiment::Setup;
use crate::math::add_scaled;
use crate::math::random::{ALWAYS_DRAWN, Stream, leaving_chances, pick};
use crate::math::steps::ROUND;
use crate::math::vector::{Lanes, both};
use crate::method::rule::{Steer, Steering, stepped};
use crate::method::{Average, Schedule};
use crate::problem::Problem;
use bytemuck::zeroed_vec;
use std::collections::VecDeque;

/// One run, one step at a time.
pub struct Run<'a> {
    problem: &'a Problem,
    schedule: Schedule,
    rule: Box<dyn Steer>,
    average: Average,
    pub n: u64,
    pub theta: Vec<f64>,
    /// The class of Φₙ.
    pub class: usize,
    /// θ₀ to θₙ, end to end.
    iterates: Vec<f64>,
    trace: Vec<f64>,
    /// Rules work on tiles, so this run is a tile's first.
    field: Vec<Lanes>,
    slope: Vec<Lanes>,
    rule_memory: Vec<Lanes>,
    stream: Stream,
    /// States, or draws that will pick them, taken from the stream but not yet used.
    waiting: VecDeque<u32>,
    /// What is drawn beside the chain in this round, and what that carries into the next.
    round_draws: Vec<Lanes>,
    carried: Vec<Lanes>,
}

impl<'a> Run<'a> {
    pub fn new(problem: &'a Problem, setup: &Setup, schedule: &Schedule, seed: u64, run: usize) -> Self {
        let noise::Start { error, class, mut stream } = noise::start(problem, setup, seed, run);
        let carried = problem.model.noise().map_or(Vec::new(), |drawn| stream.in_tile(|tile| drawn.start(tile)));
        let theta = problem.theta(&error);
        let dim = problem.dim();
        Self {
            problem,
            schedule: schedule.clone(),
            rule: setup.rule.start(dim, &|| problem.a_star()),
            average: setup.average.clone(),
            n: 0,
            iterates: theta.clone(),
            theta,
            class,
            trace: vec![0.0; dim],
            field: zeroed_vec(dim),
            slope: zeroed_vec(setup.rule.slope_entries(dim)),
            rule_memory: zeroed_vec(setup.rule.memory(dim)),
            stream,
            waiting: VecDeque::new(),
            round_draws: zeroed_vec(ROUND * problem.model.noise().map_or(0, |drawn| 1 + drawn.count())),
            carried,
        }
    }

    /// Takes the next step, and gives its Φₙ.
    pub fn step(&mut self) -> usize {
        if let Some(drawn) = self.problem.model.noise().filter(|_| self.n.is_multiple_of(ROUND as u64)) {
            self.stream.in_tile(|tile| drawn.fill(tile, self.n, &mut self.carried, &mut self.round_draws));
        }
        self.n += 1;
        let state = self.next_state();
        let alpha = self.schedule.at(self.n as f64);
        let draws = self.draws();
        let model = &self.problem.model;
        if !self.slope.is_empty() {
            let by_rows = model.sampled_slope(&self.theta, state, &draws, &self.trace).transpose();
            self.slope.iter_mut().zip(by_rows.as_slice()).for_each(|(lanes, &entry)| lanes[0] = both(entry));
        }
        let field = model.sampled_field(&self.theta, state, &draws, &mut self.trace);
        self.field.iter_mut().zip(field).for_each(|(lanes, f)| lanes[0] = both(f));
        let Self { n, field, slope, rule_memory: memory, .. } = self;
        let direction = self.rule.steer(Steering { n: *n, pairs: 1, field, slope, memory });
        for (theta, direction) in self.theta.iter_mut().zip(direction) {
            *theta = stepped(*theta, alpha, direction[0].as_array()[0]);
        }
        self.iterates.extend(&self.theta);
        state
    }

    /// What the last step drew beside the chain.
    pub fn draws(&self) -> Vec<f64> {
        let per_step = self.round_draws.len() / ROUND;
        let place = ((self.n - 1) % ROUND as u64) as usize;
        self.round_draws[place * per_step..][..per_step].iter().skip(1).map(|lanes| lanes[0].as_array()[0]).collect()
    }

    /// Σ wₖθₖ / Σ wₖ from the burn-in to n, once the burn-in is over.
    pub fn average(&self) -> Option<Vec<f64>> {
        let mut sum = vec![0.0; self.theta.len()];
        let mut total = 0.0;
        for (k, theta) in self.iterates.chunks(self.theta.len()).enumerate().skip(self.average.burn_in as usize) {
            let weight = self.average.log_ratio(k as f64, self.n as f64).exp();
            add_scaled(&mut sum, weight, theta);
            total += weight;
        }
        (self.n >= self.average.burn_in).then(|| sum.iter().map(|sum| sum / total).collect())
    }

    fn next_state(&mut self) -> usize {
        let chain = &self.problem.mixing.chain;
        let has_feedback = self.problem.model.has_feedback();
        if chain.states() == 1 && !has_feedback {
            return 0;
        }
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
        let leave = leaving_chances(chain);
        let mut uniforms = [0u64; ROUND];
        let mut undrawn = u64::BITS;
        let is_open = |uniform: &u64, undrawn: u32| leave.iter().any(|chance| (chance ^ uniform) >> undrawn == 0);
        let is_drawn_regardless = |undrawn: u32| ((u64::BITS - undrawn) as usize) < ALWAYS_DRAWN;
        while is_drawn_regardless(undrawn) || undrawn > 0 && uniforms.iter().any(|uniform| is_open(uniform, undrawn)) {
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
