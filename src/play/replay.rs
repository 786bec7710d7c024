//! Plays one set-up again and again, with other chance each time.

use super::rounds::play_rounds_with;
use super::{conclude, play_once_phases, set_up};
use crate::effects::{EffectTable, Moves};
use crate::ir::{EndingId, Table, Value};
use crate::runtime::{Halt, Machine, Snapshot};

/// One for each thread.
pub struct Replayer<'t> {
    pub machine: Box<Machine>,
    table: &'t EffectTable,
    start: Snapshot,
    moves: Option<Moves<'t>>,
    /// If `setup` draws no chance, it is run once, and `start` is after it. These are the rules that it fired.
    fired_in_setup: Option<Vec<(usize, u64)>>,
}

impl<'t> Replayer<'t> {
    /// `seated` has its players, its board and what the input gave, and is not yet set up.
    pub fn new(table: &'t EffectTable, seated: &Machine) -> Self {
        let mut machine = Box::new(seated.clone());
        machine.quiet = true;
        let mut trial = machine.clone();
        if table.options.general || set_up(&mut trial, table).is_err() || trial.chance != machine.chance {
            return Self { start: machine.snapshot(), machine, table, moves: None, fired_in_setup: None };
        }
        let fired = trial.fired.iter_mut().map(std::mem::take).enumerate().filter(|(_, count)| *count > 0).collect();
        let mut start = trial.snapshot();
        start.squares_are_fixed = !table.game.changes_in_play(Table::Squares, None);
        Self { moves: table.find_moves(&trial), machine: trial, table, start, fired_in_setup: Some(fired) }
    }

    /// Afterwards the machine holds the game's last state, or its fault.
    pub fn play(&mut self, seed: u64, game: u64) -> Result<EndingId, Halt> {
        let m = &mut *self.machine;
        m.restore(&self.start);
        m.chance.reseed(seed, game);
        match &self.fired_in_setup {
            Some(fired) => fired.iter().for_each(|(rule, count)| m.fired[*rule] += count),
            None if set_up(m, self.table).is_err() => return conclude(m, self.table),
            None => {}
        }
        let _ = play_once_phases(m, self.table, None, None)
            .and_then(|()| play_rounds_with(m, self.table, Value::MAX, self.moves.as_mut()));
        conclude(m, self.table)
    }

    /// The machine, with `fired` and `landings` of all games so far.
    pub fn counted(&mut self) -> &Machine {
        self.moves.iter_mut().for_each(|moves| moves.settle(&mut self.machine));
        &self.machine
    }
}
