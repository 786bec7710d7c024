//! The owner of the table. It takes one call at a time, plays on in between, and keeps the pages and the saved game up to date.

mod hosting;
mod keeping;
mod pages;
mod thinking;

use std::collections::{HashMap, HashSet};
use std::sync::Arc;
use std::sync::mpsc::{Receiver, RecvTimeoutError, Sender};
use std::time::{Duration, Instant};

use axum::body::Bytes;
use axum::http::StatusCode;
use serde::Deserialize;
use serde_json::Value as Json;
use tokio::sync::oneshot;

use self::hosting::{Act, Change};
use self::thinking::Thought;
use super::address::Address;
use super::feed::Feed;
use super::links::{Link, Links};
use super::party::{Party, Stage};
use super::plan::{Lookout, Plan};
use super::routes::Refusal;
use crate::author::catalogue::CatalogueEntry;
use crate::cli::files::Target;
use crate::cli::keeper::Keeper;
use crate::cli::sitting::{Farewell, SittingFlags};
use crate::cli::streams;
use crate::game::option_named;
use crate::game::saved::Saved;
use crate::lang::ir::Value;

/// How often the rule files are looked at.
const TICK: Duration = Duration::from_millis(400);
/// A game that runs on without a question lets calls in after this long.
const SLICE: Duration = Duration::from_millis(250);

pub type Reply = oneshot::Sender<Result<Bytes, Refusal>>;

pub enum Call {
    Guest(Link, Errand, Reply),
    /// From a thread that thought for this edition of the game.
    Thought(u64, Thought),
}

pub enum Errand {
    View,
    Answer(Answer),
    Hint,
    Follow(tokio::sync::mpsc::Sender<Bytes>),
    Replay,
    Act(Act),
}

#[derive(Deserialize)]
pub struct Answer {
    asked: i64,
    answer: Json,
}

pub struct Room {
    flags: SittingFlags,
    address: Arc<Address>,
    links: Links,
    door: Sender<Call>,
    /// The bundled games, if the host may pick one.
    catalogue: Vec<CatalogueEntry>,

    /// `None` until the host has picked a game.
    plan: Option<Plan>,
    /// The game that is to be started, while there is no party.
    next: Saved,
    party: Option<Party>,
    /// It grows with each new party, which a move that is taken back or a change of seats makes too.
    edition: u64,
    /// By seat, from 1: its questions that do not count in this game.
    asked_before: Vec<u32>,
    /// The seats for which a hint is being worked out.
    advised: HashSet<Value>,

    lookout: Lookout,
    change: Option<Change>,
    keeper: Option<Keeper>,
    farewell: Arc<Farewell>,
    save_error: Option<String>,
    /// That of `--html`, and whether it has been written.
    replay_file: Option<(Target, bool)>,
    replay: Option<Bytes>,

    feeds: HashMap<Link, Feed>,
    /// By viewer: its `/view`, until anything happens.
    messages: HashMap<Value, Bytes>,
}

fn conflict(cause: &str) -> Refusal {
    Refusal::new(StatusCode::CONFLICT, cause)
}

impl Room {
    pub fn new(
        flags: SittingFlags,
        address: Arc<Address>,
        links: Links,
        farewell: Arc<Farewell>,
        door: Sender<Call>,
    ) -> Self {
        Self {
            flags,
            address,
            links,
            door,
            catalogue: Vec::new(),
            plan: None,
            next: Saved::default(),
            party: None,
            edition: 0,
            asked_before: Vec::new(),
            advised: HashSet::new(),
            lookout: Lookout::default(),
            change: None,
            keeper: None,
            farewell,
            save_error: None,
            replay_file: None,
            replay: None,
            feeds: HashMap::new(),
            messages: HashMap::new(),
        }
    }

    pub fn url(&self, link: Link) -> String {
        self.address.url(self.links.token(link))
    }

    fn game(&self) -> &Saved {
        self.party.as_ref().map_or(&self.next, |party| &party.course.game)
    }

