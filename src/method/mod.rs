//! How a problem is solved: a schedule of step sizes, an update rule and an average.
//!
//! Each kind of the three is one file, and one entry of its folder's `KINDS`.

pub mod average;
pub mod rule;
pub mod schedule;

pub use average::Average;
pub use rule::Rule;
pub use schedule::Schedule;

use crate::input::Checked;
use crate::input::param::{Param, Values};
use serde::{Deserialize, Deserializer, Serialize, Serializer, de::Error};
use std::rc::Rc;

#[derive(Clone, Debug, PartialEq)]
pub struct Method {
    pub schedule: Schedule,
    pub rule: Rule,
    pub average: Average,
}

impl Method {
    pub fn new(values: &Values, horizon: u64) -> Checked<Self> {
        Ok(Self {
            schedule: Schedule::new(values, horizon)?,
            rule: Rule::new(values)?,
            average: Average::new(values, horizon)?,
        })
    }

    /// Whether a setting has any effect on this method.
    pub fn reads(&self, param: &Param) -> bool {
        self.schedule.reads(param) || self.average.reads(param) || self.rule.reads(param)
    }
}

/// The settings of every kind, besides ρ, α₀ and the burn-in. All are accepted whichever kinds are chosen, so that
/// choosing another and coming back loses nothing.
pub fn params() -> impl Iterator<Item = &'static Param> + Clone {
    schedule::params().chain(params_of::<dyn average::Weights>()).chain(params_of::<dyn rule::Update>())
}

/// Finds a kind's setting that is given though no kind is. It is a slip, such as `alpha` for `alpha0`, and has no effect.
pub fn check_kinds_are_named(given: &Values) -> Checked<()> {
    fn check<T: Family + ?Sized>(given: &Values) -> Checked<()> {
        let unchosen = T::KINDS[1..].iter().filter(|_| given.get(T::CHOICE).is_none());
        for kind in unchosen {
            if let Some(param) = kind.params.iter().find(|param| given.get(param).is_some()) {
                return Err(param.error(format!("has no effect unless {} is “{}”", T::CHOICE.key, kind.id)));
            }
        }
        Ok(())
    }
    check::<dyn schedule::Shape>(given)?;
    check::<dyn average::Weights>(given)?;
    check::<dyn rule::Update>(given)
}

/// A family's menu, and the settings that only one of its kinds has.
fn params_of<T: Family + ?Sized>() -> impl Iterator<Item = &'static Param> + Clone {
    [T::CHOICE].into_iter().chain(T::KINDS.iter().flat_map(|kind| kind.params))
}

/// What is known of a kind of schedule, average or rule before its settings are.
pub struct Recipe<T: ?Sized> {
    pub id: &'static str,
    pub title: &'static str,
    /// In the markup of formulas.
    pub equation: &'static str,
    /// The settings that only it has, and those that it may share with other kinds.
    pub params: &'static [Param],
    pub shared: &'static [&'static Param],
    /// From the settings and the horizon.
    pub build: fn(&Values, u64) -> Checked<Rc<T>>,
}

/// A schedule's shape, an average's weights or a rule's update: what its kinds are chosen by and from.
pub trait Family: 'static {
    const CHOICE: &'static Param;
    const KINDS: &'static [&'static Recipe<Self>];
}

/// The entries of a family's menu.
fn menu<T: Family + ?Sized>() -> Vec<(&'static str, &'static str)> {
    T::KINDS.iter().map(|kind| (kind.id, kind.title)).collect()
}

/// A kind, built from its settings. It is compared, and sent to a worker, as those.
pub struct Chosen<T: Family + ?Sized> {
    pub kind: &'static Recipe<T>,
    values: Values,
    horizon: u64,
    built: Rc<T>,
}

impl<T: Family + ?Sized> Chosen<T> {
    fn new(all: &Values, horizon: u64) -> Checked<Self> {
        let kind = T::KINDS.iter().copied().find(|kind| kind.id == all.text(T::CHOICE)).unwrap_or(T::KINDS[0]);
        let values = all.only([T::CHOICE].into_iter().chain(kind.settings()));
        Ok(Self { kind, built: (kind.build)(&values, horizon)?, values, horizon })
    }

    fn reads(&self, param: &Param) -> bool {
        let has_choice = T::KINDS.len() > 1 && param.key == T::CHOICE.key;
        has_choice || self.kind.settings().any(|own| own.key == param.key)
    }
}

impl<T: ?Sized> Recipe<T> {
    pub fn settings(&self) -> impl Iterator<Item = &'static Param> + use<T> {
        self.shared.iter().copied().chain(self.params)
    }
}

impl<T: Family + ?Sized> Clone for Chosen<T> {
    fn clone(&self) -> Self {
        Self { kind: self.kind, values: self.values.clone(), horizon: self.horizon, built: self.built.clone() }
    }
}

impl<T: Family + ?Sized> PartialEq for Chosen<T> {
    fn eq(&self, other: &Self) -> bool {
        self.values == other.values && self.horizon == other.horizon
    }
}

impl<T: Family + ?Sized> std::fmt::Debug for Chosen<T> {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        self.values.fmt(f)
    }
}

impl<T: Family + ?Sized> Serialize for Chosen<T> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        (&self.values, self.horizon).serialize(serializer)
    }
}

impl<'de, T: Family + ?Sized> Deserialize<'de> for Chosen<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let (values, horizon) = Deserialize::deserialize(deserializer)?;
        Self::new(&values, horizon).map_err(D::Error::custom)
    }
}
