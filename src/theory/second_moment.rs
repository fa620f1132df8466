//! One step of the second moment of a recursion without noise, e ← (I + αA(x))e, and whether it shrinks.
//!
//! The step is a linear map L on the matrices Q_c = E[eeᵀ; class c], and it keeps them positive. So if X − LX = C for a
//! positive definite C, the moment shrinks exactly when X is positive definite too. That is a proof either way, where
//! watching the moment for some steps is misled by transient growth and by slow chains.

use crate::math::krylov::{gmres, outer_eigenvalues};
use crate::math::lyapunov::Lyapunov;
use crate::math::solver::inverse;
use crate::math::{Matrix, add_parts, add_scaled, dot, largest, square_root, triangle};
use crate::problem::linearized::Linearized;
use std::cell::Cell;

/// Up to this many numbers in Q, GMRES can afford a vector for each unknown, and needs no more help.
const SMALL: usize = 600;

/// The residuals that are asked for, as shares of C's entries. A close one sharpens the guess at the critical step, but
/// only a small problem can afford it.
const SMALL_RESIDUAL: f64 = 1e-7;
const LARGE_RESIDUAL: f64 = 1e-2;

/// Beyond this residual the verdict would stop being a proof.
const MOST_RESIDUAL: f64 = 0.1;

/// In a large problem each vector is improved by plain steps, while they cost less than keeping this many vectors.
const USUAL_VECTORS: f64 = 120.0;
const MOST_SWEEPS: f64 = 12.0;

/// The most numbers in GMRES's basis.
const MOST_BASIS: usize = 5_000_000;

/// GMRES would end with a vector for each unknown, but rounding can make it need a few more.
const SPARE_VECTORS: usize = 10;

/// The steps from which a growth rate is estimated.
const GROWTH_STEPS: usize = 16;

/// A class that is left with less than this chance would lose a digit in a difference.
const STICKY: f64 = 0.1;

/// From a class's flows, in which its own comes last and is the only negative one.
fn chance_of_leaving(flows: &[(usize, f64)]) -> f64 {
    flows.last().map_or(0.0, |&(_, flow)| (-flow).max(0.0))
}

/// The second moment at one step size.
pub struct SecondMoment<'a> {
    pub linear: &'a Linearized,
    pub alpha: f64,
}

/// What X − LX = C says.
#[derive(Clone, Copy)]
pub struct Examination {
    pub shrinks: bool,
    /// α times the trace of X, which has a pole where the moment stops shrinking.
    pub size: f64,
}

/// Q_c = π_c·steady + extra_c. The chain leaves the first part alone, so its rounding cannot swamp a tiny step.
/// Each matrix is kept as its triangle.
struct Split {
    steady: Vec<f64>,
    extra: Vec<f64>,
}

