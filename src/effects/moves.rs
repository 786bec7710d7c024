//! Every possible turn, worked out beforehand, where a turn is just "walk by a roll".
//!
//! For each square and roll, the table has the rules that the walk meets and the square that it ends on.
//! Filling it pays only when one set-up is played many times.

use std::ops::Range;

use super::event::{Rules, Watch};
use super::table::{Compiler, EffectTable};
use super::walk::{next_square, squares_walked};
use crate::ir::{
    Column, Comparison, DieId, EventId, Expr, ListId, Op, Phase, Place, RuleId, Slot, Stmt, Table, Value, visit_all,
};
use crate::runtime::{Halt, Machine};

/// A larger table would take too long to fill.
const MOST_MOVES: u64 = 1 << 14;
pub const LONGEST_WALK: u64 = 128;

pub struct MovePlan {
    event: EventId,
    rule: RuleId,
    die: DieId,
    /// If a turn meets no rule, an ending can hold only where the square passes one of these tests.
    /// `None` if it can hold anywhere.
    ending_squares: Option<Vec<(Comparison, Value)>>,
    ends_only_by_elimination: bool,
    /// Nothing but the walk itself puts a player on a square.
    only_the_walk_moves: bool,
}

pub struct Moves<'t> {
    pub event: EventId,
    /// The rule that walks.
    pub rule: RuleId,
    pub die: DieId,
    /// No ending can hold after a turn unless someone was eliminated in it.
    pub ends_only_by_elimination: bool,
    pub only_the_walk_moves: bool,
    /// By square times the die's sides, plus the side that came up.
    pub all: Vec<Move>,
    pub stops: Vec<Stop<'t>>,
    /// The same moves in a form that fits the processor's nearest cache. Empty unless nearly all are quiet.
    pub hops: Vec<Hop>,
}

#[derive(Clone, Copy, Default)]
pub struct Hop {
    /// Where the moves from its last square start.
    pub next: u32,
    /// In steps; 0 if the move isn't quiet.
    pub cost: u32,
    pub times: u64,
}

/// The fields are narrow so that the table stays in the processor's nearest cache.
#[derive(Default)]
pub struct Move {
    /// Where they are in `stops`.
    pub stops: Range<u32>,
    /// Where it ends, unless a stop takes the player away.
    pub to: u32,
    /// In steps, without those of its stops.
    pub cost: u16,
    /// It has no stops, and no ending can hold after it.
    pub is_quiet: bool,
    /// How often it ran to its end since the counts were last settled.
    pub times: u64,
    /// The rule of the constant jump at its end.
    jump: Option<RuleId>,
}

/// `enter` or `land`, on a square that has rules for it.
pub struct Stop<'t> {
    square: u32,
    slots: [u16; 2],
    rules: Rules<'t>,
}

impl Stop<'_> {
    /// Returns whether the player has been eliminated or moved away. If the machine's count of
    /// eliminations is still `undisturbed`, neither has happened.
    #[inline(always)]
    pub fn visit(&self, m: &mut Machine, table: &EffectTable, player: Value, undisturbed: u64) -> Result<bool, Halt> {
        let (square, [player_slot, square_slot]) = (self.square.into(), self.slots.map(|slot| Slot(slot.into())));
        *m.cell_mut(Table::Players, player, Column::SQUARE) = square;
        m.set(player_slot, player);
        m.set(square_slot, square);
        self.rules.run(m, table, |m| m.eliminations != undisturbed && Watch::Mover(player, square).has_fired(m))
    }
}

