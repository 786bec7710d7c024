//! Shuffles that are put off. A shuffle pours a list into a pool, and fills it with tokens. A token is drawn from its
//! pool only when a rule looks at it, so the unseen part of a pile is a multiset, and has no order.

use super::bytes::{Reader, write, write_signed};
use crate::lang::ir::Value;

/// Tokens are the values from here on. It is an arbitrary number, so that no rule comes upon it.
const FIRST_TOKEN: Value = 0x7a3f_5c71 << 32;
/// In a key it comes before a token. It is the rarest of the values that take one byte.
const ESCAPE: Value = -64;
const UNNUMBERED: u32 = u32::MAX;

#[inline]
pub fn is_token(value: Value) -> bool {
    value >> 32 == FIRST_TOKEN >> 32
}

fn index_of(token: Value) -> usize {
    (token - FIRST_TOKEN) as usize
}

#[derive(Clone, Default)]
pub struct Unseen {
    /// By token.
    pools_of_tokens: Vec<u32>,
    /// Each in rising order. A pool holds tokens too, if unseen items were shuffled again.
    pools: Vec<Vec<Value>>,
    /// While a key is written: tokens and pools are numbered in the order in which they come up.
    token_numbers: Vec<u32>,
    tokens_numbered: u32,
    numbered_pools: Vec<u32>,
}

impl Unseen {
    pub fn clear(&mut self) {
        self.pools_of_tokens.clear();
        self.pools.clear();
    }

    fn new_token(&mut self, pool: u32) -> Value {
        self.pools_of_tokens.push(pool);
        FIRST_TOKEN + self.pools_of_tokens.len() as Value - 1
    }

    pub fn shuffle(&mut self, items: &mut [Value]) {
        let (mut pool, number) = (items.to_vec(), self.pools.len() as u32);
        pool.sort_unstable();
        self.pools.push(pool);
        items.iter_mut().for_each(|item| *item = self.new_token(number));
    }

    /// What the token may turn out to be.
    pub fn pool(&self, token: Value) -> &[Value] {
        &self.pools[self.pools_of_tokens[index_of(token)] as usize]
    }

    /// Takes the item with this index out of the token's pool. The caller puts it in the token's place in all lists.
    pub fn reveal(&mut self, token: Value, index: usize) -> Value {
        let item = self.pools[self.pools_of_tokens[index_of(token)] as usize].remove(index);
        for pool in self.pools.iter_mut().filter(|pool| pool.contains(&token)) {
            pool.iter_mut().filter(|own| **own == token).for_each(|own| *own = item);
            pool.sort_unstable();
        }
        item
    }

    pub fn has_pools(&self) -> bool {
        !self.pools.is_empty()
    }

    pub fn is_nested(&self) -> bool {
        self.pools.iter().flatten().any(|item| is_token(*item))
    }

    /// Where all of one pool was shuffled into another and is nowhere else, the two are one. `live` are all list items.
    pub fn merge_pools(&mut self, live: impl Iterator<Item = Value> + Clone) {
        loop {
            let (mut uses, mut reached) = (vec![0_u32; self.pools_of_tokens.len()], Vec::new());
            let mut pending: Vec<Value> = live.clone().collect();
            while let Some(item) = pending.pop() {
                if is_token(item) {
                    let pool = self.pools_of_tokens[index_of(item)] as usize;
                    uses[index_of(item)] += 1;
                    if !reached.contains(&pool) {
                        reached.push(pool);
                        pending.extend(&self.pools[pool]);
                    }
                }
            }
            let is_only_use = |item: Value, inner: usize| {
                is_token(item) && self.pools_of_tokens[index_of(item)] as usize == inner && uses[index_of(item)] == 1
            };
            let holds_all = |&(outer, inner): &(usize, usize)| {
                self.pools[outer].iter().filter(|item| is_only_use(**item, inner)).count() == self.pools[inner].len()
            };
            let mut pairs = reached.iter().flat_map(|outer| reached.iter().map(|inner| (*outer, *inner)));
            let Some((outer, inner)) = pairs.find(holds_all) else { return };
            let others = self.pools[outer].iter().filter(|item| !is_only_use(**item, inner));
            self.pools[outer] = others.chain(&self.pools[inner]).copied().collect();
            self.pools[outer].sort_unstable();
        }
    }

    pub fn begin_key(&mut self) {
        self.token_numbers.clear();
        self.token_numbers.resize(self.pools_of_tokens.len(), UNNUMBERED);
        self.numbered_pools.clear();
        self.tokens_numbered = 0;
    }

    /// After `ESCAPE`, 0 is that value itself, an odd number names a new token's pool, and an even one a known token.
    #[inline]
    pub fn write_item(&mut self, key: &mut Vec<u8>, item: Value) {
        if !is_token(item) && item != ESCAPE {
            return write_signed(key, item);
        }
        write_signed(key, ESCAPE);
        let code = match item {
            ESCAPE => 0,
            token if self.token_numbers[index_of(token)] != UNNUMBERED => 2 + 2 * self.token_numbers[index_of(token)],
            token => {
                self.token_numbers[index_of(token)] = self.tokens_numbered;
                self.tokens_numbered += 1;
                let pool = self.pools_of_tokens[index_of(token)];
                if !self.numbered_pools.contains(&pool) {
                    self.numbered_pools.push(pool);
                }
                1 + 2 * self.numbered_pools.iter().take_while(|other| **other != pool).count() as u32
            }
        };
        write(key, code.into());
    }

    /// Those that the items so far lead to.
    pub fn write_pools(&mut self, key: &mut Vec<u8>) {
        let mut done = 0;
        while let Some(&pool) = self.numbered_pools.get(done) {
            write(key, self.pools[pool as usize].len() as u64);
            (0..self.pools[pool as usize].len())
                .for_each(|index| self.write_item(key, self.pools[pool as usize][index]));
            done += 1;
        }
    }

    #[inline]
    pub fn read_item(&mut self, key: &mut Reader<'_>) -> Value {
        match key.signed() {
            ESCAPE => match key.number() {
                0 => ESCAPE,
                code if code % 2 == 1 => self.new_token(code as u32 / 2),
                code => FIRST_TOKEN + code as Value / 2 - 1,
            },
            item => item,
        }
    }

    /// They are the rest of the key.
    pub fn read_pools(&mut self, key: &mut Reader<'_>) {
        while !key.0.is_empty() {
            let mut pool: Vec<Value> = (0..key.number()).map(|_| self.read_item(key)).collect();
            pool.sort_unstable();
            self.pools.push(pool);
        }
    }
}
