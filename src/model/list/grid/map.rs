//! Reads a map of cells as people type or paste it, and checks that a walk on it has values to learn.

use crate::input::plain;
use crate::model::family::episodes::reachable;
use crate::model::{MOST_DIMENSIONS, MOST_STATES};

/// Enough for a map well past the limits, in its wordiest form, so that its refusal can say by how much.
const MOST_BYTES: usize = 50_000;

#[derive(Clone, Copy, PartialEq)]
pub enum Cell {
    Start,
    Free,
    Hole,
    Goal,
}

impl Cell {
    fn named(letter: char) -> Option<Self> {
        Some(match letter.to_ascii_uppercase() {
            'S' => Self::Start,
            'F' => Self::Free,
            'H' => Self::Hole,
            'G' => Self::Goal,
            _ => return None,
        })
    }

    pub fn is_end(self) -> bool {
        matches!(self, Self::Hole | Self::Goal)
    }
}

pub struct Map {
    /// Row by row.
    pub cells: Vec<Cell>,
    width: usize,
    pub start: usize,
}

/// Such as "row 2, cell 3", for indices from 0.
fn place(row: usize, column: usize) -> String {
    format!("row {}, cell {}", row + 1, column + 1)
}

/// The list in a line of Python such as `desc=[…]` or `array([…], dtype='|S1')`. Any other text is left whole.
fn without_code(text: &str) -> &str {
    let Some((before, rest)) = text.split_once('[') else { return text };
    let Some((list, after)) = rest.rsplit_once(']') else { return text };
    let opens = before.trim().is_empty() || before.trim_end().ends_with(['=', ':', '(']);
    let closes = after.trim().is_empty() || after.trim_start().starts_with([',', ')', ';', '}']);
    if opens && closes { list } else { text }
}

/// The letters of each row. A line of single letters is one row; on any other line each word is a row.
fn rows_of(text: &str) -> Vec<String> {
    // NumPy prints each cell as bytes, b'S', and a copied string may have its line breaks spelled out.
    let text = without_code(&plain(text)).replace("b'", "'").replace("\\n", "\n");
    let mut rows = Vec::new();
    for line in text.split(['\n', '/', ';', ']']) {
        let is_gap = |mark: char| mark.is_whitespace() || ",'\"[|".contains(mark);
        let words: Vec<&str> = line.split(is_gap).filter(|word| !word.is_empty()).collect();
        if words.len() > 1 && words.iter().all(|word| word.chars().count() == 1) {
            rows.push(words.concat());
        } else {
            rows.extend(words.into_iter().map(String::from));
        }
    }
    rows
}

/// A checked map in its one form: capitals, and a row a line.
pub fn tidied(text: &str) -> Result<String, String> {
    Map::read(text).map(|_| rows_of(text).join("\n").to_ascii_uppercase())
}

impl Map {
    pub fn read(text: &str) -> Result<Self, String> {
        if text.len() > MOST_BYTES {
            return Err(format!("is far too long; the limit is {MOST_DIMENSIONS} cells that are S or F"));
        }
        let rows = rows_of(text);
        let width = rows.first().ok_or("has no cells; it takes rows of the letters S, F, H and G")?.chars().count();
        let mut cells = Vec::new();
        for (row, letters) in rows.iter().enumerate() {
            for (column, letter) in letters.chars().enumerate() {
                let known = "S (the start), F (free), H (a hole) and G (a goal)";
                let unknown = || format!("{} is “{letter}”, but the letters are {known}", place(row, column));
                cells.push(Cell::named(letter).ok_or_else(unknown)?);
            }
            if letters.len() != width {
                let (row, length) = (row + 1, letters.len());
                let noun = if length == 1 { "cell" } else { "cells" };
                return Err(format!("row {row} has {length} {noun}, but row 1 has {width}; all rows must be as long"));
            }
        }
        let start = cells.iter().position(|&cell| cell == Cell::Start);
        let start = start.ok_or("has no start; write S in the cell where the walk begins")?;
        let map = Self { cells, width, start };
        map.check_size()?;
        map.check_walk()?;
        Ok(map)
    }

    /// Where a move up, down, left and right leads. One into the edge stays put.
    pub fn moves(&self, from: usize) -> [usize; 4] {
        let column = from % self.width;
        let neighbours = [
            from.checked_sub(self.width),
            Some(from + self.width).filter(|&below| below < self.cells.len()),
            (column > 0).then(|| from - 1),
            (column + 1 < self.width).then_some(from + 1),
        ];
        neighbours.map(|neighbour| neighbour.unwrap_or(from))
    }

    pub fn place(&self, index: usize) -> String {
        place(index / self.width, index % self.width)
    }

    /// The cells that have a value to learn.
    pub fn open_cells(&self) -> impl Iterator<Item = usize> {
        (0..self.cells.len()).filter(|&index| !self.cells[index].is_end())
    }

    fn check_size(&self) -> Result<(), String> {
        let size = format!("{}×{}", self.cells.len() / self.width, self.width);
        let open = self.open_cells().count();
        if open > MOST_DIMENSIONS {
            return Err(format!(
                "this {size} map has {open} cells that are S or F, and the limit is {MOST_DIMENSIONS}, since each is a \
                 coordinate of θ. Take a smaller map, or turn {} of them into H",
                open - MOST_DIMENSIONS
            ));
        }
        if self.cells.len() > MOST_STATES {
            return Err(format!("this {size} map has more cells than the limit of {MOST_STATES}"));
        }
        Ok(())
    }

    fn check_walk(&self) -> Result<(), String> {
        if let Some(second) = self.open_cells().find(|&index| index != self.start && self.cells[index] == Cell::Start) {
            let [second, first] = [second, self.start].map(|index| self.place(index));
            return Err(format!("{second} is a second start, after {first}; keep one S, and write F for the other"));
        }
        if !self.cells.iter().any(|cell| cell.is_end()) {
            return Err("has no G and no H, so a walk would never end; add a goal or a hole".into());
        }
        let can_move = |from: usize, to: usize| !self.cells[from].is_end() && self.moves(from).contains(&to);
        let reached = reachable(self.cells.len(), self.start, can_move);
        let mut cut_off = self.open_cells().filter(|&index| !reached[index]);
        let Some(first) = cut_off.next() else { return Ok(()) };
        let others = match cut_off.count() {
            0 => String::new(),
            count => format!(". The same goes for {count} more"),
        };
        let cause = "cannot be reached from S, since a walk ends at any H or G; open a way to it, or make it an H";
        Err(format!("{} {cause}{others}", self.place(first)))
    }
}
