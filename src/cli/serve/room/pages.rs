//! What each link's pages are sent. The host is sent no more of the game than an onlooker is.

use axum::body::Bytes;
use serde_json::{Value as Json, json};
use tokio::sync::mpsc::Sender;

use super::Room;
use super::hosting::Change;
use crate::JSON_FORMAT;
use crate::cli::serve::feed::{BACKLOG, Frame};
use crate::cli::serve::links::Link;
use crate::cli::serve::party::{Party, Stage};
use crate::cli::serve::plan::{Plan, name_of};
use crate::draw::table::Easel;
use crate::game::Brief;
use crate::lang::ir::{Param, Type, Value};
use crate::lang::rulefile::Comments;
use crate::limits;
use crate::vm::runtime::ONLOOKER;

/// Of a longer run without a question, a page is sent only the end.
const MOST_FRAMES_IN_A_ROW: usize = BACKLOG / 2;

fn seat_of(link: Link) -> Option<Value> {
    if let Link::Seat(seat) = link { Some(seat) } else { None }
}

impl Room {
    /// For `/view`.
    pub(super) fn message(&mut self, link: Link) -> Bytes {
        let Some(party) = &self.party else {
            return json!({ "format": JSON_FORMAT, "seat": seat_of(link), "story": [] }).to_string().into();
        };
        let viewer = party.viewer(seat_of(link));
        let number = self.number_for(viewer);
        let message = || Json::from(party.message(viewer, number)).to_string().into();
        self.messages.entry(viewer).or_insert_with(message).clone()
    }

    pub(super) fn follow(&mut self, link: Link, page: Sender<Bytes>) {
        let mut feed = self.feeds.remove(&link).unwrap_or_default();
        if link == Link::Host || !feed.is_followed() {
            let frame = self.frame(link, &mut feed.easel);
            feed.publish(frame);
        }
        feed.add(page, if link == Link::Watch { limits::WATCHERS } else { limits::PAGES_OF_A_LINK });
        self.feeds.insert(link, feed);
    }

    pub(super) fn publish(&mut self, link: Link) {
        let Some(mut feed) = self.feeds.remove(&link) else { return };
        if feed.is_followed() {
            let frame = self.frame(link, &mut feed.easel);
            feed.publish(frame);
            feed.version = self.party.as_ref().map_or(0, |party| party.version(party.viewer(seat_of(link))));
            feed.frames_in_a_row += 1;
            self.feeds.insert(link, feed);
        }
    }

    pub(super) fn publish_all(&mut self) {
        self.messages.clear();
        Vec::from_iter(self.feeds.keys().copied()).into_iter().for_each(|link| self.publish(link));
        self.feeds.values_mut().for_each(|feed| feed.frames_in_a_row = 0);
    }

    /// While the game runs on, so that the pages can show each move.
    pub(super) fn publish_in_passing(&mut self) {
        self.messages.clear();
        let Some(party) = &self.party else { return };
        let due = self.feeds.iter().filter(|(link, feed)| {
            let is_stale = feed.version != party.version(party.viewer(seat_of(**link)));
            **link != Link::Host && is_stale && feed.frames_in_a_row < MOST_FRAMES_IN_A_ROW
        });
        Vec::from_iter(due.map(|(link, _)| *link)).into_iter().for_each(|link| self.publish(link));
    }

    fn frame(&self, link: Link, easel: &mut Easel) -> Frame {
        let mut frame = match (link, &self.plan, &self.party) {
            (Link::Host, ..) => return Frame { page: self.host_page(), ..Frame::default() },
            (_, Some(plan), Some(party)) => {
                let viewer = party.viewer(seat_of(link));
                party.frame(plan, viewer, self.number_for(viewer), easel)
            }
            (_, plan, _) => {
                let brief = plan.as_ref().map(|plan| Brief::new(&plan.set.file, plan.ready.loaded.game(), None));
                let seat = seat_of(link).filter(|seat| self.people().contains(seat));
                Frame { page: json!({ "stage": "lobby", "seat": seat, "brief": brief }), ..Frame::default() }
            }
        };
        if let Some(plan) = &self.plan {
            let seating = plan.seating(self.people());
            frame.page["title"] = json!(plan.title());
            frame.page["agents"] = seating.iter().map(|agent| json!(agent.as_ref().map(name_of))).collect();
        }
        frame
    }

