//! What many games made of each option. It adds only whole numbers, and what it leaves out doesn't depend on their order.

use std::cmp::Ordering;
use std::collections::{BTreeMap, HashMap};

use crate::lang::ir::{ChoiceId, Value};
use crate::limits;
use crate::vm::flat::{FamilyId, OptionLayout};

#[derive(Clone, Debug, Default)]
pub struct OptionTally {
    /// Those of the domains, by number.
    pub(super) numbered: BTreeMap<usize, OptionCount>,
    /// By family.
    pub(super) others: Vec<OptionTable>,
    /// By choice: the decisions that were made without listing their options.
    pub(super) unlisted: Vec<u64>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct OptionCount {
    pub offered: u64,
    pub taken: u64,
    pub takers: Takers,
}

/// Sums over the games in which an option was taken: of the players who took it, and of those among them who won.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Takers {
    pub games: u64,
    pub players: u64,
    pub winners: u64,
    pub players_squared: u64,
    pub winners_squared: u64,
    pub players_by_winners: u64,
}

/// The options of one family that came up, each with its key.
#[derive(Debug, PartialEq, Eq)]
pub struct FamilyCounts {
    pub options: Vec<(Vec<Value>, OptionCount)>,
    /// If there were too many: how often one that is left out was taken.
    pub left_out: Option<u64>,
}

/// Options outside any domain. Of too many it keeps the simplest, and so has never dropped one of those that it ends with.
#[derive(Clone, Debug, Default)]
pub(super) struct OptionTable {
    entries: HashMap<Box<[Value]>, Entry, foldhash::fast::RandomState>,
    /// The simplest key that has been dropped.
    dropped: Option<Box<[Value]>>,
    is_cut: bool,
    /// Also of options that are left out.
    taken: u64,
    taken_in_game: Vec<Box<[Value]>>,
}

#[derive(Clone, Debug, Default)]
struct Entry {
    count: OptionCount,
    /// Who has taken it in this game, in rising order.
    seats: Vec<Value>,
}

impl Takers {
    /// So many games, each with these takers and winners.
    pub fn add_games(&mut self, games: u64, players: u64, winners: u64) {
        self.games += games;
        self.players += games * players;
        self.winners += games * winners;
        self.players_squared += games * players * players;
        self.winners_squared += games * winners * winners;
        self.players_by_winners += games * players * winners;
    }

    /// One more taker, in a game that has had these.
    #[inline]
    pub(super) fn add_player(&mut self, players: u64, winners: u64, has_won: bool) {
        let won = u64::from(has_won);
        self.games += u64::from(players == 0);
        self.players += 1;
        self.winners += won;
        self.players_squared += 2 * players + 1;
        self.winners_squared += won * (2 * winners + 1);
        self.players_by_winners += winners + won * (players + 1);
    }
}

impl OptionCount {
    pub(super) fn merge(&mut self, other: &Self) {
        self.offered += other.offered;
        self.taken += other.taken;
        let (own, other) = (&mut self.takers, &other.takers);
        own.games += other.games;
        own.players += other.players;
        own.winners += other.winners;
        own.players_squared += other.players_squared;
        own.winners_squared += other.winners_squared;
        own.players_by_winners += other.players_by_winners;
    }
}

/// Short lists come first, and then small values.
fn by_simplicity(a: &[Value], b: &[Value]) -> Ordering {
    let size = |value: &Value| (value.unsigned_abs(), *value);
    a.len().cmp(&b.len()).then_with(|| a.iter().map(size).cmp(b.iter().map(size)))
}

impl OptionTable {
    pub(super) fn offer(&mut self, key: &[Value]) {
        self.update(key, |entry| entry.count.offered += 1);
    }

    pub(super) fn take(&mut self, key: &[Value], seat: Value) {
        self.taken += 1;
        let mut is_first = false;
        self.update(key, |entry| {
            entry.count.taken += 1;
            is_first = entry.seats.is_empty();
            if let Err(place) = entry.seats.binary_search(&seat) {
                entry.seats.insert(place, seat);
            }
        });
        if is_first {
            self.taken_in_game.push(key.into());
        }
    }

