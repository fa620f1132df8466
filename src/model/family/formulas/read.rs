//! Makes a model from the text of its formulas, or says what is wrong with them.

use super::normals::Normals;
use super::quadrature::{Fineness, MOST_NORMALS};
use super::{Formulas, ROW_TOLERANCE};
use crate::formula::{grammar, operation::Operand, tape::Tape};
use crate::input::number::SUBSCRIPTS;
use crate::input::{Checked, array::Array, excerpt, number, plain, uncommented_lines};
use crate::math::{all_finite, chain::classify, jet::Line, significant};
use crate::model::family::settings::{FIELD, NEAR, STATE_VALUES, TRANSITIONS};
use crate::model::{Model, family::checks};

const MOST_COLUMNS: usize = 64;

/// The most nominal nanoseconds for the mean field and its slope, which the search for θ* takes a hundred times or so;
/// and for the moments, which are taken a few times.
const MOST_MEAN_TIME: f64 = 5e7;
const MOST_MOMENTS_TIME: f64 = 1e9;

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

/// A formula's label, such as the `f2 =` before it, or nothing.
fn label(line: &str) -> &str {
    line.find('=').filter(|_| line.starts_with('f')).map_or("", |end| &line[..=end])
}

/// Compiles a formula in `dim` coordinates of θ and `columns` of x. Where there is an x there are normals too.
fn compile(tape: &mut Tape, text: &str, dim: usize, columns: usize) -> Result<Operand, String> {
    let range = |stem: &str, count| if count == 1 { stem.into() } else { format!("{stem}1 to {stem}{count}") };
    let register = |name: &str| {
        let register = index_in(name, "theta", dim).or_else(|| Some(dim + index_in(name, "x", columns)?));
        let normal = index_in(name, "z", 1).or_else(|| index_in(name, "z", MOST_NORMALS)).filter(|_| columns > 0);
        register.or(normal.map(|normal| dim + columns + normal)).ok_or_else(|| {
            let others = format!(", {} and the normals {}", range("x", columns), range("z", MOST_NORMALS));
            let others = if columns > 0 { others.as_str() } else { "" };
            format!("“{}” is not known; the variables are {}{others}", excerpt(name), range("theta", dim))
        })
    };
    let terms = grammar::parse(text, label(text).chars().count());
    terms.and_then(|terms| tape.compile(&terms, &register)).map_err(|mistake| mistake.to_string())
}

fn compile_transitions(tape: &mut Tape, cells: &[Vec<&str>], dim: usize) -> Result<Vec<Vec<Operand>>, String> {
    let mut entries = vec![Vec::new(); cells.len()];
    for (i, row) in (1..).zip(cells) {
        if row.len() != cells.len() {
            let length = row.len();
            let rows = cells.len();
            return Err(format!(
                "row {i} has {length} entries, but there are {rows} rows; separate formulas by commas"
            ));
        }
        for (j, cell) in (1..).zip(row) {
            entries[i - 1].push(compile(tape, cell, dim, 0).map_err(|cause| format!("row {i}, column {j}: {cause}"))?);
        }
    }
    Ok(entries)
}

/// The number in a label such as `f2`, `f_2` or `f₂(θ, x)`.
fn label_number(label: &str) -> Option<usize> {
    let digit =
        |c: char| c.to_digit(10).map(|digit| digit as usize).or(SUBSCRIPTS.iter().position(|&known| known == c));
    let digits = label.trim_start_matches(['f', '_']).chars().map_while(digit).take(3);
    digits.reduce(|number, digit| 10 * number + digit)
}

/// If each formula has a number of its own in its label, they are put in that order.
fn in_order<'a>(lines: &[&'a str]) -> Vec<&'a str> {
    let mut sorted: Vec<(usize, &str)> = Vec::new();
    for (number, line) in lines.iter().filter_map(|line| Some((label_number(label(line))?, *line))) {
        if let Err(place) = sorted.binary_search_by_key(&number, |(known, _)| *known) {
            sorted.insert(place, (number, line));
        }
    }
    if sorted.len() == lines.len() { sorted.into_iter().map(|(_, line)| line).collect() } else { lines.to_vec() }
}

