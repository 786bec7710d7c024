//! A game as one player sees it. It is a copy in which all else is wiped, so nothing that is shown from it can leak.

mod picture;
mod position;

use std::collections::HashMap;

use serde_json::{Map, Value as Json, json};

use crate::agents::sight::{Part, parts};
use crate::lang::ir::{Column, Expr, Game, ListId, Segment, Slot, Table, Value};
use crate::limits;
use crate::vm::flat::{Cell, Place};
use crate::vm::runtime::{Audience, Chance, Executable, Fallible, Machine, Question, as_json};

pub struct View<'a> {
    pub executable: &'a Executable,
    pub player: Value,
    pub(super) machine: Machine,
    /// The game is over, and nothing is secret any more.
    sees_all: bool,
}

/// Whether `player_name` reads anything that not everyone may know.
pub fn names_give_secrets_away(game: &Game) -> bool {
    let is_unseen = |part: &Expr| matches!(part, Expr::Get(place) if game.variable(place).is_some_and(|variable| variable.is_secret || game.is_hidden));
    let pieces = game.player_name.iter().flat_map(|(_, template)| &game.templates[*template].1);
    pieces.filter_map(Segment::expression).any(|expr| expr.contains(is_unseen))
}

impl<'a> View<'a> {
    pub fn new(executable: &'a Executable, m: &Machine, player: Value) -> Self {
        let mut machine = m.copy_for(Audience::Output);
        machine.drop_scripts();
        machine.seed(Chance::new(0, 0));
        machine.refuel(limits::STEPS);
        machine.observer.has_plain_names = names_give_secrets_away(executable.game());
        let state = &mut machine.state;
        for part in parts(&executable.program) {
            let (all, open, fresh) = (part.all(state), part.open(state, player), part.fresh(state, player));
            for address in all.clone().filter(|address| !fresh.contains(address)) {
                let before = part.sealed.and_then(|sealed| sealed.before).filter(|_| open.contains(&address));
                state.values[address] = match before {
                    Some(before) => state.list(before.handle())[address - all.start],
                    // Everyone can see how many cards a pile has.
                    None if part.is_a_pile_face_down(executable.game(), state) => {
                        state.new_list(vec![crate::lang::ir::NONE; state.list(state.values[address]).len()])
                    }
                    None => part.variable.of.blank(),
                };
            }
        }
        let living = (1..=state.player_count()).filter(|seat| state.field(Table::Players, *seat, Column::ALIVE) != 0);
        state.lists[ListId::LIVING] = Vec::from_iter(living).into();
        state.values[Cell::SEALED] = 0;
        state.set(executable.game().viewer, player);
        Self { executable, player, machine, sees_all: false }
    }

    pub fn of_everything(executable: &'a Executable, m: &Machine) -> Self {
        let mut machine = m.copy_for(Audience::Output);
        machine.refuel(limits::STEPS);
        Self { executable, player: 0, machine, sees_all: true }
    }

    pub fn own_name(&mut self) -> String {
        let name = self.executable.show(&mut self.machine, self.player, &crate::lang::ir::Type::Player);
        name.unwrap_or_else(|_| format!("Player {}", self.player))
    }

    pub fn question(&mut self, question: &Question) -> Fallible<String> {
        let wording = self.executable.program.wordings[question.choice];
        self.executable.render_function(&mut self.machine, wording.ask, &question.values)
    }

    /// The text of each option. No two are alike, even in another letter case.
    pub fn labels(&mut self, question: &Question) -> Fallible<Vec<String>> {
        let (executable, mut times) = (self.executable, HashMap::<String, u32>::new());
        let (wording, options) =
            (executable.program.wordings[question.choice], self.machine.state.list(question.options).to_vec());
        let label = |option: &[Value]| {
            let text =
                executable.render_function(&mut self.machine, wording.label, &[&question.values, option].concat())?;
            let mut label = Vec::from_iter(text.split_whitespace()).join(" ");
            if label.is_empty() {
                label = "(nothing)".to_owned();
            }
            let plain = label.clone();
            while let Some(times) = times.get_mut(&label.to_lowercase()) {
                *times += 1;
                label = format!("{plain} ({times})");
            }
            times.insert(label.to_lowercase(), 1);
            Ok(label)
        };
        options.chunks(executable.game().choices[question.choice].width()).map(label).collect()
    }

