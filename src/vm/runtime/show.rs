//! Rendering templates, and how values appear in them.

use std::fmt::Write;

use serde_json::{Value as Json, json};
use unicode_width::UnicodeWidthStr;

use super::{Executable, Fallible, Fault, Machine, parts};
use crate::lang::ir::{Arithmetic, Callable, Channel, Column, NONE, Numeral, Style, Table, TemplateId, Type, Value};
use crate::limits;
use crate::vm::flat::{Cause, Cell, FunctionId};

/// Bytes of text, or items of a list, that a step pays for writing.
const WRITTEN_PER_STEP: usize = 16;

impl Executable {
    pub fn render(&self, m: &mut Machine, template: TemplateId) -> Fallible<String> {
        let site = self.game().templates[template].0;
        self.render_function(m, self.program.templates[template], &[]).map_err(|fault| fault.in_site(site))
    }

    pub fn render_function(&self, m: &mut Machine, template: FunctionId, arguments: &[Value]) -> Fallible<String> {
        self.rendering(m, |m| self.call(m, template, arguments).map(drop))
    }

    pub fn show(&self, m: &mut Machine, value: Value, of: &Type) -> Fallible<String> {
        self.rendering(m, |m| self.write_value(m, value, of, &Style::default()))
    }

    fn rendering(&self, m: &mut Machine, write: impl FnOnce(&mut Machine) -> Fallible<()>) -> Fallible<String> {
        let written = write(m);
        let text = std::mem::take(&mut m.observer.text);
        written.and_then(|()| m.spend(1 + (text.len() / WRITTEN_PER_STEP) as Value)).map(|()| text)
    }

    /// Does work that isn't always wanted, on the fuel that is given. Whether it is done makes no difference to play.
    pub(super) fn aside<T>(&self, m: &mut Machine, fuel: &mut Value, work: impl FnOnce(&mut Machine) -> T) -> T {
        let dice = Cell::of_dice(self.game());
        let before = self.program.templates_peek.then(|| (m.chance.clone(), m.state.values[dice.clone()].to_vec()));
        let draws = m.observer.trace.facts.draws;
        std::mem::swap(&mut m.fuel, fuel);
        let result = work(m);
        m.observer.trace.facts.draws = draws;
        std::mem::swap(&mut m.fuel, fuel);
        if let Some((chance, cells)) = before {
            m.chance = chance;
            m.state.values[dice].copy_from_slice(&cells);
        }
        result
    }

    /// Does work for the output, on the output's fuel.
    pub fn for_output<T>(&self, m: &mut Machine, work: impl FnOnce(&mut Machine) -> T) -> T {
        let mut fuel = m.observer.text_fuel;
        let result = self.aside(m, &mut fuel, work);
        m.observer.text_fuel = fuel;
        result
    }

    pub(super) fn tell(
        &self,
        m: &mut Machine,
        channel: Channel,
        template: FunctionId,
        arguments: &[Value],
    ) -> Fallible<()> {
        let render = |m: &mut Machine| self.render_function(m, template, arguments);
        match channel {
            Channel::Say => self.say(m, render),
            Channel::Warn => self.for_output(m, render).map(|warning| m.observer.warn(warning))?,
            Channel::Print => self.for_output(m, render).and_then(|line| m.observer.print(&line))?,
            // This ends the game however it goes, and must do so alike whatever was printed before.
            Channel::Fail => {
                // It may stand inside another text.
                m.observer.text.clear();
                return Err(Fault::of(Cause::Declared(self.aside(m, &mut (limits::STEPS as Value), render)?)));
            }
        }
        Ok(())
    }

    pub(super) fn write_value(&self, m: &mut Machine, value: Value, of: &Type, style: &Style) -> Fallible<()> {
        let (start, value) = (m.observer.text.len(), m.unseen.look(value));
        if start > limits::OUTPUT_BYTES {
            return Err(Fault::of(Cause::OutputLength));
        }
        let title = if *of == Type::Square { m.square_title(value) } else { None };
        let is_styled = *of == Type::Int && (style.is_ratio || style.numeral != Numeral::default());
        let styled = is_styled.then(|| styled_number(m, value, style)).transpose()?;
        let text = &mut m.observer.text;
        // Writing to a `String` cannot fail.
        let _ = match (of, title) {
            (Type::Int, _) => match styled {
                Some(styled) => text.write_str(&styled),
                None => write!(text, "{value}"),
            },
            (Type::Bool, _) => write!(text, "{}", value != 0),
            (Type::Text, _) => {
                let words = m.any_text(value).into_owned();
                m.observer.text.write_str(&words)
            }
            (Type::Player, _) if value == NONE => text.write_str("nobody"),
            (Type::Player, _) => Ok(self.write_player(m, value)?),
            (Type::Square, _) if value == NONE => text.write_str("nowhere"),
            (Type::Square, Some(title)) => text.write_str(&title),
            (Type::Piece, _) if value == NONE => text.write_str("none"),
            (Type::Piece, _) => Ok(self.write_piece(m, value)?),
            (Type::Square, None) => write!(text, "square {value}"),
            (Type::Enum(kind), _) => {
                text.write_str(self.game().types.enums[*kind].member(value).map_or("none", |member| member.shown()))
            }
            (Type::List(_) | Type::Record(_), _) => return self.write_items(m, value, of, style),
        };
        if style.width != 0 {
            let text = &mut m.observer.text;
            let padding = " ".repeat((style.width.unsigned_abs() as usize).saturating_sub(text[start..].width()));
            text.insert_str(if style.width > 0 { start } else { text.len() }, &padding);
        }
        Ok(())
    }

