//! Trying steps with loops, or that change lists. They become one expression, which notes each change in a journal of its
//! own. A later read looks there first.

use std::collections::HashSet;

use super::reads::{Rows, is_same_state, place_read, require_row, row_parts, taken, with_variables};
use crate::lang::diagnostics::Span;
use crate::lang::ir::{Arithmetic, Expr, Fold, ListId, Op, Place, Slot, Stmt, Type, Value, visit_all};
use crate::lang::secrecy::{lists_changed_by, written_by};
use crate::lang::typecheck::checker::{Checked, Checker};
use crate::limits;

/// The rows of one piece of state that have been changed, and what they have become.
#[derive(Clone)]
struct Journal {
    state: Place,
    of: Type,
    keys: Slot,
    values: Slot,
}

pub struct Trial {
    span: Span,
    rows: Rows,
    /// Of the state that may have been changed by now.
    journals: Vec<Journal>,
    /// The variables that are assigned again. Each is kept as a list of one item.
    cells: HashSet<Slot>,
    /// Room for the key that is looked up, its position, and a value that is on its way or thrown away.
    key: Slot,
    position: Slot,
    passing: Slot,
    levels: usize,
    /// Does the steps.
    steps: Expr,
}

impl Trial {
    fn journal_of(&self, place: &Place) -> Option<Journal> {
        self.journals.iter().find(|journal| is_same_state(&journal.state, place)).cloned()
    }

    fn then(&self, step: Expr, rest: Expr) -> Expr {
        Expr::op(Op::Let(self.passing), [step, rest])
    }

    fn is_unnoted(&self) -> Expr {
        Expr::slot(self.position).equals(Expr::Const(0))
    }
}

/// One number for the row of a place whose parts are named.
fn key_of(mut place: Place) -> Expr {
    let work = |operation, a, b| Expr::op(Op::Arithmetic(operation), [a, b]);
    let pair = |holder, other| {
        work(Arithmetic::Add, work(Arithmetic::Multiply, holder, Expr::Const(limits::PLAYERS + 2)), other)
    };
    row_parts(&mut place).iter().cloned().reduce(pair).unwrap_or(Expr::Const(0))
}

/// What a step of a sequence comes to.
enum Link {
    Let(Slot, Expr),
    /// It is true if the step leaves its loop.
    MayBreak(Expr),
}

