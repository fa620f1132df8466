//! The lines that programs print around the numbers: names, shapes, common factors, and which slice or columns follow.

use super::{Array, MOST_CELLS, TOO_MANY, brackets, cell, table};
use crate::input::number::{self, Expect};

enum Caption<'a> {
    /// A name or a slice, such as `A(:,:,2) =`, which begins a matrix. The rest of its line follows.
    Heading(&'a str),
    /// The lengths that the array is said to have.
    Shape(Vec<usize>),
    Factor(f64),
    /// The first of the columns that follow, counted from 1.
    Columns(usize),
    /// What pandas prints below a column that has its index beside it.
    SeriesEnd,
}

/// What the whole text shows about how its lines are meant.
struct Context {
    /// Octave puts the headed matrices of a cell array between braces on lines of their own.
    is_cell_array: bool,
    /// `[[1]]` heads an item of a list in R, and is a matrix anywhere else.
    is_from_r: bool,
    /// The index of a pandas column may look like the places of sparse entries.
    is_series: bool,
    /// A lone `Column 1` is only a name.
    is_wrapped: bool,
    is_one_line: bool,
}

impl Context {
    fn of(text: &str) -> Self {
        Self {
            is_cell_array: text.contains("[1,1] ="),
            is_from_r: text.contains("[,1]") || text.contains("\n[1] "),
            is_series: text.contains("dtype: "),
            is_wrapped: text.contains("Columns ")
                || text.lines().filter(|line| first_column(line.trim()).is_some()).count() > 1,
            is_one_line: !text.trim().contains('\n'),
        }
    }
}

/// One matrix, perhaps wrapped into several parts that belong side by side.
#[derive(Default)]
struct Section {
    factor: Option<f64>,
    parts: Vec<Part>,
    is_series: bool,
}

#[derive(Default)]
struct Part {
    first_column: Option<usize>,
    text: String,
    /// Whether it is more than a title.
    has_numbers: bool,
}

/// Reads cleaned text. Several matrices, each under its heading, give a list of them.
pub fn read(text: &str, may_be_vector: bool) -> Result<Array, String> {
    let (sections, stated_shape) = sections(text)?;
    let mut arrays: Vec<Array> = Vec::new();
    let mut cells = 0;
    for (index, section) in sections.iter().enumerate() {
        let placed = |cause| if sections.len() > 1 { format!("matrix {}: {cause}", index + 1) } else { cause };
        let array = section.read(may_be_vector).map_err(placed)?;
        if let Some(first) = arrays.first().filter(|first| first.shape != array.shape) {
            return Err(placed(format!("it is {}, but the first one is {}", array.size(), first.size())));
        }
        cells += array.data.len();
        if cells > MOST_CELLS {
            return Err(TOO_MANY.into());
        }
        arrays.push(array);
    }
    let array = Array::stacked(arrays)?;
    check_shape(&array, &stated_shape)?;
    Ok(array)
}

/// A printout that was copied only in part still says how large it was. It may count an index among its columns.
fn check_shape(array: &Array, stated: &[usize]) -> Result<(), String> {
    let entries = stated.iter().fold(1usize, |product, &length| product.saturating_mul(length));
    let fits = match stated {
        [] => true,
        [rows, _] => {
            array.data.len() == entries
                || array.data.len().checked_add(*rows) == Some(entries) && array.shape[0] == *rows
        }
        [length] => array.shape[0] == *length,
        _ => array.data.len() == entries,
    };
    let stated = Array { shape: stated.to_vec(), data: Vec::new() };
    if fits {
        Ok(())
    } else {
        Err(format!("says that it is {}, but holds {}; copy all of it", stated.size(), array.size()))
    }
}

fn sections(text: &str) -> Result<(Vec<Section>, Vec<usize>), String> {
    let context = Context::of(text);
    let mut sections = vec![Section::default()];
    let mut shape = Vec::new();
    let mut depth = 0;
    for line in text.lines().filter(|line| !(context.is_cell_array && ["{", "}"].contains(&line.trim()))) {
        if is_sparse_entry(line) && !context.is_series {
            return Err(
                "lists the entries of a sparse matrix; print it as a full one, with .toarray() or full(…)".into()
            );
        }
        let mut content = Some(line);
        if let Some(caption) = (depth <= 0).then(|| caption(line.trim(), &context)).flatten() {
            content = None;
            let is_begun = sections.last().is_some_and(Section::has_numbers);
            if is_begun && matches!(caption, Caption::Heading(_) | Caption::Factor(_)) {
                sections.push(Section::default());
            }
            let last = sections.len() - 1;
            match caption {
                Caption::Heading(rest) => {
                    sections[last].parts.clear();
                    content = Some(rest);
                }
                Caption::Shape(lengths) => shape = lengths,
                Caption::Factor(factor) => sections[last].factor = Some(factor),
                Caption::Columns(first) => {
                    sections[last].parts.push(Part { first_column: Some(first), ..Part::default() })
                }
                Caption::SeriesEnd => sections[last].is_series = true,
            }
        }
        if let (Some(content), Some(section)) = (content, sections.last_mut()) {
            depth +=
                content.matches(['[', '{', '(']).count() as isize - content.matches([']', '}', ')']).count() as isize;
            section.add(content);
        }
    }
    if sections.len() > 1 {
        sections.retain(Section::has_numbers);
    }
    Ok((sections, shape))
}

