//! A routine works on the state unwatched, so all that it will read and write is noted first.

use smallvec::SmallVec;

use super::{Break, Walker};
use crate::lang::ir::{NONE, Type, Value};
use crate::limits;
use crate::solve::code::Reg;
use crate::solve::slice::function_of;
use crate::vm::flat::{Cause, Packing, Routine};
use crate::vm::runtime::{Chance, Fault, parts};

const WORK_OF_A_FAILED_MEASURE: u64 = 500;

impl Walker<'_> {
    /// A value that is not packed holds the handles of other lists.
    fn look_inside(&mut self, reference: Value, of: &Type) -> Result<(), Break> {
        let types = &self.model.base.game.types;
        if !types.is_nested(of) {
            return Ok(());
        }
        let parts = parts(&self.memory.machine.state, types, reference, of);
        let lists: Vec<(Value, Type)> =
            parts.filter(|(_, of)| of.is_compound()).map(|(list, of)| (list, of.clone())).collect();
        for (list, of) in lists {
            self.look_at_list(list % Packing::FIRST_REFERENCE)?;
            self.look_inside(list, &of)?;
        }
        Ok(())
    }

    #[inline(never)]
    pub(super) fn routine(&mut self, routine: &Routine, sources: &[Reg], registers: &[Value]) -> Result<Value, Break> {
        let arguments: SmallVec<[Value; 4]> = sources.iter().map(|source| registers[*source as usize]).collect();
        let model = self.model;
        if let Some(function) = function_of(routine) {
            for part in &model.read_by[&function] {
                match part.checked_sub(model.first_list()) {
                    Some(list) => self.look_at_list(list.into())?,
                    None => self.memory.touch(*part)?,
                }
            }
            self.memory.machine.chance = Chance::new(0, 0);
        }
        match routine {
            Routine::SaveLists(lists) => {
                lists.iter().try_for_each(|list| self.memory.list_to_change(list.handle()).map(drop))?
            }
            Routine::RestoreLists(lists) => {
                lists.iter().try_for_each(|list| self.memory.list_to_replace(list.handle()).map(drop))?
            }
            _ => {}
        }
        let (seen, is_made_anew) = lists_seen(routine, &arguments);
        seen.iter().try_for_each(|reference| self.look_at_list(reference % Packing::FIRST_REFERENCE))?;
        if let Routine::Packing(Packing::Pack | Packing::Ranks | Packing::Insert, of) = routine {
            self.look_inside(seen[0], of)?;
        }
        if is_made_anew {
            self.memory.list_to_replace(arguments[0])?;
        } else if routine.changes_its_list() {
            self.memory.list_to_change(arguments[0])?;
        }
        let result = model.executable.routine(&mut self.memory.machine, routine, &arguments)?;
        match routine {
            Routine::Packing(Packing::Subsets, _) => self.work += 2 * result as u64,
            Routine::Measure(..) if result == NONE => self.work += WORK_OF_A_FAILED_MEASURE,
            Routine::Measure(..) => self.work += 2 * (result - arguments[1]) as u64,
            _ => {}
        }
        if routine.changes_its_list() {
            let length = self.memory.list(arguments[0])?.len();
            self.work += length as u64;
            if routine.fills_its_list() && length > limits::LIST_LENGTH {
                return Err(Fault::of(Cause::ListLength).into());
            }
        }
        Ok(result)
    }
}

/// Those among its arguments whose items a routine looks at, and whether it replaces all of its first.
fn lists_seen<'a>(routine: &Routine, arguments: &'a [Value]) -> (&'a [Value], bool) {
    match routine {
        Routine::Packing(work, _) => match work {
            Packing::Count | Packing::Locate | Packing::Cut => (&arguments[..1], false),
            Packing::Occurrences => (&arguments[..2], false),
            Packing::Insert => (&arguments[2..3], false),
            Packing::Pack | Packing::References | Packing::Ranks | Packing::Subsets => (&arguments[1..2], true),
            Packing::Select => (&arguments[1..3], true),
        },
        Routine::Zeros => (&[], true),
        Routine::Extend => (&arguments[1..2], false),
        Routine::Find(of) if of.is_compound() => (&arguments[..2], false),
        Routine::RemoveSorted
        | Routine::SortByKey
        | Routine::SortDistinct
        | Routine::KeepDistinct(_)
        | Routine::Find(_) => (&arguments[..1], false),
        Routine::RemoveAt
        | Routine::LastToFront
        | Routine::SortBag
        | Routine::GridName
        | Routine::AsText(_)
        | Routine::SaveLists(_)
        | Routine::RestoreLists(_)
        | Routine::IsGiven(_)
        | Routine::Fail(_)
        | Routine::Measure(..)
        | Routine::Tell(..)
        | Routine::WriteText(_)
        | Routine::WriteValue(..)
        | Routine::Confide
        | Routine::Look
        | Routine::Probe(_)
        | Routine::Jump
        | Routine::CountOptions(_)
        | Routine::Trace(_) => (&[], false),
    }
}
