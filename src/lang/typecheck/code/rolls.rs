//! Dice as events. A roll is an expression, but only a statement can raise an event. So each roll of a die that has
//! rules is moved into statements of its own, in front of the one that used it, and no later stage needs to know.

use crate::lang::diagnostics::{Problem, Span};
use crate::lang::ir::{
    Column, Comparison, DieId, EventId, Expr, Fold, ListId, NONE, Op, Place, Query, Reads, Slot, Stmt, Table, Type,
    Written, visit_all,
};
use crate::lang::typecheck::checker::{Checked, Checker};
use crate::lang::typecheck::stages::Stage;

impl Checker<'_> {
    pub fn with_die_events(&mut self, statements: Vec<Stmt>, span: Span) -> Checked<Vec<Stmt>> {
        if self.declared.die_events.is_empty() {
            return Ok(statements);
        }
        let (mut hoister, mut walks, mut rolls) = (Hoister { checker: self, span, moved: None }, false, false);
        visit_all(&statements, &mut |statement| {
            walks |= matches!(statement, Stmt::Walk(mover, ..) if is_a_player(mover));
            rolls |= statement.expressions().into_iter().any(|expr| hoister.rolls(expr));
        });
        let mut done = Vec::new();
        if walks && rolls {
            hoister.moved = Some(hoister.keep(Expr::Const(NONE), &mut done));
        }
        done.extend(hoister.block(statements)?);
        Ok(done)
    }
}

/// For a rule on a die. To put its player on the square where they stand counts as moving them too.
pub fn note_placings(statements: &mut Vec<Stmt>) {
    for mut statement in std::mem::take(statements) {
        match &mut statement {
            Stmt::If(_, then, otherwise) => [then, otherwise].into_iter().for_each(note_placings),
            Stmt::For(_, _, body, _) | Stmt::Repeat(_, body, _) | Stmt::While(_, body, _) => note_placings(body),
            Stmt::Set(Place::Field(Table::Players, Column::SQUARE, who, _), _) if !who.has_side_effects() => {
                let is_its_player = (**who).clone().equals(Expr::slot(Slot::ACTOR));
                statements.push(Stmt::If(is_its_player, vec![set(Slot::IS_PLACED, Expr::TRUE)], Vec::new()));
            }
            _ => {}
        }
        statements.push(statement);
    }
}

fn is_a_player(mover: &Expr) -> bool {
    !matches!(mover, Expr::Op(Op::ByPiece, ..))
}

fn set(slot: Slot, value: Expr) -> Stmt {
    Stmt::Set(Place::Slot(slot), value)
}

fn differs(one: Expr, other: Expr) -> Expr {
    Expr::op(Op::Compare(Comparison::NotEqual), [one, other])
}

/// Its functions add to `out` what must be done first.
struct Hoister<'c, 'a> {
    checker: &'c mut Checker<'a>,
    span: Span,
    /// Holds the player whom a die's rules have moved, which takes the place of their walk.
    moved: Option<Slot>,
}

impl Hoister<'_, '_> {
    fn rolls(&self, expr: &Expr) -> bool {
        expr.contains(
            |part| matches!(part, Expr::Op(Op::Roll(die), ..) if self.checker.declared.die_events.contains_key(die)),
        )
    }

    fn keep(&mut self, value: Expr, out: &mut Vec<Stmt>) -> Slot {
        let slot = self.checker.lasting_slot(self.span);
        out.push(set(slot, value));
        slot
    }

    fn block(&mut self, statements: Vec<Stmt>) -> Checked<Vec<Stmt>> {
        let mut out = Vec::new();
        statements.into_iter().try_for_each(|statement| self.statement(statement, &mut out))?;
        Ok(out)
    }

    fn statement(&mut self, mut statement: Stmt, out: &mut Vec<Stmt>) -> Checked<()> {
        match &mut statement {
            Stmt::While(test, body, _) => {
                let mut pass = Vec::new();
                if self.rolls(test) {
                    self.expr(test, &mut pass)?;
                    pass.push(Stmt::If(std::mem::replace(test, Expr::TRUE), Vec::new(), vec![Stmt::Break]));
                }
                pass.extend(self.block(std::mem::take(body))?);
                *body = pass;
            }
            Stmt::If(test, then, otherwise) => {
                self.expr(test, out)?;
                (*then, *otherwise) = (self.block(std::mem::take(then))?, self.block(std::mem::take(otherwise))?);
            }
            Stmt::For(_, head, body, _) | Stmt::Repeat(head, body, _) => {
                self.expr(head, out)?;
                *body = self.block(std::mem::take(body))?;
            }
            Stmt::Set(place, value) | Stmt::Update(place, _, value, _) => match place {
                Place::Slot(_) => self.expr(value, out)?,
                Place::Field(_, _, row, _) => self.in_turn(vec![value, row], out)?,
            },
            Stmt::Discard(expr) | Stmt::Land(expr, _) | Stmt::Eliminate(expr, _) => self.expr(expr, out)?,
            Stmt::Raise(event, values, _) => {
                self.in_turn(values.iter_mut().collect(), out)?;
                if let ([player], true) = (&mut values[..], self.is_a_players_go_in_a_scenario(*event)) {
                    out.push(set(Slot::ACTOR, std::mem::replace(player, Expr::slot(Slot::ACTOR))));
                    out.extend([statement, set(Slot::ACTOR, Expr::Const(NONE))]);
                    return Ok(());
                }
            }
            Stmt::Walk(Expr::Op(Op::ByPiece, piece, _), steps, _) => self.in_turn(vec![&mut piece[0], steps], out)?,
            Stmt::Walk(player, steps, _) => {
                self.in_turn(vec![player, steps], out)?;
                if let Some(moved) = self.moved {
                    for operand in [&mut *player, steps].into_iter().filter(|operand| operand.has_side_effects()) {
                        self.spill(operand, out);
                    }
                    let was_moved =
                        differs(Expr::slot(moved), Expr::Const(NONE)).and(Expr::slot(moved).equals(player.clone()));
                    statement = Stmt::If(was_moved, vec![set(moved, Expr::Const(NONE))], vec![statement]);
                }
            }
            // A template cannot roll.
            Stmt::Stop | Stmt::Break | Stmt::Tell(..) => {}
        }
        out.push(statement);
        Ok(())
    }

