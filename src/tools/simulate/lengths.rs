//! How many games had each length. Memory grows with the number of different lengths, not of games.

use std::collections::BTreeMap;

/// Lengths below this are counted in a plain array.
const COMMON: u64 = 8192;

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Lengths {
    common: Vec<u64>,
    rare: BTreeMap<u64, u64>,
}

impl Lengths {
    #[inline]
    pub fn add(&mut self, length: u64, games: u64) {
        if length >= COMMON {
            *self.rare.entry(length).or_default() += games;
            return;
        }
        if self.common.len() as u64 <= length {
            self.common.resize(length as usize + 1, 0);
        }
        self.common[length as usize] += games;
    }

    /// Each length that occurred, shortest first, with its number of games.
    pub fn counts(&self) -> impl Iterator<Item = (u64, u64)> {
        let common = (0..).zip(self.common.iter().copied()).filter(|(_, games)| *games > 0);
        common.chain(self.rare.iter().map(|(length, games)| (*length, *games)))
    }

    pub fn merge(&mut self, other: &Self) {
        other.counts().for_each(|(length, games)| self.add(length, games));
    }
}
