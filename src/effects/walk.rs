//! Walking along a track or round a ring.

use super::event::{Event, Watch};
use super::table::EffectTable;
use crate::ir::{Column, EventId, PastEnd, Table, Value};
use crate::runtime::{Halt, Machine, Route};

/// Raises `enter` on each square and `land` on the last. The player must exist.
#[inline(always)]
pub fn walk(m: &mut Machine, table: &EffectTable, player: Value, steps: Value) -> Result<(), Halt> {
    let [1, mut at, ..] = m.standing(player) else { return Ok(()) };
    let (mut left, mut forward) = (squares_walked(m, table, at, steps), steps > 0);
    table.tell_walk(m, player, steps, left)?;
    if left == 0 {
        return Ok(());
    }
    m.spend(left)?;
    let enter = &table.events[EventId::ENTER];
    loop {
        let clear = m.routes.get(at as usize).filter(|_| forward).map_or(0, |route| route.clear.into());
        if clear >= left {
            return arrive(m, table, player, at + left as Value);
        }
        at = next_square(m, table, at + clear as Value, &mut forward);
        left -= clear + 1;
        if !enter.is_idle && visit(m, table, enter, player, at)? {
            return Ok(());
        }
    }
}

/// Raises `land` where the player stands.
pub fn land(m: &mut Machine, table: &EffectTable, player: Value) -> Result<(), Halt> {
    m.spend(1)?;
    if m.is_alive(player) { arrive(m, table, player, m.square_of(player)) } else { Ok(()) }
}

/// How much of a walk the board allows.
#[inline(always)]
pub(super) fn squares_walked(m: &Machine, table: &EffectTable, from: Value, steps: Value) -> u64 {
    let (first, last) = (m.first_square, m.last_square);
    let room = match table.past_end {
        None => return steps.unsigned_abs(),
        Some(_) if steps < 0 => from - first,
        Some(PastEnd::Stay) if steps > last - from => 0,
        Some(PastEnd::Stay | PastEnd::Stop) => last - from,
        Some(PastEnd::Bounce) => last - from + last - first,
    };
    steps.unsigned_abs().min(room as u64)
}

/// At the end of a track, the walk turns round.
#[inline(always)]
pub(super) fn next_square(m: &Machine, table: &EffectTable, at: Value, forward: &mut bool) -> Value {
    if *forward && at != m.last_square {
        return at + 1;
    }
    *forward &= table.past_end.is_none();
    match *forward {
        true => m.first_square,
        false if at == m.first_square => m.last_square,
        false => at - 1,
    }
}

#[inline(always)]
fn arrive(m: &mut Machine, table: &EffectTable, player: Value, square: Value) -> Result<(), Halt> {
    if let Some(&Route { leads_to: Some(end), rule, .. }) = m.routes.get(square as usize) {
        *m.cell_mut(Table::Players, player, Column::SQUARE) = end.into();
        m.fired[rule] += 1;
        return Ok(());
    }
    visit(m, table, &table.events[EventId::LAND], player, square).map(drop)
}

/// Returns whether the player has been eliminated or moved away.
#[inline(never)]
fn visit(m: &mut Machine, table: &EffectTable, event: &Event, player: Value, square: Value) -> Result<bool, Halt> {
    table.tell_step(m, player, square);
    *m.cell_mut(Table::Players, player, Column::SQUARE) = square;
    event.raise(m, table, Watch::Mover(player, square), move |m| {
        m.set(event.player, player);
        m.set(event.square, square);
    })
}
