//! `a.b` and `a[b]`.

use super::builtins;
use super::checker::{Checked, Checker, Sight, Typed};
use super::state::present;
use crate::diagnostics::Problem;
use crate::ir::{Arithmetic, Column, EnumId, Expr, Member, NONE, Op, Place, Slot, Table, Type, Value};
use crate::syntax::ast::{Kind, Name, Node};

impl Checker<'_> {
    pub fn field(&mut self, object: &Node, name: &Name) -> Checked<Typed> {
        if object.as_name() == Some("game") && !self.is_declared_for("game", object.span) {
            let index = self.find_variable(None, &name.text).ok_or_else(|| self.unknown_state(None, name))?;
            self.keep_secret(name, &Place::Slot(Slot::global(index)), None)?;
            return Ok(Expr::slot(Slot::global(index)).typed(self.game.globals[index].of.clone()));
        }
        if object.as_name() == Some("params") && !self.is_known("params") {
            return self.fail(
                Problem::error(object.span, "a parameter is written by itself").help(format!("write `{}`", name.text)),
            );
        }
        let object = self.expr(object, None)?;
        self.field_of(object, name)
    }

    fn field_of(&mut self, Typed { expr, of }: Typed, name: &Name) -> Checked<Typed> {
        match (&of, name.text.as_str()) {
            (Type::Player, "seat") | (Type::Square, "number") => Ok(present(expr, of).typed(Type::Int)),
            (Type::Square, "name") => Ok(Expr::op(Op::SquareName, [expr]).typed(Type::Text)),
            (Type::Player, text) if self.find_variable(Some(Table::Pairs), text).is_some() => {
                let problem = Problem::error(name.span, format!("`{text}` is held about another player"));
                self.fail(problem.help(format!("say which, as in `player.{text}[other]`")))
            }
            (Type::Player, _) => self.column(Table::Players, expr, name),
            (Type::Square, _) => self.column(Table::Squares, expr, name),
            (Type::Enum(kind), _) => self.member_field(*kind, expr, name),
            (Type::Record(id), text) => {
                let fields = &self.game.types.records[*id].0;
                match fields.iter().position(|(known, _)| known == text) {
                    Some(index) => Ok(Expr::op(Op::RecordField(index), [expr]).typed(fields[index].1.clone())),
                    None => self.fail(Problem::unknown(name.span, "field", text, fields.iter().map(|(name, _)| name))),
                }
            }
            (_, text) => {
                let problem = Problem::error(name.span, format!("{} has no `{text}`", self.describe(&of)));
                let help = "take one item first, as in `first(list)`, or go through them with `for`; the length is `count(list)`";
                self.fail(if of.item().is_some() { problem.help(help) } else { problem })
            }
        }
    }

    fn column(&mut self, table: Table, row: Expr, name: &Name) -> Checked<Typed> {
        let column = Column::from(
            self.find_variable(Some(table), &name.text).ok_or_else(|| self.unknown_state(Some(table), name))?,
        );
        if (table, column) == (Table::Players, Column::SQUARE) {
            self.require_board(name.span)?;
        }
        let place = Place::Field(table, column, Box::new(Expr::FALSE), Default::default());
        self.keep_secret(name, &place, Some(&row).filter(|_| table == Table::Players))?;
        Ok(row.field(table, column).typed(self.game.columns(table)[column].of.clone()))
    }

    /// In a game with secrets, a choice reads only the chooser's own, and only the chooser's own pair state.
    fn keep_secret(&mut self, name: &Name, place: &Place, holder: Option<&Expr>) -> Checked<()> {
        let (Some(chooser), Some(variable)) = (&self.chooser, self.game.variable(place)) else { return Ok(()) };
        let (what, help) = match chooser.sight {
            _ if holder == Some(&chooser.player) => return Ok(()),
            Sight::Strategy if self.game.is_hidden => {
                ("hidden", "give the choice what its player can see of it, as a value")
            }
            _ if !variable.is_secret => return Ok(()),
            Sight::Pick => (
                "secret",
                "keep what each player knows in pair state and read that, or give the rule `sees_all = true`",
            ),
            _ => ("secret", "keep what each player knows in pair state, and read that"),
        };
        let message = format!("`{}` is {what}, and a player who is choosing may read only their own", name.text);
        self.fail(Problem::error(name.span, message).help(help))
    }

    fn member_field(&mut self, kind: EnumId, member: Expr, name: &Name) -> Checked<Typed> {
        let text: fn(&Member) -> &str = match name.text.as_str() {
            "name" => |member| &member.name,
            "code" => Member::code,
            "title" => Member::shown,
            "number" => {
                return Ok(Expr::op(
                    Op::Arithmetic(Arithmetic::Add),
                    [present(member, Type::Enum(kind)), Expr::Const(1)],
                )
                .typed(Type::Int));
            }
            "camp" if kind == EnumId::ROLE => return Ok(self.camp_of_role(member).typed(Type::Enum(EnumId::CAMP))),
            other => {
                let problem =
                    Problem::error(name.span, format!("{} has no `{other}`", self.describe(&Type::Enum(kind))));
                return self.fail(problem.suggest(other, builtins::MEMBER_FIELDS));
            }
        };
        let entries: Vec<Value> =
            self.game.members(kind).to_vec().iter().map(|member| self.intern(text(member))).collect();
        Ok(Expr::op(Op::Lookup { entries: entries.into(), missing: self.intern("none") }, [member]).typed(Type::Text))
    }

    pub fn camp_of_role(&mut self, role: Expr) -> Expr {
        Expr::op(Op::Lookup { entries: self.role_camps().into(), missing: NONE }, [role])
    }

    pub fn index(&mut self, object: &Node, index: &Node) -> Checked<Typed> {
        if let Kind::Field(holder, name) = &object.kind
            && let Some(column) = self.find_variable(Some(Table::Pairs), &name.text).map(Column::from)
        {
            let (holder, other) = (self.expect(holder, &Type::Player)?, self.expect(index, &Type::Player)?);
            let place = Place::Field(Table::Pairs, column, Box::new(Expr::FALSE), Default::default());
            self.keep_secret(name, &place, Some(&holder))?;
            let of = self.game.columns(Table::Pairs)[column].of.clone();
            return Ok(Expr::op(Op::PairRow, [holder, other]).field(Table::Pairs, column).typed(of));
        }
        match object.as_name() {
            Some(name @ ("board" | "squares")) if !self.is_declared_for(name, object.span) => {
                self.require_board(object.span)?;
                Ok(self.expect(index, &Type::Square)?.typed(Type::Square))
            }
            Some("players") if !self.is_local("players") => {
                self.note_use_of(&Type::Player);
                Ok(Expr::op(Op::PlayerAt, [self.expect(index, &Type::Int)?]).typed(Type::Player))
            }
            _ => {
                let (list, item) = self.list(object, None)?;
                let position = self.expect(index, &Type::Int)?;
                if matches!(index.kind, Kind::Number(..=0)) {
                    return self.fail(Problem::error(index.span, "the items of a list are counted from 1"));
                }
                Ok(Expr::op(Op::Item, [list, position]).typed(item))
            }
        }
    }
}
