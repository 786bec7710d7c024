//! The careful form of a measure, and the values that a trace watches. Neither can fail the game, or change it.

use super::trace::Cut;
use super::{Executable, Fallible, Machine};
use crate::lang::diagnostics::Diagnostic;
use crate::lang::ir::{MeasureId, NONE, Slot, Table, Type, Value};
use crate::limits;
use crate::vm::flat::{Cause, FunctionId};

impl Executable {
    /// Gives the steps that the measure has now taken in this game, or `NONE` if it has failed.
    pub(super) fn measure(
        &self,
        m: &mut Machine,
        id: MeasureId,
        function: FunctionId,
        steps: Value,
        values: &[Value],
    ) -> Value {
        let mut fuel = limits::MEASURE_STEPS as Value - steps;
        let Err(mut fault) = self.aside(m, &mut fuel, |m| self.call(m, function, values)) else {
            return limits::MEASURE_STEPS as Value - fuel;
        };
        if fault.cause == Cause::Steps {
            fault.cause = Cause::MeasureSteps;
        }
        let cause = m.diagnostic(&fault);
        m.observer.measure_faults.insert(id, cause);
        NONE
    }

    /// What a measure has read in the game so far, or why it failed.
    #[inline]
    pub fn readings<'m>(&self, m: &'m Machine, id: MeasureId) -> Result<&'m [Value], &'m Diagnostic> {
        match m.state.get(self.game().measures[id].steps) {
            NONE => Err(&m.observer.measure_faults[&id]),
            _ => Ok(m.state.list(self.program.readings[id].handle())),
        }
    }

    /// Tells each watched value that is new, on the story's own fuel.
    pub(super) fn look_at_watches(&self, m: &mut Machine) {
        if m.observer.trace.cut.is_some() {
            return;
        }
        let mut fuel = m.observer.trace.fuel;
        let looked = self.aside(m, &mut fuel, |m| (0..m.game.watches.len()).try_for_each(|index| self.look(m, index)));
        m.observer.trace.fuel = fuel;
        if looked.is_err() {
            m.observer.trace.cut = Some(Cut::Work);
        }
    }

    fn look(&self, m: &mut Machine, index: usize) -> Fallible<()> {
        let watch = &self.game().watches[index];
        let rows: Vec<Value> = watch.each.map_or(vec![NONE], |(table, _)| m.rows(table).collect());
        for row in rows {
            m.spend(1)?;
            let now = match self.render_function(m, self.program.watches[index], &[row][..watch.each.iter().len()]) {
                Ok(text) if text.is_empty() => "(empty)".to_owned(),
                Ok(text) => text,
                Err(fault) if matches!(fault.cause, Cause::Steps | Cause::OutputLength) => return Err(fault),
                Err(fault) => format!("(no value: {})", m.diagnostic(&fault).message),
            };
            let game = m.state.get(Slot::GAME_NUMBER);
            let before = m.observer.trace.watched.insert((index, row), (game, now.clone()));
            let change = match before.filter(|(of_game, _)| *of_game == game) {
                Some((_, before)) if before == now => continue,
                Some((_, before)) => format!(": {before} -> {now}"),
                None => format!(" is {now}"),
            };
            let whose = match watch.each {
                Some((Table::Squares, _)) => format!(" of {}", self.show(m, row, &Type::Square)?),
                Some(_) => format!(" of {}", self.show(m, row, &Type::Player)?),
                None => String::new(),
            };
            m.observer.trace.say(&m.state, format!("[{}{whose}{change}]", watch.text));
        }
        Ok(())
    }
}
