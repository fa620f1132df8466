//! Finite Markov chains, their stationary law and Poisson's equation (33).
//!
//! States with the same row of P form a *class*. TD learning has a state for each transition but a class only for
//! each place that it can land in, and i.i.d. noise has a single class; all linear algebra is done on classes.

use super::{Matrix, Rows, add_scaled, inverse, spectrum::Spectrum};

#[derive(Clone, Debug)]
pub struct Chain {
    /// The class of each state.
    pub class_of: Vec<usize>,
    /// For each class, the states that can follow it, in increasing order, with their probabilities.
    pub rows: Vec<Vec<(usize, f64)>>,
}

/// The class of each row, and the row of each class.
pub fn classify<Row: PartialEq>(rows: impl Iterator<Item = Row>) -> (Vec<usize>, Vec<Row>) {
    let (mut class_of, mut distinct) = (Vec::new(), Vec::new());
    for row in rows {
        let class = distinct.iter().position(|known| *known == row).unwrap_or(distinct.len());
        class_of.push(class);
        if class == distinct.len() {
            distinct.push(row);
        }
    }
    (class_of, distinct)
}

impl Chain {
    pub fn from_matrix(p: &Rows) -> Self {
        let sparse = |dense: &Vec<f64>| dense.iter().copied().enumerate().filter(|&(_, p)| p != 0.0).collect();
        let (class_of, rows) = classify(p.iter().map(sparse));
        Self { class_of, rows }
    }

    /// Two states, each kept with probability `stay`.
    pub fn sticky(stay: f64) -> Self {
        Self::from_matrix(&vec![vec![stay, 1.0 - stay], vec![1.0 - stay, stay]])
    }

    pub fn independent(law: &[f64]) -> Self {
        Self { class_of: vec![0; law.len()], rows: vec![law.iter().copied().enumerate().collect()] }
    }

    pub fn states(&self) -> usize {
        self.class_of.len()
    }

    pub fn classes(&self) -> usize {
        self.rows.len()
    }

    /// The row of P that the states of a class share.
    pub fn dense_row(&self, class: usize) -> Vec<f64> {
        let mut row = vec![0.0; self.states()];
        self.rows[class].iter().for_each(|&(state, p)| row[state] = p);
        row
    }

    /// The transition matrix between classes. It has the same non-zero eigenvalues as P.
    fn lumped(&self) -> Matrix {
        let mut p = Matrix::zeros(self.classes(), self.classes());
        for (class, row) in self.rows.iter().enumerate() {
            row.iter().for_each(|&(state, chance)| p[(class, self.class_of[state])] += chance);
        }
        p
    }

    /// The number of steps from class `from` to each state, or `None` where there is no way.
    fn distances(&self, from: usize) -> Vec<Option<usize>> {
        let mut distances = vec![None; self.states()];
        let mut seen = vec![false; self.classes()];
        seen[from] = true;
        let mut queue = std::collections::VecDeque::from([(from, 0)]);
        while let Some((class, distance)) = queue.pop_front() {
            for &(state, _) in &self.rows[class] {
                distances[state].get_or_insert(distance + 1);
                if !std::mem::replace(&mut seen[self.class_of[state]], true) {
                    queue.push_back((self.class_of[state], distance + 1));
                }
            }
        }
        distances
    }

    /// A pair of states such that the second cannot be reached from the first, if the chain is reducible.
    pub fn unreachable(&self) -> Option<(usize, usize)> {
        (0..self.classes()).find_map(|class| {
            let to = self.distances(class).iter().position(Option::is_none)?;
            Some((self.class_of.iter().position(|&c| c == class)?, to))
        })
    }

    /// The period of an irreducible chain: 1 if it is aperiodic.
    pub fn period(&self) -> usize {
        let mut level = vec![usize::MAX; self.classes()];
        level[0] = 0;
        for (distance, &class) in self.distances(0).iter().zip(&self.class_of) {
            level[class] = level[class].min(distance.unwrap_or(usize::MAX));
        }
        let mut period = 0;
        for (row, from) in self.rows.iter().zip(&level).filter(|(_, from)| **from != usize::MAX) {
            for &(state, _) in row {
                let mut rest = (from + 1).abs_diff(level[self.class_of[state]]);
                while rest != 0 {
                    (period, rest) = (rest, period % rest);
                }
            }
        }
        period
    }

    /// 1 − |λ₂|, if the eigenvalues can be found.
    pub fn spectral_gap(&self) -> Option<f64> {
        let law = self.stationary().of_class;
        let mut p = self.lumped();
        (0..law.len()).for_each(|j| (0..law.len()).for_each(|i| p[(i, j)] -= law[j]));
        let second = Spectrum::new(&p)?.eigenvalues().map(|z| z.re.hypot(z.im)).fold(0.0, f64::max);
        Some(if second > 1.0 - 1e-13 { 0.0 } else { 1.0 - second })
    }

