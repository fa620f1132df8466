//! Simulates a model from its tape, a tile of runs at a time.

use super::{Formulas, ROW_TOLERANCE};
use crate::formula::operation::Operand;
use crate::math::Rows;
use crate::math::vector::{both, held, in_fours};
use crate::model::family::batch::{Batched, Lanes, PAIRS, Tile};
use wide::f64x2;

impl Batched for Formulas {
    fn step_time(&self) -> f64 {
        let entries = if self.feedback { self.rows.iter().map(Vec::len).sum() } else { 0 };
        self.tape.time() + 0.6 * (self.field.len() + self.x[0].len() + entries) as f64
    }

    fn advance(&self, tile: &mut Tile, alphas: &[f64], noise: &[Lanes]) {
        let (dim, width) = (self.field.len(), tile.pairs.min(PAIRS));
        let mut registers = self.tape.registers(width);
        for (register, theta) in registers.chunks_mut(width).zip(&tile.theta) {
            register.copy_from_slice(&theta[..width]);
        }
        let by_state =
            |value: &dyn Fn(usize) -> f64| (0..self.x.len()).map(value).chain([f64::NAN]).collect::<Vec<f64>>();
        let columns: Rows = (0..self.x[0].len()).map(|j| by_state(&|state| self.x[state][j])).collect();
        let (classes, mut sampled) = (by_state(&|state| self.class_of[state] as f64), [f64x2::ZERO; PAIRS]);
        for (&alpha, noise) in alphas.iter().zip(noise) {
            self.tape.run(0..self.field_start, &mut registers, width);
            if self.feedback {
                for (class, row) in self.rows.iter().enumerate() {
                    sample(row, &registers, class, &tile.class, noise, &mut sampled[..width]);
                }
                if self.rows.len() == self.x.len() {
                    tile.class = sampled;
                } else {
                    gather(&mut tile.class[..width], &classes, &sampled);
                }
            }
            for (register, column) in registers[dim * width..].chunks_mut(width).zip(&columns) {
                gather(register, column, if self.feedback { &sampled } else { noise });
            }
            self.tape.run(self.field_start..self.tape.end(), &mut registers, width);
            let (thetas, rest) = registers.split_at_mut(dim * width);
            for ((theta, field), sum) in thetas.chunks_mut(width).zip(&self.field).zip(&mut tile.sum) {
                take_step(theta, sum, alpha, *field, &rest[(field.register - dim) * width..]);
            }
        }
        for (register, theta) in registers.chunks(width).zip(&mut tile.theta) {
            (0..width).for_each(|pair| theta[pair] = register[pair] | tile.class[pair].is_nan());
        }
    }
}

#[inline(never)]
fn take_step(theta: &mut [f64x2], sum: &mut Lanes, alpha: f64, field: Operand, source: &[f64x2]) {
    in_fours(
        theta,
        [source, source, source],
        #[inline(always)]
        |theta, [source, ..]| theta + field.of(source) * both(alpha),
    );
    in_fours(
        &mut sum[..theta.len()],
        [theta, theta, theta],
        #[inline(always)]
        |sum, [theta, ..]| sum + theta,
    );
}

/// Gives each run of `class` its next state, as `pick` would choose it from the row; or NaN, if the row is no
/// distribution.
#[inline(never)]
fn sample(
    row: &[(usize, Operand)],
    registers: &[f64x2],
    class: usize,
    classes: &Lanes,
    draws: &Lanes,
    states: &mut [f64x2],
) {
    let (width, class, state) = (states.len(), both(class as f64), |state: usize| both(state as f64));
    // The commonest row is p, 1 − p, which needs no adding up.
    if let [(first, chance), (second, rest)] = *row
        && chance.register == rest.register
        && chance.scale == -rest.scale
        && ((chance.of(f64x2::ZERO) + rest.of(f64x2::ZERO)).as_array()[0] - 1.0).abs() < 1e-15
    {
        let (source, half, reach) = (chance.source(registers, width), held(0.5), held(0.5 + ROW_TOLERANCE));
        return in_fours(
            states,
            [source, draws, classes],
            #[inline(always)]
            |earlier, [source, draw, own]| {
                let chance = chance.of(source);
                let picked = (draw.simd_ge(chance) & state(second - first)) + state(first);
                own.simd_eq(class).select(picked | !(chance - half).abs().simd_le(reach), earlier)
            },
        );
    }
    let [mut picked, mut total, mut least] = [[f64x2::ZERO; PAIRS]; 3];
    for &(next, chance) in row {
        let source = chance.source(registers, width);
        for pair in 0..width.min(PAIRS) {
            picked[pair] = picked[pair].fast_max(draws[pair].simd_ge(total[pair]) & state(next));
            total[pair] += chance.of(source[pair]);
            least[pair] = least[pair].fast_min(chance.of(source[pair]));
        }
    }
    let (one, tolerance) = (held(1.0), held(ROW_TOLERANCE));
    for pair in 0..width.min(PAIRS) {
        let is_valid = ((total[pair] - one).abs() - least[pair]).simd_le(tolerance);
        states[pair] = classes[pair].simd_eq(class).select(picked[pair] | !is_valid, states[pair]);
    }
}

/// Looks up each lane's state in `table`, whose last entry stands for a run that has no state.
#[inline(never)]
fn gather(out: &mut [f64x2], table: &[f64], states: &Lanes) {
    if let [zero, one, _] = *table {
        let unit = held(1.0);
        return in_fours(
            out,
            [states, states, states],
            #[inline(always)]
            |_, [state, ..]| (unit - state) * both(zero) + state * both(one),
        );
    }
    // Adding 2⁵² leaves a small whole number in the low bits, without a conversion for each lane.
    let (no_state, base) = (both((table.len() - 1) as f64), held(4_503_599_627_370_496.0));
    for (out, states) in out.iter_mut().zip(states) {
        let [a, _, b, _]: [u32; 4] = bytemuck::cast(states.simd_lt(no_state).select(*states, no_state) + base);
        *out = [table[a as usize], table[b as usize]].into();
    }
}
