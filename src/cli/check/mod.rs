//! `houserules check`

mod outputs;
mod shrink;

use std::path::{Path, PathBuf};
use std::time::Duration;

use clap::{ArgGroup, Args};
use indicatif::ProgressBar;
use outputs::{AnswerFiles, JunitFile};
use rayon::prelude::*;
use shrink::ShrunkFile;

use super::arguments::{Jobs, Params, Play, read_input, seconds};
use super::files::{Reads, Target, rule_files};
use super::signals::{self, Signal};
use super::streams::Stream;
use super::{Verdict, streams};
use crate::game::commands::Replay;
use crate::game::loaded::LoadedGame;
use crate::judge::check::{
    self, Bless, Case, Comparison, Failure, Found, Judge, Judged, Mishap, Patterns, Program, Spacing, Status, Store,
    Tolerance, Totals, Tried,
};
use crate::judge::coverage::{Coverage, Examiner};
use crate::judge::report::{Report, Shrinking};
use crate::lang::diagnostics::{Diagnostic, plural};
use crate::vm::flat::Tracing;

#[derive(Args)]
#[command(after_help = "Examples:
  houserules check estates tests/
  houserules check estates package.zip --strict
  houserules check estates tests/ --coverage
  houserules check estates tests/ --program 'python3 solution.py' --timeout 2
  houserules check estates tests/ --program ./solution --shrink small.in")]
#[command(group(ArgGroup::new("written").args(["junit", "shrink"]).multiple(true)))]
pub struct Check {
    /// A bundled game, or the path of a rule file
    rules: String,
    /// Input files, folders or .zip files to search for them, or - for standard input
    #[arg(required = true, value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// The names of the inputs and of their answers, as in 'I.*=O.*'
    #[arg(long, value_name = "INPUT=ANSWER")]
    layout: Option<Patterns>,
    /// Also says what the cases leave untested
    #[arg(long)]
    coverage: bool,
    /// How an output is compared with its answer
    #[arg(long, value_enum, value_name = "HOW", default_value = "lines")]
    compare: Spacing,
    /// Accepts a number whose absolute or relative error is at most this
    #[arg(long, value_name = "ERROR")]
    tolerance: Option<Tolerance>,
    /// Stores the engine's output as the answer
    #[arg(long, value_enum, value_name = "WHICH", num_args = 0..=1, require_equals = true, default_missing_value = "missing")]
    bless: Option<Bless>,
    /// Fails if an input has no answer
    #[arg(long)]
    require_answers: bool,
    /// Judges this shell command, which gets each input on standard input. Repeat it for a table of several
    #[arg(long, value_name = "CMD", value_parser = clap::builder::NonEmptyStringValueParser::new())]
    program: Vec<String>,
    /// How long the program may take for one input
    #[arg(long, value_name = "SECONDS", default_value = "10", requires = "program", value_parser = seconds)]
    timeout: Duration,
    /// Reduces the first input on which the program fails to a small one, and writes that to this file
    #[arg(long, value_name = "FILE", requires = "program")]
    shrink: Option<PathBuf>,
    /// Leaves out the cases that pass
    #[arg(long, short)]
    quiet: bool,
    /// Prints JSON
    #[arg(long)]
    json: bool,
    /// Also writes a JUnit report to this file, in place of an earlier one
    #[arg(long, value_name = "FILE")]
    junit: Option<PathBuf>,
    /// Lets --junit replace a file that is no JUnit report, and --shrink replace a file
    #[arg(long, requires = "written")]
    force: bool,
    #[command(flatten)]
    params: Params,
    #[command(flatten)]
    play: Play,
    #[command(flatten)]
    jobs: Jobs,
}

