//! The interpreter: the reference for what the flat program means. It can pause at a draw or a choice, and go on later.

use smallvec::SmallVec;

use super::bytecode::{Bytecode, Code, Source};
use super::pause::{Draw, Pause, Pauses, Question};
use super::{Executable, Fallible, Fault, Flow, Machine, State};
use crate::lang::ir::{Arithmetic, Column, Table, Value};
use crate::vm::flat::{Bounds, Cause, FunctionId, LocationId, Routine, branch};

/// The running functions, outermost first, and their registers.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Stack {
    frames: Vec<Frame>,
    registers: Vec<Value>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
struct Frame {
    function: FunctionId,
    /// The code to run next.
    position: usize,
    /// Where its registers start.
    base: usize,
    /// The register that waits for a call's result, or a draw's outcome.
    awaiting: u32,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Progress {
    Stopped(Flow),
    /// [`Stack::answer`] must give its outcome before play goes on.
    Paused(Pause),
}

/// Why the innermost function doesn't go on to its next code.
enum Transfer<'c> {
    Call(FunctionId, &'c [Source]),
    Return(Value),
    /// At the code before the frame's position.
    Pause,
    GameOver,
}

impl Stack {
    pub fn begin(&mut self, code: &Bytecode, function: FunctionId, arguments: &[Value]) {
        self.frames.clear();
        self.enter(code, function, 0);
        self.registers[1..=arguments.len()].copy_from_slice(arguments);
    }

    /// As `clone_from`, in the room that this has.
    pub(super) fn copy_from(&mut self, other: &Self) {
        self.frames.clone_from(&other.frames);
        self.registers.clone_from(&other.registers);
    }

    /// Outermost first. It must have paused at a question.
    pub fn calls(&self, code: &Bytecode) -> Vec<super::PausedCall> {
        let call = |frame: &Frame| {
            let (function, packed) = (frame.function, code.function(frame.function));
            let index = packed.stops.partition_point(|(position, _)| *position < frame.position);
            let block = packed.stops[index].1;
            let stop = packed.stops[..index].iter().rev().take_while(|(_, other)| *other == block).count();
            let registers = packed.sources.iter().map(|source| read(&self.registers[frame.base..], source));
            super::PausedCall { function, block, stop, registers: registers.collect() }
        };
        self.frames.iter().map(call).collect()
    }

    pub fn answer(&mut self, outcome: u64) {
        if let Some(frame) = self.frames.last() {
            self.registers[frame.base + frame.awaiting as usize] = outcome as Value;
        }
    }

    #[inline]
    fn enter(&mut self, code: &Bytecode, function: FunctionId, base: usize) {
        let end = base + code.function(function).frame_size;
        if self.registers.len() < end {
            self.registers.resize(end, 0);
        }
        self.registers[base] = 0;
        self.frames.push(Frame { function, position: 0, base, awaiting: 0 });
    }
}

#[inline(always)]
fn read(registers: &[Value], source: &Source) -> Value {
    registers[source.register as usize].wrapping_add(source.offset.into())
}

/// The register that waits, and for what.
fn pause_at(code: &Code, r: &[Value]) -> (u32, Pause) {
    let draw = |kind: &_, count, detail, agent| {
        Pause::Draw(Draw { kind: *kind, count: read(r, count) as u64, detail: read(r, detail), agent })
    };
    match code {
        Code::Draw(kind, to, count, detail) => (*to, draw(kind, count, detail, 0)),
        Code::AgentDraw(kind, to, [count, detail, player]) => (*to, draw(kind, count, detail, read(r, player))),
        Code::Policy(choice, to, player) => (*to, Pause::Policy(*choice, read(r, player))),
        Code::Ask(choice, to, sources) => {
            let [proposed, player, options] = [read(r, &sources[0]), read(r, &sources[1]), read(r, &sources[2])];
            let values = sources[3..].iter().map(|source| read(r, source)).collect();
            (*to, Pause::Ask(Question { choice: *choice, player, options, proposed: proposed as u64, values }))
        }
        Code::Routine(to, ..) => (*to, Pause::Shown),
        _ => unreachable!("no other code pauses"),
    }
}

#[cold]
fn unproved(bounds: Bounds) {
    assert_eq!(bounds, Bounds::Checked, "an index that a pass took to be in range is not");
}

impl Executable {
    /// Goes on with the state's stack, which must be one of `code`.
    pub fn resume(&self, code: &Bytecode, m: &mut Machine, pauses: Pauses) -> Fallible<Progress> {
        // A template runs inside this, on a stack of its own.
        let mut stack = std::mem::take(&mut m.state.stack);
        let progress = self.run_frames(code, m, &mut stack, pauses).map_err(|fault| {
            let locations =
                stack.frames.iter().rev().map(|frame| code.function(frame.function).locations[frame.position - 1]);
            locations.fold(fault, |fault, location| self.locate(fault, location))
        });
        match (&progress, stack.frames.last()) {
            (Ok(Progress::Paused(_)), Some(frame)) => {
                stack.registers.truncate(frame.base + code.function(frame.function).frame_size)
            }
            _ => {
                stack.frames.clear();
                stack.registers.clear();
            }
        }
        m.state.stack = stack;
        progress
    }

