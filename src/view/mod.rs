//! Views: each is a function from a `Study` to panels, one file in `list/` and one entry of `VIEWS`.
//!
//! A view asks for what it needs each time that it is rendered, and gets whatever has arrived. What no view asks for
//! any more is cancelled, and an answer for other settings is never found.

mod claims;
pub mod controls;
mod coverage;
pub mod display;
pub mod embed;
pub mod glossary;
mod layers;
pub mod lesson;
mod list;
mod quantity;
pub mod steps;
mod story;
pub mod study;
pub mod tuning;

pub use list::VIEWS;

use crate::math::Rows;
use crate::planner::results::Results;
use crate::plot::Plot;
use crate::problem::Reference;
use crate::scenario::{Entries, Scenario, link};
use study::Study;

pub struct View {
    pub id: &'static str,
    pub title: &'static str,
    /// One sentence on what it shows, with formulas.
    pub about: &'static str,
    /// The display settings that it offers as controls.
    pub controls: &'static [&'static str],
    /// Whether all that it shows is measured from θ*.
    pub needs_root: bool,
    pub render: fn(&Study) -> Vec<Panel>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Panel {
    Plot(Box<Plot>),
    Card(Card),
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

/// A button that changes settings.
#[derive(Clone, Debug, PartialEq)]
pub struct Action {
    pub label: String,
    pub changes: Entries,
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

    pub fn cards(&self) -> impl Iterator<Item = &Card> {
        self.panels.iter().filter_map(|panel| if let Panel::Card(card) = panel { Some(card) } else { None })
    }
}

pub fn chosen(scenario: &Scenario) -> &'static View {
    VIEWS.iter().copied().find(|view| view.id == scenario.values.text("view")).unwrap_or(VIEWS[0])
}

/// The page as far as the results allow; `None` while the model's theory is on its way.
pub fn render(scenario: &Scenario, results: &Results) -> Option<Page> {
    results.track(|| {
        let study = match Study::new(scenario, results)? {
            Ok(study) => study,
            Err(why) => {
                return Some(Page {
                    panels: vec![Plot::excused("failure", "No result", &why).full_width().into()],
                    ..Page::default()
                });
            }
        };
        let mut story = story::tell(&study);
        story.extend((!link::fits(scenario)).then(|| link::TOO_LARGE.into()));
        let is_baseless = chosen(scenario).needs_root && study.theory.reference == Reference::Hint;
        let mut panels = if is_baseless { without_root(&study) } else { (chosen(scenario).render)(&study) };
        select(&mut panels, scenario, &study);
        Some(Page { panels, story, notes: study.notes.take(), actions: study.actions.take() })
    })
}

/// Stands in for a view of errors, where there is nothing to measure them from.
fn without_root(study: &Study) -> Vec<Panel> {
    study.offer("See where the runs go", vec![("view".into(), "paths".into())]);
    let advice = if study.is_linear() { "" } else { " If there is one, set “near” close to it." };
    let why = format!("This view measures errors from $θ^*$, and none was found.{advice}");
    vec![Plot::excused("failure", "No errors to show", &why).full_width().into()]
}

/// Applies the settings `plots` and `toggle`, and gives a plot that came out empty its reason.
fn select(panels: &mut Vec<Panel>, scenario: &Scenario, study: &Study) {
    let listed = |key: &str, id: &str| scenario.values.text(key).split([',', ' ']).any(|listed| listed == id);
    let wanted = |panel: &Panel| matches!(panel, Panel::Plot(plot) if listed("plots", &plot.id));
    let count = panels.iter().filter(|panel| wanted(panel)).count();
    if count > 0 {
        panels.retain(wanted);
    } else if scenario.given.get("plots").is_some() && study.theory.reference != Reference::Hint {
        study.note("None of the names in the setting “plots” belongs to this view, so all its plots are shown.");
    }
    for panel in panels {
        let Panel::Plot(plot) = panel else { continue };
        plot.width = [plot.width, 6, 3][if count < 3 { count } else { 0 }];
        let has_values =
            plot.series.iter().any(|series| series.pending || series.points.iter().any(|point| !point.y.is_nan()));
        if !has_values && !plot.series.is_empty() {
            plot.excuse = Some("There is nothing to draw: the runs diverged, are too few or too short, or have not reached the horizon.".into());
        }
        // A series without a label is switched with the one before it, whose entry in the legend stands for both.
        let mut is_switched = false;
        for series in &mut plot.series {
            is_switched =
                listed("toggle", &format!("{}.{}", plot.id, series.id)) || is_switched && series.label.is_empty();
            series.hidden ^= is_switched;
        }
        plot.number_lookalikes();
    }
}

/// The setting `toggle` with one series switched.
pub fn toggled(scenario: &Scenario, plot: &str, series: &str) -> String {
    let (name, old) = (format!("{plot}.{series}"), scenario.values.text("toggle").split([',', ' ']));
    let others = old.clone().filter(|listed| *listed != name && !listed.is_empty());
    others.chain(old.clone().all(|listed| listed != name).then_some(name.as_str())).collect::<Vec<_>>().join(",")
}
