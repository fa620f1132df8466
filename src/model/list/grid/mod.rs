//! A walk on a map of cells, as in Gymnasium's Frozen Lake, with its values learned by tabular TD.

mod map;

use crate::input::param::{Kind, Param, Value, Values};
use crate::input::{Checked, array::Array};
use crate::math::Rows;
use crate::model::family::episodes::Process;
use crate::model::family::settings::{CUSTOM_TD_ID, FEATURES, RESTART, REWARDS, TABULAR, TRANSITIONS};
use crate::model::family::temporal::{GAMMA, LAMBDA, SAMPLING, Temporal};
use crate::model::{MODEL, Model, Spec};
use map::{Cell, Map};

const MAP: Param = Param {
    key: "map",
    symbol: "",
    label: "Map",
    help: "S is the start, F is free, H is a hole and G is a goal. A row a line.",
    kind: Kind::Map(map::tidied),
    default: "SFFF\nFHFH\nFFFH\nHFFG",
};

pub static SPEC: Spec = Spec {
    id: "grid",
    title: "TD: grid world",
    equation: || "f(s) = r + γθ(s′) − θ(s)".into(),
    about: "A walker moves at random on a map until it falls into a hole, or reaches a goal and is paid 1. Each coordinate of $θ$ is the value of one S or F, row by row, and starts at 0.",
    params: &[MAP, Param { default: "0.99", ..GAMMA }, LAMBDA, SAMPLING],
    only_with: &[],
    defaults: &[("horizon", "30000"), ("spread", "0"), ("alpha0", "1"), ("rho", "0.3")],
    build,
};

fn build(values: &Values) -> Checked<Box<dyn Model>> {
    let map = Map::read(values.text(&MAP)).map_err(|cause| MAP.error(cause))?;
    let table = as_table(&map, values);
    let mut settings = Values::default();
    table.iter().for_each(|(param, value)| settings.set(param, value.clone()));
    let Process { transitions, features, .. } = Process::read(&settings)?;
    let is_paid = transitions.iter().any(|transition| transition.chance * transition.reward > 0.0);
    let mut model = Temporal::new(transitions, features, values)?;
    model.labels = map.open_cells().map(|index| map.place(index)).collect();
    model.notices.extend((!is_paid).then(|| "No walk reaches a G, so every value is 0.".into()));
    model.start = Some(vec![0.0; model.dim()]);
    model.written = Some(table.into_iter().map(|(param, value)| (param.key, value)).collect());
    Ok(Box::new(model))
}

/// The same problem as settings of `custom-td`: a state for each cell, of which holes and goals loop to themselves.
fn as_table(map: &Map, values: &Values) -> Vec<(&'static Param, Value)> {
    let count = map.cells.len();
    let mut chances: Rows = vec![vec![0.0; count]; count];
    let mut rewards = chances.clone();
    for from in 0..count {
        if map.cells[from].is_end() {
            chances[from][from] = 1.0;
            continue;
        }
        let moves = map.moves(from);
        for to in moves {
            chances[from][to] += 1.0 / moves.len() as f64;
            rewards[from][to] = f64::from(map.cells[to] == Cell::Goal);
        }
    }
    vec![
        (&MODEL, Value::Text(CUSTOM_TD_ID.into())),
        (&TRANSITIONS, Value::Array(Array::matrix(&chances))),
        (&FEATURES, Value::Text(TABULAR.into())),
        (&REWARDS, Value::Array(Array::matrix(&rewards))),
        (&RESTART, Value::Number(map.start as f64 + 1.0)),
        (&GAMMA, Value::Number(values.number(&GAMMA))),
        (&LAMBDA, Value::Number(values.number(&LAMBDA))),
        (&SAMPLING, Value::Text(values.text(&SAMPLING).into())),
    ]
}
