//! Nonlinear models, given by formulas for f(θ, x) and for the entries of P(θ).

use super::batch::{Batched, Lanes, PAIRS, Tile, held};
use super::{checks, expression, tape::Tape};
use crate::input::{Checked, InputError, array::Array, excerpt, number, param::Value, plain};
use crate::math::{Rows, all_finite, chain::Chain, random::DRAWS};
use crate::model::{Broken, Form, Model};
use wide::f64x2;

/// How far a row of P(θ) may sum from 1.
const ROW_TOLERANCE: f64 = 1e-6;

pub struct Formulas {
    /// Its inputs are θ, then x. The entries of P come before `field_start`, and f after it.
    tape: Tape,
    field_start: usize,
    field: Vec<usize>,
    /// The chain's structure, with a register in place of each probability.
    class_of: Vec<usize>,
    rows: Vec<Vec<(usize, usize)>>,
    feedback: bool,
    x: Rows,
    hint: Vec<f64>,
    texts: [String; 2],
    notices: Vec<String>,
    /// What a built-in model adds: a faster kernel than the tape, and the assumptions that it breaks.
    built_in: Option<(Box<dyn Batched>, Broken)>,
}

/// Splits at any of `marks` outside parentheses, dropping empty parts.
fn split<'a>(text: &'a str, marks: &[char]) -> Vec<&'a str> {
    let mut depth = 0;
    let parts = text.split(|c| {
        depth += i32::from(c == '(') - i32::from(c == ')');
        depth <= 0 && marks.contains(&c)
    });
    parts.map(str::trim).filter(|part| !part.is_empty()).collect()
}

/// The index in a name such as `theta`, `theta2` or `theta_2`, counted from 0.
fn index_in(name: &str, stem: &str, count: usize) -> Option<usize> {
    match name.strip_prefix(stem)?.trim_start_matches('_') {
        "" => (count == 1).then_some(0),
        index => index.parse::<usize>().ok()?.checked_sub(1).filter(|&index| index < count),
    }
}

impl Formulas {
    /// Without `x`, a state's value is its number counted from 0. Without `hint`, θ* is sought from 0.
    pub fn new(f: &str, p: &str, x: Option<&Array>, hint: Option<&Array>) -> Checked<Self> {
        let (f_text, p_text) = (plain(f), plain(p));
        let uncommented: Vec<&str> = f_text.lines().filter_map(|line| line.split('#').next()).collect();
        let lines: Vec<&str> = uncommented.iter().flat_map(|line| split(line, &[';'])).collect();
        let dim = checks::dimension("f", lines.len())?;
        if dim == 0 {
            return Err(InputError::new("f", "needs a formula for each coordinate of θ"));
        }
        let numeric = Array::read(&p.into(), false);
        let cells: Vec<Vec<&str>> = split(&p_text, &['\n', ';', '[', ']'])
            .iter()
            .map(|row| split(row, &[',', '\t']))
            .filter(|row| !row.is_empty())
            .collect();
        let feedback = p_text.contains('θ') || p_text.contains("theta");
        let states = checks::states(numeric.as_ref().ok().filter(|_| !feedback).map_or(cells.len(), |p| p.shape[0]))?;
        let x = match x {
            Some(x) => checks::by_state("x", x, states.max(1))?,
            None => (0..states.max(1)).map(|state| vec![state as f64]).collect(),
        };
        let columns = x[0].len();
        if columns > 64 {
            return Err(InputError::new("x", "may have at most 64 columns"));
        }
        let mut tape = Tape::new(dim + columns);
        let compile = |tape: &mut Tape, text: &str, columns: usize| {
            let range = |stem: &str, count| if count == 1 { stem.into() } else { format!("{stem}1 to {stem}{count}") };
            tape.compile(&expression::parse(text)?, &|name| {
                let register = index_in(name, "theta", dim).or_else(|| Some(dim + index_in(name, "x", columns)?));
                let others = if columns > 0 { format!(" and {}", range("x", columns)) } else { String::new() };
                register.ok_or_else(|| {
                    format!("“{}” is not known; the variables are {}{others}", excerpt(name), range("theta", dim))
                })
            })
        };
        let mut notices = Vec::new();
        let mut entries: Vec<Vec<usize>> = Vec::new();
        if feedback || numeric.is_err() && p_text.contains(['(', '*', '-', '+']) {
            for (i, row) in cells.iter().enumerate() {
                if row.len() != states {
                    let cause = format!(
                        "row {} has {} entries, but there are {states} rows; separate formulas by commas",
                        i + 1,
                        row.len()
                    );
                    return Err(InputError::new("P", cause));
                }
                let place = |j: usize, cause| InputError::new("P", format!("row {}, column {}: {cause}", i + 1, j + 1));
                entries.push(
                    row.iter()
                        .enumerate()
                        .map(|(j, cell)| compile(&mut tape, cell, 0).map_err(|cause| place(j, cause)))
                        .collect::<Checked<_>>()?,
                );
            }
        } else {
            let rows;
            (rows, notices) = checks::transition_rows(&numeric.map_err(|cause| InputError::new("P", cause))?, false)?;
            entries = rows.iter().map(|row| row.iter().map(|&chance| tape.number(chance)).collect()).collect();
        }
        let field_start = tape.end();
        let mut field = Vec::new();
        for (i, line) in lines.iter().enumerate() {
            let formula =
                line.split_once('=').filter(|(name, _)| name.starts_with('f')).map_or(*line, |(_, formula)| formula);
            field.push(
                compile(&mut tape, formula, columns)
                    .map_err(|cause| InputError::new("f", format!("formula {}: {cause}", i + 1)))?,
            );
        }
        // θ is updated in place, so no coordinate of f may be θ's own register.
        field.iter_mut().filter(|register| **register < dim).for_each(|register| *register = tape.copy(*register));
        // Rows with the same registers are the same for every θ, and so form a class.
        let marks = entries
            .iter()
            .map(|row| row.iter().map(|&r| if tape.constant(r) == Some(0.0) { 0.0 } else { r as f64 + 1.0 }).collect());
        let Chain { class_of, rows } = Chain::from_matrix(&marks.collect());
        let rows =
            rows.iter().map(|row| row.iter().map(|&(state, mark)| (state, mark as usize - 1)).collect()).collect();
        let hint = hint.map_or(vec![0.0; dim], |hint| hint.data.clone());
        if hint.len() != dim {
            return Err(InputError::new("near", format!("has {} entries, but f has {dim} formulas", hint.len())));
        }
        let texts = [f.into(), p.into()];
        let model =
            Self { tape, field_start, field, class_of, rows, feedback, x, hint, texts, notices, built_in: None };
        model.check_at_hint()?;
        Ok(model)
    }

