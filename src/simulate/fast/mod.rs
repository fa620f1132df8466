//! Fast paths: kernels for the plain rule on some models, for Newton's where its gain can be worked into their tables,
//! and for Zap on TD learning. Each is here only while it beats the general kernel by 1.3 times in WebAssembly, and so is
//! each size that it is compiled for.

mod dense;
mod rank_one;
mod rows;
mod shared_gain;
mod sparse;
mod tables;

use super::general::General;
use super::kernel::Kernel;
use crate::math::vector::both;
use crate::math::{Matrix, column, product};
use crate::method::{Rule, rule::Divisor};
use crate::model::Form;
use crate::model::family::batch::Batched;
use crate::model::family::regression::Regression;
use crate::model::family::temporal::Temporal;
use crate::problem::Problem;
use crate::unrolled;
use dense::Dense;
use rank_one::RankOne;
use rows::Rows;
use shared_gain::SharedGain;
use sparse::Sparse;
use tables::Tables;
use wide::f64x2;

/// The matrix that the rule multiplies the field by, if there is one.
type Gain<'a> = Option<&'a Matrix>;

fn with_gain(gain: Gain, columns: Matrix) -> Matrix {
    gain.map(|gain| product(gain, &columns)).unwrap_or(columns)
}

/// The choice depends on the number of `runs` in the whole simulation, never on a shard's share of them.
pub fn choose<'a>(problem: &'a Problem, rule: &Rule, runs: usize) -> Option<Box<dyn Kernel + 'a>> {
    let form = problem.model.form();
    let gain = match rule.divisor() {
        _ if rule.is_plain() => None,
        Divisor::TrueSlope if form.is_linear() => Some(rule.filter(&problem.a_star()?)?.gain),
        Divisor::SampledSlope => {
            let Form::Temporal(model) = form else { return None };
            return Some(Box::new(SharedGain::new(problem, model, rule)));
        }
        _ => return None,
    };
    let gain = gain.as_ref();
    match form {
        Form::Affine(_) if problem.dim() <= 2 && problem.mixing.chain.states() == 2 => {
            Some(Box::new(Tables::new(problem, gain, runs)))
        }
        Form::Affine(_) => dense(problem, gain),
        // A gain spreads each step over all the coordinates.
        Form::Temporal(model) if gain.is_some() && problem.dim() <= 2 && model.lambda == 0.0 => dense(problem, gain),
        Form::Temporal(model) if gain.is_some() => rank_one(problem, model, gain),
        Form::Temporal(model) => Sparse::<2, 1>::boxed(problem, model)
            .or_else(|| Sparse::<4, 2>::boxed(problem, model))
            .or_else(|| rank_one(problem, model, None)),
        Form::Drawn(_) if gain.is_some() => None,
        Form::Drawn(model) => own(problem, rule, model),
        Form::Nonlinear(model) => own(problem, rule, model),
    }
}

/// For a model with a field of its own. A `Fused` path is compiled with each model, and so lies with the models.
fn own<'a>(problem: &'a Problem, rule: &Rule, model: &'a dyn Batched) -> Option<Box<dyn Kernel + 'a>> {
    if let Some(table) = problem.model.regression() {
        return rows(problem, table);
    }
    model.fused().map(|fused| Box::new(General::new(problem, rule).with_fused(fused)) as _)
}

/// The smallest size that holds the model.
fn dense(problem: &Problem, gain: Gain) -> Option<Box<dyn Kernel>> {
    Some(match problem.dim() {
        0..=2 => Box::new(Dense::<2, 1, 1>::new(problem, gain)),
        3 => Box::new(Dense::<3, 2, 1>::new(problem, gain)),
        4 => Box::new(Dense::<4, 2, 1>::new(problem, gain)),
        5 => Box::new(Dense::<5, 3, 1>::new(problem, gain)),
        6 => Box::new(Dense::<6, 3, 1>::new(problem, gain)),
        7..=8 => Box::new(Dense::<8, 4, 1>::new(problem, gain)),
        9..=12 => Box::new(Dense::<12, 3, 2>::new(problem, gain)),
        13..=16 => Box::new(Dense::<16, 4, 2>::new(problem, gain)),
        17..=24 => Box::new(Dense::<24, 4, 3>::new(problem, gain)),
        25..=32 => Box::new(Dense::<32, 4, 4>::new(problem, gain)),
        _ => return None,
    })
}

