//! All that is sent to a seat of a game is made here, from its sight and its record.

use serde_json::{Map, Value as Json, json};

use super::sight::{Asked, record_of};
use super::turns::has_turns;
use super::{Party, Stage};
use crate::cli::serve::feed::Frame;
use crate::cli::serve::plan::Plan;
use crate::draw::table::{Easel, spot_key};
use crate::game::{Brief, Told, View};
use crate::lang::ir::{Game, Slot, Stmt, Value, visit_all};
use crate::vm::picture::Snapshot;
use crate::vm::runtime::{Machine, ONLOOKER, Shown};

/// A page has at least this many of the last entries of its record, and at most twice as many.
const ENTRIES_ON_A_PAGE: usize = 2_000;

/// What a seat has before it.
struct Look<'p> {
    view: View<'p>,
    machine: &'p Machine,
    record: &'p [Shown],
    /// In fog, there is none until its first question.
    has_a_position: bool,
}

impl Party {
    fn look_of(&self, viewer: Value) -> Look<'_> {
        let (sight, executable) = (&self.sights[&viewer], &self.course.loaded.executable);
        let (machine, record, question) = match &sight.asked {
            Some(Asked::Early(session)) => (&session.machine, record_of(&session.machine, viewer), session.question()),
            asked => {
                let question = if let Some(Asked::Now(question)) = asked { Some(question) } else { None };
                (&*sight.machine, &record_of(&self.course.session.machine, viewer)[..sight.told], question)
            }
        };
        let view = match question {
            Some(question) => View::new(executable, machine, question),
            None => View::of_player(executable, machine, viewer),
        };
        let has_been_asked = question.is_some() || sight.turns_when_asked.is_some();
        Look { view, machine, record, has_a_position: has_been_asked || !executable.game().is_hidden }
    }

    /// The question and the one option of a seat that need only take its turn.
    fn turn_of(&self, viewer: Value) -> Option<[&'static str; 2]> {
        match self.sights[&viewer].asked {
            Some(Asked::Turn) if has_turns(self.course.loaded.game()) => Some(["It is your turn.", "take your turn"]),
            Some(Asked::Turn) => Some(["Ready for the next round?", "play on"]),
            _ => None,
        }
    }

    /// The values and the labels of the seat's open question.
    pub fn options(&self, seat: Value) -> (Vec<Json>, Vec<String>) {
        if let Some([_, option]) = self.turn_of(seat) {
            return (vec![json!(option)], vec![option.to_owned()]);
        }
        let mut view = self.look_of(seat).view;
        let labels = view.labels().unwrap_or_default();
        (view.options(&labels), labels)
    }

    /// For `/view`. `number` is that of the viewer's question, if it has one.
    pub fn message(&self, viewer: Value, number: u32) -> Map<String, Json> {
        let Look { mut view, machine, record, has_a_position } = self.look_of(viewer);
        let mut message = view.message(1, None, record).unwrap_or_default();
        if let Some([question, option]) = self.turn_of(viewer) {
            let turn = json!({ "choice": "turn", "question": question, "values": {}, "options": [option], "labels": [option] });
            message.extend(turn.as_object().cloned().unwrap_or_default());
        }
        let is_over = matches!(self.stage, Stage::Over);
        if let Some(Json::Object(sees)) = message.get_mut("sees") {
            // The count of turns would tell in whose turn a line was said.
            if self.has_secrets() && !is_over {
                let turns = if self.is_asking(viewer) { Some(machine.state.get(Slot::TURNS)) } else { None };
                sees.insert("turns".into(), json!(turns.or(self.sights[&viewer].turns_when_asked).unwrap_or(0)));
            }
            if !has_a_position {
                sees.insert("position".into(), json!(""));
            }
        }
        if self.is_asking(viewer) {
            message.insert("asked".into(), json!(number));
        } else if is_over {
            message.insert("over".into(), json!(true));
            message.insert("output".into(), json!(self.course.session.machine.observer.output));
        } else if matches!(self.stage, Stage::Fault(_)) {
            message.insert("fault".into(), json!(true));
        }
        message
    }

    /// As an onlooker knows it.
    pub fn names(&self) -> View<'_> {
        self.look_of(ONLOOKER).view
    }

    /// The seats that the viewer may know the game to wait for.
    pub fn awaited(&self, viewer: Value) -> Vec<Value> {
        if self.has_secrets() || !matches!(self.stage, Stage::Waiting | Stage::Stuck(..)) {
            return Vec::from_iter(if self.is_asking(viewer) { Some(viewer) } else { self.sights[&viewer].turn });
        }
        let now = self.course.open_seat().map(|seat| seat.number());
        let seats = 1..=self.course.session.machine.state.player_count();
        seats.filter(|seat| self.is_asking(*seat) || now == Some(*seat)).collect()
    }

    pub fn frame(&self, plan: &Plan, viewer: Value, number: u32, easel: &mut Easel) -> Frame {
        let (loaded, live) = (&self.course.loaded, &self.course.session.machine);
        let Look { mut view, machine, record, has_a_position } = self.look_of(viewer);
        let story = story(&mut view, record);
        let is_over = matches!(self.stage, Stage::Over);
        let position = match &loaded.game().position {
            _ if loaded.game().is_hidden && (is_over || !has_a_position) => Some(String::new()),
            Some(_) if viewer != ONLOOKER => Some(view.position(true).unwrap_or_default()),
            _ => None,
        };
        let mut parts = Vec::new();
        if is_over {
            view = View::of_everything(&loaded.executable, live);
            parts.extend((1..=live.state.player_count()).map(|seat| view.part_of(seat)));
        }
        let (mut scene, mut board) = (view.scene(position.as_deref()), view.board());
        if let Some((_, snapshot)) = &mut board
            && !has_tokens_in_play(loaded.game(), snapshot)
        {
            snapshot.tokens.clear();
        }

        let (values, labels) = if self.is_asking(viewer) { self.options(viewer) } else { Default::default() };
        let taps = view.taps(&labels, board.as_ref().map(|(layout, _)| layout), &mut scene);
        let option = |(index, (value, label)): (usize, (&Json, &String))| {
            let keys = taps.get(index).into_iter().flatten().map(|tap| Vec::from_iter(tap.iter().map(spot_key)));
            // As text, because a page would round a large number.
            json!({ "value": value.to_string(), "label": label, "taps": Vec::from_iter(keys) })
        };
        let question = self.is_asking(viewer).then(|| {
            let text =
                self.turn_of(viewer).map_or_else(|| view.question().unwrap_or_default(), |[text, _]| text.into());
            let options = Vec::from_iter(values.iter().zip(&labels).enumerate().map(option));
            json!({ "asked": number, "text": text, "options": options, "has_hint": self.turn_of(viewer).is_none() })
        });
        let board = board.map(|(layout, snapshot)| easel.draw(layout, snapshot, &plan.jumps));
        let seat = (viewer != ONLOOKER).then_some(viewer);
        let page = json!({
            "stage": match self.stage { Stage::Over => "over", Stage::Fault(_) => "fault", _ => "playing" },
            "seat": seat,
            "brief": Brief::new(&plan.set.file, loaded.game(), seat.map(|seat| (seat, machine))),
            "awaited": self.awaited(viewer),
            "scene": scene,
            "parts": parts,
            "board": board,
            "question": question,
            "sealed": self.course.game.ahead.iter().rfind(|ahead| ahead.seat == viewer).map(|ahead| &ahead.text),
            "output": is_over.then_some(&live.observer.output),
        });
        Frame { page, story, plan: easel.plan().to_owned() }
    }
}

/// On a track that is only sown or marked, the players stand on its first square for good.
fn has_tokens_in_play(game: &Game, snapshot: &Snapshot) -> bool {
    let mut moves = !game.pieces.is_empty() || game.is_hidden;
    for rule in &game.rules {
        visit_all(&rule.body, &mut |step| moves |= step.moves_anything() || matches!(step, Stmt::Walk(..)));
    }
    moves || snapshot.tokens.windows(2).any(|pair| pair[0].square != pair[1].square)
}

/// Each line is its round and its text. A card's move has no round.
fn story(view: &mut View<'_>, record: &[Shown]) -> Vec<Json> {
    let first = record.len().saturating_sub(ENTRIES_ON_A_PAGE) / ENTRIES_ON_A_PAGE * ENTRIES_ON_A_PAGE;
    let line = |told| match told {
        Told::Line(round, text) => json!([round, text]),
        Told::Move(sentence) => json!([null, sentence]),
    };
    view.story(&record[first..]).into_iter().map(line).collect()
}
