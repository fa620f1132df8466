//! What each run draws from its stream: its start, and then its noise, a round at a time.

use crate::engine::{Setup, problem::Problem};
use crate::math::random::{BitSampler, Sampler, Stream, pick};
use crate::math::steps::ROUND;
use crate::model::family::batch::PAIRS;
use wide::u32x4;

/// The runs that a stepping kernel takes at once.
pub const GROUP: usize = 2 * PAIRS;

/// θ₀ − θ*, the class of a stationary Φ₀, and the stream from there on.
pub fn start(problem: &Problem, setup: &Setup, seed: u64, run: usize) -> (Vec<f64>, usize, Stream) {
    let mut stream = Stream::new(seed, run);
    let mut error = setup.offset(&problem.theta_star);
    error.iter_mut().for_each(|error| *error += setup.spread * stream.normal());
    let theta: Vec<f64> = error.iter().zip(&problem.theta_star).map(|(error, star)| error + star).collect();
    let class = pick(problem.mixing_at(&theta).law.of_class.iter().copied().enumerate(), stream.two_draws()[0]);
    (error, class, stream)
}

pub enum Source {
    /// A fixed chain with two states.
    Bits(BitSampler),
    /// Any other fixed chain.
    States(Sampler),
    /// A chain that depends on θ, which the kernel samples itself.
    Draws,
}

/// A round's noise for a group of runs.
#[derive(Default)]
pub struct Noise {
    /// From `Source::Bits`: each run's states, one in each bit.
    pub paths: Vec<u64>,
    /// For each step, each run's state or draw.
    pub steps: Vec<[u32; GROUP]>,
}

impl Noise {
    /// Fills `steps` from `paths`, for a kernel that does not read bits.
    pub fn unpack(&mut self) {
        self.steps.resize(ROUND, [0; GROUP]);
        for (four, paths) in self.paths.chunks(4).enumerate().take(GROUP / 4) {
            for (half, steps) in self.steps.chunks_mut(32).enumerate() {
                let mut bits = u32x4::from(std::array::from_fn::<_, 4, _>(|run| {
                    paths.get(run).map_or(0, |path| (path >> (32 * half)) as u32)
                }));
                for states in steps {
                    states.as_chunks_mut().0[four] = (bits & u32x4::splat(1)).to_array();
                    bits >>= 1;
                }
            }
        }
    }
}

impl Source {
    pub fn new(problem: &Problem) -> Self {
        match &problem.mixing.chain {
            _ if problem.model.has_feedback() => Self::Draws,
            chain if chain.states() == 2 => Self::Bits(BitSampler::new(chain)),
            chain => Self::States(Sampler::new(chain)),
        }
    }

    /// Nominal nanoseconds for one step of one run.
    pub fn step_time(&self) -> f64 {
        if matches!(self, Self::Bits(_)) { 0.25 } else { 2.0 }
    }

    pub fn draw(&self, streams: &mut [Stream], classes: &mut [u32], noise: &mut Noise) {
        if let Self::Bits(sampler) = self {
            noise.paths.resize(streams.len(), 0);
            for ((path, stream), class) in noise.paths.iter_mut().zip(streams).zip(classes) {
                *path = sampler.next(class, stream);
            }
            return;
        }
        noise.steps.resize(ROUND, [0; GROUP]);
        for (run, stream) in streams.iter_mut().enumerate().take(GROUP) {
            let mut generator = stream.clone();
            for [first, second] in noise.steps.as_chunks_mut().0 {
                [first[run], second[run]] = generator.two_draws();
            }
            *stream = generator;
        }
        if let Self::States(sampler) = self {
            for draws in &mut noise.steps {
                draws.iter_mut().zip(&mut *classes).for_each(|(draw, class)| *draw = sampler.next(class, *draw));
            }
        }
    }
}
