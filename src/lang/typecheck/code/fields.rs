//! `a.b` and `a[b]`.

use crate::lang::diagnostics::Problem;
use crate::lang::ir::{Arithmetic, Column, EnumId, Expr, Member, NONE, Op, Place, Slot, Table, Type, Value};
use crate::lang::syntax::ast::{Kind, Name, Node, Operator};
use crate::lang::typecheck::builtins::{self, Class, Holder};
use crate::lang::typecheck::checker::{Checked, Checker, Typed};
use crate::lang::typecheck::declare::state::present;

impl Checker<'_> {
    pub fn field(&mut self, object: &Node, name: &Name) -> Checked<Typed> {
        if object.as_name() == Some("game") && !self.is_declared_for("game", object.span) {
            let index = self.find_variable(None, &name.text).ok_or_else(|| self.unknown_state(None, name))?;
            let value = self.read_state(name, Place::Slot(Slot::global(index)))?;
            return Ok(value.typed(self.game.globals[index].of.clone()));
        }
        if object.as_name() == Some("params") && !self.is_known("params") {
            return self.fail(
                Problem::error(object.span, "a parameter is written by itself").help(format!("write `{}`", name.text)),
            );
        }
        if self.is_the_move(object) {
            return self.field_of_move(object, name);
        }
        let object = self.object_of(object, name)?;
        self.field_of(object, name)
    }

    /// A quoted name before a dot is the member that has such a field, or else a square.
    pub fn object_of(&mut self, object: &Node, field: &Name) -> Checked<Typed> {
        let is_of_camps = field.text == "living" || self.file.state.camp.contains_key(field.text.as_str());
        let is_meant = |(id, kind): (usize, &crate::lang::ir::Enum)| {
            matches!(&object.kind, Kind::Quoted(name) if kind.find(name).is_some())
                && (kind.field(&field.text).is_some() || (id == EnumId::CAMP.index() && is_of_camps))
        };
        let is_quoted = matches!(object.kind, Kind::Quoted(_));
        let kind = if is_quoted { self.game.types.enums.iter().enumerate().position(is_meant) } else { None };
        let has_names = self.game.board.as_ref().is_some_and(|board| board.grid.is_some() || !board.names.is_empty());
        let is_member = |name: &str| self.game.types.enums.iter().any(|kind| kind.find(name).is_some());
        let is_square = has_names && matches!(&object.kind, Kind::Quoted(name) if !is_member(name));
        let of = kind.map(|kind| Type::Enum(kind.into())).or(is_square.then_some(Type::Square));
        self.expr(object, of.as_ref())
    }

    pub fn is_the_move(&self, object: &Node) -> bool {
        object.as_name() == Some("move")
            && !self.is_declared_for("move", object.span)
            && (self.scope.has_move || !self.is_known("move"))
    }

    fn field_of_move(&mut self, object: &Node, name: &Name) -> Checked<Typed> {
        if !self.scope.has_move {
            let problem = Problem::error(object.span, "`move` is known only on `enter` and `land`");
            return self.fail(problem.help("give what is needed of it to this event as a value, or keep it in state"));
        }
        if name.text == "piece" && self.has_pieces() {
            return Ok(Expr::slot(Slot::MOVE_PIECE).typed(Type::Piece));
        }
        self.game.reads_move = true;
        Ok(match name.text.as_str() {
            "from" => Expr::slot(Slot::MOVE_FROM).typed(Type::Square),
            "steps" => Expr::slot(Slot::MOVE_STEPS).typed(Type::Int),
            "direction" => Expr::slot(Slot::MOVE_DIRECTION).typed(Type::Int),
            other => {
                let known = self.usable(Class::Field(Holder::Move));
                return self.fail(Problem::unknown(name.span, "field of `move`", other, known));
            }
        })
    }

    pub fn field_of(&mut self, Typed { expr, of }: Typed, name: &Name) -> Checked<Typed> {
        let holders: &[Table] = if of == Type::Square { &[Table::Squares] } else { &[Table::Players, Table::Pairs] };
        let is_free = holders.iter().all(|table| self.find_variable(Some(*table), &name.text).is_none());
        match (&of, name.text.as_str()) {
            (Type::Square, side @ ("row" | "column")) if is_free && self.is_grid() => {
                Ok(Expr::op(if side == "row" { Op::RowOf } else { Op::ColumnOf }, [present(expr, of)]).typed(Type::Int))
            }
            (Type::Player | Type::Square, "pieces") if is_free && self.has_pieces() => {
                let column = if of == Type::Player { Column::OWNER } else { Column::SQUARE };
                Ok(self.pieces_with(column, present(expr, of), name.span))
            }
            (_, "progress")
                if let Some(table) = self.walker(&of)
                    && (is_free || of == Type::Piece) =>
            {
                self.require_a_way(name)?;
                let square = Name { text: "square".to_owned(), span: name.span };
                self.column(table, expr.clone(), &square)?;
                Ok(Expr::op(Op::Progress(table), [present(expr, of)]).typed(Type::Int))
            }
            (Type::Piece, _) => self.column(Table::Pieces, expr, name),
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
                    Some(index) => {
                        let field = fields[index].1.clone();
                        Ok(self.on_whole(Op::RecordField(index), &of, [expr]).typed(field))
                    }
                    None => self.fail(Problem::unknown(name.span, "field", text, fields.iter().map(|(name, _)| name))),
                }
            }
            (_, text) => {
                let problem = Problem::error(name.span, format!("{} has no `{text}`", self.describe(&of)));
                let help = format!(
                    "take one item first, as in `first(list)`, or go through them, as in `x in list: x.{text}`; the length is `count(list)`"
                );
                self.fail(match of {
                    Type::List(_) => problem.help(help),
                    Type::Text => problem.help(super::expressions::NAMES_AS_TEXT),
                    _ => problem,
                })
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
        let mut value = self.read_state(name, Place::Field(table, column, Box::new(row), Default::default()))?;
        if (table, column) == (Table::Players, Column::SQUARE) && self.has_outside() {
            value = Expr::op(Op::MaybeNowhere, [value]);
        }
        Ok(value.typed(self.game.columns(table)[column].of.clone()))
    }

    fn member_field(&mut self, kind: EnumId, member: Expr, name: &Name) -> Checked<Typed> {
        if let Some(field) = self.game.types.enums[kind].field(&name.text) {
            self.usage.read_fields.insert((kind, name.text.clone()));
            let table = Op::Lookup { entries: field.values.clone(), missing: field.of.blank() };
            return Ok(Expr::op(table, [present(member, Type::Enum(kind))]).typed(field.of.clone()));
        } else if kind == EnumId::CAMP
            && let Some(field) = self.camp_field(&member, name)?
        {
            return Ok(field);
        }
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
            other if self.declared.broken.contains(other) => return Err(crate::lang::typecheck::checker::Reported),
            other => {
                let mut known: Vec<String> =
                    self.game.types.enums[kind].fields.iter().map(|field| field.name.clone()).collect();
                if kind == EnumId::CAMP {
                    known.extend(
                        self.file.state.camp.keys().map(|name| name.value.clone()).chain(["living".to_owned()]),
                    );
                }
                known.extend(builtins::names(Class::Field(Holder::Member)).map(str::to_owned));
                let problem =
                    Problem::error(name.span, format!("{} has no `{other}`", self.describe(&Type::Enum(kind))));
                return self.fail(problem.suggest(other, known));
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
            let row = Box::new(Expr::op(Op::PairRow, [holder, other]));
            let value = self.read_state(name, Place::Field(Table::Pairs, column, row, Default::default()))?;
            return Ok(value.typed(self.game.columns(Table::Pairs)[column].of.clone()));
        }
        let is_slice = matches!(index.kind, Kind::Binary(Operator::Range, ..) | Kind::List(_));
        match object.as_name() {
            Some(name @ ("board" | "squares")) if !self.is_declared_for(name, object.span) => {
                self.require_board(object.span)?;
                let of = if is_slice { Type::Square.list() } else { Type::Square };
                Ok(self.expect(index, &of)?.typed(of))
            }
            Some("players") if !self.is_local("players") && !is_slice => {
                self.note_use_of(&Type::Player);
                Ok(Expr::op(Op::PlayerAt, [self.expect(index, &Type::Int)?]).typed(Type::Player))
            }
            _ => {
                let (list, item) = self.list(object, None)?;
                let position = self.expr(index, Some(&Type::Int))?;
                if position.of == Type::Int.list() {
                    return Ok(self.select(list, &item, position.expr).typed(item.list()));
                }
                let position = self.coerce(position, &Type::Int, index.span)?;
                if matches!(index.kind, Kind::Number(..=0)) {
                    return self.fail(Problem::error(index.span, "the items of a list are counted from 1"));
                }
                Ok(self.on_whole(Op::Item, &item.clone().list(), [list, position]).typed(item))
            }
        }
    }
}
