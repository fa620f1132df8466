//! Finds θ*: the root of the mean field that the mean flow leads to.

use super::flow::Course;
use crate::math::eigenvalues::eigenvalues;
use crate::math::inexact::{self, Inexact, Vector};
use crate::math::mixing::Mixing;
use crate::math::solver::{Solver, from_columns};
use crate::model::Model;
use std::cell::Cell;

/// The path matters only as far as it decides which root is reached.
const TOLERANCE: f64 = 0.05;

/// Jumps are first spread over wide ramps, and the root is followed as they narrow.
const BLURS: [f64; 7] = [1e-3, 1e-5, 1e-7, 1e-9, 1e-11, 1e-13, 1e-15];

/// The nominal nanoseconds for the whole search, and bounds on its steps and on those of one flow.
const TIME: f64 = 1e9;
const SEARCH_STEPS: [usize; 2] = [100, 30_000];
const FLOW_STEPS: usize = 4000;
const NEWTON_STEPS: usize = 50;

/// A flow that has gone this far is not coming back.
const FAR: f64 = 1e60;

/// The pushes that test whether a root attracts, as shares of each coordinate's scale. The flat ground around a
/// multiple root takes the larger ones to leave.
const PUSHES: [f64; 4] = [1e-9, 1e-6, 1e-4, 1e-2];

/// θ*, with a bound on the error of each coordinate. `None` if no isolated root was found.
pub fn find(model: &dyn Model, mixing: &Mixing) -> Option<Vector> {
    if let Some(root) = model.known_root() {
        return Some(inexact::rounded(&root));
    }
    let course = Course { model, mixing, blur: 0.0, tolerance: TOLERANCE };
    if model.form().is_linear() {
        let origin = vec![0.0; model.dim()];
        let field = course.field_at(&origin);
        return Some(newton_step(course, &origin, &Solver::new(field.slope())?));
    }
    let steps = course.steps_in(TIME).clamp(SEARCH_STEPS[0], SEARCH_STEPS[1]);
    let search = Search { course, hint: model.root_hint(), steps_left: steps.into() };
    // A root that repels is still worth naming: it is what a wrong sign gives.
    search.attracting_root().or_else(|| search.newton())
}

struct Search<'a> {
    course: Course<'a>,
    hint: Vec<f64>,
    steps_left: Cell<usize>,
}

/// A point at which the flow has come to rest.
struct Rest {
    theta: Vector,
    /// The blur of the last stage.
    blur: f64,
    kind: RestKind,
}

#[derive(Clone, Copy, PartialEq)]
enum RestKind {
    /// The slope says that it attracts.
    Stable,
    /// The slope says nothing, as at a multiple root; or it says that the root repels.
    Smooth,
    /// At a kink, or in a jump.
    Sharp,
}

