//! `StepsizeLab.theory`, `exact`, `simulate` and `tune`.

pub mod objects;
mod watched;

use crate::exact::Mode;
use crate::experiment::{Experiment, Setup};
use crate::input::param::{Kind, Param, Range, Slider, Values};
use crate::input::{Checked, InputError};
use crate::math::steps::in_order;
use crate::method::{Schedule, schedule::RHO};
use crate::planner::job::{CheckRule, Outcome};
use crate::planner::query::{Query, Track};
use crate::planner::results::{Results, Urgency};
use crate::planner::study::Study;
use crate::planner::tuning::{SIDE, Trial, Tuning};
use crate::scenario::{Scenario, file};
use crate::simulate::{Sampling, random_scaling};
use crate::view::{display::DISPLAY, lesson};
use crate::web::pool::{self, Lane};
use crate::web::values::{extend, list, nullable, object, vector};
use gloo_events::EventListener;
use js_sys::{Error, Function};
use std::rc::Rc;
use std::task::{Poll, Waker};
use wasm_bindgen::prelude::*;
use watched::Watched;
use web_sys::AbortSignal;

/// Bounds the memory that `finals` takes.
const MOST_FINAL_VALUES: usize = 10_000_000;

const fn option(key: &'static str, kind: Kind) -> Param {
    Param { key, symbol: "", label: "", help: "", kind, default: "" }
}

const AT: Param = option("at", Kind::Numbers(Range::whole(0.0, 1e9, Slider::None)));
const WORKERS: Param = option("workers", Kind::Number(Range::whole(1.0, 256.0, Slider::None)));
const SWITCH: Kind = Kind::Choice(|| vec![("true", ""), ("false", "")]);
const EXTRAPOLATE: Param = option("extrapolate", SWITCH);
const INTERVALS: Param = option("intervals", SWITCH);
const LOSSES: Param = option("losses", SWITCH);
const OPTIONS: [Param; 5] = [AT, WORKERS, EXTRAPOLATE, INTERVALS, LOSSES];

struct Call {
    scenario: Scenario,
    options: Values,
    executor: Rc<Watched>,
    results: Results,
}

/// Answers one call. The scenario and the options are JSON.
#[wasm_bindgen]
pub async fn call(
    method: String,
    scenario: String,
    options: String,
    signal: Option<AbortSignal>,
    on_progress: Option<Function>,
) -> Result<JsValue, JsValue> {
    let call = Call::new(&scenario, &options).map_err(|error| Error::new(&error.to_string()))?;
    let ask = || match method.as_str() {
        "theory" => call.theory(),
        "tune" => call.tune(),
        _ => call.rows(method == "simulate"),
    };
    let mut work = std::pin::pin!(call.results.settle(ask));
    let mut on_abort = None;
    let mut reported = 0.0;
    std::future::poll_fn(|context| {
        if let Some(signal) = &signal {
            if signal.aborted() {
                return Poll::Ready(Err(signal.reason()));
            }
            let waker: Waker = context.waker().clone();
            on_abort.get_or_insert_with(|| EventListener::new(signal, "abort", move |_| waker.wake_by_ref()));
        }
        let polled = work.as_mut().poll(context);
        if let Some(why) = call.executor.failure() {
            return Poll::Ready(Err(Error::new(why).into()));
        }
        let progress = if polled.is_ready() { 1.0 } else { call.results.status().progress };
        if let Some(on_progress) = on_progress.as_ref().filter(|_| progress > reported) {
            reported = progress;
            on_progress.call1(&JsValue::NULL, &progress.into())?;
        }
        polled.map(|answer| answer.unwrap_or(Ok(JsValue::UNDEFINED)).map_err(|why| Error::new(&why).into()))
    })
    .await
}

impl Call {
    fn new(scenario: &str, given: &str) -> Checked<Self> {
        let scenario = Scenario::new(&lesson::expand(file::read("scenario", scenario)?), DISPLAY)?;
        crate::method::check_kinds_are_named(&scenario.given)?;
        let mut options = Values::default();
        for (key, json) in file::read("options", given)?.iter().filter(|(_, json)| !json.is_null()) {
            let unknown = || {
                InputError::new(
                    key,
                    "is not an option; there are at, workers, extrapolate, intervals, losses, signal and onProgress",
                )
            };
            let option = OPTIONS.iter().find(|option| option.key == key).ok_or_else(unknown)?;
            options.set(option, option.read(json)?);
        }
        if let Some(late) = options.numbers(&AT).iter().find(|&&n| n > scenario.horizon() as f64) {
            return Err(InputError::new(
                AT.key,
                format!("{late} is past the horizon; it takes whole numbers from 0 to {}", scenario.horizon()),
            ));
        }
        let workers = options.optional_number(&WORKERS).map_or(pool::size(), |asked| pool::size().min(asked as usize));
        let executor = Rc::new(Watched::new(Lane { urgency: Urgency::Soon, workers, patient: true }));
        Ok(Self { scenario, options, executor: executor.clone(), results: Results::new(move |_| executor.clone()) })
    }

