//! Averages over a chain, and Poisson's equation (33), whose solution adds up what the present says about the future.

use super::chain::{Chain, Stationary};
use super::eigenvalues::modulus;
use super::inexact::{self, Inexact, Vector};
use super::spectrum::{Complex, Spectrum};
use super::{Matrix, Rows, add_scaled, product};
use std::cell::OnceCell;

/// An eigenvalue this near to 1 is taken from the fundamental matrix, where it is large and keeps its digits.
const NEARLY_ONE: f64 = 1e-4;

/// An eigenvalue of P is known to about this.
const ROUNDING: f64 = 1e-13;

#[derive(Clone, Debug)]
pub struct Mixing {
    pub chain: Chain,
    pub law: Stationary,
    visits: OnceCell<Rows>,
    fundamental: OnceCell<Matrix>,
}

impl Mixing {
    pub fn new(chain: Chain) -> Self {
        Self { law: chain.stationary(), chain, visits: OnceCell::new(), fundamental: OnceCell::new() }
    }

    /// The class in which the chain spends the most time.
    pub fn commonest_class(&self) -> usize {
        let law = &self.law.of_class;
        (0..law.len()).fold(0, |best, class| if law[class] > law[best] { class } else { best })
    }

    /// From each class, the expected visits to each before the commonest is reached. Like the stationary law it is
    /// found without subtracting, so every entry is accurate however slowly the chain mixes.
    fn visits(&self) -> Option<&Rows> {
        let count_visits = || {
            let size = self.chain.classes();
            let home = self.commonest_class();
            let mut moves = super::to_rows(&self.chain.lumped());
            let mut visits: Rows =
                (0..size).map(|i| (0..size).map(|j| f64::from(i == j && i != home)).collect()).collect();
            for class in (0..size).filter(|&class| class != home) {
                moves[class][class] = 0.0;
                let leaving: f64 = moves[class].iter().sum();
                moves[class].iter_mut().chain(&mut visits[class]).for_each(|entry| *entry /= leaving);
                let onward = moves[class].clone();
                let gathered = visits[class].clone();
                for other in (0..size).filter(|&other| other != home) {
                    let entering = std::mem::take(&mut moves[other][class]);
                    if entering != 0.0 {
                        add_scaled(&mut moves[other], entering, &onward);
                        add_scaled(&mut visits[other], entering, &gathered);
                    }
                }
            }
            visits
        };
        self.law.unique.then(|| self.visits.get_or_init(count_visits))
    }

    /// Z = (I − P + 1π)⁻¹ on classes; absent if the chain is reducible.
    pub fn fundamental(&self) -> Option<&Matrix> {
        let visits = self.visits()?;
        let law = &self.law.of_class;
        Some(self.fundamental.get_or_init(|| {
            let totals: Vec<f64> = visits.iter().map(|row| row.iter().sum()).collect();
            let excess = Matrix::from_fn(law.len(), law.len(), |i, j| visits[i][j] - totals[i] * law[j]);
            let means: Vec<f64> = excess.as_slice().chunks(law.len()).map(|column| super::dot(column, law)).collect();
            Matrix::from_fn(law.len(), law.len(), |i, j| excess[(i, j)] - means[j] + law[j])
        }))
    }

    /// 1 − |λ₂|, if the eigenvalues can be found.
    pub fn spectral_gap(&self) -> Option<f64> {
        let p = self.chain.lumped();
        let law = &self.law.of_class;
        let forgetful = Matrix::from_fn(law.len(), law.len(), |i, j| p[(i, j)] - law[j]);
        let (lingering, others): (Vec<Complex>, Vec<Complex>) =
            Spectrum::new(&forgetful)?.eigenvalues().partition(|&z| modulus(z - 1.0) < NEARLY_ONE);
        let gap_of = |z: Complex| Some(1.0 - modulus(z)).filter(|&gap| gap > ROUNDING).unwrap_or(0.0);
        let gap = others.into_iter().map(gap_of).fold(1.0, f64::min);
        if lingering.is_empty() {
            return Some(gap);
        }
        let Some(fundamental) = self.fundamental() else { return Some(0.0) };
        let spectrum = Spectrum::new(fundamental)?;
        // These are 1 − λ.
        let shortfalls = spectrum.eigenvalues().map(|z| z.inv()).filter(|&z| modulus(z) < 2.0 * NEARLY_ONE);
        Some(shortfalls.map(|z| (2.0 * z.re - z.norm_sqr()) / (1.0 + modulus(1.0 - z))).fold(gap, f64::min))
    }

