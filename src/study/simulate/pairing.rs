//! Sets each game of a variant beside the first variant's game of the same seed.

use std::collections::HashMap;

use super::sums::{CrossSums, Yield};
use super::{Section, Tally, Variant};
use crate::lang::ir::{Column, EndingId, EnumId, Slot, Table};
use crate::vm::runtime::{Fallible, Machine};

pub type Key = (Section, String);

/// A variant's figures, numbered.
pub struct Figures {
    pub keys: Vec<Key>,
    /// The number of each section's first figure.
    starts: [usize; Section::COUNT],
    /// The first variant's number for each.
    pub in_base: Vec<Option<usize>>,
}

impl Figures {
    pub fn of(variant: &Variant, tally: &Tally, base: Option<&Self>) -> Self {
        let game = variant.game();
        let (mut keys, mut starts) = (Vec::new(), [0; Section::COUNT]);
        let mut add = |section: Section, names: &mut dyn Iterator<Item = &str>| {
            starts[section as usize] = keys.len();
            keys.extend(names.map(|name| (section, name.to_owned())));
        };
        let seats: Vec<String> = (1..=variant.players()).map(|seat| seat.to_string()).collect();
        add(Section::Seats, &mut seats.iter().map(String::as_str));
        let agents = if tally.scores.league.is_some() { Section::League } else { Section::Agents };
        add(agents, &mut tally.scores.teams.iter().map(|team| team.name.as_str()));
        add(Section::Camps, &mut game.members(EnumId::CAMP).iter().map(|camp| camp.code()));
        add(Section::Roles, &mut game.members(EnumId::ROLE).iter().map(|role| role.name.as_str()));
        add(Section::Games, &mut ["draws", "losses", "unfinished"].into_iter());
        add(Section::Turns, &mut ["mean"].into_iter());
        add(Section::Rounds, &mut ["mean"].into_iter());
        add(Section::Endings, &mut (0..game.endings.len()).map(|id| game.ending_name(id.into())));
        add(Section::Measures, &mut game.measures.iter().map(|measure| measure.name.as_str()));
        let numbers: HashMap<&Key, usize> = base.iter().flat_map(|base| base.keys.iter().zip(0..)).collect();
        Self { in_base: keys.iter().map(|key| numbers.get(key).copied()).collect(), keys, starts }
    }

    /// Calls `see` with what the game, which the tally has just counted, gave each figure. A figure may get it in parts.
    /// Where every game has the same count, none is given.
    #[inline]
    pub fn observe(
        &self,
        (game, ending): (u64, &Fallible<EndingId>),
        m: &Machine,
        tally: &Tally,
        mut see: impl FnMut(usize, Yield),
    ) {
        const WIN: Yield = Yield { count: 0, total: 1 };
        let mut see = |section: Section, index: usize, yielded| see(self.starts[section as usize] + index, yielded);
        tally.roles.of_latest_game().for_each(|(role, yielded)| see(Section::Roles, role, yielded));
        let (players, is_league) = (m.state.player_count(), tally.scores.league.is_some());
        if is_league {
            for seat in 1..=players {
                let has_won = ending.is_ok() && m.state.winners().contains(&seat);
                see(Section::League, tally.scores.team_at(seat, game, players), Yield::one(has_won.into()));
            }
        }
        let Ok(ending) = ending else { return see(Section::Games, 2, WIN) };
        let winners = m.state.winners();
        if winners.is_empty() {
            see(Section::Games, m.game.endings[*ending].is_lost.into(), WIN);
        }
        for winner in winners {
            see(Section::Seats, *winner as usize - 1, WIN);
            if !is_league {
                see(Section::Agents, tally.scores.team_at(*winner, game, players), WIN);
            }
        }
        for camp in 0..tally.camp_wins.len() {
            if winners.iter().any(|winner| m.state.field(Table::Players, *winner, Column::CAMP) == camp as i64) {
                see(Section::Camps, camp, WIN);
            }
        }
        see(Section::Turns, 0, Yield::one(m.state.get(Slot::TURNS)));
        see(Section::Rounds, 0, Yield::one(m.state.get(Slot::ROUND)));
        see(Section::Endings, ending.index(), WIN);
        tally.measures.iter().enumerate().for_each(|(index, measure)| see(Section::Measures, index, measure.latest));
    }
}

/// What a run of the first variant's games gave its figures.
#[derive(Default)]
pub struct Records {
    entries: Vec<(usize, Yield)>,
    /// Where each game's entries end.
    ends: Vec<usize>,
}

impl Records {
    #[inline]
    pub fn add(&mut self, figure: usize, yielded: Yield) {
        self.entries.push((figure, yielded));
    }

    #[inline]
    pub fn end_game(&mut self) {
        self.ends.push(self.entries.len());
    }

    /// Empty for a game that was not played.
    #[inline]
    pub fn of_game(&self, index: usize) -> &[(usize, Yield)] {
        let Some(end) = self.ends.get(index) else { return &[] };
        &self.entries[index.checked_sub(1).map_or(0, |before| self.ends[before])..*end]
    }
}

/// By the first variant's figures. Empty in a tally that isn't paired.
#[derive(Clone, Debug, Default)]
pub struct Pairs {
    pub joints: Vec<CrossSums>,
    /// What the first variant's game gave. All 0 between games.
    of_base: Vec<Yield>,
}

impl Pairs {
    pub fn new(figures: usize) -> Self {
        Self { joints: vec![CrossSums::default(); figures], of_base: vec![Yield::default(); figures] }
    }

    #[inline]
    pub fn begin_game(&mut self, of_base: &[(usize, Yield)]) {
        of_base.iter().for_each(|(figure, yielded)| self.of_base[*figure].add(*yielded));
    }

    #[inline]
    pub fn add(&mut self, figure: usize, yielded: Yield) {
        self.joints[figure].add(self.of_base[figure], yielded);
    }

    #[inline]
    pub fn end_game(&mut self, of_base: &[(usize, Yield)]) {
        of_base.iter().for_each(|(figure, _)| self.of_base[*figure] = Yield::default());
    }

    pub fn merge(&mut self, other: Self) {
        if self.joints.is_empty() {
            *self = other;
        } else {
            self.joints.iter_mut().zip(&other.joints).for_each(|(joint, other)| joint.merge(other));
        }
    }
}
