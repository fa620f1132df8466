//! Path tables, for a linear model of dimension at most 2 on a two-state chain.
//!
//! Each of the 2ᵏ paths over k steps composes to one affine map of the error and its sum. With those maps in a table,
//! every run takes k steps in one look-up. It is the same recursion, up to rounding.
//!
//! The steps of one table are a leg, and a segment is cut into passes of four legs. The three hot loops are functions that
//! are never inlined, so that a browser gives each all the registers.

use super::{Gain, affine_columns, fade_sums, records};
use crate::math::steps::ROUND;
use crate::math::vector::{both, held, swapped};
use crate::problem::Problem;
use crate::simulate::kernel::{Cohort, Kernel, Layout};
use crate::simulate::noise::Noise;
use crate::simulate::segment::Segment;
use crate::unrolled;
use bytemuck::{Pod, Zeroable, cast, cast_slice, pod_read_unaligned};
use std::cell::Cell;
use std::convert::identity;
use std::hint::black_box;
use std::ops::Range;
use wide::{f64x2, u16x8, u64x2};

/// A run takes this many legs while its record is in registers.
const LEGS: usize = 4;

/// A 2×2 matrix and a constant. Holding the matrix by its two diagonals makes a product cost one shuffle, not two.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct PlaneMap {
    diagonal: f64x2,
    across: f64x2,
    constant: f64x2,
}

/// What some steps do to the error, and what they add to the sum.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C, align(32))]
struct PathMap {
    error: PlaneMap,
    sum: PlaneMap,
}

const MAP_NUMBERS: usize = size_of::<PathMap>() / size_of::<f64>();

const NO_STEPS: PathMap = PathMap {
    error: PlaneMap { diagonal: f64x2::ONE, across: f64x2::ZERO, constant: f64x2::ZERO },
    sum: PlaneMap { diagonal: f64x2::ZERO, across: f64x2::ZERO, constant: f64x2::ZERO },
};

impl PlaneMap {
    #[inline(always)]
    fn apply(&self, vector: f64x2) -> f64x2 {
        (self.diagonal * vector + self.constant) + self.across * swapped(vector)
    }

    #[inline(always)]
    fn times(&self, factor: f64x2) -> Self {
        Self { diagonal: self.diagonal * factor, across: self.across * factor, constant: self.constant * factor }
    }
}

impl PathMap {
    /// These steps, followed by one more whose iterate has the given weight.
    #[inline(always)]
    fn then<const WEIGHTED: bool>(&self, step: &PlaneMap, weight: f64x2) -> Self {
        let error = PlaneMap {
            diagonal: step.diagonal * self.error.diagonal + step.across * swapped(self.error.across),
            across: step.diagonal * self.error.across + step.across * swapped(self.error.diagonal),
            constant: step.apply(self.error.constant),
        };
        let added = if WEIGHTED { error.times(weight) } else { error };
        let sum = PlaneMap {
            diagonal: self.sum.diagonal + added.diagonal,
            across: self.sum.across + added.across,
            constant: self.sum.constant + added.constant,
        };
        Self { error, sum }
    }
}

pub struct Tables {
    /// A and g, for each state.
    fields: [PlaneMap; 2],
    /// How many passes of `LEGS` legs a round is cut into.
    passes: usize,
    /// The tables of one pass, which each cohort fills in turn.
    maps: Vec<PathMap>,
    turns: Vec<u16x8>,
}

impl Tables {
    pub fn new(problem: &Problem, gain: Gain, runs: usize) -> Self {
        let fields = [0, 1].map(|state| {
            let mut columns = [f64x2::ZERO; 2];
            let mut constant = [f64x2::ZERO];
            affine_columns(problem, gain, state, 0, &mut columns, &mut constant);
            let [[a, c], [b, d]] = columns.map(f64x2::to_array);
            PlaneMap { diagonal: [a, d].into(), across: [b, c].into(), constant: constant[0] }
        });
        // Longer legs mean fewer look-ups but larger tables, which only many runs repay.
        let passes = match runs {
            0..20 => 6,
            20..140 => 4,
            140..1000 => 3,
            _ => 2,
        };
        Self {
            fields,
            passes,
            maps: bytemuck::zeroed_vec(size_of::<Numbers>().div_ceil(size_of::<PathMap>())),
            turns: Vec::new(),
        }
    }
}

/// Fills `table` with the map of each path over some steps, given their sizes and their iterates' weights. Storing
/// takes the most time, so the table grows by two steps at once.
#[inline(never)]
fn build<const WEIGHTED: bool>(fields: &[PlaneMap; 2], alphas: &[f64], weights: &[f64], table: &mut [PathMap]) {
    // Cells let one part of the table be read while others are written.
    let table = Cell::from_mut(table).as_slice_of_cells();
    let one = held(1.0);
    let step = |alpha: f64, state: usize| {
        let change = fields[state].times(both(alpha));
        PlaneMap { diagonal: change.diagonal + one, ..change }
    };
    let (odd, twos) = alphas.as_rchunks::<2>();
    let mut filled = 1 + odd.len();
    match *odd {
        [alpha] => unrolled!(state < 2 => {
            let error = step(alpha, state);
            table[state].set(PathMap { error, sum: if WEIGHTED { error.times(both(weights[0])) } else { error } });
        }),
        _ => table[0].set(NO_STEPS),
    }
    for (&[first, second], &[first_weight, second_weight]) in twos.iter().zip(weights[..alphas.len()].as_rchunks().1) {
        let to_zero = step(second, 0);
        let to_one = step(second, 1);
        // The paths through state 0 replace the ones that they extend, so they come last.
        for state in (0..2).rev() {
            let through = step(first, state);
            let zeros = &table[state * filled..];
            let ones = &table[(2 + state) * filled..];
            for ((so_far, zero), one) in table[..filled].iter().zip(zeros).zip(ones) {
                let between = so_far.get().then::<WEIGHTED>(&through, both(first_weight));
                zero.set(between.then::<WEIGHTED>(&to_zero, both(second_weight)));
                one.set(between.then::<WEIGHTED>(&to_one, both(second_weight)));
            }
        }
        filled *= 4;
    }
}

