//! The common shapes of a value. A closure is compiled for each, so that reading one is no call.

use super::calc::Calc;
use super::table::Compiler;
use crate::ir::{Column, Expr, Place, Slot, Table, Value};
use crate::runtime::{Fault, Halt, Machine};

pub trait Operand: Send + Sync + 'static {
    fn read(&self, m: &mut Machine) -> Result<Value, Halt>;
}

impl Operand for Value {
    #[inline(always)]
    fn read(&self, _: &mut Machine) -> Result<Value, Halt> {
        Ok(*self)
    }
}

impl Operand for Slot {
    #[inline(always)]
    fn read(&self, m: &mut Machine) -> Result<Value, Halt> {
        Ok(m.get(*self))
    }
}

impl Operand for Calc {
    #[inline(always)]
    fn read(&self, m: &mut Machine) -> Result<Value, Halt> {
        self(m)
    }
}

/// State of the player, square or pair that `row` gives.
#[derive(Clone, Copy)]
pub struct Cell<Row> {
    pub table: Table,
    pub column: Column,
    width: u32,
    row: Row,
}

/// Something that can be assigned. It is found first, so that its row is worked out only once.
pub trait Target: Send + Sync + 'static {
    fn find(&self, m: &mut Machine) -> Result<usize, Halt>;
    fn at<'m>(&self, m: &'m mut Machine, found: usize) -> &'m mut Value;
}

impl Target for Slot {
    #[inline(always)]
    fn find(&self, _: &mut Machine) -> Result<usize, Halt> {
        Ok(0)
    }

    #[inline(always)]
    fn at<'m>(&self, m: &'m mut Machine, _: usize) -> &'m mut Value {
        m.slot_mut(*self)
    }
}

impl<Row: Operand> Target for Cell<Row> {
    #[inline(always)]
    fn find(&self, m: &mut Machine) -> Result<usize, Halt> {
        let position = (self.row.read(m)? as usize).wrapping_mul(self.width as usize).wrapping_add(self.column.index());
        if position < m.tables[self.table as usize].len() {
            Ok(position)
        } else {
            Err(no_row(m, self.table, self.column))
        }
    }

    #[inline(always)]
    fn at<'m>(&self, m: &'m mut Machine, position: usize) -> &'m mut Value {
        &mut m.tables[self.table as usize][position]
    }
}

#[cold]
#[inline(never)]
fn no_row(m: &mut Machine, table: Table, column: Column) -> Halt {
    m.fail(Fault::NoRow(table, column))
}

impl<Row: Operand> Operand for Cell<Row> {
    #[inline(always)]
    fn read(&self, m: &mut Machine) -> Result<Value, Halt> {
        let position = self.find(m)?;
        Ok(*self.at(m, position))
    }
}

pub enum Shape {
    Const(Value),
    Slot(Slot),
    Cell(Cell<Slot>),
    Other(Calc),
}

/// Runs `$body` with `$name` as the operand in its own type.
macro_rules! specialise {
    ($name:ident = $shape:expr => $body:expr) => {
        match $shape {
            $crate::effects::operand::Shape::Const($name) => $body,
            $crate::effects::operand::Shape::Slot($name) => $body,
            $crate::effects::operand::Shape::Cell($name) => $body,
            $crate::effects::operand::Shape::Other($name) => $body,
        }
    };
}
pub(super) use specialise;

/// Runs `$body` with `$name` as a constant that equals `$value`.
macro_rules! constant {
    ($name:ident: $type:ident = $value:expr, [$($variant:ident),*] => $body:expr) => {
        match $value {
            $($type::$variant => {
                const $name: $type = $type::$variant;
                $body
            })*
        }
    };
}
pub(super) use constant;

impl Compiler<'_> {
    pub fn cell<Row>(&self, table: Table, column: Column, row: Row) -> Cell<Row> {
        Cell { table, column, width: self.game.columns(table).len() as u32, row }
    }

    pub fn shape(&self, expr: &Expr) -> Shape {
        match expr {
            _ if self.options.general => Shape::Other(self.calc(expr)),
            Expr::Const(value) => Shape::Const(*value),
            Expr::Get(Place::Slot(slot)) => Shape::Slot(*slot),
            Expr::Get(Place::Field(table, column, row)) => match **row {
                Expr::Get(Place::Slot(row)) => Shape::Cell(self.cell(*table, *column, row)),
                _ => Shape::Other(self.calc(expr)),
            },
            _ => Shape::Other(self.calc(expr)),
        }
    }
}
