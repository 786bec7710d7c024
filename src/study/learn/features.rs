//! Proposes features, from the types of a choice and of the state, and from the file's own functions.
//!
//! Each is written as text, and the type checker says whether a strategy may read it. The plainest come first.

use std::collections::{HashSet, VecDeque};

use super::model::{Feature, Head, Kind, Spread, Topic};
use super::writing::quoted;
use crate::lang::ir::{ChoiceId, ChoiceKind, EnumId, Game, Slot, Table, Type, Value};
use crate::lang::rulefile::{At, Data, RuleSet};
use crate::lang::syntax::words;
use crate::lang::typecheck::{About, Examiner};
use crate::vm::runtime::Machine;

/// For a question, and for each kind of option.
const MOST_PROPOSED: usize = 250;
/// In terms of code, with its functions written out.
const LARGEST_FEATURE: u64 = 1_000;
/// An enumeration with no more members has a condition for each.
const FEW_MEMBERS: usize = 14;
const NAMED_SQUARES: usize = 150;
const CAMPS_APART: usize = 8;
/// The ways that are tried to give a function its other values.
const CALLS: usize = 4;
/// A subject at this depth is read, but leads to no other.
const DEEPEST: u8 = 2;

/// A value that features are about.
#[derive(Clone)]
struct Subject {
    text: String,
    of: Type,
    /// What must hold for it to be read.
    guards: Vec<String>,
    may_be_absent: bool,
    /// How many steps it is from the option, or from the state.
    depth: u8,
}

pub struct Proposer<'p, 'a> {
    examiner: &'p mut Examiner<'a>,
    set: &'a RuleSet,
    game: Game,
    seated: &'p Machine,
    functions: Vec<(String, Vec<Type>)>,
    choice: ChoiceId,
    about: About,
    /// The choice's values, and the parts of the option.
    given: Vec<Subject>,
    /// The state that the player sees, and what functions make of it.
    surroundings: Vec<Subject>,
    pending: VecDeque<Subject>,
    tried: HashSet<String>,
    found: Vec<Feature>,
}

fn nothing(of: &Type) -> &'static str {
    match of {
        Type::Player => "nobody",
        Type::Square => "nowhere",
        Type::Int => "0",
        Type::Bool => "false",
        _ => "none",
    }
}

fn add_words<'d>(data: &'d Data, found: &mut HashSet<&'d str>) {
    match data {
        Data::Text(text) => found.extend(words(text)),
        Data::List(items) => items.iter().for_each(|item| add_words(item, found)),
        Data::Table(table) => table.values().for_each(|item| add_words(item, found)),
        Data::Number(_) | Data::Bool(_) => {}
    }
}

impl Subject {
    fn given(text: &str, of: &Type) -> Self {
        Self { text: text.to_owned(), of: of.clone(), guards: Vec::new(), may_be_absent: false, depth: 0 }
    }

    /// Where it is there, so that its fields can be read.
    fn present(&self) -> Self {
        let mut present = Self { may_be_absent: false, ..self.clone() };
        if self.may_be_absent {
            present.guards.push(format!("{} != {}", self.text, nothing(&self.of)));
        }
        present
    }
}

impl<'p, 'a> Proposer<'p, 'a> {
    pub fn new(examiner: &'p mut Examiner<'a>, set: &'a RuleSet, seated: &'p Machine) -> Self {
        // What only a strategy calls is that strategy's opinion, and no part of the game.
        let (mut of_strategies, mut of_rules) = (HashSet::new(), HashSet::new());
        for (key, table) in set.tree.as_table().into_iter().flat_map(|tree| tree.iter()) {
            add_words(table, if key.as_str() == "strategies" { &mut of_strategies } else { &mut of_rules });
        }
        let mut functions = examiner.functions();
        functions.retain(|(name, _)| of_rules.contains(name.as_str()) || !of_strategies.contains(name.as_str()));
        Self {
            game: examiner.game().clone(),
            functions,
            examiner,
            set,
            seated,
            choice: ChoiceId(0),
            about: About::Question,
            given: Vec::new(),
            surroundings: Vec::new(),
            pending: VecDeque::new(),
            tried: HashSet::new(),
            found: Vec::new(),
        }
    }

