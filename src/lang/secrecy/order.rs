//! Which lists of state may hold an order that came from a shuffle.

use std::collections::HashMap;

use super::sealed::raised_with;
use crate::lang::ir::cells;
use crate::lang::ir::{Expr, Fold, Game, Op, Place, Query, Rule, Slot, Stmt};

/// A bit for each level of a value whose order a shuffle decided.
type Levels = u64;

/// The value is one of the items that a loop meets in a shuffled order.
const MET_IN_TURN: Levels = 1;
/// Its own items are shuffled. The next bit says so of the items of those, and so on.
const OWN_ITEMS: Levels = 2;

/// Sets `hides_order` and `shuffled_levels` of all state but that which `is_laid_open`.
pub fn mark_shuffled_lists(game: &mut Game, is_laid_open: impl Fn(cells::Place) -> bool) {
    let mut tracer = OrderTracer {
        game,
        is_laid_open: &is_laid_open,
        levels: HashMap::new(),
        declared: HashMap::new(),
        loops: 0,
        has_grown: true,
    };
    while std::mem::take(&mut tracer.has_grown) {
        tracer.trace_game();
    }
    let found = tracer.levels;
    for (holder, levels) in found {
        let variable = match holder {
            Holder::Place(cells::Place::Column(table, column)) => Some(&mut game.columns[table as usize][column]),
            Holder::Place(cells::Place::Cell(cell)) => {
                let index = cell.slot().and_then(|slot| slot.0.checked_sub(Slot::RESERVED));
                index.and_then(|index| game.globals.get_mut(index as usize))
            }
            Holder::Variable(_) => None,
        };
        if let Some(variable) = variable {
            variable.shuffled_levels = levels >> 1;
            variable.hides_order = variable.shuffled_levels != 0;
        }
    }
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Holder {
    /// State, or a value of an event or a choice.
    Place(cells::Place),
    /// Variables share slots, so each goes by the expression that it starts from.
    Variable(*const Expr),
}

struct OrderTracer<'g> {
    game: &'g Game,
    is_laid_open: &'g dyn Fn(cells::Place) -> bool,
    levels: HashMap<Holder, Levels>,
    /// The variables in scope.
    declared: HashMap<Slot, Holder>,
    /// How many loops are around the present code.
    loops: usize,
    has_grown: bool,
}

fn one_item(list: Levels) -> Levels {
    (list >> 1) & !MET_IN_TURN
}

