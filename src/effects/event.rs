//! One row of the effect table: an event, and its rules for each role, camp and tile.

use std::sync::Arc;

use super::action::Flow;
use super::ending::{Ending, test_endings};
use super::query::TERMS_PER_STEP;
use super::rule::{Rule, only_statement, rule_size};
use super::table::{Compiler, EffectTable};
use crate::ir::{Column, DieId, EnumId, EventId, Expr, ListId, NONE, Op, Owner, RuleId, Slot, Stmt, Table, Value};
use crate::limits;
use crate::runtime::{Fault, Halt, Machine};

pub struct Event {
    pub id: EventId,
    pub player: Slot,
    pub(super) square: Slot,
    /// The event has no square of its own, and its tile rules go by the player's.
    uses_players_square: bool,
    /// For each of role, camp and tile, by value plus one: what it adds to the index into `cells`.
    /// Empty if no rule tells them apart.
    offsets: [Vec<usize>; 3],
    cells: Vec<Cell>,
    /// Those that name the event.
    endings: Vec<Arc<Ending>>,
    /// Those that are tested when it is a step, with the former among them.
    step_endings: Vec<Arc<Ending>>,
    /// Only the tile of its own square selects its rules.
    goes_by_tile: bool,
    /// It has neither `endings` nor `reentry`.
    is_simple: bool,
    pub has_rules: bool,
    /// Present if the event can be raised while it is running.
    reentry: Option<(Vec<Slot>, Vec<ListId>)>,
    /// Nothing happens when it is raised.
    pub is_idle: bool,
    /// Its only rule, if all that does is walk its player by a roll.
    pub plain_walk: Option<(RuleId, DieId)>,
}

/// The rules for one combination of role, camp and tile.
struct Cell {
    rules: Box<[Rule]>,
    cost: u64,
}

/// A cell, borrowed, which saves a step on the way to its rules.
#[derive(Clone, Copy)]
pub(super) struct Rules<'t> {
    rules: &'t [Rule],
    cost: u64,
}

impl Cell {
    #[inline(always)]
    fn rules(&self) -> Rules<'_> {
        Rules { rules: &self.rules, cost: self.cost }
    }
}

impl Rules<'_> {
    /// Returns whether the watch has fired.
    #[inline(always)]
    pub fn run(self, m: &mut Machine, table: &EffectTable, has_fired: impl Fn(&Machine) -> bool) -> Result<bool, Halt> {
        m.spend(self.cost)?;
        for rule in self.rules {
            let flow = (rule.run)(m, table);
            if flow == Err(Flow::Skip) {
                continue;
            } else if let Err(flow) = flow {
                return if flow == Flow::Halt { Err(m.blame(rule.site)) } else { Ok(has_fired(m)) };
            } else if has_fired(m) {
                return Ok(true);
            }
        }
        Ok(false)
    }
}

/// What drops an event's remaining rules, besides `stop`.
#[derive(Clone, Copy)]
pub enum Watch {
    Nothing,
    /// The player is eliminated.
    Player(Value),
    /// The player is eliminated, or is no longer on the square.
    Mover(Value, Value),
}

impl Watch {
    #[inline(always)]
    pub fn has_fired(self, m: &Machine) -> bool {
        match self {
            Self::Nothing => false,
            Self::Player(player) => !m.is_alive(player),
            Self::Mover(player, square) => {
                let [alive, now, ..] = m.standing(player);
                alive == 0 || now != square
            }
        }
    }
}

impl Event {
    /// Runs the rules, and tests the endings that name the event. `give` stores the event's values.
    /// Returns whether the watch has fired.
    #[inline(always)]
    pub fn raise(
        &self,
        m: &mut Machine,
        table: &EffectTable,
        watch: Watch,
        give: impl Fn(&mut Machine),
    ) -> Result<bool, Halt> {
        if !self.is_simple {
            return self.raise_in_full(m, table, watch, give);
        }
        give(m);
        self.run_rules(m, table, watch)
    }

    #[inline(never)]
    fn raise_in_full(
        &self,
        m: &mut Machine,
        table: &EffectTable,
        watch: Watch,
        give: impl Fn(&mut Machine),
    ) -> Result<bool, Halt> {
        if let Some((slots, lists)) = &self.reentry {
            set_aside(m, slots, lists)?;
        }
        give(m);
        let result = self.run_rules(m, table, watch).and_then(|_| test_endings(m, table, &self.endings));
        if let Some((slots, lists)) = &self.reentry {
            bring_back(m, slots, lists);
        }
        result.map(|()| watch.has_fired(m))
    }

    #[inline(never)]
    pub fn raise_for(&self, m: &mut Machine, table: &EffectTable, player: Value, watch: Watch) -> Result<(), Halt> {
        self.raise(m, table, watch, |m| m.set(self.player, player)).map(drop)
    }

    #[inline(always)]
    pub fn test_endings_of_step(&self, m: &mut Machine, table: &EffectTable) -> Result<(), Halt> {
        test_endings(m, table, &self.step_endings)
    }

    /// Whether a step of this event can be left out altogether.
    pub fn is_idle_step(&self) -> bool {
        self.is_idle && self.step_endings.is_empty()
    }

    /// The event's values must be in their slots. Returns whether the watch has fired.
    #[inline(always)]
    pub fn run_rules(&self, m: &mut Machine, table: &EffectTable, watch: Watch) -> Result<bool, Halt> {
        let cell = match self.cells.as_slice() {
            [only] => only,
            cells if self.goes_by_tile => {
                &cells[self.offsets[2][(m.cell(Table::Squares, m.get(self.square), Column::TILE) + 1) as usize]]
            }
            _ => self.select(m),
        };
        cell.rules().run(m, table, |m| watch.has_fired(m))
    }

