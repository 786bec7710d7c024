//! Who can know what in a game: what a sealed answer covers, who may be told a line, and whether a search could cheat.

mod asking;
mod choices;
mod flow;
mod hidden;
mod knowledge;
mod lead_up;
mod order;
mod reads;
mod sealed;
mod sight;

pub use asking::openly_asked;
pub use choices::{is_surely_seen, unshown_values};
pub use flow::Flow;
pub use hidden::Hidden;
pub use order::mark_shuffled_lists;
pub use reads::{lists_changed_by, written_by};
pub use sealed::Sealed;
pub use sight::{holders, reads_a_secret, sees, surely_sees};

use crate::lang::diagnostics::Problem;
use crate::lang::ir::cells;
use crate::lang::ir::{Choice, Game, Reads};

/// The ways in which a choice would be told what its player cannot know, that no single name shows.
pub fn mistakes(game: &Game) -> Vec<Problem> {
    let mut has_unknowns = game.has_secrets() || game.choices.iter().any(Choice::is_sealed);
    game.visit_expressions(&mut |expr| has_unknowns |= expr.any_effects(|effects| effects.reads == Reads::RollsToCome));
    if game.choices.is_empty() || !has_unknowns {
        return Vec::new();
    }
    let given = Vec::from_iter(Flow::of(game).mistakes.into_values());
    [given, choices::sealed_lists(game), choices::searches_of_secrets(game)].concat()
}

/// Why `search` cannot play this game without seeing what its seat cannot: every world that it imagines has the real input.
pub fn obstacle_to_search(game: &Game) -> Option<Problem> {
    let input = game.input.as_ref()?;
    if game.choices.is_empty() || !game.has_secrets() {
        return None;
    }
    let (place, slot) = Flow::of(game).secret_from_input?;
    let (_, state) = cells::Place::all(game).find(|(own, _)| *own == place)?;
    let field = input.top_fields().find(|field| field.slot == slot)?;
    let unseen = if state.is_secret { "secret" } else { "hidden" };
    let message =
        format!("the rules can carry `{}` from the input into `{}`, which is {unseen}", field.name, state.name);
    let help = "let the field fill that state itself, with `into`, or play without an input";
    Some(Problem::error(game.sites[field.site].span, message).help(help))
}