impl Check {
    pub fn execute(self) -> anyhow::Result<Verdict> {
        if self.compare == Spacing::Exact && self.tolerance.is_some() {
            anyhow::bail!("`--compare exact` compares bytes, so it takes no `--tolerance`");
        }
        let set = self.params.load(&self.rules)?;
        let loaded = LoadedGame::new(&set, true, Tracing::Off)?;
        streams::show(&loaded.warnings);
        let Found { cases, invalid_inputs, answers_without_input, unused } = self.find()?;
        let inputs = cases.iter().chain(&invalid_inputs).map(|case| match case.zip() {
            None if case.input == Path::new("-") => "/dev/stdin".into(),
            zip => zip.unwrap_or(&case.input).to_owned(),
        });
        let rules_and_inputs = || rule_files(&set).chain(inputs.clone());
        let answers = || cases.iter().flat_map(|case| case.other_answers.iter().chain([&case.answer])).cloned();
        let all_reads = || Reads::of(rules_and_inputs().chain(answers()));
        let junit = self.junit.as_deref().map(|path| JunitFile { path, force: self.force, reads: all_reads() });
        let junit_target = junit.as_ref().map(JunitFile::target).transpose()?;
        if let Some(target) = &junit_target {
            target.probe()?;
        }
        let shrunk_file = self.shrink.as_deref().map(|path| {
            let blessed = if self.bless.is_some() { &cases[..] } else { &[] };
            let answers = blessed.iter().map(|case| case.answer.as_path());
            ShrunkFile::find(path, self.force, &all_reads(), answers.chain(self.junit.as_deref()))
        });
        let shrunk_file = shrunk_file.transpose()?;
        let answer_files = self.bless.map(|_| AnswerFiles::new(&cases, Reads::of(rules_and_inputs())));

        let judge = self.judge(&loaded, answer_files.as_ref())?;
        let (cases, invalid_inputs) = judge_all(&judge, cases, invalid_inputs);
        self.refuse_unstarted_program(&cases)?;
        streams::show(&cases.iter().flat_map(|judged| &judged.warnings).map(Diagnostic::warning).collect::<Vec<_>>());
        let report = Report {
            rules: &self.rules,
            cases: &cases,
            totals: Totals::of(&cases),
            programs: &judge.programs,
            invalid_inputs: &invalid_inputs,
            answers_without_input: &answers_without_input,
            unused: &unused,
            replay: Replay::new(&self.rules, self.params.settings.clone(), &self.play.settings()),
            requires_answers: self.require_answers,
            is_strict: self.play.strict,
        };
        streams::show(&report.invalid_input_warnings());
        // Neither report is lost because the other cannot be written.
        let saved = junit.map(|junit| anyhow::Ok(junit.save(&report.junit()?)?));
        let targets = junit_target.iter().chain(shrunk_file.iter().map(|file| &file.target));
        let stream =
            targets.map(|target| Target::stream_for_report(Some(target))).find(|stream| *stream == Stream::Error);
        let examiner =
            self.coverage.then(|| Examiner::new(&set, &loaded, judge.settings, judge.comparison)).transpose()?;
        let coverage = || examiner.as_ref().map(|examiner| measure(examiner, &cases)).transpose();
        let printed = self.print(&report, stream.unwrap_or(Stream::Output), coverage, || {
            shrunk_file.as_ref().map_or(Ok(None), |file| file.fill(&judge, &cases))
        });
        saved.transpose().and(printed).map(|()| Verdict::good_if(report.is_good()))
    }

    /// Warns of the answers that nothing will be compared with.
    fn find(&self) -> Result<Found, Diagnostic> {
        let (piped, paths): (Vec<_>, Vec<_>) = self.paths.iter().cloned().partition(|path| path == Path::new("-"));
        let mut found = match &self.layout {
            Some(patterns) => check::find_by_patterns(&paths, patterns)?,
            None => check::find_cases(&paths)?,
        };
        if let Some(dash) = piped.first() {
            if self.bless.is_some() {
                let error = Diagnostic::error("`--bless` has nowhere to write the answer to standard input");
                return Err(error.help("`houserules run` prints it"));
            }
            found.cases.insert(0, Case::of_standard_input(read_input(dash)?));
        }
        let unpaired =
            |path: &PathBuf| Diagnostic::warning(format!("{} is an answer without an input", path.display()));
        streams::show(&found.answers_without_input.iter().map(unpaired).collect::<Vec<_>>());
        if found.cases.is_empty() && found.invalid_inputs.is_empty() {
            return Err(self.no_input(&found.unused));
        }
        if self.bless.is_some()
            && let Some(zip) = found.cases.iter().find_map(Case::zip)
        {
            return Err(
                Diagnostic::error(format!("`--bless` cannot write into {}", zip.display())).help("unpack it first")
            );
        }
        Ok(found)
    }

