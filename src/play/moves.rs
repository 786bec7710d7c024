//! Plays a phase of turns from the table of moves.

use super::sprint::sprint;
use super::turns::{begin_round, listing_cost, step, take_extra_turns, take_turns};
use crate::effects::{EffectTable, LONGEST_WALK, Move, Moves, Stop, Watch};
use crate::ir::{Column, EventId, NONE, RuleId, Slot, Table, Value};
use crate::runtime::{Halt, Machine};

/// Plays rounds that are nothing but this phase and `round_end`, until the game halts.
#[inline(never)]
pub fn play_rounds_of_moves(m: &mut Machine, table: &EffectTable, moves: &mut Moves<'_>) -> Result<(), Halt> {
    let ends = !table.events[EventId::ROUND_END].is_idle_step();
    let may_sprint = !ends && !moves.hops.is_empty();
    loop {
        begin_round(m, table)?;
        play_moves(m, table, moves, may_sprint)?;
        if ends {
            step(m, table, EventId::ROUND_END, NONE, Watch::Nothing)?;
        }
    }
}

/// As `play_phase`. A sprint may go on through further rounds.
#[inline(always)]
pub fn play_moves(m: &mut Machine, table: &EffectTable, moves: &mut Moves<'_>, may_sprint: bool) -> Result<(), Halt> {
    let (event, sides) = (&table.events[moves.event], m.dice[moves.die].sides);
    m.spend(listing_cost(m.player_count))?;
    let (first, mut drawn) = if may_sprint { sprint(m, moves) } else { (1, None) };
    for player in first..m.player_count + 1 {
        let [1, square, turns_to_miss, extra_turns] = m.standing(player) else { continue };
        // The general path also looks after the step limit, and a roll that has been peeked at.
        if drawn.is_none() && (turns_to_miss > 0 || m.steps_left <= LONGEST_WALK || !m.dice[moves.die].is_plain()) {
            take_turns(m, table, event, None, player)?;
            continue;
        }
        let index = drawn.take().unwrap_or_else(|| (square as u64 * sides + m.chance.below(sides)) as usize);
        let known = &mut moves.all[index];
        m.steps_left -= u64::from(known.cost);
        m.set(Slot::ACTOR, player);
        *m.slot_mut(Slot::TURNS) += 1;
        if known.is_quiet {
            *m.cell_mut(Table::Players, player, Column::SQUARE) = known.to.into();
            known.times += 1;
            if extra_turns <= 0 {
                continue;
            }
        } else {
            let eliminations = m.eliminations;
            let undisturbed = if moves.only_the_walk_moves { eliminations } else { u64::MAX };
            play_move(m, table, known, &moves.stops, moves.rule, player, undisturbed)?;
            if !moves.ends_only_by_elimination || m.eliminations != eliminations {
                m.set(event.player, player);
                event.test_endings_of_step(m, table)?;
            }
        }
        if m.cell(Table::Players, player, Column::EXTRA_TURNS) > 0 {
            take_extra_turns(m, table, event, None, player)?;
        }
    }
    Ok(())
}

#[inline(always)]
fn play_move(
    m: &mut Machine,
    table: &EffectTable,
    known: &mut Move,
    stops: &[Stop<'_>],
    rule: RuleId,
    player: Value,
    undisturbed: u64,
) -> Result<(), Halt> {
    for stop in &stops[known.stops.start as usize..known.stops.end as usize] {
        let has_left = stop.visit(m, table, player, undisturbed);
        if !matches!(has_left, Ok(false)) {
            // A move that is cut short is counted at once, where it ended.
            let square = m.square_of(player);
            m.landings[square as usize] += 1;
            m.fired[rule] += 1;
            return has_left.map(drop).map_err(|Halt| m.blame(table.game.rules[rule].site));
        }
    }
    *m.cell_mut(Table::Players, player, Column::SQUARE) = known.to.into();
    known.times += 1;
    Ok(())
}
