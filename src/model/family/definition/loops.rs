//! The loops that a compiled definition runs in. They work on slices of known length, which need no bounds checks.
//! They leave the slope to the definition's formulas.

use super::vectors::Compiled;
use crate::math::vector::{Lanes, PAIRS, both};
use crate::model::family::batch::{Batched, Fused, Tile, TileField};
use crate::unrolled;
use wide::f64x2;

#[derive(Clone, Copy)]
pub struct Looped<M, const D: usize>(pub M);

#[inline(always)]
fn read<const D: usize>(theta: &[Lanes], pair: usize) -> [f64x2; D] {
    let mut point = [f64x2::ZERO; D];
    unrolled!(i < D => point[i] = theta[i][pair]);
    point
}

impl<M: Compiled<D>, const D: usize> Batched for Looped<M, D> {
    fn tile_field(&self) -> Box<dyn TileField + '_> {
        Box::new(*self)
    }

    /// Only for a scalar field does fusing gain the 1.3 times that a fast path must.
    fn fused(&self) -> Option<&dyn Fused> {
        if const { D == 1 } { Some(self) } else { None }
    }

    fn step_time(&self) -> f64 {
        M::TIME
    }
}

impl<M: Compiled<D>, const D: usize> TileField for Looped<M, D> {
    fn memory(&self) -> usize {
        usize::from(M::HAS_FEEDBACK)
    }

    fn evaluate(&mut self, tile: &mut Tile, noise: &[Lanes]) {
        let noise = &noise[0];
        let model = &self.0;
        let width = tile.width();
        let theta = &tile.theta[..D];
        let out = &mut tile.field[..D];
        let classes = if M::HAS_FEEDBACK { &mut tile.memory[0] } else { &mut [f64x2::ZERO; PAIRS] };
        if M::IS_SLOW {
            // The slow parts wait in the place of f's first coordinate.
            for pair in 0..width {
                out[0][pair] = model.prepare(read(theta, pair), classes[pair]);
            }
            for slow_part in &mut out[0][..width] {
                *slow_part = model.finish(*slow_part);
            }
        }
        for pair in 0..width {
            let point = read(theta, pair);
            let slow_part = if M::IS_SLOW { out[0][pair] } else { model.finish(model.prepare(point, classes[pair])) };
            let field = model.field(point, slow_part, noise[pair], &mut classes[pair]);
            unrolled!(i < D => out[i][pair] = field[i]);
        }
    }
}

/// Never inlined, so that it takes no registers from the steps.
#[inline(never)]
fn scale(vectors: &mut [f64x2], factor: f64) {
    for two in vectors.as_chunks_mut::<2>().0 {
        unrolled!(k < 2 => two[k] *= both(factor));
    }
}

impl<M: Compiled<D>, const D: usize> Fused for Looped<M, D> {
    /// The even and the odd vectors take turns: while one half steps, the other works out its slow part, and neither
    /// waits for the other.
    fn take_plain_steps(&self, tile: &mut Tile, sum: &mut [Lanes], alphas: &[f64], fades: &[f64], noise: &[Lanes]) {
        let model = &self.0;
        let half = tile.width().div_ceil(2);
        let theta = &mut tile.theta[..D];
        let sum = &mut sum[..D];
        let classes = if M::HAS_FEEDBACK { &mut tile.memory[0] } else { &mut [f64x2::ZERO; PAIRS] };
        let mut slow_parts = [[f64x2::ZERO; PAIRS / 2]; 2];
        for k in 0..half {
            slow_parts[0][k] = model.finish(model.prepare(read(theta, 2 * k), classes[2 * k]));
        }
        for turn in 0..2 * alphas.len() {
            let side = turn % 2;
            let alpha = both(alphas[turn / 2]);
            let noise = &noise[turn / 2];
            // A pass of its own, so that equal weights cost nothing.
            if let Some(&fade) = fades.get(turn / 2).filter(|_| side == 0) {
                sum.iter_mut().for_each(|sum| scale(&mut sum[..2 * half], fade));
            }
            for k in 0..half.min(PAIRS / 2) {
                let waiting = 2 * k + 1 - side;
                slow_parts[1 - side][k] = model.finish(model.prepare(read(theta, waiting), classes[waiting]));
                let pair = 2 * k + side;
                let point = read(theta, pair);
                let field = model.field(point, slow_parts[side][k], noise[pair], &mut classes[pair]);
                unrolled!(i < D => {
                    theta[i][pair] = point[i] + alpha * field[i];
                    sum[i][pair] += theta[i][pair];
                });
            }
        }
    }
}
