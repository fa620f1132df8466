//! Results as the plain objects that scripts get. They are built directly, since JSON has no infinity.

use crate::experiment::{Estimate, Row};
use crate::input::param::Value;
use crate::input::table::{Digest, Table};
use crate::math::recent::Recent;
use crate::method::Schedule;
use crate::model::family::regression::TableFit;
use crate::plot::{Axis, Plot, Point, Series, markup};
use crate::scenario::{Scenario, migration};
use crate::theory::{Accuracy, Assumption, Theory, tails::Tails};
use crate::web::values::{list, matrix, nullable, object, vector};
use js_sys::{Array, Float64Array, Reflect};
use wasm_bindgen::JsValue;

/// The given settings, as a scenario file holds them.
pub fn scenario(scenario: &Scenario) -> JsValue {
    fn nested(shape: &[usize], data: &[f64]) -> JsValue {
        match shape {
            [length, inner @ ..] if !inner.is_empty() => {
                list(&mut data.chunks(data.len() / length).map(|part| nested(inner, part)))
            }
            _ => Array::from(&Float64Array::from(data)).into(),
        }
    }
    let setting = |(key, value): (_, &Value)| match value {
        Value::Number(number) => (key, (*number).into()),
        Value::Text(_) | Value::Share(_) => (key, value.to_text().into()),
        Value::Table(table) => (key, table_text(table)),
        Value::Array(array) => (key, nested(&array.shape, &array.data)),
    };
    let version = (migration::KEY, (migration::lowest_version(scenario) as f64).into());
    object(&[version].into_iter().chain(scenario.given_in_order().map(setting)).collect::<Vec<_>>())
}

/// Every change announces all the settings, so a table's text is handed over once and then shared.
fn table_text(table: &Table) -> JsValue {
    thread_local!(static TEXTS: Recent<Digest, JsValue> = const { Recent::new(1) });
    TEXTS.with(|texts| texts.get_or_make(table.digest, || table.text.as_str().into()))
}

pub fn theory(theory: &Theory, tails: Option<&Tails>, schedule: &Schedule, fit: Option<&TableFit>) -> JsValue {
    let limits = theory.limits.as_ref().ok();
    let assumption = |Assumption { number, verdict, reason }: &Assumption| {
        object(&[("name", format!("A{number}").into()), ("verdict", verdict.word().into()), ("reason", reason.into())])
    };
    object(&[
        ("theta_star", nullable(theory.has_root().then(|| vector(&theory.theta_star)))),
        ("table", nullable(fit.map(table))),
        ("A_star", nullable(theory.a_star.as_deref().map(matrix))),
        ("eigenvalues", list(&mut theory.eigenvalues.iter().map(|parts| vector(parts)))),
        ("noise_class", theory.noise_class.code().into()),
        ("spectral_gap", nullable(theory.spectral_gap)),
        ("sigma_w", nullable(theory.optimum.as_ref().map(|optimum| matrix(&optimum.sigma_w)))),
        ("sigma_pr", nullable(theory.optimum.as_ref().map(|optimum| matrix(&optimum.sigma_pr)))),
        ("sigma_alpha", nullable(theory.sigma_alpha(schedule).map(|sigma| matrix(&sigma)))),
        ("upsilon", nullable(limits.map(|limits| vector(&limits.upsilon)))),
        ("bias_per_step", nullable(limits.map(|limits| vector(&limits.bias_per_step)))),
        ("bias_memory", nullable(limits.map(|limits| vector(&limits.bias_memory)))),
        ("bias_curvature", nullable(limits.map(|limits| vector(&limits.bias_curvature)))),
        ("alpha_critical", nullable(tails.and_then(|tails| tails.second.located()))),
        ("assumptions", list(&mut [Assumption::on_steps(schedule)].iter().chain(&theory.assumptions).map(assumption))),
        ("accuracy", nullable(theory.accuracy.map(accuracy))),
        ("why_no_limits", nullable(theory.limits.as_ref().err())),
    ])
}

fn accuracy(Accuracy { theta_star, limits }: Accuracy) -> JsValue {
    object(&[("theta_star", theta_star.into()), ("limits", nullable(limits))])
}

fn table(fit: &TableFit) -> JsValue {
    let solution = &fit.solution;
    object(&[
        ("names", texts(&fit.names)),
        ("target", fit.target.as_str().into()),
        ("rows", fit.design.targets.len().into()),
        ("theta_original", vector(&solution.in_original_units(&solution.root))),
        ("means", list(&mut solution.scales.iter().map(|scale| scale.mean.into()))),
        ("deviations", list(&mut solution.scales.iter().map(|scale| scale.deviation.into()))),
        ("least_loss", solution.least_loss.into()),
        ("notices", texts(&fit.notices)),
    ])
}

pub fn texts(texts: &[String]) -> JsValue {
    list(&mut texts.iter().map(JsValue::from))
}

pub fn rows(rows: &mut dyn Iterator<Item = &Row>, fit: Option<&TableFit>) -> JsValue {
    // Making a key takes longer than setting its value, so each is made once.
    let names = ["bias", "covariance", "log10_bias", "log10_variance", "log10_mse", "log10_quantiles", "diverged"];
    let keys = ["", "_pr", "_rr"].map(|suffix| {
        let key = |name: &str| JsValue::from(format!("{name}{suffix}"));
        (names.map(key), key("excess_loss"))
    });
    list(&mut rows.map(|row| {
        let fields = object(&[("n", (row.n as f64).into())]);
        for (estimate, (keys, excess_key)) in
            [Some(&row.iterate), row.average.as_ref(), row.extrapolated.as_ref()].iter().zip(&keys)
        {
            let Some(estimate) = estimate else { continue };
            if let Some(excess) = fit.and_then(|fit| estimate.excess_loss(fit)) {
                let _ = Reflect::set(&fields, excess_key, &excess.into());
            }
            let Estimate { bias, covariance, log10_bias, log10_variance, log10_mse, sample } = estimate;
            let mut values = vec![vector(bias), matrix(covariance)];
            values.extend([*log10_bias, *log10_variance, *log10_mse].map(JsValue::from));
            values.extend(sample.iter().flat_map(|shape| [vector(&shape.log10_band), shape.diverged.into()]));
            keys.iter().zip(&values).for_each(|(key, value)| drop(Reflect::set(&fields, key, value)));
        }
        fields
    }))
}

pub fn plot(plot: &Plot) -> JsValue {
    let axis = |axis: &Axis| {
        object(&[
            ("label", markup::plain(&axis.label).into()),
            ("log", axis.log.into()),
            ("range", vector(&axis.range)),
        ])
    };
    let point =
        |&Point { x, y, range }: &Point| vector(&[&[x, y][..], range.as_ref().map_or(&[], |range| range)].concat());
    let series = |series: &Series| {
        object(&[
            ("id", series.id.as_str().into()),
            ("label", series.name().into()),
            ("hidden", series.hidden.into()),
            ("pending", series.pending.into()),
            ("points", list(&mut series.points.iter().map(point))),
        ])
    };
    object(&[
        ("id", plot.id.as_str().into()),
        ("title", markup::plain(&plot.title).into()),
        ("x", axis(&plot.x)),
        ("y", axis(&plot.y)),
        ("series", list(&mut plot.series.iter().filter(|series| !series.stale).map(series))),
        (
            "map",
            nullable(
                plot.heat.as_ref().map(|heat| list(&mut heat.nodes(plot).map(|(x, y, value)| vector(&[x, y, value])))),
            ),
        ),
        ("excuse", nullable(plot.excuse.as_deref().map(markup::plain))),
    ])
}
