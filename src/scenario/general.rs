//! The settings that every model has.

use crate::input::param::{Kind, Param, Range, Slider};
use crate::method::average::BURN_IN;
use crate::method::schedule::{ALPHA0, RHO};
pub use crate::model::MODEL;

pub const GENERAL: [&Param; 9] = [&MODEL, &RHO, &HORIZON, &ALPHA0, &BURN_IN, &RUNS, &SPREAD, &THETA0, &SEED];

pub const HORIZON: Param = Param {
    key: "horizon",
    symbol: "N",
    label: "Number of steps",
    help: "How long each run lasts.",
    kind: Kind::Number(Range::whole(1.0, 1e9, Slider::Log(2.0, 9.0))),
    default: "300000",
};

pub const RUNS: Param = Param {
    key: "runs",
    symbol: "",
    label: "Runs",
    help: "How many independent runs are simulated. Runs times dimension may be at most 400,000; under Zap, so may runs times half the squared dimension.",
    kind: Kind::Number(Range::whole(1.0, 1e5, Slider::Log(0.0, 4.0))),
    default: "300",
};

pub const SPREAD: Param = Param {
    key: "spread",
    symbol: "",
    label: "Spread of the start",
    help: "The standard deviation of each coordinate of the starting point.",
    kind: Kind::Number(Range::real(0.0, 1e12, Slider::None)),
    default: "5",
};

pub const THETA0: Param = Param {
    key: "theta0",
    symbol: "θ_0",
    label: "Centre of the start",
    help: "The mean of the starting point. Left empty, it is θ*, unless the model has a usual start of its own.",
    kind: Kind::Point,
    default: "",
};

pub const SEED: Param = Param {
    key: "seed",
    symbol: "",
    label: "Seed",
    help: "Fixes every random draw: the same seed gives the same runs on any device.",
    kind: Kind::Seed,
    default: "1",
};