impl Moves<'_> {
    /// Adds the moves that were made to the machine's counts.
    pub fn settle(&mut self, m: &mut Machine) {
        self.all.iter_mut().zip(&mut self.hops).for_each(|(known, hop)| known.times += std::mem::take(&mut hop.times));
        for known in self.all.iter_mut().filter(|known| known.times > 0) {
            let times = std::mem::take(&mut known.times);
            m.landings[known.to as usize] += times;
            known.jump.into_iter().chain([self.rule]).for_each(|rule| m.fired[rule] += times);
        }
    }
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
        let live = || game.endings.iter().filter(|ending| ending.when != Expr::FALSE);
        // An ending without `on` was false after the step before, and stays so unless it looks at what a move changes.
        let looks_at_moves = live().any(|ending| ending.on.is_none() && ending.when.contains(is_changed_by_a_move));
        let tests =
            live().filter(|ending| ending.on == Some(phase.event)).map(|ending| first_test_of(&square, &ending.when));
        let reads_state =
            |expr: &Expr| matches!(expr, Expr::Get(_) | Expr::Op(Op::Peek(_) | Op::WithRole(_) | Op::NextTile, _));
        let ends_only_by_elimination =
            live().all(|ending| ending.on.map_or(!ending.when.contains(reads_state), |on| on != phase.event));
        let mut walks = 0;
        for rule in &game.rules {
            visit_all(&rule.body, &mut |statement| {
                walks += usize::from(matches!(statement, Stmt::Walk(..) | Stmt::Land(_)))
            });
        }
        let only_the_walk_moves = walks == 1 && !game.changes_in_play(Table::Players, Some(Column::SQUARE));
        Some(MovePlan {
            only_the_walk_moves,
            ends_only_by_elimination,
            event: phase.event,
            rule,
            die,
            ending_squares: tests.collect::<Option<_>>().filter(|_| !looks_at_moves),
        })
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
    /// The machine must be set up.
    pub fn find_moves(&self, m: &Machine) -> Option<Moves<'_>> {
        let plan = self.move_plan.as_ref().filter(|_| !m.routes.is_empty())?;
        let die = m.dice[plan.die];
        let is_small = die.sides.saturating_mul(m.routes.len() as u64) <= MOST_MOVES
            && die.lowest.unsigned_abs().saturating_add(die.sides) <= LONGEST_WALK;
        if !(die.is_plain() && is_small) {
            return None;
        }
        let mut stops = Vec::new();
        let mut all: Vec<Move> = (0..m.first_square * die.sides as Value).map(|_| Move::default()).collect();
        for from in m.first_square..=m.last_square {
            for steps in die.lowest..die.lowest + die.sides as Value {
                let known = self.find_move(m, from, steps, &mut stops)?;
                let may_end = |tests: &Vec<(Comparison, Value)>| {
                    tests.iter().any(|(comparison, square)| comparison.holds(known.to.into(), *square))
                };
                let is_quiet = known.stops.is_empty() && !plan.ending_squares.as_ref().is_none_or(may_end);
                all.push(Move { is_quiet, ..known });
            }
        }
        let hop = |known: &Move| Hop {
            next: known.to * die.sides as u32,
            cost: if known.is_quiet { known.cost.into() } else { 0 },
            times: 0,
        };
        let are_mostly_quiet = 4 * all.iter().filter(|known| known.is_quiet).count() >= 3 * all.len();
        let hops = if are_mostly_quiet { all.iter().map(hop).collect() } else { Vec::new() };
        Some(Moves {
            event: plan.event,
            rule: plan.rule,
            die: plan.die,
            ends_only_by_elimination: plan.ends_only_by_elimination,
            only_the_walk_moves: plan.only_the_walk_moves,
            all,
            stops,
            hops,
        })
    }

    fn find_move<'t>(&'t self, m: &Machine, from: Value, steps: Value, stops: &mut Vec<Stop<'t>>) -> Option<Move> {
        let stop = |event: EventId, square: Value| {
            let event = &self.events[event];
            Some(Stop {
                square: square as u32,
                slots: [event.player, event.square].map(|slot| slot.0 as u16),
                rules: event.rules_of_tile(m.cell(Table::Squares, square, Column::TILE))?,
            })
        };
        let walked = squares_walked(m, self, from, steps);
        let (mut at, mut forward, first_stop, mut jump) = (from, steps > 0, stops.len() as u32, None);
        for _ in 0..walked {
            at = next_square(m, self, at, &mut forward);
            if m.routes[at as usize].has_enter_rules {
                stops.push(stop(EventId::ENTER, at)?);
            }
        }
        let route = m.routes[at as usize];
        match route.leads_to {
            _ if walked == 0 => {}
            Some(end) => (at, jump) = (end.into(), Some(route.rule)),
            None => stops.push(stop(EventId::LAND, at)?),
        }
        Some(Move {
            stops: first_stop..stops.len() as u32,
            to: at as u32,
            cost: 1 + walked as u16,
            jump,
            ..Move::default()
        })
    }
}
