//! Writes one function, instruction by instruction. The other files of this folder add what it can write.

use std::sync::Arc;

use super::decisions::Decision;
use super::early::EarlyReader;
use super::measures::Quick;
use super::sets::{Attempt, Binding};
use super::{Lowering, Shared, TERMS_PER_STEP, constant};
use crate::lang::diagnostics::Span;
use crate::lang::ir::{self, Column, Game, SiteId, Slot, Table, Value, Written};
use crate::vm::flat::{
    Block, BlockId, Bounds, Cause, Cell, Exit, Function, Instruction, Location, LocationId, Op, Operand, Place, Pure,
    Register, Routine, Test,
};

pub struct Builder<'l, 'g> {
    pub lowering: &'l mut Lowering<'g>,
    pub game: &'g Game,
    function: Function,
    current: BlockId,
    /// `None` in code that many rules share.
    site: Option<SiteId>,
    span: Span,
    /// The slots that are in registers, innermost last. Any other slot is a cell.
    pub bindings: Vec<(Slot, Operand)>,
    pub is_in_template: bool,
    /// The rule whose statements are being lowered.
    pub rule: Option<ir::RuleId>,
    pub decision: Option<Decision>,
    /// The player who is choosing, and so must not see what is sealed.
    pub viewer: Option<Operand>,
    /// The player from whose agent's stream chance is drawn.
    pub drawer: Option<Operand>,
    /// Present in the quick form of a measure, and in a shortcut that may still hand over.
    pub quick: Option<Quick>,
    /// The index of the item that the next statement removes.
    pub just_found: Option<Operand>,
    pub uses_sets: bool,
    /// Present in a shortcut.
    pub attempt: Option<Attempt>,
    /// Each with its position in `bindings`.
    pub set_bindings: Vec<(usize, Binding)>,
    /// Present in code that runs while the input is read.
    pub early_reader: Option<EarlyReader>,
}

impl<'l, 'g> Builder<'l, 'g> {
    pub fn new(lowering: &'l mut Lowering<'g>) -> Self {
        Self {
            game: lowering.game,
            lowering,
            function: Function { blocks: vec![Block::default()], registers: 0 },
            current: Function::ENTRY,
            site: None,
            span: Span::default(),
            bindings: Vec::new(),
            is_in_template: false,
            rule: None,
            decision: None,
            viewer: None,
            drawer: None,
            quick: None,
            just_found: None,
            uses_sets: false,
            attempt: None,
            set_bindings: Vec::new(),
            early_reader: None,
        }
    }

    pub fn finish(mut self) -> Function {
        self.function.blocks[self.current].exit = Exit::Return(constant(0));
        self.function
    }

    pub fn mark(&self) -> Mark {
        let (block, instructions) = (self.current, self.function.blocks[self.current].instructions.len());
        Mark { block, instructions, blocks: self.function.blocks.len(), registers: self.function.registers }
    }

    /// In instructions.
    pub fn written_since(&self, mark: &Mark) -> usize {
        let in_new_blocks: usize = self.function.blocks.iter().skip(mark.blocks).map(Block::size).sum();
        in_new_blocks + self.function.blocks[mark.block].instructions.len() - mark.instructions
    }

    /// Nothing may have been written since into an earlier block than that of the mark.
    pub fn take_back(&mut self, mark: Mark) {
        self.function.blocks.truncate(mark.blocks);
        let block = &mut self.function.blocks[mark.block];
        block.instructions.truncate(mark.instructions);
        (block.exit, self.current, self.function.registers) = (Exit::default(), mark.block, mark.registers);
    }

    // ---- Places in the rule file

    pub fn at_site<T>(&mut self, site: impl Into<Option<SiteId>>, inside: impl FnOnce(&mut Self) -> T) -> T {
        let outer = (self.site, self.span);
        (self.site, self.span) = (site.into(), Span::default());
        let result = inside(self);
        (self.site, self.span) = outer;
        result
    }

    pub fn at<T>(&mut self, Written(span): Written, inside: impl FnOnce(&mut Self) -> T) -> T {
        let outer = self.span;
        if span != Span::default() {
            self.span = span;
        }
        let result = inside(self);
        self.span = outer;
        result
    }

    pub fn site(&self) -> Option<SiteId> {
        self.site
    }

    fn location(&mut self) -> LocationId {
        // A shortcut has no fault.
        let (Some(site), None) = (self.site, self.attempt) else { return LocationId::CALLER };
        let (location, locations) = (Location { site, span: self.span }, &mut self.lowering.locations);
        if locations.len() == 1 || locations.last() != Some(&location) {
            locations.push(location);
        }
        (locations.len() - 1).into()
    }

    // ---- Instructions

    fn append(&mut self, op: Op, arguments: &[Operand], result: Option<Register>) {
        self.watch_attempt(&op);
        if !self.forestall_fault(&op, arguments) {
            return;
        }
        let location = if op.is_removable() { LocationId::CALLER } else { self.location() };
        let instruction = Instruction { location, ..Instruction::new(op, arguments, result) };
        self.function.blocks[self.current].instructions.push(instruction);
    }

