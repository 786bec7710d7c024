//! Counts the options that generated code leaves to a routine, and finds after each game who took what and won.

use std::collections::{HashMap, HashSet};

use super::option_tally::{OptionCount, OptionTable, OptionTally};
use super::packing::{entries, packed, spans};
use super::{Machine, State};
use crate::lang::ir::{Column, Game, NONE, Table, Type, Value};
use crate::vm::flat::{Counting, Family, OptionLayout};

/// A machine counts options only while its observer has one of these. Its copies, such as a search plays in, have none.
#[derive(Clone, Debug)]
pub struct OptionCounter {
    layout: OptionLayout,
    /// A row for each option that is scanned: the games with each number of takers and of winners, and last the times taken.
    outcomes: Vec<u64>,
    /// For each option of a domain: its place among `logged`, from 1, or 0.
    places: Vec<u32>,
    logged: Vec<Logged>,
    /// The entries that this game's log has handed over, with how often.
    spilled: HashMap<Value, u64>,
    /// Those of this game's entries whose seats have no bit.
    of_far_seats: HashSet<Value>,
    /// By family.
    tables: Vec<OptionTable>,
    has_used_tables: bool,
    game: u64,
}

#[derive(Clone, Debug, Default)]
struct Logged {
    count: OptionCount,
    /// The last game in which it was taken, with a bit for each of the seats that did so.
    game: u64,
    seats: u64,
    players: u64,
    winners: u64,
}

impl OptionCounter {
    /// `None` for a program that counts no options.
    pub fn new(layout: &OptionLayout) -> Option<Box<Self>> {
        if layout.is_empty() {
            return None;
        }
        Some(Box::new(Self {
            layout: layout.clone(),
            outcomes: vec![0; layout.scanned * row_length(layout.seats)],
            places: vec![0; layout.options],
            logged: Vec::new(),
            spilled: HashMap::new(),
            of_far_seats: HashSet::new(),
            tables: vec![OptionTable::default(); layout.families.len()],
            has_used_tables: false,
            game: 0,
        }))
    }

    #[inline]
    fn end_game(&mut self, counts: &mut [u64], state: &State, winners: &[Value]) {
        let taken = &mut counts[self.layout.taken_counters()];
        match self.layout.seats {
            0 => {}
            1 => scan::<1>(taken, &mut self.outcomes, winners),
            2 => scan::<2>(taken, &mut self.outcomes, winners),
            3 => scan::<3>(taken, &mut self.outcomes, winners),
            4 => scan::<4>(taken, &mut self.outcomes, winners),
            5 => scan::<5>(taken, &mut self.outcomes, winners),
            6 => scan::<6>(taken, &mut self.outcomes, winners),
            7 => scan::<7>(taken, &mut self.outcomes, winners),
            8 => scan::<8>(taken, &mut self.outcomes, winners),
            _ => unreachable!("lowering has the options of more seats logged"),
        }
        if let Some(log) = self.layout.log {
            self.read_log(state.list(log.handle()), winners);
        }
        if std::mem::take(&mut self.has_used_tables) {
            self.tables.iter_mut().for_each(|table| table.end_game(winners));
        }
    }

    fn read_log(&mut self, log: &[Value], winners: &[Value]) {
        self.game += 1;
        self.of_far_seats.clear();
        let near_winners = winners.iter().filter(|seat| **seat < 64).fold(0, |bits, seat| bits | 1 << seat);
        for entry in log {
            self.read_entry(*entry, 1, winners, near_winners);
        }
        if !self.spilled.is_empty() {
            for (entry, times) in std::mem::take(&mut self.spilled) {
                self.read_entry(entry, times, winners, near_winners);
            }
        }
    }

    #[inline(always)]
    fn read_entry(&mut self, entry: Value, times: u64, winners: &[Value], near_winners: u64) {
        let per_seat = OptionLayout::SEAT_IN_LOG as u64;
        let (seat, place) = (entry as u64 / per_seat, &mut self.places[(entry as u64 % per_seat) as usize]);
        if *place == 0 {
            self.logged.push(Logged::default());
            *place = self.logged.len() as u32;
        }
        let own = &mut self.logged[*place as usize - 1];
        own.count.taken += times;
        if own.game != self.game {
            (own.game, own.seats, own.players, own.winners) = (self.game, 0, 0, 0);
        }
        let (is_new, has_won) = if seat < 64 {
            let is_new = own.seats >> seat & 1 == 0;
            own.seats |= 1 << seat;
            (is_new, near_winners >> seat & 1 != 0)
        } else {
            (self.of_far_seats.insert(entry), winners.binary_search(&(seat as Value)).is_ok())
        };
        if is_new {
            own.count.takers.add_player(own.players, own.winners, has_won);
            own.players += 1;
            own.winners += u64::from(has_won);
        }
    }

