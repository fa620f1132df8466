//! Checks on a user's transition matrix and dimensions. States are numbered from 1 in messages.

use super::settings::TRANSITIONS;
use crate::input::{Checked, array::Array, number, param::Param};
use crate::math::{Rows, chain::Chain};
use crate::model::{MOST_DIMENSIONS, MOST_STATES};

pub fn dimension(param: &Param, dim: usize) -> Checked<usize> {
    if dim > MOST_DIMENSIONS {
        return Err(param.error(format!("gives θ dimension {dim}; the limit is {MOST_DIMENSIONS}")));
    }
    Ok(dim)
}

pub fn states(count: usize) -> Checked<usize> {
    if count > MOST_STATES {
        return Err(TRANSITIONS.error(format!("has {count} states; the limit is {MOST_STATES}")));
    }
    Ok(count)
}

/// One row for each of `states` states.
pub fn by_state(param: &Param, array: &Array, states: usize) -> Checked<Rows> {
    let cause = || format!("is {}, but P has {states} states and it needs a row for each", array.size());
    array.rows(states).ok_or_else(|| param.error(cause()))
}

/// A sum that is this near to 1 misses it only by the error of floating point.
pub const SUM_TOLERANCE: f64 = 1e-12;

/// Near enough to 1 for a hint.
const ROUGHLY: f64 = 1e-3;

/// The rows of P, each scaled to sum to 1 if it does so up to its printed digits, with a notice if any needed that.
/// With `may_end`, a row may also lack more than rounding to a fixed number of decimals explains.
pub fn transition_rows(p: &Array, may_end: bool) -> Checked<(Rows, Vec<String>)> {
    let is_clearly_short = |row: &[f64]| {
        let entries = row.iter().filter(|&&chance| chance != 0.0).count();
        1.0 - row.iter().sum::<f64>() >= HALF_A_DIGIT * entries as f64 / 10f64.powi(printed_decimals(row))
    };
    rows_with_endings(p, &|row| may_end && is_clearly_short(row))
}

/// The same, where `is_ending` says which of the rows that sum to less than 1 stay as they are.
pub fn rows_with_endings(p: &Array, is_ending: &dyn Fn(&[f64]) -> bool) -> Checked<(Rows, Vec<String>)> {
    let fail = |cause: String| TRANSITIONS.error(cause);
    let count = states(p.shape[0])?;
    let mut rows = p
        .rows(count)
        .filter(|rows| rows[0].len() == count)
        .ok_or_else(|| fail(format!("must be square, but is {}", p.size())))?;
    let column_sum = |j: usize| rows.iter().map(|row| row[j]).sum::<f64>();
    let columns_sum_to_one = (0..count).all(|j| (column_sum(j) - 1.0).abs() < ROUGHLY);
    let mut scaled = Vec::new();
    for (index, row) in rows.iter_mut().enumerate() {
        if let Some(column) = row.iter().position(|&chance| chance < 0.0) {
            return Err(fail(format!("row {}, column {}: a probability cannot be negative", index + 1, column + 1)));
        }
        let total: f64 = row.iter().sum();
        if 1.0 - total > SUM_TOLERANCE && is_ending(row) {
            continue;
        }
        if (total - 1.0).abs() > SUM_TOLERANCE {
            if (total - 1.0).abs() >= printing_errors(row).sum() {
                let hint = if columns_sum_to_one { "; the columns do, so it may need transposing" } else { "" };
                return Err(fail(format!("row {} sums to {}, not 1{hint}", index + 1, number::rounded(total, 8))));
            }
            scaled.push(index);
        }
        row.iter_mut().for_each(|chance| *chance /= total);
    }
    let notice = |rows: String| format!("{rows} of P summed to 1 only up to the printed digits, and got normalised.");
    Ok((rows, listed("Row", &scaled).map(notice).into_iter().collect()))
}

/// Such as “rows 1, 3” for the indices 0 and 2. `None` if there are none.
pub fn listed(noun: &str, indices: &[usize]) -> Option<String> {
    const MOST_NAMED: usize = 12;
    let named: Vec<String> = indices.iter().take(MOST_NAMED).map(|index| (index + 1).to_string()).collect();
    match indices.len() {
        0 => None,
        1 => Some(format!("{noun} {}", named[0])),
        2..=MOST_NAMED => Some(format!("{noun}s {}", named.join(", "))),
        many => Some(format!("{noun}s {} and {} more", named.join(", "), many - MOST_NAMED)),
    }
}

/// Just under a half, so that two entries cannot explain a whole unit of their last digit.
const HALF_A_DIGIT: f64 = 0.4999;

/// The digits of single precision, which is all that a row of longer numbers is trusted to have.
const SINGLE_PRECISION: i32 = 7;

pub fn has_decimals(value: f64, decimals: i32) -> bool {
    let scale = 10f64.powi(decimals);
    (value * scale - (value * scale).round()).abs() < 1e-14 * scale
}

/// At least two, since one decimal is taken as exact: 0.5 and 0.4 are a slip.
fn printed_decimals(row: &[f64]) -> i32 {
    (2..12).find(|&decimals| row.iter().all(|&chance| has_decimals(chance, decimals))).unwrap_or(SINGLE_PRECISION)
}

/// How far printing could have moved each entry, whether it kept a number of decimals or of significant digits.
pub fn printing_errors(row: &[f64]) -> impl Iterator<Item = f64> {
    let leading_zeros = |chance: f64| -1 - chance.log10().floor() as i32;
    let fits =
        |digits: i32| row.iter().all(|&chance| chance == 0.0 || has_decimals(chance, digits + leading_zeros(chance)));
    let digits = (3..=SINGLE_PRECISION).find(|&digits| fits(digits));
    let decimals = printed_decimals(row);
    row.iter().map(move |&chance| {
        if chance == 0.0 {
            return 0.0;
        }
        let kept = digits.map_or(decimals, |digits| decimals.min(digits + leading_zeros(chance)));
        HALF_A_DIGIT / 10f64.powi(kept)
    })
}

pub fn irreducible(chain: &Chain, advice: &str) -> Checked<()> {
    chain.unreachable().map_or(Ok(()), |(from, to)| {
        let cause =
            format!("the chain is reducible: state {} cannot be reached from state {}{advice}", to + 1, from + 1);
        Err(TRANSITIONS.error(cause))
    })
}
