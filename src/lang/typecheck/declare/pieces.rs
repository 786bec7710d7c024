//! `[pieces]`, and what can be asked of a piece or of a player on a route.

use super::kinds::member;
use super::state::{present, variable};
use crate::lang::diagnostics::{Problem, Span};
use crate::lang::ir::{Column, Expr, Fold, ListId, Op, PieceKind, Slot, Table, Type, Value};
use crate::lang::rulefile::At;
use crate::lang::syntax::ast::Node;
use crate::lang::typecheck::checker::{Checked, Checker, Typed};

impl Checker<'_> {
    pub fn has_pieces(&self) -> bool {
        !self.file.pieces.is_empty()
    }

    pub fn has_routes(&self) -> bool {
        self.file.board.as_ref().is_some_and(|board| board.routes.is_some())
    }

    pub fn declare_pieces(&mut self) {
        let Some(first) = self.file.pieces.keys().next() else {
            if let Some(state) = self.file.state.piece.keys().next() {
                let problem = Problem::error(state.span, "this is state of a piece, but the game has no pieces");
                self.report(problem.help("declare them as in `pieces.pawn.each = 4`"));
            }
            return;
        };
        if self.file.board.is_none() {
            self.report(
                Problem::error(first.span, "the game has pieces, but no board").help("add a `[board]` with `squares`"),
            );
        }
        let kinds = self.file.pieces.iter().map(|(name, piece)| member(name, None, &piece.title)).collect();
        let kind = self.declare_own_enum(&At { value: "kind".to_owned(), span: first.span }, kinds);
        let columns = [("owner", Type::Player), ("square", Type::Square), ("kind", Type::Enum(kind))];
        self.game.columns[Table::Pieces as usize] =
            columns.map(|(name, of)| variable(name, Span::default(), of)).into();
        self.game.piece_kind = Some(kind);
        self.game.pieces = vec![PieceKind { site: Default::default(), each: None, start: Default::default() }];
    }

    pub fn check_pieces(&mut self) {
        self.game.pieces.clear();
        for (name, piece) in self.file.pieces.iter() {
            let site = self.site(format!("pieces.{name}"), name.span);
            if piece.each.is_none() && piece.start.is_none() {
                let problem = Problem::error(name.span, format!("`pieces.{name}` needs `each` or `start`"));
                self.report(problem.help("say how many each player has, as in `each = 4`"));
            }
            let mut for_player = |check: &dyn Fn(&mut Self) -> Checked<Expr>| {
                self.formula(site, |checker| {
                    checker.bind("player", Expr::slot(checker.game.row_slots[0]).typed(Type::Player));
                    check(checker).and_then(|value| checker.before_any_state(value, name.span))
                })
            };
            let each = piece.each.as_ref().map(|each| for_player(&|checker| checker.setting(each, &Type::Int)));
            let start = for_player(&|checker| match &piece.start {
                Some(start) => checker.parse_setting(start).and_then(|node| checker.one_or_many(&node, &Type::Square)),
                None => Ok(Expr::list(ListId::EMPTY)),
            });
            self.game.pieces.push(PieceKind { site, each, start });
        }
    }

    /// Pieces are laid before anything else is set up. Only the tiles of a layout are there already.
    fn before_any_state(&mut self, value: Expr, span: Span) -> Checked<Expr> {
        let is_too_early = |part: &Expr| match part {
            Expr::Get(crate::lang::ir::Place::Field(Table::Squares, Column::TILE, ..)) => false,
            Expr::Get(place) => self.game.variable(place).is_some() || *part == Expr::slot(Slot::PIECE_COUNT),
            _ => false,
        };
        if !value.contains(is_too_early) {
            return Ok(value);
        }
        let problem = Problem::error(span, "pieces are laid before any state has its value, so they cannot go by it");
        self.fail(
            problem.help("use parameters, the input, tiles and `player.seat`; or move the pieces in a rule on `setup`"),
        )
    }

    pub fn all_pieces(&mut self) -> Expr {
        Expr::op(Op::Range(self.result_list()), [Expr::Const(1), Expr::slot(Slot::PIECE_COUNT)])
    }

    /// Those that have this owner, or this square.
    pub fn pieces_with(&mut self, column: Column, value: Expr, span: Span) -> Typed {
        let found = self.with_value(value, span, |checker, value| {
            let (piece, all) = (checker.slot(span), checker.all_pieces());
            checker.collect(piece, all, Expr::slot(piece).field(Table::Pieces, column).equals(value))
        });
        found.typed(Type::Piece.list())
    }

    /// The first of the pieces that are just like this one. Options are made of these, so that like pieces count once.
    pub fn first_alike(&mut self, piece: Expr, span: Span) -> Expr {
        self.with_value(piece, span, |checker, piece| {
            let other = checker.slot(span);
            let is_same = |column: usize| {
                let [own, others] =
                    [piece.clone(), Expr::slot(other)].map(|row| row.field(Table::Pieces, column.into()));
                others.equals(own)
            };
            let is_alike = (0..checker.game.columns(Table::Pieces).len()).map(is_same).fold(Expr::TRUE, Expr::and);
            let earlier = Expr::op(Op::Range(checker.result_list()), [Expr::Const(1), piece.clone()]);
            let first = Expr::query(Fold::Min, other, earlier, is_alike, Expr::slot(other));
            Expr::op(Op::If, [piece.clone().equals(Expr::Const(crate::lang::ir::NONE)), piece, first])
        })
    }

    /// One option, with its piece replaced by the first that is like it. An option with several pieces stays as it is.
    pub fn as_option(&mut self, option: Expr, of: &Type, span: Span) -> Expr {
        match of {
            _ if !self.has_one_piece(of) => option,
            Type::Record(id) => self.with_value(option, span, |checker, record| {
                let fields = checker.game.types.records[*id].0.clone();
                let field = |(index, (_, part)): (usize, &(String, Type))| {
                    let value = checker.on_whole(Op::RecordField(index), of, [record.clone()]);
                    if *part == Type::Piece { checker.first_alike(value, span) } else { value }
                };
                let fields = fields.iter().enumerate().map(field).collect();
                checker.whole_of(fields, of)
            }),
            _ => self.first_alike(option, span),
        }
    }

    /// `list` is ready for a loop if its items are records.
    pub fn as_options(&mut self, list: Expr, of: &Type, span: Span) -> Expr {
        if !self.has_one_piece(of) {
            return list;
        }
        self.scoped(|checker| {
            let slot = checker.slot(span);
            let (source, option) = (checker.opened(list, of), checker.as_option(Expr::slot(slot), of, span));
            checker.collect_values(slot, source, Expr::TRUE, option.typed(of.clone())).expr
        })
    }

    fn has_one_piece(&self, of: &Type) -> bool {
        let types = &self.game.types;
        let is_so = match of {
            Type::Record(id) => {
                let holding =
                    types.records[*id].0.iter().map(|(_, part)| part).filter(|part| types.holds_a_piece(part));
                holding.eq([&Type::Piece])
            }
            _ => *of == Type::Piece,
        };
        is_so && self.game.pieces_are_interchangeable()
    }

    /// What walks or lands: a player, or a piece for its owner.
    pub fn mover(&mut self, node: &Node) -> Checked<Expr> {
        match self.expr(node, Some(&Type::Player))? {
            Typed { expr, of: Type::Piece } => Ok(Expr::op(Op::ByPiece, [present(expr, Type::Piece)])),
            other => self.coerce(other, &Type::Player, node.span),
        }
    }

    /// The table of a type whose values have a way to go along.
    pub fn walker(&self, of: &Type) -> Option<Table> {
        match of {
            Type::Piece => Some(Table::Pieces),
            Type::Player if self.has_routes() => Some(Table::Players),
            _ => None,
        }
    }

    pub fn further(&mut self, table: Table, walker: Typed, steps: &Node) -> Checked<Typed> {
        let operands = [present(walker.expr, walker.of), self.expect(steps, &Type::Int)?];
        Ok(Expr::op(Op::Further(table), operands).typed(Type::Square))
    }

    pub fn all_kinds(&mut self) -> Option<Typed> {
        let of = Type::Enum(self.game.piece_kind?).list();
        Some(self.constant_list(0..self.file.pieces.len() as Value).typed(of))
    }
}
