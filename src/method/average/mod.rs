//! Averages: a weighted mean of the iterates θₖ, from the burn-in N₀ to the present step n.

mod exponential;
mod polynomial;
mod uniform;

use super::{Chosen, Family, Recipe, menu};
use crate::input::param::{Kind, Param, Values};
use crate::input::{Checked, InputError, number::count};
use crate::math::steps::{in_order, window};
use serde::{Deserialize, Serialize};
use std::rc::Rc;

/// In the order of the menu. The first is the default.
pub const KINDS: &[&Recipe<dyn Weights>] = &[&uniform::KIND, &polynomial::KIND, &exponential::KIND];

pub const KIND: Param = Param {
    key: "average",
    symbol: "",
    label: "Average",
    help: "How much each estimate since the burn-in counts in the average.",
    kind: Kind::Choice(menu::<dyn Weights>),
    default: "uniform",
};

pub const BURN_IN: Param = Param {
    key: "burn_in",
    symbol: "N_0",
    label: "Burn-in",
    help: "The step at which averaging begins; 50% averages the second half. Left empty, it is the smaller of 2,000 and N/10.",
    kind: Kind::Steps,
    default: "",
};

/// The burn-in where none is given. The paper's is 2,000.
pub fn usual_burn_in(horizon: u64) -> u64 {
    (horizon / 10).min(2000)
}

/// What a kind of average defines. Places in the window count from 1, and weights must vary smoothly with them.
/// Only ratios of weights are asked for, so nothing overflows in a long run.
pub trait Weights {
    /// ln(w_earlier/w_later).
    fn log_ratio(&self, earlier: f64, later: f64) -> f64;

    /// Σ (wⱼ/w_count)^power over the first `count` places.
    fn total(&self, count: u64, power: f64) -> f64;
}

impl Family for dyn Weights {
    const CHOICE: &'static Param = &KIND;
    const KINDS: &'static [&'static Recipe<Self>] = KINDS;
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Average {
    pub burn_in: u64,
    weights: Rc<Chosen<dyn Weights>>,
}

impl Average {
    pub fn new(values: &Values, horizon: u64) -> Checked<Self> {
        let burn_in = values.steps(&BURN_IN, horizon).unwrap_or(usual_burn_in(horizon));
        if burn_in > horizon {
            let [burn_in, horizon] = [burn_in, horizon].map(|n| count(n as f64));
            let cause =
                format!("N₀ = {burn_in} is past the horizon N = {horizon}; it takes a whole number from 0 to N");
            return Err(InputError::new(BURN_IN.key, cause));
        }
        Ok(Self { burn_in, weights: Chosen::new(values, horizon)?.into() })
    }

    /// The same weights, from another step on.
    pub fn starting_at(&self, burn_in: u64) -> Self {
        Self { burn_in, weights: self.weights.clone() }
    }

    pub fn kind(&self) -> &'static Recipe<dyn Weights> {
        self.weights.kind
    }

    pub fn reads(&self, param: &Param) -> bool {
        param.key == BURN_IN.key || self.weights.reads(param)
    }

    /// Whether all weights are equal, as in Polyak and Ruppert's average (6).
    pub fn is_uniform(&self) -> bool {
        self.weights.built.log_ratio(1.0, 2.0) == 0.0
    }

    /// ln(wₖ/wₙ), for steps from the burn-in on.
    pub fn log_ratio(&self, k: f64, n: f64) -> f64 {
        let before = self.burn_in as f64 - 1.0;
        self.weights.built.log_ratio(k - before, n - before)
    }

    /// Σ wₖ/wₙ over the window.
    pub fn total(&self, n: u64) -> f64 {
        self.weights.built.total(window(self.burn_in, n) as u64, 1.0)
    }

    /// (Σw)²/Σw²: the length of the uniform window that would leave as much of independent noise.
    pub fn effective_length(&self, n: u64) -> f64 {
        let total = self.total(n);
        total * (total / self.weights.built.total(window(self.burn_in, n) as u64, 2.0))
    }

    /// The share of the average at step `n` that belongs to the iterates up to step `k`.
    pub fn share_up_to(&self, k: u64, n: u64) -> f64 {
        if k < self.burn_in { 0.0 } else { self.total(k) * self.log_ratio(k as f64, n as f64).exp() / self.total(n) }
    }

    /// The last step of each stretch of the window over which the weights are steady, after the step before the window.
    pub fn steady_edges(&self, n: u64) -> Vec<u64> {
        const GROWTH: f64 = 1.5;
        const EVEN_PARTS: u64 = 24;
        let ends = self.burn_in.checked_sub(1).into_iter().chain([n]);
        if self.is_uniform() {
            return ends.collect();
        }
        // The weights change most near one end or the other, so the stretches are shortest there.
        let length = n - self.burn_in;
        let distances = (0..).map(|k| GROWTH.powi(k) as u64).take_while(|&distance| distance * EVEN_PARTS / 2 < length);
        let near_ends = distances.flat_map(|distance| [self.burn_in + distance - 1, n - distance]);
        let even = (0..EVEN_PARTS).map(|part| self.burn_in + length * part / EVEN_PARTS);
        in_order(ends.chain(near_ends).chain(even))
    }
}
