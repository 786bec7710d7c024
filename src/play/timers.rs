//! All timers drop, and then those that have reached 0 fire: the game's, and then by seat.

use super::turns::step;
use crate::effects::{EffectTable, Watch};
use crate::ir::{NONE, Table, TimerPlace, Value};
use crate::runtime::{Halt, Machine};

#[inline(never)]
pub fn run_timers(m: &mut Machine, table: &EffectTable) -> Result<(), Halt> {
    let timers = &table.game.timers;
    let tick = table.work_out(m, table.game.tick)?;
    m.within("`tick`", tick, 1, Value::MAX).map_err(|Halt| m.blame(table.game.formulas[table.game.tick].site))?;
    m.spend(m.player_count as u64 * timers.len() as u64 / 8)?;
    let mut due = m.spare_lists.pop().unwrap_or_default();
    due.clear();
    for player in std::iter::once(NONE).chain(1..=m.player_count) {
        for (index, timer) in (0..).zip(timers) {
            if let Some(left) = timer_mut(m, timer.place, player).filter(|left| **left > 0) {
                *left = (*left - tick).max(0);
                if *left == 0 {
                    due.extend([player, index]);
                }
            }
        }
    }
    let mut fired = Ok(());
    while let (Ok(()), Some(player), Some(index)) = (fired, due.pop_front(), due.pop_front()) {
        let timer = timers[index as usize];
        // An earlier one may have wound it up again.
        if timer_mut(m, timer.place, player).is_some_and(|left| *left == 0) {
            fired = step(m, table, timer.event, player, Watch::Nothing);
        }
    }
    m.spare_lists.push(due);
    fired
}

fn timer_mut(m: &mut Machine, place: TimerPlace, player: Value) -> Option<&mut Value> {
    match (place, player) {
        (TimerPlace::Game(slot), NONE) => Some(m.slot_mut(slot)),
        (TimerPlace::Player(column), 1..) => Some(m.cell_mut(Table::Players, player, column)),
        _ => None,
    }
}
