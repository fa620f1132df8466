//! Opens a scenario or a lesson from a file. One with an error is refused whole, so the current settings stay.

use super::{Lab, actions::start_lesson};
use crate::input::{Checked, InputError, check_size, excerpt};
use crate::scenario::{Scenario, file, migration};
use crate::view::{
    display::{DISPLAY, LESSON},
    lesson::Lesson,
};
use web_sys::{File, HtmlInputElement};

/// The file that was chosen. The input forgets it, so that choosing it again is a change too.
pub fn take_chosen(input: &HtmlInputElement) -> Option<File> {
    let chosen = input.files()?.get(0)?;
    input.set_value("");
    Some(chosen)
}

/// Shows what was read from the file `name`, or why it cannot be shown.
pub fn open(lab: &mut Lab, name: &str, text: Result<String, String>) {
    let text = text.map_err(|cause| InputError::new(name, cause));
    if let Err(error) = text.and_then(|text| show(lab, name, &text)) {
        let names_file = error.key == excerpt(name);
        lab.refuse(if names_file { error } else { InputError::new(name, error.to_string()) });
    }
}

pub async fn read(file: &File) -> Result<String, String> {
    check_size(file.size() as usize)?;
    file.text().await.ok().and_then(|text| text.as_string()).ok_or("could not be read".into())
}

fn show(lab: &mut Lab, name: &str, text: &str) -> Checked<()> {
    let json = file::json(name, text)?;
    if json.get("question").is_some() {
        let source = json.to_string();
        Scenario::new(&vec![LESSON.set_to(source.as_str())], DISPLAY)?;
        Lesson::read(&source)?;
        start_lesson(lab, &source);
    } else {
        let entries = migration::saved(file::entries(name, json)?);
        Lesson::of(&Scenario::new(&entries, DISPLAY)?).transpose()?;
        lab.navigate(entries);
    }
    Ok(())
}
