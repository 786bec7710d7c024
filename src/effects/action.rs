//! Statements as closures.
//!
//! Each closure does its part and then calls the next in tail position, which compiles to a jump.
//! So a rule is one chain: its tests, its count, and then its statements.

use super::calc::Calc;
use super::event::Watch;
use super::inline::Inlined;
use super::operand::{Operand, constant, specialise};
use super::query::TERMS_PER_STEP;
use super::table::{Compiler, EffectTable};
use super::walk;
use crate::ir::{Channel, Comparison, EventId, Expr, Op, RuleId, Slot, Stmt, Template, Type, Value, visit_all};
use crate::limits;
use crate::runtime::{Fault, Halt, Machine};

/// Longer runs of statements are cut into several chains, so that the stack stays small even without tail calls.
const LONGEST_CHAIN: usize = 16;

/// Why a chain doesn't run to its end.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Flow {
    Halt,
    Stop,
    Break,
    /// One of its tests failed.
    Skip,
}

impl From<Halt> for Flow {
    #[inline(always)]
    fn from(Halt: Halt) -> Self {
        Self::Halt
    }
}

pub type Chain = dyn Fn(&mut Machine, &EffectTable) -> Result<(), Flow> + Send + Sync;
pub type Action = Box<Chain>;

pub fn action(body: impl Fn(&mut Machine, &EffectTable) -> Result<(), Flow> + Send + Sync + 'static) -> Action {
    Box::new(body)
}

pub fn link(
    part: impl Fn(&mut Machine, &EffectTable) -> Result<(), Flow> + Send + Sync + 'static,
    next: Action,
) -> Action {
    action(move |m, table| {
        part(m, table)?;
        next(m, table)
    })
}

pub fn done() -> Action {
    action(|_, _| Ok(()))
}

/// Counts a rule as fired.
pub fn count(rule: RuleId, next: Action) -> Action {
    action(move |m, table| {
        m.fired[rule] += 1;
        next(m, table)
    })
}

/// Apart, so that a caller which doesn't come here needs no stack frame.
#[inline(never)]
fn both(first: &Action, second: &Action, m: &mut Machine, table: &EffectTable) -> Result<(), Flow> {
    first(m, table)?;
    second(m, table)
}

