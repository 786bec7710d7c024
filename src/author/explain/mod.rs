//! The merged rules, laid out for a reader, each with the file that it came from.

mod formats;
mod only;
pub mod text;

use std::collections::HashMap;

use serde::Serialize;

use crate::game::loaded::LoadedGame;
use crate::lang::diagnostics::Span;
use crate::lang::ir::{Column, EnumId, EventId, Expr, Game, Owner, SiteId, Table, Value};
use crate::lang::rulefile::{Comments, Data, RuleSet};
use crate::vm::runtime::Machine;
pub use only::explain_only;

#[derive(Serialize)]
pub struct Explanation {
    pub title: Option<String>,
    pub about: Option<String>,
    /// Parents first.
    pub files: Vec<String>,
    pub params: Vec<Param>,
    pub board: Option<Board>,
    /// Dice, state, timers and functions.
    pub declarations: Vec<Entry>,
    pub camps: Vec<Member>,
    pub roles: Vec<Member>,
    pub phases: Vec<Entry>,
    /// Also the decisions.
    pub choices: Vec<Entry>,
    pub strategies: Vec<Entry>,
    pub events: Vec<Event>,
    pub endings: Vec<Entry>,
    pub measures: Vec<Entry>,
    pub input: Option<formats::Input>,
    pub output: Option<formats::Output>,
}

#[derive(Serialize)]
pub struct Param {
    pub name: String,
    /// As TOML.
    pub value: String,
    pub r#type: String,
    pub about: Option<String>,
    pub from: String,
    /// An input gives this, so the value counts only without one.
    pub from_input: bool,
}

#[derive(Serialize)]
pub struct Board {
    pub shape: &'static str,
    /// The first and the last; unknown if an input gives them.
    pub squares: Option<(Value, Value)>,
    pub tiles: Vec<Member>,
    pub maps: Vec<Entry>,
}

#[derive(Serialize)]
pub struct Member {
    pub name: String,
    pub codes: Vec<String>,
    pub title: Option<String>,
    /// A tile's squares, or a role's camp.
    pub detail: Vec<String>,
}

#[derive(Serialize)]
pub struct Event {
    pub name: String,
    pub values: Vec<String>,
    pub choose: bool,
    /// In firing order.
    pub rules: Vec<Entry>,
}

#[derive(Serialize)]
pub struct Entry {
    pub name: String,
    pub from: String,
    /// Such as "tile estate". None for what holds for everyone.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub owner: Option<String>,
    /// With these parameters its condition is never true.
    pub switched_off: bool,
    pub keys: indexmap::IndexMap<String, String>,
}

pub fn params(set: &RuleSet, game: &Game) -> Vec<Param> {
    let input_fields = || {
        set.file
            .input
            .iter()
            .flat_map(|input| input.fields.keys().chain(input.games.iter().flat_map(|games| games.fields.keys())))
    };
    let comments = Comments::of(set);
    let param = |param: &crate::lang::ir::Param| {
        let changed = Some(param.value_span).filter(|span| set.is_merged_later(*span, param.span));
        Param {
            name: param.name.clone(),
            value: param.shown.clone(),
            r#type: game.types.name(&param.of),
            about: changed.into_iter().chain([param.span]).find_map(|span| comments.on(span)),
            from: origin(set, param.value_span),
            from_input: input_fields().any(|field| field.value == param.name),
        }
    };
    game.params.iter().map(param).collect()
}

/// "file:line"
pub fn origin(set: &RuleSet, span: Span) -> String {
    match set.sources.place(span) {
        Some(place) if place.source.name == "--set" => place.source.name.clone(),
        Some(place) => format!("{}:{}", place.source.name, place.line()),
        None => "built in".to_owned(),
    }
}

pub fn explain(set: &RuleSet, loaded: &LoadedGame) -> Explanation {
    let mut explanation = with_every_event(set, loaded);
    explanation.events.retain(|event| !event.rules.is_empty());
    explanation
}

