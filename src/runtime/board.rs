//! Finding one's way on the board.

use super::{Fault, Halt, Machine};
use crate::ir::{BoardShape, Column, ListId, Map, NONE, RuleId, Slot, Table, Value};
use crate::limits;

/// What a walk needs to know of a square, worked out after `setup`.
#[derive(Clone, Copy, Debug)]
pub struct Route {
    pub has_enter_rules: bool,

    /// How many squares ahead have no rule on `enter`, up to the last square.
    pub clear: u32,
    /// Where landing here leaves the player, if that is all that it does.
    pub leads_to: Option<u32>,
    /// The rule that does it.
    pub rule: RuleId,
}

impl Machine {
    /// `extent` is the number of squares or, on a graph, the map.
    pub fn lay_board(&mut self, extent: Value) -> Result<(), Halt> {
        let game = self.game.clone();
        let Some(board) = &game.board else { return Ok(()) };
        let map = board.maps.get(extent as usize);
        self.set(Slot::MAP, if map.is_some() { extent } else { NONE });
        let count = map.map_or(extent, |map| map.squares.len() as Value);
        self.within("the number of squares", count, 1, limits::SQUARES)?;
        (self.first_square, self.last_square) = (board.first, board.first + count - 1);
        self.fill_table(Table::Squares, self.last_square + 1)?;
        self.lists[ListId::SQUARES] = (self.first_square..=self.last_square).collect();

        self.landings = vec![0; self.last_square as usize + 1];
        let everywhere =
            (0..count as usize).map(|index| (index, board.layout.get(index).copied().unwrap_or(board.default_tile)));
        for (index, tile) in everywhere.chain(map.iter().flat_map(|map| map.tiles.iter().copied())) {
            *self.cell_mut(Table::Squares, board.first + index as Value, Column::TILE) = tile;
        }
        Ok(())
    }

    pub fn square_at(&mut self, number: Value) -> Result<Value, Halt> {
        if (self.first_square..=self.last_square).contains(&number) {
            Ok(number)
        } else {
            Err(self.fail(Fault::NoSquare(number)))
        }
    }

    fn is_ring(&self) -> bool {
        self.game.board.as_ref().is_some_and(|board| board.shape == BoardShape::Ring)
    }

    /// Round a ring, or as far as a track goes.
    pub fn ahead(&self, square: Value, steps: Value) -> Value {
        let (first, last) = (self.first_square, self.last_square);
        if self.is_ring() {
            let count = last - first + 1;
            first + (square - first + steps.rem_euclid(count)) % count
        } else {
            square.saturating_add(steps).clamp(first, last)
        }
    }

    pub fn next_tile(&mut self, square: Value, tile: Value) -> Result<Value, Halt> {
        let reach = if self.is_ring() { self.last_square - self.first_square + 1 } else { self.last_square - square };
        for steps in 1..=reach {
            self.spend(1)?;
            let candidate = self.ahead(square, steps);
            if self.cell(Table::Squares, candidate, Column::TILE) == tile {
                return Ok(candidate);
            }
        }
        Err(self.fail(Fault::NoSuchTile))
    }

    pub fn map(&self) -> Option<&Map> {
        self.game.board.as_ref()?.maps.get(self.get(Slot::MAP) as usize)
    }

    /// The texts of a square's name and title, on a board that has them.
    pub fn square_names(&self, square: Value) -> Option<(Value, Value)> {
        self.map()?.squares.get((square - self.first_square) as usize).copied()
    }

    pub fn distance(&self, from: Value, to: Value, path: Value) -> Value {
        let [from, to] = [from, to].map(|square| (square - self.first_square) as usize);
        self.map().map_or(0, |map| map.distances[path as usize][from][to].into())
    }

    pub fn neighbours(&mut self, square: Value, path: Value, into: Value) -> Result<Value, Halt> {
        let (first, map) = (self.first_square, self.get(Slot::MAP));
        let maps = self.game.board.iter().filter_map(|board| board.maps.get(map as usize));
        let list = &mut self.lists[into as usize];
        list.clear();
        list.extend(
            maps.flat_map(|map| &map.neighbours[path as usize][(square - first) as usize])
                .map(|next| first + *next as Value),
        );
        self.spend(self.list(into).len() as u64).map(|()| into)
    }

    /// One square along a shortest way, drawn among those that are as good; `from` if there is none.
    pub fn toward(&mut self, from: Value, to: Value, path: Value) -> Result<Value, Halt> {
        let first = self.first_square;
        let Some(map) = self.game.board.as_ref().and_then(|board| board.maps.get(self.get(Slot::MAP) as usize)) else {
            return Ok(from);
        };
        let (here, distances) = ((from - first) as usize, &map.distances[path as usize][(to - first) as usize]);
        let neighbours = &map.neighbours[path as usize][here];
        let nearer = || neighbours.iter().filter(|next| distances[**next] < distances[here]);
        let chosen = self.chance.pick(nearer().count() as u64);
        let next = nearer().nth(chosen as usize).map_or(from, |next| first + *next as Value);
        self.spend(neighbours.len() as u64 / 4).map(|()| next)
    }
}
