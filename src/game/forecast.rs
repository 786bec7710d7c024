//! Predicts the output of a game that its input leaves open.

use std::sync::Arc;

use indexmap::IndexMap;
use rayon::prelude::*;

use super::loaded::Settings;
use crate::game::formats::write_output;
use crate::game::{Runner, Series};
use crate::lang::ir::{self, Slot};
use crate::limits;
use crate::vm::flat::{Cause, FunctionId};
use crate::vm::runtime::{Audience, Chance, Executable, Fallible, Fault, Machine};

/// The most playouts between two looks at the limits, and how much output they may hold meanwhile.
const LARGEST_BATCH: u64 = 4_096;
const BATCH_BYTES: u64 = 32 << 20;

#[derive(Default)]
pub struct Forecast {
    pub playouts: u64,
    /// Each output, without its last line end, and how many playouts gave it. The file's `ties` come first.
    pub counts: IndexMap<String, u64>,
    /// What all playouts took together.
    pub steps: u64,
}

/// What the playouts so far came to. They are taken in order, so it doesn't depend on the threads.
#[derive(Default)]
struct Outcomes {
    /// Each output, with how many playouts gave it, and the first of them.
    outputs: IndexMap<String, (u64, u64)>,
    bytes: usize,
    longest: usize,
    steps: u64,
}

/// Where the playouts start.
pub enum Start<'a> {
    /// With these stages still to be played before the first round.
    After(&'a [FunctionId]),
    /// Chance has a part in what comes before that, so this plays each playout from the seating to its output.
    Seating(&'a (dyn Fn(&mut Machine) -> Fallible<()> + Sync)),
}

/// Also readies the machine to play the playout that is to be told: the first that gave the commonest output, or else
/// the first that had a fault.
pub fn forecast(
    m: &mut Machine,
    executable: &Arc<Executable>,
    plan: &ir::Forecast,
    playouts: ir::Value,
    start: Start<'_>,
    settings: &Settings<'_>,
) -> Fallible<Forecast> {
    Fault::unless_within("`playouts`", playouts, 1, limits::PLAYOUTS).map_err(|fault| fault.in_site(plan.site))?;
    let (playouts, game) = (playouts as u64, m.state.get(Slot::GAME_NUMBER) as u64);
    let chance = |playout: u64| Chance::new(settings.seed, game << 32 | playout);
    let mut stages: &[FunctionId] = &[];
    if let Start::After(open) = start {
        m.drop_scripts();
        stages = open;
    }
    m.refuel(settings.max_steps.unwrap_or(limits::RANDOM_STEPS));
    let mut series = Series::new(executable, m.copy_for(Audience::Output), stages);
    let copy_cost = series.cost_of_a_copy();
    let budget = settings.max_steps.unwrap_or(limits::STEPS).saturating_mul(limits::INPUT_STEP_FACTOR);
    let too_long = || Fault::of(Cause::ForecastSteps(budget)).in_site(plan.site);
    if copy_cost * playouts > budget {
        return Err(too_long());
    }

    let seated = m.copy_for(Audience::Output);
    let play_out = |runner: &mut Runner<'_>, playout: u64| {
        if let Start::Seating(play) = start {
            let mut own = seated.clone();
            own.seed(chance(playout));
            let output = play(&mut own).ok().map(|()| own.observer.output.trim_end_matches('\n').to_owned());
            return (output, copy_cost + own.steps_used_with_text());
        }
        let output = runner.output_of(chance(playout), |m| write_output(m, executable));
        let output = output.ok().map(|output| output.trim_end_matches('\n').to_owned());
        (output, copy_cost + runner.machine().steps_used_with_text())
    };
    let mut outcomes = Outcomes::default();
    outcomes.outputs.extend(plan.ties.iter().map(|output| (output.clone(), (0, 0))));
    let mut done = 0;
    while done < playouts {
        if let Start::After(_) = start {
            series.prepare(settings.backend, outcomes.steps / done.max(1) * (playouts - done));
        }
        let most = LARGEST_BATCH.min(BATCH_BYTES / (1 + outcomes.longest as u64));
        let batch = done..playouts.min(done + done.min(most).max(1));
        let played: Vec<_> =
            batch.clone().into_par_iter().map_init(|| series.runner(settings.picks), play_out).collect();
        for (playout, (output, steps)) in batch.clone().zip(played) {
            let Some(output) = output else {
                m.seed(chance(playout));
                return Ok(outcomes.into_forecast(playouts));
            };
            outcomes.add(playout, output, steps).map_err(|fault| fault.in_site(plan.site))?;
            if outcomes.steps > budget {
                return Err(too_long());
            }
        }
        done = batch.end;
    }
    let commonest = outcomes.outputs.values().rev().max_by_key(|(count, _)| *count);
    m.seed(chance(commonest.map_or(0, |(_, first)| *first)));
    Ok(outcomes.into_forecast(playouts))
}

impl Outcomes {
    fn add(&mut self, playout: u64, output: String, steps: u64) -> Fallible<()> {
        (self.steps, self.longest) = (self.steps.saturating_add(steps), self.longest.max(output.len()));
        if !self.outputs.contains_key(&output) {
            self.bytes += output.len();
        }
        let (count, first) = self.outputs.entry(output).or_default();
        if *count == 0 {
            *first = playout;
        }
        *count += 1;
        if self.bytes > limits::OUTPUT_BYTES { Err(Fault::of(Cause::ForecastOutputs)) } else { Ok(()) }
    }

    fn into_forecast(self, playouts: u64) -> Forecast {
        let counts = self.outputs.into_iter().map(|(output, (count, _))| (output, count)).collect();
        Forecast { playouts, counts, steps: self.steps }
    }
}