fn with_every_event(set: &RuleSet, loaded: &LoadedGame) -> Explanation {
    let (game, written) = (loaded.game(), Written::new(set));
    let sited = |site: SiteId, when: &Expr| Entry {
        switched_off: *when == Expr::FALSE,
        ..written.entry(&game.sites[site].name, game.sites[site].span)
    };
    let event = |event: &crate::lang::ir::Event| Event {
        name: event.name.clone(),
        values: event.values.iter().map(|(name, ..)| name.clone()).collect(),
        choose: event.choose,
        rules: (event.rules.iter().map(|rule| &game.rules[*rule]))
            .map(|rule| Entry { owner: owner(game, rule.owner), ..without_key(sited(rule.site, &rule.when), "on") })
            .collect(),
    };
    let camp_of = |role: usize| {
        game.deal
            .iter()
            .filter_map(|deal| game.types.enums[EnumId::CAMP].member(deal.role_camps[role]))
            .map(|camp| camp.name.clone())
            .collect()
    };
    Explanation {
        title: game.title.clone(),
        about: set.file.game.about.as_ref().map(|about| about.value.clone()),
        files: set.files_read().collect(),
        params: params(set, game),
        board: board(loaded, &written),
        declarations: declarations(game, &written),
        camps: members(game, EnumId::CAMP, |_| Vec::new()),
        roles: members(game, EnumId::ROLE, camp_of),
        phases: game
            .phases
            .iter()
            .map(|phase| &game.events[phase.event])
            .map(|event| written.entry(&event.name, event.span))
            .collect(),
        choices: game.choices.iter().map(|choice| written.entry(&choice.name, game.sites[choice.site].span)).collect(),
        strategies: set.file.strategies.keys().map(|name| written.flattened(name, name.span)).collect(),
        events: events_in_order(game).map(|id| event(&game.events[id])).collect(),
        endings: game.endings.iter().map(|ending| sited(ending.site, &ending.when)).collect(),
        measures: set.file.measures.keys().map(|name| written.entry(name, name.span)).collect(),
        input: formats::input(&written),
        output: Some(formats::output(game, &written)),
    }
}

fn without_key(mut entry: Entry, key: &str) -> Entry {
    entry.keys.shift_remove(key);
    entry
}

/// The beats as they are played, and then the rest.
fn events_in_order(game: &Game) -> impl Iterator<Item = EventId> {
    let phases = |once| game.phases.iter().filter(move |phase| phase.once == once).map(|phase| phase.event);
    let timers = game.timers.iter().map(|timer| timer.event);
    let steps = [EventId::SETUP]
        .into_iter()
        .chain(phases(true))
        .chain(timers)
        .chain([EventId::ROUND_START])
        .chain(phases(false));
    let others = (0..game.events.len()).map(EventId::from).filter(|event| *event != EventId::END);
    steps
        .chain([EventId::MISSED_TURN, EventId::ROUND_END])
        .chain(others)
        .chain([EventId::END])
        .collect::<indexmap::IndexSet<_>>()
        .into_iter()
}

fn owner(game: &Game, owner: Owner) -> Option<String> {
    let (kind, value) = match owner {
        Owner::Game => return None,
        Owner::Tile(tile) => (EnumId::TILE, tile),
        Owner::Camp(camp) => (EnumId::CAMP, camp),
        Owner::Role(role) => (EnumId::ROLE, role),
    };
    let kind = &game.types.enums[kind];
    Some(format!("{} {}", kind.name, kind.member(value)?.name))
}

fn members(game: &Game, kind: EnumId, detail: impl Fn(usize) -> Vec<String>) -> Vec<Member> {
    let member = |(index, member): (usize, &crate::lang::ir::Member)| Member {
        name: member.name.clone(),
        codes: member.codes.clone(),
        title: member.title.clone(),
        detail: detail(index),
    };
    game.members(kind).iter().enumerate().map(member).collect()
}

fn board(loaded: &LoadedGame, written: &Written<'_>) -> Option<Board> {
    let shape = loaded.game().board.as_ref()?.topology.name();
    let opening = loaded.opening().and_then(Result::ok);
    let squares_with = |m: &Machine, tile: usize| {
        let name = |square| m.square_name(square).unwrap_or_else(|| square.to_string());
        m.squares()
            .filter(|square| m.state.field(Table::Squares, *square, Column::TILE) == tile as Value)
            .map(name)
            .collect()
    };
    let maps = written.set.file.board.iter().flat_map(|board| board.maps.keys());
    Some(Board {
        shape,
        squares: opening.as_ref().map(|m| m.squares().into_inner()),
        tiles: members(loaded.game(), EnumId::TILE, |tile| {
            opening.as_ref().map(|m| squares_with(m, tile)).unwrap_or_default()
        }),
        maps: maps.map(|name| written.entry(&format!("board.maps.{name}"), name.span)).collect(),
    })
}

