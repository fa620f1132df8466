//! Keeps the page's URL and history in step with the editor, for an element that is the whole page.

use super::entry::HistoryEntry;
use crate::input::Checked;
use crate::scenario::editor::{Extent, Saved, Snapshot};
use crate::scenario::{Entries, site, site::Site};
use crate::view::{display::DISPLAY, lesson};
use crate::web::dom::{framing_window, now, window};
use crate::web::values::object;
use gloo_timers::callback::Timeout;
use std::cell::Cell;
use std::rc::Rc;

/// Safari allows only 100 writes to the history in 10 seconds, so the URL waits for a pause this long, in milliseconds.
const PAUSE: u32 = 250;

/// A state that is to be written to an entry.
struct PendingWrite {
    state: Snapshot,
    entry: HistoryEntry,
    site: Rc<Site>,
    hosts_query: String,
}

pub struct Address {
    site: Rc<Site>,
    entry: HistoryEntry,
    hosts_query: String,
    /// It stays here until the browser has taken it.
    unwritten: Rc<Cell<Option<PendingWrite>>>,
    timer: Option<Timeout>,
    /// The last state of the entry that Back or Forward left before it was written.
    left: Option<(HistoryEntry, String)>,
    typing_written_at: f64,
    reported_height: i32,
}

fn query() -> String {
    window().location().search().unwrap_or_default()
}

fn fragment() -> String {
    window().location().hash().unwrap_or_default()
}

/// A sandboxed frame has no storage, and a reload wipes its entry. Only its address lasts, and nobody sees that.
fn is_sandboxed() -> bool {
    framing_window().is_some() && !HistoryEntry::can_stash()
}

impl Address {
    pub fn new(built_in: Entries) -> Self {
        Self {
            site: Rc::new(Site { built_in, display: DISPLAY, expand: lesson::expand }),
            entry: HistoryEntry::new(),
            hosts_query: String::new(),
            unwritten: Rc::default(),
            timer: None,
            left: None,
            typing_written_at: f64::NEG_INFINITY,
            reported_height: 0,
        }
    }

    /// Takes up the entry that the browser has come to, and gives what was saved in it.
    pub fn arrive(&mut self) -> Saved {
        self.timer = None;
        self.entry = HistoryEntry::current().unwrap_or_else(HistoryEntry::new);
        let fragment = fragment();
        let (settings, attached) = site::detach_saved(&fragment);
        self.hosts_query = self.site.hosts_part(&query(), settings);
        let remembered = self.left.take_if(|(entry, _)| *entry == self.entry).map(|(_, saved)| saved);
        if let Some(PendingWrite { state, entry, .. }) = self.unwritten.take() {
            let saved = state.write(Extent::Whole);
            if !entry.stash(&saved) {
                self.left = Some((entry, saved));
            }
        }
        remembered.or_else(|| self.entry.read()).or(attached).map(|saved| Saved::read(&saved)).unwrap_or_default()
    }

    pub fn linked(&self) -> Checked<Entries> {
        self.site.read(&query(), site::detach_saved(&fragment()).0)
    }

    pub fn built_in(&self) -> Entries {
        lesson::expand(self.site.built_in.clone())
    }

    /// Notes the kept models in an entry whose link, which stays as it came, says what is on the page.
    pub fn write_kept(&self, state: &Snapshot) {
        let _ = self.entry.write(&state.write(Extent::Kept), None) || self.entry.write("", None);
    }

    pub fn write_soon(&mut self, state: &Snapshot) {
        self.unwritten.set(Some(self.update(state)));
        let unwritten = self.unwritten.clone();
        self.timer =
            Some(Timeout::new(PAUSE, move || unwritten.set(unwritten.take().filter(|update| !update.write()))));
    }

    /// Where nothing can be saved as the page goes, as in a sandbox, a key does not wait for a pause. This at most
    /// doubles the writes, which keeps them within Safari's limit.
    pub fn write_typing(&mut self, state: &Snapshot) {
        if !HistoryEntry::can_stash() && now() - self.typing_written_at >= f64::from(PAUSE) {
            self.typing_written_at = now();
            self.update(state).write();
        }
        self.write_soon(state);
    }

    /// Leaves the state behind in the history, so that Back undoes a change that replaces all settings.
    pub fn leave_behind(&mut self, state: &Snapshot) {
        self.timer = None;
        self.unwritten.take();
        self.update(state).write();
        self.entry = HistoryEntry::push().unwrap_or(self.entry);
    }

    /// Saves what the pause has held back, since the page is about to go.
    pub fn hurry(&self) {
        if let Some(update) = self.unwritten.take() {
            update.entry.stash(&update.state.write(Extent::Whole));
            // The browser may keep the page, for Back to return to.
            self.unwritten.set(Some(update));
        }
    }

    fn update(&self, state: &Snapshot) -> PendingWrite {
        PendingWrite {
            state: state.clone(),
            entry: self.entry,
            site: self.site.clone(),
            hosts_query: self.hosts_query.clone(),
        }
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

impl PendingWrite {
    /// Writes as much as the browser takes, and says whether that was all. Where a sandbox refuses the address, the
    /// Share dialog still gives the link.
    fn write(&self) -> bool {
        // The browser may have moved on before telling us.
        if HistoryEntry::current().is_some_and(|current| current != self.entry) {
            return false;
        }
        let whole = self.state.write(Extent::Whole);
        let url = self.url(&whole);
        if self.entry.write(&whole, Some(&url)) || self.entry.write(&whole, None) {
            return true;
        }
        let _ = self.entry.write(&self.state.write(Extent::Page), Some(&url)) || self.entry.write("", Some(&url));
        false
    }

    fn url(&self, saved: &str) -> String {
        let marked = |mark: char, part: &str| if part.is_empty() { String::new() } else { format!("{mark}{part}") };
        let address = window().location().href().unwrap_or_default();
        let page = address.split(['?', '#']).next().unwrap_or_default();
        let fragment = self.site.fragment(&self.state.draft.scenario, &self.hosts_query);
        let fragment = if is_sandboxed() { site::attach_saved(&fragment, saved) } else { fragment };
        format!("{page}{}{}", marked('?', &self.hosts_query), marked('#', &fragment))
    }
}
