//! What one cell of a table looks like: a number, a name or an index.

/// Its text, and for cells between spaces the columns of the line that it takes.
#[derive(Clone, Default)]
pub struct Cell {
    pub text: String,
    pub span: std::ops::Range<usize>,
}

/// Words that stand where a number was meant.
const VALUES: [&str; 11] = ["nan", "inf", "infinity", "na", "<na>", "n/a", "null", "none", "pi", "true", "false"];
const FUNCTIONS: [&str; 5] = ["sqrt", "exp(", "log(", "sin(", "cos("];

/// What people and programs call a column that only says which row it is, in lower case and without marks.
const INDEX_NAMES: [&str; 18] = [
    "state",
    "states",
    "stateno",
    "stateid",
    "statenumber",
    "stateindex",
    "from",
    "fromto",
    "fromstate",
    "index",
    "idx",
    "id",
    "row",
    "no",
    "nr",
    "unnamed",
    "rowid",
    "rownames",
];

pub fn starts_number(c: char) -> bool {
    c.is_ascii_digit() || "+-.".contains(c)
}

/// Whether it is a name rather than an attempt at a number.
pub fn is_label(text: &str) -> bool {
    let text = text.trim_matches('"');
    if text.strip_suffix(':').is_some_and(|number| number.parse::<u64>().is_ok()) {
        return true;
    }
    if text.starts_with(|c| starts_number(c) || "#=$".contains(c)) {
        return false;
    }
    let is_value = VALUES.iter().any(|word| text.eq_ignore_ascii_case(word));
    let is_worked_out = FUNCTIONS.iter().any(|name| text.starts_with(name));
    !is_value && !is_worked_out && (text.contains(char::is_alphabetic) || bracketed_index(text) == Some(text))
}

/// The index in brackets that the text starts with, such as `[3]`, `[,2]` or `(0, 1)`.
pub fn bracketed_index(text: &str) -> Option<&str> {
    let inside = text.strip_prefix(['[', '('])?;
    let after = inside.trim_start_matches(|c: char| c.is_ascii_digit() || ", ".contains(c));
    let is_index = after.starts_with([']', ')']) && after.len() < inside.len();
    is_index.then(|| &text[..=text.len() - after.len()])
}

pub fn names_an_index(name: &str) -> bool {
    let letters = name.trim_end_matches(": 0").chars().filter(|c| c.is_alphanumeric());
    INDEX_NAMES.contains(&letters.collect::<String>().to_lowercase().as_str())
}

/// Such as `<dbl>`, `f64` or `Float64`, which data frames print under their columns' names.
pub fn names_a_type(text: &str) -> bool {
    let stem = text.strip_suffix("64").or_else(|| text.strip_suffix("32"));
    let is_sized = stem.is_some_and(|stem| ["f", "i", "u", "Float", "Int"].contains(&stem));
    is_sized
        || ["str", "String", "bool", "Bool"].contains(&text)
        || text.starts_with('<') && text.ends_with('>') && is_label(text)
}

/// Whether the numbers go up by one.
pub fn are_consecutive(numbers: &[u64]) -> bool {
    numbers.windows(2).all(|pair| pair[0].checked_add(1) == Some(pair[1]))
}

/// Whether they go up by one from 0 or from 1.
pub fn count_up(numbers: &[u64]) -> bool {
    numbers.first().is_some_and(|&first| first <= 1) && are_consecutive(numbers)
}

/// The cells as whole numbers, if they are all written as such.
pub fn whole_numbers<'a>(cells: impl IntoIterator<Item = &'a Cell>) -> Option<Vec<u64>> {
    cells.into_iter().map(|cell| cell.text.parse().ok()).collect()
}

/// Whether the texts are whole numbers that differ, however many zeros follow their decimal mark.
pub fn tell_rows_apart<'a>(texts: impl Iterator<Item = &'a str>) -> bool {
    let whole = |text: &str| {
        let (whole, fraction) = text.split_once(['.', ',']).unwrap_or((text, ""));
        whole.parse::<u64>().ok().filter(|_| fraction.bytes().all(|digit| digit == b'0'))
    };
    let mut seen = std::collections::BTreeSet::new();
    texts.map(whole).all(|number| number.is_some_and(|number| seen.insert(number)))
}

impl Cell {
    pub fn is_label(&self) -> bool {
        is_label(&self.text)
    }

    /// Whether it is an attempt at a number.
    pub fn is_value(&self) -> bool {
        !self.text.is_empty() && !self.is_label()
    }

    /// Whether it ends before the other begins, on their lines. Never so for cells between delimiters.
    pub fn is_left_of(&self, other: &Self) -> bool {
        !self.span.is_empty() && self.span.end <= other.span.start
    }
}
