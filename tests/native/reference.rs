//! The tables of settings in `docs/reference.md` are written from the declarations. `UPDATE_DOCS=1` rewrites them.

use crate::pages::{render, shown};
use serde_json::json;
use stepsize_lab::input::param::{Kind, Param};
use stepsize_lab::model::MODELS;
use stepsize_lab::plot::markup::plain;
use stepsize_lab::scenario::general::GENERAL;
use stepsize_lab::view::{VIEWS, display::DISPLAY};

const START: &str = "## Settings of every model\n";

fn table<'a>(params: impl IntoIterator<Item = &'a Param>) -> String {
    let row = |param: &Param| {
        let default = if param.default.is_empty() || matches!(param.kind, Kind::Matrix) {
            String::new()
        } else {
            format!("`{}`", param.default.replace('\n', "; "))
        };
        format!("| `{}` | {} | {default} | {} |\n", param.key, param.accepts(), param.help.replace('*', "\\*"))
    };
    format!(
        "\n| Key | Takes | Default | Meaning |\n| --- | --- | --- | --- |\n{}",
        params.into_iter().map(row).collect::<String>()
    )
}

#[test]
fn the_reference_lists_every_setting() {
    let mut text = format!(
        "{START}{}\n## Schedules and averages\n{}\n## Display settings\n{}\n## Views\n\n| `view` | Its `plots` | Shows |\n| --- | --- | --- |\n",
        table(GENERAL),
        table(stepsize_lab::method::params()),
        table(DISPLAY.iter().copied())
    );
    for view in VIEWS {
        let page = render(&shown(json!({"view": view.id, "horizon": 10})));
        let plots: Vec<_> = page.plots().map(|plot| format!("`{}`", plot.id)).collect();
        text += &format!("| `{}` | {} | {} |\n", view.id, plots.join(", "), plain(view.about).replace('*', "\\*"));
    }
    text += "\n## Models\n";
    for spec in MODELS {
        let defaults: Vec<_> = spec.defaults.iter().map(|(key, value)| format!("`{key}={value}`")).collect();
        let defaults =
            if defaults.is_empty() { String::new() } else { format!(" Its own defaults: {}.", defaults.join(", ")) };
        text += &format!(
            "\n### `{}`\n\n`{}`\n\n{}{defaults}\n{}",
            spec.id,
            plain(&format!("${}$", (spec.equation)())),
            plain(spec.about).replace('*', "\\*"),
            table(spec.params)
        );
    }
    let path = concat!(env!("CARGO_MANIFEST_DIR"), "/docs/reference.md");
    let saved = std::fs::read_to_string(path).unwrap();
    let current = format!("{}{text}", saved.split_once(START).unwrap().0);
    if std::env::var_os("UPDATE_DOCS").is_some() {
        std::fs::write(path, current).unwrap();
    } else {
        assert!(saved == current, "docs/reference.md is out of date; run the tests with UPDATE_DOCS=1");
    }
}
