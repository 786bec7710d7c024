//! Deals afresh the cards that one player cannot see.
//!
//! They are drawn from the packs, less the cards that the player does see. Of a card that is face down only its back is
//! read, so the result cannot depend on which card it was.

use super::builder::Builder;
use super::constant;
use crate::flat::{Bounds, Constants, Op, Operand, Place, Test};
use crate::ir::{Cards, Table, Type, Value};

impl Builder<'_, '_> {
    pub fn redeal_piles(&mut self, player: Operand) {
        let game = self.game;
        let hidden = Vec::from_iter(Place::all(game).filter(|(_, pile)| pile.is_secret && game.is_pile(pile)));
        let Some(cards) = game.cards.as_ref().filter(|_| !hidden.is_empty()) else { return };
        let (whole, unseen) = (constant(self.lowering.new_list(cards.copies.clone()).handle()), self.new_list());
        self.replace(unseen, whole);
        self.count_out_seen_cards(cards, unseen, player);

        let pools = Vec::from_iter((0..=cards.packs.last().copied().unwrap_or(0)).map(|_| self.new_list()));
        pools.iter().for_each(|pool| self.clear(*pool));
        self.fill_pools(cards, unseen, pools[0]);
        for (place, _) in hidden {
            self.each_row(place, Some(player), |b, row, _| {
                let pile = b.read(place, row);
                let items = b.items_of(pile);
                b.spend(items.count);
                b.each_item(items, |b, card, pass| {
                    let pool = b.pool_of(cards, card, pools[0]);
                    let left = b.length(pool);
                    // There may be more cards in play than the packs have, as where an input brings its own.
                    b.when(Test::Equal, left, 0, |b| b.refill_pool(cards, pool, pools[0]));
                    let left = b.length(pool);
                    let (index, last) = (b.draw_side(left), b.subtract(left, 1));
                    let (drawn, bottom) = (b.item(pool, index), b.item(pool, last));
                    b.perform(Op::SetItem, &[pool, index, bottom]);
                    b.perform(Op::Truncate, &[pool, last]);
                    b.perform(Op::SetItem, &[pile, pass.index, drawn]);
                });
            });
        }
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
        for (place, variable) in Place::all(game).filter(|(_, variable)| variable.of == card || game.is_pile(variable)) {
            if variable.is_secret && !matches!(place, Place::Column(Table::Players | Table::Pairs, _)) {
                continue;
            }
            self.each_row(place, None, |b, row, holder| {
                let done = b.new_block();
                if variable.is_secret {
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
