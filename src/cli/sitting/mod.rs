//! What `play` and `serve` share: their flags, a game that is ready for people and agents, and the way through its answers.

mod course;
mod farewell;
mod flags;

use std::sync::Arc;
use std::time::Duration;

pub use course::{Course, Step};
pub use farewell::Farewell;
pub use flags::SittingFlags;

use crate::agents::{Agents, Shared, refusal_to_search};
use crate::game::loaded::{LoadedGame, Settings};
use crate::game::saved::Saved;
use crate::game::{Lineup, Spec};
use crate::lang::diagnostics::{Diagnostic, plural};
use crate::lang::ir::Value;
use crate::lang::rulefile::RuleSet;
use crate::vm::flat::{Drawing, Purpose, Recording, Tracing};
use crate::vm::runtime::Machine;

/// What only the command line may say of a game.
#[derive(Clone, Copy)]
pub struct Terms {
    pub timeout: Duration,
    pub max_steps: Option<u64>,
    pub drawing: Drawing,
}

/// Rules that are loaded for the people and agents of a saved game.
pub struct Ready {
    pub loaded: Arc<LoadedGame>,
    pub seated: Machine,
    pub warnings: Vec<Diagnostic>,
    shared: Arc<Shared>,
}

impl Ready {
    /// The pool of threads must have been started.
    pub fn new(set: &RuleSet, game: &Saved, terms: Terms) -> anyhow::Result<Self> {
        let (mut set, lineup) = (set.clone(), Lineup::new(game.agents.as_deref().unwrap_or_default(), terms.timeout));
        lineup.put_to(&mut set)?;
        let purpose = Purpose {
            has_agents: true,
            recording: Recording::Always,
            notes_facts: true,
            drawing: terms.drawing,
            ..Tracing::Story.into()
        };
        let mut loaded = LoadedGame::checked(&set, game.input.is_some(), purpose)?;
        let max_steps = terms.max_steps.unwrap_or(game.step_limit());
        let settings = Settings { seed: game.seed, max_steps: Some(max_steps), ..Settings::default() };
        let (seated, warning) = loaded.seat(game.input.as_ref(), &settings)?;
        line_up(&mut loaded, game, seated.state.player_count(), lineup)?;
        let shared = Shared::new(&loaded, &seated, settings.backend)?;

        let mut warnings = Vec::from_iter(loaded.warnings.drain(..).chain(warning));
        if let Some(saved) = game.max_steps
            && saved > max_steps
        {
            let message = format!("the game was saved with a limit of {saved} steps, and is played with {max_steps}");
            warnings.push(Diagnostic::warning(message).help("only `--max-steps` raises the limit"));
        }
        Ok(Self { loaded: Arc::new(loaded), seated, warnings, shared })
    }

    pub fn players(&self) -> Value {
        self.seated.state.player_count()
    }

    /// For all seats but those of these people.
    pub fn agents(&self, people: &[Value]) -> Agents {
        Agents::new(&self.loaded.lineup, self.shared.clone(), people)
    }
}

fn line_up(loaded: &mut LoadedGame, game: &Saved, players: Value, lineup: Lineup) -> Result<(), Diagnostic> {
    if let Some(seat) = game.seats.iter().find(|seat| !(1..=players).contains(seat)) {
        return Err(Diagnostic::error(format!("there is no seat {seat} among {}", plural(players, "player"))));
    }
    let free_seats = players - game.seats.len() as Value;
    match &game.agents {
        _ if free_seats == 0 => lineup.require_seats(1)?,
        None if game.is_over || loaded.game().choices.is_empty() => {}
        None => {
            let error = Diagnostic::error("a program played in this game, and a saved game holds no command");
            return Err(error.help("name the agents again, as in `--agent 'program:./bot'`, or others in their place"));
        }
        Some(agents) if !agents.is_empty() => {
            lineup.require_seats(free_seats)?;
            loaded.line_up(lineup);
        }
        Some(_) if refusal_to_search(loaded).is_none() => {
            loaded.line_up(Lineup::new(&[Spec::search()], lineup.timeout))
        }
        Some(_) => {}
    }
    Ok(())
}
