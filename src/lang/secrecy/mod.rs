//! Who can know what in a game: what a sealed answer covers, who may be told a line, and whether a search could cheat.

mod flow;
mod hidden;
mod knowledge;
mod order;
mod reads;
mod sealed;
mod sight;

pub use flow::Flow;
pub use hidden::Hidden;
pub use knowledge::Known;
pub use order::mark_shuffled_lists;
use reads::written_by;
pub use sealed::Sealed;
pub use sight::{holders, reads_a_secret, sees, surely_sees};

use crate::lang::diagnostics::Problem;
use crate::lang::ir::{Column, Expr, Fold, Game, ListId, Op, Place, Query, Reads, Table, visit_all};

/// The ways in which a choice would be told what its player cannot know, that no single expression shows.
pub fn mistakes(game: &Game) -> Vec<Problem> {
    let has_choices = game.choices.iter().any(|choice| choice.called().is_some());
    let mut has_unknowns = game.has_secrets() || game.choices.iter().any(crate::lang::ir::Choice::is_sealed);
    if has_choices && !has_unknowns {
        game.visit_expressions(&mut |expr| {
            has_unknowns |= expr.any_effects(|effects| effects.reads == Reads::RollsToCome)
        });
    }
    if has_choices && has_unknowns { Flow::of(game).mistakes } else { Vec::new() }
}

/// Why `search` cannot play this game without seeing what its seat cannot.
pub fn obstacle_to_search(game: &Game) -> Option<Problem> {
    let flow = Flow::of(game);
    if !flow.asks_anything {
        return None;
    }
    if game.is_hidden || game.columns(Table::Players)[Column::ALIVE].is_secret {
        let what = if game.is_hidden { "its state is `hidden`" } else { "`alive` is secret" };
        return Some(Problem::error(
            Default::default(),
            format!("{what}, and no search can tell how much of that a player has seen"),
        ));
    }
    if game.redeal.is_some() {
        return flow.obstacle;
    }
    let mut changed = None;
    for rule in &game.rules {
        visit_all(&rule.body, &mut |statement| {
            let is_dealt =
                |place: &&Place| !matches!(place, Place::Field(Table::Players, Column::ROLE | Column::CAMP, ..));
            let written = written_by(statement).into_iter().filter(is_dealt).filter_map(|place| game.variable(place));
            changed = changed.or(written.into_iter().find(|variable| variable.is_secret && !game.is_pile(variable)));
        });
    }
    let without_redeal = changed.map(|variable| {
        let message = format!("`{}` is secret, and the rule file doesn't say how it is dealt afresh", variable.name);
        Problem::error(variable.span, message)
            .help("give the steps as `redeal` under `[game]`; with `redeal = \"\"`, secrets just start again")
    });
    without_redeal.or(flow.obstacle)
}

/// A list of the players who have some roles or camps, in a game where those never change. A loop may then test each
/// player when it gets to them, and holds no list that would give the others away.
pub fn chosen_by_role<'e>(game: &Game, list: &'e Expr) -> Option<&'e Query> {
    let Expr::Query(query) = list else { return None };
    let is_about_more = |part: &Expr| match part {
        Expr::Const(_) | Expr::Op(Op::Not | Op::And | Op::Or | Op::Compare(_), ..) => false,
        Expr::Get(Place::Field(Table::Players, Column::ROLE | Column::CAMP, row, _)) => **row != Expr::slot(query.slot),
        Expr::Get(Place::Slot(slot)) => *slot != query.slot,
        _ => true,
    };
    let is_so = matches!(query.fold, Fold::Collect(_))
        && [ListId::PLAYERS, ListId::LIVING].map(Expr::list).contains(&query.source)
        && query.value == Expr::slot(query.slot)
        && !query.filter.contains(is_about_more)
        && [Column::ROLE, Column::CAMP].iter().all(|column| !game.changes_in_play(Table::Players, *column));
    is_so.then_some(query)
}
