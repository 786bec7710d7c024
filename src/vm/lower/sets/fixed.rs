//! What reads only state that never changes is worked out before play. Its plain code is run, so its cost comes out too.

use std::collections::BTreeMap;
use std::ops::RangeInclusive;

use smallvec::SmallVec;

use super::Sets;
use super::attempts::Binding;
use super::bits::Bits;
use super::lanes::Lanes;
use crate::lang::ir::{self, Expr, Slot, Stretch, Table, Type, Value};
use crate::vm::flat::{Exit, Function, Instruction, Op, Operand, Place, Routine};
use crate::vm::lower::builder::Builder;
use crate::vm::lower::constant;

/// In instructions, for one run.
const LONGEST_RUN: usize = 20_000;
/// The handle of the list that takes the items.
const ITEMS: Value = -2;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Wanted {
    Value,
    /// As a loop goes through them, which for some lists costs less than building them.
    Items,
    ItemsOfABuiltList,
}

#[derive(Clone, Default)]
pub struct Outcome {
    pub value: Value,
    pub items: Vec<Value>,
    pub steps: Value,
    pub is_fault: bool,
}

enum Stop {
    Fault,
    NotFixed,
}

/// The slots that it reads, and does not bind itself.
pub fn free_slots(expr: &Expr) -> SmallVec<[Slot; 4]> {
    fn find(expr: &Expr, bound: &mut Vec<Slot>, free: &mut SmallVec<[Slot; 4]>) {
        let (outside, slot, inside): (&Expr, Slot, &[&Expr]) = match expr {
            Expr::Get(ir::Place::Slot(slot)) if !bound.contains(slot) && !free.contains(slot) => {
                return free.push(*slot);
            }
            Expr::Const(_) | Expr::Get(ir::Place::Slot(_)) => return,
            Expr::Get(ir::Place::Field(_, _, row, _)) => return find(row, bound, free),
            Expr::Op(ir::Op::Let(slot) | ir::Op::LivingOf(slot), parts, _) => (&parts[0], *slot, &[&parts[1]]),
            Expr::Op(_, operands, _) => return operands.iter().for_each(|operand| find(operand, bound, free)),
            Expr::Query(query) => (&query.source, query.slot, &[&query.filter, &query.value]),
        };
        find(outside, bound, free);
        bound.push(slot);
        inside.iter().for_each(|part| find(part, bound, free));
        bound.pop();
    }
    let mut free = SmallVec::new();
    find(expr, &mut Vec::new(), &mut free);
    free
}

/// Whether its value may be a list that it builds. Working it out again would overwrite that.
pub fn builds_its_value(expr: &Expr) -> bool {
    fn builds(expr: &Expr, built: &mut Vec<Slot>) -> bool {
        match expr {
            _ if expr.own_list().is_some() => true,
            Expr::Get(ir::Place::Slot(slot)) => built.contains(slot),
            Expr::Const(_) | Expr::Get(_) | Expr::Query(_) => false,
            Expr::Op(ir::Op::Let(slot) | ir::Op::LivingOf(slot), parts, _) => {
                if builds(&parts[0], built) {
                    built.push(*slot);
                }
                builds(&parts[1], built)
            }
            Expr::Op(ir::Op::If, parts, _) => parts[1..].iter().any(|arm| builds(arm, built)),
            Expr::Op(ir::Op::Tried | ir::Op::Must(_), inner, _) => builds(&inner[0], built),
            Expr::Op(ir::Op::Entry(_) | ir::Op::Spread, ..) => true,
            Expr::Op(_, operands, _) => matches!(operands.last(), Some(Expr::Op(ir::Op::Nested(..), ..))),
        }
    }
    builds(expr, &mut Vec::new())
}

/// The living of a camp are counted at another cost than they are listed.
pub fn counts_heads(expr: &Expr) -> bool {
    expr.contains(|part| matches!(part, Expr::Op(ir::Op::LivingOf(_), ..)))
}

/// Whether its items may be packed lists or records.
fn has_entries(expr: &Expr) -> bool {
    expr.contains(|part| match part {
        Expr::Op(ir::Op::Opened(..), list, _) => list[0].constant().is_none(),
        Expr::Op(op, ..) => matches!(op, ir::Op::Entry(_) | ir::Op::Nested(..)),
        _ => false,
    })
}