    pub fn built_in(self, kernel: impl Batched + 'static, broken: Broken) -> Box<dyn Model> {
        Box::new(Self { built_in: Some((Box::new(kernel), broken)), ..self })
    }

    fn check_at_hint(&self) -> Checked<()> {
        for offset in [0.0, 0.01, -0.01] {
            let theta: Vec<f64> =
                self.hint.iter().enumerate().map(|(i, hint)| hint + offset / (i + 1) as f64).collect();
            let at =
                format!("at θ = ({})", theta.iter().map(|&value| number::short(value)).collect::<Vec<_>>().join(", "));
            let chain = self.chain(&theta);
            for (state, &class) in chain.class_of.iter().enumerate() {
                let total: f64 = chain.rows[class].iter().map(|(_, chance)| chance).sum();
                if let Some((column, _)) = chain.rows[class].iter().find(|(_, chance)| *chance < 0.0 || chance.is_nan())
                {
                    return Err(InputError::new(
                        "P",
                        format!("row {}, column {} is not a probability {at}", state + 1, column + 1),
                    ));
                }
                if (total - 1.0).abs() > ROW_TOLERANCE {
                    return Err(InputError::new(
                        "P",
                        format!("row {} sums to {}, not 1, {at}", state + 1, number::rounded(total, 8)),
                    ));
                }
                if offset == 0.0 && !all_finite(&self.field(&theta, state)) {
                    return Err(InputError::new(
                        "f",
                        format!("has no finite value in state {} {at}; set “near” to a point where it has", state + 1),
                    ));
                }
            }
            checks::irreducible(&chain, "")?;
        }
        Ok(())
    }

    /// The registers for one θ and state, with the tape run up to `end`.
    fn evaluate(&self, theta: &[f64], state: usize, end: usize) -> impl Fn(usize) -> f64 + use<> {
        let mut registers = self.tape.registers(1);
        theta
            .iter()
            .chain(&self.x[state])
            .zip(&mut registers)
            .for_each(|(&value, register)| *register = f64x2::splat(value));
        self.tape.run(0..end, &mut registers, 1);
        move |register| registers[register].as_array()[0]
    }

    /// Each run's next state under P(θ), as `pick` would choose it. A run whose row is no distribution gets NaN.
    fn sample(&self, registers: &[f64x2], class: &[f64x2], draws: &[f64x2], states: &mut [f64x2]) {
        let width = states.len();
        for (index, row) in self.rows.iter().enumerate() {
            let entry = |&(next, register): &(usize, usize)| {
                (f64x2::splat(next as f64), &registers[register * width..][..width])
            };
            match &row[..] {
                [first, second] => {
                    sample_row([entry(first), entry(second)].as_slice(), true, index, class, draws, states)
                }
                _ => sample_row(&row.iter().map(entry).collect::<Vec<_>>(), false, index, class, draws, states),
            }
        }
    }
}

