//! How much of a game can be hidden from a player who is asked.

use super::Flow;
use crate::lang::ir::{Choice, Game, Reads};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Hidden {
    /// Whoever is asked can tell the whole state of the game from what they have been shown.
    #[default]
    Nothing,
    /// Likewise, until a sealed answer is given.
    SealedAnswers,
    More,
}

impl Hidden {
    pub fn in_game(game: &Game) -> Self {
        let mut peeks = false;
        game.visit_expressions(&mut |expr| peeks |= expr.any_effects(|effects| effects.reads == Reads::RollsToCome));
        let shuffles = game.variables().any(|variable| variable.hides_order) || game.dice.iter().any(|die| die.deck);
        if game.has_secrets() || peeks || shuffles || Flow::of(game).obstacle.is_some() {
            Self::More
        } else if game.choices.iter().any(Choice::is_sealed) {
            Self::SealedAnswers
        } else {
            Self::Nothing
        }
    }
}