    /// The rules for a tile, if that is all it takes to raise the event.
    pub(super) fn rules_of_tile(&self, tile: Value) -> Option<Rules<'_>> {
        let index = self.offsets[2].get((tile + 1) as usize).copied().unwrap_or(0);
        (self.is_simple && self.goes_by_tile).then(|| self.cells[index].rules())
    }

    #[inline(never)]
    fn select(&self, m: &mut Machine) -> &Cell {
        let [roles, camps, tiles] = &self.offsets;
        let offset = |offsets: &[usize], m: &Machine, table, row, column| {
            if offsets.is_empty() { 0 } else { offsets[(m.cell(table, m.get(row), column) + 1) as usize] }
        };
        if self.uses_players_square {
            m.set(self.square, m.square_of(m.get(self.player)));
        }
        let index = offset(roles, m, Table::Players, self.player, Column::ROLE)
            + offset(camps, m, Table::Players, self.player, Column::CAMP)
            + offset(tiles, m, Table::Squares, self.square, Column::TILE);
        &self.cells[index]
    }
}

#[inline(never)]
fn set_aside(m: &mut Machine, slots: &[Slot], lists: &[ListId]) -> Result<(), Halt> {
    if m.event_depth >= limits::EVENT_DEPTH {
        return Err(m.fail(Fault::EventDepth));
    }
    m.event_depth += 1;
    for slot in slots {
        m.saved_values.push(m.get(*slot));
    }
    for list in lists {
        let spare = m.spare_lists.pop().unwrap_or_default();
        m.saved_lists.push(std::mem::replace(&mut m.lists[*list], spare));
    }
    Ok(())
}

#[inline(never)]
fn bring_back(m: &mut Machine, slots: &[Slot], lists: &[ListId]) {
    m.event_depth -= 1;
    for slot in slots.iter().rev() {
        *m.slot_mut(*slot) = m.saved_values.pop().unwrap_or(NONE);
    }
    for list in lists.iter().rev() {
        let saved = m.saved_lists.pop().unwrap_or_default();
        m.spare_lists.push(std::mem::replace(&mut m.lists[*list], saved));
    }
}

impl Compiler<'_> {
    pub fn event(&self, id: EventId, endings: &[Arc<Ending>]) -> Event {
        let source = &self.game.events[id];
        let rules: Vec<_> =
            self.live_rules(id).map(|(id, rule)| (rule.owner, rule_size(rule), self.rule(id))).collect();
        // Each combination lists the owners whose rules it gets.
        let mut combinations = vec![vec![Owner::Game]];
        let kinds = [
            (EnumId::ROLE, Owner::Role as fn(Value) -> Owner),
            (EnumId::CAMP, Owner::Camp),
            (EnumId::TILE, Owner::Tile),
        ];
        let offsets = kinds.map(|(kind, owner)| {
            let without = combinations.clone();
            let mut offsets = vec![0; self.game.members(kind).len() + 1];
            for (value, offset) in
                (0..).zip(&mut offsets[1..]).filter(|(value, _)| rules.iter().any(|rule| rule.0 == owner(*value)))
            {
                *offset = combinations.len();
                combinations.extend(without.iter().map(|others| [others.as_slice(), &[owner(value)]].concat()));
            }
            if combinations.len() == without.len() { Vec::new() } else { offsets }
        });
        let cell = |owners: &Vec<Owner>| {
            let own = || rules.iter().filter(|rule| owners.contains(&rule.0));
            Cell {
                rules: own().map(|rule| rule.2.clone()).collect(),
                cost: own().map(|rule| rule.1).sum::<u64>() / TERMS_PER_STEP,
            }
        };
        let own_endings: Vec<_> = endings.iter().filter(|ending| ending.on == Some(id)).cloned().collect();
        let uses_players_square =
            source.square.is_some_and(|square| source.values.iter().all(|value| value.2 != square));
        let is_reentrant = self.game.reachable_from(id).contains(&id);
        Event {
            id,
            player: source.player.unwrap_or(Slot::UNUSED),
            square: source.square.unwrap_or(Slot::UNUSED),
            uses_players_square,
            goes_by_tile: !uses_players_square && offsets[..2].iter().all(Vec::is_empty),
            offsets,
            cells: combinations.iter().map(cell).collect(),
            reentry: is_reentrant
                .then(|| (source.slots.iter().copied().chain(source.square).collect(), source.lists.clone())),
            is_simple: !is_reentrant && own_endings.is_empty(),
            has_rules: !rules.is_empty(),
            is_idle: rules.is_empty() && own_endings.is_empty(),
            plain_walk: self.plain_walk(id),
            step_endings: self.step_endings(id, endings),
            endings: own_endings,
        }
    }

    pub fn has_fast_paths(&self) -> bool {
        !(self.options.general || self.options.trace)
    }

    pub fn plain_walk(&self, event: EventId) -> Option<(RuleId, DieId)> {
        let mut rules = self.live_rules(event);
        let (id, rule) = rules
            .next()
            .filter(|(_, rule)| self.has_fast_paths() && rule.owner == Owner::Game && rules.next().is_none())?;
        match only_statement(rule)? {
            Stmt::Walk(player, Expr::Op(Op::Roll(die), _))
                if *player == Expr::slot(self.game.events[event].player?) =>
            {
                Some((id, *die))
            }
            _ => None,
        }
    }
}
