//! Agents and hints think on threads of their own, each in a copy of the game, so that nobody else waits for them.

use axum::http::StatusCode;
use serde_json::{Value as Json, json};

use super::{Call, Reply, Room, conflict};
use crate::agents::{Agents, Hint};
use crate::cli::serve::links::Link;
use crate::cli::serve::routes::Refusal;
use crate::cli::sitting::Course;
use crate::game::saved::Saved;
use crate::lang::diagnostics::Diagnostic;
use crate::lang::ir::Value;
use crate::threads::spawn_deep;

const MOST_HINTED: usize = 3;

pub enum Thought {
    /// The agents come back with the index of an option.
    Answer(Result<(Box<Agents>, usize), Diagnostic>),
    /// A seat has had its hint. Its adviser comes back if it has followed the real game.
    Advice(Value, Option<Box<Agents>>),
}

impl Room {
    /// Returns whether the game waited for one.
    pub(super) fn let_an_agent_think(&mut self) -> bool {
        let Some(party) = &mut self.party else { return false };
        let Some((mut agents, session)) = party.lend_agents() else { return false };
        let (door, edition, stop) = (self.door.clone(), self.edition, party.stop.clone());
        let thinker = spawn_deep(move || {
            let Some(seat) = session.seat() else { return };
            let answer = agents.answer(&seat, &stop).map(|index| (Box::new(agents), index as usize));
            let _ = door.send(Call::Thought(edition, Thought::Answer(answer)));
        });
        if let Err(cause) = thinker {
            party.take_from_agents(Err(Diagnostic::error(cause.to_string())));
        }
        true
    }

    pub(super) fn take_thought(&mut self, edition: u64, thought: Thought) {
        if let Thought::Advice(seat, _) = &thought {
            self.advised.remove(seat);
        }
        let Some(party) = &mut self.party else { return };
        match thought {
            _ if edition != self.edition => {}
            Thought::Advice(seat, adviser) => party.advisers.extend(adviser.map(|adviser| (seat, *adviser))),
            Thought::Answer(answer) => {
                party.take_from_agents(answer);
                if !party.is_running() {
                    self.settle();
                }
            }
        }
    }

    pub(super) fn give_a_hint(&mut self, link: Link, reply: Reply) {
        let refuse = |reply: Reply, refusal| _ = reply.send(Err(refusal));
        let no_question = || conflict("You have no question to think about.");
        let (Link::Seat(seat), Some(party), Some(plan)) = (link, &mut self.party, &self.plan) else {
            return refuse(reply, no_question());
        };
        if self.advised.contains(&seat) {
            return refuse(reply, Refusal::new(StatusCode::TOO_MANY_REQUESTS, "A hint is on its way."));
        }
        let Some((session, is_real)) = party.copy_for_a_hint(seat) else { return refuse(reply, no_question()) };
        let kept = if is_real { party.advisers.remove(&seat) } else { None };
        let mut adviser = kept.unwrap_or_else(|| {
            let mut fresh = plan.ready.agents(&party.course.game.seats);
            // This gives them their streams of chance, which need not be the game's.
            Course::begin(&plan.ready, Saved::default(), &mut fresh);
            fresh
        });
        let (door, edition, loaded) = (self.door.clone(), self.edition, plan.ready.loaded.clone());
        let thinker = spawn_deep(move || {
            let hint = session.seat().map(|asked| adviser.hint(&loaded, &asked));
            let _ = door.send(Call::Thought(edition, Thought::Advice(seat, is_real.then(|| Box::new(adviser)))));
            let ranked = hint.and_then(Result::ok).map(ranked).unwrap_or_default();
            let _ = reply.send(Ok(json!({ "ranked": ranked }).to_string().into()));
        });
        if thinker.is_ok() {
            self.advised.insert(seat);
        }
    }
}

/// The best options, each with its index and its payoff.
fn ranked(hint: Hint) -> Vec<Json> {
    let best_first: Vec<(usize, f64)> = match hint {
        Hint::Searched(ranking) => ranking.options.iter().map(|option| (option.index, option.mean)).collect(),
        Hint::Exact(options) => {
            let mut options = Vec::from_iter(options.into_iter().enumerate());
            options.sort_by(|(_, a), (_, b)| a.order(b));
            options.into_iter().map(|(index, option)| (index, option.payoff)).collect()
        }
    };
    best_first.iter().take(MOST_HINTED).map(|(index, payoff)| json!({ "option": index, "payoff": payoff })).collect()
}