    /// πg, for a function `g` of the state given as one column a state.
    pub fn mean(&self, g: &Matrix) -> Vec<f64> {
        let mut mean = vec![0.0; g.nrows()];
        for (values, &weight) in g.as_slice().chunks(g.nrows()).zip(&self.law.of_state) {
            add_scaled(&mut mean, weight, values);
        }
        mean
    }

    /// Pĝ = Σₖ≥₁ E[g(Φₖ) − πg | Φ₀], one column a class. Then ĝ = g − πg + Pĝ solves (33) with mean zero.
    pub fn memory(&self, g: &Matrix) -> Option<Matrix> {
        let (size, mean) = (g.nrows(), self.mean(g));
        let mut next = Matrix::zeros(size, self.chain.classes());
        for (column, row) in next.as_mut_slice().chunks_mut(size).zip(&self.chain.rows) {
            row.iter().for_each(|&(state, p)| add_scaled(column, p, &g.as_slice()[state * size..]));
            add_scaled(column, -1.0, &mean);
        }
        Some(product(&next, &self.fundamental()?.transpose()))
    }

    /// A probability or a count that was worked out from P: its roundings add up like a random walk.
    pub fn derived(&self, value: f64) -> Inexact {
        Inexact { value, error: (self.chain.classes() as f64).sqrt() * f64::EPSILON * value }
    }

    /// E[g(Φ₁) | Φ₀] for each class, given g for each state.
    pub fn expected_next(&self, g: &[Vector]) -> Vec<Vector> {
        let expected = |row: &Vec<(usize, f64)>| {
            let mut sum = vec![Inexact::ZERO; g[0].len()];
            row.iter().for_each(|&(state, p)| inexact::add_scaled(&mut sum, Inexact::rounded(p), &g[state]));
            sum
        };
        self.chain.rows.iter().map(expected).collect()
    }

    /// The stationary mean of a function of the class.
    pub fn class_mean(&self, by_class: &[Vector]) -> Vector {
        self.weighted_sum(&self.law.of_class, by_class)
    }

    /// The h with h − Ph = r − πr that is zero in the commonest class, for a function r of the class.
    pub fn accumulate(&self, by_class: &[Vector]) -> Option<Vec<Vector>> {
        let mean = self.class_mean(by_class);
        let deviations: Vec<Vector> = by_class.iter().map(|values| inexact::difference(values, &mean)).collect();
        Some(self.visits()?.iter().map(|visits| self.weighted_sum(visits, &deviations)).collect())
    }

    fn weighted_sum(&self, weights: &[f64], by_class: &[Vector]) -> Vector {
        let mut sum = vec![Inexact::ZERO; by_class[0].len()];
        for (&weight, values) in weights.iter().zip(by_class) {
            inexact::add_scaled(&mut sum, self.derived(weight), values);
        }
        sum
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_gap_keeps_its_digits_however_small() {
        let gap = |p: Rows| Mixing::new(Chain::from_matrix(&p)).spectral_gap().unwrap();
        assert_eq!(gap((0..4).map(|i| (0..4).map(|j| f64::from(j == (i + 1) % 4)).collect()).collect()), 0.0);
        assert!((gap(vec![vec![0.3, 0.7], vec![0.7, 0.3]]) - 0.6).abs() < 1e-14);
        assert!((gap(vec![vec![1.0 - 1e-15, 1e-15], vec![3e-15, 1.0 - 3e-15]]) / 4e-15 - 1.0).abs() < 1e-12);
    }
}