/// Such as `(2, 1)  0.5`.
fn is_sparse_entry(line: &str) -> bool {
    let line = line.trim();
    let Some(index) = cell::bracketed_index(line).filter(|index| index.starts_with('(') && index.contains(',')) else {
        return false;
    };
    line[index.len()..].trim_start().trim_start_matches("->").trim_start().parse::<f64>().is_ok()
}

fn caption<'a>(line: &'a str, context: &Context) -> Option<Caption<'a>> {
    let is_slice_of_r = line.starts_with(", , ") && line.matches(',').count() == 2
        || context.is_from_r && (line.starts_with("[[") && line.ends_with("]]") || line.starts_with('$'));
    if is_slice_of_r || line.ends_with('=') {
        return Some(Caption::Heading(""));
    }
    if line.starts_with("dtype: ") || line.contains(", dtype: ") {
        return Some(Caption::SeriesEnd);
    }
    let factor = line.strip_suffix('*').or_else(|| line.strip_prefix("Common scale factor is"));
    let factor = factor.and_then(|factor| number::parse(factor.trim(), Expect::Any).ok());
    let assigned = || assigned(line).filter(|value| context.is_one_line || value.contains(['[', '{', '(']));
    factor
        .map(Caption::Factor)
        .or_else(|| first_column(line).filter(|_| context.is_wrapped).map(Caption::Columns))
        .or_else(|| shape(line).map(Caption::Shape))
        .or_else(|| assigned().map(Caption::Heading))
}

/// What follows `P =`, `A(:,:,1) =`, `P <-` or `"P":`.
fn assigned(line: &str) -> Option<&str> {
    let keyed = || line.split_once(':').filter(|(_, value)| value.trim_start().starts_with('['));
    let (name, value) = line.split_once("<-").or_else(|| line.split_once('=')).or_else(keyed)?;
    let is_whole = name.matches(['[', '(']).count() == name.matches([']', ')']).count();
    (is_whole && name.trim_start_matches('"').starts_with(char::is_alphabetic) && !name.contains('\t')).then_some(value)
}

/// From `Columns 5 through 8`, `Columns 5 and 6:` or `Column 5`.
fn first_column(line: &str) -> Option<usize> {
    match line.trim_end_matches(':').splitn(5, ' ').collect::<Vec<_>>()[..] {
        ["Column", first] | ["Columns", first, "through" | "and" | "to", _] => first.parse().ok(),
        _ => None,
    }
}

/// From `3×2 Matrix{Float64}:`, `3-element Vector{Float64}:`, `[3 rows x 2 columns]` or `shape: (3, 2)`.
fn shape(line: &str) -> Option<Vec<usize>> {
    let lengths = |text: &str, mark: &str| {
        text.split(mark).filter(|length| !length.is_empty()).map(|length| length.trim().parse().ok()).collect()
    };
    if let Some(stated) = line.strip_prefix("shape: (").and_then(|rest| rest.strip_suffix(')')) {
        return lengths(stated, ",");
    }
    if let Some(stated) = line.trim_start_matches('[').trim_end_matches(']').strip_suffix(" columns") {
        return lengths(&stated.replace(" rows x ", "*").replace(" rows * ", "*"), "*");
    }
    let (size, kind) = line.split_once(' ')?;
    if !size.starts_with(|c: char| c.is_ascii_digit()) || !kind.trim_start().starts_with(char::is_alphabetic) {
        return None;
    }
    let size = size.strip_suffix("-element").or(size.contains(['*', 'x']).then_some(size))?;
    lengths(&size.replace('x', "*"), "*")
}

impl Section {
    fn add(&mut self, line: &str) {
        if self.parts.is_empty() {
            self.parts.push(Part::default());
        }
        if let Some(part) = self.parts.last_mut() {
            part.text.extend([line, "\n"]);
            part.has_numbers |= !is_title(line);
        }
    }

    fn has_numbers(&self) -> bool {
        self.parts.last().is_some_and(|part| part.has_numbers)
    }

    fn read(&self, may_be_vector: bool) -> Result<Array, String> {
        let mut whole: Option<Array> = None;
        for part in self.parts.iter().filter(|part| part.has_numbers || part.first_column.is_some()) {
            let next_column = whole.as_ref().map_or(0, Array::width) + 1;
            if part.first_column.is_some_and(|first| first != next_column) {
                return Err(format!("does not go on with column {next_column}; copy all of it, once"));
            }
            let array = if brackets::enclose(&part.text) {
                brackets::read(&part.text, may_be_vector)?
            } else {
                Array::from_node(&table::read(&part.text, may_be_vector, self.is_series)?)?
            };
            whole = Some(match whole {
                Some(left) => left.beside(&array)?,
                None => array,
            });
        }
        whole.ok_or(table::NO_NUMBERS)?.times(self.factor.unwrap_or(1.0))
    }
}

/// Whether the text is only words.
fn is_title(text: &str) -> bool {
    text.split_whitespace().all(|word| cell::is_label(word) && !word.contains(['[', '{', '(', ',', ';']))
}
