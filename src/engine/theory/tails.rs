//! How the second and fourth moments grow or shrink at a given step size, and the critical steps between the two.

use crate::engine::linearized::Linearized;
use crate::engine::problem::Problem;
use crate::math::spectrum::log_spectral_radius;
use crate::math::{Matrix, add_scaled, dot, largest};
use serde::{Deserialize, Serialize};

/// Moment maps up to this size are handled as matrices; larger ones by power iteration.
const LARGEST_DENSE: usize = 32;
/// The most multiplications in one step of the second moment, and of the fourth.
const MOST_WORK: [f64; 2] = [4e6, 2e4];

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Tails {
    pub second: Growth,
    /// Absent where the dimension makes it too costly.
    pub fourth: Option<Growth>,
    /// E‖W‖² and E‖W‖⁴ of the martingale noise (48).
    pub noise_moments: [f64; 2],
}

/// The log of the factor by which a moment of the error is multiplied in each step, as a function of α.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Growth {
    /// The smallest α at which the moment stops shrinking.
    pub critical: f64,
    order: u32,
    /// Pairs of α and the log factor divided by α, from α = 0 upward.
    rates: Vec<[f64; 2]>,
}

impl Growth {
    /// The log factor per unit of step, for small steps.
    pub fn rate_at_zero(&self) -> f64 {
        self.rates[0][1]
    }

    pub fn at(&self, alpha: f64) -> f64 {
        let next = self.rates.partition_point(|[known, _]| *known <= alpha);
        let [from, rate] = self.rates[next - 1];
        match self.rates.get(next) {
            Some([to, next_rate]) => alpha * (rate + (next_rate - rate) * (alpha - from) / (to - from)),
            None => from * rate + f64::from(self.order) * (alpha / from).ln(),
        }
    }
}

impl Tails {
    pub fn new(problem: &Problem) -> Result<Self, String> {
        let linear = problem.linearized()?;
        if linear.work(2) > MOST_WORK[0] {
            return Err("This model is too large for its critical step to be found in reasonable time.".into());
        }
        let spectrum = linear.spectrum.as_ref().ok_or("The eigenvalues of A* could not be found.")?;
        let rightmost = spectrum.eigenvalues().map(|z| z.re).fold(f64::MIN, f64::max);
        let growth = |order| MomentMap { linear, order }.growth(rightmost);
        Ok(Self {
            second: growth(2),
            fourth: (linear.work(4) <= MOST_WORK[1]).then(|| growth(4)),
            noise_moments: noise_moments(problem),
        })
    }

    /// The fourth moment's log factor. Where it was not computed it is bounded by the second's at three times the
    /// step, which is exact for scalar independent noise and small steps, and cautious for noise with memory.
    pub fn fourth_growth(&self, alpha: f64) -> f64 {
        let estimate = || (self.second.at(3.0 * alpha) / 1.5).max(2.0 * self.second.at(alpha));
        self.fourth.as_ref().map_or_else(estimate, |fourth| fourth.at(alpha))
    }
}

fn noise_moments(problem: &Problem) -> [f64; 2] {
    let (mixing, dim, noise) = (&problem.mixing, problem.dim(), problem.fields(&problem.theta_star));
    let ahead = mixing.memory(&noise).unwrap_or_else(|| Matrix::zeros(dim, mixing.chain.classes()));
    let mut moments = [0.0; 2];
    for (class, (row, weight)) in mixing.chain.rows.iter().zip(&mixing.law.of_class).enumerate() {
        for &(state, chance) in row {
            let w: Vec<f64> = (0..dim)
                .map(|i| noise[(i, state)] + ahead[(i, mixing.chain.class_of[state])] - ahead[(i, class)])
                .collect();
            add_scaled(&mut moments, weight * chance, &[dot(&w, &w), dot(&w, &w).powi(2)]);
        }
    }
    moments
}

/// T_y ← (I + αA_y)^⊗order Σₓ P_xy Tₓ, on one tensor for each class.
struct MomentMap<'a> {
    linear: &'a Linearized,
    order: u32,
}

