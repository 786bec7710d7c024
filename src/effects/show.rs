//! Templates, and how values appear in them.

use std::fmt::Write;

use unicode_width::UnicodeWidthStr;

use super::calc::Calc;
use super::table::{Compiler, EffectTable};
use crate::ir::{NONE, Piece, Style, Template, Type, Value};
use crate::limits;
use crate::runtime::{Fault, Halt, Machine};

pub struct Text(Vec<Part>);

enum Part {
    Fixed(String),
    Value(Calc, Type, Style),
}

impl Compiler<'_> {
    pub fn text(&self, template: &Template) -> Text {
        let part = |piece: &Piece| match piece {
            Piece::Text(text) => Part::Fixed(text.clone()),
            Piece::Value(expr, of, style) => Part::Value(self.calc(expr), of.clone(), style.clone()),
        };
        Text(template.iter().map(part).collect())
    }
}

impl Text {
    pub fn render(&self, m: &mut Machine, table: &EffectTable) -> Result<String, Halt> {
        let mut text = String::new();
        for part in &self.0 {
            match part {
                Part::Fixed(fixed) => text.push_str(fixed),
                Part::Value(calc, of, style) => {
                    calc(m).and_then(|value| table.write_value(m, value, of, style, &mut text))?
                }
            }
        }
        m.spend(1 + text.len() as u64 / 16).map(|()| text)
    }

    /// For text that isn't always wanted: whether it is rendered makes no difference to the dice.
    pub fn render_aside(&self, m: &mut Machine, table: &EffectTable) -> Result<String, Halt> {
        let (chance, dice) = (m.chance.clone(), m.dice.clone());
        let piles: Vec<_> = dice.iter().filter_map(|die| die.pile).map(|pile| (pile, m.list(pile).clone())).collect();
        let text = self.render(m, table);
        (m.chance, m.dice) = (chance, dice);
        piles.into_iter().for_each(|(pile, cards)| *m.list_mut(pile) = cards);
        text
    }
}

impl EffectTable {
    pub fn show(&self, m: &mut Machine, value: Value, of: &Type) -> Result<String, Halt> {
        let mut text = String::new();
        self.write_value(m, value, of, &Style::default(), &mut text).map(|()| text)
    }

    fn write_value(
        &self,
        m: &mut Machine,
        value: Value,
        of: &Type,
        style: &Style,
        out: &mut String,
    ) -> Result<(), Halt> {
        if out.len() > limits::OUTPUT_BYTES {
            return Err(m.fail(Fault::OutputLength));
        }
        let start = out.len();
        // Writing to a `String` cannot fail.
        let _ = match of {
            Type::Int => write!(out, "{value}"),
            Type::Bool => write!(out, "{}", value != 0),
            Type::Text => out.write_str(m.text(value)),
            Type::Player if value == NONE => out.write_str("nobody"),
            Type::Player => out.write_str(&self.player_name(m, value)?),
            Type::Square if value == NONE => out.write_str("nowhere"),
            Type::Square => match m.square_names(value) {
                Some((_, title)) => out.write_str(m.text(title)),
                None => write!(out, "square {value}"),
            },
            Type::Enum(kind) => {
                out.write_str(self.game.types.enums[*kind].member(value).map_or("none", |member| member.shown()))
            }
            Type::List(_) | Type::Record(_) => return self.write_items(m, value, of, style, out),
        };
        if style.width != 0 {
            let padding = " ".repeat((style.width.unsigned_abs() as usize).saturating_sub(out[start..].width()));
            out.insert_str(if style.width > 0 { start } else { out.len() }, &padding);
        }
        Ok(())
    }

    fn write_items(
        &self,
        m: &mut Machine,
        list: Value,
        of: &Type,
        style: &Style,
        out: &mut String,
    ) -> Result<(), Halt> {
        let (count, inner) = (m.list(list).len(), Style { separator: None, ..*style });
        for index in 0..count {
            out.push_str(match (&style.separator, of.item()) {
                _ if index == 0 => "",
                (Some(separator), _) => separator,
                (_, Some(Type::Player | Type::Square)) if index + 1 == count => " and ",
                (_, Some(Type::Player | Type::Square | Type::List(_) | Type::Record(_))) => ", ",
                _ => " ",
            });
            let item = if let Type::Record(id) = of {
                &self.game.types.records[*id].0[index].1
            } else {
                of.item().unwrap_or(of)
            };
            self.write_value(m, m.list(list)[index], item, &inner, out)?;
        }
        Ok(())
    }

    fn player_name(&self, m: &mut Machine, player: Value) -> Result<String, Halt> {
        // The slot is 0 except while a name is being rendered; inside a name, players are plain.
        let Some((slot, template)) = self.game.player_name.filter(|(slot, _)| m.get(*slot) == 0) else {
            return Ok(format!("Player {player}"));
        };
        m.set(slot, player);
        let name = self.render(m, template);
        m.set(slot, 0);
        name
    }
}