    /// In play, the phase says whose go it is.
    fn is_a_players_go_in_a_scenario(&self, event: EventId) -> bool {
        let is_a_phase = self.checker.game.phases.iter().any(|phase| phase.event == event);
        self.checker.stage == Stage::Scenarios && (is_a_phase || event == EventId::MISSED_TURN)
    }

    fn spill(&mut self, expr: &mut Expr, out: &mut Vec<Stmt>) {
        if !matches!(expr, Expr::Const(_) | Expr::Op(Op::Nested(..), ..)) {
            *expr = Expr::slot(self.keep(std::mem::replace(expr, Expr::FALSE), out));
        }
    }

    /// For operands that are all worked out. Those that only read stay behind, and so see what the die's rules did.
    fn in_turn(&mut self, mut operands: Vec<&mut Expr>, out: &mut Vec<Stmt>) -> Checked<()> {
        // As in lowering, players are asked before anything is rolled.
        if operands.iter().any(|operand| operand.chooses()) {
            operands.sort_by_key(|operand| !(operand.chooses() || operand.changes_a_list()));
        }
        let Some(last) = operands.iter().rposition(|operand| self.rolls(operand)) else { return Ok(()) };
        for index in 0..last {
            self.expr(operands[index], out)?;
            let counts_rolls = operands[index].any_effects(|effects| effects.reads == Reads::RollsToCome);
            let is_overtaken = operands[index + 1..=last].iter().any(|later| later.changes_a_list());
            if operands[index].has_side_effects() || counts_rolls || is_overtaken {
                self.spill(operands[index], out);
            }
        }
        self.expr(operands[last], out)
    }

    fn expr(&mut self, expr: &mut Expr, out: &mut Vec<Stmt>) -> Checked<()> {
        if !self.rolls(expr) {
            return Ok(());
        }
        match expr {
            Expr::Op(Op::Roll(die), _, at) => *expr = Expr::slot(self.roll(*die, *at, out)),
            Expr::Op(op @ (Op::And | Op::Or | Op::If), parts, _) if parts[1..].iter().any(|part| self.rolls(part)) => {
                match op {
                    Op::And => parts.push(Expr::FALSE),
                    Op::Or => parts.insert(1, Expr::TRUE),
                    _ => {}
                }
                self.expr(&mut parts[0], out)?;
                let result = self.keep(Expr::FALSE, out);
                let (otherwise, then) = (self.arm(parts.remove(2), result)?, self.arm(parts.remove(1), result)?);
                out.push(Stmt::If(parts.remove(0), then, otherwise));
                *expr = Expr::slot(result);
            }
            Expr::Op(Op::Let(slot) | Op::LivingOf(slot), parts, _) if self.rolls(&parts[1]) => {
                // Its slot may be in use again before the statement is reached.
                self.expr(&mut parts[0], out)?;
                let own = self.keep(parts.remove(0), out);
                rename(&mut parts[0], *slot, own);
                *expr = parts.remove(0);
                self.expr(expr, out)?;
            }
            Expr::Op(op, operands, _) if op.changes_a_list() => {
                let mut operands = operands.iter_mut();
                let row = operands.next().into_iter().flat_map(Expr::parts_mut);
                self.in_turn(row.chain(operands).collect(), out)?;
            }
            Expr::Op(Op::And | Op::Or | Op::If | Op::Let(_) | Op::LivingOf(_), parts, _) => {
                self.expr(&mut parts[0], out)?
            }
            Expr::Query(query) => {
                self.expr(&mut query.source, out)?;
                if self.rolls(&query.filter) || self.rolls(&query.value) {
                    *expr = self.as_a_loop((**query).clone(), out)?;
                }
            }
            _ => self.in_turn(expr.parts_mut(), out)?,
        }
        Ok(())
    }

    fn arm(&mut self, mut value: Expr, result: Slot) -> Checked<Vec<Stmt>> {
        let mut arm = Vec::new();
        self.expr(&mut value, &mut arm)?;
        arm.push(set(result, value));
        Ok(arm)
    }