/// The tables as plain numbers: so many that no 16-bit place needs checking.
type Numbers = [f64; (1 << 16) + MAP_NUMBERS];

/// A turn of `look_up`: the place of the first leg's map for one run, the second leg's for the run before, and so on.
type Turn = [u16; LEGS];

/// Takes each run through its legs. The look-ups of a turn belong to different runs, so none waits for another.
#[inline(never)]
fn look_up(numbers: &Numbers, turns: &[Turn], records: &mut [[f64x2; 2]]) {
    // Only a closure that is an argument may have an attribute, hence `identity`.
    let take = identity(
        #[inline(always)]
        |place: u16, [error, sum]: [f64x2; 2]| {
            let map: PathMap = pod_read_unaligned(cast_slice(&numbers[place.into()..][..MAP_NUMBERS]));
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
    let records = Cell::from_mut(records).as_slice_of_cells();
    // Until the first run has taken all its legs, what leaves is no run.
    let spare = Cell::new(nothing);
    let (filling, rest) = turns[..records.len() + LEGS - 1].split_at(LEGS - 1);
    let (full, draining) = rest.split_at(records.len().saturating_sub(LEGS - 1));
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

/// Works out the turns of a pass, two at a time. `paths` has `LEGS − 1` spare entries before the first run's.
#[inline(never)]
fn aim(turns: &mut [u16x8], paths: &[u64], legs: &[Leg; LEGS]) {
    // In the 16 bits of each leg: a mask as wide as its steps, and the start of its table.
    let mut masks = 0u64;
    let mut starts = 0u64;
    let mut firsts = [0; LEGS];
    for (leg, Leg { steps, table }) in legs.iter().enumerate() {
        masks |= ((1 << steps.len()) - 1) << (16 * leg);
        starts |= (*table as u64) << (16 * leg);
        firsts[leg] = steps.start as u32;
    }
    let masks: u16x8 = cast([masks, masks]);
    let starts: u16x8 = cast([starts, starts]);
    // Hidden for the same reason as in `held`.
    let size = black_box(const { u16x8::splat(MAP_NUMBERS as u16) });
    for (two, paths) in turns.iter_mut().zip(paths.array_windows::<{ LEGS + 1 }>().step_by(2)) {
        let mut bits = u64x2::ZERO;
        unrolled!(leg < LEGS => {
            let pair: u64x2 = pod_read_unaligned(cast_slice(&paths[LEGS - 1 - leg..][..2]));
            bits = bits >> 16u32 | (pair >> firsts[leg]) << 48u32;
        });
        *two = ((cast::<_, u16x8>(bits) & masks) + starts) * size;
    }
}

/// Some steps of a round, and the index of the first map of their table.
struct Leg {
    steps: Range<usize>,
    table: usize,
}

/// Cuts some steps into `passes` passes, as evenly as possible.
fn cut(steps: Range<usize>, passes: usize) -> Vec<[Leg; LEGS]> {
    let edge = |leg: usize| steps.start + leg * steps.len() / (passes * LEGS);
    let pass = |pass: usize| {
        let mut free = 0;
        std::array::from_fn(|index| {
            let leg = Leg { steps: edge(pass * LEGS + index)..edge(pass * LEGS + index + 1), table: free };
            free += 1 << leg.steps.len();
            leg
        })
    };
    (0..passes).map(pass).collect()
}

impl Kernel for Tables {
    fn layout(&self) -> Layout {
        Layout::new(2, 0)
    }

    fn group(&self) -> usize {
        usize::MAX
    }

    fn step_time(&self) -> f64 {
        0.1 * self.passes as f64
    }

    fn advance(&mut self, cohorts: &mut [Cohort], noise: &mut Noise, segment: &Segment) {
        let paths = [&[0; LEGS - 1], noise.paths(), &[0; LEGS]].concat();
        let passes = cut(segment.steps.clone(), (segment.steps.len() * self.passes).div_ceil(ROUND));
        let vectors_per_pass = (paths.len() - LEGS) / 2 + 1;
        self.turns.resize(passes.len() * vectors_per_pass, u16x8::ZERO);
        self.turns.chunks_mut(vectors_per_pass).zip(&passes).for_each(|(turns, legs)| aim(turns, &paths, legs));
        let build = if segment.is_uniform { build::<false> } else { build::<true> };
        for cohort in cohorts {
            if !segment.is_uniform {
                fade_sums(records::<1, 1, 2>(cohort.records), segment.carry);
            }
            for (turns, legs) in self.turns.chunks(vectors_per_pass).zip(&passes) {
                for Leg { steps, table } in legs {
                    let weights = &segment.weights[steps.clone()];
                    build(&self.fields, &cohort.alphas[steps.clone()], weights, &mut self.maps[*table..]);
                }
                if let Some(numbers) = cast_slice(&self.maps).first_chunk() {
                    look_up(numbers, cast_slice(turns), cohort.records.as_chunks_mut().0);
                }
            }
        }
    }
}
