//! A step that is held, and cut by a factor at even intervals.

use super::{ALPHA0, Curve, Shape};
use crate::input::param::{Kind, Param, Range, Slider};
use crate::math::real::Real;
use crate::method::Recipe;
use std::rc::Rc;

const STAGES: Param = Param {
    key: "stages",
    symbol: "",
    label: "Stages",
    help: "The run is cut into this many equal parts, each with a constant step.",
    kind: Kind::Number(Range::whole(1.0, 1000.0, Slider::Log(0.0, 1.5))),
    default: "3",
};

const FACTOR: Param = Param {
    key: "factor",
    symbol: "",
    label: "Factor",
    help: "Each stage's step is this times the one before.",
    kind: Kind::Number(Range::linear(0.0, 1.0, 0.01)),
    default: "0.1",
};

pub const KIND: Recipe<dyn Shape> = Recipe {
    id: "stages",
    title: "Stages",
    equation: "α_n = α_0\\,factor^{⌊stages · t⌋},\\; t = (n − 1)/N",
    params: &[STAGES, FACTOR],
    shared: &[&ALPHA0],
    build: |values, horizon| {
        let [alpha0, stages, factor] = [&ALPHA0, &STAGES, &FACTOR].map(|param| values.number(param));
        Ok(Rc::new(Stages { alpha0, stages, factor, horizon: horizon as f64 }))
    },
};

struct Stages {
    alpha0: f64,
    stages: f64,
    factor: f64,
    horizon: f64,
}

impl Curve for Stages {
    fn size<T: Real>(&self, n: T) -> T {
        // Multiplying before dividing makes a stage that begins on a whole step begin exactly there.
        let stage = ((n - 1.0) * self.stages / self.horizon).floor();
        T::of(self.factor).pow(stage) * self.alpha0
    }
}
