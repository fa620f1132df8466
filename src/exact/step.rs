//! One step of the moments, in the pieces that plain stepping and leaping share.
//!
//! On entering a state, z′ = z + α(Az + g), and then s′ = rs + z′, where r is the share of the sum that the average
//! keeps. Here α, A and g are those of a [`StepMap`], so they take in B and h.
//!
//! The pieces are inlined by force, so that each is compiled for a known moment and, in dimension 2, without loops.

use super::layout::{Moment, Moment::*, record_size};
use super::lift::{Lift, StepMap};
use super::moments::{Couplings, Moments};
use crate::math::dimension::{Dimension, Two};
use crate::math::largest;
use crate::problem::linearized::{ChainState, add_row_and_column};

/// The moments are rescaled before they can have doubled this often, which leaves room below 2¹⁰²⁴ for their sums.
const MOST_DOUBLINGS: f64 = 600.0;

impl Moments {
    /// Takes a plain step for each α. `log_ratios` has ln r for each of them, or is empty if the sum keeps everything.
    pub fn step(&mut self, lift: &Lift, alphas: &[f64], log_ratios: &[f64]) {
        let doublings_per_step = 2.0 * lift.most_growth(largest(alphas)).log2();
        let safe_steps = ((MOST_DOUBLINGS / doublings_per_step) as usize).max(1);
        let mut log_ratios = log_ratios.chunks(safe_steps);
        for alphas in alphas.chunks(safe_steps) {
            let log_ratios = log_ratios.next().unwrap_or_default();
            match self.layout.dim {
                2 => self.step_without_rescaling(Two, lift, alphas, log_ratios),
                dim => self.step_without_rescaling(dim, lift, alphas, log_ratios),
            }
            if !log_ratios.is_empty() {
                self.fade_peaks(log_ratios.iter().sum());
            }
            self.rescale(lift);
        }
    }

    /// Kept out of line, so that each dimension's loop has the registers to itself.
    #[inline(never)]
    fn step_without_rescaling<D: Dimension>(&mut self, dim: D, lift: &Lift, alphas: &[f64], log_ratios: &[f64]) {
        let d = dim.get();
        let layout = self.layout;
        let couplings = self.couplings();
        let size = record_size(d);
        // In dimension 2 a length that the compiler knows saves more than skipping the unused moments would.
        let used = if D::IS_TWO { size } else { layout.used_size() };
        let (stored, sum_square) = self.values.split_at_mut(layout.classes * size);
        let mut spare = stored.to_vec();
        let mut records = &mut *stored;
        let mut next = &mut spare[..];
        let mut room = if D::IS_TWO { Vec::new() } else { vec![0.0; size + 2 * d * d] };
        let mut map = StepMap::new(lift, 0.0);
        for (index, &alpha) in alphas.iter().enumerate() {
            map.set_step(alpha);
            if let Some(log_ratio) = log_ratios.get(index) {
                fade(d, log_ratio.exp(), records, sum_square);
            }
            for record in next.chunks_exact_mut(size) {
                record[..used].fill(0.0);
            }
            let factor = map.factor;
            for state in map.states.iter() {
                // On the stack, the small case's work stays in registers.
                let mut small_record = [0.0; record_size(2)];
                let mut small_scratch = [0.0; 8];
                let (arrived, scratch) =
                    if D::IS_TWO { (&mut small_record[..], &mut small_scratch[..]) } else { room.split_at_mut(used) };
                let out = &mut next[state.class * size..][..used];
                state.gather(dim, arrived, records, size);
                dim.add(out, 1.0, arrived);
                let entering = Entering { dim, state, alpha: factor };
                crate::unrolled!(k < 3 => {
                    let moment = [Mean, Square, Cross][k];
                    if layout.tracks(moment) {
                        let out = &mut out[moment.span(d)];
                        entering.add_own_change(moment, &arrived[moment.span(d)], out, scratch);
                        entering.add_noise_change(moment, &couplings, arrived, out, scratch);
                    }
                });
            }
            if layout.averaging {
                for record in next.chunks_exact_mut(size) {
                    crate::unrolled!(k < 2 => {
                        let moment = [Sum, Cross][k];
                        if layout.tracks(moment) {
                            let (earlier, out) = record.split_at_mut(moment.span(d).start);
                            add_new_term(dim, moment, &couplings, earlier, out);
                        }
                    });
                    if layout.squares {
                        add_new_term(dim, SumSquare, &couplings, record, sum_square);
                    }
                }
            }
            std::mem::swap(&mut records, &mut next);
        }
        symmetrize(d, sum_square);
        if alphas.len() % 2 == 1 {
            stored.copy_from_slice(&spare);
        }
    }
}

