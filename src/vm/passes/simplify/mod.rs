//! Works out what is known before play: constants, ranges, tests that always come out one way, values that are at hand
//! already, and state that never changes, which becomes a table.

mod derived;
mod exits;
mod state;

use std::sync::Arc;

use super::assumptions::Assumptions;
use super::facts::{Facts, Key};
use super::range::Range;
use super::tidy::tidy;
use crate::lang::ir::Value;
use crate::vm::flat::{
    BlockId, Bounds, Cause, Constants, Exit, Function, Instruction, LocationId, Op, Operand, Place, Pure, Register,
    Test,
};

/// More entries of a table than this are not looked at one by one.
const MOST_ENTRIES: usize = 1 << 10;

/// The function must be in SSA form, and tidy. So is the result.
pub fn simplify(function: &mut Function, assumptions: &mut Assumptions<'_>) {
    rewrite(function, assumptions, false, &[]);
    tidy(function);
}

/// Also turns long arithmetic into tables. That hides it from the other passes, so it comes after them.
pub fn simplify_with_tables(function: &mut Function, assumptions: &mut Assumptions<'_>) {
    // What a loop hands round, such as a square on a ring, often has a range whatever it was given.
    let of_loops = rewrite(&mut function.clone(), assumptions, false, &[]);
    rewrite(function, assumptions, true, &of_loops);
    tidy(function);
}

/// Takes and gives, by register, the ranges of the loops' parameters.
fn rewrite(
    function: &mut Function,
    assumptions: &mut Assumptions<'_>,
    makes_tables: bool,
    of_loops: &[Option<Range>],
) -> Vec<Option<Range>> {
    let mut is_loop_head = vec![false; function.blocks.len()];
    for from in function.block_ids() {
        function.blocks[from].exit.edges().iter().for_each(|edge| is_loop_head[edge.to] |= edge.to <= from);
    }
    let mut simplifier = Simplifier {
        assumptions,
        known: (0..function.registers).map(|register| Known::unknown(Register(register))).collect(),
        arrivals: vec![None; function.blocks.len()],
        given: vec![Vec::new(); function.blocks.len()],
        facts: Facts::default(),
        kept: Vec::new(),
        location: LocationId::CALLER,
        block: Function::ENTRY,
        makes_tables,
    };
    simplifier.arrivals[Function::ENTRY] = Some(Arrival::default());
    for id in function.block_ids() {
        let Some(arrival) = simplifier.arrivals[id].take() else { continue };
        let block = &mut function.blocks[id];
        (simplifier.facts, simplifier.block) = (arrival.facts, id);
        if is_loop_head[id] {
            simplifier.facts.forget_the_state();
            for parameter in &block.parameters {
                simplifier.known[*parameter].range =
                    of_loops.get(parameter.index()).copied().flatten().unwrap_or(Range::ALL);
            }
        } else {
            simplifier.define_parameters(&block.parameters, &arrival.arguments);
        }
        let goes_on = std::mem::take(&mut block.instructions)
            .into_iter()
            .try_for_each(|instruction| simplifier.instruction(instruction));
        // An exit may need instructions of its own.
        block.exit = goes_on.map_or(Exit::GameOver, |()| simplifier.exit(std::mem::take(&mut block.exit)));
        block.instructions = std::mem::take(&mut simplifier.kept);
    }
    let mut found = vec![None; function.registers as usize];
    for (block, given) in function.blocks.iter().zip(&simplifier.given) {
        block.parameters.iter().zip(given).for_each(|(parameter, range)| found[*parameter] = Some(*range));
    }
    function.registers = simplifier.known.len() as u32;
    found
}

#[derive(Clone)]
struct Known {
    /// What stands in for the register.
    operand: Operand,
    range: Range,
    origin: Origin,
    derived: Option<derived::Derived>,
}

#[derive(Clone)]
enum Origin {
    Other,
    Test(Test, Operand, Operand),
    /// One more than this.
    Successor(Operand),
    /// An entry of this table.
    Table(Arc<Constants>),
}

impl Known {
    fn unknown(register: Register) -> Self {
        Self { operand: register.into(), range: Range::ALL, origin: Origin::Other, derived: None }
    }
}

/// What holds on all the ways into a block that have been seen.
#[derive(Clone, Default)]
struct Arrival {
    facts: Facts,
    /// For each parameter: the operand, if all ways give the same, and the range.
    arguments: Vec<(Option<Operand>, Range)>,
}

/// Methods that return an `Option` give `None` where play cannot get past the instruction.
struct Simplifier<'s, 'a> {
    assumptions: &'s mut Assumptions<'a>,
    known: Vec<Known>,
    arrivals: Vec<Option<Arrival>>,
    /// By block and parameter: all that it has been given, also from round a loop.
    given: Vec<Vec<Range>>,
    facts: Facts,
    kept: Vec<Instruction>,
    location: LocationId,
    block: BlockId,
    makes_tables: bool,
}

impl Simplifier<'_, '_> {
    fn define_parameters(&mut self, parameters: &[Register], arguments: &[(Option<Operand>, Range)]) {
        for (parameter, (operand, range)) in parameters.iter().zip(arguments) {
            self.known[*parameter].range = *range;
            self.known[*parameter].operand = operand.unwrap_or((*parameter).into());
        }
    }

