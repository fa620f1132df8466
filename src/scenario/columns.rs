//! The table in the editor, as its menu of targets and its list of columns show it. That table may have been refused:
//! it is by choosing among its columns that the user mends it.

use super::{draft::Draft, last_given};
use crate::input::number::short;
use crate::input::param::{Param, Value};
use crate::input::table::{Column, Content, Table, counted, names};
use crate::model::data::{DATA, OMIT, TARGET, target_of};
use std::rc::Rc;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Role {
    Feature,
    Target,
    LeftOut,
}

#[derive(Clone, Debug, PartialEq)]
pub struct ListedColumn {
    pub name: String,
    pub role: Role,
    /// What it holds, in a few words.
    pub summary: String,
    /// Whether that keeps it from being a feature as it is.
    pub is_flawed: bool,
}

impl Draft {
    /// `None` if the model has no table, or if the text in its place is not one.
    pub fn table(&self) -> Option<Rc<Table>> {
        match last_given(&self.refused, DATA.key) {
            Some(json) => Table::read(json.as_str()?).ok(),
            None => Some(self.scenario.model.table_fit()?.table.clone()),
        }
    }

    /// The text of a setting that names columns, whether or not it was accepted.
    fn naming(&self, param: &Param) -> String {
        let refused = last_given(&self.refused, param.key).map(|json| param.read(json).ok());
        refused
            .unwrap_or_else(|| self.scenario.values.get(param).cloned())
            .as_ref()
            .map(Value::to_text)
            .unwrap_or_default()
    }

    /// The table's columns. After them come any that the settings name and the table lacks, so that those can be undone.
    pub fn columns(&self) -> Vec<ListedColumn> {
        let Some(table) = self.table() else { return Vec::new() };
        let named_target = self.naming(&TARGET);
        let omitted = names::split(&self.naming(&OMIT));
        let target = target_of(&table, &named_target, &omitted);
        let omitted_indices: Vec<_> = omitted.iter().filter_map(|name| table.find(name)).collect();
        let listed = |(index, column): (usize, &Column)| {
            let role = match index {
                _ if Some(index) == target => Role::Target,
                _ if omitted_indices.contains(&index) => Role::LeftOut,
                _ => Role::Feature,
            };
            let (summary, is_flawed) = summary(column);
            ListedColumn { name: column.name.clone(), role, summary, is_flawed }
        };
        let absent = |name: &String, role| {
            let is_absent = !name.is_empty() && table.find(name).is_none();
            is_absent.then(|| ListedColumn {
                name: name.clone(),
                role,
                summary: "not in the table".into(),
                is_flawed: true,
            })
        };
        let absent_omitted = omitted.iter().filter_map(|name| absent(name, Role::LeftOut)).take(MOST_ABSENT);
        table
            .columns
            .iter()
            .enumerate()
            .map(listed)
            .chain(absent(&named_target, Role::Target))
            .chain(absent_omitted)
            .collect()
    }
}

/// A link may name thousands.
const MOST_ABSENT: usize = 64;

fn summary(column: &Column) -> (String, bool) {
    let [low, high] = column.range;
    let (holds, is_flawed) = match &column.content {
        Content::Numbers if low > high => return ("empty".into(), true),
        Content::Numbers if low == high => (format!("always {}", short(low)), true),
        Content::Numbers => (format!("{} to {}", short(low), short(high)), false),
        Content::TwoWords(words) => (format!("{} or {}", names::quoted(&words[0]), names::quoted(&words[1])), true),
        Content::Text { words, .. } if *words + column.blanks == column.values.len() => ("text".into(), true),
        Content::Text { words, .. } => (format!("text in {}", counted(*words, "cell")), true),
        Content::Doubtful { .. } => ("numbers in doubt".into(), true),
    };
    if column.blanks == 0 {
        (holds, is_flawed)
    } else {
        (format!("{holds}; {} empty", counted(column.blanks, "cell")), true)
    }
}
