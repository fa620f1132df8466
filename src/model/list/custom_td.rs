//! The user's own TD problem.

use super::linear::TRANSITIONS;
use crate::input::param::{Kind, Param, Range, Slider, Values};
use crate::input::{Checked, InputError};
use crate::math::chain::Chain;
use crate::model::family::checks;
use crate::model::family::temporal::{EQUATION, GAMMA, LAMBDA, SAMPLING, Temporal, Transition};
use crate::model::{MOST_STATES, Model, Spec};

pub static SPEC: Spec = Spec {
    id: "custom-td",
    title: "Your own: TD learning",
    equation: EQUATION,
    about: "Policy evaluation with your chain, features and rewards.",
    params: &[
        Param {
            help: "Row i holds the chances of moving from state i. With a restart state, a row may sum to less than 1: the episode ends with the rest.",
            default: "0.8 0.1 0.1\n0.1 0.8 0.1\n0.1 0.1 0.8",
            ..TRANSITIONS
        },
        Param {
            key: "features",
            symbol: "φ",
            label: "Features",
            help: "A row for each state. The identity matrix gives tabular learning.",
            kind: Kind::Matrix,
            default: "1 -1\n1 0\n1 1",
        },
        Param {
            key: "rewards",
            symbol: "r",
            label: "Rewards",
            help: "A number for leaving each state, or a matrix with one for each transition.",
            kind: Kind::Vector,
            default: "0 0 1",
        },
        Param {
            key: "restart",
            symbol: "",
            label: "Restart state",
            help: "For episodes: where a row of P sums to less than 1, the rest is the chance that the episode ends and \
                   restarts in this state, counted from 1. With 0 there are no episodes.",
            kind: Kind::Number(Range::whole(0.0, MOST_STATES as f64, Slider::None)),
            default: "0",
        },
        GAMMA,
        LAMBDA,
        SAMPLING,
    ],
    only_with: &[],
    defaults: &[("horizon", "100000"), ("spread", "1")],
    build,
};

const EPISODES: &str = ". For episodes, leave the end states out of P and set “restart”";

fn build(values: &Values) -> Checked<Box<dyn Model>> {
    let restart = (values.number("restart") as usize).checked_sub(1);
    let (mut p, notices) = checks::transition_rows(values.array("P")?, restart.is_some()).map_err(|mut error| {
        if restart.is_none() && error.cause.contains("sums to 0") {
            error.cause += ". If episodes end there, set “restart” to the state in which they begin";
        }
        error
    })?;
    let states = p.len();
    if restart.is_some_and(|state| state >= states) {
        return Err(InputError::new("restart", format!("P has only {states} states")));
    }
    let features = checks::by_state("features", values.array("features")?, states)?;
    checks::dimension("features", features[0].len())?;
    let rewards = values.array("rewards")?;
    let by_transition = states > 1 && rewards.shape == [states, states];
    if !by_transition && rewards.data.len() != states {
        let cause =
            format!("is {}, but it needs a list of {states} or a {states}×{states} matrix, to match P", rewards.size());
        return Err(InputError::new("rewards", cause));
    }
    let mut transitions = Vec::new();
    for (from, row) in p.iter_mut().enumerate() {
        let reward = |to: usize| rewards.data[if by_transition { from * states + to } else { from }];
        transitions.extend(
            row.iter()
                .enumerate()
                .map(|(to, &chance)| Transition::new(from, to, chance, reward(to), values.number("gamma"))),
        );
        let ending = 1.0 - row.iter().sum::<f64>();
        if let Some(to) = restart.filter(|_| ending > 1e-12) {
            transitions.push(Transition::new(from, to, ending, reward(to), 0.0));
            row[to] += ending;
        }
    }
    checks::irreducible(&Chain::from_matrix(&p), EPISODES)?;
    let mut model = Temporal::new(transitions, features, values)?;
    model.notices = notices;
    Ok(Box::new(model))
}
