//! What a traced game records. A game that isn't traced is compiled without nearly all of it.

use serde_json::{Value as Json, json};

use super::action::{Action, action};
use super::calc::{Calc, calc};
use super::ending::Ending;
use super::operand::Target;
use super::table::{Compiler, EffectTable};
use crate::diagnostics::plural;
use crate::ir::{Arithmetic, Column, Expr, ListId, NONE, Place, RuleId, Table, Type, Value};
use crate::runtime::{Change, Halt, Machine};

impl Compiler<'_> {
    pub fn traced_rule(&self, id: RuleId, body: Action) -> Action {
        action(move |m, table| {
            let game = &table.game;
            m.trace_begin(&game.events[game.rules[id].event].name, Some(game.rule_name(id)));
            let result = body(m, table);
            m.trace_end();
            result
        })
    }

    pub fn traced_assignment(&self, place: &Place, operation: Option<Arithmetic>, value: &Expr) -> Action {
        match place {
            Place::Slot(slot) => self.traced_store(*slot, place, operation, value),
            Place::Field(table, column, row) => {
                self.traced_store(self.cell(*table, *column, self.calc(row)), place, operation, value)
            }
        }
    }

    fn traced_store(&self, target: impl Target, place: &Place, operation: Option<Arithmetic>, value: &Expr) -> Action {
        let (place, value) = (place.clone(), self.calc(value));
        action(move |m, _| {
            let (value, found) = (value(m)?, target.find(m)?);
            let old = *target.at(m, found);
            let new = operation.map_or(Ok(value), |operation| m.calculate(operation, old, value))?;
            *target.at(m, found) = new;
            record(m, &place, found, Some(old), new);
            Ok(())
        })
    }

    /// Records the list that an operation changes, which is its first operand.
    pub fn traced_list(&self, operands: &[Expr], change: Calc) -> Calc {
        let Some(Expr::Get(place)) = operands.first().filter(|list| self.options.trace && !list.draws()) else {
            return change;
        };
        let (place, list) = (place.clone(), self.calc(&operands[0]));
        calc(move |m| {
            let (list, result) = (list(m)?, change(m)?);
            record_list(m, &place, list);
            Ok(result)
        })
    }
}

fn own_column(column: Column) -> Place {
    Place::Field(Table::Players, column, Box::new(Expr::Const(NONE)))
}

impl EffectTable {
    /// Adds to the story. Telling costs no steps and no chance, so a traced game is the same game.
    pub fn tell(&self, m: &mut Machine, text: impl FnOnce(&mut Machine) -> Result<String, Halt>) -> Result<(), Halt> {
        if !m.trace.is_cut {
            let steps_left = std::mem::replace(&mut m.steps_left, m.step_limit);
            let text = text(m)?;
            m.steps_left = steps_left;
            m.trace_say(text);
        }
        Ok(())
    }

    #[inline(always)]
    pub(super) fn tell_walk(&self, m: &mut Machine, player: Value, steps: Value, walked: u64) -> Result<(), Halt> {
        if self.options.trace { self.tell(m, |m| self.word_walk(m, player, steps, walked)) } else { Ok(()) }
    }

    #[cold]
    fn word_walk(&self, m: &mut Machine, player: Value, steps: Value, walked: u64) -> Result<String, Halt> {
        let (name, from) = (self.show(m, player, &Type::Player)?, m.square_of(player));
        let (way, squares) = (if steps < 0 { "back " } else { "" }, plural(steps.unsigned_abs(), "square"));
        if walked == 0 {
            return Ok(format!("{name} cannot move {way}{squares}, and stays on square {from}"));
        }
        let beyond = (from as i128 + i128::from(walked) - i128::from(m.last_square)) as Value;
        let turns_round = steps > 0 && beyond > 0 && self.past_end.is_some();
        let to = if turns_round { m.last_square - beyond } else { m.ahead(from, steps) };
        Ok(format!(
            "{name} moves {way}{squares}, from {from} {}to {to}",
            if turns_round { "to the end and back " } else { "" }
        ))
    }

