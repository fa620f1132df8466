//! The exponential moving average, divided by the sum of its weights so that its start leaves no bias.

use super::Weights;
use crate::input::param::{Kind, Param, Range, Slider};
use crate::method::Recipe;
use std::rc::Rc;

const DECAY: Param = Param {
    key: "decay",
    symbol: "",
    label: "Decay of the weights",
    help: "At each step the older estimates' weights shrink by this factor, so the average remembers about 1/(1 − decay) steps.",
    kind: Kind::Number(Range::real(0.001, 1.0, Slider::None)),
    default: "0.999",
};

pub const KIND: Recipe<dyn Weights> = Recipe {
    id: "exponential",
    title: "Exponential weights",
    equation: "w_k = decay^{n − k}",
    params: &[DECAY],
    shared: &[],
    build: |values, _| Ok(Rc::new(Exponential { log_decay: values.number(&DECAY).ln() })),
};

struct Exponential {
    log_decay: f64,
}

impl Weights for Exponential {
    fn log_ratio(&self, earlier: f64, later: f64) -> f64 {
        (later - earlier) * self.log_decay
    }

    fn total(&self, count: u64, power: f64) -> f64 {
        let rate = power * self.log_decay;
        if rate == 0.0 { count as f64 } else { (rate * count as f64).exp_m1() / rate.exp_m1() }
    }
}
