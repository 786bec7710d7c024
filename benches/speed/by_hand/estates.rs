//! The property game, for four.

use super::{Die, Totals};

const PLAYERS: usize = 4;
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
