//! The fields of linear models over a tile, as functions of e = θ − `about`. That point is usually θ*.

use crate::math::vector::{Lanes, both, in_fours, indices};
use crate::model::family::batch::{Tile, TileField};
use crate::model::family::temporal::Temporal;
use crate::problem::Problem;
use wide::f64x2;

/// f = A(x)e + g(x), where g(x) = f(`about`, x).
pub struct MatrixField {
    /// For each state and each two rows: g, and then the columns of A.
    rows: Vec<f64x2>,
}

impl MatrixField {
    pub fn new(problem: &Problem, about: &[f64]) -> Self {
        let dim = problem.dim();
        let mut rows = Vec::new();
        for state in 0..problem.mixing.chain.states() {
            let constant = problem.model.field(about, state);
            let slope = problem.model.form().slope(state).unwrap_or_default();
            for upper in (0..dim).step_by(2) {
                // An odd dimension's last row is taken twice.
                let lower = (upper + 1).min(dim - 1);
                let columns = [&constant[..]].into_iter().chain(slope.as_slice().chunks(dim));
                rows.extend(columns.map(|column| f64x2::from([column[upper], column[lower]])));
            }
        }
        Self { rows }
    }

    /// Nominal nanoseconds for one run.
    pub fn time(dim: usize) -> f64 {
        1.0 + 0.25 * (dim * (dim + 2)) as f64
    }

    #[inline(never)]
    fn fill_slope(&self, tile: &mut Tile, states: &Lanes) {
        let dim = tile.theta.len();
        let per_state = dim.div_ceil(2) * (dim + 1);
        let width = tile.width();
        for (i, row) in tile.slope.chunks_exact_mut(dim).enumerate() {
            let rows = &self.rows[i / 2 * (dim + 1) + 1..];
            for pair in 0..width {
                let [first, second] = indices(states[pair]);
                let entries = rows[first * per_state..][..dim].iter().zip(&rows[second * per_state..][..dim]);
                for (slope, (first, second)) in row.iter_mut().zip(entries) {
                    slope[pair] = [first.as_array()[i % 2], second.as_array()[i % 2]].into();
                }
            }
        }
    }
}

impl TileField for MatrixField {
    /// The two runs of a vector are in different states. So each works out two rows at once, and then they trade.
    fn evaluate(&mut self, tile: &mut Tile, noise: &[Lanes]) {
        let states = &noise[0];
        if !tile.slope.is_empty() {
            self.fill_slope(tile, states);
        }
        let dim = tile.theta.len();
        let per_state = dim.div_ceil(2) * (dim + 1);
        let width = tile.width();
        for upper in (0..dim).step_by(2) {
            let lower = (upper + 1).min(dim - 1);
            let rows = &self.rows[upper / 2 * (dim + 1)..];
            for pair in 0..width {
                let [first, second] = indices(states[pair]);
                let first = &rows[first * per_state..][..dim + 1];
                let second = &rows[second * per_state..][..dim + 1];
                let mut fields = [first[0], second[0]];
                for ((error, first), second) in tile.theta.iter().zip(&first[1..]).zip(&second[1..]) {
                    fields[0] += *first * both(error[pair].as_array()[0]);
                    fields[1] += *second * both(error[pair].as_array()[1]);
                }
                let [of_first, of_second] = [fields[0].to_array(), fields[1].to_array()];
                tile.field[upper][pair] = [of_first[0], of_second[0]].into();
                tile.field[lower][pair] = [of_first[1], of_second[1]].into();
            }
        }
    }
}

/// TD learning (4): f is the temporal difference times the features or, with λ above 0, times their trace.
pub struct TemporalField {
    /// For each transition: the difference at `about`, λγ, the difference's gradient, and the features.
    transitions: Vec<f64>,
    /// The length of the trace, or 0 without one.
    traced: usize,
    /// Room for each run's transition.
    gathered: Vec<Lanes>,
}

/// The numbers of a transition that come before its gradient.
const SCALARS: usize = 2;

impl TemporalField {
    pub fn new(model: &Temporal, about: &[f64]) -> Self {
        let mut transitions = Vec::new();
        for (state, transition) in model.transitions.iter().enumerate() {
            transitions.extend([model.difference(about, state), model.lambda * transition.discount]);
            transitions.extend(model.gradient(state));
            transitions.extend(&model.features[transition.from]);
        }
        let traced = if model.lambda > 0.0 { about.len() } else { 0 };
        Self { transitions, traced, gathered: bytemuck::zeroed_vec(SCALARS + 2 * about.len()) }
    }

