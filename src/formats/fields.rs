//! The walk over an input's fields: repetition, records, checks, and where values go.

use std::collections::HashSet;
use std::ops::Range;

use super::domain::{Domain, lengths, spell};
use super::feed::{Feed, Gap, Joint, OpenList, Wanted};
use super::refusal::Refusal;
use crate::diagnostics::{Diagnostic, Place, plural, shorten};
use crate::flat::{self, Cell};
use crate::ir::{Check, Field, Games, Input, Repeat, Shape, Slot, Target, Until, Value};
use crate::play::{lay_board, seat_players};
use crate::runtime::{Executable, Machine};

/// A game whose fields have been read.
pub struct GameStart {
    /// Counted from 1.
    pub number: u64,
    pub is_one_of_several: bool,
    pub place: Option<Place>,
}

type OnGame<'a> = dyn FnMut(&mut Machine, GameStart) -> Result<(), Diagnostic> + 'a;

/// Calls `on_game` for each game, with the players seated and the board laid.
pub fn read_games(
    m: &mut Machine,
    executable: &Executable,
    feed: &mut impl Feed,
    on_game: &mut OnGame<'_>,
) -> Result<(), Diagnostic> {
    let nothing = Input::default();
    let mut walk = Walk { m, executable, feed, gap: Gap::StartOfFile, path: Vec::new(), game: None };
    walk.file(executable.game().input.as_ref().unwrap_or(&nothing), on_game)
        .map_err(|refusal| walk.diagnostic(refusal, None))
}

pub(super) struct Walk<'a, F> {
    pub m: &'a mut Machine,
    pub executable: &'a Executable,
    pub feed: &'a mut F,
    /// The gap that is due before the next word.
    gap: Gap,
    /// The fields being read, outermost first, each with the position of its item.
    pub path: Vec<(&'a Field, Option<usize>)>,
    pub game: Option<u64>,
}

type Read<T> = Result<T, Refusal>;

impl<'a, F: Feed> Walk<'a, F> {
    fn file(&mut self, input: &'a Input, on_game: &mut OnGame<'_>) -> Read<()> {
        let all = || input.fields.iter().chain(input.games.iter().flat_map(|games| &games.fields));
        if !all().any(|field| field.completes_players) {
            seat_players(self.m, self.executable)?;
        }
        if !all().any(|field| field.completes_board) {
            lay_board(self.m, self.executable)?;
        }
        self.top_fields(&input.fields)?;
        if let Some(games) = &input.games {
            self.games(games, on_game)?;
            return self.feed.finish();
        }
        self.feed.finish()?;
        let start = GameStart { number: 1, is_one_of_several: false, place: self.feed.place(0..self.feed.position()) };
        on_game(self.m, start).map_err(|diagnostic| Refusal::Worded(diagnostic.into()))
    }

    fn games(&mut self, games: &'a Games, on_game: &mut OnGame<'_>) -> Read<()> {
        let shared = self.m.bookmark();
        self.gap = self.gap.max(Gap::Line);
        self.path.push((&games.list, None));
        self.repeat(&games.list, true, &mut |walk, index| {
            let (number, start) = (index as u64 + 1, walk.feed.position());
            let path = std::mem::take(&mut walk.path);
            walk.game = Some(number);
            walk.m.go_back_to(&shared);
            walk.m.state.set(Slot::GAME_NUMBER, number as Value);
            walk.top_fields(&games.fields)?;
            let start =
                GameStart { number, is_one_of_several: true, place: walk.feed.place(start..walk.feed.position()) };
            on_game(walk.m, start).map_err(|diagnostic| Refusal::Worded(diagnostic.into()))?;
            (walk.path, walk.game) = (path, None);
            Ok(())
        })
        .map_err(|refusal| self.word(refusal, None))?;
        self.path.clear();
        Ok(())
    }

    /// A die whose rolls come one by one starts with an empty script.
    fn begin_scripts(&mut self, field: &Field) {
        if let Some(Target::Roll(die)) = field.into {
            *self.m.script(die) = self.m.state.new_list(Vec::new());
        }
        if let Shape::Record(parts) = &field.shape {
            parts.iter().for_each(|(part, _)| self.begin_scripts(part));
        }
    }

    fn top_fields(&mut self, fields: &'a [Field]) -> Read<()> {
        fields.iter().for_each(|field| self.begin_scripts(field));
        for field in fields {
            let start = self.feed.position();
            self.field(field, Joint::Apart)?;
            let seated = if field.completes_players { seat_players(self.m, self.executable) } else { Ok(()) };
            let laid =
                seated.and_then(|()| if field.completes_board { lay_board(self.m, self.executable) } else { Ok(()) });
            laid.map_err(|fault| Refusal::Because(start..self.feed.position(), self.m.diagnostic(&fault).message))?;
        }
        Ok(())
    }