    /// By the elimination of Grassmann, Taksar and Heyman, which never subtracts and so stays accurate for chains
    /// that barely mix. A chain that never moves gets the uniform law.
    pub fn stationary(&self) -> Stationary {
        let size = self.classes();
        let mut p = self.lumped();
        let mut unique = true;
        for k in (1..size).rev() {
            let leaving: f64 = (0..k).map(|j| p[(k, j)]).sum();
            unique &= leaving > 0.0;
            let (kept, last) = p.as_mut_slice().split_at_mut(k * size);
            last[..k].iter_mut().for_each(|entering| *entering /= leaving);
            for column in kept.chunks_mut(size) {
                let onward = column[k];
                add_scaled(&mut column[..k], onward, last);
            }
        }
        let mut of_class = vec![1.0; size];
        for k in (1..size).filter(|_| unique) {
            of_class[k] = (0..k).map(|i| of_class[i] * p[(i, k)]).sum();
        }
        let total: f64 = of_class.iter().sum();
        of_class.iter_mut().for_each(|weight| *weight /= total);
        let mut of_state = vec![0.0; self.states()];
        for (row, weight) in self.rows.iter().zip(&of_class) {
            row.iter().for_each(|&(state, p)| of_state[state] += weight * p);
        }
        Stationary { of_class, of_state, unique }
    }
}

#[derive(Clone, Debug)]
pub struct Stationary {
    pub of_class: Vec<f64>,
    pub of_state: Vec<f64>,
    pub unique: bool,
}

/// A chain with what is needed to average over it and to solve Poisson's equation.
#[derive(Clone, Debug)]
pub struct Mixing {
    pub chain: Chain,
    pub law: Stationary,
    /// Z = (I − P + 1π)⁻¹ on classes; absent if the chain is reducible.
    pub fundamental: Option<Matrix>,
}

impl Mixing {
    pub fn new(chain: Chain) -> Self {
        let (law, p) = (chain.stationary(), chain.lumped());
        let system = Matrix::from_fn(p.nrows(), p.nrows(), |i, j| f64::from(i == j) - p[(i, j)] + law.of_class[j]);
        let fundamental = if law.unique { inverse(&system) } else { None };
        Self { chain, law, fundamental }
    }

    /// πg, for a function `g` of the state given as one column a state.
    pub fn mean(&self, g: &Matrix) -> Vec<f64> {
        let mut mean = vec![0.0; g.nrows()];
        for (values, &weight) in g.as_slice().chunks(g.nrows()).zip(&self.law.of_state) {
            add_scaled(&mut mean, weight, values);
        }
        mean
    }

    /// E[g(Φ₁) − πg | Φ₀], one column a class.
    pub fn next_deviation(&self, g: &Matrix) -> Matrix {
        let (size, mean) = (g.nrows(), self.mean(g));
        let mut next = Matrix::zeros(size, self.chain.classes());
        for (column, row) in next.as_mut_slice().chunks_mut(size).zip(&self.chain.rows) {
            row.iter().for_each(|&(state, p)| add_scaled(column, p, &g.as_slice()[state * size..]));
            add_scaled(column, -1.0, &mean);
        }
        next
    }

    /// Pĝ = Σₖ≥₁ E[g(Φₖ) − πg | Φ₀], one column a class. Then ĝ = g − πg + Pĝ solves (33) with mean zero.
    pub fn memory(&self, g: &Matrix) -> Option<Matrix> {
        Some(self.next_deviation(g) * self.fundamental.as_ref()?.transpose())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn finds_period_reducibility_and_gap() {
        let cycle =
            Chain::from_matrix(&(0..4).map(|i| (0..4).map(|j| f64::from(j == (i + 1) % 4)).collect()).collect());
        assert_eq!((cycle.period(), cycle.unreachable(), cycle.spectral_gap()), (4, None, Some(0.0)));
        assert_eq!(Chain::sticky(1.0).unreachable(), Some((0, 1)));
        assert_eq!((Chain::sticky(0.5).classes(), Chain::sticky(0.5).period()), (1, 1));
        assert!((Chain::sticky(0.3).spectral_gap().unwrap() - 0.6).abs() < 1e-14);
    }

    #[test]
    fn a_chain_that_barely_mixes_keeps_its_law() {
        let law = Chain::from_matrix(&vec![vec![1.0 - 1e-15, 1e-15], vec![3e-15, 1.0 - 3e-15]]).stationary();
        assert!((law.of_class[0] - 0.75).abs() < 1e-15);
    }
}
