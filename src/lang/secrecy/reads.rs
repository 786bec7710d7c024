//! What code reads and writes, also without naming it.

use std::collections::HashSet;

use crate::lang::ir::{Column, Expr, Game, ListId, Op, Place, Rule, Segment, Slot, Stmt, Table, visit_all};

pub type Slots = HashSet<Slot>;

pub const ALIVE: (Table, Column) = (Table::Players, Column::ALIVE);

/// The column that this part of an expression searches, without the parts inside it.
pub fn searched_column(game: &Game, expr: &Expr) -> Option<(Table, Column)> {
    let lists = match expr {
        Expr::Query(query) => std::slice::from_ref(&query.source),
        Expr::Op(Op::Neighbour(_), ..) => return Some(ALIVE),
        Expr::Op(Op::NextTile, ..) => return Some((Table::Squares, Column::TILE)),
        Expr::Op(Op::WithRole(_), ..) => return Some((Table::Players, Column::ROLE)),
        Expr::Op(Op::Contains | Op::Extend | Op::Replace, operands, _) => &operands[1..2],
        Expr::Op(Op::SameItems, operands, _) => operands,
        Expr::Op(Op::Copy(_) | Op::Sole(_) | Op::Shuffled(_) | Op::Reversed(_) | Op::Select(..), operands, _)
        | Expr::Op(Op::Length | Op::Item | Op::Last | Op::RandomItem | Op::Ranks(..) | Op::Subsets(..), operands, _)
        | Expr::Op(Op::Entry(_) | Op::Spread, operands, _) => &operands[..1],
        Expr::Op(Op::Pack(_, of), operands, _) => match &operands[0] {
            Expr::Op(Op::List(_), parts, _) => {
                let is_a_list = |index| game.types.part(of, index).is_some_and(|part| part.item().is_some());
                let has_them =
                    parts.iter().enumerate().any(|(index, part)| is_a_list(index) && may_be_the_living(part));
                return has_them.then_some(ALIVE);
            }
            _ => operands,
        },
        _ => &[],
    };
    lists.iter().any(may_be_the_living).then_some(ALIVE)
}

/// The list of the living is a constant, though its items change. Only a list can be asked, since a number looks alike.
pub fn may_be_the_living(list: &Expr) -> bool {
    match list {
        Expr::Op(Op::If | Op::Let(_), parts, _) => parts[1..].iter().any(may_be_the_living),
        Expr::Op(Op::Tried, inner, _) => may_be_the_living(&inner[0]),
        _ => *list == Expr::list(ListId::LIVING),
    }
}

/// The state or variables that the statement itself changes, also by taking from a list in passing.
pub fn written_by(statement: &Stmt) -> Vec<&Place> {
    let mut written = Vec::from_iter(statement.writes());
    statement.expressions().into_iter().for_each(|expr| written.extend(lists_changed_by(expr)));
    written
}

pub fn lists_changed_by(expr: &Expr) -> Vec<&Place> {
    let mut changed = Vec::new();
    expr.visit_while(&mut |part| {
        if let Expr::Op(op, operands, _) = part
            && op.changes_a_list()
            && let Expr::Get(place) = &operands[0]
        {
            changed.push(place);
        }
        !matches!(part, Expr::Op(Op::Tried, ..))
    });
    changed
}

pub fn slots_in(expr: &Expr, found: &mut Slots) {
    expr.visit(&mut |part| {
        if let Expr::Get(Place::Slot(slot)) = part {
            found.insert(*slot);
        }
    });
}

pub fn slots_read(statements: &[Stmt]) -> Slots {
    let mut read = Slots::new();
    visit_all(statements, &mut |statement| {
        statement.expressions().into_iter().for_each(|expr| slots_in(expr, &mut read));
        if let Stmt::Update(Place::Slot(slot), ..) = statement {
            read.insert(*slot);
        }
    });
    read
}

/// All that decides whether a rule fires, and for what.
pub fn conditions(rule: &Rule) -> impl Iterator<Item = &Expr> {
    rule.each.iter().chain(&rule.pick).map(|(_, list)| list).chain([&rule.when])
}

/// The value that an expression only copies, checks or gives a name of its own to.
pub fn unwrapped(expr: &Expr) -> &Expr {
    match expr {
        Expr::Op(Op::Present(_) | Op::MaybeNowhere | Op::SquareAt | Op::AsText(_), inner, _)
        | Expr::Op(Op::Copy(_) | Op::Pack(..) | Op::Follow(..) | Op::Opened(..), inner, _) => unwrapped(&inner[0]),
        Expr::Op(Op::Lookup { entries, .. }, inner, _)
            if HashSet::<_>::from_iter(entries.iter()).len() == entries.len() =>
        {
            unwrapped(&inner[0])
        }
        _ => expr,
    }
}

/// The values that a reader of the text can tell exactly.
pub fn values_shown(template: &[Segment]) -> impl Iterator<Item = &Expr> {
    template.iter().filter_map(|segment| match segment {
        Segment::Value(expr, _, style) if !style.is_ratio => Some(unwrapped(expr)),
        _ => None,
    })
}
