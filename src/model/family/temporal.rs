//! TD learning (4) with linear features. The chain's state is a transition (s, s′).

use super::settings::{CUSTOM_TD_ID, FEATURES, RESTART, REWARDS, TABULAR, TRANSITIONS};
use crate::input::param::{Kind, Param, Range, Value, Values};
use crate::input::{Checked, array::Array};
use crate::math::inexact::{self, Inexact};
use crate::math::jet::{Jet, Line};
use crate::math::{Matrix, Rows, add_scaled, chain::Chain, dot, from_rows, significant, solver::inverse, to_rows};
use crate::model::{Form, MODEL, Model};

pub const EQUATION: &str = "f = φ(s)(r + γφ(s′)^⊤θ − φ(s)^⊤θ)";

const TRAJECTORY: &str = "trajectory";
const INDEPENDENT: &str = "iid";

pub const SAMPLING: Param = Param {
    key: "sampling",
    symbol: "",
    label: "Sampling",
    help: "Whether transitions follow one trajectory, or are drawn independently from the stationary law.",
    kind: Kind::Choice(|| vec![(TRAJECTORY, "One trajectory"), (INDEPENDENT, "Independent draws")]),
    default: TRAJECTORY,
};

pub const LAMBDA: Param = Param {
    key: "lambda",
    symbol: "λ",
    label: "Trace decay",
    help: "How long TD(λ) credits earlier states. Above 0 it needs a trajectory, and is studied by simulation.",
    kind: Kind::Number(Range::linear(0.0, 1.0, 0.01)),
    default: "0",
};

pub const GAMMA: Param = Param {
    key: "gamma",
    symbol: "γ",
    label: "Discount",
    help: "The weight of the next state's value.",
    kind: Kind::Number(Range::linear(0.0, 1.0, 0.01)),
    default: "0.5",
};

#[derive(Clone, Copy)]
pub struct Transition {
    pub from: usize,
    pub to: usize,
    pub chance: f64,
    pub reward: f64,
    /// Zero where an episode ends.
    pub discount: f64,
    /// The importance weight of off-policy learning.
    pub weight: f64,
}

impl Transition {
    pub fn new(from: usize, to: usize, chance: f64, reward: f64, discount: f64) -> Self {
        Self { from, to, chance, reward, discount, weight: 1.0 }
    }
}

pub struct Temporal {
    pub transitions: Vec<Transition>,
    pub features: Rows,
    pub lambda: f64,
    pub notices: Vec<String>,
    /// What each coordinate stands for; or none.
    pub labels: Vec<String>,
    /// Where runs start, if not at θ*.
    pub start: Option<Vec<f64>>,
    /// The settings of `custom-td` that it was built from, if it was.
    pub written: Option<Vec<(&'static str, Value)>>,
    independent: bool,
    chain: Chain,
    /// The mean eligibility vector in each state: its features, when λ = 0.
    mean_traces: Rows,
}

impl Temporal {
    /// Takes `sampling` and `lambda` from the settings, where the model has them.
    pub fn new(mut transitions: Vec<Transition>, features: Rows, values: &Values) -> Checked<Self> {
        let lambda = values.optional_number(&LAMBDA).unwrap_or(0.0);
        let independent = values.text(&SAMPLING) == INDEPENDENT;
        if independent && lambda > 0.0 {
            return Err(LAMBDA.error("must be 0 when sampling is iid, since a trace needs a trajectory"));
        }
        transitions.retain(|transition| transition.chance > 0.0);
        let mut chain =
            Chain { class_of: transitions.iter().map(|t| t.to).collect(), rows: vec![Vec::new(); features.len()] };
        transitions.iter().enumerate().for_each(|(state, t)| chain.rows[t.from].push((state, t.chance)));
        let mut mean_traces = features.clone();
        if lambda > 0.0 {
            let law = chain.stationary();
            let mut system = Matrix::identity(features.len(), features.len());
            for (t, weight) in transitions.iter().zip(&law.of_state) {
                system[(t.to, t.from)] -= lambda * t.discount * weight / law.of_class[t.to];
            }
            let fades = transitions.iter().any(|t| lambda * t.discount < 1.0);
            let unbounded = || LAMBDA.error("must be below 1 when gamma is 1, or the trace grows without bound");
            mean_traces = to_rows(&(inverse(&system).filter(|_| fades).ok_or_else(unbounded)? * from_rows(&features)));
        }
        if independent {
            chain = Chain::independent(&chain.stationary().of_state);
        }
        let (notices, labels, start, written) = Default::default();
        Ok(Self { transitions, features, lambda, notices, labels, start, written, independent, chain, mean_traces })
    }

    /// The weighted temporal difference.
    pub fn difference(&self, theta: &[f64], state: usize) -> f64 {
        let t = &self.transitions[state];
        t.weight * (t.reward + t.discount * dot(&self.features[t.to], theta) - dot(&self.features[t.from], theta))
    }

    /// Its gradient in θ.
    pub fn gradient(&self, state: usize) -> Vec<f64> {
        let t = &self.transitions[state];
        self.features[t.to]
            .iter()
            .zip(&self.features[t.from])
            .map(|(to, from)| t.weight * (t.discount * to - from))
            .collect()
    }

