//! What it means when a row of P sums to less than 1: the chance that the episode ends, or digits lost in printing.

use crate::input::param::{Kind, Param};
use crate::input::{Checked, array::Array, number};
use crate::math::Rows;
use crate::model::family::checks::{self, SUM_TOLERANCE};
use crate::model::family::settings::TRANSITIONS;

pub const SHORTFALL: Param = Param {
    key: "shortfall",
    symbol: "",
    label: "Small shortfall in P",
    help: "For episodes: what it means when a row of P lacks no more than rounding could explain, as 0.33 0.33 0.33 does.",
    kind: Kind::Choice(|| Shortfall::ALL.iter().map(|choice| (choice.id(), choice.label())).collect()),
    default: "ask",
};

/// The user's word on the rows that rounding could explain. Any larger shortfall is an ending.
#[derive(Clone, Copy, PartialEq)]
pub enum Shortfall {
    Ask,
    Rounding,
    Ending,
}

/// What a row lacks.
pub fn of(row: &[f64]) -> f64 {
    let lacking = 1.0 - row.iter().sum::<f64>();
    if lacking > SUM_TOLERANCE { lacking } else { 0.0 }
}

impl Shortfall {
    pub const ALL: [Self; 3] = [Self::Ask, Self::Rounding, Self::Ending];

    pub fn id(self) -> &'static str {
        match self {
            Self::Ask => "ask",
            Self::Rounding => "rounding",
            Self::Ending => "ending",
        }
    }

    pub fn label(self) -> &'static str {
        match self {
            Self::Ask => "Ask if in doubt",
            Self::Rounding => "Rounding",
            Self::Ending => "An ending",
        }
    }

    pub fn named(id: &str) -> Self {
        Self::ALL.into_iter().find(|choice| choice.id() == id).unwrap_or(Self::Ask)
    }

    /// The rows of P, with those that were merely rounded scaled to sum to 1, and a notice of that.
    pub fn rows(self, p: &Array) -> Checked<(Rows, Vec<String>)> {
        let is_ending = |row: &[f64]| self != Self::Rounding || !rounding_could_explain(row);
        let (rows, notices) = checks::rows_with_endings(p, &is_ending)?;
        if self == Self::Ask {
            // A row that summed to more than 1 shows that this table was rounded.
            ask_if_in_doubt(&rows, !notices.is_empty())?;
        }
        Ok((rows, notices))
    }
}

fn rounding_could_explain(row: &[f64]) -> bool {
    of(row) > 0.0 && of(row) < checks::printing_errors(row).sum()
}

/// Entries of one decimal count as exact here: 0.33 0.33 0.33 looks rounded, and 0.8 0.1 0.09 does not.
fn looks_rounded(row: &[f64]) -> bool {
    let errors = row.iter().zip(checks::printing_errors(row));
    of(row) < errors.filter(|(chance, _)| !checks::has_decimals(**chance, 1)).map(|(_, error)| error).sum()
}

fn ask_if_in_doubt(rows: &Rows, is_known_rounded: bool) -> Checked<()> {
    let doubtful: Vec<usize> = (0..rows.len()).filter(|&index| rounding_could_explain(&rows[index])).collect();
    let Some(&example) = doubtful.iter().find(|&&index| is_known_rounded || looks_rounded(&rows[index])) else {
        return Ok(());
    };
    let cause = format!(
        "row {} sums to {}. Is the rest a chance of ending, or rounding? Set “shortfall” to “ending” or “rounding”, \
         which settles {}; or write exact entries, such as 1/3",
        example + 1,
        number::rounded(1.0 - of(&rows[example]), 12),
        checks::listed("row", &doubtful).unwrap_or_default()
    );
    Err(TRANSITIONS.error(cause))
}
