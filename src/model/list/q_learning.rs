//! Watkins' Q-learning with two states and two actions. θ holds Q(0,0), Q(0,1), Q(1,0), Q(1,1).

use crate::input::param::{Kind, Param, Range, Values};
use crate::input::{Checked, array::Array};
use crate::math::{exponential::Exponential, vector::held};
use crate::model::family::batch::{Tiled, Vectorised};
use crate::model::family::formulas::Formulas;
use crate::model::family::temporal::GAMMA;
use crate::model::{Broken, Model, Spec};
use wide::f64x2;

/// The chance that action u leads to state 0 and to state 1.
const LEADS_TO: [[f64; 2]; 2] = [[0.8, 0.2], [0.2, 0.8]];

const KINK: (usize, &str) = (5, "The max has kinks, so the mean field is not continuously differentiable.");
const JUMP: (usize, &str) = (4, "The greedy policy jumps where two values tie, which breaks (26).");

pub static SPEC: Spec = Spec {
    id: "q-learning",
    title: "Q-learning",
    equation: "f_{s,u} = r + γ\\,max_v θ_{s′,v} − θ_{s,u}",
    about: "Two states and two actions. Action $u$ leads to state $u$ with probability 0.8, and only action 1 in state 1 pays.",
    params: &[
        Param {
            key: "policy",
            symbol: "",
            label: "Exploration",
            help: "How actions are chosen along one trajectory, or synchronous: every pair is updated at each step.",
            kind: Kind::Choice(|| vec![("greedy", "ε-greedy"), ("softmax", "Softmax"), ("synchronous", "Synchronous")]),
            default: "greedy",
        },
        Param { kind: Kind::Number(Range::linear(0.0, 0.99, 0.01)), default: "0.8", ..GAMMA },
        Param {
            key: "epsilon",
            symbol: "ε",
            label: "Random actions",
            help: "For ε-greedy: the share of actions chosen at random, so the greedy one has probability 1 − ε/2.",
            kind: Kind::Number(Range::linear(0.02, 1.0, 0.02)),
            default: "0.4",
        },
        Param {
            key: "beta",
            symbol: "β",
            label: "Softmax sharpness",
            help: "For softmax: an action's probability is proportional to exp(βQ/√(1 + ‖θ‖²)).",
            kind: Kind::Number(Range::linear(0.0, 12.0, 0.5)),
            default: "6",
        },
    ],
    only_with: &[("epsilon", "policy", "greedy"), ("beta", "policy", "softmax")],
    defaults: &[("alpha0", "1"), ("rho", "0.45"), ("horizon", "100000"), ("spread", "1")],
    build,
};

fn build(values: &Values) -> Checked<Box<dyn Model>> {
    let [gamma, epsilon, beta] = ["gamma", "epsilon", "beta"].map(|key| values.number(key));
    let names = |s: usize| (format!("theta{}", 2 * s + 1), format!("theta{}", 2 * s + 2));
    match values.text("policy") {
        "synchronous" => synchronous(gamma),
        "softmax" => {
            let length = "sqrt(1 + theta1^2 + theta2^2 + theta3^2 + theta4^2)";
            let first = [0, 1].map(names).map(|(q0, q1)| format!("1/(1 + exp({beta}*({q1} - {q0})/{length}))"));
            trajectory(
                gamma,
                first,
                Softmax { minus_beta: held(-beta), one: held(1.0), exponential: Exponential::default() },
                &[KINK],
            )
        }
        _ => {
            let first = [0, 1].map(names).map(|(q0, q1)| format!("({epsilon}/2 + (1 - {epsilon})*step({q0} - {q1}))"));
            trajectory(gamma, first, Greedy([epsilon / 2.0, 1.0 - epsilon].map(held)), &[JUMP, KINK])
        }
    }
}

/// The temporal difference of a pair (s, u), where the variable `next` holds the next state.
fn difference(pair: usize, gamma: f64, next: &str) -> String {
    let value = format!("(1 - {next})*max(theta1, theta2) + {next}*max(theta3, theta4)");
    format!("{}{gamma}*({value}) - theta{}", if pair == 3 { "1 + " } else { "" }, pair + 1)
}

/// A point where action 1 is greedy, as it is at θ*.
fn hint() -> Array {
    Array::vector(vec![2.0, 3.0, 2.0, 4.0])
}

/// How actions are chosen, as the two slow parts of `Vectorised`, which end in the chance of action 0.
trait Policy: Copy + 'static {
    const TIME: f64;

    /// `lead` is how much more action 0 is worth than action 1, in the current state.
    fn weigh(&self, lead: f64x2, theta: [f64x2; 4]) -> f64x2;

    fn finish(&self, _weights: &mut [f64x2]) {}
}

/// The chance of an action that is not greedy, and what being greedy adds.
#[derive(Clone, Copy)]
struct Greedy([f64x2; 2]);

impl Policy for Greedy {
    const TIME: f64 = 4.0;

    #[inline(always)]
    fn weigh(&self, lead: f64x2, _theta: [f64x2; 4]) -> f64x2 {
        self.0[0] + (lead.simd_ge(f64x2::ZERO) & self.0[1])
    }
}

