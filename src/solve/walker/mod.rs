//! Runs a model from one pause to the next. The interpreter says what each instruction means; this one also knows what
//! is read, puts off shuffles, and pauses before an instruction, which it then runs again with the answer.

mod pauses;
mod routines;

pub use crate::vm::runtime::Outcomes;
use smallvec::SmallVec;

use super::code::{Code, Position, Rows, Use};
use super::memory::{Memory, Missed};
use super::model::{Model, Part};
use super::slice::{IMMODEST, Mark};
use super::unseen::{Unseen, is_token};
use crate::lang::ir::{Column, NONE, Slot, Table, Value};
use crate::limits;
use crate::vm::flat::{Cause, Cell, branch};
use crate::vm::runtime::{Fault, Question};

/// After this much work without a pause, play may be going round in circles. Where loops are marked, it then pauses
/// at the next one, as it does after this many passes.
const LONG_RUN: u64 = 4_000_000;
const PASSES: u32 = 256;
/// It gives up after this much, if it comes to no loop.
const LONGEST_RUN: u64 = 100_000_000;
/// Stands first among the calls once the game is over.
pub const OVER: Position = Position::MAX;

/// Why play has paused.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    /// By an ending or a fault.
    End,
    Draw,
    /// Of a seat that plays best.
    Choice,
    /// Only so that the state is stored.
    Rest,
    Handover,
}

/// Why play cannot be followed to a pause.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Halt {
    Missed,
    Spinning,
    LargeSum,
    Reserved(Value),
}

enum Break {
    Pause(Kind),
    Fault(Box<Fault>),
    Halt(Halt),
}

impl From<Missed> for Break {
    fn from(_: Missed) -> Self {
        Self::Halt(Halt::Missed)
    }
}

impl From<Box<Fault>> for Break {
    fn from(fault: Box<Fault>) -> Self {
        Self::Fault(fault)
    }
}

/// Where play is.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Control {
    pub calls: Vec<Position>,
    /// The registers that are live across those.
    pub saved: Vec<Value>,
    pub position: Position,
    /// Whose step it is. What is live differs from player to player, so this is part of where play is.
    pub actor: Value,
}

pub struct Walker<'m> {
    pub model: &'m Model,
    pub memory: Memory,
    pub unseen: Unseen,
    pub control: Control,
    pub registers: Vec<Value>,
    answer: Option<u64>,
    /// Those of the draw or the choice at which play has paused.
    pub outcomes: Outcomes,
    /// Why the game has ended, unless by an ending.
    pub fault: Option<String>,
    /// These three are of the last run.
    pub turns: u32,
    pub rounds: u32,
    pub counted: Vec<u32>,
    /// All that it has done, and how much of that the meter knows.
    pub work: u64,
    pub paid: u64,
}

impl<'m> Walker<'m> {
    pub fn new(model: &'m Model, changing: &[bool]) -> Self {
        Self {
            model,
            memory: Memory::new(model, changing),
            unseen: Unseen::default(),
            control: Control::default(),
            registers: model.listing.registers.clone(),
            answer: None,
            outcomes: Outcomes::default(),
            fault: None,
            turns: 0,
            rounds: 0,
            counted: Vec::new(),
            work: 0,
            paid: 0,
        }
    }

    /// Without an answer, it pauses at a draw or a choice again, and so finds its outcomes.
    pub fn resume(&mut self, answer: Option<u64>) -> Result<Kind, Halt> {
        (self.answer, self.turns, self.rounds, self.fault) = (answer, 0, 0, None);
        self.counted.clear();
        let (mut registers, mut position) = (std::mem::take(&mut self.registers), self.control.position as usize);
        let Err(stopped) = self.run(&mut registers, &mut position);
        (self.registers, self.control.position) = (registers, position as Position - 1);
        match stopped {
            Break::Pause(kind) => Ok(kind),
            Break::Halt(halt) => Err(halt),
            Break::Fault(fault) => {
                let (control, model) = (&self.control, self.model);
                let positions = [&control.position].into_iter().chain(control.calls.iter().rev());
                let locations = positions.filter_map(|position| model.listing.locations.get(*position as usize));
                let fault = locations.fold(fault, |fault, location| model.executable.locate(fault, *location));
                self.fault = Some(self.memory.machine.diagnostic(&fault).summary());
                self.count_last_landing().map(|()| Kind::End).map_err(|Missed| Halt::Missed)
            }
        }
    }

    /// The question at which play has paused.
    pub fn question(&self) -> Option<Question> {
        let Code::Ask(_, choice, sources) = &self.model.listing.codes[self.control.position as usize] else {
            return None;
        };
        let mut values = sources.iter().skip(1).map(|source| self.registers[*source as usize]);
        let (player, options) = (values.next()?, values.next()?);
        Some(Question { choice: *choice, player, options, proposed: 0, values: values.collect() })
    }

