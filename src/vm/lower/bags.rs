//! Finds the lists whose order no rule can tell. For the solver these are kept sorted, so that ten dice in a list
//! make 3,003 states and not sixty million.

use std::collections::HashSet;

use crate::lang::ir::{
    AppendId, Arithmetic, Channel, Column, Draws, Effects, Expr, Fold, Game, ListId, Op, Place, Query, Reads, Slot,
    Stmt, Table, Writes, visit_all,
};

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Holder {
    Slot(Slot),
    Column(Table, Column),
    /// A rule's variable or a function's value, numbered in the order in which they are met.
    Local(usize),
}

impl Holder {
    fn of(place: &Place) -> Self {
        match place {
            Place::Slot(slot) => Self::Slot(*slot),
            Place::Field(table, column, ..) => Self::Column(*table, *column),
        }
    }
}

/// Where lists are kept sorted.
#[derive(Default)]
pub struct Bags {
    pub additions: HashSet<AppendId>,
    /// The results of expressions.
    pub results: HashSet<ListId>,
}

impl Bags {
    /// Takes every list to be a bag, until a use says otherwise.
    pub fn of(game: &Game) -> Self {
        let is_peek = |effects: Effects| effects.reads == Reads::RollsToCome && effects.draws != Draws::Nothing;
        let (mut has_peeks, mut ordered) = (false, HashSet::new());
        game.visit_expressions(&mut |expr| has_peeks |= expr.any_effects(is_peek));
        loop {
            let known = ordered.len();
            let mut uses =
                OrderUses { game, has_peeks, ordered, bags: Self::default(), locals: Vec::new(), locals_met: 0 };
            game.rules.iter().for_each(|rule| uses.statements(&rule.body));
            game.visit_deciding_expressions(&mut |expr| uses.expr(expr, false));
            if uses.ordered.len() == known {
                return uses.bags;
            }
            ordered = uses.ordered;
        }
    }
}

/// One pass over the game, which notes each use that needs a list in order.
struct OrderUses<'g> {
    game: &'g Game,
    has_peeks: bool,
    /// All that hold a list whose order matters.
    ordered: HashSet<Holder>,
    bags: Bags,
    /// Those in scope, innermost last.
    locals: Vec<(Slot, Holder)>,
    locals_met: usize,
}

