//! The paper's model with its noise frozen at θ*, so that the noise is additive.

use super::paper;
use crate::input::{Checked, param::Values};
use crate::math::column;
use crate::model::{Model, Spec, family::affine::Affine};

pub static SPEC: Spec = Spec {
    id: "additive",
    title: "Additive noise",
    equation: || "f = A^*(θ − θ^*) + f_{paper}(θ^*, Φ)".into(),
    about: "The paper’s noise, no longer multiplying $θ$. The optimal covariance is the same, and the Markov bias is gone.",
    params: &[paper::STAY],
    only_with: &[],
    defaults: &[],
    build,
};

fn build(values: &Values) -> Checked<Box<dyn Model>> {
    let paper = paper::model(values.number(&paper::STAY));
    let a_star = (&paper.a[0] + &paper.a[1]) / 2.0;
    let theta_star = [1.0, 1.0];
    let b = |state| (&a_star * column(&theta_star) - column(&paper.field(&theta_star, state))).as_slice().to_vec();
    Ok(Box::new(Affine::new(paper.chain.clone(), vec![a_star.clone(); 2], vec![b(0), b(1)])))
}
