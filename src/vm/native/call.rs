//! Calls generated code, and is called back by it. This is the only module with `unsafe`.
//!
//! Generated code touches only the [`Context`], its own constant tables, and the machine's values, lists, words, counters and agents.
//! Each index into those is checked where it is used, or is within the sizes that [`Preconditions::are_met`] tests before each
//! call, or was proved by the range analysis in `passes`. For code that is fitted to a start, that proof rests on the
//! state having come from that start, which `play::Runner` and `play::Playouts` see to.

#![allow(unsafe_code)]

use std::sync::{Arc, Mutex};

use cranelift_jit::JITModule;
use cranelift_module::FuncId;

use super::Guide;
use super::deferred::Owed;
use crate::lang::ir::{ChoiceId, Table, Value};
use crate::vm::flat::{Cause, Cell, Function, LocationId, Op, Program};
use crate::vm::passes::Optimised;
use crate::vm::runtime::{
    Agent, Chance, Executable, Fallible, Fault, Flow, List, Machine, Pause, Question, Shapes, TableShape,
};

/// Takes the fuel, and gives back what is left; or, if play has stopped, its complement, which is negative.
type Entry = unsafe extern "C" fn(*mut Context<'_>, Value) -> Value;

pub struct Native {
    entries: Vec<Entry>,
    exits: Exits,
    needs: Preconditions,
    /// They own the constant tables whose addresses are in the code.
    _functions: Arc<Vec<Function>>,
    /// Owns the code. The lock only lets threads share this; nothing takes it.
    module: Mutex<Option<JITModule>>,
}

/// The ways out of generated code, which names each by its index.
#[derive(Default)]
pub(super) struct Exits {
    pub faults: Vec<FaultExit>,
    /// The instructions that Rust does, each with the number of its arguments.
    pub callbacks: Vec<(Op, usize, LocationId)>,
}

pub(super) struct FaultExit {
    pub cause: Arc<Cause>,
    /// Those that are not known here are in the context.
    pub values: [Option<Value>; 3],
    pub location: LocationId,
    pub owed: Owed,
}

/// What generated code takes for granted of a machine.
pub(super) struct Preconditions {
    /// The least number of values.
    values: usize,
    widths: [usize; Table::COUNT],
    pub shapes: Option<Shapes>,
    pub lists: usize,
    pub words: usize,
    counters: usize,
}

#[repr(C)]
pub(super) struct Context<'a> {
    pub values: *mut Value,
    pub lists: *mut List,
    pub words: *mut Value,
    pub counts: *mut u64,
    pub agents: *mut Agent,
    pub agent_count: usize,
    pub chance: Chance,
    pub list_count: usize,
    pub counter_count: usize,
    pub shapes: Shapes,
    /// Of the function or routine that returned last.
    pub result: Value,
    /// Why play has stopped: `GAME_OVER`, `ROUTINE_FAILED`, or the index of a fault.
    pub stop: Value,
    pub fault_values: [Value; 3],
    /// That of the innermost call that has one, among those that a fault has left.
    pub location: u64,
    pub guide_leads: u64,
    /// Only while the guide is asked.
    pub fuel: Value,
    guide: Option<&'a mut dyn Guide>,
    machine: *mut Machine,
    executable: &'a Executable,
    native: &'a Native,
    routine_fault: Option<Box<Fault>>,
}

pub(super) const GAME_OVER: Value = -1;
pub(super) const ROUTINE_FAILED: Value = -2;

impl Preconditions {
    pub fn of(program: &Program, optimised: &Optimised) -> Self {
        let (game, fitted) = (&program.game, optimised.fitted.as_ref());
        let squares = fitted.map_or(0, |fitted| fitted.shapes[Table::Squares as usize].rows);
        let widths = game.columns.each_ref().map(Vec::len);
        Self {
            values: Cell::count(game).max(fitted.map_or(0, |fitted| end_of_tables(&fitted.shapes, &widths))),
            widths,
            words: optimised.words,
            shapes: fitted.map(|fitted| fitted.shapes),
            lists: fitted.map_or(game.lists.len() + program.lists.len(), |fitted| fitted.lists),
            counters: program.option_layout.first_landing() + squares + optimised.histograms.counters(),
        }
    }

