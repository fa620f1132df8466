//! Update rules: how a step of size αₙ turns the field fₙ = f(θₙ₋₁, Φₙ) into the next θ.
//!
//! Every rule is θₙ = θₙ₋₁ + αₙdₙ. A kind says only how its direction dₙ comes from fₙ and from what it remembers.

mod plain;

use super::{Chosen, Family, Recipe, menu};
use crate::input::Checked;
use crate::input::param::{Kind, Param, Values};
use crate::math::Matrix;
use crate::math::vector::Lanes;
use serde::{Deserialize, Serialize};
use std::ops::{Add, Mul};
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
    /// How many numbers a run remembers from step to step, in dimension `dim`. They start at zero.
    fn memory(&self, dim: usize) -> usize;

    /// Replaces the field by the direction of the step. What it does to one run must not depend on the others.
    fn steer(&self, runs: Steering);

    /// Its form, if it is linear in the field. `a_star` is the slope of the mean field at θ*.
    fn linear(&self, a_star: &Matrix) -> Option<LinearRule>;
}

/// A tile of runs at one step, as a rule sees it.
pub struct Steering<'a> {
    pub n: u64,
    /// How many vectors of each `Lanes` hold runs.
    pub pairs: usize,
    /// By coordinate: fₙ on the way in, and dₙ on the way out.
    pub field: &'a mut [Lanes],
    pub memory: &'a mut [Lanes],
}

/// θ + αd, for one coordinate of one run or of a vector of runs. The general kernel and the plain reference both step
/// with this. It is inlined even in a build for size, where a call would cost more than the step.
#[inline(always)]
pub fn stepped<T: Add<Output = T> + Mul<Output = T>>(theta: T, alpha: T, direction: T) -> T {
    theta + alpha * direction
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

    pub fn memory(&self, dim: usize) -> usize {
        self.0.built.memory(dim)
    }

    pub fn steer(&self, runs: Steering) {
        self.0.built.steer(runs);
    }

    pub fn linear(&self, a_star: &Matrix) -> Option<LinearRule> {
        self.0.built.linear(a_star)
    }
}
