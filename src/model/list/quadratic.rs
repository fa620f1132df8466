//! The noisy quadratic: gradient descent on a bowl, with noise that is shaped like the bowl.

use crate::input::Checked;
use crate::input::param::{Kind, Param, Range, Slider, Values};
use crate::math::evenly;
use crate::model::family::bowl::{Bowl, ONLY_WITH, SIGMA};
use crate::model::{MOST_DIMENSIONS, Model, Spec};
use crate::noise::continuous::{CORRELATION, FREEDOM, LAW};

const BOTTOM: f64 = 0.0;
const START: f64 = 1.0;

const DIM: Param = Param {
    key: "dim",
    symbol: "d",
    label: "Dimension",
    help: "How many coordinates θ has.",
    kind: Kind::Number(Range::whole(1.0, MOST_DIMENSIONS as f64, Slider::Linear(1.0))),
    default: "2",
};

const CONDITION: Param = Param {
    key: "condition",
    symbol: "κ",
    label: "Condition number",
    help: "How many times steeper the bowl is in its first coordinate than in its last.",
    kind: Kind::Number(Range::real(1.0, 1e12, Slider::Log(0.0, 4.0))),
    default: "10",
};

pub static SPEC: Spec = Spec {
    id: "quadratic",
    title: "SGD: noisy quadratic",
    equation: || "f = −Hθ + σH^{1/2}ξ".into(),
    about: "A bowl whose curvatures fall from 1 to $1/κ$. The steep direction limits the step, and the flat one remembers the start.",
    params: &[DIM, CONDITION, SIGMA, LAW, FREEDOM, CORRELATION],
    only_with: ONLY_WITH,
    defaults: &[("horizon", "100000"), ("spread", "0"), ("rho", "0.5")],
    build,
};

fn build(values: &Values) -> Checked<Box<dyn Model>> {
    let condition = values.number(&CONDITION);
    let curvatures = evenly(0.0, 1.0, values.number(&DIM) as usize).map(|share| condition.powf(-share)).collect();
    Ok(Box::new(Bowl::new(curvatures, BOTTOM, START, values)))
}
