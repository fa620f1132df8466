//! The fit to a whole table, by Newton's method.
//!
//! It always works on centred and scaled columns, where years or timestamps are no harder than any other numbers.
//! Each step starts from the residuals themselves, which wins back the digits that the normal equations lose.

use super::Loss;
use crate::math::{Rows, add_scaled, dot, largest, log_add};

/// A column follows from the others if they leave less than this share of its variance unexplained.
const UNEXPLAINED: f64 = 1e-11;

/// As classes separate, the rows' weights fade. A pivot below this share of its diagonal is then only rounding.
const FADED: f64 = 1e-14;

/// One step solves a least-squares problem, and each further one gains at least five digits.
const SQUARED_STEPS: usize = 4;

/// A logistic fit takes about 8 steps. Under separation each adds only 1 to the margins, and 25 prove it.
const MOST_STEPS: usize = 80;
const MOST_HALVINGS: usize = 40;

/// Newton's method doubles its digits, so a step that moves no prediction by more than this is the last.
const SETTLED: f64 = 1e-7;

/// A row counts as lying on a dividing line if it is this near, as a share of the farthest row's distance.
const ON_THE_LINE: f64 = 1e-9;

/// A column takes part in a combination if its weight is this share of the largest.
const TAKES_PART: f64 = 1e-4;

/// This many rows of every column fit in the processor's cache together.
const BLOCK: usize = 512;

/// A column's mean and population standard deviation.
#[derive(Clone, Copy)]
pub struct Scale {
    pub mean: f64,
    pub deviation: f64,
}

impl Scale {
    /// Of values that are not all the same.
    pub fn of(values: &[f64]) -> Self {
        let average = |term: &dyn Fn(f64) -> f64| values.iter().map(|&x| term(x)).sum::<f64>() / values.len() as f64;
        let rough = average(&|x| x);
        let mean = rough + average(&|x| x - rough);
        // Squares of tiny values would underflow.
        let unit = largest(values);
        Self { mean, deviation: unit * average(&|x| ((x - mean) / unit).powi(2)).sqrt() }
    }

    pub fn standardize(self, value: f64) -> f64 {
        (value - self.mean) / self.deviation
    }
}

/// Why there is no one best fit. Coordinates count from the intercept's 0.
pub enum Failure {
    /// A coordinate's column is a combination of earlier ones.
    Dependent { coordinate: usize, on: Vec<usize> },
    /// A combination of these has one class on each side of it, and unless it is complete some rows on it.
    Separated { by: Vec<usize>, is_complete: bool },
    /// The coefficients went on growing, so the classes are at least very nearly separated.
    Unsettled,
}

/// The mean loss over the rows, with the ridge, in standardised coordinates.
pub struct Objective<'a> {
    /// The intercept's ones, and then the standardised features.
    pub columns: Rows,
    pub targets: &'a [f64],
    pub loss: Loss,
    /// The ridge on each coordinate.
    pub ridges: Vec<f64>,
}

pub struct Minimum {
    pub at: Vec<f64>,
    pub value: f64,
    /// The matrix of second derivatives there.
    pub curvature: Rows,
}

