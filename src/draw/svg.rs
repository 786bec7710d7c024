//! A board as the shapes and texts that board.html writes out.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use serde::Serialize;
use unicode_width::UnicodeWidthStr;

use super::curve::{Curve, is_within};
use super::geometry::{Geometry, Line, Point, ROOM, Stand};
use super::text::clipped;
use crate::lang::ir::Value;
use crate::vm::picture::{Jumps, Layout, Mark, Path, Snapshot, Token};

/// As in base.css.
const SEAT_COLOURS: Value = 12;
const TILE_COLOURS: usize = 8;
const MOST_ARROWS: usize = 40;
/// Of more jumps than that, so many are drawn. Such jumps depend on chance, and would bury the board.
const COMMONEST_ARROWS: usize = 12;
const MOST_PATHS: usize = 5_000;
/// On a map with more squares, paths are not led round them.
const FEW_SQUARES: usize = 100;
/// The usual width of a letter, in sizes of its font.
const LETTER_WIDTH: f64 = 0.6;
const SMALLEST_FONT: f64 = 8.0;
/// The strip below the board, for tokens that are not on it.
const TRAY_HEIGHT: f64 = 64.0;

#[derive(Serialize)]
pub struct Svg<'a> {
    size: Point,
    cells: Vec<SvgCell>,
    /// The points of a line under the cells of a track.
    course: Vec<Point>,
    paths: Vec<Way>,
    arrows: Vec<Arrow>,
    headings: Vec<Text>,
    tokens: Vec<Disc>,
    /// The class and the name of each tile, kind of path and way of jumping.
    key: Vec<(String, String)>,
    pub notes: Vec<String>,
    #[serde(skip)]
    layout: &'a Layout,
    #[serde(skip)]
    geometry: Geometry,
    #[serde(skip)]
    tray: Option<Stand>,
}

#[derive(Serialize)]
struct SvgCell {
    outline: String,
    names: Vec<Text>,
    face: Face,
    /// From 0 to 1.
    heat: Option<f64>,
}

/// All of a cell that can change in play.
#[derive(Serialize)]
pub struct Face {
    class: String,
    texts: Vec<Text>,
    hint: String,
}

#[derive(Serialize)]
struct Text {
    text: String,
    class: &'static str,
    transform: String,
    size: f64,
}

#[derive(Serialize)]
struct Way {
    class: String,
    line: String,
}

#[derive(Serialize)]
struct Arrow {
    class: &'static str,
    line: String,
    head: String,
    width: f64,
    hint: String,
    label: Option<Text>,
}

#[derive(Serialize)]
pub struct Disc {
    class: String,
    label: String,
    at: Point,
    /// As a multiple of the radius in board.html.
    scale: f64,
    size: f64,
}

/// How often something happens on a cell.
pub struct Heat {
    /// From 0 to 1.
    pub level: f64,
    pub figure: String,
    pub detail: String,
}

fn tidy(number: f64) -> f64 {
    (number * 10.0).round() / 10.0
}

pub fn seat_class(seat: Option<Value>) -> String {
    seat.map_or(String::new(), |seat| format!("seat-{}", (seat - 1) % SEAT_COLOURS))
}

impl Text {
    /// As large as fits the line. What would be too small to read is cut short.
    fn new(text: &str, class: &'static str, line: Line) -> Self {
        let text = clipped(text, (line.width / LETTER_WIDTH / SMALLEST_FONT) as usize);
        let size = tidy(line.size.min(line.width / LETTER_WIDTH / text.width().max(1) as f64));
        let turn = if line.turn == 0.0 { String::new() } else { format!(" rotate({:.1})", line.turn) };
        Self { text, class, size, transform: format!("translate({:.1} {:.1}){turn}", line.at[0], line.at[1]) }
    }

    /// On two lines, if it is long and there are two.
    fn wrapped(text: &str, lines: &[Line]) -> Vec<Self> {
        let longer_half = |at: &usize| text[..*at].width().max(text[*at..].width());
        match (lines, text.match_indices(' ').map(|(at, _)| at).min_by_key(longer_half)) {
            ([first, second], Some(at)) if text.width() as f64 * LETTER_WIDTH * first.size > first.width => {
                vec![Self::new(&text[..at], "name", *first), Self::new(&text[at..], "name", *second)]
            }
            _ => lines.iter().take(1).map(|line| Self::new(text, "name", *line)).collect(),
        }
    }
}