impl MomentMap<'_> {
    fn tensor_size(&self) -> usize {
        self.linear.dim.pow(self.order)
    }

    fn apply(&self, alpha: f64, tensors: &[f64]) -> Vec<f64> {
        let (d, size) = (self.linear.dim, self.tensor_size());
        let (mut out, mut tensor, mut moved) = (vec![0.0; tensors.len()], vec![0.0; size], vec![0.0; size]);
        for state in &self.linear.states {
            state.gather(d, &mut tensor, tensors, size);
            // Acts on the first index, then rotates it to the back.
            for _ in 0..self.order {
                moved.copy_from_slice(&tensor);
                state.add_product(d, &mut moved, alpha, &tensor, size / d);
                for (i, row) in moved.chunks(size / d).enumerate() {
                    row.iter().enumerate().for_each(|(rest, &value)| tensor[rest * d + i] = value);
                }
            }
            add_scaled(&mut out[state.class * size..][..size], 1.0, &tensor);
        }
        out
    }

    /// The log of the spectral radius, to about `tolerance` relative to the effect of one step.
    fn log_radius(&self, alpha: f64, tolerance: f64) -> f64 {
        let (d, size) = (self.linear.dim, self.tensor_size());
        let total = size * self.linear.classes();
        if self.order == 2 && total <= LARGEST_DENSE {
            let image = |k| self.apply(alpha, &(0..total).map(|i| f64::from(i == k)).collect::<Vec<_>>());
            return log_spectral_radius(Matrix::from_vec(total, total, (0..total).flat_map(image).collect()));
        }
        let identity = |k: usize| {
            f64::from((0..self.order / 2).map(|pair| k % size / (d * d).pow(pair)).all(|k| k % d == k / d % d))
        };
        let start: Vec<f64> = (0..total).map(identity).collect();
        let (mut tensors, mut radius) = (start.clone(), f64::NAN);
        let most = if self.order == 2 { (1e8 / self.linear.work(2)).clamp(100.0, 5000.0) } else { 150.0 };
        let mut calm = 0;
        for _ in 0..most as usize {
            let mut next = self.apply(alpha, &tensors);
            let ratio = dot(&next, &start) / dot(&tensors, &start);
            let change = (ratio / std::mem::replace(&mut radius, ratio) - 1.0).abs();
            calm = if change < tolerance * (alpha * self.linear.mean_slope.norm()).min(1.0).powi(2) {
                calm + 1
            } else {
                0
            };
            if calm == 3 || ratio <= 0.0 {
                break;
            }
            // Keeping a part of the old tensors damps the oscillation of periodic chains.
            add_scaled(&mut next, ratio / 4.0, &tensors);
            let scale = largest(&next);
            tensors = next.iter().map(|value| value / scale).collect();
        }
        radius.max(f64::MIN_POSITIVE).ln()
    }

    fn growth(&self, rightmost: f64) -> Growth {
        let unit = 1.0 / self.linear.slope_size.max(1e-30);
        let critical = if rightmost < -1e-12 / unit { self.critical_step(unit) } else { 0.0 };
        let mut rates = vec![[0.0, f64::from(self.order) * rightmost]];
        rates.extend((critical > 0.0).then_some([critical, 0.0]));
        let mut alpha = if critical > 0.0 { critical } else { 0.01 * unit };
        while rates.len() < 4 || alpha < 10.0 * unit {
            alpha *= if rates.len() < 4 { 1.6 } else { 3.0 };
            rates.push([alpha, self.log_radius(alpha, 1e-3) / alpha]);
        }
        Growth { critical, order: self.order, rates }
    }

    /// Walks down from an unstable step until four in a row are stable, then closes in by the Illinois method.
    fn critical_step(&self, unit: f64) -> f64 {
        let mut alpha =
            (0..40).map(|k| unit * 2f64.powi(k)).find(|&alpha| self.log_radius(alpha, 1e-3) > 0.0).unwrap_or(unit);
        let mut unstable = alpha;
        while alpha > 0.25 * unstable {
            alpha *= 0.7;
            if alpha < 1e-11 * unit {
                return 0.0;
            }
            if self.log_radius(alpha, 1e-4) >= 0.0 {
                unstable = alpha;
            }
        }
        let tolerance = if self.order == 2 { 1e-9 } else { 1e-3 };
        let point = |alpha: f64| (alpha, self.log_radius(alpha, tolerance) / alpha);
        let (mut old, mut new) = (point(0.68 * unstable), point(1.03 * unstable));
        for _ in 0..30 {
            if (new.0 - old.0).abs() < 10.0 * tolerance * new.0 || old.1 * new.1 >= 0.0 {
                break;
            }
            let next = point((old.0 * new.1 - new.0 * old.1) / (new.1 - old.1));
            old = if next.1 * new.1 < 0.0 { new } else { (old.0, old.1 / 2.0) };
            new = next;
        }
        new.0
    }
}
