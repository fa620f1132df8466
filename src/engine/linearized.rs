//! The recursion for the error e = θ − θ*, to first order: e ← e + α(A(x)e + g(x)). Exact for linear models.

use super::problem::Problem;
use crate::math::chain::Mixing;
use crate::math::spectrum::Spectrum;
use crate::math::{Matrix, add_parts, dimension::Dimension, largest};

/// Bounds the memory taken by the matrices.
const MOST_ENTRIES: usize = 1 << 21;

pub struct Linearized {
    pub dim: usize,
    /// The number of independent coordinates in the start: half of `dim` for twins.
    pub start_dim: usize,
    pub states: Vec<State>,
    pub mixing: Mixing,
    /// A* and its Schur form.
    pub mean_slope: Matrix,
    pub spectrum: Option<Spectrum>,
    /// The largest Frobenius norm of an A(x), and the largest entry of a g(x).
    pub slope_size: f64,
    pub noise_size: f64,
}

pub struct State {
    pub class: usize,
    pub weight: f64,
    /// The classes that lead here, with their chances of doing so.
    pub sources: Vec<(usize, f64)>,
    /// The rows of A(x) that are not zero: each one's index, and its entries that are not, by column.
    pub rows: Vec<(usize, Vec<(usize, f64)>)>,
    /// The top left of A(x), by rows: all of it in dimension 2, where a loop over `rows` would take most of the time.
    corner: [f64; 4],
    pub noise: Vec<f64>,
}

impl State {
    /// `out += factor · A x`, where `x` has rows of length `width`.
    #[inline(always)]
    pub fn add_product<D: Dimension>(&self, dim: D, out: &mut [f64], factor: f64, x: &[f64], width: usize) {
        if D::IS_TWO {
            crate::unrolled!(k < 4 => dim.add(&mut out[k / 2 * width..][..width], factor * self.corner[k], &x[k % 2 * width..]));
            return;
        }
        for (i, row) in &self.rows {
            add_parts(&mut out[i * width..][..width], factor, row, x, width);
        }
    }

    /// The entries of A(x) that are not zero: row, column, value.
    pub fn entries(&self) -> impl Iterator<Item = (usize, usize, f64)> {
        self.rows.iter().flat_map(|(i, row)| row.iter().map(|&(j, value)| (*i, j, value)))
    }

    /// The part of `by_class` that arrives in this state. Each class's values start `stride` apart.
    #[inline(always)]
    pub fn gather<D: Dimension>(&self, dim: D, out: &mut [f64], by_class: &[f64], stride: usize) {
        out.fill(0.0);
        if !D::IS_TWO {
            return add_parts(out, 1.0, &self.sources, by_class, stride);
        }
        for &(class, chance) in &self.sources {
            dim.add(out, chance, &by_class[class * stride..]);
        }
    }
}

impl Linearized {
    pub fn new(problem: &Problem) -> Result<Self, String> {
        let (model, dim, theta) = (&problem.model, problem.dim(), &problem.theta_star);
        if model.has_trace() {
            return Err(
                "With λ above 0 the eligibility trace takes infinitely many values, so only simulation applies.".into(),
            );
        }
        if !problem.is_smooth() {
            return Err(super::problem::NOT_SMOOTH.into());
        }
        if problem.mixing.chain.states() * dim * dim > MOST_ENTRIES {
            return Err("This model has too many transitions for its dimension: their matrices would exceed two million entries.".into());
        }
        let slope =
            |state| model.form().slope(state).unwrap_or_else(|| problem.jacobian(theta, &|at| model.field(at, state)));
        let slopes: Vec<Matrix> = (0..problem.mixing.chain.states()).map(slope).collect();
        let mut noise = problem.fields(theta);
        // Noise at the level of the rounding in θ* is none.
        if problem.has_root
            && largest(noise.as_slice()) <= 1e-14 * largest(theta) * slopes.iter().map(Matrix::norm).fold(0.0, f64::max)
        {
            noise.fill(0.0);
        }
        Ok(Self::from_parts(problem.mixing.clone(), &slopes, &noise))
    }

    fn from_parts(mixing: Mixing, slopes: &[Matrix], noise: &Matrix) -> Self {
        let dim = noise.nrows();
        let mut mean_slope = Matrix::zeros(dim, dim);
        let mut states = Vec::new();
        for (state, (a, g)) in slopes.iter().zip(noise.as_slice().chunks(dim)).enumerate() {
            let weight = mixing.law.of_state[state];
            mean_slope += a * weight;
            let row =
                |i: usize| (0..dim).map(|j| (j, a[(i, j)])).filter(|(_, value)| *value != 0.0).collect::<Vec<_>>();
            states.push(State {
                class: mixing.chain.class_of[state],
                weight,
                sources: Vec::new(),
                rows: (0..dim).map(|i| (i, row(i))).filter(|(_, row)| !row.is_empty()).collect(),
                corner: [(0, 0), (0, 1), (1, 0), (1, 1)].map(|place| a.get(place).copied().unwrap_or(0.0)),
                noise: g.to_vec(),
            });
        }
        for (class, row) in mixing.chain.rows.iter().enumerate() {
            row.iter().for_each(|&(state, chance)| states[state].sources.push((class, chance)));
        }
        let (slope_size, noise_size) = (slopes.iter().map(Matrix::norm).fold(0.0, f64::max), largest(noise.as_slice()));
        Self {
            dim,
            start_dim: dim,
            states,
            mixing,
            spectrum: Spectrum::new(&mean_slope),
            mean_slope,
            slope_size,
            noise_size,
        }
    }

    /// This recursion and one with twice the step, on the same noise, as one of twice the dimension.
    pub fn with_twin(&self) -> Self {
        let d = self.dim;
        let stacked = |state: &State| {
            let mut a = Matrix::zeros(2 * d, 2 * d);
            state.entries().for_each(|(i, j, value)| (a[(i, j)], a[(d + i, d + j)]) = (value, 2.0 * value));
            a
        };
        let noise =
            Matrix::from_fn(2 * d, self.states.len(), |i, state| self.states[state].noise[i % d] * (1 + i / d) as f64);
        Self {
            start_dim: d,
            ..Self::from_parts(self.mixing.clone(), &self.states.iter().map(stacked).collect::<Vec<_>>(), &noise)
        }
    }

    pub fn classes(&self) -> usize {
        self.mixing.chain.classes()
    }

    /// The multiplications in one step of a moment of order `order`.
    pub fn work(&self, order: u32) -> f64 {
        let size = (self.dim as f64).powi(order as i32);
        let per_entry = |state: &State| {
            state.sources.len() as f64 + f64::from(order) * (2.0 + state.entries().count() as f64 / self.dim as f64)
        };
        size * self.states.iter().map(per_entry).sum::<f64>()
    }
}