    /// Reads again for as long as the feed offers another try.
    fn trying<T>(&mut self, mut read: impl FnMut(&mut Self) -> Read<T>) -> Read<T> {
        let (start, gap) = (self.feed.position(), self.gap);
        let mut tries = 1;
        loop {
            match read(self) {
                Err(refusal) if !matches!(refusal, Refusal::Fault(_)) && self.feed.retry(start, tries) => {
                    (self.gap, tries) = (gap, tries + 1)
                }
                result => return result,
            }
        }
    }

    fn field(&mut self, field: &'a Field, joint: Joint) -> Read<Value> {
        let is_there = field.when.map_or(Ok(true), |when| self.executable.holds(self.m, when))?;
        self.path.push((field, None));
        let value = if is_there { self.trying(|walk| walk.present_field(field, joint)) } else { Ok(None) };
        let value = value.map_err(|refusal| self.word(refusal, None));
        self.path.pop();
        let blank =
            if field.repeat.is_some() { field.item_type.clone().list() } else { field.item_type.clone() }.blank();
        let value = value?;
        if value.is_none() && field.optional && matches!(field.into, Some(Target::Roll(_))) {
            self.store(field.into, blank)?;
        }
        let value = value.unwrap_or(blank);
        self.m.state.set(field.slot, value);
        Ok(value)
    }

    /// `None` for an optional field that is absent.
    fn present_field(&mut self, field: &'a Field, joint: Joint) -> Read<Option<Value>> {
        let start = self.feed.position();
        let own_gap = match (field.same_line, joint) {
            (false, _) => Gap::Line,
            (true, Joint::Apart) => Gap::Space,
            (true, _) => Gap::Nothing,
        };
        if let Some(prefix) = &field.prefix {
            if !self.feed.prefix(prefix, field.optional, self.gap.max(own_gap))? {
                return Ok(None);
            }
            self.gap = Gap::Space;
        } else {
            self.gap = self.gap.max(own_gap);
        }
        let value =
            if field.repeat.is_some() { self.list(field)? } else { self.item(field, joint, &mut HashSet::new())? };
        self.m.state.set(field.slot, value);
        self.check(field.whole, start)?;
        if !stores_each_item(field) {
            self.store(field.into, value)?;
        }
        Ok(Some(value))
    }

    fn list(&mut self, field: &'a Field) -> Read<Value> {
        let (list, mut seen) = (self.m.state.new_list(Vec::new()), HashSet::new());
        let joint = if is_joined_list(field) { Joint::InList } else { Joint::Apart };
        let (mut line_start, mut on_line) = (self.feed.position(), 0);
        self.m.state.set(field.slot, list);
        self.repeat(field, false, &mut |walk, index| {
            // Letters in rows are the one place where a short line could go unnoticed.
            if let Some(per_line) =
                field.per_line.filter(|_| joint == Joint::InList && index > 0 && walk.feed.is_at_line_end())
            {
                if index % per_line != 0 {
                    let message = format!(
                        "this line of `{}` has {}, but should have {per_line}",
                        field.name,
                        plural(on_line, "item")
                    );
                    return Err(Refusal::Because(line_start..walk.feed.position(), message));
                }
                (line_start, on_line) = (walk.feed.position(), 0);
            }
            on_line += 1;
            walk.path.last_mut().into_iter().for_each(|step| step.1 = Some(index));
            let item = walk.trying(|walk| walk.item(field, joint, &mut seen))?;
            walk.path.last_mut().into_iter().for_each(|step| step.1 = None);
            if stores_each_item(field) {
                walk.store(field.into, item)?;
            }
            Ok(walk.m.append(list, item)?)
        })?;
        Ok(list)
    }

    fn repeat(
        &mut self,
        field: &'a Field,
        is_games: bool,
        item: &mut dyn FnMut(&mut Self, usize) -> Read<()>,
    ) -> Read<()> {
        let allowed = lengths(self.m, self.executable, &self.feed.bounds(field))?;
        let per_line = if is_games { Some(1) } else { field.per_line };
        let gap_before = |index: usize, pending: Gap| match per_line {
            _ if index == 0 => pending,
            Some(per_line) if index.is_multiple_of(per_line) => Gap::Line,
            _ if is_joined_list(field) => Gap::Nothing,
            _ => Gap::Space,
        };
        let (start, mut length) = (self.feed.position(), 0);
        let (count, items) = match &field.repeat {
            Some(Repeat::Count(count)) => (self.executable.work_out(self.m, *count)?, None),
            Some(Repeat::Each(slot, _, list)) => self
                .executable
                .work_out(self.m, *list)
                .map(|list| (self.m.state.list(list).len() as Value, Some((*slot, list))))?,
            _ => (self.feed.plan_length(field, allowed.clone(), is_games) as Value, None),
        };
        let until = if let Some(Repeat::Until(until)) = &field.repeat { Some(until) } else { None };
        if until.is_none() {
            check_length(field, count, &allowed, start.saturating_sub(1)..start)?;
        }
        loop {
            self.gap = gap_before(length, self.gap);
            let closing_gap = self.gap.max(if per_line.is_some() { Gap::Line } else { Gap::Space });
            let open = until.map(|until| OpenList {
                until,
                gaps: [self.gap, closing_gap],
                length,
                planned: count as usize,
                may_be_empty: allowed.start == 0,
                is_games,
            });
            if !open.map_or(Ok((length as Value) < count), |list| self.feed.has_item(&list))? {
                break;
            }
            items.into_iter().for_each(|(slot, list)| self.m.state.set(slot, self.m.state.list(list)[length]));
            let before = self.feed.position();
            item(self, length)?;
            length += 1;
            if length >= allowed.end {
                check_length(field, length as Value, &allowed, before..self.feed.position())?;
            } else if until.is_some() && self.feed.position() == before {
                return Err(Refusal::Because(before..before + 1, format!("no field of `{}` takes this", field.name)));
            }
        }
        if length > 0 || matches!(until, Some(Until::Words(_))) {
            self.gap = Gap::Nothing;
        } else if self.gap >= Gap::Line && per_line.is_none() {
            self.feed.empty_line();
        }
        check_length(field, length as Value, &allowed, start..self.feed.position())
    }

