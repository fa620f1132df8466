//! Straight lines on log-log axes through the user's points, level outside them.

use super::{Curve, Shape};
use crate::input::number::{exact, short};
use crate::input::param::{Kind, Param, Values};
use crate::input::{Checked, InputError};
use crate::math::{insert_in_order, real::Real};
use crate::method::Recipe;
use std::rc::Rc;

const MOST_POINTS: usize = 500;

const POINTS: Param = Param {
    key: "points",
    symbol: "",
    label: "Points",
    help: "A row for each point: a step n, and the step size there. Up to 500, in any order.",
    kind: Kind::Matrix,
    default: "1 0.03\n1000 0.03\n100000 0.0001",
};

pub const KIND: Recipe<dyn Shape> = Recipe {
    id: "points",
    title: "Through points",
    equation: "",
    params: &[POINTS],
    shared: &[],
    build: |values, _| Ok(Rc::new(Points::read(values)?)),
};

struct Points {
    /// In increasing order, each with its size.
    steps: Vec<f64>,
    sizes: Vec<f64>,
}

impl Points {
    fn read(values: &Values) -> Checked<Self> {
        let fail = |cause: String| Err(InputError::new(POINTS.key, cause));
        let array = values.array(&POINTS)?;
        if !matches!(array.shape[..], [2] | [_, 2]) {
            return fail(format!("is {}; it takes rows of two numbers, n and the step size there", array.size()));
        }
        if array.data.len() > 2 * MOST_POINTS {
            return fail(format!("has {} points; the limit is {MOST_POINTS}", array.data.len() / 2));
        }
        let mut points: Vec<[f64; 2]> = Vec::new();
        for &point @ [n, size] in array.data.as_chunks::<2>().0 {
            let at = format!("at n = {}", exact(n));
            match points.iter().find(|known| known[0] == n) {
                _ if n < 1.0 => {
                    return fail(format!("has a point {at}, but steps count from 1; n comes first in a row"));
                }
                _ if size < 0.0 => return fail(format!("the step is negative {at}: {}", short(size))),
                _ if size == 0.0 => return fail(format!("the step is 0 {at}, which a line on log axes cannot reach")),
                Some(known) if known[1] != size => {
                    return fail(format!("has two sizes {at}; for a drop, give the second at the next step"));
                }
                Some(_) => {}
                None => insert_in_order(&mut points, point, |point| point[0]),
            }
        }
        let (steps, sizes) = points.into_iter().map(<(f64, f64)>::from).unzip();
        Ok(Self { steps, sizes })
    }
}

impl Curve for Points {
    fn size<T: Real>(&self, n: T) -> T {
        let Self { steps, sizes } = self;
        n.piecewise(steps, &|passed, n| {
            if passed == 0 || passed == steps.len() {
                return T::of(sizes[passed.saturating_sub(1)]);
            }
            let before = passed - 1;
            let slope = (sizes[passed] / sizes[before]).ln() / (steps[passed] / steps[before]).ln();
            (n / steps[before]).powf(slope) * sizes[before]
        })
    }
}
