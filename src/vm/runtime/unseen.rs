//! Shuffles that are put off, in a game that is only imagined. A shuffle pours a list into a pool, and fills it with
//! tokens. A token is drawn from its pool when something first looks at it, so until then it can still be any item.

use super::tape::{Pick, Subject, Tape};
use super::{Machine, Outcomes, Stream};
use crate::lang::ir::Value;
use crate::vm::flat::{Packing, Routine};

/// Tokens are the first few values from here on. It is an arbitrary number, so that no rule comes upon them.
const FIRST_TOKEN: Value = 0x6c1d_93b7_e25a_0000;

#[derive(Clone, Debug, Default)]
pub struct Unseen {
    /// By token: its pool, and its item. Until that is drawn, it is the token itself.
    tokens: Vec<(u32, Value)>,
    pools: Vec<Vec<Value>>,
    pub tape: Tape,
}

impl Unseen {
    #[inline]
    pub fn is_empty(&self) -> bool {
        self.tokens.is_empty()
    }

    pub fn size(&self) -> usize {
        self.tokens.len()
    }

    /// It keeps its own tape.
    pub(super) fn copy_from(&mut self, other: &Self) {
        self.tokens.clone_from(&other.tokens);
        self.pools.clone_from(&other.pools);
    }

    #[inline]
    fn number(&self, value: Value) -> Option<usize> {
        let number = value.wrapping_sub(FIRST_TOKEN) as usize;
        (number < self.tokens.len()).then_some(number)
    }

    /// The item, if the value is a token that has been drawn; otherwise the value.
    #[inline]
    pub fn known(&self, value: Value) -> Value {
        self.number(value).map_or(value, |number| self.tokens[number].1)
    }

    /// The pool of a token that is still to be drawn.
    fn pool_of(&self, value: Value) -> Option<u32> {
        self.number(self.known(value)).map(|number| self.tokens[number].0)
    }

    /// Its items that are still to be drawn.
    pub fn pool(&self, pool: u32) -> &[Value] {
        &self.pools[pool as usize]
    }

    /// The item that the value stands for.
    #[inline]
    pub fn look(&mut self, value: Value) -> Value {
        match self.number(self.known(value)) {
            Some(number) => self.draw(number),
            None => self.known(value),
        }
    }

    fn draw(&mut self, number: usize) -> Value {
        let pool = self.tokens[number].0;
        let items = &mut self.pools[pool as usize];
        let subject = Subject::Item(pool, number as u32);
        let index = self.tape.pick(subject, &Outcomes::of_items(items), |index| items[index as usize]);
        self.tokens[number].1 = items.swap_remove(index as usize);
        self.tokens[number].1
    }

    /// As `look`, for a card that the seat is about to see move.
    pub(super) fn look_at_next_card(&mut self, value: Value) -> Value {
        let (Some(card), Some(number)) = (self.tape.next_card, self.number(self.known(value))) else {
            return self.look(value);
        };
        let pool = self.tokens[number].0;
        let items = &mut self.pools[pool as usize];
        let Some(index) = items.iter().position(|item| *item == card) else { return self.look(value) };
        let (weight, total) = (items.iter().filter(|item| **item == card).count() as u64, items.len() as u64);
        let subject = Subject::Item(pool, number as u32);
        self.tape.picks.push(Pick { subject, value: card, index: 0, count: 1, weight, total });
        self.tokens[number].1 = items.swap_remove(index);
        card
    }

    /// The items that these stand for, in rising order. It draws as few tokens as it can.
    pub fn contents(&mut self, values: &[Value]) -> Vec<Value> {
        let mut tokens: Vec<Value> = values.iter().copied().filter(|value| self.pool_of(*value).is_some()).collect();
        tokens.sort_unstable();
        let mut items = Vec::with_capacity(values.len());
        items.extend(values.iter().filter(|value| self.pool_of(**value).is_none()).map(|value| self.known(*value)));
        // The tokens of one pool have neighbouring numbers.
        while let Some(&first) = tokens.first() {
            let pool = self.pool_of(first);
            let own: Vec<Value> =
                tokens.drain(..tokens.partition_point(|token| self.pool_of(*token) == pool)).collect();
            let pool = pool.unwrap_or_default();
            if 2 * own.len() <= self.pools[pool as usize].len() || own.windows(2).any(|pair| pair[0] == pair[1]) {
                items.extend(own.iter().map(|token| self.look(*token)));
                continue;
            }
            for number in 0..self.tokens.len() {
                let token = FIRST_TOKEN + number as Value;
                if self.tokens[number] == (pool, token) && own.binary_search(&token).is_err() {
                    self.draw(number);
                }
            }
            items.extend(&self.pools[pool as usize]);
        }
        items.sort_unstable();
        items
    }
}

impl Machine {
    pub fn put_off_shuffle(&mut self, list: Value) {
        let (unseen, items) = (&mut self.unseen, self.state.lists[list as usize].items_mut());
        let (pool, number) = (unseen.contents(items), unseen.pools.len() as u32);
        unseen.pools.push(pool);
        for item in items {
            *item = FIRST_TOKEN + unseen.tokens.len() as Value;
            unseen.tokens.push((number, *item));
        }
    }

    #[inline]
    pub(super) fn look_at_item(&mut self, list: Value, index: Value) {
        if let Some(item) = self.state.lists[list as usize].items_mut().get_mut(index as usize) {
            *item = self.unseen.look(*item);
        }
    }

    /// A reference stands for all of the list that it points into.
    pub fn look_at_list(&mut self, reference: Value) {
        if !self.unseen.is_empty() {
            let items = self.state.lists[(reference % Packing::FIRST_REFERENCE) as usize].items_mut();
            items.iter_mut().for_each(|item| *item = self.unseen.look(*item));
        }
    }

    pub(super) fn look_at_arguments(&mut self, routine: &Routine, arguments: &[Value]) {
        arguments[routine.compared_lists()].iter().for_each(|list| self.look_at_list(*list));
    }

    /// Finishes every shuffle that has been put off.
    pub fn draw_all_unseen(&mut self, stream: &mut Stream) {
        let unseen = &mut self.unseen;
        if unseen.is_empty() {
            return;
        }
        for (token, (pool, item)) in (FIRST_TOKEN..).zip(&mut unseen.tokens) {
            if *item == token {
                let items = &mut unseen.pools[*pool as usize];
                *item = items.swap_remove(stream.below(items.len() as u64) as usize);
            }
        }
        for list in self.state.lists.iter_mut().chain(&mut self.state.saved_lists) {
            list.items_mut().iter_mut().for_each(|item| *item = unseen.known(*item));
        }
        unseen.tokens.clear();
    }
}
