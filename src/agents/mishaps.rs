//! What makes a search judge badly, so that users can be told: playouts that came to no ending, and questions at
//! which it found no world that fits all that its seat was shown.

use super::worlds::Fit;
use crate::lang::diagnostics::{Diagnostic, plural};
use crate::vm::flat::Cause;
use crate::vm::runtime::{Fault, Machine};

/// They are many from one in this many.
const MANY: u64 = 10;

#[derive(Clone, Default)]
pub struct Mishaps {
    playouts: u64,
    cut_off: Kind,
    faults: Kind,
    pub questions: u64,
    /// Those at which its worlds fitted only what the seat saw then, and those at which it had none.
    pub loosened: u64,
    pub as_usual: u64,
}

#[derive(Clone, Default)]
struct Kind {
    count: u64,
    /// With the number of its game, so that the same one is kept whichever thread played what.
    first: Option<(u64, Diagnostic)>,
}

impl Kind {
    fn add(&mut self, other: Self) {
        self.count += other.count;
        self.first = [self.first.take(), other.first].into_iter().flatten().min_by_key(|(game, _)| *game);
    }
}

impl Mishaps {
    pub(super) fn count_playout(&mut self) {
        self.playouts += 1;
    }

    pub(super) fn count_question(&mut self, fit: Fit) {
        self.questions += 1;
        self.loosened += u64::from(fit == Fit::Loose);
        self.as_usual += u64::from(fit == Fit::Lost);
    }

    /// How often it has had to do without worlds that fit, if ever.
    pub fn lost_track(&self) -> Option<String> {
        let Self { questions, loosened, as_usual, .. } = *self;
        (loosened + as_usual > 0).then(|| {
            format!(
                "`search` found no game that fits all that its seat was shown at {} of its {}: at {loosened} it went by \
                 what it saw then, and at {as_usual} it answered as usual",
                loosened + as_usual,
                plural(questions, "question")
            )
        })
    }

    pub(super) fn count(&mut self, m: &Machine, fault: &Fault) {
        let kind = if fault.cause == Cause::Steps { &mut self.cut_off } else { &mut self.faults };
        kind.count += 1;
        kind.first.get_or_insert_with(|| (0, m.diagnostic(fault)));
    }

    pub fn are_all_cut_off(&self) -> bool {
        self.cut_off.count > 0 && self.cut_off.count + self.faults.count == self.playouts
    }

    pub fn in_game(mut self, number: u64) -> Self {
        for (game, _) in self.cut_off.first.iter_mut().chain(&mut self.faults.first) {
            *game = number;
        }
        self
    }

    pub fn add(&mut self, other: Self) {
        self.playouts += other.playouts;
        self.questions += other.questions;
        self.loosened += other.loosened;
        self.as_usual += other.as_usual;
        self.cut_off.add(other.cut_off);
        self.faults.add(other.faults);
    }

    fn are_many(&self) -> bool {
        (self.cut_off.count + self.faults.count) * MANY >= self.playouts.max(1)
    }

    fn summary(&self) -> String {
        let counts = match (self.cut_off.count, self.faults.count) {
            (cut_off, 0) => format!("{cut_off} cut off"),
            (0, faults) => format!("{faults} with a fault"),
            (cut_off, faults) => format!("{cut_off} cut off and {faults} with a fault"),
        };
        format!("the search may judge badly, with {counts} among its {}", plural(self.playouts, "playout"))
    }

    /// If they are many. Its cause is the first of the commoner kind.
    pub fn warning(&self) -> Option<Diagnostic> {
        let commoner = if self.faults.count > self.cut_off.count { &self.faults } else { &self.cut_off };
        let (_, cause) = commoner.first.as_ref()?;
        self.are_many().then(|| cause.clone().into_warning(&self.summary()))
    }

    /// For those who must not learn what the searching player knows, which the cause's rule or values might tell.
    pub fn discreet_warning(&self) -> Option<Diagnostic> {
        let help = "the cause might give a secret away here; `simulate --agent search` names it";
        self.are_many().then(|| Diagnostic::warning(self.summary()).help(help))
    }
}