    /// To be called before the player is put on the square.
    #[inline(always)]
    pub(super) fn tell_step(&self, m: &mut Machine, player: Value, square: Value) {
        if self.options.trace {
            record_player(m, player, Column::SQUARE, m.square_of(player), square);
        }
    }

    pub(super) fn tell_elimination(&self, m: &mut Machine, player: Value) {
        if self.options.trace {
            record_player(m, player, Column::ALIVE, 1, 0);
        }
    }

    #[cold]
    pub fn tell_missed_turn(&self, m: &mut Machine, player: Value) -> Result<(), Halt> {
        m.trace_begin("missed_turn", None);
        let told = self.tell(m, |m| Ok(format!("{} misses a turn", self.show(m, player, &Type::Player)?)));
        let left = m.cell(Table::Players, player, Column::TURNS_TO_MISS);
        record_player(m, player, Column::TURNS_TO_MISS, left + 1, left);
        m.trace_end();
        told
    }

    pub(super) fn tell_ending(&self, m: &mut Machine, ending: &Ending) -> Result<(), Halt> {
        if !self.options.trace {
            return Ok(());
        }
        m.trace_begin("end", Some(&self.game.sites[self.game.endings[ending.id].site].name));
        if let Some(say) = &ending.say {
            self.tell(m, |m| say.render_aside(m, self))?;
        }
        self.tell(m, |m| {
            let winners = self.show(m, ListId::WINNERS.handle(), &Type::Player.list())?;
            let verdict = match m.lists[ListId::WINNERS].len() {
                0 => "nobody wins".to_owned(),
                1 => format!("{winners} wins"),
                _ => format!("{winners} win"),
            };
            Ok(format!("The game is over ({}): {verdict}", self.game.ending_name(ending.id)))
        })?;
        m.trace_end();
        Ok(())
    }
}

#[cold]
fn record_player(m: &mut Machine, player: Value, column: Column, old: Value, new: Value) {
    record(m, &own_column(column), m.position(Table::Players, player, column), Some(old), new);
}

fn record_list(m: &mut Machine, place: &Place, list: Value) {
    let position = match place {
        Place::Slot(_) => Some(0),
        Place::Field(table, column, _) => {
            let cells = &m.tables[*table as usize];
            (column.index()..cells.len()).step_by(m.widths[*table as usize]).find(|position| cells[*position] == list)
        }
    };
    record(m, place, position.unwrap_or_default(), None, list);
}

fn record(m: &mut Machine, place: &Place, position: usize, old: Option<Value>, new: Value) {
    let game = m.game.clone();
    let Some(variable) = game.variable(place).filter(|_| old != Some(new) && !m.trace.is_cut) else { return };
    let row = |table: Table| (position / m.widths[table as usize]) as Value;
    let (holder, of) = match place {
        Place::Slot(_) => ("game", Vec::new()),
        Place::Field(Table::Players, ..) => ("player", vec![row(Table::Players)]),
        Place::Field(Table::Squares, ..) => ("square", vec![row(Table::Squares)]),
        Place::Field(Table::Pairs, ..) => {
            ("pair", vec![row(Table::Pairs) / (m.player_count + 1), row(Table::Pairs) % (m.player_count + 1)])
        }
    };
    let from = old.map_or(Json::Null, |old| as_json(m, old, &variable.of));
    m.trace_change(Change {
        state: format!("{holder}.{}", variable.name),
        of,
        from,
        to: as_json(m, new, &variable.of),
    });
}

fn as_json(m: &Machine, value: Value, of: &Type) -> Json {
    match of {
        Type::Player | Type::Square if value == NONE => Json::Null,
        Type::Int | Type::Player | Type::Square => json!(value),
        Type::Bool => json!(value != 0),
        Type::Text => json!(m.text(value)),
        Type::Enum(kind) => json!(m.game.types.enums[*kind].member(value).map(|member| &member.name)),
        Type::List(item) => m.list(value).iter().map(|value| as_json(m, *value, item)).collect(),
        Type::Record(id) => {
            let fields = m.game.types.records[*id].0.iter().zip(m.list(value));
            fields.map(|((name, of), value)| (name.clone(), as_json(m, *value, of))).collect()
        }
    }
}
