//! Plays a batch of inputs, and judges each against its answer.

mod archive;
mod compare;
mod invalid;
mod program;
mod reading;
mod search;
mod shrink;
mod tolerance;

pub use compare::{Comparison, Difference, Mismatch, Spacing};
use compare::{NotText, Text};
pub use invalid::{Reception, Tried};
#[cfg(unix)]
pub use program::{Mishap, Program, Stream};
pub use reading::{file_behind, zipped_input};
pub use search::{Case, Found, Patterns, find_by_patterns, find_cases};
pub use shrink::Shrunk;
pub use tolerance::Tolerance;

use std::time::{Duration, Instant};

use crate::game::loaded::{LoadedGame, Settings};
use crate::lang::diagnostics::{Diagnostic, Source};

const WARNINGS_KEPT: usize = 3;

#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub enum Bless {
    /// Writes only the answers that are missing
    Missing,
    /// Also replaces those that differ
    All,
}

pub enum Status {
    Pass,
    Fail(Failure),
    Error(CaseError),
    NoAnswer,
}

#[derive(Clone)]
pub enum Failure {
    Differs(Difference),
    /// The line on which the program's output stops being text.
    NotText(usize),
    Program(Mishap),
}

/// What is kept of a diagnostic, which would hold on to its whole input.
pub struct CaseError {
    pub place: Option<String>,
    pub message: String,
    pub summary: String,
    pub rendered: String,
}

impl From<Diagnostic> for CaseError {
    fn from(error: Diagnostic) -> Self {
        let place = error.place.as_ref().map(ToString::to_string);
        Self { place, summary: error.summary(), rendered: error.render(false), message: error.message }
    }
}

pub struct Judged {
    pub case: Case,
    pub status: Status,
    /// Whether the engine's output was stored as the answer.
    pub is_blessed: bool,
    pub warnings: Vec<String>,
    /// By program. The status is that of the first to fail.
    pub runs: Vec<Run>,
}

impl Judged {
    pub fn first_to_fail(&self) -> Option<usize> {
        self.runs.iter().position(|run| run.failure.is_some())
    }
}

/// One program on one case.
pub struct Run {
    pub failure: Option<Failure>,
    pub time: Duration,
}

/// Writes a case's answer.
pub trait Store: Sync {
    fn store(&self, case: &Case, answer: &[u8]) -> Result<(), Diagnostic>;
}

pub struct Judge<'a> {
    pub loaded: &'a LoadedGame,
    pub settings: Settings<'a>,
    pub comparison: Comparison,
    pub programs: Vec<Program>,
    pub bless: Option<(Bless, &'a dyn Store)>,
}

impl Judge<'_> {
    pub fn judge(&self, case: Case) -> Judged {
        let mut judged =
            Judged { case, status: Status::NoAnswer, is_blessed: false, warnings: Vec::new(), runs: Vec::new() };
        judged.status = self.status(&mut judged).unwrap_or_else(|error| Status::Error(error.into()));
        judged
    }

    fn status(&self, judged: &mut Judged) -> Result<Status, Diagnostic> {
        let case = &judged.case;
        let input = case.read_input()?;
        let played = self.loaded.run(Some(&input), &self.settings);
        judged.warnings = played.warnings.iter().take(WARNINGS_KEPT).map(Diagnostic::summary).collect();
        let output = Text { name: "the game's output".to_owned(), bytes: played.into_output()?.into_bytes() };

        let mut answer = case.has_answer.then(|| self.agreed_answer(case)).transpose()?;
        let store = match (self.bless, &answer) {
            (Some((_, store)), None) => Some(store),
            (Some((Bless::All, store)), Some(old)) if !matches!(self.compare(old, &output)?, Status::Pass) => {
                Some(store)
            }
            _ => None,
        };
        if let Some(store) = store {
            store.store(case, &output.bytes)?;
            (judged.is_blessed, answer) = (true, None);
        }

        if self.programs.is_empty() {
            return answer.map_or(Ok(Status::NoAnswer), |answer| self.compare(&answer, &output));
        }
        let expected = answer.unwrap_or(output);
        judged.runs =
            self.programs.iter().map(|program| self.run(program, &input, &expected)).collect::<Result<_, _>>()?;
        Ok(judged.runs.iter().find_map(|run| run.failure.clone()).map_or(Status::Pass, Status::Fail))
    }

    fn run(&self, program: &Program, input: &Source, expected: &Text) -> Result<Run, Diagnostic> {
        let start = Instant::now();
        let outcome = program.run(&input.text, expected.bytes.len());
        let time = start.elapsed();
        let failure = match outcome {
            Ok(Ok(bytes)) => match self.compare(expected, &Text { name: "<output>".to_owned(), bytes })? {
                Status::Fail(failure) => Some(failure),
                _ => None,
            },
            Ok(Err(mishap)) => Some(Failure::Program(mishap)),
            Err(cause) => return Err(Diagnostic::error(format!("cannot run the program on {}: {cause}", input.name))),
        };
        Ok(Run { failure, time })
    }

    /// Which of two different answers is meant cannot be told.
    fn agreed_answer(&self, case: &Case) -> Result<Text, Diagnostic> {
        let answer = case.read_answer(&case.answer)?;
        for path in &case.other_answers {
            let other = case.read_answer(path)?;
            if !matches!(self.compare(&answer, &other), Ok(Status::Pass)) {
                let message = format!("both {} and {} may be its answer, and they differ", answer.name, other.name);
                return Err(Diagnostic::error(message).help("move or delete the one that is not"));
            }
        }
        Ok(answer)
    }

    fn compare(&self, expected: &Text, found: &Text) -> Result<Status, Diagnostic> {
        match self.comparison.difference(expected, found) {
            Ok(None) => Ok(Status::Pass),
            Ok(Some(difference)) => Ok(Status::Fail(Failure::Differs(difference))),
            Err(NotText::Expected(error)) => Err(error),
            Err(NotText::Found(line)) => Ok(Status::Fail(Failure::NotText(line))),
        }
    }
}

/// How many cases have each status.
#[derive(Clone, Copy, Debug, Default)]
pub struct Totals {
    pub passed: usize,
    pub failed: usize,
    pub errors: usize,
    pub no_answer: usize,
    pub blessed: usize,
    /// Without an answer even after blessing.
    pub unanswered: usize,
}

impl Totals {
    pub fn of(all: &[Judged]) -> Self {
        let mut totals = Self::default();
        for judged in all {
            *match judged.status {
                Status::Pass => &mut totals.passed,
                Status::Fail(_) => &mut totals.failed,
                Status::Error(_) => &mut totals.errors,
                Status::NoAnswer => &mut totals.no_answer,
            } += 1;
            totals.blessed += usize::from(judged.is_blessed);
            totals.unanswered += usize::from(matches!(judged.status, Status::NoAnswer) && !judged.is_blessed);
        }
        totals
    }
}
