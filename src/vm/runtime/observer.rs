//! What is counted, printed and traced of a game. Play never depends on it.

use std::collections::BTreeMap;

use indexmap::IndexSet;

use super::{Fallible, Fault, OptionCounter, Records, Trace};
use crate::lang::diagnostics::Diagnostic;
use crate::lang::ir::{Channel, MeasureId, Value};
use crate::limits;
use crate::vm::flat::{Cause, Program, Routine};
use crate::vm::picture::Jumps;

#[derive(Clone, Debug, Default)]
pub struct Observer {
    pub audience: Audience,
    /// How often each rule fired and each choice was asked, the spare counters, those of the options, and how often a turn ended on each square. They add up over games.
    pub counts: Vec<u64>,
    /// How many it has run, which take longer than their steps say. Only in code as it was lowered is that always the same.
    pub routines: u64,
    rules: usize,
    /// The rules and the choices.
    counted: usize,
    first_landing: usize,
    pub options: Option<Box<OptionCounter>>,
    pub output: String,
    pub warnings: IndexSet<String>,
    pub trace: Trace,
    pub records: Records,
    /// Only when coverage is measured.
    pub sightings: Option<Box<super::Sightings>>,
    /// Empty unless the program counts them. They add up over games too.
    pub jumps: Jumps,
    /// The latest of each measure that has had one.
    pub(super) measure_faults: BTreeMap<MeasureId, Diagnostic>,
    /// What is left for the output and the warnings. They have fuel of their own, so that a game whose text
    /// nobody wants reaches its limit in the same place.
    pub text_fuel: Value,
    /// The text that is being rendered.
    pub(super) text: String,
    /// Players are shown by their seats alone: inside a player's name, and where names would give secrets away.
    pub has_plain_names: bool,
    /// So they are in the records.
    pub has_plain_records: bool,
    /// Who may be told the text that is being rendered, unless everyone may.
    pub(super) listeners: Option<Vec<Value>>,
    /// That text may follow from another player's sealed answer.
    pub(super) is_line_sealed: bool,
}

/// Which text somebody is going to read.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Audience {
    #[default]
    Nobody,
    /// The output and the warnings.
    Output,
    /// The trace too, if the program tells one.
    Everything,
}

impl Audience {
    pub fn wants(self, routine: &Routine) -> bool {
        match routine {
            _ if routine.is_only_for_records() => false,
            Routine::Tell(Channel::Print | Channel::Warn, _) => self >= Self::Output,
            Routine::Tell(Channel::Say, _) | Routine::Trace(_) => self >= Self::Everything,
            _ => true,
        }
    }
}

impl Observer {
    pub fn new(program: &Program) -> Self {
        let (game, first_landing) = (&program.game, program.option_layout.first_landing());
        Self {
            audience: Audience::Everything,
            counts: vec![0; first_landing],
            first_landing,
            counted: game.counted(),
            rules: game.rules.len(),
            ..Self::default()
        }
    }

    #[inline]
    pub fn wants(&self, routine: &Routine) -> bool {
        if let Routine::CountOptions(_) = routine {
            return self.options.is_some();
        }
        self.audience.wants(routine) || (self.records.are_kept() && routine.is_for_records())
    }

    /// With the same counts and fuel, but no text.
    pub fn for_audience(&self, audience: Audience) -> Self {
        Self {
            audience,
            counts: self.counts.clone(),
            options: None,
            jumps: self.jumps.clone(),
            measure_faults: self.measure_faults.clone(),
            output: String::new(),
            warnings: IndexSet::new(),
            trace: Trace::default(),
            records: Records::default(),
            sightings: None,
            text: String::new(),
            listeners: None,
            is_line_sealed: false,
            ..*self
        }
    }

    /// By rule.
    pub fn fired(&self) -> &[u64] {
        &self.counts[..self.rules]
    }

    /// By choice.
    pub fn asked(&self) -> &[u64] {
        &self.counts[self.rules..self.counted]
    }

    /// By the square's number.
    pub fn landings(&self) -> &[u64] {
        &self.counts[self.first_landing..]
    }

    pub fn count_landing(&mut self, square: Value) {
        if let Some(count) = self.counts[self.first_landing..].get_mut(square as usize) {
            *count += 1;
        }
    }

    pub(super) fn watch_squares(&mut self, rows: usize) {
        self.counts.resize(self.first_landing + rows, 0);
    }

    pub fn print(&mut self, line: &str) -> Fallible<()> {
        if self.output.len() + line.len() >= limits::OUTPUT_BYTES {
            return Err(Fault::of(Cause::OutputLength));
        }
        self.output.push_str(line);
        self.output.push('\n');
        Ok(())
    }

    pub(super) fn warn(&mut self, warning: String) {
        if self.warnings.len() < limits::WARNINGS {
            self.warnings.insert(warning);
        }
    }
}
