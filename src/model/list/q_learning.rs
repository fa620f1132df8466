//! Watkins' Q-learning with two states and two actions. θ holds Q(0,0), Q(0,1), Q(1,0), Q(1,1).

use crate::input::param::{Kind, Param, Range, Values};
use crate::input::{Checked, array::Array};
use crate::math::random::DRAWS;
use crate::model::family::{
    batch::{Field, Tile, held, nothing_ahead},
    formulas::Formulas,
    temporal::GAMMA,
};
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
            let [beta, one] = [-beta, 1.0].map(held);
            let chance = move |tile: &Tile, out: &mut [f64x2]| {
                each_lead(tile, out, |lead, [a, b, c, d]| lead * beta / (a * a + b * b + (c * c + d * d) + one).sqrt());
                out.iter_mut().for_each(|odds| *odds = odds.exp());
                out.iter_mut().for_each(|chance| *chance = one / (*chance + one));
            };
            trajectory(gamma, first, chance, &[KINK])
        }
        _ => {
            let first = [0, 1].map(names).map(|(q0, q1)| format!("({epsilon}/2 + (1 - {epsilon})*step({q0} - {q1}))"));
            let [explore, exploit] = [epsilon / 2.0, 1.0 - epsilon].map(f64x2::splat);
            let chance = move |tile: &Tile, out: &mut [f64x2]| {
                each_lead(tile, out, |lead, _| explore + (lead.simd_ge(f64x2::ZERO) & exploit))
            };
            trajectory(gamma, first, chance, &[JUMP, KINK])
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

/// Applies `rule` to each run's θ and to the lead in value of action 0 in its state.
#[inline(always)]
fn each_lead(tile: &Tile, out: &mut [f64x2], rule: impl Fn(f64x2, [f64x2; 4]) -> f64x2) {
    let theta = &tile.theta[..4];
    for (pair, (out, class)) in out.iter_mut().zip(&tile.class).enumerate() {
        let [a, b, c, d] = [theta[0][pair], theta[1][pair], theta[2][pair], theta[3][pair]];
        *out = rule(class.simd_gt(f64x2::ZERO).select(c - d, a - b), [a, b, c, d]);
    }
}

/// The state is (s, u, s′), numbered in binary. The chance of action 0 is given by `first` as a formula for each s,
/// and by `chance` for a tile of runs.
fn trajectory(
    gamma: f64,
    first: [String; 2],
    chance: impl Fn(&Tile, &mut [f64x2]) + 'static,
    broken: Broken,
) -> Checked<Box<dyn Model>> {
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
    let [gamma, one, per_draw, after_first, after_second] =
        [gamma, 1.0, 1.0 / DRAWS, LEADS_TO[0][0], LEADS_TO[1][0]].map(held);
    let field = move |[a, b, c, d]: [f64x2; 4], class: &mut f64x2, draw: f64x2, first: f64x2| {
        let (s, draw) = (class.simd_gt(f64x2::ZERO), draw * per_draw);
        let (q0, q1) = (s.select(c, a), s.select(d, b));
        let u = draw.simd_ge(first);
        let next = draw.simd_ge(u.select(first + (one - first) * after_second, first * after_first));
        *class = next & one;
        let target = next.select(c.fast_max(d), a.fast_max(b)) * gamma + (s & u & one);
        let change = target - u.select(q1, q0);
        let (at_zero, at_one) = (change & !s, change & s);
        [at_zero & !u, at_zero & u, at_one & !u, at_one & u]
    };
    Ok(formulas.built_in(Field { ahead: chance, field }, broken))
}

/// The state holds a next state for each of the four pairs, in its binary digits.
fn synchronous(gamma: f64) -> Checked<Box<dyn Model>> {
    let f: Vec<_> = (0..4).map(|pair| difference(pair, gamma, &format!("x{}", pair + 1))).collect();
    let chance = |state: usize| (0..4).map(|pair| LEADS_TO[pair & 1][state >> pair & 1]).product::<f64>();
    let row: Vec<_> = (0..16).map(|state| format!("{:.4}", chance(state))).collect();
    let x = (0..16).map(|state| (0..4).map(|pair| f64::from(state >> pair & 1)).collect());
    let p = vec![row.join(" "); 16].join("\n");
    let formulas = Formulas::new(&f.join("\n"), &p, Some(&Array::matrix(&x.collect())), Some(&hint()))?;
    let [gamma, one, two, four, eight] = [gamma, 1.0, 2.0, 4.0, 8.0].map(held);
    let field = move |[a, b, c, d]: [f64x2; 4], _: &mut f64x2, mut state: f64x2, _| {
        let values = [a.fast_max(b) * gamma, c.fast_max(d) * gamma];
        let mut target = |digit: f64x2| {
            let next = state.simd_ge(digit);
            state -= next & digit;
            next.select(values[1], values[0])
        };
        let (for_d, for_c, for_b, for_a) = (target(eight), target(four), target(two), target(one));
        [for_a - a, for_b - b, for_c - c, for_d + one - d]
    };
    Ok(formulas.built_in(Field { ahead: nothing_ahead, field }, &[KINK]))
}
