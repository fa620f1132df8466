//! The field of a small linear model. The two runs of a vector are in different states, so each pair of states has its
//! own table of A and g, with one state in each lane. Then nothing is shuffled.

use crate::math::vector::{Lanes, held, indices};
use crate::model::family::batch::{Tile, TileField};
use crate::problem::Problem;
use crate::unrolled;
use wide::f64x2;

/// The tables must stay in the fastest cache, beside the tile.
const MOST_BYTES: usize = 24_000;

/// As a function of θ − `about`. `None` if the model is too large, or has a trace.
pub fn field(problem: &Problem, about: &[f64]) -> Option<Box<dyn TileField>> {
    let dim = problem.dim();
    let bytes = problem.mixing.chain.states().saturating_pow(2).saturating_mul(dim * (dim + 1) * size_of::<f64x2>());
    if bytes > MOST_BYTES || problem.model.has_trace() {
        return None;
    }
    Some(match dim {
        1 => Box::new(PairField::<1>::new(problem, about)),
        2 => Box::new(PairField::<2>::new(problem, about)),
        3 => Box::new(PairField::<3>::new(problem, about)),
        4 => Box::new(PairField::<4>::new(problem, about)),
        _ => return None,
    })
}

/// Nominal nanoseconds for one run.
pub fn time(dim: usize) -> f64 {
    0.3 + 0.1 * (dim * (dim + 1)) as f64
}

/// For each two states in turn, g and then the rows of A.
fn tables(problem: &Problem, about: &[f64]) -> Vec<f64x2> {
    let of_state = |state: usize| {
        let slope = problem.model.form().slope(state).unwrap_or_default().transpose();
        [&problem.model.field(about, state), slope.as_slice()].concat()
    };
    let singles: Vec<Vec<f64>> = (0..problem.mixing.chain.states()).map(of_state).collect();
    let mut tables = Vec::new();
    for first in &singles {
        for second in &singles {
            tables.extend(first.iter().zip(second).map(|(&first, &second)| f64x2::from([first, second])));
        }
    }
    tables
}

struct PairField<const D: usize> {
    tables: Vec<f64x2>,
    /// How far a table lies from the one whose first state, or whose second, is one less.
    strides: f64x2,
}

impl<const D: usize> PairField<D> {
    const LENGTH: usize = D * (D + 1);

    fn new(problem: &Problem, about: &[f64]) -> Self {
        let strides = f64x2::from([problem.mixing.chain.states() as f64, 1.0]) * held(Self::LENGTH as f64);
        Self { tables: tables(problem, about), strides }
    }

    #[inline(always)]
    fn table(&self, states: f64x2) -> &[f64x2] {
        let [first, second] = indices(states * self.strides);
        &self.tables[first + second..][..Self::LENGTH]
    }

    #[inline(never)]
    fn fill_slope(&self, tile: &mut Tile, states: &Lanes) {
        let width = tile.width();
        let slope = &mut tile.slope[..D * D];
        for pair in 0..width {
            let table = self.table(states[pair]);
            unrolled!(k < D * D => slope[k][pair] = table[D + k]);
        }
    }
}

impl<const D: usize> TileField for PairField<D> {
    fn evaluate(&mut self, tile: &mut Tile, noise: &[Lanes]) {
        let states = &noise[0];
        let width = tile.width();
        let (errors, out) = (&tile.theta[..D], &mut tile.field[..D]);
        for pair in 0..width {
            let table = self.table(states[pair]);
            let mut field = [f64x2::ZERO; D];
            unrolled!(i < D => field[i] = table[i]);
            unrolled!(k < D * D => field[k / D] += table[D + k] * errors[k % D][pair]);
            unrolled!(i < D => out[i][pair] = field[i]);
        }
        if !tile.slope.is_empty() {
            self.fill_slope(tile, states);
        }
    }
}
