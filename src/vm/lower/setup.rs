//! From seated players and a laid board to the moment after `setup`.
//!
//! It comes in stages, so that a simulation can run those that draw no chance just once.

use std::collections::{BTreeSet, HashSet};

use super::builder::Builder;
use super::effects::any_statement;
use super::events::Watch;
use super::sets::Change;
use super::{Lowering, constant};
use crate::lang::ir::{self, Column, EventId, Expr, FormulaId, Game, Owner, Table, Value, Variable};
use crate::vm::flat::{BlockId, FunctionId, Op, Operand, Place, Routine, Test};
use crate::vm::picture::Beat;

impl Lowering<'_> {
    pub fn set_up_stages(&mut self) -> Vec<FunctionId> {
        let (game, given) = (self.game, given_places(self.game));
        let mut stages = vec![self.function(|b| (0..game.dice.len()).for_each(|die| b.ready_die(die.into())))];
        if let Some(board) = &game.board {
            stages.push(self.function(|b| b.place_tiles(board, given.contains(&TILES))));
            if !board.has_outside {
                stages.push(self.function(|b| b.put_players_on_the_board()));
            }
        }
        if let Some(deal) = &game.deal {
            stages.push(self.function(|b| b.deal(deal)));
            stages.push(self.function(|b| b.list_holders()));
        }
        if game.headcounts.is_some() {
            stages.push(self.function(|b| b.count_heads()));
        }
        for (place, variable) in Place::all(game) {
            if game.works_out_start(variable) {
                stages.push(self.function(|b| b.give_starting_values(place, variable, given.contains(&place), None)));
            }
        }
        stages.push(self.function(|b| {
            b.refuse_given_turn_counts();
            b.look_at_watches();
            b.rules(EventId::SETUP, Watch::Nothing);
            b.unseal();
            b.take_frame(Beat::SetUp);
        }));
        stages
    }
}

const TILES: Place = Place::Column(Table::Squares, Column::TILE);

/// Those that the input may set.
fn given_places(game: &Game) -> HashSet<Place> {
    game.input.iter().flat_map(ir::Input::all_fields).filter_map(Place::filled_by).collect()
}

impl Builder<'_, '_> {
    fn skip_if_given(&mut self, place: Place, row: Operand, skipped: BlockId) {
        let is_given = self.compute(Op::routine(Routine::IsGiven(place)), &[row]);
        self.require(Test::Equal, is_given, 0, skipped);
    }

    fn place_tiles(&mut self, board: &ir::Board, may_be_given: bool) {
        for (tile, squares) in &board.placed {
            let squares = self.formula(*squares);
            let squares = self.items_of(squares);
            self.each_item(squares, |b, square, pass| {
                // A square that this map lacks is `nowhere`.
                b.require(Test::AtMost, 0, square, pass.next);
                if may_be_given {
                    b.skip_if_given(TILES, square, pass.next);
                }
                b.store(Table::Squares, Column::TILE, square, *tile);
            });
        }
    }

    /// Where roles never change, the endings of a role needn't look for its players after every step.
    pub fn list_holders(&mut self) {
        let game = self.game;
        let of_scenarios = game.scenarios.iter().flat_map(|scenario| scenario.play.iter().chain([&scenario.given]));
        let of_redeal = game.redeal.iter().map(|(_, steps)| steps);
        let mut bodies = game.rules.iter().map(|rule| &rule.body).chain(of_scenarios).chain(of_redeal);
        if bodies.any(|body| any_statement(body, |statement| statement.writes_column(Table::Players, Column::ROLE))) {
            return;
        }
        let mut roles = BTreeSet::new();
        for ending in &game.endings {
            ending.when.visit(&mut |part| {
                if let Expr::Op(ir::Op::WithRole(_), role, _) = part {
                    roles.extend(role[0].constant());
                }
            });
        }
        for role in roles {
            let list = self.lowering.holders.get(&role).copied().unwrap_or_else(|| self.lowering.new_list(Vec::new()));
            self.find_holders(constant(role), constant(list.handle()));
            self.lowering.holders.insert(role, list);
        }
    }

