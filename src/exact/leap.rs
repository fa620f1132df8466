//! Many steps of the moments at once, by collocation: each block in turn is a polynomial in n that obeys the
//! recursion at eight steps.
//!
//! GMRES solves for the polynomial. Its preconditioner splits a block into the total over the classes, which moves
//! slowly under A*, and the differences between classes, which follow from Poisson's equation.

use super::moments::{Block, Couplings, Moments, new_term, noise_change, own_change, record_size};
use crate::math::collocation::{AtNodes, Collocation, NODES, ScalarProblem};
use crate::math::spectrum::Complex;
use crate::math::{add_parts, add_scaled, krylov::gmres, largest};
use crate::method::Schedule;
use crate::problem::linearized::Linearized;

const MOST_ITERATIONS: usize = 60;

/// The polynomial is solved for this much more closely than it is judged.
const SOLVING_SHARE: f64 = 1e-4;

/// Roughly the nanoseconds that a leap takes, given those of a step.
pub fn nominal_time(linear: &Linearized, step_time: f64, squares: bool) -> f64 {
    let (d, classes) = (linear.dim as f64, linear.classes() as f64);
    let entries = if squares { d * d } else { d / 2.0 };
    200.0 * step_time + entries * (15_000.0 + 1500.0 * d + 150.0 * classes * classes)
}

pub struct Leap {
    rule: Collocation,
    /// The change in the records since the start, at each node.
    changes: Vec<f64>,
    pub roughness: f64,
}

impl Leap {
    /// Leaps `length` steps from step `n`, or gives the relative roughness that ruled it out.
    pub fn new(
        linear: &Linearized,
        start: &Moments,
        steps: &Schedule,
        n: u64,
        length: u64,
        summed: f64,
        tolerance: f64,
    ) -> Result<Self, f64> {
        let rule = Collocation::new(length);
        let alphas = rule.offsets.map(|offset| steps.at(n as f64 + offset + 1.0));
        let (whole, record) = (start.records.len(), record_size(linear.dim));
        let mut leap = Self { rule, changes: vec![0.0; NODES * whole], roughness: 0.0 };
        // The records just before and just after the step at each node, as far as they are known.
        let mut before = start.records.repeat(NODES);
        let mut after = before.clone();
        for block in start.blocks() {
            let system = System::new(linear, block, &leap.rule, alphas);
            let right = system.precondition(system.right_side(&start.couplings(), &before, &after));
            let scales = entry_scales(start.scales(linear, block, summed), &right);
            let change = system.solve(right, &scales, SOLVING_SHARE * tolerance).ok_or(f64::INFINITY)?;
            let mut roughness = combine(&leap.rule.roughness, &change);
            rescale(&mut roughness, &reciprocals(&scales));
            leap.roughness = leap.roughness.max(largest(&roughness));
            if leap.roughness > tolerance {
                return Err(leap.roughness);
            }
            let (span, stepped) = (block.span(linear.dim), system.differences(&change));
            for (k, (change, stepped)) in change.chunks(span.len()).zip(stepped.chunks(span.len())).enumerate() {
                for target in [&mut leap.changes, &mut before, &mut after] {
                    add_scaled(&mut target[k * record..][span.clone()], 1.0, change);
                }
                add_scaled(&mut after[k * record..][span.clone()], 1.0, stepped);
            }
        }
        Ok(leap)
    }

    /// The moments `offset` steps after `start`.
    pub fn at(&self, start: &Moments, offset: u64) -> Moments {
        let mut moments = start.clone();
        add_scaled(&mut moments.records, 1.0, &combine(&self.rule.weights(offset as f64), &self.changes));
        moments
    }
}

/// The first guess at the change stands in for the size of a block that starts at zero.
fn entry_scales(scales: Vec<f64>, guess: &[f64]) -> Vec<f64> {
    let least = if largest(&scales) > 0.0 { 0.0 } else { largest(guess) };
    scales.into_iter().map(|scale| scale.max(least).max(f64::MIN_POSITIVE)).collect()
}

fn reciprocals(values: &[f64]) -> Vec<f64> {
    values.iter().map(|value| 1.0 / value).collect()
}

