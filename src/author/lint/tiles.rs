//! Two tiles on one square, of which only the later counts.

use std::collections::HashMap;

use crate::game::formats::spell;
use crate::game::loaded::{LoadedGame, Settings};
use crate::lang::diagnostics::{Problem, Span};
use crate::lang::ir::{Column, EnumId, Table, Type, Value};
use crate::lang::rulefile::RuleSet;

/// `engine` plays the game's own set-up. An `at` may well replace the tile of `board.tile`, a layout or a map.
pub fn placed_twice(loaded: &LoadedGame) -> Vec<Problem> {
    let game = loaded.game();
    let (Some(board), Ok((mut m, _))) = (&game.board, loaded.seat(None, &Settings::default())) else {
        return Vec::new();
    };
    let name = |tile: Value| game.members(EnumId::TILE)[tile as usize].name.as_str();
    let (mut placed, mut warnings) = (HashMap::new(), Vec::new());
    for (tile, at) in board.placed.iter().filter(|(_, at)| !game.formulas[*at].expr.has_side_effects()) {
        let span = game.sites[game.formulas[*at].site].span;
        let Ok(squares) = loaded.executable.work_out(&mut m, *at) else { break };
        let mut clash = None;
        // A square that this map lacks is `nowhere`.
        for square in m.state.list(squares).to_vec().into_iter().filter(|square| *square >= 0) {
            m.state.set_field(Table::Squares, square, Column::TILE, *tile);
            let earlier = placed.insert(square, (*tile, span)).filter(|(other, _)| other != tile);
            clash = clash.or(earlier.map(|earlier| (square, earlier)));
        }
        if let Some((square, (other, first))) = clash {
            warnings.push(warn(&spell(&m, &Type::Square, square), (name(other), first), (name(*tile), span)));
        }
    }
    warnings
}

pub fn listed_twice_on_a_map(set: &RuleSet) -> Vec<Problem> {
    let mut warnings = Vec::new();
    for map in set.file.board.iter().flat_map(|board| board.maps.values()) {
        let mut placed = HashMap::new();
        for (tile, squares) in map.tiles.iter() {
            for square in squares.split_whitespace() {
                let later = (tile.as_str(), squares.span);
                let earlier = placed.insert(square, later).filter(|earlier| *earlier != later);
                warnings.extend(earlier.map(|earlier| warn(square, earlier, later)));
            }
        }
    }
    warnings
}

fn warn(square: &str, (lost, first): (&str, Span), (kept, second): (&str, Span)) -> Problem {
    Problem::warning(second, format!("square {square} gets the tile `{kept}`, and so loses the tile `{lost}`"))
        .related(first, "placed here first")
        .help("a square has one tile; take the square out of one of the two")
}
