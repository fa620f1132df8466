//! The settings in which users write their own models. The families check them, and write built-in models out in them.

use crate::input::param::{Kind, Param, Range, Slider};
use crate::model::MOST_STATES;

/// The models that take these settings.
pub const LINEAR_ID: &str = "linear";
pub const CUSTOM_TD_ID: &str = "custom-td";
pub const FORMULA_ID: &str = "formula";

/// The word for features that give each state a value of its own.
pub const TABULAR: &str = "tabular";

/// The value of `ends` that says that P has no end states.
pub const NO_ENDS: &str = "none";

pub const TRANSITIONS: Param = Param {
    key: "P",
    symbol: "P",
    label: "Transition matrix",
    help: "Row i holds the probabilities of moving from state i to each state, and sums to 1.",
    kind: Kind::Matrix,
    default: "0.7 0.3\n0.3 0.7",
};

pub const SLOPES: Param = Param {
    key: "A",
    symbol: "A",
    label: "Matrices",
    help: "A square matrix for each state, in order: as a list of matrices, or one below another.",
    kind: Kind::Matrix,
    default: "-4 0\n2 -4\n\n2 0\n-2 2",
};

pub const OFFSETS: Param = Param {
    key: "b",
    symbol: "b",
    label: "Vectors",
    help: "A row for each state.",
    kind: Kind::Matrix,
    default: "0 0\n-2 -2",
};

pub const FEATURES: Param = Param {
    key: "features",
    symbol: "φ",
    label: "Features",
    help: "A row for each state. Or type “tabular”, for a value of its own in each state.",
    kind: Kind::MatrixOr(&[TABULAR, "identity", "eye", "one-hot", "onehot", "I"]),
    default: "1 -1\n1 0\n1 1",
};

pub const REWARDS: Param = Param {
    key: "rewards",
    symbol: "r",
    label: "Rewards",
    help: "A number for leaving each state, or a matrix with one for each transition. A further, last column pays for ending where a row of P sums to less than 1.",
    kind: Kind::Vector,
    default: "0 0 1",
};

pub const RESTART: Param = Param {
    key: "restart",
    symbol: "",
    label: "Restart state",
    help: "The state in which each episode begins, counted from 1. With 0 there are no episodes.",
    kind: Kind::Number(Range::whole(0.0, MOST_STATES as f64, Slider::None)),
    default: "0",
};

pub const ENDS: Param = Param {
    key: "ends",
    symbol: "",
    label: "Further end states",
    help: "A list of states in which episodes end, whatever their rows of P say. Those that loop to themselves are \
                   found without it, as are rows of zeros with no reward or features; “none” turns that off.",
    kind: Kind::Text(2000),
    default: "",
};

pub const FIELD: Param = Param {
    key: "f",
    symbol: "f",
    label: "Field",
    help: concat!(
        "A line for each coordinate, in theta (or theta1, theta2, …), x (or x1, x2, …) and z (or z1, z2, z3: fresh standard normals), with + - * / ^, pi, e, ",
        crate::formula_functions!(),
        "."
    ),
    kind: Kind::Formulas,
    default: "-tanh(theta) + (2*x - 1)*(1 + theta/2)",
};

pub const STATE_VALUES: Param = Param {
    key: "x",
    symbol: "x",
    label: "Values of the states",
    help: "A number, or a row of numbers, for each state. Left empty, the states are worth 0, 1, 2, …",
    kind: Kind::Vector,
    default: "",
};

pub const NEAR: Param = Param {
    key: "near",
    symbol: "",
    label: "Seek θ* near",
    help: "Where the search for the root begins. Left empty, it begins at 0.",
    kind: Kind::Vector,
    default: "",
};
