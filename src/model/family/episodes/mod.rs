//! Turns a user's table of episodes into the endless chain that TD learning runs on.
//!
//! An episode ends on entering an end state, or with the chance that a row of P lacks. Either way the learner moves to
//! the restart state with no discount, so end states are never visited and have no value to learn.

pub mod rewards;
pub mod shortfall;

use super::settings::{ENDS, FEATURES, NO_ENDS, RESTART, REWARDS, TRANSITIONS};
use super::{checks, temporal::GAMMA, temporal::Transition};
use crate::input::{Checked, InputError, array::Array, param::Values};
use crate::math::{Matrix, Rows, chain::Chain, to_rows};
use rewards::Rewards;
use shortfall::{SHORTFALL, Shortfall};

/// What the user gave, with states counted from 0.
pub struct Table<'a> {
    pub p: Rows,
    pub rewards: Rewards<'a>,
    /// `None` stands for tabular features.
    pub features: Option<&'a Array>,
    pub restart: Option<usize>,
}

/// The same over the states that are visited, counted anew.
pub struct Process {
    pub transitions: Vec<Transition>,
    pub features: Rows,
    pub notices: Vec<String>,
}

pub fn restart_state(values: &Values) -> Option<usize> {
    (values.number(&RESTART) as usize).checked_sub(1)
}

impl Process {
    pub fn read(values: &Values) -> Checked<Self> {
        let restart = restart_state(values);
        let (p, mut notices) = match restart {
            Some(_) => Shortfall::named(values.text(&SHORTFALL)).rows(values.array(&TRANSITIONS)?)?,
            None => endless_rows(values.array(&TRANSITIONS)?)?,
        };
        if restart.is_some_and(|state| state >= p.len()) {
            return Err(RESTART.error(format!("P has only {} states", p.len())));
        }
        let rewards = Rewards::new(values.array(&REWARDS)?, p.len())?;
        let table = Table { p, rewards, features: values.array(&FEATURES).ok(), restart };
        let ends = table.ends(values.text(&ENDS))?;
        let visited = table.visited(&ends)?;
        notices.extend(table.states_left_out(&ends, &visited));
        let features = table.features_of(&ends, &visited, &mut notices)?;
        notices.extend(table.rewards.check(&table.p, &ends, &visited)?);
        let transitions = table.transitions(&ends, &visited, values.number(&GAMMA));
        Ok(Self { transitions, features, notices })
    }
}

/// The rows of a P without a restart state. One that looks like episodes gets advice.
fn endless_rows(p: &Array) -> Checked<(Rows, Vec<String>)> {
    let advised = |error: InputError| {
        let advice = "If episodes end there, set “restart” to the state in which they begin";
        InputError { cause: format!("{}. {advice}", error.cause), ..error }
    };
    let only_falls_short = || checks::transition_rows(p, true).is_ok();
    let (rows, notices) =
        checks::transition_rows(p, false).map_err(|error| if only_falls_short() { advised(error) } else { error })?;
    if let Some(state) = (0..rows.len()).find(|&state| rows.len() > 1 && is_absorbing(&rows, state)) {
        return Err(advised(TRANSITIONS.error(format!("the chain is reducible: state {} is never left", state + 1))));
    }
    checks::irreducible(&Chain::from_matrix(&rows), "")?;
    Ok((rows, notices))
}

fn is_absorbing(p: &Rows, state: usize) -> bool {
    p[state][state] == 1.0
}

fn is_zero(row: &[f64]) -> bool {
    row.iter().all(|&entry| entry == 0.0)
}

/// Which of `count` states can be reached from `start`, given which moves there are.
pub fn reachable(count: usize, start: usize, can_move: impl Fn(usize, usize) -> bool) -> Vec<bool> {
    let mut reached = vec![false; count];
    reached[start] = true;
    let mut waiting = vec![start];
    while let Some(from) = waiting.pop() {
        for to in (0..count).filter(|&to| can_move(from, to)) {
            if !std::mem::replace(&mut reached[to], true) {
                waiting.push(to);
            }
        }
    }
    reached
}