    pub fn slope(&self, state: usize) -> Matrix {
        let trace = &self.mean_traces[self.transitions[state].from];
        let gradient = self.gradient(state);
        Matrix::from_fn(self.dim(), self.dim(), |i, j| trace[i] * gradient[j])
    }

    /// The settings for `custom-td`, which knows one discount, one state to restart in, and no weights.
    fn as_custom(&self) -> Option<Vec<(&'static str, Value)>> {
        let states = self.features.len();
        let gamma = self.transitions.iter().map(|t| t.discount).fold(0.0, f64::max);
        let ends = |t: &&Transition| t.discount != gamma;
        let restart = self.transitions.iter().find(ends).map(|t| t.to);
        let mut p = vec![vec![0.0; states]; states];
        // With episodes, a last column pays for ending.
        let mut rewards = vec![vec![None; states + usize::from(restart.is_some())]; states];
        for t in &self.transitions {
            let column = if ends(&t) { states } else { t.to };
            if t.weight != 1.0 || *rewards[t.from][column].get_or_insert(t.reward) != t.reward {
                return None;
            }
            p[t.from][t.to] += if ends(&t) { 0.0 } else { significant(t.chance, 15) };
        }
        let by_state = |row: &Vec<Option<f64>>| {
            row.iter().flatten().next().copied().filter(|first| row.iter().flatten().all(|reward| reward == first))
        };
        let by_transition = || {
            Array::matrix(&rewards.iter().map(|row| row.iter().map(|reward| reward.unwrap_or(0.0)).collect()).collect())
        };
        let rewards = rewards.iter().map(by_state).collect::<Option<_>>().map_or_else(by_transition, Array::vector);
        let features = if self.features == to_rows(&Matrix::identity(states, states)) {
            Value::Text(TABULAR.into())
        } else {
            Value::Array(Array::matrix(&self.features))
        };
        Some(vec![
            (MODEL.key, Value::Text(CUSTOM_TD_ID.into())),
            (TRANSITIONS.key, Value::Array(Array::matrix(&p))),
            (FEATURES.key, features),
            (REWARDS.key, Value::Array(rewards)),
            (GAMMA.key, Value::Number(gamma)),
            (RESTART.key, Value::Number(restart.map_or(0.0, |state| state as f64 + 1.0))),
            (LAMBDA.key, Value::Number(self.lambda)),
            (SAMPLING.key, Value::Text(if self.independent { INDEPENDENT } else { TRAJECTORY }.into())),
        ])
    }
}

impl Model for Temporal {
    fn dim(&self) -> usize {
        self.features[0].len()
    }

    fn chain(&self, _theta: &[f64]) -> Chain {
        self.chain.clone()
    }

    fn field(&self, theta: &[f64], state: usize) -> Vec<f64> {
        let difference = self.difference(theta, state);
        self.mean_traces[self.transitions[state].from].iter().map(|z| z * difference).collect()
    }

    fn field_along(&self, line: &Line, state: usize) -> Vec<Jet> {
        let t = &self.transitions[state];
        let change = |theta: &[Inexact]| {
            let value_of = |place: usize| inexact::dot(self.features[place].iter().copied(), theta);
            Inexact::rounded(t.discount) * value_of(t.to) - value_of(t.from)
        };
        let difference = Jet::straight(Inexact::rounded(t.reward) + change(&line.point), change(&line.direction));
        let coordinate =
            |&z: &f64| if z == 0.0 { Jet::default() } else { difference.scaled(Inexact::rounded(t.weight * z)) };
        self.mean_traces[t.from].iter().map(coordinate).collect()
    }

    fn sampled_field(&self, theta: &[f64], state: usize, _draws: &[f64], trace: &mut [f64]) -> Vec<f64> {
        let t = &self.transitions[state];
        let difference = self.difference(theta, state);
        add_scaled(trace, 1.0, &self.features[t.from]);
        let field = trace.iter().map(|z| z * difference).collect();
        trace.iter_mut().for_each(|z| *z *= self.lambda * t.discount);
        field
    }

    fn sampled_slope(&self, _theta: &[f64], state: usize, _draws: &[f64], trace: &[f64]) -> Matrix {
        let features = &self.features[self.transitions[state].from];
        let gradient = self.gradient(state);
        Matrix::from_fn(self.dim(), self.dim(), |i, j| (trace[i] + features[i]) * gradient[j])
    }

    fn has_trace(&self) -> bool {
        self.lambda > 0.0
    }

    fn form(&self) -> Form<'_> {
        Form::Temporal(self)
    }

    fn start(&self) -> Option<Vec<f64>> {
        self.start.clone()
    }

    fn coordinate_label(&self, coordinate: usize) -> Option<&str> {
        self.labels.get(coordinate).map(String::as_str)
    }

    fn notices(&self) -> &[String] {
        &self.notices
    }

    fn editable(&self) -> Option<Vec<(&'static str, Value)>> {
        self.written.clone().or_else(|| self.as_custom()).or_else(|| super::affine::as_linear(self))
    }
}
