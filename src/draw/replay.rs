//! One game as a page that steps through it, and fetches nothing.

use std::collections::BTreeSet;

use serde::Serialize;

use super::render_page;
use super::svg::{Disc, Face, Svg, seat_class};
use crate::lang::diagnostics::plural;
use crate::lang::ir::Value;
use crate::vm::picture::{Beat, Fields, Frame, Reel, Snapshot, Standing};
use crate::vm::runtime::{Entry, Trace};

#[derive(Serialize)]
struct ReplayPage<'a> {
    title: &'a str,
    origin: &'a str,
    board: Option<Svg<'a>>,
    /// The class of each.
    seats: Vec<String>,
    story: Vec<Passage<'a>>,
    notes: Vec<String>,
    /// The steps, as JSON.
    steps: String,
    styles: &'static str,
    script: &'static str,
}

/// What was told up to a frame.
#[derive(Serialize)]
struct Passage<'a> {
    heading: Option<String>,
    seat: String,
    lines: Vec<&'a str>,
}

/// What the script changes to reach a frame.
#[derive(Serialize)]
struct Step<'a> {
    caption: String,
    player: Option<Value>,
    faces: Vec<(usize, Face)>,
    tokens: Option<Vec<Disc>>,
    players: &'a [(usize, Standing)],
    game: &'a Option<Fields>,
}

/// Of the first game in the trace. `origin` says where that came from.
pub fn replay_page(title: &str, origin: &str, trace: &Trace) -> anyhow::Result<String> {
    let Some(reel) = trace.film.reels.first().filter(|reel| !reel.frames.is_empty()) else {
        anyhow::bail!("there is no game to make a page of");
    };
    let notes = trace.warnings().map(|warning| format!("Note: {}.", warning.message));
    page(title, origin, reel, &trace.entries, notes.collect())
}

pub(super) fn page(
    title: &str,
    origin: &str,
    reel: &Reel,
    entries: &[Entry],
    mut notes: Vec<String>,
) -> anyhow::Result<String> {
    let board = board(reel);
    let steps: Vec<Step<'_>> = reel.frames.iter().map(|frame| step(frame, board.as_ref())).collect();
    let left_out = reel.latest.players_left_out;
    notes.extend((left_out > 0).then(|| format!("Not shown: {}.", plural(left_out, "further player"))));
    let page = ReplayPage {
        title,
        origin,
        // Only a `<` could end the element that holds this.
        steps: serde_json::to_string(&steps)?.replace('<', "\\u003c"),
        board,
        seats: (1..=reel.latest.players.len() as Value).map(|seat| seat_class(Some(seat))).collect(),
        story: story(reel, entries),
        notes,
        styles: include_str!("replay.css"),
        script: concat!(include_str!("board.js"), include_str!("replay.js")),
    };
    Ok(render_page(include_str!("replay.html"), &page)?)
}

/// As it is at the start, with the jumps of the whole game.
fn board(reel: &Reel) -> Option<Svg<'_>> {
    let differences = || reel.frames.iter().map(|frame| &frame.difference);
    let mut start = Snapshot::default();
    differences().next()?.apply_to(&mut start);
    let has_tray = differences().flat_map(|new| new.tokens.iter().flatten()).any(|token| token.square.is_none());
    let tiles: BTreeSet<usize> = differences().flat_map(|new| &new.marks).filter_map(|(_, mark)| mark.tile).collect();
    let mut board =
        Svg::new(reel.layout.as_ref()?, &start, has_tray).with_key_to(tiles).with_jumps(&reel.jumps, |_| None);
    board
        .notes
        .extend((!reel.jumps.is_empty()).then(|| "The arrows are the jumps that are taken in this game.".to_owned()));
    Some(board)
}

fn step<'a>(frame: &'a Frame, board: Option<&Svg<'_>>) -> Step<'a> {
    let new = &frame.difference;
    let faces = board.iter().flat_map(|board| new.marks.iter().map(|(cell, mark)| (*cell, board.face(*cell, mark))));
    Step {
        caption: if frame.beat == Beat::Game { "The end".to_owned() } else { heading(frame.round) },
        player: frame.player,
        faces: faces.collect(),
        tokens: board.zip(new.tokens.as_ref()).map(|(board, tokens)| board.discs(tokens)),
        players: &new.players,
        game: &new.game,
    }
}

fn heading(round: Value) -> String {
    if round == 0 { "Before play".to_owned() } else { format!("Round {round}") }
}

fn story<'a>(reel: &Reel, entries: &'a [Entry]) -> Vec<Passage<'a>> {
    let (mut told, mut round) = (0, None);
    let passage = |frame: &Frame| {
        let new = &entries[std::mem::replace(&mut told, frame.told)..frame.told];
        let lines: Vec<&str> = new.iter().filter_map(|entry| entry.say.as_deref()).collect();
        let is_new_round = !lines.is_empty() && round.replace(frame.round) != Some(frame.round);
        Passage { heading: is_new_round.then(|| heading(frame.round)), seat: seat_class(frame.player), lines }
    };
    reel.frames.iter().map(passage).collect()
}
