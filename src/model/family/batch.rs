//! How a nonlinear model advances many runs at once: two runs to a vector, and a tile of vectors to a call.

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
    /// Takes a step for each α. The noise of a step is each run's state or, with feedback, its 32-bit draw.
    fn advance(&self, tile: &mut Tile, alphas: &[f64], noise: &[Lanes]);

    /// Nominal nanoseconds for one step of one run.
    fn step_time(&self) -> f64;
}

/// A hand-vectorised field, taking θ, the class and the noise.
pub struct Field<const D: usize, F>(pub F);

impl<const D: usize, F: Fn([f64x2; D], &mut f64x2, f64x2) -> [f64x2; D]> Batched for Field<D, F> {
    fn step_time(&self) -> f64 {
        1.5 + D as f64
    }

    fn advance(&self, tile: &mut Tile, alphas: &[f64], noise: &[Lanes]) {
        let (theta, sum) = (&mut tile.theta[..D], &mut tile.sum[..D]);
        for (&alpha, noise) in alphas.iter().zip(noise) {
            let alpha = f64x2::splat(alpha);
            for pair in 0..tile.pairs.min(PAIRS) {
                let mut now = [alpha; D];
                crate::unrolled!(i < D => now[i] = theta[i][pair]);
                let field = self.0(now, &mut tile.class[pair], noise[pair]);
                crate::unrolled!(i < D => {
                    theta[i][pair] = now[i] + alpha * field[i];
                    sum[i][pair] += theta[i][pair];
                });
            }
        }
    }
}
