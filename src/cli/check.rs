//! `houserules check`

use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::Context;
use clap::Args;
use indicatif::ProgressBar;
use rayon::prelude::*;

use super::arguments::{Jobs, Params, Play};
use super::files::{self, IfExists};
use super::{Verdict, streams};
use crate::diagnostics::Diagnostic;
use crate::effects::Options;
use crate::report::check::{Replay, Report};
use crate::tools::check::{
    self, Bless, Case, Comparison, Failure, Found, Judge, Judged, Mishap, Program, Status, Totals,
};
use crate::tools::engine::Engine;

/// What a shell gives for Ctrl-C.
const INTERRUPTED: i32 = 130;

/// Plays every input under the paths, and compares with the answers
#[derive(Args)]
#[command(after_help = "Examples:
  houserules check estates tests/
  houserules check estates tests/ --program 'python3 solution.py' --timeout 2")]
pub struct Check {
    /// A bundled game, or the path of a rule file
    rules: String,
    /// Input files, and folders to search for them
    #[arg(required = true, value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// How an output is compared with its answer
    #[arg(long, value_enum, value_name = "HOW", default_value = "lines")]
    compare: Comparison,
    /// Stores the engine's output as the answer
    #[arg(long, value_enum, value_name = "WHICH", num_args = 0..=1, require_equals = true, default_missing_value = "missing")]
    bless: Option<Bless>,
    /// Fails if an input has no answer
    #[arg(long)]
    require_answers: bool,
    /// Judges this shell command, which gets each input on standard input
    #[arg(long, value_name = "CMD", value_parser = clap::builder::NonEmptyStringValueParser::new())]
    program: Option<String>,
    /// How long the program may take for one input
    #[arg(long, value_name = "SECONDS", default_value = "10", requires = "program", value_parser = seconds)]
    timeout: Duration,
    /// Leaves out the cases that pass
    #[arg(long, short)]
    quiet: bool,
    /// Prints JSON
    #[arg(long)]
    json: bool,
    /// Also writes a JUnit report to this file, in place of an earlier one
    #[arg(long, value_name = "FILE")]
    junit: Option<PathBuf>,
    #[command(flatten)]
    params: Params,
    #[command(flatten)]
    play: Play,
    #[command(flatten)]
    jobs: Jobs,
}

impl Check {
    pub fn execute(self) -> anyhow::Result<Verdict> {
        let engine = Engine::new(&self.params.load(&self.rules)?, true, Options::default())?;
        streams::show(&engine.warnings);
        let Found { cases, answers_without_input } = check::find_cases(&self.paths)?;
        let notice =
            |answer: &PathBuf| Diagnostic::warning(format!("{} is an answer without an input", answer.display()));
        streams::show(&answers_without_input.iter().map(notice).collect::<Vec<_>>());
        if cases.is_empty() {
            return Err(self.no_input().into());
        }
        self.spare_cases_from_report(&cases)?;

        let cases = self.judge(&engine, cases)?;
        self.refuse_unstarted_program(&cases)?;
        streams::show(&cases.iter().flat_map(|judged| &judged.warnings).map(Diagnostic::warning).collect::<Vec<_>>());
        let report = Report {
            rules: &self.rules,
            cases: &cases,
            totals: Totals::of(&cases),
            answers_without_input: &answers_without_input,
            replay: self.replay(),
            requires_answers: self.require_answers,
        };
        // Neither report is lost because the other cannot be written.
        let saved = self.junit.as_ref().map(|path| save_report(path, &report.junit()?));
        let printed = if self.json { streams::print_json(&report.json()) } else { self.print(&report) };
        saved.transpose()?;
        // A closed pipe must not turn a failed check into a success.
        match printed {
            Err(error) if report.is_good() || !is_closed_pipe(&error) => Err(error),
            _ => Ok(Verdict::good_if(report.is_good())),
        }
    }

    fn print(&self, report: &Report<'_>) -> anyhow::Result<()> {
        Ok(streams::print(&report.text(self.quiet))?)
    }

    fn judge(&self, engine: &Engine, cases: Vec<Case>) -> anyhow::Result<Vec<Judged>> {
        self.jobs.start()?;
        let program = self.program.clone().map(|command| Program { command, timeout: self.timeout });
        if program.is_some() {
            // Programs run in groups of their own, which the terminal's Ctrl-C doesn't reach.
            ctrlc::set_handler(|| check::end_all_and(|| std::process::exit(INTERRUPTED)))?;
        }
        let (settings, comparison) = (self.play.settings(), self.compare);
        let judge = Judge { engine, settings, comparison, program, bless: self.bless, store: &store_answer };
        let progress = ProgressBar::new(cases.len() as u64);
        let judged = cases.into_par_iter().map(|case| judge.judge(case)).inspect(|_| progress.inc(1)).collect();
        progress.finish_and_clear();
        if judge.program.is_some() {
            check::end_all_and(|| ());
        }
        Ok(judged)
    }

