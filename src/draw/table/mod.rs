//! The pages of `serve`. They are the same for every game, and draw what they are sent.

use std::fmt::Write;

use qrcode::{Color, EcLevel, QrCode};
use serde::Serialize;

use super::render_page;
use super::svg::{Disc, Face, Svg};
use crate::game::Spot;
use crate::lang::ir::Value;
use crate::vm::picture::{Jumps, Layout, Shape, Snapshot};

pub const SEAT_PAGE: &str = include_str!("seat.html");
pub const HOST_PAGE: &str = include_str!("host.html");

/// Its type, and its text.
pub fn asset(name: &str) -> Option<(&'static str, &'static str)> {
    const SCRIPT: &str = "text/javascript; charset=utf-8";
    const STYLES: &str = "text/css; charset=utf-8";
    Some(match name {
        "base.css" => (STYLES, include_str!("../base.css")),
        "table.css" => (STYLES, include_str!("table.css")),
        "host.css" => (STYLES, include_str!("host.css")),
        "board.js" => (SCRIPT, include_str!("../board.js")),
        "common.js" => (SCRIPT, include_str!("common.js")),
        "cards.js" => (SCRIPT, include_str!("cards.js")),
        "seat.js" => (SCRIPT, include_str!("seat.js")),
        "host.js" => (SCRIPT, include_str!("host.js")),
        "icon.svg" => ("image/svg+xml", include_str!("icon.svg")),
        _ => return None,
    })
}

/// As seat.js marks what can be tapped.
pub fn spot_key(spot: &Spot) -> String {
    match spot {
        Spot::Cell(cell) => format!("cell-{cell}"),
        Spot::Tray(seat) => format!("tray-{seat}"),
        Spot::Card(card) => format!("card-{card}"),
        Spot::Player(seat) => format!("player-{seat}"),
    }
}

/// What one page has of the board so far.
#[derive(Default)]
pub struct Easel {
    layout: Option<Layout>,
    has_tray: bool,
    /// The markup of all that does not change in play.
    plan: String,
    last: Snapshot,
}

/// All of a board that changes in play.
#[derive(Serialize)]
pub struct Board {
    faces: Vec<Face>,
    tokens: Vec<Disc>,
    /// By token: its cell or its tray.
    spots: Vec<Option<String>>,
    owners: Vec<Option<Value>>,
    /// Of a grid of squares.
    columns: Option<usize>,
    is_tiled: bool,
}

#[derive(Serialize)]
struct Plan<'a> {
    board: Svg<'a>,
}

impl Easel {
    pub fn plan(&self) -> &str {
        &self.plan
    }

    pub fn draw(&mut self, layout: Layout, mut snapshot: Snapshot, jumps: &Jumps) -> Board {
        // Their order in the state may follow from what is secret.
        snapshot.tokens.sort_by_key(|token| (token.owner, token.kind.clone(), token.square));
        snapshot.follow(&self.last);
        let has_tray = self.has_tray || snapshot.tokens.iter().any(|token| token.square.is_none());
        let svg = Svg::new(&layout, &snapshot, has_tray);
        let spots = snapshot.tokens.iter().map(|token| match token.square {
            Some(square) => layout.cell_of(square).map(Spot::Cell),
            None => token.owner.map(Spot::Tray),
        });
        let board = Board {
            faces: snapshot.marks.iter().enumerate().map(|(cell, mark)| svg.face(cell, mark)).collect(),
            tokens: svg.discs(&snapshot.tokens),
            spots: spots.map(|spot| spot.as_ref().map(spot_key)).collect(),
            owners: snapshot.marks.iter().map(|mark| mark.owner).collect(),
            columns: if let Shape::Grid { columns, .. } = layout.shape { Some(columns) } else { None },
            is_tiled: matches!(layout.shape, Shape::Grid { .. } | Shape::Hexes),
        };
        if self.layout.as_ref() != Some(&layout) || has_tray != self.has_tray {
            let tiles = snapshot.marks.iter().filter_map(|mark| mark.tile).collect();
            let plan = Plan { board: svg.with_key_to(tiles).with_jumps(jumps, |_| None) };
            let template = r#"{% from "board.html" import drawing %}{{ drawing(board, is_styled=false) }}"#;
            self.plan = render_page(template, &plan).unwrap_or_default();
        }
        (self.layout, self.has_tray, self.last) = (Some(layout), has_tray, snapshot);
        board
    }
}

/// As SVG. `None` if the text is too long for one.
pub fn qr_code(text: &str) -> Option<String> {
    /// The blank modules that the standard asks for on each side.
    const MARGIN: usize = 4;
    let code = QrCode::with_error_correction_level(text, EcLevel::L).ok()?;
    let (width, side, mut path) = (code.width(), code.width() + 2 * MARGIN, String::new());
    for (index, _) in code.to_colors().iter().enumerate().filter(|(_, colour)| **colour == Color::Dark) {
        let _ = write!(path, "M{} {}h1v1h-1z", MARGIN + index % width, MARGIN + index / width);
    }
    Some(format!(
        "<svg xmlns=\"http://www.w3.org/2000/svg\" viewBox=\"0 0 {side} {side}\" shape-rendering=\"crispEdges\">\
         <path fill=\"#fff\" d=\"M0 0h{side}v{side}H0z\"/><path d=\"{path}\"/></svg>"
    ))
}
