//! Grids: their size, their directions, and the functions that find squares on them.

use super::kinds::member;
use super::state::present;
use crate::lang::diagnostics::{Problem, Span};
use crate::lang::ir::{
    Arithmetic, EnumId, Expr, Grid, MemberField, Op, Outline, SiteId, Stretch, Tiling, Type, Value, grid_name,
    grid_place,
};
use crate::lang::rulefile::{At, Data, model};
use crate::lang::syntax::ast::{Name, Node};
use crate::lang::typecheck::checker::{Checked, Checker, Reported, Typed};
use crate::limits;

impl Checker<'_> {
    /// `None` unless the board is a grid, of squares or of hexes.
    pub fn tiling(&self) -> Option<Tiling> {
        self.topology()?.tiling()
    }

    pub fn is_grid(&self) -> bool {
        self.tiling().is_some()
    }

    pub fn declare_directions(&mut self) {
        let Some(directions) = self.tiling().map(Tiling::directions) else { return };
        let called = |name: &str| At { value: name.to_owned(), span: Span::default() };
        let members =
            directions.iter().map(|(name, ..)| member(&called(name), None, &Some(called(&name.replace('_', "-")))));
        let kind = self.declare_own_enum(&called("direction"), members.collect());
        let count = directions.len() as Value;
        let turned = |by: Value| (0..count).map(|direction| (direction + by) % count).collect();
        let fields = [
            ("opposite", Type::Enum(kind), turned(count / 2)),
            ("left", Type::Enum(kind), turned(count - count / 4)),
            ("right", Type::Enum(kind), turned(count / 4)),
        ];
        self.game.types.enums[kind].fields =
            fields.map(|(name, of, values)| MemberField { name: name.into(), of, values }).into();
        self.declared.direction = Some(kind);
    }

    /// A side that is left out is that of the layout.
    pub fn check_grid(&mut self, board: &model::Board, tiling: Tiling, site: SiteId) -> Grid {
        let direction = self.declared.direction.unwrap_or_default();
        if let (Tiling::Hexagon, Some(side)) = (tiling, &board.side) {
            let across = self.formula(site, |checker| checker.across_hexagon(side));
            return Grid { rows: across, columns: across, direction, tiling };
        }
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
        Grid { rows, columns, direction, tiling }
    }

    fn across_hexagon(&mut self, side: &At<Data>) -> Checked<Expr> {
        let given = self.setting(side, &Type::Int)?;
        match self.within(given, 1, limits::HEXAGON_SIDE, "the side of a hexagon", side.span)? {
            Expr::Const(side) => Ok(Expr::Const(2 * side - 1)),
            _ => {
                self.fail(Problem::error(side.span, "the side of a hexagon may go by parameters, but not by the input"))
            }
        }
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
        if let (Tiling::Hexagon, Some(across)) = (grid.tiling, self.game.formulas[grid.rows].expr.constant()) {
            return Expr::Const(Outline { rows: across, columns: across, tiling: grid.tiling }.count());
        }
        let sides = [grid.rows, grid.columns].map(|side| self.game.formulas[side].expr.clone());
        Expr::op(Op::Arithmetic(Arithmetic::Multiply), sides)
    }

    /// Its outline, if no input can change that.
    pub fn known_grid(&self) -> Option<Outline> {
        let grid = self.game.board.as_ref()?.grid?;
        let [rows, columns] =
            [grid.rows, grid.columns].map(|side| self.game.formulas[side].expr.constant().filter(|size| *size > 0));
        Some(Outline { rows: rows?, columns: columns?, tiling: grid.tiling })
    }

    pub fn square_of_grid(&mut self, name: &str, span: Span) -> Checked<Expr> {
        self.note_use_of(&Type::Square);
        let Some((column, row, _)) = grid_place(name).filter(|(.., length)| *length == name.len()) else {
            let problem = Problem::error(span, format!("`{name}` is not the name of a square"));
            return self
                .fail(problem.help("a square of a grid is its column's letter and its row's number, as in `c4`"));
        };
        match self.known_grid().zip(self.declared.known_squares) {
            Some((outline, (first, _))) => match outline.index_of(column, row) {
                Some(index) => Ok(Expr::Const(first + index)),
                None if outline.tiling == Tiling::Hexagon && row <= outline.rows => {
                    let [from, to] =
                        <[Value; 2]>::from(outline.columns_in(row).into_inner()).map(|column| grid_name(column, row));
                    self.fail(Problem::error(span, format!("there is no square {name}; that row has {from} to {to}")))
                }
                None => {
                    let last = grid_name(outline.columns, outline.rows);
                    self.fail(Problem::error(span, format!("there is no square {name}; the grid has a1 to {last}")))
                }
            },
            None => Ok(present(Expr::op(Op::At, [column, row].map(Expr::Const)), Type::Square).written_at(span)),
        }
    }

    /// `None` if the name is no list of directions.
    pub fn directions_called(&mut self, name: &str) -> Option<Typed> {
        let tiling = self.tiling()?;
        let count = tiling.directions().len() as Value;
        let directions: Vec<Value> = match (name, tiling) {
            ("directions", _) => (0..count).collect(),
            ("axes", _) => (0..count / 2).collect(),
            ("orthogonals", Tiling::Squares) => vec![0, 2, 4, 6],
            ("diagonals", Tiling::Squares) => vec![1, 3, 5, 7],
            _ => return None,
        };
        let of = Type::Enum(self.declared.direction?).list();
        Some(self.constant_list(directions).typed(of))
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
}
