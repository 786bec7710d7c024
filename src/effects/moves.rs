//! Turns that only move a player, as a table from square and roll to square.
//!
//! Where a turn is just "walk by a roll", most turns meet no rule but a constant jump, and cannot
//! end the game. Those are worked out after `setup`, and `play` runs them in a tight loop.

use super::table::{Compiler, EffectTable};
use super::walk::{next_square, squares_walked};
use crate::ir::{Column, Comparison, DieId, EventId, Expr, ListId, Op, Phase, Place, RuleId, Slot, Table, Value};
use crate::runtime::{Machine, Move};

/// A larger table would take longer to fill than it saves.
const MOST_MOVES: u64 = 1 << 14;

pub struct MovePlan {
    pub event: EventId,
    rule: RuleId,
    pub die: DieId,
    /// An ending can hold after such a turn only if the player's square passes one of these tests.
    ending_squares: Vec<(Comparison, Value)>,
}

impl Compiler<'_> {
    pub fn move_plan(&self) -> Option<MovePlan> {
        let game = self.game;
        let is_everyone =
            |phase: &&Phase| phase.players.is_some_and(|list| game.formulas[list].expr == Expr::list(ListId::PLAYERS));
        let phase = game
            .phases
            .iter()
            .filter(is_everyone)
            .find(|phase| phase.turns && !phase.once && game.formulas[phase.when].expr == Expr::TRUE)?;
        let (rule, die) = self.plain_walk(phase.event)?;
        let square = Expr::slot(game.events[phase.event].player?).field(Table::Players, Column::SQUARE);
        let mut ending_squares = Vec::new();
        for ending in game.endings.iter().filter(|ending| ending.when != Expr::FALSE) {
            match ending.on {
                Some(event) if event == phase.event => ending_squares.push(first_test_of(&square, &ending.when)?),
                // It was false after the step before, and stays so unless it looks at what a move changes.
                None if ending.when.contains(is_changed_by_a_move) => return None,
                _ => {}
            }
        }
        Some(MovePlan { event: phase.event, rule, die, ending_squares })
    }
}

fn first_test_of(subject: &Expr, condition: &Expr) -> Option<(Comparison, Value)> {
    match condition {
        Expr::Op(Op::And, parts) => first_test_of(subject, &parts[0]),
        Expr::Op(Op::Compare(comparison), sides) if sides[0] == *subject => Some((*comparison, sides[1].constant()?)),
        _ => None,
    }
}

fn is_changed_by_a_move(expr: &Expr) -> bool {
    matches!(
        expr,
        Expr::Get(Place::Field(Table::Players, Column::SQUARE, _) | Place::Slot(Slot::TURNS))
            | Expr::Op(Op::Peek(_), _)
    )
}

impl EffectTable {
    /// To be called once the routes are found.
    pub(super) fn find_moves(&self, m: &mut Machine) {
        let Some(plan) = &self.move_plan else { return };
        let die = m.dice[plan.die];
        let is_small = die.sides.saturating_mul(m.routes.len() as u64) <= MOST_MOVES
            && die.lowest.unsigned_abs().saturating_add(die.sides) < Move::DEAREST;
        if !(die.is_plain() && is_small) {
            return;
        }
        for from in 0..=m.last_square {
            for steps in die.lowest..die.lowest + die.sides as Value {
                let known = self.plain_move(m, plan, from, steps).filter(|known| {
                    !plan.ending_squares.iter().any(|(comparison, square)| comparison.holds(known.to.into(), *square))
                });
                m.moves.push(known.unwrap_or_default());
            }
        }
        // Leaving and entering the tight loop costs more than a turn saves, so it must be rare.
        if 2 * m.moves.iter().filter(|known| known.cost > 0).count() < m.moves.len() {
            m.moves.clear();
        }
    }

    fn plain_move(&self, m: &Machine, plan: &MovePlan, from: Value, steps: Value) -> Option<Move> {
        let from = Some(from).filter(|from| *from >= m.first_square)?;
        let walked = squares_walked(m, self, from, steps);
        let (mut at, mut forward) = (from, steps > 0);
        for _ in 0..walked {
            at = next_square(m, self, at, &mut forward);
            m.routes.get(at as usize).filter(|route| !route.has_enter_rules)?;
        }
        let route = m.routes[at as usize];
        let (to, rule) = if walked == 0 {
            (from as u32, RuleId::from(self.game.rules.len()))
        } else {
            (route.leads_to?, route.rule)
        };
        Some(Move { to, cost: 1 + walked as u32, times: 0, rules: [plan.rule, rule] })
    }
}
