//! A constant step that falls in a straight line over the end of the run: with a warm-up, "warm-up, stable, decay".

use super::{ALPHA0, Curve, Shape, progress};
use crate::input::param::{Kind, Param, Range};
use crate::math::real::Real;
use crate::method::Recipe;
use std::rc::Rc;

const COOLDOWN: Param = Param {
    key: "cooldown",
    symbol: "",
    label: "Cooldown",
    help: "The share of the run, at its end, over which the step falls to nothing.",
    kind: Kind::Number(Range::linear(0.0, 1.0, 0.01)),
    default: "0.2",
};

pub const KIND: Recipe<dyn Shape> = Recipe {
    id: "wsd",
    title: "Hold, then decay",
    equation: "α_n = α_0\\,min(1, (1 − t)/cooldown),\\; t = (n − 1)/N",
    params: &[COOLDOWN],
    shared: &[&ALPHA0],
    build: |values, horizon| {
        let alpha0 = values.number(&ALPHA0);
        let cooldown = values.number(&COOLDOWN);
        Ok(Rc::new(HoldThenDecay { alpha0, cooldown, horizon: horizon as f64 }))
    },
};

struct HoldThenDecay {
    alpha0: f64,
    cooldown: f64,
    horizon: f64,
}

impl Curve for HoldThenDecay {
    fn size<T: Real>(&self, n: T) -> T {
        if self.cooldown == 0.0 {
            return T::of(self.alpha0);
        }
        let left = -progress(n, self.horizon) + 1.0;
        (left / self.cooldown).min(T::of(1.0)) * self.alpha0
    }
}
