//! The user's own TD problem.

use super::linear::TRANSITIONS;
use crate::input::Checked;
use crate::input::param::{Kind, Param, Range, Slider, Values};
use crate::model::family::episodes::{Process, TABULAR, shortfall::Shortfall};
use crate::model::family::temporal::{EQUATION, GAMMA, LAMBDA, SAMPLING, Temporal};
use crate::model::{MOST_STATES, Model, Spec};

pub static SPEC: Spec = Spec {
    id: "custom-td",
    title: "Your own: TD learning",
    equation: EQUATION,
    about: "Policy evaluation with your chain, features and rewards.",
    params: &[
        Param {
            help: "Row i holds the chances of moving from state i. With a restart state, an episode ends in a state that loops to itself, or with the chance that a row lacks.",
            default: "0.8 0.1 0.1\n0.1 0.8 0.1\n0.1 0.1 0.8",
            ..TRANSITIONS
        },
        Param {
            key: "features",
            symbol: "φ",
            label: "Features",
            help: "A row for each state. Or type “tabular”, for a value of its own in each state.",
            kind: Kind::MatrixOr(&[TABULAR, "identity", "eye", "one-hot", "onehot", "I"]),
            default: "1 -1\n1 0\n1 1",
        },
        Param {
            key: "rewards",
            symbol: "r",
            label: "Rewards",
            help: "A number for leaving each state, or a matrix with one for each transition. A further, last column pays for ending where a row of P sums to less than 1.",
            kind: Kind::Vector,
            default: "0 0 1",
        },
        Param {
            key: "restart",
            symbol: "",
            label: "Restart state",
            help: "The state in which each episode begins, counted from 1. With 0 there are no episodes.",
            kind: Kind::Number(Range::whole(0.0, MOST_STATES as f64, Slider::None)),
            default: "0",
        },
        Param {
            key: "ends",
            symbol: "",
            label: "Further end states",
            help: "A list of states in which episodes end, whatever their rows of P say. Those that loop to themselves are \
                   found without it, as are rows of zeros with no reward or features; “none” turns that off.",
            kind: Kind::Text(2000),
            default: "",
        },
        Param {
            key: "shortfall",
            symbol: "",
            label: "Small shortfall in P",
            help: "For episodes: what it means when a row of P lacks no more than rounding could explain, as 0.33 0.33 0.33 does.",
            kind: Kind::Choice(|| Shortfall::ALL.iter().map(|choice| (choice.id(), choice.label())).collect()),
            default: "ask",
        },
        GAMMA,
        LAMBDA,
        SAMPLING,
    ],
    only_with: &[],
    defaults: &[("horizon", "100000"), ("spread", "1")],
    build,
};

fn build(values: &Values) -> Checked<Box<dyn Model>> {
    let Process { transitions, features, notices } = Process::read(values)?;
    let mut model = Temporal::new(transitions, features, values)?;
    model.notices = notices;
    Ok(Box::new(model))
}
