//! How a mutant is made of the rules.

use std::borrow::Cow;
use std::ops::Range;

use crate::lang::diagnostics::Span;
use crate::lang::ir::{Expr, Game};
use crate::lang::rulefile::{At, Data, RuleSet};

/// A span is that of a value in the merged tree, or of a table's name. Rules and endings go by the names of their sites.
#[derive(Clone, Debug)]
pub enum Edit {
    /// Replaces a part of a string.
    Text(Span, Range<usize>, String),
    Value(Span, Data),
    /// Gives an ending another `on`, or none.
    On(Span, Option<&'static str>),
    Without(String),
    /// The first comes after the second.
    Later(String, String),
}

impl Edit {
    /// The first half of the work. `change_game` must follow on each game that is checked from the result.
    pub fn change_rules<'s>(&self, set: &'s RuleSet) -> Cow<'s, RuleSet> {
        match self {
            Self::Without(_) | Self::Later(..) => Cow::Borrowed(set),
            _ => Cow::Owned(set.altered(|data| self.change_data(data))),
        }
    }

    fn change_data(&self, data: &mut At<Data>) {
        match (&mut data.value, self) {
            (Data::List(items), _) => items.iter_mut().for_each(|item| self.change_data(item)),
            (Data::Table(table), _) => {
                for (name, item) in &mut table.0 {
                    match (self, &mut item.value) {
                        (Self::On(span, event), Data::Table(ending)) if name.span == *span => {
                            ending.0.shift_remove("on");
                            let on = |event: &str| {
                                let (key, value) = ("on".to_owned(), Data::Text(event.to_owned()));
                                (At { value: key, span: *span }, At { value, span: *span })
                            };
                            ending.0.extend(event.map(on));
                        }
                        _ => self.change_data(item),
                    }
                }
            }
            (Data::Text(text), Self::Text(span, range, new))
                if data.span == *span && text.get(range.clone()).is_some() =>
            {
                text.replace_range(range.clone(), new)
            }
            (value, Self::Value(span, new)) if data.span == *span => *value = new.clone(),
            _ => {}
        }
    }

    pub fn change_game(&self, game: &mut Game) {
        let Game { sites, rules, endings, events, .. } = game;
        match self {
            Self::Without(name) => {
                for rule in rules.iter_mut().filter(|rule| sites[rule.site].name == *name) {
                    (rule.when, rule.offer) = (Expr::FALSE, None);
                }
                for ending in endings.iter_mut().filter(|ending| sites[ending.site].name == *name) {
                    ending.when = Expr::FALSE;
                }
            }
            Self::Later(first, second) => {
                for event in events {
                    move_behind(&mut event.rules, [first, second], |rule| &sites[rules[*rule].site].name);
                }
                move_behind(endings, [first, second], |ending| &sites[ending.site].name);
            }
            _ => {}
        }
    }
}

fn move_behind<'n, T>(items: &mut [T], names: [&String; 2], name_of: impl Fn(&T) -> &'n String) {
    if let [Some(from), Some(to)] = names.map(|name| items.iter().position(|item| name_of(item) == name))
        && from < to
    {
        items[from..=to].rotate_left(1);
    }
}
