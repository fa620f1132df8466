//! A rough solution of a leap's equations, which GMRES refines.
//!
//! A moment is split into its total over the classes, which moves under the mean slope, and the differences between
//! classes, which follow from Poisson's equation (33).

use super::layout::Moment;
use super::leap_steps::LeapSteps;
use super::lift::Lift;
use crate::math::collocation::{AtNodes, NODES, ScalarProblem};
use crate::math::mixing::Mixing;
use crate::math::solver::inverse;
use crate::math::spectrum::{Complex, Spectrum};
use crate::math::{Matrix, add_parts, add_scaled, largest, product, triangle};
use std::borrow::Cow;

/// A step that moves z by this share does nothing in any leap. It stands in for α = 0, which cannot be divided by.
const NEGLIGIBLE_MOVE: f64 = 1e-30;

/// Forgetting is left out of Poisson's equation if it takes less than this share in the time that the chain mixes.
const SLIGHT_FORGETTING: f64 = 0.1;

/// The mean change of z in the step at each node, as a multiple of one matrix times z.
pub struct MeanMotion<'a> {
    spectrum: Cow<'a, Spectrum>,
    multiples: AtNodes,
    least_multiple: f64,
}

impl<'a> MeanMotion<'a> {
    /// `None` if the matrix has no Schur form.
    pub fn new(lift: &'a Lift, stretch: &LeapSteps) -> Option<Self> {
        let scaled = lift.scaled();
        let Some(unscaled) = lift.unscaled_mean_slope() else {
            let spectrum = Cow::Borrowed(scaled.spectrum()?);
            let least_multiple = NEGLIGIBLE_MOVE / scaled.slope_size.max(NEGLIGIBLE_MOVE);
            return Some(Self { spectrum, multiples: stretch.alphas, least_multiple });
        };
        // B + αA is no multiple of one matrix, so its value in the middle of the leap serves for all nodes.
        let middle = unscaled + &scaled.mean_slope * stretch.alphas[NODES / 2];
        Some(Self {
            spectrum: Cow::Owned(Spectrum::new(&middle)?),
            multiples: [1.0; NODES],
            least_multiple: NEGLIGIBLE_MOVE,
        })
    }

    /// The rates at which a moment's modes move: for a square, one for each pair of eigenvalues.
    fn rates(&self, moment: Moment) -> Vec<Complex> {
        let eigenvalues: Vec<Complex> = self.spectrum.eigenvalues().collect();
        match moment {
            Moment::Mean | Moment::Cross => eigenvalues,
            Moment::Square => {
                triangle::places(eigenvalues.len()).map(|(i, j)| eigenvalues[i] + eigenvalues[j]).collect()
            }
            Moment::Sum | Moment::SumSquare => vec![0.0.into()],
        }
    }
}

pub struct Preconditioner<'a> {
    moment: Moment,
    /// The share of the total in each part of the moment.
    shares: &'a [f64],
    spectrum: &'a Spectrum,
    /// What the equation at each node is divided by, so that the same matrix acts in all of them.
    divisors: AtNodes,
    /// The motion of the total along each mode.
    modes: Vec<ScalarProblem>,
    /// For each class, how the differences between classes add up in it.
    poisson: Vec<Vec<(usize, f64)>>,
}

impl<'a> Preconditioner<'a> {
    pub fn new(mixing: &'a Mixing, moment: Moment, stretch: &LeapSteps, motion: &'a MeanMotion) -> Self {
        let forgotten = stretch.forgotten(moment);
        let divisor = |node: usize| ((1.0 - forgotten[node]) * motion.multiples[node]).max(motion.least_multiple);
        let divisors = std::array::from_fn(divisor);
        let mode = |rate| stretch.collocation.scalar_problem(&forgotten, &divisors, rate);
        let modes = motion.rates(moment).into_iter().map(mode).collect();
        let (shares, poisson) = match moment {
            Moment::SumSquare => (&[1.0][..], Vec::new()),
            _ => (&mixing.law.of_class[..], poisson_terms(mixing, forgotten[NODES / 2])),
        };
        Self { moment, shares, spectrum: &motion.spectrum, divisors, modes, poisson }
    }

    pub fn apply(&self, mut residual: Vec<f64>) -> Vec<f64> {
        let per_node = residual.len() / NODES;
        let size = per_node / self.shares.len();
        let mut solved = vec![0.0; residual.len()];
        let mut totals = vec![[0.0; NODES]; size];
        let mut total = vec![0.0; size];
        for (node, (residual, out)) in residual.chunks_mut(per_node).zip(solved.chunks_mut(per_node)).enumerate() {
            total.fill(0.0);
            residual.chunks_exact(size).for_each(|part| add_scaled(&mut total, 1.0, part));
            let factor = 1.0 / self.divisors[node];
            totals.iter_mut().zip(&total).for_each(|(entry, total)| entry[node] = factor * total);
            residual.chunks_exact_mut(size).zip(self.shares).for_each(|(part, share)| add_scaled(part, -share, &total));
            for (out, terms) in out.chunks_exact_mut(size).zip(&self.poisson) {
                add_parts(out, 1.0, terms, residual, size);
            }
        }
        self.solve_totals(&mut totals);
        for (node, out) in solved.chunks_mut(per_node).enumerate() {
            total.iter_mut().zip(&totals).for_each(|(total, entry)| *total = entry[node]);
            out.chunks_exact_mut(size).zip(self.shares).for_each(|(out, &share)| add_scaled(out, share, &total));
        }
        solved
    }

    fn solve_totals(&self, totals: &mut [AtNodes]) {
        let modes = &self.modes;
        match self.moment {
            Moment::Mean | Moment::Cross => self.spectrum.solve(totals, &|i, right| modes[i].solve(right)),
            Moment::Square => {
                self.spectrum.solve_symmetric(totals, &|i, j, right| modes[triangle::index(i, j)].solve(right))
            }
            Moment::Sum | Moment::SumSquare => {
                totals.iter_mut().for_each(|entry| *entry = modes[0].solve(entry.map(Complex::from)).map(|z| z.re));
            }
        }
    }
}

/// The columns of (I − rP)⁻¹ as it acts on differences between classes, where r = 1 − `forgotten`. From the
/// fundamental matrix Z, that is (rI + (1 − r)Z)⁻¹Z.
fn poisson_terms(mixing: &Mixing, forgotten: f64) -> Vec<Vec<(usize, f64)>> {
    let Some(fundamental) = mixing.fundamental() else { return Vec::new() };
    let classes = fundamental.nrows();
    let shortened = || {
        let blend = Matrix::identity(classes, classes) * (1.0 - forgotten) + fundamental * forgotten;
        Some(product(&inverse(&blend)?, fundamental))
    };
    let matters = forgotten * largest(fundamental.as_slice()) > SLIGHT_FORGETTING;
    let shortened = matters.then(shortened).flatten();
    let columns = shortened.as_ref().unwrap_or(fundamental).as_slice().chunks(classes);
    columns.map(|column| column.iter().copied().enumerate().collect()).collect()
}
