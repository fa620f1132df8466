//! Polynomials through whole-number nodes, for solving a recursion over many steps at once.
//!
//! Over a stretch of steps t = 0…length, a sequence is taken to be its value at 0 plus a polynomial that vanishes
//! there. The polynomial is held as its values at `NODES` offsets, at each of which the recursion t → t + 1 is imposed.

use super::add_parts;
use super::spectrum::Complex;

pub const NODES: usize = 8;

/// Shorter stretches would have coinciding nodes.
pub const SHORTEST: u64 = 64;

/// The Radau IIA points, which damp stiff components as the recursion itself does.
const RADAU: [f64; NODES] = [0.022479, 0.114679, 0.265790, 0.452846, 0.647375, 0.819759, 0.943737, 1.0];

pub type AtNodes = [f64; NODES];

pub struct Collocation {
    pub offsets: AtNodes,
    /// Row j gives p(tⱼ + 1) − p(tⱼ) from the values at the nodes.
    difference: [AtNodes; NODES],
    /// Gives the polynomial's last Chebyshev coefficient, which measures how far the sequence is from smooth.
    pub roughness: AtNodes,
}

impl Collocation {
    pub fn new(length: u64) -> Self {
        let last = (length - 1) as f64;
        let offsets = RADAU.map(|fraction| (fraction * last).round());
        let mut rule = Self { offsets, difference: [[0.0; NODES]; NODES], roughness: [0.0; NODES] };
        for (j, offset) in offsets.into_iter().enumerate() {
            rule.difference[j] = rule.weights(offset + 1.0);
            // Π(1 + 1/gap) − 1, summed so that it keeps its digits when the gaps are huge.
            rule.difference[j][j] =
                rule.others(j).fold(0.0, |excess, other| excess + (1.0 + excess) / (offset - other));
            rule.roughness[j] = rule.others(j).fold(2.0, |weight, other| weight * last / (4.0 * (offset - other)));
        }
        rule
    }

    /// The other points at which p is known: the other nodes, and 0.
    fn others(&self, node: usize) -> impl Iterator<Item = f64> + use<> {
        let mut others = self.offsets;
        others[node] = 0.0;
        others.into_iter()
    }

    /// Gives p(t) from the values at the nodes.
    pub fn weights(&self, t: f64) -> AtNodes {
        std::array::from_fn(|k| self.others(k).map(|other| (t - other) / (self.offsets[k] - other)).product())
    }

    /// p(tⱼ + 1) − p(tⱼ) at each node, for polynomials whose values are given node after node.
    pub fn differences(&self, by_node: &[f64]) -> Vec<f64> {
        let mut differences = vec![0.0; by_node.len()];
        for (out, weights) in differences.chunks_exact_mut(by_node.len() / NODES).zip(&self.difference) {
            add_combination(out, weights, by_node);
        }
        differences
    }

    /// Prepares to solve (p(tⱼ + 1) − p(tⱼ) + lossⱼ p(tⱼ))/divisorⱼ − λ p(tⱼ) = rⱼ for the values at the nodes.
    pub fn scalar_problem(&self, losses: &AtNodes, divisors: &AtNodes, lambda: Complex) -> ScalarProblem {
        let mut lu: [[Complex; NODES]; NODES] =
            std::array::from_fn(|j| self.difference[j].map(|weight| (weight / divisors[j]).into()));
        (0..NODES).for_each(|j| lu[j][j] += losses[j] / divisors[j] - lambda);
        // No pivoting: at these nodes the pivots are of one size unless λ makes p grow, and then GMRES checks the result.
        for k in 0..NODES {
            lu[k][k] = lu[k][k].inv();
            let pivot_row = lu[k];
            for row in &mut lu[k + 1..] {
                row[k] *= pivot_row[k];
                for j in k + 1..NODES {
                    row[j] -= row[k] * pivot_row[j];
                }
            }
        }
        ScalarProblem(lu)
    }
}

fn add_combination(out: &mut [f64], weights: &AtNodes, by_node: &[f64]) {
    let terms: [(usize, f64); NODES] = std::array::from_fn(|node| (node, weights[node]));
    add_parts(out, 1.0, &terms, by_node, out.len());
}

/// The weighted sum of vectors that are given node after node.
pub fn combine(weights: &AtNodes, by_node: &[f64]) -> Vec<f64> {
    let mut sum = vec![0.0; by_node.len() / NODES];
    add_combination(&mut sum, weights, by_node);
    sum
}

/// LU factors, with the reciprocals of the pivots on the diagonal.
pub struct ScalarProblem([[Complex; NODES]; NODES]);

impl ScalarProblem {
    pub fn solve(&self, mut x: [Complex; NODES]) -> [Complex; NODES] {
        for (i, row) in self.0.iter().enumerate() {
            x[i] = (0..i).fold(x[i], |rest, j| rest - row[j] * x[j]);
        }
        for (i, row) in self.0.iter().enumerate().rev() {
            x[i] = (i + 1..NODES).fold(x[i], |rest, j| rest - row[j] * x[j]) * row[i];
        }
        x
    }
}
