//! `houserules play`

mod farewell;
mod keyboard;
mod menu;
mod table;

use std::path::{Path, PathBuf};
use std::sync::Arc;

use clap::Args;
use farewell::Farewell;
use keyboard::Keyboard;

use super::arguments::{AgentFlags, Params, UNGUESSABLE_SEEDS, fresh_seed, read_input};
use super::files::{IfExists, Reads, Target, real_path, rule_files};
use super::keeper::{Keeper, is_on_the_shelf};
use super::{Verdict, signals, streams};
use crate::agents::{Shared, refusal_to_search};
use crate::cli::play::table::{Console, Table};
use crate::draw::replay_page;
use crate::game::commands::resuming;
use crate::game::loaded::{LoadedGame, Settings};
use crate::game::saved::Saved;
use crate::game::{Lineup, Spec};
use crate::lang::diagnostics::{Diagnostic, Source, plural};
use crate::lang::ir::Value;
use crate::lang::rulefile::{Location, RuleSet};
use crate::limits;
use crate::vm::flat::{Drawing, Purpose, Recording, Tracing};

/// Fresh seeds are below this, so that they are easy to type again.
const SEEDS: u64 = 1_000_000_000;

#[derive(Args)]
#[command(after_help = "Examples:
  houserules play pig
  houserules play eggy --seat 3 --save evening.game
  houserules play eggy --resume evening.game --save evening.game
  houserules play eggy --resume evening.game --html evening.html")]
#[command(group = clap::ArgGroup::new("files").multiple(true))]
pub struct Play {
    /// A bundled game, or the path of a rule file
    rules: String,
    /// An input whose set-up is kept, while its dice give way to chance
    input: Option<PathBuf>,
    /// Your seat; repeat it for several people at one keyboard [default: 1]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(i64).range(1..))]
    seat: Vec<Value>,
    /// The seed of all chance [default: a fresh one]
    #[arg(long, value_name = "N")]
    seed: Option<u64>,
    /// Keeps the game in this file after every answer [default: one in your state folder, until the game is over]
    #[arg(long, value_name = "FILE", group = "files")]
    save: Option<PathBuf>,
    /// Once the game is over, writes one page that replays it, and works offline
    #[arg(long, value_name = "FILE", group = "files")]
    html: Option<PathBuf>,
    /// Lets --save and --html replace their files
    #[arg(long, requires = "files")]
    force: bool,
    /// Goes on with a saved game
    #[arg(long, value_name = "FILE", conflicts_with_all = ["input", "seed", "settings"])]
    resume: Option<PathBuf>,
    /// The most steps that the game may take [default: 20000000]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u64).range(1..))]
    max_steps: Option<u64>,
    #[command(flatten)]
    params: Params,
    #[command(flatten)]
    agents: AgentFlags,
}

