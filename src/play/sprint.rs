//! The tight loop over moves that meet no rule and cannot end the game.

use super::turns::listing_cost;
use crate::effects::{Hop, LONGEST_WALK, Moves};
use crate::ir::{Column, Slot, Table, Value};
use crate::runtime::{Machine, Stream};

/// The most players whose squares a sprint keeps at hand.
const SPRINTERS: usize = 16;

/// Plays quiet moves, round after round, with all that they change in registers. Returns the seat whose
/// turn it is then, and their move if it has been drawn.
#[inline(never)]
pub fn sprint(m: &mut Machine, moves: &mut Moves<'_>) -> (Value, Option<usize>) {
    let (sides, count) = (m.dice[moves.die].sides, m.player_count as usize);
    let round_cost = 1 + listing_cost(m.player_count);
    // With this much in hand, a round cannot reach the step limit.
    let reserve = round_cost + (SPRINTERS as u64 + 1) * (LONGEST_WALK + 1);
    let mut positions = [0; SPRINTERS];
    let Some(positions) =
        positions.get_mut(..count).filter(|_| m.dice[moves.die].is_plain() && m.steps_left >= reserve)
    else {
        return (1, None);
    };
    for (player, position) in (1..).zip(&mut *positions) {
        let [1, square, 0, 0] = m.standing(player) else { return (1, None) };
        *position = square as usize * sides as usize;
    }
    let mut pace = Pace { dice: m.chance.stream(), sides, steps_left: m.steps_left, reserve, round_cost, rounds: 0 };
    let (done, drawn) = match count {
        1 => pace.run_unrolled::<1>(positions, &mut moves.hops),
        2 => pace.run_unrolled::<2>(positions, &mut moves.hops),
        3 => pace.run_unrolled::<3>(positions, &mut moves.hops),
        4 => pace.run_unrolled::<4>(positions, &mut moves.hops),
        _ => pace.run(positions, &mut moves.hops),
    };
    let Pace { dice, steps_left, rounds, .. } = pace;
    m.chance.resume(dice);
    m.steps_left = steps_left;
    *m.slot_mut(Slot::ROUND) += rounds;
    *m.slot_mut(Slot::TURNS) += rounds * count as Value + done as Value;
    for (player, position) in (1..).zip(positions) {
        *m.cell_mut(Table::Players, player, Column::SQUARE) = Value::from(*position as u32 / sides as u32);
    }
    (done as Value + 1, drawn)
}

struct Pace {
    dice: Stream,
    sides: u64,
    steps_left: u64,
    reserve: u64,
    round_cost: u64,
    rounds: Value,
}

impl Pace {
    /// With the number of players known, their positions stay in registers too.
    #[inline(always)]
    fn run_unrolled<const PLAYERS: usize>(
        &mut self,
        positions: &mut [usize],
        hops: &mut [Hop],
    ) -> (usize, Option<usize>) {
        let mut own: [usize; PLAYERS] = std::array::from_fn(|index| positions[index]);
        let stopped = self.run(&mut own, hops);
        positions.copy_from_slice(&own);
        stopped
    }

    /// Returns how many players have moved in the last round, and the next one's move if it has been drawn.
    #[inline(always)]
    fn run(&mut self, positions: &mut [usize], hops: &mut [Hop]) -> (usize, Option<usize>) {
        loop {
            for (done, position) in positions.iter_mut().enumerate() {
                let index = *position + self.dice.below(self.sides) as usize;
                let Some(hop) = hops.get_mut(index).filter(|hop| hop.cost > 0) else { return (done, Some(index)) };
                (*position, self.steps_left) = (hop.next as usize, self.steps_left - u64::from(hop.cost));
                hop.times += 1;
            }
            if self.steps_left < self.reserve {
                return (positions.len(), None);
            }
            (self.rounds, self.steps_left) = (self.rounds + 1, self.steps_left - self.round_cost);
        }
    }
}
