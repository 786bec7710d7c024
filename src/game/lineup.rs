//! Which agent sits in which seat.

use std::time::Duration;

use super::{Spec, Way};
use crate::lang::diagnostics::{Diagnostic, plural};
use crate::lang::ir::{Game, Policy, Value};
use crate::lang::rulefile::RuleSet;
use crate::limits;

#[derive(Clone, Debug)]
pub struct Lineup {
    /// In seat order; the last fills the remaining seats. There is at least one.
    pub specs: Vec<Spec>,
    /// The agents move on by one seat from each game to the next.
    pub rotates: bool,
    /// For one answer of a program.
    pub timeout: Duration,
}

impl Default for Lineup {
    fn default() -> Self {
        Self::new(&[], Duration::MAX)
    }
}

impl Lineup {
    pub fn new(specs: &[Spec], timeout: Duration) -> Self {
        Self { specs: if specs.is_empty() { vec![Spec::usual()] } else { specs.to_vec() }, rotates: false, timeout }
    }

    pub fn is_usual(&self) -> bool {
        self.specs.iter().all(|spec| spec.way == Way::Usual)
    }

    pub fn has_search(&self) -> bool {
        self.specs.iter().any(|spec| matches!(spec.way, Way::Search(_)))
    }

    pub fn has_best(&self) -> bool {
        self.specs.iter().any(|spec| spec.way == Way::Best)
    }

    pub fn has_program(&self) -> bool {
        self.specs.iter().any(|spec| matches!(spec.way, Way::Program(_)))
    }

    /// Has the rules check each strategy with the parameters that it is given here.
    pub fn put_to(&self, set: &mut RuleSet) -> Result<(), Diagnostic> {
        self.specs.iter().try_for_each(|spec| match &spec.way {
            Way::Strategy(name, settings) => set.use_strategy(name, settings),
            _ => Ok(()),
        })
    }

    /// One for each of `specs`. The game's rules must have had these put to them.
    pub fn policies(&self, game: &Game) -> Vec<Policy> {
        let uses = self.specs.iter().filter(|spec| matches!(spec.way, Way::Strategy(..))).count();
        let mut strategies = (game.strategies.len() - uses..).map(|index| Policy::Strategy(index.into()));
        let policy = |spec: &Spec| match spec.way {
            _ if game.choices.is_empty() => Policy::Usual,
            Way::Usual => Policy::Usual,
            Way::Random => Policy::Random,
            Way::Strategy(..) => strategies.next().unwrap_or_default(),
            Way::Best | Way::Search(_) | Way::Program(_) => Policy::Outside,
        };
        self.specs.iter().map(policy).collect()
    }

    pub fn require_seats(&self, players: Value) -> Result<(), Diagnostic> {
        let programs =
            (1..=players).filter(|seat| matches!(self.specs[self.place(*seat, 1, players)].way, Way::Program(_)));
        if self.specs.len() as Value > players {
            let (agents, seats) = (plural(self.specs.len(), "agent"), plural(players, "seat"));
            Err(Diagnostic::error(format!("`--agent` names {agents}, but there is room for them in only {seats}")))
        } else if programs.count() > limits::PROGRAMS {
            Err(Diagnostic::error(format!(
                "programs would take more than {} seats, which is the limit",
                limits::PROGRAMS
            )))
        } else {
            Ok(())
        }
    }

    /// Where this seat's agent sat in the first game, from 0.
    #[inline]
    pub fn first_seat(&self, seat: Value, game: u64, players: Value) -> usize {
        let moved = if self.rotates { ((game - 1) % players as u64) as Value } else { 0 };
        (if seat > moved { seat - 1 - moved } else { seat - 1 - moved + players }) as usize
    }

    /// The index of this seat's agent among `specs`.
    #[inline]
    pub fn place(&self, seat: Value, game: u64, players: Value) -> usize {
        self.first_seat(seat, game, players).min(self.specs.len() - 1)
    }

    /// What `--agent` must say to seat the agents as in this game.
    pub fn in_game(&self, game: u64, players: Value) -> Vec<&str> {
        let seats = 1..=if self.rotates { players } else { self.specs.len() as Value };
        let mut texts: Vec<&str> =
            seats.map(|seat| self.specs[self.place(seat, game, players)].text.as_str()).collect();
        while texts.len() > 1 && texts[texts.len() - 2] == texts[texts.len() - 1] {
            texts.pop();
        }
        if texts == ["usual"] { Vec::new() } else { texts }
    }
}
