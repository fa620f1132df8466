//! Watkins' Q-learning with two states and two actions. θ holds Q(0,0), Q(0,1), Q(1,0), Q(1,1).

use crate::input::param::{Kind, Param, Range, Values};
use crate::input::{Checked, array::Array};
use crate::model::family::definition::{Arithmetic, Coins, Definition, Remarks, Steered, Vectors, Writer};
use crate::model::family::definition::{independent, steered};
use crate::model::family::temporal::GAMMA;
use crate::model::{Broken, Model, OnlyWith, Spec};

/// The chance that action u leads to state 0 and to state 1.
const LEADS_TO: [[f64; 2]; 2] = [[0.8, 0.2], [0.2, 0.8]];

const KINK: (usize, &str) = (5, "The max has kinks, so the mean field is not continuously differentiable.");
const JUMP: (usize, &str) = (4, "The greedy policy jumps where two values tie, which breaks (26).");

const POLICY: Param = Param {
    key: "policy",
    symbol: "",
    label: "Exploration",
    help: "How actions are chosen along one trajectory, or synchronous: every pair is updated at each step.",
    kind: Kind::Choice(|| vec![("greedy", "ε-greedy"), ("softmax", "Softmax"), ("synchronous", "Synchronous")]),
    default: "greedy",
};

const EPSILON: Param = Param {
    key: "epsilon",
    symbol: "ε",
    label: "Random actions",
    help: "For ε-greedy: the share of actions chosen at random, so the greedy one has probability 1 − ε/2.",
    kind: Kind::Number(Range::linear(0.02, 1.0, 0.02)),
    default: "0.4",
};

const BETA: Param = Param {
    key: "beta",
    symbol: "β",
    label: "Softmax sharpness",
    help: "For softmax: an action's probability is proportional to exp(βQ/√(1 + ‖θ‖²)).",
    kind: Kind::Number(Range::linear(0.0, 12.0, 0.5)),
    default: "6",
};

pub static SPEC: Spec = Spec {
    id: "q-learning",
    title: "Q-learning",
    equation: || "f_{s,u} = r + γ\\,max_v θ_{s′,v} − θ_{s,u}".into(),
    about: "Two states and two actions. Action $u$ leads to state $u$ with probability 0.8, and only action 1 in state 1 pays.",
    params: &[
        POLICY,
        Param { kind: Kind::Number(Range::linear(0.0, 0.99, 0.01)), default: "0.8", ..GAMMA },
        EPSILON,
        BETA,
    ],
    only_with: &[
        OnlyWith { setting: &EPSILON, menu: &POLICY, choice: "greedy" },
        OnlyWith { setting: &BETA, menu: &POLICY, choice: "softmax" },
    ],
    defaults: &[("alpha0", "1"), ("rho", "0.45"), ("horizon", "100000"), ("spread", "1")],
    build,
};

fn build(values: &Values) -> Checked<Box<dyn Model>> {
    let gamma = values.number(&GAMMA);
    match values.text(&POLICY) {
        "synchronous" => synchronous(gamma),
        "softmax" => trajectory::<true>(gamma, values.number(&BETA), &[KINK]),
        _ => trajectory::<false>(gamma, values.number(&EPSILON), &[JUMP, KINK]),
    }
}

fn remarks(broken: Broken) -> Remarks {
    // Action 1 is greedy there, as it is at θ*.
    Remarks { hint: Some(Array::vector(vec![2.0, 3.0, 2.0, 4.0])), broken }
}

fn trajectory<const IS_SOFTMAX: bool>(gamma: f64, exploration: f64, broken: Broken) -> Checked<Box<dyn Model>> {
    let writer = &Writer::default();
    let written = Trajectory::<_, IS_SOFTMAX>::new(writer, gamma, exploration);
    let compiled = Trajectory::<_, IS_SOFTMAX>::new(Vectors::default(), gamma, exploration);
    steered(writer, written, compiled, remarks(broken))
}

fn synchronous(gamma: f64) -> Checked<Box<dyn Model>> {
    let chance = |state: usize| (0..4).map(|pair| LEADS_TO[pair % 2][state >> pair & 1]).product();
    let chances: Vec<f64> = (0..16).map(chance).collect();
    let writer = &Writer::default();
    let compiled = Learner::new(Vectors::default(), gamma);
    independent(writer, Learner::new(writer, gamma), compiled, &chances, remarks(&[KINK]))
}

/// Updates all four pairs (s, u) at once. The chain's state has a digit for each pair: the next state s′.
#[derive(Clone, Copy)]
struct Learner<A: Arithmetic> {
    math: A,
    gamma: A::Number,
}

