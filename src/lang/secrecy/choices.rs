//! What a choice must not read, besides the secret state that it names.

use super::reads::{ALIVE, may_be_the_living, searched_column, values_shown};
use super::sealed::{Sealed, holder};
use crate::lang::diagnostics::Problem;
use crate::lang::ir::cells;
use crate::lang::ir::{Choice, ChoiceId, Column, Expr, Fold, Game, Op, RuleId, SiteId, Slot, Table};

fn expressions<'g>(game: &'g Game, id: ChoiceId, choice: &'g Choice) -> impl Iterator<Item = &'g Expr> {
    let of_strategies = game.strategies.iter().flat_map(move |strategy| strategy.expressions_for(id));
    choice.expressions().chain(of_strategies)
}

/// Other state is seen as it was before the sealed answers, but no such copy is kept of a list.
pub fn sealed_lists(game: &Game) -> Vec<Problem> {
    let (sealed, mut mistakes) = (Sealed::of(game), Vec::new());
    for (id, choice) in (0..).map(ChoiceId).zip(&game.choices).filter(|(_, choice)| choice.is_sealed()) {
        for expr in expressions(game, id, choice) {
            expr.visit(&mut |part| {
                let Expr::Get(place) = part else { return };
                let is_own = holder(place) == Some(&Expr::slot(choice.player));
                if let Some(list) = game.variable(place).filter(|variable| variable.of.is_compound())
                    && sealed.places.get(&cells::Place::of(place)).is_some_and(|is_live| !(*is_live && is_own))
                {
                    let message = format!(
                        "`{}` is sealed, but reads the list `{}`, which an answer may change",
                        choice.name, list.name
                    );
                    let help = "keep each answer in state of its player, and change the list in a later phase";
                    mistakes.push(Problem::error(game.sites[choice.site].span, message).help(help));
                }
            });
        }
    }
    mistakes
}

/// `next_tile`, `living` and `next` look through state of every square or player.
pub fn searches_of_secrets(game: &Game) -> Vec<Problem> {
    let mut read = Vec::new();
    for (id, choice) in (0..).map(ChoiceId).zip(&game.choices) {
        read.extend(expressions(game, id, choice).map(|expr| (expr, choice.site)));
    }
    for rule in &game.rules {
        read.extend(rule.offer.iter().flat_map(|offer| offer.expressions()).map(|expr| (expr, rule.site)));
    }
    game.visit_expressions(&mut |expr| {
        expr.visit(&mut |part| {
            if let Expr::Op(Op::Choose(id), values, _) = part {
                let choice = &game.choices[*id];
                let others = values.iter().enumerate().filter(|(index, _)| *index != choice.player_index());
                read.extend(others.map(|(_, value)| (value, choice.site)));
            }
        })
    });
    let mut searched = Vec::new();
    for (expr, site) in read {
        expr.visit(&mut |part| searched.extend(searched_column(game, part).map(|column| (column, site))));
    }
    for choice in &game.choices {
        if choice.called().and_then(|called| called.options.as_ref()).is_some_and(may_be_the_living) {
            searched.push((ALIVE, choice.site));
        }
    }
    searched.retain(|((table, column), _)| game.columns(*table)[*column].is_secret);
    let mistake = |(column @ (table, index), site): ((Table, Column), SiteId)| {
        let (site, state) = (&game.sites[site], &game.columns(table)[index].name);
        let means = if column == ALIVE { "`living`, `next` or `previous`" } else { "`next_tile`" };
        let message = format!("`{state}` is secret, but `{}` would tell its player of it through {means}", site.name);
        Problem::error(site.span, message).help("keep what each player knows in pair state, and read that")
    };
    searched.into_iter().map(mistake).collect()
}

/// Those of a decision's values, and a rule's pick, that the player is not shown. A label may say just "someone".
pub fn unshown_values(game: &Game, id: ChoiceId, rule: Option<RuleId>) -> Vec<(&str, Slot)> {
    let choice = &game.choices[id];
    if !game.has_secrets() || choice.called().is_some() {
        return Vec::new();
    }
    let offer = rule.and_then(|rule| game.rules[rule].offer.as_ref());
    let texts = choice.ask.iter().chain(offer.map(|offer| &offer.label));
    let shown: Vec<&Expr> = texts.flat_map(|text| values_shown(text)).collect();
    let pick = offer.and_then(|offer| offer.pick()).map(|(name, _, slot)| (name, slot));
    let values = choice.values.iter().map(|(name, _, slot)| (name.as_str(), *slot)).chain(pick);
    values.filter(|(_, slot)| *slot != choice.player && !shown.contains(&&Expr::slot(*slot))).collect()
}

/// Whether an expression that the checker has let a strategy read is sure to tell nothing that its player hasn't seen.
/// In doubt it is not: so it is with the order of a shuffled list, and with state that is seen only at times.
pub fn is_surely_seen(game: &Game, sealed: &Sealed, choice: ChoiceId, expr: &Expr) -> bool {
    let is_unseen = |part: &Expr| match part {
        Expr::Op(Op::Seen, ..) => true,
        Expr::Get(place) => {
            let is_own = holder(place) == Some(&Expr::slot(game.choices[choice].player));
            game.variable(place).is_some_and(|variable| variable.of.is_compound())
                && sealed.places.get(&cells::Place::of(place)).is_some_and(|is_live| !(*is_live && is_own))
        }
        _ => searched_column(game, part)
            .is_some_and(|(table, column)| game.is_hidden || game.columns(table)[column].is_secret),
    };
    let is_shuffled = |part: &Expr| match part {
        Expr::Get(place) => game.variable(place).is_some_and(|variable| variable.hides_order),
        _ => false,
    };
    let heeds_order = |part: &Expr| match part {
        Expr::Op(op, ..) => matches!(
            op,
            Op::Item | Op::Last | Op::SameItems | Op::Select(..) | Op::Ranks(..) | Op::Occurrences(_) | Op::Subsets(..)
        ),
        Expr::Query(query) => matches!(query.fold, Fold::LongestRun | Fold::Leading(_)),
        _ => false,
    };
    !(expr.contains(is_unseen) || (expr.contains(is_shuffled) && expr.contains(heeds_order)))
}
