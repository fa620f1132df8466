//! Tells a table's titles and headers from its data, and cuts it into blocks where a new header begins.

use super::cell::{self, Cell};

/// A line that has at least one cell.
pub struct TextLine {
    pub cells: Vec<Cell>,
    pub follows_gap: bool,
    /// pandas ends a header with a backslash if more columns follow below.
    pub is_continued: bool,
    pub is_tabbed: bool,
}

/// Above its data a table has at most its columns' names and its index's name; anything higher is a title.
pub const MOST_HEADERS: usize = 2;

/// Lines of data, under their titles and headers.
#[derive(Default)]
pub struct TextBlock {
    pub headers: Vec<TextLine>,
    pub body: Vec<TextLine>,
    /// Whether a header numbers the columns, in which case the rows have labels too.
    pub is_numbered: bool,
}

/// Copying often loses the indent of the first line. It gets it back if that puts each of its names over a column.
pub fn restore_indent(lines: &mut [TextLine]) {
    let [header, .., _] = &lines[..] else { return };
    // The line after the header may only name the index.
    let Some(row) = lines[1..].iter().take(2).max_by_key(|line| line.end()) else { return };
    let shift = row.end().saturating_sub(header.end());
    let names: Vec<&[Cell]> = header.cells.chunk_by(|word, next| next.span.start == word.span.end + 1).collect();
    let ends = names.iter().rev().map(|words| words[words.len() - 1].span.end + shift);
    let is_flush = ends.eq(row.cells.iter().rev().take(names.len()).map(|cell| cell.span.end));
    if is_flush && (2..row.cells.len()).contains(&names.len()) && header.first().is_label() {
        lines[0].cells.iter_mut().for_each(|cell| cell.span = cell.span.start + shift..cell.span.end + shift);
    }
}

pub fn split(lines: Vec<TextLine>) -> Vec<TextBlock> {
    let Some(typical) = lines.iter().max_by_key(|line| line.values()) else { return Vec::new() };
    let is_wordy: Vec<bool> = lines.iter().map(|line| line.is_wordy(typical)).collect();
    let data: Vec<usize> = (0..lines.len()).filter(|&index| !is_wordy[index]).collect();
    let mut is_numbering = vec![false; lines.len()];
    for (place, &index) in data.iter().enumerate() {
        let below: Vec<&TextLine> = data[place + 1..].iter().take(2).map(|&index| &lines[index]).collect();
        let is_above_name = is_wordy.get(index + 1) == Some(&true) && !lines[index + 1].follows_gap;
        let has_first_corner = lines[index].corner() == lines[data[0]].corner();
        is_numbering[index] = has_first_corner && lines[index].numbers_columns(&below, place == 0, is_above_name);
        // Only a table that starts with such a header has more of them.
        if !is_numbering[data[0]] {
            break;
        }
    }

    let last_data = data.last().copied().unwrap_or(0);
    let is_header: Vec<bool> = (0..lines.len())
        .map(|index| {
            let is_amid_data =
                index > 0 && !is_wordy[index - 1] && !is_numbering[index - 1] && !lines[index].follows_gap;
            let is_mistake = || {
                is_amid_data
                    && !is_inner_header(&lines, index, typical, index < last_data && (is_wordy[0] || is_numbering[0]))
            };
            is_numbering[index] || is_wordy[index] && !is_mistake()
        })
        .collect();

    let mut blocks: Vec<TextBlock> = Vec::new();
    let mut block = TextBlock::default();
    for (index, line) in lines.into_iter().enumerate() {
        if is_header[index] {
            if !block.body.is_empty() {
                blocks.push(std::mem::take(&mut block));
            }
            block.is_numbered |= is_numbering[index];
            block.headers.push(line);
        } else {
            block.body.push(line);
        }
    }
    blocks.extend((!block.body.is_empty()).then_some(block));
    blocks
}

