//! Checks on a user's transition matrix and dimensions. States are numbered from 1 in messages.

use crate::input::array::Array;
use crate::input::{Checked, InputError, number};
use crate::math::{Rows, chain::Chain};
use crate::model::{MOST_DIMENSIONS, MOST_STATES};

pub fn dimension(key: &str, dim: usize) -> Checked<usize> {
    if dim > MOST_DIMENSIONS {
        return Err(InputError::new(key, format!("gives θ dimension {dim}; the limit is {MOST_DIMENSIONS}")));
    }
    Ok(dim)
}

pub fn states(count: usize) -> Checked<usize> {
    if count > MOST_STATES {
        return Err(InputError::new("P", format!("has {count} states; the limit is {MOST_STATES}")));
    }
    Ok(count)
}

/// One row for each of `states` states.
pub fn by_state(key: &str, array: &Array, states: usize) -> Checked<Rows> {
    let cause = || format!("is {}, but P has {states} states and it needs a row for each", array.size());
    array.rows(states).ok_or_else(|| InputError::new(key, cause()))
}

/// The rows of P, each scaled to sum to 1 if it does so up to its printed digits, with a notice if any needed that.
/// With `may_end`, a row may also sum to less.
pub fn transition_rows(p: &Array, may_end: bool) -> Checked<(Rows, Vec<String>)> {
    let fail = |cause: String| InputError::new("P", cause);
    let count = states(p.shape[0])?;
    let mut rows = p
        .rows(count)
        .filter(|rows| rows[0].len() == count)
        .ok_or_else(|| fail(format!("must be square, but is {}", p.size())))?;
    let columns_sum_to_one = (0..count).all(|j| (rows.iter().map(|row| row[j]).sum::<f64>() - 1.0).abs() < 1e-3);
    let mut scaled = Vec::new();
    for (index, row) in rows.iter_mut().enumerate() {
        if let Some(column) = row.iter().position(|&chance| chance < 0.0) {
            return Err(fail(format!("row {}, column {}: a probability cannot be negative", index + 1, column + 1)));
        }
        let total: f64 = row.iter().sum();
        if (total - 1.0).abs() < printing_error(row) {
            row.iter_mut().for_each(|chance| *chance /= total);
            scaled.extend(((total - 1.0).abs() > 1e-12).then(|| (index + 1).to_string()));
        } else if !(may_end && total < 1.0) {
            let hint = if columns_sum_to_one { "; the columns do, so it may need transposing" } else { "" };
            return Err(fail(format!("row {} sums to {}, not 1{hint}", index + 1, number::rounded(total, 8))));
        }
    }
    let which = match scaled.len() {
        0 => return Ok((rows, Vec::new())),
        1 => format!("Row {}", scaled[0]),
        2..=8 => format!("Rows {}", scaled.join(", ")),
        many => format!("{many} rows"),
    };
    Ok((rows, vec![format!("{which} of P summed to 1 only up to the printed digits, and got normalised.")]))
}

/// How far rounding could have moved a row's sum. One decimal is taken as exact: 0.5 and 0.4 are a slip.
fn printing_error(row: &[f64]) -> f64 {
    let fits = |scale: f64| row.iter().all(|&chance| (chance * scale - (chance * scale).round()).abs() < 1e-14 * scale);
    let scale = (2..12).map(|decimals| 10f64.powi(decimals)).find(|&scale| fits(scale)).unwrap_or(1e7);
    0.4999 * row.iter().filter(|&&chance| chance != 0.0).count() as f64 / scale
}

pub fn irreducible(chain: &Chain, advice: &str) -> Checked<()> {
    chain.unreachable().map_or(Ok(()), |(from, to)| {
        let cause =
            format!("the chain is reducible: state {} cannot be reached from state {}{advice}", to + 1, from + 1);
        Err(InputError::new("P", cause))
    })
}
