//! Games as someone would write them who needed only that game, and needed it fast.
//!
//! Those in [`GAMES`] draw the same chance as the engine, so the two must count the same wins and turns.

mod boards;
pub mod connect_four;
mod dice_games;
mod estates;
mod hearts;
mod monopoly;
mod races;

use rand_xoshiro::Xoshiro256PlusPlus;
use rand_xoshiro::rand_core::{Rng, SeedableRng};

type Play = fn(u64) -> Totals;

/// Each with a number of games that takes a few tenths of a second.
pub const GAMES: [(&str, u64, Play); 7] = [
    ("chutes", 1_000_000, races::chutes::<false>),
    ("chutes-bump", 400_000, races::chutes::<true>),
    ("estates", 100_000, estates::estates),
    ("goose", 500_000, races::goose),
    ("pig", 500_000, dice_games::pig),
    ("lcr", 400_000, dice_games::lcr),
    ("monopoly-squares", 2_000, monopoly::squares),
];

/// Whether seat 1 has won, and the turns.
type Outcome = (bool, u64);
type PlayOne = fn(&mut Die) -> Outcome;

/// Each with its arguments. They draw chance of their own, so they agree with the engine only within sampling error.
pub const WITH_CHOICES: [(&[&str], u64, PlayOne); 6] = [
    (&["connect-four"], 500_000, connect_four::game),
    (&["kalah"], 400_000, boards::kalah),
    (&["reversi"], 40_000, boards::reversi),
    (&["hex"], 150_000, boards::hex),
    (&["breakthrough"], 60_000, boards::breakthrough),
    (&["hearts", "--set", "limit=1"], 250_000, hearts::deal),
];

/// It counts only the wins of seat 1.
pub fn at_random(games: u64, play: PlayOne) -> Totals {
    let (mut die, mut totals) = (Die::for_game(1), Totals::default());
    for (has_won, turns) in (0..games).map(|_| play(&mut die)) {
        totals.wins[0] += u64::from(has_won);
        totals.turns += turns;
    }
    totals
}

#[derive(Debug, Default, PartialEq)]
pub struct Totals {
    pub wins: [u64; 4],
    pub turns: u64,
}

pub struct Die(Xoshiro256PlusPlus);

impl Die {
    /// With seed 0.
    fn for_game(game: u64) -> Self {
        let bits = (game ^ (game >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let bits = (bits ^ (bits >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
        Self(Xoshiro256PlusPlus::seed_from_u64(bits ^ (bits >> 31)))
    }

    fn below(&mut self, sides: u64) -> usize {
        ((u128::from(self.0.next_u64()) * u128::from(sides)) >> 64) as usize
    }

    fn roll(&mut self) -> usize {
        1 + self.below(6)
    }
}
