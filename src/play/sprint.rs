//! The tight loop over turns that only move a player. All that it changes stays in registers until it ends.

use crate::ir::{Column, DieId, RuleId, Slot, Table, Value};
use crate::runtime::Machine;

/// A player whose turn needs the general path, with the roll if it has been drawn.
pub struct Interruption {
    pub player: Value,
    pub roll: Option<Value>,
}

/// Plays from seat `first` on, to the end of the phase in round `last_round`. The die must be plain.
///
/// `round_cost` is what each new round costs in steps.
#[inline(always)]
pub fn sprint(
    m: &mut Machine,
    rule: RuleId,
    die: DieId,
    first: Value,
    last_round: Value,
    round_cost: u64,
) -> Option<Interruption> {
    let (die, width) = (m.dice[die], m.widths[Table::Players as usize]);
    let (mut dice, mut steps_left, mut round) = (m.chance.stream(), m.steps_left, m.get(Slot::ROUND));
    let (players, moves) = (m.tables[Table::Players as usize].as_mut_slice(), m.moves.as_slice());
    let (landings, fired) = (m.landings.as_mut_slice(), m.fired.as_mut_slice());
    let (mut position, mut turns) = (first as usize * width, 0);
    let interrupted = loop {
        let Some([alive, square, turns_to_miss, extra_turns]) =
            players.get_mut(position..).and_then(|row| row.first_chunk_mut())
        else {
            if round >= last_round || steps_left < round_cost {
                break None;
            }
            (round, steps_left, position) = (round + 1, steps_left - round_cost, width);
            continue;
        };
        if (*turns_to_miss | *extra_turns) != 0 {
            break Some(None);
        } else if *alive != 0 {
            let side = dice.below(die.sides);
            let known =
                moves.get((*square as u64 * die.sides + side) as usize).filter(|known| known.cost <= steps_left);
            let Some((known, landed)) = known.and_then(|known| Some((known, landings.get_mut(known.to as usize)?)))
            else {
                break Some(Some(die.lowest + side as Value));
            };
            (*square, steps_left, turns) = (known.to.into(), steps_left - known.cost, turns + 1);
            *landed += 1;
            fired[known.rule.index()] += 1;
        }
        position += width;
    };
    m.chance.resume(dice);
    m.steps_left = steps_left;
    m.fired[rule] += turns;
    m.set(Slot::ROUND, round);
    *m.slot_mut(Slot::TURNS) += turns as Value;
    interrupted.map(|roll| Interruption { player: Value::from(position as u32 / width as u32), roll })
}

// The pattern in `sprint` relies on this order.
const _: () = assert!(matches!(
    [Column::ALIVE, Column::SQUARE, Column::TURNS_TO_MISS, Column::EXTRA_TURNS],
    [Column(0), Column(1), Column(2), Column(3)]
));
