//! Keeps the settings in the page's URL, for an element that is the whole page.

use crate::input::Checked;
use crate::scenario::{Entries, Scenario, last_given, link, migration};
use crate::web::dom::{framing_window, window};
use crate::web::values::object;
use gloo_timers::callback::Timeout;
use wasm_bindgen::JsValue;

/// Safari allows only 100 writes to the history in 10 seconds, so the URL waits for a pause this long, in milliseconds.
const PAUSE: u32 = 250;

#[derive(Default)]
pub struct Address {
    /// The settings built into the page, which a link adds to.
    pub built_in: Entries,
    writing: Option<Timeout>,
    reported_height: i32,
}

impl Address {
    /// A link that names its version is complete, and sets the built-in settings aside.
    pub fn read(&self) -> Checked<Entries> {
        let location = window().location();
        let linked = link::read(&location.search().unwrap_or_default(), &location.hash().unwrap_or_default())?;
        let is_complete = linked.iter().any(|(key, _)| key == migration::KEY);
        let kept = self.built_in.iter().filter(|(key, _)| !is_complete && last_given(&linked, key).is_none());
        Ok(migration::saved(kept.cloned().chain(linked.clone()).collect()))
    }

    pub fn write_soon(&mut self, scenario: &Scenario) {
        let (scenario, complete) = (scenario.clone(), !self.built_in.is_empty());
        self.writing = Some(Timeout::new(PAUSE, move || write(&scenario, complete, false)));
    }

    /// Leaves the current settings behind in the history, so that Back undoes a change that replaces them all.
    pub fn keep(&mut self, scenario: &Scenario) {
        self.writing = None;
        for push in [false, true] {
            write(scenario, !self.built_in.is_empty(), push);
        }
    }

    pub fn cancel(&mut self) {
        self.writing = None;
    }

    /// Tells a course system how tall its frame should be.
    pub fn report_height(&mut self, height: i32) {
        if let Some(parent) = framing_window()
            && std::mem::replace(&mut self.reported_height, height) != height
        {
            let message = object(&[("subject", "lti.frameResize".into()), ("height", height.into())]);
            let _ = parent.post_message(&message, "*");
        }
    }
}

/// A sandbox may refuse the write; the Share dialog still gives the link there.
fn write(scenario: &Scenario, complete: bool, push: bool) {
    let (location, mut parts) = (window().location(), Vec::new());
    // A link states any later version by itself.
    let lacks_version = migration::lowest_version(scenario) == migration::FIRST;
    parts.extend((complete && lacks_version).then(|| format!("version={}", migration::FIRST)));
    parts.extend(link::fits(scenario).then(|| link::write(scenario)).filter(|settings| !settings.is_empty()));
    let marked = |mark: char, part: String| if part.is_empty() { part } else { format!("{mark}{part}") };
    let page = location.href().unwrap_or_default();
    let url = [
        page.split(['?', '#']).next().unwrap_or_default().into(),
        marked('?', link::foreign_part(&location.search().unwrap_or_default())),
        marked('#', parts.join("&")),
    ]
    .concat();
    let _ = window().history().and_then(|history| {
        if push {
            history.push_state_with_url(&JsValue::NULL, "", Some(&url))
        } else {
            history.replace_state_with_url(&JsValue::NULL, "", Some(&url))
        }
    });
}
