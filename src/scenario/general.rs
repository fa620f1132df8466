//! The settings that every model has.

use crate::input::param::{Kind, Param, Range, Slider};
use crate::model::MODELS;

pub const GENERAL: [&Param; 9] = [&MODEL, &RHO, &HORIZON, &ALPHA0, &BURN_IN, &RUNS, &SPREAD, &THETA0, &SEED];

pub const MODEL: Param = Param {
    key: "model",
    symbol: "",
    label: "Model",
    help: "The problem being solved, and the noise that drives it.",
    kind: Kind::Choice(|| MODELS.iter().map(|spec| (spec.id, spec.title)).collect()),
    default: "paper",
};

const RHO: Param = Param {
    key: "rho",
    symbol: "ρ",
    label: "Step-size decay",
    help: "How fast the step shrinks: 0 keeps it constant, and 1 makes it fall like 1/n. A list may have 1,000 values, of which the page shows the first 13.",
    kind: Kind::Numbers(Range::linear(0.0, 1.0, 0.01)),
    default: "0.6",
};

const HORIZON: Param = Param {
    key: "horizon",
    symbol: "N",
    label: "Number of steps",
    help: "How long each run lasts.",
    kind: Kind::Number(Range::whole(1.0, 1e9, Slider::Log(2.0, 9.0))),
    default: "300000",
};

/// The range of α₀. The right step is the inverse square of a feature, so it is wide.
pub const LEAST_STEP: f64 = 1e-30;
pub const MOST_STEP: f64 = 1e14;

const ALPHA0: Param = Param {
    key: "alpha0",
    symbol: "α_0",
    label: "First step",
    help: "The size of the first step. Every later step is in proportion to it.",
    kind: Kind::Number(Range::real(LEAST_STEP, MOST_STEP, Slider::Log(-3.0, 2.0))),
    default: "0.5",
};

const BURN_IN: Param = Param {
    key: "burn_in",
    symbol: "N_0",
    label: "Burn-in",
    help: "The step at which averaging begins. Left empty, it is the smaller of 2,000 and N/10.",
    kind: Kind::Number(Range::whole(0.0, 1e9, Slider::None)),
    default: "",
};

const RUNS: Param = Param {
    key: "runs",
    symbol: "",
    label: "Runs",
    help: "How many independent runs are simulated. Runs times dimension may be at most 400,000.",
    kind: Kind::Number(Range::whole(1.0, 1e5, Slider::Log(0.0, 4.0))),
    default: "300",
};

const SPREAD: Param = Param {
    key: "spread",
    symbol: "",
    label: "Spread of the start",
    help: "The standard deviation of each coordinate of the starting point.",
    kind: Kind::Number(Range::real(0.0, 1e12, Slider::None)),
    default: "5",
};

const THETA0: Param = Param {
    key: "theta0",
    symbol: "θ_0",
    label: "Centre of the start",
    help: "The mean of the starting point. Left empty, it is θ*.",
    kind: Kind::Vector,
    default: "",
};

pub const SEED: Param = Param {
    key: "seed",
    symbol: "",
    label: "Seed",
    help: "Fixes every random draw: the same seed gives the same runs on any device.",
    kind: Kind::Number(Range::whole(0.0, 9_007_199_254_740_991.0, Slider::None)),
    default: "1",
};
