//! Stochastic gradient descent (3) on a loss whose curvature changes near its minimum.

use crate::input::param::{Kind, Param, Range, Values};
use crate::input::{Checked, array::Array};
use crate::math::vector::held;
use crate::model::family::batch::{Tiled, Vectorised};
use crate::model::family::formulas::Formulas;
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
    let kernel = Kernel([kappa - sigma, 2.0 * sigma, kappa, 1.0].map(held));
    Ok(formulas.built_in(Tiled(kernel), &[]))
}

#[derive(Clone, Copy)]
struct Kernel([f64x2; 4]);

impl Vectorised<1> for Kernel {
    #[inline(always)]
    fn slow_part(&self, [theta]: [f64x2; 1], _class: f64x2) -> f64x2 {
        let [.., one] = self.0;
        (theta * theta + one).sqrt()
    }

    #[inline(always)]
    fn field(&self, [theta]: [f64x2; 1], root: f64x2, state: f64x2, _class: &mut f64x2) -> [f64x2; 1] {
        let [offset, swing, kappa, _] = self.0;
        [state * swing + offset - (theta + kappa * root)]
    }
}
