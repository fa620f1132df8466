//! Nonlinear models, given by formulas for f(θ, x, z) and for the entries of P(θ).

mod kernel;
mod normals;
mod quadrature;
mod read;
mod slope;

use super::batch::Batched;
use super::settings::{FIELD, FORMULA_ID, NEAR, STATE_VALUES, TRANSITIONS};
use crate::formula::{derivative::Jets, operation::Operand, tape::Tape};
use crate::input::{array::Array, param::Value};
use crate::math::jet::{Jet, Line};
use crate::math::{Matrix, Rows, chain::Chain, inexact::Inexact};
use crate::model::{Broken, Draws, Form, MODEL, Model};
use normals::Normals;
use quadrature::MOST_NORMALS;
use std::cell::OnceCell;

/// How far a row of P(θ) may sum from 1.
const ROW_TOLERANCE: f64 = 1e-6;

pub struct Formulas {
    /// Its inputs are θ, then x, then z. The entries of P come before `field_start`, and f after it.
    tape: Tape,
    field_start: usize,
    field: Vec<Operand>,
    /// The chain's structure, with an operand in place of each probability.
    class_of: Vec<usize>,
    rows: Vec<Vec<(usize, Operand)>>,
    feedback: bool,
    x: Rows,
    /// Absent if f has no z in it.
    normals: Option<Normals>,
    hint: Vec<f64>,
    /// For each operation that can jump as θ moves, the usual size of its argument; 0 for the others.
    jump_sizes: Vec<f64>,
    texts: [String; 2],
    notices: Vec<String>,
    /// What a built-in model adds: its field compiled, which is faster than the tape, and the assumptions that it breaks.
    built_in: Option<(Box<dyn Batched>, Broken)>,
    slopes: OnceCell<Result<slope::SlopeTape, String>>,
}

impl Formulas {
    pub fn built_in(self, compiled: impl Batched + 'static, broken: Broken) -> Box<dyn Model> {
        Box::new(Self { built_in: Some((Box::new(compiled), broken)), ..self })
    }

    /// The tape's inputs along a line in θ, with each z at zero.
    fn inputs(&self, line: &Line, state: usize) -> Vec<Jet> {
        let x = self.x[state].iter().map(|&value| Jet::constant(Inexact::rounded(value)));
        line.coordinates().chain(x).chain([Jet::default(); MOST_NORMALS]).collect()
    }

    /// The registers up to operation `end`, with their derivatives. `blur` is as in `Line`.
    fn jets(&self, inputs: &[Jet], blur: f64, end: usize) -> Jets {
        let ramp = |index: usize| self.jump_sizes.get(index).map_or(0.0, |size| blur * size);
        self.tape.differentiate(inputs.iter().copied(), end, &ramp)
    }

    /// The largest size of each jump's argument at the hint, or 1 where that gives no scale.
    fn measure_jumps(&self) -> Vec<f64> {
        let mut jumps = self.tape.jumps(self.dim());
        // The mean over z has no jump where z decides the side.
        jumps.retain(|(_, argument)| self.normals.as_ref().is_none_or(|normals| !normals.is_random[argument.register]));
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
        if self.normals.is_none() {
            return self.sampled_field(theta, state, &[], &mut []);
        }
        self.field_along(&Line::at(theta), state).iter().map(|jet| jet.value.value).collect()
    }

    fn field_time(&self) -> f64 {
        self.normals.as_ref().map_or(self.form().field_time(), |normals| normals.mean_time(&self.tape))
    }

    fn sampled_field(&self, theta: &[f64], state: usize, draws: &[f64], _trace: &mut [f64]) -> Vec<f64> {
        let value = self.tape.evaluate(&[theta, &self.x[state], draws].concat(), self.tape.end());
        self.field.iter().copied().map(value).collect()
    }

    fn sampled_slope(&self, theta: &[f64], state: usize, draws: &[f64], _trace: &[f64]) -> Matrix {
        let column = |axis: Line| {
            let given = self.x[state].iter().chain(draws).map(|&value| Jet::constant(Inexact::rounded(value)));
            let jets = self.jets(&axis.coordinates().chain(given).collect::<Vec<_>>(), 0.0, self.tape.end());
            self.field.iter().map(move |&operand| jets.of(operand).slope.value)
        };
        Matrix::from_vec(self.dim(), self.dim(), Line::at(theta).axes().flat_map(column).collect())
    }

    fn draws(&self) -> Option<&dyn Draws> {
        self.normals.is_some().then_some(self)
    }

    fn field_along(&self, line: &Line, state: usize) -> Vec<Jet> {
        if let Some(normals) = &self.normals {
            return self.mean_over(normals, line, state);
        }
        let jets = self.jets(&self.inputs(line, state), line.blur, self.tape.end());
        self.field.iter().map(|&operand| jets.of(operand)).collect()
    }

    fn chances_along(&self, line: &Line) -> Vec<Vec<(usize, Jet)>> {
        let jets = self.jets(&self.inputs(line, 0), line.blur, self.field_start);
        self.rows.iter().map(|row| row.iter().map(|&(state, chance)| (state, jets.of(chance))).collect()).collect()
    }

    fn has_jumps(&self) -> bool {
        !self.jump_sizes.is_empty()
    }

    fn form(&self) -> Form<'_> {
        Form::Nonlinear(self)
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