    pub fn topics(mut self) -> Vec<Topic> {
        // A rule on several events is a decision on each, and a strategy cannot tell those apart.
        let decisions = || self.game.choices.iter().filter(|choice| choice.called().is_none());
        let has_own_name = |id: &ChoiceId| {
            let choice = &self.game.choices[*id];
            choice.called().is_some() || decisions().filter(|other| other.name == choice.name).count() == 1
        };
        let choices = Vec::from_iter((0..self.game.choices.len()).map(ChoiceId::from).filter(has_own_name));
        choices.into_iter().map(|choice| self.topic(choice)).collect()
    }

    fn topic(&mut self, id: ChoiceId) -> Topic {
        (self.choice, self.about) = (id, About::Question);
        let choice = self.game.choices[id].clone();
        let values = choice.values.iter().filter(|(name, ..)| name != "player");
        self.given = values.map(|(name, of, _)| Subject::given(name, of)).collect();
        self.given.retain(|value| self.examiner.check(id, About::Question, &value.text).is_some());
        let camps = self.game.members(EnumId::CAMP).len();
        let is_by_camp =
            (2..=CAMPS_APART).contains(&camps) && self.examiner.check(id, self.about, "player.camp").is_some();
        let context = self.context();
        let (kind, heads) = match &choice.kind {
            ChoiceKind::Called(called) if called.options.is_none() => (Kind::YesOrNo, vec![Head::default()]),
            ChoiceKind::Called(called) => {
                let features = self.of_options(About::Option, Subject::given("option", &called.of));
                (
                    if called.pass.is_some() { Kind::OptionsOrPass } else { Kind::Options },
                    vec![Head::new(None, features)],
                )
            }
            ChoiceKind::Decision { pass } => {
                let mut heads = Vec::new();
                for (rule, pick) in Vec::from_iter(
                    self.game.offers_of(id).map(|(id, offer)| (id, offer.name.clone().zip(offer.of.clone()))),
                ) {
                    let features =
                        pick.map(|(name, of)| self.of_options(About::Offer(rule), Subject::given(&name, &of)));
                    heads.push(Head::new(Some(rule), features.unwrap_or_default()));
                }
                heads.extend(pass.iter().map(|_| Head::default()));
                (Kind::Decision, heads)
            }
        };
        Topic { choice: id, kind, is_by_camp, context, heads, atoms: Vec::new(), blocks: 0..0 }
    }

    // ---- Trying a text

    fn derive(&mut self, from: &Subject, text: String) -> Option<Subject> {
        if self.found.len() >= MOST_PROPOSED || !self.tried.insert(text.clone()) {
            return None;
        }
        let (_, of) = self.examiner.check(self.choice, self.about, &text)?;
        let may_be_absent = matches!(of, Type::Player | Type::Square | Type::Piece | Type::Enum(_));
        Some(Subject { text, of, guards: from.guards.clone(), may_be_absent, depth: from.depth + 1 })
    }

    /// Its turn comes after all that is plainer.
    fn follow(&mut self, from: &Subject, text: String) {
        let derived = self.derive(from, text);
        self.pending.extend(derived);
    }

    fn propose(&mut self, from: &Subject, text: String) {
        if let Some(derived) = self.derive(from, text) {
            self.keep(&derived);
        }
    }