fn without_comments(text: &str) -> String {
    uncommented_lines(&plain(text)).collect::<Vec<_>>().join("\n")
}

fn compile_field(tape: &mut Tape, lines: &[&str], columns: usize) -> Result<Vec<Operand>, String> {
    let mut field = Vec::new();
    for (i, formula) in (1..).zip(in_order(lines)) {
        let value = compile(tape, formula, lines.len(), columns).map_err(|cause| format!("formula {i}: {cause}"))?;
        // θ is updated in place, so no coordinate of f may read θ's own register.
        field.push(if value.register < lines.len() { tape.copy(value) } else { value });
    }
    Ok(field)
}

impl Formulas {
    /// Without `x`, a state's value is its number counted from 0. Without `hint`, θ* is sought from 0.
    pub fn new(f: &str, p: &str, x: Option<&Array>, hint: Option<&Array>) -> Checked<Self> {
        Self::read(f, p, x, hint, Fineness::Usual)
    }

    pub(super) fn with_coarse_quadrature(&self, hint: &[f64]) -> Checked<Self> {
        let [f, p] = &self.texts;
        Self::read(f, p, Some(&Array::matrix(&self.x)), Some(&Array::vector(hint.to_vec())), Fineness::Coarse)
    }

    fn read(f: &str, p: &str, x: Option<&Array>, hint: Option<&Array>, fineness: Fineness) -> Checked<Self> {
        let f_text = without_comments(f);
        let p_text = without_comments(p);
        let in_p = |cause: String| TRANSITIONS.error(cause);
        let lines: Vec<&str> = f_text.lines().flat_map(|line| split(line, &[';'])).collect();
        let dim = checks::dimension(&FIELD, lines.len())?;
        if dim == 0 {
            return Err(FIELD.error("needs a formula for each coordinate of θ"));
        }

        let numeric = Array::read(&p.into(), false);
        let feedback = p_text.contains('θ') || p_text.contains("theta");
        let cells = split(&p_text, &['\n', ';', '[', ']']).into_iter().map(|row| split(row, &[',', '\t']));
        let cells: Vec<Vec<&str>> = cells.filter(|row| !row.is_empty()).collect();
        // The reader of numbers takes a row of function calls for a header, which leaves the rest not square.
        let is_formulas = feedback
            || match &numeric {
                Ok(p) => {
                    p.rows(p.shape[0]).is_none_or(|rows| rows[0].len() != rows.len())
                        && cells.iter().all(|row| row.len() == cells.len())
                }
                Err(_) => p_text.contains(['(', '*', '-', '+', '^']) || p_text.contains("pi"),
            };
        let states =
            checks::states(numeric.as_ref().ok().filter(|_| !is_formulas).map_or(cells.len(), |p| p.shape[0]))?;
        let x = match x {
            Some(x) => checks::by_state(&STATE_VALUES, x, states.max(1))?,
            None => (0..states.max(1)).map(|state| vec![state as f64]).collect(),
        };
        if x[0].len() > MOST_COLUMNS {
            return Err(STATE_VALUES.error(format!("may have at most {MOST_COLUMNS} columns")));
        }

        let mut tape = Tape::new(dim + x[0].len() + MOST_NORMALS);
        let (entries, notices) = if is_formulas {
            (compile_transitions(&mut tape, &cells, dim).map_err(in_p)?, Vec::new())
        } else {
            let (rows, notices) = checks::transition_rows(&numeric.map_err(in_p)?, false)?;
            (rows.iter().map(|row| row.iter().map(|&chance| tape.number(chance)).collect()).collect(), notices)
        };
        // Rows with the same operands are the same for every θ, and so form a class.
        let can_happen = |(_, chance): &(usize, Operand)| tape.constant(*chance) != Some(0.0);
        let (class_of, rows) =
            classify(entries.into_iter().map(|row| row.into_iter().enumerate().filter(can_happen).collect()));
        let field_start = tape.end();
        let field = compile_field(&mut tape, &lines, x[0].len()).map_err(|cause| FIELD.error(cause))?;

        let hint = hint.map_or(vec![0.0; dim], |hint| hint.data.clone());
        if hint.len() != dim {
            return Err(NEAR.error(format!("has {} entries, but f has {dim} formulas", hint.len())));
        }
        let mut model = Self {
            normals: Normals::new(&tape, dim + x[0].len(), &field, fineness),
            tape,
            field_start,
            field,
            class_of,
            rows,
            feedback,
            x,
            hint,
            jump_sizes: Vec::new(),
            texts: [f.into(), p.into()],
            notices,
            built_in: None,
            slopes: Default::default(),
        };
        model.check_time_of_means()?;
        model.check_at_hint()?;
        model.check_rows_keep_their_sums()?;
        model.jump_sizes = model.measure_jumps();
        Ok(model)
    }

