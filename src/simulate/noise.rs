//! What each run draws from its stream: its start, and then its noise, a round at a time.

use crate::experiment::Setup;
use crate::math::random::{BitSampler, DRAWS, Sampler, Stream, StreamPair, pick, two_draws};
use crate::math::steps::ROUND;
use crate::math::vector::{Lanes, PAIRS, TWO_TO_52, held};
use crate::noise::Drawn;
use crate::problem::Problem;
use bytemuck::{cast, cast_slice, cast_slice_mut, zeroed_vec};
use wide::{f64x2, u64x2};

/// The runs that a stepping kernel takes at once.
pub const GROUP: usize = 2 * PAIRS;

/// How a run begins.
pub struct Start {
    /// θ₀ − θ*.
    pub error: Vec<f64>,
    /// That of a stationary Φ₀.
    pub class: usize,
    pub stream: Stream,
}

pub fn start(problem: &Problem, setup: &Setup, seed: u64, run: usize) -> Start {
    let mut stream = Stream::new(seed, run);
    let mut error = setup.offset(&problem.theta_star);
    error.iter_mut().for_each(|error| *error += setup.spread * stream.normal());
    let law = &problem.mixing_at(&problem.theta(&error)).law;
    let class = pick(law.of_class.iter().copied().enumerate(), stream.two_draws()[0]);
    Start { error, class, stream }
}

enum ChainKind {
    /// A chain of one state, which takes nothing from the stream.
    Still,
    /// A fixed chain with two states.
    Bits(BitSampler),
    /// Any other fixed chain.
    States(Sampler),
    /// A chain that depends on θ, which the kernel samples itself.
    Draws,
}

/// A round's noise for a group of runs, in the forms that the kernels take it.
pub struct Noise {
    kind: ChainKind,
    pairs: usize,
    paths: Vec<u64x2>,
    /// For every two steps, each run's random word.
    words: Vec<[u64x2; PAIRS]>,
    states: Vec<[u32; GROUP]>,
    numbers: Vec<Lanes>,
    drawn: Option<Drawn>,
}

impl Noise {
    pub fn new(problem: &Problem) -> Self {
        let kind = match &problem.mixing.chain {
            _ if problem.model.has_feedback() => ChainKind::Draws,
            chain if chain.states() == 1 => ChainKind::Still,
            chain if chain.states() == 2 => ChainKind::Bits(BitSampler::new(chain)),
            chain => ChainKind::States(Sampler::new(chain)),
        };
        let words = zeroed_vec(ROUND / 2);
        let states = vec![[0; GROUP]; ROUND];
        let drawn = problem.model.noise();
        Self { kind, pairs: 0, paths: Vec::new(), words, states, numbers: Vec::new(), drawn }
    }

    /// Nominal nanoseconds for one step of one run.
    pub fn step_time(&self) -> f64 {
        let of_chain = if matches!(self.kind, ChainKind::Still | ChainKind::Bits(_)) { 0.15 } else { 1.5 };
        of_chain + self.drawn.map_or(0.0, Drawn::step_time)
    }

    /// How many numbers each run has at each step.
    fn per_step(&self) -> usize {
        1 + self.drawn.map_or(0, Drawn::count)
    }

    fn make_room(&mut self) {
        self.numbers.resize(ROUND * self.per_step(), [f64x2::ZERO; PAIRS]);
    }

    /// Draws what is beside the chain, for the round after step `before`. It comes first in each run's stream.
    pub fn draw_beside(&mut self, streams: &mut [StreamPair], carried: &mut [Lanes], before: u64) {
        let Some(drawn) = self.drawn else { return };
        self.make_room();
        drawn.fill(streams, before, carried, &mut self.numbers);
    }

    /// Draws the chain. Only one of two states may have more runs than a `GROUP`.
    pub fn draw(&mut self, streams: &mut [StreamPair], classes: &mut [u64x2]) {
        if let ChainKind::Still = self.kind {
            return;
        }
        self.pairs = streams.len();
        if let ChainKind::Bits(sampler) = &self.kind {
            self.paths.resize(self.pairs, u64x2::ZERO);
            return sampler.draw(streams, classes, &mut self.paths);
        }
        for (pair, streams) in streams.iter_mut().enumerate().take(PAIRS) {
            // A local copy stays in registers.
            let mut generator = *streams;
            for words in &mut self.words {
                words[pair] = generator.words();
            }
            *streams = generator;
        }
        if let ChainKind::States(sampler) = &self.kind {
            for (words, states) in self.words.iter().zip(self.states.as_chunks_mut().0) {
                sample_two_steps(sampler, cast_slice(words), cast_slice_mut(classes), states);
            }
        }
    }

    /// For a two-state chain, each run's states, one in each bit.
    pub fn paths(&self) -> &[u64] {
        cast_slice(&self.paths)
    }

    /// For a fixed chain, each run's state at each step.
    pub fn states(&mut self) -> &[[u32; GROUP]] {
        for (step, states) in self.states.iter_mut().enumerate() {
            for (state, path) in states.iter_mut().zip(cast_slice::<_, u64>(&self.paths)) {
                *state = (path >> step & 1) as u32;
            }
        }
        &self.states
    }

    /// For each step, each run's state or, where the chain depends on θ, its draw as a share of 1; and then whatever
    /// is drawn beside the chain.
    pub fn numbers(&mut self) -> &[Lanes] {
        self.make_room();
        let per_step = self.per_step();
        let pairs = self.pairs.min(PAIRS);
        let is_draws = matches!(self.kind, ChainKind::Draws);
        // Bits that are set at the end of 2⁵² count in ones, and at the end of 2⁵²/2³² in the units of a draw.
        let base = held(if is_draws { TWO_TO_52 / DRAWS } else { TWO_TO_52 });
        // Hidden for the same reason as in `held`.
        let mask = std::hint::black_box(u64x2::MAX >> if is_draws { 32u32 } else { 63 });
        for (step, numbers) in self.numbers.iter_mut().step_by(per_step).enumerate() {
            let (source, shift) = match self.kind {
                ChainKind::Still => break,
                ChainKind::Bits(_) => (&self.paths[..], step as u32),
                ChainKind::Draws => (&self.words[step / 2][..], 32 - 32 * (step as u32 % 2)),
                ChainKind::States(_) => {
                    for (out, &[a, b]) in numbers[..pairs].iter_mut().zip(self.states[step].as_chunks().0) {
                        *out = (cast::<_, f64x2>([a, 0, b, 0]) | base) - base;
                    }
                    continue;
                }
            };
            for (out, &bits) in numbers[..pairs].iter_mut().zip(source) {
                *out = (cast::<_, f64x2>(bits >> shift & mask) | base) - base;
            }
        }
        &self.numbers
    }
}

/// Never inlined, so that a browser gives its loop all the registers.
#[inline(never)]
fn sample_two_steps(sampler: &Sampler, words: &[u64], classes: &mut [u64], [first, second]: &mut [[u32; GROUP]; 2]) {
    for run in 0..classes.len().min(words.len()).min(GROUP) {
        let draws = two_draws(words[run]);
        let mut class = classes[run] as u32;
        (first[run], class) = sampler.next(class, draws[0]);
        (second[run], class) = sampler.next(class, draws[1]);
        classes[run] = class.into();
    }
}
