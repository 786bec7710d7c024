//! A position in words: as the rule file shows it, or else from the state. Also the cards that were seen to move.

use super::View;
use crate::game::formats::write_lines;
use crate::lang::diagnostics::plural;
use crate::lang::ir::{Column, NONE, Table, Type, Value, Variable};
use crate::vm::flat::Place;
use crate::vm::runtime::{Fallible, ONLOOKER, Pile, parts};

/// Of players, and of squares. More would scroll the question away.
const MOST_LINES: usize = 30;
const MOST_ITEMS: usize = 60;

pub(super) type Seen<'a> = (Place, &'a Variable, Value);

impl<'a> View<'a> {
    /// Beside a drawing in which the squares show their own text, their state is not listed again.
    pub fn position(&mut self, is_beside_a_drawing: bool) -> Fallible<String> {
        let executable = self.executable;
        if let Some(lines) = &executable.game().position
            && self.player != ONLOOKER
        {
            write_lines(&mut self.machine, executable, lines)?;
            return Ok(std::mem::take(&mut self.machine.observer.output));
        }
        let is_drawn = is_beside_a_drawing && executable.program.square_text.is_some();
        self.describe_all(|place, _| !(is_drawn && place.table() == Some(Table::Squares)))
    }

    /// What was secret, for when the game is over.
    pub fn secrets(&mut self) -> Fallible<String> {
        self.describe_all(|place, variable| variable.is_secret && place.table() != Some(Table::Pairs))
    }

    /// The secrets that its player holds, such as "card J".
    pub fn holding(&mut self) -> Fallible<String> {
        let mut own = Vec::from_iter(self.row(Some(Table::Players), self.player));
        own.retain(|seen| seen.1.is_secret && !self.is_at_its_start(seen));
        own.retain(|(_, variable, value)| !(variable.of.is_compound() && self.machine.state.list(*value).is_empty()));
        Ok(own.iter().map(|seen| self.describe(seen)).collect::<Fallible<Vec<_>>>()?.join(" and "))
    }

    pub(super) fn is_at_its_start(&self, (_, variable, value): &Seen<'_>) -> bool {
        self.executable.game().fixed_start(variable).unwrap_or(variable.of.blank()) == *value
    }

    fn describe_all(&mut self, is_wanted: impl Fn(Place, &Variable) -> bool) -> Fallible<String> {
        let wanted = |view: &Self, table, row| {
            Vec::from_iter(view.row(table, row).filter(|(place, variable, _)| is_wanted(*place, variable)))
        };
        let (game, count, mut lines) = (self.executable.game(), self.machine.state.player_count(), String::new());
        self.add_line(&mut lines, "The game", &wanted(self, None, 0))?;

        for seat in (1..=count).filter(|seat| *seat <= MOST_LINES as Value || *seat == self.player).collect::<Vec<_>>()
        {
            let mut seen = wanted(self, Some(Table::Players), seat);
            seen.extend(wanted(self, Some(Table::Pairs), self.player * (count + 1) + seat));
            seen.retain(|seen| match seen.0 {
                Place::Column(Table::Players, Column::ALIVE) => seen.2 == 0,
                Place::Column(Table::Players, Column::TURNS_TO_MISS | Column::EXTRA_TURNS) => seen.2 != 0,
                Place::Column(Table::Pairs, _) => !self.is_at_its_start(seen),
                _ => true,
            });
            let name = self.executable.show(&mut self.machine, seat, &Type::Player)?;
            self.add_line(&mut lines, &(name + if seat == self.player { " (you)" } else { "" }), &seen)?;
        }
        if count > MOST_LINES as Value {
            lines += &format!("and {} more players\n", count - MOST_LINES as Value);
        }

        // Of the squares, only state that play can change is shown, and only where it isn't as it usually starts.
        let columns = (0..game.columns(Table::Squares).len()).map(Column::from);
        let changing = columns.filter(|column| game.changes_in_play(Table::Squares, *column));
        let (changing, mut shown) = (Vec::from_iter(changing.map(|column| Place::Column(Table::Squares, column))), 0);
        for square in self.machine.rows(Table::Squares) {
            let mut seen = wanted(self, Some(Table::Squares), square);
            seen.retain(|seen| changing.contains(&seen.0) && !self.is_at_its_start(seen));
            if seen.is_empty() {
                continue;
            } else if shown == MOST_LINES {
                return Ok(lines + "and more squares\n");
            }
            let name = self.executable.show(&mut self.machine, square, &Type::Square)?;
            self.add_line(&mut lines, &name, &seen)?;
            shown += 1;
        }
        Ok(lines)
    }

    /// "Player 1: cash 300, hand [2 5]"
    fn add_line(&mut self, lines: &mut String, holder: &str, seen: &[Seen<'a>]) -> Fallible<()> {
        if !seen.is_empty() {
            let words = seen.iter().map(|seen| self.describe(seen)).collect::<Fallible<Vec<_>>>()?;
            *lines += &format!("{holder}: {}\n", words.join(", "));
        }
        Ok(())
    }

    fn describe(&mut self, &(place, variable, value): &Seen<'a>) -> Fallible<String> {
        let (name, of, m) = (variable.name.replace('_', " "), &variable.of, &mut self.machine);
        let items = of.item().map(|_| parts(&m.state, &m.game.types, value, of).count());
        let is_face_down = m.game.is_pile(variable) && m.state.list(value).iter().all(|card| *card == NONE);
        Ok(match (place, items) {
            (Place::Column(Table::Players, Column::ALIVE), _) => "out".to_owned(),
            (Place::Column(Table::Players, Column::SQUARE), _) => format!("on {}", self.executable.show(m, value, of)?),
            (_, Some(cards @ 1..)) if is_face_down => format!("{name} of {}", plural(cards, "card")),
            (_, Some(items)) if items > MOST_ITEMS => format!("{name} of {items} items"),
            (_, Some(_)) if m.game.is_pile(variable) => {
                let cards = m.state.list(value).to_vec();
                let card = of.item().unwrap_or(of);
                let names =
                    cards.into_iter().map(|one| self.executable.show(m, one, card)).collect::<Fallible<Vec<_>>>()?;
                format!("{name} [{}]", names.join(self.between_cards()))
            }
            (_, Some(_)) => format!("{name} [{}]", self.executable.show(m, value, of)?),
            _ => format!("{name} {}", self.executable.show(m, value, of)?),
        })
    }

    pub fn card_name(&self, card: Value) -> &'a str {
        let game = self.executable.game();
        let member = game.cards.as_ref().and_then(|cards| game.types.enums[cards.of].member(card));
        member.map_or("none", |member| member.shown())
    }

    /// A space would not tell cards apart whose titles have one.
    pub fn between_cards(&self) -> &'static str {
        let game = self.executable.game();
        let mut cards = game.cards.iter().flat_map(|cards| game.members(cards.of));
        if cards.any(|card| card.shown().contains(' ')) { ", " } else { " " }
    }

    /// "the stock", "your hand" or "Player 2's hand"
    pub fn pile_name(&mut self, (place, row): Pile) -> String {
        let name = place.variable(self.executable.game()).map_or(String::new(), |pile| pile.name.replace('_', " "));
        let holder = match place.table() {
            Some(Table::Players) if row == self.player => return format!("your {name}"),
            Some(Table::Players) => return format!("{}'s {name}", self.name_of(row)),
            Some(Table::Squares) => Type::Square,
            Some(Table::Pieces) => Type::Piece,
            Some(Table::Pairs) | None => return format!("the {name}"),
        };
        format!("the {name} of {}", self.executable.show(&mut self.machine, row, &holder).unwrap_or_default())
    }
}
