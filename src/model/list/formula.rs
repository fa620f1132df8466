//! The user's own formulas.

use super::linear::TRANSITIONS;
use crate::input::param::{Kind, Param};
use crate::model::{Spec, family::formulas::Formulas};

pub static SPEC: Spec = Spec {
    id: "formula",
    title: "Your own: formulas",
    equation: "θ_n = θ_{n−1} + α_n f(θ_{n−1}, x(Φ_n))",
    about: "Any field, on a chain that may depend on $θ$. The root $θ^*$ is found numerically.",
    params: &[
        Param {
            key: "f",
            symbol: "f",
            label: "Field",
            help: concat!(
                "A line for each coordinate, in theta (or theta1, theta2, …) and x (or x1, x2, …), with + - * / ^, pi, e, ",
                crate::formula_functions!(),
                "."
            ),
            kind: Kind::Formulas,
            default: "-tanh(theta) + (2*x - 1)*(1 + theta/2)",
        },
        Param {
            help: "Numbers, or formulas in theta separated by commas. Each row sums to 1.",
            kind: Kind::Formulas,
            ..TRANSITIONS
        },
        Param {
            key: "x",
            symbol: "x",
            label: "Values of the states",
            help: "A number, or a row of numbers, for each state. Left empty, the states are worth 0, 1, 2, …",
            kind: Kind::Vector,
            default: "",
        },
        Param {
            key: "near",
            symbol: "",
            label: "Seek θ* near",
            help: "Where the search for the root begins. Left empty, it begins at 0.",
            kind: Kind::Vector,
            default: "",
        },
    ],
    only_with: &[],
    defaults: &[("horizon", "100000"), ("spread", "1")],
    build: |values| {
        let (x, near) = (values.array("x").ok(), values.array("near").ok());
        Ok(Box::new(Formulas::new(values.text("f"), values.text("P"), x, near)?))
    },
};
