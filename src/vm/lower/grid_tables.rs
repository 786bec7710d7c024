//! On a small grid whose sides are known, where each step leads is looked up.

use std::sync::Arc;

use super::builder::Builder;
use super::constant;
use super::queries::{Items, cost_of};
use crate::lang::ir::{self, Comparison, Expr, Fold, ListId, NONE, Outline, Query, Tiling, Value};
use crate::vm::flat::{Bounds, Constants, Op, Operand, Pure, Test};

/// These keep the tables of one game within a few megabytes.
const MOST_PLACES: Value = 1_024;
const MOST_TABLES: usize = 64;
const MOST_SETS: usize = 4;
/// The room in a table for the neighbours of one square.
const MOST_NEIGHBOURS: usize = 8;

#[derive(Clone, PartialEq, Eq, Hash)]
pub enum GridTable {
    /// By direction and square.
    Beside,
    /// The steps to the edge, by direction and square of the rhombus. The directions go round one and a half times.
    Room,
    /// This and the next are by the set of directions, and the square.
    NeighbourCounts(Vec<Vec<Value>>),
    Neighbours(Vec<Vec<Value>>),
}

impl GridTable {
    fn entries(&self, outline: Outline, first: Value) -> Vec<Value> {
        let directions = outline.tiling.directions();
        let step = |index: Value, direction: Value| {
            let ((column, row), (_, across, up)) = (outline.place_of(index), directions[direction as usize]);
            outline.index_of(column + across, row + up)
        };
        let mut entries = Vec::new();
        let (squares, ways) = (0..outline.count(), directions.len() as Value);
        match self {
            Self::Beside => {
                for way in 0..ways {
                    entries.extend(squares.clone().map(|index| step(index, way).map_or(NONE, |next| first + next)));
                }
            }
            Self::Room => {
                for way in (0..ways).chain(0..ways / 2) {
                    let room = |index| std::iter::successors(step(index, way), |next| step(*next, way)).count();
                    entries.extend(squares.clone().map(|index| room(index) as Value));
                }
            }
            Self::NeighbourCounts(sets) | Self::Neighbours(sets) => {
                for (set, index) in sets.iter().flat_map(|set| squares.clone().map(move |index| (set, index))) {
                    let found = set.iter().filter_map(|way| Some(first + step(index, *way)?));
                    match self {
                        Self::NeighbourCounts(_) => entries.push(found.count() as Value),
                        _ => entries.extend(found.chain(std::iter::repeat(first)).take(MOST_NEIGHBOURS)),
                    }
                }
            }
        }
        entries
    }
}

/// A query that takes a step from one square in each of some constant directions, and keeps those that stay on the board.
pub struct Steps<'q> {
    kept: &'q Query,
    taken: &'q Query,
    from: &'q Expr,
    /// The lists of directions that it may use, with their handles.
    sets: Vec<(Value, Vec<Value>)>,
}

impl<'q> Steps<'q> {
    pub fn of(game: &ir::Game, kept: &'q Query) -> Option<Self> {
        let Expr::Query(taken) = &kept.source else { return None };
        let Expr::Op(ir::Op::Beside, operands, _) = &taken.value else { return None };
        let [from @ (Expr::Const(_) | Expr::Get(ir::Place::Slot(_))), Expr::Op(ir::Op::Present(_), way, _)] =
            &operands[..]
        else {
            return None;
        };
        let is_on_board = Expr::op(ir::Op::Compare(Comparison::NotEqual), [Expr::slot(kept.slot), Expr::Const(NONE)]);
        let mut sets = Vec::new();
        let is_match = matches!((kept.fold, taken.fold), (Fold::Collect(_), Fold::Collect(_)))
            && (&kept.filter, &kept.value) == (&is_on_board, &Expr::slot(kept.slot))
            && (&taken.filter, &way[0]) == (&Expr::TRUE, &Expr::slot(taken.slot))
            && !taken.source.has_side_effects()
            && find_sets(game, &taken.source, &mut sets);
        is_match.then_some(Self { kept, taken, from, sets })
    }

    pub fn lead_to_distinct_squares(&self) -> bool {
        self.sets.iter().all(|(_, set)| (0..set.len()).all(|index| !set[..index].contains(&set[index])))
    }
}

