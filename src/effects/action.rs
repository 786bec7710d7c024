//! Statements as closures.

use super::calc::Calc;
use super::event::Watch;
use super::inline::Inlined;
use super::operand::{Operand, Target, specialise};
use super::query::TERMS_PER_STEP;
use super::table::{Compiler, EffectTable};
use super::walk;
use crate::ir::{
    Arithmetic, Channel, Comparison, EventId, Expr, Op, Place, SiteId, Slot, Stmt, Template, Type, visit_all,
};
use crate::limits;
use crate::runtime::{Fault, Halt, Machine};

/// Why a statement doesn't just go on to the next.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Flow {
    Halt,
    Stop,
    Break,
}

impl From<Halt> for Flow {
    #[inline(always)]
    fn from(Halt: Halt) -> Self {
        Self::Halt
    }
}

pub type Action = Box<dyn Fn(&mut Machine, &EffectTable) -> Result<(), Flow> + Send + Sync>;

pub fn action(body: impl Fn(&mut Machine, &EffectTable) -> Result<(), Flow> + Send + Sync + 'static) -> Action {
    Box::new(body)
}

/// Statements in a row, run in a loop to save a call.
#[derive(Default)]
pub struct Steps(Vec<Step>);

struct Step {
    action: Action,
    /// The rule that it was written out from, if that is another.
    site: Option<SiteId>,
}

impl Steps {
    pub fn then(mut self, action: Action) -> Self {
        self.0.push(Step { action, site: None });
        self
    }

    #[inline(always)]
    pub fn run(&self, m: &mut Machine, table: &EffectTable) -> Result<(), Flow> {
        for step in &self.0 {
            if let Err(flow) = (step.action)(m, table) {
                if let (Some(site), Flow::Halt) = (step.site, flow) {
                    m.blame(site);
                }
                return Err(flow);
            }
        }
        Ok(())
    }

    /// One pass of a loop. Returns whether to go on.
    #[inline(always)]
    fn pass(&self, m: &mut Machine, table: &EffectTable, cost: u64) -> Result<bool, Flow> {
        m.spend(cost)?;
        match self.run(m, table) {
            Err(Flow::Break) => Ok(false),
            other => other.map(|()| true),
        }
    }
}

/// The terms in some statements, leaving out what only a trace tells.
pub fn size(statements: &[Stmt]) -> u64 {
    let mut size = 0;
    visit_all(statements, &mut |statement| {
        if !is_story(statement) {
            size += 1 + statement.expressions().into_iter().map(Expr::size).sum::<u64>();
        }
    });
    size
}

pub fn is_story(statement: &Stmt) -> bool {
    matches!(statement, Stmt::Tell(Channel::Say, _))
}

fn present_player(player: &Expr) -> Expr {
    Expr::op(Op::Present(Type::Player), [player.clone()])
}