fn rank_one(problem: &Problem, model: &Temporal, gain: Gain) -> Option<Box<dyn Kernel>> {
    Some(match problem.dim() {
        0..=2 => Box::new(RankOne::<1>::new(problem, model, gain)),
        3..=4 => Box::new(RankOne::<2>::new(problem, model, gain)),
        5..=6 => Box::new(RankOne::<3>::new(problem, model, gain)),
        7..=8 => Box::new(RankOne::<4>::new(problem, model, gain)),
        9..=16 => Box::new(RankOne::<8>::new(problem, model, gain)),
        17..=32 => Box::new(RankOne::<16>::new(problem, model, gain)),
        _ => return None,
    })
}

fn rows<'a>(problem: &Problem, model: &'a Regression) -> Option<Box<dyn Kernel + 'a>> {
    Some(match problem.dim() {
        0..=2 => Box::new(Rows::<1>::new(problem, model)),
        3..=4 => Box::new(Rows::<2>::new(problem, model)),
        5..=6 => Box::new(Rows::<3>::new(problem, model)),
        7..=8 => Box::new(Rows::<4>::new(problem, model)),
        9..=12 => Box::new(Rows::<6>::new(problem, model)),
        13..=20 => Box::new(Rows::<10>::new(problem, model)),
        21..=32 => Box::new(Rows::<16>::new(problem, model)),
        _ => return None,
    })
}

/// Multiplies the sum of each record by `factor`. A record has `PARTS` parts, of which the sum is the second, and a part
/// is `B` bands of `P` vectors.
///
/// Unequal weights cost this pass of their own, so that equal ones cost nothing and the steps are compiled only once.
#[inline(never)]
fn fade_sums<const P: usize, const B: usize, const PARTS: usize>(
    records: &mut [[[[f64x2; P]; B]; PARTS]],
    factor: f64,
) {
    let factor = both(factor);
    for record in records {
        for band in &mut record[1] {
            unrolled!(p < P => band[p] *= factor);
        }
    }
}

/// Some vectors as records of that shape.
fn records<const P: usize, const B: usize, const PARTS: usize>(
    vectors: &mut [f64x2],
) -> &mut [[[[f64x2; P]; B]; PARTS]] {
    vectors.as_chunks_mut().0.as_chunks_mut().0.as_chunks_mut().0
}

/// Copies as many numbers as fit to the start of some vectors.
fn pack(vectors: &mut [f64x2], values: &[f64]) {
    bytemuck::cast_slice_mut(vectors).iter_mut().zip(values).for_each(|(lane, value)| *lane = *value);
}

/// Writes g(state) = f(θ*, state) to `constant`, and each column of A(state) to as many vectors of `columns`, all after
/// the gain and from row `first` on.
fn affine_columns(
    problem: &Problem,
    gain: Gain,
    state: usize,
    first: usize,
    columns: &mut [f64x2],
    constant: &mut [f64x2],
) {
    let slope = with_gain(gain, problem.model.form().slope(state).unwrap_or_default());
    let noise = with_gain(gain, column(&problem.model.field(&problem.theta_star, state)));
    let first = first.min(problem.dim());
    for (column, values) in columns.chunks_mut(constant.len()).zip(slope.as_slice().chunks(problem.dim())) {
        pack(column, &values[first..]);
    }
    pack(constant, &noise.as_slice()[first..]);
}
