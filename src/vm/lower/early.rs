//! State that a field of the input reads before set-up has given it its value.
//!
//! The value is worked out where it is read, and not stored, so set-up itself runs as it does without an input.

use std::collections::HashMap;

use super::builder::Builder;
use super::{Shared, constant};
use crate::lang::ir::{Column, Field, FormulaId, Game, SiteId, Slot, Table, Variable};
use crate::vm::flat::{BlockId, Cause, Cell, Op, Operand, Place, Pure, Routine, Test};

const TILE: Place = Place::Column(Table::Squares, Column::TILE);
const SQUARE: Place = Place::Column(Table::Players, Column::SQUARE);
const ROLE: Place = Place::Column(Table::Players, Column::ROLE);
const CAMP: Place = Place::Column(Table::Players, Column::CAMP);
const PIECE_COUNT: Place = Place::Cell(Cell::of_slot(Slot::PIECE_COUNT));

/// The parts of set-up, in their order.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
enum SetUpStage {
    /// An index into the board's `placed`.
    Tile(usize),
    /// An index into [`Place::all`].
    Start(usize),
    Done,
}

/// Who reads state while the input is read.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct EarlyReader {
    /// An index into [`outer_fields`].
    field: usize,
    /// The formula of set-up that the field needs, or `Done` for the field itself. It sees what earlier stages do.
    stage: SetUpStage,
}

impl EarlyReader {
    pub fn of_fields(game: &Game) -> HashMap<SiteId, Self> {
        let mut readers = HashMap::new();
        for (field, outer) in outer_fields(game).enumerate() {
            readers.extend(outer.with_parts().iter().map(|part| (part.site, Self { field, stage: SetUpStage::Done })));
        }
        readers
    }

    /// The field itself, those after it and, after the games, those of a game.
    fn unread_fields(self, game: &Game) -> Vec<&Field> {
        let mut unread: Vec<&Field> = outer_fields(game).skip(self.field).collect();
        if let Some(games) = game.input.as_ref().and_then(|input| input.games.as_ref())
            && unread.len() <= games.after.len()
        {
            unread.extend(&games.fields);
        }
        unread
    }

    fn awaits(self, game: &Game, place: Place) -> bool {
        let fills = |field: &Field| {
            place == Place::Cell(Cell::of_slot(field.slot))
                || field.with_parts().iter().any(|part| Place::filled_by(part) == Some(place))
        };
        self.unread_fields(game).into_iter().any(fills)
    }
}

/// The fields that are in no record, in the order of the file.
fn outer_fields(game: &Game) -> impl Iterator<Item = &Field> {
    game.input.iter().flat_map(|input| {
        let of_games =
            input.games.iter().flat_map(|games| [&games.list].into_iter().chain(&games.fields).chain(&games.after));
        input.fields.iter().chain(of_games)
    })
}

/// With its index in [`Place::all`].
fn variable_at(game: &Game, place: Place) -> Option<(usize, &Variable)> {
    let (index, (_, variable)) = Place::all(game).enumerate().find(|(_, (own, _))| *own == place)?;
    Some((index, variable))
}

impl Builder<'_, '_> {
    /// `stored` is what the place holds.
    pub fn as_set_up(&mut self, place: Place, row: Operand, stored: Operand) -> Operand {
        let Some(reader) = self.early_reader else { return stored };
        let variable = variable_at(self.game, place).map(|(_, variable)| variable);
        let is_due = variable.is_some_and(|variable| self.game.works_out_start(variable))
            || [TILE, SQUARE, ROLE, CAMP, PIECE_COUNT].contains(&place)
            || (reader.stage != SetUpStage::Done && reader.awaits(self.game, place));
        if !is_due {
            return stored;
        }
        let value = self.call(Shared::EarlyValue(place, reader), &[row, stored]);
        match variable.map(|variable| &variable.of).filter(|of| of.is_compound()) {
            // The formula builds its list in the same room for every row.
            Some(of) => {
                let own = self.new_list();
                self.copy_into(own, value, of);
                own
            }
            None => value,
        }
    }

