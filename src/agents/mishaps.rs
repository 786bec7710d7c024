//! The playouts that came to no ending. A search learns nothing from them, so users are told when they are many.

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
