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

/// A value in both lanes, hidden from the optimiser: browsers rebuild a vector constant at every turn of a loop, which
/// costs more than loading it.
pub fn held(value: f64) -> f64x2 {
    std::hint::black_box(f64x2::splat(value))
}

/// A hand-vectorised field. `field` takes θ, the class, the noise, and the pair's entry of what `ahead` worked out.
///
/// `ahead` sees the whole tile before each step. A long chain of dependent operations runs faster as its own loop.
pub struct Field<const D: usize, A, F> {
    pub ahead: A,
    pub field: F,
}

pub fn nothing_ahead(_tile: &Tile, _out: &mut [f64x2]) {}

impl<const D: usize, A: Fn(&Tile, &mut [f64x2]), F: Fn([f64x2; D], &mut f64x2, f64x2, f64x2) -> [f64x2; D]> Batched
    for Field<D, A, F>
{
    fn step_time(&self) -> f64 {
        1.5 + D as f64
    }

    fn advance(&self, tile: &mut Tile, alphas: &[f64], noise: &[Lanes]) {
        let (pairs, mut ahead) = (tile.pairs.min(PAIRS), [f64x2::ZERO; PAIRS]);
        for (&alpha, noise) in alphas.iter().zip(noise) {
            (self.ahead)(tile, &mut ahead[..pairs]);
            let (alpha, theta, sum) = (f64x2::splat(alpha), &mut tile.theta[..D], &mut tile.sum[..D]);
            for pair in 0..pairs {
                let mut now = [alpha; D];
                crate::unrolled!(i < D => now[i] = theta[i][pair]);
                let field = (self.field)(now, &mut tile.class[pair], noise[pair], ahead[pair]);
                crate::unrolled!(i < D => {
                    theta[i][pair] = now[i] + alpha * field[i];
                    sum[i][pair] += theta[i][pair];
                });
            }
        }
    }
}