    pub fn early_value(&mut self, place: Place, reader: EarlyReader) {
        let (game, row, stored) = (self.game, self.parameter(), self.parameter());
        let is_given = self.compute(Op::routine(Routine::IsGiven(place)), &[row]);
        self.when(Test::NotEqual, is_given, 0, |b| b.give_back(stored));
        // A field that fills a place may ask what it has filled so far. A starting value needs the whole.
        let is_awaited = reader.awaits(game, place);
        if place == PIECE_COUNT {
            return self.refuse(reader, "the pieces are laid only after the whole input");
        } else if is_awaited && reader.stage != SetUpStage::Done {
            return self.refuse(reader, "it depends on input that is still to come");
        }
        let variable = variable_at(game, place);
        let is_past_tiles = reader.stage >= SetUpStage::Start(0);
        let unchanged = self.new_block();
        if place == TILE {
            self.early_tile(row, reader);
        } else if [ROLE, CAMP].contains(&place) && is_past_tiles {
            self.early_deal(place, row, reader, unchanged);
        } else if let Some((index, variable)) = variable {
            self.early_start(place, index, variable, row, reader);
        }
        if place == SQUARE && is_past_tiles && !is_awaited && game.board.is_some() && !self.has_outside() {
            self.when(Test::Less, stored, 0, |b| b.give_back(b.first_square()));
        }
        self.fall_into(unchanged);
        self.give_back(stored);
    }

    fn early_tile(&mut self, square: Operand, reader: EarlyReader) {
        let placed = self.game.board.as_ref().map_or(&[][..], |board| &board.placed);
        // Constant ones are in place with the board, but may lie over one that is worked out.
        let plain = placed.iter().take_while(|(_, squares)| self.known(*squares).is_some()).count();
        for (index, (tile, squares)) in placed.iter().enumerate().skip(plain).rev() {
            if SetUpStage::Tile(index) < reader.stage {
                let squares = self.early_formula(*squares, EarlyReader { stage: SetUpStage::Tile(index), ..reader });
                let squares = self.items_of(squares);
                self.spend_on_many(squares.count, 64);
                self.each_item(squares, |b, own, _| b.when(Test::Equal, own, square, |b| b.give_back(*tile)));
            }
        }
    }

    fn early_deal(&mut self, place: Place, player: Operand, reader: EarlyReader, unchanged: BlockId) {
        let Some(deal) = &self.game.deal else { return };
        let are_given = self.new_block();
        self.jump_if_seats_are_given(are_given);
        if !reader.awaits(self.game, ROLE) && !reader.awaits(self.game, CAMP) {
            self.refuse(reader, "roles and camps are dealt by chance");
        } else if reader.stage != SetUpStage::Done {
            self.refuse(reader, "it depends on input that is still to come");
        }
        self.jump(unchanged);
        self.resume_at(are_given);
        if place == CAMP {
            self.early_reader = Some(reader);
            let camp = self.camp_of_role(deal, player);
            self.early_reader = None;
            self.give_back(camp);
        }
    }

    fn early_start(&mut self, place: Place, index: usize, variable: &Variable, row: Operand, reader: EarlyReader) {
        let own = EarlyReader { stage: SetUpStage::Start(index), ..reader };
        if own == reader && self.game.works_out_start(variable) {
            return self.refuse(reader, "a starting value reads itself");
        } else if own.stage > reader.stage {
            return;
        }
        let mut holders = [row, constant(0)];
        if let Place::Column(Table::Pairs, _) = place {
            let count = self.player_count();
            let width = self.add(count, 1);
            holders = [self.pure(Pure::Quotient, row, width), self.pure(Pure::Modulo, row, width)];
        }
        self.spend(1);
        self.bindings.extend(self.game.row_slots.into_iter().zip(holders));
        self.early_reader = Some(own);
        self.each_start(variable, holders[0], |b, formula| {
            let value = b.early_formula(formula, own);
            b.give_back(value);
        });
        self.early_reader = None;
    }

    fn early_formula(&mut self, id: FormulaId, reader: EarlyReader) -> Operand {
        let formula = &self.game.formulas[id];
        let is_missed = |field: &&Field| {
            (formula.uses_players && field.completes_players) || (formula.uses_board && field.completes_board)
        };
        if formula.expr.has_side_effects() {
            self.refuse(reader, "it depends on chance");
            return constant(0);
        } else if reader.unread_fields(self.game).iter().any(is_missed) {
            self.refuse(reader, "it depends on input that is still to come");
            return constant(0);
        }
        // Without a site of its own, a fault has the place of the field's expression.
        let outer = self.early_reader.replace(reader);
        self.spend_on_terms(formula.expr.size());
        let value = self.expr(&formula.expr);
        self.early_reader = outer;
        value
    }

    fn refuse(&mut self, reader: EarlyReader, reason: &'static str) {
        let field = reader.unread_fields(self.game)[0].site;
        self.routine(Routine::Fail(Cause::TooEarly(field, reason)), &[]);
    }
}
