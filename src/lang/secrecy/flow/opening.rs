//! What some steps are sure to lay open. It is no secret to a line that stands beside them, before or after.

use crate::lang::ir::cells;
use crate::lang::ir::{Arithmetic, Column, Expr, Game, Op, Place, Slot, Stmt, Table, visit_all};
use crate::lang::secrecy::knowledge::Known;
use crate::lang::secrecy::reads::{unwrapped, written_by};

/// Looking further ahead than this many steps would make a long rule slow to load.
const STEPS_AHEAD: usize = 32;

/// Its expressions are as they would be worked out before the first of the steps.
#[derive(Clone, PartialEq)]
pub enum Opened {
    Value(Expr),
    /// So many of a pile's top cards.
    Top {
        pile: Expr,
        count: Expr,
    },
}

impl Opened {
    pub fn shows(&self, expr: &Expr) -> bool {
        match (self, unwrapped(expr)) {
            (Self::Value(value), expr) => value == expr,
            (Self::Top { pile, count: Expr::Const(count) }, Expr::Op(Op::Item, operands, _)) => {
                operands[0] == *pile && operands[1].constant().is_some_and(|position| position <= *count)
            }
            (Self::Top { .. }, _) => false,
        }
    }

    pub fn reads(&self, slot: Slot) -> bool {
        match self {
            Self::Value(value) => value.reads(slot),
            Self::Top { pile, count } => pile.reads(slot) || count.reads(slot),
        }
    }

    pub fn outlasts(&self, changes: &Changes) -> bool {
        match self {
            Self::Value(value) => !changes.touch(value),
            Self::Top { pile, count } => !changes.touch(pile) && !changes.touch(count),
        }
    }
}

/// The pile that a `deal` takes from, the one that it adds to, and how many cards it moves.
pub fn as_deal(statement: &Stmt) -> Option<(&Expr, &Place, &Expr)> {
    let Stmt::Repeat(count, body, _) = statement else { return None };
    let [Stmt::If(..), Stmt::Discard(Expr::Op(Op::Prepend, operands, _))] = &body[..] else { return None };
    let [Expr::Get(to), Expr::Op(Op::TakeOne, from, _)] = &operands[..] else { return None };
    Some((&from[0], to, count))
}

/// The state and the variables that some steps may change.
#[derive(Default)]
pub struct Changes {
    places: Vec<cells::Place>,
    /// They raise an event, which may change any state.
    are_unbounded: bool,
}

impl Changes {
    pub fn of(statement: &Stmt) -> Self {
        let mut changes = Self::default();
        visit_all(std::slice::from_ref(statement), &mut |step| {
            changes.places.extend(written_by(step).into_iter().map(cells::Place::of));
            changes.are_unbounded |= !step.raises().is_empty();
            if let Stmt::For(item, ..) = step {
                changes.places.push(cells::Place::of(&Place::Slot(*item)));
            }
        });
        changes
    }

    fn touch(&self, expr: &Expr) -> bool {
        let is_changed =
            |part: &Expr| matches!(part, Expr::Get(place) if self.places.contains(&cells::Place::of(place)));
        self.are_unbounded || expr.contains(is_changed)
    }
}

/// Whether the step after it is sure to follow, with nobody asked in between.
fn runs_through(statement: &Stmt) -> bool {
    if let Some((.., count)) = as_deal(statement) {
        return !count.chooses();
    }
    let (head, blocks) = match statement {
        Stmt::Stop | Stmt::Break => return false,
        Stmt::If(_, then, otherwise) => (statement.expressions(), vec![then, otherwise]),
        Stmt::For(_, _, body, _) | Stmt::Repeat(_, body, _) | Stmt::While(_, body, _) => {
            (statement.expressions(), vec![body])
        }
        _ => (statement.expressions(), Vec::new()),
    };
    statement.raises().is_empty()
        && !head.into_iter().any(Expr::chooses)
        && blocks.into_iter().flatten().all(runs_through)
}

