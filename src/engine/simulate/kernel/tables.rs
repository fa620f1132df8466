//! Path tables, for a linear model of dimension at most 2 on a two-state chain.
//!
//! Each of the 2ᵏ paths over k steps composes to one affine map of the error and its sum. With those maps in a table,
//! every run takes k steps in one look-up. It is the same recursion, up to rounding.

use super::{Kernel, Noise, affine_columns};
use crate::engine::problem::Problem;
use crate::math::steps::ROUND;
use crate::unrolled;
use std::ops::Range;
use wide::f64x2;

/// The most blocks of steps that a run takes while its record is in registers.
const MOST_BLOCKS: usize = 6;
const ENTRIES: usize = 1024;

/// What some steps do to the error, and what they add to the sum. Each has two columns and a constant.
#[derive(Clone, Copy, Default)]
struct Map {
    error: [f64x2; 3],
    sum: [f64x2; 3],
}

/// A vector with each of its coordinates spread over both lanes.
#[inline(always)]
fn spread(vector: f64x2) -> [f64x2; 2] {
    let [x, y] = vector.to_array();
    [f64x2::splat(x), f64x2::splat(y)]
}

pub struct Tables {
    /// The columns of A and g, for each state.
    fields: [[f64x2; 3]; 2],
    /// How many blocks a round is cut into.
    blocks: usize,
    maps: Box<[Map; ENTRIES]>,
    scratch: Vec<Map>,
}

impl Tables {
    pub fn new(problem: &Problem, runs: usize) -> Self {
        let fields = [0, 1].map(|state| {
            let columns = affine_columns::<1>(problem, state);
            [columns[0][0], if problem.dim() == 2 { columns[1][0] } else { f64x2::ZERO }, columns[problem.dim()][0]]
        });
        // Longer blocks mean fewer look-ups but larger tables, which only many runs repay.
        let blocks = match runs {
            0..12 => 32,
            12..60 => 22,
            60..180 => 16,
            180..700 => 12,
            700..2500 => 10,
            _ => 8,
        };
        Self { fields, blocks, maps: Box::new([Map::default(); ENTRIES]), scratch: vec![Map::default(); 64] }
    }

    #[inline(always)]
    fn look_up<const BLOCKS: usize>(
        &self,
        records: &mut [f64x2],
        paths: &[u64],
        first: usize,
        lengths: [usize; MOST_BLOCKS],
    ) {
        let (mut offsets, mut shifts, masks) =
            ([0; MOST_BLOCKS], [0; MOST_BLOCKS], lengths.map(|length| (1 << length) - 1));
        for block in 1..BLOCKS {
            (offsets[block], shifts[block]) =
                (offsets[block - 1] + masks[block - 1] + 1, shifts[block - 1] + lengths[block - 1]);
        }
        for (record, path) in records.as_chunks_mut::<2>().0.iter_mut().zip(paths) {
            let ([mut error, mut sum], path) = (*record, (path >> first) as usize);
            unrolled!(block < BLOCKS => {
                let map = &self.maps[(offsets[block] + (path >> shifts[block] & masks[block])) % ENTRIES];
                let [x, y] = spread(error);
                sum += map.sum[0] * x + (map.sum[1] * y + map.sum[2]);
                error = map.error[0] * x + (map.error[1] * y + map.error[2]);
            });
            *record = [error, sum];
        }
    }
}

/// Fills `table` with the map of each path over the steps `alphas`, by composing the tables of their two halves.
fn build(fields: &[[f64x2; 3]; 2], alphas: &[f64], table: &mut [Map], scratch: &mut [Map]) {
    if let [alpha] = *alphas {
        for (map, field) in table.iter_mut().zip(fields) {
            let error = [
                field[0] * alpha + f64x2::from([1.0, 0.0]),
                field[1] * alpha + f64x2::from([0.0, 1.0]),
                field[2] * alpha,
            ];
            *map = Map { error, sum: error };
        }
        return;
    }
    let (early_steps, late_steps) = alphas.split_at(alphas.len() / 2);
    let (early, scratch) = scratch.split_at_mut(1 << early_steps.len());
    let (late, scratch) = scratch.split_at_mut(1 << late_steps.len());
    build(fields, early_steps, early, scratch);
    build(fields, late_steps, late, scratch);
    for (first, &Map { error, sum }) in early.iter().enumerate() {
        let columns = [spread(error[0]), spread(error[1]), spread(error[2])];
        for (then, map) in late.iter().zip(table[first..].iter_mut().step_by(early.len())) {
            unrolled!(k < 3 => {
                let [x, y] = columns[k];
                let (error, added) = (then.error[0] * x + then.error[1] * y, then.sum[0] * x + then.sum[1] * y + sum[k]);
                (map.error[k], map.sum[k]) = if k == 2 { (error + then.error[2], added + then.sum[2]) } else { (error, added) };
            });
        }
    }
}

impl Kernel for Tables {
    fn group(&self) -> usize {
        usize::MAX
    }

    fn step_time(&self) -> f64 {
        0.025 * self.blocks as f64
    }

    fn prepare(&mut self, _noise: &mut Noise) {}

    fn advance(&mut self, records: &mut [f64x2], noise: &Noise, alphas: &[f64; ROUND], span: Range<usize>) {
        let (mut step, mut blocks_left) = (span.start, (span.len() * self.blocks).div_ceil(ROUND));
        while blocks_left > 0 {
            let (first, mut lengths, mut blocks, mut filled) = (step, [0; MOST_BLOCKS], 0, 0);
            // A pass reads at most 32 bits of the paths, and its tables stay near the size of the fastest cache.
            while blocks_left > 0 && blocks < MOST_BLOCKS {
                let length = (span.end - step) / blocks_left;
                if step + length - first > 32 || blocks >= 2 && filled + (1 << length) > 260 {
                    break;
                }
                build(
                    &self.fields,
                    &alphas[step..step + length],
                    &mut self.maps[filled..][..1 << length],
                    &mut self.scratch,
                );
                lengths[blocks] = length;
                (step, filled, blocks, blocks_left) =
                    (step + length, filled + (1 << length), blocks + 1, blocks_left - 1);
            }
            match blocks {
                1 => self.look_up::<1>(records, &noise.paths, first, lengths),
                2 => self.look_up::<2>(records, &noise.paths, first, lengths),
                3 => self.look_up::<3>(records, &noise.paths, first, lengths),
                4 => self.look_up::<4>(records, &noise.paths, first, lengths),
                5 => self.look_up::<5>(records, &noise.paths, first, lengths),
                _ => self.look_up::<6>(records, &noise.paths, first, lengths),
            }
        }
    }
}
