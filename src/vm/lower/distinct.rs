//! Lists in which no two items can be equal, so that nothing need be compared.

use std::collections::HashSet;

use super::grid_tables::Steps;
use crate::lang::ir::{Expr, Fold, Game, Op, Query, Slot};

/// Of a list of plain values. A choice among these is not charged for comparing them, so this decides what games spend.
pub fn are_plainly_distinct(game: &Game, list: &Expr) -> bool {
    are_distinct(game, list, false)
}

fn are_distinct(game: &Game, list: &Expr, heeds_steps: bool) -> bool {
    match list {
        Expr::Const(handle) => {
            let items = &game.lists[*handle as usize];
            items.iter().collect::<HashSet<_>>().len() == items.len()
        }
        Expr::Op(Op::Range(_) | Op::Squares(..), ..) => true,
        Expr::Op(Op::Let(_), parts, _) => are_distinct(game, &parts[1], heeds_steps),
        Expr::Query(query) if heeds_steps && let Some(steps) = Steps::of(game, query) => {
            steps.lead_to_distinct_squares()
        }
        Expr::Query(query) => {
            let keeps_items = !matches!(query.fold, Fold::Collect(_)) || query.value == Expr::slot(query.slot);
            keeps_items && are_distinct(game, &query.source, heeds_steps)
        }
        _ => false,
    }
}

/// Whether it is a query, or one inside another, whose records each hold the items that they were made for.
pub fn are_distinct_records(game: &Game, list: &Expr) -> bool {
    !list.has_side_effects() && holds_its_items(game, list, &mut Vec::new())
}

fn holds_its_items(game: &Game, list: &Expr, slots: &mut Vec<Slot>) -> bool {
    match list {
        Expr::Op(Op::Let(slot), parts, _) => !slots.contains(slot) && holds_its_items(game, &parts[1], slots),
        Expr::Query(query) => {
            let Query { fold: Fold::Collect(_), slot, source, value, .. } = &**query else { return false };
            if slots.contains(slot) || !are_distinct(game, source, true) {
                return false;
            }
            slots.push(*slot);
            match value {
                Expr::Op(Op::Spread, inner, _) => holds_its_items(game, &inner[0], slots),
                _ => super::nested::plain_parts(game, value)
                    .is_some_and(|parts| slots.iter().all(|slot| parts.contains(&Expr::slot(*slot)))),
            }
        }
        _ => false,
    }
}
