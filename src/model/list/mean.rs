//! The first example of stochastic approximation: the mean of noisy samples.

use crate::model::Spec;
use crate::model::family::bowl::{Bowl, ONLY_WITH, SIGMA};
use crate::noise::continuous::{CORRELATION, FREEDOM, LAW};

const MEAN: f64 = 1.0;
const START: f64 = 0.0;

pub static SPEC: Spec = Spec {
    id: "mean",
    title: "Estimating a mean",
    equation: || "f = 1 + σξ − θ".into(),
    about: "Each step moves $θ$ towards one sample $1 + σξ$. With $α_n = 1/n$ it is the running mean of the samples.",
    params: &[SIGMA, LAW, FREEDOM, CORRELATION],
    only_with: ONLY_WITH,
    defaults: &[("horizon", "100000"), ("spread", "0")],
    build: |values| Ok(Box::new(Bowl::new(vec![1.0], MEAN, START, values))),
};
