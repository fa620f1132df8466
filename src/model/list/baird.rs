//! Baird's counterexample: off-policy TD(0) that diverges for every step size.

use crate::input::Checked;
use crate::input::param::{Param, Values};
use crate::model::family::temporal::{GAMMA, SAMPLING, Temporal, Transition};
use crate::model::{Model, Spec};

pub static SPEC: Spec = Spec {
    id: "baird",
    title: "TD: Baird’s example",
    equation: "f = 7[s′ = 7]\\,φ(s)(γφ(s′) − φ(s))^⊤θ",
    about: "Seven states visited uniformly, while importance weights evaluate a policy that always goes to the seventh. All rewards are 0.",
    params: &[Param { default: "0.99", ..GAMMA }, SAMPLING],
    only_with: &[],
    defaults: &[("alpha0", "0.01"), ("rho", "0"), ("horizon", "1000"), ("spread", "0"), ("theta0", "1 1 1 1 1 1 10 1")],
    build,
};

fn build(values: &Values) -> Checked<Box<dyn Model>> {
    let transitions = (0..49).map(|pair| Transition {
        weight: if pair % 7 == 6 { 7.0 } else { 0.0 },
        ..Transition::new(pair / 7, pair % 7, 1.0 / 7.0, 0.0, values.number("gamma"))
    });
    let features = (0..7).map(|state| {
        let mut row = vec![0.0; 8];
        (row[state], row[7]) = if state < 6 { (2.0, 1.0) } else { (1.0, 2.0) };
        row
    });
    Ok(Box::new(Temporal::new(transitions.collect(), features.collect(), values)?))
}
