//! Stochastic gradient descent (3) on a loss whose curvature changes near its minimum.

use crate::input::param::{Kind, Param, Range, Values};
use crate::input::{Checked, array::Array};
use crate::model::family::{
    batch::{Field, held, nothing_ahead},
    formulas::Formulas,
};
use crate::model::{Model, Spec};
use wide::f64x2;

pub const KAPPA: Param = Param {
    key: "kappa",
    symbol: "κ",
    label: "Curvature",
    help: "How lopsided the pull towards θ* is. At 0 the mean field is linear.",
    kind: Kind::Number(Range::linear(0.0, 0.95, 0.01)),
    default: "0.8",
};

pub static SPEC: Spec = Spec {
    id: "curved-sgd",
    title: "SGD: curved loss",
    equation: "f = −θ − κ(\\sqrt{1 + θ^2} − 1) + ξ",
    about: "The noise $ξ = ±σ$ is independent, but the loss is steeper on one side, and that alone biases the average.",
    params: &[
        KAPPA,
        Param {
            key: "sigma",
            symbol: "σ",
            label: "Noise size",
            help: "The gradient's noise is plus or minus this.",
            kind: Kind::Number(Range::linear(0.0, 5.0, 0.1)),
            default: "2",
        },
    ],
    only_with: &[],
    defaults: &[("horizon", "100000"), ("spread", "1")],
    build,
};

fn build(values: &Values) -> Checked<Box<dyn Model>> {
    let (kappa, sigma) = (values.number("kappa"), values.number("sigma"));
    let f = format!("-theta - {kappa}*(sqrt(1 + theta^2) - 1) + x");
    let formulas = Formulas::new(&f, "0.5 0.5\n0.5 0.5", Some(&Array::vector(vec![-sigma, sigma])), None)?;
    let [offset, swing, kappa, one] = [kappa - sigma, 2.0 * sigma, kappa, 1.0].map(held);
    let field = move |[theta]: [f64x2; 1], _: &mut f64x2, state: f64x2, _| {
        [state * swing + offset - theta - kappa * (theta * theta + one).sqrt()]
    };
    Ok(formulas.built_in(Field { ahead: nothing_ahead, field }, &[]))
}
