//! Path tables, for a linear model of dimension at most 2 on a two-state chain.
//!
//! Each of the 2ᵏ paths over k steps composes to one affine map of the error and its sum. With those maps in a table,
//! every run takes k steps in one look-up. It is the same recursion, up to rounding.

use super::{Cohort, Kernel, Noise, affine_columns};
use crate::math::steps::ROUND;
use crate::math::vector::{both, held, swapped};
use crate::problem::Problem;
use crate::unrolled;
use bytemuck::{Pod, Zeroable, cast, cast_slice, pod_read_unaligned};
use std::cell::Cell;
use std::convert::identity;
use std::hint::black_box;
use std::ops::Range;
use wide::{f64x2, u16x8, u64x2};

/// A run takes this many blocks of steps while its record is in registers.
const BLOCKS: usize = 4;

/// A 2×2 matrix and a constant. Holding the matrix by its two diagonals makes a product cost one shuffle, not two.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Affine {
    diagonal: f64x2,
    across: f64x2,
    constant: f64x2,
}

/// What some steps do to the error, and what they add to the sum.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C, align(32))]
struct Map {
    error: Affine,
    sum: Affine,
}

const MAP_NUMBERS: usize = size_of::<Map>() / size_of::<f64>();

const NO_STEPS: Map = Map {
    error: Affine { diagonal: f64x2::ONE, across: f64x2::ZERO, constant: f64x2::ZERO },
    sum: Affine { diagonal: f64x2::ZERO, across: f64x2::ZERO, constant: f64x2::ZERO },
};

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

pub struct Tables {
    /// A and g, for each state.
    fields: [Affine; 2],
    /// How many passes of `BLOCKS` blocks a round is cut into.
    passes: usize,
    /// The tables of one pass, which each cohort fills in turn.
    maps: Vec<Map>,
    turns: Vec<u16x8>,
}

impl Tables {
    pub fn new(problem: &Problem, runs: usize) -> Self {
        let fields = [0, 1].map(|state| {
            let (mut columns, mut constant) = ([f64x2::ZERO; 2], [f64x2::ZERO]);
            affine_columns(problem, state, 0, &mut columns, &mut constant);
            let [[a, c], [b, d]] = columns.map(f64x2::to_array);
            Affine { diagonal: [a, d].into(), across: [b, c].into(), constant: constant[0] }
        });
        // Longer blocks mean fewer look-ups but larger tables, which only many runs repay.
        let passes = match runs {
            0..20 => 6,
            20..140 => 4,
            140..1000 => 3,
            _ => 2,
        };
        Self {
            fields,
            passes,
            maps: bytemuck::zeroed_vec(size_of::<Numbers>().div_ceil(size_of::<Map>())),
            turns: Vec::new(),
        }
    }
}

/// Fills `table` with the map of each path over the steps `alphas`. Storing takes the most time, so the table grows
/// by two steps at once.
#[inline(never)]
fn build(fields: &[Affine; 2], alphas: &[f64], table: &mut [Map]) {
    let table = Cell::from_mut(table).as_slice_of_cells();
    let one = held(1.0);
    let step = |alpha: f64, state: usize| {
        let (field, alpha) = (&fields[state], both(alpha));
        Affine {
            diagonal: field.diagonal * alpha + one,
            across: field.across * alpha,
            constant: field.constant * alpha,
        }
    };
    let (odd, twos) = alphas.as_rchunks::<2>();
    let mut filled = 1 + odd.len();
    match *odd {
        [alpha] => unrolled!(state < 2 => table[state].set(Map { error: step(alpha, state), sum: step(alpha, state) })),
        _ => table[0].set(NO_STEPS),
    }
    for &[first, second] in twos {
        let (to_zero, to_one) = (step(second, 0), step(second, 1));
        // The paths through state 0 replace the ones that they extend, so they come last.
        for state in (0..2).rev() {
            let (through, zeros, ones) = (step(first, state), &table[state * filled..], &table[(2 + state) * filled..]);
            for ((so_far, zero), one) in table[..filled].iter().zip(zeros).zip(ones) {
                let between = so_far.get().then(&through);
                zero.set(between.then(&to_zero));
                one.set(between.then(&to_one));
            }
        }
        filled *= 4;
    }
}

/// The tables as plain numbers: so many that no 16-bit place needs checking.
type Numbers = [f64; (1 << 16) + MAP_NUMBERS];

/// A turn of `look_up`: the place of the first block's map for one run, the second block's for the run before, and so on.
type Turn = [u16; BLOCKS];

