//! What a button asks for. It is stored on the button, so that one listener serves them all.

use super::dom::{El, el};
use crate::scenario::editor::Direction;
use js_sys::Uint8Array;
use serde::{Deserialize, Serialize};
use wasm_bindgen::JsCast;

#[derive(Serialize, Deserialize)]
pub enum Action {
    /// Opens the view with this id.
    View(String),
    /// Switches the series with this id, in the plot around the button.
    Toggle(String),
    /// Takes up the view's offer with this index.
    Offer(usize),
    Stop,
    GoOn,
    NewSeed,
    Play,
    Reset,
    Dismiss,
    Go(Direction),
    ListEarlier,
    /// Brings back the earlier model with this index.
    BringBack(usize),
    Introduce,
    ListLessons,
    /// Starts the built-in lesson with this name.
    StartLesson(String),
    LeaveLesson,
    /// Chooses the lesson's option with this index.
    Predict(usize),
    /// Applies the lesson's further settings with this index.
    Try(usize),
    Share,
    /// Ticks or clears all the boxes beside the button, in the Share dialog.
    TickAll(bool),
    SavePage,
    SaveFile,
    OpenFile,
    /// Opens the dialog of the plot around the button.
    Export,
    Download(Format),
    /// Copies the text of the field with this id.
    Copy(String),
    Close,
}

#[derive(Clone, Copy, Serialize, Deserialize)]
pub enum Format {
    Png,
    Svg,
    Csv,
}

const PROPERTY: &str = "action";

impl Action {
    pub fn assign_to(&self, button: &El) {
        let bytes = postcard::to_vec(self).unwrap_or_default();
        button.set_property(PROPERTY, Uint8Array::from(&bytes[..]));
    }

    pub fn of(button: &El) -> Option<Self> {
        postcard::from_bytes(&button.property(PROPERTY).dyn_ref::<Uint8Array>()?.to_vec()).ok()
    }
}

/// A button whose clicks reach the lab as `action`.
pub fn button(classes: &str, label: &str, action: Action) -> El {
    let button = el(&format!("button{classes}")).with("type", "button").with_markup(label);
    action.assign_to(&button);
    button
}
