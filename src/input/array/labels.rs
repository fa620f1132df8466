//! Finds the cells that only say which row it is. An index must not pass for data, nor data for an index: where a
//! column could be either, the user is asked.

use super::blocks::{MOST_HEADERS, TextBlock, TextLine};
use super::cell::{self, Cell};
use crate::input::excerpt;

pub struct TextRow {
    pub entries: Vec<String>,
    pub follows_gap: bool,
    label: String,
}

/// A block's data, with what is needed to find the block that continues it.
pub struct Unlabelled {
    pub rows: Vec<TextRow>,
    pub is_continued: bool,
    follows_gap: bool,
    /// Of the columns; empty if they have none.
    names: Vec<String>,
}

pub fn strip(block: TextBlock, is_series: bool) -> Result<Unlabelled, String> {
    let is_continued = block.headers.iter().any(|header| header.is_continued);
    let follows_gap = block.headers.first().is_some_and(|header| header.follows_gap);
    let aligned = block.headers.iter().rev().take(MOST_HEADERS).find_map(|header| left_of_header(header, &block));
    let (label_counts, names) = match aligned {
        _ if is_series => (block.body.iter().map(|line| line.cells.len() - 1).collect(), Vec::new()),
        Some(found) => found,
        None => by_content(&block)?,
    };
    let row = |(line, count): (TextLine, usize)| {
        let mut label: Vec<String> = line.cells.into_iter().map(|cell| cell.text).collect();
        let entries = label.split_off(count.min(label.len()));
        TextRow { entries, follows_gap: line.follows_gap, label: label.join(" ") }
    };
    let rows = block.body.into_iter().zip(label_counts).map(row).collect();
    let mut table = Unlabelled { rows, is_continued, follows_gap, names };
    table.settle_named_indexes()?;
    table.refuse_totals()?;
    table.join_counted_lines()?;
    Ok(table)
}

/// How many cells of each line are its label, and the names of the other columns.
type Labels = (Vec<usize>, Vec<String>);

/// In a printout whose columns are flush right, whatever lies to the left of the first name is a label.
fn left_of_header(header: &TextLine, block: &TextBlock) -> Option<Labels> {
    let is_above_index_name =
        block.headers.last().is_some_and(|last| !std::ptr::eq(last, header) && last.end() < header.end());
    let has_corner =
        header.first().is_label() && header.first().span.start == 0 && (block.is_numbered || is_above_index_name);
    let names = &header.cells[usize::from(has_corner)..];
    let first_name = names.first()?;
    let count = |line: &TextLine| line.cells.iter().take_while(|cell| cell.is_left_of(first_name)).count();
    let counts: Vec<usize> = block.body.iter().map(count).collect();
    let is_flush = header.end() > 0 && block.body.iter().all(|line| line.end() == header.end());
    if !is_flush || counts.contains(&0) {
        return None;
    }
    // A title may happen to end where the data does, but not to have a word's end over every column.
    let entries = &block.body[0].cells[counts[0]..];
    let groups =
        names.split_inclusive(|name| entries.binary_search_by_key(&name.span.end, |entry| entry.span.end).is_ok());
    let name = |words: &[Cell]| words.iter().map(|word| word.text.as_str()).collect::<Vec<_>>().join(" ");
    let names: Vec<String> = groups.map(name).collect();
    let is_fraction = |cell: &Cell| cell.text.contains(['.', '/']) && cell.is_value();
    let has_index = names.len() > 1 || !block.body.iter().any(|line| is_fraction(line.first()));
    (names.len() == entries.len() && has_index).then_some((counts, names))
}

/// Without such a layout, labels are words, or a first column that the header shows to be an index.
fn by_content(block: &TextBlock) -> Result<Labels, String> {
    let body = &block.body;
    let width = body[0].cells.len();
    let fits = |header: &&TextLine| header.cells.len() + 1 >= width;
    let header = block.headers.iter().rev().take(MOST_HEADERS).find(fits).or(block.headers.last());
    let counts = match worded_labels(body) {
        Some(counts) => counts,
        None => vec![usize::from(width > 1 && (block.is_numbered || has_index(header, body)?)); body.len()],
    };
    let columns = width - counts[0];
    let names = header.filter(|header| (columns..=width).contains(&header.cells.len()));
    let names = names.map_or(&[][..], |header| &header.cells[header.cells.len() - columns..]);
    Ok((counts, names.iter().map(|name| name.text.clone()).collect()))
}

/// The number of words that each line starts with, if all do. In `state 1`, `state 2` the number is one of them.
fn worded_labels(body: &[TextLine]) -> Option<Vec<usize>> {
    let is_spaced = body[0].end() > 0;
    let words = |line: &TextLine| line.cells[..line.cells.len() - 1].iter().take_while(|cell| cell.is_label()).count();
    let mut counts: Vec<usize> = body.iter().map(words).collect();
    let fewest = counts.iter().copied().min().filter(|&fewest| fewest > 0)?;
    if !is_spaced {
        counts.fill(fewest);
    }
    let is_same =
        |line: &TextLine| line.cells.iter().zip(&body[0].cells).take(fewest).all(|(own, first)| own.text == first.text);
    if body.len() > 1 && counts.iter().all(|&count| count == fewest) && body.iter().all(is_same) {
        // The same word throughout tells no rows apart.
        let is_numbered = cell::tell_rows_apart(body.iter().map(|line| line.cells[fewest].text.as_str()));
        if !is_numbered || body[0].cells.len() == fewest + 1 {
            return None;
        }
        counts.fill(fewest + 1);
    }
    Some(counts)
}

