//! The wins of each role. Its players often win together, and their number may differ from game to game.

use super::sums::{GameSums, Yield};
use crate::lang::ir::{Column, Table, Value};
use crate::vm::runtime::Machine;

#[derive(Clone, Debug, Default)]
pub struct Roles {
    /// By role: its players, and those who won.
    pub sums: Vec<GameSums>,
    /// Likewise, in the latest game.
    latest: Vec<Yield>,
    /// The roles that it had.
    present: Vec<usize>,
}

impl Roles {
    pub fn new(roles: usize) -> Self {
        Self { sums: vec![GameSums::default(); roles], latest: vec![Yield::default(); roles], present: Vec::new() }
    }

    pub fn count(&mut self, m: &Machine, winners: &[Value]) {
        self.present.drain(..).for_each(|role| self.latest[role] = Yield::default());
        let role_of = |player| m.state.field(Table::Players, player, Column::ROLE) as usize;
        for role in (1..=m.state.player_count()).map(role_of) {
            if let Some(yielded) = self.latest.get_mut(role) {
                self.present.extend((yielded.count == 0).then_some(role));
                yielded.count += 1;
            }
        }
        for winner in winners {
            if let Some(yielded) = self.latest.get_mut(role_of(*winner)) {
                yielded.total += 1;
            }
        }
        self.present.iter().for_each(|role| self.sums[*role].add(self.latest[*role]));
    }

    pub fn of_latest_game(&self) -> impl Iterator<Item = (usize, Yield)> {
        self.present.iter().map(|role| (*role, self.latest[*role]))
    }

    pub fn merge(&mut self, other: &Self) {
        self.sums.iter_mut().zip(&other.sums).for_each(|(sums, other)| sums.merge(other));
    }
}
