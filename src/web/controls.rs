//! Which controls are shown, and where: beside the plots, behind the fold, or in the model's editor.

use super::dom::{El, button, el};
use super::widget::Widget;
use crate::scenario::{Scenario, draft::Draft, same_key};
use crate::view;

const FOLDED: [&str; 8] = ["alpha0", "burn_in", "runs", "spread", "theta0", "seed", "forms", "theme"];

pub struct Controls {
    pub main: El,
    pub fold: El,
    pub editor: El,
    /// Brings back a model that a copy or a file has replaced.
    pub restore: El,
    folded: El,
    notices: El,
    widgets: Vec<Widget>,
}

impl Controls {
    pub fn new() -> Self {
        let folded = el("div.controls");
        let buttons = el("div.buttons").holding(&[&button("", "Reset to the paper’s settings", "reset")]);
        let fold = el("details").holding(&[&el("summary").with_text("More settings"), &folded, &buttons]);
        let (main, editor) = (el("div.controls"), el("section.card.editor").with("aria-label", "Model editor"));
        Self {
            main,
            fold,
            editor,
            restore: button("", "Swap with your earlier model", "restore"),
            folded,
            notices: el("p.notice").with("role", "status"),
            widgets: Vec::new(),
        }
    }

    pub fn widget(&mut self, key: &str) -> Option<&mut Widget> {
        self.widgets.iter_mut().find(|widget| same_key(widget.param.key, key))
    }

    /// Makes every field take its setting's value at the next `sync`.
    pub fn forget(&mut self) {
        self.widgets.iter_mut().for_each(Widget::forget);
    }

    fn arrange(&mut self, scenario: &Scenario) {
        let (spec, view, all) = (scenario.spec, view::chosen(scenario), scenario.includes("controls", "all"));
        let own = |written: bool| {
            spec.params.iter().filter(move |param| param.is_written() == written).map(|param| param.key)
        };
        let matters = |key: &&str| {
            spec.only_with.iter().all(|(own, other, value)| own != key || scenario.values.text(other) == *value)
        };
        let upfront: Vec<&str> = ["model", "rho"]
            .into_iter()
            .chain(own(false).filter(matters))
            .chain(["horizon"])
            .chain(view.controls.iter().copied().filter(|key| *key != "coordinate" || scenario.model.dim() > 1))
            .collect();
        let minor = FOLDED.into_iter().filter(|key| !upfront.contains(key));
        let (main, folded): (Vec<&str>, Vec<&str>) = if all {
            (upfront.clone(), minor.collect())
        } else {
            (
                upfront.iter().copied().chain(minor).filter(|key| scenario.includes("controls", key)).collect(),
                Vec::new(),
            )
        };
        let written: Vec<&str> =
            own(true).filter(|_| view.id == "model" && scenario.includes("controls", "model")).collect();
        self.fold.show(all);
        self.editor.show(!written.is_empty());
        let keys = [&main[..], &folded, &written].concat();
        let is_current = |widget: &Widget| {
            keys.contains(&widget.param.key)
                && scenario.param(widget.param.key).is_some_and(|param| std::ptr::eq(param, widget.param))
        };
        self.widgets.retain(is_current);
        for (parent, keys) in [(&self.main, main), (&self.folded, folded), (&self.editor, written)] {
            parent.rebuild(&format!("{} {}", spec.id, keys.join(" ")), |parent| {
                if *parent == self.editor {
                    let files = el("div.buttons").holding(&[
                        &self.restore,
                        &button("", "Open a file…", "open"),
                        &button("", "Save as a file", "save"),
                    ]);
                    parent.add(&el("div.heading").holding(&[&el("h2").with_text(spec.title), &files]));
                    parent.add(&el("p.rule-of-signs").with_markup(&format!(
                        "${}$. {} Paste from NumPy, MATLAB or a spreadsheet.",
                        spec.equation, spec.about
                    )));
                }
                for param in keys.iter().filter_map(|key| scenario.param(key)) {
                    let index = self
                        .widgets
                        .iter()
                        .position(|widget| widget.param.key == param.key)
                        .unwrap_or(self.widgets.len());
                    if index == self.widgets.len() {
                        self.widgets.push(Widget::new(param));
                    }
                    parent.add(&self.widgets[index].root);
                    if param.key == "model" {
                        parent.add(&el("p.equation").with_markup(&format!("${}$", spec.equation)));
                    }
                }
                if *parent == self.editor {
                    parent.add(&self.notices);
                }
            });
        }
    }

    /// Shows the draft. Gives the messages that have no control to stand beside.
    pub fn sync(&mut self, draft: &Draft) -> Vec<String> {
        self.arrange(&draft.scenario);
        self.notices.set_text(&draft.scenario.model.notices().join(" "));
        for widget in &mut self.widgets {
            if widget.sync(draft) && widget.root.closest("details").is_some() {
                self.fold.flag("open", true);
            }
        }
        let homeless =
            draft.errors.iter().filter(|error| self.widgets.iter().all(|widget| widget.param.key != error.key));
        homeless.map(ToString::to_string).collect()
    }
}