    #[inline]
    fn are_met(&self, m: &Machine) -> bool {
        let (state, values) = (&m.state, m.state.values.len());
        values >= self.values
            && match &self.shapes {
                Some(shapes) => *shapes == state.shapes,
                None => values >= end_of_tables(&state.shapes, &self.widths),
            }
            && state.lists.len() >= self.lists
            && m.words.len() >= self.words
            && m.observer.counts.len() >= self.counters
    }
}

fn end_of_tables(shapes: &[TableShape], widths: &[usize]) -> usize {
    shapes.iter().zip(widths).map(|(shape, width)| shape.start + shape.rows * width).max().unwrap_or(0)
}

impl Native {
    /// Each of `entries` must be a finalised function of the module that takes no parameters of its own.
    pub(super) fn new(
        module: JITModule,
        entries: Vec<FuncId>,
        exits: Exits,
        needs: Preconditions,
        optimised: &Optimised,
    ) -> Self {
        let entry = |id| {
            // SAFETY: `compile` has defined and finalised this function with the signature of `Entry`.
            unsafe { std::mem::transmute::<*const u8, Entry>(module.get_finalized_function(id)) }
        };
        let entries = entries.into_iter().map(entry).collect();
        Self { entries, exits, needs, _functions: optimised.functions.clone(), module: Mutex::new(Some(module)) }
    }

    #[inline(always)]
    pub fn call(&self, executable: &Executable, m: &mut Machine, entry: usize) -> Fallible<Flow> {
        self.enter(executable, m, entry, None)
    }

    pub fn call_guided(
        &self,
        executable: &Executable,
        m: &mut Machine,
        entry: usize,
        guide: &mut dyn Guide,
    ) -> Fallible<Flow> {
        self.enter(executable, m, entry, Some(guide))
    }

    #[inline(always)]
    fn enter<'a>(
        &'a self,
        executable: &'a Executable,
        m: &mut Machine,
        entry: usize,
        guide: Option<&'a mut dyn Guide>,
    ) -> Fallible<Flow> {
        m.have_words(self.needs.words);
        assert!(self.needs.are_met(m), "native code was given a machine of another game");
        let fuel = m.fuel;
        let mut context = Context {
            values: m.state.values.as_mut_ptr(),
            lists: m.state.lists.as_mut_ptr(),
            words: m.words.as_mut_ptr(),
            counts: m.observer.counts.as_mut_ptr(),
            agents: m.agents.as_mut_ptr(),
            agent_count: m.agents.len(),
            chance: m.chance.clone(),
            list_count: m.state.lists.len(),
            counter_count: m.observer.counts.len(),
            shapes: m.state.shapes,
            result: 0,
            stop: GAME_OVER,
            fault_values: [0; 3],
            location: LocationId::CALLER.0.into(),
            guide_leads: guide.as_ref().is_some_and(|guide| guide.leads()).into(),
            fuel,
            guide,
            machine: m,
            executable,
            native: self,
            routine_fault: None,
        };
        // SAFETY: the code and its tables live as long as `self`. The machine is borrowed for the whole call and has
        // the sizes that the code needs, and no routine resizes the vectors that the context points into.
        let left = unsafe { self.entries[entry](&mut context, fuel) };
        (m.chance, m.fuel) = (context.chance, if left < 0 { !left } else { left });
        match (left, context.stop, context.routine_fault) {
            (0.., ..) => Ok(Flow::Returned(context.result)),
            (_, GAME_OVER, None) => Ok(Flow::GameOver),
            (_, index, of_routine) => {
                let fault = of_routine
                    .unwrap_or_else(|| self.exits.faults[index as usize].take(executable, m, context.fault_values));
                Err(executable.locate(fault, LocationId(context.location as u32)))
            }
        }
    }
}

impl FaultExit {
    #[cold]
    fn take(&self, executable: &Executable, m: &mut Machine, computed: [Value; 3]) -> Box<Fault> {
        self.owed.settle(m);
        let values = [0, 1, 2].map(|index| self.values[index].unwrap_or(computed[index]));
        executable.locate(Fault::with(Cause::clone(&self.cause), &values), self.location)
    }
}

impl Drop for Native {
    fn drop(&mut self) {
        if let Some(module) = self.module.get_mut().ok().and_then(Option::take) {
            // SAFETY: the entries go with `self`, and no call is running, because each borrows `self`.
            unsafe { module.free_memory() };
        }
    }
}

