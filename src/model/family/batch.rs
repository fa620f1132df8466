//! How a nonlinear model advances many runs at once: two runs to a vector, and a tile of vectors to a call.

use crate::math::vector::both;
use crate::unrolled;
use std::convert::identity;
use wide::f64x2;

/// The vectors in a tile.
pub const PAIRS: usize = 32;

/// One number for each run of a tile.
pub type Lanes = [f64x2; PAIRS];

pub struct Tile {
    /// How many vectors hold runs.
    pub pairs: usize,
    pub theta: Vec<Lanes>,
    /// The sum of the iterates reached.
    pub sum: Vec<Lanes>,
    /// The chain's class, for a model with feedback.
    pub class: Lanes,
}

pub trait Batched {
    /// Takes a step for each α. The noise of a step is each run's state or, with feedback, its draw as a share of 1.
    fn advance(&self, tile: &mut Tile, alphas: &[f64], noise: &[Lanes]);

    /// Nominal nanoseconds for one step of one run.
    fn step_time(&self) -> f64;
}

/// A hand-vectorised model, for two runs at a time.
///
/// What is slow in a step, such as a square root, goes in `slow_part`. The even and the odd vectors of a tile take
/// turns: while one half steps, the other works out its slow part, and neither waits for the other.
pub trait Vectorised<const D: usize> {
    /// Nominal nanoseconds for one step of one run.
    const TIME: f64 = 0.8 + D as f64;

    fn slow_part(&self, _theta: [f64x2; D], _class: f64x2) -> f64x2 {
        f64x2::ZERO
    }

    /// More slow work on those results, which runs faster as a loop of its own.
    fn finish_slow_parts(&self, _parts: &mut [f64x2]) {}

    /// f(θ, x), given the noise as in `Batched`. With feedback, it moves the class on.
    fn field(&self, theta: [f64x2; D], slow_part: f64x2, noise: f64x2, class: &mut f64x2) -> [f64x2; D];
}

/// Runs a `Vectorised` model over tiles.
pub struct Tiled<const D: usize, M>(pub M);

impl<const D: usize, M: Vectorised<D> + Copy> Batched for Tiled<D, M> {
    fn step_time(&self) -> f64 {
        M::TIME
    }

    #[expect(clippy::needless_range_loop, reason = "plain indices are known to be in bounds, and need no checks")]
    fn advance(&self, tile: &mut Tile, alphas: &[f64], noise: &[Lanes]) {
        let (model, half, mut slow_parts) = (self.0, tile.pairs.min(PAIRS).div_ceil(2), [[f64x2::ZERO; PAIRS / 2]; 2]);
        let (theta, sum) = (&mut tile.theta[..D], &mut tile.sum[..D]);
        let read = identity(
            #[inline(always)]
            |theta: &[Lanes], pair: usize| {
                let mut now = [f64x2::ZERO; D];
                unrolled!(i < D => now[i] = theta[i][pair]);
                now
            },
        );
        for k in 0..half {
            slow_parts[0][k] = model.slow_part(read(theta, 2 * k), tile.class[2 * k]);
        }
        for turn in 0..2 * alphas.len() {
            let (alpha, noise, side) = (both(alphas[turn / 2]), &noise[turn / 2], turn % 2);
            model.finish_slow_parts(&mut slow_parts[side][..half]);
            for k in 0..half.min(PAIRS / 2) {
                let (pair, waiting) = (2 * k + side, 2 * k + 1 - side);
                slow_parts[1 - side][k] = model.slow_part(read(theta, waiting), tile.class[waiting]);
                let now = read(theta, pair);
                let field = model.field(now, slow_parts[side][k], noise[pair], &mut tile.class[pair]);
                unrolled!(i < D => {
                    theta[i][pair] = now[i] + alpha * field[i];
                    sum[i][pair] += theta[i][pair];
                });
            }
        }
    }
}
