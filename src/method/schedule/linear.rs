//! A step that falls in a straight line, to nothing just after the horizon.

use super::{ALPHA0, Curve, Shape, progress};
use crate::math::real::Real;
use crate::method::Recipe;
use std::rc::Rc;

pub const KIND: Recipe<dyn Shape> = Recipe {
    id: "linear",
    title: "Linear decay",
    equation: "α_n = α_0(1 − t),\\; t = (n − 1)/N",
    params: &[],
    shared: &[&ALPHA0],
    build: |values, horizon| Ok(Rc::new(Linear { alpha0: values.number(&ALPHA0), horizon: horizon as f64 })),
};

struct Linear {
    alpha0: f64,
    horizon: f64,
}

impl Curve for Linear {
    fn size<T: Real>(&self, n: T) -> T {
        (-progress(n, self.horizon) + 1.0) * self.alpha0
    }
}