/// Multiplies each block of `blocks`, entry by entry.
fn rescale(blocks: &mut [f64], factors: &[f64]) {
    for block in blocks.chunks_exact_mut(factors.len()) {
        block.iter_mut().zip(factors).for_each(|(value, factor)| *value *= factor);
    }
}

fn add_combination(out: &mut [f64], weights: &AtNodes, by_node: &[f64]) {
    add_parts(out, 1.0, &std::array::from_fn::<_, NODES, _>(|node| (node, weights[node])), by_node, out.len());
}

/// The weighted sum of the parts of `by_node`.
fn combine(weights: &AtNodes, by_node: &[f64]) -> Vec<f64> {
    let mut sum = vec![0.0; by_node.len() / NODES];
    add_combination(&mut sum, weights, by_node);
    sum
}

/// The equations for one block. Its vectors hold the block for each class, for each node.
struct System<'a> {
    linear: &'a Linearized,
    block: Block,
    size: usize,
    rule: &'a Collocation,
    alphas: AtNodes,
    /// The slow motion along each eigenvalue, or each pair of them.
    slow: Vec<ScalarProblem>,
    /// The columns of the chain's fundamental matrix.
    poisson: Vec<Vec<(usize, f64)>>,
}

impl<'a> System<'a> {
    fn new(linear: &'a Linearized, block: Block, rule: &'a Collocation, alphas: AtNodes) -> Self {
        let eigenvalues: Vec<Complex> = linear.spectrum().iter().flat_map(|spectrum| spectrum.eigenvalues()).collect();
        let rates = match block {
            Block::Mean | Block::Cross => eigenvalues,
            Block::Square => (0..linear.dim)
                .flat_map(|i| (0..=i).map(move |j| (i, j)))
                .map(|(i, j)| eigenvalues[i] + eigenvalues[j])
                .collect(),
            Block::Sum | Block::SumSquare => vec![0.0.into()],
        };
        let slow = rates.into_iter().map(|rate| rule.scalar_problem(&alphas, rate)).collect();
        let columns = linear.mixing.fundamental().into_iter().flat_map(|z| z.as_slice().chunks(z.nrows()));
        let poisson = columns.map(|column| column.iter().copied().enumerate().collect()).collect();
        Self { linear, block, size: block.span(linear.dim).len(), rule, alphas, slow, poisson }
    }

    /// The change at each node, with each entry right to `tolerance` times its scale. `guess` is the preconditioned
    /// right side.
    fn solve(&self, mut guess: Vec<f64>, scales: &[f64], tolerance: f64) -> Option<Vec<f64>> {
        let shrinking = reciprocals(scales);
        let mut apply = |scaled: &[f64]| {
            let mut change = scaled.to_vec();
            rescale(&mut change, scales);
            let mut image = self.precondition(self.apply(&change));
            rescale(&mut image, &shrinking);
            image
        };
        rescale(&mut guess, &shrinking);
        let mut change = gmres(&mut apply, guess, tolerance, MOST_ITERATIONS)?;
        rescale(&mut change, scales);
        Some(change)
    }

    /// Adds `sign` times the change in one step that the block `x` causes by itself. Each class's part of `x` starts
    /// `stride` after the last.
    fn add_own_change(&self, out: &mut [f64], sign: f64, alpha: f64, x: &[f64], stride: usize, scratch: &mut [f64]) {
        let (d, size) = (self.linear.dim, self.size);
        let (change, rest) = scratch.split_at_mut(out.len());
        let (moved, rest) = rest.split_at_mut(out.len());
        let (arrived, rest) = rest.split_at_mut(size);
        change.fill(0.0);
        moved.fill(0.0);
        for state in &self.linear.states {
            state.gather(d, arrived, x, stride);
            add_scaled(&mut moved[state.class * size..][..size], 1.0, arrived);
            own_change(d, state, self.block, alpha, arrived, &mut change[state.class * size..][..size], rest);
        }
        // Moving between classes leaves the total alone. Its rounding must go, or it would swamp a tiny step.
        arrived.fill(0.0);
        for (class, moved) in moved.chunks_exact_mut(size).enumerate() {
            add_scaled(moved, -1.0, &x[class * stride..]);
            add_scaled(arrived, 1.0, moved);
        }
        for (moved, weight) in moved.chunks_exact_mut(size).zip(&self.linear.mixing.law.of_class) {
            add_scaled(moved, -weight, arrived);
        }
        add_scaled(change, 1.0, moved);
        add_scaled(out, sign, change);
    }

