//! Best play on the graph goes by the whole state. That is right only where the chooser can tell that state from all
//! others, and could have learnt nothing that it doesn't hold.

use std::collections::{BTreeMap, BTreeSet, HashSet};

use super::explore::Explorer;
use super::graph::Node;
use super::layouts::Layout;
use super::model::{Model, Part, Sight};
use super::unseen::is_token;
use super::walker::Walker;
use super::{Budget, Refusal, Secret};
use crate::lang::ir::Value;
use crate::lang::secrecy::Hidden;
use crate::vm::flat::Cell;
use crate::vm::runtime::{Question, packed};

impl Model {
    fn is_hidden_from(&self, part: Part, player: Value) -> bool {
        match self.sights[part as usize] {
            Sight::Only(holder) => holder != player,
            sight => sight == Sight::Nobody,
        }
    }

    /// A secret that the input gives is the same in every state, but no player knows that.
    pub fn refuse_given_secrets(&self, player: Value) -> Result<(), Refusal> {
        let is_given =
            |(place, row): &(_, usize)| self.needed.contains(place) && self.base.is_given(*place, *row as Value);
        let given = self.homes.iter().filter(|(part, home)| self.is_hidden_from(**part, player) && is_given(home));
        given.map(|(part, _)| *part).min().map_or(Ok(()), |part| Err(self.hiding(part, player)))
    }

    fn hiding(&self, part: Part, player: Value) -> Refusal {
        Refusal::Hidden(player, self.name(part, false).map_or(Secret::PeekedRoll, Secret::State))
    }

    /// Refuses a graph in which two states at a question look alike to the chooser.
    pub fn refuse_look_alikes(&self, explorer: &Explorer, budget: &Budget<'_>) -> Result<(), Refusal> {
        if self.executable.program.hidden == Hidden::Nothing {
            return Ok(());
        }
        let (graph, layouts) = (&explorer.graph, &explorer.layouts);
        let nodes = || (0..graph.choosers.len() as Node).filter(|node| graph.choosers[*node as usize] != 0);
        let mut walker = Walker::new(self, &layouts.changing);
        // A part that is left out of some state could have any value there, so it tells no two apart.
        let mut seen = BTreeMap::<_, BTreeSet<Part>>::new();
        for key in nodes().map(|node| graph.keys.get(node)) {
            walker.unpack(layouts, key);
            let (Some(Question { choice, player, .. }), parts) = (walker.question(), &layouts.of_key(key).parts) else {
                continue;
            };
            let is_seen = |part: &Part| [Sight::Everyone, Sight::Only(player)].contains(&self.sights[*part as usize]);
            let common =
                seen.entry((choice, player)).or_insert_with(|| parts.iter().copied().filter(is_seen).collect());
            common.retain(|part| parts.contains(part));
        }
        let mut looks = HashSet::new();
        for key in nodes().map(|node| graph.keys.get(node)) {
            budget.go_on()?;
            walker.unpack(layouts, key);
            let Some(question) = walker.question() else { continue };
            if !looks.insert(walker.look(&question, &seen[&(question.choice, question.player)])) {
                return Err(Refusal::Hidden(question.player, Secret::Unseen));
            }
        }
        Ok(())
    }
}

impl Walker<'_> {
    /// It has been unpacked at a choice of this player. An item that is still unseen may have been shown in a line,
    /// which the graph leaves out.
    pub fn refuse_secrets(&self, layout: &Layout, player: Value) -> Result<(), Refusal> {
        let (model, m) = (self.model, &self.memory.machine);
        let lists = layout.parts.iter().filter_map(|part| part.checked_sub(model.first_list()));
        let has_tokens = || lists.flat_map(|list| m.state.list(list.into())).any(|item| is_token(*item));
        if m.state.values[Cell::SEALED] != 0 || m.game.is_hidden || (model.listing.shuffles && has_tokens()) {
            return Err(Refusal::Hidden(player, Secret::Unseen));
        }
        Ok(())
    }

    /// The question at which it has been unpacked, and these parts of the state.
    fn look(&self, question: &Question, parts: &BTreeSet<Part>) -> Vec<Value> {
        let (m, mut look) = (&self.memory.machine, vec![question.choice.0.into(), question.player]);
        let choice = &m.game.choices[question.choice];
        let mut add = |values: &[Value]| look.extend([values.len() as Value].iter().chain(values));
        for (value, (_, of, _)) in question.values.iter().zip(&choice.values) {
            if of.is_compound() { add(&packed(&m.state, &m.game.types, *value, of)) } else { add(&[*value]) }
        }
        // Of other options, the words may say less than the values.
        match choice.called().filter(|called| !called.of.is_compound()) {
            Some(_) => add(m.state.list(question.options)),
            None => add(&[question.count(m) as Value]),
        }
        for part in parts {
            match part.checked_sub(self.model.first_list()) {
                Some(list) => add(m.state.list(list.into())),
                None => add(&[m.state.values[*part as usize]]),
            }
        }
        look
    }
}
