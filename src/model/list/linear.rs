//! The user's own linear model.

use crate::input::param::{Kind, Param, Values};
use crate::input::{Checked, InputError};
use crate::math::{Matrix, chain::Chain};
use crate::model::family::{affine::Affine, checks};
use crate::model::{Model, Spec};

pub const TRANSITIONS: Param = Param {
    key: "P",
    symbol: "P",
    label: "Transition matrix",
    help: "Row i holds the probabilities of moving from state i to each state, and sums to 1.",
    kind: Kind::Matrix,
    default: "0.7 0.3\n0.3 0.7",
};

pub static SPEC: Spec = Spec {
    id: "linear",
    title: "Your own: linear",
    equation: "θ ← θ + α(A(Φ)θ − b(Φ))",
    about: "Mind the signs: $b$ is subtracted, and the mean of $A$ must have eigenvalues with negative real part.",
    params: &[
        TRANSITIONS,
        Param {
            key: "A",
            symbol: "A",
            label: "Matrices",
            help: "A square matrix for each state, in order: as a list of matrices, or one below another.",
            kind: Kind::Matrix,
            default: "-4 0\n2 -4\n\n2 0\n-2 2",
        },
        Param {
            key: "b",
            symbol: "b",
            label: "Vectors",
            help: "A row for each state.",
            kind: Kind::Matrix,
            default: "0 0\n-2 -2",
        },
    ],
    only_with: &[],
    defaults: &[],
    build,
};

fn build(values: &Values) -> Checked<Box<dyn Model>> {
    let (p, notices) = checks::transition_rows(values.array("P")?, false)?;
    let (chain, states) = (Chain::from_matrix(&p), p.len());
    checks::irreducible(&chain, "")?;
    let b = checks::by_state("b", values.array("b")?, states)?;
    let (a, dim) = (values.array("A")?, checks::dimension("b", b[0].len())?);
    let scalars = dim == 1 && a.as_vector().is_some_and(|entries| entries.len() == states);
    if !(scalars || a.shape == [states, dim, dim] || a.shape == [states * dim, dim]) {
        let cause =
            format!("is {}, but it needs a {dim}×{dim} matrix, to match b, for each of P's {states} states", a.size());
        return Err(InputError::new("A", cause));
    }
    let a = a.data.chunks(dim * dim).map(|rows| Matrix::from_row_slice(dim, dim, rows)).collect();
    Ok(Box::new(Affine { chain, a, b, notices }))
}
