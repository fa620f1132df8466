//! The paper's experiment: (30a) with the matrices (32).

use crate::input::param::{Kind, Param, Range};
use crate::math::{Matrix, chain::Chain};
use crate::model::{Spec, family::affine::Affine};

pub const STAY: Param = Param {
    key: "a",
    symbol: "a",
    label: "Noise memory",
    help: "The chance that the noise stays in its state for another step. Near 1 it lingers; near 0 it keeps switching.",
    kind: Kind::Number(Range::linear(0.0, 1.0, 0.01)),
    default: "0.7",
};

pub static SPEC: Spec = Spec {
    id: "paper",
    title: "The paper’s experiment",
    equation: || "f = A(Φ)θ − b(Φ)".into(),
    about: "A two-state chain switches between a matrix that pulls $θ$ in and one that pushes it out. On average the pull wins.",
    params: &[STAY],
    only_with: &[],
    defaults: &[],
    build: |values| Ok(Box::new(model(values.number(&STAY)))),
};

pub fn model(stay: f64) -> Affine {
    let a = [[-4.0, 0.0, 2.0, -4.0], [2.0, 0.0, -2.0, 2.0]].map(|rows| Matrix::from_row_slice(2, 2, &rows));
    Affine::new(Chain::sticky(stay), a.to_vec(), vec![vec![0.0, 0.0], vec![-2.0, -2.0]])
}