impl Sets<'_> {
    /// `None` if it reads something that may change.
    pub(super) fn run(&mut self, function: &Function, arguments: &[Value]) -> Option<Outcome> {
        let mut run =
            Frame { sets: self, registers: vec![0; function.registers as usize], lists: BTreeMap::new(), steps: 0 };
        for (parameter, argument) in function.blocks[Function::ENTRY].parameters.iter().zip(arguments) {
            run.registers[*parameter] = *argument;
        }
        let (mut block, mut work) = (&function.blocks[Function::ENTRY], 0);
        let result = loop {
            work += block.size();
            if let Err(stop) = block.instructions.iter().try_for_each(|instruction| run.instruction(instruction)) {
                break Err(stop);
            }
            match (&block.exit, block.exit.edge_taken(|operand| Some(run.value(operand)))) {
                (Exit::Return(value), _) => break Ok(run.value(*value)),
                (_, Some(edge)) if work < LONGEST_RUN => block = &function.blocks[edge.to],
                _ => break Err(Stop::NotFixed),
            }
        };
        let (items, steps) = (run.lists.remove(&ITEMS).unwrap_or_default(), run.steps);
        self.work += work;
        match result {
            Ok(value) => Some(Outcome { value, items, steps, is_fault: false }),
            Err(Stop::Fault) => Some(Outcome { is_fault: true, ..Outcome::default() }),
            Err(Stop::NotFixed) => None,
        }
    }

    /// The values that a slot can have, by what is done with it.
    pub(super) fn domain(&self, slot: Slot, expr: &Expr) -> Option<(Type, RangeInclusive<Value>)> {
        let (game, is_it) = (&self.plain.game, |part: &Expr| *part == Expr::slot(slot));
        let directions = game.board.as_ref().and_then(|board| board.grid).map(|grid| Type::Enum(grid.direction));
        let mut found = None;
        expr.visit(&mut |part| {
            let of = match part {
                Expr::Get(ir::Place::Field(Table::Players, _, row, _)) if is_it(row) => Some(Type::Player),
                Expr::Get(ir::Place::Field(Table::Squares, _, row, _)) if is_it(row) => Some(Type::Square),
                Expr::Op(op, operands, _) => match (op, operands.iter().position(is_it)) {
                    (ir::Op::Present(of), Some(0)) => Some(of.clone()),
                    (ir::Op::Squares(_, Stretch::Row | Stretch::Column), Some(0)) => Some(Type::Int),
                    (ir::Op::Squares(..) | ir::Op::Beside, Some(1)) => directions.clone(),
                    (ir::Op::Squares(..) | ir::Op::Beside | ir::Op::Ahead | ir::Op::Neighbours, Some(0)) => {
                        Some(Type::Square)
                    }
                    _ => None,
                },
                _ => None,
            };
            found = found.take().or(of);
        });
        let values = match found.as_ref()? {
            Type::Player => 1..=self.start.player_count(),
            Type::Square => self.squares(),
            Type::Enum(id) => 0..=game.members(*id).len() as Value - 1,
            Type::Int => 1..=self.start.get(Slot::ROWS).max(self.start.get(Slot::COLUMNS)),
            _ => return None,
        };
        Some((found?, values))
    }
}

struct Frame<'r, 'g> {
    sets: &'r Sets<'g>,
    registers: Vec<Value>,
    /// Those that it has begun itself.
    lists: BTreeMap<Value, Vec<Value>>,
    steps: Value,
}

impl Frame<'_, '_> {
    fn value(&self, operand: Operand) -> Value {
        match operand {
            Operand::Register(register) => self.registers[register],
            Operand::Constant(value) => value,
        }
    }

    fn list(&self, handle: Value) -> Result<&[Value], Stop> {
        match self.lists.get(&handle) {
            Some(items) => Ok(items),
            None => self.sets.fixed_list(handle).ok_or(Stop::NotFixed),
        }
    }

    fn read(&self, place: Place, row: Value) -> Result<Value, Stop> {
        if !self.sets.is_fixed(place) {
            return Err(Stop::NotFixed);
        }
        Ok(self.sets.start.values[self.sets.start.address(place, row).ok_or(Stop::Fault)?])
    }

    fn instruction(&mut self, instruction: &Instruction) -> Result<(), Stop> {
        let argument = |index: usize| instruction.arguments.get(index).map_or(0, |argument| self.value(*argument));
        let (a, b, c) = (argument(0), argument(1), argument(2));
        let result = match &instruction.op {
            Op::Copy => a,
            Op::Pure(pure) => pure.apply(a, b),
            Op::Checked(operation) => operation.apply(a, b).ok_or(Stop::Fault)?,
            Op::Select if a != 0 => b,
            Op::Select => c,
            Op::Lookup(table, _) => table.get(a),
            Op::Guard(_) if (b..=c).contains(&a) => 0,
            Op::Guard(_) => return Err(Stop::Fault),
            Op::Routine(routine) if matches!(**routine, Routine::Fail(_)) => return Err(Stop::Fault),
            Op::Get(cell) => self.read(Place::Cell(*cell), 0)?,
            Op::Load(table, column, _) => self.read(Place::Column(*table, *column), a)?,
            Op::Length => self.list(a)?.len() as Value,
            Op::Item => *self.list(a)?.get(b as usize).ok_or(Stop::Fault)?,
            Op::Truncate if b == 0 => {
                self.lists.insert(a, Vec::new());
                0
            }
            Op::Push => {
                self.lists.get_mut(&a).ok_or(Stop::NotFixed)?.push(b);
                0
            }
            Op::Spend => {
                self.steps += a;
                0
            }
            _ => return Err(Stop::NotFixed),
        };
        if let Some(register) = instruction.result {
            self.registers[register] = result;
        }
        Ok(())
    }
}