impl Play {
    pub fn execute(self) -> anyhow::Result<Verdict> {
        // It is locked before it is read, so that no answer can be saved there in between.
        let resumed =
            self.resumed_in_place().map(|path| Keeper::of(Target::find(path, &Reads::of([]))?)).transpose()?;
        let game = self.game(resumed.as_ref())?;
        let mut set = RuleSet::load(&Location::parse(&self.rules)?, &game.settings)?;
        let lineup = Lineup::new(game.agents.as_deref().unwrap_or_default(), self.agents.timeout);
        lineup.put_to(&mut set)?;
        crate::threads::start_pool(None)?;
        let drawing = if self.html.is_some() { Drawing::Frames } else { Drawing::Nothing };
        let purpose = Purpose {
            has_agents: true,
            recording: Recording::Always,
            notes_facts: true,
            drawing,
            ..Tracing::Story.into()
        };
        let mut loaded = LoadedGame::checked(&set, game.input.is_some(), purpose)?;
        let max_steps = self.max_steps.unwrap_or(game.step_limit());
        let settings = Settings { seed: game.seed, max_steps: Some(max_steps), ..Settings::default() };
        let (seated, warning) = loaded.seat(game.input.as_ref(), &settings)?;
        let players = seated.state.player_count();
        if let Some(seat) = game.seats.iter().find(|seat| !(1..=players).contains(seat)) {
            return Err(
                Diagnostic::error(format!("there is no seat {seat} among {}", plural(players, "player"))).into()
            );
        }
        let free_seats = players - game.seats.len() as Value;
        match &game.agents {
            _ if free_seats == 0 => lineup.require_seats(1)?,
            None if game.is_over || loaded.game().choices.is_empty() => {}
            None => {
                let error = Diagnostic::error("a program played in this game, and a saved game holds no command");
                return Err(error
                    .help("name the agents again, as in `--agent 'program:./bot'`, or others in their place")
                    .into());
            }
            Some(agents) if !agents.is_empty() => {
                lineup.require_seats(free_seats)?;
                loaded.line_up(lineup);
            }
            Some(_) if refusal_to_search(&loaded).is_none() => {
                loaded.line_up(Lineup::new(&[Spec::search()], self.agents.timeout))
            }
            Some(_) => {}
        }
        let shared = Shared::new(&loaded, &seated, settings.backend)?;
        AgentFlags::end_programs_on_signals(&loaded.lineup)?;

        let page = self.html.as_deref().map(|path| self.find_page(path, &set)).transpose()?;
        let mut keeper = match (resumed, &self.save) {
            (Some(keeper), _) => keeper,
            (None, Some(path)) => self.find_file(path, &set)?,
            (None, None) => Keeper::on_the_shelf(&self.rules)?,
        };
        let farewell = Arc::new(self.farewell(&keeper, &loaded.lineup));
        let last_words = farewell.clone();
        signals::on_exit(move || last_words.say())?;
        let mut keyboard = Keyboard::new(&mut keeper, farewell.clone(), loaded.lineup.has_program())?;
        streams::show(&Vec::from_iter(loaded.warnings.drain(..).chain(warning)));
        if let Some(saved) = game.max_steps
            && saved > max_steps
        {
            let warning = Diagnostic::warning(format!(
                "the game was saved with a limit of {saved} steps, and is played with {max_steps}"
            ));
            streams::show(&[warning.help("only `--max-steps` raises the limit")]);
        }
        keyboard.show(&self.greeting(&loaded, &game, free_seats));
        let origin = format!("A game at the keyboard, with seed {}", game.seed);
        let played = Table::new(&loaded, shared, game, &mut keyboard).play(&seated);
        drop(keyboard);
        farewell.say();
        let trace = played?;
        match (&trace, page) {
            (Some(trace), Some(page)) => {
                let html = replay_page(loaded.game().title.as_ref().unwrap_or(&self.rules), &origin, trace)?;
                if let Err(error) = page.write(html.as_bytes(), IfExists::replace_if(self.force)) {
                    farewell.set_due(true);
                    farewell.say();
                    return Err(error.into());
                }
            }
            (None, Some(page)) => {
                let warning =
                    Diagnostic::warning(format!("{} is not written, as the game is not over", page.path.display()));
                streams::show(&[warning.help("`--resume` takes `--html` too, also for a saved game that is over")]);
            }
            (_, None) => {}
        }
        if trace.is_some() && self.save.is_none() {
            keeper.discard();
        }
        Ok(Verdict::Good)
    }

    /// The resumed file, if the game goes on being saved there. One of the user's own is written only if `--save` names it.
    fn resumed_in_place(&self) -> Option<&Path> {
        let resumed = self.resume.as_deref()?;
        let is_in_place = match &self.save {
            Some(saved) => real_path(saved) == real_path(resumed),
            None => is_on_the_shelf(resumed),
        };
        is_in_place.then_some(resumed)
    }

