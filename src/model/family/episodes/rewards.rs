//! What moves and endings pay.

use super::{is_zero, shortfall};
use crate::input::{Checked, array::Array, number};
use crate::math::Rows;
use crate::model::family::{checks, settings::REWARDS};

/// A row for each state: one number for leaving it, or one for each next state and perhaps a last one for ending.
pub struct Rewards<'a> {
    rows: Vec<&'a [f64]>,
}

fn is_constant(values: &[f64]) -> bool {
    values.iter().all(|&value| value == values[0])
}

impl<'a> Rewards<'a> {
    pub fn new(given: &'a Array, states: usize) -> Checked<Self> {
        let is_matrix = given.shape == [states, states] || given.shape == [states, states + 1];
        let is_lone_row = states == 1 && given.shape == [2];
        if !is_matrix && !is_lone_row && given.data.len() != states {
            let cause = format!(
                "is {}, but to match P it needs a list of {states}, a {states}×{states} matrix, or a {states}×{} one \
                 whose last column pays for ending",
                given.size(),
                states + 1
            );
            return Err(REWARDS.error(cause));
        }
        Ok(Self { rows: given.data.chunks(given.data.len() / states).collect() })
    }

    fn is_by_state(&self) -> bool {
        self.rows[0].len() == 1
    }

    pub fn has_ending_column(&self) -> bool {
        self.rows[0].len() > self.rows.len()
    }

    pub fn of_move(&self, from: usize, to: usize) -> f64 {
        self.rows[from][if self.is_by_state() { 0 } else { to }]
    }

    /// For an ending by shortfall. Without a column for it, this holds only where `leaves_ending_open` does not.
    pub fn of_ending(&self, from: usize) -> f64 {
        self.rows[from][self.rows[from].len() - 1]
    }

    pub fn is_unpaid(&self, from: usize) -> bool {
        is_zero(self.rows[from])
    }

    /// Whether an episode may end by a shortfall in this state, with nothing to say what that pays.
    pub fn leaves_ending_open(&self, p: &Rows, from: usize) -> bool {
        !self.has_ending_column() && shortfall::of(&p[from]) > 0.0 && !is_constant(self.rows[from])
    }

    /// A state whose reward for ending is never paid, though that cannot have been meant: it leads into an end state
    /// that pays otherwise, or no row of P falls short at all.
    fn unused_ending(&self, p: &Rows, ends: &[usize], visited: &[usize]) -> Option<usize> {
        let falls_short = |state: usize| shortfall::of(&p[state]) > 0.0;
        let is_column_used = visited.iter().any(|&state| falls_short(state));
        let ends_otherwise = |state: usize| {
            ends.iter().any(|&end| p[state][end] > 0.0 && self.of_move(state, end) != self.of_ending(state))
        };
        let is_unused =
            |&state: &usize| self.has_ending_column() && self.of_ending(state) != 0.0 && !falls_short(state);
        let is_meant = |&state: &usize| ends_otherwise(state) || !is_column_used && ends.is_empty();
        visited.iter().copied().filter(is_unused).find(is_meant)
    }

    /// The same rewards, with a last column that pays for ending as a move to `state` is paid.
    pub fn with_endings_paid_as(&self, state: usize) -> Array {
        Array::matrix(&self.rows.iter().map(|row| [row, &row[state..=state]].concat()).collect())
    }

    /// Asks where the table could mean two things. Gives notices of what was taken for granted.
    pub fn check(&self, p: &Rows, ends: &[usize], visited: &[usize]) -> Checked<Vec<String>> {
        let ask = |cause: String| Err(REWARDS.error(cause));
        let states = p.len();
        if let Some(state) = visited.iter().find(|&&state| self.leaves_ending_open(p, state)) {
            return ask(format!(
                "what does it pay when an episode ends from state {}? A square matrix has no place for that. Add a last \
                 column with each state’s reward for ending, or 0, which makes it {states}×{}",
                state + 1,
                states + 1
            ));
        }
        if let Some(state) = self.unused_ending(p, ends, visited) {
            return ask(format!(
                "the last column pays for ending where a row of P sums to less than 1, but row {} sums to 1, so its {} would \
                 not be paid. An end state’s reward goes in that state’s column; an index column must be deleted",
                state + 1,
                number::short(self.of_ending(state))
            ));
        }
        let paid_ends: Vec<usize> = ends.iter().copied().filter(|&end| self.of_move(end, end) != 0.0).collect();
        // A list with one number throughout is a cost for each step. Any other may mean a reward for arriving.
        if let Some(&end) = paid_ends.first().filter(|_| self.is_by_state() && !is_constant(&self.rows.concat())) {
            return ask(format!(
                "a list pays for leaving a state, but end state {} is never left, so its {} would not be paid. To pay it on \
                 arrival, give a {states}×{states} matrix with it in that state’s column; otherwise write 0",
                end + 1,
                number::short(self.of_move(end, end))
            ));
        }
        let is_square = !self.is_by_state() && !self.has_ending_column();
        let assumed: Vec<usize> =
            visited.iter().copied().filter(|&state| is_square && shortfall::of(&p[state]) > 0.0).collect();
        let assumed = checks::listed("state", &assumed).map(|states| {
            format!(
                "Ending from {states} pays as every move from there does; a last column of rewards would change that."
            )
        });
        let unpaid = checks::listed("end state", &paid_ends).map(|states| format!("Staying in {states} is not paid."));
        Ok(assumed.into_iter().chain(unpaid).collect())
    }
}