    fn keep(&mut self, subject: &Subject) {
        let (own, guard) = (&subject.text, subject.guards.join(" and "));
        let text = match &subject.of {
            Type::Text | Type::Player | Type::Piece | Type::List(_) | Type::Record(_) => return,
            _ if guard.is_empty() => own.clone(),
            Type::Bool => format!("{guard} and {own}"),
            of => format!("(if {guard} {{ {own} }} else {{ {} }})", nothing(of)),
        };
        if let Some((expr, of)) = self.examiner.check(self.choice, self.about, &text)
            && expr.size() <= LARGEST_FEATURE
        {
            let (is_name, is_advice) = (subject.depth == 0, self.is_advice(own, &of));
            self.found.push(Feature {
                text,
                expr,
                of,
                is_name,
                spread: Spread::default(),
                is_advice,
                is_retired: false,
            });
        }
    }

    /// A name for the items of a query, which hides none of the choice's.
    fn item_name(&self, of: &Type) -> String {
        let mut name = self.game.types.name(of).chars().find(char::is_ascii_lowercase).unwrap_or('x').to_string();
        while self.given.iter().any(|given| given.text.split('.').next() == Some(&name)) {
            name.push('_');
        }
        name
    }

    fn state_of(&self, table: Table) -> Vec<(String, Type)> {
        self.game.columns(table).iter().map(|variable| (variable.name.clone(), variable.of.clone())).collect()
    }

    fn fields_of(&self, of: &Type) -> Vec<(String, Type)> {
        let Type::Enum(id) = of else { return Vec::new() };
        self.game.types.enums[*id].fields.iter().map(|field| (field.name.clone(), field.of.clone())).collect()
    }

    /// Each in quotes, if they are few.
    fn few_members(&self, of: &Type) -> Vec<String> {
        match of {
            Type::Enum(id) if self.game.members(*id).len() <= FEW_MEMBERS => {
                self.game.types.enums[*id].names().map(quoted).collect()
            }
            _ => Vec::new(),
        }
    }

    /// The state of squares that names a player.
    fn owners(&self) -> Vec<String> {
        let state = self.state_of(Table::Squares).into_iter();
        state.filter(|(_, of)| *of == Type::Player).map(|(name, _)| name).collect()
    }

    /// The calls of the file's functions that are given the subject.
    fn calls(&self, subject: &Subject) -> Vec<String> {
        let mut calls = Vec::new();
        for (name, takes) in &self.functions {
            let mut ways: Vec<Vec<&str>> = vec![Vec::new()];
            for of in takes {
                let given = self.given.iter().filter(|given| given.text != subject.text);
                let fitting = given.chain([subject]).filter(|value| value.of == *of).map(|value| value.text.as_str());
                let mut values = Vec::from_iter(fitting);
                if *of == Type::Player {
                    values.insert(0, "player");
                    values.extend((subject.of != Type::Player).then_some("next(player)"));
                }
                let longer = ways.iter().flat_map(|way| {
                    values.iter().filter(|value| !way.contains(value)).map(|value| [way.as_slice(), &[value]].concat())
                });
                ways = longer.take(MOST_PROPOSED).collect();
            }
            let ways = ways.iter().filter(|way| way.contains(&subject.text.as_str())).take(CALLS);
            calls.extend(ways.map(|way| format!("{name}({})", way.join(", "))));
        }
        calls
    }

    /// The file's own `usual` or `prefer`, as an operand on one line.
    fn usual_play(&self) -> [Option<String>; 2] {
        let choice = &self.game.choices[self.choice];
        let Some(spec) = self.set.file.choices.get(choice.name.as_str()).filter(|_| choice.called().is_some()) else {
            return [None, None];
        };
        [&spec.usual, &spec.prefer].map(|given| match given {
            Some(At { value: Data::Text(text), .. }) if !text.contains('#') => {
                Some(format!("({})", Vec::from_iter(text.trim().lines().map(str::trim)).join(" ")))
            }
            _ => None,
        })
    }

    /// Whether it is the file's usual play, or a number that that works out for an option.
    fn is_advice(&self, text: &str, of: &Type) -> bool {
        let is_a_rating = self.about == About::Option && *of == Type::Int && text.ends_with("option)");
        self.usual_play().iter().flatten().any(|usual| text.ends_with(usual) || (is_a_rating && usual.contains(text)))
    }