    fn farewell(&self, keeper: &Keeper, lineup: &Lineup) -> Farewell {
        let mut flags = Vec::from_iter(self.max_steps.map(|steps| ("--max-steps", steps.to_string())));
        if lineup.has_program() {
            flags.extend(lineup.specs.iter().map(|spec| ("--agent", spec.text.clone())));
            flags.push(("--timeout", lineup.timeout.as_secs_f64().to_string()));
        }
        let target = keeper.target();
        let command = target.real_path().map(|_| resuming(&self.rules, &target.path, self.save.is_some(), &flags));
        Farewell::new(command, self.save.is_none())
    }

    fn find_page(&self, path: &Path, set: &RuleSet) -> Result<Target, Diagnostic> {
        if self.save.as_deref().is_some_and(|saved| real_path(saved) == real_path(path)) {
            return Err(Diagnostic::error(format!("`--save` and `--html` would both write {}", path.display())));
        }
        Target::ready(
            path,
            &Reads::with_input(rule_files(set).chain(self.resume.clone()), self.input.as_deref()),
            self.force,
        )
    }

    /// The saved game or a new one, with what the command line says.
    fn game(&self, resumed: Option<&Keeper>) -> Result<Saved, Diagnostic> {
        let mut game = match &self.resume {
            Some(path) => {
                let source = resumed.and_then(Keeper::read);
                Saved::read(&source.unwrap_or_else(|| Source::open(path, limits::SAVED_GAME_BYTES))?)?
            }
            None => Saved {
                seed: self.seed.unwrap_or_else(|| {
                    fresh_seed(if self.agents.lineup().has_program() { UNGUESSABLE_SEEDS } else { SEEDS })
                }),
                settings: self.params.settings.clone(),
                input: self.input.as_deref().map(read_set_up).transpose()?,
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
        game.seats.extend(game.seats.is_empty().then_some(1));
        game.seats.sort_unstable();
        game.seats.dedup();
        game.is_reseated = (&game.seats, &game.agents) != (&before.0, &before.1);
        Ok(game)
    }

    fn find_file(&self, path: &Path, set: &RuleSet) -> Result<Keeper, Diagnostic> {
        let keeper = Keeper::of(Target::find(path, &Reads::of(rule_files(set).chain(self.input.clone())))?)?;
        let file = keeper.target();
        if file.is_taken() && !(self.force || path.metadata().is_ok_and(|old| old.len() == 0)) {
            let error = Diagnostic::error(format!("{} exists; `--force` replaces it", path.display()));
            return Err(error.help("to go on with a game that is saved there, name it with `--resume` too"));
        }
        file.require_folder()?;
        file.probe()?;
        Ok(keeper)
    }

    fn greeting(&self, loaded: &LoadedGame, game: &Saved, free_seats: Value) -> String {
        let list = |items: Vec<String>| items.join(", ");
        let (title, seats) = (
            loaded.game().title.as_ref().unwrap_or(&self.rules),
            list(game.seats.iter().map(Value::to_string).collect()),
        );
        let seed = if loaded.keeps_secrets() { String::new() } else { format!(", with seed {}", game.seed) };
        let mut lines =
            format!("{title}{seed}.\nYou have seat{} {seats}.", if game.seats.len() > 1 { "s" } else { "" });
        if loaded.game().choices.is_empty() {
            return lines + " This game has no choices, so it plays itself.\n\n";
        } else if free_seats > 0 && game.agents.is_some() {
            let agents = list(loaded.lineup.specs.iter().map(|spec| format!("`{}`", spec.text)).collect());
            lines += &format!(" The {} played by {agents}.", if free_seats > 1 { "others are" } else { "other is" });
        }
        lines + " Type `help` for help.\n\n"
    }
}

fn read_set_up(path: &Path) -> Result<Arc<Source>, Diagnostic> {
    if path == Path::new("-") {
        return Err(Diagnostic::error(
            "`play` reads its answers from standard input, so the game's input must be a file",
        ));
    }
    read_input(path)
}
