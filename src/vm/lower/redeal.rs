//! Deals afresh all that one player cannot see, so that a search can play on from a guess.
//!
//! All of it is wiped before any is made anew, so the result cannot depend on what was there.

use super::builder::Builder;
use super::constant;
use crate::lang::ir::{Column, DieId, ListId, Table, Variable};
use crate::vm::flat::{Cell, DieCell, Operand, Place, Routine, Test};

const ROLE: Place = Place::Column(Table::Players, Column::ROLE);
const CAMP: Place = Place::Column(Table::Players, Column::CAMP);

impl Builder<'_, '_> {
    pub fn redeal(&mut self) {
        let (game, player) = (self.game, self.parameter());
        let secrets = Place::all(game).filter(|(place, variable)| variable.is_secret && ![ROLE, CAMP].contains(place));
        let secrets: Vec<(Place, &Variable)> = secrets.collect();
        (0..game.dice.len()).for_each(|die| self.forget_rolls(die.into(), !secrets.is_empty()));
        let backs = self.turn_cards_over(player);
        let secrets = Vec::from_iter(secrets.into_iter().filter(|(_, variable)| !game.is_pile(variable)));
        for (place, variable) in &secrets {
            self.each_row(*place, Some(player), |b, row, _| b.wipe(*place, variable, row));
        }
        if let Some(deal) = &game.deal {
            let [is_role_secret, is_camp_secret] =
                [Column::ROLE, Column::CAMP].map(|column| game.columns(Table::Players)[column].is_secret);
            // A role that is open gives its camp away.
            if is_role_secret || (is_camp_secret && deal.role_camps.is_empty()) {
                self.at_site(deal.site, |b| b.deal_around(deal, player, !is_camp_secret));
                self.list_holders();
            }
        }
        self.count_heads();
        for (place, variable) in secrets.iter().filter(|(_, variable)| !variable.starts.is_empty()) {
            self.give_starting_values(*place, variable, false, Some(player));
        }
        if let Some((site, steps)) = &game.redeal {
            let done = self.new_block();
            self.at_site(*site, |b| b.with_slot(game.viewer, player, |b| b.body(steps, done)));
            self.fall_into(done);
        }
        if let Some(backs) = backs {
            self.deal_face_down_cards(backs, player);
        }
    }

    fn wipe(&mut self, place: Place, variable: &Variable, row: Operand) {
        if variable.of.is_compound() {
            let list = self.read(place, row);
            self.copy_into(list, constant(variable.of.blank()), &variable.of);
        } else if place == Place::Column(Table::Players, Column::SQUARE) && !self.has_outside() {
            self.write(place, row, self.first_square());
        } else {
            self.write(place, row, constant(variable.of.blank()));
        }
    }

    /// A card that was peeked at goes back. Where cards may lie in secret state, what is left of a deck would tell which.
    fn forget_rolls(&mut self, die: DieId, may_hold_cards: bool) {
        let cell = Cell::of_die(self.game, die, DieCell::HasPeeked);
        match self.lowering.piles[die]
            .zip(self.lowering.peeked_cards[die])
            .map(|lists| <[ListId; 2]>::from(lists).map(|list| constant(list.handle())))
        {
            Some([pile, _]) if may_hold_cards => self.clear(pile),
            Some([pile, peeked]) => {
                let has_peeked = self.get(cell);
                self.when(Test::NotEqual, has_peeked, 0, |b| {
                    let cards = b.items_of(peeked);
                    b.each_item(cards, |b, card, _| b.push(pile, card));
                    b.routine(Routine::SortDistinct, &[pile]);
                });
            }
            None => {}
        }
        self.set(cell, 0);
    }
}