    // ---- The question

    fn context(&mut self) -> Vec<Feature> {
        let (root, player) = (Subject::given("", &Type::Int), Subject::given("player", &Type::Player));
        self.tried.clear();
        self.pending.extend(self.given.clone());
        self.follow(&root, "round".to_owned());
        if let [Some(usual), _] = self.usual_play()
            && self.game.choices[self.choice].called().is_some_and(|called| called.options.is_none())
        {
            self.follow(&root, usual);
        }
        let mut own = Vec::new();
        for (name, takes) in self.functions.clone() {
            match &takes[..] {
                [] => self.follow(&root, name),
                [Type::Player] => own.push((format!("{name}("), ")")),
                [of @ Type::Enum(_)] => self.calls_as_written(&name, of),
                _ => {}
            }
        }
        own.extend(self.state_of(Table::Players).into_iter().map(|(name, _)| (format!(".{name}"), "")));
        let of_player = |(start, end): &(String, &str), whose: &str| match *end {
            "" => format!("{whose}{start}"),
            _ => format!("{start}{whose}{end}"),
        };
        own.iter().for_each(|reading| self.follow(&root, of_player(reading, "player")));
        for name in Vec::from_iter(self.game.globals.iter().map(|variable| variable.name.clone())) {
            self.follow(
                &root,
                if name.starts_with("camp.") { format!("player.{name}") } else { format!("game.{name}") },
            );
        }
        self.surroundings = self.pending.iter().cloned().collect();

        let other = self.item_name(&Type::Player);
        for reading in &own {
            let text = match self.seated.state.player_count() {
                1 => continue,
                2 => of_player(reading, "next(player)"),
                _ => format!("max({other} in players if {other} != player: {})", of_player(reading, &other)),
            };
            let derived = self.derive(&root, text).filter(|derived| matches!(derived.of, Type::Int | Type::Bool));
            self.pending.extend(derived);
        }
        self.follow(&root, "player.seat".to_owned());
        self.follow(&root, "count(living)".to_owned());
        let square = self.item_name(&Type::Square);
        for owner in self.owners() {
            self.follow(&root, format!("count({square} in squares: {square}.{owner} == player)"));
            self.follow(&root, format!("count({square} in squares: {square}.{owner} == nobody)"));
        }
        while let Some(subject) = self.pending.pop_front() {
            self.describe_surroundings(&subject, &player);
        }
        std::mem::take(&mut self.found)
    }

    /// Such as `left('gold')`: the rules would not ask that if it did not matter.
    fn calls_as_written(&mut self, function: &str, of: &Type) {
        let Type::Enum(id) = of else { return };
        let files = Vec::from_iter(self.set.files.iter().map(|(file, _)| self.set.sources.text(*file)));
        let calls = self.game.types.enums[*id].names().map(|member| format!("{function}({})", quoted(member)));
        for call in Vec::from_iter(calls.filter(|call| files.iter().any(|file| file.contains(call)))) {
            self.follow(&Subject::given("", of), call);
        }
    }

