//! The agents that answer from outside the program, at one table: best play, searches, and users' own programs.

use std::collections::HashMap;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use super::program::Program;
use super::search::{Ranking, has_first_guess};
use super::searcher::Searcher;
use super::worlds::{Fit, Worlds};
use super::{Mishaps, Shared, refusal_to_search};
use crate::game::loaded::{Played, Settings};
use crate::game::{Backend, Event, Lineup, LoadedGame, Responder, Seat, Session, Thinking, Way};
use crate::lang::diagnostics::{Diagnostic, Source};
use crate::lang::ir::{ChoiceId, Policy, Value};
use crate::lang::secrecy::Hidden;
use crate::solve::{Budget, Choice, worded};
use crate::vm::runtime::{Executable, Stream};

const HINT_PLAYOUTS: u32 = 2_000;

pub enum Hint {
    /// For each option.
    Exact(Vec<Choice>),
    Searched(Box<Ranking>),
}

/// One for each thread.
pub struct Agents {
    lineup: Lineup,
    shared: Arc<Shared>,
    game: u64,
    /// Those of people, in rising order. The agents fill the others.
    people: Vec<Value>,
    /// By seat: for all that lasts through the game.
    streams: Vec<Stream>,
    /// For the question that is about to be put.
    stream: Stream,
    /// By seat. That of a person gives hints.
    searchers: HashMap<Value, Searcher>,
    /// By the place that each had in the first game, so that none hears another's secrets.
    programs: HashMap<usize, Program>,
    /// Of all its searches.
    pub mishaps: Mishaps,
}

impl Agents {
    pub fn new(lineup: &Lineup, shared: Arc<Shared>, people: &[Value]) -> Self {
        Self {
            lineup: lineup.clone(),
            shared,
            game: 1,
            people: people.to_vec(),
            streams: Vec::new(),
            stream: Stream(0),
            searchers: HashMap::new(),
            programs: HashMap::new(),
            mishaps: Mishaps::default(),
        }
    }

    /// The session has its chance, its seats have their policies, and it has not begun.
    pub fn begin(&mut self, session: &mut Session, game: u64) {
        let agents = &session.machine.agents;
        (self.game, self.streams) = (game, agents.iter().map(|agent| agent.stream.branch(1)).collect());
        self.searchers.clear();
        self.programs.values_mut().for_each(|program| program.told = 0);
        let seats = (0..).zip(agents).filter(|(_, agent)| agent.policy == Policy::Outside.code());
        session.seat_from_outside(Vec::from_iter(seats.map(|(seat, _)| seat)));
    }

    /// Where this seat's agent sat in the first game, among the seats that no person has. `None` for a person's.
    pub fn place(&self, seat: Value) -> Option<usize> {
        if self.people.is_empty() {
            return Some(self.lineup.first_seat(seat, self.game, self.streams.len() as Value - 1));
        }
        let people_before = self.people.binary_search(&seat).err()?;
        Some(seat as usize - 1 - people_before)
    }

    fn way(&self, place: usize) -> &Way {
        &self.lineup.specs[place.min(self.lineup.specs.len() - 1)].way
    }

    fn is_a_search(&self, seat: Value) -> bool {
        self.place(seat).is_some_and(|place| matches!(self.way(place), Way::Search(_)))
    }

    /// That of a seat which no search has gives hints.
    fn searcher(&mut self, rules: &Executable, seat: Value) -> &mut Searcher {
        let place = self.place(seat).map(|place| place.min(self.lineup.specs.len() - 1));
        self.searchers.entry(seat).or_insert_with(|| {
            let (thinking, policy) = match place.map(|place| (place, &self.lineup.specs[place].way)) {
                Some((place, Way::Search(search))) => (search.thinking, self.lineup.strategies(rules.game())[place]),
                _ => (Thinking::Playouts(HINT_PLAYOUTS), Policy::Usual),
            };
            Searcher::new(self.shared.playouts.clone(), thinking, policy, self.streams[seat as usize])
        })
    }

    /// Comes before each choice. Gives the policy by which the program is to make it, or to propose an answer.
    pub fn prepare(&mut self, session: &mut Session, choice: ChoiceId, player: Value) -> Policy {
        let agent = &mut session.machine.agents[player as usize];
        let policy = Policy::of_code(agent.policy);
        if policy != Policy::Outside {
            return policy;
        }
        self.stream = Stream(agent.stream.below(u64::MAX));
        if !self.is_a_search(player) {
            return policy;
        }
        let rules = session.executable();
        let searcher = self.searcher(rules, player);
        let (own, has_given_up) = (searcher.policy(), searcher.has_given_up());
        if rules.game().choices[choice].called().is_some() {
            // A search that finds no world, or no better option, answers as is proposed.
            let may_fall_back = rules.program.hidden != Hidden::Nothing || has_first_guess(rules.game(), own, choice);
            return if may_fall_back { own } else { policy };
        } else if has_given_up {
            self.mishaps.count_question(Fit::Lost);
            return own;
        }
        policy
    }

