//! Nonlinear models, given by formulas for f(θ, x) and for the entries of P(θ).

mod expression;
mod kernel;
mod operation;
mod read;
mod tape;

use super::batch::Batched;
use crate::input::{array::Array, param::Value};
use crate::math::{Rows, chain::Chain};
use crate::model::{Broken, Form, Model};
use operation::Operand;
use tape::Tape;

/// How far a row of P(θ) may sum from 1.
const ROW_TOLERANCE: f64 = 1e-6;

pub struct Formulas {
    /// Its inputs are θ, then x. The entries of P come before `field_start`, and f after it.
    tape: Tape,
    field_start: usize,
    field: Vec<Operand>,
    /// The chain's structure, with an operand in place of each probability.
    class_of: Vec<usize>,
    rows: Vec<Vec<(usize, Operand)>>,
    feedback: bool,
    x: Rows,
    hint: Vec<f64>,
    texts: [String; 2],
    notices: Vec<String>,
    /// What a built-in model adds: a faster kernel than the tape, and the assumptions that it breaks.
    built_in: Option<(Box<dyn Batched>, Broken)>,
}

impl Formulas {
    pub fn built_in(self, kernel: impl Batched + 'static, broken: Broken) -> Box<dyn Model> {
        Box::new(Self { built_in: Some((Box::new(kernel), broken)), ..self })
    }
}

impl Model for Formulas {
    fn dim(&self) -> usize {
        self.field.len()
    }

    fn chain(&self, theta: &[f64]) -> Chain {
        let value = self.tape.evaluate(theta, self.field_start);
        let chances = |row: &Vec<(usize, Operand)>| {
            row.iter().map(|&(state, chance)| (state, value(chance))).filter(|&(_, chance)| chance != 0.0).collect()
        };
        Chain { class_of: self.class_of.clone(), rows: self.rows.iter().map(chances).collect() }
    }

    fn has_feedback(&self) -> bool {
        self.feedback
    }

    fn field(&self, theta: &[f64], state: usize) -> Vec<f64> {
        self.field.iter().copied().map(self.tape.evaluate(&[theta, &self.x[state]].concat(), self.tape.end())).collect()
    }

    fn form(&self) -> Form<'_> {
        Form::Nonlinear(self.built_in.as_ref().map_or(self, |(kernel, _)| kernel.as_ref()))
    }

    fn root_hint(&self) -> Vec<f64> {
        self.hint.clone()
    }

    fn broken_assumptions(&self) -> Option<Broken> {
        self.built_in.as_ref().map(|(_, broken)| *broken)
    }

    fn notices(&self) -> &[String] {
        &self.notices
    }

    fn editable(&self) -> Option<Vec<(&'static str, Value)>> {
        Some(vec![
            ("model", Value::Text("formula".into())),
            ("f", Value::Text(self.texts[0].clone())),
            ("P", Value::Text(self.texts[1].clone())),
            ("x", Value::Array(Array::matrix(&self.x))),
            ("near", Value::Array(Array::vector(self.hint.clone()))),
        ])
    }
}
