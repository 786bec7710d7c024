//! Makes up inputs, and keeps those that are new, valid and played to the end.

mod improviser;
mod logs;
mod maker;
mod replayer;
pub mod strong;

use std::collections::{HashMap, HashSet};
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};

use indexmap::IndexMap;
use maker::Maker;
use rayon::prelude::*;

use crate::game::formats::{Style, invent};
use crate::game::loaded::{LoadedGame, Played, Settings};
use crate::lang::diagnostics::{Diagnostic, Source, plural};
use crate::vm::flat::Cause;
use crate::vm::runtime::Chance;

const SMALL_STEPS: u64 = 5_000_000;
const LARGE_STEPS: u64 = 50_000_000;
/// The search ends after this many vain attempts in a row. A slow kind of failure counts as several.
const PATIENCE: u64 = 3000;
const COST_OF_NO_FIT: u64 = 5;
const COST_OF_NO_END: u64 = 100;
/// After this many valid inputs for each one wanted, second choices will do.
const CHOOSINESS: usize = 5;
/// Lower, because each input is played out by the thousand.
const FORECAST_CHOOSINESS: usize = 2;
/// An input whose answer has more than its share among this many is a second choice.
const FEWEST_ANSWERS: usize = 3;
const LARGEST_BATCH: usize = 256;
/// A larger example is made again when it is written, so that memory doesn't grow with it.
const BYTES_KEPT: usize = 16 << 10;

pub struct Generator<'a> {
    loaded: &'a LoadedGame,
    seed: u64,
    large: bool,
    max_steps: Option<u64>,
    /// Only where inputs are made by playing.
    maker: Option<Maker<'a>>,
}

pub struct Example {
    pub input: String,
    pub answer: String,
}

/// An attempt that gave a valid input.
pub struct Choice {
    attempt: u64,
    kept: Option<Example>,
    input_hash: u64,
    answer_hash: u64,
    /// It gave a warning, or its answer rests on the seed.
    is_doubtful: bool,
}

struct Dropped {
    cause: Diagnostic,
    cost: u64,
}

/// How often each kind of failure came up, with its first message.
#[derive(Default)]
struct Causes(IndexMap<String, (u64, Diagnostic)>);

impl<'a> Generator<'a> {
    pub fn new(loaded: &'a LoadedGame, seed: u64, large: bool, max_steps: Option<u64>) -> Self {
        let maker = (!loaded.game().scripts().is_empty()).then(|| Maker::new(loaded));
        Self { loaded, seed, large, max_steps, maker }
    }

    /// If too few inputs are valid as they are drawn, and one of their lists is a log, they are made by playing.
    pub fn choose(&mut self, count: usize, on_progress: impl Fn(usize)) -> Result<Vec<Choice>, Diagnostic> {
        let chosen = self.search(count, &on_progress);
        if chosen.is_err() && self.maker.is_none() {
            let maker = Maker::new(self.loaded);
            if maker.has_a_log() {
                self.maker = Some(maker);
                return self.search(count, &on_progress);
            }
        }
        chosen
    }

