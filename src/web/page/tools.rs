//! Undo, Redo and Open a file, which are at hand on every screen.

use crate::scenario::editor::{Direction, Editor};
use crate::web::action::{Action, button};
use crate::web::dom::{El, el};

pub struct Tools {
    pub root: El,
    steps: [(Direction, El); 2],
}

impl Tools {
    pub fn new() -> Self {
        let step = |direction, label, keys| {
            (direction, button(".quiet", label, Action::Go(direction)).with("aria-keyshortcuts", keys))
        };
        let steps = [
            step(Direction::Undo, "Undo", "Control+Z Meta+Z"),
            step(Direction::Redo, "Redo", "Control+Shift+Z Meta+Shift+Z Control+Y"),
        ];
        let open = button(".quiet", "Open a file…", Action::OpenFile);
        Self { root: el("div.buttons.tools").holding(&[&steps[0].1, &steps[1].1, &open]), steps }
    }

    pub fn sync(&self, editor: &Editor) {
        for (direction, button) in &self.steps {
            // A button that was really disabled would drop the keyboard's focus at the last step.
            button.set("aria-disabled", &(!editor.can_go(*direction)).to_string());
        }
    }
}
