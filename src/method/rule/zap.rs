//! Devraj and Meyn's Zap: Newton's rule with a running estimate Â of the slope, which starts at −I.
//!
//! Â += (n + 100)^−0.85 (∂fₙ − Â), and the direction is −(ÂᵀÂ + 10⁻⁸‖Â‖²I)⁻¹Âᵀfₙ, in Frobenius's norm. That matrix is
//! positive definite, so it is factored without pivots, and all runs take the same steps side by side.

use super::per_step::PerStep;
use super::{Divisor, Steer, Steering, Update};
use crate::math::Matrix;
use crate::math::vector::{Lanes, PAIRS, both, held};
use crate::method::Recipe;
use crate::unrolled;
use std::rc::Rc;
use wide::f64x2;

/// The estimate's own step is (n + `OFFSET`)^−`DECAY`: longer than 1/n, so that it keeps up with θ.
const OFFSET: f64 = 100.0;
const DECAY: f64 = 0.85;

/// Keeps the step finite while the estimate passes through a singular matrix.
const RIDGE: f64 = 1e-8;

/// Up to this dimension the solve is written out, for one vector of runs at a time.
const MOST_WRITTEN_OUT: usize = 4;

/// In a larger one, this many vectors share each turn of the loops.
const BLOCK: usize = 4;

pub const KIND: Recipe<dyn Update> = Recipe {
    id: "zap",
    title: "Zap",
    equation: "θ_n = θ_{n−1} − α_n Â^{−1}f,\\;Â ≈ mean\\,∂f",
    params: &[],
    shared: &[],
    build: |_, _| Ok(Rc::new(Zap)),
};

struct Zap;

impl Update for Zap {
    fn memory(&self, dim: usize) -> usize {
        dim * dim
    }

    fn time(&self, dim: usize) -> f64 {
        let dim = dim as f64;
        1.0 + dim * (1.0 + dim * (0.8 + 0.2 * dim))
    }

    fn steerer(&self, gain: Matrix) -> Box<dyn Steer> {
        Box::new(Solver { room: bytemuck::zeroed_vec(room_for(gain.nrows())), rates: PerStep::default() })
    }

    fn divisor(&self) -> Divisor {
        Divisor::SampledSlope
    }

    fn why_no_limits(&self) -> Option<&'static str> {
        Some(
            "Zap divides each step by an estimate of the slope. A rare run in which that is nearly singular can \
             outweigh all the others, so the paper’s limits say nothing of its mean squared error.",
        )
    }
}

struct Solver {
    room: Vec<[f64x2; BLOCK]>,
    rates: PerStep<f64>,
}

/// Two matrices with a row more than they have columns, and the pivots.
const fn room_for(dim: usize) -> usize {
    dim * (2 * dim + 3)
}

impl Steer for Solver {
    fn steer<'a>(&'a mut self, mut runs: Steering<'a>) -> &'a [Lanes] {
        let dim = runs.field.len();
        if runs.n == 1 {
            runs.memory.iter_mut().step_by(dim + 1).for_each(|diagonal| *diagonal = [both(-1.0); PAIRS]);
        }
        let rate = both(self.rates.get(runs.n, || (runs.n as f64 + OFFSET).powf(-DECAY)));
        match dim {
            1 => steer_small::<1>(&mut runs, rate),
            2 => steer_small::<2>(&mut runs, rate),
            3 => steer_small::<3>(&mut runs, rate),
            4 => steer_small::<4>(&mut runs, rate),
            _ => steer_large(&mut runs, rate, &mut self.room),
        }
        runs.field
    }
}

#[inline(never)]
fn steer_small<const D: usize>(runs: &mut Steering, rate: f64x2) {
    let constants = Constants::new(rate);
    let (field, slope, estimate) = (&mut runs.field[..D], &runs.slope[..D * D], &mut runs.memory[..D * D]);
    for pair in 0..runs.pairs.min(PAIRS) {
        let mut room = [[f64x2::ZERO]; room_for(MOST_WRITTEN_OUT)];
        Block::<D, 1> { dim: D, first: pair }.steer(field, slope, estimate, constants, &mut room);
    }
}

#[inline(never)]
fn steer_large(runs: &mut Steering, rate: f64x2, room: &mut [[f64x2; BLOCK]]) {
    let constants = Constants::new(rate);
    for block in 0..runs.pairs.min(PAIRS).div_ceil(BLOCK) {
        let block = Block::<0, BLOCK> { dim: runs.field.len(), first: block * BLOCK };
        block.steer(runs.field, runs.slope, runs.memory, constants, room);
    }
}

