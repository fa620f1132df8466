//! Linear models (16): f = A(x)θ − b(x).

use super::settings::{LINEAR_ID, OFFSETS, SLOPES, TRANSITIONS};
use crate::input::{array::Array, param::Value};
use crate::math::inexact::{self, Inexact};
use crate::math::jet::{Jet, Line};
use crate::math::{Matrix, Rows, chain::Chain, column, to_rows};
use crate::model::{Form, MODEL, MOST_STATES, Model};

pub struct Affine {
    pub chain: Chain,
    pub a: Vec<Matrix>,
    pub b: Rows,
    pub notices: Vec<String>,
}

impl Affine {
    pub fn new(chain: Chain, a: Vec<Matrix>, b: Rows) -> Self {
        Self { chain, a, b, notices: Vec::new() }
    }
}

impl Model for Affine {
    fn dim(&self) -> usize {
        self.b[0].len()
    }

    fn chain(&self, _theta: &[f64]) -> Chain {
        self.chain.clone()
    }

    fn field(&self, theta: &[f64], state: usize) -> Vec<f64> {
        (&self.a[state] * column(theta)).iter().zip(&self.b[state]).map(|(product, b)| product - b).collect()
    }

    fn field_along(&self, line: &Line, state: usize) -> Vec<Jet> {
        let a = &self.a[state];
        let dim = self.dim();
        let coordinate = |(i, &b): (usize, &f64)| {
            let product = |vector| inexact::dot((0..dim).map(|j| a[(i, j)]), vector);
            Jet::straight(product(&line.point) - Inexact::rounded(b), product(&line.direction))
        };
        self.b[state].iter().enumerate().map(coordinate).collect()
    }

    fn form(&self) -> Form<'_> {
        Form::Affine(self)
    }

    fn notices(&self) -> &[String] {
        &self.notices
    }

    fn editable(&self) -> Option<Vec<(&'static str, Value)>> {
        as_linear(self)
    }
}

/// Any linear model, as settings for `linear`.
pub fn as_linear(model: &dyn Model) -> Option<Vec<(&'static str, Value)>> {
    let origin = vec![0.0; model.dim()];
    let chain = model.chain(&origin);
    if chain.states() > MOST_STATES || model.has_trace() || chain.unreachable().is_some() {
        return None;
    }
    let slopes = (0..chain.states())
        .map(|state| Some(to_rows(&model.form().slope(state)?).concat()))
        .collect::<Option<Rows>>()?;
    // Subtracting from zero, like adding it below, keeps −0 out of the fields.
    let b = (0..chain.states()).map(|state| model.field(&origin, state).iter().map(|f| 0.0 - f).collect()).collect();
    // Fifteen digits hide the rounding in entries such as 1 − 0.7.
    let tidy = |mut array: Array| {
        array.data.iter_mut().for_each(|value| *value = crate::math::significant(*value, 15) + 0.0);
        Value::Array(array)
    };
    Some(vec![
        (MODEL.key, Value::Text(LINEAR_ID.into())),
        (TRANSITIONS.key, tidy(Array::matrix(&chain.class_of.iter().map(|&class| chain.dense_row(class)).collect()))),
        (SLOPES.key, tidy(Array { shape: vec![chain.states(), origin.len(), origin.len()], data: slopes.concat() })),
        (OFFSETS.key, tidy(Array::matrix(&b))),
    ])
}
