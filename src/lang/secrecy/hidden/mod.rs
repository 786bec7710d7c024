//! How much of a game can be hidden from a player who is asked.

mod doubt;
mod expressions;
mod said;
mod statements;
mod walker;

use crate::lang::ir::{Choice, Game, Reads};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Hidden {
    /// Whoever is asked can tell the whole paused game from their lines, the open state and their question.
    #[default]
    Nothing,
    /// Likewise, until a sealed answer is given.
    SealedAnswers,
    More,
}

impl Hidden {
    pub fn in_game(game: &Game) -> Self {
        if game.has_secrets() {
            return Self::More;
        } else if game.choices.is_empty() {
            return Self::Nothing;
        }
        let mut peeks = false;
        game.visit_expressions(&mut |expr| peeks |= expr.any_effects(|effects| effects.reads == Reads::RollsToCome));
        let shuffles = game.variables().any(|variable| variable.hides_order);
        if peeks || shuffles || !said::every_card_is_said(game) || walker::leaves_doubt(game) {
            Self::More
        } else if game.choices.iter().any(Choice::is_sealed) {
            Self::SealedAnswers
        } else {
            Self::Nothing
        }
    }
}