impl OrderUses<'_> {
    fn new_local(&mut self) -> Holder {
        self.locals_met += 1;
        Holder::Local(self.locals_met)
    }

    fn statements(&mut self, statements: &[Stmt]) {
        let outer = self.locals.len();
        for (index, statement) in statements.iter().enumerate() {
            self.statement(statement);
            if let Some(list) = sorted_in_place(statement).filter(|list| !self.is_secret(list)) {
                self.fill_before_sorting(list, &statements[..index]);
            }
        }
        self.locals.truncate(outer);
    }

    fn statement(&mut self, statement: &Stmt) {
        match statement {
            // Text decides nothing.
            Stmt::Tell(Channel::Say | Channel::Warn | Channel::Print, ..) => {}
            Stmt::Set(place @ Place::Slot(slot), value) if self.game.variable(place).is_none() => {
                let holder = self.holder(place).unwrap_or_else(|| self.new_local());
                self.expr(value, !self.ordered.contains(&holder));
                self.locals.push((*slot, holder));
            }
            Stmt::Discard(Expr::Op(op @ (Op::Append(_) | Op::Remove | Op::Extend | Op::Replace), operands, _))
                if let [list @ Expr::Get(place), other] = operands.as_slice() =>
            {
                let is_bag = self.holder(place).is_some_and(|holder| !self.ordered.contains(&holder));
                if let Op::Append(id) = op
                    && is_bag
                    && !self.is_secret(place)
                {
                    self.bags.additions.insert(*id);
                }
                self.expr(list, true);
                self.expr(other, is_bag && matches!(op, Op::Extend | Op::Replace));
            }
            Stmt::For(_, list, body, _) => self.expr(list, self.only_adds_up(body)),
            _ => statement.expressions().into_iter().for_each(|expr| self.expr(expr, false)),
        }
        match statement {
            Stmt::If(_, then, otherwise) => [then, otherwise].into_iter().for_each(|body| self.statements(body)),
            Stmt::For(_, _, body, _) | Stmt::Repeat(_, body, _) | Stmt::While(_, body, _) => self.statements(body),
            _ => {}
        }
    }

    /// Even where its order matters later, a list may be filled in any order just before it is sorted.
    fn fill_before_sorting(&mut self, list: &Place, earlier: &[Stmt]) {
        let is_the_list = |part: &Expr| matches!(part, Expr::Get(place) if Holder::of(place) == Holder::of(list));
        for statement in earlier.iter().rev() {
            let (mut only_fills, mut fills, mut read) = (true, Vec::new(), Vec::new());
            visit_all(std::slice::from_ref(statement), &mut |inner| match inner {
                Stmt::Discard(Expr::Op(op @ (Op::Append(_) | Op::Replace), operands, _))
                    if let [Expr::Get(place), value] = operands.as_slice()
                        && place == list =>
                {
                    fills.push((op, value));
                    read.push(value);
                }
                Stmt::Repeat(..) | Stmt::For(..) | Stmt::If(..) => read.extend(inner.expressions()),
                Stmt::Tell(Channel::Say, ..) => {}
                _ => only_fills = false,
            });
            if !only_fills || read.into_iter().any(|expr| !self.leaves_no_trace(expr) || expr.contains(is_the_list)) {
                return;
            }
            for (op, value) in fills {
                match op {
                    Op::Append(id) => _ = self.bags.additions.insert(*id),
                    _ => self.bags.results.extend(value.own_list()),
                }
            }
        }
    }

    /// In a secret pile, the order also decides which cards a rule has to look at.
    fn is_secret(&self, place: &Place) -> bool {
        self.game.variable(place).is_some_and(|variable| variable.is_secret)
    }

    /// `None` for a value that comes from elsewhere, such as an event's.
    fn holder(&self, place: &Place) -> Option<Holder> {
        match self.game.variable(place) {
            Some(_) => Some(Holder::of(place)),
            None => self.locals.iter().rfind(|(slot, _)| *place == Place::Slot(*slot)).map(|(_, holder)| *holder),
        }
    }

    /// `is_bag` says that the order of the result doesn't matter.
    fn expr(&mut self, expr: &Expr, is_bag: bool) {
        if is_bag {
            self.bags.results.extend(expr.own_list());
        }
        match expr {
            Expr::Const(_) => {}
            Expr::Get(place) => {
                if !is_bag {
                    self.ordered.extend(self.holder(place));
                }
                if let Place::Field(_, _, row, _) = place {
                    self.expr(row, false);
                }
            }
            Expr::Op(Op::Let(slot), parts, _) => {
                let holder = self.new_local();
                self.expr(&parts[0], !self.ordered.contains(&holder));
                self.locals.push((*slot, holder));
                self.expr(&parts[1], is_bag);
                self.locals.pop();
            }
            Expr::Op(op, operands, _) => {
                for (index, operand) in operands.iter().enumerate() {
                    let may_be_bag = match (op, index, operands.len()) {
                        (Op::Length | Op::RandomItem | Op::Shuffled(_), 0, 1) | (Op::Contains, 1, 2) => true,
                        (Op::Copy(_), 0, 1) | (Op::If, 1 | 2, 3) => is_bag,
                        _ => false,
                    };
                    self.expr(operand, may_be_bag);
                }
            }
            Expr::Query(query) => {
                self.expr(&query.source, self.ignores_order(query, is_bag));
                self.expr(&query.filter, false);
                self.expr(&query.value, false);
            }
        }
    }

    fn ignores_order(&self, query: &Query, is_bag: bool) -> bool {
        let is_alike_in_any_order = match query.fold {
            Fold::Count | Fold::Sum | Fold::Min | Fold::Max => true,
            // It stops at the first that passes, which may come before or after one that has a fault.
            Fold::Any => !may_fail(&query.filter, &query.source),
            Fold::Sorted(_) => is_bag || tells_items_apart(&query.value, query.slot),
            Fold::Collect(_) | Fold::Most(_) | Fold::Least(_) => is_bag,
            Fold::LongestRun | Fold::Leading(_) | Fold::Group(_) => false,
        };
        is_alike_in_any_order && self.leaves_no_trace(&query.filter) && self.leaves_no_trace(&query.value)
    }

    /// Whether working it out changes nothing that comes later. A plain die has no memory.
    fn leaves_no_trace(&self, expr: &Expr) -> bool {
        !expr.any_effects(|effects| match effects.draws {
            _ if effects.writes != Writes::Nothing => true,
            Draws::Die(die) => self.has_peeks || self.game.dice[die].deck || self.game.dice[die].script.is_some(),
            Draws::Answer => true,
            Draws::Nothing | Draws::Chance => false,
        })
    }

    /// Whether the body of a loop only adds to numbers that it doesn't read.
    fn only_adds_up(&self, body: &[Stmt]) -> bool {
        let (mut is_plain, mut sums, mut read) = (true, Vec::new(), Vec::new());
        visit_all(body, &mut |statement| {
            match statement {
                Stmt::Tell(Channel::Say | Channel::Warn | Channel::Print, ..) => return,
                Stmt::Update(place, Arithmetic::Add | Arithmetic::Subtract, ..) => sums.push(Holder::of(place)),
                Stmt::If(..) => {}
                _ => is_plain = false,
            }
            read.extend(statement.expressions());
        });
        let is_a_sum = |part: &Expr| matches!(part, Expr::Get(place) if sums.contains(&Holder::of(place)));
        is_plain && read.into_iter().all(|expr| self.leaves_no_trace(expr) && !expr.contains(is_a_sum))
    }
}

