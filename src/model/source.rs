//! A model's identifier and settings, in a form that is cheap to compare and to send to a worker.

use super::{MODEL, Model, Spec, spec};
use crate::input::Checked;
use crate::input::param::{Kind, Param, Value, Values};
use crate::input::table::Table;
use std::rc::Rc;

#[derive(Clone, Debug)]
pub struct Source {
    /// All but the table, encoded.
    pub settings: Rc<[u8]>,
    /// It may be megabytes, and stays the same while the rest change, so it is shared and not copied.
    pub table: Option<Rc<Table>>,
}

impl PartialEq for Source {
    fn eq(&self, other: &Self) -> bool {
        self.table == other.table && (Rc::ptr_eq(&self.settings, &other.settings) || self.settings == other.settings)
    }
}

fn is_table(param: &&Param) -> bool {
    matches!(param.kind, Kind::Table)
}

impl Source {
    pub fn new(spec: &Spec, values: &Values) -> Self {
        let own = values.only(spec.params.iter().filter(|param| !is_table(param)));
        Self {
            settings: postcard::to_vec(&(spec.id, own)).unwrap_or_default().into(),
            table: spec.params.iter().find_map(|param| values.table(param)).cloned(),
        }
    }

    /// How long it is to write down.
    pub fn bytes(&self) -> usize {
        self.settings.len() + self.table.as_ref().map_or(0, |table| table.text.len())
    }

    pub fn build(&self) -> Checked<Box<dyn Model>> {
        let unreadable = || MODEL.error("could not be read");
        let (id, mut values): (String, Values) = postcard::from_bytes(&self.settings).map_err(|_| unreadable())?;
        let spec = spec(&id).ok_or_else(unreadable)?;
        if let Some((param, table)) = spec.params.iter().find(is_table).zip(self.table.clone()) {
            values.set(param, Value::Table(table));
        }
        (spec.build)(&values)
    }
}
