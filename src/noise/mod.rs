//! Noise that is drawn beside a model's finite chain: continuous noise, or the rows of a table.
//!
//! A simulation takes the draws themselves. Theory and exact moments take the field's mean over them, and their
//! `Scatter` around that mean.

pub mod continuous;
mod permutation;
pub mod rows;
mod scatter;

pub use continuous::Continuous;
pub use rows::{Order, RowSampling};
pub use scatter::{Channel, Scatter, SlopeScatter};

use crate::math::random::StreamPair;
use crate::math::vector::Lanes;
use continuous::Law;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Drawn {
    Continuous(Continuous),
    Rows(RowSampling),
}

impl Drawn {
    /// How many numbers one step draws. A row is drawn as its index.
    pub fn count(self) -> usize {
        match self {
            Self::Continuous(noise) => noise.count,
            Self::Rows(sampling) => sampling.batch,
        }
    }

    /// Nominal nanoseconds for one step of one run.
    pub fn step_time(self) -> f64 {
        let each = match self {
            Self::Continuous(noise) => noise.law.time(),
            Self::Rows(sampling) => sampling.order.time(),
        };
        each * self.count() as f64
    }

    /// How many numbers a run carries from one round's draws to the next.
    pub fn carried(self) -> usize {
        match self {
            Self::Continuous(noise) if !self.is_independent() => noise.count,
            _ => usize::from(self.passes() == Some(Order::Shuffled)),
        }
    }

    /// Those numbers before the first round, for a tile of runs: ξ₀, or the key to the shuffles.
    pub fn start(self, streams: &mut [StreamPair]) -> Vec<Lanes> {
        // Any random bits will do for a key.
        let law = if let Self::Continuous(noise) = self { noise.law } else { Law::Gaussian };
        let mut carried: Vec<Lanes> = bytemuck::zeroed_vec(self.carried());
        carried.iter_mut().for_each(|lanes| law.fill(streams, [lanes, &mut bytemuck::Zeroable::zeroed()]));
        carried
    }

    /// Draws for a tile of runs, for an even number of steps after step `before`. In `numbers`, each step has a place for
    /// the chain's state and then its draws.
    pub fn fill(self, streams: &mut [StreamPair], before: u64, carried: &mut [Lanes], numbers: &mut [Lanes]) {
        let per_step = 1 + self.count();
        let mut draws: Vec<&mut Lanes> = numbers.chunks_exact_mut(per_step).flat_map(|step| &mut step[1..]).collect();
        match self {
            Self::Continuous(noise) => noise.fill(streams, carried, &mut draws),
            Self::Rows(sampling) => sampling.fill(streams, before, carried, &mut draws),
        }
    }

    /// Whether the past says nothing about the next draws.
    pub fn is_independent(self) -> bool {
        match self {
            Self::Continuous(noise) => noise.correlation == 0.0,
            Self::Rows(sampling) => sampling.order == Order::Independent,
        }
    }

    /// The order of the rows, if each pass through a table takes every row once.
    pub fn passes(self) -> Option<Order> {
        match self {
            Self::Rows(sampling) if !self.is_independent() => Some(sampling.order),
            _ => None,
        }
    }

    /// The variance per step of a long sum of the noise, over the variance of one step's.
    pub fn long_run_gain(self) -> f64 {
        match self {
            Self::Continuous(Continuous { correlation, .. }) => (1.0 + correlation) / (1.0 - correlation),
            // The noise of a whole pass adds up to zero.
            Self::Rows(_) => f64::from(self.is_independent()),
        }
    }

    /// The share of what the draws remember that one step forgets, as 1 − |λ₂| is for a chain.
    pub fn spectral_gap(self) -> f64 {
        match self {
            Self::Continuous(noise) => 1.0 - noise.correlation.abs(),
            // The place in a pass is never forgotten.
            Self::Rows(_) => f64::from(self.is_independent()),
        }
    }
}
