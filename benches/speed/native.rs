//! Chutes and estates as someone would write them who needed only that game, and needed it fast.
//!
//! They draw the same chance as the engine, so the two must count the same wins and turns.

use rand_xoshiro::Xoshiro256PlusPlus;
use rand_xoshiro::rand_core::{Rng, SeedableRng};

const PLAYERS: usize = 4;

#[derive(Debug, Default, PartialEq)]
pub struct Totals {
    pub wins: [u64; PLAYERS],
    pub turns: u64,
}

struct Die(Xoshiro256PlusPlus);

impl Die {
    /// With seed 0.
    fn for_game(game: u64) -> Self {
        let bits = (game ^ (game >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let bits = (bits ^ (bits >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
        Self(Xoshiro256PlusPlus::seed_from_u64(bits ^ (bits >> 31)))
    }

    fn roll(&mut self) -> usize {
        1 + ((u128::from(self.0.next_u64()) * 6) >> 64) as usize
    }
}

pub fn chutes(games: u64) -> Totals {
    let ladders = [(1, 38), (4, 14), (9, 31), (21, 42), (28, 84), (36, 44), (51, 67), (71, 91), (80, 100)];
    let chutes = [(16, 6), (47, 26), (49, 11), (56, 53), (62, 19), (64, 60), (87, 24), (93, 73), (95, 75), (98, 78)];
    let mut leads_to: [usize; 101] = std::array::from_fn(|square| square);
    std::hint::black_box(ladders.iter().chain(&chutes)).for_each(|(from, to)| leads_to[*from] = *to);
    let mut totals = Totals::default();
    for game in 1..=games {
        let (mut die, mut squares) = (Die::for_game(game), [0; PLAYERS]);
        'game: loop {
            for (seat, square) in squares.iter_mut().enumerate() {
                totals.turns += 1;
                if let Some(end) = leads_to.get(*square + die.roll()) {
                    *square = *end;
                }
                if *square == 100 {
                    totals.wins[seat] += 1;
                    break 'game;
                }
            }
        }
    }
    totals
}

const TOWN: &[u8; 64] = b"NNEBNNPNENNBDNENNPNENBNNEDNNBNEPNNENBNNEPNDNENBNNENPNBNEDNBNEPNN";
const BANK: usize = PLAYERS;

struct Estates {
    round: i64,
    left: usize,
    square: [usize; PLAYERS],
    /// The last is the bank's.
    cash: [i64; PLAYERS + 1],
    alive: [bool; PLAYERS],
    delayed: [bool; PLAYERS],
    owner: [usize; 64],
    since: [i64; 64],
}

impl Estates {
    /// Returns whether the player could pay.
    fn pay(&mut self, player: usize, to: usize, amount: i64) -> bool {
        let paid = amount.min(self.cash[player]);
        self.cash[player] -= paid;
        self.cash[to] += paid;
        if paid < amount {
            self.alive[player] = false;
            self.left -= 1;
            for square in (0..64).filter(|square| TOWN[*square] == b'E') {
                if self.owner[square] == player {
                    (self.owner[square], self.since[square]) = (to, self.round);
                }
            }
        }
        paid == amount
    }

    fn turn(&mut self, player: usize, steps: usize) {
        let mut square = self.square[player];
        for _ in 0..steps {
            square = (square + 1) % 64;
            if TOWN[square] != b'E' {
                continue;
            }
            let owner = self.owner[square];
            if owner == BANK && self.cash[player] >= 100 {
                self.cash[player] -= 100;
                (self.owner[square], self.since[square]) = (player, self.round);
            } else if owner != BANK
                && owner != player
                && !self.pay(player, owner, 5 * (self.round - self.since[square]))
            {
                return;
            }
        }
        self.square[player] = square;
        match TOWN[square] {
            b'B' => self.cash[player] += 50,
            b'P' => drop(self.pay(player, BANK, 50)),
            b'D' => self.delayed[player] = true,
            _ => {}
        }
    }
}

pub fn estates(games: u64) -> Totals {
    let mut totals = Totals::default();
    for number in 1..=games {
        let mut die = Die::for_game(number);
        let mut game = Estates {
            round: 0,
            left: PLAYERS,
            square: [0; PLAYERS],
            cash: [300; PLAYERS + 1],
            alive: [true; PLAYERS],
            delayed: [false; PLAYERS],
            owner: [BANK; 64],
            since: [0; 64],
        };
        while game.left > 1 && game.round < 1000 {
            game.round += 1;
            for player in 0..PLAYERS {
                if game.left > 1 && game.alive[player] && !std::mem::take(&mut game.delayed[player]) {
                    totals.turns += 1;
                    game.turn(player, die.roll());
                }
            }
        }
        totals.wins.iter_mut().zip(game.alive).for_each(|(wins, alive)| *wins += u64::from(alive));
    }
    totals
}
