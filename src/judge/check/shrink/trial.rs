//! Tries edited inputs on the program, and keeps the smallest that fails as the first did.

use std::collections::HashSet;
use std::hash::{BuildHasher, RandomState};

use super::OnProgress;
use crate::game::formats::{Outline, rewrite};
use crate::game::loaded::Settings;
use crate::judge::check::compare::Text;
use crate::judge::check::{Failure, Judge, Mishap, Program, Status};
use crate::judge::outlines::weight;
use crate::lang::diagnostics::{Diagnostic, Source};
use crate::limits;

/// An edit can make a game endless. If the first input needs no more steps than this, finding that out is cheap.
const MODEST_STEPS: u64 = 5_000_000;

pub struct Failing {
    pub input: String,
    pub expected: String,
    pub found: Option<String>,
    pub failure: Failure,
}

pub enum CutShort {
    Limit,
    Error(Diagnostic),
}

impl From<Diagnostic> for CutShort {
    fn from(error: Diagnostic) -> Self {
        Self::Error(error)
    }
}

/// Plays inputs as the first was played, and as far as possible holds them to more than it was held to.
struct Referee<'a> {
    judge: &'a Judge<'a>,
    program: &'a Program,
    settings: Settings<'a>,
    allows_warnings: bool,
    allows_chance: bool,
    runs: usize,
    timeouts: usize,
}

pub struct Trials<'a, 'p> {
    referee: Referee<'a>,
    best: Failing,
    outline: Outline,
    tries: usize,
    seen: HashSet<u64>,
    hasher: RandomState,
    on_progress: &'a mut OnProgress<'p>,
}

impl Referee<'_> {
    /// The engine's output, if the input is a fair one.
    fn answer(&self, input: &str) -> Option<String> {
        let play = |settings: &Settings<'_>| self.judge.loaded.run(Some(&Source::new("", input)), settings);
        let played = play(&self.settings);
        if !self.allows_warnings && !played.warnings.is_empty() {
            return None;
        }
        let answer = played.into_output().ok()?;
        let is_settled = || {
            let other_seed = Settings { seed: self.settings.seed.wrapping_add(1), ..self.settings };
            play(&other_seed).into_output().is_ok_and(|other| other == answer)
        };
        (self.allows_chance || is_settled()).then_some(answer)
    }

    /// Makes a further demand of all inputs, if the first meets it.
    fn demand(&mut self, first: &str, tighten: impl FnOnce(&mut Self)) {
        let before = (self.settings, self.allows_warnings, self.allows_chance);
        tighten(self);
        if self.answer(first).is_none() {
            (self.settings, self.allows_warnings, self.allows_chance) = before;
        }
    }

    fn failure_on(&mut self, input: &str) -> Result<Option<Failing>, Diagnostic> {
        let Some(expected) = self.answer(input) else { return Ok(None) };
        self.runs += 1;
        let run = self.program.run(input, expected.len());
        let (failure, found) =
            match run.map_err(|cause| Diagnostic::error(format!("cannot run the program: {cause}")))? {
                Err(mishap) => (Failure::Program(mishap), None),
                Ok(bytes) => {
                    let [answer, output] =
                        [expected.clone().into_bytes(), bytes].map(|bytes| Text { name: String::new(), bytes });
                    let Status::Fail(failure) = self.judge.compare(&answer, &output)? else { return Ok(None) };
                    (failure, Some(Source::decode_lossily(String::new(), &output.bytes).0.text.clone()))
                }
            };
        self.timeouts += usize::from(matches!(failure, Failure::Program(Mishap::Timeout(_) | Mishap::LeftRunning)));
        Ok(Some(Failing { input: input.to_owned(), expected, found, failure }))
    }
}

impl<'a, 'p> Trials<'a, 'p> {
    pub fn start(
        judge: &'a Judge<'a>,
        program: &'a Program,
        input: &str,
        outline: Outline,
        on_progress: &'a mut OnProgress<'p>,
    ) -> Result<Self, Diagnostic> {
        let mut referee = Referee {
            judge,
            program,
            settings: judge.settings,
            allows_warnings: true,
            allows_chance: true,
            runs: 0,
            timeouts: 0,
        };
        let mut best = referee.failure_on(input)?.ok_or_else(|| {
            Diagnostic::error("the program now prints what the engine prints for it")
                .help("see whether the answer file is wrong, or whether the program's output changes from run to run")
        })?;
        // An input that is only spaced loosely still gives way to inputs that keep all of the statement's promises.
        let exact = rewrite(&judge.loaded.executable, &outline, true).map(|(exact, _)| exact).ok();
        if let Some(exact) = exact.filter(|exact| exact != input)
            && let Some(failing) =
                referee.failure_on(&exact)?.filter(|failing| is_alike(&failing.failure, &best.failure))
        {
            best = failing;
        }
        referee.demand(&best.input, |referee| referee.settings.strict = true);
        referee.demand(&best.input, |referee| referee.allows_warnings = false);
        // A forecast is chance by design, and its playouts share the steps.
        if judge.loaded.game().forecast.is_none() {
            referee.demand(&best.input, |referee| referee.allows_chance = false);
            referee.demand(&best.input, |referee| {
                referee.settings.max_steps = referee.settings.max_steps.or(Some(MODEST_STEPS))
            });
        }
        on_progress(&best.input);
        let (seen, hasher) = Default::default();
        Ok(Self { referee, best, outline, tries: 0, seen, hasher, on_progress })
    }

    /// Of the smallest failing input so far.
    pub fn outline(&self) -> &Outline {
        &self.outline
    }

    /// Returns whether the edit is kept.
    pub fn attempt(&mut self, edit: impl FnOnce(&mut Outline)) -> Result<bool, CutShort> {
        let Referee { judge, settings, runs, timeouts, .. } = self.referee;
        if self.tries >= limits::SHRINK_TRIES || runs >= limits::SHRINK_RUNS || timeouts >= limits::SHRINK_TIMEOUTS {
            return Err(CutShort::Limit);
        }
        self.tries += 1;
        let mut edited = self.outline.clone();
        edit(&mut edited);
        let Ok((input, outline)) = rewrite(&judge.loaded.executable, &edited, settings.strict) else {
            return Ok(false);
        };
        if weight(&outline) >= weight(&self.outline) || !self.seen.insert(self.hasher.hash_one(&input)) {
            return Ok(false);
        }
        let failing = self.referee.failure_on(&input)?;
        let Some(failing) = failing.filter(|failing| is_alike(&failing.failure, &self.best.failure)) else {
            return Ok(false);
        };
        (self.best, self.outline) = (failing, outline);
        (self.on_progress)(&input);
        Ok(true)
    }

    /// With the number of the program's runs.
    pub fn finish(self) -> (Failing, usize) {
        (self.best, self.referee.runs)
    }
}

/// A small input often crashes a program for a new reason, such as an empty list, and that is another bug.
fn is_alike(a: &Failure, b: &Failure) -> bool {
    let kind = |stderr: &str| {
        let last_line = stderr.lines().last().unwrap_or_default();
        last_line.split(|c: char| !c.is_alphabetic()).find(|word| !word.is_empty()).map(str::to_owned)
    };
    match (a, b) {
        (
            Failure::Program(Mishap::Crash { status, stderr }),
            Failure::Program(Mishap::Crash { status: other_status, stderr: other_stderr }),
        ) => status == other_status && kind(stderr) == kind(other_stderr),
        (Failure::Program(a), Failure::Program(b)) => std::mem::discriminant(a) == std::mem::discriminant(b),
        _ => std::mem::discriminant(a) == std::mem::discriminant(b),
    }
}