impl Compiler<'_> {
    pub fn steps(&self, statements: &[Stmt]) -> Steps {
        let mut steps = Steps::default();
        self.add_steps(statements, None, &mut steps);
        steps
    }

    fn add_steps(&self, statements: &[Stmt], site: Option<SiteId>, steps: &mut Steps) {
        for statement in statements.iter().filter(|statement| self.options.trace || !is_story(statement)) {
            match statement {
                Stmt::If(Expr::Const(test), then, otherwise) => {
                    self.add_steps(if *test != 0 { then } else { otherwise }, site, steps)
                }
                // Only one level is written out, so that the code cannot grow without bound.
                Stmt::Raise(event, values) if !self.is_inlining => match self.inlined(*event, values) {
                    Some(Inlined { prelude, rule, cost, body }) => {
                        self.add_steps(&prelude, site, steps);
                        let fire = action(move |m, _| Ok(m.spend(cost).map(|()| m.fired[rule] += 1)?));
                        steps.0.push(Step { action: fire, site });
                        Compiler { is_inlining: true, ..*self }.add_steps(
                            &body,
                            Some(self.game.rules[rule].site),
                            steps,
                        );
                    }
                    None => steps.0.push(Step { action: self.action(statement), site }),
                },
                _ => steps.0.push(Step { action: self.action(statement), site }),
            }
        }
    }

    pub fn block(&self, statements: &[Stmt]) -> Action {
        let mut steps = self.steps(statements);
        match steps.0.as_slice() {
            [Step { site: None, .. }] => steps.0.remove(0).action,
            _ => action(move |m, table| steps.run(m, table)),
        }
    }

    fn action(&self, statement: &Stmt) -> Action {
        let pass_cost = || 1 + size(std::slice::from_ref(statement)) / TERMS_PER_STEP;
        match statement {
            Stmt::Set(place, value) => self.assignment(place, None, value),
            Stmt::Update(place, operation, value) => self.assignment(place, Some(*operation), value),
            Stmt::Discard(expr) => {
                let calc = self.calc(expr);
                action(move |m, _| Ok(calc(m).map(drop)?))
            }
            Stmt::If(Expr::Op(Op::Compare(comparison), sides), then, otherwise)
                if otherwise.is_empty() && !self.options.general =>
            {
                self.guarded(*comparison, sides, self.block(then))
            }
            Stmt::If(test, then, otherwise) => {
                let (test, then, otherwise) = (self.tests(test), self.steps(then), self.steps(otherwise));
                action(move |m, table| if test.pass(m)? { then.run(m, table) } else { otherwise.run(m, table) })
            }
            Stmt::For(slot, list, body) => {
                let (slot, list, body, cost) = (*slot, self.calc(list), self.steps(body), pass_cost());
                action(move |m, table| {
                    let list = list(m)?;
                    for index in 0..m.list(list).len() {
                        m.set(slot, m.list(list)[index]);
                        if !body.pass(m, table, cost)? {
                            break;
                        }
                    }
                    Ok(())
                })
            }
            Stmt::Repeat(times, body) => {
                let (times, body, cost) = (self.calc(times), self.steps(body), pass_cost());
                action(move |m, table| {
                    let mut left = times(m)?;
                    while left > 0 && body.pass(m, table, cost)? {
                        left -= 1;
                    }
                    Ok(())
                })
            }
            Stmt::While(test, body) => {
                let (test, body, cost) = (self.tests(test), self.steps(body), pass_cost());
                action(move |m, table| {
                    while test.pass(m)? && body.pass(m, table, cost)? {}
                    Ok(())
                })
            }
            Stmt::Stop => action(|_, _| Err(Flow::Stop)),
            Stmt::Break => action(|_, _| Err(Flow::Break)),
            Stmt::Raise(event, values) => self.raise(*event, values),
            Stmt::Walk(player, steps) => {
                let (player, steps) = (self.calc(&present_player(player)), self.calc(steps));
                action(move |m, table| {
                    let (player, steps) = (player(m)?, steps(m)?);
                    Ok(walk::walk(m, table, player, steps)?)
                })
            }
            Stmt::Land(player) => {
                let player = self.calc(&present_player(player));
                action(move |m, table| Ok(player(m).and_then(|player| walk::land(m, table, player))?))
            }
            Stmt::Eliminate(player) => {
                let player = self.calc(&present_player(player));
                action(move |m, table| {
                    let player = player(m)?;
                    if m.put_out(player)? {
                        table.tell_elimination(m, player);
                        table.events[EventId::ELIMINATED].raise_for(m, table, player, Watch::Nothing)?;
                    }
                    Ok(())
                })
            }
            Stmt::Tell(channel, template) => self.tell(*channel, template),
        }
    }

    /// `if a < b { ... }` in one closure.
    fn guarded(&self, comparison: Comparison, sides: &[Expr], then: Action) -> Action {
        let outcomes = [(0, 1), (0, 0), (1, 0)].map(|(a, b)| comparison.holds(a, b));
        specialise!(a = self.shape(&sides[0]) => specialise!(b = self.shape(&sides[1]) => action(move |m, table| {
        let order = a.read(m)?.cmp(&b.read(m)?);
        if outcomes[(order as i8 + 1) as usize] { then(m, table) } else { Ok(()) }
        })))
    }

    fn assignment(&self, place: &Place, operation: Option<Arithmetic>, value: &Expr) -> Action {
        if self.options.trace && self.game.variable(place).is_some() {
            return self.traced_assignment(place, operation, value);
        }
        match place {
            Place::Slot(slot) => self.store(*slot, operation, value),
            Place::Field(table, column, row) => match **row {
                Expr::Get(Place::Slot(row)) => self.store(self.cell(*table, *column, row), operation, value),
                _ => self.store(self.cell(*table, *column, self.calc(row)), operation, value),
            },
        }
    }

    fn store(&self, target: impl Target, operation: Option<Arithmetic>, value: &Expr) -> Action {
        specialise!(value = self.shape(value) => match operation {
            None => action(move |m, _| {
                let (value, found) = (value.read(m)?, target.find(m)?);
                *target.at(m, found) = value;
                Ok(())
            }),
            Some(Arithmetic::Add) => action(move |m, _| update(m, &target, Arithmetic::Add, &value)),
            Some(Arithmetic::Subtract) => action(move |m, _| update(m, &target, Arithmetic::Subtract, &value)),
            Some(other) => action(move |m, _| update(m, &target, other, &value)),
        })
    }

    fn raise(&self, event: EventId, values: &[Expr]) -> Action {
        let values: Vec<Calc> = values.iter().map(|value| self.calc(value)).collect();
        let slots: Vec<Slot> = self.game.events[event].values.iter().map(|value| value.2).collect();
        action(move |m, table| {
            // All are worked out before any is stored, because the event may be the one that is running.
            let mut given = [0; limits::EVENT_VALUES];
            for (given, value) in given.iter_mut().zip(&values) {
                *given = value(m)?;
            }
            m.spend(1)?;
            table.events[event].raise(m, table, Watch::Nothing, |m| {
                slots.iter().zip(&given).for_each(|(slot, value)| m.set(*slot, *value))
            })?;
            Ok(())
        })
    }

    fn tell(&self, channel: Channel, template: &Template) -> Action {
        let text = self.text(template);
        action(move |m, table| {
            match channel {
                Channel::Say => table.tell(m, |m| text.render_aside(m, table))?,
                Channel::Warn | Channel::Print if m.quiet => {}
                Channel::Warn => text.render_aside(m, table).map(|warning| m.warn(warning))?,
                Channel::Print => text.render_aside(m, table).and_then(|line| m.print(&line))?,
                Channel::Fail => {
                    return Err(text.render(m, table).map(|message| m.fail(Fault::Declared(message)))?.into());
                }
            }
            Ok(())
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
