//! Plays many games with random chance, and counts what happened.

mod balance;
mod comparison;
mod league;
mod lengths;
mod measured;
mod option_texts;
mod options;
mod outcome;
mod pairing;
mod readings;
mod roles;
mod rows;
mod scores;
mod spread;
mod statistics;
mod sums;
mod sweep;
mod table;
mod tally;
#[cfg(test)]
mod tests;
mod variant;
mod workload;

use std::ops::Range;
use std::sync::atomic::{AtomicBool, Ordering};

pub use balance::{Balance, Example, Side};
pub use comparison::{Cell, Compared, Comparison};
pub use league::Meeting;
pub use lengths::Lengths;
pub use measured::{Measured, Summary, group_name};
pub use option_texts::short_name;
pub use options::{ChoiceOptions, OptionFigures};
pub use outcome::Outcome;
use pairing::Figures;
use rayon::prelude::*;
pub use statistics::{Figure, Lead, Mean, Rate};
pub use sweep::Sweep;
pub use table::{Bin, Landings, Row, Scope, Section, Table};
pub use tally::Tally;
pub use variant::{Square, Variant};
use workload::{Pairing, Workload};

use crate::lang::diagnostics::Diagnostic;

/// The most games in a slice. Slices start with two games and grow, so that a short run can be judged early.
const LARGEST_SLICE: u64 = 1 << 17;
/// About how many values are kept of single games, before they are paired or written.
const KEPT_VALUES: u64 = 1 << 19;

/// Takes some games, which come in order.
pub type GameLog<'a> = &'a (dyn Fn(&[Outcome]) -> Result<(), Diagnostic> + Sync);

pub struct Plan<'a> {
    pub games: u64,
    pub seed: u64,
    /// Once this is set, no further game is begun.
    pub stop: &'a AtomicBool,
    /// Told how many more games were played, and how many of those are unfinished.
    pub progress: &'a (dyn Fn(u64, u64) + Sync),
    /// Whether each variant is set beside the first, game by game.
    pub pairs: bool,
    pub log: Option<GameLog<'a>>,
}

impl Plan<'_> {
    pub fn is_stopped(&self) -> bool {
        self.stop.load(Ordering::Relaxed)
    }
}

/// Uses every thread of rayon's pool. Games are numbered from 1, and only whole numbers are added up,
/// so a tally doesn't depend on which thread played what.
///
/// The games are played in slices, whose ends depend on nothing. Between two, a variant may get faster code or be
/// given up, and the others have their go, so that a run that is stopped early has games of each.
///
/// The error is that of a user's program or of the log, and ends the run.
pub fn simulate(variants: &mut [Variant], plan: &Plan<'_>) -> Result<Vec<Tally>, Diagnostic> {
    let mut tallies: Vec<Tally> = variants.iter().map(Tally::new).collect();
    let mut figures: Vec<Figures> = Vec::new();
    if plan.pairs {
        for (variant, tally) in variants.iter().zip(&tallies) {
            figures.push(Figures::of(variant, tally, figures.first()));
        }
    }
    let most_games = if plan.pairs || plan.log.is_some() { games_to_keep(&variants[0]) } else { LARGEST_SLICE };
    let mut done = 0;
    while done < plan.games && !plan.is_stopped() && !variants.iter().all(|variant| variant.is_given_up) {
        let end = plan.games.min(done.saturating_add((3 * done.min(LARGEST_SLICE)).clamp(2, LARGEST_SLICE)));
        variants.par_iter_mut().zip(&tallies).for_each(|(variant, tally)| variant.prepare(tally, plan.games - done));
        for start in (done..end).step_by(most_games as usize).take_while(|_| !plan.is_stopped()) {
            play_each(variants, &mut tallies, &figures, plan, start..end.min(start.saturating_add(most_games)))?;
        }
        done = end;
    }
    // Where a run was stopped, the variants may not have played the same games.
    if let Some(base) = figures.first()
        && tallies[0].games == plan.games
    {
        for tally in tallies[1..].iter_mut().filter(|tally| tally.games == plan.games) {
            tally.with_base = base.keys.iter().cloned().zip(std::mem::take(&mut tally.pairs.joints)).collect();
        }
    }
    Ok(tallies)
}

fn games_to_keep(variant: &Variant) -> u64 {
    let (players, measures) = (variant.players() as u64, variant.game().measures.len() as u64);
    (KEPT_VALUES / (8 + (2 + measures) * players)).max(2)
}

/// `games` are counted from 0 here.
fn play_each(
    variants: &[Variant],
    tallies: &mut [Tally],
    figures: &[Figures],
    plan: &Plan<'_>,
    games: Range<u64>,
) -> Result<(), Diagnostic> {
    let mut records = Default::default();
    for (index, (variant, tally)) in variants.iter().zip(tallies).enumerate() {
        if variant.is_given_up {
            continue;
        }
        let pairing = match figures.get(index) {
            None => Pairing::None,
            Some(own) if index == 0 => Pairing::Base(own),
            Some(own) => Pairing::With { own, base: &figures[0], records: &records },
        };
        let kept = Workload::new(variant, plan, pairing, games.clone()).play(tally)?;
        if let Some(log) = plan.log {
            kept.values().try_for_each(|batch| log(&batch.outcomes))?;
        }
        if index == 0 {
            records = kept;
        }
    }
    Ok(())
}