/// Samples the runs of class `index` from a row of next states and their chances. Rows of two are written out.
#[inline(always)]
fn sample_row(
    row: &[(f64x2, &[f64x2])],
    is_pair: bool,
    index: usize,
    class: &[f64x2],
    draws: &[f64x2],
    states: &mut [f64x2],
) {
    let (class, draws, index) = (&class[..states.len()], &draws[..states.len()], f64x2::splat(index as f64));
    let (one, per_draw, tolerance) = (held(1.0), held(1.0 / DRAWS), held(ROW_TOLERANCE));
    for pair in 0..states.len() {
        let (draw, (mut picked, first)) = (draws[pair] * per_draw, row[0]);
        let (mut total, mut least) = (first[pair], first[pair].fast_min(f64x2::ZERO));
        for (next, chances) in if is_pair { &row[1..2] } else { &row[1..] } {
            picked = picked.fast_max(draw.simd_ge(total) & *next);
            (total, least) = (total + chances[pair], least.fast_min(chances[pair]));
        }
        let invalid = !((total - one).fast_max(one - total) - least).simd_le(tolerance);
        states[pair] = class[pair].simd_eq(index).select(picked | invalid, states[pair]);
    }
}

impl Batched for Formulas {
    fn step_time(&self) -> f64 {
        0.5 * (self.tape.end() + if self.feedback { self.rows.iter().map(Vec::len).sum() } else { 0 }) as f64
    }

    fn advance(&self, tile: &mut Tile, alphas: &[f64], noise: &[Lanes]) {
        let (dim, width) = (self.field.len(), tile.pairs.min(PAIRS));
        let mut registers = self.tape.registers(width);
        registers
            .chunks_mut(width)
            .zip(&tile.theta)
            .for_each(|(register, theta)| register.copy_from_slice(&theta[..width]));
        let mut sampled = [f64x2::ZERO; PAIRS];
        // By column, then by state; a last entry stands for a run that has no state.
        let lookup =
            |value: &dyn Fn(usize) -> f64| (0..self.x.len()).map(value).chain([f64::NAN]).collect::<Vec<f64>>();
        let columns: Rows = (0..self.x[0].len()).map(|j| lookup(&|state| self.x[state][j])).collect();
        let classes = lookup(&|state| self.class_of[state] as f64);
        for (&alpha, noise) in alphas.iter().zip(noise) {
            self.tape.run(0..self.field_start, &mut registers, width);
            if self.feedback {
                self.sample(&registers, &tile.class, noise, &mut sampled[..width]);
                gather(&mut tile.class[..width], &classes, &sampled);
            }
            for (register, column) in registers[dim * width..].chunks_mut(width).zip(&columns) {
                gather(register, column, if self.feedback { &sampled } else { noise });
            }
            self.tape.run(self.field_start..self.tape.end(), &mut registers, width);
            let (thetas, rest) = registers.split_at_mut(dim * width);
            for ((theta, field), sum) in thetas.chunks_exact_mut(width).zip(&self.field).zip(&mut tile.sum) {
                for ((theta, change), sum) in theta.iter_mut().zip(&rest[(field - dim) * width..]).zip(sum) {
                    *theta += *change * alpha;
                    *sum += *theta;
                }
            }
        }
        for (register, theta) in registers.chunks(width).zip(&mut tile.theta) {
            (0..width).for_each(|pair| theta[pair] = register[pair] | tile.class[pair].is_nan());
        }
    }
}

/// Looks up each lane's state in `table`, taking the last entry for NaN.
fn gather(out: &mut [f64x2], table: &[f64], states: &Lanes) {
    if let [zero, one, _] = *table {
        let [zero, one, unit] = [held(zero), held(one), held(1.0)];
        return out.iter_mut().zip(states).for_each(|(out, states)| *out = (unit - *states) * zero + *states * one);
    }
    // Adding 2⁵² leaves a small whole number in the low bits, without a conversion for each lane.
    let last = table.len() - 1;
    let no_state = f64x2::splat(last as f64);
    for (out, states) in out.iter_mut().zip(states) {
        let [a, _, b, _]: [u32; 4] =
            bytemuck::cast(states.simd_lt(no_state).select(*states, no_state) + 4_503_599_627_370_496.0);
        *out = [table[a as usize], table[b as usize]].into();
    }
}

impl Model for Formulas {
    fn dim(&self) -> usize {
        self.field.len()
    }

    fn chain(&self, theta: &[f64]) -> Chain {
        let value = self.evaluate(theta, 0, self.field_start);
        let chances = |row: &Vec<(usize, usize)>| {
            row.iter().map(|&(state, register)| (state, value(register))).filter(|&(_, chance)| chance != 0.0).collect()
        };
        Chain { class_of: self.class_of.clone(), rows: self.rows.iter().map(chances).collect() }
    }

    fn has_feedback(&self) -> bool {
        self.feedback
    }

    fn field(&self, theta: &[f64], state: usize) -> Vec<f64> {
        self.field.iter().copied().map(self.evaluate(theta, state, self.tape.end())).collect()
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
