//! A scalar model whose chain depends on θ, as in (5).

use super::curved_sgd::{KAPPA, hyperbola, pulled};
use super::paper::STAY;
use crate::input::Checked;
use crate::input::param::{Kind, Param, Range, Values};
use crate::model::family::definition::{
    Arithmetic, Coins, Definition, Remarks, Steered, Vectors, Writer, equation, steered,
};
use crate::model::{Model, Spec};

const GAIN: Param = Param {
    key: "c",
    symbol: "c",
    label: "Noise gain",
    help: "How strongly the noise multiplies θ.",
    kind: Kind::Number(Range::linear(-1.0, 1.0, 0.05)),
    default: "-0.5",
};

pub static SPEC: Spec = Spec {
    id: "feedback",
    title: "Noise with feedback",
    equation: || {
        let writer = &Writer::of_markup();
        equation(writer, &SteeredNoise::new(writer, [0.0; 3]), "x")
    },
    about: "The noise $x = ±1$ keeps its sign with probability $a + 0.2θ/\\sqrt{1 + θ^2}$, so the estimate steers its own noise.",
    params: &[
        Param { kind: Kind::Number(Range::linear(0.25, 0.75, 0.01)), ..STAY },
        Param { default: "0.5", ..KAPPA },
        GAIN,
    ],
    only_with: &[],
    defaults: &[("horizon", "100000"), ("spread", "1")],
    build,
};

fn build(values: &Values) -> Checked<Box<dyn Model>> {
    let settings = [&STAY, &KAPPA, &GAIN].map(|param| values.number(param));
    let writer = &Writer::default();
    let written = SteeredNoise::new(writer, settings);
    let compiled = SteeredNoise::new(Vectors::default(), settings);
    steered(writer, written, compiled, Remarks::default())
}

/// The most that θ adds to the chance of staying, or takes from it. With the range of a, that stays a probability.
const SWAY: f64 = 0.2;

#[derive(Clone, Copy)]
struct SteeredNoise<A: Arithmetic> {
    math: A,
    stay: A::Number,
    sway: A::Number,
    kappa: A::Number,
    gain: A::Number,
}

impl<A: Arithmetic> SteeredNoise<A> {
    fn new(math: A, [stay, kappa, gain]: [f64; 3]) -> Self {
        Self {
            math,
            stay: math.number(stay),
            sway: math.number(SWAY),
            kappa: math.named(KAPPA.symbol, kappa),
            gain: math.named(GAIN.symbol, gain),
        }
    }
}

impl<A: Arithmetic> Definition<A, 1, 1, 1> for SteeredNoise<A> {
    #[inline(always)]
    fn prepare(&self, [theta]: [A::Number; 1], _class: A::Digit) -> A::Number {
        hyperbola(&self.math, theta)
    }

    #[inline(always)]
    fn noise(&self, [state]: [A::Digit; 1]) -> [A::Number; 1] {
        let state = self.math.value(state);
        [state + state - self.math.one()]
    }

    #[inline(always)]
    fn field(&self, [theta]: [A::Number; 1], root: A::Number, [x]: [A::Number; 1]) -> [A::Number; 1] {
        let kick = x * (self.math.one() + self.gain * theta);
        [pulled(&self.math, kick, self.kappa, [theta, root])]
    }
}

impl<A: Arithmetic> Steered<A, 1, 1> for SteeredNoise<A> {
    /// The chance of staying is a + sway·θ/root. After state 0 that is the chance of state 0.
    #[inline(always)]
    fn next_state(
        &self,
        [theta]: [A::Number; 1],
        class: A::Digit,
        root: A::Number,
        coins: &mut impl Coins<A>,
    ) -> [A::Digit; 1] {
        let staying = self.stay * root + self.sway * theta;
        [coins.toss_by_share(self.math.choose(class, [staying, root - staying]), root)]
    }
}
