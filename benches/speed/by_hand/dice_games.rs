//! Pig for two, and LCR for four.

use super::{Die, Totals};

pub fn pig(games: u64) -> Totals {
    let mut totals = Totals::default();
    for game in 1..=games {
        let (mut die, mut scores, mut seat) = (Die::for_game(game), [0; 2], 1);
        while scores[seat] < 100 {
            seat = 1 - seat;
            totals.turns += 1;
            let (enough, mut total) = (20.min(100 - scores[seat]), 0);
            scores[seat] += loop {
                match die.roll() {
                    1 => break 0,
                    face if total + face >= enough => break total + face,
                    face => total += face,
                }
            };
        }
        totals.wins[seat] += 1;
    }
    totals
}

pub fn lcr(games: u64) -> Totals {
    const CENTRE: usize = 4;
    let mut totals = Totals::default();
    for game in 1..=games {
        let (mut die, mut chips) = (Die::for_game(game), [3, 3, 3, 3, 0]);
        for seat in (0..4).cycle() {
            if chips[seat] == 0 {
                continue;
            }
            totals.turns += 1;
            let goes_to = [(seat + 1) % 4, CENTRE, (seat + 3) % 4, seat, seat, seat];
            for _ in 0..3.min(chips[seat]) {
                chips[seat] -= 1;
                chips[goes_to[die.below(6)]] += 1;
            }
            if chips[..CENTRE].iter().filter(|held| **held > 0).count() == 1 {
                totals.wins.iter_mut().zip(chips).for_each(|(wins, held)| *wins += u64::from(held > 0));
                break;
            }
        }
    }
    totals
}
