//! A quadratic bowl under additive noise: f = −H(θ − θ*) + σH^½ξ, with a diagonal H.

use super::batch::{Batched, DrawnLinear, Fused, Tile, TileField};
use crate::input::param::{Kind, Param, Range, Slider, Values};
use crate::math::inexact::Inexact;
use crate::math::jet::{Jet, Line};
use crate::math::vector::{Lanes, PAIRS, both, in_fours};
use crate::math::{Matrix, chain::Chain};
use crate::model::{Draws, Form, Model, OnlyWith, Spread};
use crate::noise::continuous::{FREEDOM, LAW, STUDENT};
use crate::noise::{Continuous, Drawn};
use crate::unrolled;
use wide::f64x2;

pub const SIGMA: Param = Param {
    key: "sigma",
    symbol: "σ",
    label: "Noise size",
    help: "The standard deviation of the noise. At 0 there is none.",
    kind: Kind::Number(Range::real(0.0, 1e12, Slider::Log(-2.0, 1.0))),
    default: "1",
};

pub const ONLY_WITH: &[OnlyWith] = &[OnlyWith { setting: &FREEDOM, menu: &LAW, choice: STUDENT }];

pub struct Bowl {
    /// The diagonals of H and of σH^½.
    curvatures: Vec<f64>,
    deviations: Vec<f64>,
    /// Every coordinate of θ*, and of the usual start.
    bottom: f64,
    start: f64,
    noise: Continuous,
}

impl Bowl {
    pub fn new(curvatures: Vec<f64>, bottom: f64, start: f64, values: &Values) -> Self {
        let deviations = curvatures.iter().map(|curvature| values.number(&SIGMA) * curvature.sqrt()).collect();
        Self { noise: Continuous::new(curvatures.len(), values), curvatures, deviations, bottom, start }
    }

    fn diagonal(&self, entry: impl Fn(usize) -> f64) -> Matrix {
        Matrix::from_fn(self.dim(), self.dim(), |i, j| if i == j { entry(i) } else { 0.0 })
    }
}

impl Model for Bowl {
    fn dim(&self) -> usize {
        self.curvatures.len()
    }

    fn chain(&self, _theta: &[f64]) -> Chain {
        Chain::independent(&[1.0])
    }

    fn field(&self, theta: &[f64], _state: usize) -> Vec<f64> {
        self.curvatures.iter().zip(theta).map(|(curvature, theta)| curvature * (self.bottom - theta)).collect()
    }

    fn field_along(&self, line: &Line, _state: usize) -> Vec<Jet> {
        let root = Jet::constant(Inexact::exact(-self.bottom));
        line.coordinates().zip(&self.curvatures).map(|(theta, h)| (theta + root).scaled(Inexact::rounded(-h))).collect()
    }

    fn sampled_field(&self, theta: &[f64], state: usize, draws: &[f64], _trace: &mut [f64]) -> Vec<f64> {
        let kicks = self.deviations.iter().zip(draws).map(|(deviation, draw)| deviation * draw);
        self.field(theta, state).into_iter().zip(kicks).map(|(mean, kick)| mean + kick).collect()
    }

    fn draws(&self) -> Option<&dyn Draws> {
        Some(self)
    }

    fn form(&self) -> Form<'_> {
        Form::Drawn(self)
    }

    fn independent_coordinates(&self) -> Vec<Box<dyn Model>> {
        let coordinate = |(&curvature, &deviation)| -> Box<dyn Model> {
            let noise = Continuous { count: 1, ..self.noise };
            Box::new(Self { curvatures: vec![curvature], deviations: vec![deviation], noise, ..*self })
        };
        self.curvatures.iter().zip(&self.deviations).filter(|_| self.dim() > 1).map(coordinate).collect()
    }

    fn known_root(&self) -> Option<Vec<f64>> {
        Some(vec![self.bottom; self.dim()])
    }

    fn start(&self) -> Option<Vec<f64>> {
        Some(vec![self.start; self.dim()])
    }
}

impl Draws for Bowl {
    fn law(&self) -> Drawn {
        Drawn::Continuous(self.noise)
    }

