//! A seeded random walk over everything that a user can do, beside a plain account of what the fields must then hold.

use crate::editing::{copy, editor, entries, open_saved, reloaded};
use crate::support::Dice;
use serde_json::json;
use std::collections::BTreeMap;
use stepsize_lab::model;
use stepsize_lab::scenario::editor::{Direction, Editor, Extent, Saved};
use stepsize_lab::scenario::is_shared;
use stepsize_lab::view::{display::DISPLAY, lesson};

type Action = fn(&mut Walk);
type Fields = BTreeMap<&'static str, String>;

const MODELS: [&str; 6] = ["paper", "td", "baird", "linear", "custom-td", "formula"];

/// Good text, text that only fits other neighbours, typos and blanks.
const TEXTS: [(&str, &[&str]); 18] = [
    ("rho", &["0,4", "1/2", "7", "", "0.3 0.6"]),
    ("alpha0", &["1e-2", "1e", ""]),
    ("horizon", &["1,000", "3e4", "1.500"]),
    ("burn_in", &["5000", "10", ""]),
    ("seed", &["42", "forty-two"]),
    ("theta0", &["[1, 2]", "1", "", "(("]),
    ("offset", &["1e2", "-1", ""]),
    ("alpha", &["alpha0/n^rho # mine", "1 - n/5000", "1/(n", ""]),
    ("points", &["100 .01; 1 .1", "1 -1", "1 ?"]),
    ("decay", &["99%", "2"]),
    ("gamma", &[".5", "2"]),
    ("P", &["[.6 .4; .4 .6] # mine", "1", "[.5 .5 0; 0 .5 .5; .5 0 .5]", "[[0.5, 0.5], [1", ""]),
    ("A", &["-1", "-1\n-2", "-1 0\n0 -1\n\n-2 0\n0 -2", "-1 O"]),
    ("b", &["2", "1\n-1", "1 2\n3 4", ""]),
    ("features", &["1\n2", "1 0\n0 1\n1 1", "1 0\n0"]),
    ("rewards", &["0 1", "[1, 0, 0]", "?"]),
    ("f", &["x - θ", "x - 2*theta # mine", "x - (theta", ""]),
    ("x", &["-1 1", "", "1 2 3"]),
];

fn fields(editor: &Editor) -> Fields {
    let params = editor.scenario().params().filter(|param| param.key != "view");
    params.map(|param| (param.key, editor.draft().text(param))).collect()
}

/// The text of the fields that belong to the model on the page.
fn experiment(editor: &Editor) -> Fields {
    fields(editor).into_iter().filter(|(key, _)| !is_shared(DISPLAY, key)).collect()
}

/// The matrices and formulas on the page that were typed.
fn typed_matrices(editor: &Editor) -> Vec<(&'static str, String)> {
    let written = editor.scenario().spec.params.iter().filter(|param| param.is_written());
    written.filter_map(|param| Some((param.key, editor.draft().typed(param.key)?.text.to_string()))).collect()
}

struct Walk {
    dice: Dice,
    editor: Editor,
    /// The fields that Undo and Redo must bring back.
    past: Vec<Fields>,
    future: Vec<Fields>,
    /// How each model was last left by the menu.
    left: BTreeMap<&'static str, Fields>,
    /// The browser's history, with the fields that each entry was left with, and our place in it.
    entries: Vec<(String, Fields)>,
    place: usize,
    /// Every set of typed matrices that has left the page, but for an undo.
    works: Vec<Vec<(&'static str, String)>>,
}

impl Walk {
    fn act(&mut self) -> &'static str {
        let before = fields(&self.editor);
        let actions: [(&str, Action); 12] = [
            ("type", Self::type_text),
            ("type", Self::type_text),
            ("type", Self::type_text),
            ("drag", Self::drag),
            ("choose a method", Self::choose_method),
            ("dismiss", Self::dismiss),
            ("switch", Self::switch),
            ("switch", Self::switch),
            ("replace", Self::replace),
            ("travel", Self::travel),
            ("reload", Self::reload),
            ("undo or redo", Self::undo_or_redo),
        ];
        let (name, action) = self.dice.pick(&actions);
        action(self);
        if !["reload", "undo or redo"].contains(&name) && fields(&self.editor) != before {
            self.past.push(before);
            self.future.clear();
        }
        name
    }

    fn type_text(&mut self) {
        let (key, texts) = self.dice.pick(&TEXTS);
        let mut expected = fields(&self.editor);
        let Some(field) = expected.get_mut(key) else { return };
        *field = self.dice.pick(texts).into();
        self.editor.type_text(key, "half", 0.0);
        self.editor.type_text(key, field, 1.0);
        assert_eq!(fields(&reloaded(&self.editor)), expected, "a reload before the text is entered");
        self.editor.enter();
        self.editor.end_step();
        assert_eq!(fields(&self.editor), expected);
    }

    fn drag(&mut self) {
        let mut expected = fields(&self.editor);
        for _ in 0..3 {
            expected.insert("rho", format!("0.{}", 1 + self.dice.below(9)));
            self.editor.slide("rho", expected["rho"].clone());
        }
        self.editor.end_step();
        assert_eq!(fields(&self.editor), expected);
    }

