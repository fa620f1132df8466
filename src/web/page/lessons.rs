//! The lesson in progress.

use crate::view::lesson::{LESSONS, Lesson};
use crate::web::action::{Action, button};
use crate::web::dom::{El, el};

pub struct Progress {
    /// The setting `lesson`.
    pub source: String,
    pub lesson: Lesson,
    /// The option that was chosen, or one past the last if the prediction was skipped.
    pub prediction: Option<usize>,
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
            let Lesson { options, tries, .. } = &self.lesson;
            let buttons = el("div.buttons");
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
        let number = LESSONS.iter().position(|(id, _)| *id == self.source);
        let tools = el("div.buttons");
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
        let Lesson { options, answer, notice, .. } = &self.lesson;
        let outcome = el("p.outcome").with("tabindex", "-1");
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
