//! Connect Four at random, on a plain array.

use super::{Die, Outcome};

const ROWS: usize = 6;
const COLUMNS: usize = 7;

pub fn game(die: &mut Die) -> Outcome {
    let (mut discs, mut heights) = ([[0_u8; ROWS]; COLUMNS], [0; COLUMNS]);
    for (turn, player) in (1..).zip([1, 2].into_iter().cycle().take(ROWS * COLUMNS)) {
        let (mut open, mut count) = ([0; COLUMNS], 0);
        for column in (0..COLUMNS).filter(|column| heights[*column] < ROWS) {
            open[count] = column;
            count += 1;
        }
        let column = open[die.below(count as u64)];
        let row = heights[column];
        (discs[column][row], heights[column]) = (player, row + 1);
        let alike = |right: isize, up: isize| {
            let disc = |steps: isize| {
                discs.get(column.wrapping_add_signed(steps * right))?.get(row.wrapping_add_signed(steps * up))
            };
            (1..).take_while(|steps| disc(*steps) == Some(&player)).count()
        };
        if [(1, 0), (0, 1), (1, 1), (1, -1)].into_iter().any(|(right, up)| alike(right, up) + alike(-right, -up) >= 3) {
            return (player == 1, turn);
        }
    }
    (false, (ROWS * COLUMNS) as u64)
}
