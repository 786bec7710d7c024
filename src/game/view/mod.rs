//! A game as one player sees it, in words and as JSON. It is a masked copy, so nothing that is shown from it can leak.

mod message;
mod picture;
mod position;
mod scene;
mod story;
mod taps;

use std::collections::HashMap;

use serde_json::{Map, Value as Json, json};

pub use self::message::option_named;
pub use self::scene::Scene;
pub use self::story::Told;
pub use self::taps::Spot;
use super::formats::write_lines;
use crate::lang::ir::{Column, Expr, Game, Segment, Slot, Table, Type, Value, Variable};
use crate::limits;
use crate::vm::flat::Place;
use crate::vm::runtime::{
    Asked, Audience, Chance, Executable, Fallible, Glimpse, Machine, Question, as_json, option_as_json, packed,
};

pub struct View<'a> {
    executable: &'a Executable,
    /// 0 once the game is over, and nothing is secret any more.
    player: Value,
    question: Option<Question>,
    machine: Machine,
    parts: Vec<Part<'a>>,
}

/// A variable that is shown as it stands.
struct Part<'a> {
    place: Place,
    variable: &'a Variable,
    /// By row: what is seen of it. A card that is face down is `none`.
    values: Vec<Option<Value>>,
}

/// Whether `player_name` reads anything that not everyone may know.
pub fn names_give_secrets_away(game: &Game) -> bool {
    let is_unseen = |part: &Expr| matches!(part, Expr::Get(place) if game.variable(place).is_some_and(|variable| variable.is_secret || game.is_hidden));
    let pieces = game.player_name.iter().flat_map(|(_, template)| &game.templates[*template].1);
    pieces.filter_map(Segment::expression).any(|expr| expr.contains(is_unseen))
}

impl<'a> View<'a> {
    /// That of the player who is asked.
    pub fn new(executable: &'a Executable, m: &Machine, question: &Question) -> Self {
        Self { question: Some(question.clone()), ..Self::of_player(executable, m, question.player) }
    }

    pub fn of_player(executable: &'a Executable, m: &Machine, player: Value) -> Self {
        let mut machine = m.copy_for(Audience::Output);
        machine.observer.records = m.observer.records.bookmark();
        machine.drop_scripts();
        machine.seed(Chance::new(0, 0));
        machine.refuel(limits::STEPS);
        machine.observer.has_plain_names = names_give_secrets_away(executable.game());
        let mut glimpses = executable.glimpses(&mut machine, player).into_iter();
        executable.mask(&mut machine, player);
        let parts = parts(executable, &mut machine, |m, _| match glimpses.next()? {
            Glimpse::Nothing => None,
            Glimpse::Cards(count) => Some(m.state.new_list(vec![crate::lang::ir::NONE; count])),
            Glimpse::Value(value) => Some(value),
            Glimpse::List(items) => Some(m.state.new_list(items)),
        });
        Self { executable, player, question: None, machine, parts }
    }

    pub fn of_everything(executable: &'a Executable, m: &Machine) -> Self {
        let mut machine = m.copy_for(Audience::Output);
        machine.refuel(limits::STEPS);
        let parts = parts(executable, &mut machine, |m, address| Some(m.state.values[address]));
        Self { executable, player: 0, question: None, machine, parts }
    }

    pub fn player(&self) -> Value {
        self.player
    }

    pub fn own_name(&mut self) -> String {
        self.name_of(self.player)
    }

    pub fn name_of(&mut self, player: Value) -> String {
        let name = self.executable.show(&mut self.machine, player, &Type::Player);
        name.unwrap_or_else(|_| format!("Player {player}"))
    }

    pub fn question(&mut self) -> Fallible<String> {
        let Some(question) = &self.question else { return Ok(String::new()) };
        word_question(self.executable, &mut self.machine, question)
    }

    /// The text of each option. No two are alike, even in another letter case.
    pub fn labels(&mut self) -> Fallible<Vec<String>> {
        let Some(question) = &self.question else { return Ok(Vec::new()) };
        let (mut labels, mut times) = (word_options(self.executable, &mut self.machine, question)?, HashMap::new());
        for label in &mut labels {
            let mut plain = Vec::from_iter(label.split_whitespace()).join(" ");
            if plain.is_empty() {
                plain = "(nothing)".to_owned();
            }
            label.clone_from(&plain);
            while let Some(times) = times.get_mut(&label.to_lowercase()) {
                *times += 1;
                *label = format!("{plain} ({times})");
            }
            times.insert(label.to_lowercase(), 1_u32);
        }
        Ok(labels)
    }

    /// Each option as a value; those of a decision are their texts.
    pub fn options(&self, labels: &[String]) -> Vec<Json> {
        let (m, Some(question)) = (&self.machine, &self.question) else { return Vec::new() };
        match m.game.choices[question.choice].called() {
            Some(called) => {
                m.state.list(question.options).iter().map(|option| option_as_json(m, *option, called)).collect()
            }
            None => labels.iter().map(|label| json!(label)).collect(),
        }
    }

    /// The choice's own values, by name.
    pub fn values(&self) -> Map<String, Json> {
        let (m, Some(question)) = (&self.machine, &self.question) else { return Map::new() };
        let values = m.game.choices[question.choice].values.iter().zip(&question.values);
        values.map(|((name, of, _), value)| (name.clone(), as_json(m, *value, of))).collect()
    }

    /// A fault of its texts, as a message.
    pub fn explain(&self, fault: &crate::vm::runtime::Fault) -> crate::lang::diagnostics::Diagnostic {
        self.machine.diagnostic(fault)
    }

