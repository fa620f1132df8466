//! Weights that grow as a power of the place in the window, so that the early iterates fade.

use super::Weights;
use crate::input::param::{Kind, Param, Range};
use crate::math::sums::power_sum;
use crate::method::Recipe;
use std::rc::Rc;

const DEGREE: Param = Param {
    key: "degree",
    symbol: "",
    label: "Degree",
    help: "An estimate's weight is its place in the window to this power. At 0 all count alike.",
    kind: Kind::Number(Range::linear(0.0, 10.0, 0.5)),
    default: "1",
};

pub const KIND: Recipe<dyn Weights> = Recipe {
    id: "polynomial",
    title: "Polynomial weights",
    equation: "w_k = (k − N_0 + 1)^{degree}",
    params: &[DEGREE],
    shared: &[],
    build: |values, _| Ok(Rc::new(Polynomial { degree: values.number(&DEGREE) })),
};

struct Polynomial {
    degree: f64,
}

impl Weights for Polynomial {
    fn log_ratio(&self, earlier: f64, later: f64) -> f64 {
        if self.degree == 0.0 { 0.0 } else { -self.degree * ((later - earlier) / earlier).ln_1p() }
    }

    fn total(&self, count: u64, power: f64) -> f64 {
        if self.degree == 0.0 { count as f64 } else { power_sum(1.0, count, power * self.degree, count as f64) }
    }
}