impl OrderTracer<'_> {
    fn trace_game(&mut self) {
        let game = self.game;
        for (place, variable) in cells::Place::all(game).filter(|(_, variable)| variable.of.is_compound()) {
            for (_, start) in &variable.starts {
                let levels = self.value(&game.formulas[*start].expr);
                self.fill_state(place, levels);
            }
        }
        for phase in &game.phases {
            if let (Some(players), Some(slot)) = (phase.players, game.events[phase.event].player) {
                let levels = self.value(&game.formulas[players].expr);
                self.fill(&Place::Slot(slot), levels >> 1);
            }
        }
        game.rules.iter().for_each(|rule| self.rule(rule));
    }

    fn rule(&mut self, rule: &Rule) {
        self.declared.clear();
        for (slot, list) in &rule.each {
            let levels = self.value(list);
            self.declare(*slot, list, levels >> 1);
        }
        self.loops = rule.each.len();
        self.value(&rule.when);
        if let Some((slot, list)) = &rule.pick {
            let levels = self.value(list);
            self.declare(*slot, list, one_item(levels));
        }
        self.statements(&rule.body);
        self.declared.clear();
        self.loops = 0;
    }

    fn statements(&mut self, statements: &[Stmt]) {
        let outer = self.declared.clone();
        statements.iter().for_each(|statement| self.statement(statement));
        self.declared = outer;
    }

    fn statement(&mut self, statement: &Stmt) {
        match statement {
            Stmt::Set(place @ Place::Slot(slot), value) if self.game.variable(place).is_none() => {
                let levels = self.value(value);
                if self.declared.contains_key(slot) {
                    self.fill(place, levels);
                } else {
                    self.declare(*slot, value, levels);
                }
            }
            Stmt::If(test, then, otherwise) => {
                self.value(test);
                self.statements(then);
                self.statements(otherwise);
            }
            Stmt::For(slot, list, body, _) => {
                let levels = self.value(list);
                self.declare(*slot, list, levels >> 1);
                self.loop_body(body);
                self.declared.remove(slot);
            }
            Stmt::Repeat(head, body, _) | Stmt::While(head, body, _) => {
                self.value(head);
                self.loop_body(body);
            }
            Stmt::Raise(..) => {
                for (slot, value) in raised_with(self.game, statement).into_iter().flat_map(|(_, given)| given) {
                    let levels = self.value(value);
                    self.fill(&Place::Slot(slot), levels);
                }
            }
            _ => statement.expressions().into_iter().for_each(|expr| _ = self.value(expr)),
        }
    }

    fn loop_body(&mut self, body: &[Stmt]) {
        self.loops += 1;
        self.statements(body);
        self.loops -= 1;
    }

    fn value(&mut self, expr: &Expr) -> Levels {
        match expr {
            Expr::Const(_) => 0,
            Expr::Get(place) => self.levels.get(&self.holder(place)).copied().unwrap_or(0),
            Expr::Query(query) => self.query(query),
            Expr::Op(Op::Let(slot) | Op::LivingOf(slot), parts, _) => {
                let levels = self.value(&parts[0]);
                self.declare(*slot, &parts[0], levels);
                let result = self.value(&parts[1]);
                self.declared.remove(slot);
                result
            }
            Expr::Op(op, operands, _) => self.operation(op, operands),
        }
    }

    fn query(&mut self, query: &Query) -> Levels {
        let source = self.value(&query.source);
        self.declare(query.slot, &query.source, source >> 1);
        self.loops += 1;
        self.value(&query.filter);
        let value = self.value(&query.value);
        self.loops -= 1;
        self.declared.remove(&query.slot);
        match query.fold {
            Fold::Collect(_) if matches!(query.value, Expr::Op(Op::Spread, ..)) => {
                (source & OWN_ITEMS) | (value & !MET_IN_TURN) | (value & MET_IN_TURN) << 1
            }
            Fold::Collect(_) => (source & OWN_ITEMS) | value << 1,
            Fold::Leading(_) | Fold::Most(_) | Fold::Least(_) => source,
            Fold::Sorted(_) => source & !OWN_ITEMS,
            Fold::Count | Fold::Any | Fold::Sum | Fold::Min | Fold::Max | Fold::LongestRun | Fold::Group(_) => 0,
        }
    }

    fn operation(&mut self, op: &Op, operands: &[Expr]) -> Levels {
        let given: Vec<Levels> = operands.iter().map(|operand| self.value(operand)).collect();
        let (first, all) = (given.first().copied().unwrap_or(0), given.iter().fold(0, |all, one| all | one));
        let in_turn = all & MET_IN_TURN;
        if op.changes_a_list()
            && let Expr::Get(list) = &operands[0]
        {
            let added = match op {
                Op::Shuffle => OWN_ITEMS,
                Op::Append(_) | Op::Prepend => given[1] << 1,
                Op::SetItem => (given[1] & MET_IN_TURN | given[2]) << 1,
                Op::Extend => given[1] & !MET_IN_TURN | (given[1] & MET_IN_TURN) << 1,
                Op::Replace => given[1],
                _ => 0,
            };
            self.fill(list, added);
        }
        match op {
            Op::Shuffled(_) => first | OWN_ITEMS,
            // A loop over the positions of a list is a loop over the list.
            Op::Item if self.loops > 0 && operands[1].constant().is_none() => first >> 1 | in_turn,
            Op::Item | Op::RecordField(_) | Op::Last | Op::RandomItem | Op::TakeOne => one_item(first) | in_turn,
            Op::TakeMany(_) | Op::Sole(_) => first & !OWN_ITEMS,
            Op::List(_) => (all & !MET_IN_TURN) << 1 | in_turn,
            Op::Subsets(..) => first | (first & !MET_IN_TURN) << 1,
            Op::Length | Op::Contains | Op::SameItems | Op::Occurrences(_) | Op::Recall(_) => in_turn,
            Op::Choose(id) => {
                let choice = &self.game.choices[*id];
                for ((.., slot), levels) in choice.values.iter().zip(given) {
                    self.fill(&Place::Slot(*slot), levels);
                }
                let options = choice.called().and_then(|called| called.options.as_ref());
                options.map_or(0, |options| one_item(self.value(options)))
            }
            _ => all,
        }
    }

    fn holder(&self, place: &Place) -> Holder {
        match place {
            Place::Slot(slot) if let Some(variable) = self.declared.get(slot) => *variable,
            _ => Holder::Place(cells::Place::of(place)),
        }
    }

    fn declare(&mut self, slot: Slot, start: &Expr, levels: Levels) {
        self.declared.insert(slot, Holder::Variable(start));
        self.grow(Holder::Variable(start), levels);
    }

    fn fill(&mut self, place: &Place, levels: Levels) {
        if self.game.variable(place).is_some() {
            self.fill_state(cells::Place::of(place), levels);
        } else {
            self.grow(self.holder(place), levels);
        }
    }

    fn fill_state(&mut self, place: cells::Place, levels: Levels) {
        if !(self.is_laid_open)(place) {
            self.grow(Holder::Place(place), levels & !MET_IN_TURN);
        }
    }

    fn grow(&mut self, holder: Holder, levels: Levels) {
        if levels != 0 {
            let known = self.levels.entry(holder).or_default();
            self.has_grown |= levels & !*known != 0;
            *known |= levels;
        }
    }
}