    /// Coverage and shrinking take a while, so the text doesn't wait for them. If shrinking fails, the report is printed all the same.
    fn print<'a>(
        &self,
        report: &Report<'_>,
        stream: Stream,
        coverage: impl FnOnce() -> Result<Option<Coverage<'a>>, Diagnostic>,
        shrink: impl FnOnce() -> Result<Option<Shrinking<'a>>, Diagnostic>,
    ) -> anyhow::Result<()> {
        if self.json {
            let (mut json, shrinking) = (report.json(), shrink());
            if self.shrink.is_some() {
                json["shrunk"] =
                    shrinking.iter().flatten().map(|shrinking| report.shrunk_json(shrinking)).next().into();
            }
            if let Some(coverage) = coverage()? {
                json["coverage"] = coverage.json();
            }
            stream.print_json(&json)?;
            return Ok(shrinking.map(drop)?);
        }
        stream.write(report.text(self.quiet).as_bytes())?;
        if let Some(coverage) = coverage()? {
            stream.write(coverage.text().as_bytes())?;
        }
        Ok(shrink()?.map_or(Ok(()), |shrinking| stream.write(report.shrunk_text(&shrinking).as_bytes()))?)
    }

    fn judge<'a>(&self, loaded: &'a LoadedGame, answers: Option<&'a AnswerFiles>) -> anyhow::Result<Judge<'a>> {
        self.jobs.start()?;
        let programs: Vec<_> =
            self.program.iter().map(|command| Program { command: command.clone(), timeout: self.timeout }).collect();
        if !programs.is_empty() {
            signals::on_stop(|_| Signal::INTERRUPT.exit())?;
        }
        let comparison = Comparison { spacing: self.compare, tolerance: self.tolerance };
        let bless = self.bless.zip(answers.map(|answers| answers as &dyn Store));
        Ok(Judge { loaded, settings: self.play.settings(), comparison, programs, bless })
    }

    fn no_input(&self, unused: &[PathBuf]) -> Diagnostic {
        let paths: Vec<_> = self.paths.iter().map(|path| path.to_string_lossy()).collect();
        let mut error = Diagnostic::error(format!("found no input in {}", paths.join(", ")));
        if let Some(first) = unused.first() {
            error = error.note(format!("{} not used, such as {}", plural(unused.len(), "file"), first.display()));
        }
        if let Some(patterns) = &self.layout {
            return error.help(format!("no file there is called `{}`", patterns.input.with("*")));
        }
        error.help(
            "in a folder, inputs are called `X.in`, `in_X.txt`, `in/X`, `01` or `X.txt`, or have an `X.ans` or `X.out`; \
             give other names as in `--layout 'I.*=O.*'`, or name a file or a zip",
        )
    }

    /// A command that never starts is a slip in the command line, and no verdict on a solution.
    fn refuse_unstarted_program(&self, cases: &[Judged]) -> Result<(), Diagnostic> {
        for (index, command) in self.program.iter().enumerate() {
            let complaints = cases.iter().filter_map(|judged| judged.runs.get(index)).map(|run| match &run.failure {
                Some(Failure::Program(Mishap::NotStarted { stderr })) if !stderr.is_empty() => Some(stderr),
                _ => None,
            });
            if let Some([complaint, ..]) = complaints.collect::<Option<Vec<_>>>().as_deref() {
                return Err(Diagnostic::error(format!("cannot start the program `{command}`"))
                    .note(*complaint)
                    .help("`--program` takes a shell command, such as `./solution` or `python3 solution.py`"));
            }
        }
        Ok(())
    }
}

/// Of the cases without an error.
fn measure<'a>(examiner: &'a Examiner<'a>, cases: &[Judged]) -> Result<Coverage<'a>, Diagnostic> {
    let progress = ProgressBar::new(examiner.catalogue.mutants.len() as u64);
    let valid = cases.par_iter().filter(|judged| !matches!(judged.status, Status::Error(_)));
    let specimens: Vec<_> =
        valid.map(|judged| examiner.examine(judged.case.read_input()?)).collect::<Result<_, _>>()?;
    let coverage = examiner.measure(&Vec::from_iter(&specimens), |_| None, || progress.inc(1));
    progress.finish_and_clear();
    Ok(coverage)
}

fn judge_all(judge: &Judge<'_>, cases: Vec<Case>, invalid_inputs: Vec<Case>) -> (Vec<Judged>, Vec<Tried>) {
    let progress = ProgressBar::new((cases.len() + invalid_inputs.len()) as u64);
    judge.loaded.expect_inputs(cases.len());
    let judged = cases.into_par_iter().map(|case| judge.judge(case)).inspect(|_| progress.inc(1)).collect();
    let tried =
        invalid_inputs.into_par_iter().map(|case| judge.try_invalid(case)).inspect(|_| progress.inc(1)).collect();
    progress.finish_and_clear();
    (judged, tried)
}
