//! A board as lines of text.

use indexmap::{IndexMap, IndexSet};
use unicode_width::{UnicodeWidthChar, UnicodeWidthStr};

use crate::lang::diagnostics::{plural, printable};
use crate::lang::ir::{Value, column_name};
use crate::vm::picture::{Fields, Layout, Shape, Snapshot, Token, honeycomb, round_the_edge, winding};

const TRACK_COLUMNS: usize = 10;
const RING_COLUMNS: usize = 12;
/// A longer ring is wound as a track is.
const LONGEST_RING: usize = 72;
/// Of a track or a map that needs more lines, only those with a piece are drawn.
const MOST_LINES: usize = 30;
/// Enough for most cells of a track, so that its columns seldom shift from turn to turn.
const CELL_WIDTH: usize = 5;
const MOST_TOKENS: usize = 12;
const MOST_NEIGHBOURS: usize = 12;
const LONGEST_TEXT: usize = 40;

pub fn board_as_text(layout: &Layout, snapshot: &Snapshot) -> String {
    let mut tokens = vec![Vec::new(); layout.cells.len()];
    let (mut off_the_board, mut undrawn) = (Vec::new(), Vec::new());
    for token in snapshot.tokens.iter().filter(|token| !token.is_out) {
        match token.square.map(|square| layout.cell_of(square)) {
            Some(Some(cell)) => tokens[cell].push(token),
            Some(None) => undrawn.push(token),
            None => off_the_board.push(token),
        }
    }
    let board = Board { layout, snapshot, tokens: tokens.iter().map(|tokens| crowd(tokens)).collect() };
    let count = layout.cells.len();
    let mut lines = match layout.shape {
        Shape::Ring if count <= LONGEST_RING => board.course(&round_the_edge(count, RING_COLUMNS)),
        Shape::Track | Shape::Ring => board.course(&winding(layout, TRACK_COLUMNS)),
        Shape::Grid { rows, columns } => board.grid(rows, columns),
        Shape::Hexes => board.hexes(),
        Shape::Graph => board.map(),
    };
    for (place, tokens) in [("Off the board", off_the_board), ("Elsewhere", undrawn)] {
        lines.extend((!tokens.is_empty()).then(|| format!("{place}: {}", crowd(&tokens))));
    }
    lines.extend(layout.caveat.clone());
    finished(lines, snapshot)
}

/// For a game without a board.
pub fn state_as_text(snapshot: &Snapshot) -> String {
    let line = |holder: &str, is_out: bool, fields: &Fields| {
        let fields = fields.iter().map(ToString::to_string);
        let all: Vec<String> = is_out.then(|| "out".to_owned()).into_iter().chain(fields).collect();
        (!all.is_empty()).then(|| format!("{holder}: {}", all.join(", ")))
    };
    let players = snapshot.players.iter().filter_map(|player| line(&player.name, player.is_out, &player.fields));
    finished(line("The game", false, &snapshot.game).into_iter().chain(players).collect(), snapshot)
}

fn finished(mut lines: Vec<String>, snapshot: &Snapshot) -> String {
    let left_out = snapshot.players_left_out;
    lines.extend((left_out > 0).then(|| format!("Not shown: {}.", plural(left_out, "further player"))));
    lines.iter().map(|line| format!("{}\n", printable(line.trim_end()))).collect()
}

struct Board<'a> {
    layout: &'a Layout,
    snapshot: &'a Snapshot,
    /// By cell.
    tokens: Vec<String>,
}