impl<'a> Svg<'a> {
    /// `has_tray` keeps room for tokens that are off the board.
    pub fn new(layout: &'a Layout, snapshot: &Snapshot, has_tray: bool) -> Self {
        let geometry = Geometry::of(layout);
        let [width, height] = geometry.size;
        let tray = Stand::Within { centre: [width / 2.0, height + 42.0], size: [width - 12.0, 36.0] };
        let of_tray = Line { at: [width / 2.0, height + 12.0], width, size: 13.0, turn: 0.0 };
        let headings = geometry.headings.iter().map(|(text, line)| Text::new(text, "faint", *line));
        let course = if geometry.is_winding { &geometry.plots[..] } else { &[] };
        let mut svg = Self {
            size: [width, height + if has_tray { TRAY_HEIGHT } else { 0.0 }].map(tidy),
            cells: Vec::new(),
            course: course.iter().map(|plot| plot.centre.map(tidy)).collect(),
            paths: Vec::new(),
            arrows: Vec::new(),
            headings: headings.chain(has_tray.then(|| Text::new("off the board", "faint", of_tray))).collect(),
            tokens: Vec::new(),
            key: Vec::new(),
            notes: Vec::from_iter(layout.caveat.clone()),
            layout,
            geometry,
            tray: has_tray.then_some(tray),
        };
        svg.cells = snapshot.marks.iter().enumerate().map(|(index, mark)| svg.cell(index, mark)).collect();
        svg.tokens = svg.discs(&snapshot.tokens);
        svg.add_paths();
        svg
    }

    fn cell(&self, index: usize, mark: &Mark) -> SvgCell {
        let (cell, plot) = (&self.layout.cells[index], &self.geometry.plots[index]);
        let mut names = Vec::from_iter(plot.label.map(|line| Text::new(&cell.label, "label", line)));
        if cell.title.is_some() || plot.label.is_none() {
            names.extend(Text::wrapped(cell.name(), &plot.title));
        }
        SvgCell { outline: plot.outline.clone(), names, face: self.face(index, mark), heat: None }
    }

    pub fn face(&self, index: usize, mark: &Mark) -> Face {
        let (cell, plot) = (&self.layout.cells[index], &self.geometry.plots[index]);
        let tile = mark.tile.map(|tile| self.layout.tiles[tile].name.as_str());
        // Below a label there is room for a title, a text or a tile.
        let is_full = plot.label.is_some() && (cell.title.is_some() || !mark.text.is_empty());
        let of_tile =
            if is_full { None } else { tile.zip(plot.tile).map(|(tile, line)| Text::new(tile, "tile", line)) };
        let of_mark = (!mark.text.is_empty()).then(|| Text::new(&mark.text, "mark", plot.mark));
        let classes = [
            mark.tile.map(|tile| format!("tile-{}", tile % TILE_COLOURS)),
            mark.owner.map(|_| seat_class(mark.owner)),
            (mark.owner.is_some() && mark.text.is_empty()).then(|| "owned".to_owned()),
        ];
        let mut hint = format!("{}{}", cell.name(), tile.map_or(String::new(), |tile| format!(" ({tile})")));
        hint.extend(mark.fields.iter().map(|field| format!(", {field}")));
        let class = Vec::from_iter(classes.into_iter().flatten()).join(" ");
        Face { class, texts: of_tile.into_iter().chain(of_mark).collect(), hint }
    }

    /// One for each token. Those with no place are of no size.
    pub fn discs(&self, tokens: &[Token]) -> Vec<Disc> {
        let cell_of = |token: &Token| token.square.map(|square| self.layout.cell_of(square));
        let (mut crowds, mut placed) = (BTreeMap::<_, usize>::new(), BTreeMap::<_, usize>::new());
        tokens.iter().for_each(|token| *crowds.entry(cell_of(token)).or_default() += 1);
        let disc = |token: &Token| {
            let (cell, label) = (cell_of(token), token.label());
            let stand = cell.map_or(self.tray, |cell| cell.map(|cell| self.geometry.plots[cell].stand));
            let index = placed.entry(cell).and_modify(|index| *index += 1).or_default();
            let (at, radius) = stand.map_or(([0.0; 2], 0.0), |stand| stand.place(*index, crowds[&cell]));
            Disc {
                class: seat_class(token.owner) + if token.is_out { " out" } else { "" },
                at: at.map(tidy),
                scale: tidy(radius) / 10.0,
                size: tidy((25.0 / label.width().max(1) as f64).min(12.0)),
                label,
            }
        };
        tokens.iter().map(disc).collect()
    }

    /// The straightest that keeps clear of other squares. Only the first kind is ever straight, so that it hides no other.
    fn route(&self, path: &Path) -> Curve {
        let Geometry { plots, size, .. } = &self.geometry;
        let [from, to] = path.ends.map(|cell| plots[cell].centre);
        let (middle, reach) = (size.map(|side| side / 2.0), ROOM.map(|side| side / 2.0 + 6.0));
        let is_hidden = |point: &Point| {
            let mut others = plots.iter().filter(|plot| plot.centre != from && plot.centre != to);
            plots.len() <= FEW_SQUARES
                && (!is_within(*point, middle, middle) || others.any(|plot| is_within(*point, plot.centre, reach)))
        };
        let hidden = |curve: &Curve| (1..20).map(|step| curve.at(f64::from(step) / 20.0)).filter(is_hidden).count();
        let bows = [0.0, 0.1, -0.1, 0.25, -0.25, 0.4, -0.4, 0.6, -0.6].map(|bow| bow * (1.0 + 0.2 * path.kind as f64));
        let curves = bows[usize::from(path.kind > 0)..].iter().map(|bow| Curve::bowed(from, to, *bow));
        curves.min_by_key(hidden).unwrap_or(Curve::bowed(from, to, 0.0))
    }

