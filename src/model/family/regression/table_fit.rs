//! A table's fit, as the page and scripts tell of it: by its columns' names, in their units, and as a loss.

use super::fit::{Failure, Objective, Scale};
use super::{Design, Loss};
use crate::input::table::Table;
use crate::math::eigenvalues::eigenvalues;
use crate::math::{Rows, dot, from_rows, norm, significant};
use std::rc::Rc;

/// An excess loss below this share of the terms that add up to it is only their rounding.
const CANCELLED: f64 = 1e-13;

/// What is asked of the columns.
#[derive(Clone, Copy)]
pub struct Terms {
    pub loss: Loss,
    pub ridge: f64,
    /// Whether θ belongs to the standardised columns, or to those of the file.
    pub is_standardized: bool,
}

/// The numbers of a fit.
pub struct Solution {
    pub terms: Terms,
    /// For each feature.
    pub scales: Vec<Scale>,
    pub root: Vec<f64>,
    /// The mean loss over the rows at θ*, with the ridge.
    pub least_loss: f64,
    /// H, the loss's second derivatives at θ*. It is −A*.
    curvature: Rows,
    /// A constant step that is about half the critical one, when rows are drawn independently.
    pub usual_step: f64,
    /// The least eigenvalue of H.
    pub least_curvature: f64,
    /// The root mean square of a row's field at θ = 0, in a typical coordinate.
    pub first_field: f64,
}

/// A solution, and the table that it is for.
pub struct TableFit {
    pub table: Rc<Table>,
    /// For each coordinate of θ, from the intercept on.
    pub names: Vec<String>,
    pub target: String,
    pub design: Rc<Design>,
    /// Remarks on how the table was read, and on what was left out.
    pub notices: Vec<String>,
    pub solution: Solution,
}

impl Solution {
    /// `features` has a list of values for each column, none of them constant.
    pub fn new(features: &Rows, targets: &[f64], terms: Terms) -> Result<Self, Failure> {
        let scales: Vec<Scale> = features.iter().map(|values| Scale::of(values)).collect();
        let mut columns = vec![vec![1.0; targets.len()]];
        let mut ridges = vec![0.0];
        for (values, scale) in features.iter().zip(&scales) {
            columns.push(values.iter().map(|&value| scale.standardize(value)).collect());
            let unit = if terms.is_standardized { 1.0 } else { scale.deviation };
            ridges.push(terms.ridge / unit / unit);
        }
        let objective = Objective { columns, targets, loss: terms.loss, ridges };
        let minimum = objective.minimum()?;
        let squares =
            row_squares(if terms.is_standardized { &objective.columns[1..] } else { features }, targets.len());
        let (root, curvature) = if terms.is_standardized {
            (minimum.at, minimum.curvature)
        } else {
            (unstandardized(&scales, &minimum.at), curvature_in_original_units(&scales, &minimum.curvature))
        };
        Ok(Self {
            usual_step: usual_step(&squares, terms),
            least_curvature: eigenvalues(&from_rows(&curvature), false)
                .and_then(|all| Some(all.last()?.re))
                .unwrap_or(0.0),
            first_field: first_field(&squares, targets, terms.loss) / (root.len() as f64).sqrt(),
            least_loss: minimum.value,
            terms,
            scales,
            root,
            curvature,
        })
    }

    /// A value of θ as the coefficients of the columns as they are in the file.
    pub fn in_original_units(&self, theta: &[f64]) -> Vec<f64> {
        if self.terms.is_standardized { unstandardized(&self.scales, theta) } else { theta.to_vec() }
    }

    /// ½ tr(H E[eeᵀ]), for an error e with this mean and covariance. For the squared loss it is the mean excess over
    /// the least, and for the logistic the limit of that near θ*. NaN if rounding has left no digit of it.
    pub fn quadratic_excess(&self, mean: &[f64], covariance: &dyn Fn(usize, usize) -> f64) -> f64 {
        let mut total = 0.0;
        let mut sizes = 0.0;
        for (i, row) in self.curvature.iter().enumerate() {
            for (j, entry) in row.iter().enumerate() {
                let term = entry * (mean[i] * mean[j] + covariance(i, j));
                total += term;
                sizes += term.abs();
            }
        }
        if total >= CANCELLED * sizes { total / 2.0 } else { f64::NAN }
    }
}

fn unstandardized(scales: &[Scale], theta: &[f64]) -> Vec<f64> {
    let mut original = theta.to_vec();
    for (i, scale) in (1..).zip(scales) {
        original[i] /= scale.deviation;
        original[0] -= original[i] * scale.mean;
    }
    original
}

/// MHMᵀ, where M takes a standardised row back to the file's.
fn curvature_in_original_units(scales: &[Scale], curvature: &Rows) -> Rows {
    let restore_and_transpose = |matrix: &Rows| -> Rows {
        let restored = |i: usize, j: usize| match i.checked_sub(1) {
            Some(feature) => scales[feature].mean * matrix[0][j] + scales[feature].deviation * matrix[i][j],
            None => matrix[0][j],
        };
        (0..matrix.len()).map(|j| (0..matrix.len()).map(|i| restored(i, j)).collect()).collect()
    };
    restore_and_transpose(&restore_and_transpose(curvature))
}

/// ‖x‖² for each row, with the intercept's 1.
fn row_squares(features: &[Vec<f64>], rows: usize) -> Vec<f64> {
    let mut squares = vec![1.0; rows];
    for values in features {
        squares.iter_mut().zip(values).for_each(|(square, value)| *square += value * value);
    }
    squares
}

/// The root mean square of the length of a row's field at θ = 0.
fn first_field(squares: &[f64], targets: &[f64], loss: Loss) -> f64 {
    let [prediction, ..] = loss.prediction(0.0);
    let lengths: Vec<f64> = squares.iter().zip(targets).map(|(square, y)| square.sqrt() * (y - prediction)).collect();
    norm(&lengths) / (lengths.len() as f64).sqrt()
}

/// A step of 1/‖x‖² fits its row exactly, and one of twice that overshoots. Long rows do the harm, so the mean of ‖x‖²
/// is weighted by ‖x‖² itself.
fn usual_step(squares: &[f64], terms: Terms) -> f64 {
    let typical_square = dot(squares, squares) / squares.iter().sum::<f64>();
    let steepest_slope = match terms.loss {
        Loss::Squared => 1.0,
        Loss::Logistic => 0.25,
    };
    significant(1.0 / (steepest_slope * typical_square + terms.ridge), 1)
}
