//! The rules in brief, for a person who sits down to play.

use serde::Serialize;

use crate::lang::ir::{Column, EnumId, Game, Table, Value, in_words};
use crate::lang::rulefile::model::{Ending, RuleFile, Text};
use crate::lang::rulefile::{Data, Named};
use crate::vm::runtime::Machine;

#[derive(Default, Serialize)]
pub struct Brief {
    pub about: Option<String>,
    /// Its title, and what it does.
    pub role: Option<(String, Option<String>)>,
    /// The endings of one's role and camp.
    pub wins: Vec<String>,
    /// All others, but those of other roles.
    pub ends: Vec<String>,
}

fn text_of(text: &Text) -> Option<String> {
    text.as_ref().map(|text| text.value.clone())
}

/// Each in its own words, or else by its name.
fn described(endings: &Named<Ending>, is_for_a_side: bool) -> Vec<String> {
    let is_of_inputs =
        |ending: &Ending| ending.on.as_ref().is_some_and(|on| on.value == Data::Text("out_of_dice".to_owned()));
    let mut all = Vec::new();
    for (name, ending) in endings.iter().filter(|(_, ending)| ending.error.is_none() && !is_of_inputs(ending)) {
        let said = text_of(&ending.say).filter(|say| !say.contains('{'));
        let outcome = match ending.winners {
            None if ending.lost => ", and everyone loses",
            None if !is_for_a_side => ", and nobody wins",
            _ => "",
        };
        all.push(text_of(&ending.about).unwrap_or_else(|| said.unwrap_or_else(|| in_words(name)) + outcome));
    }
    all
}

impl Brief {
    /// `seat` comes with a machine in which its role is as it knows it.
    pub fn new(file: &RuleFile, game: &Game, seat: Option<(Value, &Machine)>) -> Self {
        let own = |column, kind: EnumId| {
            let (seat, m) = seat?;
            game.types.enums[kind].member(m.state.field(Table::Players, seat, column))
        };
        let (role, camp) = (own(Column::ROLE, EnumId::ROLE), own(Column::CAMP, EnumId::CAMP));
        let mut brief =
            Self { about: text_of(&file.game.about), ends: described(&file.endings, false), ..Self::default() };
        if let Some(role) = role
            && let Some((_, written)) = file.roles.iter().find(|(name, _)| name.value == role.name)
        {
            brief.role = Some((role.shown().to_owned(), text_of(&written.about)));
            brief.wins = described(&written.endings, true);
        }
        for (name, written) in file.camps.iter() {
            let endings = described(&written.endings, true);
            if camp.is_some_and(|camp| camp.name == name.value) {
                brief.wins.extend(endings);
            } else {
                let title = text_of(&written.title).unwrap_or_else(|| in_words(name));
                brief.ends.extend(endings.iter().map(|ending| format!("Camp {title} wins: {ending}")));
            }
        }
        brief
    }

    /// What one's role does and how one wins. Empty in a game without roles or camps.
    pub fn own_part(&self) -> String {
        let mut text = String::new();
        if let Some((title, Some(about))) = &self.role {
            text += &format!("Your role is {title}. {about}\n");
        }
        if !self.wins.is_empty() {
            text += "How you win:\n";
            text.extend(self.wins.iter().map(|win| format!("  {win}\n")));
        }
        text
    }
}
