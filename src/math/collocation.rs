//! Polynomials through whole-number nodes, for solving a recursion over many steps at once.
//!
//! Over a stretch of steps t = 0…length, a sequence is taken to be its value at 0 plus a polynomial that vanishes
//! there. The polynomial is held as its values at `NODES` offsets, at each of which the recursion t → t + 1 is imposed.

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
    pub difference: [AtNodes; NODES],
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

    fn others(&self, node: usize) -> impl Iterator<Item = f64> + use<> {
        let mut others = self.offsets;
        others[node] = 0.0;
        others.into_iter()
    }

    /// Gives p(t) from the values at the nodes.
    pub fn weights(&self, t: f64) -> AtNodes {
        std::array::from_fn(|k| self.others(k).map(|other| (t - other) / (self.offsets[k] - other)).product())
    }

    /// Prepares to solve (p(tⱼ + 1) − p(tⱼ))/αⱼ − λ p(tⱼ) = rⱼ for the values at the nodes.
    pub fn scalar_problem(&self, alphas: &AtNodes, lambda: Complex) -> ScalarProblem {
        let mut lu: [[Complex; NODES]; NODES] =
            std::array::from_fn(|j| self.difference[j].map(|d| (d / alphas[j]).into()));
        (0..NODES).for_each(|j| lu[j][j] -= lambda);
        // No pivoting: the result only preconditions an iteration whose residual is checked.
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
