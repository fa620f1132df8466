//! The user's own formula for the step.

use super::{ALPHA0, Curve, RHO, Shape};
use crate::formula::grammar::{self, Term};
use crate::formula::{operation::Operand, tape::Tape};
use crate::input::param::{Kind, Param, Values};
use crate::input::{Checked, InputError, excerpt, plain, uncommented_lines};
use crate::math::real::Real;
use crate::method::Recipe;
use std::rc::Rc;

/// Bounds the time taken to check that no step is negative.
const MOST_OPERATIONS: usize = 200;

const ALPHA: Param = Param {
    key: "alpha",
    symbol: "α_n",
    label: "Formula for",
    help: concat!("In n, N, alpha0 and rho, with + - * / ^, pi, e, ", crate::formula_functions!(), "."),
    kind: Kind::Formulas,
    default: "alpha0/(10 + n)^rho",
};

pub const KIND: Recipe<dyn Shape> = Recipe {
    id: "formula",
    title: "Your own formula",
    equation: "",
    params: &[ALPHA],
    shared: &[&RHO, &ALPHA0],
    build: |values, horizon| Ok(Rc::new(Formula::read(values, horizon)?)),
};

struct Formula {
    /// Its one input is n; the other variables are constants in it.
    tape: Tape,
    result: Operand,
    /// The keys of the settings that it names.
    named: Vec<&'static str>,
}

impl Formula {
    fn read(values: &Values, horizon: u64) -> Checked<Self> {
        let fail = |cause: String| InputError::new(ALPHA.key, cause);
        let text = plain(values.text(&ALPHA));
        let text = uncommented_lines(&text).collect::<Vec<_>>().join(" ");
        // Whatever stands before an equals sign is a label, such as “α_n =”.
        let start = text.chars().position(|c| c == '=').map_or(0, |equals| equals + 1);
        let mut terms = grammar::parse(&text, start).map_err(|mistake| fail(mistake.to_string()))?;
        let mut named = vec![ALPHA.key];
        for term in &mut terms {
            let Term::Variable { name, .. } = term else { continue };
            if let Some(param) = KIND.shared.iter().find(|param| param.key == name.replace('_', "")) {
                named.push(param.key);
                *term = Term::Number(values.number(param));
            } else if name == "N" {
                *term = Term::Number(horizon as f64);
            }
        }
        let register = |name: &str| match name {
            "n" => Ok(0),
            _ => Err(format!("“{}” is not known; the variables are n, N, alpha0 and rho", excerpt(name))),
        };
        let mut tape = Tape::new(1);
        let result = tape.compile(&terms, &register).map_err(|mistake| fail(mistake.to_string()))?;
        if tape.end() > MOST_OPERATIONS {
            return Err(fail(format!("has more than the limit of {MOST_OPERATIONS} operations")));
        }
        Ok(Self { tape, result, named })
    }
}

impl Curve for Formula {
    fn size<T: Real>(&self, n: T) -> T {
        self.tape.value(&[n], self.result)
    }

    fn ignores(&self, param: &Param) -> bool {
        param.key != super::KIND.key && !self.named.contains(&param.key)
    }
}