impl Checker<'_> {
    pub(super) fn try_with_journals(&mut self, steps: &[Stmt], rows: Rows, span: Span) -> Checked<Trial> {
        let (mut variables, mut cells) = (HashSet::new(), HashSet::new());
        visit_all(steps, &mut |step| {
            if let Stmt::Set(place @ Place::Slot(slot), _) | Stmt::Update(place @ Place::Slot(slot), ..) = step
                && self.game.variable(place).is_none()
                && !variables.insert(*slot)
            {
                cells.insert(*slot);
            }
        });
        let [key, position, passing] = [(); 3].map(|()| self.slot(span));
        let mut trial =
            Trial { span, rows, journals: Vec::new(), cells, key, position, passing, levels: 0, steps: Expr::FALSE };
        trial.steps = self.sequence(&mut trial, steps, &mut HashSet::new())?;
        Ok(trial)
    }

    pub(super) fn after_journals(&mut self, mut trial: Trial, value: Expr) -> Checked<Expr> {
        let value = self.as_noted(&mut trial, value)?;
        let mut lists = Vec::new();
        for journal in &trial.journals {
            lists.extend([journal.keys, journal.values].map(|slot| (slot, Expr::op(Op::List(self.result_list()), []))));
        }
        let steps = taken(&mut trial.steps);
        Ok(Expr::op(Op::Tried, [with_variables(lists, trial.then(steps, value))]))
    }

    /// Opens a journal for the state, if it has none.
    fn journal(&mut self, trial: &mut Trial, place: &Place) -> Option<Journal> {
        let of = self.game.variable(place)?.of.clone();
        if trial.journal_of(place).is_none() {
            let [keys, values] = [(); 2].map(|()| self.slot(trial.span));
            trial.journals.push(Journal { state: place.clone(), of, keys, values });
            trial.levels += 2;
        }
        trial.journal_of(place)
    }

    /// Does the steps, and is true if they leave their loop. `declared` has the variables that have had their `let`.
    fn sequence(&mut self, trial: &mut Trial, steps: &[Stmt], declared: &mut HashSet<Slot>) -> Checked<Expr> {
        let mut links = Vec::new();
        for step in steps {
            self.require_few_levels(trial.levels, trial.span)?;
            trial.levels += 1;
            links.push(self.link(trial, step, declared)?);
        }
        Ok(links.into_iter().rfold(Expr::FALSE, |rest, link| match link {
            Link::Let(slot, value) => Expr::op(Op::Let(slot), [value, rest]),
            Link::MayBreak(step) => Expr::op(Op::Or, [step, rest]),
        }))
    }

    fn link(&mut self, trial: &mut Trial, step: &Stmt, declared: &mut HashSet<Slot>) -> Checked<Link> {
        let done = match step {
            Stmt::Set(place @ Place::Slot(slot), value)
                if self.game.variable(place).is_none() && !declared.contains(slot) =>
            {
                declared.insert(*slot);
                let value = self.as_noted(trial, value.clone())?;
                let is_cell = trial.cells.contains(slot);
                return Ok(Link::Let(
                    *slot,
                    if is_cell { Expr::op(Op::List(self.result_list()), [value]) } else { value },
                ));
            }
            Stmt::Set(place, value) => self.noted_assignment(trial, place.clone(), None, value)?,
            Stmt::Update(place, operation, value, at) => {
                self.noted_assignment(trial, place.clone(), Some(*operation), value)?.written_at(at.0)
            }
            Stmt::Discard(expr) => self.as_noted(trial, expr.clone())?,
            Stmt::If(test, then, otherwise) => {
                let test = self.as_noted(trial, test.clone())?;
                let (then, otherwise) =
                    (self.sequence(trial, then, declared)?, self.sequence(trial, otherwise, declared)?);
                return Ok(Link::MayBreak(Expr::op(Op::If, [test, then, otherwise])));
            }
            Stmt::Break => return Ok(Link::MayBreak(Expr::TRUE)),
            _ => self.noted_loop(trial, step, declared)?,
        };
        Ok(Link::Let(trial.passing, done))
    }

    /// A loop is a search for the pass that leaves it.
    fn noted_loop(&mut self, trial: &mut Trial, step: &Stmt, declared: &mut HashSet<Slot>) -> Checked<Expr> {
        let numbers = |checker: &mut Self, last| Expr::op(Op::Range(checker.result_list()), [Expr::Const(1), last]);
        let (slot, list, body, at) = match step {
            Stmt::For(slot, list, body, at) => (*slot, self.as_noted(trial, list.clone())?, body, at),
            Stmt::Repeat(times, body, at) => {
                let times = self.as_noted(trial, times.clone())?;
                (self.slot(at.0), numbers(self, times), body, at)
            }
            Stmt::While(_, body, at) => {
                (self.slot(at.0), numbers(self, Expr::Const(limits::LIST_LENGTH as Value)), body, at)
            }
            _ => unreachable!("no other step can be tried"),
        };
        // An early step may read what a later one changed in the pass before.
        let mut changed = Vec::new();
        visit_all(std::slice::from_ref(step), &mut |inner| changed.extend(written_by(inner)));
        for place in changed {
            self.journal(trial, place);
        }
        let Stmt::While(test, ..) = step else {
            return Ok(
                Expr::query(Fold::Any, slot, list, self.sequence(trial, body, declared)?, Expr::TRUE).written_at(at.0)
            );
        };
        let is_over = Expr::op(Op::Not, [self.as_noted(trial, test.clone())?]);
        let leaves = Expr::op(Op::Or, [is_over, self.sequence(trial, body, declared)?]);
        let has_ended = Expr::query(Fold::Any, slot, list, leaves, Expr::TRUE);
        Ok(Expr::op(Op::Must("this `while` is tried, and does not end"), [has_ended]).written_at(at.0))
    }

    fn noted_assignment(
        &mut self,
        trial: &mut Trial,
        mut place: Place,
        operation: Option<Arithmetic>,
        value: &Expr,
    ) -> Checked<Expr> {
        let given = self.slot(trial.span);
        let mut variables = vec![(given, self.as_noted(trial, value.clone())?)];
        variables.extend(self.name_row(trial, &mut place)?);
        let mut value = Expr::slot(given);
        if let Some(operation) = operation {
            value = Expr::op(Op::Arithmetic(operation), [self.as_noted(trial, Expr::Get(place.clone()))?, value]);
        }
        let change = match self.journal(trial, &place) {
            Some(journal) => self.note_change(trial, &journal, place, value)?,
            None => Expr::op(Op::SetItem, [Expr::Get(place), Expr::Const(1), value]),
        };
        Ok(with_variables(variables, change))
    }

    /// Leaves only variables in a place that is about to change, and gives what those must be set to.
    fn name_row(&mut self, trial: &mut Trial, place: &mut Place) -> Checked<Vec<(Slot, Expr)>> {
        require_row(place);
        let mut variables = Vec::new();
        for part in row_parts(place) {
            let slot = self.slot(trial.span);
            variables.push((slot, self.as_noted(trial, std::mem::replace(part, Expr::slot(slot)))?));
        }
        Ok(variables)
    }

    /// In `inside`, the trial's `position` is that of the row in the journal, or 0.
    fn looking_up(&mut self, trial: &Trial, journal: &Journal, place: Place, inside: Expr) -> Checked<Expr> {
        let (keys, position) = (Expr::slot(journal.keys), Expr::slot(trial.position));
        let is_it = Expr::op(Op::Item, [keys.clone(), position.clone()]).equals(Expr::slot(trial.key));
        let found = Expr::query(Fold::Sum, trial.position, self.positions(keys, &Type::Int), is_it, position);
        let variables = vec![(trial.key, key_of(place)), (trial.position, found)];
        self.count_terms(variables.iter().map(|(_, value)| value.size() as usize).sum(), trial.span)?;
        Ok(with_variables(variables, inside))
    }

    fn note_change(&mut self, trial: &Trial, journal: &Journal, place: Place, value: Expr) -> Checked<Expr> {
        let (values, all, new) = (Expr::slot(journal.values), journal.of.clone().list(), Expr::slot(trial.passing));
        let added = [(journal.keys, trial.key, Type::Int.list()), (journal.values, trial.passing, all.clone())];
        let [add_key, add_value] = added.map(|(list, item, of)| {
            Expr::op(Op::Extend, [Expr::slot(list), self.whole_of(vec![Expr::slot(item)], &of)])
        });
        let replaced = self.on_whole(Op::SetItem, &all, [values, Expr::slot(trial.position), new]);
        let change = Expr::op(Op::If, [trial.is_unnoted(), trial.then(add_value, add_key), replaced]);
        Ok(trial.then(value, self.looking_up(trial, journal, place, change)?))
    }

    /// The expression, as it comes out after the changes that are noted.
    fn as_noted(&mut self, trial: &mut Trial, mut expr: Expr) -> Checked<Expr> {
        trial.rows.spell_out_squares(&mut expr);
        // A list that it takes from may be read again in a later pass of a query.
        for place in lists_changed_by(&expr) {
            self.journal(trial, place);
        }
        self.require_that_it_notices(&expr, trial.journals.iter().map(|journal| &journal.state), trial.span)?;
        self.consult_journals(trial, &mut expr)?;
        Ok(expr)
    }

    fn consult_journals(&mut self, trial: &mut Trial, expr: &mut Expr) -> Checked<()> {
        if let Expr::Op(op, operands, at) = expr
            && op.changes_a_list()
            && let Expr::Get(place) = &operands[0]
            && let Some(journal) = trial.journal_of(place)
        {
            let (op, place, span) = (op.clone(), place.clone(), at.0);
            *expr = self.noted_list_change(trial, &journal, place, op, operands.split_off(1))?.written_at(span);
            return Ok(());
        }
        let Some(place) = place_read(expr) else {
            return expr.parts_mut().into_iter().try_for_each(|part| self.consult_journals(trial, part));
        };
        row_parts(place).iter_mut().try_for_each(|part| self.consult_journals(trial, part))?;
        if matches!(place, Place::Slot(slot) if trial.cells.contains(slot)) {
            *expr = Expr::op(Op::Item, [taken(expr), Expr::Const(1)]);
        } else if let Some(journal) = trial.journal_of(place) {
            let (named, place) = (trial.rows.name(place), place.clone());
            let noted = [Expr::slot(journal.values), Expr::slot(trial.position)];
            let noted = self.on_whole(Op::Item, &journal.of.clone().list(), noted);
            let value = Expr::op(Op::If, [trial.is_unnoted(), taken(expr), noted]);
            *expr = with_variables(named, self.looking_up(trial, &journal, place, value)?);
        }
        Ok(())
    }

    /// A copy of the list is changed, and noted.
    fn noted_list_change(
        &mut self,
        trial: &mut Trial,
        journal: &Journal,
        mut place: Place,
        op: Op,
        others: Vec<Expr>,
    ) -> Checked<Expr> {
        let mut variables = self.name_row(trial, &mut place)?;
        let [copy, result] = [(); 2].map(|()| self.slot(trial.span));
        let mut operands = vec![Expr::slot(copy)];
        // They come before the copy, because they may take from the same list.
        for mut operand in others {
            if !matches!(operand, Expr::Const(_) | Expr::Op(Op::Nested(..), ..)) {
                self.consult_journals(trial, &mut operand)?;
                let slot = self.slot(trial.span);
                variables.push((slot, std::mem::replace(&mut operand, Expr::slot(slot))));
            }
            operands.push(operand);
        }
        let before = match op {
            Op::Replace => Expr::list(ListId::EMPTY),
            _ => self.as_noted(trial, Expr::Get(place.clone()))?,
        };
        // Lists and records that can be changed are packed already.
        variables.extend([(copy, Expr::op(Op::Copy(self.result_list()), [before])), (result, Expr::op(op, operands))]);
        let noted = self.note_change(trial, journal, place, Expr::slot(copy))?;
        Ok(with_variables(variables, trial.then(noted, Expr::slot(result))))
    }
}
