//! While an answer is sealed, a player who is choosing sees what may follow from it as that was before.

use super::builder::Builder;
use super::{Lowering, constant};
use crate::lang::ir::{Choice, Column, ListId, Table};
use crate::lang::secrecy::Sealed;
use crate::vm::flat::{Cell, Note, Op, Operand, Place, Pure, SealedPlace, Test};

const ALIVE: Place = Place::Column(Table::Players, Column::ALIVE);

impl Lowering<'_> {
    pub fn make_room_for_sealing(&mut self) {
        let places = Sealed::of(self.game).places;
        for (place, variable) in Place::all(self.game) {
            let Some(&is_own_row_open) = places.get(&place) else { continue };
            let before = (!variable.of.is_compound()).then(|| self.new_list(Vec::new()));
            self.sealed.push(SealedPlace { place, before, is_own_row_open });
        }
        self.living_before = places.contains_key(&ALIVE).then(|| self.new_list(Vec::new()));
    }
}

impl Builder<'_, '_> {
    pub fn as_seen_by<T>(&mut self, player: Operand, inside: impl FnOnce(&mut Self) -> T) -> T {
        let outer = self.viewer.replace(player);
        let result = inside(self);
        self.viewer = outer;
        result
    }

    pub fn keep_what_is_to_be_sealed(&mut self) {
        let is_sealed = self.get(Cell::SEALED);
        self.when(Test::Equal, is_sealed, 0, |b| {
            for SealedPlace { place, before, .. } in b.lowering.sealed.clone() {
                let Some(before) = before.map(|list| constant(list.handle())) else { continue };
                let rows = b.rows_of(place);
                b.spend_on_many(rows, 8);
                b.clear(before);
                b.repeat(rows, |b, pass| {
                    let value = b.read(place, pass.index);
                    b.push(before, value);
                });
            }
            if let Some(before) = b.lowering.living_before {
                b.replace(constant(before.handle()), constant(ListId::LIVING.handle()));
            }
        });
    }

    /// With those that stand for nothing.
    pub fn rows_of(&mut self, place: Place) -> Operand {
        let last = match place {
            Place::Cell(_) => constant(0),
            Place::Column(Table::Squares, _) => self.get(Cell::LAST_SQUARE),
            Place::Column(Table::Players, _) => self.player_count(),
            Place::Column(Table::Pieces, _) => self.piece_count(),
            Place::Column(Table::Pairs, _) => {
                let count = self.player_count();
                self.pair_index(count, count)
            }
        };
        self.add(last, 1)
    }

    /// At the end of a phase, or of a step that is in none.
    pub fn unseal(&mut self) {
        if self.game.choices.iter().any(Choice::is_sealed) {
            self.set(Cell::SEALED, 0);
            self.record(Note::Unseal, &[]);
        }
    }

    /// `now` has just been read from this row.
    pub fn as_seen(&mut self, place: Place, row: Operand, now: Operand) -> Operand {
        let sealed = self.lowering.sealed.iter().find(|sealed| sealed.place == place).copied();
        let (Some(viewer), Some(SealedPlace { before: Some(before), is_own_row_open, .. })) = (self.viewer, sealed)
        else {
            return now;
        };
        let (seen, is_sealed, done) = (self.variable(now), self.get(Cell::SEALED), self.new_block());
        self.require(Test::NotEqual, is_sealed, 0, done);
        if is_own_row_open {
            let holder = match place {
                Place::Column(Table::Pairs, _) => {
                    let width = self.rows_of(ALIVE);
                    self.pure(Pure::Quotient, row, width)
                }
                _ => row,
            };
            self.require(Test::NotEqual, holder, viewer, done);
        }
        let earlier = self.item(constant(before.handle()), row);
        self.assign(seen, earlier);
        self.fall_into(done);
        seen.into()
    }

    pub fn list_as_seen(&mut self, list: Operand) -> Operand {
        match self.lowering.living_before {
            Some(before) if self.viewer.is_some() && list == constant(ListId::LIVING.handle()) => {
                let is_sealed = self.get(Cell::SEALED);
                self.compute(Op::Select, &[is_sealed, constant(before.handle()), list])
            }
            _ => list,
        }
    }
}
