//! The slope ∂f of a model's formulas, as more operations on a copy of its tape.

use super::Formulas;
use crate::formula::{operation::Operand, tape::Tape};

/// Each operation has a register for a whole tile, so this many take 20 MB.
const MOST_OPERATIONS: usize = 40_000;

pub struct SlopeTape {
    pub tape: Tape,
    /// ∂f by rows. `None` is an entry that is always zero.
    pub entries: Vec<Option<Operand>>,
}

impl Formulas {
    /// Or why it cannot serve a rule that divides by it.
    pub(super) fn slope_tape(&self) -> Result<&SlopeTape, String> {
        self.slopes.get_or_init(|| self.differentiate_tape()).as_ref().map_err(String::clone)
    }

    fn differentiate_tape(&self) -> Result<SlopeTape, String> {
        let dim = self.field.len();
        let mut tape = self.tape.clone();
        let entries = tape.add_slopes(&self.field, dim, MOST_OPERATIONS);
        let entries = entries.ok_or("that of these formulas would take more than the limit of 40,000 operations")?;
        match entries.chunks(dim).position(|row| row.iter().all(Option::is_none)) {
            Some(row) => Err(format!("formula {} has none: θ changes it only by jumps, if at all", row + 1)),
            None => Ok(SlopeTape { tape, entries }),
        }
    }
}
