//! A list of the input that is valid only step by step, and so is made by playing.

use std::ops::RangeInclusive;

use crate::game::formats::{Datum, Domain, Outline, Style, lengths};
use crate::lang::ir::{Bounds, Expr, Field, Game, Repeat, Value};
use crate::vm::runtime::{Chance, Executable, Fallible, Machine};

/// How many items a small log has beyond its fewest, at most.
const SMALL_LOG: u64 = 128;

pub struct Log<'a> {
    pub field: &'a Field,
    /// The field beside it that gives its length, and no other.
    pub size: Option<&'a Field>,
}

/// The fields that each game has for itself.
pub fn fields_of_a_game(game: &Game) -> &[Field] {
    let Some(input) = &game.input else { return &[] };
    input.games.as_ref().map_or(&input.fields, |games| &games.fields)
}

impl<'a> Log<'a> {
    pub fn new(game: &'a Game, field: &'a Field) -> Self {
        let count = |list: &Field| match list.repeat {
            Some(Repeat::Count(count)) => Some(&game.formulas[count].expr),
            _ => None,
        };
        let fields = fields_of_a_game(game);
        let is_its_size = |size: &&Field| {
            let counted = fields.iter().filter(|list| count(list).is_some_and(|count| count.reads(size.slot)));
            count(field) == Some(&Expr::slot(size.slot))
                && counted.count() == 1
                && !size.completes_players
                && !size.completes_board
        };
        Self { field, size: fields.iter().find(is_its_size) }
    }

    /// The lengths that it may have, where it was drawn with `drawn` items.
    pub fn lengths(
        &self,
        m: &mut Machine,
        executable: &Executable,
        style: Style,
        drawn: usize,
    ) -> Fallible<RangeInclusive<usize>> {
        let bounds = |field: &Field| {
            let usual = if style.is_large || style.ignores_usual { Bounds::default() } else { field.usual };
            [field.bounds, field.strict, usual]
        };
        let own = lengths(m, executable, &bounds(self.field))?;
        let (least, most) = (own.start, own.end.saturating_sub(1));
        Ok(match self.size {
            Some(size) => {
                let domain = Domain::new(m, executable, size, &bounds(size))?;
                least.max(domain.min.max(0) as usize)..=most.min(domain.max.max(0) as usize)
            }
            None if matches!(self.field.repeat, Some(Repeat::Until(_))) => least..=most,
            None => drawn..=drawn,
        })
    }

    /// Its items in a game of the outline, which is counted from 1.
    pub fn items<'o>(&self, game: &Game, outline: &'o mut Outline, number: u64) -> Option<&'o mut Vec<Outline>> {
        match field_in(game, outline, number, self.field)? {
            Outline::Items(items) => Some(items),
            _ => None,
        }
    }

    pub fn set(&self, game: &Game, outline: &mut Outline, number: u64, items: Vec<Outline>) {
        let length = Datum::Number { value: items.len() as Value, plainest: 0 };
        if let Some(size) = self.size.and_then(|size| field_in(game, outline, number, size)) {
            *size = Outline::Value(length);
        }
        if let Some(own) = self.items(game, outline, number) {
            *own = items;
        }
    }
}

fn field_in<'o>(game: &Game, outline: &'o mut Outline, number: u64, field: &Field) -> Option<&'o mut Outline> {
    fn find<'o>(outline: &'o mut Outline, field: &Field) -> Option<&'o mut Outline> {
        let Outline::Fields(fields) = outline else { return None };
        fields.iter_mut().find(|(site, _)| *site == field.site).map(|(_, part)| part)
    }
    let Some(games) = &game.input.as_ref()?.games else { return find(outline, field) };
    let Outline::Items(all) = find(outline, &games.list)? else { return None };
    find(all.get_mut(number as usize - 1)?, field)
}

/// How long a log is to be. `drafted` is the length of one that is being edited, and `longest` that of a large one.
pub fn aim(
    allowed: &RangeInclusive<usize>,
    drafted: Option<usize>,
    style: Style,
    longest: usize,
    chance: &mut Chance,
) -> usize {
    let least = *allowed.start();
    let length = match drafted {
        Some(length) => length.min(least + 2 * SMALL_LOG as usize),
        None if style.is_large => {
            let most = longest.min(*allowed.end());
            if style.stretched.is_some() || chance.below(2) == 0 {
                most
            } else {
                most - chance.below(most as u64 / 2 + 1) as usize
            }
        }
        None => {
            let most = SMALL_LOG >> chance.below(4);
            least + chance.below(1 + most.min(allowed.end().saturating_sub(least) as u64)) as usize
        }
    };
    length.min(*allowed.end()).max(least)
}