    fn describe_surroundings(&mut self, subject: &Subject, player: &Subject) {
        let (text, present) = (&subject.text, subject.present());
        match &subject.of {
            Type::Int | Type::Bool => return self.keep(subject),
            Type::Player => self.propose(subject, format!("{text} == {}", player.text)),
            Type::Enum(EnumId::CAMP) if text == "player.camp" => return,
            of @ Type::Enum(_) => {
                self.few_members(of).iter().for_each(|member| self.propose(subject, format!("{text} == {member}")))
            }
            Type::Square => self.propose(&present, format!("{text}.number")),
            Type::List(_) => self.follow(subject, format!("count({text})")),
            Type::Text | Type::Piece | Type::Record(_) => {}
        }
        if subject.depth >= DEEPEST {
            return;
        }
        if subject.depth == 0 || !matches!(subject.of, Type::Player | Type::Square) {
            self.calls(subject).into_iter().for_each(|call| self.follow(&present, call));
        }
        let fields = match &subject.of {
            Type::List(item) => return self.describe_items(subject, item),
            Type::Square if subject.depth == 0 => self.state_of(Table::Squares),
            Type::Player if subject.depth == 0 => {
                let notes = self.state_of(Table::Pairs);
                notes.iter().for_each(|(name, _)| self.follow(subject, format!("player.{name}[{text}]")));
                self.state_of(Table::Players)
            }
            Type::Record(id) => self.game.types.records[*id].0.clone(),
            of => self.fields_of(of),
        };
        fields.iter().for_each(|(name, _)| self.follow(&present, format!("{text}.{name}")));
    }

    fn describe_items(&mut self, list: &Subject, item: &Type) {
        let (text, x) = (&list.text, self.item_name(item));
        let mut texts = Vec::new();
        if *item == Type::Int {
            texts.push(format!("sum({text})"));
            texts.push(format!("count({x} in {text}: {x} > 0)"));
        }
        for (field, of) in self.fields_of(item) {
            match of {
                Type::Int => texts.push(format!("sum({x} in {text}: {x}.{field})")),
                Type::Bool => texts.push(format!("count({x} in {text}: {x}.{field})")),
                _ => {}
            }
        }
        texts.into_iter().for_each(|text| self.follow(list, text));
        // These are many, so they come after all else.
        let counts = self.few_members(item).into_iter().map(|member| format!("count({x} in {text}: {x} == {member})"));
        if self.about != About::Question || self.fields_of(item).len() < 3 {
            counts.for_each(|count| self.follow(list, count));
        }
    }

    // ---- The options

    fn of_options(&mut self, about: About, option: Subject) -> Vec<Feature> {
        self.about = about;
        self.tried.clear();
        if self.examiner.check(self.choice, about, &option.text).is_none() {
            return Vec::new();
        }
        let (values, mut parts) = (self.given.clone(), vec![option.clone()]);
        if let Type::Record(id) = option.of {
            let fields = self.game.types.records[id].0.iter();
            parts.extend(fields.map(|(name, of)| Subject::given(&format!("{}.{name}", option.text), of)));
        }
        self.given.retain(|value| value.text != option.text);
        self.given.splice(0..0, parts.clone());
        self.pending.extend(parts.clone());
        let [usual, prefer] = self.usual_play();
        for text in usual.map(|usual| format!("option == {usual}")).into_iter().chain(prefer) {
            self.propose(&option, text);
        }
        for (first, second) in parts.iter().flat_map(|first| parts.iter().map(move |second| (first, second))) {
            if first.text != second.text {
                self.describe_pair(first, second);
            }
        }
        while let Some(subject) = self.pending.pop_front() {
            self.describe_option(&subject);
        }
        self.given = values;
        self.found.sort_by_key(|feature| if feature.is_name || feature.is_advice { 0 } else { feature.text.len() });
        std::mem::take(&mut self.found)
    }

    /// Two fields of a record.
    fn describe_pair(&mut self, first: &Subject, second: &Subject) {
        let (a, b) = (&first.text, &second.text);
        match (&first.of, &second.of) {
            (Type::Square, Type::Square) => {
                self.follow(first, format!("({b}.row - {a}.row)"));
                self.follow(first, format!("abs({b}.row - {a}.row)"));
                self.follow(first, format!("abs({b}.column - {a}.column)"));
                // As if whatever is on the first went to the second.
                let state = self.state_of(Table::Squares).into_iter().skip(1);
                let moved = state.filter(|(_, of)| !of.is_compound() && *of != Type::Text);
                let steps = moved.map(|(name, of)| format!("{b}.{name} = {a}.{name}; {a}.{name} = {}", nothing(&of)));
                let steps = Vec::from_iter(steps).join("; ");
                self.try_steps(first, self.calls_for_players(), &steps);
            }
            (Type::Int, Type::Int) => {
                for list in self.lists_of(&Type::Int) {
                    self.follow(first, format!("({list}[{a}] - {b})"));
                }
            }
            _ => {}
        }
    }