    /// An instruction with a result.
    pub fn compute(&mut self, op: Op, arguments: &[Operand]) -> Operand {
        let result = self.function.new_register();
        self.append(op, arguments, Some(result));
        result.into()
    }

    /// An instruction without one.
    pub fn perform(&mut self, op: Op, arguments: &[Operand]) {
        self.append(op, arguments, None);
    }

    pub fn parameter(&mut self) -> Operand {
        let register = self.function.new_register();
        self.function.blocks[Function::ENTRY].parameters.push(register);
        register.into()
    }

    pub fn variable(&mut self, value: impl Into<Operand>) -> Register {
        let register = self.unset_variable();
        self.assign(register, value);
        register
    }

    pub fn unset_variable(&mut self) -> Register {
        self.function.new_register()
    }

    pub fn assign(&mut self, variable: Register, value: impl Into<Operand>) {
        self.append(Op::Copy, &[value.into()], Some(variable));
    }

    pub fn increase(&mut self, variable: Register, by: impl Into<Operand>) {
        self.append(Op::Pure(Pure::Add), &[variable.into(), by.into()], Some(variable));
    }

    pub fn pure(&mut self, op: Pure, a: impl Into<Operand>, b: impl Into<Operand>) -> Operand {
        match (a.into(), b.into()) {
            (Operand::Constant(a), Operand::Constant(b)) => constant(op.apply(a, b)),
            (a, b) => self.compute(Op::Pure(op), &[a, b]),
        }
    }

    pub fn add(&mut self, a: impl Into<Operand>, b: impl Into<Operand>) -> Operand {
        self.pure(Pure::Add, a, b)
    }

    pub fn subtract(&mut self, a: impl Into<Operand>, b: impl Into<Operand>) -> Operand {
        self.pure(Pure::Subtract, a, b)
    }

    pub fn get(&mut self, cell: Cell) -> Operand {
        let now = self.compute(Op::Get(cell), &[]);
        let now = self.as_set_up(Place::Cell(cell), constant(0), now);
        self.as_seen(Place::Cell(cell), constant(0), now)
    }

    pub fn set(&mut self, cell: Cell, value: impl Into<Operand>) {
        self.perform(Op::Set(cell), &[value.into()]);
    }

    /// Gives the new value.
    pub fn add_to(&mut self, cell: Cell, amount: Value) -> Operand {
        let old = self.get(cell);
        let new = self.add(old, amount);
        self.set(cell, new);
        new
    }

    pub fn load(&mut self, table: Table, column: Column, row: impl Into<Operand>) -> Operand {
        let row = row.into();
        let now = self.compute(Op::Load(table, column, Bounds::Checked), &[row]);
        let now = self.as_set_up(Place::Column(table, column), row, now);
        self.as_seen(Place::Column(table, column), row, now)
    }

    pub fn store(&mut self, table: Table, column: Column, row: impl Into<Operand>, value: impl Into<Operand>) {
        self.perform(Op::Store(table, column, Bounds::Checked), &[row.into(), value.into()]);
    }

    pub fn guard(&mut self, value: Operand, lowest: impl Into<Operand>, highest: impl Into<Operand>, cause: Cause) {
        let arguments = [value, lowest.into(), highest.into()];
        match arguments.map(Operand::constant) {
            [Some(value), Some(lowest), Some(highest)] if (lowest..=highest).contains(&value) => {}
            _ => self.perform(Op::Guard(Arc::new(cause)), &arguments),
        }
    }

    pub fn fail(&mut self, cause: Cause, values: &[Operand]) {
        self.routine(Routine::Fail(cause), values);
        self.exit(Exit::GameOver);
    }

    pub fn routine(&mut self, routine: Routine, arguments: &[Operand]) {
        self.perform(Op::routine(routine), arguments);
    }

    pub fn call(&mut self, shared: Shared, arguments: &[Operand]) -> Operand {
        let function = self.lowering.shared(shared);
        self.compute(Op::Call(function), arguments)
    }

    // ---- Fuel

    pub fn spend(&mut self, steps: impl Into<Operand>) {
        let steps = steps.into();
        if steps != constant(0) {
            self.perform(Op::Spend, &[steps]);
        }
    }

    /// Pays for running this much code.
    pub fn spend_on_terms(&mut self, terms: u64) {
        self.spend((terms / TERMS_PER_STEP) as Value);
    }

    /// Pays a step for every `per_step` of `count`.
    pub fn spend_on_many(&mut self, count: impl Into<Operand>, per_step: Value) {
        let steps = self.pure(Pure::Quotient, count, per_step);
        self.spend(steps);
    }

    // ---- Blocks

    pub fn new_block(&mut self) -> BlockId {
        self.function.add_block(Block::default())
    }