impl Board<'_> {
    /// The square's own text or else its owner.
    fn mark(&self, cell: usize) -> String {
        let mark = &self.snapshot.marks[cell];
        match mark.owner {
            Some(owner) if mark.text.is_empty() => format!("({owner})"),
            _ => clipped(&mark.text, LONGEST_TEXT),
        }
    }

    fn letter(&self, cell: usize) -> String {
        self.snapshot.marks[cell].tile.map(|tile| self.layout.tiles[tile].letter).into_iter().collect()
    }

    /// Names the tiles of these cells.
    fn key(&self, cells: impl Iterator<Item = usize>) -> Option<String> {
        let mut tiles: IndexSet<usize> = cells.filter_map(|cell| self.snapshot.marks[cell].tile).collect();
        tiles.sort_unstable();
        let tiles = tiles.iter().map(|tile| &self.layout.tiles[*tile]);
        let named: Vec<String> = tiles.map(|tile| format!("{} {}", tile.letter, tile.name)).collect();
        (!named.is_empty()).then(|| named.join(", "))
    }

    /// A track or a ring.
    fn course(&self, places: &[[usize; 2]]) -> Vec<String> {
        let [columns, rows] = [0, 1].map(|axis| places.iter().map(|place| place[axis] + 1).max().unwrap_or(0));
        let (mut table, mut is_busy) = (vec![vec![String::new(); columns]; rows], vec![false; rows]);
        let mut names = Vec::new();
        for (index, (cell, [column, row])) in self.layout.cells.iter().zip(places).enumerate() {
            let (mark, tokens) = (self.mark(index), &self.tokens[index]);
            let gap = if self.snapshot.marks[index].text.is_empty() { "" } else { ":" };
            table[*row][*column] = format!("{}{}{gap}{mark}{tokens}", cell.label, self.letter(index));
            is_busy[*row] |= !tokens.is_empty();
            if !tokens.is_empty()
                && let Some(title) = &cell.title
            {
                names.push(format!("{} is {}", cell.label, clipped(title, LONGEST_TEXT)));
            }
        }
        let mut lines = only_busy(aligned(&table, CELL_WIDTH, " "), &is_busy);
        lines.extend(self.key(0..places.len()));
        lines.extend((!names.is_empty()).then(|| names.join(", ")));
        lines
    }

    fn content(&self, cell: usize) -> String {
        self.mark(cell) + &self.tokens[cell]
    }

    /// What a cell of a grid shows: its content, or else its tile.
    fn face(&self, cell: usize) -> String {
        let background = self.layout.background.map(|tile| self.layout.tiles[tile].letter);
        let plain = background.filter(char::is_ascii_punctuation).unwrap_or('.');
        [self.content(cell), self.letter(cell)].into_iter().find(|text| !text.is_empty()).unwrap_or(plain.to_string())
    }

    fn hexes(&self) -> Vec<String> {
        let comb = honeycomb(self.layout);
        let faces = comb.cells.iter().enumerate().map(|(cell, place)| (self.face(cell), *place));
        let mut texts: Vec<(String, [usize; 2])> = faces.chain(comb.headings.iter().cloned()).collect();
        texts.sort_by_key(|(_, [across, down])| [*down, *across]);
        let half = texts.iter().map(|(text, _)| text.width()).max().unwrap_or(0) / 2 + 1;
        let mut lines = vec![String::new(); texts.last().map_or(0, |(_, [_, down])| down + 1)];
        for (text, [across, down]) in texts {
            let gap = (half * across).saturating_sub(lines[down].width());
            lines[down] += &(" ".repeat(gap) + &text);
        }
        lines.extend(self.key((0..comb.cells.len()).filter(|cell| self.content(*cell).is_empty())));
        lines
    }

    fn grid(&self, rows: usize, columns: usize) -> Vec<String> {
        let digits = rows.to_string().len();
        let row = |row: usize| {
            let cells = (0..columns).map(|column| self.face(row * columns + column));
            [format!("{:>digits$}", rows - row)].into_iter().chain(cells).collect::<Vec<_>>()
        };
        let foot = [String::new()].into_iter().chain((1..=columns as Value).map(column_name)).collect();
        let table: Vec<Vec<String>> = (0..rows).map(row).chain([foot]).collect();
        let mut lines = aligned(&table, 1, " ");
        lines.extend(self.key((0..rows * columns).filter(|cell| self.content(*cell).is_empty())));
        lines
    }

    /// A line for each square, with those that it leads to.
    fn map(&self) -> Vec<String> {
        let Layout { cells, paths, path_kinds, tiles, .. } = self.layout;
        let mut ways = vec![vec![Vec::new(); path_kinds.len()]; cells.len()];
        for path in paths {
            ways[path.ends[0]][path.kind].push(cells[path.ends[1]].label.as_str());
            ways[path.ends[1]][path.kind].push(cells[path.ends[0]].label.as_str());
        }
        let way = |(kind, ends): (&String, &Vec<&str>)| match ends.len() {
            0 => None,
            1..=MOST_NEIGHBOURS => Some(format!("{kind} to {}", ends.join(" "))),
            many => Some(format!("{kind} to {many} squares")),
        };
        let row = |index: usize| {
            let tile = self.snapshot.marks[index].tile.map_or("", |tile| &tiles[tile].name);
            vec![
                clipped(&cells[index].label, LONGEST_TEXT),
                clipped(cells[index].title.as_deref().unwrap_or_default(), LONGEST_TEXT),
                clipped(tile, LONGEST_TEXT),
                self.mark(index) + &self.tokens[index],
                path_kinds.iter().zip(&ways[index]).filter_map(way).collect::<Vec<_>>().join("; "),
            ]
        };
        let is_busy: Vec<bool> = self.tokens.iter().map(|tokens| !tokens.is_empty()).collect();
        only_busy(aligned(&Vec::from_iter((0..cells.len()).map(row)), 0, "  "), &is_busy)
    }
}

