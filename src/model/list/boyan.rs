//! Boyan's thirteen-state chain.

use crate::input::{Checked, param::Values};
use crate::model::family::temporal::{EQUATION, LAMBDA, SAMPLING, Temporal, Transition};
use crate::model::{Model, Spec};

pub static SPEC: Spec = Spec {
    id: "boyan",
    title: "TD: Boyan’s chain",
    equation: || EQUATION.into(),
    about: "Counts down from 12 by one or two, paying 3 a step, with $γ = 1$. Four hat features represent the values exactly.",
    params: &[LAMBDA, SAMPLING],
    only_with: &[],
    defaults: &[("horizon", "100000"), ("spread", "1"), ("rho", "0.3")],
    build,
};

fn build(values: &Values) -> Checked<Box<dyn Model>> {
    let mut transitions = vec![Transition::new(0, 12, 1.0, 0.0, 0.0), Transition::new(1, 0, 1.0, -2.0, 1.0)];
    transitions.extend((2..=12).flat_map(|from| [1, 2].map(|down| Transition::new(from, from - down, 0.5, -3.0, 1.0))));
    let hats =
        |state: i32| [12, 8, 4, 0].map(|peak: i32| (1.0 - f64::from((state - peak).abs()) / 4.0).max(0.0)).to_vec();
    Ok(Box::new(Temporal::new(transitions, (0..=12).map(hats).collect(), values)?))
}