#[derive(Clone, Copy)]
struct Constants {
    /// The estimate's step.
    rate: f64x2,
    ridge: f64x2,
    one: f64x2,
}

impl Constants {
    fn new(rate: f64x2) -> Self {
        Self { rate, ridge: held(RIDGE), one: held(1.0) }
    }
}

/// `W` vectors of runs, from vector `first` on. `D` is the dimension if the loops are to be written out, or else 0.
#[derive(Clone, Copy)]
struct Block<const D: usize, const W: usize> {
    dim: usize,
    first: usize,
}

/// A loop up to at most one past the dimension, as `Block` takes it.
macro_rules! each {
    ($index:ident < $count:expr => $body:expr) => {
        Self::each(
            $count,
            #[inline(always)]
            |$index| $body,
        )
    };
}

impl<const D: usize, const W: usize> Block<D, W> {
    #[inline(always)]
    fn each(count: usize, mut body: impl FnMut(usize)) {
        if D == 0 {
            for index in 0..count {
                body(index);
            }
        } else {
            unrolled!(index < D + 1 => if index < count { body(index) });
        }
    }

    #[inline(always)]
    fn dot(count: usize, left: &[[f64x2; W]], right: &[[f64x2; W]]) -> [f64x2; W] {
        let (left, right) = (&left[..count], &right[..count]);
        let mut sum = [f64x2::ZERO; W];
        each!(k < count => unrolled!(w < W => {
            let term = left[k][w] * right[k][w];
            // Written out, a sum that began at zero would cost one more addition.
            sum[w] = if D > 0 && k == 0 { term } else { sum[w] + term };
        }));
        sum
    }

    /// Updates the estimate, and replaces the field by the direction.
    #[inline(always)]
    fn steer(
        self,
        field: &mut [Lanes],
        slope: &[Lanes],
        estimate: &mut [Lanes],
        Constants { rate, ridge, one }: Constants,
        room: &mut [[f64x2; W]],
    ) {
        let Self { dim, first } = self;
        let (columns, room) = room.split_at_mut(dim * (dim + 1));
        let (lower, pivots) = room.split_at_mut(dim * (dim + 1));

        // The columns of Â, and then −f. So the last row of their products is the right-hand side.
        each!(i < dim => {
            each!(j < dim => {
                let (sampled, entry) = (&slope[i * dim + j][first..][..W], &mut estimate[i * dim + j][first..][..W]);
                let copy = &mut columns[j * dim + i];
                unrolled!(w < W => {
                    entry[w] += rate * (sampled[w] - entry[w]);
                    copy[w] = entry[w];
                });
            });
            unrolled!(w < W => columns[dim * dim + i][w] = -field[i][first + w]);
        });
        let mut trace = [f64x2::ZERO; W];
        each!(j < dim => {
            each!(below < dim + 1 - j => {
                let i = j + below;
                lower[i * dim + j] = Self::dot(dim, &columns[i * dim..], &columns[j * dim..]);
            });
            unrolled!(w < W => trace[w] += lower[j * dim + j][w]);
        });

        // The factors L and D of LDLᵀ, a row at a time. The last row comes out as D⁻¹L⁻¹ times the right-hand side.
        let scaled = columns;
        each!(i < dim + 1 => {
            each!(j < i => {
                let known = Self::dot(j, scaled, &lower[j * dim..]);
                unrolled!(w < W => {
                    scaled[j][w] = lower[i * dim + j][w] - known[w];
                    lower[i * dim + j][w] = scaled[j][w] * pivots[j][w];
                });
            });
            if i < dim {
                let known = Self::dot(i, scaled, &lower[i * dim..]);
                unrolled!(w < W => pivots[i][w] = one / (lower[i * dim + i][w] + ridge * trace[w] - known[w]));
            }
        });

        // Back through Lᵀ.
        let (lower, direction) = lower.split_at_mut(dim * dim);
        each!(done < dim => {
            let i = dim - 1 - done;
            let found = direction[i];
            each!(j < i => unrolled!(w < W => direction[j][w] -= lower[i * dim + j][w] * found[w]));
            unrolled!(w < W => field[i][first + w] = found[w]);
        });
    }
}