    fn roll(&mut self, die: DieId, at: Written, out: &mut Vec<Stmt>) -> Slot {
        let (roll, of) =
            (self.keep(Expr::Op(Op::Roll(die), Vec::new(), at), out), self.checker.game.dice[die].face.clone());
        let (player, face) = (Expr::slot(Slot::ACTOR), self.checker.followed(Expr::slot(roll), of.clone()).expr);
        let values = vec![player.clone(), self.checker.kept(face, &of)];
        let raise = Stmt::Raise(self.checker.declared.die_events[&die], values, at);
        let Some(moved) = self.moved else {
            out.extend([raise, set(Slot::IS_PLACED, Expr::FALSE)]);
            return roll;
        };
        let (is_nobody, square) =
            (player.clone().equals(Expr::Const(NONE)), player.clone().field(Table::Players, Column::SQUARE));
        let square = Expr::op(Op::If, [is_nobody, Expr::Const(NONE), square]);
        let before = self.keep(square.clone(), out);
        let has_moved = Expr::op(Op::Or, [Expr::slot(Slot::IS_PLACED), differs(square, Expr::slot(before))]);
        out.extend([
            raise,
            Stmt::If(has_moved, vec![set(moved, player)], Vec::new()),
            set(Slot::IS_PLACED, Expr::FALSE),
        ]);
        roll
    }

    fn new_list(&mut self, out: &mut Vec<Stmt>) -> Expr {
        let empty = self.checker.own_copy(Expr::list(ListId::EMPTY));
        Expr::slot(self.keep(empty, out))
    }

    fn add(&mut self, list: &Expr, item: Expr) -> Stmt {
        let (op, added) = match item {
            Expr::Op(Op::Spread, mut items, _) => (Op::Extend, items.remove(0)),
            Expr::Op(Op::Entry(of), entry, _) => {
                let only = self.checker.whole_of(entry, &of.clone().list());
                (Op::Extend, self.checker.packed(only, &of.list()))
            }
            item => {
                self.checker.game.appends += 1;
                (Op::Append((self.checker.game.appends - 1).into()), item)
            }
        };
        Stmt::Discard(Expr::op(op, [list.clone(), added]).written_at(self.span))
    }

    /// A loop notes what each item gives, and the result is worked out from those notes.
    fn as_a_loop(&mut self, query: Query, out: &mut Vec<Stmt>) -> Checked<Expr> {
        let Query { fold, slot: shared, source, mut filter, mut value, written } = query;
        let slot = self.checker.lasting_slot(self.span);
        [&mut filter, &mut value].into_iter().for_each(|part| rename(part, shared, slot));
        let (item, notes) = (Expr::slot(slot), self.new_list(out));
        let (mut pass, mut then, mut otherwise) = (Vec::new(), Vec::new(), Vec::new());
        self.expr(&mut filter, &mut pass)?;
        self.expr(&mut value, &mut then)?;
        let of_notes = |filter, value| Expr::query(fold, slot, notes.clone(), filter, value);
        let result = match fold {
            Fold::Collect(_) => notes.clone(),
            Fold::Count | Fold::Sum | Fold::Min | Fold::Max => of_notes(Expr::TRUE, item),
            Fold::Any | Fold::LongestRun => of_notes(item, Expr::TRUE),
            Fold::Leading(_) => {
                value = item;
                otherwise.push(Stmt::Break);
                notes.clone()
            }
            Fold::Most(_) | Fold::Least(_) | Fold::Sorted(_) => {
                let items = self.new_list(out);
                then.push(self.add(&items, item.clone()));
                let positions = self.checker.positions(notes.clone(), &Type::Int);
                let positions =
                    Expr::query(fold, slot, positions, Expr::TRUE, Expr::op(Op::Item, [notes.clone(), item]));
                self.checker.select(items, &Type::Int, positions)
            }
            Fold::Group(_) => {
                let problem = Problem::error(written.0, "a die that has rules cannot be rolled inside `group`");
                return self.checker.fail(problem.help("roll it first, with `let`"));
            }
        };
        then.push(self.add(&notes, value));
        match fold {
            Fold::Any => then.push(Stmt::Break),
            Fold::LongestRun => otherwise.push(self.add(&notes, Expr::FALSE)),
            _ => {}
        }
        pass.push(Stmt::If(filter, then, otherwise));
        out.push(Stmt::For(slot, self.checker.unchanging(source), pass, written));
        Ok(result.written_at(written.0))
    }
}

/// Has it read another slot, wherever it read the first as it was bound outside.
fn rename(expr: &mut Expr, old: Slot, new: Slot) {
    match expr {
        Expr::Get(Place::Slot(slot)) if *slot == old => *slot = new,
        Expr::Op(Op::Let(slot) | Op::LivingOf(slot), parts, _) if *slot == old => rename(&mut parts[0], old, new),
        Expr::Query(query) if query.slot == old => rename(&mut query.source, old, new),
        _ => expr.parts_mut().into_iter().for_each(|part| rename(part, old, new)),
    }
}