impl Table<'_> {
    fn states(&self) -> std::ops::Range<usize> {
        0..self.p.len()
    }

    /// The states that loop to themselves. A row of zeros marks an end state too, unless that state pays or has
    /// features: then it is the last one that an episode visits.
    pub fn evident_ends(&self) -> Vec<usize> {
        let features = self.features.map(|features| features.rows(self.p.len()));
        let has_features = |state: usize| matches!(&features, Some(Some(rows)) if !is_zero(&rows[state]));
        let is_idle = |state: usize| is_zero(&self.p[state]) && !has_features(state) && self.rewards.is_unpaid(state);
        self.states().filter(|&state| self.p.len() > 1 && (is_absorbing(&self.p, state) || is_idle(state))).collect()
    }

    /// The evident end states and those that the setting `ends` adds.
    fn ends(&self, named: &str) -> Checked<Vec<usize>> {
        let fail = |cause: String| ENDS.error(cause);
        if named.trim().eq_ignore_ascii_case(NO_ENDS) || named.is_empty() && self.restart.is_none() {
            return Ok(Vec::new());
        }
        let restart =
            self.restart.ok_or_else(|| fail("set “restart” too, to the state in which episodes begin".into()))?;
        let mut ends = self.evident_ends();
        if !named.is_empty() {
            for number in Array::read(&named.replace(',', " ").into(), true).map_err(fail)?.data {
                let state = self.states().find(|&state| (state + 1) as f64 == number);
                ends.push(state.ok_or_else(|| fail(format!("{number} is not a state from 1 to {}", self.p.len())))?);
            }
        }
        ends.sort_unstable();
        ends.dedup();
        if ends.contains(&restart) {
            let cause =
                format!("state {} is an end state, so no episode can begin there; states count from 1", restart + 1);
            return Err(RESTART.error(cause));
        }
        Ok(ends)
    }

    /// The states that episodes pass through, in order.
    pub fn visited(&self, ends: &[usize]) -> Checked<Vec<usize>> {
        let Some(restart) = self.restart else { return Ok(self.states().collect()) };
        let is_end: Vec<bool> = self.states().map(|state| ends.contains(&state)).collect();
        let may_end = |row: &Vec<f64>| shortfall::of(row) > 0.0 || ends.iter().any(|&end| row[end] > 0.0);
        let may_end: Vec<bool> = self.p.iter().map(may_end).collect();
        let can_move = |from: usize, to: usize| !is_end[to] && self.p[from][to] > 0.0 || to == restart && may_end[from];
        let reached = reachable(self.p.len(), restart, can_move);
        let returns = reachable(self.p.len(), restart, |to, from| can_move(from, to));
        if let Some(trap) = self.states().find(|&state| reached[state] && !returns[state]) {
            let cause = format!(
                "the chain is reducible: an episode that reaches state {} never ends. If it should end there, add that \
                 state to “ends”",
                trap + 1
            );
            return Err(TRANSITIONS.error(cause));
        }
        Ok(self.states().filter(|&state| reached[state]).collect())
    }

    fn states_left_out(&self, ends: &[usize], visited: &[usize]) -> Vec<String> {
        let unreached: Vec<usize> =
            self.states().filter(|state| !ends.contains(state) && !visited.contains(state)).collect();
        let ending =
            checks::listed("state", ends).map(|states| format!("Episodes end in {states}, where the value is 0."));
        let unreached = checks::listed("state", &unreached).map(|states| format!("No episode reaches {states}."));
        ending.into_iter().chain(unreached).collect()
    }

    /// A row for each visited state, without the coordinates that only other states use: those could never be learned.
    fn features_of(&self, ends: &[usize], visited: &[usize], notices: &mut Vec<String>) -> Checked<Rows> {
        let leaves_states_out = visited.len() < self.p.len();
        let Some(given) = self.features else {
            checks::dimension(&FEATURES, visited.len())?;
            notices.extend(leaves_states_out.then(|| "θ holds the values of the other states, in order.".into()));
            return Ok(to_rows(&Matrix::identity(visited.len(), visited.len())));
        };
        let mut described: Vec<usize> = self.states().collect();
        if given.shape[0] + ends.len() == self.p.len() {
            described.retain(|state| !ends.contains(state));
        }
        let rows = described.iter().zip(checks::by_state(&FEATURES, given, described.len())?);
        let rows: Rows = rows.filter(|(state, _)| visited.contains(state)).map(|(_, row)| row).collect();
        let (used, unused): (Vec<usize>, Vec<usize>) =
            (0..rows[0].len()).partition(|&column| !leaves_states_out || rows.iter().any(|row| row[column] != 0.0));
        if used.is_empty() {
            return Err(FEATURES.error("are 0 in every state that an episode visits"));
        }
        checks::dimension(&FEATURES, used.len())?;
        let unused = checks::listed("feature", &unused);
        notices.extend(unused.map(|features| format!("θ leaves out {features}, which no visited state has.")));
        Ok(rows.iter().map(|row| used.iter().map(|&column| row[column]).collect()).collect())
    }

    fn transitions(&self, ends: &[usize], visited: &[usize], gamma: f64) -> Vec<Transition> {
        let restart = visited.iter().position(|&state| Some(state) == self.restart);
        let mut transitions = Vec::new();
        for (from, &state) in visited.iter().enumerate() {
            let row = &self.p[state];
            for (to, &next) in visited.iter().enumerate() {
                transitions.push(Transition::new(from, to, row[next], self.rewards.of_move(state, next), gamma));
            }
            let Some(restart) = restart else { continue };
            let into_ends = ends.iter().map(|&end| (row[end], self.rewards.of_move(state, end)));
            // Endings that pay alike are one transition, however the table was written.
            let mut endings: Vec<Transition> = Vec::new();
            for (chance, reward) in into_ends.chain([(shortfall::of(row), self.rewards.of_ending(state))]) {
                match endings.iter_mut().find(|ending| ending.reward == reward) {
                    Some(ending) => ending.chance += chance,
                    None => endings.push(Transition::new(from, restart, chance, reward, 0.0)),
                }
            }
            transitions.extend(endings);
        }
        transitions
    }
}