    /// Ends the block. What is written next cannot be reached, unless `resume_at` comes first.
    pub fn exit(&mut self, exit: Exit) {
        self.function.blocks[self.current].exit = exit;
        self.current = self.new_block();
    }

    /// Goes on writing in a block that is still empty.
    pub fn resume_at(&mut self, block: BlockId) {
        let unreached = std::mem::replace(&mut self.current, block);
        if unreached.index() + 1 == self.function.blocks.len() && unreached != block {
            self.function.blocks.pop();
        }
    }

    pub fn jump(&mut self, to: BlockId) {
        self.exit(Exit::Jump(to.into()));
    }

    pub fn fall_into(&mut self, block: BlockId) {
        self.function.blocks[self.current].exit = Exit::Jump(block.into());
        self.current = block;
    }

    pub fn give_back(&mut self, value: impl Into<Operand>) {
        self.exit(Exit::Return(value.into()));
    }

    pub fn branch(
        &mut self,
        test: Test,
        a: impl Into<Operand>,
        b: impl Into<Operand>,
        then: BlockId,
        otherwise: BlockId,
    ) {
        self.exit(match (a.into(), b.into()) {
            (Operand::Constant(a), Operand::Constant(b)) => {
                Exit::Jump(if test.holds(a, b) { then } else { otherwise }.into())
            }
            (a, b) => Exit::Branch(test, [a, b], Box::new([then.into(), otherwise.into()])),
        });
    }

    /// Goes on if the test holds, and otherwise jumps.
    pub fn require(&mut self, test: Test, a: impl Into<Operand>, b: impl Into<Operand>, otherwise: BlockId) {
        let next = self.new_block();
        self.branch(test, a, b, next, otherwise);
        self.resume_at(next);
    }

    pub fn when(&mut self, test: Test, a: impl Into<Operand>, b: impl Into<Operand>, then: impl FnOnce(&mut Self)) {
        let after = self.new_block();
        self.require(test, a, b, after);
        then(self);
        self.fall_into(after);
    }

    /// Runs the case for the value, if there is one. The cases must differ.
    pub fn switch<T>(&mut self, value: Operand, mut cases: Vec<(Value, T)>, mut run: impl FnMut(&mut Self, Value, T)) {
        cases.sort_by_key(|(case, _)| *case);
        let after = self.new_block();
        let blocks: Vec<BlockId> = cases.iter().map(|_| self.new_block()).collect();
        let edges = blocks.iter().copied().chain([after]).map(Into::into).collect();
        self.exit(Exit::Switch(value, cases.iter().map(|(case, _)| *case).collect(), edges));
        for (block, (case, item)) in blocks.into_iter().zip(cases) {
            self.resume_at(block);
            run(self, case, item);
            self.jump(after);
        }
        self.resume_at(after);
    }

    /// Runs `body` for each index below `count`, which is at least 0 and must not change meanwhile.
    pub fn repeat(&mut self, count: impl Into<Operand>, body: impl FnOnce(&mut Self, Pass)) {
        let index = self.variable(0);
        let [head, next, done] = [(); 3].map(|()| self.new_block());
        self.fall_into(head);
        self.require(Test::Below, index, count, done);
        body(self, Pass { index: index.into(), next, done });
        self.fall_into(next);
        self.increase(index, 1);
        self.jump(head);
        self.resume_at(done);
    }

    /// Slots that are bound inside are forgotten afterwards.
    pub fn scoped<T>(&mut self, inside: impl FnOnce(&mut Self) -> T) -> T {
        let outer = self.bindings.len();
        let result = inside(self);
        self.bindings.truncate(outer);
        result
    }

    pub fn with_slot<T>(&mut self, slot: Slot, value: Operand, inside: impl FnOnce(&mut Self) -> T) -> T {
        self.scoped(|b| {
            b.bindings.push((slot, value));
            inside(b)
        })
    }

    pub fn bound(&self, slot: Slot) -> Option<Operand> {
        self.bindings.iter().rfind(|(bound, _)| *bound == slot).map(|(_, value)| *value)
    }

    pub fn new_list(&mut self) -> Operand {
        constant(self.lowering.new_list(Vec::new()).handle())
    }

    pub fn player_count(&mut self) -> Operand {
        self.known(self.game.player_count).unwrap_or_else(|| self.get(Cell::PLAYER_COUNT))
    }

    pub fn known(&self, formula: ir::FormulaId) -> Option<Operand> {
        self.game.formulas[formula].expr.constant().map(constant)
    }
}

/// How far a function had been written.
pub struct Mark {
    block: BlockId,
    instructions: usize,
    blocks: usize,
    registers: u32,
}

/// One pass of a loop.
#[derive(Clone, Copy)]
pub struct Pass {
    pub index: Operand,
    /// Where to jump to go on with the next pass, and to leave the loop.
    pub next: BlockId,
    pub done: BlockId,
}