pub fn opened_by(game: &Game, steps: &[Stmt]) -> Vec<Opened> {
    let (mut opened, mut changes, mut names) = (Vec::new(), Changes::default(), Vec::new());
    for step in steps.iter().take(STEPS_AHEAD) {
        let at_first = |expr: &Expr| as_at_first(unwrapped(expr), &names, &changes);
        if step.expressions().into_iter().any(Expr::chooses) {
            break;
        }
        if let Some((pile, to, count)) = as_deal(step) {
            if is_open(game, to)
                && let (Some(pile), Some(count)) = (at_first(pile), at_first(count))
            {
                let is_whole = count == Expr::op(Op::Length, [pile.clone()]);
                opened.push(if is_whole { Opened::Value(pile) } else { Opened::Top { pile, count } });
            }
        } else {
            match written_openly(game, step).map(unwrapped) {
                Some(Expr::Op(op @ (Op::TakeOne | Op::TakeMany(_)), operands, _)) => {
                    let count = if *op == Op::TakeOne { Some(Expr::Const(1)) } else { at_first(&operands[1]) };
                    opened.extend(at_first(&operands[0]).zip(count).map(|(pile, count)| Opened::Top { pile, count }));
                }
                Some(value) => opened.extend(at_first(value).map(Opened::Value)),
                None => {}
            }
        }
        if !runs_through(step) {
            break;
        }
        let named = match step {
            Stmt::Set(place @ Place::Slot(slot), value) if game.variable(place).is_none() => match unwrapped(value) {
                Expr::Op(Op::TakeOne, pile, _) if pile.len() == 1 => {
                    at_first(&pile[0]).map(|pile| (*slot, Expr::op(Op::Item, [pile, Expr::Const(1)])))
                }
                value => at_first(value).map(|value| (*slot, value)),
            },
            _ => None,
        };
        let own = Changes::of(step);
        names.retain(|(slot, _)| !own.places.contains(&cells::Place::of(&Place::Slot(*slot))));
        names.extend(named);
        // A pile that runs out may be refilled, but its cards that are there now are dealt first.
        changes.places.extend(own.places);
    }
    opened
}

/// Whether these steps are sure to lay a variable open.
pub fn opens(game: &Game, steps: &[Stmt], slot: Slot) -> bool {
    opened_by(game, steps).contains(&Opened::Value(Expr::slot(slot)))
}

/// The square of the player or the piece that walks.
pub fn square_of(mover: &Expr) -> Place {
    let (table, row) = match mover {
        Expr::Op(Op::ByPiece, piece, _) => (Table::Pieces, &piece[0]),
        player => (Table::Players, player),
    };
    Place::Field(table, Column::SQUARE, Box::new(row.clone()), Default::default())
}

fn is_open(game: &Game, place: &Place) -> bool {
    game.variable(place).is_some() && Known::of_state(game, place).is_to_all()
}

/// The value that a step puts into open state.
fn written_openly<'s>(game: &Game, step: &'s Stmt) -> Option<&'s Expr> {
    match step {
        Stmt::Set(place, value) | Stmt::Update(place, Arithmetic::Add | Arithmetic::Subtract, value, _) => {
            is_open(game, place).then_some(value)
        }
        Stmt::Discard(Expr::Op(op, operands, _)) => {
            let [Expr::Get(list), ..] = &operands[..] else { return None };
            match op {
                Op::Append(_) | Op::Prepend | Op::Extend | Op::Replace if is_open(game, list) => Some(&operands[1]),
                Op::SetItem if is_open(game, list) => Some(&operands[2]),
                _ => None,
            }
        }
        Stmt::Walk(mover, steps, _) => is_open(game, &square_of(mover)).then_some(steps),
        Stmt::For(slot, list, body, _) if body.iter().all(runs_through) && opens(game, body, *slot) => Some(list),
        _ => None,
    }
}

/// An expression that had this one's value before the changes. `names` has that of each variable that was set since.
fn as_at_first(expr: &Expr, names: &[(Slot, Expr)], changes: &Changes) -> Option<Expr> {
    match expr {
        Expr::Get(Place::Slot(slot)) if let Some((_, value)) = names.iter().find(|(name, _)| name == slot) => {
            Some(value.clone())
        }
        Expr::Get(place) if changes.places.contains(&cells::Place::of(place)) => None,
        Expr::Get(Place::Field(table, column, row, _)) => {
            Some(as_at_first(row, names, changes)?.field(*table, *column))
        }
        _ if expr.has_side_effects() => None,
        Expr::Op(op, operands, at) => {
            let operands =
                operands.iter().map(|operand| as_at_first(operand, names, changes)).collect::<Option<_>>()?;
            // A name that is used twice doubles in size with each `let`.
            Some(Expr::Op(op.clone(), operands, *at)).filter(|expr| expr.size() <= 64)
        }
        _ => (!changes.touch(expr)).then(|| expr.clone()),
    }
}
