//! Views: each is a function from a `Scene` to panels, one file in `list/` and one entry of `VIEWS`.
//!
//! A view asks for what it needs each time that it is rendered, and gets whatever has arrived. What no view asks for
//! any more is cancelled, and an answer for other settings is never found.

pub mod controls;
mod coverage;
mod critical;
pub mod display;
pub mod embed;
pub mod glossary;
mod layers;
pub mod lesson;
mod list;
mod pins;
mod quantity;
mod scene;
mod shares;
mod sizing;
mod story;

pub use list::VIEWS;
pub use scene::coordinate_name;

use crate::input::param::Param;
use crate::math::Rows;
use crate::method::rule;
use crate::planner::results::Results;
use crate::planner::study::Study;
use crate::plot::Plot;
use crate::problem::Reference;
use crate::scenario::{Entries, Scenario, link};
use display::{COORDINATE, LESSON, PARTS, PLOTS, TOGGLE};
use scene::Scene;

pub struct View {
    pub id: &'static str,
    pub title: &'static str,
    /// One sentence on what it shows, with formulas.
    pub about: &'static str,
    /// The display settings that it offers as controls.
    pub controls: &'static [&'static Param],
    /// Whether all that it shows is measured from θ*.
    pub needs_root: bool,
    pub render: fn(&Scene) -> Vec<Panel>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Panel {
    Plot(Box<Plot>),
    Card(Card),
    Grid(Grid),
}

impl From<Plot> for Panel {
    fn from(plot: Plot) -> Self {
        Self::Plot(Box::new(plot))
    }
}

/// A titled list of facts.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Card {
    pub title: String,
    pub facts: Vec<Fact>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Fact {
    pub label: String,
    pub text: String,
    /// Set as a matrix after the text.
    pub numbers: Rows,
}

/// A titled table of plain text. Its first row and its first column are headings.
#[derive(Clone, Debug, PartialEq)]
pub struct Grid {
    pub title: String,
    pub caption: String,
    pub rows: Vec<Vec<String>>,
}

/// A button that changes settings.
#[derive(Clone, Debug, PartialEq)]
pub struct Action {
    pub label: String,
    pub changes: Entries,
    /// Whether it mends settings that spoil the plots. Such a button is kept in sight.
    pub is_remedy: bool,
}

/// All that is shown for a scenario. Texts hold formulas between dollar signs.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Page {
    pub panels: Vec<Panel>,
    /// What is happening, in plain words.
    pub story: Vec<String>,
    /// How to read these plots.
    pub notes: Vec<String>,
    pub actions: Vec<Action>,
}

impl Page {
    pub fn plots(&self) -> impl Iterator<Item = &Plot> {
        self.panels.iter().filter_map(|panel| if let Panel::Plot(plot) = panel { Some(&**plot) } else { None })
    }

    pub fn grids(&self) -> impl Iterator<Item = &Grid> {
        self.panels.iter().filter_map(|panel| if let Panel::Grid(grid) = panel { Some(grid) } else { None })
    }

    pub fn cards(&self) -> impl Iterator<Item = &Card> {
        self.panels.iter().filter_map(|panel| if let Panel::Card(card) = panel { Some(card) } else { None })
    }
}

pub fn chosen(scenario: &Scenario) -> &'static View {
    VIEWS.iter().copied().find(|view| view.id == scenario.values.text(&display::VIEW)).unwrap_or(VIEWS[0])
}

/// The page as far as the results allow; `None` while the model's theory is on its way.
pub fn render(scenario: &Scenario, results: &Results) -> Option<Page> {
    results.track(|| {
        let scene = match Study::new(scenario, results)? {
            Ok(study) => Scene::new(study),
            Err(why) => {
                let plain = Action {
                    label: "Use the plain rule".into(),
                    changes: vec![rule::KIND.set_to(rule::KIND.default)],
                    is_remedy: true,
                };
                return Some(Page {
                    actions: (!scenario.method.rule.is_plain()).then_some(plain).into_iter().collect(),
                    panels: vec![Plot::excused("failure", "No result", &why).full_width().into()],
                    ..Page::default()
                });
            }
        };
        note_limits(&scene);
        let mut story = story::tell(&scene);
        story.extend((!link::fits(scenario)).then(|| link::TOO_LARGE.into()));
        let is_baseless = chosen(scenario).needs_root && scene.theory.reference == Reference::Hint;
        let mut panels = if is_baseless { without_root(&scene) } else { (chosen(scenario).render)(&scene) };
        select(&mut panels, scenario, &scene);
        sizing::offer_steps(&scene);
        Some(Page { panels, story, notes: scene.notes.take(), actions: scene.actions.take() })
    })
}

