//! Arrays without brackets: spreadsheet cells, CSV, printed tables, and numbers in lines.

use super::blocks::{self, TextBlock, TextLine};
use super::cell::{self, Cell, is_label};
use super::labels::{self, Unlabelled};
use super::{LONGEST, Nested, TOO_LONG, Tally};

pub const NO_NUMBERS: &str = "holds no numbers; paste the entries themselves";

const MARKS: [char; 4] = [' ', '\t', ',', ';'];

type Grid = Vec<Vec<String>>;

/// With `is_series`, all but the last cell of a line is its index.
pub fn read(text: &str, may_be_vector: bool, is_series: bool) -> Result<Nested<'static>, String> {
    let data = data_lines(text);
    // “1 2; 3 4” on one line is MATLAB's matrix without its brackets.
    if matches!(data[..], [line] if line.contains(';') && (is_spaced(line) || line.contains(", "))) {
        return read(&text.replace(';', "\n"), may_be_vector, is_series);
    }
    let lines = lines(text, delimiter(&data, may_be_vector && !has_csv_header(text))?)?;
    let unlabelled = |block: TextBlock| labels::strip(block, is_series);
    let blocks: Vec<Unlabelled> = blocks::split(lines).into_iter().map(unlabelled).collect::<Result<_, _>>()?;
    if blocks.is_empty() {
        return Err(NO_NUMBERS.into());
    }
    let list = |mut items: Vec<Nested<'static>>| if items.len() == 1 { items.remove(0) } else { Nested::List(items) };
    let row = |cells: Vec<String>| Nested::List(cells.into_iter().map(|cell| Nested::Cell(cell.into())).collect());
    Ok(list(joined(blocks)?.into_iter().map(|matrix| list(matrix.into_iter().map(row).collect())).collect()))
}

/// Headers such as “State 1” hold numbers too, so lines that start with one say more about the delimiter.
fn data_lines(text: &str) -> Vec<&str> {
    let is_number = |word: &str| !word.trim_matches('"').is_empty() && !is_label(word);
    let lines = || text.lines().map(|line| line.trim_start_matches(' ')).map(without_bracketed_index);
    let starts_with_number = |line: &&str| line.split(MARKS).find(|word| !word.is_empty()).is_some_and(is_number);
    let data: Vec<&str> = lines().filter(starts_with_number).collect();
    if data.is_empty() { lines().filter(|line| line.split(MARKS).any(is_number)).collect() } else { data }
}

/// The commas of `[1,]` and `[,2]` delimit nothing.
fn without_bracketed_index(mut line: &str) -> &str {
    while let Some(index) = cell::bracketed_index(line) {
        line = line[index.len()..].trim_start_matches(' ');
    }
    line
}

fn is_spaced(line: &str) -> bool {
    let is_name = |cell: &str| is_label(cell.trim_start()) && line.contains([',', ';']) && !line.contains("  ");
    let numbers = |cell: &str| cell.split_whitespace().filter(|word| !is_label(word)).count();
    line.split([',', ';', '"']).any(|cell| numbers(cell) > 1 && !is_name(cell))
}

/// Whether the first line has a comma that is neither a decimal mark nor part of a sentence.
fn has_csv_header(text: &str) -> bool {
    let names = text.trim_start().lines().next().and_then(|line| line.split_once(','));
    names.is_some_and(|(first, rest)| (first.is_empty() || is_label(first)) && !rest.starts_with(' '))
}

/// `None` for spaces.
fn delimiter(data: &[&str], may_be_vector: bool) -> Result<Option<char>, String> {
    let any = |test: &dyn Fn(&str) -> bool| data.iter().any(|line| test(line));
    // A tab before one cell leaves a corner empty; before several it is an indent.
    let is_tabbed = |line: &str| line.trim().contains('\t') || line.starts_with('\t') && !line.trim().contains(MARKS);
    Ok(match () {
        () if any(&is_tabbed) => Some('\t'),
        () if any(&|line| line.trim_end().trim_end_matches(';').contains(';')) => Some(';'),
        () if any(&is_spaced) || !any(&|line| line.contains(',')) => None,
        () if data.len() == 1 || any(&|line| line.matches(',').count() > 1 || line.contains(['.', ' '])) => Some(','),
        () if any(&|line| line.split(',').next().is_some_and(is_label)) => Some(','),
        // At most one comma a line, between digits: a column with decimal commas, or two columns.
        () if any(&|line| !line.contains(',')) => None,
        () if may_be_vector => {
            let advice = "write decimals with a point, or put a space after each comma";
            return Err(format!("could be one column with decimal commas, or two columns; {advice}"));
        }
        () => Some(','),
    })
}

