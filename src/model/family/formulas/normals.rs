//! Formulas with `z` in them: the field's mean over the normals, and its scatter around that.

use super::Formulas;
use super::quadrature::{Fineness, MOST_NORMALS, Quadrature, Shape, shapes};
use crate::formula::{operation::Operand, tape::Tape};
use crate::math::inexact::{self, Inexact, Vector};
use crate::math::jet::{Jet, Line};
use crate::math::{Matrix, add_scaled, column, dot, product, square_root};
use crate::model::{Draws, Model, Spread};
use crate::noise::{Continuous, Drawn, SlopeScatter};
use std::rc::Rc;

pub struct Normals {
    /// The highest number of a z that is used.
    pub count: usize,
    /// Coordinates that depend on the normals in the same way are summed together, and the others need not be.
    groups: Vec<(Vec<usize>, Quadrature)>,
    /// For all coordinates at once, up to their fourth moments.
    whole: Quadrature,
    /// For each register, whether it depends on a normal.
    pub is_random: Vec<bool>,
}

impl Normals {
    /// `None` if the field has no z in it.
    pub fn new(tape: &Tape, first_normal: usize, field: &[Operand], fineness: Fineness) -> Option<Self> {
        let degrees: Vec<Vec<u32>> = (0..MOST_NORMALS).map(|normal| tape.degrees(first_normal + normal)).collect();
        let count = 1 + degrees.iter().rposition(|degrees| field.iter().any(|f| degrees[f.register] > 0))?;
        let mut groups: Vec<(Vec<usize>, Vec<Shape>)> = Vec::new();
        for (i, &f) in field.iter().enumerate() {
            let own = shapes(tape, first_normal, &degrees, &[f]);
            match groups.iter_mut().find(|(_, shapes)| *shapes == own) {
                Some((members, _)) => members.push(i),
                None => groups.push((vec![i], own)),
            }
        }
        Some(Self {
            count,
            groups: groups.into_iter().map(|(members, own)| (members, Quadrature::new(&own, 1, fineness))).collect(),
            whole: Quadrature::new(&shapes(tape, first_normal, &degrees, field), 4, fineness),
            is_random: (0..degrees[0].len()).map(|register| degrees.iter().any(|of| of[register] > 0)).collect(),
        })
    }

    /// Nominal nanoseconds for the mean of the field in one state.
    pub fn mean_time(&self, tape: &Tape) -> f64 {
        self.groups.iter().map(|(_, quadrature)| quadrature.time(tape)).sum()
    }

    /// The same for its moments.
    pub fn moments_time(&self, tape: &Tape) -> f64 {
        self.whole.time(tape)
    }
}

/// The field and, by columns, its slope: at one node, and less their means.
struct Kick {
    weight: f64,
    values: Vec<f64>,
}

impl Formulas {
    pub(super) fn mean_over(&self, normals: &Normals, line: &Line, state: usize) -> Vec<Jet> {
        let mut mean = vec![Jet::default(); self.dim()];
        for (members, quadrature) in &normals.groups {
            quadrature.each_node(&self.tape, &mut self.inputs(line, state), &mut |weight, inputs| {
                let jets = self.jets(inputs, line.blur, self.tape.end());
                members.iter().for_each(|&i| mean[i] = mean[i] + weight * jets.of(self.field[i]));
            });
        }
        mean
    }

