//! A scalar model whose chain depends on θ, as in (5).

use super::{curved_sgd::KAPPA, paper::STAY};
use crate::input::param::{Kind, Param, Range, Values};
use crate::input::{Checked, array::Array};
use crate::math::random::DRAWS;
use crate::model::family::{
    batch::{Field, held, nothing_ahead},
    formulas::Formulas,
};
use crate::model::{Model, Spec};
use wide::f64x2;

pub static SPEC: Spec = Spec {
    id: "feedback",
    title: "Noise with feedback",
    equation: "f = −θ − κ(\\sqrt{1 + θ^2} − 1) + x(1 + cθ)",
    about: "The noise $x = ±1$ keeps its sign with probability $a + 0.2θ/\\sqrt{1 + θ^2}$, so the estimate steers its own noise.",
    params: &[
        Param { kind: Kind::Number(Range::linear(0.25, 0.75, 0.01)), ..STAY },
        Param { default: "0.5", ..KAPPA },
        Param {
            key: "c",
            symbol: "c",
            label: "Noise gain",
            help: "How strongly the noise multiplies θ.",
            kind: Kind::Number(Range::linear(-1.0, 1.0, 0.05)),
            default: "-0.5",
        },
    ],
    only_with: &[],
    defaults: &[("horizon", "100000"), ("spread", "1")],
    build,
};

fn build(values: &Values) -> Checked<Box<dyn Model>> {
    let [a, kappa, c] = ["a", "kappa", "c"].map(|key| values.number(key));
    let f = format!("-theta - {kappa}*(sqrt(1 + theta^2) - 1) + x*(1 + {c}*theta)");
    let stay = format!("{a} + 0.2*theta/sqrt(1 + theta^2)");
    let p = format!("{stay}, 1 - ({stay})\n1 - ({stay}), {stay}");
    let formulas = Formulas::new(&f, &p, Some(&Array::vector(vec![-1.0, 1.0])), None)?;
    let [a, kappa, c, one, per_draw, pull] = [a, kappa, c, 1.0, 1.0 / DRAWS, 0.2].map(held);
    let field = move |[theta]: [f64x2; 1], class: &mut f64x2, draw: f64x2, _| {
        let root = (theta * theta + one).sqrt();
        // The draw is compared with the chance of x = −1, multiplied through by the root to spare a division.
        let sign = one - *class - *class;
        let positive = (((draw * per_draw - *class) - sign * a) * root).simd_ge(sign * theta * pull);
        *class = positive & one;
        [(*class + *class - one) * (c * theta + one) - theta - kappa * (root - one)]
    };
    Ok(formulas.built_in(Field { ahead: nothing_ahead, field }, &[]))
}
