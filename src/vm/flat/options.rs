//! Where a program counts the options of its choices.

use std::ops::Range;

use super::FunctionId;
use crate::lang::ir::{ChoiceId, ListId, RuleId, Type, Value, ids};

ids! {
    FamilyId;
}

/// Empty unless the program counts options.
///
/// Its counters are one for each choice, of the decisions that were made without listing their options; then one for each
/// option of a domain, of the times that it was offered; then, for each option that is scanned, one for each seat that may take it.
#[derive(Clone, Debug, Default)]
pub struct OptionLayout {
    /// In the order of their choices.
    pub families: Vec<Family>,
    pub first_counter: usize,
    pub choices: usize,
    /// In all domains. They are numbered from 0, with those that are scanned first.
    pub options: usize,
    pub scanned: usize,
    /// 0 if nothing is scanned.
    pub seats: usize,
    /// Has an entry for each time that any other option of a domain is taken.
    pub log: Option<ListId>,
    /// Without agents, no decision lists its options.
    pub has_agents: bool,
}

/// The options of a choice that rules call, or of one rule of a decision, or a decision's passing.
///
/// An option is known by its *key*: its value, packed if it is a list or a record. In a key, a piece is its kind and its
/// square, because pieces change their numbers.
#[derive(Clone, Debug)]
pub struct Family {
    pub choice: ChoiceId,
    pub rule: Option<RuleId>,
    /// `None` if there is just one option.
    pub of: Option<Type>,
    /// Its options are records of plain values, and code hands over their fields.
    pub is_by_fields: bool,
    pub is_yes_or_no: bool,
    pub domain: Option<Domain>,
    /// The function of its label, if that shows nothing but the option.
    pub label: Option<FunctionId>,
}

/// The keys that generated code counts by itself. A routine counts any other.
#[derive(Clone, Debug)]
pub struct Domain {
    /// The number of its first option. The last field changes fastest.
    pub first: usize,
    pub fields: Vec<Range<Value>>,
}

/// The work of `Routine::CountOptions`, each with its arguments. A family is given its options by value or by fields.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Counting {
    /// The option.
    Offered(FamilyId),
    /// `player`, and the option.
    Taken(FamilyId),
    /// `list`, which is packed.
    AllOffered(FamilyId),
    /// `player, list, index`
    TakenAt(FamilyId),
    /// `list`: the log is long, and is about to be emptied.
    Spill,
}

impl OptionLayout {
    /// An entry of the log is the option's number, plus this for each seat. No option has so high a number.
    pub const SEAT_IN_LOG: Value = 1 << 20;

    pub fn is_empty(&self) -> bool {
        self.families.is_empty()
    }

    pub fn unlisted_counter(&self, choice: ChoiceId) -> usize {
        self.first_counter + choice.index()
    }

    #[inline]
    pub fn offered_counters(&self) -> Range<usize> {
        let first = self.first_counter + self.choices;
        first..first + self.options
    }

    /// These are read and cleared after each game.
    #[inline]
    pub fn taken_counters(&self) -> Range<usize> {
        let first = self.offered_counters().end;
        first..first + self.scanned * self.seats
    }

    /// The counter of square 0, which follows all of these.
    pub fn first_landing(&self) -> usize {
        self.taken_counters().end
    }

    pub fn family(&self, choice: ChoiceId, rule: Option<RuleId>) -> Option<FamilyId> {
        self.families.binary_search_by_key(&(choice, rule), |family| (family.choice, family.rule)).ok().map(Into::into)
    }
}

impl Domain {
    pub fn size(&self) -> usize {
        self.fields.iter().fold(1, |size, field| size.saturating_mul((field.end - field.start) as usize))
    }

    /// Of the option with this number.
    pub fn key(&self, option: usize) -> Vec<Value> {
        let (mut rest, mut key) = ((option - self.first) as Value, vec![0; self.fields.len()]);
        for (value, field) in key.iter_mut().zip(&self.fields).rev() {
            let size = field.end - field.start;
            (*value, rest) = (field.start + rest % size, rest / size);
        }
        key
    }
}
