//! How a game has ended. It is all that is kept of its last state.

use std::collections::{BTreeMap, BTreeSet, HashSet};

use super::bytes::{Reader, write, write_signed};
use super::graph::Graph;
use super::memory::Missed;
use super::model::{Model, Part};
use super::walker::{Kind, Walker};
use crate::game::payoff;
use crate::lang::ir::{Column, EndingId, EnumId, ListId, NONE, Table, Value};
use crate::vm::flat::Cell;
use crate::vm::runtime::{Executable, Fallible, Machine};

#[derive(Clone, PartialEq, Eq, Hash)]
pub enum Outcome {
    /// With its place and its message.
    Fault(String),
    Ended(Ended),
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Ended {
    pub ending: EndingId,
    pub winners: Vec<Value>,
    /// From seat 1.
    pub payoffs: Vec<Value>,
    /// That of each winner.
    pub camps: Vec<Value>,
    /// From seat 1. Empty in a game without roles.
    pub roles: Vec<Value>,
    /// By measure; `None` if it has failed.
    pub readings: Vec<Option<Vec<Value>>>,
}

impl Walker<'_> {
    pub fn write_outcome(&mut self, key: &mut Vec<u8>) -> Result<(), Missed> {
        key.clear();
        key.push(Kind::End as u8);
        if let Some(fault) = &self.fault {
            write_signed(key, NONE);
            key.extend_from_slice(fault.as_bytes());
            return Ok(());
        }
        let (memory, executable) = (&mut self.memory, &self.model.executable);
        let (game, program, base) = (executable.game(), &executable.program, &self.model.base.state);
        let ending = memory.get(Cell::ENDING.0)?.max(0);
        write_signed(key, ending);
        let winners = smallvec::SmallVec::<[Value; 4]>::from_slice(memory.list(ListId::WINNERS.handle())?.items());
        write_list(key, &winners);
        if let Some(payoffs) = program.payoffs {
            memory.list(payoffs.handle())?;
        }
        write(key, base.player_count() as u64);
        for seat in 1..=base.player_count() {
            write_signed(key, payoff(&memory.machine, executable, EndingId(ending as u32), seat));
        }
        let address =
            |column, seat: Value| base.shapes[Table::Players as usize].column(column).start as Part + seat as Part;
        let in_camps = if game.members(EnumId::CAMP).is_empty() { &[] } else { &winners[..] };
        let camps = in_camps.iter().map(|seat| memory.get(address(Column::CAMP, *seat)));
        write_list(key, &camps.collect::<Result<Vec<_>, _>>()?);
        let roles = 1..=if game.members(EnumId::ROLE).is_empty() { 0 } else { base.player_count() };
        write_list(key, &roles.map(|seat| memory.get(address(Column::ROLE, seat))).collect::<Result<Vec<_>, _>>()?);
        for (measure, readings) in game.measures.iter().zip(&program.readings) {
            let has_failed = memory.get(Cell::of_slot(measure.steps).0)? == NONE;
            write(key, has_failed.into());
            if !has_failed {
                write_list(key, memory.list(readings.handle())?.items());
            }
        }
        Ok(())
    }
}

fn write_list(key: &mut Vec<u8>, items: &[Value]) {
    write(key, items.len() as u64);
    items.iter().for_each(|item| write_signed(key, *item));
}

fn read_list(key: &mut Reader<'_>) -> Vec<Value> {
    (0..key.number()).map(|_| key.signed()).collect()
}

impl Outcome {
    pub fn of_machine(executable: &Executable, m: &Machine, result: &Fallible<EndingId>) -> Self {
        let ending = match result {
            Ok(ending) => *ending,
            Err(fault) => return Self::Fault(m.diagnostic(fault).summary()),
        };
        let (state, seats) = (&m.state, Vec::from_iter(1..=m.state.player_count()));
        let column = |of, column, seats: &[Value]| match m.game.members(of) {
            [] => Vec::new(),
            _ => seats.iter().map(|seat| state.field(Table::Players, *seat, column)).collect(),
        };
        let readings = m.game.measures.iter().zip(&executable.program.readings);
        Self::Ended(Ended {
            ending,
            winners: state.winners().to_vec(),
            payoffs: seats.iter().map(|seat| payoff(m, executable, ending, *seat)).collect(),
            camps: column(EnumId::CAMP, Column::CAMP, state.winners()),
            roles: column(EnumId::ROLE, Column::ROLE, &seats),
            readings: readings
                .map(|(measure, list)| (state.get(measure.steps) != NONE).then(|| state.list(list.handle()).to_vec()))
                .collect(),
        })
    }

    pub fn of_key(model: &Model, key: &[u8]) -> Self {
        let key = &mut Reader(&key[1..]);
        let Ok(ending) = u32::try_from(key.signed()) else { return Self::Fault(String::from_utf8_lossy(key.0).into()) };
        let [winners, payoffs, camps, roles] = [(); 4].map(|()| read_list(key));
        let readings = model.executable.program.readings.iter().map(|_| (key.number() == 0).then(|| read_list(key)));
        Self::Ended(Ended { ending: EndingId(ending), winners, payoffs, camps, roles, readings: readings.collect() })
    }
}

/// The different rows of payoffs with which a game can end.
pub struct Payoffs {
    players: Value,
    rows: BTreeSet<Vec<Value>>,
}

impl Payoffs {
    pub fn at_endings<'g>(model: &Model, graphs: impl IntoIterator<Item = &'g Graph>) -> Self {
        let keys = graphs.into_iter().flat_map(|graph| graph.ending_nodes().map(|node| graph.keys.get(node)));
        Self::of_outcomes(model.base.state.player_count(), keys.map(|key| Outcome::of_key(model, key)))
    }

    pub fn of_outcomes(players: Value, outcomes: impl Iterator<Item = Outcome>) -> Self {
        let row = |outcome| if let Outcome::Ended(ended) = outcome { Some(ended.payoffs) } else { None };
        Self { players, rows: outcomes.filter_map(row).collect() }
    }

    pub fn of(&self, seat: Value) -> impl Iterator<Item = Value> {
        self.rows.iter().map(move |row| row[seat as usize - 1])
    }

    /// From seat 1: what endless play and a fault pay. That is 0, unless it would be better than every ending. Then it
    /// is the worst ending, except where another seat wins just what this one loses, so that 0 is a draw between them.
    pub fn unfinished(&self) -> Vec<Value> {
        let columns: HashSet<Vec<Value>> = (1..=self.players).map(|seat| self.of(seat).collect()).collect();
        let unfinished = |seat| {
            let opposite: Vec<Value> = self.of(seat).map(Value::saturating_neg).collect();
            if self.of(seat).any(|payoff| payoff >= 0) || columns.contains(&opposite) {
                return 0;
            }
            self.of(seat).min().unwrap_or(0)
        };
        (1..=self.players).map(unfinished).collect()
    }
}

impl Ended {
    /// By role: how many players have it, and how many of those have won.
    pub fn role_counts(&self) -> BTreeMap<Value, (u32, u32)> {
        let mut counts = BTreeMap::<Value, (u32, u32)>::new();
        for (seat, role) in (1..).zip(&self.roles).filter(|(_, role)| **role != NONE) {
            let (players, winners) = counts.entry(*role).or_default();
            (*players, *winners) = (*players + 1, *winners + u32::from(self.winners.contains(&seat)));
        }
        counts
    }
}