    fn choose_method(&mut self) {
        let schedules = ["power", "formula", "points"].map(|id| ("schedule", id));
        let averages = ["uniform", "exponential"].map(|id| ("average", id));
        let (key, id) = self.dice.pick(&[&schedules[..], &averages].concat());
        let mut expected = fields(&self.editor);
        expected.insert(key, id.into());
        self.editor.change(entries(json!({key: id})));
        assert_eq!(fields(&self.editor), expected);
    }

    fn dismiss(&mut self) {
        let expected = fields(&self.editor);
        self.editor.change(entries(json!({"view": self.dice.pick(&["model", "paths"])})));
        self.editor.dismiss(|_| false);
        assert_eq!(fields(&self.editor), expected);
    }

    fn switch(&mut self) {
        let (from, to) = (self.editor.scenario().spec, model::spec(self.dice.pick(&MODELS)).unwrap());
        let seed = fields(&self.editor)["seed"].clone();
        let is_copy = Saved::read(&self.editor.state().write(Extent::Page)).page.unwrap().is_copy;
        let is_default = experiment(&self.editor) == experiment(&editor(json!({"model": from.id})));
        if is_copy || is_default {
            // Such a sheet gives way to the user's own.
            self.left.remove(from.id);
        } else {
            self.left.insert(from.id, experiment(&self.editor));
        }
        self.navigate(|editor| editor.choose_model(to));
        assert_eq!(fields(&self.editor)["seed"], seed);
        if let Some(expected) = self.left.remove(to.id) {
            assert_eq!(experiment(&self.editor), expected);
        }
    }

    /// Edit a copy, a file, a lesson or Reset.
    fn replace(&mut self) {
        let scenario = self.editor.scenario();
        self.left.remove(scenario.spec.id);
        if !scenario.spec.is_editable() && scenario.model.editable().is_some() && self.dice.below(2) == 0 {
            self.navigate(copy);
        } else {
            let file = json!({"model": "linear", "P": [[1]], "A": -3, "b": 1});
            let settings = self.dice.pick(&[file, json!({"lesson": "averaging"}), json!({})]);
            self.navigate(|editor| editor.replace(lesson::expand(entries(settings))));
        }
        self.left.remove(self.editor.scenario().spec.id);
    }

    fn navigate(&mut self, change: impl FnOnce(&mut Editor)) {
        self.leave_entry();
        self.place += 1;
        self.entries.resize(self.place + 1, Default::default());
        change(&mut self.editor);
    }

    fn leave_entry(&mut self) {
        self.entries[self.place] = (self.editor.state().write(Extent::Whole), fields(&self.editor));
        self.works.push(typed_matrices(&self.editor));
    }

    /// Back or Forward.
    fn travel(&mut self) {
        let place = self.place.checked_add_signed(self.dice.pick(&[-1, -1, 1]));
        let Some(place) = place.filter(|&place| place < self.entries.len()) else { return };
        self.left.remove(self.editor.scenario().spec.id);
        self.leave_entry();
        self.place = place;
        open_saved(&mut self.editor, &self.entries[place].0);
        self.left.remove(self.editor.scenario().spec.id);
        assert_eq!(fields(&self.editor), self.entries[place].1);
    }

    fn reload(&mut self) {
        let new = reloaded(&self.editor);
        assert_eq!(fields(&new), fields(&self.editor));
        assert!(new.scenario().source == self.editor.scenario().source);
        self.editor = new;
        self.past.clear();
        self.future.clear();
    }

    fn undo_or_redo(&mut self) {
        let direction = self.dice.pick(&[Direction::Undo, Direction::Undo, Direction::Redo]);
        let (from, to) = if direction == Direction::Undo {
            (&mut self.past, &mut self.future)
        } else {
            (&mut self.future, &mut self.past)
        };
        if direction == Direction::Redo && !self.editor.can_go(direction) {
            return;
        }
        let Some(expected) = from.pop() else { return };
        let present = fields(&self.editor);
        // A step need not show in the fields: text may have been typed over its like.
        while fields(&self.editor) == present && self.editor.can_go(direction) {
            self.editor.go(direction);
        }
        assert_eq!(fields(&self.editor), expected);
        to.push(present);
        self.left.clear();
        self.works.clear();
    }

    /// What was last put away is on the page or among the kept sheets, to the letter.
    fn check_works(&mut self) {
        let saved = Saved::read(&self.editor.state().write(Extent::Whole));
        let on_page = typed_matrices(&self.editor);
        let holds = |work: &[(&str, String)], sheet: &[(&str, &str)]| {
            work.iter().all(|(key, text)| sheet.contains(&(key, text)))
        };
        for work in &self.works {
            let is_there = saved.kept.iter().chain(&saved.page).any(|sheet| holds(work, &sheet.written()));
            assert!(is_there, "{work:?} is lost");
        }
        // What is on the page may be typed over.
        self.works.retain(|work| work.iter().any(|typed| !on_page.contains(typed)));
    }
}

#[test]
fn no_walk_loses_typed_text() {
    for seed in 0..150 {
        let mut walk = Walk {
            dice: Dice::new(seed),
            editor: editor(json!({"model": MODELS[seed as usize % MODELS.len()]})),
            past: Vec::new(),
            future: Vec::new(),
            left: BTreeMap::new(),
            entries: vec![Default::default()],
            place: 0,
            works: Vec::new(),
        };
        for step in 0..80 {
            println!("seed {seed}, step {step}: {}", walk.act());
            walk.check_works();
        }
    }
}
