//! Schedules: the size αₙ of each step n = 1 … N.
//!
//! A kind only says what αₙ is, for any `Real`. Where that is smooth, whether it is ever negative, and what it adds up
//! to all follow from bounding the same function over spans of steps.

mod bounds;
mod cosine;
mod formula;
mod hold_then_decay;
mod linear;
mod points;
mod power;
mod round;
mod settings;
mod stages;

pub use bounds::Steady;
pub use power::PowerLaw;
pub use settings::*;

use super::{Chosen, Family, Recipe};
use crate::input::Checked;
use crate::input::param::{Param, Value, Values};
use crate::math::real::Real;
use crate::math::span::Span;
use serde::{Deserialize, Serialize};
use std::rc::Rc;

/// In the order of the menu. The first is the default.
pub const KINDS: &[&Recipe<dyn Shape>] =
    &[&power::KIND, &linear::KIND, &cosine::KIND, &hold_then_decay::KIND, &stages::KIND, &points::KIND, &formula::KIND];

/// What a kind of schedule defines.
trait Curve {
    /// αₙ, before any warm-up or cap.
    fn size<T: Real>(&self, n: T) -> T;

    /// Whether one of its kind's settings has no effect here.
    fn ignores(&self, _param: &Param) -> bool {
        false
    }

    fn power_law(&self) -> Option<PowerLaw> {
        None
    }
}

/// A `Curve` whose type is no longer known.
pub trait Shape {
    fn at(&self, n: f64) -> f64;
    fn over(&self, steps: Span) -> Span;
    fn ignores(&self, param: &Param) -> bool;
    fn power_law(&self) -> Option<PowerLaw>;
}

impl<C: Curve> Shape for C {
    fn at(&self, n: f64) -> f64 {
        self.size(n)
    }

    fn over(&self, steps: Span) -> Span {
        self.size(steps)
    }

    fn ignores(&self, param: &Param) -> bool {
        Curve::ignores(self, param)
    }

    fn power_law(&self) -> Option<PowerLaw> {
        Curve::power_law(self)
    }
}

impl Family for dyn Shape {
    const CHOICE: &'static Param = &KIND;
    const KINDS: &'static [&'static Recipe<Self>] = KINDS;
}

/// The settings of every kind of schedule, besides ρ and α₀.
pub fn params() -> impl Iterator<Item = &'static Param> + Clone {
    super::params_of::<dyn Shape>().chain(MODIFIERS)
}

/// The share of the run that is over before step n: t = (n − 1)/N.
fn progress<T: Real>(n: T, horizon: f64) -> T {
    (n - 1.0) / horizon
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Schedule {
    shape: Rc<Chosen<dyn Shape>>,
    modifiers: Modifiers,
    #[serde(skip)]
    last_block: round::LastBlock,
}

/// What is done to every shape: α becomes min(cap, scale · α · min(1, n/warmup)).
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
struct Modifiers {
    scale: f64,
    warmup: f64,
    cap: f64,
}

impl Modifiers {
    const NONE: Self = Self { scale: 1.0, warmup: 0.0, cap: f64::INFINITY };

    fn apply<T: Real>(self, size: T, n: T) -> T {
        let warmed = if self.warmup > 1.0 { size * (n / self.warmup).min(T::of(1.0)) } else { size };
        if self.cap.is_finite() { (warmed * self.scale).min(T::of(self.cap)) } else { warmed * self.scale }
    }
}

impl Schedule {
    pub fn new(values: &Values, horizon: u64) -> Checked<Self> {
        let modifiers = Modifiers {
            scale: values.optional_number(&SCALE).unwrap_or(Modifiers::NONE.scale),
            warmup: values.steps(&WARMUP, horizon).map_or(Modifiers::NONE.warmup, |steps| steps as f64),
            cap: values.optional_number(&CAP).unwrap_or(Modifiers::NONE.cap),
        };
        Self { shape: Chosen::new(values, horizon)?.into(), modifiers, last_block: Default::default() }.checked()
    }

    pub fn constant(alpha: f64, horizon: u64) -> Checked<Self> {
        let mut values = Values::default();
        values.set(&KIND, Value::Text(power::KIND.id.into()));
        values.set(&RHO, Value::Number(0.0));
        values.set(&ALPHA0, Value::Number(alpha));
        Self::new(&values, horizon)
    }

    /// The same with one of its numbers changed.
    pub fn with(&self, param: &Param, value: f64) -> Checked<Self> {
        let mut changed = Self { last_block: Default::default(), ..self.clone() };
        match param.key {
            key if key == SCALE.key => changed.modifiers.scale = value,
            key if key == WARMUP.key => changed.modifiers.warmup = value,
            key if key == CAP.key => changed.modifiers.cap = value,
            _ => {
                let mut values = self.shape.values.clone();
                values.set(param, Value::Number(value));
                changed.shape = Chosen::new(&values, self.horizon())?.into();
            }
        }
        changed.checked()
    }

    /// One of its numbers, if that has any effect on it.
    pub fn setting(&self, param: &Param) -> Option<f64> {
        match param.key {
            key if key == SCALE.key => Some(self.modifiers.scale),
            key if key == WARMUP.key => Some(self.modifiers.warmup),
            key if key == CAP.key => Some(self.modifiers.cap),
            _ => self.shape.values.optional_number(param).filter(|_| self.reads(param)),
        }
    }

    pub fn reads(&self, param: &Param) -> bool {
        let is_modifier = MODIFIERS.iter().any(|modifier| modifier.key == param.key);
        is_modifier || self.shape.reads(param) && !self.shape.built.ignores(param)
    }

    /// The setting that makes every step larger: α₀ where there is one.
    pub fn size_setting(&self) -> &'static Param {
        if self.reads(&ALPHA0) { &ALPHA0 } else { &SCALE }
    }

    /// The setting that says most about it: ρ for the power law, and otherwise its size.
    pub fn main_setting(&self) -> &'static Param {
        if self.power_law().is_some() { &RHO } else { self.size_setting() }
    }

    pub fn kind(&self) -> &'static Recipe<dyn Shape> {
        self.shape.kind
    }

    pub fn horizon(&self) -> u64 {
        self.shape.horizon
    }

    /// The power law that it is, apart from any warm-up or cap.
    pub fn power_law(&self) -> Option<PowerLaw> {
        self.shape.built.power_law().map(|law| PowerLaw { alpha0: law.alpha0 * self.modifiers.scale, ..law })
    }

    /// The same, if it is exactly that from step `first` on.
    fn power_law_from(&self, first: u64) -> Option<PowerLaw> {
        let Modifiers { warmup, cap, .. } = self.modifiers;
        self.power_law().filter(|law| first as f64 >= warmup && (cap.is_infinite() || law.size(first as f64) <= cap))
    }

    /// α₀n^−ρ with nothing added, which is what the paper's theorems are about.
    pub fn is_plain_power_law(&self) -> bool {
        self.power_law_from(1).is_some_and(|law| law.offset == 0.0)
    }

    pub fn at(&self, n: f64) -> f64 {
        // A formula that ends at zero may round to just below it.
        self.modifiers.apply(Real::max(self.shape.built.at(n), 0.0), n)
    }

    fn over(&self, steps: Span) -> Span {
        self.modifiers.apply(self.shape.built.over(steps), steps)
    }

    /// Every step twice as long.
    pub fn doubled(&self) -> Self {
        let Modifiers { scale, warmup, cap } = self.modifiers;
        Self { modifiers: Modifiers { scale: 2.0 * scale, warmup, cap: 2.0 * cap }, ..self.clone() }
    }
}