    fn theory(&self) -> Option<Outcome<JsValue>> {
        let study = Study::new(&self.scenario, &self.results)?;
        Some(study.map(|study| {
            objects::theory(&study.theory, study.known_tails(), study.schedule(), self.scenario.model.table_fit())
        }))
    }

    fn rows(&self, simulated: bool) -> Option<Outcome<JsValue>> {
        let scenario = &self.scenario;
        let rule = &scenario.method.rule;
        if rule.divisor().is_slope()
            && let Err(why) = self.results.answer(&scenario.source, CheckRule(rule.clone()), Urgency::Soon)?
        {
            return Some(Err(why));
        }
        let asked = self.options.numbers(&AT);
        let extrapolate = self.options.text(&EXTRAPOLATE) == "true";
        let intervals = simulated && self.options.text(&INTERVALS) == "true";
        if intervals && let Some((key, why)) = random_scaling::obstacle(&scenario.method.average, scenario.horizon()) {
            return Some(Err(InputError::new(key, why).to_string()));
        }
        let steps = match scenario.schedules() {
            Ok(schedules) => schedules,
            Err(error) => return Some(Err(error.to_string())),
        };
        let at = in_order(asked.iter().map(|&n| n as u64).chain(simulated.then_some(scenario.horizon())));
        let experiment =
            Experiment::new(scenario, if asked.is_empty() { Setup::usual(scenario) } else { Setup::new(scenario, at) });
        let values = experiment.dim * if simulated { scenario.runs() * (1 + usize::from(intervals)) } else { 0 }
            + experiment.setup.at.len() * experiment.dim.pow(2);
        if values > MOST_FINAL_VALUES / steps.len() {
            return Some(Err("rho: with this many runs or rows, the results would hold over ten million numbers; ask for fewer values at a time".into()));
        }
        let losses = self.options.text(&LOSSES) == "true";
        let query = if simulated {
            Query::Simulate {
                experiment,
                steps: steps.clone(),
                sampling: Sampling { extrapolate, intervals, losses, ..Sampling::new(scenario) },
            }
        } else {
            Query::Exact {
                experiment,
                steps: steps.clone(),
                mode: if extrapolate { Mode::Extrapolated } else { Mode::Full },
            }
        };
        let found = self.results.get(query, Urgency::Soon);
        let fit = scenario.model.table_fit();
        let entry = |(track, steps): (&Rc<Track>, &Schedule)| {
            let mut rows = track.rows.iter().filter(|row| asked.is_empty() || asked.contains(&(row.n as f64)));
            let entry = object(&[("rho", nullable(steps.setting(&RHO))), ("rows", objects::rows(&mut rows, fit))]);
            if let Some(fit) = fit {
                extend(&entry, &[("names", objects::texts(&fit.names))]);
            }
            if let (Some(sample), Some(shape)) =
                (track.samples.last(), track.rows.last().and_then(|row| row.average.as_ref()?.sample.as_ref()))
            {
                extend(
                    &entry,
                    &[
                        ("finals", list(&mut sample.average.chunks(sample.dim).map(vector))),
                        ("diverged", shape.diverged.into()),
                    ],
                );
                if intervals {
                    extend(&entry, &[("half_widths", list(&mut sample.half_widths.chunks(sample.dim).map(vector)))]);
                }
            }
            entry
        };
        let tracks = found.live.tracks.borrow();
        found.error.map(|why| Err(format!("model: {why}"))).or_else(|| {
            tracks.iter().all(|track| track.done).then(|| Ok(list(&mut tracks.iter().zip(&steps).map(entry))))
        })
    }

    fn tune(&self) -> Option<Outcome<JsValue>> {
        let study = match Study::new(&self.scenario, &self.results)? {
            Ok(study) => study,
            Err(why) => return Some(Err(why)),
        };
        Some(Tuning::of(&study)?.map_err(|why| format!("model: {why}")).map(|tuning| {
            // A schedule without an α₀ is sized by its `scale`.
            let size = tuning.size.param.key;
            let best = |trial: Trial| {
                object(&[
                    ("rho", nullable(trial.rho)),
                    (size, trial.size.into()),
                    ("ratio", 10f64.powf(trial.ratio).into()),
                    ("log10_mse", (trial.ratio + tuning.optimum).into()),
                ])
            };
            let nodes = || (0..SIDE).map(|index| index as f64);
            object(&[
                ("best", nullable(tuning.best.map(best))),
                ("best_rho", nullable(tuning.rho.and(tuning.best_of_slice()).map(best))),
                ("rho", list(&mut nodes().filter_map(|column| tuning.rho_at(column)).map(JsValue::from))),
                (size, list(&mut nodes().map(|row| tuning.size_at(row).into()))),
                ("log10_ratio", list(&mut tuning.ratios.chunks(tuning.columns()).map(vector))),
                ("runs", nullable(tuning.runs)),
                ("log10_optimum", tuning.optimum.into()),
                ("alpha_critical", nullable(study.critical())),
            ])
        }))
    }
}
