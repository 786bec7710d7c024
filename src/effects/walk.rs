//! Walking along a track or round a ring.

use super::event::Watch;
use super::table::EffectTable;
use crate::ir::{Column, EventId, PastEnd, Table, Value};
use crate::runtime::{Halt, Machine};

/// Raises `enter` on each square and `land` on the last. The player must exist.
#[inline(always)]
pub fn walk(m: &mut Machine, table: &EffectTable, player: Value, steps: Value) -> Result<(), Halt> {
    if !m.is_alive(player) {
        return Ok(());
    }
    let from = m.square_of(player);
    if clear_ahead(m, from) > (steps as u64).wrapping_sub(1) {
        m.spend(steps as u64)?;
        return arrive(m, table, player, from + steps);
    }
    walk_square_by_square(m, table, player, from, steps)
}

/// Raises `land` where the player stands.
pub fn land(m: &mut Machine, table: &EffectTable, player: Value) -> Result<(), Halt> {
    m.spend(1)?;
    if m.is_alive(player) { arrive(m, table, player, m.square_of(player)) } else { Ok(()) }
}

#[inline(always)]
fn clear_ahead(m: &Machine, square: Value) -> u64 {
    m.routes.get(square as usize).map_or(0, |route| route.clear.into())
}

#[inline(never)]
fn walk_square_by_square(
    m: &mut Machine,
    table: &EffectTable,
    player: Value,
    from: Value,
    steps: Value,
) -> Result<(), Halt> {
    let (first, last) = (m.first_square, m.last_square);
    let room = match table.past_end {
        None => Value::MAX,
        Some(_) if steps < 0 => from - first,
        Some(PastEnd::Stay) if steps > last - from => 0,
        Some(PastEnd::Stay | PastEnd::Stop) => last - from,
        Some(PastEnd::Bounce) => last - from + last - first,
    };
    let (mut at, mut left, mut forward) = (from, steps.unsigned_abs().min(room as u64), steps > 0);
    table.tell_walk(m, player, steps, left)?;
    if left == 0 {
        return Ok(());
    }
    m.spend(left)?;
    loop {
        let skipped = if forward { clear_ahead(m, at).min(left) } else { 0 };
        (at, left) = (at + skipped as Value, left - skipped);
        if left == 0 {
            return arrive(m, table, player, at);
        }
        forward &= at != last || table.past_end.is_none();
        at = match forward {
            true if at == last => first,
            true => at + 1,
            false if at == first => last,
            false => at - 1,
        };
        left -= 1;
        if !table.events[EventId::ENTER].is_idle {
            visit(m, table, EventId::ENTER, player, at)?;
            if Watch::Mover(player, at).has_fired(m) {
                return Ok(());
            }
        }
    }
}

#[inline(always)]
fn arrive(m: &mut Machine, table: &EffectTable, player: Value, square: Value) -> Result<(), Halt> {
    if let Some(route) = m.routes.get(square as usize).copied()
        && let Some(end) = route.leads_to
    {
        *m.cell_mut(Table::Players, player, Column::SQUARE) = end.into();
        m.fired[route.rule] += 1;
        return Ok(());
    }
    raise_land(m, table, player, square)
}

#[inline(never)]
fn raise_land(m: &mut Machine, table: &EffectTable, player: Value, square: Value) -> Result<(), Halt> {
    visit(m, table, EventId::LAND, player, square)
}

#[inline(always)]
fn visit(m: &mut Machine, table: &EffectTable, event: EventId, player: Value, square: Value) -> Result<(), Halt> {
    table.tell_step(m, player, square);
    *m.cell_mut(Table::Players, player, Column::SQUARE) = square;
    let event = &table.events[event];
    event.raise(m, table, Watch::Mover(player, square), |m| {
        m.set(event.player, player);
        m.set(event.square, square);
    })
}
