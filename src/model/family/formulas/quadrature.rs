//! Means over the standard normals z of a formula, as weighted sums over nodes.
//!
//! One z is summed inside another. Where the formulas are polynomials in it, Gauss and Hermite's rule is exact. Where
//! they are smooth, evenly spaced nodes serve. Where they have kinks or jumps, the line is cut at each, with a rule for
//! each piece. The cuts move with θ and carry their derivatives, which is how a step in z gives a mean with a slope.

use crate::formula::dependence::Switch;
use crate::formula::{operation::Operand, tape::Tape};
use crate::math::gauss::{self, Node};
use crate::math::inexact::Inexact;
use crate::math::jet::Jet;
use crate::math::{evenly, statistics::normal_density};

pub const MOST_NORMALS: usize = 3;

/// Polynomials of a higher degree are treated like any smooth function.
const HIGHEST_DEGREE: u32 = 40;

/// With one, two or three normals in which the formulas are no polynomials: the evenly spaced nodes, how far they reach,
/// and the nodes for a piece.
const EVEN_NODES: [usize; MOST_NORMALS] = [160, 44, 16];
const EVEN_REACH: [f64; MOST_NORMALS] = [12.0, 8.5, 6.5];
const PIECE_NODES: [usize; MOST_NORMALS] = [24, 12, 8];

/// The ends of the line, and two cuts that keep the pieces short. No round number is likely to fall on one.
const FIXED_CUTS: [f64; 4] = [-9.31, -2.93, 2.93, 9.31];

/// Switches are sought between this many points.
const SEARCH_POINTS: usize = 64;

/// Beyond this many cuts, as in a floor of a large multiple of z, the rest are left to the nodes.
const MOST_CUTS: usize = 64;

/// A switch whose argument is further than this from its crossing, in z, has been carried across by a jump inside it.
const CROSSING: f64 = 1e-9;

/// Nominal nanoseconds to run the tape on jets: once, and for each operation.
const RUN_TIME: f64 = 150.0;
const OPERATION_TIME: f64 = 50.0;

#[derive(Clone, Copy, PartialEq)]
pub enum Fineness {
    Usual,
    /// With a quarter fewer nodes, to see how much they matter.
    Coarse,
}

/// What decides the rule for one z.
#[derive(PartialEq)]
pub struct Shape {
    /// The input that holds it.
    register: usize,
    degree: u32,
    /// Those whose argument depends on it, and on no z that is summed inside it.
    switches: Vec<Switch>,
}

/// The shapes of some results in each z that they depend on, the outermost first. `degrees` is by z, then by register.
pub fn shapes(tape: &Tape, first_normal: usize, degrees: &[Vec<u32>], results: &[Operand]) -> Vec<Shape> {
    let switches = tape.switches(results);
    let innermost = |switch: &Switch| {
        degrees.iter().rposition(|degrees| degrees[switch.first.register].max(degrees[switch.second.register]) > 0)
    };
    let shape = |(normal, degrees): (usize, &Vec<u32>)| Shape {
        register: first_normal + normal,
        degree: results.iter().map(|result| degrees[result.register]).max().unwrap_or(0),
        switches: switches.iter().copied().filter(|switch| innermost(switch) == Some(normal)).collect(),
    };
    degrees.iter().enumerate().map(shape).filter(|shape| shape.degree > 0).collect()
}

/// The rule for one z. With switches, its nodes are those for a piece.
struct Level {
    register: usize,
    nodes: Vec<Node>,
    switches: Vec<Switch>,
}

pub struct Quadrature(Vec<Level>);

/// Is given a node's weight, and the tape's inputs there.
type Visit<'a> = &'a mut dyn FnMut(Jet, &[Jet]);

fn number(value: f64) -> Jet {
    Jet::constant(Inexact::rounded(value))
}

fn difference(a: Jet, b: Jet) -> Jet {
    a + b.scaled(Inexact::exact(-1.0))
}

impl Quadrature {
    /// For products of up to `power` results that have these shapes.
    pub fn new(shapes: &[Shape], power: u32, fineness: Fineness) -> Self {
        let degree = |shape: &Shape| Some(shape.degree.saturating_mul(power)).filter(|&whole| whole <= HIGHEST_DEGREE);
        let crowding = shapes.iter().filter(|shape| degree(shape).is_none()).count().saturating_sub(1);
        let thinned = |count: usize| if fineness == Fineness::Coarse { count / 8 * 6 } else { count };
        let level = |shape: &Shape| {
            let nodes = match degree(shape) {
                Some(degree) => gauss::hermite(degree as usize / 2 + 1),
                None if shape.switches.is_empty() => {
                    // The coarse rule reaches less far too, so that heavy tails show. Its odd count puts a node by 0,
                    // where symmetry would hide a spike from both rules.
                    let count = thinned(EVEN_NODES[crowding]) + usize::from(fineness == Fineness::Coarse);
                    even_nodes(count, EVEN_REACH[crowding] * (count as f64 / EVEN_NODES[crowding] as f64).sqrt())
                }
                None => gauss::legendre(thinned(PIECE_NODES[crowding])),
            };
            Level { register: shape.register, nodes, switches: shape.switches.clone() }
        };
        Self(shapes.iter().map(level).collect())
    }

