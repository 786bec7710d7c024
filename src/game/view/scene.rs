//! What lies on the table, as one seat sees it: the players, the piles of cards, and the state that is worth showing.

use std::collections::BTreeMap;

use serde::Serialize;

use super::View;
use super::position::Seen;
use crate::lang::diagnostics::plural;
use crate::lang::ir::{Column, NONE, Table, Type, Value};
use crate::vm::flat::Place;
use crate::vm::runtime::parts;

const MOST_ITEMS: usize = 20;
const MOST_CARDS: usize = 300;
/// Of a holder with more state than this, what is as it started is left out.
const FEW_FACTS: usize = 5;

#[derive(Serialize)]
pub struct Scene {
    pub players: Vec<Person>,
    pub table: Belongings,
    /// The lines of the rule file's position that belong to no player and no pile.
    pub notes: Vec<String>,
    /// Those that lie face up.
    pub cards: BTreeMap<Value, CardFace>,
}

#[derive(Serialize)]
pub struct Person {
    pub seat: Value,
    pub name: String,
    pub is_out: bool,
    pub has_won: bool,
    /// The lines of the position that begin with their name, without it.
    pub notes: Vec<String>,
    #[serde(flatten)]
    pub belongings: Belongings,
}

#[derive(Default, Serialize)]
pub struct Belongings {
    /// Each is a name and a value, one of which may be empty.
    pub facts: Vec<(String, String)>,
    pub piles: Vec<Heap>,
}

#[derive(Serialize)]
pub struct Heap {
    pub name: String,
    /// What the position calls it.
    pub caption: Option<String>,
    pub count: usize,
    /// From the top. Empty if they lie face down.
    pub cards: Vec<Value>,
    pub is_secret: bool,
    /// The options of the question are among its cards.
    pub is_offered: bool,
    #[serde(skip)]
    pub(super) place: Place,
}

#[derive(Serialize)]
pub struct CardFace {
    pub title: String,
    /// Its fields that name something, such as a rank and a suit. Each comes with its place among its kind.
    pub kinds: Vec<(String, Value)>,
    pub numbers: Vec<(String, Value)>,
    pub texts: Vec<String>,
}

impl<'a> View<'a> {
    /// `position` is that of the rule file, if it has one. Beside it, only cards and players' secrets are shown.
    pub fn scene(&mut self, position: Option<&str>) -> Scene {
        let (count, is_brief) = (self.machine.state.player_count(), position.is_some());
        let mut scene = Scene {
            players: Vec::new(),
            table: self.belongings(Vec::from_iter(self.row(None, 0)), is_brief),
            notes: Vec::new(),
            cards: BTreeMap::new(),
        };
        for seat in 1..=count {
            let mut seen = Vec::from_iter(self.row(Some(Table::Players), seat));
            // In fog no state is listed, but the end hides nothing.
            let is_known =
                self.player == 0 || seen.iter().any(|seen| seen.0 == Place::Column(Table::Players, Column::ALIVE));
            let is_out = is_known && self.machine.state.field(Table::Players, seat, Column::ALIVE) == 0;
            if !is_brief {
                let notes = self.row(Some(Table::Pairs), self.player * (count + 1) + seat);
                seen.extend(notes.filter(|seen| !self.is_at_its_start(seen)));
            }
            scene.players.push(Person {
                seat,
                name: self.name_of(seat),
                is_out,
                has_won: self.machine.state.winners().contains(&seat),
                notes: Vec::new(),
                belongings: self.belongings(seen, is_brief),
            });
        }
        let cards = Vec::from_iter(scene.piles(self.player).flat_map(|pile| pile.cards.clone()));
        scene.cards = cards.into_iter().map(|card| (card, self.card_face(card))).collect();
        position.iter().flat_map(|text| text.lines()).for_each(|line| scene.place_line(line, self.player));
        scene
    }

    /// Once nothing is secret: the role of each seat, or its camp.
    pub fn part_of(&mut self, seat: Value) -> Option<String> {
        let game = self.executable.game();
        game.deal.as_ref()?;
        for column in [Column::ROLE, Column::CAMP] {
            let value = self.machine.state.field(Table::Players, seat, column);
            if value != NONE {
                return self.executable.show(&mut self.machine, value, &game.columns(Table::Players)[column].of).ok();
            }
        }
        None
    }

    fn belongings(&mut self, seen: Vec<Seen<'a>>, is_brief: bool) -> Belongings {
        let (game, mut all) = (self.executable.game(), Belongings::default());
        let is_crowded = seen.iter().filter(|seen| seen.1.span != Default::default()).count() > FEW_FACTS;
        for seen in seen {
            if game.is_pile(seen.1) {
                all.piles.push(self.heap(&seen));
            } else if (!is_brief || (seen.1.is_secret && seen.0.table().is_some()))
                && !(is_crowded && self.is_at_its_start(&seen))
            {
                all.facts.extend(self.fact(&seen));
            }
        }
        all
    }