    /// Gives a fault this place, unless it has one.
    pub fn locate(&self, mut fault: Box<Fault>, location: LocationId) -> Box<Fault> {
        if location != LocationId::CALLER {
            fault.location.get_or_insert(self.program.locations[location]);
        }
        fault
    }

    fn run_frames(&self, code: &Bytecode, m: &mut Machine, stack: &mut Stack, pauses: Pauses) -> Fallible<Progress> {
        let mut result = 0;
        while let Some(frame) = stack.frames.last_mut() {
            let (function, base) = (code.function(frame.function), frame.base);
            let registers = &mut stack.registers[base..base + function.frame_size];
            match self.run_codes(&function.codes, frame, registers, m, pauses)? {
                Transfer::Call(callee, arguments) => {
                    let callee_base = base + function.frame_size;
                    stack.enter(code, callee, callee_base);
                    let (own, of_callee) = stack.registers[base..].split_at_mut(function.frame_size);
                    of_callee[1..]
                        .iter_mut()
                        .zip(arguments)
                        .for_each(|(parameter, source)| *parameter = read(own, source));
                }
                Transfer::Return(value) => {
                    stack.frames.pop();
                    stack.answer(value as u64);
                    result = value;
                }
                Transfer::Pause => {
                    let pause;
                    (frame.awaiting, pause) = pause_at(&function.codes[frame.position - 1], registers);
                    return Ok(Progress::Paused(pause));
                }
                Transfer::GameOver => return Ok(Progress::Stopped(Flow::GameOver)),
            }
        }
        Ok(Progress::Stopped(Flow::Returned(result)))
    }

