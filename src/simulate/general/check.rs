//! Whether a rule is defined on a problem.

use crate::input::Checked;
use crate::math::largest;
use crate::math::solver::Solver;
use crate::method::Rule;
use crate::method::rule::{self, Divisor};
use crate::model::Form;
use crate::problem::{NoSlope, Problem};

pub fn check_rule(problem: &Problem, rule: &Rule) -> Checked<()> {
    let (divisor, obstacle) = match rule.divisor() {
        Divisor::TrueSlope => ("the slope A* of the mean field at θ*", why_no_inverse(problem)),
        Divisor::SampledSlope => ("the slope of f", why_no_slope(problem)),
        Divisor::Nothing | Divisor::FieldSize => return Ok(()),
    };
    let refusal = |cause| rule::KIND.error(format!("“{}” divides by {divisor}, and {cause}", rule.kind().id));
    obstacle.map(refusal).map_or(Ok(()), Err)
}

fn why_no_inverse(problem: &Problem) -> Option<String> {
    let cause = match problem.slope.clone().map(Solver::new) {
        Some(Some(_)) => return None,
        Some(None) => "this model’s is singular",
        None => problem.no_slope.map_or("no θ* was found", NoSlope::cause),
    };
    Some(cause.into())
}

/// A slope that is only singular will do, since the estimate of it is regularised.
fn why_no_slope(problem: &Problem) -> Option<String> {
    if let Form::Nonlinear(model) = problem.model.form() {
        return model.sloped_field().err();
    }
    problem.a_star().filter(|a_star| largest(a_star.as_slice()) == 0.0).map(|_| "on average that is zero".into())
}
