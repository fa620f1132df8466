//! The recursion for the error e = θ − θ*, to first order: e ← e + α(A(x)e + g(x)). Exact for linear models.
//! Draws beside the chain add their `Scatter` to A and g.

use crate::math::dimension::Dimension;
use crate::math::mixing::Mixing;
use crate::math::scaling::Influence;
use crate::math::spectrum::Spectrum;
use crate::math::{Matrix, add_parts, largest, product};
use crate::noise::{Channel, Scatter};
use std::cell::OnceCell;

#[derive(Clone)]
pub struct Linearized {
    pub dim: usize,
    pub states: Vec<ChainState>,
    pub mixing: Mixing,
    /// For each class, the classes that flow into it with their chances, and itself with minus its chance of leaving.
    pub class_flows: Vec<Vec<(usize, f64)>>,
    /// A*.
    pub mean_slope: Matrix,
    spectrum: OnceCell<Option<Spectrum>>,
    /// The mean size of each entry of A(x).
    pub entry_sizes: Matrix,
    pub influence: Influence,
    /// The size of error that the noise can keep up in each coordinate.
    pub noise_reach: Vec<f64>,
    /// The largest Frobenius norm of an A(x).
    pub slope_size: f64,
    /// The largest entry of a g(x).
    pub noise_size: f64,
}

/// One state x of the chain, with its A(x) and g(x).
#[derive(Clone)]
pub struct ChainState {
    pub class: usize,
    /// Its stationary chance.
    pub weight: f64,
    /// The classes that lead here, with their chances of doing so.
    pub sources: Vec<(usize, f64)>,
    /// The rows of A(x) that are not zero: each one's index, and its entries that are not, by column.
    pub rows: Vec<(usize, Vec<(usize, f64)>)>,
    /// All of A(x) by rows, in dimension 2 only, where a loop over `rows` would take most of the time.
    corner: [f64; 4],
    /// g(x).
    pub noise: Vec<f64>,
    pub scatter: Option<Scatter>,
}

// The kernels are inlined by force: a build for size would call them, and lose the known lengths of dimension 2.
impl ChainState {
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

    /// Adds the change that one step makes to a symmetric matrix X. With T = αAX, that is T + Tᵀ + αATᵀ.
    #[inline(always)]
    pub fn add_square_change<D: Dimension>(&self, dim: D, alpha: f64, x: &[f64], out: &mut [f64], scratch: &mut [f64]) {
        let d = dim.get();
        if let Some(scatter) = &self.scatter {
            scatter.add_of_square(alpha * alpha, x, out);
        }
        if D::IS_TWO || 2 * self.rows.len() > d {
            // Taken as H + Hᵀ with H = T + αATᵀ/2. Rounding then leaves no skew part, which nothing would damp.
            let (half, turned) = scratch[..2 * d * d].split_at_mut(d * d);
            half.fill(0.0);
            self.add_product(dim, half, alpha, x, d);
            transpose(dim, turned, half);
            self.add_product(dim, half, 0.5 * alpha, turned, d);
            transpose(dim, turned, half);
            dim.add(half, 1.0, turned);
            return dim.add(out, 1.0, half);
        }
        // Only the rows that A has need work, and there are few in TD learning.
        let products = &mut scratch[..self.rows.len() * d];
        products.fill(0.0);
        for ((i, row), product) in self.rows.iter().zip(products.chunks_exact_mut(d)) {
            add_parts(product, alpha, row, x, d);
            add_row_and_column(out, *i, 1.0, product);
        }
        for (last, (i, row)) in self.rows.iter().enumerate() {
            for ((j, _), product) in self.rows[..=last].iter().zip(products.chunks_exact(d)) {
                let entry = alpha * row.iter().map(|&(k, value)| value * product[k]).sum::<f64>();
                out[i * d + j] += entry;
                out[j * d + i] += if i == j { 0.0 } else { entry };
            }
        }
    }

    /// Gives new values to g(x), and to the entries of A(x) that are not zero.
    pub fn refill(&mut self, entry: impl Fn(usize, usize) -> f64, noise: impl Fn(usize) -> f64) {
        for (i, row) in &mut self.rows {
            row.iter_mut().for_each(|(j, value)| *value = entry(*i, *j));
        }
        self.corner = corner(self.noise.len(), entry);
        self.noise.iter_mut().enumerate().for_each(|(i, value)| *value = noise(i));
    }

