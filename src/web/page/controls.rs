//! Which controls are shown, and where: beside the plots, behind the fold, or in the model's editor.

use super::widget::Widget;
use crate::input::param::Param;
use crate::model::Spec;
use crate::scenario::{Scenario, draft::Draft, editor::Editor};
use crate::view;
use crate::web::action::{Action, button};
use crate::web::dom::{El, el};

const FOLDED: [&str; 8] = ["alpha0", "burn_in", "runs", "spread", "theta0", "seed", "forms", "theme"];

pub struct Controls {
    pub main: El,
    pub fold: El,
    pub editor: El,
    /// Leads to the models that a copy or a file has taken the place of.
    earlier: El,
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
        let buttons = el("div.buttons").holding(&[&button("", "Reset to the paper’s settings", Action::Reset)]);
        let fold = el("details").holding(&[&el("summary").with_text("More settings"), &folded, &buttons]);
        let (main, editor) = (el("div.controls"), el("section.card.editor").with("aria-label", "Model editor"));
        Self {
            main,
            fold,
            editor,
            earlier: button("", "", Action::ListEarlier).with("aria-haspopup", "dialog"),
            folded,
            notices: el("p.notice").with("role", "status"),
            widgets: Vec::new(),
        }
    }

    pub fn widget(&self, key: &str) -> Option<&Widget> {
        self.widgets.iter().find(|widget| widget.param.key == key)
    }

    /// The settings that have a control on the page.
    pub fn keys(&self) -> Vec<&'static str> {
        self.widgets.iter().map(|widget| widget.param.key).collect()
    }

    /// The widget for a setting, made if need be.
    fn widget_for(&mut self, param: &'static Param, is_large: bool) -> &Widget {
        let index = self.widgets.iter().position(|widget| widget.param.key == param.key).unwrap_or_else(|| {
            self.widgets.push(Widget::new(param, is_large));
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
                    let is_large = *parent == self.editor;
                    parent.add(&self.widget_for(param, is_large).root);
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
        let files = [&self.earlier, &button("", "Save as a file", Action::SaveFile)];
        self.editor.add(&el("div.heading").holding(&[&el("h2").with_text(title), &el("div.buttons").holding(&files)]));
        let advice = format!("${equation}$. {about} Paste from NumPy, MATLAB or a spreadsheet.");
        self.editor.add(&el("p").with_markup(&advice));
    }

    pub fn sync(&mut self, editor: &Editor) {
        let draft = editor.draft();
        self.arrange(&draft.scenario);
        self.notices.set_text(&draft.scenario.model.notices().join(" "));
        let earlier_count = editor.earlier().count();
        self.earlier.show(earlier_count > 0);
        self.earlier.set_text(&format!("Your earlier models ({earlier_count})"));
        for widget in &mut self.widgets {
            if widget.sync(draft) && widget.root.closest("details").is_some() {
                self.fold.flag("open", true);
            }
        }
    }

    /// The messages that have no control to stand beside.
    pub fn homeless_messages(&self, draft: &Draft) -> Vec<String> {
        let homeless = draft.errors.iter().filter(|error| self.widget(&error.key).is_none());
        homeless.filter(|error| !draft.is_dismissed(error)).map(ToString::to_string).collect()
    }
}
