//! One token on a Monopoly board. Its result is where it stood, so that is counted too.

use super::{Die, Totals};

const JAIL: usize = 10;

fn land(square: usize, die: &mut Die) -> usize {
    let next = |wanted: &[usize]| wanted.iter().copied().find(|other| *other > square).unwrap_or(wanted[0]);
    match square {
        30 => JAIL,
        2 | 17 | 33 => [0, JAIL].get(die.below(16)).copied().unwrap_or(square),
        7 | 22 | 36 => match die.below(16) {
            card @ 0..6 => [0, JAIL, 11, 24, 39, 5][card],
            6 | 7 => next(&[5, 15, 25, 35]),
            8 => next(&[12, 28]),
            9 => land(square - 3, die),
            _ => square,
        },
        _ => square,
    }
}

pub fn squares(games: u64) -> Totals {
    let (mut totals, mut landings) = (Totals::default(), [0_u64; 40]);
    for game in 1..=games {
        let (mut die, mut square, mut doubles) = (Die::for_game(game), 0, 0);
        for _ in 0..10_000 {
            let (one, two) = (die.roll(), die.roll());
            doubles = if one == two { doubles + 1 } else { 0 };
            (square, doubles) =
                if doubles == 3 { (JAIL, 0) } else { (land((square + one + two) % 40, &mut die), doubles) };
            landings[square] += 1;
        }
    }
    totals.turns = std::hint::black_box(landings).iter().sum();
    totals
}
