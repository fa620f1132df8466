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

const LONGEST_BLOCK: usize = 8;

/// A 2×2 matrix and a constant. Holding the matrix by its two diagonals makes a product cost one shuffle, not two.
#[derive(Clone, Copy, Default)]
struct Affine {
    diagonal: f64x2,
    across: f64x2,
    constant: f64x2,
}

/// What some steps do to the error, and what they add to the sum.
#[derive(Clone, Copy, Default)]
struct Map {
    error: Affine,
    sum: Affine,
}

const NO_STEPS: Map = Map {
    error: Affine { diagonal: f64x2::ONE, across: f64x2::ZERO, constant: f64x2::ZERO },
    sum: Affine { diagonal: f64x2::ZERO, across: f64x2::ZERO, constant: f64x2::ZERO },
};

#[inline(always)]
fn swapped(vector: f64x2) -> f64x2 {
    let [x, y] = vector.to_array();
    [y, x].into()
}

impl Affine {
    #[inline(always)]
    fn apply(&self, vector: f64x2) -> f64x2 {
        (self.diagonal * vector + self.constant) + self.across * swapped(vector)
    }
}

impl Map {
    /// These steps, followed by one more.
    #[inline(always)]
    fn then(&self, step: &Affine) -> Self {
        let Self { error, sum } = self;
        let diagonal = step.diagonal * error.diagonal + step.across * swapped(error.across);
        let across = step.diagonal * error.across + step.across * swapped(error.diagonal);
        let constant = step.apply(error.constant);
        Self {
            error: Affine { diagonal, across, constant },
            sum: Affine {
                diagonal: sum.diagonal + diagonal,
                across: sum.across + across,
                constant: sum.constant + constant,
            },
        }
    }
}

/// The tables of two blocks of steps. A run takes both while its record is in registers; with more, the compilers in
/// browsers run out of registers.
#[repr(align(64))]
struct TablePair([Map; 2 << LONGEST_BLOCK]);

pub struct Tables {
    /// A and g, for each state.
    fields: [Affine; 2],
    /// How many pairs of blocks a round is cut into.
    passes: usize,
    tables: Box<TablePair>,
}

impl Tables {
    pub fn new(problem: &Problem, runs: usize) -> Self {
        let fields = [0, 1].map(|state| {
            let (mut columns, mut constant) = ([f64x2::ZERO; 2], [f64x2::ZERO]);
            affine_columns(problem, state, &mut columns, &mut constant);
            let [[a, c], [b, d]] = columns.map(f64x2::to_array);
            Affine { diagonal: [a, d].into(), across: [b, c].into(), constant: constant[0] }
        });
        // Longer blocks mean fewer look-ups but larger tables, which only many runs repay.
        let passes = match runs {
            0..16 => 16,
            16..64 => 11,
            64..100 => 8,
            100..190 => 7,
            190..520 => 6,
            520..2200 => 5,
            _ => 4,
        };
        Self { fields, passes, tables: Box::new(TablePair([NO_STEPS; 2 << LONGEST_BLOCK])) }
    }
}

/// Fills `table` with the map of each path over the steps `alphas`, doubling it at each step.
fn build([in_zero, in_one]: &[Affine; 2], alphas: &[f64], table: &mut [Map]) {
    table[0] = NO_STEPS;
    for (taken, &alpha) in alphas.iter().enumerate() {
        let step = |field: &Affine| Affine {
            diagonal: field.diagonal * alpha + 1.0,
            across: field.across * alpha,
            constant: field.constant * alpha,
        };
        let ((zeros, ones), to_zero, to_one) = (table.split_at_mut(1 << taken), step(in_zero), step(in_one));
        for (zero, one) in zeros.iter_mut().zip(ones) {
            let so_far = *zero;
            *one = so_far.then(&to_one);
            *zero = so_far.then(&to_zero);
        }
    }
}

type LookUp = fn(&TablePair, &mut [[f64x2; 2]], &[u64], usize);

/// Takes each run through two blocks of `K` steps, whose states are in its path from bit `first` on.
#[inline(never)]
fn look_up<const K: usize>(tables: &TablePair, records: &mut [[f64x2; 2]], paths: &[u64], first: usize) {
    for (record, path) in records.iter_mut().zip(paths) {
        let ([mut error, mut sum], path) = (*record, (path >> first) as usize);
        unrolled!(block < 2 => {
            let map = &tables.0[(block << K) + (path >> (block * K)) % (1 << K)];
            sum += map.sum.apply(error);
            error = map.error.apply(error);
        });
        *record = [error, sum];
    }
}

impl Kernel for Tables {
    fn group(&self) -> usize {
        usize::MAX
    }

    fn step_time(&self) -> f64 {
        0.08 * self.passes as f64
    }

    fn prepare(&mut self, _noise: &mut Noise) {}

    fn advance(&mut self, records: &mut [f64x2], noise: &Noise, alphas: &[f64; ROUND], span: Range<usize>) {
        const LOOK_UPS: [LookUp; LONGEST_BLOCK] = [
            look_up::<1>,
            look_up::<2>,
            look_up::<3>,
            look_up::<4>,
            look_up::<5>,
            look_up::<6>,
            look_up::<7>,
            look_up::<8>,
        ];
        let (mut first, mut passes) = (span.start, (span.len() * self.passes).div_ceil(ROUND));
        while first < span.end {
            let length = ((span.end - first) / (2 * passes.max(1))).max(1);
            let (early, late) = alphas[first..span.end.min(first + 2 * length)].split_at(length);
            // After an odd number of steps, the last block is empty.
            self.tables.0[3] = NO_STEPS;
            build(&self.fields, early, &mut self.tables.0);
            build(&self.fields, late, &mut self.tables.0[1 << length..]);
            LOOK_UPS[length - 1](&self.tables, records.as_chunks_mut().0, &noise.paths, first);
            (first, passes) = (first + 2 * length, passes.saturating_sub(1));
        }
    }
}