/// Whether a first column of numbers is an index. Without a header it is data.
fn has_index(header: Option<&TextLine>, body: &[TextLine]) -> Result<bool, String> {
    let Some(header) = header else { return Ok(false) };
    let name = &header.first().text;
    let width = body[0].cells.len();
    let numbers = cell::whole_numbers(body.iter().map(TextLine::first));
    let are_distinct = cell::tell_rows_apart(body.iter().map(|line| line.first().text.as_str()));
    let is_bit = |cell: &Cell| cell.text == "0" || cell.text == "1";
    let is_two_state_chain = (body.len(), width) == (2, 2) && body.iter().all(|line| line.cells.iter().all(is_bit));
    let counts = numbers.as_deref().is_some_and(cell::count_up) && body.len() > 1 && !is_two_state_chain;
    let names_each_column = header.cells.len() == width;
    let lacks_corner = header.cells.len() + 1 == width && width > 2;
    let is_called_index = name.is_empty() || cell::names_an_index(name);

    if is_called_index && names_each_column && are_distinct || counts && (is_called_index || lacks_corner) {
        return Ok(true);
    }
    let may_be_index = counts
        || names_each_column && (name.is_empty() || is_called_index && numbers.is_some())
        || lacks_corner && numbers.is_some() && are_distinct && body.len() > 2;
    if !may_be_index {
        return Ok(false);
    }
    let place = if name.is_empty() { "which has no name".into() } else { format!("under “{}”", excerpt(name)) };
    Err(format!(
        "the first column, {place}, could be an index or data. If it only numbers the rows, delete it; if it is data, \
         delete the words above the numbers"
    ))
}

impl Unlabelled {
    fn has_labels(&self) -> bool {
        self.rows.iter().all(|row| !row.label.is_empty())
    }

    /// Whether a column is called an index, and could be one.
    fn looks_like_index(&self, column: usize) -> bool {
        let texts = || self.rows.iter().map(|row| row.entries.get(column).map_or("", String::as_str));
        cell::names_an_index(&self.names[column]) && (cell::tell_rows_apart(texts()) || texts().all(cell::is_label))
    }

    /// A data frame may show an earlier index as a column, beside its own. Further right, it could as well be a feature.
    fn settle_named_indexes(&mut self) -> Result<(), String> {
        while self.has_labels() && self.names.len() > 1 && self.looks_like_index(0) {
            self.names.remove(0);
            self.rows.iter_mut().for_each(|row| drop(row.entries.remove(0)));
        }
        let doubtful = (1..self.names.len()).find(|&column| self.rows.len() > 2 && self.looks_like_index(column));
        doubtful.map_or(Ok(()), |column| {
            let name = excerpt(&self.names[column]);
            Err(format!("the column “{name}” could be an index or data. Delete it, or rename it if it is data"))
        })
    }

    fn refuse_totals(&self) -> Result<(), String> {
        let is_total = |name: &&String| ["total", "sum", "row sum"].iter().any(|word| name.eq_ignore_ascii_case(word));
        let column = self.names.last().filter(|_| self.names.len() > 1).filter(is_total).map(|name| ("column", name));
        let row = self.rows.last().map(|row| &row.label).filter(is_total).map(|name| ("row", name));
        column.or(row).map_or(Ok(()), |(kind, name)| {
            Err(format!("the last {kind}, “{name}”, looks like a total. Delete it, or rename it if it is data"))
        })
    }

    /// R prints a long list in lines that each start with the place of their first entry, such as `[11]`.
    fn join_counted_lines(&mut self) -> Result<(), String> {
        let place_of = |row: &TextRow| row.label.strip_prefix('[')?.strip_suffix(']')?.parse().ok();
        let places: Option<Vec<u64>> = self.rows.iter().map(place_of).collect();
        let numbers_rows = |places: &Vec<u64>| cell::count_up(places) && (places.len() > 1 || !self.names.is_empty());
        let Some(places) = places.filter(|places| !numbers_rows(places)) else { return Ok(()) };
        let mut next = 1;
        for (row, place) in self.rows.iter().zip(places) {
            if place != next {
                return Err(format!("has a line marked [{place}] where entry {next} should come; copy all of it"));
            }
            next += row.entries.len() as u64;
        }
        let entries = self.rows.drain(..).flat_map(|row| row.entries).collect();
        self.rows.push(TextRow { entries, follows_gap: false, label: String::new() });
        Ok(())
    }

    /// Whether the other block has further columns of the same rows.
    pub fn goes_on_in(&self, other: &Self) -> bool {
        let has_same_rows = self.rows.iter().map(|row| &row.label).eq(other.rows.iter().map(|row| &row.label));
        let has_new_names =
            !self.names.is_empty() && other.names.first().is_some_and(|name| !self.names.contains(name));
        has_same_rows
            && (self.is_continued || has_new_names && (self.has_labels() || self.rows.len() == 1 && !other.follows_gap))
    }

    pub fn extend(&mut self, right: Self) {
        self.rows.iter_mut().zip(right.rows).for_each(|(row, more)| row.entries.extend(more.entries));
        self.names = right.names;
        self.is_continued = right.is_continued;
    }
}
