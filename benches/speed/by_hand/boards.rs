//! Board games at random, on plain arrays.

use super::{Die, Outcome};

/// For each square of a board that is 8 by 8, a step in this direction, or `None` off the board.
fn step(square: usize, (right, down): (isize, isize)) -> Option<usize> {
    let (column, row) = ((square % 8).wrapping_add_signed(right), (square / 8).wrapping_add_signed(down));
    (column < 8 && row < 8).then(|| 8 * row + column)
}

pub fn kalah(die: &mut Die) -> Outcome {
    const STORE: usize = 6;
    // Each side has its pits, and then its store.
    let (mut sides, mut mover, mut turns) = ([[4, 4, 4, 4, 4, 4, 0_u8]; 2], 0, 0);
    loop {
        let (mut full, mut count) = ([0; STORE], 0);
        for pit in (0..STORE).filter(|pit| sides[mover][*pit] > 0) {
            (full[count], count) = (pit, count + 1);
        }
        let (mut side, mut pit) = (mover, full[die.below(count as u64)]);
        for _ in 0..std::mem::take(&mut sides[side][pit]) {
            pit += 1;
            if pit == STORE + usize::from(side == mover) {
                (side, pit) = (1 - side, 0);
            }
            sides[side][pit] += 1;
        }
        turns += 1;
        if side == mover && pit < STORE && sides[side][pit] == 1 {
            sides[side][pit] = 0;
            sides[side][STORE] += 1 + std::mem::take(&mut sides[1 - side][STORE - 1 - pit]);
        }
        if sides.iter().any(|side| side[..STORE] == [0; STORE]) {
            return (sides[0].iter().sum::<u8>() > 24, turns);
        } else if pit != STORE {
            mover = 1 - mover;
        }
    }
}

pub fn reversi(die: &mut Die) -> Outcome {
    // Rows are 9 long, so that one spare column keeps them apart.
    const STRIDES: [isize; 8] = [-10, -9, -8, -1, 1, 8, 9, 10];
    let place = |square: usize| 10 + square + square / 8;
    let mut discs = [0_i8; 92];
    [(27, -1), (28, 1), (35, 1), (36, -1)].into_iter().for_each(|(square, disc)| discs[place(square)] = disc);
    let closed_run = |discs: &[i8; 92], from: usize, stride: isize, own: i8| {
        let (mut end, mut run) = (from.wrapping_add_signed(stride), 0);
        while discs[end] == -own {
            (end, run) = (end.wrapping_add_signed(stride), run + 1);
        }
        if discs[end] == own { run } else { 0 }
    };
    let (mut own, mut turns, mut has_passed) = (1, 0, false);
    loop {
        let (mut moves, mut count) = ([0; 64], 0);
        for from in (0..64).map(place).filter(|from| discs[*from] == 0) {
            if STRIDES.iter().any(|stride| closed_run(&discs, from, *stride, own) > 0) {
                (moves[count], count) = (from, count + 1);
            }
        }
        if count > 0 {
            let from = moves[die.below(count as u64)];
            for stride in STRIDES {
                (1..=closed_run(&discs, from, stride, own))
                    .for_each(|steps| discs[from.wrapping_add_signed(steps * stride)] = own);
            }
            (discs[from], turns) = (own, turns + 1);
        } else if has_passed {
            return (discs.iter().sum::<i8>() > 0, turns);
        }
        (own, has_passed) = (-own, count == 0);
    }
}

/// By union and find. The root of a chain has a bit for each of its owner's sides that the chain touches.
pub fn hex(die: &mut Die) -> Outcome {
    const SIZE: usize = 11;
    const WIDTH: usize = SIZE + 1;
    let mut empty: [usize; SIZE * SIZE] = std::array::from_fn(|index| WIDTH + 1 + index + index / SIZE);
    let (mut stones, mut sides, mut parents) = ([0_u8; 160], [0_u8; 160], [0_u8; 160]);
    for turn in 1.. {
        let (own, left) = (2 - turn as u8 % 2, empty.len() + 1 - turn);
        empty.swap(die.below(left as u64), left - 1);
        let new = empty[left - 1];
        let across = if own == 1 { new / WIDTH } else { new % WIDTH };
        (stones[new], parents[new], sides[new]) =
            (own, new as u8, u8::from(across == 1) + 2 * u8::from(across == SIZE));
        for mut root in [new - WIDTH, new - WIDTH + 1, new - 1, new + 1, new + WIDTH - 1, new + WIDTH] {
            if stones[root] == own {
                while root != new {
                    sides[new] |= sides[root];
                    let parent = usize::from(std::mem::replace(&mut parents[root], new as u8));
                    root = if parent == root { new } else { parent };
                }
            }
        }
        if sides[new] == 3 {
            return (own == 1, turn as u64);
        }
    }
    unreachable!("a full board has a winner")
}

pub fn breakthrough(die: &mut Die) -> Outcome {
    let mut pawns: [i8; 64] = std::array::from_fn(|square| i8::from(square < 16) - i8::from(square >= 48));
    let (mut own, mut taken, mut turns) = (1, [0; 2], 0);
    loop {
        let (mut moves, mut count) = ([(0, 0); 48], 0);
        for from in (0..64).filter(|from| pawns[*from] == own) {
            for right in [-1, 0, 1] {
                if let Some(to) = step(from, (right, own.into()))
                    && (pawns[to] == 0 || (right != 0 && pawns[to] != own))
                {
                    (moves[count], count) = ((from, to), count + 1);
                }
            }
        }
        let ((from, to), taken) = (moves[die.below(count as u64)], &mut taken[usize::from(own == 1)]);
        *taken += pawns[to].abs();
        (pawns[from], pawns[to], turns) = (0, own, turns + 1);
        if !(8..56).contains(&to) || *taken == 16 {
            return (own == 1, turns);
        }
        own = -own;
    }
}
