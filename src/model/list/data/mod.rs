//! Stochastic gradient descent on the rows of the user's own table.

mod example;
mod selection;

pub use selection::target_of;

use crate::input::Checked;
use crate::input::param::{Kind, Param, Range, Slider, Values, YES, yes_or_no};
use crate::input::table::{Digest, Table};
use crate::math::{Rows, recent::Recent};
use crate::model::family::regression::{Design, Loss, Regression, Solution, TableFit, Terms};
use crate::model::{Model, Spec};
use crate::noise::RowSampling;
use crate::noise::rows::{BATCH, ORDER};
use selection::Selection;
use std::rc::Rc;

const LOGISTIC: &str = "logistic";
const DROP: &str = "drop";

pub const DATA: Param = Param {
    key: "data",
    symbol: "",
    label: "Table",
    help: "CSV or TSV, with the columns’ names on its first line: up to 50,000 rows, 31 feature columns and 8 MB. Left empty, it is the example.",
    kind: Kind::Table,
    default: "",
};

pub const TARGET: Param = Param {
    key: "target",
    symbol: "y",
    label: "Column to predict",
    help: "Left empty, it is the last column that is not left out.",
    kind: Kind::Column,
    default: "",
};

pub const OMIT: Param = Param {
    key: "omit",
    symbol: "x",
    label: "Feature columns",
    help: "The columns to leave out. Every other but the target is a feature.",
    kind: Kind::Columns,
    default: "",
};

pub const MISSING: Param = Param {
    key: "missing",
    symbol: "",
    label: "Empty cells",
    help: "What to do with a row that has an empty cell, or NA, in a column that is used.",
    kind: Kind::Choice(|| vec![("refuse", "Point them out"), (DROP, "Leave the rows out")]),
    default: "refuse",
};

const LOSS: Param = Param {
    key: "loss",
    symbol: "",
    label: "Loss",
    help: "Squared, to predict a number; or logistic, to predict one of two classes.",
    kind: Kind::Choice(|| vec![("squared", "Squared"), (LOGISTIC, "Logistic")]),
    default: "squared",
};

const RIDGE: Param = Param {
    key: "ridge",
    symbol: "",
    label: "Ridge",
    help: "Pulls each coefficient but the intercept towards 0, by this much times itself. It gives one best fit where duplicate columns or separated classes leave none.",
    kind: Kind::Number(Range::real(0.0, 1e6, Slider::None)),
    default: "0",
};

const STANDARDIZE: Param = Param {
    key: "standardize",
    symbol: "",
    label: "Standardise",
    help: "Takes each feature’s mean away and divides by its standard deviation, so that one step size suits them all. The target is left alone.",
    kind: Kind::Choice(yes_or_no),
    default: YES,
};

pub static SPEC: Spec = Spec {
    id: "data",
    title: "Your own: a table",
    equation: || "f = x(y − ŷ) − ridge\\,θ".into(),
    about: "Predicts one column from the others by $ŷ = x^⊤θ$, or by its logistic function. $θ$ is the intercept and then the features, and $θ^*$ is the fit to the whole table. Until you set $α_0$, it and $ρ$ are chosen to suit the table.",
    params: &[DATA, TARGET, OMIT, MISSING, LOSS, RIDGE, STANDARDIZE, BATCH, ORDER],
    only_with: &[],
    defaults: &[("horizon", "100000"), ("spread", "0"), ("view", "fit")],
    build,
};

/// A fit's table, and the other settings that it depends on.
type FitKey = (Option<Digest>, Values);

thread_local! {
    /// The model is built again when the batch changes, at every redraw of a pin, and at every change while it is
    /// refused. There is room for the fit in use, three pins and a refusal.
    static FITS: Recent<FitKey, Checked<Rc<TableFit>>> = const { Recent::new(5) };
}

fn build(values: &Values) -> Checked<Box<dyn Model>> {
    let choices = values.only([&TARGET, &OMIT, &MISSING, &LOSS, &RIDGE, &STANDARDIZE].into_iter());
    let key = (values.table(&DATA).map(|table| table.digest), choices);
    let fit = FITS.with(|fits| fits.get_or_make(key, || fit(values).map(Rc::new)))?;
    let sampling = RowSampling::new(fit.design.targets.len(), values);
    Ok(Box::new(Regression::of_table(fit, sampling)))
}

fn fit(values: &Values) -> Checked<TableFit> {
    let terms = Terms {
        loss: if values.text(&LOSS) == LOGISTIC { Loss::Logistic } else { Loss::Squared },
        ridge: values.number(&RIDGE),
        is_standardized: values.text(&STANDARDIZE) == YES,
    };
    let table = match values.table(&DATA) {
        Some(table) => table.clone(),
        None => Table::read(&example::text(terms.loss)).map_err(|cause| DATA.error(cause))?,
    };
    let mut selection = Selection::new(&table, values)?;
    let targets = selection.targets(terms.loss)?;
    let features = selection.feature_values();
    let solution = Solution::new(&features, &targets, terms).map_err(|why| selection.explain(&why, terms.ridge))?;
    let names = selection.features.iter().map(|column| column.name.clone());
    Ok(TableFit {
        names: ["intercept".into()].into_iter().chain(names).collect(),
        target: selection.target.name.clone(),
        design: design(&features, targets, &solution).into(),
        notices: selection.notices,
        solution,
        table,
    })
}

fn design(columns: &Rows, targets: Vec<f64>, solution: &Solution) -> Design {
    let Terms { loss, ridge, is_standardized } = solution.terms;
    let dim = columns.len() + 1;
    let mut features = vec![1.0; targets.len() * dim];
    for (index, (values, scale)) in columns.iter().zip(&solution.scales).enumerate() {
        for (entry, &value) in features[index + 1..].iter_mut().step_by(dim).zip(values) {
            *entry = if is_standardized { scale.standardize(value) } else { value };
        }
    }
    Design { dim, features, targets, loss, ridge }
}
