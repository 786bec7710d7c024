//! Predicts the output of a game that its input leaves open.

use std::sync::atomic::{AtomicU64, Ordering};

use indexmap::IndexMap;
use rayon::prelude::*;

use super::engine::Settings;
use crate::effects::{EffectTable, Options};
use crate::formats::write_output;
use crate::ir::{self, Slot, Value};
use crate::limits;
use crate::play::{conclude, play_once_phases, play_rounds};
use crate::runtime::{Fault, Halt, Machine};

pub struct Forecast {
    pub playouts: u64,
    /// Each output, without its last line end, and how many playouts gave it. The file's `ties` come first.
    pub counts: IndexMap<String, u64>,
    /// What all playouts took together.
    pub steps: u64,
}

/// Leaves the machine at the end of the first playout that gave the commonest output.
pub fn forecast(
    m: &mut Machine,
    table: &EffectTable,
    plan: &ir::Forecast,
    settings: &Settings<'_>,
) -> Result<Forecast, Halt> {
    let playouts = table.work_out(m, plan.playouts)?;
    m.within("`playouts`", playouts, 1, limits::PLAYOUTS).map_err(|Halt| m.blame(plan.site))?;
    m.drop_scripts();
    m.step_limit = settings.max_steps.unwrap_or(limits::RANDOM_STEPS);
    m.steps_left = m.step_limit;
    let play_out = |m: &mut Machine, table: &EffectTable, playout: u64| {
        m.chance.reseed(settings.seed, (m.get(Slot::GAME_NUMBER) as u64) << 32 | playout);
        let _ = play_once_phases(m, table, Some(plan.after), None).and_then(|()| play_rounds(m, table, Value::MAX));
        conclude(m, table).and_then(|_| write_output(m, table))
    };

    let untraced = table.options.trace.then(|| EffectTable::compile(table.game.clone(), Options::default()));
    let (open, start) = (&*m, m.snapshot());
    let budget = settings.max_steps.unwrap_or(limits::STEPS).saturating_mul(limits::INPUT_STEP_FACTOR);
    let steps = AtomicU64::new(0);
    let outcome = |copy: &mut Box<Machine>, playout: u64| {
        if steps.load(Ordering::Relaxed) > budget {
            return Ok(String::new());
        }
        copy.restore(&start);
        copy.output.clear();
        let played = play_out(copy, untraced.as_ref().unwrap_or(table), playout);
        steps.fetch_add(copy.step_limit - copy.steps_left, Ordering::Relaxed);
        played.map(|()| copy.output.trim_end_matches('\n').to_owned())
    };
    let copy = || Box::new(open.clone());
    let outcomes: Result<Vec<_>, Halt> = (0..playouts as u64).into_par_iter().map_init(copy, outcome).collect();
    let Ok(outcomes) = outcomes else {
        // Whichever failed first in time, the one to report is the first in order.
        steps.store(0, Ordering::Relaxed);
        let failed = (0..playouts as u64)
            .into_par_iter()
            .map_init(copy, |copy, playout| outcome(copy, playout).is_err().then_some(playout));
        let failed = failed.find_map_first(|playout| playout).unwrap_or_default();
        return play_out(m, table, failed).and(Err(Halt));
    };

    let steps = steps.into_inner();
    if steps > budget {
        m.fail(Fault::ForecastSteps(budget));
        return Err(m.blame(plan.site));
    }

    let mut counts: IndexMap<String, u64> = plan.ties.iter().map(|output| (output.clone(), 0)).collect();
    outcomes.iter().for_each(|output| *counts.entry(output.clone()).or_default() += 1);
    let commonest = counts.iter().rev().max_by_key(|(_, count)| **count).map(|(output, _)| output);
    let example = outcomes.iter().position(|output| Some(output) == commonest).unwrap_or_default();
    // What the playout warns of is no fact about the input.
    let warnings = m.warnings.len();
    play_out(m, table, example as u64)?;
    m.warnings.truncate(warnings);

    Ok(Forecast { playouts: playouts as u64, counts, steps })
}
