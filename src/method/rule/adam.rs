//! Kingma and Ba's Adam, with its bias correction, as in PyTorch and optax.
//!
//! In each coordinate, m and v are running means of f and of f². The direction is m̂/(√v̂ + ε), where a hat divides by
//! the total weight 1 − βⁿ that the mean has so far.

use super::per_step::PerStep;
use super::{Divisor, Steer, Steering, Update};
use crate::input::param::{Kind, Param, Range, Slider};
use crate::math::Matrix;
use crate::math::vector::{Lanes, both};
use crate::method::Recipe;
use crate::unrolled;
use std::rc::Rc;

const BETA1: Param = Param {
    key: "adam_beta1",
    symbol: "β_1",
    label: "Memory of f",
    help: "Adam’s running mean of f keeps this share of itself at each step.",
    kind: Kind::Number(Range::real(0.0, 0.999999, Slider::None)),
    default: "0.9",
};

const BETA2: Param = Param {
    key: "adam_beta2",
    symbol: "β_2",
    label: "Memory of f²",
    help: "Adam’s running mean of f² keeps this share of itself at each step.",
    kind: Kind::Number(Range::real(0.0, 0.999999, Slider::None)),
    default: "0.999",
};

const EPSILON: Param = Param {
    key: "adam_epsilon",
    symbol: "ε",
    label: "Floor of the divisor",
    help: "Adam adds this to the root mean square of f before dividing by it.",
    kind: Kind::Number(Range::real(1e-100, 1e12, Slider::None)),
    default: "1e-8",
};

pub const KIND: Recipe<dyn Update> = Recipe {
    id: "adam",
    title: "Adam",
    equation: "θ_n = θ_{n−1} + α_n m/(\\sqrt{v} + ε),\\;m ≈ mean\\,f,\\;v ≈ mean\\,f^2",
    params: &[BETA1, BETA2, EPSILON],
    shared: &[],
    build: |values, _| {
        Ok(Rc::new(Adam { betas: [&BETA1, &BETA2].map(|beta| values.number(beta)), epsilon: values.number(&EPSILON) }))
    },
};

#[derive(Clone, Copy)]
struct Adam {
    betas: [f64; 2],
    epsilon: f64,
}

impl Update for Adam {
    fn memory(&self, dim: usize) -> usize {
        2 * dim
    }

    fn time(&self, dim: usize) -> f64 {
        1.6 * dim as f64
    }

    fn steerer(&self, _gain: Matrix) -> Box<dyn Steer> {
        Box::new(Steerer { adam: *self, total_weights: PerStep::default() })
    }

    fn divisor(&self) -> Divisor {
        Divisor::FieldSize
    }

    fn why_no_limits(&self) -> Option<&'static str> {
        Some(
            "Adam divides each step by the recent size of the field, so large values count for less than their share. \
             Under lopsided noise it need not even settle on θ*, and the paper’s limits do not apply.",
        )
    }
}

/// 1 − βⁿ.
fn total_weight(beta: f64, n: u64) -> f64 {
    /// βⁿ is below e^−(1 − β)n, which from here on is lost beside 1.
    const FORGOTTEN: f64 = 40.0;
    if (1.0 - beta) * n as f64 > FORGOTTEN { 1.0 } else { -(n as f64 * beta.ln()).exp_m1() }
}

struct Steerer {
    adam: Adam,
    total_weights: PerStep<[f64; 2]>,
}

impl Steer for Steerer {
    fn steer<'a>(&'a mut self, runs: Steering<'a>) -> &'a [Lanes] {
        let Adam { betas: betas @ [beta1, beta2], epsilon } = self.adam;
        let [weight1, weight2] = self.total_weights.get(runs.n, || betas.map(|beta| total_weight(beta, runs.n)));
        // The corrections are the same for every run, so they move out of the root and the quotient.
        let root_weight = weight2.sqrt();
        let correction = both(root_weight / weight1);
        let floor = both(epsilon * root_weight);
        let (kept1, added1) = (both(beta1), both(1.0 - beta1));
        let (kept2, added2) = (both(beta2), both(1.0 - beta2));
        let fours = runs.fours();
        for (field, [mean, square]) in runs.field.iter_mut().zip(runs.memory.as_chunks_mut().0) {
            let field = field.as_chunks_mut::<4>().0;
            let mean = mean.as_chunks_mut::<4>().0;
            let square = square.as_chunks_mut::<4>().0;
            for four in 0..fours {
                unrolled!(k < 4 => {
                    let f = field[four][k];
                    mean[four][k] = kept1 * mean[four][k] + added1 * f;
                    square[four][k] = kept2 * square[four][k] + added2 * (f * f);
                    field[four][k] = correction * mean[four][k] / (square[four][k].sqrt() + floor);
                });
            }
        }
        runs.field
    }
}
