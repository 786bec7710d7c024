//! The statements of a `do`.

use crate::lang::typecheck::checker::{Checked, Checker, Local, Typed};

use crate::lang::diagnostics::{Problem, shorten};
use crate::lang::ir::{Arithmetic, Column, Expr, Op, Place, Stmt, Table, Type, Written};
use crate::lang::syntax::ast::{Kind, Name, Node, Statement, Step, TypeName};

/// A test that is known already leaves just one branch.
fn branch(test: Expr, then: Vec<Stmt>, otherwise: Vec<Stmt>) -> Vec<Stmt> {
    match test {
        Expr::TRUE => then,
        Expr::FALSE => otherwise,
        _ => vec![Stmt::If(test, then, otherwise)],
    }
}

impl Checker<'_> {
    pub fn statements(&mut self, statements: &[Step]) -> Checked<Vec<Stmt>> {
        self.scoped(|checker| checker.each(statements, Self::probed_step))
            .map(|checked| checked.into_iter().flatten().collect())
    }

    fn loop_body(&mut self, body: &[Step]) -> Checked<Vec<Stmt>> {
        self.scope.loops += 1;
        let body = self.statements(body);
        self.scope.loops -= 1;
        body
    }

    pub fn statement(&mut self, statement: &Statement) -> Checked<Vec<Stmt>> {
        Ok(vec![match statement {
            Statement::Let(name, of, value) => self.declare_local(name, of.as_ref(), value)?,
            Statement::Assign(target, operation, value) => return self.assign(target, *operation, value),
            Statement::If(test, then, otherwise) => {
                let parts = (self.expect(test, &Type::Bool), self.statements(then), self.statements(otherwise));
                return Ok(branch(parts.0?, parts.1?, parts.2?));
            }
            Statement::Match(subject, cases, otherwise) => {
                return self.scoped(|checker| checker.cases(subject, cases, otherwise));
            }
            Statement::For(items, body) => self.scoped(|checker| {
                let (slot, _, list) = checker.bind_items(items)?;
                Ok(Stmt::For(slot, checker.unchanging(list), checker.loop_body(body)?, Written(items.span)))
            })?,
            Statement::While(test, body) => {
                let (holds, body) = (self.expect(test, &Type::Bool), self.loop_body(body));
                Stmt::While(holds?, body?, Written(test.span))
            }
            Statement::Repeat(times, body) => {
                let (count, body) = (self.expect(times, &Type::Int), self.loop_body(body));
                Stmt::Repeat(count?, body?, Written(times.span))
            }
            Statement::Stop => Stmt::Stop,
            Statement::Break(span) if self.scope.loops == 0 => {
                return self.fail(
                    Problem::error(*span, "`break` leaves a loop, but this is in none").help("`stop` ends the event"),
                );
            }
            Statement::Break(_) => Stmt::Break,
            Statement::Tell(channel, pieces, span) => Stmt::Tell(*channel, self.pieces(pieces)?, Written(*span)),
            Statement::Call(name, arguments, span) => return self.action(name, arguments, *span),
        }])
    }

    fn declare_local(&mut self, name: &Name, of: Option<&TypeName>, node: &Node) -> Checked<Stmt> {
        if self.scope.locals.iter().any(|local| local.name == name.text && local.assignable) {
            let help = format!("to change it, leave out `let`: `{} = ...`", name.text);
            return self.fail(
                Problem::error(name.span, format!("there is already a variable called `{}`", name.text)).help(help),
            );
        }
        let answer = if of.is_none() { self.answer_in_a_box(node).transpose() } else { None };
        let is_boxed = answer.is_some();
        let value = match of {
            Some(of) => self.resolve_type(of).and_then(|of| Ok(self.expect(node, &of)?.typed(of))),
            None => answer.unwrap_or_else(|| self.expr(node, None)),
        };
        let slot = self.slot(name.span);
        let variable = value.clone().map(|value| Expr::slot(slot).typed(value.of));
        self.scope.locals.push(Local { assignable: true, is_boxed, ..Local::fixed(name.text.clone(), variable) });
        let Typed { expr, of } = value?;
        self.note_source(node, of.clone());
        Ok(Stmt::Set(Place::Slot(slot), self.kept(expr, &of)))
    }

    fn cases(&mut self, subject: &Node, cases: &[(Vec<Node>, Vec<Step>)], otherwise: &[Step]) -> Checked<Vec<Stmt>> {
        let Typed { expr, of } = self.expr(subject, None)?;
        if matches!(of, Type::List(_) | Type::Record(_)) {
            return self.fail(Problem::error(subject.span, format!("`match` cannot compare {}", self.describe(&of))));
        }
        let slot = self.slot(subject.span);
        let cases = self.each(cases, |checker, (values, body)| {
            let tests = checker.each(values, |checker, value| Ok(Expr::slot(slot).equals(checker.expect(value, &of)?)));
            let body = checker.statements(body)?;
            Ok((tests?.into_iter().fold(Expr::FALSE, |any, test| Expr::op(Op::Or, [any, test])), body))
        });
        let otherwise = self.statements(otherwise)?;
        let chain = cases?.into_iter().rfold(otherwise, |rest, (test, body)| branch(test, body, rest));
        Ok([vec![Stmt::Set(Place::Slot(slot), expr)], chain].concat())
    }

    fn assign(&mut self, target: &Node, operation: Option<Arithmetic>, value: &Node) -> Checked<Vec<Stmt>> {
        let whole = target.span.to(value.span);
        if let Some(steps) = self.scoped(|checker| checker.assign_part(target, operation, value))? {
            return Ok(steps);
        }
        let (place, of) = self.place(target)?;
        if let Some(operation) = operation {
            let help = match of {
                Type::Int => {
                    return Ok(vec![Stmt::Update(place, operation, self.expect(value, &Type::Int)?, Written(whole))]);
                }
                Type::Square => {
                    "`walk(player, steps)` moves along the board; `player.square = ahead(player.square, steps)` just puts the player there"
                }
                Type::List(_) => "use `add(list, item)` or `remove(list, item)`",
                _ => "use a plain `=`",
            };
            return self.fail(
                Problem::error(target.span, format!("this is {}, and not a number", self.describe(&of))).help(help),
            );
        }
        let span = value.span;
        let value = self.expr(value, Some(&of))?;
        self.pass_want_on(target, &of, &value.of);
        let value = self.coerce(value, &of, span)?;
        Ok(match place {
            Place::Field(Table::Players, Column::SQUARE, ..)
                if value == Expr::Const(crate::lang::ir::NONE) && !self.has_outside() =>
            {
                return self.fail(
                    Problem::error(span, "a player always stands on a square")
                        .help("in a game with `start = \"nowhere\"` under `[board]`, a player may be off the board"),
                );
            }
            _ if of.is_compound() => {
                let value = self.packed(value, &of);
                vec![Stmt::Discard(Expr::op(Op::Replace, [Expr::Get(place), value]).written_at(whole))]
            }
            Place::Field(Table::Players, Column::SQUARE, ..) => {
                vec![Stmt::Set(place, self.as_players_square(value).written_at(span))]
            }
            Place::Field(Table::Pieces, Column::OWNER | Column::KIND, ..) => {
                vec![Stmt::Set(place, crate::lang::typecheck::declare::state::present(value, of).written_at(span))]
            }
            Place::Field(Table::Players, Column::ROLE, row, written) => {
                // A role brings its camp along.
                let slot = self.lasting_slot(target.span);
                let column = |column| Place::Field(Table::Players, column, Box::new(Expr::slot(slot)), written);
                let camp = self.camp_of_role(Expr::Get(column(Column::ROLE)));
                vec![
                    Stmt::Set(Place::Slot(slot), *row),
                    Stmt::Set(column(Column::ROLE), value),
                    Stmt::Set(column(Column::CAMP), camp),
                ]
            }
            _ => vec![Stmt::Set(place, value)],
        })
    }

    /// Something that a rule may change.
    pub fn place(&mut self, node: &Node) -> Checked<(Place, Type)> {
        let Typed { expr, of } = self.expr(node, None)?;
        let expr = match expr {
            Expr::Op(Op::MaybeNowhere, mut square, _) => square.remove(0),
            other => other,
        };
        let local = node.as_name().and_then(|name| self.scope.locals.iter().rfind(|local| local.name == name));
        let help = match (&node.kind, expr) {
            (_, Expr::Get(Place::Field(Table::Players, Column::ALIVE, ..))) => {
                "`eliminate(player)` puts a player out, and `revive(player)` brings one back"
            }
            (Kind::Field(..), Expr::Get(Place::Slot(slot))) if slot.0 < crate::lang::ir::Slot::RESERVED => {
                "`move` tells of a walk that has begun; to go on from here, use `walk(player, steps)`"
            }
            (Kind::Field(..) | Kind::Index(..), Expr::Get(place)) if !is_number_of(node) => return Ok((place, of)),
            (Kind::Name(_), Expr::Get(place)) if local.is_some_and(|local| local.assignable) => return Ok((place, of)),
            _ if local.is_some_and(|local| local.is_boxed) => {
                "an answer that may be `none` stays as it is; copy it first, as in `let more = answer + 1`"
            }
            (Kind::Name(name), _)
                if local.is_none() && self.declared.globals.contains_key(name) && name != "players" =>
            {
                "parameters and fields of the input stay as they are; what changes is declared under `[state.game]`"
            }
            (Kind::Field(..), _) if is_number_of(node) => "to move a player, write `player.square = 10`",
            _ => "only state, and variables made with `let`, can be changed",
        };
        let text = shorten(&self.set.sources.text(node.span));
        self.fail(Problem::error(node.span, format!("`{text}` cannot be changed")).help(help))
    }
}

/// `player.square.number` and `board[player.square]` come out as `player.square`, but are no places.
fn is_number_of(node: &Node) -> bool {
    match &node.kind {
        Kind::Field(object, name) => {
            name.text == "number" && matches!(&object.kind, Kind::Field(_, inner) if inner.text == "square")
        }
        Kind::Index(object, _) => matches!(object.as_name(), Some("board" | "squares")),
        _ => false,
    }
}