    /// `axes` is how many columns of the slope to take.
    fn kicks(&self, theta: &[f64], state: usize, axes: usize) -> Vec<Kick> {
        let Some(normals) = &self.normals else { return Vec::new() };
        let mut nodes: Vec<(f64, Vector)> = Vec::new();
        normals.whole.each_node(&self.tape, &mut self.inputs(&Line::at(theta), state), &mut |weight, inputs| {
            let mut values = Vector::new();
            let mut add = |inputs: &[Jet], order: usize| {
                let jets = self.jets(inputs, 0.0, self.tape.end());
                values.extend(self.field.iter().map(|&f| jets.of(f).derivative(order)));
            };
            add(inputs, 0);
            for axis in 0..axes {
                let mut along = inputs.to_vec();
                along[axis].slope = Inexact::ONE;
                add(&along, 1);
            }
            nodes.push((weight.value.value, values));
        });
        // Measured from one node first, so that what does not depend on z leaves no rounding.
        let origin = nodes[nodes.len() / 2].1.clone();
        let from_origin = |(weight, values): (f64, Vector)| Kick {
            weight,
            values: inexact::cleaned(&inexact::difference(&values, &origin)),
        };
        let mut kicks: Vec<Kick> = nodes.into_iter().map(from_origin).collect();
        let mut mean = vec![0.0; origin.len()];
        kicks.iter().for_each(|kick| add_scaled(&mut mean, kick.weight, &kick.values));
        kicks.iter_mut().for_each(|kick| add_scaled(&mut kick.values, -1.0, &mean));
        kicks
    }
}

fn covariance(kicks: &[Kick]) -> Matrix {
    let size = kicks[0].values.len();
    let mut covariance = Matrix::zeros(size, size);
    for Kick { weight, values } in kicks {
        let columns = covariance.as_mut_slice().chunks_mut(size).zip(values);
        columns.filter(|(_, value)| **value != 0.0).for_each(|(out, value)| add_scaled(out, weight * value, values));
    }
    covariance
}

impl Draws for Formulas {
    fn law(&self) -> Drawn {
        Drawn::Continuous(Continuous::normal(self.normals.as_ref().map_or(0, |normals| normals.count)))
    }

    fn spread(&self, theta: &[f64], state: usize) -> Spread {
        let kicks = self.kicks(theta, state, 0);
        let fourth_moment = kicks.iter().map(|kick| kick.weight * dot(&kick.values, &kick.values).powi(2)).sum();
        Spread { covariance: covariance(&kicks), fourth_moment }
    }

    fn slope_scatter(&self, theta: &[f64], state: usize) -> Option<Rc<dyn SlopeScatter>> {
        let dim = self.dim();
        let kicks = self.kicks(theta, state, dim);
        if kicks.iter().all(|kick| kick.values[dim..].iter().all(|&slope| slope == 0.0)) {
            return None;
        }
        let covariance = covariance(&kicks);
        let term = |root: &Vec<f64>| (Matrix::from_column_slice(dim, dim, &root[dim..]), column(&root[..dim]));
        Some(Rc::new(Terms {
            sizes: Matrix::from_fn(dim, dim, |i, j| covariance[(dim * (j + 1) + i, dim * (j + 1) + i)].sqrt()),
            terms: square_root(&covariance).iter().map(term).collect(),
        }))
    }

    fn coarser(&self, near: &[f64]) -> Option<Box<dyn Model>> {
        Some(Box::new(self.with_coarse_quadrature(near).ok()?))
    }
}

/// δA and δg as a sum of uncorrelated terms, each with a factor of variance 1.
struct Terms {
    terms: Vec<(Matrix, Matrix)>,
    sizes: Matrix,
}

impl Terms {
    fn total(&self, of_term: &dyn Fn(&Matrix, &Matrix) -> Matrix) -> Matrix {
        self.terms.iter().fold(&self.sizes * 0.0, |total, (slope, noise)| total + of_term(slope, noise))
    }
}

impl SlopeScatter for Terms {
    fn of_square(&self, x: &Matrix) -> Matrix {
        self.total(&|slope, _| product(&product(slope, x), &slope.transpose()))
    }

    fn of_mean(&self, mean: &Matrix) -> Matrix {
        self.total(&|slope, noise| product(&product(slope, mean), &noise.transpose()))
    }

    fn sizes(&self) -> &Matrix {
        &self.sizes
    }

    fn work(&self) -> f64 {
        (2 * self.terms.len() * self.sizes.nrows().pow(3)) as f64
    }
}
