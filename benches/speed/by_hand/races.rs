//! Chutes and Ladders for four, and the Game of the Goose for two.

use std::hint::black_box;

use super::{Die, Totals};

pub fn chutes<const BUMPS: bool>(games: u64) -> Totals {
    let ladders = [(1, 38), (4, 14), (9, 31), (21, 42), (28, 84), (36, 44), (51, 67), (71, 91), (80, 100)];
    let chutes = [(16, 6), (47, 26), (49, 11), (56, 53), (62, 19), (64, 60), (87, 24), (93, 73), (95, 75), (98, 78)];
    let mut leads_to: [usize; 101] = std::array::from_fn(|square| square);
    black_box(ladders.iter().chain(&chutes)).for_each(|(from, to)| leads_to[*from] = *to);
    let mut totals = Totals::default();
    for game in 1..=games {
        let (mut die, mut squares) = (Die::for_game(game), [0; 4]);
        'game: loop {
            for seat in 0..squares.len() {
                totals.turns += 1;
                let end = leads_to.get(squares[seat] + die.roll()).copied().unwrap_or(squares[seat]);
                if BUMPS {
                    squares = squares.map(|square| if square == end { 0 } else { square });
                }
                squares[seat] = end;
                if end == 100 {
                    totals.wins[seat] += 1;
                    break 'game;
                }
            }
        }
    }
    totals
}

const GOAL: i32 = 63;
const INN: i32 = 19;

fn is_trap(square: i32) -> bool {
    square == 31 || square == 52
}

fn fly(mut square: i32, mut stride: i32) -> i32 {
    loop {
        square += stride;
        if square > GOAL {
            (square, stride) = (2 * GOAL - square, -stride);
        }
        match square {
            5 | 9 | 14 | 18 | 23 | 27 | 32 | 36 | 41 | 45 | 50 | 54 | 59 => {}
            6 => return 12,
            42 => return 30,
            58 => return 0,
            _ => return square,
        }
    }
}

pub fn goose(games: u64) -> Totals {
    let mut totals = Totals::default();
    for game in 1..=games {
        let (mut die, mut squares, mut is_held, mut rests) = (Die::for_game(game), [0; 2], [false; 2], [false; 2]);
        for (seat, other) in [(0, 1), (1, 0)].into_iter().cycle() {
            if is_held[seat] || std::mem::take(&mut rests[seat]) {
                continue;
            }
            totals.turns += 1;
            let (one, two) = (die.roll() as i32, die.roll() as i32);
            let end = match (squares[seat], one + two) {
                (0, 9) if one == 4 || one == 5 => 53,
                (0, 9) => 26,
                (from, stride) => fly(from, stride),
            };
            if is_trap(end) {
                is_held[seat] = true;
                is_held[other] &= squares[other] != end;
            } else if squares[other] == end {
                continue;
            }
            (squares[seat], rests[seat]) = (end, end == INN);
            if end == GOAL || is_held == [true; 2] {
                totals.wins[seat] += u64::from(end == GOAL);
                break;
            }
        }
    }
    totals
}