    fn range(&self, operand: Operand) -> Range {
        match operand {
            Operand::Constant(value) => Range::only(value),
            Operand::Register(register) => self.facts.range(register).unwrap_or(self.known[register].range),
        }
    }

    fn resolved(&self, operand: Operand) -> Operand {
        let operand = operand.register().map_or(operand, |register| self.known[register].operand);
        self.range(operand).constant().map_or(operand, Operand::Constant)
    }

    fn narrow(&mut self, operand: Operand, range: Range) {
        if let Some(register) = operand.register()
            && range != self.range(operand)
        {
            self.facts.narrow(register, range);
        }
    }

    fn keep_effect(&mut self, op: Op, arguments: &[Operand]) {
        self.kept.push(Instruction { location: self.location, ..Instruction::new(op, arguments, None) });
    }

    fn keep(&mut self, op: Op, arguments: &[Operand], range: Range) -> Operand {
        let result = Register::from(self.known.len());
        self.known.push(Known { range, ..Known::unknown(result) });
        self.kept.push(Instruction { location: self.location, ..Instruction::new(op, arguments, Some(result)) });
        range.constant().map_or(result.into(), Operand::Constant)
    }

    fn keep_once(&mut self, key: Key, op: Op, arguments: &[Operand], range: Range) -> Operand {
        if let Some(result) = self.facts.result(key) {
            return self.resolved(result);
        }
        let result = self.keep(op, arguments, range);
        self.facts.remember(key, result);
        result
    }

    fn instruction(&mut self, Instruction { op, mut arguments, result, location }: Instruction) -> Option<()> {
        self.location = location;
        arguments.iter_mut().for_each(|argument| *argument = self.resolved(*argument));
        let value = self.operation(op, &arguments)?;
        if let Some(result) = result {
            self.known[result].operand = value;
        }
        Some(())
    }

    fn operation(&mut self, op: Op, arguments: &[Operand]) -> Option<Operand> {
        let [a, b, c] = std::array::from_fn(|index| arguments.get(index).copied().unwrap_or(Operand::Constant(0)));
        Some(match op {
            Op::Copy => a,
            Op::Pure(pure) => self.pure(pure, a, b),
            Op::Checked(operation) => {
                let (of_a, of_b) = (self.range(a), self.range(b));
                let folded = a.constant().zip(b.constant()).and_then(|(a, b)| operation.apply(a, b));
                match (folded, Range::unchecked(operation, of_a, of_b)) {
                    (Some(result), _) => result.into(),
                    (None, Some(pure)) => self.pure(pure, a, b),
                    _ => self.keep_once(
                        Key::Checked(operation, a, b),
                        op,
                        arguments,
                        Range::of_checked(operation, of_a, of_b),
                    ),
                }
            }
            Op::Select if b == c || !self.range(a).has(0) => b,
            Op::Select if a == Operand::Constant(0) => c,
            Op::Select => self.select(a, b, c),
            Op::Lookup(table, bounds) => self.lookup(&table, a, bounds),
            Op::Guard(cause) => self.guard(cause, [a, b, c]).map(|()| a)?,
            Op::Get(cell) => self.read(Place::Cell(cell), a, op, arguments),
            Op::Set(cell) => self.write(Place::Cell(cell), Operand::Constant(0), a, op, arguments),
            Op::Load(table, column, bounds) => self.load(table, column, bounds, a)?,
            Op::Store(table, column, bounds) => {
                let bounds = self.check_row(table, column, bounds, a)?;
                self.write(Place::Column(table, column), a, b, Op::Store(table, column, bounds), arguments)
            }
            Op::ClearAhead(has_rules) => self.clear_ahead(&has_rules, a),
            Op::Policy(_) | Op::Word | Op::Fuel | Op::IsGuided => self.keep(op, arguments, Range::ALL),
            Op::Draw(_) | Op::AgentDraw(_) => {
                let count = self.range(a);
                let outcomes = if count.low >= 0 { Range::new(0, (count.high - 1).max(0)) } else { Range::ALL };
                self.keep(op, arguments, outcomes)
            }
            Op::Spend if a == Operand::Constant(0) => a,
            Op::Count(_) if self.range(a).is_within(Range::new(0, self.assumptions.counters() - 1)) => {
                self.keep_effect(Op::Count(Bounds::Proved), arguments);
                a
            }
            Op::Spend | Op::Count(_) | Op::SetWord | Op::Seldom => {
                self.keep_effect(op, arguments);
                a
            }
            // Whoever is asked may deal the secrets afresh.
            Op::Call(_) | Op::Ask(_) => {
                self.facts.forget_the_state();
                self.keep(op, arguments, Range::ALL)
            }
            Op::Routine(ref routine) => {
                self.note_routine(routine, [a, b]);
                self.keep(op, arguments, Range::ALL)
            }
            Op::Length | Op::Item | Op::SetItem | Op::Push | Op::Truncate | Op::TakeFirst => {
                self.on_a_list(op, arguments)?
            }
        })
    }

