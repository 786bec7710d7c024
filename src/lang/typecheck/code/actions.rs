//! Calls that stand as statements: events, and the built-in actions.

use crate::lang::diagnostics::{Problem, Span};
use crate::lang::ir::{Arithmetic, Column, EventId, Expr, ListId, Op, Place, Slot, Stmt, Table, Type, Written};
use crate::lang::rulefile::NameKind;
use crate::lang::syntax::ast::{Kind, Name, Node};
use crate::lang::typecheck::builtins::Class;
use crate::lang::typecheck::checker::{Checked, Checker, Reported};
use crate::lang::typecheck::declare::state::present;
use crate::lang::typecheck::stages::Stage;

impl Checker<'_> {
    pub fn action(&mut self, name: &Name, arguments: &[Node], whole: Span) -> Checked<Vec<Stmt>> {
        let span = name.span.to(arguments.last().map_or(name.span, |last| last.span));
        let action = name.text.as_str();
        let (callee, built_in) = (self.callee(name, true), self.built_in(Class::Action, action));
        let is_meant = |event: &EventId| match callee {
            Some(kind) => kind == NameKind::Event,
            None if event.index() >= EventId::RESERVED => built_in.is_none(),
            // A scenario may raise a built-in event, to try its rules by themselves.
            None => self.stage == Stage::Scenarios && action != "land",
        };
        if let Some(event) = self.find_event(action).filter(is_meant) {
            return self
                .event_arguments(event, name, arguments, span)
                .map(|values| vec![Stmt::Raise(event, values, Written(whole))]);
        }
        let (None, Some(built_in)) = (callee, built_in) else {
            return self.for_its_effect(name, arguments, span).map(|step| vec![step]);
        };
        self.require_form(name, built_in.forms, arguments.len(), span)?;
        let Some(first) = arguments.first() else {
            self.game.changes_order = true;
            return Ok(vec![Stmt::Set(
                Place::Slot(Slot::IS_REVERSED),
                Expr::op(Op::Not, [Expr::slot(Slot::IS_REVERSED)]),
            )]);
        };
        Ok(vec![match action {
            "walk" => {
                self.require_a_way(name)?;
                let (player, steps) = (self.mover(first), self.expect(&arguments[1], &Type::Int));
                Stmt::Walk(player?, steps?, Written(whole))
            }
            "land" => {
                self.require_board(name.span)?;
                Stmt::Land(self.mover(first)?, Written(whole))
            }
            "deal" | "put" => return self.scoped(|checker| checker.move_cards(action, arguments, whole)),
            "insert" => return self.scoped(|checker| checker.insert(arguments, whole)),
            "eliminate" => Stmt::Eliminate(self.expect(first, &Type::Player)?, Written(whole)),
            "revive" => {
                let player = present(self.expect(first, &Type::Player)?, Type::Player).written_at(whole);
                Stmt::Set(Place::Field(Table::Players, Column::ALIVE, Box::new(player), Written(whole)), Expr::TRUE)
            }
            "give_turn" => {
                self.game.changes_order = true;
                let player = present(self.expect(first, &Type::Player)?, Type::Player).written_at(whole);
                Stmt::Set(Place::Slot(Slot::NEXT_SEAT), player)
            }
            _ => return self.scoped(|checker| checker.change_list(action, first, arguments.get(1), whole)),
        }])
    }

    fn event_arguments(&mut self, event: EventId, name: &Name, arguments: &[Node], span: Span) -> Checked<Vec<Expr>> {
        let takes: Vec<(String, Type)> =
            self.game.events[event].values.iter().map(|(name, of, _)| (name.clone(), of.clone())).collect();
        self.require_count(name, &takes, arguments.len(), span)?;
        self.each(arguments.iter().zip(&takes), |checker, (node, (_, of))| {
            checker.argument(node, of).map(|value| checker.kept(value, of))
        })
    }

    /// Elsewhere a plain number may be a seat, but here it is more likely a value in the wrong place.
    pub fn argument(&mut self, node: &Node, of: &Type) -> Checked<Expr> {
        let value = self.expr(node, if matches!(node.kind, Kind::Number(_)) { None } else { Some(of) })?;
        self.coerce(value, of, node.span)
    }

    fn change_list(&mut self, action: &str, list: &Node, second: Option<&Node>, span: Span) -> Checked<Vec<Stmt>> {
        let (mut edit, item) = self.edit_list(list)?;
        let (list, of) = (Expr::Get(edit.place.clone()), edit.of.clone());
        let change = match (action, second) {
            ("add", Some(added)) => {
                match self.one_or_many(added, &item).inspect_err(|_| self.hint_at_list_type(&item))? {
                    Expr::Op(Op::List(_), mut only, _) if only.len() == 1 => {
                        let append = Op::Append(self.game.appends.into());
                        self.game.appends += 1;
                        Expr::op(append, [list, self.operand_of(&mut edit, only.remove(0), &item, span)])
                    }
                    many => {
                        let many = self.packed(many, &of);
                        Expr::op(Op::Extend, [list, self.operand_of(&mut edit, many, &of, span)])
                    }
                }
            }
            ("remove", Some(removed)) => {
                let removed = self.expect(removed, &item)?;
                let removed = self.operand_of(&mut edit, removed, &item, span);
                self.on_whole(Op::Remove, &of, [list, removed])
            }
            ("clear", _) => Expr::op(Op::Replace, [list, Expr::list(ListId::EMPTY)]),
            _ if item.is_compound() => {
                self.require_one_place(&edit, span)?;
                Expr::op(Op::Replace, [list.clone(), self.rearranged(Op::Shuffled, list, &item, span)])
            }
            _ => Expr::op(Op::Shuffle, [list]),
        };
        Ok(edit.into_steps(change, span))
    }

    /// The list is replaced by what stands before the position, the item, and the rest.
    fn insert(&mut self, arguments: &[Node], span: Span) -> Checked<Vec<Stmt>> {
        let [position, new] = [(); 2].map(|()| self.slot(span));
        let (edit, item) = self.edit_list(&arguments[0])?;
        self.require_one_place(&edit, span)?;
        let (given, value) = (self.expect(&arguments[1], &Type::Int), self.expect(&arguments[2], &item));
        let mut steps =
            vec![Stmt::Set(Place::Slot(position), given?), Stmt::Set(Place::Slot(new), self.kept(value?, &item))];

        let (list, of) = (Expr::Get(edit.place.clone()), edit.of.clone());
        let before = Expr::op(Op::Arithmetic(Arithmetic::Subtract), [Expr::slot(position), Expr::Const(1)]);
        let count = self.count_of(list.clone(), &item);
        let [head, tail] = [[Expr::Const(1), before], [Expr::slot(position), count]].map(|ends| {
            let positions = Expr::op(Op::Range(self.result_list()), ends);
            self.select(list.clone(), &item, positions)
        });
        let only = self.whole_of(vec![Expr::slot(new)], &of);
        let longer = self.joined(vec![head, only, tail], span);
        let change = Expr::op(Op::Replace, [list, self.packed(longer, &of)]);
        steps.extend(edit.into_steps(change, span));
        Ok(steps)
    }

    /// `hand = []` is a list of numbers, which its author may not know.
    fn hint_at_list_type(&mut self, item: &Type) {
        if let Some(problem) =
            self.problems.last_mut().filter(|problem| *item == Type::Int && problem.message.starts_with("expected a"))
        {
            problem.help = Some(
                "a list of anything but numbers is declared with its type, as in `{ type = \"list of player\" }`"
                    .to_owned(),
            );
        }
    }

    /// A function as a step, as when a roll is thrown away.
    fn for_its_effect(&mut self, name: &Name, arguments: &[Node], span: Span) -> Checked<Stmt> {
        let text = name.text.as_str();
        if self.callee(name, false).is_some() || self.built_in(Class::Function, text).is_some() {
            let value = self.call(name, arguments, span, None)?.expr;
            if value.has_side_effects() {
                return Ok(Stmt::Discard(value.written_at(span)));
            }
            return self
                .fail(Problem::error(name.span, format!("`{text}` works out a value, but nothing is done with it")));
        } else if self.declared.broken.contains(text) {
            return Err(Reported);
        }
        let events = self.candidates(&self.game.events[EventId::RESERVED..]).map(|event| event.name.as_str());
        let problem = Problem::unknown(name.span, "action or event", text, events.chain(self.usable(Class::Action)));
        let problem = self.or_what_it_needs(problem, text);
        self.fail(match text {
            "say" | "warn" | "print" | "fail" => problem.help(format!("write it without brackets: `{text} 'text'`")),
            _ if self.find_event(text).is_some() => {
                Problem::error(name.span, format!("only the engine raises `{text}`"))
            }
            _ => problem.or_help("an event of your own is declared under `[events]`"),
        })
    }
}
