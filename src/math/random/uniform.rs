//! Uniform variates for two runs at once.

use super::DRAWS;
use crate::math::vector::{TWO_TO_52, held};
use bytemuck::cast;
use wide::{f64x2, u64x2};

/// Turns the 32 leading bits of each word into a number in (0, 1).
#[derive(Clone, Copy)]
pub struct Uniform {
    /// Bits that are set at the end of this number count in the units of a draw.
    base: f64x2,
    /// The same less half a unit.
    origin: f64x2,
}

impl Default for Uniform {
    fn default() -> Self {
        Self { base: held(TWO_TO_52 / DRAWS), origin: held((TWO_TO_52 - 0.5) / DRAWS) }
    }
}

impl Uniform {
    #[inline(always)]
    pub fn of(self, words: u64x2) -> f64x2 {
        (cast::<_, f64x2>(words >> 32u32) | self.base) - self.origin
    }
}
