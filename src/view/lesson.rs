//! Lessons: a question, a prediction to make first, prepared settings, and what to notice.

use super::display::{DISPLAY, LESSON};
use crate::input::param::text_of;
use crate::input::{Checked, excerpt};
use crate::model::MODEL;
use crate::scenario::{Entries, Scenario, declares, file, last_given, migration};
use serde_json::Value as Json;

macro_rules! lessons {
    ($($id:literal)*) => { &[$(($id, include_str!(concat!("../../static/lessons/", $id, ".json")))),*] };
}

/// In teaching order.
pub const LESSONS: &[(&str, &str)] = lessons!("square-summable" "averaging" "markov-bias" "slow-mixing" "constant-step" "one-over-n" "curvature" "rare-paths" "intervals" "exploration");

const KEYS: [&str; 8] = ["version", "title", "question", "options", "answer", "scenario", "notice", "try"];

/// Of predictions, and of settings to try.
const MOST_BUTTONS: usize = 8;

#[derive(Clone, Debug, PartialEq)]
pub struct Lesson {
    /// Of the format that its settings are in.
    pub version: u64,
    pub title: String,
    pub question: String,
    /// The predictions to choose from, and the index of the right one.
    pub options: Vec<String>,
    pub answer: usize,
    pub scenario: Entries,
    pub notice: String,
    /// Further settings to try, each with a label for its button.
    pub tries: Vec<(String, Entries)>,
}

impl Lesson {
    /// From the setting `lesson`: a built-in one's name, or JSON.
    pub fn read(text: &str) -> Checked<Self> {
        let fail = |cause: String| LESSON.error(cause);
        let text = LESSONS.iter().find(|(id, _)| *id == text.trim()).map_or(text, |(_, text)| text);
        if !text.contains('{') {
            let ids: Vec<_> = LESSONS.iter().map(|(id, _)| *id).collect();
            return Err(fail(format!(
                "“{}” is not known; it takes a lesson as JSON, or one of {}",
                excerpt(text),
                ids.join(", ")
            )));
        }
        let json = file::json(LESSON.key, text)?;
        if let Some((key, _)) =
            file::entries(LESSON.key, json.clone())?.iter().find(|(key, _)| !KEYS.contains(&key.as_str()))
        {
            return Err(fail(format!("“{}” is not part of a lesson, which has {}", excerpt(key), KEYS.join(", "))));
        }
        let text = |json: &Json, name: &str| {
            json.as_str().map(String::from).ok_or_else(|| fail(format!("“{name}” must be text")))
        };
        let list = |name: &str| match &json[name] {
            Json::Null => Ok(&[][..]),
            other => other
                .as_array()
                .map(Vec::as_slice)
                .filter(|items| items.len() <= MOST_BUTTONS)
                .ok_or_else(|| fail(format!("“{name}” must be a list of at most {MOST_BUTTONS}"))),
        };
        let settings =
            |json: &Json, name: &str| file::entries(name, json.clone()).map_err(|error| fail(error.to_string()));
        let options = list("options")?.iter().map(|option| text(option, "options")).collect::<Checked<Vec<_>>>()?;
        let answer = json["answer"]
            .as_u64()
            .filter(|number| (1..=options.len() as u64).contains(number))
            .or(options.is_empty().then_some(1));
        let no_answer = || fail("“answer” must be the number of the right option, counted from 1".into());
        let version = json.get(migration::KEY).map_or(Ok(migration::FIRST), migration::read_version);
        let version = version.map_err(|error| fail(error.to_string()))?;
        let lesson = Self {
            version,
            title: text(&json["title"], "title")?,
            question: text(&json["question"], "question")?,
            answer: answer.ok_or_else(no_answer)? as usize - 1,
            options,
            scenario: settings(&json["scenario"], "scenario")?,
            notice: text(&json["notice"], "notice")?,
            tries: list("try")?
                .iter()
                .map(|step| {
                    Ok((text(&step["label"], "label")?, migration::assuming(version, settings(&step["set"], "set")?)))
                })
                .collect::<Checked<_>>()?,
        };
        let base = Scenario::new(&migration::assuming(version, lesson.scenario.clone()), DISPLAY)
            .map_err(|error| fail(format!("in its scenario, {error}")))?;
        for (label, changes) in &lesson.tries {
            base.with(changes).map_err(|error| fail(format!("in “{}”, {error}", excerpt(label))))?;
        }
        Ok(lesson)
    }

    pub fn of(scenario: &Scenario) -> Option<Checked<Self>> {
        Some(scenario.values.text(&LESSON)).filter(|text| !text.is_empty()).map(Self::read)
    }
}

/// Puts the settings of the lesson that `entries` name, if any, beneath them. With another model, only the lesson's
/// display settings apply.
pub fn expand(entries: Entries) -> Entries {
    let find = |entries: &Entries, key: &str| last_given(entries, key).map(text_of);
    let Some(Ok(Lesson { mut scenario, version, .. })) = find(&entries, LESSON.key).map(|text| Lesson::read(&text))
    else {
        return entries;
    };
    let lessons_model = find(&scenario, MODEL.key).unwrap_or(MODEL.default.into());
    if find(&entries, MODEL.key).is_some_and(|model| model != lessons_model) {
        scenario.retain(|(key, _)| declares(DISPLAY, key));
    }
    scenario.retain(|(key, _)| find(&entries, key).is_none());
    // The version that counts is that of whichever gives the model.
    let is_lessons_model = migration::depends_on_version(&scenario) && !migration::depends_on_version(&entries);
    let version = is_lessons_model.then(|| (migration::KEY.into(), version.into()));
    scenario.into_iter().chain(entries).chain(version).collect()
}
