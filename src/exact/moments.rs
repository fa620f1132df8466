//! The moments of the error e and of its running sum s, jointly with the chain's class, and one step of them.

use crate::math::dimension::{Dimension, Two};
use crate::math::{add_scaled, largest};
use crate::problem::linearized::{Linearized, State, add_row_and_column};
use serde::{Deserialize, Serialize};
use std::ops::Range;

/// E[e], E[eeᵀ], E[s], E[esᵀ] and E[ssᵀ]. Each depends only on itself and on earlier ones.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Block {
    Mean,
    Square,
    Sum,
    Cross,
    SumSquare,
}

use Block::*;

impl Block {
    /// Its place in a class's record. Matrices are stored by rows.
    #[inline(always)]
    pub fn span(self, d: usize) -> Range<usize> {
        let (start, size) = match self {
            Mean => (0, d),
            Square => (d, d * d),
            Sum => (d + d * d, d),
            Cross => (2 * d + d * d, d * d),
            SumSquare => (2 * d + 2 * d * d, d * d),
        };
        start..start + size
    }
}

#[inline(always)]
pub fn record_size(d: usize) -> usize {
    SumSquare.span(d).end
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Moments {
    /// A record for each class.
    #[serde(with = "crate::math::as_bytes")]
    pub records: Vec<f64>,
    /// A block's true value is its stored one times two to this power: they differ by thousands of decades.
    exponents: [f64; 5],
    /// For each coordinate, log₂ of the largest that it has been in `Sum`, and in the diagonal of `SumSquare`.
    peaks: [Vec<f64>; 2],
    /// Whether second moments are tracked.
    pub squares: bool,
    pub averaging: bool,
}

/// The factors that carry one block's units into another's. None exceeds 1.
#[derive(Clone, Copy)]
pub struct Couplings {
    mean_from_noise: f64,
    square_from_noise: f64,
    square_from_mean: f64,
    sum_from_mean: f64,
    cross_from_sum: f64,
    cross_from_square: f64,
    sum_square_from_cross: f64,
    sum_square_from_square: f64,
}

/// Cancelling more would leave fewer than about three digits.
const MOST_CANCELLED_BITS: f64 = 40.0;

/// A mean that decays for ever is followed down to this share of the error that the noise keeps up.
const MEAN_FLOOR: f64 = 1e-7;

/// Coordinates within this factor of the largest are judged as it is, and none is followed below this share of it.
const ALIKE: f64 = 4.0;
const FAINTEST: f64 = 1e-40;

/// The exponent of a block that is zero.
const NOTHING: f64 = -1e15;

impl Moments {
    pub fn new(linear: &Linearized, offset: &[f64], spread: f64, squares: bool) -> Self {
        let d = linear.dim;
        let mut record = offset.to_vec();
        // A twin recursion starts from the same point, so its start is fully correlated with the first's.
        let same = |i: usize, j: usize| i % linear.start_dim == j % linear.start_dim;
        record.extend(
            (0..d * d).map(|k| offset[k / d] * offset[k % d] + if same(k / d, k % d) { spread * spread } else { 0.0 }),
        );
        record.resize(record_size(d), 0.0);
        let records = linear
            .mixing
            .law
            .of_class
            .iter()
            .flat_map(|weight| record.iter().map(move |value| weight * value))
            .collect();
        let peaks = [vec![f64::NEG_INFINITY; d], vec![f64::NEG_INFINITY; d]];
        let mut moments = Self { records, exponents: [0.0; 5], peaks, squares, averaging: false };
        moments.rescale(linear);
        moments
    }

    pub fn blocks(&self) -> impl Iterator<Item = Block> + use<> {
        let tracked =
            [true, self.squares, self.averaging, self.squares && self.averaging, self.squares && self.averaging];
        [Mean, Square, Sum, Cross, SumSquare].into_iter().filter(move |&block| tracked[block as usize])
    }

    pub fn exponent(&self, block: Block) -> f64 {
        self.exponents[block as usize]
    }

    fn parts(&self, linear: &Linearized, block: Block) -> impl Iterator<Item = &[f64]> {
        let span = block.span(linear.dim);
        self.records.chunks(record_size(linear.dim)).map(move |record| &record[span.clone()])
    }

    /// A block summed over the classes, in its stored units.
    pub fn total(&self, linear: &Linearized, block: Block) -> Vec<f64> {
        let mut total = vec![0.0; block.span(linear.dim).len()];
        self.parts(linear, block).for_each(|part| add_scaled(&mut total, 1.0, part));
        total
    }

    fn size(&self, linear: &Linearized, block: Block) -> f64 {
        self.parts(linear, block).map(largest).fold(0.0, f64::max)
    }

    /// The largest that each coordinate is in any class: in a vector block, or on the diagonal of a matrix block.
    fn coordinate_sizes(&self, linear: &Linearized, block: Block) -> Vec<f64> {
        let stride = if matches!(block, Mean | Sum) { 1 } else { linear.dim + 1 };
        let mut sizes = vec![0.0; linear.dim];
        for part in self.parts(linear, block) {
            for (size, value) in sizes.iter_mut().zip(part.iter().step_by(stride)) {
                *size = largest(&[*size, *value]);
            }
        }
        sizes
    }

    /// What each coordinate's errors in a block are judged against, in the block's stored units: its own size, or what
    /// the others lend it. For a square, that is of its root. `summed` counts the terms of the sum.
    pub fn coordinate_scales(&self, linear: &Linearized, block: Block, summed: f64) -> Vec<f64> {
        let mut sizes = self.coordinate_sizes(linear, block);
        if matches!(block, Mean | Sum) {
            let terms = if block == Sum { summed } else { 1.0 };
            let floor = MEAN_FLOOR * terms * (-self.exponent(block)).min(0.0).exp2();
            sizes.iter_mut().zip(&linear.noise_reach).for_each(|(size, reach)| *size = size.max(floor * reach));
        } else {
            sizes.iter_mut().for_each(|size| *size = size.sqrt());
        }
        let most = largest(&sizes);
        linear.influence.spread(&sizes).iter().map(|size| (ALIKE * size).clamp(FAINTEST * most, most)).collect()
    }

    /// The same for each entry of a block. All are zero if the block is.
    pub fn scales(&self, linear: &Linearized, block: Block, summed: f64) -> Vec<f64> {
        let [rows, columns] = match block {
            Mean | Sum => return self.coordinate_scales(linear, block, summed),
            Cross => [Square, SumSquare],
            Square | SumSquare => [block, block],
        }
        .map(|block| self.coordinate_scales(linear, block, summed));
        let shape: Vec<f64> = rows.iter().flat_map(|row| columns.iter().map(move |column| row * column)).collect();
        let share = |(entry, shape): (&f64, &f64)| if *shape > 0.0 { entry.abs() / shape } else { 0.0 };
        let fullest = self.parts(linear, block).flat_map(|part| part.iter().zip(&shape).map(share)).fold(0.0, f64::max);
        shape.iter().map(|shape| shape * fullest).collect()
    }

    /// Whether a block of the sum has too few digits left to report. Steps that overshoot make the error huge with
    /// alternating signs, and a sum keeps the rounding of its largest terms after they have cancelled.
    pub fn is_lost(&self, linear: &Linearized, block: Block, summed: f64) -> bool {
        let (peaks, power) = match block {
            Sum => (&self.peaks[0], 1.0),
            SumSquare => (&self.peaks[1], 2.0),
            _ => return false,
        };
        let cancelled = |(peak, scale): (&f64, f64)| peak - self.exponent(block) - power * scale.log2();
        peaks
            .iter()
            .zip(self.coordinate_scales(linear, block, summed))
            .any(|pair| cancelled(pair) > MOST_CANCELLED_BITS)
    }

    fn note_peaks(&mut self, linear: &Linearized) {
        for (index, block) in [Sum, SumSquare].into_iter().enumerate() {
            let (sizes, exponent) = (self.coordinate_sizes(linear, block), self.exponent(block));
            self.peaks[index].iter_mut().zip(sizes).for_each(|(peak, size)| *peak = peak.max(exponent + size.log2()));
        }
    }

    /// Begins the sum with the current error.
    pub fn start_average(&mut self, linear: &Linearized) {
        let d = linear.dim;
        for (from, to) in [(Mean, Sum), (Square, Cross), (Square, SumSquare)] {
            self.records
                .chunks_mut(record_size(d))
                .for_each(|record| record.copy_within(from.span(d), to.span(d).start));
            self.exponents[to as usize] = self.exponent(from);
        }
        self.averaging = true;
        self.rescale(linear);
    }

    /// Brings each block's entries near 1, but keeps its exponent at least that of whatever feeds it.
    pub fn rescale(&mut self, linear: &Linearized) {
        if self.averaging {
            self.note_peaks(linear);
        }
        for block in self.blocks() {
            let noisy = |exponent: f64| if linear.noise_size > 0.0 { exponent } else { NOTHING };
            let fed = match block {
                Mean => noisy(0.0),
                Square => noisy(self.exponent(Mean)),
                Sum => self.exponent(Mean),
                Cross => self.exponent(Square).max(noisy(self.exponent(Sum))),
                SumSquare => self.exponent(Cross),
            };
            let old = self.exponent(block);
            let size = old + self.size(linear, block).log2().ceil();
            let new = size.max(fed);
            let factor = (old - new).min(1000.0).exp2();
            for record in self.records.chunks_mut(record_size(linear.dim)) {
                record[block.span(linear.dim)].iter_mut().for_each(|value| *value *= factor);
            }
            self.exponents[block as usize] = new;
        }
    }

    pub fn couplings(&self) -> Couplings {
        let factor = |from: f64, to: Block| (from - self.exponent(to)).min(0.0).exp2();
        let [mean, square, sum, cross, _] = self.exponents;
        Couplings {
            mean_from_noise: factor(0.0, Mean),
            square_from_noise: factor(0.0, Square),
            square_from_mean: factor(mean, Square),
            sum_from_mean: factor(mean, Sum),
            cross_from_sum: factor(sum, Cross),
            cross_from_square: factor(square, Cross),
            sum_square_from_cross: factor(cross, SumSquare),
            sum_square_from_square: factor(square, SumSquare),
        }
    }

    /// Takes a plain step for each α.
    pub fn step(&mut self, linear: &Linearized, alphas: &[f64]) {
        // Rescaling often enough that nothing can overflow in between.
        let doublings = 2.0 * (1.0 + alphas.first().unwrap_or(&0.0) * (linear.slope_size + linear.noise_size)).log2();
        for alphas in alphas.chunks(((600.0 / doublings) as usize).max(1)) {
            if linear.dim == 2 {
                self.step_unscaled(Two, linear, alphas)
            } else {
                self.step_unscaled(linear.dim, linear, alphas)
            }
            self.rescale(linear);
        }
    }

    #[inline(never)]
    fn step_unscaled<D: Dimension>(&mut self, dim: D, linear: &Linearized, alphas: &[f64]) {
        let d = dim.get();
        let (size, couplings) = (record_size(d), self.couplings());
        let (mut next, mut arrived, mut scratch) = (self.records.clone(), vec![0.0; size], vec![0.0; 2 * d * d]);
        for &alpha in alphas {
            next.chunks_exact_mut(size).for_each(|record| record.fill(0.0));
            for state in &linear.states {
                // On the stack, the small case's work stays in registers.
                let (mut small_record, mut small_scratch) = ([0.0; 16], [0.0; 8]);
                let (arrived, scratch) = if D::IS_TWO {
                    (&mut small_record[..], &mut small_scratch[..])
                } else {
                    (&mut arrived[..size], &mut scratch[..])
                };
                let out = &mut next[state.class * size..][..size];
                state.gather(dim, arrived, &self.records, size);
                dim.add(out, 1.0, arrived);
                let tracked = [true, self.squares, self.squares && self.averaging];
                crate::unrolled!(k < 3 => if tracked[k] {
                    let block = [Mean, Square, Cross][k];
                    own_change(dim, state, block, alpha, &arrived[block.span(d)], &mut out[block.span(d)], scratch);
                    noise_change(dim, state, block, alpha, &couplings, arrived, &mut out[block.span(d)], scratch);
                });
            }
            if self.averaging {
                for record in next.chunks_exact_mut(size) {
                    crate::unrolled!(k < 3 => {
                        let block = [Sum, Cross, SumSquare][k];
                        let (earlier, out) = record.split_at_mut(block.span(d).start);
                        new_term(dim, block, &couplings, earlier, out);
                    });
                }
            }
            std::mem::swap(&mut self.records, &mut next);
        }
    }
}

/// Adds the change that A makes to a block `x` that has arrived in `state`.
#[inline(always)]
pub fn own_change<D: Dimension>(
    dim: D,
    state: &State,
    block: Block,
    alpha: f64,
    x: &[f64],
    out: &mut [f64],
    scratch: &mut [f64],
) {
    let d = dim.get();
    match block {
        Mean => state.add_product(dim, out, alpha, x, 1),
        Cross => state.add_product(dim, out, alpha, x, d),
        Square => state.add_square_change(dim, alpha, x, out, scratch),
        Sum | SumSquare => {}
    }
}

/// Adds the change that g makes to a block, given the whole record that has `arrived` in `state`.
#[inline(always)]
#[expect(clippy::too_many_arguments, reason = "a kernel: bundling them would hide the constant dimension")]
pub fn noise_change<D: Dimension>(
    dim: D,
    state: &State,
    block: Block,
    alpha: f64,
    couplings: &Couplings,
    arrived: &[f64],
    out: &mut [f64],
    scratch: &mut [f64],
) {
    let d = dim.get();
    let g = &state.noise[..d];
    match block {
        Mean => dim.add(out, alpha * state.weight * couplings.mean_from_noise, g),
        // α(gwᵀ + wgᵀ), where w = (I + αA)m + αpg/2.
        Square => {
            let (w, mean) = (&mut scratch[..d], &arrived[Mean.span(d)]);
            w.fill(0.0);
            dim.add(w, couplings.square_from_mean, mean);
            state.add_product(dim, w, alpha * couplings.square_from_mean, mean, 1);
            dim.add(w, 0.5 * alpha * state.weight * couplings.square_from_noise, g);
            dim.each(
                #[inline(always)]
                |i| {
                    if D::IS_TWO {
                        crate::unrolled!(j < 2 => out[i * d + j] += alpha * (g[i] * w[j] + w[i] * g[j]));
                    } else if g[i] != 0.0 {
                        add_row_and_column(out, i, alpha * g[i], w);
                    }
                },
            );
        }
        Cross => dim.each(
            #[inline(always)]
            |i| {
                if D::IS_TWO || g[i] != 0.0 {
                    dim.add(&mut out[i * d..][..d], alpha * couplings.cross_from_sum * g[i], &arrived[Sum.span(d)])
                }
            },
        ),
        Sum | SumSquare => {}
    }
}

/// Adds what the new error contributes to a block of the sum, given the `earlier` blocks after the step.
#[inline(always)]
pub fn new_term(dim: impl Dimension, block: Block, couplings: &Couplings, earlier: &[f64], out: &mut [f64]) {
    let d = dim.get();
    match block {
        Sum => dim.add(&mut out[..d], couplings.sum_from_mean, &earlier[Mean.span(d)]),
        Cross => dim.add(&mut out[..d * d], couplings.cross_from_square, &earlier[Square.span(d)]),
        SumSquare => {
            let (out, cross) = (&mut out[..d * d], &earlier[Cross.span(d)]);
            dim.add(out, -couplings.sum_square_from_square, &earlier[Square.span(d)]);
            dim.each(
                #[inline(always)]
                |i| {
                    dim.each(
                        #[inline(always)]
                        |j| out[i * d + j] += couplings.sum_square_from_cross * (cross[i * d + j] + cross[j * d + i]),
                    );
                },
            );
        }
        Mean | Square => {}
    }
}
