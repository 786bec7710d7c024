//! Arguments, streams and the exit status. Only this layer prints.

mod arguments;
mod check;
mod describe;
mod explain;
mod files;
mod generate;
mod help;
mod keeper;
mod lint;
mod list;
mod lsp;
mod manual;
mod new;
mod play;
mod run;
mod serve;
mod signals;
mod simulate;
mod sitting;
mod streams;
mod terminal;
mod test;

use std::process::ExitCode;

use clap::{CommandFactory, FromArgMatches, Parser, Subcommand};

use crate::lang::diagnostics::{Diagnostic, Diagnostics};
use crate::threads;

const AFTER_HELP: &str = "Example:
  houserules run chutes --random --seed 7 --trace

If you are new here, start with `houserules manual tutorial`.";

/// Plays board and hidden-role games that are written as TOML rule files.
///
/// RULES is a bundled game, such as `estates`, or the path of a rule file, such as `mine.toml`.
#[derive(Parser)]
#[command(name = "houserules", version, after_help = AFTER_HELP)]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
#[command(defer = true)]
enum Command {
    /// Plays an input, and prints the game's output
    Run(run::Run),
    /// Lets you take a seat, and play against agents or other people
    Play(play::Play),
    /// Sets up a table in the browser, at which each friend has their own seat
    Serve(serve::Serve),
    /// Plays every input under the paths, and compares with the answers
    Check(check::Check),
    /// Writes valid inputs with their answers, as K.in and K.ans
    Generate(generate::Generate),
    /// Plays many games with random chance, and reports the balance
    Simulate(simulate::Simulate),
    /// Works out the exact odds of a game, and its best play
    Solve(simulate::Solve),
    /// Searches for the numbers that best meet some goals
    Tune(simulate::Tune),
    /// Learns a strategy by self-play, and says what each option is worth
    Learn(simulate::Learn),
    /// Lists the bundled games and their variants
    List(list::List),
    /// Writes a commented variant to start from
    New(new::New),
    /// Finds mistakes in rule files, and plays a few games to find more
    Lint(lint::Lint),
    /// Shows the merged rules and the effect table
    Explain(explain::Explain),
    /// Runs the scenarios that are written in rule files
    Test(test::Test),
    /// Prints a page of the manual, or lists the pages
    Manual(manual::Manual),
    /// Runs a language server, with which an editor checks and completes rules
    Lsp(lsp::Lsp),
    /// Prints a JSON Schema, with which TOML editors complete and check rule files
    Schema(describe::Schema),
    /// Prints completions for a shell
    Completions(describe::Completions),
}

/// How a command went, if it could do its job at all.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Verdict {
    Good,
    /// A check or a test failed, or `lint` found an error.
    Bad,
}

impl Verdict {
    fn good_if(is_good: bool) -> Self {
        if is_good { Self::Good } else { Self::Bad }
    }
}

impl Command {
    fn execute(self) -> anyhow::Result<Verdict> {
        match self {
            Self::Run(command) => command.execute(),
            Self::Play(command) => command.execute(),
            Self::Serve(command) => command.execute(),
            Self::Check(command) => command.execute(),
            Self::Generate(command) => command.execute(),
            Self::Simulate(command) => command.execute(),
            Self::Solve(command) => command.execute(),
            Self::Tune(command) => command.execute(),
            Self::Learn(command) => command.execute(),
            Self::List(command) => command.execute(),
            Self::New(command) => command.execute(),
            Self::Lint(command) => command.execute(),
            Self::Explain(command) => command.execute(),
            Self::Test(command) => command.execute(),
            Self::Manual(command) => command.execute(),
            Self::Lsp(command) => command.execute(),
            Self::Schema(command) => command.execute(),
            Self::Completions(command) => command.execute(),
        }
    }
}

/// Runs the command line of this process, and returns its exit status.
pub fn main() -> ExitCode {
    let matches =
        help::grouped(Cli::command()).try_get_matches().unwrap_or_else(|error| help::for_a_game(error).exit());
    let _ = crate::agents::processes::BEFORE_A_START.set(signals::pass_on_to_programs);
    let command = Cli::from_arg_matches(&matches).unwrap_or_else(|error| error.exit()).command;
    let outcome = threads::spawn_deep(|| command.execute())
        .map_err(anyhow::Error::from)
        .and_then(|worker| worker.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)));
    match outcome {
        Ok(Verdict::Good) => ExitCode::SUCCESS,
        Ok(Verdict::Bad) => ExitCode::from(1),
        Err(error) => {
            streams::show(&diagnostics_of(error));
            ExitCode::from(2)
        }
    }
}

fn diagnostics_of(error: anyhow::Error) -> Vec<Diagnostic> {
    match error.downcast::<Diagnostics>() {
        Ok(Diagnostics(all)) => all,
        Err(error) => vec![error.downcast().unwrap_or_else(|other| Diagnostic::error(format!("{other:#}")))],
    }
}
