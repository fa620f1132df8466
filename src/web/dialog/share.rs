//! The Share dialog: choose what to show, see it, and take it away in one of four forms.

use super::{Dialog, copyable, download_text};
use crate::input::param::{ALL, NONE, Param, Values};
use crate::plot::markup;
use crate::scenario::{Scenario, link};
use crate::view::display::{self, CONTROLS, PARTS, PLOTS, VIEWS_SHOWN};
use crate::view::{self, Page, embed};
use crate::web::action::{Action, button};
use crate::web::choices::{checkboxes, tick, ticked};
use crate::web::dom::{El, el};
use std::cell::Cell;

/// The width of a typical course page's column, at which the frame's height is measured.
const PREVIEW_WIDTH: f64 = 900.0;

/// In bytes. Breaking a much longer snippet into lines holds the page up.
const LONGEST_WRAPPED: usize = 20_000;

const NOT_PUBLIC: &str = "This copy is not on a public site, so others cannot open links to it. Enter the address of a hosted \
    copy, or share the HTML file.";

pub struct Share {
    /// The settings, the address and the height that the snippets were last written for.
    written_for: Cell<Option<(Values, String, i32)>>,
    scenario: Scenario,
    root: El,
    address: El,
    pub preview: El,
    window: El,
}

/// The settings that the author ticks options of, each with its heading.
const TICKED: [(&Param, &str); 3] =
    [(&VIEWS_SHOWN, "Views with a tab"), (&CONTROLS, "Controls"), (&PARTS, "Other parts")];

/// A titled group of checkboxes for a setting.
fn group(param: &Param, legend: &str, options: &[(&str, String)], is_ticked: &dyn Fn(&str) -> bool) -> El {
    let boxes = checkboxes(param.key, options);
    tick(&boxes, is_ticked);
    let shortcuts = [("All", true), ("None", false)].map(|(label, on)| {
        let name = format!("{legend}: {}", label.to_ascii_lowercase());
        button(".quiet", label, Action::TickAll(on)).with("aria-label", &name)
    });
    el("fieldset").holding(&[
        &el("legend").with_text(legend),
        &el("div.buttons").holding(&shortcuts.each_ref()),
        &boxes,
    ])
}

fn choices(scenario: &Scenario, page: &Page) -> El {
    let choices = el("div.share-choices");
    for (param, legend) in TICKED {
        choices.add(&group(param, legend, &display::options_for(scenario, param), &|id| scenario.includes(param, id)));
    }
    let plots: Vec<_> = page.plots().map(|plot| (plot.id.as_str(), markup::plain(&plot.title))).collect();
    if plots.len() > 1 {
        choices.add(&group(&PLOTS, &format!("Plots of “{}”", view::chosen(scenario).title), &plots, &|_| true));
    }
    choices
}

fn data_warning(scenario: &Scenario) -> String {
    scenario.source.table.as_ref().map_or(String::new(), |table| {
        format!(
            "Every link, snippet and file here carries your whole table: {}, with any that are left out of the fit. \
             Whoever gets one can read it.",
            table.size()
        )
    })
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
        let share =
            Self { written_for: Cell::default(), scenario: scenario.clone(), root, address: field, preview, window };
        share.refresh();
        dialog.open("Share and embed", &[&el("p.notice.warning").with_text(&data_warning(scenario)), &share.root]);
        share
    }

    /// What is ticked for a setting, if the dialog asks about it.
    fn chosen(&self, param: &Param) -> Option<String> {
        Some(ticked(&self.root.find(&format!("[data-choices={}]", param.key))?))
    }

    fn tailored(&self) -> Scenario {
        let unless_all = |param: &Param| Some(param.set_to(Some(self.chosen(param)?).filter(|chosen| chosen != ALL)));
        let changes = TICKED.into_iter().filter_map(|(param, _)| unless_all(param));
        // The boxes are only for the plots on show, so ticking all or none of them leaves the setting as it is.
        let plots = self.chosen(&PLOTS).filter(|chosen| chosen != ALL && chosen != NONE);
        let changes = changes.chain(plots.map(|plots| PLOTS.set_to(plots)));
        self.scenario.with(&changes.collect()).unwrap_or_else(|_| self.scenario.clone())
    }

    /// Ticks or clears the boxes that stand with a button.
    pub fn tick_all(&self, button: &El, on: bool) {
        if let Some(group) = button.closest("fieldset").and_then(|fieldset| fieldset.find("[data-choices]")) {
            tick(&group, &|_| on);
        }
        self.refresh();
    }

    /// Brings the preview and the snippets into line with the choices.
    pub fn refresh(&self) {
        let scenario = self.tailored();
        let address = self.address.value();
        let height = self.preview.html().offset_height();
        let scale = (f64::from(self.window.0.client_width()) / PREVIEW_WIDTH).clamp(0.1, 1.0);
        self.preview.style("transform", &format!("scale({scale})"));
        self.window.style("height", &format!("{:.0}px", f64::from(height) * scale));
        // This runs in every frame, and a large model takes longer than that to write down.
        let wanted = Some((scenario.given.clone(), address.clone(), height));
        if self.written_for.replace(wanted.clone()) == wanted {
            return;
        }
        for param in scenario.params() {
            match scenario.given.get(param).map(|value| value.to_text()) {
                text if text == self.preview.get(param.key) => {}
                Some(text) => self.preview.set(param.key, &text),
                None => self.preview.flag(param.key, false),
            }
        }
        let fits = link::fits(&scenario);
        let written_if = |fits: bool, write: &dyn Fn() -> String| if fits { write() } else { link::TOO_LARGE.into() };
        let snippets = [
            ("#share-link", written_if(fits, &|| embed::link(&scenario, &address))),
            ("#share-iframe", written_if(fits, &|| embed::iframe(&scenario, &address, height as u32))),
            (
                "#share-element",
                written_if(fits || scenario.source.table.is_none(), &|| embed::element(&scenario, &address)),
            ),
        ];
        for (id, text) in snippets {
            if let Some(field) = self.root.find(id).filter(|field| field.value() != text) {
                field.set("wrap", if text.len() > LONGEST_WRAPPED { "off" } else { "soft" });
                field.set_property("value", text);
            }
        }
    }

    pub fn save_page(&self, script: &str) {
        download_text("stepsize-lab.html", "text/html", &embed::whole_page(&self.tailored(), script));
    }
}
