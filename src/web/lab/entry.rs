//! The page's entry in the browser's history, which holds what an address cannot: text as it was typed, and the
//! models that are not on show. Any of the browser's stores may refuse: in a sandbox, when full, or if written too often.

use crate::web::dom::window;
use crate::web::values::object;
use js_sys::Reflect;
use wasm_bindgen::JsValue;
use web_sys::Storage;

const ID: &str = "stepsizeLabEntry";
const SAVED: &str = "saved";

#[derive(Clone, Copy, PartialEq)]
pub struct HistoryEntry(u32);

fn stored(name: &str) -> Option<JsValue> {
    Reflect::get(&window().history().ok()?.state().ok()?, &name.into()).ok()
}

fn session() -> Option<Storage> {
    window().session_storage().ok()?
}

impl HistoryEntry {
    pub fn new() -> Self {
        Self(getrandom::u32().unwrap_or_default())
    }

    /// The entry that the browser is at, if we have been there.
    pub fn current() -> Option<Self> {
        Some(Self(stored(ID)?.as_f64()? as u32))
    }

    /// What was last stashed for this entry, or else written to it. It must be the current one.
    pub fn read(self) -> Option<String> {
        let stashed = session().and_then(|session| session.get_item(&self.stash_key()).ok()?);
        stashed.or_else(|| stored(SAVED)?.as_string())
    }

    /// Makes the current entry this one, and says whether the browser agreed.
    pub fn write(self, saved: &str, url: Option<&str>) -> bool {
        let state = object(&[(ID, self.0.into()), (SAVED, saved.into())]);
        let is_written = window().history().and_then(|history| history.replace_state_with_url(&state, "", url)).is_ok();
        if is_written && let Some(session) = session() {
            let _ = session.remove_item(&self.stash_key());
        }
        is_written
    }

    /// Adds an entry with the same address after the current one.
    pub fn push() -> Option<Self> {
        window().history().ok()?.push_state(&object(&[(ID, Self::new().0.into())]), "").ok()?;
        // Past its limit, Chromium ignores the request without a word.
        Self::current()
    }

    /// An entry cannot be written once the browser has begun to leave it, so its last state waits in the tab's storage.
    pub fn stash(self, saved: &str) -> bool {
        session().is_some_and(|session| session.set_item(&self.stash_key(), saved).is_ok())
    }

    pub fn can_stash() -> bool {
        session().is_some()
    }

    fn stash_key(self) -> String {
        format!("stepsize-lab-unwritten-{}", self.0)
    }
}