    /// Attempts are weighed in the order of their numbers, so the threads have no say in the result.
    fn search(&self, count: usize, on_progress: impl Fn(usize)) -> Result<Vec<Choice>, Diagnostic> {
        let (mut chosen, mut second_choices) = (Vec::new(), Vec::new());
        let (mut seen, mut answers, mut causes) = (HashSet::new(), HashMap::new(), Causes::default());
        let (mut attempts, mut in_vain) = (0, 0);
        let enough = count * if self.loaded.game().forecast.is_some() { FORECAST_CHOOSINESS } else { CHOOSINESS };
        'search: loop {
            let batch = (count - chosen.len()).min(LARGEST_BATCH).max(rayon::current_num_threads()) as u64;
            let results: Vec<_> = (attempts..attempts + batch).into_par_iter().map(|at| self.attempt(at)).collect();
            for result in results {
                attempts += 1;
                match result.and_then(|choice| if seen.insert(choice.input_hash) { Ok(choice) } else { Err(repeat()) })
                {
                    Ok(choice) => {
                        in_vain = 0;
                        let alike: &mut usize = answers.entry(choice.answer_hash).or_default();
                        if choice.is_doubtful || *alike >= count.div_ceil(FEWEST_ANSWERS) {
                            second_choices.push(choice);
                        } else {
                            *alike += 1;
                            chosen.push(choice);
                        }
                    }
                    Err(Dropped { cause, cost }) => {
                        in_vain += cost;
                        causes.add(cause);
                    }
                }
                if chosen.len() == count || seen.len() >= enough || in_vain >= PATIENCE {
                    break 'search;
                }
            }
            on_progress(chosen.len());
        }
        second_choices.sort_by_key(|choice| choice.is_doubtful);
        chosen.extend(second_choices.into_iter().take(count - chosen.len()));
        if chosen.len() < count { Err(causes.explain(chosen.len(), count, attempts)) } else { Ok(chosen) }
    }

    pub fn example(&self, choice: Choice) -> Result<Example, Diagnostic> {
        let make_again = || {
            let input = self.input(choice.attempt)?;
            self.play(&input, 0).map(|(answer, _)| Example { input, answer })
        };
        choice.kept.map_or_else(make_again, Ok).map_err(|dropped| dropped.cause)
    }

    fn attempt(&self, attempt: u64) -> Result<Choice, Dropped> {
        let input = self.input(attempt)?;
        // The answer is the one that `check` gets without `--seed`.
        let (answer, has_warning) = self.play(&input, 0)?;
        let is_doubtful =
            has_warning || (self.seed != 0 && !self.play(&input, self.seed).is_ok_and(|(other, _)| other == answer));
        let [input_hash, answer_hash] =
            [&input, &answer].map(|text| BuildHasherDefault::<DefaultHasher>::new().hash_one(text));
        let kept = (input.len() + answer.len() <= BYTES_KEPT).then_some(Example { input, answer });
        Ok(Choice { attempt, kept, input_hash, answer_hash, is_doubtful })
    }

    fn input(&self, attempt: u64) -> Result<String, Dropped> {
        // Counted down, so that an input doesn't share its draws with the games that are played on it.
        let chance = Chance::new(self.seed, u64::MAX - attempt);
        let Some(maker) = &self.maker else {
            return invent(&self.loaded.executable, chance, self.large)
                .map_err(|cause| Dropped { cause, cost: COST_OF_NO_FIT });
        };
        let (input, steps) = maker.make(None, chance, Style { is_large: self.large, ..Style::default() });
        input.map_err(|cause| Dropped { cause, cost: COST_OF_NO_FIT + COST_OF_NO_END * steps / SMALL_STEPS })
    }

    /// The output, and whether there was a warning.
    fn play(&self, input: &str, seed: u64) -> Result<(String, bool), Dropped> {
        // A forecast's playouts share the input's steps, and have a modest limit of their own.
        let modest =
            self.loaded.game().forecast.is_none().then_some(if self.large { LARGE_STEPS } else { SMALL_STEPS });
        let settings = Settings { seed, strict: true, max_steps: self.max_steps.or(modest), ..Settings::default() };
        let played = self.loaded.run(Some(&Source::new("<generated input>", input)), &settings);
        let (cost, has_warning) = (if is_endless(&played) { COST_OF_NO_END } else { 1 }, !played.warnings.is_empty());
        played.into_output().map(|output| (output, has_warning)).map_err(|cause| Dropped { cause, cost })
    }
}

/// Whether a limit stopped the game, which says nothing against the form of its input.
pub fn is_endless(played: &Played) -> bool {
    played.fault.as_ref().is_some_and(|fault| {
        matches!(fault.cause, Cause::Steps | Cause::NobodyLeft | Cause::OutputLength | Cause::ListLength)
    })
}

fn repeat() -> Dropped {
    Dropped { cause: Diagnostic::error("the input was the same as an earlier one"), cost: 1 }
}

impl Causes {
    fn add(&mut self, cause: Diagnostic) {
        // Messages that differ only in their numbers have one cause.
        self.0.entry(cause.message.replace(|c: char| c.is_ascii_digit(), "")).or_insert((0, cause)).0 += 1;
    }

    fn explain(self, found: usize, count: usize, attempts: u64) -> Diagnostic {
        let shortfall = format!("found {found} of {} in {attempts} attempts", plural(count, "valid input"));
        let error = match self.0.into_values().max_by_key(|(times, _)| *times) {
            Some((times, cause)) => {
                let message = format!("{shortfall}; the commonest cause ({times} times): {}", cause.message);
                Diagnostic { message, ..cause }
            }
            None => Diagnostic::error(shortfall),
        };
        error.help("ask for fewer with `--count`, or steer the fields of `[input]` with `usual` bounds")
    }
}