    fn item(&mut self, field: &'a Field, joint: Joint, seen: &mut HashSet<Value>) -> Read<Value> {
        let start = self.feed.position();
        self.m.spend(1)?;
        let value = match &field.shape {
            Shape::Record(fields) => {
                let mut record = vec![0; fields.len()];
                for (part, position) in fields {
                    record[*position] = self.field(part, if field.joined { Joint::InRecord } else { Joint::Apart })?;
                }
                self.m.state.new_list(record)
            }
            Shape::Word | Shape::RestOfLine => self.scalar(field, joint)?,
        };
        self.m.state.set(field.item_slot, value);
        self.check(field.require, start)?;
        self.check(field.strict_require.filter(|_| self.feed.is_strict()), start)?;
        if let Some((keys, of)) = &field.distinct {
            let keys = self.executable.work_out(self.m, *keys)?;
            let keys: Vec<Value> = self.m.state.list(keys).to_vec();
            let mut own = HashSet::new();
            if let Some(again) = keys.iter().find(|key| seen.contains(key) || !own.insert(**key)) {
                let message = format!("{} has `{}` a second time", self.subject(), shorten(&spell(self.m, of, *again)));
                return Err(Refusal::Because(start..self.feed.position(), message));
            }
            seen.extend(keys);
        }
        Ok(value)
    }

    fn scalar(&mut self, field: &'a Field, joint: Joint) -> Read<Value> {
        let domain = Domain::new(self.m, self.executable, &field.item_type, &self.feed.bounds(field))?;
        self.m.spend(domain.among.iter().map(|list| self.m.state.list(*list).len() as Value / 8).sum())?;
        let start = self.feed.position();
        let value = self.feed.value(self.m, &Wanted { field, domain: &domain, gap: self.gap, joint });
        self.gap = Gap::Nothing;
        let allowed = value.and_then(|value| {
            if domain.allows(self.m, value) { Ok(value) } else { Err(Refusal::Unfit(start..self.feed.position())) }
        });
        allowed.map_err(|refusal| self.word(refusal, Some(&domain)))
    }

    fn check(&mut self, check: Option<Check>, start: usize) -> Read<()> {
        match check {
            Some(check) if !self.executable.holds(self.m, check.test)? => {
                let message = self.executable.render(self.m, check.message)?;
                Err(Refusal::Because(start..self.feed.position(), message))
            }
            _ => Ok(()),
        }
    }

    fn store(&mut self, target: Option<Target>, value: Value) -> Read<()> {
        match target {
            None => {}
            Some(Target::Script(die)) => *self.m.script(die) = value,
            Some(Target::Roll(die)) => {
                let script = *self.m.script(die);
                self.m.append(script, value)?;
            }
            Some(Target::Slot(slot)) => self.m.give(flat::Place::Cell(Cell::of_slot(slot)), 0, value)?,
            Some(Target::Field(table, column, row)) => {
                let row = self.executable.work_out(self.m, row)?;
                self.m.give(flat::Place::Column(table, column), row, value)?;
            }
        }
        Ok(())
    }
}

fn stores_each_item(field: &Field) -> bool {
    matches!((&field.repeat, field.into), (Some(Repeat::Each(..)), Some(Target::Slot(_) | Target::Field(..))))
}

fn is_joined_list(field: &Field) -> bool {
    (field.joined && !matches!(field.shape, Shape::Record(_)))
        || matches!(field.repeat, Some(Repeat::Until(Until::EndOfWord)))
}

fn check_length(field: &Field, length: Value, allowed: &Range<usize>, range: Range<usize>) -> Read<()> {
    let bound = match usize::try_from(length) {
        Ok(length) if allowed.contains(&length) => return Ok(()),
        Ok(length) if length >= allowed.end => format!("at most {}", plural(allowed.end.saturating_sub(1), "item")),
        _ => format!("at least {}", plural(allowed.start, "item")),
    };
    Err(Refusal::Because(range, format!("`{}` must have {bound}, but here has {length}", field.name)))
}