    fn origin(&self, operand: Operand) -> &Origin {
        operand.register().map_or(&Origin::Other, |register| &self.known[register].origin)
    }

    /// Counting what passes a test is adding the test's outcome.
    fn select(&mut self, condition: Operand, then: Operand, otherwise: Operand) -> Operand {
        let is_one_more = match (then, otherwise) {
            (Operand::Constant(then), Operand::Constant(otherwise)) => then.checked_sub(otherwise) == Some(1),
            _ => matches!(self.origin(then), Origin::Successor(before) if *before == otherwise),
        };
        if is_one_more && self.range(condition).is_within(Range::new(0, 1)) {
            return self.pure(Pure::Add, otherwise, condition);
        }
        self.keep_arithmetic(
            None,
            Op::Select,
            &[condition, then, otherwise],
            self.range(then).union(self.range(otherwise)),
        )
    }

    fn negated(&mut self, truth: Operand) -> Option<Operand> {
        let Origin::Test(test, a, b) = *self.origin(truth) else { return None };
        let (test, a, b) = match test {
            Test::Equal => (Test::NotEqual, a, b),
            Test::NotEqual => (Test::Equal, a, b),
            Test::Less => (Test::AtMost, b, a),
            Test::AtMost => (Test::Less, b, a),
            Test::Below => return None,
        };
        Some(self.pure(Pure::Test(test), self.resolved(a), self.resolved(b)))
    }

    fn pure(&mut self, pure: Pure, a: Operand, b: Operand) -> Operand {
        use Operand::Constant;
        let (of_a, of_b) = (self.range(a), self.range(b));
        let range = Range::of_pure(pure, of_a, of_b);
        match (pure, a, b) {
            (Pure::Quotient | Pure::Modulo, _, Constant(0)) => {}
            (_, Constant(a), Constant(b)) => return pure.apply(a, b).into(),
            _ if range.low == range.high => return range.low.into(),
            (Pure::Add | Pure::Multiply, Constant(_), _) => return self.pure(pure, b, a),
            (Pure::Subtract, _, Constant(amount)) => return self.pure(Pure::Add, a, amount.wrapping_neg().into()),
            (Pure::Add, _, Constant(0)) | (Pure::Multiply | Pure::Quotient, _, Constant(1)) => return a,
            (Pure::Subtract, Constant(1), _) if let Some(negated) = self.negated(b) => return negated,
            (Pure::Min, ..) if of_a.high <= of_b.low => return a,
            (Pure::Min, ..) if of_b.high <= of_a.low => return b,
            (Pure::Max, ..) if of_a.low >= of_b.high => return a,
            (Pure::Max, ..) if of_b.low >= of_a.high => return b,
            (Pure::Modulo | Pure::Wrap, ..) if of_a.low >= 0 && of_a.high < of_b.low => return a,
            (Pure::Modulo, ..) if of_a.low >= 0 && of_a.high / 2 < of_b.low => return self.pure(Pure::Wrap, a, b),
            (Pure::Test(test), ..) if a == b => return Value::from(test.holds(0, 0)).into(),
            _ => {}
        }
        let result = self.keep_arithmetic(Some(Key::Pure(pure, a, b)), Op::Pure(pure), &[a, b], range);
        match (pure, b, result.register()) {
            (Pure::Test(test), _, Some(result)) => self.known[result].origin = Origin::Test(test, a, b),
            (Pure::Add, Constant(1), Some(result)) => self.known[result].origin = Origin::Successor(a),
            _ => {}
        }
        result
    }

    fn lookup(&mut self, table: &Arc<Constants>, index: Operand, bounds: Bounds) -> Operand {
        let (indices, last) = (self.range(index), table.entries.len() as Value - 1);
        let Some(inside) = indices.between(0, last) else { return table.missing.into() };
        let bounds = if inside == indices { Bounds::Proved } else { bounds };
        let entries = &table.entries[inside.low as usize..=inside.high as usize];
        let mut range = Range::new(table.lowest, table.highest);
        if entries.len() <= MOST_ENTRIES {
            range = Range::of(entries).unwrap_or(range);
        }
        if bounds == Bounds::Checked {
            range = range.union(Range::only(table.missing));
        }
        if let Some(value) = range.constant() {
            return value.into();
        }
        let key = Key::Lookup(Arc::as_ptr(table).addr(), index);
        let result = self.keep_once(key, Op::Lookup(table.clone(), bounds), &[index], range);
        if let (Some(result), Bounds::Proved) = (result.register(), bounds) {
            self.known[result].origin = Origin::Table(table.clone());
            self.derive_entry(result, table, index);
        }
        result
    }

    fn guard(&mut self, cause: Arc<Cause>, arguments @ [value, lowest, highest]: [Operand; 3]) -> Option<()> {
        let [range, lowest, highest] = [value, lowest, highest].map(|operand| self.range(operand));
        if range.low < lowest.high || range.high > highest.low {
            self.keep_effect(Op::Guard(cause), &arguments);
            self.narrow(value, range.between(lowest.low, highest.high)?);
        }
        Some(())
    }
}