    fn calls_for_players(&self) -> Vec<String> {
        let functions = self.functions.iter().filter(|(_, takes)| takes[..] == [Type::Player]);
        functions.flat_map(|(name, _)| ["player", "next(player)"].map(|whose| format!("{name}({whose})"))).collect()
    }

    fn try_steps(&mut self, subject: &Subject, calls: Vec<String>, steps: &str) {
        for call in calls {
            let value = match self.examiner.check(self.choice, self.about, &call) {
                Some((_, Type::Int | Type::Bool)) => call,
                Some((_, Type::List(_))) => format!("count({call})"),
                _ => continue,
            };
            self.follow(&Subject { depth: DEEPEST, ..subject.clone() }, format!("({value} after {{ {steps} }})"));
        }
    }

    fn lists_of(&self, item: &Type) -> Vec<String> {
        let lists = self.surroundings.iter().filter(|list| list.of.item() == Some(item));
        lists.map(|list| list.text.clone()).collect()
    }

    fn describe_option(&mut self, subject: &Subject) {
        let (text, present) = (&subject.text, subject.present());
        match &subject.of {
            Type::Player => {
                self.propose(subject, format!("{text} == player"));
                if subject.depth > 0 {
                    return self.propose(&present, format!("{text} != player"));
                }
                self.propose(subject, format!("{text} == next(player)"));
            }
            Type::List(_) => self.propose(subject, format!("count({text})")),
            Type::Square if subject.depth > 0 || self.seated.squares().count() > NAMED_SQUARES => {}
            _ => self.keep(subject),
        }
        if subject.depth >= DEEPEST {
            return;
        }
        let alike = self.surroundings.iter().filter(|other| other.of == subject.of && other.text != "round");
        if (subject.depth == 0 && !subject.of.is_compound()) || matches!(subject.of, Type::Enum(_)) {
            for other in Vec::from_iter(alike.map(|other| other.text.clone())) {
                self.follow(subject, format!("{text} == {other}"));
            }
        }
        match &subject.of {
            Type::Enum(_) => self.describe_member(&present),
            Type::Square => self.describe_square(&present),
            Type::Piece => self.describe_piece(&present),
            Type::Player => {
                let (notes, state) = (self.state_of(Table::Pairs), self.state_of(Table::Players));
                notes.iter().for_each(|(name, _)| self.follow(subject, format!("player.{name}[{text}]")));
                let deepest = Subject { depth: DEEPEST, ..subject.clone() };
                state.iter().for_each(|(name, _)| self.follow(&deepest, format!("{text}.{name}")));
            }
            Type::List(item) if subject.depth == 0 => {
                let x = self.item_name(item);
                self.follow(subject, format!("sum({x} in {text}: count({x}2 in {text}: {x}2 == {x}))"));
                self.describe_items(subject, item);
            }
            Type::Int if subject.depth == 0 => self.describe_number(subject),
            _ => {}
        }
        if subject.depth == 0 || subject.of == Type::Square {
            self.calls(subject).into_iter().for_each(|call| self.follow(&present, call));
        }
    }

