//! Assignments as closures.

use super::action::{Action, Flow, action, link};
use super::operand::{Operand, Target, constant, specialise};
use super::table::Compiler;
use crate::ir::{Arithmetic, Expr, Op, Place};
use crate::runtime::Machine;

impl Compiler<'_> {
    pub fn assignment(&self, place: &Place, operation: Option<Arithmetic>, value: &Expr, next: Action) -> Action {
        if self.options.trace && self.game.variable(place).is_some() {
            return link(self.traced_assignment(place, operation, value), next);
        }
        match (place, operation, value) {
            (&Place::Slot(slot), None, Expr::Op(Op::Arithmetic(operation), sides)) => {
                constant!(OPERATION: Arithmetic = *operation, [Add, Subtract, Multiply, Divide, Remainder, Min, Max] => {
                    specialise!(a = self.shape(&sides[0]) => specialise!(b = self.shape(&sides[1]) => action(move |m, table| {
                        let (a, b) = (a.read(m)?, b.read(m)?);
                        *m.slot_mut(slot) = m.calculate(OPERATION, a, b)?;
                        next(m, table)
                    })))
                })
            }
            (Place::Slot(slot), ..) => self.store(*slot, operation, value, next),
            (Place::Field(table, column, row), ..) => match **row {
                Expr::Get(Place::Slot(row)) => self.store(self.cell(*table, *column, row), operation, value, next),
                _ => self.store(self.cell(*table, *column, self.calc(row)), operation, value, next),
            },
        }
    }

    fn store(&self, target: impl Target, operation: Option<Arithmetic>, value: &Expr, next: Action) -> Action {
        specialise!(value = self.shape(value) => match operation {
            None => action(move |m, table| {
                let (value, found) = (value.read(m)?, target.find(m)?);
                *target.at(m, found) = value;
                next(m, table)
            }),
            Some(Arithmetic::Add) => link(move |m, _| update(m, &target, Arithmetic::Add, &value), next),
            Some(Arithmetic::Subtract) => link(move |m, _| update(m, &target, Arithmetic::Subtract, &value), next),
            Some(other) => link(move |m, _| update(m, &target, other, &value), next),
        })
    }
}

#[inline(always)]
fn update(m: &mut Machine, target: &impl Target, operation: Arithmetic, value: &impl Operand) -> Result<(), Flow> {
    let (value, found) = (value.read(m)?, target.find(m)?);
    let old = *target.at(m, found);
    *target.at(m, found) = m.calculate(operation, old, value)?;
    Ok(())
}
