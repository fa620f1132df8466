//! Stochastic gradient descent (3) for a straight line through four points.

use crate::input::Checked;
use crate::input::param::{Kind, Param, Range, Values};
use crate::math::{Matrix, chain::Chain};
use crate::model::{Model, Spec, family::affine::Affine};

const POINTS: [(f64, f64); 4] = [(-1.0, 0.0), (0.0, 2.0), (1.0, 1.0), (2.0, 3.0)];

const SCATTER: Param = Param {
    key: "scatter",
    symbol: "s",
    label: "Scatter of the data",
    help: "Scales each point's distance from the best line. At 0 the line fits exactly and the noise vanishes at θ*.",
    kind: Kind::Number(Range::linear(0.0, 3.0, 0.05)),
    default: "1",
};

pub static SPEC: Spec = Spec {
    id: "least-squares",
    title: "SGD: least squares",
    equation: || "f = x(y − x^⊤θ),\\; x = (1, t)".into(),
    about: "Fits a line to four points $(t, y)$, one drawn at random for each step.",
    params: &[SCATTER],
    only_with: &[],
    defaults: &[("alpha0", "0.25"), ("horizon", "100000"), ("spread", "1")],
    build,
};

fn build(values: &Values) -> Checked<Box<dyn Model>> {
    let extra = values.number(&SCATTER) - 1.0;
    let a = POINTS.map(|(t, _)| Matrix::from_row_slice(2, 2, &[-1.0, -t, -t, -t * t]));
    let b = POINTS.map(|(t, y)| {
        // The least-squares fit to `POINTS`, which scattering leaves in place.
        let best_line = 1.1 + 0.8 * t;
        let y = y + extra * (y - best_line);
        vec![-y, -t * y]
    });
    Ok(Box::new(Affine::new(Chain::independent(&[0.25; 4]), a.to_vec(), b.to_vec())))
}
