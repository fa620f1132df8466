//! Baird's counterexample: off-policy TD(0) that diverges for every step size.

use crate::input::Checked;
use crate::input::param::{Param, Values};
use crate::model::family::temporal::{GAMMA, SAMPLING, Temporal, Transition};
use crate::model::{Model, Spec};

const STATES: usize = 7;
const LAST: usize = STATES - 1;

pub static SPEC: Spec = Spec {
    id: "baird",
    title: "TD: Baird’s example",
    equation: || "f = 7[s′ = 7]\\,φ(s)(γφ(s′) − φ(s))^⊤θ".into(),
    about: "Seven states visited uniformly, while importance weights evaluate a policy that always goes to the seventh. All rewards are 0.",
    params: &[Param { default: "0.99", ..GAMMA }, SAMPLING],
    only_with: &[],
    defaults: &[("alpha0", "0.01"), ("rho", "0"), ("horizon", "1000"), ("spread", "0"), ("theta0", "1 1 1 1 1 1 10 1")],
    build,
};

fn build(values: &Values) -> Checked<Box<dyn Model>> {
    let chance = 1.0 / STATES as f64;
    let pairs = (0..STATES).flat_map(|from| (0..STATES).map(move |to| (from, to)));
    let transitions = pairs.map(|(from, to)| Transition {
        // The move's chance under the policy that is evaluated, over its chance under the one that is followed.
        weight: if to == LAST { STATES as f64 } else { 0.0 },
        ..Transition::new(from, to, chance, 0.0, values.number(&GAMMA))
    });
    // Each state has a feature of its own, and all share one more.
    let features = (0..STATES).map(|state| {
        let mut row = vec![0.0; STATES + 1];
        (row[state], row[STATES]) = if state == LAST { (1.0, 2.0) } else { (2.0, 1.0) };
        row
    });
    Ok(Box::new(Temporal::new(transitions.collect(), features.collect(), values)?))
}
