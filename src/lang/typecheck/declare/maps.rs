//! The maps of a graph board, with the distance between every two squares.

use std::collections::VecDeque;

use crate::lang::diagnostics::{Problem, Span};
use crate::lang::ir::{EnumId, Expr, Map, NONE, Op, Slot, Type, Value};
use crate::lang::rulefile::{At, Data, Named, model};
use crate::lang::syntax::Origin;
use crate::lang::typecheck::checker::{Checked, Checker};
use crate::limits;

/// Each square's name and title.
fn squares_of(map: &model::Map) -> Vec<(At<String>, String)> {
    match &map.squares {
        None => Vec::new(),
        Some(At { value: Data::Table(titles), .. }) => {
            titles.iter().map(|(name, title)| (name.clone(), title.plain())).collect()
        }
        Some(names) => {
            names.items().iter().map(|name| (At { value: name.plain(), span: name.span }, name.plain())).collect()
        }
    }
}

impl Checker<'_> {
    pub fn check_maps(&mut self, maps: &Named<model::Map>) -> Vec<Map> {
        let mut total = 0;
        let mut checked = Vec::new();
        for (name, map) in maps.iter() {
            let squares = squares_of(map);
            total += squares.len();
            if squares.is_empty() {
                self.report(
                    Problem::error(name.span, format!("the map `{name}` needs `squares`"))
                        .help("list their names, as in `squares = [\"hall\", \"yard\"]`"),
                );
            } else if total > limits::MAP_SQUARES {
                self.report(Problem::error(
                    name.span,
                    format!("the maps have more than {} squares, which is the limit", limits::MAP_SQUARES),
                ));
                break;
            }
            checked.push(self.map(map, &squares));
        }
        checked
    }

    fn map(&mut self, map: &model::Map, squares: &[(At<String>, String)]) -> Map {
        let names: Vec<&str> = squares.iter().map(|(name, _)| name.as_str()).collect();
        for (index, (name, _)) in squares.iter().enumerate() {
            if names[..index].contains(&name.as_str()) || name.split_whitespace().ne([name.as_str()]) {
                self.report(Problem::error(name.span, "each square of a map needs a name of its own, without spaces"));
            }
        }
        let kinds = self.game.members(EnumId::PATH).len();
        let mut neighbours = vec![vec![Vec::new(); names.len()]; kinds + 1];
        for (kind, routes) in map.paths.iter() {
            let Ok(kind) = self.member(EnumId::PATH, kind, kind.span) else { continue };
            for route in routes {
                for ends in self.named_squares(route, &names).windows(2).filter(|ends| ends[0] != ends[1]) {
                    for layer in [kind as usize, kinds] {
                        neighbours[layer][ends[0]].push(ends[1]);
                        neighbours[layer][ends[1]].push(ends[0]);
                    }
                }
            }
        }
        for list in neighbours.iter_mut().flatten() {
            list.sort_unstable();
            list.dedup();
        }
        let mut tiles = Vec::new();
        for (tile, places) in map.tiles.iter() {
            let tile = self.member(EnumId::TILE, tile, tile.span).unwrap_or(NONE);
            tiles.extend(self.named_squares(places, &names).into_iter().map(|square| (square, tile)));
        }
        let distances =
            neighbours.iter().map(|layer| (0..names.len()).map(|from| distances_from(from, layer)).collect()).collect();
        let squares = squares.iter().map(|(name, title)| (self.intern(name), self.intern(title))).collect();
        Map { squares, tiles, neighbours, distances }
    }

    fn named_squares(&mut self, text: &At<String>, names: &[&str]) -> Vec<usize> {
        let origin = Origin::of_toml_string(&self.set.sources.text(text.span), text.span.start);
        let (mut found, mut at) = (Vec::new(), 0);
        for word in text.split_whitespace() {
            at += text[at..].find(word).unwrap_or_default();
            match names.iter().position(|name| *name == word) {
                Some(square) => found.push(square),
                None => self.problems.push(Problem::unknown(
                    origin.span(at, at + word.len()),
                    "square of this map",
                    word,
                    names,
                )),
            }
            at += word.len();
        }
        found
    }

    /// A quoted square. On a map without it, it is `nowhere`.
    pub fn square_called(&mut self, name: &str, span: Span) -> Checked<Expr> {
        let Some(board) = self.file.board.as_ref().filter(|board| !board.maps.is_empty()) else {
            return if self.is_grid() { self.square_of_grid(name, span) } else { self.named_square(name, span) };
        };
        let first = board.numbered_from.as_ref().map_or(1, |first| first.value.clamp(0, 1));
        let maps: Vec<Vec<At<String>>> =
            board.maps.values().map(|map| squares_of(map).into_iter().map(|(name, _)| name).collect()).collect();
        let position = |names: &Vec<At<String>>| names.iter().position(|known| known.as_str() == name);
        let entries: Vec<Value> =
            maps.iter().map(|names| position(names).map_or(NONE, |index| first + index as Value)).collect();
        if entries.iter().all(|square| *square == NONE) {
            return self.fail(Problem::unknown(span, "square", name, self.candidates(maps.iter().flatten())));
        }
        self.note_use_of(&Type::Square);
        Ok(Expr::op(Op::Lookup { entries: entries.into(), missing: NONE }, [Expr::slot(Slot::MAP)]))
    }
}

fn distances_from(start: usize, neighbours: &[Vec<usize>]) -> Vec<u16> {
    let no_way = neighbours.len() as u16;
    let mut distances = vec![no_way; neighbours.len()];
    distances[start] = 0;
    let mut frontier = VecDeque::from([start]);
    while let Some(square) = frontier.pop_front() {
        for &next in &neighbours[square] {
            if distances[next] == no_way {
                distances[next] = distances[square] + 1;
                frontier.push_back(next);
            }
        }
    }
    distances
}