    pub fn holders(&mut self, role: Operand, list: Operand) -> Operand {
        match role.constant().and_then(|role| self.lowering.holders.get(&role)) {
            Some(listed) if self.early_reader.is_none() => constant(listed.handle()),
            _ => self.find_holders(role, list),
        }
    }

    fn find_holders(&mut self, role: Operand, list: Operand) -> Operand {
        let players = self.all_players();
        self.spend_on_many(players.count, 16);
        self.clear(list);
        self.each_item(players, |b, player, _| {
            let own = b.load(Table::Players, Column::ROLE, player);
            b.when(Test::Equal, own, role, |b| b.push(list, player));
        });
        list
    }

    fn put_players_on_the_board(&mut self) {
        let players = self.all_players();
        self.each_item(players, |b, player, _| {
            let square = b.load(Table::Players, Column::SQUARE, player);
            b.when(Test::Less, square, 0, |b| b.store(Table::Players, Column::SQUARE, player, b.first_square()));
        });
    }

    /// `except` is a player whose own state is left alone.
    pub fn give_starting_values(
        &mut self,
        place: Place,
        variable: &Variable,
        may_be_given: bool,
        except: Option<Operand>,
    ) {
        self.each_row(place, except, |b, row, owned_by| {
            let done = b.new_block();
            if may_be_given {
                b.skip_if_given(place, row, done);
            }
            b.with_slot(b.game.row_slots[0], owned_by, |b| {
                b.each_start(variable, owned_by, |b, formula| {
                    let value = b.formula(formula);
                    if variable.of.is_compound() {
                        let list = b.read(place, row);
                        b.copy_into(list, value, &variable.of);
                        b.note_change((place, row), Change::Anything, constant(0));
                    } else {
                        b.write(place, row, value);
                    }
                    b.jump(done);
                })
            });
            b.fall_into(done);
        });
    }

    /// `body` is given the row, and the player or square whose it is. For a pair, the other player is bound.
    pub fn each_row(&mut self, place: Place, except: Option<Operand>, body: impl FnOnce(&mut Self, Operand, Operand)) {
        let Place::Column(table, _) = place else { return body(self, constant(0), constant(0)) };
        let rows = match table {
            Table::Squares => self.all_squares(),
            Table::Pieces => self.all_pieces(),
            Table::Players | Table::Pairs => self.all_players(),
        };
        self.each_item(rows, |b, row, pass| {
            if let Some(player) = except
                && matches!(table, Table::Players | Table::Pairs)
            {
                b.require(Test::NotEqual, row, player, pass.next);
            }
            if table != Table::Pairs {
                b.spend(1);
                return body(b, row, row);
            }
            b.each_item(rows, |b, other, _| {
                b.spend(1);
                let pair = b.pair_index(row, other);
                b.with_slot(b.game.row_slots[1], other, |b| body(b, pair, row));
            });
        });
    }

    /// Of the values whose owner fits, the last counts. `take` must leave by a jump.
    pub fn each_start(&mut self, variable: &Variable, owned_by: Operand, mut take: impl FnMut(&mut Self, FormulaId)) {
        self.spend_on_terms(variable.starts.len() as u64);
        for (owner, formula) in variable.starts.iter().rev() {
            let earlier = self.new_block();
            let wanted: Option<(Table, Column, Value)> = match *owner {
                Owner::Game => None,
                Owner::Tile(tile) => Some((Table::Squares, Column::TILE, tile)),
                Owner::Camp(camp) => Some((Table::Players, Column::CAMP, camp)),
                Owner::Role(role) => Some((Table::Players, Column::ROLE, role)),
            };
            if let Some((table, column, wanted)) = wanted {
                let own = self.load(table, column, owned_by);
                self.require(Test::Equal, own, wanted, earlier);
            }
            take(self, *formula);
            self.resume_at(earlier);
        }
    }
}
