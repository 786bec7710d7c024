//! Phases, steps and turns. Every function here returns `Err(Halt)` when the game is over or has a fault.

use crate::effects::{EffectTable, Event, Watch, walk};
use crate::ir::{Column, EventId, Expr, FormulaId, NONE, Phase, Slot, Table, Value};
use crate::runtime::{Halt, Machine};

/// What it costs to go through a phase's players, besides their steps.
pub fn listing_cost(players: Value) -> u64 {
    players as u64 / 8
}

#[inline(always)]
pub fn begin_round(m: &mut Machine, table: &EffectTable) -> Result<(), Halt> {
    m.spend(1).map_err(|Halt| table.game.phases.last().map_or(Halt, |phase| blame_last_rule(m, table, phase.event)))?;
    *m.slot_mut(Slot::ROUND) += 1;
    Ok(())
}

#[inline(always)]
pub fn step(m: &mut Machine, table: &EffectTable, event: EventId, player: Value, watch: Watch) -> Result<(), Halt> {
    let row = &table.events[event];
    m.set(Slot::ACTOR, player);
    m.set(row.player, player);
    m.spend(1).map_err(|Halt| blame_last_rule(m, table, event))?;
    if row.has_rules {
        run_rules(m, table, row, watch)?;
    }
    row.test_endings_of_step(m, table)
}

#[inline(never)]
fn run_rules(m: &mut Machine, table: &EffectTable, event: &Event, watch: Watch) -> Result<bool, Halt> {
    event.run_rules(m, table, watch)
}

/// An endless game has no one culprit, but a rule that it was about to run is a place to start.
#[cold]
fn blame_last_rule(m: &mut Machine, table: &EffectTable, event: EventId) -> Halt {
    table.game.events[event].rules.last().map_or(Halt, |rule| m.blame(table.game.rules[*rule].site))
}

#[inline(never)]
pub fn play_phase(m: &mut Machine, table: &EffectTable, phase: &Phase) -> Result<(), Halt> {
    let when = Some(phase.when).filter(|when| !matches!(table.game.formulas[*when].expr, Expr::Const(1)));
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
    m.spend(listing_cost(count as Value))?;
    for index in 0..count {
        let player = m.list(players)[index];
        if !m.is_alive(player) || !is_due(m, table, event, when, player)? {
        } else if phase.turns {
            take_turns(m, table, event, when, player)?;
        } else {
            step(m, table, phase.event, player, Watch::Player(player))?;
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

/// A turn and the extra turns that follow it, or else a missed one.
#[inline(never)]
pub fn take_turns(
    m: &mut Machine,
    table: &EffectTable,
    event: &Event,
    when: Option<FormulaId>,
    player: Value,
) -> Result<(), Halt> {
    if m.cell(Table::Players, player, Column::TURNS_TO_MISS) > 0 {
        return miss_turn(m, table, player);
    }
    counted_turn(m, table, event, player)?;
    if m.cell(Table::Players, player, Column::EXTRA_TURNS) > 0 {
        take_extra_turns(m, table, event, when, player)
    } else {
        Ok(())
    }
}

#[inline(never)]
pub fn take_extra_turns(
    m: &mut Machine,
    table: &EffectTable,
    event: &Event,
    when: Option<FormulaId>,
    player: Value,
) -> Result<(), Halt> {
    while m.cell(Table::Players, player, Column::EXTRA_TURNS) > 0
        && m.is_alive(player)
        && is_due(m, table, event, when, player)?
    {
        *m.cell_mut(Table::Players, player, Column::EXTRA_TURNS) -= 1;
        counted_turn(m, table, event, player)?;
    }
    Ok(())
}

#[inline(always)]
fn counted_turn(m: &mut Machine, table: &EffectTable, event: &Event, player: Value) -> Result<(), Halt> {
    *m.slot_mut(Slot::TURNS) += 1;
    let played = turn(m, table, event, player);
    let square = m.square_of(player);
    if let Some(landings) = m.landings.get_mut(square as usize) {
        *landings += 1;
    }
    played
}

#[inline(always)]
fn turn(m: &mut Machine, table: &EffectTable, event: &Event, player: Value) -> Result<(), Halt> {
    let Some((rule, die)) = event.plain_walk else {
        return step(m, table, event.id, player, Watch::Player(player));
    };
    m.set(Slot::ACTOR, player);
    m.set(event.player, player);
    m.spend(1).map_err(|Halt| blame_last_rule(m, table, event.id))?;
    m.fired[rule] += 1;
    let walked = match m.roll(die) {
        Ok(steps) => walk(m, table, player, steps),
        Err(Halt) => Err(Halt),
    };
    walked.map_err(|Halt| m.blame(table.game.rules[rule].site))?;
    event.test_endings_of_step(m, table)
}
