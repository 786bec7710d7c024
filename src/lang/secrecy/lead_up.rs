//! The steps that lead up to a question, in a phase with sealed answers. What they copy from such an answer would be shown
//! at that question, even to the player whose own state it is.

use std::collections::HashSet;

use indexmap::IndexSet;

use crate::lang::ir::{Column, EventId, Expr, Game, Op, Rule, Slot, Stmt, Table, visit_all};

#[derive(Clone, Debug, Default)]
pub struct LeadUp {
    /// All that may run while an answer is sealed.
    pub events: IndexSet<EventId>,
    /// A step's own player may have answered before it began.
    pub may_have_answered: bool,
    steps: HashSet<*const Stmt>,
    /// The events after which a question may still come.
    followed: HashSet<EventId>,
}

impl LeadUp {
    /// `asking` are the events that may be running when a sealed choice is asked.
    pub fn of(game: &Game, asking: &HashSet<EventId>) -> Self {
        let mut lead_up = Self::default();
        let mut events = Vec::from_iter(asking.iter().copied());
        for phase in game.phases.iter().filter(|phase| asking.contains(&phase.event)) {
            if phase.turns {
                events.push(EventId::MISSED_TURN);
                lead_up.followed.insert(EventId::MISSED_TURN);
            }
            if phase.until.is_some() || (phase.turns && game.changes_in_play(Table::Players, Column::EXTRA_TURNS)) {
                lead_up.may_have_answered = true;
                lead_up.followed.insert(phase.event);
            }
        }
        for event in asking.iter().map(|event| &game.events[*event]) {
            let mut rules = event.rules.iter().map(|rule| &game.rules[*rule]);
            lead_up.may_have_answered |= rules.any(|rule| asks_another(game, &rule.body, event.player));
        }
        lead_up.events = game.reachable_from(events);
        loop {
            let known = lead_up.followed.len();
            lead_up.events.clone().into_iter().for_each(|event| lead_up.event(game, event));
            if lead_up.followed.len() == known {
                return lead_up;
            }
        }
    }

    pub fn has(&self, step: &Stmt) -> bool {
        self.steps.contains(&std::ptr::from_ref(step))
    }

    fn event(&mut self, game: &Game, event: EventId) {
        let mut is_followed = self.followed.contains(&event);
        for rule in game.events[event].rules.iter().rev().map(|rule| &game.rules[*rule]) {
            let asks_again = match rule.each[..] {
                [] => false,
                [(item, _)] => asks_another(game, &rule.body, Some(item)),
                _ => rule_asks(game, rule),
            };
            is_followed = self.steps(game, &rule.body, is_followed || asks_again) || rule_asks(game, rule);
        }
    }

    /// Whether a question may come from the first of them on.
    fn steps(&mut self, game: &Game, steps: &[Stmt], mut is_followed: bool) -> bool {
        for step in steps.iter().rev() {
            let asks = any_asks(game, std::slice::from_ref(step));
            is_followed = match step {
                Stmt::If(_, then, otherwise) => {
                    self.steps(game, then, is_followed) | self.steps(game, otherwise, is_followed)
                }
                // A pass for each player is like a step of that player's own.
                Stmt::For(item, _, body, _) => {
                    self.steps(game, body, is_followed || asks_another(game, body, Some(*item)))
                }
                Stmt::Repeat(_, body, _) | Stmt::While(_, body, _) => self.steps(game, body, is_followed || asks),
                Stmt::Walk(..) => is_followed || asks,
                _ => is_followed,
            };
            if is_followed {
                self.steps.insert(step);
                self.followed.extend(step.raises());
            }
            is_followed |= asks;
        }
        is_followed
    }
}

fn asks_itself(rule: &Rule) -> bool {
    let mut asks = rule.offer.is_some() || rule.when.chooses();
    visit_all(&rule.body, &mut |step| asks |= step.expressions().into_iter().any(Expr::chooses));
    asks
}

fn raises_a_question(game: &Game, step: &Stmt) -> bool {
    let events = game.reachable_from(step.raises().iter().copied());
    events.iter().flat_map(|event| &game.events[*event].rules).any(|rule| asks_itself(&game.rules[*rule]))
}

fn any_asks(game: &Game, steps: &[Stmt]) -> bool {
    let mut asks = false;
    visit_all(steps, &mut |step| {
        asks = asks || step.expressions().into_iter().any(Expr::chooses) || raises_a_question(game, step);
    });
    asks
}

fn rule_asks(game: &Game, rule: &Rule) -> bool {
    asks_itself(rule) || any_asks(game, &rule.body)
}

/// Whether the steps may ask anyone but the player in this slot.
fn asks_another(game: &Game, steps: &[Stmt], player: Option<Slot>) -> bool {
    let (player, mut asks) = (player.map(Expr::slot), false);
    visit_all(steps, &mut |step| {
        let is_for_another = |part: &Expr| match part {
            Expr::Op(Op::Choose(id), values, _) => values.get(game.choices[*id].player_index()) != player.as_ref(),
            _ => false,
        };
        let given = step.expressions();
        asks = asks
            || given.iter().any(|expr| expr.contains(is_for_another))
            || (given.iter().all(|value| Some(*value) != player.as_ref()) && raises_a_question(game, step));
    });
    asks
}