impl Objective<'_> {
    pub fn minimum(&self) -> Result<Minimum, Failure> {
        let mut at = vec![0.0; self.columns.len()];
        let mut scores = self.scores(&at);
        let mut curvature = self.curvature(&scores);
        let mut factor = cholesky(&curvature, UNEXPLAINED).map_err(dependence)?;
        for taken in 1..=MOST_STEPS {
            let step = solve(&factor, self.mean_field(&at, &scores));
            let changes = self.scores(&step);
            let is_last = match self.loss {
                Loss::Squared => taken == SQUARED_STEPS,
                Loss::Logistic => largest(&changes) < SETTLED,
            };
            let mut share = 1.0;
            if self.loss == Loss::Logistic && !is_last {
                self.check_overlap(&step, &changes)?;
                self.check_overlap(&at, &scores)?;
                share = self.descending_share(&at, &scores, &step, &changes);
            }
            add_scaled(&mut at, share, &step);
            scores = self.scores(&at);
            if self.loss == Loss::Logistic {
                curvature = self.curvature(&scores);
                factor = cholesky(&curvature, FADED).map_err(|_| Failure::Unsettled)?;
            }
            if is_last {
                return Ok(Minimum { value: self.value(&at, &scores), at, curvature });
            }
        }
        Err(Failure::Unsettled)
    }

    /// xᵀθ for each row.
    fn scores(&self, theta: &[f64]) -> Vec<f64> {
        let mut scores = vec![0.0; self.targets.len()];
        self.columns.iter().zip(theta).for_each(|(column, &weight)| add_scaled(&mut scores, weight, column));
        scores
    }

    fn value(&self, theta: &[f64], scores: &[f64]) -> f64 {
        let of_row = |(&score, &target): (&f64, &f64)| match self.loss {
            Loss::Squared => (target - score).powi(2) / 2.0,
            Loss::Logistic => log_add(0.0, -side(target) * score),
        };
        let penalty: f64 = theta.iter().zip(&self.ridges).map(|(weight, ridge)| ridge * weight * weight / 2.0).sum();
        scores.iter().zip(self.targets).map(of_row).sum::<f64>() / scores.len() as f64 + penalty
    }

    /// Minus the gradient.
    fn mean_field(&self, theta: &[f64], scores: &[f64]) -> Vec<f64> {
        let residual = |(&score, &target): (&f64, &f64)| match self.loss {
            Loss::Squared => target - score,
            // In this form a row that is nearly certain keeps its digits.
            Loss::Logistic => side(target) / (1.0 + (side(target) * score).exp()),
        };
        let residuals: Vec<f64> = scores.iter().zip(self.targets).map(residual).collect();
        let entry = |i: usize| dot(&self.columns[i], &residuals) / scores.len() as f64 - self.ridges[i] * theta[i];
        (0..theta.len()).map(entry).collect()
    }

    fn curvature(&self, scores: &[f64]) -> Rows {
        let weight = |&score: &f64| match self.loss {
            Loss::Squared => 1.0,
            Loss::Logistic => 1.0 / (2.0 + 2.0 * score.cosh()),
        };
        let weights: Vec<f64> = scores.iter().map(|score| weight(score) / scores.len() as f64).collect();
        let dim = self.columns.len();
        let mut sums = vec![vec![0.0; dim]; dim];
        let mut weighted = Vec::new();
        for (start, weights) in (0..).step_by(BLOCK).zip(weights.chunks(BLOCK)) {
            for (i, column) in self.columns.iter().enumerate() {
                weighted.clear();
                weighted.extend(weights.iter().zip(&column[start..]).map(|(weight, value)| weight * value));
                for (sum, other) in sums[i].iter_mut().zip(&self.columns[..=i]) {
                    *sum += dot(&weighted, &other[start..]);
                }
            }
        }
        let entry = |i: usize, j: usize| sums[i.max(j)][i.min(j)] + if i == j { self.ridges[i] } else { 0.0 };
        (0..dim).map(|i| (0..dim).map(|j| entry(i, j)).collect()).collect()
    }

    /// Without a ridge, a direction whose `scores` put no row on the wrong side lowers the loss for ever.
    fn check_overlap(&self, direction: &[f64], scores: &[f64]) -> Result<(), Failure> {
        let slack = ON_THE_LINE * largest(scores);
        let margins = scores.iter().zip(self.targets).map(|(score, &target)| side(target) * score);
        if largest(&self.ridges) > 0.0 || slack == 0.0 || margins.clone().any(|margin| margin < -slack) {
            return Ok(());
        }
        let is_complete = margins.clone().all(|margin| margin > slack);
        Err(Failure::Separated { by: taking_part(direction), is_complete })
    }

    /// The share of a step that does not raise the loss by more than rounding could.
    fn descending_share(&self, theta: &[f64], scores: &[f64], step: &[f64], changes: &[f64]) -> f64 {
        let allowed = self.value(theta, scores) * (1.0 + 1e-10);
        let moved = |from: &[f64], share: f64, by: &[f64]| {
            let mut to = from.to_vec();
            add_scaled(&mut to, share, by);
            to
        };
        let descends = |&share: &f64| self.value(&moved(theta, share, step), &moved(scores, share, changes)) <= allowed;
        std::iter::successors(Some(1.0), |share| Some(share / 2.0)).take(MOST_HALVINGS).find(descends).unwrap_or(0.0)
    }
}

/// +1 for the class 1, and −1 for the class 0.
fn side(target: f64) -> f64 {
    2.0 * target - 1.0
}

/// The coordinates, other than the intercept, that have weight in a combination.
fn taking_part(weights: &[f64]) -> Vec<usize> {
    let least = TAKES_PART * largest(&weights[1..]);
    (1..weights.len()).filter(|&i| weights[i].abs() > least).collect()
}

/// From the factor as far as it got, whose last row is that of the dependent column.
fn dependence(mut factor: Rows) -> Failure {
    let row = factor.pop().unwrap_or_default();
    Failure::Dependent { coordinate: factor.len(), on: taking_part(&back_substitute(&factor, row)) }
}

/// The rows of L, where LLᵀ is the matrix. If a pivot is below this share of its diagonal, the rows up to that one.
fn cholesky(matrix: &Rows, least_share: f64) -> Result<Rows, Rows> {
    let mut factor = Rows::new();
    for (i, entries) in matrix.iter().enumerate() {
        let mut row = forward_substitute(&factor, entries);
        let pivot = entries[i] - dot(&row, &row);
        let is_clear = pivot > least_share * entries[i];
        row.extend(is_clear.then(|| pivot.sqrt()));
        factor.push(row);
        if !is_clear {
            return Err(factor);
        }
    }
    Ok(factor)
}

fn forward_substitute(factor: &Rows, right: &[f64]) -> Vec<f64> {
    let mut solution = Vec::new();
    for (i, row) in factor.iter().enumerate() {
        solution.push((right[i] - dot(&row[..i], &solution)) / row[i]);
    }
    solution
}

fn back_substitute(factor: &Rows, mut right: Vec<f64>) -> Vec<f64> {
    for (i, row) in factor.iter().enumerate().rev() {
        right[i] /= row[i];
        let solved = right[i];
        add_scaled(&mut right[..i], -solved, &row[..i]);
    }
    right
}

fn solve(factor: &Rows, right: Vec<f64>) -> Vec<f64> {
    back_substitute(factor, forward_substitute(factor, &right))
}
