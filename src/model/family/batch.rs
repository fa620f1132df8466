//! How a field is evaluated for many runs at once: two runs to a vector, and a tile of vectors to a call.

use crate::math::Matrix;
use crate::math::vector::{Lanes, PAIRS};

/// What a field reads and writes for a tile of runs. Each list has an entry for each coordinate.
pub struct Tile {
    /// How many vectors hold runs.
    pub pairs: usize,
    pub theta: Vec<Lanes>,
    /// f(θ, Φ), the result.
    pub field: Vec<Lanes>,
    /// ∂f(θ, Φ) by rows, which starts at zero. It is empty unless the rule needs it.
    pub slope: Vec<Lanes>,
    /// What the field carries from step to step: the class of a chain that depends on θ, or an eligibility trace.
    pub memory: Vec<Lanes>,
}

impl Tile {
    /// `pairs`, in a form that shows the compiler that a loop up to it needs no bounds checks.
    #[inline(always)]
    pub fn width(&self) -> usize {
        self.pairs.min(PAIRS)
    }
}

/// A field, ready to be evaluated over tiles.
pub trait TileField {
    /// How many numbers of `Tile::memory` each run has.
    fn memory(&self) -> usize {
        0
    }

    /// Fills in `Tile::field` and `Tile::slope` for one step. `noise` holds each run's state, and then its draws. Where
    /// the chain depends on θ a uniform number stands in for the state, and with it the field moves the class on.
    fn evaluate(&mut self, tile: &mut Tile, noise: &[Lanes]);

    /// Sets θ to NaN in the runs that have met something undefined which f does not show.
    fn mark_undefined(&self, _tile: &mut Tile) {}
}

/// A fast path: a field compiled together with the plain rule, in one loop.
pub trait Fused {
    /// Takes a step for each α. `sum` starts at zero. At each step it is multiplied by its fade, if there are any, and
    /// gains the new iterate.
    fn take_plain_steps(&self, tile: &mut Tile, sum: &mut [Lanes], alphas: &[f64], fades: &[f64], noise: &[Lanes]);
}

/// A model with a field of its own, as a simulation sees it.
pub trait Batched {
    fn tile_field(&self) -> Box<dyn TileField + '_>;

    /// The field for tiles that have a slope, if that takes another; or why there is no useful slope.
    fn sloped_field(&self) -> Result<Box<dyn TileField + '_>, String> {
        Ok(self.tile_field())
    }

    fn fused(&self) -> Option<&dyn Fused> {
        None
    }

    /// Nominal nanoseconds for one step of one run.
    fn step_time(&self) -> f64;
}

/// The same for a linear model.
pub trait DrawnLinear: Batched {
    /// A*.
    fn mean_slope(&self) -> Matrix;

    /// The θ that a tile holds as zero.
    fn tile_zero(&self) -> Vec<f64>;
}