    /// Nominal nanoseconds to run the tape at every node, if each switch makes one cut.
    pub fn time(&self, tape: &Tape) -> f64 {
        let runs = self.0.iter().rev().fold(1.0, |inner, level| {
            let cuts = level.switches.len();
            let pieces = if cuts == 0 { 1 } else { FIXED_CUTS.len() - 1 + cuts };
            (level.nodes.len() * pieces) as f64 * inner + (cuts * SEARCH_POINTS) as f64
        });
        runs * (RUN_TIME + OPERATION_TIME * tape.end() as f64)
    }

    /// `inputs` has θ and x, and room for the normals.
    pub fn each_node(&self, tape: &Tape, inputs: &mut [Jet], visit: Visit) {
        descend(&self.0, tape, inputs, Jet::constant(Inexact::ONE), visit);
    }
}

fn even_nodes(count: usize, reach: f64) -> Vec<Node> {
    /// At 0 itself, 1/z and even sin(z)/z are undefined.
    const NEAR_ZERO: f64 = 1e-11;
    let density = |z: f64| normal_density(z, 0.0, 1.0);
    let total: f64 = evenly(-reach, reach, count).map(density).sum();
    evenly(-reach, reach, count)
        .map(|z| [if z.abs() < NEAR_ZERO { NEAR_ZERO } else { z }, density(z) / total])
        .collect()
}

fn descend(levels: &[Level], tape: &Tape, inputs: &mut [Jet], outer_weight: Jet, visit: Visit) {
    let Some((level, inner)) = levels.split_first() else { return visit(outer_weight, inputs) };
    for [z, weight] in level.placed(tape, inputs) {
        inputs[level.register] = z;
        descend(inner, tape, inputs, outer_weight * weight, visit);
    }
}

impl Level {
    /// Its nodes and their weights, given θ, x and the outer normals.
    fn placed(&self, tape: &Tape, inputs: &[Jet]) -> Vec<[Jet; 2]> {
        if self.switches.is_empty() {
            return self.nodes.iter().map(|node| node.map(number)).collect();
        }
        let mut placed = Vec::new();
        for piece in self.cuts(tape, inputs).windows(2) {
            let length = difference(piece[1], piece[0]);
            for &[node, weight] in &self.nodes {
                let z = piece[0] + length * number((1.0 + node) / 2.0);
                placed.push([z, density(z) * length * number(weight)]);
            }
        }
        placed
    }

    /// In the order that they have just along the line.
    fn cuts(&self, tape: &Tape, inputs: &[Jet]) -> Vec<Jet> {
        let mut cuts = FIXED_CUTS.map(number).to_vec();
        let [first, .., last] = FIXED_CUTS;
        let mut points: Vec<f64> = evenly(first, last, SEARCH_POINTS).collect();
        for switch in &self.switches {
            let search = Search { tape, inputs, register: self.register, switch };
            for (z, level) in search.crossings(&points, MOST_CUTS.saturating_sub(cuts.len())) {
                let Some(cut) = search.moving(z, level) else { continue };
                cuts.insert(cuts.partition_point(|&known| difference(known, cut).sign_ahead() < 0.0), cut);
                // A later switch may turn on and off again just around this one.
                points.insert(points.partition_point(|&known| known < z), z);
            }
        }
        cuts
    }
}

/// The standard normal's.
fn density(z: Jet) -> Jet {
    let at = z.value;
    let height = normal_density(at.value, 0.0, 1.0);
    let height = at.mapped(height, at.value * height);
    z.through([height, -at * height, (at * at - Inexact::ONE) * height])
}

/// Where one switch changes its formula, as one z varies.
struct Search<'a> {
    tape: &'a Tape,
    inputs: &'a [Jet],
    register: usize,
    switch: &'a Switch,
}

impl Search<'_> {
    fn level_at(&self, z: f64) -> f64 {
        let mut inputs: Vec<f64> = self.inputs.iter().map(|jet| jet.value.value).collect();
        inputs[self.register] = z;
        let value = self.tape.evaluate(&inputs, self.switch.index);
        self.switch.level(value(self.switch.first) - value(self.switch.second))
    }

    /// Up to `most` places where the level changes between the points, each with the value that is crossed.
    fn crossings(&self, points: &[f64], most: usize) -> Vec<(f64, f64)> {
        let mut crossings = Vec::new();
        let mut reached = points[0];
        let mut level = self.level_at(reached);
        for &point in points {
            let wanted = self.level_at(point);
            while (level - wanted).abs() > 0.0 && crossings.len() < most {
                reached = gauss::boundary([reached, point], &|z| self.level_at(z) == level);
                let next = self.level_at(reached);
                crossings.push((reached, level.max(next)));
                level = next;
            }
            (reached, level) = (point, wanted);
        }
        crossings
    }

    fn argument(&self, inputs: &[Jet], z: Jet) -> Jet {
        let inputs = inputs.iter().enumerate().map(|(register, &jet)| if register == self.register { z } else { jet });
        let jets = self.tape.differentiate(inputs, self.switch.index, &|_| 0.0);
        difference(jets.of(self.switch.first), jets.of(self.switch.second))
    }

    /// The crossing at `z`, with its derivatives. Each step of Newton's method gets one more of them right.
    fn moving(&self, z: f64, crossed: f64) -> Option<Jet> {
        let still: Vec<Jet> = self.inputs.iter().map(|jet| Jet::constant(jet.value)).collect();
        let slope = self.argument(&still, Jet::straight(Inexact::rounded(z), Inexact::ONE)).slope.value;
        let step =
            |cut: Jet| difference(cut, difference(self.argument(self.inputs, cut), number(crossed)) / number(slope));
        Some(step(step(number(z)))).filter(|cut| (cut.value.value - z).abs() < CROSSING)
    }
}
