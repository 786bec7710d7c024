//! Grids: their size, their directions, and the functions that find squares on them.

use super::kinds::member;
use super::state::present;
use crate::lang::diagnostics::{Problem, Span};
use crate::lang::ir::{
    Arithmetic, BoardShape, Comparison, DIRECTIONS, EnumId, Expr, Fold, Grid, MemberField, NONE, Op, SiteId, Stretch,
    Type, Value, grid_name, grid_place,
};
use crate::lang::rulefile::{At, model};
use crate::lang::syntax::ast::{Name, Node};
use crate::lang::typecheck::checker::{Checked, Checker, Reported, Typed};
use crate::limits;

impl Checker<'_> {
    pub fn is_grid(&self) -> bool {
        self.file.board.as_ref().is_some_and(|board| super::board::shape_of(board) == BoardShape::Grid)
    }

    pub fn declare_directions(&mut self) {
        let called = |name: &str| At { value: name.to_owned(), span: Span::default() };
        let members =
            DIRECTIONS.iter().map(|(name, ..)| member(&called(name), None, &Some(called(&name.replace('_', "-")))));
        let kind = self.declare_own_enum(&called("direction"), members.collect());
        let turned = |eighths: Value| (0..8).map(|direction| (direction + eighths) % 8).collect();
        let fields = [
            ("opposite", Type::Enum(kind), turned(4)),
            ("left", Type::Enum(kind), turned(6)),
            ("right", Type::Enum(kind), turned(2)),
        ];
        self.game.types.enums[kind].fields =
            fields.map(|(name, of, values)| MemberField { name: name.into(), of, values }).into();
        self.declared.direction = Some(kind);
    }

    /// A side that is left out is that of the layout.
    pub fn check_grid(&mut self, board: &model::Board, site: SiteId) -> Grid {
        let drawn = board.layout.as_ref().and_then(|layout| self.drawn_size(layout).ok());
        let mut side = |given: &model::Formula, key: &str, drawn: Option<Value>| {
            self.formula(site, |checker| {
                let (size, span) = match (given, &board.layout) {
                    (None, Some(layout)) => (Expr::Const(drawn.ok_or(Reported)?), layout.span),
                    _ => {
                        let given = checker.needed(given, site, key, &format!("say how many, as in `{key} = 8`"))?;
                        (checker.setting(given, &Type::Int)?, given.span)
                    }
                };
                if let Some((known, drawn)) = size.constant().zip(drawn).filter(|(known, drawn)| known != drawn) {
                    let problem =
                        Problem::error(span, format!("the grid has {known} {key}, but its layout has {drawn}"));
                    return checker.fail(problem.help(format!("leave `{key}` out, and the layout gives it")));
                }
                checker.within(size, 1, limits::GRID_SIDE, &format!("the number of {key}"), span)
            })
        };
        let rows = side(&board.rows, "rows", drawn.map(|(rows, _)| rows));
        let columns = side(&board.columns, "columns", drawn.map(|(_, columns)| columns));
        Grid { rows, columns, direction: self.declared.direction.unwrap_or_default() }
    }

    /// The rows and the columns of a layout.
    fn drawn_size(&mut self, layout: &At<String>) -> Checked<(Value, Value)> {
        let lines = self.layout_lines(layout)?;
        let columns = lines.first().map_or(0, |(_, tiles)| tiles.len());
        if let Some((span, tiles)) = lines.iter().find(|(_, tiles)| tiles.len() != columns) {
            let message = format!("this row has {} tiles, but the first has {columns}", tiles.len());
            return self.fail(Problem::error(*span, message).help("each line of a grid's layout is one whole row"));
        }
        Ok((lines.len() as Value, columns as Value))
    }

    pub fn squares_of_grid(&self, grid: Grid) -> Expr {
        let sides = [grid.rows, grid.columns].map(|side| self.game.formulas[side].expr.clone());
        Expr::op(Op::Arithmetic(Arithmetic::Multiply), sides)
    }

    /// Its rows and columns, if no input can change them.
    pub fn known_grid(&self) -> Option<(Value, Value)> {
        let grid = self.game.board.as_ref()?.grid?;
        let [rows, columns] =
            [grid.rows, grid.columns].map(|side| self.game.formulas[side].expr.constant().filter(|size| *size > 0));
        rows.zip(columns)
    }

    pub fn square_of_grid(&mut self, name: &str, span: Span) -> Checked<Expr> {
        self.note_use_of(&Type::Square);
        let Some((column, row, _)) = grid_place(name).filter(|(.., length)| *length == name.len()) else {
            let problem = Problem::error(span, format!("`{name}` is not the name of a square"));
            return self
                .fail(problem.help("a square of a grid is its column's letter and its row's number, as in `c4`"));
        };
        match self.known_grid().zip(self.declared.known_squares) {
            Some(((rows, columns), _)) if row > rows || column > columns => {
                let message = format!("there is no square {name}; the grid has a1 to {}", grid_name(columns, rows));
                self.fail(Problem::error(span, message))
            }
            Some(((rows, columns), (first, _))) => Ok(Expr::Const(first + (rows - row) * columns + column - 1)),
            None => Ok(present(Expr::op(Op::At, [column, row].map(Expr::Const)), Type::Square).written_at(span)),
        }
    }

    /// `None` if the name is no list of directions.
    pub fn directions_called(&mut self, name: &str) -> Option<Typed> {
        let directions: &[Value] = match name {
            "directions" => &[0, 1, 2, 3, 4, 5, 6, 7],
            "orthogonals" => &[0, 2, 4, 6],
            "diagonals" => &[1, 3, 5, 7],
            "axes" => &[0, 1, 2, 3],
            _ => return None,
        };
        let of = Type::Enum(self.declared.direction?).list();
        Some(self.constant_list(directions.iter().copied()).typed(of))
    }

    pub fn on_the_grid(&mut self, name: &Name, arguments: &[Node]) -> Checked<Typed> {
        self.note_use_of(&Type::Square);
        let direction = Type::Enum(self.declared.direction.unwrap_or(EnumId::PATH));
        let takes = match name.text.as_str() {
            "at" | "row" | "column" => [Type::Int, Type::Int],
            _ => [Type::Square, direction],
        };
        let operands = self.each(arguments.iter().zip(takes), |checker, (node, of)| {
            let value = checker.expect(node, &of)?;
            Ok(if of == Type::Int { value } else { present(value, of).written_at(node.span) })
        })?;
        let stretch = match name.text.as_str() {
            "at" => return Ok(Expr::op(Op::At, operands).typed(Type::Square)),
            "ahead" => return Ok(Expr::op(Op::Beside, operands).typed(Type::Square)),
            "row" => Stretch::Row,
            "column" => Stretch::Column,
            "ray" => Stretch::Ray,
            _ => Stretch::Line,
        };
        Ok(Expr::op(Op::Squares(self.result_list(), stretch), operands).typed(Type::Square.list()))
    }

    pub fn neighbours_on_the_grid(&mut self, square: &Node, ways: Option<&Node>) -> Checked<Typed> {
        let direction = Type::Enum(self.declared.direction.unwrap_or(EnumId::PATH));
        self.scoped(|checker| {
            let [from, way, beside] = [(); 3].map(|()| checker.slot(square.span));
            let start = present(checker.expect(square, &Type::Square)?, Type::Square);
            let ways = match ways {
                Some(ways) => checker.one_or_many(ways, &direction)?,
                None => checker.constant_list(0..DIRECTIONS.len() as Value),
            };
            let step = Expr::op(Op::Beside, [Expr::slot(from), present(Expr::slot(way), direction.clone())]);
            let steps = Expr::query(Fold::Collect(checker.result_list()), way, ways, Expr::TRUE, step);
            let is_on_it = Expr::op(Op::Compare(Comparison::NotEqual), [Expr::slot(beside), Expr::Const(NONE)]);
            let found = checker.collect(beside, steps, is_on_it);
            Ok(Expr::op(Op::Let(from), [start, found]).typed(Type::Square.list()))
        })
    }
}
