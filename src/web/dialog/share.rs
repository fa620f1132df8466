//! The Share dialog: choose what to show, see it, and take it away in one of four forms.

use super::{Dialog, copyable, download_text};
use crate::input::param::Kind;
use crate::plot::markup;
use crate::scenario::{Scenario, link};
use crate::view::{self, Page, embed};
use crate::web::action::{Action, button};
use crate::web::dom::{El, el};
use crate::web::page::widget::{checkboxes, tick, ticked};

/// The width of a typical course page's column, at which the frame's height is measured.
const PREVIEW_WIDTH: f64 = 900.0;

const NOT_PUBLIC: &str = "This copy is not on a public site, so others cannot open links to it. Enter the address of a hosted \
    copy, or share the HTML file.";

pub struct Share {
    scenario: Scenario,
    root: El,
    address: El,
    pub preview: El,
    window: El,
}

/// A titled group of checkboxes for the setting `key`.
fn group(key: &str, legend: &str, options: &[(&str, &str)], is_ticked: &dyn Fn(&str) -> bool) -> El {
    let boxes = checkboxes(key, options);
    tick(&boxes, is_ticked);
    let shortcuts = [("All", true), ("None", false)].map(|(label, on)| {
        let name = format!("{legend}: {}", label.to_ascii_lowercase());
        button(".quiet", label, Action::Tick { key: key.into(), on }).with("aria-label", &name)
    });
    el("fieldset").holding(&[
        &el("legend").with_text(legend),
        &el("div.buttons").holding(&shortcuts.each_ref()),
        &boxes,
    ])
}

fn choices(scenario: &Scenario, page: &Page) -> El {
    let choices = el("div.share-choices");
    for (key, legend) in [("views", "Views with a tab"), ("controls", "Controls"), ("parts", "Other parts")] {
        let Some(Kind::Choices(options)) = scenario.param(key).map(|param| param.kind) else { continue };
        let mut options = options();
        options.retain(|(id, _)| key != "controls" || scenario.param(id).is_some());
        choices.add(&group(key, legend, &options, &|id| scenario.includes(key, id)));
    }
    let titles: Vec<_> = page.plots().map(|plot| markup::plain(&plot.title)).collect();
    if titles.len() > 1 {
        let plots: Vec<_> = page.plots().zip(&titles).map(|(plot, title)| (plot.id.as_str(), title.as_str())).collect();
        choices.add(&group("plots", &format!("Plots of “{}”", view::chosen(scenario).title), &plots, &|_| true));
    }
    choices
}

impl Share {
    /// `address` is where this copy of the app was loaded from.
    pub fn open(dialog: &Dialog, scenario: &Scenario, page: &Page, address: &str) -> Self {
        let field = el("input").with("type", "text").with("id", "share-address").with("spellcheck", "false");
        field.set_property("value", address);
        let is_public =
            address.starts_with("http") && !["//localhost", "//127.0.0.1"].iter().any(|local| address.contains(local));
        let preview = el("stepsize-lab");
        preview.style("width", &format!("{PREVIEW_WIDTH}px"));
        let window = el("div.preview").with("inert", "").holding(&[&preview]);
        let results = el("div.share-results").holding(&[
            &copyable("share-link", "Link", ""),
            &copyable("share-iframe", "Frame, for a course page", ""),
            &copyable("share-element", "Script and element, for your own page", ""),
            &el("div.buttons").holding(&[
                &button(".primary", "Download as one HTML file", Action::SavePage),
                &button("", "Save the settings", Action::SaveFile),
                &button("", "Open saved settings…", Action::OpenFile),
            ]),
            &el("div.copyable").holding(&[
                &el("label").with("for", "share-address").with_text("Address of the app"),
                &field,
                &el("span").with_text(if is_public { "" } else { NOT_PUBLIC }),
            ]),
            &el("h3").with_text("Preview"),
            &window,
        ]);
        let root = el("div.share").holding(&[&choices(scenario, page), &results]);
        let share = Self { scenario: scenario.clone(), root, address: field, preview, window };
        share.refresh();
        dialog.open("Share and embed", &[&share.root]);
        share
    }

    fn tailored(&self) -> Scenario {
        let choice = |key: &str| {
            let chosen = ticked(&self.root.find(&format!("[data-choices={key}]"))?);
            let is_default = chosen == "all" || key == "plots" && chosen == "none";
            (!is_default || key != "plots")
                .then(|| (key.into(), if is_default { serde_json::Value::Null } else { chosen.into() }))
        };
        self.scenario
            .with(&["views", "controls", "parts", "plots"].into_iter().filter_map(choice).collect())
            .unwrap_or_else(|_| self.scenario.clone())
    }

    pub fn tick_all(&self, key: &str, on: bool) {
        if let Some(group) = self.root.find(&format!("[data-choices={key}]")) {
            tick(&group, &|_| on);
        }
        self.refresh();
    }

    /// Brings the preview and the snippets into line with the choices.
    pub fn refresh(&self) {
        let (scenario, address, height) = (self.tailored(), self.address.value(), self.preview.html().offset_height());
        for param in scenario.params() {
            match scenario.given.get(param.key).map(|value| value.to_text()) {
                text if text == self.preview.get(param.key) => {}
                Some(text) => self.preview.set(param.key, &text),
                None => self.preview.flag(param.key, false),
            }
        }
        let scale = (f64::from(self.window.0.client_width()) / PREVIEW_WIDTH).clamp(0.1, 1.0);
        self.preview.style("transform", &format!("scale({scale})"));
        self.window.style("height", &format!("{:.0}px", f64::from(height) * scale));
        let snippets = [
            ("#share-link", embed::link(&scenario, &address)),
            ("#share-iframe", embed::iframe(&scenario, &address, height as u32)),
            ("#share-element", embed::element(&scenario, &address)),
        ];
        for (id, text) in snippets {
            let text = if !link::fits(&scenario) && id != "#share-element" { link::TOO_LARGE.into() } else { text };
            if let Some(field) = self.root.find(id).filter(|field| field.value() != text) {
                field.set_property("value", text);
            }
        }
    }

    pub fn save_page(&self, script: &str) {
        download_text("stepsize-lab.html", "text/html", &embed::whole_page(&self.tailored(), script));
    }
}
