//! Models: a field f(θ, x) and the noise that drives it: a finite chain, and perhaps draws beside it.
//!
//! Each model is one file in `list/` and one entry of `MODELS`, built from one of the families in `family/`.

mod draws;
pub mod family;
mod list;
mod source;

pub use draws::{Draws, Spread};
pub use list::{MODELS, STAY, data};
pub use source::Source;

use crate::input::Checked;
use crate::input::param::{Kind, Param, Value, Values};
use crate::math::jet::{Jet, Line};
use crate::math::{Matrix, chain::Chain};
use crate::noise::{Drawn, Order};
use family::batch::{Batched, DrawnLinear};
use family::regression::{Regression, TableFit};
use family::temporal::Temporal;

pub const MOST_STATES: usize = 256;
pub const MOST_DIMENSIONS: usize = 32;

pub const MODEL: Param = Param {
    key: "model",
    symbol: "",
    label: "Model",
    help: "The problem being solved, and the noise that drives it.",
    kind: Kind::Choice(|| MODELS.iter().map(|spec| (spec.id, spec.title)).collect()),
    default: "paper",
};

/// What is known of a model before its settings are.
pub struct Spec {
    pub id: &'static str,
    pub title: &'static str,
    /// f, in the markup of formulas.
    pub equation: fn() -> String,
    /// A sentence or two, with formulas between dollar signs.
    pub about: &'static str,
    pub params: &'static [Param],
    pub only_with: &'static [OnlyWith],
    /// Defaults for the general settings, where they differ from the paper's.
    pub defaults: &'static [(&'static str, &'static str)],
    pub build: fn(&Values) -> Checked<Box<dyn Model>>,
}

/// A setting that matters only under one choice in a menu.
pub struct OnlyWith {
    pub setting: &'static Param,
    pub menu: &'static Param,
    pub choice: &'static str,
}

impl Spec {
    /// Whether the user writes its matrices or formulas.
    pub fn is_editable(&self) -> bool {
        self.params.iter().any(Param::is_written)
    }

    /// Whether one of its settings has no effect, given the others.
    pub fn ignores(&self, param: &Param, values: &Values) -> bool {
        self.only_with.iter().any(|only| only.setting == param && values.text(only.menu) != only.choice)
    }
}

/// Which of (A2) to (A5) the shape of f or P breaks, by number, and why.
pub type Broken = &'static [(usize, &'static str)];

pub trait Model {
    fn dim(&self) -> usize;

    /// The chain when the parameter is θ. Its states and classes are the same for every θ.
    fn chain(&self, theta: &[f64]) -> Chain;

    /// Whether the chain depends on θ.
    fn has_feedback(&self) -> bool {
        false
    }

    /// f(θ, state). With draws beside the chain, this and its derivatives are means over them.
    fn field(&self, theta: &[f64], state: usize) -> Vec<f64>;

    /// Nominal nanoseconds for `field` or `field_along`.
    fn field_time(&self) -> f64 {
        self.form().field_time()
    }

    /// f(θ, state) with its derivatives along a line in θ.
    fn field_along(&self, line: &Line, state: usize) -> Vec<Jet>;

    /// With feedback, the chain's rows with their derivatives along a line in θ.
    fn chances_along(&self, _line: &Line) -> Vec<Vec<(usize, Jet)>> {
        Vec::new()
    }

    /// Whether f or P can jump as θ moves.
    fn has_jumps(&self) -> bool {
        false
    }

    /// f as one step takes it: on that step's `draws`, and with the `trace` that TD(λ) carries from step to step.
    fn sampled_field(&self, theta: &[f64], state: usize, _draws: &[f64], _trace: &mut [f64]) -> Vec<f64> {
        self.field(theta, state)
    }

    /// The slope of `sampled_field` in θ, given the trace before the step. This serves a linear model whose draws only
    /// add to f.
    fn sampled_slope(&self, _theta: &[f64], state: usize, _draws: &[f64], _trace: &[f64]) -> Matrix {
        self.form().slope(state).unwrap_or_default()
    }

    /// What is drawn beside the chain, if anything is.
    fn draws(&self) -> Option<&dyn Draws> {
        None
    }

    fn noise(&self) -> Option<Drawn> {
        self.draws().map(Draws::law)
    }

    /// The order of a table's rows, if they come in passes.
    fn passes(&self) -> Option<Order> {
        self.noise()?.passes()
    }

    /// Whether there is a trace. Then `field` is the steady mean.
    fn has_trace(&self) -> bool {
        false
    }

    fn form(&self) -> Form<'_>;

    /// Where to start looking for θ*.
    fn root_hint(&self) -> Vec<f64> {
        vec![0.0; self.dim()]
    }

    /// Each coordinate as a model of its own, if there are several and neither their fields nor their noises meet.
    fn independent_coordinates(&self) -> Vec<Box<dyn Model>> {
        Vec::new()
    }

    /// θ*, if the model has its own way to it.
    fn known_root(&self) -> Option<Vec<f64>> {
        None
    }

    /// The centre of the start when none is given, if that is not θ*.
    fn start(&self) -> Option<Vec<f64>> {
        None
    }

    /// `None` if the assumptions cannot be checked.
    fn broken_assumptions(&self) -> Option<Broken> {
        Some(&[])
    }

    fn regression(&self) -> Option<&Regression> {
        None
    }

    /// For a model of a table: its columns, and their fit.
    fn table_fit(&self) -> Option<&TableFit> {
        Some(&self.regression()?.fit)
    }

    /// What a coordinate of θ stands for, such as a table's column, if the model can say.
    fn coordinate_label(&self, coordinate: usize) -> Option<&str> {
        self.table_fit()?.names.get(coordinate).map(String::as_str)
    }

    /// Remarks on how the user's input was read.
    fn notices(&self) -> &[String] {
        &[]
    }

    /// The same model as settings for one of the editable ones, if one can express it.
    fn editable(&self) -> Option<Vec<(&'static str, Value)>> {
        None
    }
}

/// The structure that the engine can exploit.
pub enum Form<'a> {
    Affine(&'a family::affine::Affine),
    Temporal(&'a Temporal),
    /// Linear, with draws beside a chain of one state.
    Drawn(&'a dyn DrawnLinear),
    Nonlinear(&'a dyn Batched),
}

impl Form<'_> {
    pub fn is_linear(&self) -> bool {
        !matches!(self, Self::Nonlinear(_))
    }

    /// Roughly the nanoseconds for f in one state, as the simulation takes it.
    pub fn step_time(&self) -> f64 {
        match self {
            Self::Affine(affine) => affine.dim().pow(2) as f64 / 8.0,
            Self::Temporal(temporal) => temporal.dim() as f64 / 2.0,
            Self::Drawn(kernel) => kernel.step_time(),
            Self::Nonlinear(kernel) => kernel.step_time(),
        }
    }

    /// The same outside the simulation, with its derivatives, if that takes no mean over draws.
    pub fn field_time(&self) -> f64 {
        300.0 + 30.0 * self.step_time()
    }

    /// A(state), for a linear model.
    pub fn slope(&self, state: usize) -> Option<Matrix> {
        match self {
            Self::Affine(affine) => Some(affine.a[state].clone()),
            Self::Temporal(temporal) => Some(temporal.slope(state)),
            Self::Drawn(linear) => Some(linear.mean_slope()),
            Self::Nonlinear(_) => None,
        }
    }
}

pub fn spec(id: &str) -> Option<&'static Spec> {
    MODELS.iter().copied().find(|spec| spec.id == id)
}