    pub fn people(&self) -> &[Value] {
        &self.game().seats
    }

    /// That of the seat's open question, or of its next. No two of a seat's questions have the same.
    fn number_for(&self, seat: Value) -> u32 {
        let before = usize::try_from(seat - 1).ok().and_then(|index| self.asked_before.get(index));
        let answered = self.party.as_ref().map_or(0, |party| party.answered(seat));
        before.unwrap_or(&0).saturating_add(answered + 1)
    }

    pub fn run(&mut self, calls: &Receiver<Call>) {
        let mut last_tick = Instant::now();
        loop {
            self.play_on();
            let is_running = self.party.as_ref().is_some_and(Party::is_running);
            match calls.recv_timeout(if is_running { Duration::ZERO } else { TICK }) {
                Ok(call) => self.take(call),
                Err(RecvTimeoutError::Timeout) => {}
                Err(RecvTimeoutError::Disconnected) => return,
            }
            if is_running {
                Vec::from_iter(calls.try_iter()).into_iter().for_each(|call| self.take(call));
            }
            if last_tick.elapsed() >= TICK {
                last_tick = Instant::now();
                self.look_at_the_rule_files();
                self.publish(Link::Host);
            }
        }
    }

    fn play_on(&mut self) {
        let start = Instant::now();
        while let Some(party) = self.party.as_mut().filter(|party| party.is_running()) {
            party.step();
            if !party.is_running() {
                return self.settle();
            }
            self.publish_in_passing();
            if start.elapsed() > SLICE {
                return;
            }
        }
    }

    /// Follows whatever has changed the game or its plan.
    fn settle(&mut self) {
        if let Some(Stage::Fault(error) | Stage::Stuck(_, error)) = self.party.as_ref().map(|party| &party.stage) {
            streams::show(std::slice::from_ref(error));
        }
        let is_thinking = self.let_an_agent_think();
        if !is_thinking || self.party.as_ref().is_some_and(|party| party.course.is_worth_saving()) {
            self.save();
        }
        self.make_the_replay();
        self.publish_all();
    }

    fn take(&mut self, call: Call) {
        let (link, errand, reply) = match call {
            Call::Guest(link, errand, reply) => (link, errand, reply),
            Call::Thought(edition, thought) => return self.take_thought(edition, thought),
        };
        let done = |()| Bytes::from_static(b"{}");
        let outcome = match errand {
            Errand::View => Ok(self.message(link)),
            Errand::Answer(answer) => self.answer(link, &answer).map(done),
            Errand::Hint => return self.give_a_hint(link, reply),
            Errand::Follow(page) => {
                self.follow(link, page);
                Ok(Bytes::new())
            }
            Errand::Replay => self.replay.clone().ok_or_else(|| conflict("The replay comes once the game is over.")),
            Errand::Act(act) => self.act(act).map(done),
        };
        let _ = reply.send(outcome);
    }

    /// The answer is in the file before anyone hears of it.
    fn answer(&mut self, link: Link, Answer { asked, answer }: &Answer) -> Result<(), Refusal> {
        let not_open = || conflict("That question is not open.");
        let Link::Seat(seat) = link else { return Err(not_open()) };
        let is_meant = i64::from(self.number_for(seat)) == *asked;
        let party = self.party.as_mut().filter(|party| party.is_asking(seat) && is_meant).ok_or_else(not_open)?;
        let (options, labels) = party.options(seat);
        let text = answer.as_str().map_or_else(|| answer.to_string(), str::to_owned);
        let index = option_named(Some(answer), &text, &options, &labels)
            .ok_or_else(|| Refusal::new(StatusCode::UNPROCESSABLE_ENTITY, "That is none of the options."))?;
        party.answer(seat, index);
        let is_running = party.is_running();
        self.save();
        self.messages.clear();
        if !is_running {
            self.publish_all();
        }
        Ok(())
    }
}
