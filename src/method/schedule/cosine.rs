//! A step that falls along half a wave of the cosine.

use super::{ALPHA0, Curve, Shape, progress};
use crate::math::real::Real;
use crate::method::Recipe;
use std::rc::Rc;

pub const KIND: Recipe<dyn Shape> = Recipe {
    id: "cosine",
    title: "Cosine decay",
    equation: "α_n = α_0(1 + cos\\,πt)/2,\\; t = (n − 1)/N",
    params: &[],
    shared: &[&ALPHA0],
    build: |values, horizon| Ok(Rc::new(Cosine { alpha0: values.number(&ALPHA0), horizon: horizon as f64 })),
};

struct Cosine {
    alpha0: f64,
    horizon: f64,
}

impl Curve for Cosine {
    fn size<T: Real>(&self, n: T) -> T {
        // (1 + cos πt)/2 as a square, which keeps its digits near the end.
        let wave = ((-progress(n, self.horizon) + 1.0) * std::f64::consts::FRAC_PI_2).sin();
        wave * wave * self.alpha0
    }
}