    fn spread(&self, _theta: &[f64], _state: usize) -> Spread {
        let covariance = self.diagonal(|i| self.deviations[i].powi(2));
        let fourth_powers: f64 = self.deviations.iter().map(|deviation| deviation.powi(4)).sum();
        let excess = if fourth_powers > 0.0 { (self.noise.law.fourth_moment() - 1.0) * fourth_powers } else { 0.0 };
        Spread { fourth_moment: covariance.trace().powi(2) + excess, covariance }
    }
}

impl DrawnLinear for Bowl {
    fn mean_slope(&self) -> Matrix {
        self.diagonal(|i| -self.curvatures[i])
    }

    fn tile_zero(&self) -> Vec<f64> {
        vec![self.bottom; self.dim()]
    }
}

impl Batched for Bowl {
    fn tile_field(&self) -> Box<dyn TileField + '_> {
        Box::new(self)
    }

    fn fused(&self) -> Option<&dyn Fused> {
        Some(self)
    }

    fn step_time(&self) -> f64 {
        0.3 * self.dim() as f64
    }
}

impl TileField for &Bowl {
    fn evaluate(&mut self, tile: &mut Tile, noise: &[Lanes]) {
        let width = tile.width();
        for (i, (field, draws)) in tile.field.iter_mut().zip(&noise[1..]).enumerate() {
            let curvature = both(self.curvatures[i]);
            let deviation = both(self.deviations[i]);
            in_fours(
                &mut field[..width],
                [&tile.theta[i], draws, draws],
                #[inline(always)]
                |_, [error, draw, _]| deviation * draw - curvature * error,
            );
        }
        for (slope, curvature) in tile.slope.iter_mut().step_by(self.dim() + 1).zip(&self.curvatures) {
            slope[..width].fill(both(-curvature));
        }
    }
}

/// What something adds to the error at the end of a segment, and to the segment's weighted sum, for each unit of itself.
#[derive(Clone, Copy)]
struct Effect {
    on_error: f64,
    on_sum: f64,
}

impl Effect {
    fn times(self, factor: f64) -> Self {
        Self { on_error: factor * self.on_error, on_sum: factor * self.on_sum }
    }
}

/// So many vectors of runs fit in registers, together with their sums.
const HELD: usize = 4;

impl Fused for Bowl {
    /// All runs share the factors of a step. So the effect of each draw is worked out once, backwards from the end, and
    /// then no step of a run need wait for the one before.
    fn take_plain_steps(&self, tile: &mut Tile, sum: &mut [Lanes], alphas: &[f64], fades: &[f64], noise: &[Lanes]) {
        let groups = tile.width().div_ceil(HELD);
        let mut draws = Vec::with_capacity(alphas.len());
        for (i, (errors, sums)) in tile.theta.iter_mut().zip(sum).enumerate() {
            draws.clear();
            let mut of_error = Effect { on_error: 1.0, on_sum: 0.0 };
            let mut weight = 1.0;
            for (place, alpha) in alphas.iter().enumerate().rev() {
                of_error.on_sum += weight;
                draws.push((of_error.times(alpha * self.deviations[i]), &noise[place * (1 + self.dim()) + 1 + i]));
                of_error = of_error.times(1.0 - alpha * self.curvatures[i]);
                weight *= fades.get(place).unwrap_or(&1.0);
            }
            let held = errors.as_chunks_mut().0.iter_mut().zip(sums.as_chunks_mut().0);
            for (group, (errors, sums)) in held.enumerate().take(groups) {
                add_effects(errors, sums, of_error, &draws, group);
            }
        }
    }
}

/// Never inlined, so that a browser gives its loop all the registers.
#[inline(never)]
fn add_effects(
    errors: &mut [f64x2; HELD],
    sums: &mut [f64x2; HELD],
    of_error: Effect,
    draws: &[(Effect, &Lanes)],
    group: usize,
) {
    let first = group % (PAIRS / HELD) * HELD;
    let (mut error, mut sum) = (*errors, *sums);
    unrolled!(k < HELD => {
        sum[k] = both(of_error.on_sum) * error[k];
        error[k] *= both(of_error.on_error);
    });
    for &(Effect { on_error, on_sum }, draws) in draws {
        unrolled!(k < HELD => {
            error[k] += both(on_error) * draws[first + k];
            sum[k] += both(on_sum) * draws[first + k];
        });
    }
    (*errors, *sums) = (error, sum);
}