impl Search<'_> {
    fn attracting_root(&self) -> Option<Vector> {
        let mut rest = self.come_to_rest(self.hint.clone(), &BLURS)?;
        // From a root that repels, the slightest noise sends the flow on.
        for _ in 0..3 {
            if rest.kind == RestKind::Stable {
                return Some(rest.theta);
            }
            match self.push(&rest) {
                Pushed::Returns => return Some(rest.theta),
                Pushed::Leaves(next) => rest = next,
                Pushed::Strays => return None,
            }
        }
        None
    }

    /// Follows the flow through each blur in turn, or just once if nothing jumps.
    fn come_to_rest(&self, mut theta: Vec<f64>, blurs: &[f64]) -> Option<Rest> {
        let blurs = if self.course.model.has_jumps() { blurs } else { &[0.0] };
        let mut rest = None;
        for &blur in blurs {
            let course = Course { blur, ..self.course };
            let reached = self.follow(course, &theta)?;
            // Off every ramp, the root is that of the field as it was written.
            let exact = polish(self.course, &reached);
            if is_root(self.course, &inexact::rounded(&reached)) && self.kind_at(&exact) == RestKind::Stable {
                return Some(Rest { theta: exact, blur, kind: RestKind::Stable });
            }
            let mut polished = polish(course, &reached);
            // A root in a jump is known no better than narrowing the ramps moves it.
            for (coordinate, before) in polished.iter_mut().zip(&theta).filter(|_| rest.is_some()) {
                coordinate.error += (coordinate.value - before).abs();
            }
            let kind = self.kind_at(&polished);
            theta = reached;
            rest = Some(Rest { theta: polished, blur, kind });
        }
        rest.map(|rest: Rest| Rest { theta: without_rounding(&rest.theta), ..rest })
    }

    fn follow(&self, course: Course, start: &[f64]) -> Option<Vec<f64>> {
        let mut flow = course.start(start.to_vec());
        let mut furthest = vec![0.0f64; start.len()];
        for _ in 0..FLOW_STEPS {
            if flow.is_at_rest() {
                return Some(flow.theta().to_vec());
            }
            // A root at zero has no rounding of its own for the flow to come to rest in.
            furthest.iter_mut().zip(flow.theta()).for_each(|(furthest, value)| *furthest = furthest.max(value.abs()));
            let snap =
                |(&value, furthest): (&f64, &f64)| if value.abs() < f64::EPSILON * furthest { 0.0 } else { value };
            let snapped: Vec<f64> = flow.theta().iter().zip(&furthest).map(snap).collect();
            if snapped != flow.theta() && inexact::all_zero(&course.field_at(&snapped).value()) {
                return Some(snapped);
            }
            self.steps_left.set(self.steps_left.get().checked_sub(1)?);
            if flow.time > FAR || furthest.iter().any(|&distance| distance > FAR) {
                break;
            }
            flow.advance(f64::INFINITY);
        }
        None
    }

    fn kind_at(&self, theta: &Vector) -> RestKind {
        let mut field = self.course.field_at(&inexact::values(theta));
        field.here.point = theta.clone();
        if !field.is_smooth() {
            return RestKind::Sharp;
        }
        let slope = field.slope();
        let modes = eigenvalues(&from_columns(&slope, Inexact::cleaned), false);
        let attracts = modes.is_some_and(|modes| modes[0].re < 0.0) && Solver::new(slope).is_some();
        if attracts { RestKind::Stable } else { RestKind::Smooth }
    }

    /// Pushes θ off a point of rest, both ways, and sees where the flow takes it.
    fn push(&self, rest: &Rest) -> Pushed {
        let centre = inexact::values(&rest.theta);
        let scale = |i: usize| Some(centre[i].abs().max(self.hint[i].abs())).filter(|&size| size > 0.0).unwrap_or(1.0);
        let shares = if rest.kind == RestKind::Sharp { &PUSHES[..1] } else { &PUSHES[..] };
        for share in shares {
            // Unequal pushes do not lie along a line of symmetry.
            let size = |i: usize| (share * scale(i)).max(100.0 * rest.theta[i].error) / (1.0 + 0.37 * i as f64);
            let mut returned = 0;
            for side in [1.0, -1.0] {
                let start = (0..centre.len()).map(|i| centre[i] + side * size(i)).collect();
                let Some(end) = self.come_to_rest(start, &[rest.blur]) else { continue };
                let distances = (0..centre.len()).map(|i| (end.theta[i].value - centre[i]).abs() / size(i));
                match distances.fold(0.0, f64::max) {
                    ..0.05 => returned += 1,
                    20.0.. => return Pushed::Leaves(end),
                    _ => {}
                }
            }
            if returned == 2 {
                return Pushed::Returns;
            }
        }
        Pushed::Strays
    }

    /// A simple root by Newton's method from the hint.
    fn newton(&self) -> Option<Vector> {
        let mut theta = self.hint.clone();
        for _ in 0..NEWTON_STEPS {
            let field = self.course.field_at(&theta);
            let root = newton_step(self.course, &theta, &Solver::new(field.slope())?);
            if inexact::all_zero(&field.value()) {
                return (self.kind_at(&root) != RestKind::Sharp).then_some(root);
            }
            theta = inexact::values(&root);
        }
        None
    }
}

enum Pushed {
    Returns,
    Leaves(Rest),
    /// It stays where it was pushed, as on a line of roots, or finds no rest.
    Strays,
}

fn is_root(course: Course, theta: &[Inexact]) -> bool {
    inexact::all_zero(&course.field_at(&inexact::values(theta)).value())
}

/// A step of Newton's method. Near a root it also says how well that is known.
fn newton_step(course: Course, theta: &[f64], slope: &Solver) -> Vector {
    let next = inexact::difference(&inexact::rounded(theta), &slope.solve(&course.field_at(theta).value()));
    let cleaned = without_rounding(&next);
    if cleaned != next && is_root(course, &cleaned) { cleaned } else { next }
}

/// Gives a root its last digits, if it is simple.
fn polish(course: Course, theta: &[f64]) -> Vector {
    let Some(slope) = Solver::new(course.field_at(theta).slope()) else { return inexact::rounded(theta) };
    let next = newton_step(course, theta, &slope);
    if is_root(course, &next) {
        next
    } else {
        next.iter().zip(theta).map(|(next, &value)| Inexact { value, ..*next }).collect()
    }
}

/// Sets to zero the coordinates that cannot be told from it.
fn without_rounding(theta: &[Inexact]) -> Vector {
    theta.iter().map(|&coordinate| Inexact { value: coordinate.cleaned(), ..coordinate }).collect()
}