    /// What is seen in one row of a table or, without a table, of the game's own state.
    fn row(&self, table: Option<Table>, row: Value) -> impl Iterator<Item = (Place, &'a Variable, Value)> {
        let parts = self.parts.iter().filter(move |part| part.place.table() == table);
        parts.filter_map(move |part| Some((part.place, part.variable, (*part.values.get(row as usize)?)?)))
    }

    pub fn state(&self) -> Map<String, Json> {
        let m = &self.machine;
        let fields = |table, row| {
            self.row(table, row).map(|(_, variable, value)| (variable.name.clone(), as_json(m, value, &variable.of)))
        };
        let numbered = |key: &str, number: Value, rows: &[(Table, Value)]| -> Json {
            let own = rows.iter().flat_map(|(table, row)| fields(Some(*table), *row));
            [(key.to_owned(), json!(number))].into_iter().chain(own).collect()
        };
        let pairs = self.player * (m.state.player_count() + 1);
        let player = |seat| numbered("seat", seat, &[(Table::Players, seat), (Table::Pairs, pairs + seat)]);
        let all_of = |table| m.rows(table).map(|row| numbered("number", row, &[(table, row)])).collect();
        let mut state = Map::new();
        state.insert("round".into(), m.state.get(Slot::ROUND).into());
        state.insert("turns".into(), m.state.get(Slot::TURNS).into());
        state.insert("game".into(), fields(None, 0).collect());
        state.insert("players".into(), m.rows(Table::Players).map(player).collect());
        state.insert("squares".into(), all_of(Table::Squares));
        if !m.game.pieces.is_empty() {
            state.insert("pieces".into(), all_of(Table::Pieces));
        }
        state
    }
}

/// `seen` is given each address in turn, in the order of the glimpses.
fn parts<'a>(
    executable: &'a Executable,
    m: &mut Machine,
    mut seen: impl FnMut(&mut Machine, usize) -> Option<Value>,
) -> Vec<Part<'a>> {
    let mut parts = Vec::new();
    for place in executable.exposures.iter().filter(|exposure| exposure.is_listed).map(|exposure| exposure.place) {
        let addresses = m.state.addresses(place);
        let mut values = vec![None; addresses.len()];
        for row in m.rows_of(place) {
            values[row as usize] = seen(m, addresses.start + row as usize);
        }
        parts.extend(place.variable(executable.game()).map(|variable| Part { place, variable, values }));
    }
    parts
}

fn word_question(executable: &Executable, m: &mut Machine, question: &Question) -> Fallible<String> {
    executable.render_function(m, executable.program.wordings[question.choice].ask, &question.values)
}

fn word_options(executable: &Executable, m: &mut Machine, question: &Question) -> Fallible<Vec<String>> {
    let (label, options) =
        (executable.program.wordings[question.choice].label, m.state.list(question.options).to_vec());
    let options = options.chunks(executable.game().choices[question.choice].width());
    options.map(|option| executable.render_function(m, label, &[&question.values, option].concat())).collect()
}

/// What a view of the question would show, for a record. A text that has a fault is left out, as whoever is shown it
/// is told of that.
pub(super) fn asked(executable: &Executable, m: &mut Machine, question: &Question) -> Asked {
    let (choice, mut values) = (&executable.game().choices[question.choice], Vec::new());
    let mut typed = Vec::from_iter(question.values.iter().copied().zip(choice.values.iter().map(|(_, of, _)| of)));
    if let Some(called) = choice.called() {
        typed.extend(m.state.list(question.options).iter().map(|option| (*option, &called.of)));
    }
    for (value, of) in typed {
        if of.is_compound() {
            let inside = packed(&m.state, &m.game.types, value, of);
            values.push(inside.len() as Value);
            values.extend(inside.into_iter().map(|value| m.unseen.look(value)));
        } else {
            values.push(value);
        }
    }
    let (state, clock) = (executable.glimpses(m, question.player), Asked::CLOCK.map(|slot| m.state.get(slot)));

    let unmasked = executable.mask(m, question.player);
    let (chance, observer) = (m.chance.clone(), &mut m.observer);
    let text = (std::mem::take(&mut observer.output), observer.text_fuel, observer.has_plain_names);
    (observer.text_fuel, observer.has_plain_names) = (limits::STEPS as Value, observer.has_plain_records);
    let asked = m.meanwhile(|m| Asked {
        choice: question.choice,
        question: word_question(executable, m, question).unwrap_or_default(),
        labels: word_options(executable, m, question).unwrap_or_default(),
        values,
        state,
        clock,
        position: own_texts(executable, m, question.player),
    });
    (m.chance, (m.observer.output, m.observer.text_fuel, m.observer.has_plain_names)) = (chance, text);
    unmasked.restore(&mut m.state);
    asked
}

/// Only in fog, or from a list whose order is hidden, can these show anything that the state doesn't.
fn own_texts(executable: &Executable, m: &mut Machine, player: Value) -> String {
    if let Some(lines) = &executable.game().position {
        let _ = write_lines(m, executable, lines);
    }
    let mut texts = std::mem::take(&mut m.observer.output);
    if executable.game().is_hidden && executable.game().shows_board_in_fog {
        texts += &format!("{}\n", m.state.field(Table::Players, player, Column::SQUARE));
    }
    if let Some(show) = executable.program.square_text
        && executable.exposures.iter().any(|exposure| exposure.hides_order && exposure.is_listed)
    {
        texts.extend(
            m.squares().map(|square| executable.render_function(m, show, &[square]).unwrap_or_default() + "\n"),
        );
    }
    texts
}
