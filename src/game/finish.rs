//! What follows when play stops in the middle of whatever was running.

use crate::lang::ir::{Column, EndingId, Slot, Table, Value};
use crate::vm::flat::{Cause, Cell, FunctionId, Program};
use crate::vm::runtime::{Executable, Fallible, Flow, Machine};

/// Takes over from a game that is over or has a fault. `call` runs a function; it is given `end`, or `out_of_dice`.
#[inline(always)]
pub fn finish(
    m: &mut Machine,
    executable: &Executable,
    stopped: Fallible<Flow>,
    mut call: impl FnMut(&mut Machine, FunctionId) -> Fallible<Flow>,
) -> Fallible<EndingId> {
    let program = &executable.program;
    unwind(m);
    if let Err(fault) = stopped {
        if !matches!(fault.cause, Cause::OutOfDice(_)) || call(m, program.out_of_dice)? != Flow::GameOver {
            return Err(fault);
        }
        unwind(m);
    }
    let ending = m.state.ending().unwrap_or_default();
    match program.end {
        Some(end) => drop(call(m, end)?),
        None => m.state.set(Slot::ACTOR, crate::lang::ir::NONE),
    }
    Ok(ending)
}

/// The entries of optimised code that can play whole games: these functions in turn, and those that `finish` calls.
pub fn entries<'p>(program: &'p Program, play: &'p [FunctionId]) -> Vec<&'p [FunctionId]> {
    vec![play, program.end.as_slice(), program.when_a_script_ends().map_or(&[], std::slice::from_ref)]
}

/// Among those, the one for a function that `finish` calls.
#[inline]
pub fn entry_of(program: &Program, function: FunctionId) -> usize {
    if function == program.out_of_dice { 2 } else { 1 }
}

/// What a game that is over was worth to a player.
#[inline]
pub fn payoff(m: &Machine, executable: &Executable, ending: EndingId, player: Value) -> Value {
    let winners = m.state.winners();
    match executable.program.payoffs {
        Some(payoffs) => m.state.list(payoffs.handle()).get(player as usize - 1).copied().unwrap_or(0),
        None if winners.is_empty() => -Value::from(m.game.endings[ending].is_lost),
        None if winners.binary_search(&player).is_ok() => 1,
        None => -1,
    }
}

/// The sum of `payoff` over all players, in a game without a payoff of its own.
#[inline]
pub fn usual_payoff_of_all(m: &Machine, ending: EndingId) -> Value {
    match m.state.winners().len() as Value {
        0 if !m.game.endings[ending].is_lost => 0,
        winners => 2 * winners - m.state.player_count(),
    }
}

/// Does what the functions that were left would have done on their way out.
#[inline]
pub(super) fn unwind(m: &mut Machine) {
    let state = &mut m.state;
    if std::mem::take(&mut state.values[Cell::LANDING_DUE]) != 0 {
        m.observer.count_landing(state.field(Table::Players, state.get(Slot::ACTOR), Column::SQUARE));
    }
    state.values[Cell::DEPTH] = 0;
    state.saved_lists.clear();
    m.observer.trace.end_all();
}
