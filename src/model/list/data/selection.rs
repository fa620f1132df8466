//! Takes the features and the target out of a table, or says what is in the way and what to do about it.

use super::{DATA, DROP, LOSS, MISSING, OMIT, RIDGE, TARGET};
use crate::input::number::exact;
use crate::input::param::{Param, Values};
use crate::input::table::names::{self, in_words, quoted};
use crate::input::table::{Column, Content, MOST_FEATURES, Table, counted, range};
use crate::input::{Checked, InputError};
use crate::math::Rows;
use crate::model::family::regression::{Failure, Loss};

const LEAVE_OUT: &str = "(untick it under “Feature columns”, or name it in “omit”)";
const LEAVE_THEM_OUT: &str = "(untick them under “Feature columns”, or name them in “omit”)";

pub struct Selection<'a> {
    table: &'a Table,
    pub features: Vec<&'a Column>,
    pub target: &'a Column,
    /// The rows in use.
    pub rows: Vec<usize>,
    pub notices: Vec<String>,
}

/// The column to predict: the one that is named, or else the last that is not left out.
pub fn target_of(table: &Table, named: &str, omitted: &[String]) -> Option<usize> {
    if !named.is_empty() {
        return table.find(named);
    }
    (0..table.columns.len()).rfind(|&index| omitted.iter().all(|name| table.find(name) != Some(index)))
}

fn names_of(columns: &[&Column]) -> String {
    in_words(&columns.iter().map(|column| column.name.as_str()).collect::<Vec<_>>())
}

fn unknown(param: &Param, name: &str, table: &Table) -> InputError {
    let known = names_of(&table.columns.iter().collect::<Vec<_>>());
    param.error(format!("the table has no column {}; it has {known}", quoted(name)))
}

impl<'a> Selection<'a> {
    pub fn new(table: &'a Table, values: &Values) -> Checked<Self> {
        let omitted_names = names::split(values.text(&OMIT));
        let find = |name: &String| table.find(name).ok_or_else(|| unknown(&OMIT, name, table));
        let omitted: Vec<usize> = omitted_names.iter().map(find).collect::<Checked<_>>()?;
        let target = match (target_of(table, values.text(&TARGET), &omitted_names), values.text(&TARGET)) {
            (Some(target), _) => target,
            (None, "") => return Err(OMIT.error("leaves no column to predict")),
            (None, name) => return Err(unknown(&TARGET, name, table)),
        };
        let others = (0..table.columns.len()).filter(|&index| index != target);
        let columns = |is_omitted: bool| -> Vec<&Column> {
            let chosen = others.clone().filter(|index| omitted.contains(index) == is_omitted);
            chosen.map(|index| &table.columns[index]).collect()
        };
        let mut selection = Self {
            table,
            features: columns(false),
            target: &table.columns[target],
            rows: (0..table.rows()).collect(),
            notices: table.notices.clone(),
        };
        if !columns(true).is_empty() {
            selection.notices.push(format!("Left out: {}.", names_of(&columns(true))));
        }
        selection.check_count()?;
        selection.check_numbers()?;
        selection.pass_over_blanks(values.text(&MISSING) == DROP)?;
        selection.check_variation()?;
        Ok(selection)
    }

