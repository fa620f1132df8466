//! The page around the plots: title bar, tabs, explanation, progress and notes.

use super::controls::Controls;
use super::headings;
use super::lessons::Progress;
use super::tools::Tools;
use crate::input::number::count;
use crate::model::MODEL;
use crate::planner::results::Status;
use crate::scenario::Scenario;
use crate::view::controls::{EDITOR_VIEW, TABLE_VIEW, editor_view};
use crate::view::display::{CONTROLS, LESSON, PARTS, VIEWS_SHOWN, part};
use crate::view::{self, Page, VIEWS};
use crate::web::action::{Action, button};
use crate::web::choices::menu;
use crate::web::dom::{El, el, framing_window, window};

/// The key in the browser's storage that says that the introduction has been seen.
const INTRODUCED: &str = "stepsize-lab-introduced";

pub struct Shell {
    pub root: El,
    pub lesson: El,
    pub file: El,
    pub tools: Tools,
    header: El,
    recursion: El,
    tabs: El,
    side: El,
    introduction: El,
    introduction_text: El,
    about: El,
    banner: El,
    actions: El,
    story: El,
    notes: El,
    status: El,
    progress: El,
    status_text: El,
    status_button: El,
}

impl Shell {
    /// An element that is the whole page has its landmarks; one inside another page leaves those to its host.
    pub fn new(is_page: bool, controls: &Controls, panels: &El, tooltip: &El, dialog: &El) -> Self {
        let tag = |own: &str, guest: &str| el(if is_page { own } else { guest });
        let buttons = [
            button(".quiet", "What is this?", Action::Introduce).with("id", "introduce"),
            button(".quiet", "Lessons", Action::ListLessons).with("id", "lessons"),
            button(".primary", "Share", Action::Share),
        ];
        let recursion = el("p.recursion");
        let header = tag("header.bar", "div.bar").holding(&[
            &tag("h1.name", "strong.name").with_text("Stepsize Lab"),
            &recursion,
            &el("div.buttons.ways").holding(&buttons.each_ref()),
        ]);
        let tabs = tag("nav.tabs", "div.tabs").with("aria-label", "Views");
        if !is_page {
            tabs.set("role", "group");
        }
        let about = el("p.about");
        let actions = el("div.buttons.actions");
        let story = el("div.story");
        let notes = el("ul.notes");
        let lesson = el("section.card.lesson");
        let progress = el("progress").with("aria-label", "Work done");
        let status_button = button("", "Stop", Action::Stop);
        let status_text = el("span").with("role", "status");
        let status = el("div.status").holding(&[&progress, &status_button, &status_text]);
        let introduction_text = el("p");
        let introduction =
            el("div.introduction").holding(&[&introduction_text, &button("", "Got it", Action::Introduce)]);
        let known =
            window().local_storage().ok().flatten().and_then(|storage| storage.get_item(INTRODUCED).ok()?).is_some();
        let banner = el("div.banner").with("role", "alert");
        let side = el("div.side").holding(&[&controls.main, controls.fold(), &status]);
        let content = el("div.content").holding(&[
            &banner,
            &lesson,
            &introduction,
            &about,
            &controls.editor,
            panels,
            &actions,
            &notes,
        ]);
        let file =
            el("input").with("type", "file").with("accept", ".json,.csv,.tsv,.txt,.tab,.dat,.data").with("hidden", "");
        let body =
            tag("main.body", "div.body").holding(&[&el("div.column").holding(&[&side, &story]), &content, tooltip]);
        let root = el("div.app").with("lang", "en").with("dir", "ltr").holding(&[&header, &tabs, &body, &file, dialog]);
        let fills_window = is_page && framing_window().is_none();
        root.flag("data-window", fills_window);
        // In a frame the host page does the introducing, and the height is fixed.
        root.flag("data-introducing", fills_window && !known);
        Self {
            root,
            lesson,
            file,
            tools: Tools::new(),
            header,
            recursion,
            tabs,
            side,
            introduction,
            introduction_text,
            about,
            banner,
            actions,
            story,
            notes,
            status,
            progress,
            status_text,
            status_button,
        }
    }

    pub fn toggle_introduction(&self) {
        self.root.flag("data-introducing", self.root.get("data-introducing").is_none());
        if let Some(button) = self.header.find("#introduce") {
            button.focus();
        }
        // Storage is refused in a sandbox, and then the introduction just comes back next time.
        let _ = window().local_storage().ok().flatten().map(|storage| storage.set_item(INTRODUCED, "yes"));
    }

