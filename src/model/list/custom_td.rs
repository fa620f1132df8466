//! The user's own TD problem.

use crate::input::Checked;
use crate::input::param::{Param, Values};
use crate::model::family::episodes::{Process, shortfall::SHORTFALL};
use crate::model::family::settings::{CUSTOM_TD_ID, ENDS, FEATURES, RESTART, REWARDS, TRANSITIONS};
use crate::model::family::temporal::{EQUATION, GAMMA, LAMBDA, SAMPLING, Temporal};
use crate::model::{Model, Spec};

pub static SPEC: Spec = Spec {
    id: CUSTOM_TD_ID,
    title: "Your own: TD learning",
    equation: || EQUATION.into(),
    about: "Policy evaluation with your chain, features and rewards.",
    params: &[
        Param {
            help: "Row i holds the chances of moving from state i. With a restart state, an episode ends in a state that loops to itself, or with the chance that a row lacks.",
            default: "0.8 0.1 0.1\n0.1 0.8 0.1\n0.1 0.1 0.8",
            ..TRANSITIONS
        },
        FEATURES,
        REWARDS,
        RESTART,
        ENDS,
        SHORTFALL,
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
