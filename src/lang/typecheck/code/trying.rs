//! `value after { steps }`. The steps are never done: wherever the value reads what they assign, it is given what they
//! would have put there. So nothing has to be undone, and every analysis sees an expression that only reads.

use crate::lang::diagnostics::{Problem, Span};
use crate::lang::ir::{Column, Expr, Op, Place, Reads, Slot, Stmt, Table, Type};
use crate::lang::syntax::ast::{Node, Statement};
use crate::lang::typecheck::checker::{Allowed, Checked, Checker, Typed};
use crate::lang::typecheck::declare::state::present;
use crate::limits;

/// About what one assignment adds to one read.
const TERMS_PER_READ: usize = 6;

/// An assignment that is tried. Its parts are constants or variables.
struct Assignment {
    place: Place,
    is_reached: Expr,
    value: Expr,
}

struct Trial {
    span: Span,
    /// What is worked out before the value, in order.
    variables: Vec<(Slot, Expr)>,
    assignments: Vec<Assignment>,
    /// Room for the row of whatever is being read.
    row_slots: [Slot; 2],
}

/// What picks the row: nothing for the game's state, two players for pair state, and otherwise one value.
fn row_parts(place: &mut Place) -> &mut [Expr] {
    let Place::Field(_, _, row, _) = place else { return &mut [] };
    match &mut **row {
        Expr::Op(Op::PairRow, seats, _) => seats,
        row => std::slice::from_mut(row),
    }
}

fn is_same_state(a: &Place, b: &Place) -> bool {
    match (a, b) {
        (Place::Field(table, column, ..), Place::Field(other_table, other_column, ..)) => {
            (table, column) == (other_table, other_column)
        }
        _ => a == b,
    }
}

impl Trial {
    /// The expression, as it would come out after the assignments so far.
    fn supposed(&self, mut expr: Expr) -> Expr {
        self.suppose_in(&mut expr);
        expr
    }

    fn suppose_in(&self, expr: &mut Expr) {
        match expr {
            Expr::Const(_) => {}
            Expr::Op(_, operands, _) => operands.iter_mut().for_each(|operand| self.suppose_in(operand)),
            Expr::Query(query) => {
                for part in [&mut query.source, &mut query.filter, &mut query.value] {
                    self.suppose_in(part);
                }
            }
            Expr::Get(place) => {
                row_parts(place).iter_mut().for_each(|part| self.suppose_in(part));
                if self.assignments.iter().any(|assignment| is_same_state(&assignment.place, place)) {
                    *expr = self.read(place.clone());
                }
            }
        }
    }

    fn read(&self, mut place: Place) -> Expr {
        let mut rows = Vec::new();
        for (part, slot) in row_parts(&mut place).iter_mut().zip(self.row_slots) {
            if !matches!(part, Expr::Const(_) | Expr::Get(Place::Slot(_))) {
                rows.push((slot, std::mem::replace(part, Expr::slot(slot))));
            }
        }
        let mut value = Expr::Get(place.clone());
        for assignment in &self.assignments {
            if is_same_state(&assignment.place, &place) {
                let mut assigned = assignment.place.clone();
                let pairs = row_parts(&mut place).iter().zip(row_parts(&mut assigned).iter());
                let is_hit = pairs.fold(assignment.is_reached.clone(), |all, (read, assigned)| {
                    all.and(read.clone().equals(assigned.clone()))
                });
                value = Expr::op(Op::If, [is_hit, assignment.value.clone(), value]);
            }
        }
        with_variables(rows, value)
    }

    /// Whether it assigns state that some built-ins read by themselves, such as `next_tile` and `progress`.
    fn changes_what(&self, reads: Reads) -> bool {
        let is_read = |table: Table, column: Column| match reads {
            Reads::SquareOf(own) => (table, column) == (own, Column::SQUARE),
            Reads::Tables => {
                [(Table::Squares, Column::TILE), (Table::Players, Column::CAMP)].contains(&(table, column))
            }
            Reads::Nothing | Reads::RollsToCome => false,
        };
        self.assignments
            .iter()
            .any(|assignment| matches!(assignment.place, Place::Field(table, column, ..) if is_read(table, column)))
    }
}

fn with_variables(variables: Vec<(Slot, Expr)>, value: Expr) -> Expr {
    variables.into_iter().rfold(value, |inner, (slot, value)| Expr::op(Op::Let(slot), [value, inner]))
}

