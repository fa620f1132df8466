//! Nonlinear models, given by formulas for f(θ, x) and for the entries of P(θ).

mod kernel;
mod read;

use super::batch::Batched;
use super::settings::{FIELD, FORMULA_ID, NEAR, STATE_VALUES, TRANSITIONS};
use crate::formula::{derivative::Jets, operation::Operand, tape::Tape};
use crate::input::{array::Array, param::Value};
use crate::math::jet::{Jet, Line};
use crate::math::{Rows, chain::Chain, inexact::Inexact};
use crate::model::{Broken, Form, MODEL, Model};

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
    /// For each operation that can jump as θ moves, the usual size of its argument; 0 for the others.
    jump_sizes: Vec<f64>,
    texts: [String; 2],
    notices: Vec<String>,
    /// What a built-in model adds: its field compiled, which is faster than the tape, and the assumptions that it breaks.
    built_in: Option<(Box<dyn Batched>, Broken)>,
}

impl Formulas {
    pub fn built_in(self, compiled: impl Batched + 'static, broken: Broken) -> Box<dyn Model> {
        Box::new(Self { built_in: Some((Box::new(compiled), broken)), ..self })
    }

    /// The registers up to operation `end`, differentiated along a line in θ.
    fn jets(&self, line: &Line, state: usize, end: usize) -> Jets {
        let x = self.x[state].iter().map(|&value| Jet::constant(Inexact::rounded(value)));
        let ramp = |index: usize| self.jump_sizes.get(index).map_or(0.0, |size| line.blur * size);
        self.tape.differentiate(line.coordinates().chain(x), end, &ramp)
    }

    /// The largest size of each jump's argument at the hint, or 1 where that gives no scale.
    fn measure_jumps(&self) -> Vec<f64> {
        let jumps = self.tape.jumps(self.dim());
        if jumps.is_empty() {
            return Vec::new();
        }
        let mut sizes = vec![0.0f64; self.tape.end()];
        for x in &self.x {
            let value = self.tape.evaluate(&[&self.hint[..], x].concat(), self.tape.end());
            jumps.iter().for_each(|&(index, argument)| sizes[index] = sizes[index].max(value(argument).abs()));
        }
        for (index, _) in jumps {
            if !sizes[index].is_normal() {
                sizes[index] = 1.0;
            }
        }
        sizes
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

    fn field_along(&self, line: &Line, state: usize) -> Vec<Jet> {
        let jets = self.jets(line, state, self.tape.end());
        self.field.iter().map(|&operand| jets.of(operand)).collect()
    }

    fn chances_along(&self, line: &Line) -> Vec<Vec<(usize, Jet)>> {
        let jets = self.jets(line, 0, self.field_start);
        self.rows.iter().map(|row| row.iter().map(|&(state, chance)| (state, jets.of(chance))).collect()).collect()
    }

    fn has_jumps(&self) -> bool {
        !self.jump_sizes.is_empty()
    }

    fn form(&self) -> Form<'_> {
        Form::Nonlinear(self.built_in.as_ref().map_or(self, |(compiled, _)| compiled.as_ref()))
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
            (MODEL.key, Value::Text(FORMULA_ID.into())),
            (FIELD.key, Value::Text(self.texts[0].clone())),
            (TRANSITIONS.key, Value::Text(self.texts[1].clone())),
            (STATE_VALUES.key, Value::Array(Array::matrix(&self.x))),
            (NEAR.key, Value::Array(Array::vector(self.hint.clone()))),
        ])
    }
}