/// Returns whether the list is always one of a few short constants.
fn find_sets(game: &ir::Game, list: &Expr, sets: &mut Vec<(Value, Vec<Value>)>) -> bool {
    match list {
        Expr::Op(ir::Op::If, parts, _) => find_sets(game, &parts[1], sets) && find_sets(game, &parts[2], sets),
        Expr::Const(handle) if *handle >= ListId::RESERVED as Value => {
            let set = &game.lists[*handle as usize];
            sets.push((*handle, set.to_vec()));
            sets.len() <= MOST_SETS && set.len() <= MOST_NEIGHBOURS && !set.contains(&NONE)
        }
        _ => false,
    }
}

impl Builder<'_, '_> {
    fn small_outline(&self) -> Option<Outline> {
        let grid = self.game.board.as_ref()?.grid?;
        let (rows, columns) = (self.known(grid.rows)?.constant()?, self.known(grid.columns)?.constant()?);
        let is_small = rows > 0 && columns > 0 && rows.checked_mul(columns)? <= MOST_PLACES;
        is_small.then_some(Outline { rows, columns, tiling: grid.tiling })
    }

    /// Its index among the tables that have been made.
    fn grid_table(&mut self, table: GridTable, outline: Outline) -> usize {
        let first = self.game.board.as_ref().map_or(1, |board| board.first);
        let entry = self.lowering.grid_tables.entry(table);
        let index = entry.index();
        entry.or_insert_with_key(|table| Constants::new(table.entries(outline, first), NONE));
        index
    }

    pub fn look_up_on_grid(&mut self, table: usize, index: Operand) -> Operand {
        self.compute(Op::Lookup(Arc::clone(&self.lowering.grid_tables[table]), Bounds::Checked), &[index])
    }

    fn index_on_grid(&mut self, outline: Outline, row: Operand, square: Operand) -> Operand {
        let start = self.pure(Pure::Multiply, row, outline.count());
        let start = self.subtract(start, self.first_square());
        self.add(start, square)
    }

    pub fn beside_by_table(&mut self, square: Operand, direction: Operand) -> Option<Operand> {
        let outline = self.small_outline()?;
        let (table, index) =
            (self.grid_table(GridTable::Beside, outline), self.index_on_grid(outline, direction, square));
        Some(self.look_up_on_grid(table, index))
    }

    /// The direction may be up to half a turn past the last.
    pub fn room_by_table(&mut self, square_in_rhombus: Operand, direction: Operand) -> Option<Operand> {
        let mut outline = self.small_outline()?;
        if outline.tiling == Tiling::Hexagon {
            outline.tiling = Tiling::Rhombus;
        }
        let table = self.grid_table(GridTable::Room, outline);
        let index = self.index_on_grid(outline, direction, square_in_rhombus);
        Some(self.look_up_on_grid(table, index))
    }

    /// Pays what both queries would have, but builds neither list.
    pub fn neighbours_by_table(&mut self, query: &Query) -> Option<Items> {
        let (outline, Steps { kept, taken, from, sets }) = (self.small_outline()?, Steps::of(self.game, query)?);
        let directions = Vec::from_iter(sets.iter().map(|(_, set)| set.clone()));
        let (counts, squares) = (GridTable::NeighbourCounts(directions.clone()), GridTable::Neighbours(directions));
        if self.lowering.grid_tables.len() >= MOST_TABLES && !self.lowering.grid_tables.contains_key(&squares) {
            return None;
        }
        let (counts, squares) = (self.grid_table(counts, outline), self.grid_table(squares, outline));
        let set = self.at(kept.written, |b| {
            let chosen = b.at(taken.written, |b| b.expr(&taken.source));
            let (mut set, mut ways) = (constant(0), constant(sets[0].1.len() as Value));
            for (index, (handle, own)) in (0..).zip(&sets).skip(1) {
                let is_chosen = b.pure(Pure::Test(Test::Equal), chosen, *handle);
                set = b.compute(Op::Select, &[is_chosen, constant(index), set]);
                ways = b.compute(Op::Select, &[is_chosen, constant(own.len() as Value), ways]);
            }
            for query in [taken, kept] {
                let steps = b.pure(Pure::Multiply, ways, cost_of(query));
                b.at(query.written, |b| b.spend(steps));
            }
            set
        });
        let from = self.expr(from);
        let row = self.index_on_grid(outline, set, from);
        let (count, start) =
            (self.look_up_on_grid(counts, row), self.pure(Pure::Multiply, row, MOST_NEIGHBOURS as Value));
        Some(Items::in_grid_table(squares, start, count))
    }
}