/// "@1,3x2": a piece of seat 1, and two of seat 3.
fn crowd(tokens: &[&Token]) -> String {
    let mut counts = IndexMap::<String, usize>::new();
    tokens.iter().for_each(|token| *counts.entry(token.label()).or_default() += 1);
    let label = |(label, count): (&String, &usize)| if *count > 1 { format!("{label}x{count}") } else { label.clone() };
    let mut labels: Vec<String> = counts.iter().take(MOST_TOKENS).map(label).collect();
    let more: usize = counts.values().skip(MOST_TOKENS).sum();
    labels.extend((more > 0).then(|| format!("+{more}")));
    if labels.is_empty() { String::new() } else { format!("@{}", labels.join(",")) }
}

/// A column with nothing in it takes no room.
fn aligned(table: &[Vec<String>], least_width: usize, gap: &str) -> Vec<String> {
    let width = |column: usize| table.iter().map(|row| row[column].width()).fold(least_width, usize::max);
    let widths: Vec<usize> = (0..table.first().map_or(0, Vec::len)).map(width).collect();
    let padded = |(text, width): (&String, &usize)| format!("{text}{}{gap}", " ".repeat(width - text.width()));
    table.iter().map(|row| row.iter().zip(&widths).filter(|(_, width)| **width > 0).map(padded).collect()).collect()
}

fn only_busy(lines: Vec<String>, is_busy: &[bool]) -> Vec<String> {
    if lines.len() <= MOST_LINES {
        return lines;
    }
    let or_dots = |(line, is_busy): (String, &bool)| if *is_busy { line } else { "...".to_owned() };
    let mut lines: Vec<String> = lines.into_iter().zip(is_busy).map(or_dots).collect();
    lines.dedup();
    lines
}

/// On one line, and no wider than `most` columns of a terminal.
pub fn clipped(text: &str, most: usize) -> String {
    let text = printable(&Vec::from_iter(text.split_whitespace()).join(" ")).to_string();
    if text.width() <= most {
        return text;
    }
    let mut width = 0;
    let fits = |character: &char| {
        width += character.width().unwrap_or(0);
        width < most
    };
    text.chars().take_while(fits).chain(['…']).collect()
}
