//! The rounds of a game. Every function here returns `Err(Halt)` when the game is over or has a fault.

use super::moves::{play_moves, play_rounds_of_moves};
use super::timers::run_timers;
use super::turns::{begin_round, play_phase, step};
use crate::effects::{EffectTable, Moves, Watch};
use crate::ir::{EndingId, EventId, NONE, Slot, Value};
use crate::runtime::{Fault, Halt, Machine};

/// Tests the endings of `setup`, and plays the `once` phases. It starts behind the step `from`, and stops behind `to`.
pub fn play_once_phases(
    m: &mut Machine,
    table: &EffectTable,
    from: Option<EventId>,
    to: Option<EventId>,
) -> Result<(), Halt> {
    if from.is_none() {
        table.events[EventId::SETUP].test_endings_of_step(m, table)?;
    }
    let mut has_begun = from.is_none_or(|from| from == EventId::SETUP);
    let mut last = EventId::SETUP;
    for phase in table.game.phases.iter().filter(|phase| phase.once) {
        if to == Some(last) {
            break;
        } else if has_begun {
            play_phase(m, table, phase)?;
        }
        has_begun |= from == Some(phase.event);
        last = phase.event;
    }
    Ok(())
}

/// Returns `Ok` if the game is still open after round `last`.
pub fn play_rounds(m: &mut Machine, table: &EffectTable, last: Value) -> Result<(), Halt> {
    play_rounds_with(m, table, last, None)
}

/// With `moves`, play may go past round `last`.
pub fn play_rounds_with(
    m: &mut Machine,
    table: &EffectTable,
    last: Value,
    mut moves: Option<&mut Moves<'_>>,
) -> Result<(), Halt> {
    let game = &table.game;
    let [starts, ends] = [EventId::ROUND_START, EventId::ROUND_END].map(|event| !table.events[event].is_idle_step());

    if let Some(moves) = moves.as_deref_mut().filter(|_| !starts && game.timers.is_empty() && game.phases.len() == 1) {
        return play_rounds_of_moves(m, table, moves);
    }
    while m.get(Slot::ROUND) < last {
        begin_round(m, table)?;
        if !game.timers.is_empty() {
            run_timers(m, table)?;
        }
        if starts {
            step(m, table, EventId::ROUND_START, NONE, Watch::Nothing)?;
        }
        for phase in game.phases.iter().filter(|phase| !phase.once) {
            match moves.as_deref_mut().filter(|moves| moves.event == phase.event) {
                Some(moves) => play_moves(m, table, moves, false)?,
                None => play_phase(m, table, phase)?,
            }
        }
        if ends {
            step(m, table, EventId::ROUND_END, NONE, Watch::Nothing)?;
        }
    }
    Ok(())
}

/// To be called once play has halted. Returns `Err` if the machine holds a fault.
pub fn conclude(m: &mut Machine, table: &EffectTable) -> Result<EndingId, Halt> {
    if let Some(fault @ Fault::OutOfDice(_)) = m.fault.clone() {
        let blamed = m.blamed;
        m.fault = None;
        if table.events[EventId::OUT_OF_DICE].raise_for(m, table, m.get(Slot::ACTOR), Watch::Nothing).is_ok() {
            (m.fault, m.blamed) = (Some(fault), blamed);
        }
    }
    let ending = m.ending.filter(|_| m.fault.is_none()).ok_or(Halt)?;
    m.set(Slot::ACTOR, NONE);
    if !table.events[EventId::END].is_idle {
        table.events[EventId::END].raise_for(m, table, NONE, Watch::Nothing)?;
    }
    Ok(ending)
}
