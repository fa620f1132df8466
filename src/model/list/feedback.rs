//! A scalar model whose chain depends on θ, as in (5).

use super::{curved_sgd::KAPPA, paper::STAY};
use crate::input::param::{Kind, Param, Range, Values};
use crate::input::{Checked, array::Array};

use crate::math::vector::held;
use crate::model::family::batch::{Tiled, Vectorised};
use crate::model::family::formulas::Formulas;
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
    let [below, above] = [a, 1.0 - a].map(held);
    let [kappa, c, pull, one] = [kappa, c, 0.2, 1.0].map(held);
    Ok(formulas.built_in(Tiled(Kernel { below, above, kappa, c, pull, one }), &[]))
}

#[derive(Clone, Copy)]
struct Kernel {
    /// The chance that x = −1 comes next at θ = 0, after x = −1 and after x = 1.
    below: f64x2,
    above: f64x2,
    kappa: f64x2,
    c: f64x2,
    pull: f64x2,
    one: f64x2,
}

impl Vectorised<1> for Kernel {
    #[inline(always)]
    fn slow_part(&self, [theta]: [f64x2; 1], _class: f64x2) -> f64x2 {
        (theta * theta + self.one).sqrt()
    }

    #[inline(always)]
    fn field(&self, [theta]: [f64x2; 1], root: f64x2, draw: f64x2, class: &mut f64x2) -> [f64x2; 1] {
        let Self { below, above, kappa, c, pull, one } = *self;
        // The draw is compared with the chance of x = −1, multiplied through by the root to spare a division.
        let (margin, tilt) = (draw - (below + (above - below) * *class), theta * (pull - (pull + pull) * *class));
        *class = (margin * root).simd_ge(tilt) & one;
        [(*class + *class - one) * (c * theta + one) + (kappa - theta - kappa * root)]
    }
}
