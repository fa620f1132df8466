//! The settings that several kinds of schedule share.

use super::Shape;
use crate::input::param::{Kind, Param, Range, Slider};
use crate::method::menu;

/// The range of a step size. The right one is the inverse square of a feature, so it is wide.
pub const LEAST_STEP: f64 = 1e-30;
pub const MOST_STEP: f64 = 1e14;

pub const KIND: Param = Param {
    key: "schedule",
    symbol: "",
    label: "Schedule",
    help: "How the size of the step changes over a run.",
    kind: Kind::Choice(menu::<dyn Shape>),
    default: "power",
};

pub const RHO: Param = Param {
    key: "rho",
    symbol: "ρ",
    label: "Step-size decay",
    help: "How fast the power law shrinks the step: 0 keeps it constant, and 1 makes it fall like 1/n. A list of up to 1,000 values is simulated together.",
    kind: Kind::Numbers(Range::linear(0.0, 1.0, 0.01)),
    default: "0.6",
};

pub const ALPHA0: Param = Param {
    key: "alpha0",
    symbol: "α_0",
    label: "Step size",
    help: "Every step is in proportion to this. With no offset, warm-up or cap, it is the size of the first.",
    kind: Kind::Number(Range::real(LEAST_STEP, MOST_STEP, Slider::Log(-3.0, 2.0))),
    default: "0.5",
};

/// These apply to every schedule, in this order.
pub const MODIFIERS: [&Param; 3] = [&SCALE, &WARMUP, &CAP];

pub const SCALE: Param = Param {
    key: "scale",
    symbol: "",
    label: "Scale of the steps",
    help: "Multiplies every step. It takes the place of α₀ in a schedule that has none. Left empty, it is 1.",
    kind: Kind::Number(Range::real(LEAST_STEP, MOST_STEP, Slider::None)),
    default: "",
};

pub const WARMUP: Param = Param {
    key: "warmup",
    symbol: "",
    label: "Warm-up",
    help: "Over this many steps, the step rises in a straight line from nothing to its full size.",
    kind: Kind::Steps,
    default: "",
};

pub const CAP: Param = Param {
    key: "alpha_max",
    symbol: "",
    label: "Cap on the step",
    help: "No step is larger than this.",
    kind: Kind::Number(Range::real(LEAST_STEP, MOST_STEP, Slider::None)),
    default: "",
};