/// The list of `dice = sorted(dice)`.
fn sorted_in_place(statement: &Stmt) -> Option<&Place> {
    let Stmt::Discard(Expr::Op(Op::Replace, operands, _)) = statement else { return None };
    let [list @ Expr::Get(place), Expr::Query(query)] = operands.as_slice() else { return None };
    let is_fixed = |row: &Expr| matches!(row, Expr::Const(_) | Expr::Get(Place::Slot(_)));
    let is_one_list = !matches!(place, Place::Field(_, _, row, _) if !is_fixed(row));
    let is_sorted = matches!(query.fold, Fold::Sorted(_)) && tells_items_apart(&query.value, query.slot);
    (is_one_list && is_sorted && query.source == *list && query.filter == Expr::TRUE).then_some(place)
}

/// Whether only equal items have equal keys.
fn tells_items_apart(key: &Expr, item: Slot) -> bool {
    match key {
        Expr::Op(Op::Present(_) | Op::Arithmetic(Arithmetic::Subtract), operands, _) => {
            matches!(operands.as_slice(), [inner] | [Expr::Const(_), inner] if tells_items_apart(inner, item))
        }
        _ => *key == Expr::slot(item),
    }
}

/// `sound` has been worked out without a fault.
fn may_fail(expr: &Expr, sound: &Expr) -> bool {
    expr.contains(|part| match part {
        Expr::Const(_) | Expr::Get(Place::Slot(_)) => false,
        Expr::Get(_) => part != sound,
        Expr::Op(Op::Not | Op::And | Op::Or | Op::If | Op::Let(_) | Op::Compare(_) | Op::Length | Op::Contains, ..) => {
            false
        }
        Expr::Op(Op::Arithmetic(Arithmetic::Divide | Arithmetic::Remainder), operands, _) => {
            !matches!(operands[1], Expr::Const(1..))
        }
        Expr::Op(..) => true,
        Expr::Query(query) => !matches!(query.fold, Fold::Count | Fold::Any),
    })
}
