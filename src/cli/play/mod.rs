//! `houserules play`

mod keyboard;
mod menu;
mod table;

use clap::Args;
use keyboard::Keyboard;

use super::arguments::UNGUESSABLE_SEEDS;
use super::files::{IfExists, rule_files};
use super::sitting::{Farewell, Ready, SittingFlags};
use super::streams::Stream;
use super::{Verdict, streams};
use crate::cli::play::table::{Console, Table};
use crate::draw::replay_page;
use crate::game::loaded::LoadedGame;
use crate::game::saved::Saved;
use crate::lang::diagnostics::Diagnostic;
use crate::lang::ir::Value;
use crate::lang::rulefile::{Location, RuleSet};
use crate::vm::flat::Drawing;

/// Fresh seeds are below this, so that they are easy to type again.
const SEEDS: u64 = 1_000_000_000;

#[derive(Args)]
#[command(after_help = "Examples:
  houserules play pig
  houserules play eggy --seat 3 --save evening.game
  houserules play eggy --resume evening.game --save evening.game
  houserules play eggy --resume evening.game --html evening.html")]
pub struct Play {
    /// A bundled game, or the path of a rule file
    rules: String,
    #[command(flatten)]
    flags: SittingFlags,
}

impl Play {
    pub fn execute(self) -> anyhow::Result<Verdict> {
        let flags = &self.flags;
        if flags.reads_standard_input() {
            anyhow::bail!("`play` reads its answers from standard input, so the game's input must be a file");
        }
        let (mut game, resumed) =
            flags.game(if flags.agents.lineup().has_program() { UNGUESSABLE_SEEDS } else { SEEDS })?;
        if game.seats.is_empty() {
            (game.seats, game.is_reseated) = (vec![1], true);
        }
        let set = RuleSet::load(&Location::parse(&self.rules)?, &game.settings)?;
        crate::threads::start_pool(None)?;
        let drawing = if flags.html.is_some() { Drawing::Frames } else { Drawing::Nothing };
        let ready = Ready::new(&set, &game, flags.terms(drawing))?;
        let (loaded, rule_files) = (&ready.loaded, Vec::from_iter(rule_files(&set)));

        let page = flags.find_page(&rule_files)?;
        let mut keeper = resumed.map_or_else(|| flags.find_file(&self.rules, &rule_files), Ok)?;
        let resuming = flags.resuming("play", &self.rules, &keeper, &loaded.lineup);
        let farewell = Farewell::new(flags.save.is_none(), Stream::Output)?;
        let mut keyboard = Keyboard::new(&mut keeper, farewell.clone(), resuming.clone(), loaded.lineup.has_program())?;
        streams::show(&ready.warnings);
        keyboard.show(&self.greeting(loaded, &game, ready.players() - game.seats.len() as Value));
        let origin = format!("A game at the keyboard, with seed {}", game.seed);
        let played = Table::new(&ready, &set.file, game, &mut keyboard).play();
        drop(keyboard);
        farewell.say();
        let trace = played?;
        match (&trace, page) {
            (Some(trace), Some(page)) => {
                let html = replay_page(loaded.game().title.as_ref().unwrap_or(&self.rules), &origin, trace)?;
                if let Err(error) = page.write(html.as_bytes(), IfExists::replace_if(flags.force)) {
                    farewell.set_due(resuming);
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
        if trace.is_some() && flags.save.is_none() {
            keeper.discard();
        }
        Ok(Verdict::Good)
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
