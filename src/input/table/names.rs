//! The names of columns: as they are kept, in a list, and in a sentence.

use crate::input::excerpt;

/// In characters. A name stands in menus and links, and a longer one is a description.
const LONGEST: usize = 200;

/// A name on one line, without the characters that SVG forbids or that would turn the text around it.
pub fn tidy(name: &str) -> String {
    let is_steering =
        |c: &char| matches!(c, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}' | '\u{fdd0}'..='\u{fdef}');
    let is_void = |c: &char| matches!(c, '\u{feff}' | '\u{fffe}' | '\u{ffff}');
    let kept: String = name.chars().filter(|c| !is_steering(c) && !is_void(c)).take(LONGEST).collect();
    let words = kept.split(|c: char| c.is_whitespace() || c.is_control()).filter(|word| !word.is_empty());
    words.collect::<Vec<_>>().join(" ")
}

/// A list is one line of CSV, so a name with a comma stands in quotes.
pub fn join(names: &[String]) -> String {
    let cell = |name: &String| {
        if name.contains([',', '"']) { format!("\"{}\"", name.replace('"', "\"\"")) } else { name.clone() }
    };
    names.iter().map(cell).collect::<Vec<_>>().join(",")
}

pub fn split(list: &str) -> Vec<String> {
    let mut reader = csv::ReaderBuilder::new().has_headers(false).flexible(true).from_reader(list.as_bytes());
    let mut names = Vec::new();
    for record in reader.records().flatten() {
        names.extend(record.iter().map(tidy).filter(|name| !name.is_empty()));
    }
    names
}

pub fn quoted(name: &str) -> String {
    format!("“{}”", excerpt(name))
}

/// Such as “a”, “b” and “c”. A long list is cut short.
pub fn in_words(names: &[&str]) -> String {
    const MOST_NAMED: usize = 6;
    let mut words: Vec<String> = names.iter().take(MOST_NAMED).map(|name| quoted(name)).collect();
    words.extend((names.len() > MOST_NAMED).then(|| format!("{} more", names.len() - MOST_NAMED)));
    match words.split_last() {
        Some((last, others)) if !others.is_empty() => format!("{} and {last}", others.join(", ")),
        _ => words.concat(),
    }
}
