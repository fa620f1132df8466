//! The last few results of work that is slow, and is often asked for again.

use std::cell::RefCell;

pub struct Recent<Key, Value> {
    most: usize,
    /// The latest to be used comes first.
    entries: RefCell<Vec<(Key, Value)>>,
}

impl<Key: PartialEq, Value: Clone> Recent<Key, Value> {
    pub const fn new(most: usize) -> Self {
        Self { most, entries: RefCell::new(Vec::new()) }
    }

    pub fn get_or_make(&self, key: Key, make: impl FnOnce() -> Value) -> Value {
        let mut entries = self.entries.borrow_mut();
        let known = entries.iter().position(|(known, _)| *known == key).map(|at| entries.remove(at).1);
        entries.truncate(self.most - 1);
        let value = known.unwrap_or_else(make);
        entries.insert(0, (key, value.clone()));
        value
    }
}