/// Takes each run through its blocks. The look-ups of a turn belong to different runs, so none waits for another.
#[inline(never)]
fn look_up(numbers: &Numbers, turns: &[Turn], records: &mut [[f64x2; 2]]) {
    let take = identity(
        #[inline(always)]
        |place: u16, [error, sum]: [f64x2; 2]| {
            let map: Map = pod_read_unaligned(cast_slice(&numbers[place.into()..][..MAP_NUMBERS]));
            [map.error.apply(error), sum + map.sum.apply(error)]
        },
    );
    let nothing = [f64x2::ZERO, f64x2::ZERO];
    let [mut after_one, mut after_two, mut after_three] = [nothing, nothing, nothing];
    let mut turn = identity(
        #[inline(always)]
        |places: &Turn, entering: &Cell<[f64x2; 2]>, leaving: &Cell<[f64x2; 2]>| {
            leaving.set(take(places[3], after_three));
            after_three = take(places[2], after_two);
            after_two = take(places[1], after_one);
            after_one = take(places[0], entering.get());
        },
    );
    let (records, spare) = (Cell::from_mut(records).as_slice_of_cells(), Cell::new(nothing));
    let (filling, rest) = turns[..records.len() + BLOCKS - 1].split_at(BLOCKS - 1);
    let (full, draining) = rest.split_at(records.len().saturating_sub(BLOCKS - 1));
    for (run, places) in filling.iter().enumerate() {
        turn(places, records.get(run).unwrap_or(&records[0]), &spare);
    }
    for ((places, entering), leaving) in full.iter().zip(&records[records.len() - full.len()..]).zip(records) {
        turn(places, entering, leaving);
    }
    for (places, leaving) in draining.iter().zip(&records[full.len()..]) {
        turn(places, leaving, leaving);
    }
}

/// Works out the turns of a pass, two at a time. `paths` has `BLOCKS − 1` spare entries before the first run's.
#[inline(never)]
fn aim(turns: &mut [u16x8], paths: &[u64], blocks: &[Block; BLOCKS]) {
    let (mut masks, mut starts, mut firsts) = (0u64, 0, [0; BLOCKS]);
    for (b, Block { steps, table }) in blocks.iter().enumerate() {
        (masks, starts) = (masks | ((1 << steps.len()) - 1) << (16 * b), starts | (*table as u64) << (16 * b));
        firsts[b] = steps.start as u32;
    }
    let (masks, starts): (u16x8, u16x8) = (cast([masks, masks]), cast([starts, starts]));
    let size = black_box(const { u16x8::splat(MAP_NUMBERS as u16) });
    for (two, paths) in turns.iter_mut().zip(paths.array_windows::<{ BLOCKS + 1 }>().step_by(2)) {
        let mut bits = u64x2::ZERO;
        unrolled!(b < BLOCKS => {
            let pair: u64x2 = pod_read_unaligned(cast_slice(&paths[BLOCKS - 1 - b..][..2]));
            bits = bits >> 16u32 | (pair >> firsts[b]) << 48u32;
        });
        *two = ((cast::<_, u16x8>(bits) & masks) + starts) * size;
    }
}

/// Some steps of a round, and the index of the first map of their table.
struct Block {
    steps: Range<usize>,
    table: usize,
}

impl Kernel for Tables {
    fn group(&self) -> usize {
        usize::MAX
    }

    fn step_time(&self) -> f64 {
        0.1 * self.passes as f64
    }

    fn advance(&mut self, cohorts: &mut [Cohort], noise: &mut Noise, span: Range<usize>) {
        let paths = [&[0; BLOCKS - 1], noise.paths(), &[0; BLOCKS]].concat();
        let (passes, width) = ((span.len() * self.passes).div_ceil(ROUND), (paths.len() - BLOCKS) / 2 + 1);
        let edge = |block: usize| span.start + block * span.len() / (passes * BLOCKS);
        let pass = |pass: usize| {
            let mut free = 0;
            std::array::from_fn(|block| {
                let (steps, table) = (edge(pass * BLOCKS + block)..edge(pass * BLOCKS + block + 1), free);
                free += 1 << steps.len();
                Block { steps, table }
            })
        };
        let passes: Vec<[Block; BLOCKS]> = (0..passes).map(pass).collect();
        self.turns.resize(passes.len() * width, u16x8::ZERO);
        self.turns.chunks_mut(width).zip(&passes).for_each(|(turns, blocks)| aim(turns, &paths, blocks));
        for cohort in cohorts {
            for (turns, blocks) in self.turns.chunks(width).zip(&passes) {
                for Block { steps, table } in blocks {
                    build(&self.fields, &cohort.alphas[steps.clone()], &mut self.maps[*table..]);
                }
                if let Some(numbers) = cast_slice(&self.maps).first_chunk() {
                    look_up(numbers, cast_slice(turns), cohort.records.as_chunks_mut().0);
                }
            }
        }
    }
}