    pub(super) fn end_game(&mut self, winners: &[Value]) {
        for key in self.taken_in_game.drain(..) {
            let Some(Entry { count, seats }) = self.entries.get_mut(&key) else { continue };
            let won = seats.iter().filter(|seat| winners.binary_search(seat).is_ok()).count();
            count.takers.add_games(1, seats.len() as u64, won as u64);
            seats.clear();
        }
    }

    #[inline]
    fn update(&mut self, key: &[Value], change: impl FnOnce(&mut Entry)) {
        if let Some(entry) = self.entries.get_mut(key) {
            return change(entry);
        }
        if key.len() > limits::OPTION_VALUES
            || self.dropped.as_ref().is_some_and(|dropped| by_simplicity(key, dropped).is_ge())
        {
            self.is_cut = true;
            return;
        }
        change(self.entries.entry(key.into()).or_default());
        if self.entries.len() > 2 * limits::COUNTED_OPTIONS {
            self.keep_the_simplest();
        }
    }

    fn keep_the_simplest(&mut self) {
        let mut keys: Vec<&[Value]> = self.entries.keys().map(|key| &**key).collect();
        let (_, first_dropped, _) = keys.select_nth_unstable_by(limits::COUNTED_OPTIONS, |a, b| by_simplicity(a, b));
        let dropped: Box<[Value]> = (*first_dropped).into();
        self.entries.retain(|key, _| by_simplicity(key, &dropped).is_lt());
        self.taken_in_game.retain(|key| by_simplicity(key, &dropped).is_lt());
        (self.dropped, self.is_cut) = (Some(dropped), true);
    }

    fn merge(&mut self, other: Self) {
        self.taken += other.taken;
        self.is_cut |= other.is_cut;
        for (key, own) in other.entries {
            self.update(&key, |entry| entry.count.merge(&own.count));
        }
    }
}

impl OptionTally {
    pub fn merge(&mut self, other: Self) {
        for (option, count) in other.numbered {
            self.numbered.entry(option).or_default().merge(&count);
        }
        self.others.resize_with(self.others.len().max(other.others.len()), OptionTable::default);
        self.others.iter_mut().zip(other.others).for_each(|(table, other)| table.merge(other));
        self.unlisted.resize(self.unlisted.len().max(other.unlisted.len()), 0);
        self.unlisted.iter_mut().zip(other.unlisted).for_each(|(count, other)| *count += other);
    }

    /// Whether a decision has listed its options every time.
    pub fn was_always_listed(&self, layout: &OptionLayout, decision: ChoiceId) -> bool {
        layout.has_agents && self.unlisted.get(decision.index()).is_none_or(|times| *times == 0)
    }

    /// In the order of their keys.
    pub fn of_family(&self, layout: &OptionLayout, id: FamilyId) -> FamilyCounts {
        let (family, mut options, mut left_out) = (&layout.families[id], Vec::new(), None);
        if let Some(table) = self.others.get(id.index()) {
            options.extend(table.entries.iter().map(|(key, entry)| (key.to_vec(), entry.count)));
            if table.is_cut || options.len() > limits::COUNTED_OPTIONS {
                options.sort_unstable_by(|a, b| by_simplicity(&a.0, &b.0));
                options.truncate(limits::COUNTED_OPTIONS);
                left_out = Some(table.taken - options.iter().map(|(_, count)| count.taken).sum::<u64>());
            }
        }
        if let Some(domain) = &family.domain {
            let own = self.numbered.range(domain.first..domain.first + domain.size());
            options.extend(own.map(|(option, count)| (domain.key(*option), *count)));
        }
        if family.is_yes_or_no && !options.is_empty() {
            let offered = options.iter().map(|(_, count)| count.taken).sum();
            if let [(only, _)] = options.as_slice() {
                options.push((vec![1 - only[0]], OptionCount::default()));
            }
            options.iter_mut().for_each(|(_, count)| count.offered = offered);
        }
        options.sort_unstable_by(|a, b| a.0.cmp(&b.0));
        FamilyCounts { options, left_out }
    }
}
