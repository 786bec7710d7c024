//! Whether a player sees a piece of state.

use super::reads::searched_column;
use crate::lang::ir::{Comparison, Expr, Fold, Game, ListId, Op, Place, Table};

/// The player or square whose state it is and then, for a pair, the other player.
pub fn holders(place: &Place) -> &[Expr] {
    match place {
        Place::Slot(_) => &[],
        Place::Field(_, _, row, _) => match &**row {
            Expr::Op(Op::PairRow, seats, _) => seats,
            row => std::slice::from_ref(row),
        },
    }
}

/// Whether an expression reads state that not everyone sees.
pub fn reads_a_secret(game: &Game, expr: &Expr) -> bool {
    expr.contains(|part| {
        let variable = match part {
            Expr::Get(place) => game.variable(place),
            _ => searched_column(game, part).map(|(table, column)| &game.columns(table)[column]),
        };
        variable.is_some_and(|variable| variable.is_secret || game.is_hidden)
    })
}

/// The condition that `viewer` is among those to whom this secret state is shown.
pub fn sees(game: &Game, viewer: &Expr, place: &Place) -> Expr {
    let Some(seen_by) = game.variable(place).and_then(|variable| variable.seen_by) else {
        return match place {
            Place::Field(Table::Players | Table::Pairs, ..) => viewer.clone().equals(holders(place)[0].clone()),
            _ => Expr::FALSE,
        };
    };
    let players = &game.formulas[seen_by].expr;
    if *players == Expr::list(ListId::EMPTY) {
        return Expr::FALSE;
    }
    let is_among = Expr::op(Op::Contains, [viewer.clone(), players.clone()]);
    let rows = game.row_slots.iter().zip(holders(place));
    rows.rfold(is_among, |inner, (slot, holder)| Expr::op(Op::Let(*slot), [holder.clone(), inner]))
}

/// Whether that condition holds, where the way that it is written settles it.
pub fn surely_sees(game: &Game, viewer: &Expr, place: &Place) -> Option<bool> {
    let Some(seen_by) = game.variable(place).and_then(|variable| variable.seen_by) else {
        let has_a_player = matches!(place, Place::Field(Table::Players | Table::Pairs, ..));
        return Some(has_a_player && holders(place)[0] == *viewer);
    };
    let rows = game.row_slots.iter().zip(holders(place));
    let names = Vec::from_iter(rows.filter(|(_, holder)| *holder == viewer).map(|(slot, _)| Expr::slot(*slot)));
    is_among(&names, &game.formulas[seen_by].expr)
}

/// `names` all stand for one player.
fn is_among(names: &[Expr], players: &Expr) -> Option<bool> {
    match players {
        _ if *players == Expr::list(ListId::EMPTY) => Some(false),
        _ if *players == Expr::list(ListId::PLAYERS) => Some(true),
        Expr::Op(Op::List(_), items, _) if items.iter().any(|item| names.contains(item)) => Some(true),
        Expr::Query(query) if matches!(query.fold, Fold::Collect(_)) && query.value == Expr::slot(query.slot) => {
            let passes = holds(&[names, &[Expr::slot(query.slot)]].concat(), &query.filter);
            both(is_among(names, &query.source), passes)
        }
        _ => None,
    }
}

fn holds(names: &[Expr], condition: &Expr) -> Option<bool> {
    let fails = |condition| holds(names, condition).map(|holds| !holds);
    match condition {
        Expr::Const(truth) => Some(*truth != 0),
        Expr::Op(Op::Not, inner, _) => fails(&inner[0]),
        Expr::Op(Op::And, sides, _) => both(holds(names, &sides[0]), holds(names, &sides[1])),
        Expr::Op(Op::Or, sides, _) => both(fails(&sides[0]), fails(&sides[1])).map(|neither| !neither),
        Expr::Op(Op::Compare(test @ (Comparison::Equal | Comparison::NotEqual)), sides, _)
            if sides.iter().all(|side| names.contains(side)) =>
        {
            Some(*test == Comparison::Equal)
        }
        _ => None,
    }
}

fn both(one: Option<bool>, other: Option<bool>) -> Option<bool> {
    match (one, other) {
        (Some(false), _) | (_, Some(false)) => Some(false),
        (Some(true), Some(true)) => Some(true),
        _ => None,
    }
}