/// The lines that hold anything, without the empty cells to the left and right of the table.
fn lines(text: &str, delimiter: Option<char>) -> Result<Vec<TextLine>, String> {
    let mut tally = Tally::default();
    let mut lines = Vec::new();
    let mut follows_gap = false;
    for line in text.lines().map(|line| line.trim_end().trim_end_matches(';')) {
        tally.add(delimiter.map_or_else(|| line.split_whitespace().count(), |mark| line.matches(mark).count() + 1))?;
        let wrapped = line.strip_suffix(" \\");
        let mut cells =
            delimiter.map_or_else(|| spaced_cells(wrapped.unwrap_or(line)), |mark| delimited_cells(line, mark));
        cells.truncate(cells.iter().rposition(|cell| !cell.text.is_empty()).map_or(0, |last| last + 1));
        if cells.len() > LONGEST {
            return Err(TOO_LONG.into());
        }
        let is_blank = cells.is_empty();
        if !cells.iter().all(|cell| cell.text.is_empty() || cell::names_a_type(&cell.text)) {
            lines.push(TextLine {
                cells,
                follows_gap,
                is_continued: wrapped.is_some(),
                is_tabbed: delimiter == Some('\t'),
            });
        }
        follows_gap = is_blank;
    }
    let indent = |line: &TextLine| line.cells.iter().take_while(|cell| cell.text.is_empty()).count();
    let margin = lines.iter().filter(|line| line.values() > 0).map(indent).min().unwrap_or(0);
    lines.iter_mut().for_each(|line| drop(line.cells.drain(..margin.min(indent(line)))));
    blocks::restore_indent(&mut lines);
    Ok(lines)
}

/// A name in quotes, or an index in brackets, is one cell.
fn spaced_cells(line: &str) -> Vec<Cell> {
    let mut cells = Vec::new();
    let mut rest = line;
    let mut column = 0;
    while let Some(start) = rest.find(|c: char| !c.is_whitespace()) {
        column += rest[..start].chars().count();
        rest = &rest[start..];
        let quoted = rest.strip_prefix('"').and_then(|inside| Some(inside.find('"')? + 2));
        let unbroken = quoted.or(cell::bracketed_index(rest).map(str::len)).unwrap_or(0);
        let word;
        (word, rest) =
            rest.split_at(rest[unbroken..].find(char::is_whitespace).map_or(rest.len(), |end| unbroken + end));
        let span = column..column + word.chars().count();
        column = span.end;
        cells.push(Cell { text: word.trim_end_matches(',').trim_matches('"').into(), span });
    }
    cells
}

fn delimited_cells(line: &str, delimiter: char) -> Vec<Cell> {
    let cell = |text: &str| Cell { text: text.trim().trim_matches('"').into(), span: 0..0 };
    let line = line.trim_start_matches(' ');
    if !line.contains('"') {
        return line.split(delimiter).map(cell).collect();
    }
    let mut reader =
        csv::ReaderBuilder::new().has_headers(false).delimiter(delimiter as u8).from_reader(line.as_bytes());
    reader.records().next().and_then(Result::ok).unwrap_or_default().iter().map(cell).collect()
}

/// Blocks that give further columns of the same rows stand side by side. Others stand below one another, and are a
/// list of matrices if each is square.
fn joined(blocks: Vec<Unlabelled>) -> Result<Vec<Grid>, String> {
    let mut wholes: Vec<Unlabelled> = Vec::new();
    for block in blocks {
        match wholes.last_mut() {
            Some(left) if left.goes_on_in(&block) => left.extend(block),
            _ => wholes.push(block),
        }
    }
    if wholes.iter().any(|whole| whole.is_continued) {
        return Err(
            "has a “\\” that announces further columns, but they do not follow with the same rows; copy all of it"
                .into(),
        );
    }
    let mut matrices: Vec<Grid> = Vec::new();
    for (index, row) in wholes.into_iter().flat_map(|whole| whole.rows.into_iter().enumerate()) {
        match matrices.last_mut() {
            Some(matrix) if index > 0 && !row.follows_gap => matrix.push(row.entries),
            _ => matrices.push(vec![row.entries]),
        }
    }
    let are_square = matrices.iter().all(|matrix| matrix.len() > 1 && matrix.len() == matrix[0].len());
    Ok(if are_square { matrices } else { vec![matrices.concat()] })
}
