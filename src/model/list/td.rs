//! TD learning on three states with two features.

use super::paper::STAY;
use crate::input::Checked;
use crate::input::param::{Kind, Param, Range, Values};
use crate::model::family::temporal::{EQUATION, GAMMA, LAMBDA, SAMPLING, Temporal, Transition};
use crate::model::{Model, Spec};

pub static SPEC: Spec = Spec {
    id: "td",
    title: "TD: three states",
    equation: || EQUATION.into(),
    about: "Learns the values of three states from two features. The state stays put with probability $a$, and the third pays 1.",
    params: &[
        Param { kind: Kind::Number(Range::linear(0.0, 0.99, 0.01)), default: "0.8", ..STAY },
        GAMMA,
        LAMBDA,
        SAMPLING,
    ],
    only_with: &[],
    defaults: &[("horizon", "100000"), ("spread", "1")],
    build,
};

fn build(values: &Values) -> Checked<Box<dyn Model>> {
    let stay = values.number(&STAY);
    let transitions = (0..9).map(|pair| {
        let (from, to) = (pair / 3, pair % 3);
        let chance = if from == to { stay } else { (1.0 - stay) / 2.0 };
        Transition::new(from, to, chance, f64::from(from == 2), values.number(&GAMMA))
    });
    let features = vec![vec![1.0, -1.0], vec![1.0, 0.0], vec![1.0, 1.0]];
    Ok(Box::new(Temporal::new(transitions.collect(), features, values)?))
}