fn declarations(game: &Game, written: &Written<'_>) -> Vec<Entry> {
    let file = &written.set.file;
    let dice = file.dice.keys().map(|name| (format!("dice.{name}"), name.span));
    let holders = [
        ("game", &game.globals),
        ("player", game.columns(Table::Players)),
        ("square", game.columns(Table::Squares)),
        ("pair", game.columns(Table::Pairs)),
        ("piece", game.columns(Table::Pieces)),
    ];
    let state = holders.into_iter().flat_map(|(holder, variables)| {
        // The name of a camp's state says whose it is already.
        let path = move |name: &str| if name.contains('.') { name.to_owned() } else { format!("{holder}.{name}") };
        variables.iter().map(move |variable| (path(&variable.name), variable.span))
    });
    let functions = file.functions.keys().map(|name| (format!("functions.{name}"), name.span));
    let with_fields = file.enums.iter().filter(|(_, members)| members.as_table().is_some());
    with_fields
        .map(|(name, _)| (format!("enums.{name}"), name.span))
        .chain(file.pieces.keys().map(|name| (format!("pieces.{name}"), name.span)))
        .chain(file.packs.keys().map(|name| (format!("packs.{name}"), name.span)))
        .chain(dice)
        .chain(state)
        .chain(functions)
        .filter(|(_, span)| *span != Span::default())
        .map(|(name, span)| with_a_key_for_each_card(written.entry(&name, span), file))
        .collect()
}

/// The rules of cards are shown with their events.
fn with_a_key_for_each_card(mut entry: Entry, file: &crate::lang::rulefile::model::RuleFile) -> Entry {
    let pack = entry.name.strip_prefix("packs.").and_then(|name| file.packs.get(name));
    if let Some(cards) = pack.and_then(|pack| pack.cards.as_ref()?.as_table()) {
        entry.keys.shift_remove("cards");
        entry.keys.extend(cards.iter().map(|(name, fields)| (format!("cards.{name}"), fields.plain())));
    }
    entry
}

/// What the files say, by the place of its key.
struct Written<'a> {
    set: &'a RuleSet,
    by_key: HashMap<Span, &'a Data>,
}

impl<'a> Written<'a> {
    fn new(set: &'a RuleSet) -> Self {
        let (mut by_key, mut pending) = (HashMap::new(), vec![&set.tree]);
        while let Some(data) = pending.pop() {
            let Data::Table(table) = data else { continue };
            for (key, item) in table.iter() {
                // A short form's own key has the place of the entry's, and comes second.
                by_key.entry(key.span).or_insert(&item.value);
                pending.push(item);
            }
        }
        Self { set, by_key }
    }

    /// With a key for each value in its inner tables, such as `params.nerve`.
    fn flattened(&self, name: &str, span: Span) -> Entry {
        let mut entry = Entry { keys: Default::default(), ..self.entry(name, span) };
        let mut pending: Vec<(String, &Data)> =
            self.by_key.get(&span).map(|data| (String::new(), *data)).into_iter().collect();
        while let Some((path, data)) = pending.pop() {
            let Data::Table(table) = data else {
                entry.keys.insert(
                    path.trim_start_matches('.').trim_end_matches(".value").to_owned(),
                    data.plain().trim().to_owned(),
                );
                continue;
            };
            let inner = table.iter().rev().filter(|(key, _)| !key.starts_with('\0'));
            pending.extend(inner.map(|(key, item)| (format!("{path}.{key}"), &item.value)));
        }
        entry
    }

    fn entry(&self, name: &str, span: Span) -> Entry {
        let keys = match self.by_key.get(&span) {
            Some(Data::Table(table)) => {
                table.iter().map(|(key, item)| (key.value.clone(), item.plain().trim().to_owned())).collect()
            }
            Some(value) => [("value".to_owned(), value.plain())].into(),
            None => Default::default(),
        };
        Entry { name: name.to_owned(), from: origin(self.set, span), owner: None, switched_off: false, keys }
    }
}