    /// Nominal nanoseconds for one run.
    pub fn time(dim: usize) -> f64 {
        1.0 + dim as f64
    }

    /// One step, for a kernel that has its own θ. Fills in the slope, and in place of the field the vector that the
    /// difference multiplies. Moves the trace on.
    #[inline(never)]
    pub fn factor(&mut self, tile: &mut Tile, states: &Lanes) -> Difference<'_> {
        let dim = tile.field.len();
        let width = tile.width();
        let length = self.gathered.len();
        for pair in 0..width {
            let [first, second] = indices(states[pair]);
            let first = self.transitions[first * length..][..length].as_chunks::<2>().0;
            let second = self.transitions[second * length..][..length].as_chunks::<2>().0;
            for (out, (first, second)) in self.gathered.as_chunks_mut::<2>().0.iter_mut().zip(first.iter().zip(second))
            {
                out[0][pair] = [first[0], second[0]].into();
                out[1][pair] = [first[1], second[1]].into();
            }
        }
        let (gradient, features) = self.gathered[SCALARS..].split_at(dim);
        tile.field.copy_from_slice(features);
        for (direction, trace) in tile.field.iter_mut().zip(&mut tile.memory) {
            for pair in 0..width {
                direction[pair] += trace[pair];
                trace[pair] = direction[pair] * self.gathered[1][pair];
            }
        }
        for (row, direction) in tile.slope.chunks_exact_mut(dim).zip(&tile.field) {
            row.iter_mut()
                .zip(gradient)
                .for_each(|(slope, gradient)| multiply(&mut slope[..width], direction, gradient));
        }
        Difference { at_root: &self.gathered[0], gradient }
    }

    /// The field together with its slope.
    #[inline(never)]
    fn evaluate_by_factors(&mut self, tile: &mut Tile, states: &Lanes) {
        let width = tile.width();
        let Difference { at_root, gradient } = self.factor(tile, states);
        for pair in 0..width {
            let terms = gradient.iter().zip(&tile.theta).map(|(gradient, error)| gradient[pair] * error[pair]);
            let difference = terms.fold(at_root[pair], |sum, term| sum + term);
            tile.field.iter_mut().for_each(|field| field[pair] *= difference);
        }
    }
}

/// The temporal difference is `at_root` plus the product of `gradient` and the error.
pub struct Difference<'a> {
    pub at_root: &'a Lanes,
    pub gradient: &'a [Lanes],
}

#[inline(always)]
fn multiply(out: &mut [f64x2], left: &Lanes, right: &Lanes) {
    in_fours(
        out,
        [left, right, right],
        #[inline(always)]
        |_, [left, right, _]| left * right,
    );
}

impl TileField for TemporalField {
    fn memory(&self) -> usize {
        self.traced
    }

    fn evaluate(&mut self, tile: &mut Tile, noise: &[Lanes]) {
        let states = &noise[0];
        if !tile.slope.is_empty() {
            return self.evaluate_by_factors(tile, states);
        }
        let dim = tile.theta.len();
        let length = SCALARS + 2 * dim;
        for pair in 0..tile.width() {
            let [first, second] = indices(states[pair]);
            let first = &self.transitions[first * length..][..length];
            let second = &self.transitions[second * length..][..length];
            let entries = |from: usize| first[from..].iter().zip(&second[from..]);
            let mut difference = f64x2::from([first[0], second[0]]);
            for (error, (&first, &second)) in tile.theta.iter().zip(entries(SCALARS)) {
                difference += f64x2::from([first, second]) * error[pair];
            }
            let features = tile.field.iter_mut().zip(entries(SCALARS + dim));
            if self.traced == 0 {
                for (field, (&first, &second)) in features {
                    field[pair] = f64x2::from([first, second]) * difference;
                }
                continue;
            }
            let fading = f64x2::from([first[1], second[1]]);
            for ((field, (&first, &second)), trace) in features.zip(&mut tile.memory) {
                let direction = trace[pair] + f64x2::from([first, second]);
                trace[pair] = direction * fading;
                field[pair] = direction * difference;
            }
        }
    }
}
