//! The user's own formulas.

use crate::input::param::{Kind, Param};
use crate::model::family::settings::{FIELD, FORMULA_ID, NEAR, STATE_VALUES, TRANSITIONS};
use crate::model::{Spec, family::formulas::Formulas};

pub static SPEC: Spec = Spec {
    id: FORMULA_ID,
    title: "Your own: formulas",
    equation: || "θ_n = θ_{n−1} + α_n f(θ_{n−1}, x(Φ_n))".into(),
    about: "Any field, on a chain that may depend on $θ$. The root $θ^*$ is found numerically.",
    params: &[
        FIELD,
        Param {
            help: "Numbers, or formulas in theta separated by commas. Each row sums to 1.",
            kind: Kind::FormulaMatrix,
            ..TRANSITIONS
        },
        STATE_VALUES,
        NEAR,
    ],
    only_with: &[],
    defaults: &[("horizon", "100000"), ("spread", "1")],
    build: |values| {
        let x = values.array(&STATE_VALUES).ok();
        let near = values.array(&NEAR).ok();
        Ok(Box::new(Formulas::new(values.text(&FIELD), values.text(&TRANSITIONS), x, near)?))
    },
};
