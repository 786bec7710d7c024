//! The flags of `play` and `serve`, and the files that they name.

use std::path::{Path, PathBuf};

use clap::Args;

use super::Terms;
use crate::cli::arguments::{AgentFlags, Params, fresh_seed, read_input};
use crate::cli::files::{Reads, Target, real_path};
use crate::cli::keeper::{Keeper, is_on_the_shelf};
use crate::game::Lineup;
use crate::game::commands::resuming;
use crate::game::saved::Saved;
use crate::lang::diagnostics::{Diagnostic, Source};
use crate::lang::ir::Value;
use crate::limits;
use crate::vm::flat::Drawing;

#[derive(Args)]
#[command(group = clap::ArgGroup::new("files").multiple(true))]
pub struct SittingFlags {
    /// An input whose set-up is kept, while its dice give way to chance
    input: Option<PathBuf>,
    /// Your seat; repeat it for several people [default: 1]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(i64).range(1..))]
    seat: Vec<Value>,
    /// The seed of all chance [default: a fresh one]
    #[arg(long, value_name = "N")]
    seed: Option<u64>,
    /// Keeps the game in this file after every answer [default: one in your state folder]
    #[arg(long, value_name = "FILE", group = "files")]
    pub save: Option<PathBuf>,
    /// Once the game is over, writes one page that replays it, and works offline
    #[arg(long, value_name = "FILE", group = "files")]
    pub html: Option<PathBuf>,
    /// Lets --save and --html replace their files
    #[arg(long, requires = "files")]
    pub force: bool,
    /// Goes on with a saved game
    #[arg(long, value_name = "FILE", conflicts_with_all = ["input", "seed", "settings"])]
    pub resume: Option<PathBuf>,
    /// The most steps that the game may take [default: 20000000]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u64).range(1..))]
    max_steps: Option<u64>,
    #[command(flatten)]
    pub params: Params,
    #[command(flatten)]
    pub agents: AgentFlags,
}

impl SittingFlags {
    pub fn terms(&self, drawing: Drawing) -> Terms {
        Terms { timeout: self.agents.timeout, max_steps: self.max_steps, drawing }
    }

    /// The saved game or a new one, with what the command line says. A fresh seed is below `seeds`.
    /// The keeper is that of the resumed file, if the game goes on being saved there.
    pub fn game(&self, seeds: u64) -> Result<(Saved, Option<Keeper>), Diagnostic> {
        // It is locked before it is read, so that no answer can be saved there in between.
        let keeper = self.resumed_in_place().map(|path| Keeper::of(Target::find(path, &Reads::of([]))?)).transpose()?;
        let mut game = match &self.resume {
            Some(path) => {
                let source = keeper.as_ref().and_then(Keeper::read);
                Saved::read(&source.unwrap_or_else(|| Source::open(path, limits::SAVED_GAME_BYTES))?)?
            }
            None => Saved {
                seed: self.seed.unwrap_or_else(|| fresh_seed(seeds)),
                seats: vec![1],
                settings: self.params.settings.clone(),
                input: self.input.as_deref().map(read_input).transpose()?,
                agents: Some(Vec::new()),
                ..Saved::default()
            },
        };
        let before = (game.seats.clone(), game.agents.clone());
        if !self.seat.is_empty() {
            game.seats.clone_from(&self.seat);
        }
        if !self.agents.specs.is_empty() {
            game.agents = Some(self.agents.specs.clone());
        }
        game.max_steps = self.max_steps.or(game.max_steps);
        game.seats.sort_unstable();
        game.seats.dedup();
        game.is_reseated = (&game.seats, &game.agents) != (&before.0, &before.1);
        Ok((game, keeper))
    }

    /// One of the user's own is written only if `--save` names it.
    fn resumed_in_place(&self) -> Option<&Path> {
        let resumed = self.resume.as_deref()?;
        let is_in_place = match &self.save {
            Some(saved) => real_path(saved) == real_path(resumed),
            None => is_on_the_shelf(resumed),
        };
        is_in_place.then_some(resumed)
    }

    /// The command that goes on with the game. `None` if that is saved to a stream or a special file.
    pub fn resuming(&self, command: &str, rules: &str, keeper: &Keeper, lineup: &Lineup) -> Option<String> {
        let mut flags = Vec::from_iter(self.max_steps.map(|steps| ("--max-steps", steps.to_string())));
        if lineup.has_program() {
            flags.extend(lineup.specs.iter().map(|spec| ("--agent", spec.text.clone())));
            flags.push(("--timeout", lineup.timeout.as_secs_f64().to_string()));
        }
        let target = keeper.target();
        target.real_path().map(|_| resuming(command, rules, &target.path, self.save.is_some(), &flags))
    }

    /// That of `--html`.
    pub fn find_page(&self, rule_files: &[PathBuf]) -> Result<Option<Target>, Diagnostic> {
        let Some(path) = &self.html else { return Ok(None) };
        if self.save.as_deref().is_some_and(|saved| real_path(saved) == real_path(path)) {
            return Err(Diagnostic::error(format!("`--save` and `--html` would both write {}", path.display())));
        }
        let reads = Reads::with_input(rule_files.iter().cloned().chain(self.resume.clone()), self.input.as_deref());
        Target::ready(path, &reads, self.force).map(Some)
    }

    /// That of `--save`, or else a new file on the shelf.
    pub fn find_file(&self, rules: &str, rule_files: &[PathBuf]) -> Result<Keeper, Diagnostic> {
        let Some(path) = &self.save else { return Keeper::on_the_shelf(rules) };
        let keeper = Keeper::of(Target::find(path, &Reads::of(rule_files.iter().cloned().chain(self.input.clone())))?)?;
        let file = keeper.target();
        if file.is_taken() && !(self.force || path.metadata().is_ok_and(|old| old.len() == 0)) {
            let error = Diagnostic::error(format!("{} exists; `--force` replaces it", path.display()));
            return Err(error.help("to go on with a game that is saved there, name it with `--resume` too"));
        }
        file.require_folder()?;
        file.probe()?;
        Ok(keeper)
    }

    pub fn reads_standard_input(&self) -> bool {
        self.input.as_deref() == Some(Path::new("-"))
    }
}
