//! Plays one set-up again and again, with other chance each time.

use super::{conclude, play_to_end, set_up};
use crate::effects::EffectTable;
use crate::ir::{EndingId, Table};
use crate::runtime::{Halt, Machine, Snapshot};

/// One for each thread.
pub struct Replayer<'t> {
    pub machine: Box<Machine>,
    table: &'t EffectTable,
    start: Snapshot,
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
            return Self { start: machine.snapshot(), machine, table, fired_in_setup: None };
        }
        let fired = trial.fired.iter_mut().map(std::mem::take).enumerate().filter(|(_, count)| *count > 0).collect();
        let mut start = trial.snapshot();
        start.squares_are_fixed = !table.game.changes_in_play(Table::Squares, None);
        Self { machine: trial, table, start, fired_in_setup: Some(fired) }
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
        play_to_end(m, self.table)
    }
}
