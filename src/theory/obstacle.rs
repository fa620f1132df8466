//! Why a model has no limits.

use crate::problem::{NO_ROOT, NoSlope};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Obstacle {
    NoRoot,
    /// A linear model whose A* is singular. θ = 0 may be one of its roots, and it may have a mode that grows.
    Singular {
        origin_is_root: bool,
        grows: bool,
    },
    NoSlope(NoSlope),
    /// A nonlinear model whose A* is singular.
    Flat,
    NotHurwitz,
    /// The chain is reducible.
    Stuck,
    Trace,
    /// The rows of a table come in passes, and the rule is not the plain one.
    PassesUnderRule,
    NotFinite,
    Rounding,
    /// Two rules for the mean over continuous noise disagree.
    Integration,
}

impl Obstacle {
    pub fn explanation(self) -> String {
        let sentence = match self {
            Self::NoRoot => NO_ROOT,
            Self::Singular { origin_is_root, grows } => return singular(origin_is_root, grows),
            Self::NoSlope(why) => why.explanation(),
            Self::Flat => "The mean field is flat at θ* in some direction: A* is singular, so the limits do not exist.",
            Self::NotHurwitz => {
                "A* has an eigenvalue whose real part is not negative, so the slope does not pull towards θ* and the \
                 limits do not exist."
            }
            Self::Stuck => "The chain never leaves the state that it starts in, so the noise does not average out.",
            Self::Trace => {
                "With λ above 0 the eligibility trace takes infinitely many values, so bias and covariance come from \
                 simulation alone."
            }
            Self::PassesUnderRule => "When rows come in passes, the limits are worked out for the plain rule only.",
            Self::NotFinite => "The limits could not be computed: f or P has no finite second derivative at θ*.",
            Self::Integration => {
                "The limits are withheld, since their integrals over z could not be found to 1%: the field changes too \
                 quickly with z, or its variance is infinite."
            }
            Self::Rounding => {
                "The limits are withheld, since rounding leaves them too few digits: the chain mixes too slowly, or \
                 the noise is too small beside θ*."
            }
        };
        sentence.into()
    }
}

fn singular(origin_is_root: bool, grows: bool) -> String {
    let growth =
        "A* has an eigenvalue with a positive real part, so the estimates grow without bound at any step size. ";
    let roots = if origin_is_root {
        "A* is singular, so there are many roots and no single θ*. Errors are measured from one of them, θ = 0."
    } else {
        "A* is singular, so there is no single θ* to measure errors from."
    };
    format!("{}{roots}", if grows { growth } else { "" })
}
