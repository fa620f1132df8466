//! The editor's rules, one at a time. `walk.rs` mixes them.

use serde_json::{Value as Json, json};
use stepsize_lab::input::array::Array;
use stepsize_lab::model;
use stepsize_lab::scenario::editor::{Direction, Editor, Extent, Saved};
use stepsize_lab::scenario::{Entries, Scenario, file, reading::Reading};
use stepsize_lab::view::display::{DISPLAY, VIEW};

pub fn entries(settings: Json) -> Entries {
    file::entries("scenario", settings).unwrap()
}

pub fn editor(settings: Json) -> Editor {
    let mut editor = Editor::new(Scenario::new(&Entries::new(), DISPLAY).unwrap(), &[&VIEW]);
    editor.replace(entries(settings));
    editor.forget_steps();
    editor
}

pub fn fill(editor: &mut Editor, key: &str, text: &str) {
    editor.type_text(key, text, 0.0);
    editor.enter();
    editor.end_step();
}

pub fn text(editor: &Editor, key: &str) -> String {
    editor.draft().text(editor.scenario().param(key).unwrap())
}

pub fn open_saved(editor: &mut Editor, saved: &str) {
    let saved = Saved::read(saved);
    editor.reopen(&saved.page.unwrap());
    editor.recall(saved.kept);
}

pub fn reloaded(old: &Editor) -> Editor {
    let mut new = editor(json!({}));
    open_saved(&mut new, &old.state().write(Extent::Whole));
    new.forget_steps();
    new
}

/// What “Edit a copy” does.
pub fn copy(editor: &mut Editor) {
    let own = editor.scenario().model.editable().unwrap();
    editor.accept_offer(own.into_iter().map(|(key, value)| (key.into(), value.to_text().into())).collect());
}

fn choose(editor: &mut Editor, id: &str) {
    editor.choose_model(model::spec(id).unwrap());
}

fn errors(editor: &Editor) -> Vec<String> {
    editor.draft().errors.iter().map(ToString::to_string).collect()
}

fn undo_all(editor: &mut Editor) -> usize {
    let mut steps = 0;
    while editor.can_go(Direction::Undo) {
        editor.go(Direction::Undo);
        steps += 1;
    }
    steps
}

#[test]
fn a_drag_or_a_burst_of_typing_is_one_step() {
    let mut editor = editor(json!({"model": "formula"}));
    for position in 1..50 {
        editor.slide("rho", format!("0.{position}"));
    }
    editor.end_step();
    editor.slide("rho", "0.9".into());
    for (time, typed) in [(0.0, "-"), (300.0, "-theta"), (900.0, "-theta+x"), (9000.0, "-theta+2*x")] {
        editor.type_text("f", typed, time);
        editor.enter();
    }
    editor.change(entries(json!({"view": "paths"})));
    editor.go(Direction::Undo);
    assert_eq!([text(&editor, "f"), text(&editor, "view")], ["-theta+x", "paths"]);
    editor.change(entries(json!({"view": "bias"})));
    assert!(editor.can_go(Direction::Redo), "looking around keeps what can be redone");
    assert_eq!(undo_all(&mut editor), 3);
    assert_eq!(text(&editor, "rho"), "0.6");
}

#[test]
fn the_history_is_bounded_in_steps_and_in_bytes() {
    let mut editor = editor(json!({"model": "formula"}));
    (0..700).for_each(|seed| fill(&mut editor, "seed", &seed.to_string()));
    assert_eq!(undo_all(&mut editor), 500);
    (0..40).for_each(|index| fill(&mut editor, "f", &format!("{index}{}", "?".repeat(2 << 20))));
    assert!((5..=24).contains(&undo_all(&mut editor)));
}

