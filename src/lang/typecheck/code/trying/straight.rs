//! Trying steps that only assign single values, without a loop. A later read is compared with each assignment in turn.

use std::collections::HashSet;

use super::reads::{Rows, is_same_state, place_read, require_row, row_parts, taken, with_variables};
use crate::lang::diagnostics::Span;
use crate::lang::ir::{Expr, Op, Place, Slot, Stmt, visit_all};
use crate::lang::typecheck::checker::{Checked, Checker};

/// About what one assignment adds to one read.
const TERMS_PER_READ: usize = 6;

/// An assignment that is tried. Its parts are constants or variables.
struct Assignment {
    place: Place,
    is_reached: Expr,
    value: Expr,
}

pub struct Trial {
    span: Span,
    /// What is worked out before the value, in order.
    variables: Vec<(Slot, Expr)>,
    assignments: Vec<Assignment>,
    rows: Rows,
}

impl Trial {
    fn assignments_to<'t>(&'t self, place: &'t Place) -> impl Iterator<Item = &'t Assignment> {
        self.assignments.iter().filter(|assignment| is_same_state(&assignment.place, place))
    }

    /// Makes the expression come out as it would after the assignments so far.
    fn suppose_in(&self, expr: &mut Expr) {
        let Some(place) = place_read(expr) else {
            return expr.parts_mut().into_iter().for_each(|part| self.suppose_in(part));
        };
        row_parts(place).iter_mut().for_each(|part| self.suppose_in(part));
        if self.assignments_to(place).next().is_none() {
            return;
        }
        let (named, place) = (self.rows.name(place), place.clone());
        let mut value = taken(expr);
        for assignment in self.assignments_to(&place) {
            let [mut read, mut assigned] = [&place, &assignment.place].map(Place::clone);
            let pairs = row_parts(&mut read).iter().zip(row_parts(&mut assigned).iter());
            let is_hit = pairs.fold(assignment.is_reached.clone(), |all, (read, assigned)| {
                all.and(read.clone().equals(assigned.clone()))
            });
            value = Expr::op(Op::If, [is_hit, assignment.value.clone(), value]);
        }
        *expr = with_variables(named, value);
    }
}

/// Nothing reads the variable of a step that is not reached.
fn where_reached(is_reached: &Expr, value: Expr) -> Expr {
    Expr::op(Op::If, [is_reached.clone(), value, Expr::FALSE])
}

impl Checker<'_> {
    pub(super) fn are_straight(&self, steps: &[Stmt]) -> bool {
        let (mut are_straight, mut variables) = (true, HashSet::new());
        visit_all(steps, &mut |step| {
            are_straight &= !step.expressions().into_iter().any(Expr::changes_a_list)
                && match step {
                    Stmt::Set(place, _) | Stmt::Update(place, ..) if self.game.variable(place).is_some() => true,
                    Stmt::Set(Place::Slot(slot), _) => variables.insert(*slot),
                    _ => matches!(step, Stmt::If(..)),
                };
        });
        are_straight
    }

    pub(super) fn try_straight(&mut self, steps: &[Stmt], rows: Rows, span: Span) -> Checked<Trial> {
        let mut trial = Trial { span, variables: Vec::new(), assignments: Vec::new(), rows };
        self.try_branch(&mut trial, steps, &Expr::TRUE)?;
        Ok(trial)
    }

    pub(super) fn after_straight(&mut self, trial: Trial, value: Expr) -> Checked<Expr> {
        let value = self.as_tried(&trial, value)?;
        Ok(with_variables(trial.variables, value))
    }

    fn as_tried(&mut self, trial: &Trial, mut expr: Expr) -> Checked<Expr> {
        self.require_that_it_notices(&expr, trial.assignments.iter().map(|assignment| &assignment.place), trial.span)?;
        trial.rows.spell_out_squares(&mut expr);
        // Each assignment adds to every later read of its state.
        let mut added = 0;
        expr.visit(&mut |part| {
            if let Expr::Get(place) = part {
                added += trial.assignments_to(place).count();
            }
        });
        self.count_terms(TERMS_PER_READ * added, trial.span)?;
        trial.suppose_in(&mut expr);
        Ok(expr)
    }

    /// The value, as it is where its step is reached.
    fn next_value(&mut self, trial: &Trial, value: Expr) -> Checked<Expr> {
        self.require_few_levels(trial.variables.len() + trial.assignments.len(), trial.span)?;
        self.as_tried(trial, value)
    }

    /// Works a value out where its step is reached, and gives what stands for it from then on.
    fn kept_for(&mut self, trial: &mut Trial, value: Expr, is_reached: &Expr) -> Checked<Expr> {
        let value = self.next_value(trial, value)?;
        if value.constant().is_some() {
            return Ok(value);
        }
        let slot = self.slot(trial.span);
        trial.variables.push((slot, where_reached(is_reached, value)));
        Ok(Expr::slot(slot))
    }

    fn try_branch(&mut self, trial: &mut Trial, steps: &[Stmt], is_reached: &Expr) -> Checked<()> {
        for step in steps {
            match step {
                Stmt::Set(place @ Place::Slot(slot), value) if self.game.variable(place).is_none() => {
                    let value = self.next_value(trial, value.clone())?;
                    trial.variables.push((*slot, where_reached(is_reached, value)));
                }
                Stmt::Set(place, value) => self.try_assignment(trial, place.clone(), value.clone(), is_reached)?,
                Stmt::Update(place, operation, value, at) => {
                    let updated = Expr::op(Op::Arithmetic(*operation), [Expr::Get(place.clone()), value.clone()]);
                    self.try_assignment(trial, place.clone(), updated.written_at(at.0), is_reached)?;
                }
                Stmt::If(test, then, otherwise) => {
                    let holds = self.kept_for(trial, test.clone(), is_reached)?;
                    // A constant is kept as it is, whether or not the test is reached.
                    let is_taken =
                        if holds.constant().is_some() { is_reached.clone().and(holds.clone()) } else { holds.clone() };
                    self.try_branch(trial, then, &is_taken)?;
                    self.try_branch(trial, otherwise, &is_reached.clone().and(Expr::op(Op::Not, [holds])))?;
                }
                _ => unreachable!("the steps are straight"),
            }
        }
        Ok(())
    }

    fn try_assignment(&mut self, trial: &mut Trial, mut place: Place, value: Expr, is_reached: &Expr) -> Checked<()> {
        let value = self.kept_for(trial, value, is_reached)?;
        require_row(&mut place);
        for part in row_parts(&mut place) {
            *part = self.kept_for(trial, taken(part), is_reached)?;
        }
        trial.assignments.push(Assignment { place, is_reached: is_reached.clone(), value });
        Ok(())
    }
}