impl Context<'_> {
    fn ask(&mut self, m: &mut Machine, pause: &Pause) -> Value {
        let guide = self.guide.as_mut().expect("generated code asks only while it has a guide");
        m.fuel = self.fuel;
        let answer = guide.answer(m, pause);
        self.guide_leads = guide.leads().into();
        let places = (
            m.state.values.as_mut_ptr(),
            m.state.lists.as_mut_ptr(),
            m.words.as_mut_ptr(),
            m.observer.counts.as_mut_ptr(),
            m.agents.as_mut_ptr(),
        );
        let sizes = (m.state.lists.len(), m.observer.counts.len(), m.agents.len(), m.state.shapes);
        assert!(
            places == (self.values, self.lists, self.words, self.counts, self.agents)
                && sizes == (self.list_count, self.counter_count, self.agent_count, self.shapes)
                && self.native.needs.are_met(m),
            "a guide has moved what generated code points into"
        );
        (self.chance, self.fuel) = (m.chance.clone(), m.fuel);
        answer as Value
    }
}

/// Does the instruction with this index.
///
/// # Safety
/// Only generated code may call it: with the context that it was given, and as many arguments as the instruction has.
pub(super) unsafe extern "C" fn call_back(context: *mut Context<'_>, index: usize, arguments: *const Value) {
    // SAFETY: the context outlives the generated code that calls this, which is waiting and holds no reference.
    let context = unsafe { &mut *context };
    let (op, count, location) = &context.native.exits.callbacks[index];
    // SAFETY: `Native::call` has lent the machine to that code, and the arguments are in the caller's stack frame.
    let (m, arguments) = unsafe { (&mut *context.machine, std::slice::from_raw_parts(arguments, *count)) };
    // A template may peek at a die. It puts chance back afterwards.
    m.chance.clone_from(&context.chance);
    let result = match op {
        Op::Routine(routine) => context.executable.routine(m, routine, arguments),
        Op::Policy(choice) => Ok(context.ask(m, &Pause::Policy(*choice, arguments[0]))),
        Op::Ask(choice) => {
            let (player, options, values) = (arguments[1], arguments[2], arguments[3..].into());
            let question = Question { choice: *choice, player, options, proposed: arguments[0] as u64, values };
            Ok(context.ask(m, &Pause::Ask(question)))
        }
        _ => unreachable!("generated code does all else itself"),
    };
    match result {
        Ok(result) => context.result = result,
        Err(fault) => {
            (context.stop, context.routine_fault) = (ROUTINE_FAILED, Some(context.executable.locate(fault, *location)))
        }
    }
}

/// Gives the option that the guide advises, if there is a guide.
///
/// # Safety
/// Only generated code may call it, with the context that it was given.
pub(super) unsafe extern "C" fn advise(
    context: *mut Context<'_>,
    choice: u64,
    proposed: u64,
    player: Value,
    options: Value,
) -> u64 {
    // SAFETY: as in `call_back`. The machine is only read.
    let (guide, m) = unsafe { (&mut (*context).guide, &*(*context).machine) };
    let Some(guide) = guide else { return proposed };
    let question = Question { choice: ChoiceId(choice as u32), player, options, proposed, values: Default::default() };
    guide.advise(&m.state, &question)
}

/// # Safety
/// Only generated code may call it, with one of the machine's lists.
pub(super) unsafe extern "C" fn make_room(list: *mut List) {
    // SAFETY: the handle was in range, and nothing else refers to the list while generated code runs.
    unsafe { &mut *list }.make_room();
}

#[cfg(all(test, target_os = "linux"))]
mod tests {
    use std::collections::HashSet;

    use super::*;
    use crate::game::loaded::LoadedGame;
    use crate::lang::rulefile::{Location, RuleSet};
    use crate::vm::flat::Tracing;
    use crate::vm::native::Effort;
    use crate::vm::passes::{Answers, optimise};
    use crate::vm::runtime::Audience;

    #[test]
    fn the_memory_of_dropped_code_is_used_again() {
        let set = RuleSet::load(&Location::parse("craps").unwrap(), &[]).unwrap();
        let loaded = LoadedGame::new(&set, false, Tracing::Off).unwrap();
        let program = &loaded.executable.program;
        let optimised = optimise(program, &[&[program.rounds]], None, Audience::Nobody, Answers::BySeat).unwrap();
        let address = || Native::compile(program, &optimised, Effort::Full).unwrap().entries[0] as usize;
        let mut seen = HashSet::new();
        assert!((0..50).map(|_| seen.insert(address())).any(|is_new| !is_new));
    }
}