    fn all_columns(&self) -> impl Iterator<Item = &'a Column> {
        self.features.iter().copied().chain([self.target])
    }

    fn values_of(&self, column: &Column) -> Vec<f64> {
        self.rows.iter().map(|&row| column.values[row]).collect()
    }

    /// A list of values for each feature.
    pub fn feature_values(&self) -> Rows {
        self.features.iter().map(|column| self.values_of(column)).collect()
    }

    fn check_count(&self) -> Checked<()> {
        let count = self.features.len();
        if count <= MOST_FEATURES {
            return Ok(());
        }
        let excess = count - MOST_FEATURES;
        Err(DATA.error(format!(
            "has {count} feature columns; the limit is {MOST_FEATURES}. Leave out {excess} {}",
            if excess == 1 { LEAVE_OUT } else { LEAVE_THEM_OUT }
        )))
    }

    fn check_numbers(&self) -> Checked<()> {
        let is_wordy = |column: &&Column| match column.content {
            Content::Text { words, .. } => 2 * words > self.table.rows() - column.blanks,
            Content::TwoWords(_) => true,
            _ => false,
        };
        let wordy: Vec<&Column> = self.features.iter().copied().filter(is_wordy).collect();
        match wordy.len() {
            0 => {}
            1 => {
                let advice = format!("Leave it out {LEAVE_OUT}, make it the target, or code it as numbers");
                return Err(DATA.error(format!(
                    "the column {} holds text{}. {advice}",
                    names_of(&wordy),
                    self.sample(wordy[0])
                )));
            }
            _ => {
                let advice = format!("Leave them out {LEAVE_THEM_OUT}, or code them as numbers");
                return Err(DATA.error(format!("the columns {} hold text. {advice}", names_of(&wordy))));
            }
        }
        if matches!(self.target.content, Content::Text { .. }) && is_wordy(&self.target) {
            return Err(DATA.error(format!(
                "the target {} holds text{}. The logistic loss needs exactly two classes, so keep the rows of two, code \
                 them as numbers, or choose another target",
                quoted(&self.target.name),
                self.sample(self.target)
            )));
        }
        self.all_columns().try_for_each(|column| self.check_cells(column))
    }

    /// A word of a column, to go on from “holds text”.
    fn sample(&self, column: &Column) -> String {
        match &column.content {
            Content::TwoWords([first, second]) => format!(", {} and {}", quoted(first), quoted(second)),
            Content::Text { first, .. } => {
                format!(", such as {} on line {}", quoted(&first.text), self.table.lines[first.row])
            }
            _ => String::new(),
        }
    }

    fn check_cells(&self, column: &Column) -> Checked<()> {
        let is_target = std::ptr::eq(column, self.target);
        let (example, why) = match &column.content {
            Content::Numbers | Content::TwoWords(_) => return Ok(()),
            Content::Doubtful { example, why } => (example, why.to_string()),
            Content::Text { words, first } => {
                let others =
                    if *words > 1 { format!(", nor are {} more of its cells", words - 1) } else { String::new() };
                let otherwise = if is_target {
                    "choose another target".into()
                } else {
                    format!("leave the column out {LEAVE_OUT}")
                };
                (first, format!("is not a number{others}. Correct that, or {otherwise}"))
            }
        };
        let line = self.table.lines[example.row];
        Err(DATA.error(format!(
            "{} on line {line} of the column {} {why}",
            quoted(&example.text),
            quoted(&column.name)
        )))
    }

    fn pass_over_blanks(&mut self, may_drop: bool) -> Checked<()> {
        let gappy: Vec<&Column> = self.all_columns().filter(|column| column.blanks > 0).collect();
        let is_complete = |row: &usize| gappy.iter().all(|column| !column.values[*row].is_nan());
        let (complete, incomplete): (Vec<usize>, Vec<usize>) = self.rows.iter().copied().partition(is_complete);
        let Some(&first) = incomplete.first() else { return Ok(()) };
        if let Some(&void) = gappy.iter().find(|column| column.blanks == self.table.rows()) {
            let name = quoted(&void.name);
            let advice = if std::ptr::eq(void, self.target) {
                "Choose another target".into()
            } else {
                format!("Leave it out {LEAVE_OUT}")
            };
            return Err(DATA.error(format!("the column {name} is empty. {advice}")));
        }
        let rows = counted(incomplete.len(), "row");
        let place = format!("in {}, first on line {}", names_of(&gappy), self.table.lines[first]);
        if complete.is_empty() {
            return Err(DATA.error(format!(
                "every row has an empty cell, {place}. Fill them in, or leave columns out {LEAVE_THEM_OUT}"
            )));
        }
        if !may_drop {
            return Err(DATA.error(format!(
                "has {rows} with an empty or missing value, {place}. Fill those in, leave the column out, or leave the \
                 rows out (under “{}”, or with missing=drop)",
                MISSING.label
            )));
        }
        self.notices.push(format!("Left out: {rows} with an empty cell, {place}."));
        self.rows = complete;
        Ok(())
    }

    fn check_variation(&mut self) -> Checked<()> {
        if self.rows.len() == 1 {
            return Err(DATA.error("has only one row to fit; add more"));
        }
        let is_constant =
            |column: &&Column| self.rows.iter().all(|&row| column.values[row] == column.values[self.rows[0]]);
        let constant: Vec<&Column> = self.features.iter().copied().filter(is_constant).collect();
        let names = names_of(&constant);
        match constant.len() {
            0 => {}
            1 => return Err(DATA.error(format!("the column {names} is constant, and the fit has an intercept already. Leave it out {LEAVE_OUT}"))),
            _ => return Err(DATA.error(format!("the columns {names} are constant, and the fit has an intercept already. Leave them out {LEAVE_THEM_OUT}"))),
        }
        let counters = self.features.iter().filter(|column| column.counts_rows());
        self.notices.extend(
            counters.map(|column| {
                format!("{} counts the rows. If it is only an index, leave it out.", quoted(&column.name))
            }),
        );
        Ok(())
    }

    /// The values to predict. For the logistic loss, the greater of two classes is 1 and the other 0.
    pub fn targets(&mut self, loss: Loss) -> Checked<Vec<f64>> {
        let values = self.values_of(self.target);
        let name = quoted(&self.target.name);
        let words = if let Content::TwoWords(words) = &self.target.content { Some(words) } else { None };
        let [low, high] = range(&values);
        let label = |value: f64| words.map_or_else(|| exact(value), |words| quoted(&words[value as usize]));
        if loss == Loss::Logistic {
            let needs = format!("the logistic loss needs a target with two classes, but {name}");
            let advice = "Choose another target, or the squared loss";
            if low == high {
                return Err(LOSS.error(format!("{needs} is {} throughout. {advice}", label(low))));
            }
            if let Some(third) = values.iter().position(|&value| value != low && value != high) {
                let line = self.table.lines[self.rows[third]];
                let [low, high, third] = [low, high, values[third]].map(exact);
                return Err(LOSS.error(format!("{needs} has {low}, {high} and, on line {line}, {third}. {advice}")));
            }
        } else if words.is_none() {
            return Ok(values);
        } else {
            return Err(DATA.error(format!(
                "the target {name} holds text{}. Choose the logistic loss to tell the two apart, or another target",
                self.sample(self.target)
            )));
        }
        if words.is_some() || [low, high] != [0.0, 1.0] {
            self.notices.push(format!("In {name}, {} counts as 1 and {} as 0.", label(high), label(low)));
        }
        Ok(values.iter().map(|&value| f64::from(value == high)).collect())
    }

    /// Why the fit failed, by the columns' names.
    pub fn explain(&self, failure: &Failure, ridge: f64) -> InputError {
        let named =
            |coordinates: &[usize]| names_of(&coordinates.iter().map(|&i| self.features[i - 1]).collect::<Vec<_>>());
        let set_ridge = if ridge > 0.0 { "a larger ridge" } else { "a ridge, such as 0.01" };
        let classes = format!("the two classes of {}", quoted(&self.target.name));
        let unbounded = "so the coefficients grow without end and there is no best fit";
        match failure {
            Failure::Dependent { .. } if self.rows.len() <= self.features.len() => DATA.error(format!(
                "{} cannot settle {} coefficients. Add rows, leave columns out, or set {set_ridge}",
                counted(self.rows.len(), "row"),
                self.features.len() + 1
            )),
            Failure::Dependent { coordinate, on } => DATA.error(format!(
                "the column {} {} {}, so there is no one best fit. Leave it out {LEAVE_OUT}, or set {set_ridge}",
                named(&[*coordinate]),
                if on.len() == 1 { "duplicates, up to its units," } else { "is a linear combination of" },
                named(on)
            )),
            Failure::Separated { by, is_complete } => {
                let by = self.separating_column().map_or_else(|| named(by), |column| quoted(&column.name));
                let on_line = if *is_complete { "" } else { ", but for rows that lie on it" };
                RIDGE.error(format!(
                    "a line through {by} separates {classes}{on_line}, {unbounded}. Set {set_ridge}, or leave a column out"
                ))
            }
            Failure::Unsettled => {
                RIDGE.error(format!("a line all but separates {classes}, so the fit does not settle. Set {set_ridge}"))
            }
        }
    }

    /// A feature that separates the classes by itself.
    fn separating_column(&self) -> Option<&Column> {
        let first_class = self.target.values[self.rows[0]];
        self.features.iter().copied().find(|column| {
            let [mut least, mut most] = [[f64::INFINITY; 2], [f64::NEG_INFINITY; 2]];
            for &row in &self.rows {
                let class = usize::from(self.target.values[row] == first_class);
                least[class] = least[class].min(column.values[row]);
                most[class] = most[class].max(column.values[row]);
            }
            most[0] <= least[1] || most[1] <= least[0]
        })
    }
}
