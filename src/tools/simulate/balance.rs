//! A tally, with the game's names put to its counts.

use std::cmp::Reverse;

use super::statistics::{Rate, noise_limit};
use super::{Lengths, Square, Tally, Variant};
use crate::diagnostics::Diagnostic;
use crate::ir::{EnumId, Game};

pub struct Balance<'a> {
    pub game: &'a Game,
    pub games: u64,
    pub draws: Rate,
    pub unfinished: Rate,
    /// The first unfinished games, by number, each with its cause.
    pub first_unfinished: Vec<(u64, Diagnostic)>,
    /// From seat 1.
    pub seats: Vec<Rate>,
    pub camps: Vec<Side<'a>>,
    pub roles: Vec<Side<'a>>,
    /// Of the games that finished.
    pub turns: Lengths,
    pub rounds: Lengths,
    pub shortest: Option<Example>,
    pub longest: Option<Example>,
    pub endings: Vec<(&'a str, Rate)>,
    pub rules: Vec<(&'a str, u64)>,
    pub squares: Vec<Square<'a>>,
}

/// A camp or a role.
#[derive(Clone, Copy, Debug)]
pub struct Side<'a> {
    /// A camp's code, or a role's name.
    pub key: &'a str,
    pub title: &'a str,
    pub wins: Rate,
}

#[derive(Clone, Copy, Debug)]
pub struct Example {
    pub game: u64,
    pub turns: u64,
    pub rounds: u64,
}

impl<'a> Balance<'a> {
    pub fn new(variant: &'a Variant, tally: Tally) -> Self {
        let game = variant.game();
        let of_games = |count: &u64| Rate::new(*count, tally.games);
        let camps = game.members(EnumId::CAMP).iter().zip(&tally.camp_wins);
        let roles = game.members(EnumId::ROLE).iter().enumerate().map(|(index, role)| Side {
            key: &role.name,
            title: role.shown(),
            wins: Rate {
                count: tally.role_wins[index],
                of: tally.role_players[index],
                samples: tally.role_games[index],
            },
        });
        let endings = tally.endings.iter().enumerate();
        Self {
            game,
            games: tally.games,
            draws: of_games(&tally.draws),
            unfinished: of_games(&tally.unfinished),
            seats: tally.seat_wins.iter().map(of_games).collect(),
            camps: camps
                .map(|(camp, wins)| Side { key: camp.code(), title: camp.shown(), wins: of_games(wins) })
                .collect(),
            roles: roles.collect(),
            shortest: tally.shortest.map(|(turns, rounds, game)| Example { game, turns, rounds }),
            longest: tally.longest.map(|(turns, rounds, Reverse(game))| Example { game, turns, rounds }),
            endings: endings.map(|(id, count)| (game.ending_name(id.into()), of_games(count))).collect(),
            rules: tally.fired.iter().enumerate().map(|(id, count)| (game.rule_name(id.into()), *count)).collect(),
            squares: variant.squares(&tally.landings),
            first_unfinished: tally.first_unfinished,
            turns: tally.turns,
            rounds: tally.rounds,
        }
    }

    pub fn wins(&self) -> u64 {
        self.seats.iter().map(|seat| seat.count).sum()
    }

    /// What each seat would win if seats made no difference. Draws lower it, and shared wins raise it.
    pub fn fair_share(&self) -> f64 {
        self.per_game(self.wins()) / self.seats.len() as f64
    }

    /// The number of the seat that wins most, and its rate. Of equal seats, the first.
    pub fn best_seat(&self) -> (usize, Rate) {
        let seats = (1..).zip(self.seats.iter().copied());
        seats.min_by_key(|(_, rate)| Reverse(rate.count)).unwrap_or((1, Rate::new(0, 0)))
    }

    pub fn best_seat_leads_beyond_noise(&self) -> bool {
        self.best_seat().1.lead_over(self.fair_share()) > noise_limit(self.seats.len())
    }

    pub fn per_game(&self, count: u64) -> f64 {
        count as f64 / self.games.max(1) as f64
    }

    pub fn landings(&self) -> u64 {
        self.squares.iter().map(|square| square.landings).sum()
    }

    pub fn has_turns(&self) -> bool {
        self.longest.is_some_and(|longest| longest.turns > 0)
    }
}
