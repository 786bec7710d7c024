//! Finds the lists whose order no rule can tell. For the solver these are kept sorted, so that ten dice in a list
//! make 3,003 states and not sixty million.

use std::collections::HashSet;

use crate::ir::{
    Arithmetic, Channel, Column, Expr, Fold, Game, ListId, Op, Piece, Place, Query, Slot, Stmt, Table, Template,
    visit_all,
};

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Holder {
    Slot(Slot),
    Column(Table, Column),
    /// A rule's variable or a function's value, by the expression that it starts with.
    Local(*const Expr),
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
    /// The `add`s, by their place in the game's memory.
    pub additions: HashSet<*const Op>,
    /// The results of expressions.
    pub results: HashSet<ListId>,
}

impl Bags {
    /// Takes every list to be a bag, until a use says otherwise.
    pub fn of(game: &Game) -> Self {
        let is_peek = |part: &Expr| matches!(part, Expr::Op(Op::Peek(_), ..));
        let (mut has_peeks, mut ordered) = (false, HashSet::new());
        game.visit_expressions(&mut |expr| has_peeks |= expr.contains(is_peek));
        loop {
            let (known, bags, locals, settled) = (ordered.len(), Self::default(), Vec::new(), HashSet::new());
            let mut search = Search { game, has_peeks, ordered, bags, locals, settled };
            search.whole_game();
            if search.ordered.len() == known {
                return search.bags;
            }
            ordered = search.ordered;
        }
    }
}

struct Search<'g> {
    game: &'g Game,
    has_peeks: bool,
    /// All that hold a list whose order matters.
    ordered: HashSet<Holder>,
    bags: Bags,
    /// Those in scope, innermost last.
    locals: Vec<(Slot, Holder)>,
    /// The expressions whose use is known. Any other is taken to need its lists in order.
    settled: HashSet<*const Expr>,
}

impl Search<'_> {
    fn whole_game(&mut self) {
        let game = self.game;
        game.rules.iter().for_each(|rule| self.statements(&rule.body));
        let of_choices = game
            .choices
            .iter()
            .flat_map(|choice| choice.ask.iter().chain(choice.called().into_iter().flat_map(|called| &called.label)));
        let of_offers = game.rules.iter().flat_map(|rule| &rule.offer).map(|offer| &offer.label);
        let of_endings = game.endings.iter().flat_map(|ending| &ending.say);
        let of_output = game.templates.iter().map(|(_, template)| template);
        of_choices.chain(of_offers).chain(of_endings).chain(of_output).for_each(|text| self.only_shown(text));
        game.visit_expressions(&mut |expr| {
            if !self.settled.contains(&std::ptr::from_ref(expr)) {
                self.expr(expr, false);
            }
        });
    }

    /// Text decides nothing.
    fn only_shown(&mut self, template: &Template) {
        self.settled.extend(template.iter().filter_map(Piece::expression).map(std::ptr::from_ref));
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
            Stmt::Tell(Channel::Say | Channel::Warn | Channel::Print, template, _) => self.only_shown(template),
            Stmt::Set(place @ Place::Slot(slot), value) if self.game.variable(place).is_none() => {
                let holder = self.holder(place).unwrap_or(Holder::Local(value));
                self.expr(value, !self.ordered.contains(&holder));
                self.locals.push((*slot, holder));
            }
            Stmt::Discard(Expr::Op(op @ (Op::Append | Op::Remove | Op::Extend | Op::Replace), operands, _))
                if let [list @ Expr::Get(place), other] = operands.as_slice() =>
            {
                let is_bag = self.holder(place).is_some_and(|holder| !self.ordered.contains(&holder));
                if is_bag && *op == Op::Append && !self.is_secret(place) {
                    self.bags.additions.insert(op);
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
                Stmt::Discard(Expr::Op(op @ (Op::Append | Op::Replace), operands, _))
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
                    Op::Append => _ = self.bags.additions.insert(op),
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
        self.settled.insert(expr);
        self.bags.results.extend(expr.own_list().filter(|_| is_bag));
        match expr {
            Expr::Const(_) => {}
            Expr::Get(place) => {
                self.ordered.extend(self.holder(place).filter(|_| !is_bag));
                if let Place::Field(_, _, row, _) = place {
                    self.expr(row, false);
                }
            }
            Expr::Op(Op::Let(slot), parts, _) => {
                let holder = Holder::Local(&parts[0]);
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
            Fold::LongestRun | Fold::Leading(_) => false,
        };
        is_alike_in_any_order && self.leaves_no_trace(&query.filter) && self.leaves_no_trace(&query.value)
    }

    /// Whether working it out changes nothing that comes later. A plain die has no memory.
    fn leaves_no_trace(&self, expr: &Expr) -> bool {
        !expr.contains(|part| match part {
            Expr::Op(Op::Roll(die), ..) => {
                self.has_peeks || self.game.dice[*die].deck || self.game.dice[*die].script.is_some()
            }
            Expr::Op(op, ..) => op.changes_a_list() || matches!(op, Op::Peek(_) | Op::Choose(_) | Op::Recall(_)),
            _ => false,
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
