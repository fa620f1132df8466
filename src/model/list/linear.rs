//! The user's own linear model.

use crate::input::{Checked, param::Values};
use crate::math::{Matrix, chain::Chain};
use crate::model::family::settings::{LINEAR_ID, OFFSETS, SLOPES, TRANSITIONS};
use crate::model::family::{affine::Affine, checks};
use crate::model::{Model, Spec};

pub static SPEC: Spec = Spec {
    id: LINEAR_ID,
    title: "Your own: linear",
    equation: || "θ ← θ + α(A(Φ)θ − b(Φ))".into(),
    about: "Mind the signs: $b$ is subtracted, and the mean of $A$ must have eigenvalues with negative real part.",
    params: &[TRANSITIONS, SLOPES, OFFSETS],
    only_with: &[],
    defaults: &[],
    build,
};

fn build(values: &Values) -> Checked<Box<dyn Model>> {
    let (p, notices) = checks::transition_rows(values.array(&TRANSITIONS)?, false)?;
    let chain = Chain::from_matrix(&p);
    let states = p.len();
    checks::irreducible(&chain, "")?;
    let b = checks::by_state(&OFFSETS, values.array(&OFFSETS)?, states)?;
    let a = values.array(&SLOPES)?;
    let dim = checks::dimension(&OFFSETS, b[0].len())?;
    let scalars = dim == 1 && a.as_vector().is_some_and(|entries| entries.len() == states);
    if !(scalars || a.shape == [states, dim, dim] || a.shape == [states * dim, dim]) {
        let cause =
            format!("is {}, but it needs a {dim}×{dim} matrix, to match b, for each of P's {states} states", a.size());
        return Err(SLOPES.error(cause));
    }
    let a = a.data.chunks(dim * dim).map(|rows| Matrix::from_row_slice(dim, dim, rows)).collect();
    Ok(Box::new(Affine { chain, a, b, notices }))
}
