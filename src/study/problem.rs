//! A game that is ready to be solved.

use std::sync::Arc;

use super::simulate::Variant;
use crate::game::loaded::{LoadedGame, Settings};
use crate::game::{Lineup, Way};
use crate::lang::diagnostics::{Diagnostic, Diagnostics, Source};
use crate::lang::ir::{EventId, Game, Value};
use crate::lang::rulefile::RuleSet;
use crate::lang::secrecy::Hidden;
use crate::lang::typecheck::{Mode, check};
use crate::solve::{Budget, Forms, Refusal, Request, Seated, Solution, solve};
use crate::vm::flat::{Purpose, Recording};
use crate::vm::runtime::{Audience, Executable, Machine};

pub struct Problem {
    pub loaded: LoadedGame,
    pub seated: Machine,
    /// It knows the board's names and tiles.
    pub variant: Variant,
    /// The same game without its measures, if it has any.
    unmeasured: Option<Form>,
    /// The same game with its seats' records, if something can be hidden from best play.
    recorded: Option<Form>,
}

/// The game, lowered in another way.
struct Form {
    executable: Arc<Executable>,
    seated: Machine,
}

impl Form {
    fn as_seated(&self) -> Seated<'_> {
        Seated { executable: &self.executable, machine: &self.seated }
    }
}

impl Problem {
    pub fn new(
        mut set: RuleSet,
        input: Option<&Arc<Source>>,
        lineup: Lineup,
        settings: &Settings<'_>,
        warnings: &mut Vec<Diagnostic>,
    ) -> Result<Self, Diagnostics> {
        if let Some(spec) = lineup.specs.iter().find(|spec| matches!(spec.way, Way::Search(_) | Way::Program(_))) {
            let message = format!("`solve` cannot know what `{}` would choose in every state", spec.text);
            return Err(Diagnostic::error(message)
                .help("name `best`, `usual`, `random` or a strategy, or use `simulate`")
                .into());
        }
        lineup.put_to(&mut set)?;
        let (mut game, of_rules) =
            check(&set, Mode { with_input: input.is_some(), ..Mode::default() }).into_result()?;
        warnings.extend(of_rules);
        for measure in game.measures.extract_if(.., |measure| measure.event != EventId::END) {
            let message = format!("the measure `{}` is left out, because it is not taken at the end", measure.name);
            warnings.push(Diagnostic::warning(message).help("`simulate` takes it"));
        }
        let has_agents = !lineup.is_usual();
        let hidden = has_agents.then(|| Hidden::in_game(&game));
        let purpose = Purpose { has_agents, hidden, takes_measures: true, sorts_bags: true, ..Purpose::default() };
        let lowered = |game: Game, purpose: Purpose| {
            let mut loaded = LoadedGame::of(game, purpose);
            loaded.line_up(lineup.clone());
            loaded
        };
        let form = |game: Game, purpose: Purpose| -> Result<Form, Diagnostics> {
            let loaded = lowered(game, purpose);
            let seated = loaded.seat(input, settings)?.0.copy_for(Audience::Nobody);
            Ok(Form { executable: loaded.executable, seated })
        };
        let (mut unmeasured, mut recorded) = (None, None);
        if !game.measures.is_empty() {
            unmeasured = Some(form(Game { measures: Vec::new(), ..game.clone() }, purpose)?);
        }
        if lineup.has_best() && hidden != Some(Hidden::Nothing) {
            recorded =
                Some(form(game.clone(), Purpose { recording: Recording::Always, sorts_bags: false, ..purpose })?);
        }
        Ok(Self { unmeasured, recorded, ..Self::with_engine(lowered(game, purpose), input, settings, warnings)? })
    }

    pub fn with_engine(
        loaded: LoadedGame,
        input: Option<&Arc<Source>>,
        settings: &Settings<'_>,
        warnings: &mut Vec<Diagnostic>,
    ) -> Result<Self, Diagnostics> {
        let (seated, warning) = loaded.seat(input, settings)?;
        warnings.extend(warning);
        Ok(Self {
            variant: Variant::new(&loaded, &seated, settings)?,
            seated: seated.copy_for(Audience::Nobody),
            loaded,
            unmeasured: None,
            recorded: None,
        })
    }

    pub fn game(&self) -> &Game {
        self.loaded.game()
    }

    pub fn players(&self) -> Value {
        self.seated.state.player_count()
    }

    /// The index of this seat's agent in the line-up.
    pub fn agent_of(&self, seat: Value) -> usize {
        self.loaded.lineup.place(seat, 1, self.players())
    }

    /// It takes the policies from its line-up.
    pub fn solve(&self, request: Request, budget: &Budget<'_>) -> Result<Solution, Refusal> {
        let policies = (1..=self.players()).map(|seat| self.loaded.policies[self.agent_of(seat)]).collect();
        let [unmeasured, recorded] = [&self.unmeasured, &self.recorded].map(|form| form.as_ref().map(Form::as_seated));
        let game = Seated { executable: &self.loaded.executable, machine: &self.seated };
        solve(Forms { game, unmeasured, recorded }, &Request { policies, ..request }, budget)
    }
}
