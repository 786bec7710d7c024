//! A tally, with the game's names put to its counts.

use std::cmp::Reverse;
use std::collections::{HashMap, HashSet};

use super::league::League;
use super::pairing::Key;
use super::scores::Seat;
use super::statistics::{Lead, Mean, Rate, noise_limit};
use super::sums::CrossSums;
use super::{ChoiceOptions, Lengths, Measured, Meeting, Square, Tally, Variant};
use crate::lang::diagnostics::Diagnostic;
use crate::lang::ir::{Column, EnumId, EventId, Expr, Game, Owner, Stmt, Table, visit_all};

pub struct Balance<'a> {
    pub variant: &'a Variant,
    pub game: &'a Game,
    pub games: u64,
    pub draws: Rate,
    /// Games that everyone lost.
    pub losses: Rate,
    pub unfinished: Rate,
    /// The first unfinished games, by number, each with its cause.
    pub first_unfinished: Vec<(u64, Diagnostic)>,
    /// From seat 1.
    pub seats: Vec<Rate>,
    /// Likewise.
    pub payoffs: Vec<Mean>,
    pub agents: Vec<Agent>,
    /// Empty unless the agents play a league.
    pub meetings: Vec<Meeting>,
    pub options: Vec<ChoiceOptions<'a>>,
    /// How often each was asked.
    pub choices: Vec<(&'a str, u64)>,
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
    /// They are counted only for a page.
    pub jumps: crate::vm::picture::Jumps,
    /// What every game starts from.
    pub start: &'a crate::vm::runtime::Machine,
    pub measures: Vec<Measured<'a>>,
    /// By `--find` or `--find-max`.
    pub found: Option<Measured<'a>>,
    /// How each figure went with the first variant's, if they played the same games.
    pub(super) with_base: HashMap<Key, CrossSums>,
}