    fn scratch(&self) -> Vec<f64> {
        vec![0.0; (2 * self.linear.classes() + 3) * self.size]
    }

    /// The change in one step at each node if this block stayed at its start.
    fn right_side(&self, couplings: &Couplings, before: &[f64], after: &[f64]) -> Vec<f64> {
        let (d, size, classes) = (self.linear.dim, self.size, self.linear.classes());
        let (record, start) = (record_size(d), self.block.span(d).start);
        let (mut right, mut arrived, mut scratch) =
            (vec![0.0; NODES * classes * size], vec![0.0; start], self.scratch());
        for (node, out) in right.chunks_mut(classes * size).enumerate() {
            let (alpha, before, after) =
                (self.alphas[node], &before[node * classes * record..], &after[node * classes * record..]);
            self.add_own_change(out, 1.0, alpha, &before[start..], record, &mut scratch);
            for state in &self.linear.states {
                state.gather(d, &mut arrived, before, record);
                noise_change(
                    d,
                    state,
                    self.block,
                    alpha,
                    couplings,
                    &arrived,
                    &mut out[state.class * size..][..size],
                    &mut scratch,
                );
            }
            out.chunks_mut(size)
                .zip(after.chunks(record))
                .for_each(|(out, after)| new_term(d, self.block, couplings, after, out));
        }
        right
    }

    /// The polynomial's change over the step at each node.
    fn differences(&self, change: &[f64]) -> Vec<f64> {
        let (mut differences, part) = (vec![0.0; change.len()], change.len() / NODES);
        for (out, weights) in differences.chunks_exact_mut(part).zip(&self.rule.difference) {
            add_combination(out, weights, change);
        }
        differences
    }

    fn apply(&self, change: &[f64]) -> Vec<f64> {
        let (mut image, part, mut scratch) = (self.differences(change), change.len() / NODES, self.scratch());
        for ((out, x), alpha) in image.chunks_mut(part).zip(change.chunks(part)).zip(self.alphas) {
            self.add_own_change(out, -1.0, alpha, x, self.size, &mut scratch);
        }
        image
    }

    fn precondition(&self, mut residual: Vec<f64>) -> Vec<f64> {
        let (size, law) = (self.size, &self.linear.mixing.law.of_class);
        let Some(spectrum) = self.linear.spectrum() else { return residual };
        let (mut solved, mut totals, mut total) =
            (vec![0.0; residual.len()], vec![[0.0; NODES]; size], vec![0.0; size]);
        for (node, (residual, out)) in
            residual.chunks_mut(law.len() * size).zip(solved.chunks_mut(law.len() * size)).enumerate()
        {
            total.fill(0.0);
            residual.chunks_exact(size).for_each(|part| add_scaled(&mut total, 1.0, part));
            totals.iter_mut().zip(&total).for_each(|(entry, total)| entry[node] = total / self.alphas[node]);
            residual.chunks_exact_mut(size).zip(law).for_each(|(part, weight)| add_scaled(part, -weight, &total));
            out.chunks_exact_mut(size)
                .zip(&self.poisson)
                .for_each(|(out, terms)| add_parts(out, 1.0, terms, residual, size));
        }
        match self.block {
            Block::Mean | Block::Cross => spectrum.solve(&mut totals, false, &|i, _, right| self.slow[i].solve(right)),
            Block::Square => spectrum.solve(&mut totals, true, &|i, j, right| {
                self.slow[i.max(j) * (i.max(j) + 1) / 2 + i.min(j)].solve(right)
            }),
            Block::Sum | Block::SumSquare => {
                totals.iter_mut().for_each(|entry| *entry = self.slow[0].solve(entry.map(Complex::from)).map(|z| z.re))
            }
        }
        for (k, out) in solved.chunks_exact_mut(size).enumerate() {
            out.iter_mut().zip(&totals).for_each(|(out, total)| *out += law[k % law.len()] * total[k / law.len()]);
        }
        solved
    }
}
