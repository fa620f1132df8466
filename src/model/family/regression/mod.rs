//! Stochastic gradient descent on the rows of a table: f = x(y − prediction), less ridge·θ off the intercept.

mod drift;
mod excess;
mod field;
mod fit;
mod moments;
mod table_fit;

pub use fit::Failure;
pub use table_fit::{Solution, TableFit, Terms};

use super::affine::Affine;
use super::batch::DrawnLinear;
use crate::math::inexact::{self, Inexact};
use crate::math::jet::{Jet, Line};
use crate::math::{Matrix, add_scaled, chain::Chain, dot};
use crate::model::{Draws, Form, Model, Spread};
use crate::noise::{Drawn, RowSampling, SlopeScatter};
use moments::RowMoments;
use std::cell::OnceCell;
use std::rc::Rc;
use wide::f64x2;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Loss {
    Squared,
    Logistic,
}

impl Loss {
    /// The prediction from a row's score xᵀθ, and its first two derivatives.
    pub fn prediction(self, score: f64) -> [f64; 3] {
        if self == Self::Squared {
            return [score, 1.0, 0.0];
        }
        let chance = 1.0 / (1.0 + (-score).exp());
        let slope = chance * (1.0 - chance);
        [chance, slope, slope * (1.0 - 2.0 * chance)]
    }
}

pub struct Design {
    pub dim: usize,
    /// Row after row, each starting with the intercept's 1.
    pub features: Vec<f64>,
    pub targets: Vec<f64>,
    pub loss: Loss,
    pub ridge: f64,
}

impl Design {
    pub fn row(&self, index: usize) -> &[f64] {
        &self.features[index * self.dim..][..self.dim]
    }

    /// Each row's features and target.
    pub fn rows(&self) -> impl Iterator<Item = (&[f64], f64)> + Clone {
        self.features.chunks_exact(self.dim).zip(self.targets.iter().copied())
    }

    /// The ridge on a coordinate.
    pub fn ridge_on(&self, coordinate: usize) -> f64 {
        if coordinate == 0 { 0.0 } else { self.ridge }
    }
}

pub struct Regression {
    pub design: Rc<Design>,
    pub sampling: RowSampling,
    pub fit: Rc<TableFit>,
    /// Each of these takes a pass over the table, so it waits until it is needed.
    fitted: OnceCell<Vec<Fitted>>,
    squared_mean: OnceCell<Affine>,
    padded: OnceCell<(Vec<f64x2>, Vec<f64x2>)>,
}

/// One row at θ*. Its part of the field is x·residual, and the slope of that is −weight·xxᵀ.
#[derive(Clone, Copy)]
struct Fitted {
    residual: f64,
    weight: f64,
}

impl Regression {
    pub fn of_table(fit: Rc<TableFit>, sampling: RowSampling) -> Self {
        let (fitted, squared_mean, padded) = Default::default();
        Self { design: fit.design.clone(), sampling, fit, fitted, squared_mean, padded }
    }

    fn root(&self) -> &[f64] {
        &self.fit.solution.root
    }

    /// Each row's features in `width` vectors, which must be as many at every call. And for each row its target, after
    /// what its score is taken from at θ*: the residual under squared loss, and otherwise the negated score there.
    pub fn padded(&self, width: usize) -> (&[f64x2], &[f64x2]) {
        let (features, offsets) = self.padded.get_or_init(|| {
            let mut features: Vec<f64x2> = bytemuck::zeroed_vec(self.sampling.rows * width);
            let mut offsets = Vec::new();
            for ((padded, (x, y)), fitted) in features.chunks_mut(width).zip(self.design.rows()).zip(self.fitted()) {
                bytemuck::cast_slice_mut(padded)[..x.len()].copy_from_slice(x);
                let offset = if self.design.loss == Loss::Squared { fitted.residual } else { -dot(x, self.root()) };
                offsets.push([offset, y].into());
            }
            (features, offsets)
        });
        (features, offsets)
    }

    fn fitted(&self) -> &[Fitted] {
        /// A residual within this many roundings of its terms is what an exact fit leaves.
        const ROUNDINGS: f64 = 64.0;
        let fit = |(x, y): (&[f64], f64)| {
            let [prediction, weight, _] = self.design.loss.prediction(dot(x, self.root()));
            let size: f64 = x.iter().zip(self.root()).map(|(x, theta)| (x * theta).abs()).sum();
            let is_rounding = (y - prediction).abs() <= ROUNDINGS * f64::EPSILON * weight * size;
            Fitted { residual: if is_rounding { 0.0 } else { y - prediction }, weight }
        };
        self.fitted.get_or_init(|| self.design.rows().map(fit).collect())
    }

    /// The mean over the rows of xxᵀ times `weight`.
    fn mean_square(&self, weight: fn(Fitted) -> f64) -> Matrix {
        moments::mean_square(&self.design, &self.fitted().iter().copied().map(weight).collect::<Vec<_>>())
    }

    /// The mean over the rows of x·residual, which the ridge balances at θ*.
    fn mean_push(&self) -> Vec<f64> {
        self.root().iter().enumerate().map(|(i, theta)| self.design.ridge_on(i) * theta).collect()
    }

