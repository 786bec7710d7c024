//! Splits separated values into cells. The `csv` crate would not say where a cell stands, nor that a quote is left open.

use crate::lang::diagnostics::Span;

pub struct Cell {
    /// Without its quotes, and without spaces at its ends.
    pub text: String,
    pub span: Span,
    /// It opens with a quote that doesn't close at its end.
    pub has_stray_quote: bool,
}

/// The text's first byte is at `base`. An empty line is a row too, so rows are numbered as a spreadsheet does.
pub fn rows(text: &str, base: usize, separator: char) -> Vec<Vec<Cell>> {
    let is_space = |c: char| c.is_whitespace() && c != separator && c != '\n';
    let (mut rows, mut row, mut rest) = (Vec::new(), Vec::new(), text);
    loop {
        rest = rest.trim_start_matches(is_space);
        let start = base + text.len() - rest.len();
        let ends_cell =
            |after: &str| after.trim_start_matches(is_space).chars().next().is_none_or(|c| c == separator || c == '\n');
        let (cell, length, has_stray_quote) = match quoted_length(rest) {
            Some(length) if ends_cell(&rest[length..]) => (rest[1..length - 1].replace("\"\"", "\""), length, false),
            _ => {
                let plain = rest.split([separator, '\n']).next().unwrap_or_default().trim_end();
                (plain.to_owned(), plain.len(), plain.starts_with('"'))
            }
        };
        row.push(Cell { text: cell.trim().to_owned(), span: (start..start + length).into(), has_stray_quote });

        let mut after = rest[length..].trim_start_matches(is_space).chars();
        let end = after.next();
        if end != Some(separator) {
            rows.push(std::mem::take(&mut row));
        }
        if end.is_none() {
            return rows;
        }
        rest = after.as_str();
    }
}

/// Of the quoted text at the start, with both its quotes. Inside it, two quotes stand for one.
fn quoted_length(text: &str) -> Option<usize> {
    let mut rest = text.strip_prefix('"')?;
    loop {
        (_, rest) = rest.split_once('"')?;
        match rest.strip_prefix('"') {
            Some(further) => rest = further,
            None => return Some(text.len() - rest.len()),
        }
    }
}
