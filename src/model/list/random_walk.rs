//! The five-state random walk of Sutton and Barto's *Reinforcement Learning*.

use crate::input::{Checked, param::Values};
use crate::math::{Matrix, to_rows};
use crate::model::family::temporal::{EQUATION, LAMBDA, SAMPLING, Temporal, Transition};
use crate::model::{Model, Spec};

pub static SPEC: Spec = Spec {
    id: "random-walk",
    title: "TD: random walk",
    equation: || EQUATION.into(),
    about: "Sutton and Barto’s five states, with a value for each and $γ = 1$. Leaving on the right pays 1; episodes restart in the centre.",
    params: &[LAMBDA, SAMPLING],
    only_with: &[],
    defaults: &[("horizon", "100000"), ("spread", "1"), ("rho", "0.45")],
    build,
};

fn build(values: &Values) -> Checked<Box<dyn Model>> {
    let step = |from: usize, by: isize| match from.checked_add_signed(by) {
        Some(to @ 0..5) => Transition::new(from, to, 0.5, 0.0, 1.0),
        _ => Transition::new(from, 2, 0.5, f64::from(by > 0), 0.0),
    };
    let transitions = (0..5).flat_map(|from| [step(from, -1), step(from, 1)]).collect();
    Ok(Box::new(Temporal::new(transitions, to_rows(&Matrix::identity(5, 5)), values)?))
}