impl SecondMoment<'_> {
    /// The count of numbers for one class.
    fn per_class(&self) -> usize {
        triangle::size(self.linear.dim)
    }

    fn matrix(&self, triangle: &[f64]) -> Matrix {
        let mut matrix = Matrix::zeros(self.linear.dim, self.linear.dim);
        triangle::unpack(self.linear.dim, triangle, matrix.as_mut_slice());
        matrix
    }

    fn identity(&self) -> Vec<f64> {
        triangle::places(self.linear.dim).map(|(i, j)| f64::from(i == j)).collect()
    }

    fn law(&self) -> &[f64] {
        &self.linear.mixing.law.of_class
    }

    /// How fast each coordinate moves by itself; or with its group, if only others move it.
    fn own_rates(&self) -> Vec<f64> {
        let rate = |i: usize| match self.linear.entry_sizes[(i, i)] {
            0.0 => self.linear.influence.rates[i],
            own => own,
        };
        (0..self.linear.dim).map(rate).collect()
    }

    fn whole(&self, split: &Split) -> Vec<f64> {
        let mut whole = split.extra.clone();
        whole
            .chunks_mut(self.per_class())
            .zip(self.law())
            .for_each(|(q, &weight)| add_scaled(q, weight, &split.steady));
        whole
    }

    /// LQ − Q.
    fn change(&self, split: &Split) -> Vec<f64> {
        let dim = self.linear.dim;
        let block = self.per_class();
        let flows = &self.linear.class_flows;
        // What a class gains from the chain is what arrives less what it had. Where nearly all of that is what stayed,
        // the difference would lose digits, so the flows are added up apart.
        let is_sticky = |class: usize| chance_of_leaving(&flows[class]) < STICKY;
        let mut pulled = vec![0.0; self.law().len() * dim * dim];
        let mut moved = vec![0.0; self.length()];
        let mut arrived = vec![0.0; block];
        let mut in_full = vec![0.0; dim * dim];
        let mut scratch = vec![0.0; 2 * dim * dim];
        for state in &self.linear.states {
            state.gather(dim, &mut arrived, &split.extra, block);
            add_scaled(&mut moved[state.class * block..][..block], 1.0, &arrived);
            add_scaled(&mut arrived, state.weight, &split.steady);
            triangle::unpack(dim, &arrived, &mut in_full);
            let out = &mut pulled[state.class * dim * dim..][..dim * dim];
            state.add_square_change(dim, self.alpha, &in_full, out, &mut scratch);
        }
        let mut change = triangle::packed(dim, &pulled);
        add_scaled(&mut moved, -1.0, &split.extra);
        for (class, (change, moved)) in change.chunks_mut(block).zip(moved.chunks(block)).enumerate() {
            if is_sticky(class) {
                add_parts(change, 1.0, &flows[class], &split.extra, block);
            } else {
                add_scaled(change, 1.0, moved);
            }
        }
        change
    }

    /// An estimate of the log of L's spectral radius. It is good where the moment grows.
    pub fn log_growth(&self) -> Option<f64> {
        let start = self.whole(&Split { steady: self.identity(), extra: vec![0.0; self.length()] });
        let mut change = |q: &[f64]| self.change(&Split { steady: vec![0.0; self.per_class()], extra: q.to_vec() });
        // A positive map's spectral radius is its rightmost eigenvalue.
        let rightmost = outer_eigenvalues(&mut change, start, GROWTH_STEPS)?.iter().map(|z| z.re).reduce(f64::max)?;
        Some(rightmost.max(f64::EPSILON - 1.0).ln_1p())
    }

    fn length(&self) -> usize {
        self.law().len() * self.per_class()
    }

    pub fn is_large(&self) -> bool {
        self.entries() > SMALL
    }

    /// The count of entries in all of Q, which prices are reckoned by.
    fn entries(&self) -> usize {
        self.law().len() * self.linear.dim.pow(2)
    }

    /// Solves X − LX = C. `mean` is Lyapunov's equation for the mean of A. `None` if that takes more than the
    /// multiplications that are left, or rounding spoils the proof.
    pub fn examine(&self, mean: &Lyapunov, work_left: &Cell<f64>) -> Option<Examination> {
        self.examine_to(if self.is_large() { LARGE_RESIDUAL } else { SMALL_RESIDUAL }, mean, work_left)
    }

    /// The same, for a step so nearly defective that rounding may keep a close residual out of reach.
    pub fn examine_or_roughly(&self, mean: &Lyapunov, work_left: &Cell<f64>) -> Option<Examination> {
        let roughly = || (!self.is_large()).then(|| self.examine_to(LARGE_RESIDUAL, mean, work_left))?;
        self.examine(mean, work_left).or_else(roughly)
    }

    fn examine_to(&self, wanted: f64, mean: &Lyapunov, work_left: &Cell<f64>) -> Option<Examination> {
        let dim = self.linear.dim;
        let block = self.per_class();
        let rates = self.own_rates();
        // C is diagonal, and as large as each coordinate is fast and each class is common. Each equation is divided by
        // its share of that, so that the slow and the rare are solved for as well as the rest.
        let shape: Vec<f64> = triangle::places(dim).map(|(i, j)| (rates[i] * rates[j]).sqrt()).collect();
        let scales: Vec<f64> =
            self.law().iter().flat_map(|weight| shape.iter().map(move |entry| weight * entry)).collect();
        let right = self.identity().repeat(self.law().len());
        let mixing = self.mixing_inverse()?;
        let length = self.entries() as f64;
        let step_work = self.linear.work(2);
        let sweeps = if self.is_large() { (USUAL_VECTORS * length / step_work).min(MOST_SWEEPS).floor() } else { 0.0 };
        let guess = |scaled: &[f64]| {
            let residual: Vec<f64> = scaled.iter().zip(&scales).map(|(x, s)| x * s).collect();
            self.improved(self.approximate(residual.clone(), mean, &mixing), &residual, sweeps as usize)
        };
        let vector_work = (2.0 + sweeps) * step_work + USUAL_VECTORS * length;
        let affordable = (work_left.get() / vector_work) as usize;
        let most = affordable.min(MOST_BASIS / self.length()).min(self.entries() + SPARE_VECTORS);
        let mut apply = |scaled: &[f64]| {
            work_left.set(work_left.get() - vector_work);
            self.change(&guess(scaled)).iter().zip(&scales).map(|(x, s)| -x / s).collect::<Vec<f64>>()
        };
        let solution = gmres(&mut apply, right.clone(), wanted, most)?;
        let mut residual = apply(&solution);
        add_scaled(&mut residual, -1.0, &right);
        let is_proof = dot(&residual, &residual).sqrt() < MOST_RESIDUAL;

        let x = self.whole(&guess(&solution));
        let matrices: Vec<Matrix> = x.chunks(block).map(|x| self.matrix(x)).collect();
        is_proof.then(|| Examination {
            shrinks: matrices.iter().all(|x| square_root(x).len() == dim),
            size: self.alpha * matrices.iter().map(Matrix::trace).sum::<f64>(),
        })
    }

    /// Roughly undoes I − L on the differences between classes, which fade as the chain mixes or as the steps pull.
    /// Gives the terms for each class.
    fn mixing_inverse(&self) -> Option<Vec<Vec<(usize, f64)>>> {
        let (law, size) = (self.law(), self.law().len());
        let pull = (self.alpha * largest(&self.own_rates())).min(1.0);
        let mut system = Matrix::from_fn(size, size, |to, from| pull * (f64::from(to == from) + law[to]));
        for (to, flows) in self.linear.class_flows.iter().enumerate() {
            flows.iter().for_each(|&(from, chance)| system[(to, from)] -= (1.0 - pull / 2.0) * chance);
        }
        let inverse = inverse(&system)?;
        Some((0..size).map(|to| (0..size).map(|from| (from, inverse[(to, from)])).collect()).collect())
    }

    /// Takes plain steps X ← LX + `right`, as long as the chain and the slopes allow: a slow chain allows very long ones.
    fn improved(&self, mut x: Split, right: &[f64], sweeps: usize) -> Split {
        /// Short of a whole step, so that a periodic chain does not ring.
        const DAMPING: f64 = 0.8;
        let leaving = self.linear.class_flows.iter().map(|flows| chance_of_leaving(flows)).fold(0.0, f64::max);
        let pace = leaving + 2.0 * self.alpha * self.linear.slope_size;
        for _ in 0..sweeps {
            let mut residual = self.change(&x);
            add_scaled(&mut residual, 1.0, right);
            add_scaled(&mut x.extra, DAMPING / pace.min(1.0), &residual);
        }
        x
    }

    /// Roughly undoes I − L: the total over the classes moves under the mean of A, and the rest by `mixing`.
    fn approximate(&self, mut residual: Vec<f64>, mean: &Lyapunov, mixing: &[Vec<(usize, f64)>]) -> Split {
        let dim = self.linear.dim;
        let block = self.per_class();
        let mut total = vec![0.0; block];
        residual.chunks(block).for_each(|part| add_scaled(&mut total, 1.0, part));
        residual.chunks_mut(block).zip(self.law()).for_each(|(part, weight)| add_scaled(part, -weight, &total));
        let mut extra = vec![0.0; residual.len()];
        extra.chunks_mut(block).zip(mixing).for_each(|(out, terms)| add_parts(out, 1.0, terms, &residual, block));
        let steady = mean.solve(&self.matrix(&total)) / self.alpha;
        Split { steady: triangle::packed(dim, steady.as_slice()), extra }
    }
}