    fn write_items(&self, m: &mut Machine, list: Value, of: &Type, style: &Style) -> Fallible<()> {
        let types = &self.game().types;
        let items = Vec::from_iter(parts(&m.state, types, list, of).map(|(item, _)| item));
        let (count, inner) = (items.len(), Style { separator: None, ..*style });
        // Otherwise the separators are paid for, as text.
        if style.separator.as_ref().is_some_and(String::is_empty) {
            m.spend((count / WRITTEN_PER_STEP) as Value)?;
        }
        for (index, item) in items.into_iter().enumerate() {
            m.observer.text.push_str(match (&style.separator, of.item()) {
                _ if index == 0 => "",
                (Some(separator), _) => separator,
                (_, Some(Type::Player | Type::Square | Type::Piece)) if index + 1 == count => " and ",
                (_, Some(Type::Player | Type::Square | Type::Piece | Type::List(_) | Type::Record(_))) => ", ",
                _ => " ",
            });
            self.write_value(m, item, types.part(of, index).unwrap_or(of), &inner)?;
        }
        Ok(())
    }

    /// "Player 1's pawn"
    fn write_piece(&self, m: &mut Machine, piece: Value) -> Fallible<()> {
        let [owner, kind] = [Column::OWNER, Column::KIND].map(|column| m.state.field(Table::Pieces, piece, column));
        self.write_value(m, owner, &Type::Player, &Style::default())?;
        m.observer.text.push_str("'s ");
        self.write_value(m, kind, &Type::Enum(self.game().piece_kind.unwrap_or_default()), &Style::default())
    }

    fn write_player(&self, m: &mut Machine, player: Value) -> Fallible<()> {
        let Some(template) = self.program.player_name.filter(|_| !m.observer.has_plain_names) else {
            let _ = write!(m.observer.text, "Player {player}");
            return Ok(());
        };
        m.spend(1)?;
        m.observer.has_plain_names = true;
        let written = self.call(m, template, &[player]);
        m.observer.has_plain_names = false;
        written.map(drop)
    }
}

fn styled_number(m: &Machine, value: Value, style: &Style) -> Fallible<String> {
    let number = if style.is_ratio {
        let pair = m.state.list(value);
        style.numeral.ratio(pair[0], pair[1]).ok_or_else(|| Fault::with(Cause::Arithmetic(Arithmetic::Divide), pair))?
    } else {
        value.into()
    };
    if style.numeral.first_letter.is_some() {
        // A letter has no places, so even a ratio is no larger than its first number.
        Fault::unless_within("a number that is shown as a letter", number as Value, 1, Numeral::LETTERS)?;
    }
    Ok(style.numeral.spell(number))
}

pub fn as_json(m: &Machine, value: Value, of: &Type) -> Json {
    match of {
        Type::Player | Type::Square | Type::Piece if value == NONE => Json::Null,
        Type::Int | Type::Player | Type::Square | Type::Piece => json!(value),
        Type::Bool => json!(value != 0),
        Type::Text => json!(m.any_text(value)),
        Type::Enum(kind) => json!(m.game.types.enums[*kind].member(value).map(|member| &member.name)),
        Type::List(_) => parts(&m.state, &m.game.types, value, of).map(|(item, of)| as_json(m, item, of)).collect(),
        Type::Record(id) => {
            let fields = m.game.types.records[*id].0.iter().zip(parts(&m.state, &m.game.types, value, of));
            fields.map(|((name, _), (value, of))| (name.clone(), as_json(m, value, of))).collect()
        }
    }
}

/// An option of a choice. Passing is null.
pub fn option_as_json(m: &Machine, option: Value, called: &Callable) -> Json {
    match as_json(m, option, &called.of) {
        Json::Array(mut boxed) if called.is_boxed => boxed.pop().unwrap_or_default(),
        plain => plain,
    }
}