    fn heap(&self, &(place, variable, list): &Seen<'a>) -> Heap {
        let cards = self.machine.state.list(list);
        Heap {
            name: variable.name.replace('_', " "),
            caption: None,
            count: cards.len(),
            cards: cards.iter().copied().filter(|card| *card != NONE).take(MOST_CARDS).collect(),
            is_secret: variable.is_secret,
            is_offered: false,
            place,
        }
    }

    /// `None` for what is false, empty or nobody, and for a number that only stands for "not yet".
    fn fact(&mut self, seen: &Seen<'a>) -> Option<(String, String)> {
        let &(place, variable, value) = seen;
        let (name, of) = (variable.name.replace('_', " "), &variable.of);
        let items = of.item().map(|_| parts(&self.machine.state, &self.machine.game.types, value, of).count());
        let is_blank = match (of, items) {
            (_, Some(items)) => items == 0,
            (Type::Int, _) if variable.span == Default::default() => value == 0,
            (Type::Int, _) => self.is_at_its_start(seen) && (value < 0 || (value == 0 && variable.is_secret)),
            // A square that the game only keeps a note of is no news beside the board.
            (Type::Square, _) if place.table().is_none() => true,
            _ => value == of.blank(),
        };
        if is_blank || variable.is_bookkeeping() || place == Place::Column(Table::Players, Column::ALIVE) {
            return None;
        }
        let text = match items {
            Some(items) if items > MOST_ITEMS => plural(items, "item"),
            _ => self.executable.show(&mut self.machine, value, of).ok()?,
        };
        Some(match place {
            _ if *of == Type::Bool => (name.trim_start_matches("is ").to_owned(), String::new()),
            Place::Column(Table::Players, Column::SQUARE) => ("on".to_owned(), text),
            _ => (name, text),
        })
    }

    fn card_face(&self, card: Value) -> CardFace {
        let (game, title) = (self.executable.game(), self.card_name(card).to_owned());
        let mut face = CardFace { title, kinds: Vec::new(), numbers: Vec::new(), texts: Vec::new() };
        for field in game.cards.iter().flat_map(|cards| &game.types.enums[cards.of].fields) {
            let Some(&value) = field.values.get(card as usize).filter(|value| **value != field.of.blank()) else {
                continue;
            };
            match &field.of {
                Type::Enum(kind) => {
                    face.kinds.extend(game.types.enums[*kind].member(value).map(|it| (it.shown().to_owned(), value)))
                }
                Type::Int => face.numbers.push((field.name.replace('_', " "), value)),
                Type::Text => face.texts.push(self.machine.any_text(value).into_owned()),
                _ => {}
            }
        }
        face
    }
}

impl Scene {
    /// This seat's own come first, and then those of the game.
    pub(super) fn piles(&mut self, seat: Value) -> impl Iterator<Item = &mut Heap> {
        let (own, others): (Vec<_>, Vec<_>) = self.players.iter_mut().partition(|person| person.seat == seat);
        let [own, others] = [own, others].map(|people| people.into_iter().flat_map(|it| &mut it.belongings.piles));
        own.chain(&mut self.table.piles).chain(others)
    }

    /// A line that only lists a pile gives it its caption, and one about a player stands with them.
    fn place_line(&mut self, line: &str, seat: Value) {
        if let Some((caption, listed)) = line.rsplit_once(": ") {
            let titles = BTreeMap::from_iter(self.cards.iter().map(|(card, face)| (*card, face.title.clone())));
            let is_listed = |pile: &Heap| {
                let words_of_pile = pile.cards.iter().flat_map(|card| sorted_words(&titles[card]));
                let mut words = Vec::from_iter(words_of_pile);
                words.sort_unstable();
                !words.is_empty() && pile.caption.is_none() && words == sorted_words(listed)
            };
            if let Some(pile) = self.piles(seat).find(|pile| is_listed(pile)) {
                pile.caption = Some(caption.to_owned());
                return;
            }
        }
        for person in &mut self.players {
            if let Some(rest) = line.strip_prefix(&person.name)
                && rest.starts_with([' ', ':'])
            {
                return person.notes.push(rest.trim_start_matches([' ', ':']).to_owned());
            }
        }
        self.notes.push(line.to_owned());
    }
}

fn sorted_words(text: &str) -> Vec<&str> {
    let mut words = Vec::from_iter(text.split([' ', ',']).filter(|word| !word.is_empty()));
    words.sort_unstable();
    words
}
