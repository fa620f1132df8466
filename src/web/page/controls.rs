//! The controls on the page: beside the plots, behind the folds, and in the model's editor.

use super::widget::Widget;
use crate::input::param::Param;
use crate::model::data::MISSING;
use crate::scenario::{Scenario, draft::Draft, editor::Editor};
use crate::view::controls::Layout;
use crate::web::action::{Action, button};
use crate::web::dom::{El, el};

const PASTING: &str = "Paste from NumPy, pandas, R, MATLAB, LaTeX or a spreadsheet.";

const DROPPING: &str = "Drop a CSV or TSV file here, open one, or paste from a spreadsheet. Your data never leave this \
    device: nothing is uploaded. But a link or file that you share holds the table, and so may this page’s address.";

/// Controls that are shown on request.
struct Fold {
    root: El,
    title: El,
    list: El,
}

impl Fold {
    fn new(title: &str) -> Self {
        let title = el("summary").with_text(title);
        let list = el("div.group");
        Self { root: el("details").holding(&[&title, &list]), title, list }
    }
}

pub struct Controls {
    pub main: El,
    pub editor: El,
    problem: El,
    step: El,
    run: El,
    step_details: Fold,
    minor: Fold,
    /// Whether any of the step's details was given when they were last shown.
    had_details: bool,
    editor_title: El,
    editor_heading: El,
    editor_advice: El,
    /// Leads to the models that a copy or a file has taken the place of.
    earlier: El,
    open_table: El,
    notices: El,
    widgets: Vec<Widget>,
}

impl Controls {
    pub fn new() -> Self {
        let minor = Fold::new("More settings");
        minor.list.set("class", "controls");
        minor.root.add(&el("div.buttons").holding(&[&button("", "Reset to the paper’s settings", Action::Reset)]));
        let earlier = button("", "", Action::ListEarlier).with("aria-haspopup", "dialog");
        let open_table = button(".primary", "Open a table…", Action::OpenFile);
        let files =
            el("div.buttons").holding(&[&earlier, &open_table, &button("", "Save as a file", Action::SaveFile)]);
        let editor_title = el("h2");
        Self {
            main: el("div.controls"),
            editor: el("section.card.editor").with("aria-label", "Model editor"),
            problem: el("div.group"),
            step: el("div.group"),
            run: el("div.group"),
            step_details: Fold::new(""),
            minor,
            had_details: false,
            editor_heading: el("div.heading").holding(&[&editor_title, &files]),
            editor_title,
            editor_advice: el("p"),
            earlier,
            open_table,
            notices: el("p.notice").with("role", "status"),
            widgets: Vec::new(),
        }
    }

    /// The fold with the minor settings.
    pub fn fold(&self) -> &El {
        &self.minor.root
    }

    pub fn widget(&self, key: &str) -> Option<&Widget> {
        self.widgets.iter().find(|widget| widget.param.key == key)
    }

    /// The settings that have a control on the page.
    pub fn keys(&self) -> Vec<&'static str> {
        self.widgets.iter().map(|widget| widget.param.key).collect()
    }

    fn roots(&self, params: &[&Param]) -> Vec<&El> {
        params.iter().filter_map(|param| Some(&self.widget(param.key)?.root)).collect()
    }

    /// Keeps the widgets that are still wanted, with their focus and caret, and makes the rest.
    fn provide(&mut self, layout: &Layout) {
        // Models that share a key may declare it differently, so it must be the very same declaration.
        self.widgets.retain(|widget| layout.all().any(|param| std::ptr::eq(param, widget.param)));
        for param in layout.all() {
            if self.widget(param.key).is_none() {
                self.widgets.push(Widget::new(param, layout.editor.contains(&param)));
            }
        }
    }

    fn arrange(&mut self, scenario: &Scenario) {
        let layout = Layout::of(scenario);
        self.provide(&layout);
        let is_whole = !layout.minor.is_empty();
        self.problem.set_children(&self.roots(&layout.problem));
        self.step.set_children(&[self.roots(&layout.step), vec![&self.step_details.root]].concat());
        self.run.set_children(&self.roots(&layout.run));
        let groups = vec![&self.problem, &self.step, &self.run];
        self.main.set_children(&if is_whole { groups } else { self.roots(&layout.named) });
        self.minor.list.set_children(&self.roots(&layout.minor));
        self.minor.root.show(is_whole);
        self.arrange_step_details(scenario, &layout);
        self.arrange_editor(scenario, &layout);
    }

    fn arrange_step_details(&mut self, scenario: &Scenario, layout: &Layout) {
        self.step_details.list.set_children(&self.roots(&layout.step_details));
        self.step_details.title.set_text(layout.step_details_title());
        // It opens once, so that the user can close it again.
        let has_details = layout.has_given_details(scenario);
        if has_details && !self.had_details {
            self.step_details.root.flag("open", true);
        }
        self.had_details = has_details;
    }

    fn arrange_editor(&self, scenario: &Scenario, layout: &Layout) {
        let spec = scenario.spec;
        let is_shown = !layout.editor.is_empty();
        self.editor.show(is_shown);
        let has_table = layout.editor.iter().any(|param| param.is_tabular());
        self.editor.flag("data-table", has_table);
        self.open_table.show(has_table);
        if is_shown {
            self.editor_title.set_text(spec.title);
            let advice = || format!("${}$. {} {PASTING}", (spec.equation)(), spec.about);
            self.editor_advice.set_markup(&if has_table { DROPPING.into() } else { advice() });
        }
        let head = vec![&self.editor_heading, &self.editor_advice];
        self.editor.set_children(&[head, self.roots(&layout.editor), vec![&self.notices]].concat());
    }

    pub fn sync(&mut self, editor: &Editor) {
        let draft = editor.draft();
        self.arrange(&draft.scenario);
        self.notices.set_text(&draft.scenario.model.notices().join(" "));
        let earlier_count = editor.earlier().count();
        self.earlier.show(earlier_count > 0);
        self.earlier.set_text(&format!("Your earlier models ({earlier_count})"));
        for widget in &mut self.widgets {
            widget.root.flag("data-main", widget.param == draft.scenario.method.schedule.main_setting());
            if *widget.param == MISSING {
                widget
                    .root
                    .show(draft.table().is_some_and(|table| table.columns.iter().any(|column| column.blanks > 0)));
            }
            let has_error = widget.sync(draft);
            if has_error && let Some(fold) = widget.root.closest("details") {
                fold.flag("open", true);
            }
        }
    }

    /// The messages that have no control to stand beside.
    pub fn homeless_messages(&self, draft: &Draft) -> Vec<String> {
        let homeless = draft.errors.iter().filter(|error| self.widget(&error.key).is_none());
        homeless.filter(|error| !draft.is_dismissed(error)).map(ToString::to_string).collect()
    }
}
