//! Which squares touch, on a board of any shape, and what follows from that: groups, distances and ways.

use crate::lang::diagnostics::{Problem, Span};
use crate::lang::ir::{Arithmetic, Comparison, EnumId, Expr, Fold, ListId, NONE, Op, Tiling, Topology, Type, Value};
use crate::lang::syntax::ast::{Name, Node};
use crate::lang::typecheck::checker::{Allowed, Checked, Checker, Reported, Typed};
use crate::lang::typecheck::declare::state::present;

fn differs(a: Expr, b: Expr) -> Expr {
    Expr::op(Op::Compare(Comparison::NotEqual), [a, b])
}

fn minus(a: Expr, b: Expr) -> Expr {
    Expr::op(Op::Arithmetic(Arithmetic::Subtract), [a, b])
}

/// The fewest steps from neighbour to neighbour. The squares are variables.
fn distance_on_a_grid(tiling: Tiling, from: &Expr, to: &Expr) -> Expr {
    let apart = |side: Op| minus(Expr::op(side.clone(), [to.clone()]), Expr::op(side, [from.clone()]));
    let larger = |a, b| Expr::op(Op::Arithmetic(Arithmetic::Max), [a, Expr::op(Op::Abs, [b])]);
    let straight = larger(Expr::op(Op::Abs, [apart(Op::ColumnOf)]), apart(Op::RowOf));
    match tiling {
        Tiling::Squares => straight,
        // Only one of the two diagonals is a direction.
        Tiling::Rhombus | Tiling::Hexagon => larger(straight, minus(apart(Op::ColumnOf), apart(Op::RowOf))),
    }
}

impl Checker<'_> {
    pub fn neighbours(&mut self, square: &Node, ways: Option<&Node>) -> Checked<Typed> {
        self.require_board(square.span)?;
        let start = present(self.expect(square, &Type::Square)?, Type::Square);
        Ok(self.neighbours_of(start, ways, square.span)?.typed(Type::Square.list()))
    }

    fn neighbours_of(&mut self, square: Expr, ways: Option<&Node>, span: Span) -> Checked<Expr> {
        match (self.topology().ok_or(Reported)?, ways) {
            (Topology::Graph, _) => Ok(Expr::op(Op::Neighbours, [square, self.kind_of_path(ways)?])),
            (Topology::Grid(_), _) => self.neighbours_on_a_grid(square, ways, span),
            (Topology::Course { .. }, None) => Ok(self.neighbours_on_a_course(square, span)),
            (Topology::Course { .. }, Some(ways)) => {
                let problem = Problem::error(ways.span, "a track or a ring has no directions and no kinds of path");
                self.fail(problem.help("leave this out"))
            }
        }
    }

    /// Without one, the number that stands for all kinds together.
    fn kind_of_path(&mut self, kind: Option<&Node>) -> Checked<Expr> {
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

    /// `ahead` and `next_tile`.
    pub fn along_the_board(&mut self, name: &Name, arguments: &[Node], second: &Node) -> Checked<Typed> {
        let from = &arguments[0];
        if name.text == "ahead" && (self.has_pieces() || self.has_routes()) {
            let walker = self.expr(from, Some(&Type::Square))?;
            if let Some(table) = self.walker(&walker.of) {
                self.require_a_way(name)?;
                return self.further(table, walker, second);
            }
        }
        if name.text == "ahead" && self.is_grid() {
            return self.on_the_grid(name, arguments);
        }
        self.require_a_course(name)?;
        let (op, of) =
            if name.text == "ahead" { (Op::Ahead, Type::Int) } else { (Op::NextTile, Type::Enum(EnumId::TILE)) };
        let from = present(self.expect(from, &Type::Square)?, Type::Square);
        Ok(Expr::op(op, [from, self.expect(second, &of)?]).typed(Type::Square))
    }

    /// Something to walk along.
    pub fn require_a_way(&mut self, name: &Name) -> Checked<()> {
        if self.has_routes() { Ok(()) } else { self.require_a_course(name) }
    }

    fn require_a_course(&mut self, name: &Name) -> Checked<()> {
        self.require_board(name.span)?;
        let help = match self.topology().ok_or(Reported)? {
            Topology::Course { .. } => return Ok(()),
            Topology::Grid(_) => {
                "on a grid, give the board `routes`, or assign a square such as `ahead(square, 'north')`"
            }
            Topology::Graph => "on a graph, move with `player.square = toward(player.square, goal)`",
        };
        let message = format!("`{}` needs a board that is a track or a ring", name.text);
        self.fail(Problem::error(name.span, message).help(help))
    }

    /// `distance` and `toward`.
    pub fn way_between(&mut self, name: &Name, arguments: &[Node]) -> Checked<Typed> {
        self.require_board(name.span)?;
        let (topology, is_distance) = (self.topology().ok_or(Reported)?, name.text == "distance");
        if let Some(path) = arguments.get(2)
            && topology != Topology::Graph
        {
            let problem = Problem::error(path.span, format!("a {} has no kinds of path", topology.name()));
            return self.fail(problem.help("leave this out"));
        }
        let [from, to] = [0, 1].map(|index| Ok(present(self.expect(&arguments[index], &Type::Square)?, Type::Square)));
        let (from, to) = (from?, to?);
        let found = match topology {
            Topology::Graph => {
                let op = if is_distance { Op::Distance } else { Op::Toward };
                Expr::op(op, [from, to, self.kind_of_path(arguments.get(2))?])
            }
            Topology::Grid(tiling) => self.way_on_a_grid(tiling, [from, to], is_distance, name.span)?,
            Topology::Course { .. } if !is_distance => {
                let problem = Problem::error(name.span, "`toward` needs a board that is a graph or a grid");
                return self
                    .fail(problem.help("on a track or a ring, use `ahead(square, steps)` or the squares' numbers"));
            }
            Topology::Course { is_ring: false } => minus(Expr::Const(0), minus(from, to)),
            Topology::Course { is_ring: true } => {
                let round = Expr::op(Op::Length, [Expr::list(ListId::SQUARES)]);
                Expr::op(Op::Arithmetic(Arithmetic::Remainder), [minus(Expr::Const(0), minus(from, to)), round])
            }
        };
        Ok(found.typed(if is_distance { Type::Int } else { Type::Square }))
    }

    fn way_on_a_grid(&mut self, tiling: Tiling, [from, to]: [Expr; 2], is_distance: bool, span: Span) -> Checked<Expr> {
        let [start, goal, beside] = [(); 3].map(|()| self.slot(span));
        let left_from = |slot| distance_on_a_grid(tiling, &Expr::slot(slot), &Expr::slot(goal));
        let found = if is_distance {
            left_from(start)
        } else {
            let (onward, here) =
                (self.neighbours_of(Expr::slot(start), None, span)?, self.list_of(vec![Expr::slot(start)]));
            let steps = self.joined(vec![here, onward], span);
            let nearest = Expr::query(Fold::Least(self.result_list()), beside, steps, Expr::TRUE, left_from(beside));
            Expr::op(Op::RandomItem, [nearest])
        };
        Ok(Expr::op(Op::Let(start), [from, Expr::op(Op::Let(goal), [to, found])]))
    }
}
