//! Phases, steps and turns. Every function here returns `Err(Halt)` when the game is over or has a fault.

use super::sprint::{Interruption, sprint};
use crate::effects::{EffectTable, Event, MovePlan, Watch, walk};
use crate::ir::{Column, EventId, Expr, FormulaId, NONE, Phase, Slot, Table, Value};
use crate::runtime::{Halt, Machine};

/// What it costs to go through a phase's players, besides their steps.
pub fn listing_cost(players: Value) -> u64 {
    players as u64 / 8
}

#[inline(never)]
pub fn step(m: &mut Machine, table: &EffectTable, event: EventId, player: Value, watch: Watch) -> Result<(), Halt> {
    let row = &table.events[event];
    m.set(Slot::ACTOR, player);
    m.set(row.player, player);
    m.spend(1).map_err(|Halt| blame_last_rule(m, table, event))?;
    if row.has_rules {
        row.run_rules(m, table, watch)?;
    }
    row.test_endings_of_step(m, table)
}

/// An endless game has no one culprit, but a rule that it was about to run is a place to start.
#[cold]
pub fn blame_last_rule(m: &mut Machine, table: &EffectTable, event: EventId) -> Halt {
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
            take_turns(m, table, event, when, player, None)?;
        } else {
            step(m, table, phase.event, player, Watch::Player(player))?;
        }
    }
    Ok(())
}

/// As `play_phase`, for the phase that has a table of moves. If a round is nothing but this phase,
/// it may go on up to `last_round`.
#[inline(never)]
pub fn play_moves(m: &mut Machine, table: &EffectTable, plan: &MovePlan, last_round: Value) -> Result<(), Halt> {
    let (event, cost) = (&table.events[plan.event], listing_cost(m.player_count));
    m.spend(cost)?;
    let mut next = 1;
    loop {
        let interruption = match m.dice[plan.die].is_plain() {
            true => sprint(m, plan.die, next, last_round, 1 + cost),
            false => (next <= m.player_count).then_some(Interruption { player: next, roll: None }),
        };
        let Some(Interruption { player, roll }) = interruption else { return Ok(()) };
        if roll.is_some() || m.is_alive(player) {
            take_turns(m, table, event, None, player, roll)?;
        }
        next = player + 1;
    }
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

/// A turn, and the extra turns that follow it. `roll` is that of a plain walk, if it has been drawn.
#[inline(always)]
fn take_turns(
    m: &mut Machine,
    table: &EffectTable,
    event: &Event,
    when: Option<FormulaId>,
    player: Value,
    mut roll: Option<Value>,
) -> Result<(), Halt> {
    if roll.is_none() && m.cell(Table::Players, player, Column::TURNS_TO_MISS) > 0 {
        return miss_turn(m, table, player);
    }
    loop {
        *m.slot_mut(Slot::TURNS) += 1;
        let played = turn(m, table, event, player, roll.take());
        let [alive, square, _, extra_turns] = m.standing(player);
        if let Some(landings) = m.landings.get_mut(square as usize) {
            *landings += 1;
        }
        played?;
        if extra_turns <= 0 || alive == 0 || !is_due(m, table, event, when, player)? {
            return Ok(());
        }
        *m.cell_mut(Table::Players, player, Column::EXTRA_TURNS) -= 1;
    }
}

#[inline(always)]
fn turn(m: &mut Machine, table: &EffectTable, event: &Event, player: Value, roll: Option<Value>) -> Result<(), Halt> {
    let Some((rule, die)) = event.plain_walk else {
        return step(m, table, event.id, player, Watch::Player(player));
    };
    m.set(Slot::ACTOR, player);
    m.set(event.player, player);
    m.spend(1).map_err(|Halt| blame_last_rule(m, table, event.id))?;
    m.fired[rule] += 1;
    let walked = match roll.map_or_else(|| m.roll(die), Ok) {
        Ok(steps) => walk(m, table, player, steps),
        Err(Halt) => Err(Halt),
    };
    walked.map_err(|Halt| m.blame(table.game.rules[rule].site))?;
    event.test_endings_of_step(m, table)
}