/// Whether words that come straight after data are a header or a note. If they could be a row of data gone wrong, they
/// are left for the reader of numbers to name. `may_repeat` says that the table began with words, and that data follows.
fn is_inner_header(lines: &[TextLine], index: usize, typical: &TextLine, may_repeat: bool) -> bool {
    let line = &lines[index];
    let is_note = line.values() == 0 && line.cells.len() != typical.cells.len();
    let stands_over_data = lines[index - 1].first().is_left_of(line.first());
    let has_same_corner =
        lines.iter().take(MOST_HEADERS + 1).take(index).any(|top| top.first().text == line.first().text);
    // R wraps a list with names into pairs of lines.
    let follows_pair = index > 1 && lines[index - 2].values() == 0 && line.values() == 0 && typical.cells.len() > 1;
    is_note || may_repeat && (stands_over_data || has_same_corner || follows_pair)
}

impl TextLine {
    pub fn values(&self) -> usize {
        self.cells.iter().filter(|cell| cell.is_value()).count()
    }

    pub fn first(&self) -> &Cell {
        &self.cells[0]
    }

    /// The first cell, unless it is a number.
    fn corner(&self) -> Option<&str> {
        (!self.first().is_value()).then_some(&self.first().text)
    }

    /// The column of the text in which it ends; 0 for cells between delimiters.
    pub fn end(&self) -> usize {
        self.cells.last().map_or(0, |cell| cell.span.end)
    }

    /// Whether it is a title or names. Between spaces these may hold numbers, as `State 1  State 2` does, and show
    /// what they are by being unlike a `typical` line of data.
    fn is_wordy(&self, typical: &Self) -> bool {
        if self.values() == 0 {
            return true;
        }
        let has_decimals = self.cells.iter().any(|cell| cell.text.contains('.') && cell.text.parse::<f64>().is_ok());
        if self.end() == 0 || !self.first().is_label() || has_decimals && self.values() + 1 >= typical.values() {
            return false;
        }
        let has_name_after_number = self.cells.windows(2).any(|pair| pair[0].is_value() && pair[1].is_label());
        let last_label = typical.cells.iter().rfind(|cell| cell.is_label()).unwrap_or(typical.first());
        let stands_over_data = last_label.is_left_of(self.first());
        let is_unlike = !typical.first().is_label() || has_name_after_number;
        stands_over_data || self.cells.len() != typical.cells.len() && is_unlike
    }

    /// Whether a printer has set its cells apart, rather than a person typing single spaces.
    fn is_set_out(&self) -> bool {
        self.is_tabbed || self.cells.windows(2).any(|pair| pair[1].span.start > pair[0].span.end + 1)
    }

    /// Whether it is a header of numbers, given the next two lines of data. Only the first header must start at 0 or
    /// 1. `is_above_name` says that a line of words follows, as the name of an index does.
    fn numbers_columns(&self, below: &[&Self], is_first: bool, is_above_name: bool) -> bool {
        let corner = self.corner();
        let numbers = cell::whole_numbers(&self.cells[usize::from(corner.is_some())..]);
        let (Some(numbers), Some(next)) = (numbers, below.first()) else { return false };
        let counts = if is_first { cell::count_up(&numbers) } else { cell::are_consecutive(&numbers) };
        let index = cell::whole_numbers(below.iter().map(|line| line.first()));
        let index_counts = index
            .as_ref()
            .is_some_and(|index| index.len() > 1 && (counts && cell::count_up(index) || numbers.starts_with(index)));
        let has_row_names = below.iter().all(|line| line.first().is_label());
        let is_indented = next.first().is_left_of(self.first()) && next.end() == self.end();
        match corner {
            Some("") => has_row_names || index_counts,
            Some(corner) if corner == next.first().text => false,
            Some(corner) => index_counts || counts && (is_above_name || cell::names_an_index(corner)),
            None if next.cells.len() <= self.cells.len() => false,
            None if is_indented => has_row_names || index_counts || counts && index.is_some(),
            // Copying often loses the first line's indent.
            None => counts && has_row_names || index_counts && (self.is_set_out() || next.is_set_out()),
        }
    }
}
