//! The tight loop over turns that only move a player. All that it changes stays in registers until it ends.

use crate::ir::{Column, DieId, Slot, Table, Value};
use crate::runtime::{Machine, Move};

/// A player whose turn needs the general path, with the roll if it has been drawn.
pub struct Interruption {
    pub player: Value,
    pub roll: Option<Value>,
}

/// Plays from seat `first` on, to the end of the phase in round `last_round`. The die must be plain.
///
/// `round_cost` is what each new round costs in steps.
#[inline(never)]
pub fn sprint(m: &mut Machine, die: DieId, first: Value, last_round: Value, round_cost: u64) -> Option<Interruption> {
    let (lowest, sides, width) = (m.dice[die].lowest, m.dice[die].sides, m.widths[Table::Players as usize]);
    // With this much in hand a round cannot reach the step limit, which is left to the general path.
    let reserve = round_cost + m.player_count as u64 * Move::DEAREST;
    if m.steps_left < reserve {
        return (first <= m.player_count).then_some(Interruption { player: first, roll: None });
    }
    assert!(width > Column::EXTRA_TURNS.index());
    let (mut dice, mut spare_steps, mut round) =
        (m.chance.stream(), (m.steps_left - reserve).min(1 << 62) as Value, m.get(Slot::ROUND));
    let (steps_before, mut turns) = (spare_steps, 0);
    let (players, moves) = (m.tables[Table::Players as usize].as_mut_slice(), m.moves.as_mut_slice());
    let mut rows = &mut players[first as usize * width..];
    let interrupted = loop {
        let rows_left = rows.len();
        let Some((row, others)) = rows.split_at_mut_checked(width) else {
            if round >= last_round || spare_steps < 0 {
                break None;
            }
            (round, spare_steps, rows) = (round + 1, spare_steps - round_cost as Value, &mut players[width..]);
            continue;
        };
        rows = others;
        if (row[Column::TURNS_TO_MISS.index()] | row[Column::EXTRA_TURNS.index()]) != 0 {
            break Some((rows_left, None));
        } else if row[Column::ALIVE.index()] != 0 {
            let (square, side) = (&mut row[Column::SQUARE.index()], dice.below(sides));
            let Some(known) = moves.get_mut((*square as u64 * sides + side) as usize).filter(|known| known.cost > 0)
            else {
                break Some((rows_left, Some(lowest + side as Value)));
            };
            (*square, spare_steps, turns) = (known.to.into(), spare_steps - Value::from(known.cost), turns + 1);
            known.times += 1;
        }
    };
    m.chance.resume(dice);
    m.steps_left -= (steps_before - spare_steps) as u64;
    m.set(Slot::ROUND, round);
    *m.slot_mut(Slot::TURNS) += turns;
    interrupted.map(|(rows_left, roll)| Interruption {
        player: m.player_count + 1 - Value::from(rows_left as u32 / width as u32),
        roll,
    })
}