impl Builder<'_, '_> {
    /// The plain code of an expression by itself. Each slot that it reads must be a parameter, or hold a constant.
    pub(super) fn by_itself(&mut self, expr: &Expr, parameters: &[Slot], wanted: Wanted) -> Option<Function> {
        let sets = self.lowering.sets.as_ref()?;
        let may_change = |part: &Expr| match part {
            Expr::Get(place @ ir::Place::Field(..)) => !sets.is_fixed(Place::of(place)),
            _ => false,
        };
        let is_unfit = if wanted == Wanted::Value { builds_its_value(expr) } else { has_entries(expr) };
        if is_unfit || expr.contains(may_change) || self.is_out_of_work() {
            return None;
        }
        let mut constants = Vec::new();
        for slot in free_slots(expr).into_iter().filter(|slot| !parameters.contains(slot)) {
            match (self.binding(slot), self.bound(slot)) {
                (None, None) => {}
                (None, Some(value @ Operand::Constant(_))) => constants.push((slot, value)),
                _ => return None,
            }
        }
        let (lists, neighbours, attempt) = (self.lowering.lists.len(), self.lowering.neighbours, self.attempt);
        let function = self.lowering.build(|b| {
            (b.attempt, b.bindings) = (attempt, constants);
            for slot in parameters {
                let parameter = b.parameter();
                b.bindings.push((*slot, parameter));
            }
            let items = match wanted {
                Wanted::Value => {
                    let value = b.expr(expr);
                    return b.give_back(value);
                }
                Wanted::Items => b.items(expr),
                Wanted::ItemsOfABuiltList => {
                    let list = b.expr(expr);
                    b.items_of(list)
                }
            };
            b.clear(constant(ITEMS));
            b.each_item(items, |b, item, _| b.push(constant(ITEMS), item));
        });
        // The handles of its own lists could be those of the input's.
        let has_lists = self.lowering.lists.len() > lists;
        self.lowering.lists.truncate(lists);
        self.lowering.neighbours = neighbours;
        (!has_lists).then_some(function)
    }

    /// By lane, and paid for. Also gives the active lanes that have no fault. It writes nothing if it fails.
    pub(super) fn work_out(&mut self, expr: &Expr, active: &Bits, wanted: Wanted) -> Option<(Vec<Outcome>, Bits)> {
        let (mut slots, mut known) = (Vec::new(), Vec::new());
        for slot in free_slots(expr) {
            if let Some(Binding::Lanes(Lanes::Known(values))) = self.binding(slot) {
                slots.push(slot);
                known.push(values.clone());
            }
        }
        let function = self.by_itself(expr, &slots, wanted)?;
        let sets = self.lowering.sets.as_mut()?;
        let mut outcomes = vec![Outcome::default(); active.lanes().last().map_or(0, |last| last + 1)];
        let mut earlier: BTreeMap<Vec<Value>, usize> = BTreeMap::new();
        for lane in active.lanes() {
            let arguments = Vec::from_iter(known.iter().map(|values| values[lane]));
            outcomes[lane] = match earlier.get(&arguments) {
                Some(same) => outcomes[*same].clone(),
                None => sets.run(&function, &arguments)?,
            };
            earlier.insert(arguments, lane);
        }
        let active = self.rely_on_none(&active.those(|lane| outcomes[lane].is_fault), active);
        let steps = self.weigh(&active, |lane| outcomes[lane].steps);
        self.pay(steps, 1);
        Some((outcomes, active))
    }

    /// A slot that holds some player, and that the expression reads.
    pub(super) fn free_player(&self, expr: &Expr) -> Option<Slot> {
        let sets = self.lowering.sets.as_ref()?;
        free_slots(expr).into_iter().find(|slot| {
            matches!((self.binding(*slot), self.bound(*slot)), (None, Some(Operand::Register(_))))
                && matches!(sets.domain(*slot, expr), Some((Type::Player, _)))
        })
    }
}
