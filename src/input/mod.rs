//! Settings as people give them: declarations, and readers for numbers, matrices and tables.

pub mod array;
pub mod number;
pub mod param;
pub mod table;

/// Bad input, with the key at fault.
#[derive(Clone, Debug, PartialEq)]
pub struct InputError {
    pub key: String,
    pub cause: String,
}

impl InputError {
    pub fn new(key: &str, cause: impl Into<String>) -> Self {
        Self { key: excerpt(key), cause: cause.into() }
    }
}

impl std::fmt::Display for InputError {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(f, "{}: {}", self.key, self.cause)
    }
}

pub type Checked<T> = Result<T, InputError>;

/// The most text that a scenario, or any part of one, may take.
pub const MOST_BYTES: usize = 8 << 20;

pub fn check_size(bytes: usize) -> Result<(), String> {
    if bytes > MOST_BYTES { Err("is larger than the limit of 8 MB".into()) } else { Ok(()) }
}

/// Enough of the user's text to recognise it in a message.
pub fn excerpt(text: &str) -> String {
    const LONGEST: usize = 40;
    text.char_indices().nth(LONGEST).map_or_else(|| text.into(), |(end, _)| format!("{}…", &text[..end]))
}

/// Undoes what word processors and copying from a page do to text.
pub fn plain(text: &str) -> String {
    let visible = text.chars().filter(|c| !matches!(c, '\u{feff}' | '\u{200b}'..='\u{200f}' | '\u{2060}' | '\u{ad}'));
    let replaced = visible.map(|c| match c {
        '−' | '‐' | '‑' | '‒' | '–' => '-',
        '\u{a0}' | '\u{2002}'..='\u{200a}' | '\u{202f}' | '\u{3000}' => ' ',
        '×' | '·' | '⋅' | '∗' => '*',
        '⁄' | '÷' => '/',
        '’' | '‘' => '\'',
        '“' | '”' => '"',
        // The full-width forms of East Asian keyboards lie at a fixed distance from ASCII.
        '\u{ff01}'..='\u{ff5e}' => char::from((c as u32 - 0xfee0) as u8),
        _ => c,
    });
    replaced.collect::<String>().replace("\r\n", "\n").replace('\r', "\n")
}

/// The lines of a formula's text, each up to its comment.
pub fn uncommented_lines(text: &str) -> impl Iterator<Item = &str> {
    text.lines().filter_map(|line| line.split('#').next())
}