    #[inline(always)]
    fn run_codes<'c>(
        &self,
        codes: &'c [Code],
        frame: &mut Frame,
        r: &mut [Value],
        m: &mut Machine,
        pauses: Pauses,
    ) -> Fallible<Transfer<'c>> {
        let mut position = frame.position;
        let transfer = loop {
            let code = &codes[position];
            position += 1;
            match code {
                Code::Constant(to, value) => r[*to as usize] = *value,
                Code::Copy(to, value) => r[*to as usize] = read(r, value),
                Code::Add(to, a, b) => r[*to as usize] = read(r, a).wrapping_add(read(r, b)),
                Code::Pure(pure, to, a, b) => r[*to as usize] = pure.apply(read(r, a), read(r, b)),
                Code::CheckedAdd(to, a, b) => match read(r, a).checked_add(read(r, b)) {
                    Some(sum) => r[*to as usize] = sum,
                    None => break Err(Fault::with(Cause::Arithmetic(Arithmetic::Add), &[read(r, a), read(r, b)])),
                },
                Code::Checked(operation, to, a, b) => match operation.apply(read(r, a), read(r, b)) {
                    Some(result) => r[*to as usize] = result,
                    None => break Err(Fault::with(Cause::Arithmetic(*operation), &[read(r, a), read(r, b)])),
                },
                Code::Select(to, [condition, then, otherwise]) => {
                    r[*to as usize] = read(r, if read(r, condition) != 0 { then } else { otherwise })
                }
                Code::Lookup(bounds, to, index, table) => {
                    r[*to as usize] = table.entries.get(read(r, index) as usize).copied().unwrap_or_else(|| {
                        unproved(*bounds);
                        table.missing
                    })
                }
                Code::Guard(sources, cause) => {
                    let [value, lowest, highest] = [read(r, &sources[0]), read(r, &sources[1]), read(r, &sources[2])];
                    if value < lowest || value > highest {
                        break Err(Fault::with(Cause::clone(cause), &[value, lowest, highest]));
                    }
                }
                Code::AtLeast([value, lowest], cause) => {
                    if read(r, value) < read(r, lowest) {
                        break Err(Fault::with(Cause::clone(cause), &[read(r, value), read(r, lowest), Value::MAX]));
                    }
                }

                Code::Get(to, address) => r[*to as usize] = m.state.values[read(r, address) as usize],
                Code::Set(address, value) => m.state.values[read(r, address) as usize] = read(r, value),
                Code::Load(bounds, table, column, to, row) => {
                    let Some(address) = m.state.shapes[*table as usize].address(*column, read(r, row)) else {
                        unproved(*bounds);
                        break Err(Fault::of(Cause::NoRow(*table, *column)));
                    };
                    r[*to as usize] = m.state.values[address];
                }
                Code::Store(bounds, table, column, row, value) => {
                    let Some(address) = m.state.shapes[*table as usize].address(*column, read(r, row)) else {
                        unproved(*bounds);
                        break Err(Fault::of(Cause::NoRow(*table, *column)));
                    };
                    m.state.values[address] = read(r, value);
                }

                Code::ClearAhead(to, [square, most], has_rules) => {
                    r[*to as usize] = clear_ahead(&m.state, read(r, square), read(r, most), has_rules)
                }

                Code::Length(to, list) => r[*to as usize] = m.state.lists[read(r, list) as usize].len() as Value,
                Code::Item(to, list, index) => {
                    let (list, index) = (&m.state.lists[read(r, list) as usize], read(r, index));
                    match list.get(index) {
                        Some(item) => r[*to as usize] = item,
                        None => break Err(Fault::no_item(index, list.len())),
                    }
                }
                Code::SetItem([list, index, value]) => {
                    let (items, index) = (m.state.lists[read(r, list) as usize].items_mut(), read(r, index));
                    match items.get_mut(index as usize) {
                        Some(item) => *item = read(r, value),
                        None => break Err(Fault::no_item(index, items.len())),
                    }
                }
                Code::Push(list, value) => m.state.lists[read(r, list) as usize].push(read(r, value)),
                Code::Truncate(list, length) => {
                    m.state.lists[read(r, list) as usize].truncate(read(r, length) as usize)
                }
                Code::TakeFirst(to, list) => match m.state.lists[read(r, list) as usize].take_first() {
                    Some(item) => r[*to as usize] = item,
                    None => break Err(Fault::no_item(0, 0)),
                },

                Code::Draw(kind, ..) | Code::AgentDraw(kind, ..) if pauses.at(*kind) => break Ok(Transfer::Pause),
                Code::Policy(..) | Code::Ask(..) if pauses.choices => break Ok(Transfer::Pause),
                Code::AgentDraw(_, to, [count, _, player]) => {
                    r[*to as usize] = m.agents[read(r, player) as usize].stream.below(read(r, count) as u64) as Value
                }
                Code::Policy(_, to, player) => r[*to as usize] = m.agents[read(r, player) as usize].policy,
                Code::Ask(_, to, sources) => r[*to as usize] = read(r, &sources[0]),
                Code::Draw(_, to, count, _) => r[*to as usize] = m.chance.below(read(r, count) as u64) as Value,
                Code::Spend(steps) => {
                    if let Err(fault) = m.spend(read(r, steps)) {
                        break Err(fault);
                    }
                }
                Code::Count(bounds, counter) => match m.observer.counts.get_mut(read(r, counter) as usize) {
                    Some(count) => *count += 1,
                    None => unproved(*bounds),
                },
                Code::Word(to, index) => r[*to as usize] = m.words[read(r, index) as usize],
                Code::SetWord(index, value) => m.words[read(r, index) as usize] = read(r, value),
                Code::Fuel(to) => r[*to as usize] = m.fuel,
                Code::Call(function, to, arguments) => {
                    frame.awaiting = *to;
                    break Ok(Transfer::Call(*function, arguments));
                }
                Code::Routine(to, routine, arguments) => match self.call_routine(m, routine, arguments, r) {
                    Ok(_) if pauses.shown && routine.is_for_records() && m.observer.records.take_news() => {
                        break Ok(Transfer::Pause);
                    }
                    Ok(result) => r[*to as usize] = result,
                    Err(fault) => break Err(fault),
                },

                Code::Jump(label) => position = *label as usize,
                Code::IfEqual(a, b, labels) => position = branch(read(r, a) == read(r, b), labels) as usize,
                Code::IfLess(a, b, labels) => position = branch(read(r, a) < read(r, b), labels) as usize,
                Code::IfBelow(a, b, labels) => {
                    position = branch((read(r, a) as u64) < read(r, b) as u64, labels) as usize
                }
                Code::Switch(value, lowest, labels) => {
                    let case = read(r, value).wrapping_sub(*lowest) as u64;
                    position = labels[case.min(labels.len() as u64 - 1) as usize] as usize;
                }
                Code::Return(value) => break Ok(Transfer::Return(read(r, value))),
                Code::GameOver => break Ok(Transfer::GameOver),
            }
        };
        frame.position = position;
        transfer
    }

    #[inline(never)]
    fn call_routine(
        &self,
        m: &mut Machine,
        routine: &Routine,
        sources: &[Source],
        registers: &[Value],
    ) -> Fallible<Value> {
        let arguments: SmallVec<[Value; 4]> = sources.iter().map(|source| read(registers, source)).collect();
        self.routine(m, routine, &arguments)
    }
}

fn clear_ahead(state: &State, square: Value, most: Value, has_rules: &[bool]) -> Value {
    let tiles = &state.values[state.shapes[Table::Squares as usize].column(Column::TILE)];
    let ahead = tiles.get((square + 1) as usize..).unwrap_or_default();
    let ahead = &ahead[..ahead.len().min(most as usize)];
    ahead.iter().position(|tile| has_rules.get((tile + 1) as usize) != Some(&false)).unwrap_or(ahead.len()) as Value
}
