//! Who played.

use indexmap::{IndexMap, IndexSet};

use super::numbers::{FEW, listed};
use crate::lang::diagnostics::shorten;
use crate::lang::ir::ChoiceId;
use crate::study::simulate::Variant;

pub struct Cast<'a> {
    /// Each agent, with its number of seats or, in a league, of entries.
    pub agents: IndexMap<&'a str, u64>,
    /// The choices that some agent makes at random, for want of a usual play.
    pub at_random: IndexSet<&'a str>,
    pub sentence: String,
}

impl<'a> Cast<'a> {
    pub fn of(variant: &'a Variant, is_asked: impl Fn(ChoiceId) -> bool) -> Self {
        let (game, lineup, players) = (variant.game(), &variant.lineup, variant.players());
        let mut agents = IndexMap::new();
        for place in 0..lineup.specs.len().max(players as usize) {
            *agents.entry(lineup.specs[place.min(lineup.specs.len() - 1)].text.as_str()).or_default() += 1;
        }
        let (mut unguided, mut at_random) = (IndexSet::new(), IndexSet::new());
        for (agent, choice) in variant.unguided_choices() {
            if is_asked(choice) {
                unguided.insert(agent);
                at_random.insert(game.choices[choice].name.as_str());
            }
        }
        let mut sentence = format!("Played by {}.", seating(variant, agents.len()));
        if game.choices.is_empty() {
            sentence = "Played by the rules alone: nobody has a choice to make.".to_owned();
        } else if !at_random.is_empty() {
            let verb = if unguided.len() == 1 { "chooses" } else { "choose" };
            let choices = first_few(at_random.iter().map(|name| format!("`{}`", shorten(name))));
            let agents = first_few(unguided.iter().map(|agent| shorten(agent)));
            sentence += &format!(" For {choices}, the rules have no usual play, so {agents} {verb} at random.");
        }
        Self { agents, at_random, sentence }
    }

    /// Of several variants, each with its label.
    pub fn of_all<'c>(casts: impl Iterator<Item = (&'c str, String)>) -> String {
        let mut alike: IndexMap<String, Vec<&str>> = IndexMap::new();
        casts.for_each(|(label, sentence)| alike.entry(sentence).or_default().push(label));
        if alike.len() == 1 {
            return alike.into_keys().collect();
        }
        let whose = |labels: &[&str]| first_few(labels.iter().map(|label| shorten(label)));
        Vec::from_iter(alike.iter().map(|(sentence, labels)| format!("{}: {sentence}", whose(labels)))).join(" ")
    }
}

fn first_few(items: impl ExactSizeIterator<Item = String>) -> String {
    let left_out = items.len().saturating_sub(FEW);
    listed(&Vec::from_iter(items.take(FEW)), left_out as u64)
}

/// "best in seat 1 and usual in the other seats"
fn seating(variant: &Variant, agents: usize) -> String {
    let specs = &variant.lineup.specs;
    if agents == 1 {
        return format!("{} in every seat", shorten(&specs[0].text));
    }
    if variant.lineup.is_league(variant.players()) {
        return format!("a league of {}", listed(&Vec::from_iter(specs.iter().map(|spec| shorten(&spec.text))), 0));
    }
    let mut places: Vec<String> = (1..=specs.len()).map(|seat| format!("seat {seat}")).collect();
    if variant.players() as usize > specs.len() {
        places[specs.len() - 1] = "the other seats".to_owned();
    }
    let seated = specs.iter().zip(places).map(|(spec, place)| format!("{} in {place}", shorten(&spec.text)));
    listed(&Vec::from_iter(seated), 0) + if variant.lineup.rotates { ", moving on by a seat each game" } else { "" }
}
