//! Deals afresh the cards that one player cannot see.
//!
//! First each of them becomes `none`, and only its back is noted, so the result cannot depend on which card it was. The
//! rule file's `redeal` may then put in those that the player knows. The rest come from what is left of the packs.

use super::builder::Builder;
use super::constant;
use crate::lang::ir::{Cards, NONE, Table, Type, Value};
use crate::vm::flat::{Bounds, Constants, Op, Operand, Place, Test};

impl Builder<'_, '_> {
    /// Gives the list of their backs, in a game where cards can be face down.
    pub fn turn_cards_over(&mut self, player: Operand) -> Option<Operand> {
        let game = self.game;
        let cards = game.cards.as_ref()?;
        if !game.variables().any(|pile| pile.is_secret && game.is_pile(pile)) {
            return None;
        }
        let backs = self.new_list();
        self.clear(backs);
        self.each_card_face_down(player, |b, pile, index, card| {
            let back = b.pool_of(cards, card, constant(0));
            b.push(backs, back);
            b.perform(Op::SetItem, &[pile, index, constant(NONE)]);
        });
        Some(backs)
    }

    /// `visit` is given the pile, the index in it, and the card.
    fn each_card_face_down(&mut self, player: Operand, mut visit: impl FnMut(&mut Self, Operand, Operand, Operand)) {
        let game = self.game;
        for (place, _) in Place::all(game).filter(|(_, pile)| pile.is_secret && game.is_pile(pile)) {
            self.each_row(place, Some(player), |b, row, _| {
                let pile = b.read(place, row);
                let items = b.items_of(pile);
                b.spend(items.count);
                b.each_item(items, |b, card, pass| visit(b, pile, pass.index, card));
            });
        }
    }

    pub fn deal_face_down_cards(&mut self, backs: Operand, player: Operand) {
        let Some(cards) = &self.game.cards else { return };
        let (whole, unseen) = (constant(self.lowering.new_list(cards.copies.clone()).handle()), self.new_list());
        self.replace(unseen, whole);
        self.count_out_seen_cards(cards, unseen, player);

        let pools = Vec::from_iter((0..=cards.packs.last().copied().unwrap_or(0)).map(|_| self.new_list()));
        pools.iter().for_each(|pool| self.clear(*pool));
        self.fill_pools(cards, unseen, pools[0]);
        self.each_card_face_down(player, |b, pile, index, card| {
            // `redeal` may have added to the piles.
            let (back, backs_left) = (b.variable(0), b.length(backs));
            b.when(Test::Less, 0, backs_left, |b| {
                let next = b.compute(Op::TakeFirst, &[backs]);
                b.assign(back, next);
            });
            b.when(Test::Equal, card, NONE, |b| {
                let pool = b.add(back, pools[0]);
                let left = b.length(pool);
                // There may be more cards in play than the packs have, as where an input brings its own.
                b.when(Test::Equal, left, 0, |b| b.refill_pool(cards, pool, pools[0]));
                let left = b.length(pool);
                let (place, last) = (b.draw_side(left), b.subtract(left, 1));
                let (drawn, bottom) = (b.item(pool, place), b.item(pool, last));
                b.perform(Op::SetItem, &[pool, place, bottom]);
                b.perform(Op::Truncate, &[pool, last]);
                b.perform(Op::SetItem, &[pile, index, drawn]);
            });
        });
    }

    /// `unseen` has a number for each card.
    fn count_out_seen_cards(&mut self, cards: &Cards, unseen: Operand, player: Operand) {
        let (game, card) = (self.game, Type::Enum(cards.of));
        let count_out = |b: &mut Self, card: Operand| {
            b.when(Test::AtMost, 0, card, |b| {
                let left = b.item(unseen, card);
                let fewer = b.subtract(left, 1);
                b.perform(Op::SetItem, &[unseen, card, fewer]);
            })
        };
        for (place, variable) in Place::all(game).filter(|(_, variable)| variable.of == card || game.is_pile(variable))
        {
            // What is left in a pile that is face down is known. Other state of that kind was only guessed.
            let is_guessed = variable.is_secret && !game.is_pile(variable);
            match place {
                Place::Column(Table::Pairs, _) => continue,
                Place::Column(Table::Players, _) => {}
                _ if is_guessed => continue,
                _ => {}
            }
            self.each_row(place, None, |b, row, holder| {
                let done = b.new_block();
                if is_guessed {
                    b.require(Test::Equal, holder, player, done);
                }
                let value = b.read(place, row);
                if variable.of == card {
                    count_out(b, value);
                } else {
                    let items = b.items_of(value);
                    b.spend(items.count);
                    b.each_item(items, |b, card, _| count_out(b, card));
                }
                b.fall_into(done);
            });
        }
    }

    /// The pools are lists in a row, one for each pack.
    fn pool_of(&mut self, cards: &Cards, card: Operand, first_pool: Operand) -> Operand {
        let pack = self.compute(Op::Lookup(Constants::new(cards.packs.iter().copied(), 0), Bounds::Checked), &[card]);
        self.add(pack, first_pool)
    }

    fn fill_pools(&mut self, cards: &Cards, unseen: Operand, first_pool: Operand) {
        self.spend_on_many(cards.copies.iter().sum::<Value>() + cards.copies.len() as Value, 4);
        self.repeat(cards.copies.len() as Value, |b, pass| {
            let (pool, left) = (b.pool_of(cards, pass.index, first_pool), b.item(unseen, pass.index));
            b.when(Test::Less, 0, left, |b| b.repeat(left, |b, _| b.push(pool, pass.index)));
        });
    }

    /// With each card of its pack once.
    fn refill_pool(&mut self, cards: &Cards, pool: Operand, first_pool: Operand) {
        self.spend(cards.copies.len() as Value);
        self.repeat(cards.copies.len() as Value, |b, pass| {
            let own = b.pool_of(cards, pass.index, first_pool);
            b.when(Test::Equal, own, pool, |b| b.push(pool, pass.index));
        });
    }
}