pub struct Agent {
    /// As `--agent` has it.
    pub name: String,
    pub wins: Rate,
    pub payoff: Mean,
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
            // No role is taken to be surer than its games.
            wins: Rate::over_games(&tally.roles.sums[index], tally.roles.sums[index].games),
        });
        let endings = tally.endings.iter().enumerate();
        let losses: u64 =
            tally.endings.iter().zip(&game.endings).filter(|(_, ending)| ending.is_lost).map(|(count, _)| count).sum();
        let decided = tally.games - tally.unfinished - (tally.without_winner - losses);
        let mut seats = tally.scores.seats.clone();
        if seats.is_empty() {
            let ended = tally.games - tally.unfinished;
            seats.extend(tally.seat_wins.iter().map(|wins| Seat::of_wins(*wins, decided, ended)));
        }
        let of_unfinished = Seat::of_unfinished(&seats);
        let payoffs =
            seats.iter().zip(&of_unfinished).map(|(seat, paid)| seat.mean(tally.games, tally.unfinished, *paid));
        let league = tally.scores.league.as_ref();
        let agents = tally.scores.teams.iter().enumerate().map(|(index, team)| {
            let (wins, payoff) = match league {
                Some(league) => (league.wins(index), league.payoff(index, &of_unfinished)),
                None => (
                    Rate::of_teams(team.wins, team.seats, tally.games),
                    tally.scores.payoffs_of(index, &of_unfinished).mean(tally.games, team.seats),
                ),
            };
            Agent { name: team.name.clone(), wins, payoff }
        });
        let readings = game.measures.iter().zip(tally.measures);
        let mut measures: Vec<_> =
            readings.map(|(measure, readings)| Measured::new(measure, readings, variant.series.start())).collect();
        Self {
            variant,
            game,
            found: measures.pop_if(|measured| measured.measure.is_search),
            measures,
            with_base: tally.with_base,
            losses: of_games(&losses),
            payoffs: payoffs.collect(),
            agents: agents.collect(),
            meetings: league.map(League::meetings).unwrap_or_default(),
            options: ChoiceOptions::of(variant, &tally.options),
            choices: game.choices.iter().map(|choice| choice.name.as_str()).zip(tally.asked.iter().copied()).collect(),
            games: tally.games,
            draws: of_games(&(tally.without_winner - losses)),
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
            jumps: tally.jumps,
            start: variant.series.start(),
            first_unfinished: tally.first_unfinished,
            turns: tally.turns,
            rounds: tally.rounds,
        }
    }

    /// Whether any agent was named but the usual one.
    pub fn has_agents(&self) -> bool {
        self.agents.iter().any(|agent| agent.name != "usual")
    }

    pub fn can_be_lost(&self) -> bool {
        self.game.endings.iter().any(|ending| ending.is_lost)
    }

    /// The agent with the highest payoff, and its lead over the nearest other. They play each other, so their noise
    /// may add up in full.
    pub fn best_agent(&self) -> Option<(&Agent, Lead)> {
        let best = self
            .agents
            .iter()
            .rev()
            .filter(|agent| agent.wins.of > 0)
            .max_by(|a, b| a.payoff.value.total_cmp(&b.payoff.value))?;
        let is_above =
            |own: Option<[f64; 2]>, other: Option<[f64; 2]>| own.zip(other).is_some_and(|(a, b)| a[0] > b[1]);
        let lead = |other: &Agent| {
            let by_payoff = is_above(best.payoff.interval(), other.payoff.interval());
            // The usual payoff follows from the wins, so their intervals have a say too.
            let by_wins = match self.game.payoff {
                Some(_) => by_payoff,
                None => is_above(Some(best.wins.interval()), Some(other.wins.interval())),
            };
            let passes = best.payoff.distance_from_opponent(other.payoff) > noise_limit(self.agents.len() - 1);
            if passes && by_payoff && by_wins {
                Lead::BeyondNoise
            } else if by_payoff || by_wins {
                Lead::Possible
            } else {
                Lead::None
            }
        };
        Some((best, self.agents.iter().filter(|other| other.name != best.name).map(lead).min()?))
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

    /// The seats that win more than a fair share, with just this lead.
    pub fn seats_above(&self, lead: Lead) -> Vec<usize> {
        let share = self.fair_share();
        self.seats_where(|wins| wins.lead_over(share, self.seat_tests()) == lead)
    }

    /// The seats that win less than a fair share, beyond noise.
    pub fn seats_below(&self) -> Vec<usize> {
        let share = self.fair_share();
        self.seats_where(|wins| wins.complement().lead_over(1.0 - share, self.seat_tests()) == Lead::BeyondNoise)
    }

    /// Each seat may be above or below, but of two, one is above just if the other is below.
    fn seat_tests(&self) -> usize {
        if self.seats.len() == 2 { 2 } else { 2 * self.seats.len() }
    }

    fn seats_where(&self, holds: impl Fn(Rate) -> bool) -> Vec<usize> {
        (1..).zip(&self.seats).filter(|(_, wins)| holds(**wins)).map(|(seat, _)| seat).collect()
    }

    pub fn per_game(&self, count: u64) -> f64 {
        count as f64 / self.games.max(1) as f64
    }

    pub fn landings(&self) -> u64 {
        self.squares.iter().map(|square| square.landings).sum()
    }

    /// Whether the landings say anything: some rule moved a player in play, and turns ended on several squares.
    pub fn has_movement(&self) -> bool {
        let mut moves = false;
        for (rule, _) in self.game.rules.iter().zip(&self.rules).filter(|(_, (_, fired))| *fired > 0) {
            visit_all(&rule.body, &mut |statement| {
                let is_a_move =
                    matches!(statement, Stmt::Walk(..)) || statement.writes_column(Table::Players, Column::SQUARE);
                moves |= is_a_move && rule.event != EventId::SETUP;
            });
        }
        moves && self.squares.iter().filter(|square| square.landings > 0).nth(1).is_some()
    }

    /// How often each rule fired, but for those that are switched off, that belong to a tile that is not on
    /// the board, or that only other agents can choose.
    pub fn live_rules(&self) -> impl Iterator<Item = &(&'a str, u64)> {
        let placed: HashSet<&str> = self.squares.iter().filter_map(|square| Some(square.tile?.name.as_str())).collect();
        let rules = self.rules.iter().zip(&self.game.rules).filter(move |((_, fired), rule)| {
            // Squares have no tiles here if chance or play can change them.
            if let Owner::Tile(tile) = rule.owner
                && (*fired == 0 && !placed.is_empty())
                && !placed.contains(self.game.members(EnumId::TILE)[tile as usize].name.as_str())
            {
                return false;
            }
            let is_offered = self.has_agents() && rule.offer.as_ref().is_some_and(|offer| offer.when != Expr::FALSE);
            rule.when != Expr::FALSE || is_offered
        });
        rules.map(|(fired, _)| fired)
    }

    pub fn has_turns(&self) -> bool {
        self.longest.is_some_and(|longest| longest.turns > 0)
    }
}
