//! Between offsets in bytes and the protocol's lines and UTF-16 columns.
//!
//! A `Source` has made every line end a `\n`, which changes no line and no column.

use std::sync::Arc;

use gen_lsp_types::{Position, Range};

use crate::lang::diagnostics::Source;

pub struct Lines {
    pub source: Arc<Source>,
    starts: Vec<usize>,
    /// Where each character outside ASCII ends, and by how much the bytes up to there outnumber the UTF-16 units.
    surplus: Vec<(usize, usize)>,
}

impl Lines {
    pub fn new(source: &Arc<Source>) -> Self {
        let (mut starts, mut surplus, mut total) = (vec![0], vec![(0, 0)], 0);
        for (at, c) in source.text.char_indices() {
            if c == '\n' {
                starts.push(at + 1);
            } else if !c.is_ascii() {
                total += c.len_utf8() - c.len_utf16();
                surplus.push((at + c.len_utf8(), total));
            }
        }
        Self { source: source.clone(), starts, surplus }
    }

    fn units_before(&self, offset: usize) -> usize {
        offset - self.surplus[self.surplus.partition_point(|(end, _)| *end <= offset) - 1].1
    }

    pub fn position(&self, offset: usize) -> Position {
        let line = self.starts.partition_point(|start| *start <= offset) - 1;
        let character = self.units_before(offset) - self.units_before(self.starts[line]);
        Position { line: line as u32, character: character as u32 }
    }

    pub fn range(&self, range: std::ops::Range<usize>) -> Range {
        Range { start: self.position(range.start), end: self.position(range.end) }
    }

    /// A position past the end of its line, or of the text, is at that end.
    pub fn offset(&self, position: Position) -> usize {
        let text = &self.source.text;
        let Some(&start) = self.starts.get(position.line as usize) else { return text.len() };
        let mut units = 0;
        let mut is_reached = |c: char| {
            units += c.len_utf16();
            c == '\n' || units > position.character as usize
        };
        text[start..].char_indices().find(|(_, c)| is_reached(*c)).map_or(text.len(), |(at, _)| start + at)
    }
}
