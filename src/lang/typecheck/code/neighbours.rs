//! Which squares touch, on a board of any shape, and the groups that they form.

use crate::lang::diagnostics::{Problem, Span};
use crate::lang::ir::{BoardShape, Comparison, EnumId, Expr, Fold, ListId, NONE, Op, Type, Value};
use crate::lang::syntax::ast::Node;
use crate::lang::typecheck::checker::{Allowed, Checked, Checker, Reported, Typed};
use crate::lang::typecheck::declare::state::present;

fn differs(a: Expr, b: Expr) -> Expr {
    Expr::op(Op::Compare(Comparison::NotEqual), [a, b])
}

impl Checker<'_> {
    pub fn neighbours(&mut self, square: &Node, ways: Option<&Node>) -> Checked<Typed> {
        self.require_board(square.span)?;
        let start = present(self.expect(square, &Type::Square)?, Type::Square);
        Ok(self.neighbours_of(start, ways, square.span)?.typed(Type::Square.list()))
    }

    fn neighbours_of(&mut self, square: Expr, ways: Option<&Node>, span: Span) -> Checked<Expr> {
        match (self.game.board.as_ref().ok_or(Reported)?.shape, ways) {
            (BoardShape::Graph, _) => Ok(Expr::op(Op::Neighbours, [square, self.kind_of_path(ways)?])),
            (BoardShape::Grid | BoardShape::Hex, _) => self.neighbours_on_a_grid(square, ways, span),
            (BoardShape::Track | BoardShape::Ring, None) => Ok(self.neighbours_on_a_course(square, span)),
            (BoardShape::Track | BoardShape::Ring, Some(ways)) => {
                let problem = Problem::error(ways.span, "a track or a ring has no directions and no kinds of path");
                self.fail(problem.help("leave this out"))
            }
        }
    }

    /// Without one, the number that stands for all kinds together.
    pub fn kind_of_path(&mut self, kind: Option<&Node>) -> Checked<Expr> {
        let path = Type::Enum(EnumId::PATH);
        Ok(match kind {
            Some(kind) => present(self.expect(kind, &path)?, path),
            None => Expr::Const(self.game.members(EnumId::PATH).len() as Value),
        })
    }

    fn neighbours_on_a_grid(&mut self, square: Expr, ways: Option<&Node>, span: Span) -> Checked<Expr> {
        let kind = self.declared.direction.ok_or(Reported)?;
        let [from, way, beside] = [(); 3].map(|()| self.slot(span));
        let ways = match ways {
            Some(ways) => self.one_or_many(ways, &Type::Enum(kind))?,
            None => self.constant_list(0..self.game.members(kind).len() as Value),
        };
        let step = Expr::op(Op::Beside, [Expr::slot(from), present(Expr::slot(way), Type::Enum(kind))]);
        let steps = Expr::query(Fold::Collect(self.result_list()), way, ways, Expr::TRUE, step);
        let found = self.collect(beside, steps, differs(Expr::slot(beside), Expr::Const(NONE)));
        Ok(Expr::op(Op::Let(from), [square, found]))
    }

    /// A step off the end of a track stays where it is, and on a ring of two both steps lead to one square.
    fn neighbours_on_a_course(&mut self, square: Expr, span: Span) -> Expr {
        let [from, beside] = [(); 2].map(|()| self.slot(span));
        let [back, on] = [-1, 1].map(|steps| Expr::op(Op::Ahead, [Expr::slot(from), Expr::Const(steps)]));
        let on = Expr::op(Op::If, [differs(back.clone(), on.clone()), on, Expr::slot(from)]);
        let both = self.list_of(vec![back, on]);
        Expr::op(Op::Let(from), [square, self.collect(beside, both, differs(Expr::slot(beside), Expr::slot(from)))])
    }

    pub fn group(&mut self, square: &Node, among: &Node, ways: Option<&Node>) -> Checked<Typed> {
        let span = square.span;
        self.require_board(span)?;
        let [start, members, reached] = [(); 3].map(|()| self.slot(span));
        let first = present(self.expect(square, &Type::Square)?, Type::Square);
        self.scope.allowed = Allowed::Reading;
        let (list, item) = self.list(among, Some(&Type::Square))?;
        let list = self.coerce(list.typed(item.list()), &Type::Square.list(), among.span)?;
        let onward = self.neighbours_of(Expr::slot(reached), ways, span)?;

        let (fold, seeds) = (Fold::Group(self.result_list()), self.list_of(vec![Expr::slot(start)]));
        let group = |test: Expr| Expr::query(fold, reached, seeds, test, onward);
        let found = match list {
            // The condition is tested only on the squares that are reached.
            Expr::Query(query)
                if matches!(query.fold, Fold::Collect(_))
                    && query.source == Expr::list(ListId::SQUARES)
                    && query.value == Expr::slot(query.slot) =>
            {
                group(Expr::op(Op::Let(query.slot), [Expr::slot(reached), query.filter]))
            }
            list => Expr::op(
                Op::Let(members),
                [list, group(Expr::op(Op::Contains, [Expr::slot(reached), Expr::slot(members)]))],
            ),
        };
        Ok(Expr::op(Op::Let(start), [first, found]).typed(Type::Square.list()))
    }
}