#[test]
fn an_emptied_field_is_called_empty_unless_it_is_optional() {
    for spec in model::MODELS {
        let fresh = || editor(json!({"model": spec.id}));
        let scenario = fresh().scenario().clone();
        for param in
            scenario.params().filter(|&param| scenario.reads(param) && ![&model::MODEL, &VIEW].contains(&param))
        {
            let mut editor = fresh();
            fill(&mut editor, param.key, " \n");
            for editor in [&editor, &reloaded(&editor)] {
                let expected = format!("{}: is empty; it takes {}", param.key, param.accepts());
                assert_eq!(errors(editor), Vec::from_iter((!param.default.is_empty()).then_some(expected)));
                assert_eq!(text(editor, param.key), " \n");
            }
        }
    }
    let mut baird = editor(json!({"model": "baird"}));
    fill(&mut baird, "theta0", "");
    assert_eq!(baird.draft().hint(baird.scenario().param("theta0").unwrap()), "1  1  1  1  1  1  10  1");
    let linked = editor(json!({"model": "linear", "P": "", "rho": ""}));
    assert_eq!((errors(&linked).len(), text(&linked, "rho")), (0, "0.6".into()));
}

#[test]
fn each_field_reports_its_own_text_while_its_neighbours_disagree() {
    let mut editor = editor(json!({"model": "linear"}));
    let shape = |editor: &Editor, key| Some(editor.draft().reading(editor.scenario().param(key)?)?.shape);
    fill(&mut editor, "P", "[.5 .5 0; 0 .5 .5; .5 0 .5]");
    assert_eq!([shape(&editor, "P").unwrap(), shape(&editor, "b").unwrap()], ["Read as 3×3", "Read as 2×2"]);
    fill(&mut editor, "A", "");
    fill(&mut editor, "b", "1 oops\n2 3\n4 ?");
    assert_eq!([shape(&editor, "A"), shape(&editor, "b")], [None, None]);
    let mut named: Vec<_> = editor.draft().errors.iter().map(|error| error.key.as_str()).collect();
    named.sort();
    assert_eq!(named, ["A", "b"]);
}

#[test]
fn a_reading_shows_both_ends_of_a_large_array() {
    let counting = |shape: &[usize]| {
        let data = (0..shape.iter().product::<usize>()).map(|index| index as f64).collect();
        Reading::of(&Array { shape: shape.into(), data })
    };
    assert_eq!(counting(&[2, 3]).numbers, "0  1  2\n3  4  5");
    assert_eq!(counting(&[2, 1, 2]).shape, "Read as 2 matrices of 1×2");
    assert_eq!(Reading::of(&Array::vector(vec![1.0 / 3.0, -1.5e-9, 1500.0])).numbers, "≈0.3333  -1.5e-9  1500");
    for shape in [&[256, 256][..], &[256, 32, 32], &[8192, 1], &[1, 300]] {
        let numbers = counting(shape).numbers;
        let last = (shape.iter().product::<usize>() - 1).to_string();
        assert!(numbers.trim_start().starts_with('0') && numbers.ends_with(&last), "{numbers}");
        assert!(numbers.lines().count() <= 10 && numbers.lines().all(|line| line.chars().count() <= 32), "{numbers}");
    }
}

#[test]
fn dismiss_keeps_matrices_that_are_not_on_show() {
    let mut editor = editor(json!({"model": "linear", "P": "1", "A": "oops", "b": "2", "view": "nosuch"}));
    editor.dismiss(|_| false);
    editor.change(entries(json!({"rho": 0.3})));
    assert_eq!(["P", "A", "b", "view"].map(|key| text(&editor, key)), ["1", "oops", "2", "overview"]);
    assert!(editor.draft().errors.iter().all(|error| editor.draft().is_dismissed(error)));
    fill(&mut editor, "A", "-1");
    assert_eq!((errors(&editor).len(), editor.scenario().model.dim()), (0, 1));
}

#[test]
fn a_refused_schedule_waits_quietly_while_another_is_chosen() {
    for (kind, key, good, bad, fault) in [
        ("formula", "alpha", "0.1/n", "1 - n/50 # mine", "negative at n = 51"),
        ("formula", "alpha", "0.1/n", "0.1/(n", ""),
        ("points", "points", "1 .1", "1 0.1\n70 -1", "negative at n = 70"),
        ("points", "points", "1 .1", "1 0.1\n70 oops", "oops"),
        ("wsd", "cooldown", "1/2", "2", "out of range"),
    ] {
        let mut editor = editor(json!({"schedule": kind, "horizon": 100}));
        fill(&mut editor, key, good);
        let accepted = editor.scenario().method.clone();
        fill(&mut editor, key, bad);
        let refusal = errors(&editor);
        assert!(refusal.len() == 1 && refusal[0].starts_with(key) && refusal[0].contains(fault), "{refusal:?}");

        editor.change(entries(json!({"schedule": "cosine"})));
        for mut editor in [reloaded(&editor), editor] {
            assert!(errors(&editor).is_empty() && editor.draft().unapplied().is_empty());
            editor.change(entries(json!({"schedule": kind})));
            assert_eq!(text(&editor, key), bad);
            assert_eq!(errors(&editor), refusal);
            assert_eq!(editor.scenario().method, accepted);
        }
    }
}