    fn check_time_of_means(&self) -> Checked<()> {
        let Some(normals) = &self.normals else { return Ok(()) };
        let passes = (self.x.len() * (self.dim() + 1)) as f64;
        let excess =
            (normals.mean_time(&self.tape) / MOST_MEAN_TIME).max(normals.moments_time(&self.tape) / MOST_MOMENTS_TIME);
        if passes * excess <= 1.0 {
            return Ok(());
        }
        let times = number::short(significant(passes * excess, 2));
        Err(FIELD.error(format!(
            "its mean over z would take {times} times the limit of work; use fewer states (P = 1 gives just one), shorter formulas, or fewer normals inside functions"
        )))
    }

    fn hint_in_words(&self) -> String {
        format!("at θ = ({})", self.hint.iter().map(|&value| number::short(value)).collect::<Vec<_>>().join(", "))
    }

    fn check_at_hint(&self) -> Checked<()> {
        let chain = self.chain(&self.hint);
        let at = self.hint_in_words();
        for (i, row) in (1..).zip(chain.class_of.iter().map(|&class| &chain.rows[class])) {
            if let Some((column, _)) = row.iter().find(|(_, chance)| *chance < 0.0 || chance.is_nan()) {
                return Err(TRANSITIONS.error(format!("row {i}, column {} is not a probability {at}", column + 1)));
            }
            let total: f64 = row.iter().map(|(_, chance)| chance).sum();
            if (total - 1.0).abs() > ROW_TOLERANCE {
                return Err(TRANSITIONS.error(format!("row {i} sums to {}, not 1, {at}", number::rounded(total, 8))));
            }
            if !all_finite(&self.field(&self.hint, i - 1)) {
                let cause = format!("has no finite value in state {i} {at}; set “near” to a point where it has");
                let cause = cause + if self.normals.is_some() { ", whatever z is" } else { "" };
                return Err(FIELD.error(cause));
            }
        }
        checks::irreducible(&chain, "")
    }

    /// A row must also sum to 1 beside the hint. Derivatives show that without choosing a distance in θ's units.
    fn check_rows_keep_their_sums(&self) -> Checked<()> {
        for line in Line::at(&self.hint).axes().filter(|_| self.feedback) {
            let rows = self.chances_along(&line);
            for (i, row) in (1..).zip(self.class_of.iter().map(|&class| &rows[class])) {
                let changes = |order: usize| {
                    let terms = row.iter().map(|(_, chance)| chance.derivative(order).cleaned());
                    terms.clone().sum::<f64>().abs() > ROW_TOLERANCE * terms.map(f64::abs).sum::<f64>()
                };
                if changes(1) || changes(2) {
                    let cause = format!("row {i} sums to 1 {}, but not once θ moves", self.hint_in_words());
                    return Err(TRANSITIONS.error(cause));
                }
            }
        }
        Ok(())
    }
}
