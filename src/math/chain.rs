//! Finite Markov chains and their stationary law.
//!
//! States with the same row of P form a *class*. TD learning has a state for each transition but a class only for
//! each place that it can land in, and i.i.d. noise has a single class; all linear algebra is done on classes.

use super::{Matrix, Rows, add_scaled};

#[derive(Clone, Debug)]
pub struct Chain {
    /// The class of each state.
    pub class_of: Vec<usize>,
    /// For each class, the states that can follow it, in increasing order, with their probabilities.
    pub rows: Vec<Vec<(usize, f64)>>,
}

/// The class of each row, and the row of each class.
pub fn classify<Row: PartialEq>(rows: impl Iterator<Item = Row>) -> (Vec<usize>, Vec<Row>) {
    let mut class_of = Vec::new();
    let mut distinct = Vec::new();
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
    pub fn lumped(&self) -> Matrix {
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
        let mut unreached = self.states();
        while let Some((class, distance)) = queue.pop_front().filter(|_| unreached > 0) {
            for &(state, _) in &self.rows[class] {
                unreached -= usize::from(distances[state].is_none());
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn finds_period_and_reducibility() {
        let cycle =
            Chain::from_matrix(&(0..4).map(|i| (0..4).map(|j| f64::from(j == (i + 1) % 4)).collect()).collect());
        assert_eq!((cycle.period(), cycle.unreachable()), (4, None));
        assert_eq!(Chain::sticky(1.0).unreachable(), Some((0, 1)));
        assert_eq!((Chain::sticky(0.5).classes(), Chain::sticky(0.5).period()), (1, 1));
    }

    #[test]
    fn a_chain_that_barely_mixes_keeps_its_law() {
        let law = Chain::from_matrix(&vec![vec![1.0 - 1e-15, 1e-15], vec![3e-15, 1.0 - 3e-15]]).stationary();
        assert!((law.of_class[0] - 0.75).abs() < 1e-15);
    }
}