/// Notes what no view can give for these settings.
fn note_limits(scene: &Scene) {
    let scenario = &scene.scenario;
    let has_story = scenario.includes(&PARTS, display::part::STORY) && scenario.given.get(&LESSON).is_none();
    match &scene.theory.limits {
        Err(_) if has_story => scene.note("No theory curves, for the reason given in the explanation."),
        Err(why) => scene.note(format!("No theory curves. {why}")),
        Ok(_) => {}
    }
    if let Err(slip) = crate::method::check_kinds_are_named(&scenario.given) {
        scene.note(format!("{slip}."));
    }
    // The editor shows the notices of a model that has one.
    if !scenario.spec.is_editable() {
        scenario.model.notices().iter().for_each(|notice| scene.note(notice));
    }
    let asked = scenario.values.number(&COORDINATE) as usize;
    if asked > scenario.model.dim() && chosen(scenario).controls.contains(&&COORDINATE) {
        scene.note(format!("This model has no coordinate {asked}, so its last is shown."));
    }
}

/// Stands in for a view of errors, where there is nothing to measure them from.
fn without_root(scene: &Scene) -> Vec<Panel> {
    scene.offer("See where the runs go", vec![display::VIEW.set_to("paths")]);
    let advice = if scene.is_linear() { "" } else { " If there is one, set “near” close to it." };
    let why = format!("This view measures errors from $θ^*$, and none was found.{advice}");
    vec![Plot::excused("failure", "No errors to show", &why).full_width().into()]
}

/// Applies the settings `plots` and `toggle`, and gives a plot that came out empty its reason.
fn select(panels: &mut Vec<Panel>, scenario: &Scenario, scene: &Scene) {
    let listed = |param: &Param, id: &str| scenario.values.text(param).split([',', ' ']).any(|listed| listed == id);
    let wanted = |panel: &Panel| matches!(panel, Panel::Plot(plot) if listed(&PLOTS, &plot.id));
    let count = panels.iter().filter(|panel| wanted(panel)).count();
    if count > 0 {
        panels.retain(wanted);
    } else if scenario.given.get(&PLOTS).is_some() && scene.theory.reference != Reference::Hint {
        scene.note("None of the names in the setting “plots” belongs to this view, so all its plots are shown.");
    }
    for panel in panels {
        let Panel::Plot(plot) = panel else { continue };
        plot.width = match count {
            1 => 6,
            2 => 3,
            _ => plot.width,
        };
        let has_values =
            plot.series.iter().any(|series| series.pending || series.points.iter().any(|point| !point.y.is_nan()));
        if !has_values && !plot.series.is_empty() {
            plot.excuse = Some("There is nothing to draw: the runs diverged, are too few or too short, or have not reached the horizon.".into());
        }
        // A series without a label is switched with the one before it, whose entry in the legend stands for both.
        let mut is_switched = false;
        for series in &mut plot.series {
            is_switched =
                listed(&TOGGLE, &format!("{}.{}", plot.id, series.id)) || is_switched && series.label.is_empty();
            series.hidden ^= is_switched;
        }
        plot.number_lookalikes();
    }
}

/// The setting `toggle` with one series switched.
pub fn toggled(scenario: &Scenario, plot: &str, series: &str) -> String {
    let name = format!("{plot}.{series}");
    let old = scenario.values.text(&TOGGLE).split([',', ' ']);
    let others = old.clone().filter(|listed| *listed != name && !listed.is_empty());
    others.chain(old.clone().all(|listed| listed != name).then_some(name.as_str())).collect::<Vec<_>>().join(",")
}
