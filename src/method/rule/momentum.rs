//! Polyak's heavy ball, in the form that PyTorch and optax give it: m = βm + f, and θ += αm.

use super::{Steer, Steering, Update};
use crate::input::param::{Kind, Param, Range};
use crate::math::Matrix;
use crate::math::vector::{Lanes, both};
use crate::method::Recipe;
use crate::unrolled;
use std::rc::Rc;

const BETA: Param = Param {
    key: "momentum",
    symbol: "β",
    label: "Momentum",
    help: "The share of each move that carries over to the next. A steady field moves θ 1/(1 − β) times as far as under the plain rule.",
    kind: Kind::Number(Range::linear(0.0, 0.999, 0.001)),
    default: "0.9",
};

pub const KIND: Recipe<dyn Update> = Recipe {
    id: "momentum",
    title: "Momentum",
    equation: "m_n = βm_{n−1} + f,\\;θ_n = θ_{n−1} + α_n m_n",
    params: &[BETA],
    shared: &[],
    build: |values, _| Ok(Rc::new(Momentum { beta: values.number(&BETA) })),
};

#[derive(Clone, Copy)]
struct Momentum {
    beta: f64,
}

impl Update for Momentum {
    fn memory(&self, dim: usize) -> usize {
        dim
    }

    fn time(&self, dim: usize) -> f64 {
        0.25 * dim as f64
    }

    fn steerer(&self, _gain: Matrix) -> Box<dyn Steer> {
        Box::new(*self)
    }

    fn carry(&self) -> f64 {
        self.beta
    }
}

impl Steer for Momentum {
    fn steer<'a>(&'a mut self, runs: Steering<'a>) -> &'a [Lanes] {
        let beta = both(self.beta);
        let fours = runs.fours();
        for (velocity, field) in runs.memory.iter_mut().zip(&*runs.field) {
            let velocity = velocity.as_chunks_mut::<4>().0;
            let field = field.as_chunks::<4>().0;
            for four in 0..fours {
                unrolled!(k < 4 => velocity[four][k] = beta * velocity[four][k] + field[four][k]);
            }
        }
        runs.memory
    }
}