    fn host_page(&self) -> Json {
        let mut page = json!({
            "stage": match self.party.as_ref().map(|party| &party.stage) {
                None => "lobby",
                Some(Stage::Over) => "over",
                Some(Stage::Fault(_)) => "fault",
                Some(_) => "playing",
            },
            "games": if self.party.is_none() { &self.catalogue[..] } else { &[] },
            "watch": self.link_on_a_page(Link::Watch),
            "is_local": self.address.is_local(),
            "saved": self.saved_in(),
            "save_error": self.save_error,
            "change": self.change.as_ref().map(|change| match change {
                Change::Mistakes(text) => json!({ "kind": "mistakes", "text": text }),
                Change::Fits => json!({ "kind": "fits" }),
                Change::Differs(text) => json!({ "kind": "differs", "text": text }),
            }),
        });
        let Some(plan) = &self.plan else { return page };
        let offered = plan.agents_on_offer(&self.flags.agents.specs);
        let mut names = self.party.as_ref().map(Party::names);
        let awaited = self.party.as_ref().map_or(Vec::new(), |party| party.awaited(ONLOOKER));
        let seats = (1..).zip(plan.seating(self.people())).map(|(seat, agent)| {
            json!({
                "seat": seat,
                "name": names.as_mut().map(|view| view.name_of(seat)),
                "agent": agent.as_ref().and_then(|agent| offered.iter().position(|other| other == agent)),
                "link": agent.is_none().then(|| self.link_on_a_page(Link::Seat(seat))),
                "is_awaited": awaited.contains(&seat),
            })
        });
        page["seats"] = seats.collect();
        page["agents"] = offered.iter().map(name_of).collect();
        page["title"] = json!(plan.title());
        page["picked"] = json!((!self.catalogue.is_empty()).then_some(&plan.rules));
        page["about"] = json!(plan.set.file.game.about.as_ref().map(|about| &about.value));
        match &self.party {
            None => page["params"] = params(plan),
            Some(party) if matches!(party.stage, Stage::Over) => {
                page["output"] = json!(party.course.session.machine.observer.output)
            }
            Some(party) => page["trouble"] = json!(trouble(party)),
        }
        page
    }

    fn link_on_a_page(&self, link: Link) -> Json {
        let is_open = self.feeds.get(&link).is_some_and(|feed| feed.is_followed());
        json!({ "url": self.url(link), "token": self.links.token(link), "is_open": is_open })
    }
}

/// A message can name cards and roles, so in a game with secrets only the terminal has it.
fn trouble(party: &Party) -> Option<String> {
    let is_discreet = party.course.loaded.keeps_secrets();
    Some(match &party.stage {
        Stage::Stuck(..) if is_discreet => {
            "An agent has failed. The terminal says which, and why. Give its seat to another.".into()
        }
        Stage::Stuck(seat, error) => {
            format!("The agent in seat {seat} has failed. Give the seat to another.\n\n{error}")
        }
        Stage::Fault(_) if is_discreet => {
            "The rules have a fault. The terminal shows it, since it may tell secrets.".into()
        }
        Stage::Fault(error) => format!("The rules have a fault.\n\n{error}"),
        _ => return None,
    })
}

fn params(plan: &Plan) -> Json {
    let (game, comments) = (plan.ready.loaded.game(), Comments::of(&plan.set));
    let entry = |param: &Param| {
        let (choices, shown) = match param.of {
            Type::Bool => (vec!["true", "false"], param.shown.as_str()),
            Type::Enum(kind) => (game.types.enums[kind].names().collect(), param.shown.trim_matches(['"', '\''])),
            _ => (Vec::new(), param.shown.as_str()),
        };
        json!({
            "name": param.name,
            "value": shown,
            "about": comments.on(param.span),
            "is_number": param.of == Type::Int && shown.parse::<Value>().is_ok(),
            "min": param.min,
            "max": param.max,
            "choices": choices,
        })
    };
    game.params.iter().filter(|param| param.min.is_none() || param.min != param.max).map(entry).collect()
}
