//! An event listener that lasts as long as it is held.

use wasm_bindgen::prelude::*;
use web_sys::{Event, EventTarget};

/// It may be entered again while it runs. That happens when it removes a focused field, for which the browser sends
/// `change` and `focusout` at once.
pub struct Listener {
    target: EventTarget,
    name: &'static str,
    captures: bool,
    callback: Closure<dyn Fn(Event)>,
}

impl Listener {
    pub fn new(target: &EventTarget, name: &'static str, captures: bool, react: impl Fn(Event) + 'static) -> Self {
        let callback = Closure::<dyn Fn(Event)>::new(react);
        let _ = target.add_event_listener_with_callback_and_bool(name, callback.as_ref().unchecked_ref(), captures);
        Self { target: target.clone(), name, captures, callback }
    }
}

impl Drop for Listener {
    fn drop(&mut self) {
        let callback = self.callback.as_ref().unchecked_ref();
        let _ = self.target.remove_event_listener_with_callback_and_bool(self.name, callback, self.captures);
    }
}