    #[inline(always)]
    fn run(&mut self, r: &mut [Value], position: &mut usize) -> Result<std::convert::Infallible, Break> {
        let (listing, at_first, mut passes) = (&self.model.listing, self.work, 0);
        let most_work = at_first + if self.model.criterion.marks_loops { LONGEST_RUN } else { LONG_RUN };
        macro_rules! r {
            ($register:expr) => {
                r[*$register as usize]
            };
        }
        loop {
            let code = &listing.codes[*position];
            *position += 1;
            let next = 'on: {
                match code {
                    Code::Copy(to, a) => r!(to) = r!(a),
                    Code::Add(to, a, b) => r!(to) = r!(a).wrapping_add(r!(b)),
                    Code::Pure(to, pure, a, b) => r!(to) = pure.apply(r!(a), r!(b)),
                    Code::Checked(to, operation, a, b) => {
                        let fault = || Fault::with(Cause::Arithmetic(*operation), &[r!(a), r!(b)]);
                        r!(to) = operation.apply(r!(a), r!(b)).ok_or_else(fault)?
                    }
                    Code::Select(to, [test, a, b]) => r!(to) = if r!(test) != 0 { r!(a) } else { r!(b) },
                    Code::Lookup(to, index, table) => r!(to) = table.get(r!(index)),
                    Code::Guard([value, lowest, highest], cause) => {
                        if r!(value) < r!(lowest) || r!(value) > r!(highest) {
                            if **cause == IMMODEST {
                                return Err(Break::Halt(Halt::LargeSum));
                            } else if let Some(next) = self.run_out_of_dice(cause, *position as Position - 1)? {
                                break 'on next;
                            }
                            return Err(Fault::with(Cause::clone(cause), &[r!(value), r!(lowest), r!(highest)]).into());
                        }
                    }

                    Code::Get(to, address) => r!(to) = self.memory.get(*address)?,
                    Code::Set(address, value) => self.memory.set(*address, r!(value)),
                    Code::SetActor(value) => {
                        self.memory.set(Cell::of_slot(Slot::ACTOR).0, r!(value));
                        self.control.actor = r!(value);
                    }
                    Code::Load(to, rows, row) => r!(to) = self.memory.get(address(rows, r!(row))?)?,
                    Code::Store(rows, row, value) => self.memory.set(address(rows, r!(row))?, r!(value)),

                    Code::Length(to, list) => r!(to) = self.memory.list(r!(list))?.len() as Value,
                    Code::Item(to, list, index, used) => r!(to) = self.item(r!(list), r!(index), *used)?,
                    Code::SetItem([list, index, value], used) => {
                        self.refuse_false_token(r!(value), *used)?;
                        let items = self.memory.list_to_change(r!(list))?.items_mut();
                        let length = items.len();
                        *items.get_mut(r!(index) as usize).ok_or_else(|| Fault::no_item(r!(index), length))? =
                            r!(value);
                    }
                    Code::Push(list, value, used) => {
                        self.refuse_false_token(r!(value), *used)?;
                        let list = self.memory.list_to_change(r!(list))?;
                        // A list that is being sorted has three values for each item.
                        if list.len() > 3 * limits::LIST_LENGTH {
                            return Err(Fault::of(Cause::ListLength).into());
                        }
                        list.push(r!(value));
                    }
                    Code::Truncate(list, length) => match r!(length) {
                        0 => self.memory.list_to_replace(r!(list))?.truncate(0),
                        length => self.memory.list_to_change(r!(list))?.truncate(length as usize),
                    },
                    Code::TakeFirst(to, list, used) => {
                        let item = self.item(r!(list), 0, *used)?;
                        self.memory.list_to_change(r!(list))?.take_first();
                        r!(to) = item;
                    }

                    Code::Draw(to, kind, count, detail) => r!(to) = self.draw(*kind, r!(count), r!(detail))?,
                    Code::Ask(to, choice, sources) => {
                        let [proposed, player, options] = [0, 1, 2].map(|index| r!(&sources[index]));
                        let width = self.model.base.game.choices[*choice].width();
                        r!(to) = self.ask(player, options, width)?.unwrap_or(proposed);
                    }
                    Code::Count(counter) => self.counted.push(r!(counter) as u32),
                    Code::Mark(Mark::Turn) => self.turns += 1,
                    Code::Mark(Mark::Round) => self.rounds += 1,
                    Code::Mark(_) if self.answer.take().is_some() => {}
                    Code::Mark(Mark::Loop) if passes < PASSES && self.work - at_first < LONG_RUN => passes += 1,
                    Code::Mark(Mark::Loop) => return Err(Break::Pause(Kind::Rest)),
                    Code::Mark(Mark::Handover) => {
                        self.control.actor = NONE;
                        return Err(Break::Pause(Kind::Handover));
                    }
                    Code::Routine(to, routine, sources) => r!(to) = self.routine(routine, sources, r)?,

                    Code::Call(_, function, sources) => {
                        let (entry, saved) = (&listing.entries[*function], &mut self.control.saved);
                        saved.extend(listing.live[*position - 1].iter().map(|register| r!(register)));
                        // A function that calls itself reads the registers that it writes.
                        let arguments: SmallVec<[Value; 8]> = sources.iter().map(|source| r!(source)).collect();
                        entry.parameters.iter().zip(arguments).for_each(|(parameter, value)| r!(parameter) = value);
                        self.control.calls.push(*position as Position - 1);
                        break 'on entry.position;
                    }
                    Code::Return(value) => {
                        let call = self.control.calls.pop().unwrap_or(OVER);
                        let (to, value) = match listing.codes.get(call as usize) {
                            Some(Code::Call(to, ..)) => (to, r!(value)),
                            // The dice ran out there, and no ending is on that.
                            Some(Code::Guard(_, cause)) => {
                                *position = call as usize + 1;
                                return Err(Fault::of(Cause::clone(cause)).into());
                            }
                            _ => return Err(Break::Pause(Kind::End)),
                        };
                        let (live, saved) = (&listing.live[call as usize], &mut self.control.saved);
                        let first = saved.len() - live.len();
                        live.iter().zip(saved.drain(first..)).for_each(|(register, value)| r!(register) = value);
                        r!(to) = value;
                        break 'on call + 1;
                    }
                    Code::Jump(label) => break 'on *label,
                    Code::IfEqual(a, b, labels) => break 'on branch(r!(a) == r!(b), labels),
                    Code::If(test, a, b, labels) => break 'on branch(test.holds(r!(a), r!(b)), labels),
                    Code::Switch(value, cases, labels) => {
                        break 'on labels[cases.binary_search(&r!(value)).unwrap_or(cases.len())];
                    }
                    Code::GameOver => break 'on self.game_over()?,
                }
                // No jump.
                break 'on Position::MAX;
            };
            if next != Position::MAX {
                self.work += 1;
                if self.work > most_work {
                    return Err(Break::Halt(Halt::Spinning));
                }
                *position = next as usize;
            }
        }
    }

    /// A number of the game's own must not pass for an unseen item.
    #[inline(always)]
    fn refuse_false_token(&self, value: Value, used: Use) -> Result<(), Break> {
        if is_token(value) && used == Use::Seen && self.model.listing.shuffles {
            return Err(Break::Halt(Halt::Reserved(value)));
        }
        Ok(())
    }

    /// As `play::finish`. Gives where to go on.
    fn game_over(&mut self) -> Result<Position, Break> {
        if self.control.calls.first() == Some(&OVER) {
            return Err(Break::Pause(Kind::End));
        }
        self.unwind()?;
        let end = self.model.end.ok_or(Break::Pause(Kind::End))?;
        self.control.saved.clear();
        self.control.calls.clear();
        self.control.calls.push(OVER);
        Ok(self.model.listing.entries[end].position)
    }

    /// Gives where to go on, if a failed guard raises `out_of_dice`. The guard then stands among the calls.
    #[cold]
    fn run_out_of_dice(&mut self, cause: &Cause, guard: Position) -> Result<Option<Position>, Break> {
        let listing = &self.model.listing;
        let is_in_play =
            self.control.calls.iter().all(|call| matches!(listing.codes.get(*call as usize), Some(Code::Call(..))));
        let (Some(function), Cause::OutOfDice(_), true) = (self.model.out_of_dice, cause, is_in_play) else {
            return Ok(None);
        };
        self.unwind()?;
        self.control.calls.push(guard);
        Ok(Some(listing.entries[function].position))
    }

    fn unwind(&mut self) -> Result<(), Missed> {
        if self.model.changing[Cell::DEPTH] {
            self.memory.set(Cell::DEPTH.0, 0);
        }
        self.memory.machine.state.saved_lists.clear();
        self.count_last_landing()
    }

    fn count_last_landing(&mut self) -> Result<(), Missed> {
        if self.model.criterion.counts && self.memory.get(Cell::LANDING_DUE.0)? != 0 {
            self.memory.set(Cell::LANDING_DUE.0, 0);
            let (base, actor) = (&self.model.base, self.memory.get(Cell::of_slot(Slot::ACTOR).0)?);
            if let Some(address) = base.state.shapes[Table::Players as usize].address(Column::SQUARE, actor) {
                let first = base.observer.counts.len() - base.observer.landings().len();
                self.counted.extend(u32::try_from(self.memory.get(address as Part)?).map(|at| first as u32 + at));
            }
        }
        Ok(())
    }
}

#[inline(always)]
fn address(rows: &Rows, row: Value) -> Result<Part, Box<Fault>> {
    match (row as u64) < rows.count.into() {
        true => Ok(rows.start + row as Part),
        false => Err(Fault::of(Cause::NoRow(rows.table, rows.column))),
    }
}