    /// A(x) in full.
    pub fn slope(&self) -> Matrix {
        let mut slope = Matrix::zeros(self.noise.len(), self.noise.len());
        self.entries().for_each(|(i, j, value)| slope[(i, j)] = value);
        slope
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

fn corner(dim: usize, entry: impl Fn(usize, usize) -> f64) -> [f64; 4] {
    if dim == 2 { [entry(0, 0), entry(0, 1), entry(1, 0), entry(1, 1)] } else { [0.0; 4] }
}

/// Adds to a symmetric matrix, and keeps it so to the bit.
pub fn add_row_and_column(out: &mut [f64], i: usize, factor: f64, values: &[f64]) {
    let d = values.len();
    for (j, value) in values.iter().enumerate() {
        out[i * d + j] += factor * value;
        out[j * d + i] += factor * value;
    }
}

#[inline(always)]
fn transpose(dim: impl Dimension, out: &mut [f64], matrix: &[f64]) {
    let d = dim.get();
    dim.each(
        #[inline(always)]
        |i| {
            dim.each(
                #[inline(always)]
                |j| out[i * d + j] = matrix[j * d + i],
            );
        },
    );
}

/// The chance of leaving a class is added up, never taken from 1, so that a chain that barely moves keeps its digits.
fn class_flows(mixing: &Mixing) -> Vec<Vec<(usize, f64)>> {
    let p = mixing.chain.lumped();
    let others = |class: usize| (0..p.nrows()).filter(move |&other| other != class);
    let flows = |to: usize| {
        let leaving: f64 = others(to).map(|next| p[(to, next)]).sum();
        others(to).map(|from| (from, p[(from, to)])).chain([(to, -leaving)]).filter(|flow| flow.1 != 0.0).collect()
    };
    (0..p.nrows()).map(flows).collect()
}

impl Linearized {
    /// Bounds the memory taken by the matrices.
    pub const MOST_ENTRIES: usize = 1 << 21;

    /// From A(x) for each state, g(x) as one column a state, and each state's scatter if there are draws.
    pub fn new(mixing: Mixing, slopes: &[Matrix], noise: &Matrix, scatters: &[Option<Scatter>]) -> Self {
        let dim = noise.nrows();
        let mut mean_slope = Matrix::zeros(dim, dim);
        let mut entry_sizes = Matrix::zeros(dim, dim);
        let mut slope_size: f64 = 0.0;
        let mut noise_sizes = noise.abs();
        let mut states = Vec::new();
        for (state, (a, g)) in slopes.iter().zip(noise.as_slice().chunks(dim)).enumerate() {
            let weight = mixing.law.of_state[state];
            let scatter = scatters.get(state).and_then(Option::as_ref).filter(|scatter| !scatter.is_nothing());
            let sizes = scatter.and_then(Scatter::slope_sizes).map_or(a.abs(), |scattered| a.abs() + scattered);
            mean_slope += a * weight;
            slope_size = slope_size.max(sizes.norm());
            entry_sizes += sizes * weight;
            for (i, size) in scatter.into_iter().flat_map(Scatter::noise_sizes).enumerate() {
                noise_sizes[(i, state)] += size;
            }
            let row =
                |i: usize| (0..dim).map(|j| (j, a[(i, j)])).filter(|(_, value)| *value != 0.0).collect::<Vec<_>>();
            states.push(ChainState {
                class: mixing.chain.class_of[state],
                weight,
                sources: Vec::new(),
                rows: (0..dim).map(|i| (i, row(i))).filter(|(_, row)| !row.is_empty()).collect(),
                corner: corner(dim, |i, j| a[(i, j)]),
                noise: g.to_vec(),
                scatter: scatter.cloned(),
            });
        }
        for (class, row) in mixing.chain.rows.iter().enumerate() {
            row.iter().for_each(|&(state, chance)| states[state].sources.push((class, chance)));
        }
        let influence = Influence::new(&entry_sizes);
        let pushes = mixing.mean(&noise_sizes);
        let held = |(push, &rate): (&f64, &f64)| if rate > 0.0 { push / rate } else { 0.0 };
        Self {
            dim,
            states,
            class_flows: class_flows(&mixing),
            mixing,
            mean_slope,
            spectrum: OnceCell::new(),
            entry_sizes,
            noise_reach: influence.spread(&pushes.iter().zip(&influence.rates).map(held).collect::<Vec<_>>()),
            influence,
            slope_size,
            noise_size: largest(noise_sizes.as_slice()),
        }
    }

    /// The Schur form of A*, if it can be found.
    pub fn spectrum(&self) -> Option<&Spectrum> {
        self.spectrum.get_or_init(|| Spectrum::new(&self.mean_slope)).as_ref()
    }

    /// A recursion without noise on the same chain, whose matrices `change` makes from these. Their scatter is left out.
    pub fn noiseless(&self, change: &dyn Fn(&Matrix) -> Matrix) -> Self {
        self.with_slopes(change, &[])
    }

    /// The recursion without noise whose matrices are own + gain·A(x)·readout, with their scatter.
    pub fn transformed(&self, own: &Matrix, gain: &Matrix, readout: &Matrix) -> Self {
        let channel = [Channel { gain: gain.clone(), readout: readout.clone() }];
        let scatters = self.states.iter().map(|state| Some(state.scatter.as_ref()?.noiseless()?.through(&channel)));
        self.with_slopes(&|a| own + product(gain, &product(a, readout)), &scatters.collect::<Vec<_>>())
    }

    fn with_slopes(&self, change: &dyn Fn(&Matrix) -> Matrix, scatters: &[Option<Scatter>]) -> Self {
        let slopes: Vec<Matrix> = self.states.iter().map(|state| change(&state.slope())).collect();
        Self::new(self.mixing.clone(), &slopes, &Matrix::zeros(slopes[0].nrows(), slopes.len()), scatters)
    }

    /// Whether draws scatter the matrices, and not just g.
    pub fn has_scattered_slopes(&self) -> bool {
        self.states.iter().any(|state| state.scatter.as_ref().is_some_and(|scatter| scatter.slopes.is_some()))
    }

    pub fn classes(&self) -> usize {
        self.mixing.chain.classes()
    }

    /// The multiplications in one step of a moment of order `order`.
    pub fn work(&self, order: u32) -> f64 {
        let size = (self.dim as f64).powi(order as i32);
        let per_entry = |state: &ChainState| {
            state.sources.len() as f64 + f64::from(order) * (2.0 + state.entries().count() as f64 / self.dim as f64)
        };
        let scatters = self.states.iter().filter(|_| order > 1).filter_map(|state| state.scatter.as_ref());
        size * self.states.iter().map(per_entry).sum::<f64>() + scatters.map(Scatter::work).sum::<f64>()
    }
}
