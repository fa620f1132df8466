//! The list of lessons, and the lesson in progress.

use super::dialog::Dialog;
use super::dom::{El, button, el};
use crate::view::lesson::{LESSONS, Lesson};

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
        list.add(&el("li").holding(&[&button("", &lesson.title, &format!("lesson {id}"))]));
    }
    let own = el("div.buttons").holding(&[&button("", "Open your own lesson…", "open")]);
    dialog.open("Lessons", &[&el("p").with_text("A few minutes each: predict first, then look."), &list, &own]);
}

impl Progress {
    /// The plots stay hidden until the reader has committed to a prediction.
    pub fn is_predicting(&self) -> bool {
        self.prediction.is_none() && !self.lesson.options.is_empty()
    }

    pub fn show(&self, card: &El, may_leave: bool) {
        let (lesson, number) = (&self.lesson, LESSONS.iter().position(|(id, _)| *id == self.source));
        card.rebuild(&format!("{} {:?} {may_leave}", self.source, self.prediction), |card| {
            let (title, tools) = (
                number.map_or(lesson.title.clone(), |index| format!("Lesson {}: {}", index + 1, lesson.title)),
                el("div.buttons"),
            );
            if may_leave {
                number.and_then(|index| LESSONS.get(index + 1)).inspect(|(id, _)| {
                    tools.add(&button(".quiet", "Next lesson", &format!("lesson {id}")).with("id", "next-lesson"))
                });
                tools.add(&button(".quiet", "Leave", "lesson"));
            }
            card.add(&el("div.heading").holding(&[&el("h2").with_markup(&title), &tools]));
            card.add(&el("p").with_markup(&lesson.question));
            let buttons = el("div.buttons");
            if self.is_predicting() {
                lesson
                    .options
                    .iter()
                    .enumerate()
                    .for_each(|(index, option)| buttons.add(&button(".option", option, &format!("predict {index}"))));
                buttons.add(&button(".quiet", "Just show me", &format!("predict {}", lesson.options.len())));
            } else {
                let verdict = match self.prediction {
                    Some(chosen) if chosen == lesson.answer => "Right: ",
                    Some(chosen) if chosen < lesson.options.len() => "Not quite. The answer: ",
                    _ => "The answer: ",
                };
                let outcome = el("p.outcome").with("tabindex", "-1");
                lesson.options.get(lesson.answer).inspect(|answer| {
                    outcome.add(
                        &el("strong")
                            .with_markup(&format!("{verdict}{} ", answer.trim_end_matches('.').to_owned() + ".")),
                    )
                });
                card.add(&outcome.with_markup(&lesson.notice));
                lesson
                    .tries
                    .iter()
                    .enumerate()
                    .for_each(|(index, (label, _))| buttons.add(&button("", label, &format!("try {index}"))));
            }
            card.add(&buttons);
        });
    }
}