#[derive(Clone, Copy)]
struct Softmax {
    minus_beta: f64x2,
    one: f64x2,
    exponential: Exponential,
}

impl Policy for Softmax {
    const TIME: f64 = 9.0;

    #[inline(always)]
    fn weigh(&self, lead: f64x2, [a, b, c, d]: [f64x2; 4]) -> f64x2 {
        lead * self.minus_beta / (a * a + b * b + (c * c + d * d) + self.one).sqrt()
    }

    #[inline(always)]
    fn finish(&self, weights: &mut [f64x2]) {
        weights.iter_mut().for_each(|weight| *weight = self.exponential.exp(*weight));
        weights.iter_mut().for_each(|odds| *odds = self.one / (self.one + *odds));
    }
}

#[derive(Clone, Copy)]
struct Trajectory<P> {
    policy: P,
    /// γ, 1, and the chance of state 0 after each action.
    constants: [f64x2; 4],
}

impl<P: Policy> Vectorised<4> for Trajectory<P> {
    const TIME: f64 = P::TIME;

    #[inline(always)]
    fn slow_part(&self, theta @ [a, b, c, d]: [f64x2; 4], class: f64x2) -> f64x2 {
        self.policy.weigh(class.simd_gt(f64x2::ZERO).select(c - d, a - b), theta)
    }

    #[inline(always)]
    fn finish_slow_parts(&self, parts: &mut [f64x2]) {
        self.policy.finish(parts);
    }

    #[inline(always)]
    fn field(&self, [a, b, c, d]: [f64x2; 4], first: f64x2, draw: f64x2, class: &mut f64x2) -> [f64x2; 4] {
        let [gamma, one, after_first, after_second] = self.constants;
        let (s, u) = (class.simd_gt(f64x2::ZERO), draw.simd_ge(first));
        let next = draw.simd_ge(u.select(first + (one - first) * after_second, first * after_first));
        *class = next & one;
        let target = next.select(c.fast_max(d), a.fast_max(b)) * gamma;
        [(target - a) & !(s | u), (target - b) & u & !s, (target - c) & s & !u, (target + one - d) & s & u]
    }
}

/// The state is (s, u, s′), numbered in binary. `first` is the chance of action 0, as a formula for each s.
fn trajectory(gamma: f64, first: [String; 2], policy: impl Policy, broken: Broken) -> Checked<Box<dyn Model>> {
    let f: Vec<_> = (0..4).map(|pair| format!("x{}*({})", pair + 1, difference(pair, gamma, "x5"))).collect();
    let entry = |s: usize, to: usize| match (to >> 2 == s, to >> 1 & 1) {
        (false, _) => "0".into(),
        (true, u) => format!("{}*({}{})", LEADS_TO[u][to & 1], if u == 1 { "1 - " } else { "" }, first[s]),
    };
    let p: Vec<_> =
        (0..8).map(|from| (0..8).map(|to| entry(from & 1, to)).collect::<Vec<String>>().join(", ")).collect();
    let x =
        (0..8).map(|state| (0..4).map(|pair| f64::from(pair == state >> 1)).chain([f64::from(state & 1)]).collect());
    let formulas = Formulas::new(&f.join("\n"), &p.join("\n"), Some(&Array::matrix(&x.collect())), Some(&hint()))?;
    let constants = [gamma, 1.0, LEADS_TO[0][0], LEADS_TO[1][0]].map(held);
    Ok(formulas.built_in(Tiled(Trajectory { policy, constants }), broken))
}

/// The state holds a next state for each of the four pairs, in its binary digits.
fn synchronous(gamma: f64) -> Checked<Box<dyn Model>> {
    let f: Vec<_> = (0..4).map(|pair| difference(pair, gamma, &format!("x{}", pair + 1))).collect();
    let chance = |state: usize| (0..4).map(|pair| LEADS_TO[pair & 1][state >> pair & 1]).product::<f64>();
    let row: Vec<_> = (0..16).map(|state| format!("{:.4}", chance(state))).collect();
    let x = (0..16).map(|state| (0..4).map(|pair| f64::from(state >> pair & 1)).collect());
    let p = vec![row.join(" "); 16].join("\n");
    let formulas = Formulas::new(&f.join("\n"), &p, Some(&Array::matrix(&x.collect())), Some(&hint()))?;
    Ok(formulas.built_in(Tiled(Synchronous([gamma, 1.0, 2.0, 4.0, 8.0].map(held))), &[KINK]))
}

/// γ, and the values of the four binary digits.
#[derive(Clone, Copy)]
struct Synchronous([f64x2; 5]);

impl Vectorised<4> for Synchronous {
    #[inline(always)]
    fn field(&self, [a, b, c, d]: [f64x2; 4], _: f64x2, mut state: f64x2, _class: &mut f64x2) -> [f64x2; 4] {
        let [gamma, one, two, four, eight] = self.0;
        let values = [a.fast_max(b) * gamma, c.fast_max(d) * gamma];
        let mut target = |digit: f64x2| {
            let next = state.simd_ge(digit);
            state -= next & digit;
            next.select(values[1], values[0])
        };
        let (for_d, for_c, for_b, for_a) = (target(eight), target(four), target(two), target(one));
        [for_a - a, for_b - b, for_c - c, for_d + one - d]
    }
}
