//! The paper's assumptions (A1) to (A5).

use crate::method::Schedule;
use crate::noise::{Continuous, Drawn, continuous::Law};
use crate::problem::Problem;
use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Verdict {
    Holds,
    Fails,
    Unknown,
}

impl Verdict {
    pub fn word(self) -> &'static str {
        match self {
            Self::Holds => "holds",
            Self::Fails => "fails",
            Self::Unknown => "cannot be checked",
        }
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Assumption {
    pub number: usize,
    pub verdict: Verdict,
    pub reason: String,
}

impl Assumption {
    /// (A1), the only one that concerns the steps and not the model.
    pub fn on_steps(steps: &Schedule) -> Self {
        let (verdict, reason) = match steps.power_law().map(|law| law.rho) {
            None => (Verdict::Fails, "The paper's theorems are about the power law α₀n^−ρ."),
            Some(0.0) => (Verdict::Fails, "The step is constant: the iterates never settle, and the bias (19) stays."),
            Some(1.0) => (Verdict::Fails, "At ρ = 1 the rate depends on α₀, and averaging does not reach the optimum."),
            _ if steps.is_plain_power_law() => (Verdict::Holds, "ρ lies strictly between 0 and 1."),
            _ => (Verdict::Fails, "The paper has no offset, warm-up or cap, though they leave its limits as they are."),
        };
        Self { number: 1, verdict, reason: reason.into() }
    }
}

/// (A2) to (A5). `hurwitz` says whether A* is, if there is one.
pub fn check(problem: &Problem, hurwitz: Option<bool>) -> Vec<Assumption> {
    let model = &problem.model;
    let period = problem.mixing.chain.period();
    let is_linear = model.form().is_linear();
    // A search that finds no root does not show that there is none.
    let is_unexamined =
        |number| !is_linear && !problem.has_root() && (number != 4 || model.has_feedback()) && number != 2;
    let failure = |number| {
        match number {
        3 if !problem.has_root() => Some("The mean flow has no single equilibrium.".into()),
        3 if hurwitz == Some(false) && is_linear => Some("The mean flow does not converge to θ*.".into()),
        4 if model.passes().is_some() => Some(
            "The rows come in passes, so the noise is periodic. The formulas can still be evaluated, but the paper's proofs do not cover them.".into(),
        ),
        4 if !problem.mixing.law.unique => Some("The chain is reducible.".into()),
        4 if period > 1 => Some(format!(
            "The chain has period {period}. The formulas can still be evaluated, but the paper's proofs do not cover them."
        )),
        5 if hurwitz.is_none() => Some("The field has a kink or a jump at θ*.".into()),
        5 if hurwitz == Some(false) => Some("A* is not Hurwitz.".into()),
        _ => model
            .broken_assumptions()?
            .iter()
            .find(|(broken, _)| *broken == number)
            .map(|(_, reason)| String::from(*reason)),
    }
    };
    let reasons = [
        (
            2,
            "f is Lipschitz in θ.",
            "It asks that f be Lipschitz everywhere, which numbers at a few points cannot show.",
        ),
        (
            3,
            "The mean flow converges to θ* from everywhere.",
            "It asks that the mean flow converge from everywhere; only θ*'s surroundings were examined.",
        ),
        (
            4,
            "The chain is finite, irreducible and aperiodic.",
            "The chain is irreducible and aperiodic at θ*, but (26) concerns every θ.",
        ),
        (
            5,
            "The mean field is smooth, and A* is Hurwitz.",
            "A* is Hurwitz, but smoothness everywhere cannot be shown numerically.",
        ),
    ];
    let judge = |(number, holds, unknown): (usize, &str, &str)| {
        let checkable = model.broken_assumptions().is_some() || number == 4 && !model.has_feedback();
        let (verdict, reason) = match failure(number) {
            _ if is_unexamined(number) => (Verdict::Unknown, "It concerns θ*, which was not found.".into()),
            Some(reason) => (Verdict::Fails, reason),
            None if number == 4 && model.has_trace() => {
                (Verdict::Unknown, "With its trace, the chain is no longer finite.".into())
            }
            None if number == 4 && checkable && model.noise().is_some() => of_draws(model.noise()),
            None if checkable => (Verdict::Holds, holds.into()),
            None => (Verdict::Unknown, unknown.into()),
        };
        Assumption { number, verdict, reason }
    };
    reasons.into_iter().map(judge).collect()
}

/// (A4) for noise that is drawn beside a chain which meets it.
fn of_draws(drawn: Option<Drawn>) -> (Verdict, String) {
    let (verdict, reason) = match drawn {
        Some(Drawn::Continuous(Continuous { law: Law::Student(_), .. })) => (
            Verdict::Fails,
            "Student's tails are too heavy for its drift condition. The limits need only a finite variance, and still hold.",
        ),
        Some(Drawn::Continuous(Continuous { law: Law::Skewed, correlation, .. })) if correlation != 0.0 => {
            (Verdict::Unknown, "Two-valued noise with memory forgets its start, but need not be irreducible.")
        }
        Some(Drawn::Continuous(_)) => {
            (Verdict::Holds, "The noise forgets its past geometrically, and has light tails.")
        }
        _ => (Verdict::Holds, "The rows are drawn independently from a finite table."),
    };
    (verdict, reason.into())
}