    /// The seat's answer is known already. A search follows the game all the same, so that it gives up where it did before.
    pub fn look_on(&mut self, seat: &Seat<'_>) {
        if self.is_a_search(seat.number()) && seat.rules().game().is_hidden {
            self.searcher(seat.rules(), seat.number()).follow(seat);
        }
    }

    /// `best` and `search` give up, with an error, once `stop` is set.
    pub fn answer(&mut self, seat: &Seat<'_>, stop: &AtomicBool) -> Result<u64, Diagnostic> {
        let Some(place) = self.place(seat.number()) else { return Ok(seat.proposed()) };
        match self.way(place) {
            Way::Search(_) => {
                let (stream, may_be_resumed) = (self.stream, !self.people.is_empty());
                let searcher = self.searcher(seat.rules(), seat.number());
                if may_be_resumed {
                    searcher.forget_its_searches();
                }
                let (answer, mishaps) = searcher.answer(seat, stream, stop);
                if stop.load(Ordering::Relaxed) {
                    return Err(Diagnostic::error("the search was stopped"));
                }
                self.mishaps.add(mishaps.in_game(self.game));
                Ok(answer)
            }
            Way::Best => {
                let Some(options) = self.ask_best(seat, stop)? else { return Ok(seat.proposed()) };
                Ok(Choice::pick(&options, &mut self.stream))
            }
            Way::Program(command) => {
                let program = Program::new(command, self.lineup.timeout);
                self.programs.entry(place).or_insert(program).answer(seat, self.game, self.stream)
            }
            Way::Usual | Way::Random | Way::Strategy(..) => Ok(seat.proposed()),
        }
    }

    fn ask_best(&self, seat: &Seat<'_>, stop: &AtomicBool) -> Result<Option<Vec<Choice>>, Diagnostic> {
        let (Some(best), budget) = (&self.shared.best, Budget { stop, ..Budget::default() }) else { return Ok(None) };
        let any_world = || {
            let mut worlds = Worlds::new(seat, HINT_PLAYOUTS, self.stream)?;
            worlds.follow(seat);
            let mut world = worlds.sessions().next()?.0.clone();
            world.machine.draw_all_unseen(&mut self.stream.branch(1));
            Some(world)
        };
        best.rank(seat, any_world, &budget).map(Some).map_err(|refusal| worded(&refusal, &budget))
    }

    pub fn hint(&mut self, loaded: &LoadedGame, seat: &Seat<'_>) -> Result<Hint, Diagnostic> {
        if let Some(options) = self.ask_best(seat, Budget::default().stop)? {
            return Ok(Hint::Exact(options));
        } else if let Some(refusal) = refusal_to_search(loaded) {
            return Err(refusal);
        }
        let stream = self.stream;
        Ok(Hint::Searched(Box::new(self.searcher(seat.rules(), seat.number()).hint(seat, stream))))
    }

    /// Answers for any seat that is not a person's.
    pub fn respond(&mut self, session: &mut Session, event: &Event, stop: &AtomicBool) -> Result<(), Diagnostic> {
        if let Event::Choice(choice, player) = *event {
            let policy = self.prepare(session, choice, player);
            session.follow(policy);
        } else if let Some(seat) = session.seat() {
            let answer = self.answer(&seat, stop)?;
            session.answer(answer);
        }
        Ok(())
    }
}

/// Plays every game of an input, with the agents that the game was loaded for.
pub fn run(loaded: &LoadedGame, input: Option<&Arc<Source>>, settings: &Settings<'_>) -> Played {
    if !loaded.has_outsiders() {
        return loaded.run(input, settings);
    }
    let mut responder = ForAnInput { loaded, backend: settings.backend, agents: None };
    let mut played = loaded.run_with(input, settings, Some(&mut responder));
    if let Some(Agents { mishaps, .. }) = responder.agents {
        played.warnings.extend(mishaps.warning().into_iter().chain(mishaps.lost_track().map(Diagnostic::warning)));
    }
    played
}

/// Its games may each have other seated players.
struct ForAnInput<'a> {
    loaded: &'a LoadedGame,
    backend: Backend,
    agents: Option<Agents>,
}

impl Responder for ForAnInput<'_> {
    fn begin(&mut self, session: &mut Session, game: u64) -> Result<(), Diagnostic> {
        let (loaded, seated) = (self.loaded, &session.machine);
        let agents = match &mut self.agents {
            Some(agents) => agents,
            none => none.insert(Agents::new(&loaded.lineup, Shared::new(loaded, seated, self.backend)?, &[])),
        };
        if !agents.shared.suits(loaded, seated) {
            agents.shared = Shared::unchecked(loaded, seated, self.backend);
        }
        agents.begin(session, game);
        Ok(())
    }

    fn respond(&mut self, session: &mut Session, event: &Event) -> Result<(), Diagnostic> {
        self.agents.as_mut().map_or(Ok(()), |agents| agents.respond(session, event, Budget::default().stop))
    }
}
