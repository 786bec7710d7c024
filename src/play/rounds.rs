//! The turn loop. Every function here returns `Err(Halt)` when the game is over or has a fault.

use crate::effects::{EffectTable, Event, Watch, walk};
use crate::ir::{Column, EndingId, EventId, Expr, FormulaId, NONE, Phase, Slot, Table, Value};
use crate::runtime::{Fault, Halt, Machine};

/// Plays a game that is set up.
pub fn play_to_end(m: &mut Machine, table: &EffectTable) -> Result<EndingId, Halt> {
    let _ = play_once_phases(m, table, None, None).and_then(|()| play_rounds(m, table, Value::MAX));
    conclude(m, table)
}

/// Tests the endings of `setup`, and plays the `once` phases. It starts behind the step `from`, and stops behind `to`.
pub fn play_once_phases(
    m: &mut Machine,
    table: &EffectTable,
    from: Option<EventId>,
    to: Option<EventId>,
) -> Result<(), Halt> {
    if from.is_none() {
        table.test_endings_after(m, EventId::SETUP)?;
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
    let game = &table.game;
    let [starts, ends] = [EventId::ROUND_START, EventId::ROUND_END].map(|event| !table.is_idle_step(event));
    while m.get(Slot::ROUND) < last {
        m.spend(1)?;
        *m.slot_mut(Slot::ROUND) += 1;
        if !game.timers.is_empty() {
            run_timers(m, table)?;
        }
        if starts {
            step(m, table, EventId::ROUND_START, NONE, Watch::Nothing)?;
        }
        for phase in game.phases.iter().filter(|phase| !phase.once) {
            play_phase(m, table, phase)?;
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

#[inline(never)]
fn step(m: &mut Machine, table: &EffectTable, event: EventId, player: Value, watch: Watch) -> Result<(), Halt> {
    let row = &table.events[event];
    m.set(Slot::ACTOR, player);
    m.set(row.player, player);
    m.spend(1).map_err(|Halt| blame_last_rule(m, table, event))?;
    row.run_rules(m, table, watch)?;
    table.test_endings_after(m, event)
}

/// An endless game has no one culprit, but a rule that it was about to run is a place to start.
#[cold]
fn blame_last_rule(m: &mut Machine, table: &EffectTable, event: EventId) -> Halt {
    table.game.events[event].rules.last().map_or(Halt, |rule| m.blame(table.game.rules[*rule].site))
}

#[inline(always)]
fn play_phase(m: &mut Machine, table: &EffectTable, phase: &Phase) -> Result<(), Halt> {
    let when = Some(phase.when).filter(|when| table.game.formulas[*when].expr != Expr::TRUE);
    let event = &table.events[phase.event];
    let Some(players) = phase.players else {
        return if is_due(m, table, event, when, NONE)? {
            step(m, table, phase.event, NONE, Watch::Nothing)
        } else {
            Ok(())
        };
    };
    let players = table.work_out(m, players)?;
    let count = m.list(players).len();
    m.spend(count as u64 / 8)?;
    for index in 0..count {
        let player = m.list(players)[index];
        if !m.is_alive(player) || !is_due(m, table, event, when, player)? {
        } else if !phase.turns {
            step(m, table, phase.event, player, Watch::Player(player))?;
        } else if m.cell(Table::Players, player, Column::TURNS_TO_MISS) > 0 {
            miss_turn(m, table, player)?;
        } else {
            take_turns(m, table, event, when, player)?;
        }
    }
    Ok(())
}

#[inline(always)]
fn is_due(
    m: &mut Machine,
    table: &EffectTable,
    event: &Event,
    when: Option<FormulaId>,
    player: Value,
) -> Result<bool, Halt> {
    let Some(when) = when else { return Ok(true) };
    m.set(event.player, player);
    table.holds(m, when)
}

#[inline(never)]
fn miss_turn(m: &mut Machine, table: &EffectTable, player: Value) -> Result<(), Halt> {
    *m.cell_mut(Table::Players, player, Column::TURNS_TO_MISS) -= 1;
    if table.options.trace {
        m.set(Slot::ACTOR, player);
        table.tell_missed_turn(m, player)?;
    }
    step(m, table, EventId::MISSED_TURN, player, Watch::Player(player))
}

/// A turn, and the extra turns that follow it.
#[inline(always)]
fn take_turns(
    m: &mut Machine,
    table: &EffectTable,
    event: &Event,
    when: Option<FormulaId>,
    player: Value,
) -> Result<(), Halt> {
    loop {
        *m.slot_mut(Slot::TURNS) += 1;
        let played = turn(m, table, event, player);
        let square = m.square_of(player);
        if let Some(landings) = m.landings.get_mut(square as usize) {
            *landings += 1;
        }
        played?;
        if m.cell(Table::Players, player, Column::EXTRA_TURNS) <= 0
            || !m.is_alive(player)
            || !is_due(m, table, event, when, player)?
        {
            return Ok(());
        }
        *m.cell_mut(Table::Players, player, Column::EXTRA_TURNS) -= 1;
    }
}

#[inline(always)]
fn turn(m: &mut Machine, table: &EffectTable, event: &Event, player: Value) -> Result<(), Halt> {
    let Some((rule, die)) = event.plain_walk else {
        return step(m, table, event.id, player, Watch::Player(player));
    };
    m.set(Slot::ACTOR, player);
    m.set(event.player, player);
    let walked = m.spend(1).and_then(|()| {
        m.fired[rule] += 1;
        let steps = m.roll(die)?;
        walk(m, table, player, steps)
    });
    walked.map_err(|Halt| m.blame(table.game.rules[rule].site))?;
    table.test_endings_after(m, event.id)
}

/// All timers drop, and then those that have reached 0 fire: the game's, and then by seat.
#[inline(never)]
fn run_timers(m: &mut Machine, table: &EffectTable) -> Result<(), Halt> {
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

fn timer_mut(m: &mut Machine, place: Result<Slot, Column>, player: Value) -> Option<&mut Value> {
    match (place, player) {
        (Ok(slot), NONE) => Some(m.slot_mut(slot)),
        (Err(column), 1..) => Some(m.cell_mut(Table::Players, player, column)),
        _ => None,
    }
}
