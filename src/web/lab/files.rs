//! Opens a scenario, a lesson or a table from a file. One that cannot be read is refused whole, so the settings stay.

use super::{Lab, Request, actions::start_lesson, tables};
use crate::input::table::{Table, decode};
use crate::input::{Checked, InputError, excerpt};
use crate::scenario::{Scenario, file, migration};
use crate::view::{
    display::{DISPLAY, LESSON},
    lesson::Lesson,
};
use js_sys::Uint8Array;
use web_sys::{DragEvent, File, HtmlInputElement};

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
    file::check_file_size(file.size() as usize)?;
    let bytes = file.array_buffer().await.map_err(|_| "could not be read")?;
    Ok(decode(&Uint8Array::new(&bytes).to_vec()))
}

/// A file may be dropped anywhere on a page that has the button to open one.
pub fn follow_drag(lab: &mut Lab, event: &DragEvent) -> Option<()> {
    let dragged = event.data_transfer().filter(|dragged| dragged.types().includes(&"Files".into(), 0))?;
    lab.shell.tools.root.get("hidden").is_none().then_some(())?;
    event.prevent_default();
    lab.shell.root.flag("data-dropping", event.type_() == "dragover");
    if event.type_() == "drop" {
        let files = dragged.files()?;
        if files.length() > 1 {
            lab.refuse(InputError::new("files", "one is opened at a time; drop just that one"));
            return None;
        }
        super::actions::close(lab);
        lab.requests.push(Request::Read(files.get(0)?));
    }
    Some(())
}

fn is_json(name: &str, text: &str) -> bool {
    let opens_an_object = text.trim_start_matches('\u{feff}').trim_start().starts_with('{');
    opens_an_object || name.to_ascii_lowercase().ends_with(".json")
}

fn show(lab: &mut Lab, name: &str, text: &str) -> Checked<()> {
    if !is_json(name, text) {
        let table = Table::read(text).map_err(|cause| InputError::new(name, cause))?;
        tables::show(lab, &table);
        return Ok(());
    }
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
