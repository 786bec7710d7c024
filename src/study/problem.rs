//! A game that is ready to be solved, and the words for why one cannot be.

use std::sync::Arc;

use super::simulate::Variant;
use crate::game::loaded::{Engine, Settings};
use crate::game::{Lineup, Way};
use crate::lang::diagnostics::{Diagnostic, Diagnostics, Source};
use crate::lang::ir::{EventId, Game, Value};
use crate::lang::rulefile::RuleSet;
use crate::lang::secrecy::Flow;
use crate::lang::typecheck::{Mode, check};
use crate::limits;
use crate::solve::{Budget, Busiest, Excess, Refusal, Request, Seated, Secret, Solution, solve};
use crate::vm::flat::Purpose;
use crate::vm::runtime::{Audience, Machine};

pub struct Problem {
    pub engine: Engine,
    pub seated: Machine,
    /// It knows the board's names and tiles.
    pub variant: Variant,
    /// The same game without its measures, if it has any.
    unmeasured: Option<Box<Problem>>,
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
        let problem = |game: Game, warnings: &mut Vec<Diagnostic>| {
            let has_agents = !lineup.is_usual();
            let purpose = Purpose { has_agents, takes_measures: true, sorts_bags: true, ..Purpose::default() };
            let mut engine = Engine::of(game, purpose);
            engine.line_up(lineup.clone())?;
            Self::with_engine(engine, input, settings, warnings)
        };
        let mut unmeasured = None;
        if !game.measures.is_empty() {
            unmeasured = Some(Box::new(problem(Game { measures: Vec::new(), ..game.clone() }, &mut Vec::new())?));
        }
        Ok(Self { unmeasured, ..problem(game, warnings)? })
    }

    pub fn with_engine(
        engine: Engine,
        input: Option<&Arc<Source>>,
        settings: &Settings<'_>,
        warnings: &mut Vec<Diagnostic>,
    ) -> Result<Self, Diagnostics> {
        let (seated, warning) = engine.seat(input, settings)?;
        warnings.extend(warning);
        Ok(Self {
            variant: Variant::new(&engine, &seated, settings)?,
            seated: seated.copy_for(Audience::Nobody),
            engine,
            unmeasured: None,
        })
    }

    pub fn game(&self) -> &Game {
        self.engine.game()
    }

    pub fn players(&self) -> Value {
        self.seated.state.player_count()
    }

    /// The index of this seat's agent in the line-up.
    pub fn agent_of(&self, seat: Value) -> usize {
        self.engine.lineup.place(seat, 1, self.players())
    }

    /// It takes the policies from its line-up.
    pub fn solve(&self, request: Request, budget: &Budget<'_>) -> Result<Solution, Refusal> {
        let policies = (1..=self.players()).map(|seat| self.engine.policies[self.agent_of(seat)]).collect();
        let unmeasured = self.unmeasured.as_deref().map(Self::as_seated);
        solve(self.as_seated(), unmeasured, &Request { policies, ..request }, budget)
    }

    fn as_seated(&self) -> Seated<'_> {
        Seated { executable: &self.engine.executable, machine: &self.seated }
    }
}

const CHEATING: &str = "`best` cannot play this game without cheating";

/// What the rules alone show. The solver finds secret state itself, because only some of it matters.
pub fn refuse_hidden_play(game: &Game) -> Result<(), Diagnostic> {
    let flow = Flow::of(game);
    if flow.asks_anything && game.is_hidden {
        return Err(Diagnostic::error(format!("{CHEATING}: its state is `hidden`")));
    }
    let (true, Some(obstacle)) = (flow.asks_anything, flow.obstacle) else { return Ok(()) };
    let mut refusal = obstacle.locate(&game.sources);
    refusal.message = format!("{CHEATING}: {}", refusal.message);
    Err(refusal)
}

pub fn worded(refusal: &Refusal, budget: &Budget<'_>) -> Diagnostic {
    let only_one = "give `best` one seat, and the others `usual`, `random` or a strategy";
    match refusal {
        Refusal::Interrupted => Diagnostic::error("interrupted before the game was solved"),
        Refusal::TooLarge(excess, busiest) => {
            let why = match excess {
                Excess::States => format!("it has more states than the limit of {}", budget.states),
                Excess::Memory => format!("it needs more memory than the limit of {} MiB", budget.bytes >> 20),
                Excess::Work => format!("its states take more work than the limit of {}", budget.work),
                Excess::Draw(count) => format!("one draw has {count} outcomes, and the limit is {}", limits::SOLVE_OUTCOMES),
            };
            with_busiest(Diagnostic::error(format!("this game is too large to solve: {why}")), busiest.as_ref())
        }
        Refusal::Imprecise(error) => {
            let proved = if *error < 1.0 { format!("only to within {error:.1e}") } else { "to no digit".to_owned() };
            Diagnostic::error(format!("this game cannot be solved closely enough: its figures could be proved {proved}"))
                .note(format!("the limit is {:e}", limits::SOLVE_ERROR))
                .help("rounding adds up where play lasts for many millions of draws, or where payoffs are very large")
        }
        Refusal::Reserved(number) => {
            Diagnostic::error(format!("this game cannot be solved: it shuffles, and has the number {number} in a list"))
                .help("the solver marks unseen items with numbers near that one, so use another")
        }
        Refusal::Hidden(seat, secret) => {
            let what = match secret {
                Secret::State(name) => format!("`{name}` is secret, and still matters"),
                Secret::PeekedRoll => "a roll that a rule has peeked at is still to come".to_owned(),
                Secret::SealedAnswer => "a sealed answer is still hidden".to_owned(),
                Secret::Pile => "what is left of a pile would give away a secret".to_owned(),
            };
            Diagnostic::error(format!("{CHEATING}: {what} when seat {seat} chooses"))
                .help("`search` plays games with secrets, and `solve` takes `usual`, `random` and strategies")
        }
        Refusal::Payoffs([a, b]) => Diagnostic::error(format!(
            "there is no one best play for seats {a} and {b}: their payoffs are neither equal nor of the same sum in every game"
        ))
        .help(only_one),
        Refusal::SumUnlessEndless([a, b]) => Diagnostic::error(format!(
            "there is no one best play for seats {a} and {b}: their payoffs don't add up to 0, so they have another sum if play goes on for ever or has a fault"
        ))
        .help(format!("make the `payoff`s add up to 0, or {only_one}")),
        Refusal::Spinning(busiest) => {
            let error = Diagnostic::error("this game cannot be solved: it goes on too long without a draw or a choice");
            with_busiest(error, busiest.as_ref()).help("see that an ending can be reached, and that each `while` stops")
        }
        Refusal::Entangled => Diagnostic::error("`best` cannot answer a question that is asked outside the order of play"),
        Refusal::LargeSum => Diagnostic::error("this game cannot be solved: a sum that nothing reads may overflow"),
    }
}

fn with_busiest(mut error: Diagnostic, busiest: Option<&Busiest>) -> Diagnostic {
    let Some(Busiest { name, values, measures }) = busiest else { return error };
    let name = name.as_ref().map_or("the variables of a rule".to_owned(), |name| format!("`{name}`"));
    error = error.note(format!("the most values are taken by {name}: {values} in a sample of its states"));
    for measure in measures {
        error = error.help(format!("the measure `{measure}` reads that, so try without it"));
    }
    error
}