    fn no_input(&self) -> Diagnostic {
        let paths: Vec<_> = self.paths.iter().map(|path| path.to_string_lossy()).collect();
        Diagnostic::error(format!("found no input in {}", paths.join(", "))).help(
            "in a folder, inputs are called `X.in`, `inputX.txt`, `input/X`, `01` or `X.txt`; name any other file",
        )
    }

    /// `--junit tests/*.in` is an easy slip, and would replace the first input.
    fn spare_cases_from_report(&self, cases: &[Case]) -> Result<(), Diagnostic> {
        let Some(path) = self.junit.as_ref().filter(|path| path.is_file()) else { return Ok(()) };
        let is_xml = path.extension().is_some_and(|ending| ending.eq_ignore_ascii_case("xml"));
        let is_report = std::fs::read(path).is_ok_and(|old| old.is_empty() || old.starts_with(b"<"));
        let real = path.canonicalize().ok();
        let mut files = cases.iter().flat_map(|case| [&case.input, &case.answer]);
        if (is_xml || is_report) && !files.any(|file| file.canonicalize().ok() == real) {
            return Ok(());
        }
        Err(Diagnostic::error(format!("`--junit` would replace {}, which is no report", path.display()))
            .help("name another file, as in `--junit report.xml`"))
    }

    /// A command that never starts is a slip in the command line, and no verdict on a solution.
    fn refuse_unstarted_program(&self, cases: &[Judged]) -> Result<(), Diagnostic> {
        let complaints = cases.iter().filter(|judged| !matches!(judged.status, Status::Error(_))).map(|judged| {
            match &judged.status {
                Status::Fail(Failure::Program(Mishap::NotStarted { stderr })) if !stderr.is_empty() => Some(stderr),
                _ => None,
            }
        });
        match (&self.program, complaints.collect::<Option<Vec<_>>>().as_deref()) {
            (Some(command), Some([complaint, ..])) => {
                Err(Diagnostic::error(format!("cannot start the program `{command}`"))
                    .note(*complaint)
                    .help("`--program` takes a shell command, such as `./solution` or `python3 solution.py`"))
            }
            _ => Ok(()),
        }
    }

    fn replay(&self) -> Replay {
        let Play { seed, strict, max_steps } = self.play;
        let valued = (self.params.settings.iter().map(|setting| ("--set", setting.clone())))
            .chain((seed != 0).then(|| ("--seed", seed.to_string())))
            .chain(max_steps.map(|steps| ("--max-steps", steps.to_string())));
        let options =
            valued.flat_map(|(flag, value)| [flag.to_owned(), value]).chain(strict.then(|| "--strict".into()));
        Replay { rules: self.rules.clone(), options: options.collect() }
    }
}

fn seconds(text: &str) -> Result<Duration, &'static str> {
    let duration = text.parse().ok().and_then(|seconds| Duration::try_from_secs_f64(seconds).ok());
    duration.filter(|duration| !duration.is_zero()).ok_or("it must be a number of seconds above 0, such as 2 or 0.5")
}

fn is_closed_pipe(error: &anyhow::Error) -> bool {
    error.downcast_ref::<std::io::Error>().is_some_and(|error| error.kind() == std::io::ErrorKind::BrokenPipe)
}

fn store_answer(case: &Case, answer: &[u8]) -> Result<(), Diagnostic> {
    let if_exists = if case.has_answer { IfExists::Replace } else { IfExists::Refuse };
    write_with_folder(&case.answer, answer, if_exists).map_err(|error| Diagnostic::error(format!("{error:#}")))
}

/// A link or a device, such as /dev/stdout, is written through, not replaced.
fn save_report(path: &Path, xml: &[u8]) -> anyhow::Result<()> {
    if path.symlink_metadata().is_ok_and(|found| !found.is_file()) {
        return std::fs::write(path, xml).with_context(|| format!("cannot write {}", path.display()));
    }
    write_with_folder(path, xml, IfExists::Replace)
}

fn write_with_folder(path: &Path, content: &[u8], if_exists: IfExists) -> anyhow::Result<()> {
    path.parent()
        .map_or(Ok(()), std::fs::create_dir_all)
        .with_context(|| format!("cannot write {}", path.display()))?;
    files::write(path, content, if_exists)
}