/// Replaces a matrix by its symmetric part.
pub fn symmetrize(d: usize, matrix: &mut [f64]) {
    for i in 0..d {
        for j in 0..i {
            let mean = (matrix[i * d + j] + matrix[j * d + i]) / 2.0;
            matrix[i * d + j] = mean;
            matrix[j * d + i] = mean;
        }
    }
}

/// Multiplies s by `kept`.
#[inline(always)]
fn fade(d: usize, kept: f64, records: &mut [f64], sum_square: &mut [f64]) {
    for record in records.chunks_exact_mut(record_size(d)) {
        record[Sum.span(d)].iter_mut().for_each(|value| *value *= kept);
        record[Cross.span(d)].iter_mut().for_each(|value| *value *= kept);
    }
    sum_square.iter_mut().for_each(|value| *value *= kept * kept);
}

/// The step on entering one state of the chain.
#[derive(Clone, Copy)]
pub struct Entering<'a, D> {
    pub dim: D,
    pub state: &'a ChainState,
    pub alpha: f64,
}

impl<D: Dimension> Entering<'_, D> {
    /// Adds the change that A makes to the part `x` of a moment that has arrived in the state.
    #[inline(always)]
    pub fn add_own_change(self, moment: Moment, x: &[f64], out: &mut [f64], scratch: &mut [f64]) {
        let Self { dim, state, alpha } = self;
        match moment {
            Mean => state.add_product(dim, out, alpha, x, 1),
            Cross => state.add_product(dim, out, alpha, x, dim.get()),
            Square => state.add_square_change(dim, alpha, x, out, scratch),
            Sum | SumSquare => {}
        }
    }

    /// Adds the change that g makes to a moment, given the vectors at the start of the record that has `arrived`.
    #[inline(always)]
    pub fn add_noise_change(
        self,
        moment: Moment,
        couplings: &Couplings,
        arrived: &[f64],
        out: &mut [f64],
        scratch: &mut [f64],
    ) {
        let Self { dim, state, alpha } = self;
        let d = dim.get();
        let g = &state.noise[..d];
        match moment {
            // αpg, where p is the state's chance.
            Mean => dim.add(out, alpha * state.weight * couplings.mean_from_noise, g),
            // α(gwᵀ + wgᵀ), where w = (I + αA)E[z] + αpg/2.
            Square => {
                let w = &mut scratch[..d];
                let mean = &arrived[Mean.span(d)];
                if let Some(scatter) = &state.scatter {
                    let of_noise = alpha * alpha * state.weight * couplings.square_from_noise;
                    scatter.add_of_noise(of_noise, alpha * alpha * couplings.square_from_mean, mean, out);
                }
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
            // αg E[s]ᵀ.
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
}

/// Adds what z′ contributes to a moment of the sum, given the `earlier` moments of one record after the step.
#[inline(always)]
pub fn add_new_term(dim: impl Dimension, moment: Moment, couplings: &Couplings, earlier: &[f64], out: &mut [f64]) {
    let d = dim.get();
    match moment {
        Sum => dim.add(&mut out[..d], couplings.sum_from_mean, &earlier[Mean.span(d)]),
        Cross => dim.add(&mut out[..d * d], couplings.cross_from_square, &earlier[Square.span(d)]),
        // s′s′ᵀ − r²ssᵀ is the symmetric part of 2z′s′ᵀ − z′z′ᵀ. The caller takes that part once, after many terms.
        SumSquare => {
            let out = &mut out[..d * d];
            dim.add(out, -couplings.sum_square_from_square, &earlier[Square.span(d)]);
            dim.add(out, 2.0 * couplings.sum_square_from_cross, &earlier[Cross.span(d)]);
        }
        Mean | Square => {}
    }
}