impl Checker<'_> {
    pub fn after(&mut self, value: &Node, steps: &[Statement], hint: Option<&Type>, span: Span) -> Checked<Typed> {
        self.scope.allowed = Allowed::Reading;
        let row_slots = [(); 2].map(|()| self.slot(span));
        let mut trial = Trial { span, variables: Vec::new(), assignments: Vec::new(), row_slots };
        self.try_steps(&mut trial, steps, &Expr::TRUE)?;
        let Typed { expr, of } = self.expr(value, hint)?;
        let value = self.as_tried(&trial, expr)?;
        Ok(with_variables(trial.variables, value).typed(of))
    }

    fn as_tried(&mut self, trial: &Trial, expr: Expr) -> Checked<Expr> {
        if expr.any_effects(|effects| trial.changes_what(effects.reads)) {
            let problem =
                Problem::error(trial.span, "this uses a built-in that would not notice the steps that are tried");
            return self
                .fail(problem.help("read the state itself, such as `piece.square`, `square.tile` or `player.camp`"));
        }
        // Each assignment adds to every later read of its state.
        let mut added = 0;
        expr.visit(&mut |part| {
            if let Expr::Get(place) = part {
                added += trial.assignments.iter().filter(|assignment| is_same_state(&assignment.place, place)).count();
            }
        });
        self.count_terms(TERMS_PER_READ * added, trial.span)?;
        Ok(trial.supposed(expr))
    }

    /// Works a value out where its step is reached, and gives what stands for it from then on.
    fn kept_for(&mut self, trial: &mut Trial, value: Expr, of: &Type, is_reached: &Expr) -> Checked<Expr> {
        let value = self.as_tried(trial, value)?;
        // Each variable and each assignment is one more level in the value.
        if trial.variables.len() + trial.assignments.len() >= limits::NESTING {
            let message = format!("these steps work out more than {} values, which is the limit", limits::NESTING);
            return self.fail(Problem::error(trial.span, message));
        }
        if value.constant().is_some() {
            return Ok(value);
        }
        let slot = self.slot(trial.span);
        trial.variables.push((slot, Expr::op(Op::If, [is_reached.clone(), value, Expr::Const(of.blank())])));
        Ok(Expr::slot(slot))
    }

    /// The variables of `let` go out of sight at the end, but keep their slots.
    fn try_steps(&mut self, trial: &mut Trial, steps: &[Statement], is_reached: &Expr) -> Checked<()> {
        let locals = self.scope.locals.len();
        for step in steps {
            match step {
                Statement::Let(name, value) => {
                    let Typed { expr, of } = self.expr(value, None)?;
                    let value = self.kept_for(trial, expr, &of, is_reached)?;
                    self.bind(&name.text, value.typed(of));
                }
                Statement::If(test, then, otherwise) => {
                    let test = self.expect(test, &Type::Bool)?;
                    let holds = self.kept_for(trial, test, &Type::Bool, is_reached)?;
                    self.try_steps(trial, then, &holds)?;
                    self.try_steps(trial, otherwise, &is_reached.clone().and(Expr::op(Op::Not, [holds])))?;
                }
                Statement::Assign(target, ..) => self.try_assignment(trial, step, target.span, is_reached)?,
                _ => {
                    let span = if let Statement::Call(.., span) | Statement::Tell(.., span) = step {
                        *span
                    } else {
                        trial.span
                    };
                    let problem = Problem::error(span, "`after` can try only assignments, `let` and `if`");
                    return self.fail(problem.help("write what would change, as in `after { to.owner = player }`"));
                }
            }
        }
        self.scope.locals.truncate(locals);
        Ok(())
    }

    fn try_assignment(&mut self, trial: &mut Trial, step: &Statement, span: Span, is_reached: &Expr) -> Checked<()> {
        let (mut place, value) = match self.noted_statement(step)?.as_slice() {
            [Stmt::Set(place, value)] if self.game.variable(place).is_some() => (place.clone(), value.clone()),
            [Stmt::Update(place, operation, value, at)] if self.game.variable(place).is_some() => {
                let updated = Expr::op(Op::Arithmetic(*operation), [Expr::Get(place.clone()), value.clone()]);
                (place.clone(), updated.written_at(at.0))
            }
            _ => {
                let problem = Problem::error(span, "`after` cannot try a change to this");
                return self
                    .fail(problem.help("it can assign state, except for lists, records, roles and a camp's state"));
            }
        };
        let value = self.kept_for(trial, value, &Type::Int, is_reached)?;
        let holder = match place {
            Place::Field(Table::Squares, ..) => Type::Square,
            Place::Field(Table::Pieces, ..) => Type::Piece,
            _ => Type::Player,
        };
        for part in row_parts(&mut place) {
            let row = present(part.clone(), holder.clone()).written_at(span);
            *part = self.kept_for(trial, row, &holder, is_reached)?;
        }
        trial.assignments.push(Assignment { place, is_reached: is_reached.clone(), value });
        Ok(())
    }
}
