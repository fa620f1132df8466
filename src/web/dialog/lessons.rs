//! The list of the built-in lessons.

use super::Dialog;
use crate::view::lesson::{LESSONS, Lesson};
use crate::web::action::{Action, button};
use crate::web::dom::el;

pub fn open(dialog: &Dialog) {
    let list = el("ol.lessons");
    for (id, lesson) in LESSONS.iter().filter_map(|(id, _)| Some((id, Lesson::read(id).ok()?))) {
        list.add(&el("li").holding(&[&button("", &lesson.title, Action::StartLesson(id.to_string()))]));
    }
    let own = el("div.buttons").holding(&[&button("", "Open your own lesson…", Action::OpenFile)]);
    dialog.open("Lessons", &[&el("p").with_text("A few minutes each: predict first, then look."), &list, &own]);
}
