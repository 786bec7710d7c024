//! The two fast paths of a walk: it skips squares without rules, and a constant jump is a table.
//!
//! Tiles and jumps may come from the input, so the plan is made per tile here, and laid over the
//! squares after `setup`.

use super::rule::only_statement;
use super::table::{Compiler, EffectTable};
use crate::ir::{Column, EnumId, EventId, Expr, NONE, Op, Owner, Place, Rule, RuleId, Stmt, Table, Value};
use crate::runtime::{Machine, Route};

/// By tile plus one.
pub struct RoutePlan {
    has_enter_rules: Vec<bool>,
    /// `None` where landing needs the general path.
    landings: Vec<Option<(Jump, RuleId)>>,
}

#[derive(Clone, Copy)]
enum Jump {
    Stay,
    To(Value),
    /// To the square that this state of the square holds.
    By(Column),
}

impl Compiler<'_> {
    pub fn route_plan(&self) -> Option<RoutePlan> {
        if !self.has_fast_paths()
            || self.game.board.is_none()
            || self.game.changes_in_play(Table::Squares, Some(Column::TILE))
        {
            return None;
        }
        let tiles = || NONE..self.game.members(EnumId::TILE).len() as Value;
        let has_enter_rules =
            tiles().map(|tile| self.rules_for(EventId::ENTER, tile).is_none_or(|rules| !rules.is_empty())).collect();
        let landing = |tile| match self.rules_for(EventId::LAND, tile)?.as_slice() {
            [] => Some((Jump::Stay, self.no_rule())),
            [(id, rule)] => Some((self.jump(rule)?, *id)),
            _ => None,
        };
        Some(RoutePlan { has_enter_rules, landings: tiles().map(landing).collect() })
    }

    /// The rules that may run on a tile; `None` if an ending waits for the event too.
    fn rules_for(&self, event: EventId, tile: Value) -> Option<Vec<(RuleId, &Rule)>> {
        let is_awaited = self.game.endings.iter().any(|ending| ending.on == Some(event));
        let may_run = |(_, rule): &(RuleId, &Rule)| !matches!(rule.owner, Owner::Tile(other) if other != tile);
        (!is_awaited).then(|| self.live_rules(event).filter(may_run).collect())
    }

    fn jump(&self, rule: &Rule) -> Option<Jump> {
        let land = &self.game.events[EventId::LAND];
        let Stmt::Set(Place::Field(Table::Players, Column::SQUARE, mover), end) = only_statement(rule)? else {
            return None;
        };
        if **mover != Expr::slot(land.player?) || !matches!(rule.owner, Owner::Tile(_) | Owner::Game) {
            return None;
        }
        let end = if let Expr::Op(Op::Present(_) | Op::SquareAt, inner) = end { &inner[0] } else { end };
        match end {
            Expr::Const(square) => Some(Jump::To(*square)),
            Expr::Get(Place::Field(Table::Squares, column, square)) if **square == Expr::slot(land.square?) => {
                (!self.game.changes_in_play(Table::Squares, Some(*column))).then_some(Jump::By(*column))
            }
            _ => None,
        }
    }
}

impl EffectTable {
    /// To be called once `setup` is over.
    pub fn find_routes(&self, m: &mut Machine) {
        m.routes.clear();
        let Some(plan) = &self.route_plan else { return };
        let mut clear = 0;
        for square in (0..=m.last_square).rev() {
            let tile = (m.cell(Table::Squares, square, Column::TILE) + 1) as usize;
            let (end, rule) = match plan.landings[tile] {
                None => (NONE, RuleId(0)),
                Some((Jump::Stay, rule)) => (square, rule),
                Some((Jump::To(end), rule)) => (end, rule),
                Some((Jump::By(column), rule)) => (m.cell(Table::Squares, square, column), rule),
            };
            // A jump that leads off the board takes the general path, which reports it.
            let leads_to = (m.first_square..=m.last_square).contains(&end).then_some(end as u32);
            m.routes.push(Route { has_enter_rules: plan.has_enter_rules[tile], clear, leads_to, rule });
            clear = if plan.has_enter_rules[tile] { 0 } else { clear + 1 };
        }
        m.routes.reverse();
    }
}