    fn into_tally(self, counts: &[u64]) -> OptionTally {
        let (layout, mut tally) = (&self.layout, OptionTally::default());
        let mut rows = self.outcomes.chunks_exact(row_length(layout.seats));
        for (option, (offered, place)) in counts[layout.offered_counters()].iter().zip(&self.places).enumerate() {
            let mut count = OptionCount { offered: *offered, ..OptionCount::default() };
            if let Some([outcomes @ .., taken]) = rows.next() {
                count.taken = *taken;
                let base = layout.seats as u64 + 1;
                for (outcome, games) in (0..).zip(outcomes).skip(1) {
                    count.takers.add_games(*games, outcome % base, outcome / base);
                }
            } else if *place != 0 {
                count.merge(&self.logged[*place as usize - 1].count);
            }
            if count != OptionCount::default() {
                tally.numbered.insert(option, count);
            }
        }
        tally.unlisted = counts[layout.first_counter..][..layout.choices].to_vec();
        tally.others = self.tables;
        tally
    }
}

const fn row_length(seats: usize) -> usize {
    (seats + 1) * (seats + 1) + 1
}

/// Clears the counters, with no branch that depends on the game.
#[inline]
fn scan<const SEATS: usize>(taken: &mut [u64], mut outcomes: &mut [u64], winners: &[Value]) {
    let mut weights = [1; SEATS];
    for winner in winners {
        weights[*winner as usize - 1] = SEATS + 2;
    }
    for by_seat in taken.as_chunks_mut::<SEATS>().0 {
        let (row, rest) = outcomes.split_at_mut(const { row_length(SEATS) });
        let (mut outcome, mut times) = (0, 0);
        for seat in 0..SEATS {
            outcome += usize::from(by_seat[seat] != 0) * weights[seat];
            times += by_seat[seat];
        }
        *by_seat = [0; SEATS];
        row[outcome] += 1;
        row[row.len() - 1] += times;
        outcomes = rest;
    }
}

impl Machine {
    /// After each game. An unfinished one has no winners.
    #[inline]
    pub fn gather_options(&mut self, is_finished: bool) {
        let Some(counter) = &mut self.observer.options else { return };
        counter.end_game(&mut self.observer.counts, &self.state, if is_finished { self.state.winners() } else { &[] });
        if let Some(log) = counter.layout.log {
            self.state.lists[log].truncate(0);
        }
    }

    /// Of all its games. It counts no more after this.
    pub fn take_option_tally(&mut self) -> OptionTally {
        self.observer.options.take().map(|counter| counter.into_tally(&self.observer.counts)).unwrap_or_default()
    }

    pub(super) fn count_options(&mut self, work: Counting, arguments: &[Value]) {
        let Some(counter) = &mut self.observer.options else { return };
        let (game, state, families) = (&*self.game, &self.state, &counter.layout.families);
        match work {
            Counting::Offered(id) => counter.tables[id].offer(&key_of(game, state, &families[id], arguments)),
            Counting::Taken(id) => {
                counter.tables[id].take(&key_of(game, state, &families[id], &arguments[1..]), arguments[0]);
            }
            Counting::AllOffered(id) => {
                let (table, all) = (&mut counter.tables[id], 0..usize::MAX);
                each_key(game, state, &families[id], arguments[0], all, |key| table.offer(key));
            }
            Counting::TakenAt(id) => {
                let (table, index) = (&mut counter.tables[id], arguments[2] as usize);
                each_key(game, state, &families[id], arguments[1], index..index + 1, |key| {
                    table.take(key, arguments[0])
                });
            }
            Counting::Spill => {
                state.list(arguments[0]).iter().for_each(|entry| *counter.spilled.entry(*entry).or_default() += 1);
            }
        }
        counter.has_used_tables = true;
    }
}

fn key_of(game: &Game, state: &State, family: &Family, given: &[Value]) -> Vec<Value> {
    let Some(of) = &family.of else { return Vec::new() };
    let mut key = if of.is_compound() && !family.is_by_fields {
        packed(state, &game.types, given[0], of)
    } else {
        given.to_vec()
    };
    replace_pieces(game, state, &mut key, of);
    key
}

/// Of the options with these indices in a packed list.
fn each_key(
    game: &Game,
    state: &State,
    family: &Family,
    list: Value,
    indices: std::ops::Range<usize>,
    mut count: impl FnMut(&[Value]),
) {
    let Some(of) = &family.of else { return };
    let has_pieces = game.types.holds_a_piece(of);
    let count_value = |value: &[Value]| {
        if !has_pieces {
            return count(value);
        }
        let mut key = value.to_vec();
        replace_pieces(game, state, &mut key, of);
        count(&key);
    };
    if of.is_compound() {
        entries(state.list(list)).take(indices.end).skip(indices.start).for_each(count_value);
    } else {
        state.list(list).chunks(1).take(indices.end).skip(indices.start).for_each(count_value);
    }
}

fn replace_pieces(game: &Game, state: &State, values: &mut [Value], of: &Type) {
    if *of == Type::Piece && values[0] != NONE {
        let [kind, square] = [Column::KIND, Column::SQUARE].map(|column| state.field(Table::Pieces, values[0], column));
        values[0] = game.piece_in_key(kind, square);
    } else if of.is_compound() && game.types.holds_a_piece(of) {
        let parts = Vec::from_iter(spans(&game.types, values, of).map(|(span, part)| (span, part.clone())));
        for (span, part) in parts {
            let header = usize::from(part.is_compound());
            replace_pieces(game, state, &mut values[span][header..], &part);
        }
    }
}
