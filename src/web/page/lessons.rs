//! The list of lessons, and the lesson in progress.

use crate::view::lesson::{LESSONS, Lesson};
use crate::web::action::{Action, button};
use crate::web::dialog::Dialog;
use crate::web::dom::{El, el};

pub struct Progress {
    /// The setting `lesson`.
    pub source: String,
    pub lesson: Lesson,
    /// The option that was chosen, or one past the last if the prediction was skipped.
    pub prediction: Option<usize>,
}

pub fn open_list(dialog: &Dialog) {
    let list = el("ol.lessons");
    for (id, lesson) in LESSONS.iter().filter_map(|(id, _)| Some((id, Lesson::read(id).ok()?))) {
        list.add(&el("li").holding(&[&button("", &lesson.title, Action::StartLesson(id.to_string()))]));
    }
    let own = el("div.buttons").holding(&[&button("", "Open your own lesson…", Action::OpenFile)]);
    dialog.open("Lessons", &[&el("p").with_text("A few minutes each: predict first, then look."), &list, &own]);
}

impl Progress {
    /// The plots stay hidden until the reader has committed to a prediction.
    pub fn is_predicting(&self) -> bool {
        self.prediction.is_none() && !self.lesson.options.is_empty()
    }

    pub fn show(&self, card: &El, may_leave: bool) {
        card.rebuild(&format!("{} {:?} {may_leave}", self.source, self.prediction), |card| {
            card.add(&self.heading(may_leave));
            card.add(&el("p").with_markup(&self.lesson.question));
            let (buttons, Lesson { options, tries, .. }) = (el("div.buttons"), &self.lesson);
            if self.is_predicting() {
                for (index, option) in options.iter().enumerate() {
                    buttons.add(&button(".option", option, Action::Predict(index)));
                }
                buttons.add(&button(".quiet", "Just show me", Action::Predict(options.len())));
            } else {
                card.add(&self.outcome());
                for (index, (label, _)) in tries.iter().enumerate() {
                    buttons.add(&button("", label, Action::Try(index)));
                }
            }
            card.add(&buttons);
        });
    }

    fn heading(&self, may_leave: bool) -> El {
        let (number, tools) = (LESSONS.iter().position(|(id, _)| *id == self.source), el("div.buttons"));
        if may_leave {
            if let Some((next, _)) = number.and_then(|index| LESSONS.get(index + 1)) {
                tools.add(
                    &button(".quiet", "Next lesson", Action::StartLesson(next.to_string())).with("id", "next-lesson"),
                );
            }
            tools.add(&button(".quiet", "Leave", Action::LeaveLesson));
        }
        let prefix = number.map_or(String::new(), |index| format!("Lesson {}: ", index + 1));
        el("div.heading").holding(&[&el("h2").with_markup(&(prefix + &self.lesson.title)), &tools])
    }

    fn outcome(&self) -> El {
        let (outcome, Lesson { options, answer, notice, .. }) = (el("p.outcome").with("tabindex", "-1"), &self.lesson);
        let verdict = match self.prediction {
            Some(chosen) if chosen == *answer => "Right",
            Some(chosen) if chosen < options.len() => "Not quite. The answer",
            _ => "The answer",
        };
        if let Some(answer) = options.get(*answer) {
            outcome.add(&el("strong").with_markup(&format!("{verdict}: {}. ", answer.trim_end_matches('.'))));
        }
        outcome.with_markup(notice)
    }
}