    /// Each option as a value; those of a decision are their texts.
    pub fn options(&self, question: &Question, labels: &[String]) -> Vec<Json> {
        match self.executable.game().choices[question.choice].called() {
            Some(called) => self
                .machine
                .state
                .list(question.options)
                .iter()
                .map(|option| as_json(&self.machine, *option, &called.of))
                .collect(),
            None => labels.iter().map(|label| json!(label)).collect(),
        }
    }

    /// The choice's own values, by name.
    pub fn values(&self, question: &Question) -> Map<String, Json> {
        let values = self.executable.game().choices[question.choice].values.iter().zip(&question.values);
        values.map(|((name, of, _), value)| (name.clone(), as_json(&self.machine, *value, of))).collect()
    }

    /// The state that may be shown as it stands.
    pub(super) fn shown_parts(&self) -> Vec<Part<'a>> {
        let mut parts = parts(&self.executable.program);
        parts.retain(|part| !self.executable.game().is_hidden && !part.is_unused(&self.executable.program));
        parts
    }

    /// What a player sees in one row of a table or, without a table, of the game's own state.
    pub(super) fn row<'p>(
        &self,
        parts: &'p [Part<'a>],
        table: Option<Table>,
        row: Value,
    ) -> Vec<(&'p Part<'a>, Value)> {
        let state = &self.machine.state;
        let is_here =
            |part: &&Part<'_>| table == if let Place::Column(table, _) = part.place { Some(table) } else { None };
        let seen = |part: &'p Part<'a>| {
            let address = state.address(part.place, row).filter(|address| {
                self.sees_all
                    || part.open(state, self.player).contains(address)
                    || part.is_a_pile_face_down(self.executable.game(), state)
            })?;
            Some((part, state.values[address]))
        };
        parts.iter().filter(is_here).filter_map(seen).collect()
    }

    pub fn state(&self) -> Map<String, Json> {
        let (m, parts) = (&self.machine, self.shown_parts());
        let fields = |table, row| -> Map<String, Json> {
            let seen = self.row(&parts, table, row).into_iter();
            seen.map(|(part, value)| (part.variable.name.clone(), as_json(m, value, &part.variable.of))).collect()
        };
        let numbered = |key: &str, number: Value, rows: &[(Table, Value)]| -> Json {
            let own = rows.iter().flat_map(|(table, row)| fields(Some(*table), *row));
            [(key.to_owned(), json!(number))].into_iter().chain(own).collect()
        };
        let pairs = self.player * (m.state.player_count() + 1);
        let players = m
            .rows(Table::Players)
            .map(|seat| numbered("seat", seat, &[(Table::Players, seat), (Table::Pairs, pairs + seat)]));
        let squares = m.rows(Table::Squares).map(|square| numbered("number", square, &[(Table::Squares, square)]));
        let [round, turns] = [Slot::ROUND, Slot::TURNS].map(|slot| json!(m.state.get(slot)));
        let all = [
            ("round", round),
            ("turns", turns),
            ("game", fields(None, 0).into()),
            ("players", players.collect()),
            ("squares", squares.collect()),
        ];
        let pieces = m.rows(Table::Pieces).map(|piece| numbered("number", piece, &[(Table::Pieces, piece)]));
        let pieces = (!m.game.pieces.is_empty()).then(|| ("pieces", pieces.collect()));
        all.into_iter().chain(pieces).map(|(key, value)| (key.to_owned(), value)).collect()
    }
}