    fn describe_member(&mut self, member: &Subject) {
        let (text, x, fields) = (&member.text, self.item_name(&member.of), self.fields_of(&member.of));
        let lists = self.lists_of(&member.of);
        lists.iter().for_each(|list| self.follow(member, format!("count({x} in {list}: {x} == {text})")));
        fields.iter().for_each(|(field, _)| self.follow(member, format!("{text}.{field}")));
        // Members without fields of their own, such as ranks, differ in their order.
        if fields.is_empty() {
            self.follow(member, format!("{text}.number"));
        }
        for (field, _) in fields.iter().filter(|(_, of)| matches!(of, Type::Enum(_))) {
            for list in &lists {
                self.follow(member, format!("count({x} in {list}: {x}.{field} == {text}.{field})"));
                self.follow(member, format!("count({x} in {list}: {x}.{field} > {text}.{field})"));
            }
        }
    }

    fn describe_number(&mut self, number: &Subject) {
        let (text, s) = (&number.text, self.item_name(&Type::Square));
        self.lists_of(&Type::Int).iter().for_each(|list| self.follow(number, format!("{list}[{text}]")));
        // It may name a column, or a square.
        for owner in self.owners() {
            let free = self.derive(number, format!("first({s} in column({text}) if {s}.{owner} == nobody)"));
            self.pending.extend(free.map(|free| Subject { may_be_absent: false, ..free }));
        }
    }

    fn describe_piece(&mut self, piece: &Subject) {
        let text = &piece.text;
        self.follow(piece, format!("{text}.progress"));
        self.follow(piece, format!("{text}.square == nowhere"));
        self.state_of(Table::Pieces).iter().for_each(|(name, _)| self.follow(piece, format!("{text}.{name}")));
        let steps = self.given.iter().filter(|value| value.of == Type::Int).map(|value| value.text.clone());
        for steps in Vec::from_iter(steps) {
            self.follow(piece, format!("ahead({text}, {steps})"));
        }
    }

    fn describe_square(&mut self, square: &Subject) {
        let (text, s, d) = (&square.text, self.item_name(&Type::Square), self.item_name(&Type::Enum(EnumId::PATH)));
        self.state_of(Table::Squares).iter().for_each(|(name, _)| self.follow(square, format!("{text}.{name}")));
        let mut texts = vec![
            format!("count({d} in {text}.pieces: {d}.owner == player)"),
            format!("count({d} in {text}.pieces: {d}.owner != player)"),
        ];
        for (side, slot) in [("row", Slot::ROWS), ("column", Slot::COLUMNS)] {
            let twice_the_middle: Value = self.seated.state.get(slot) + 1;
            texts.extend([format!("{text}.{side}"), format!("abs(2 * {text}.{side} - {twice_the_middle})")]);
        }
        for other in self.surroundings.iter().filter(|other| other.of == Type::Square) {
            let other = &other.text;
            texts.push(format!("(if {other} == nowhere {{ 0 }} else {{ distance({text}, {other}) }})"));
        }
        let mut tests = Vec::new();
        for (name, of) in self.state_of(Table::Squares) {
            match of {
                Type::Player => {
                    tests.push(format!("{s}.{name} == player"));
                    tests.push(format!("{s}.{name} != player and {s}.{name} != nobody"));
                }
                Type::Bool => tests.push(format!("{s}.{name}")),
                _ => {}
            }
        }
        let around = |square: &str, test: &str| format!("count({s} in neighbours({square}): {test})");
        let beside = |square: &str, test: &str| format!("count({s} in neighbours({square}, orthogonals): {test})");
        for test in &tests {
            texts.extend([around(text, test), beside(text, test)]);
            let run = |way: &str| format!("count({s} in ray({text}, {way}) while {test})");
            texts.push(format!("max(way in axes: {} + {})", run("way"), run("way.opposite")));
        }
        for test in &tests {
            texts.push(format!("max(near in neighbours({text}, orthogonals): {})", beside("near", test)));
        }
        texts.into_iter().for_each(|text| self.follow(square, text));
        if self.given.iter().filter(|given| given.of == Type::Square).count() > 1 {
            return;
        }
        for owner in self.owners() {
            let calls = [self.calls(square), self.calls_for_players()].concat();
            self.try_steps(square, calls, &format!("{text}.{owner} = player"));
        }
    }
}
