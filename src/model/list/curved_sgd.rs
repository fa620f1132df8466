//! Stochastic gradient descent (3) on a loss whose curvature changes near its minimum.

use crate::input::Checked;
use crate::input::param::{Kind, Param, Range, Values};
use crate::model::family::definition::{Arithmetic, Definition, Remarks, Vectors, Writer, equation, independent};
use crate::model::{Model, Spec};

pub const KAPPA: Param = Param {
    key: "kappa",
    symbol: "κ",
    label: "Curvature",
    help: "How lopsided the pull towards θ* is. At 0 the mean field is linear.",
    kind: Kind::Number(Range::linear(0.0, 0.95, 0.01)),
    default: "0.8",
};

const SIGMA: Param = Param {
    key: "sigma",
    symbol: "σ",
    label: "Noise size",
    help: "The gradient's noise is plus or minus this.",
    kind: Kind::Number(Range::linear(0.0, 5.0, 0.1)),
    default: "2",
};

pub static SPEC: Spec = Spec {
    id: "curved-sgd",
    title: "SGD: curved loss",
    equation: || {
        let writer = &Writer::of_markup();
        equation(writer, &CurvedLoss::new(writer, 0.0, 0.0), "ξ")
    },
    about: "The noise $ξ = ±σ$ is independent, but the loss is steeper on one side, and that alone biases the average.",
    params: &[KAPPA, SIGMA],
    only_with: &[],
    defaults: &[("horizon", "100000"), ("spread", "1")],
    build,
};

fn build(values: &Values) -> Checked<Box<dyn Model>> {
    let kappa = values.number(&KAPPA);
    let sigma = values.number(&SIGMA);
    let writer = &Writer::default();
    let written = CurvedLoss::new(writer, kappa, sigma);
    let compiled = CurvedLoss::new(Vectors::default(), kappa, sigma);
    independent(writer, written, compiled, &[0.5, 0.5], Remarks::default())
}

/// `kick` plus a pull towards 0, which is stronger from above than from below. `root` is θ's `hyperbola`.
#[inline(always)]
pub fn pulled<A: Arithmetic>(math: &A, kick: A::Number, kappa: A::Number, [theta, root]: [A::Number; 2]) -> A::Number {
    kick - theta - kappa * (root - math.one())
}

/// √(1 + θ²).
#[inline(always)]
pub fn hyperbola<A: Arithmetic>(math: &A, theta: A::Number) -> A::Number {
    math.sqrt(math.one() + math.square(theta))
}

#[derive(Clone, Copy)]
struct CurvedLoss<A: Arithmetic> {
    math: A,
    kappa: A::Number,
    /// −σ and σ.
    kicks: [A::Number; 2],
}

impl<A: Arithmetic> CurvedLoss<A> {
    fn new(math: A, kappa: f64, sigma: f64) -> Self {
        Self { math, kappa: math.named(KAPPA.symbol, kappa), kicks: [math.number(-sigma), math.number(sigma)] }
    }
}

impl<A: Arithmetic> Definition<A, 1, 1, 1> for CurvedLoss<A> {
    #[inline(always)]
    fn prepare(&self, [theta]: [A::Number; 1], _class: A::Digit) -> A::Number {
        hyperbola(&self.math, theta)
    }

    #[inline(always)]
    fn noise(&self, [state]: [A::Digit; 1]) -> [A::Number; 1] {
        [self.math.choose(state, self.kicks)]
    }

    #[inline(always)]
    fn field(&self, [theta]: [A::Number; 1], root: A::Number, [kick]: [A::Number; 1]) -> [A::Number; 1] {
        [pulled(&self.math, kick, self.kappa, [theta, root])]
    }
}