    fn add_paths(&mut self) {
        for path in self.layout.paths.iter().take(MOST_PATHS) {
            let line = self.route(path).trimmed(ROOM.map(|side| side / 2.0)).line();
            self.paths.push(Way { class: format!("path-{}", path.kind), line });
        }
        let kinds: BTreeSet<usize> = self.layout.paths.iter().map(|path| path.kind).collect();
        self.key.extend(kinds.iter().map(|kind| (format!("way path-{kind}"), self.layout.path_kinds[*kind].clone())));
        let all = self.layout.paths.len();
        self.notes.extend((all > MOST_PATHS).then(|| format!("Only {MOST_PATHS} of the {all} paths are drawn.")));
    }

    /// Says which colour each of these tiles has.
    pub fn with_key_to(mut self, tiles: BTreeSet<usize>) -> Self {
        let entry = |tile: &usize| (format!("tile-{}", tile % TILE_COLOURS), self.layout.tiles[*tile].name.clone());
        self.key.splice(..0, tiles.iter().map(entry));
        self
    }

    /// By cell.
    pub fn with_heat(mut self, heat: impl Iterator<Item = Heat>) -> Self {
        for ((cell, plot), heat) in self.cells.iter_mut().zip(&self.geometry.plots).zip(heat) {
            cell.heat = Some(heat.level);
            cell.face.hint += &format!(": {}, {}", heat.figure, heat.detail);
            cell.face.texts.extend((heat.level > 0.0).then(|| Text::new(&heat.figure, "share", plot.share)));
        }
        self
    }

    /// `figure` is written on an arrow that was taken so often.
    pub fn with_jumps(mut self, jumps: &Jumps, figure: impl Fn(u64) -> Option<String>) -> Self {
        let between_cells = |(&(from, to), times): (&(Value, Value), &u64)| {
            Some(([self.layout.cell_of(from)?, self.layout.cell_of(to)?], *times))
        };
        let mut jumps: Vec<([usize; 2], u64)> = jumps.iter().filter_map(between_cells).collect();
        jumps.sort_by_key(|(_, times)| Reverse(*times));
        let all = jumps.len();
        if all > MOST_ARROWS {
            jumps.truncate(COMMONEST_ARROWS);
            self.notes.push(format!("Of {all} jumps, the {COMMONEST_ARROWS} commonest are drawn."));
        }
        let mut figures = Vec::new();
        for (cells, times) in &jumps {
            let width = tidy(2.0 + 3.0 * (*times as f64 / jumps[0].1 as f64));
            self.arrows.push(self.arrow(*cells, width, figure(*times), &mut figures));
        }
        let classes: BTreeSet<&str> = self.arrows.iter().map(|arrow| arrow.class).collect();
        self.key.extend(classes.iter().rev().map(|class| (format!("way {class}"), class.replace('-', " "))));
        self
    }

    /// Its figure keeps clear of those at `taken`, or else is only in its hint.
    fn arrow(&self, cells: [usize; 2], width: f64, figure: Option<String>, taken: &mut Vec<Point>) -> Arrow {
        let [from, to] = cells.map(|cell| self.geometry.plots[cell].centre);
        let (curve, class) = match self.geometry.hub {
            Some(hub) => (Curve::bent_toward(from, to, hub), "jump"),
            None => (Curve::bowed(from, to, 0.16), if cells[0] < cells[1] { "jump-forward" } else { "jump-back" }),
        };
        let is_free = |at: &Point| !taken.iter().any(|other| is_within(*at, *other, [44.0, 20.0]));
        let place = [0.5, 0.35, 0.65, 0.2].map(|along| curve.at(along)).into_iter().find(is_free);
        taken.extend(place);
        let [from, to] = cells.map(|cell| self.layout.cells[cell].name());
        let hint = format!("{from} to {to}{}", figure.as_ref().map_or(String::new(), |figure| format!(": {figure}")));
        let label = |(figure, at): (String, Point)| {
            Text::new(&figure, "figure", Line { at, width: 60.0, size: 13.0, turn: 0.0 })
        };
        let [line, head] = curve.arrow(7.0 + 1.6 * width);
        Arrow { class, line, head, width, hint, label: figure.zip(place).map(label) }
    }
}