    /// The mean field under squared loss, which is linear.
    fn squared_mean(&self) -> &Affine {
        self.squared_mean.get_or_init(|| {
            let mut slope = -self.mean_square(|_| 1.0);
            (0..self.dim()).for_each(|i| slope[(i, i)] -= self.design.ridge_on(i));
            let offset = (&slope * crate::math::column(self.root())).data.into();
            Affine::new(self.chain(&[]), vec![slope], vec![offset])
        })
    }

    /// The mean field and its two derivatives along a direction, by a pass over the rows.
    fn mean_along(&self, theta: &[f64], direction: &[f64]) -> Vec<Jet> {
        let dim = self.dim();
        let mut sums = [(); 3].map(|()| vec![0.0; dim]);
        let mut term_squares = [0.0; 3];
        let mut feature_squares = vec![0.0; dim];
        for (x, y) in self.design.rows() {
            let [prediction, slope, curve] = self.design.loss.prediction(dot(x, theta));
            let speed = dot(x, direction);
            for (order, term) in [y - prediction, -slope * speed, -curve * speed * speed].into_iter().enumerate() {
                if term != 0.0 {
                    add_scaled(&mut sums[order], term, x);
                    term_squares[order] += term * term;
                }
            }
            feature_squares.iter_mut().zip(x).for_each(|(sum, x)| *sum += x * x);
        }
        let rows = self.sampling.rows as f64;
        // The terms' sizes add up to no more than this root, by Cauchy and Schwarz.
        let mean = |order: usize, i: usize| Inexact {
            value: sums[order][i] / rows,
            error: f64::EPSILON * (term_squares[order] * feature_squares[i]).sqrt() / rows,
        };
        let coordinate = |i: usize| {
            let shrunk = Jet::straight(Inexact::rounded(theta[i]), Inexact::exact(direction[i]));
            Jet { value: mean(0, i), slope: mean(1, i), curve: mean(2, i) }
                + shrunk.scaled(Inexact::exact(-self.design.ridge_on(i)))
        };
        (0..dim).map(coordinate).collect()
    }
}

impl Model for Regression {
    fn dim(&self) -> usize {
        self.design.dim
    }

    fn chain(&self, _theta: &[f64]) -> Chain {
        Chain::independent(&[1.0])
    }

    fn field(&self, theta: &[f64], state: usize) -> Vec<f64> {
        self.field_along(&Line::at(theta), state).iter().map(|jet| jet.value.value).collect()
    }

    fn field_along(&self, line: &Line, state: usize) -> Vec<Jet> {
        match self.design.loss {
            Loss::Squared => self.squared_mean().field_along(line, state),
            Loss::Logistic => self.mean_along(&inexact::values(&line.point), &inexact::values(&line.direction)),
        }
    }

    fn field_time(&self) -> f64 {
        let dim = self.dim() as f64;
        match self.design.loss {
            Loss::Squared => 300.0 + 10.0 * dim * dim,
            Loss::Logistic => self.sampling.rows as f64 * (40.0 + 2.0 * dim),
        }
    }

    fn sampled_field(&self, theta: &[f64], _state: usize, draws: &[f64], _trace: &mut [f64]) -> Vec<f64> {
        let mut field: Vec<f64> = theta.iter().enumerate().map(|(i, theta)| -self.design.ridge_on(i) * theta).collect();
        for &row in draws {
            let x = self.design.row(row as usize);
            let [prediction, ..] = self.design.loss.prediction(dot(x, theta));
            add_scaled(&mut field, (self.design.targets[row as usize] - prediction) / draws.len() as f64, x);
        }
        field
    }

    fn sampled_slope(&self, theta: &[f64], _state: usize, draws: &[f64], _trace: &[f64]) -> Matrix {
        let dim = self.dim();
        let mut slope = Matrix::from_fn(dim, dim, |i, j| if i == j { -self.design.ridge_on(i) } else { 0.0 });
        for &row in draws {
            let x = self.design.row(row as usize);
            let [_, weight, _] = self.design.loss.prediction(dot(x, theta));
            slope -= Matrix::from_fn(dim, dim, |i, j| weight * x[i] * x[j] / draws.len() as f64);
        }
        slope
    }

    fn draws(&self) -> Option<&dyn Draws> {
        Some(self)
    }

    fn form(&self) -> Form<'_> {
        match self.design.loss {
            Loss::Squared => Form::Drawn(self),
            Loss::Logistic => Form::Nonlinear(self),
        }
    }

    fn known_root(&self) -> Option<Vec<f64>> {
        Some(self.root().to_vec())
    }

    fn regression(&self) -> Option<&Regression> {
        Some(self)
    }

    fn notices(&self) -> &[String] {
        &self.fit.notices
    }

    fn start(&self) -> Option<Vec<f64>> {
        Some(vec![0.0; self.dim()])
    }
}

impl DrawnLinear for Regression {
    fn mean_slope(&self) -> Matrix {
        self.squared_mean().a[0].clone()
    }

    fn tile_zero(&self) -> Vec<f64> {
        vec![0.0; self.dim()]
    }
}

impl Draws for Regression {
    fn law(&self) -> Drawn {
        Drawn::Rows(self.sampling)
    }

    fn spread(&self, _theta: &[f64], _state: usize) -> Spread {
        moments::spread(self)
    }

    fn slope_scatter(&self, _theta: &[f64], _state: usize) -> Option<Rc<dyn SlopeScatter>> {
        Some(Rc::new(RowMoments::new(self)))
    }

    fn drift(&self) -> Option<Vec<f64>> {
        drift::of_passes(self)
    }
}