impl<A: Arithmetic> Learner<A> {
    fn new(math: A, gamma: f64) -> Self {
        Self { math, gamma: math.named(GAMMA.symbol, gamma) }
    }
}

impl<A: Arithmetic> Definition<A, 4, 4, 4> for Learner<A> {
    #[inline(always)]
    fn noise(&self, [a, b, c, d]: [A::Digit; 4]) -> [A::Number; 4] {
        [self.math.value(a), self.math.value(b), self.math.value(c), self.math.value(d)]
    }

    /// The temporal difference of each pair, given its next state as 0 or 1. Only the last pair pays.
    #[inline(always)]
    fn field(&self, [q00, q01, q10, q11]: [A::Number; 4], _: A::Number, next: [A::Number; 4]) -> [A::Number; 4] {
        let worth_of_zero = self.gamma * self.math.max(q00, q01);
        let gain_of_one = self.gamma * self.math.max(q10, q11) - worth_of_zero;
        [
            worth_of_zero + next[0] * gain_of_one - q00,
            worth_of_zero + next[1] * gain_of_one - q01,
            worth_of_zero + next[2] * gain_of_one - q10,
            worth_of_zero + next[3] * gain_of_one - q11 + self.math.one(),
        ]
    }
}

/// Updates the pair that one trajectory visits. The chain's state is (s, u, s′) in binary.
#[derive(Clone, Copy)]
struct Trajectory<A: Arithmetic, const IS_SOFTMAX: bool> {
    learner: Learner<A>,
    /// β for softmax, and ε otherwise.
    exploration: A::Number,
    half: A::Number,
    /// For each next state, its chance after each action.
    arrivals: [[A::Number; 2]; 2],
}

impl<A: Arithmetic, const IS_SOFTMAX: bool> Trajectory<A, IS_SOFTMAX> {
    fn new(math: A, gamma: f64, exploration: f64) -> Self {
        Self {
            learner: Learner::new(math, gamma),
            exploration: math.number(exploration),
            half: math.number(0.5),
            arrivals: [0, 1].map(|next| LEADS_TO.map(|chances| math.number(chances[next]))),
        }
    }
}

impl<A: Arithmetic, const IS_SOFTMAX: bool> Definition<A, 4, 3, 5> for Trajectory<A, IS_SOFTMAX> {
    const TIME: f64 = if IS_SOFTMAX { 9.0 } else { 4.0 };
    const IS_SLOW: bool = IS_SOFTMAX;

    /// For softmax the log of the odds on action 1, and otherwise how much more action 0 is worth.
    #[inline(always)]
    fn prepare(&self, [q00, q01, q10, q11]: [A::Number; 4], state: A::Digit) -> A::Number {
        let math = &self.learner.math;
        if IS_SOFTMAX {
            let squares = math.one() + math.square(q00) + math.square(q01) + math.square(q10) + math.square(q11);
            self.exploration * math.choose(state, [q01 - q00, q11 - q10]) / math.sqrt(squares)
        } else {
            math.choose(state, [q00 - q01, q10 - q11])
        }
    }

    /// The chance of action 0.
    #[inline(always)]
    fn finish(&self, lean: A::Number) -> A::Number {
        let math = &self.learner.math;
        if IS_SOFTMAX {
            math.one() / (math.one() + math.exp(lean))
        } else {
            self.half * self.exploration + (math.one() - self.exploration) * math.step(lean)
        }
    }

    /// Which pair is visited, and the next state.
    #[inline(always)]
    fn noise(&self, [next, action, state]: [A::Digit; 3]) -> [A::Number; 5] {
        let [a, b, c, d] = self.learner.math.indicators(state, action);
        [a, b, c, d, self.learner.math.value(next)]
    }

    #[inline(always)]
    fn field(&self, theta: [A::Number; 4], chance: A::Number, [visits @ .., next]: [A::Number; 5]) -> [A::Number; 4] {
        let [a, b, c, d] = self.learner.field(theta, chance, [next, next, next, next]);
        [visits[0] * a, visits[1] * b, visits[2] * c, visits[3] * d]
    }
}

impl<A: Arithmetic, const IS_SOFTMAX: bool> Steered<A, 4, 3> for Trajectory<A, IS_SOFTMAX> {
    #[inline(always)]
    fn next_state(
        &self,
        _theta: [A::Number; 4],
        state: A::Digit,
        chance: A::Number,
        coins: &mut impl Coins<A>,
    ) -> [A::Digit; 3] {
        let math = &self.learner.math;
        let action = coins.toss([chance, math.one() - chance]);
        let next = coins.toss([math.choose(action, self.arrivals[0]), math.choose(action, self.arrivals[1])]);
        [next, action, state]
    }
}