#[test]
fn a_formula_that_went_bad_out_of_sight_can_be_reached_and_mended() {
    let mut typed = editor(json!({"schedule": "formula", "horizon": 100}));
    fill(&mut typed, "alpha", "1 - n/200");
    typed.change(entries(json!({"schedule": "linear"})));
    fill(&mut typed, "horizon", "1000");
    for mut editor in [typed, editor(json!({"alpha": "1 - n/200", "horizon": 1000}))] {
        assert!(errors(&editor).is_empty());
        editor.change(entries(json!({"schedule": "formula"})));
        assert_eq!([text(&editor, "schedule"), text(&editor, "alpha")], ["formula", "1 - n/200"]);
        assert!(errors(&editor)[0].starts_with("alpha: the step is negative at n = 201"));
        fill(&mut editor, "horizon", "100");
        assert!(errors(&editor).is_empty());
        assert_eq!(editor.scenario().method.schedule.at(100.0), 0.5);
    }
}

#[test]
fn copies_never_displace_the_users_own_models() {
    let mut editor = editor(json!({"model": "linear"}));
    fill(&mut editor, "P", "[.6 .4; .4 .6] % mine");
    choose(&mut editor, "paper");
    copy(&mut editor);
    choose(&mut editor, "td");
    choose(&mut editor, "linear");
    assert_eq!(text(&editor, "P"), "[.6 .4; .4 .6] % mine");
    for edited in ["[.1 .9; .9 .1]", "[.2 .8; .8 .2]"] {
        choose(&mut editor, "paper");
        copy(&mut editor);
        fill(&mut editor, "P", edited);
    }
    let mut editor = reloaded(&editor);
    let earlier = |editor: &Editor| editor.earlier().map(|sheet| sheet.written()[0].1.to_string()).collect::<Vec<_>>();
    assert_eq!(earlier(&editor), ["[.1 .9; .9 .1]", "[.6 .4; .4 .6] % mine"]);
    let first = editor.earlier().last().unwrap().clone();
    editor.bring_back(&first);
    assert_eq!(earlier(&editor), ["[.2 .8; .8 .2]", "[.1 .9; .9 .1]"]);
}

#[test]
fn typed_text_is_never_migrated() {
    let mut editor = editor(json!({"version": 1, "model": "custom-td", "restart": 1, "P": "0.5 0.25 0\n0 0 1\n1 0 0"}));
    // Version 1 took this row for rounding. Today it gets a question.
    fill(&mut editor, "P", "0.33 0.33 0.33\n0 0 1\n1 0 0");
    let asked = errors(&editor);
    assert_eq!(asked.len(), 1);
    editor.change(entries(json!({"version": 1, "restart": 2})));
    assert_eq!(errors(&editor), asked);
    assert_eq!(errors(&reloaded(&editor)), asked);
}

#[test]
fn bad_settings_never_take_good_ones_with_them() {
    let mut settings = entries(json!({"rho": 7, "runs": 0, "seed": "x", "spread": -1, "view": "no", "theta0": "1"}));
    settings.extend((0..1000).map(|index| (format!("key{index}"), 1.into())));
    settings.extend(entries(json!({"model": "td", "gamma": 0.5, "horizon": 100, "burn_in": 101})));
    let mut editor = editor(json!({}));
    editor.replace(settings);
    let accepted: Vec<_> = editor.scenario().given_in_order().map(|(key, _)| key).collect();
    assert_eq!(accepted, ["model", "horizon", "gamma"]);
    assert_eq!(editor.draft().refused.len(), 7);
    assert!(errors(&editor).len() < 15);
}
