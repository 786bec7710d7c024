//! What a traced game records. Nothing here can fail the game, or change it.

use serde_json::Value as Json;

use super::trace::{Change, Cut};
use super::{Audience, Executable, Fallible, Machine, as_json};
use crate::lang::diagnostics::plural;
use crate::lang::ir::{Column, EndingId, ListId, Slot, Table, Type, Value, in_words};
use crate::vm::flat::{Cause, Note, Place};

impl Executable {
    /// Adds a line to the records and to the story, on their own fuel.
    pub(super) fn say(&self, m: &mut Machine, line: impl Fn(&mut Machine) -> Fallible<String>) {
        if m.observer.records.are_kept() {
            self.record_line(m, &line);
        }
        if m.observer.audience < Audience::Everything || !self.program.is_traced || m.observer.trace.cut.is_some() {
            return;
        }
        let mut fuel = m.observer.trace.fuel;
        let line = self.aside(m, &mut fuel, line);
        m.observer.trace.fuel = fuel;
        (m.observer.listeners, m.observer.is_line_sealed) = (None, false);
        match line {
            Ok(line) => m.observer.trace.say(&m.state, line),
            Err(fault) if matches!(fault.cause, Cause::Steps | Cause::OutputLength) => {
                m.observer.trace.cut = Some(Cut::Work)
            }
            Err(fault) if m.observer.trace.is_first_failure_at(fault.location) => {
                let warning = m.diagnostic(&fault).into_warning("a line of the story is left out");
                m.observer.trace.failures.push(warning);
            }
            Err(_) => {}
        }
    }

    pub(super) fn note(&self, m: &mut Machine, note: &Note, values: &[Value]) {
        let (game, trace) = (self.game(), &mut m.observer.trace);
        match *note {
            Note::BeginRule(rule) => {
                trace.begin(&m.state, &game.events[game.rules[rule].event].name, Some(game.rule_name(rule)))
            }
            Note::BeginMissedTurn => trace.begin(&m.state, "missed_turn", None),
            Note::BeginEnding(ending) => {
                trace.begin(&m.state, "end", Some(&game.sites[game.endings[ending].site].name))
            }
            Note::Drawn => trace.facts.draws.add(values[0]),
            Note::Told(blank, ref of) => {
                let value = as_json(m, values[0], of);
                m.observer.trace.facts.told.entry(blank).or_default().add(value);
            }
            Note::End => trace.end(),
            Note::Leaves(place) => self.record_leaving(m, (place, values[0]), values[1]),
            Note::Enters(place) => self.record_entering(m, (place, values[0]), values[1]),
            Note::Refill(place) => self.record_refill(m, (place, values[0]), values[1]),
            Note::Seal => self.seal_records(m, values[0]),
            Note::Unseal => self.unseal_records(m),
            Note::Watches => self.look_at_watches(m),
            Note::Frame(beat) => self.take_frame(m, beat),
            Note::Changed(place) => record_change(m, place, values[0], values[1], values[2]),
            Note::Walk(table) => self.say(m, |m| {
                if table == Table::Players {
                    self.keep_to_viewers(m, (table, Column::SQUARE), values[0], values[0]);
                } else {
                    let owner = m.state.field(table, values[0], Column::OWNER);
                    self.keep_to_viewers(m, (table, Column::SQUARE), values[0], owner);
                }
                self.word_walk(m, table, std::array::from_fn(|index| values[index]))
            }),
            Note::MissedTurn => self.say(m, |m| {
                self.keep_to_viewers(m, (Table::Players, Column::TURNS_TO_MISS), values[0], values[0]);
                Ok(format!("{} misses a turn", self.show(m, values[0], &Type::Player)?))
            }),
            Note::Verdict(ending) => self.say(m, |m| self.word_verdict(m, ending)),
        }
    }

    /// The line that is being rendered tells of this state. In fog, only the player whose it is is told.
    fn keep_to_viewers(&self, m: &mut Machine, (table, column): (Table, Column), row: Value, holder: Value) {
        if self.game().is_hidden {
            m.observer.listeners = Some(vec![holder]);
        } else if self.game().columns(table)[column].is_secret {
            let seats = 1..=m.state.player_count();
            let viewers = seats.filter(|seat| self.sees(m, *seat, Place::Column(table, column), row)).collect();
            m.observer.listeners = Some(viewers);
        }
    }

    fn word_walk(
        &self,
        m: &mut Machine,
        table: Table,
        [mover, steps, walked, to, room]: [Value; 5],
    ) -> Fallible<String> {
        let name = self.show(m, mover, if table == Table::Pieces { &Type::Piece } else { &Type::Player })?;
        let from = m.state.field(table, mover, Column::SQUARE);
        let (way, squares) = (if steps < 0 { "back " } else { "" }, plural(steps.unsigned_abs(), "square"));
        let called = |square: Value, word: &str| match square {
            crate::lang::ir::NONE => "off the board".to_owned(),
            _ => m.square_title(square).unwrap_or_else(|| format!("{word}{square}")),
        };
        if walked == 0 {
            let on = if from == crate::lang::ir::NONE { "" } else { "on " };
            return Ok(format!("{name} cannot move {way}{squares}, and stays {on}{}", called(from, "square ")));
        }
        let by_way_of = if steps > 0 && walked > room { "to the end and back " } else { "" };
        Ok(format!("{name} moves {way}{squares}, from {} {by_way_of}to {}", called(from, ""), called(to, "")))
    }

    fn word_verdict(&self, m: &mut Machine, ending: EndingId) -> Fallible<String> {
        let winners = self.show(m, ListId::WINNERS.handle(), &Type::Player.list())?;
        let verdict = match m.state.winners().len() {
            0 => "nobody wins".to_owned(),
            1 => format!("{winners} wins"),
            _ => format!("{winners} win"),
        };
        Ok(format!("The game is over ({}): {verdict}", in_words(self.game().ending_name(ending))))
    }
}

fn record_change(m: &mut Machine, place: Place, row: Value, old: Value, new: Value) {
    let game = &m.game;
    let (variable, of) = match place {
        Place::Cell(cell) => {
            let index = cell.slot().and_then(|slot| slot.0.checked_sub(Slot::RESERVED));
            let Some(variable) = index.and_then(|index| game.globals.get(index as usize)) else { return };
            (variable, Vec::new())
        }
        Place::Column(table @ Table::Pairs, column) => {
            let width = m.state.player_count() + 1;
            (&game.columns(table)[column], vec![row / width, row % width])
        }
        Place::Column(table, column) => (&game.columns(table)[column], vec![row]),
    };
    let is_list = variable.of.is_compound();
    if m.observer.trace.cut.is_none() && (is_list || old != new) {
        let from = if is_list { Json::Null } else { as_json(m, old, &variable.of) };
        let change = Change {
            state: format!("{}.{}", place.holder(), variable.name),
            of,
            from,
            to: as_json(m, new, &variable.of),
        };
        m.observer.trace.change(&m.state, change);
    }
}
