//! Update rules: how a step of size αₙ turns the field fₙ = f(θₙ₋₁, Φₙ) into the next θ.

mod plain;

use super::{Chosen, Family, Recipe, menu};
use crate::input::Checked;
use crate::input::param::{Kind, Param, Values};
use crate::math::Matrix;
use serde::{Deserialize, Serialize};
use std::rc::Rc;

/// In the order of the menu. The first is the default.
pub const KINDS: &[&Recipe<dyn Update>] = &[&plain::KIND];

pub const KIND: Param = Param {
    key: "rule",
    symbol: "",
    label: "Update rule",
    help: "How each step moves the estimate.",
    kind: Kind::Choice(menu::<dyn Update>),
    default: "plain",
};

/// What a kind of rule defines.
pub trait Update {
    /// Its form, if it is linear in the field. `a_star` is the slope of the mean field at θ*.
    fn linear(&self, a_star: &Matrix) -> Option<LinearRule>;
}

/// A rule whose state z is θ − θ* followed by whatever it remembers, which starts at zero:
/// z ← z + (`own[0]` + α·`own[1]`)z + (`gain[0]` + α·`gain[1]`)f.
pub struct LinearRule {
    pub own: [Matrix; 2],
    pub gain: [Matrix; 2],
}

impl Family for dyn Update {
    const CHOICE: &'static Param = &KIND;
    const KINDS: &'static [&'static Recipe<Self>] = KINDS;
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Rule(Rc<Chosen<dyn Update>>);

impl Rule {
    pub fn new(values: &Values, horizon: u64) -> Checked<Self> {
        Ok(Self(Chosen::new(values, horizon)?.into()))
    }

    pub fn reads(&self, param: &Param) -> bool {
        self.0.reads(param)
    }

    /// Whether it is the paper's recursion (2).
    pub fn is_plain(&self) -> bool {
        self.0.kind.id == plain::KIND.id
    }

    pub fn linear(&self, a_star: &Matrix) -> Option<LinearRule> {
        self.0.built.linear(a_star)
    }
}
