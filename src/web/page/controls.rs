//! Which controls are shown, and where: beside the plots, behind the fold, or in the model's editor.

use super::widget::Widget;
use crate::input::param::Param;
use crate::model::Spec;
use crate::scenario::{Scenario, draft::Draft, same_key};
use crate::view;
use crate::web::dom::{El, button, el};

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

/// The keys of the controls beside the plots, behind the fold, and in the editor.
fn places(scenario: &Scenario) -> [Vec<&'static str>; 3] {
    let (spec, view, is_chosen) =
        (scenario.spec, view::chosen(scenario), |key: &&str| scenario.includes("controls", key));
    let own =
        |written: bool| spec.params.iter().filter(move |param| param.is_written() == written).map(|param| param.key);
    let matters = |key: &&str| {
        spec.only_with.iter().all(|(own, other, value)| own != key || scenario.values.text(other) == *value)
    };
    let mut main = vec!["model", "rho"];
    main.extend(own(false).filter(matters).chain(["horizon"]));
    main.extend(view.controls.iter().filter(|key| **key != "coordinate" || scenario.model.dim() > 1));
    let mut folded: Vec<_> = FOLDED.into_iter().filter(|key| !main.contains(key)).collect();
    if !is_chosen(&"all") {
        main.append(&mut folded);
        main.retain(is_chosen);
    }
    [main, folded, own(true).filter(|_| view.id == "model" && is_chosen(&"model")).collect()]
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

    /// The widget for a setting, made if need be.
    fn widget_for(&mut self, param: &'static Param) -> &Widget {
        let index = self.widgets.iter().position(|widget| widget.param.key == param.key).unwrap_or_else(|| {
            self.widgets.push(Widget::new(param));
            self.widgets.len() - 1
        });
        &self.widgets[index]
    }

    fn arrange(&mut self, scenario: &Scenario) {
        let (spec, places) = (scenario.spec, places(scenario));
        self.fold.show(scenario.includes("controls", "all"));
        self.editor.show(!places[2].is_empty());
        // Models that share a key may declare it differently.
        let is_current = |widget: &Widget| {
            places.concat().contains(&widget.param.key)
                && scenario.param(widget.param.key).is_some_and(|param| std::ptr::eq(param, widget.param))
        };
        self.widgets.retain(is_current);
        for (parent, keys) in [self.main.clone(), self.folded.clone(), self.editor.clone()].iter().zip(&places) {
            parent.rebuild(&format!("{} {}", spec.id, keys.join(" ")), |parent| {
                if *parent == self.editor {
                    self.head_editor(spec);
                }
                for param in keys.iter().filter_map(|key| scenario.param(key)) {
                    parent.add(&self.widget_for(param).root);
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

    fn head_editor(&self, Spec { title, equation, about, .. }: &Spec) {
        let files = [&self.restore, &button("", "Open a file…", "open"), &button("", "Save as a file", "save")];
        self.editor.add(&el("div.heading").holding(&[&el("h2").with_text(title), &el("div.buttons").holding(&files)]));
        let advice = format!("${equation}$. {about} Paste from NumPy, MATLAB or a spreadsheet.");
        self.editor.add(&el("p").with_markup(&advice));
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
