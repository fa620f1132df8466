//! The mean field f̄ of (1) near a point, with derivatives that are exact up to a known rounding.
//!
//! Where the chain depends on θ its law moves too. That is followed by differentiating Poisson's equation on classes,
//! h + f̄ = P(f + h), which gives an equation of the same form for each derivative:
//!
//! ```text
//! h′ + f̄′ = P(f′ + h′) + P′(f + h)
//! h″ + f̄″ = P(f″ + h″) + 2P′(f′ + h′) + P″(f + h)
//! ```

use crate::math::chain::Chain;
use crate::math::inexact::{self, Inexact, Vector};
use crate::math::jet::{Jet, Line};
use crate::math::mixing::Mixing;
use crate::model::Model;
use std::borrow::Cow;

pub struct MeanField<'a> {
    model: &'a dyn Model,
    /// The chain at the point.
    pub mixing: Cow<'a, Mixing>,
    /// The point, as a line that goes nowhere.
    pub here: Line,
}

/// f, or one of its derivatives along a line.
pub struct Derivative {
    pub by_state: Vec<Vector>,
    /// For each class, the right side of its equation above without the term in its own h. Its mean is that of f̄.
    pub source: Vec<Vector>,
}

impl<'a> MeanField<'a> {
    /// `mixing` is the model's chain at any θ.
    pub fn new(model: &'a dyn Model, mixing: &'a Mixing, here: Line) -> Self {
        if !model.has_feedback() {
            return Self { model, mixing: Cow::Borrowed(mixing), here };
        }
        let chances = |row: Vec<(usize, Jet)>| row.iter().map(|(state, chance)| (*state, chance.value.value)).collect();
        let rows = model.chances_along(&here).into_iter().map(chances).collect();
        let chain = Chain { class_of: mixing.chain.class_of.clone(), rows };
        Self { model, mixing: Cow::Owned(Mixing::new(chain)), here }
    }

    /// f, for order 0, or a derivative of it along a line through the point.
    pub fn along(&self, line: &Line, order: usize) -> Derivative {
        let states = 0..self.mixing.chain.states();
        let part = |jets: &[Jet], order: usize| jets.iter().map(|jet| jet.derivative(order)).collect::<Vector>();
        if !self.model.has_feedback() {
            let by_state: Vec<Vector> = states.map(|state| part(&self.model.field_along(line, state), order)).collect();
            return Derivative { source: self.mixing.expected_next(&by_state), by_state };
        }
        let jets: Vec<Vec<Jet>> = states.map(|state| self.model.field_along(line, state)).collect();
        let chances = self.model.chances_along(line);
        // `totals` holds f + h in each state, and then its derivative: one entry for each lower order.
        let next_after = |totals: &[Vec<Vector>]| {
            let by_state: Vec<Vector> = jets.iter().map(|jets| part(jets, totals.len())).collect();
            let mut source = self.mixing.expected_next(&by_state);
            for (lower, total) in totals.iter().enumerate() {
                let binomial = Inexact::exact(if lower == 1 { 2.0 } else { 1.0 });
                for (source, row) in source.iter_mut().zip(&chances) {
                    for &(state, chance) in row {
                        inexact::add_scaled(source, binomial * chance.derivative(totals.len() - lower), &total[state]);
                    }
                }
            }
            Derivative { by_state, source }
        };
        let mut totals = Vec::new();
        while totals.len() < order {
            totals.push(self.with_memory(&next_after(&totals)));
        }
        next_after(&totals)
    }

    /// f + h in each state, or the like for a derivative. NaN if the chain is reducible.
    fn with_memory(&self, derivative: &Derivative) -> Vec<Vector> {
        let mut totals = derivative.by_state.clone();
        let memory = self.mixing.accumulate(&derivative.source);
        for (total, &class) in totals.iter_mut().zip(&self.mixing.chain.class_of) {
            match &memory {
                Some(memory) => inexact::add_scaled(total, Inexact::ONE, &memory[class]),
                None => total.fill(Inexact::exact(f64::NAN)),
            }
        }
        totals
    }

    /// The derivative of f̄ of this order along a line through the point.
    pub fn derivative(&self, line: &Line, order: usize) -> Vector {
        self.mixing.class_mean(&self.along(line, order).source)
    }

    /// f̄ itself. NaN where P holds something that is no probability.
    pub fn value(&self) -> Vector {
        let is_chain = self.mixing.chain.rows.iter().flatten().all(|(_, chance)| *chance >= 0.0);
        if is_chain { self.derivative(&self.here, 0) } else { vec![Inexact::exact(f64::NAN); self.here.point.len()] }
    }

    /// ∂f̄, by columns.
    pub fn slope(&self) -> Vec<Vector> {
        let form = self.model.form();
        let dim = self.here.point.len();
        if !form.is_linear() {
            return self.here.axes().map(|axis| self.derivative(&axis, 1)).collect();
        }
        // A linear model has its matrices at hand, which is far quicker.
        let mut sum = vec![Inexact::ZERO; dim * dim];
        for (state, &weight) in self.mixing.law.of_state.iter().enumerate() {
            let entries = inexact::rounded(form.slope(state).unwrap_or_default().as_slice());
            inexact::add_scaled(&mut sum, self.mixing.derived(weight), &entries);
        }
        sum.chunks(dim).map(<[Inexact]>::to_vec).collect()
    }

    /// Whether f and P have the same values and slopes on all sides of the point. They have unless an `abs`, `min`,
    /// `max`, `sign` or `step` switches here, to some effect, or a root or power is infinitely steep.
    pub fn is_smooth(&self) -> bool {
        if self.model.form().is_linear() {
            return true;
        }
        let jets = |line: &Line| {
            let fields = (0..self.mixing.chain.states()).flat_map(|state| self.model.field_along(line, state));
            let chances = self.model.chances_along(line).into_iter().flatten().map(|(_, chance)| chance);
            fields.chain(chances).collect::<Vec<Jet>>()
        };
        let joins = |(ahead, behind): (Jet, Jet)| {
            (ahead.value - behind.value).is_zero() && (ahead.slope + behind.slope).is_zero()
        };
        let is_smooth_along = |line: Line| jets(&line).into_iter().zip(jets(&line.reversed())).all(joins);
        // A switch on a product of coordinates shows along no axis.
        let oblique: Vec<f64> = (0..self.here.point.len()).map(|i| (i as f64 + 2.0).ln()).collect();
        self.here.axes().chain([self.here.towards(&oblique)]).all(is_smooth_along)
    }
}
