//! `distinct`: what the items of a list may not share.

use std::collections::HashMap;

use smallvec::SmallVec;

use super::domain::{Domain, spell};
use crate::lang::ir::{Distinct, Field, ItemForm, Type, Value};
use crate::vm::runtime::{Executable, Fallible, Machine};

/// A value with its lists and records written out, so that equal ones have equal keys.
type Key = SmallVec<[Value; 2]>;

/// The keys of a list's items so far, and how often each has come.
#[derive(Default)]
pub struct Seen(HashMap<Key, Value>);

impl Seen {
    /// What the item that was just read has once too often, in words. If that is nothing, its keys are noted.
    pub fn repeated(&mut self, m: &mut Machine, executable: &Executable, field: &Field) -> Fallible<Option<String>> {
        match &field.distinct {
            None => Ok(None),
            Some(Distinct::Each(values, of)) => {
                let (values, mut own) = (executable.work_out(m, *values)?, HashMap::new());
                for value in m.state.list(values).to_vec() {
                    let key = key_of(m, value, of);
                    m.spend(key.len() as Value / 8)?;
                    let before = self.0.get(&key).copied().unwrap_or(0);
                    let times = own.entry(key).or_insert(before);
                    *times += 1;
                    // A pack may have several of a card.
                    let cards = m.game.cards.as_ref().filter(|cards| *of == Type::Enum(cards.of));
                    let most = cards.and_then(|cards| cards.copies.get(value as usize).copied()).unwrap_or(1);
                    if *times > most {
                        return spell_key(m, executable, field, value, of).map(|key| Some(too_often(&key, most)));
                    }
                }
                self.0.extend(own);
                Ok(None)
            }
            Some(Distinct::Together(parts, shown)) => {
                let mut key = Key::new();
                for (part, of) in parts {
                    let value = executable.work_out(m, *part)?;
                    key.extend(key_of(m, value, of));
                }
                m.spend(key.len() as Value / 8)?;
                self.0.insert(key, 1).map(|_| Ok(too_often(&executable.render(m, *shown)?, 1))).transpose()
            }
        }
    }
}

fn too_often(key: &str, most: Value) -> String {
    let how = if most == 1 { "a second time" } else { "more often than its pack does" };
    format!("`{}` {how}", crate::lang::diagnostics::shorten(key))
}

fn key_of(m: &Machine, value: Value, of: &Type) -> Key {
    if !of.is_compound() {
        return Key::from_slice(&[value]);
    }
    let parts = || crate::vm::runtime::parts(&m.state, &m.game.types, value, of);
    let length = of.item().map(|_| parts().count() as Value);
    length.into_iter().chain(parts().flat_map(|(part, of)| key_of(m, part, of))).collect()
}

/// As the input has it, where the key is a value of this field or a record of such.
fn spell_key(m: &mut Machine, executable: &Executable, field: &Field, value: Value, of: &Type) -> Fallible<String> {
    let is_own = *of == field.item_type;
    let inside = || crate::vm::runtime::parts(&m.state, &m.game.types, value, of);
    let parts: Vec<(&Field, Value, Type)> = match (&field.shape, of, field.called) {
        (ItemForm::Record(parts), ..) if is_own => {
            // A record that is absent has no values.
            let values = Vec::from_iter(inside().map(|(part, _)| part));
            parts.iter().filter_map(|(part, at)| Some((part, *values.get(*at)?, part.whole_type()))).collect()
        }
        (_, Type::Record(_) | Type::List(_), _) => inside().map(|(part, of)| (field, part, of.clone())).collect(),
        (.., Some(called)) if is_own && value != of.blank() => {
            m.state.set(called.slot, value);
            return executable.work_out(m, called.name).map(|name| m.text(name).to_owned());
        }
        _ if is_own => return Ok(Domain::new(m, executable, field, &[])?.spell(m, value)),
        _ => return Ok(spell(m, of, value)),
    };
    let spelt = parts.into_iter().map(|(field, value, of)| spell_key(m, executable, field, value, &of));
    Ok(spelt.collect::<Fallible<Vec<_>>>()?.join(if field.joined { "" } else { " " }))
}
