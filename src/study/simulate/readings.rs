//! The raw counts of one measure.

use std::cmp::Reverse;

use super::spread::Spread;
use super::sums::{GameSums, Yield};
use super::tally::NAMED;
use crate::lang::diagnostics::Diagnostic;
use crate::lang::ir::{Measure, Value};
use crate::limits;

#[derive(Clone, Debug, Default)]
pub struct Readings {
    /// The numbers in one reading.
    size: usize,
    has_groups: bool,
    is_search: bool,
    pub sums: GameSums,
    /// What the latest game gave.
    pub latest: Yield,
    /// By rising key. Only the lowest are kept, which are the same in whatever order the games come.
    pub groups: Vec<Group>,
    /// Of the values that are in none of those.
    pub ungrouped: Spread,
    /// Of a search: the games with the highest values, and of equal ones the first.
    pub best: Vec<(Reverse<Value>, u64)>,
    /// Games in which it failed, and which give it no values.
    pub failures: u64,
    pub first_failure: Option<(u64, Diagnostic)>,
}

#[derive(Clone, Debug, Default)]
pub struct Group {
    pub key: Value,
    sums: GameSums,
    pub spread: Spread,
    /// The latest game that had a value for it, and what that has given.
    open: (u64, Yield),
}

impl Readings {
    pub fn new(measure: &Measure) -> Self {
        let (size, has_groups) = (measure.reading_size(), measure.by.is_some());
        Self { size, has_groups, is_search: measure.is_search, ..Self::default() }
    }

    #[inline]
    pub fn count(&mut self, game: u64, read: Result<&[Value], &Diagnostic>) {
        let numbers = read.unwrap_or_else(|cause| {
            self.failures += 1;
            self.first_failure.get_or_insert_with(|| (game, cause.clone()));
            &[]
        });
        let (mut yielded, mut next_group) = (Yield::default(), 0);
        for reading in numbers.chunks_exact(self.size) {
            let value = reading[0];
            yielded.add(Yield::one(value));
            if self.has_groups
                && let Some(index) = self.find_group(reading[1], next_group)
            {
                self.groups[index].add(game, value);
                next_group = index + 1;
            } else {
                self.ungrouped.add(value);
            }
        }
        self.sums.add(yielded);
        self.latest = yielded;
        if let (true, Some(value)) = (self.is_search, numbers.first()) {
            self.rank((Reverse(*value), game));
        }
    }

    /// Keys such as seats and rounds come in order, so `guess` is tried first.
    #[inline]
    fn find_group(&mut self, key: Value, guess: usize) -> Option<usize> {
        if self.groups.get(guess).is_some_and(|group| group.key == key) {
            return Some(guess);
        }
        self.groups.binary_search_by_key(&key, |group| group.key).map_or_else(|index| self.add_group(key, index), Some)
    }

    #[cold]
    fn add_group(&mut self, key: Value, index: usize) -> Option<usize> {
        if index == limits::MEASURE_GROUPS {
            return None;
        }
        if self.groups.len() == limits::MEASURE_GROUPS {
            self.ungrouped.merge(&self.groups.pop()?.spread);
        }
        self.groups.insert(index, Group { key, ..Group::default() });
        Some(index)
    }

    fn rank(&mut self, game: (Reverse<Value>, u64)) {
        let place = self.best.partition_point(|other| *other < game);
        if place < NAMED {
            self.best.insert(place, game);
            self.best.truncate(NAMED);
        }
    }

    pub fn merge(&mut self, other: Self) {
        self.sums.merge(&other.sums);
        self.ungrouped.merge(&other.ungrouped);
        for group in other.groups {
            match self.find_group(group.key, 0).map(|index| &mut self.groups[index]) {
                Some(own) => {
                    own.sums.merge(&group.sums);
                    own.spread.merge(&group.spread);
                }
                None => self.ungrouped.merge(&group.spread),
            }
        }
        other.best.into_iter().for_each(|game| self.rank(game));
        self.failures += other.failures;
        let failures = self.first_failure.take().into_iter().chain(other.first_failure);
        self.first_failure = failures.min_by_key(|(game, _)| *game);
    }
}

impl Group {
    #[inline]
    fn add(&mut self, game: u64, value: Value) {
        self.spread.add(value);
        if self.open.0 == game {
            self.sums.add_value(value, self.open.1);
            self.open.1.add(Yield::one(value));
        } else {
            self.sums.add_value(value, Yield::default());
            self.open = (game, Yield::one(value));
        }
    }

    pub fn sums(&self) -> GameSums {
        self.sums.completed(&self.spread.squares)
    }
}
