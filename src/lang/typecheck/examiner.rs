//! Checks expressions that are in no file as if a strategy had them. `learn` finds its features so.

use super::Mode;
use super::checker::{Checker, Typed};
use crate::lang::ir::{ChoiceId, Expr, Game, RuleId, Type};
use crate::lang::rulefile::RuleSet;
use crate::lang::secrecy::{Sealed, is_surely_seen, unshown_values};
use crate::lang::syntax::{Origin, parse_expression};
use crate::limits;

/// What an expression may read besides the values of its choice.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum About {
    Question,
    /// `option`
    Option,
    /// The pick of this rule.
    Offer(RuleId),
}

pub struct Examiner<'a> {
    checker: Checker<'a>,
    sealed: Sealed,
}

impl<'a> Examiner<'a> {
    /// The rules must have no mistake.
    pub fn new(set: &'a RuleSet, mode: Mode) -> Self {
        let (mut checker, _) = Checker::settled(|| Checker::new(set, mode, &[]));
        // The places of these expressions are in no file.
        checker.inferred.clear();
        checker.seal_slots();
        // Nobody reads the messages.
        checker.mistakes_set_aside = limits::SUGGESTIONS + 1;
        Self { sealed: Sealed::of(&checker.game), checker }
    }

    pub fn game(&self) -> &Game {
        &self.checker.game
    }

    /// The game, with room for all that was checked.
    pub fn into_game(mut self) -> Game {
        self.checker.make_room_for_headcounts();
        self.checker.game
    }

    /// The file's own, each with the types that it takes.
    pub fn functions(&mut self) -> Vec<(String, Vec<Type>)> {
        let mut functions = Vec::new();
        for (name, function) in self.checker.file.functions.iter() {
            if let Ok(takes) = self.checker.signature(&function.of) {
                functions.push((name.value.clone(), takes.into_iter().map(|(_, of)| of).collect()));
            }
        }
        functions
    }

    /// `None` unless it is right, draws nothing, and reads only what its player is sure to have seen.
    pub fn check(&mut self, choice: ChoiceId, about: About, text: &str) -> Option<(Expr, Type)> {
        let node = parse_expression(text, &Origin::of_toml_string("", 0)).ok()?;
        let rule = if let About::Offer(rule) = about { Some(rule) } else { None };
        self.checker.problems.clear();
        let checked = self.checker.apart(|checker| {
            checker.scoped(|checker| {
                checker.bind_offer(choice, rule);
                if let (About::Option, Some(called)) = (about, checker.game.choices[choice].called()) {
                    checker.bind("option", Expr::slot(called.option).typed(called.of.clone()));
                }
                checker.expr(&node, None)
            })
        });
        let (Typed { expr, of }, game) = (checked.ok()?, &self.checker.game);
        let is_fair = self.checker.problems.is_empty()
            && !expr.has_side_effects()
            && is_surely_seen(game, &self.sealed, choice, &expr)
            && !unshown_values(game, choice, rule).iter().any(|(_, slot)| expr.reads(*slot));
        is_fair.then_some((expr, of))
    }
}