/// One pass of a loop. Returns whether to go on.
#[inline(always)]
fn pass(body: &Action, m: &mut Machine, table: &EffectTable, cost: u64) -> Result<bool, Flow> {
    m.spend(cost)?;
    match body(m, table) {
        Err(Flow::Break) => Ok(false),
        other => other.map(|()| true),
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

impl Compiler<'_> {
    pub fn block(&self, statements: &[Stmt]) -> Action {
        self.chain(statements, done())
    }

    pub fn chain(&self, statements: &[Stmt], next: Action) -> Action {
        if statements.len() <= LONGEST_CHAIN {
            return statements.iter().rfold(next, |next, statement| self.statement(statement, next));
        }
        let chains: Vec<Action> = statements.chunks(LONGEST_CHAIN).map(|chunk| self.block(chunk)).collect();
        link(move |m, table| chains.iter().try_for_each(|chain| chain(m, table)), next)
    }

    /// Goes on to `next` if the condition holds, and otherwise skips.
    pub fn guard(&self, condition: &Expr, next: Action) -> Action {
        match condition {
            Expr::Const(1) => next,
            Expr::Op(Op::And, both) => self.guard(&both[0], self.guard(&both[1], next)),
            Expr::Op(Op::Compare(comparison), sides) => {
                constant!(COMPARISON: Comparison = *comparison, [Equal, NotEqual, Less, AtMost, Greater, AtLeast] => {
                    specialise!(a = self.shape(&sides[0]) => specialise!(b = self.shape(&sides[1]) => action(move |m, table| {
                        if COMPARISON.holds(a.read(m)?, b.read(m)?) { next(m, table) } else { Err(Flow::Skip) }
                    })))
                })
            }
            _ => specialise!(test = self.shape(condition) => action(move |m, table| {
                if test.read(m)? != 0 { next(m, table) } else { Err(Flow::Skip) }
            })),
        }
    }

    fn statement(&self, statement: &Stmt, next: Action) -> Action {
        let player = |player: &Expr| self.calc(&Expr::op(Op::Present(Type::Player), [player.clone()]));
        match statement {
            Stmt::Set(place, value) => self.assignment(place, None, value, next),
            Stmt::Update(place, operation, value) => self.assignment(place, Some(*operation), value, next),
            Stmt::Discard(expr) => {
                let calc = self.calc(expr);
                link(move |m, _| Ok(calc(m).map(drop)?), next)
            }
            Stmt::If(test, then, otherwise) => self.branch(test, then, otherwise, next),
            Stmt::For(slot, list, body) => self.repetition(statement, body, next, {
                let (slot, list) = (*slot, self.calc(list));
                move |m, pass| {
                    let list = list(m)?;
                    for index in 0..m.list(list).len() {
                        m.set(slot, m.list(list)[index]);
                        if !pass(m)? {
                            break;
                        }
                    }
                    Ok(())
                }
            }),
            Stmt::Repeat(times, body) => self.repetition(statement, body, next, {
                let times = self.calc(times);
                move |m, pass| {
                    let mut left = times(m)?;
                    while left > 0 && pass(m)? {
                        left -= 1;
                    }
                    Ok(())
                }
            }),
            Stmt::While(test, body) => self.repetition(statement, body, next, {
                let test = self.tests(test);
                move |m, pass| {
                    while test.pass(m)? && pass(m)? {}
                    Ok(())
                }
            }),
            Stmt::Stop => action(|_, _| Err(Flow::Stop)),
            Stmt::Break => action(|_, _| Err(Flow::Break)),
            // Only one level is written out, so that the code cannot grow without bound.
            Stmt::Raise(event, values) => match (!self.is_inlining).then(|| self.inlined(*event, values)).flatten() {
                Some(inlined) => self.written_out(&inlined, next),
                None => self.raise(*event, values, next),
            },
            Stmt::Walk(who, steps) => {
                let (player, steps) = (player(who), self.calc(steps));
                action(move |m, table| {
                    let (player, steps) = (player(m)?, steps(m)?);
                    walk::walk(m, table, player, steps)?;
                    next(m, table)
                })
            }
            Stmt::Land(who) => {
                let player = player(who);
                link(move |m, table| Ok(player(m).and_then(|player| walk::land(m, table, player))?), next)
            }
            Stmt::Eliminate(who) => {
                let player = player(who);
                link(move |m, table| Ok(player(m).and_then(|player| eliminate(m, table, player))?), next)
            }
            Stmt::Tell(Channel::Say, _) if !self.options.trace => next,
            Stmt::Tell(channel, template) => self.tell(*channel, template, next),
        }
    }

    fn branch(&self, test: &Expr, then: &[Stmt], otherwise: &[Stmt], next: Action) -> Action {
        match test {
            Expr::Const(known) => self.chain(if *known != 0 { then } else { otherwise }, next),
            Expr::Op(Op::Compare(comparison), sides) if otherwise.is_empty() => {
                let then = self.block(then);
                constant!(COMPARISON: Comparison = *comparison, [Equal, NotEqual, Less, AtMost, Greater, AtLeast] => specialise!(a = self.shape(&sides[0]) => specialise!(b = self.shape(&sides[1]) => action(move |m, table| {
                    if COMPARISON.holds(a.read(m)?, b.read(m)?) { both(&then, &next, m, table) } else { next(m, table) }
                }))))
            }
            _ => {
                let (then, otherwise) = (self.guard(test, self.block(then)), self.block(otherwise));
                link(
                    move |m, table| {
                        then(m, table).or_else(|flow| if flow == Flow::Skip { otherwise(m, table) } else { Err(flow) })
                    },
                    next,
                )
            }
        }
    }

    /// `drive` calls its second argument for each pass, which says whether to go on.
    fn repetition<Drive>(&self, whole: &Stmt, body: &[Stmt], next: Action, drive: Drive) -> Action
    where
        Drive:
            Fn(&mut Machine, &dyn Fn(&mut Machine) -> Result<bool, Flow>) -> Result<(), Flow> + Send + Sync + 'static,
    {
        let (body, cost) = (self.block(body), 1 + size(std::slice::from_ref(whole)) / TERMS_PER_STEP);
        link(move |m, table| drive(m, &|m| pass(&body, m, table, cost)), next)
    }

    fn written_out(&self, inlined: &Inlined, next: Action) -> Action {
        let (rule, cost, site) = (inlined.rule, inlined.cost, self.game.rules[inlined.rule].site);
        let body = Compiler { is_inlining: true, ..*self }.block(&inlined.body);
        let raise = action(move |m, table| {
            m.spend(cost)?;
            m.fired[rule] += 1;
            body(m, table).map_err(|_| m.blame(site))?;
            next(m, table)
        });
        self.chain(&inlined.prelude, raise)
    }

    fn raise(&self, event: EventId, values: &[Expr], next: Action) -> Action {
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
            next(m, table)
        })
    }

    fn tell(&self, channel: Channel, template: &Template, next: Action) -> Action {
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
            next(m, table)
        })
    }
}

fn eliminate(m: &mut Machine, table: &EffectTable, player: Value) -> Result<(), Halt> {
    let event = &table.events[EventId::ELIMINATED];
    if !m.put_out(player)? {
        return Ok(());
    }
    table.tell_elimination(m, player);
    if event.is_idle { Ok(()) } else { event.raise_for(m, table, player, Watch::Nothing) }
}
