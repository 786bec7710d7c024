//! What an option is called in a report, where it stands for itself in all games.

use crate::lang::ir::{ChoiceKind, NONE, Type, Value};
use crate::vm::flat::Family;
use crate::vm::runtime::{Audience, Executable, Machine, parts};

/// The most steps for one text. A report may have many thousands.
const STEPS: u64 = 2_000;

pub struct OptionTexts<'a> {
    executable: &'a Executable,
    m: Machine,
    /// The list that holds an option which is a list or a record.
    room: Value,
}

impl<'a> OptionTexts<'a> {
    pub fn new(executable: &'a Executable, start: &Machine) -> Self {
        let mut m = start.copy_for(Audience::Nobody);
        // A name may tell a role, which is another in each game.
        m.observer.has_plain_names = true;
        let room = m.state.new_list(Vec::new());
        Self { executable, m, room }
    }

    /// Its label, unless that depends on the game or fails. Then it is what an option without a label would be called.
    pub fn text(&mut self, family: &Family, key: &[Value]) -> String {
        let text = self.label(family, key).unwrap_or_else(|| {
            let name = family.rule.map(|rule| self.executable.game().rule_name(rule));
            let own_name = name.map(|name| name.rsplit('.').next().unwrap_or(name).replace('_', " "));
            self.plain(family, own_name, key)
        });
        let text = Vec::from_iter(text.split_whitespace()).join(" ");
        if text.is_empty() { "(nothing)".to_owned() } else { text }
    }

    /// Its value, after the name of its rule and of whose that is.
    pub fn full_text(&mut self, family: &Family, key: &[Value]) -> String {
        self.plain(family, family.rule.map(|rule| short_name(self.executable.game().rule_name(rule))), key)
    }

    fn label(&mut self, family: &Family, key: &[Value]) -> Option<String> {
        let (function, choice) = (family.label?, &self.executable.game().choices[family.choice]);
        // The label reads none of the choice's values.
        let mut arguments: Vec<Value> = choice.values.iter().map(|(_, of, _)| of.blank()).collect();
        arguments.extend(family.rule.map(|rule| Value::from(rule.0)));
        arguments.push(self.value(family, key));
        self.m.refuel(STEPS);
        self.executable.render_function(&mut self.m, function, &arguments).ok()
    }

    fn value(&mut self, family: &Family, key: &[Value]) -> Value {
        match &family.of {
            None => 0,
            Some(of) if of.is_compound() => {
                self.m.state.lists[self.room as usize] = key.to_vec().into();
                self.room
            }
            Some(_) => key[0],
        }
    }

    fn plain(&mut self, family: &Family, rule: Option<String>, key: &[Value]) -> String {
        let (game, value) = (self.executable.game(), self.value(family, key));
        self.m.refuel(STEPS);
        match (&game.choices[family.choice].kind, rule, &family.of) {
            (_, Some(rule), Some(of)) => format!("{rule} {}", self.show(value, of)),
            (_, Some(rule), None) => rule,
            (ChoiceKind::Decision { pass }, ..) => pass.clone().unwrap_or_default(),
            (ChoiceKind::Called(called), ..) => {
                let item = match called.is_boxed {
                    true => parts(&self.m.state, &game.types, value, &called.of).next().map(|(item, _)| item),
                    false if called.pass.is_some() && value == NONE => None,
                    false => Some(value),
                };
                item.map_or_else(
                    || called.pass.clone().unwrap_or_default(),
                    |item| self.unlabelled(item, called.item()),
                )
            }
        }
    }

    fn unlabelled(&mut self, option: Value, of: &Type) -> String {
        match of {
            Type::Bool => if option == 0 { "no" } else { "yes" }.to_owned(),
            Type::Square if self.has_numbered_squares() => option.to_string(),
            Type::Record(id) => {
                let fields = self.executable.game().types.records[*id].0.iter().zip(self.shown_parts(option, of));
                Vec::from_iter(fields.map(|((name, _), text)| format!("{} {text}", name.replace('_', " ")))).join(", ")
            }
            _ => self.show(option, of),
        }
    }

    fn has_numbered_squares(&self) -> bool {
        let board = self.executable.game().board.as_ref();
        board.is_some_and(|board| board.maps.is_empty() && board.names.is_empty() && board.grid.is_none())
    }

    fn show(&mut self, value: Value, of: &Type) -> String {
        let game = self.executable.game();
        match of {
            Type::Piece if value != NONE => {
                let (kind, square) = game.kind_and_square(value);
                let kind = self.show(kind, &Type::Enum(game.piece_kind.unwrap_or_default()));
                match square {
                    NONE => format!("{kind} off the board"),
                    _ => format!("{kind} on {}", self.show(square, &Type::Square)),
                }
            }
            _ if of.is_compound() && game.types.holds_a_piece(of) => self.shown_parts(value, of).join(", "),
            _ => self.executable.show(&mut self.m, value, of).unwrap_or_else(|_| "(too long)".to_owned()),
        }
    }

    fn shown_parts(&mut self, whole: Value, of: &Type) -> Vec<String> {
        let all = parts(&self.m.state, &self.executable.game().types, whole, of);
        let all = Vec::from_iter(all.map(|(value, of)| (value, of.clone())));
        all.iter().map(|(value, of)| self.show(*value, of)).collect()
    }
}

/// "seer: look" for `roles.seer.rules.look`.
pub fn short_name(of_a_rule: &str) -> String {
    let owned = ["roles.", "camps.", "tiles.", "rules."].iter().find_map(|table| of_a_rule.strip_prefix(table));
    owned.unwrap_or(of_a_rule).replacen(".rules.", ": ", 1)
}