    pub fn show_scenario(&self, scenario: &Scenario, messages: &[String]) {
        let current = view::chosen(scenario);
        let has = |part| scenario.includes(&PARTS, part);
        let in_lesson = scenario.given.get(&LESSON).is_some();
        self.recursion.set_markup(&headings::recursion(&scenario.method));
        self.introduction_text.set_markup(&headings::introduction(&scenario.method));
        self.header.show(has(part::HEADER));
        self.introduction.show(has(part::HEADER) && !in_lesson);
        self.story.show(has(part::STORY) && !in_lesson);
        self.notes.show(has(part::NOTES));
        self.about.show(has(part::STORY) && !in_lesson);
        self.about.set_markup(
            if current.id == EDITOR_VIEW && (!scenario.spec.is_editable() || editor_view(scenario.spec) == TABLE_VIEW) {
                scenario.spec.about
            } else {
                current.about
            },
        );
        self.root.flag("data-exports", has(part::EXPORT));
        self.root.flag("data-sideless", self.side.find(".control").is_none() && (!has(part::STORY) || in_lesson));
        self.place_tools(scenario);
        self.show_tabs(scenario, in_lesson);
        self.show_messages(messages);
    }

    /// The tools are in the title bar. A page without one has them below the controls, if its model can be changed.
    fn place_tools(&self, scenario: &Scenario) {
        let has_header = scenario.includes(&PARTS, part::HEADER);
        let (parent, before) =
            if has_header { (&self.header, self.header.0.last_element_child()) } else { (&self.side, None) };
        if self.tools.root.0.parent_element().as_ref() != Some(&parent.0) {
            let _ = parent.0.insert_before(&self.tools.root.0, before.as_deref());
        }
        self.tools.root.show(has_header || scenario.includes(&CONTROLS, MODEL.key));
    }

    fn show_tabs(&self, scenario: &Scenario, in_lesson: bool) {
        let current = view::chosen(scenario);
        let applies = |id| id != TABLE_VIEW || id == editor_view(scenario.spec);
        let shown: Vec<_> = VIEWS
            .iter()
            .filter(|view| scenario.includes(&VIEWS_SHOWN, view.id) && applies(view.id) || view.id == current.id)
            .map(|view| (view.id, view.title))
            .collect();
        self.tabs.show(shown.len() > 1 && !in_lesson);
        self.tabs.rebuild(&format!("{} {shown:?}", current.id), |tabs| {
            for (id, title) in &shown {
                tabs.add(
                    &button("", title, Action::View(id.to_string()))
                        .with("id", &format!("tab-{id}"))
                        .with("aria-current", &(*id == current.id).to_string()),
                );
            }
            let menu = menu(&shown).with("id", "view-menu").with("aria-label", "View");
            menu.set_property("value", current.id);
            tabs.add(&menu);
        });
    }

    fn show_messages(&self, messages: &[String]) {
        self.banner.rebuild(&messages.concat(), |banner| {
            messages.iter().for_each(|message| banner.add(&el("p").with_text(message)));
            if !messages.is_empty() {
                banner.add(&el("p").with_text("The plots show the settings that were accepted. ").holding(&[&button(
                    "",
                    "Dismiss",
                    Action::Dismiss,
                )]));
            }
        });
    }

    pub fn show_lesson(&self, progress: Option<&Progress>, may_leave: bool) {
        self.lesson.show(progress.is_some());
        self.root.flag("data-predicting", progress.is_some_and(Progress::is_predicting));
        if let Some(progress) = progress {
            progress.show(&self.lesson, may_leave);
        }
    }

    pub fn show_page(&self, page: &Page) {
        for (parent, tag, texts) in [(&self.story, "p", &page.story), (&self.notes, "li", &page.notes)] {
            parent.rebuild(&texts.concat(), |parent| {
                texts.iter().for_each(|text| parent.add(&el(tag).with_markup(text)))
            });
        }
        self.actions.flag("data-remedy", page.actions.iter().any(|action| action.is_remedy));
        self.actions.rebuild(&page.actions.iter().map(|action| action.label.as_str()).collect::<String>(), |parent| {
            for (index, action) in page.actions.iter().enumerate() {
                parent.add(
                    &button(if index == 0 { ".primary" } else { "" }, &action.label, Action::Offer(index))
                        .with("id", &format!("action-{index}")),
                );
            }
        });
    }

    pub fn show_status(&self, status: Status, horizon: u64, unapplied: &[&str]) {
        // A message in the banner says so itself.
        let is_refused = !unapplied.is_empty() && self.banner.find("p").is_none();
        let text = match status.reached {
            _ if is_refused => {
                format!("Not applied: {}. The plots show the last valid settings.", unapplied.join(", "))
            }
            _ if status.busy || !status.paused => String::new(),
            Some(n) => format!("Paused at step {} of {}.", count(n as f64), count(horizon as f64)),
            None => "Paused with work left to do.".into(),
        };
        self.root.flag("data-refused", is_refused);
        self.status.flag("data-active", status.busy || status.paused);
        self.progress.set_property("value", status.progress);
        self.status_text.set_text(&text);
        self.status_button.set_text(if status.busy || !status.paused { "Stop" } else { "Go on" });
        if status.busy { Action::Stop } else { Action::GoOn }.assign_to(&self.status_button);
    }
}
