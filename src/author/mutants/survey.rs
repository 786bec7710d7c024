//! Goes through the parts of a rule set that bear on a game's output, and notes spots for probes and mutants.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use indexmap::IndexMap;

use super::catalogue::{ROUNDS, START};
use super::code::{Code, is_silent};
use super::{Edit, Kind};
use crate::lang::diagnostics::Span;
use crate::lang::ir::{self, Game, Probes, SpotId};
use crate::lang::rulefile::model::{self, Formula, Text};
use crate::lang::rulefile::{At, Data, RuleSet};
use crate::lang::syntax::{parse_block, parse_expression, parse_template, words};
use crate::vm::runtime::Findings;

/// When some code runs.
#[derive(Clone, Copy, Debug)]
pub(super) enum Scope {
    At(SpotId, Findings),
    /// Wherever a function, a parameter or a field is read. It is an index into the survey's `uses`.
    Uses(usize),
}

impl Scope {
    const ALWAYS: Self = Self::at(START);

    pub const fn at(spot: SpotId) -> Self {
        Self::At(spot, Findings::ANY)
    }
}

/// Where the survey stands.
#[derive(Clone, Copy, Debug)]
pub(super) struct Context {
    /// The code here runs only then.
    pub scope: Scope,
    /// The rule, ending, branch or function that it belongs to.
    pub part: Scope,
    /// Where the state is read that it assigns.
    pub readers: Option<Scope>,
    /// It only refuses an input or warns of it, which is nothing that a solution does.
    pub is_silent: bool,
}

impl Context {
    const ALWAYS: Self = Self::only(Scope::ALWAYS);
    const IN_ROUNDS: Self = Self { part: Scope::at(ROUNDS), ..Self::ALWAYS };

    const fn only(scope: Scope) -> Self {
        Self { scope, part: scope, readers: None, is_silent: false }
    }
}

#[derive(Clone, Copy)]
pub(super) enum SpotKind {
    /// A rule or an ending.
    Entry,
    Step,
    Condition {
        around: Scope,
    },
}

pub(super) struct Draft {
    pub kind: Kind,
    pub span: Span,
    pub change: String,
    pub edit: Edit,
    pub trigger: Vec<Scope>,
    pub within: Vec<Scope>,
}

pub(super) struct PartDraft {
    pub span: Span,
    pub name: String,
    pub scope: Scope,
    pub around: Scope,
}

pub struct Survey<'a> {
    pub(super) set: &'a RuleSet,
    pub(super) game: &'a Game,
    pub(super) spots: Vec<SpotKind>,
    pub(super) probes: Probes,
    /// The rules and endings that bear on the output, by the spans of their names.
    pub(super) entries: HashMap<Span, SpotId>,
    /// The name of a field starts with a dot.
    pub(super) uses: IndexMap<String, Vec<Context>>,
    pub(super) drafts: Vec<Draft>,
    pub(super) parts: Vec<PartDraft>,
    pub(super) can_eliminate: bool,
}

impl<'a> Survey<'a> {
    /// Also gives the rule set with its probes. `game` is the set as it was checked.
    pub fn of(set: &'a RuleSet, game: &'a Game) -> (Self, RuleSet) {
        let mut can_eliminate = false;
        for rule in &game.rules {
            ir::visit_all(&rule.body, &mut |step| can_eliminate |= matches!(step, ir::Stmt::Eliminate(..)));
        }
        let (probes, entries, uses, drafts, parts) = Default::default();
        let spots = vec![SpotKind::Step; 2];
        let mut survey = Self { set, game, spots, probes, entries, uses, drafts, parts, can_eliminate };
        set.file.all_rules().for_each(|(name, rule)| survey.rule(name, rule));
        let file = &set.file;
        let of_players =
            file.roles.values().map(|role| &role.endings).chain(file.camps.values().map(|camp| &camp.endings));
        for (name, ending) in of_players.chain([&file.endings]).flat_map(|endings| endings.iter()) {
            survey.ending(name, ending);
        }
        survey.order_of_rules();
        survey.order_of_endings();
        survey.play_and_output();
        survey.set_up();
        survey.functions();
        survey.params();

        let mut probed = set.clone();
        (probed.probes, probed.is_altered) = (Some(Arc::new(std::mem::take(&mut survey.probes))), true);
        (survey, probed)
    }

    pub(super) fn uses_of(&mut self, name: &str) -> Scope {
        let entry = self.uses.entry(name.to_owned());
        let index = entry.index();
        entry.or_default();
        Scope::Uses(index)
    }

    /// `None` for state that the engine reads too, such as a player's square.
    pub(super) fn readers_of(&mut self, field: &str) -> Option<Scope> {
        let model::State { game, player, square, pair, camp, piece } = &self.set.file.state;
        let is_declared = [game, player, square, pair, camp, piece].iter().any(|state| state.contains_key(field));
        is_declared.then(|| self.uses_of(&format!(".{field}")))
    }

    pub(super) fn note_use(&mut self, name: &str, at: Context) {
        let uses = self.uses.entry(name.to_owned()).or_default();
        if !at.is_silent {
            uses.push(at);
        }
    }

    pub(super) fn draft(&mut self, kind: Kind, span: Span, change: String, edit: Edit, at: Context) {
        if !at.is_silent {
            let within = [at.part].into_iter().chain(at.readers).collect();
            self.drafts.push(Draft { kind, span, change, edit, trigger: vec![at.scope], within });
        }
    }

    /// A rule or an ending, which is one site for each of its events. Gives where it has taken effect.
    fn entry(&mut self, name: &At<String>, noun: &str, is_silent: bool) -> Context {
        let (game, spot) = (self.game, ir::push(&mut self.spots, SpotKind::Entry));
        let at = Context { is_silent, ..Context::only(Scope::at(spot)) };
        if is_silent {
            return Context { is_silent, ..Context::ALWAYS };
        }
        self.entries.insert(name.span, spot);
        let sites = game.rules.iter().map(|rule| rule.site).chain(game.endings.iter().map(|ending| ending.site));
        let paths: Vec<_> = sites.map(|site| &game.sites[site]).filter(|site| site.span == name.span).collect();
        for site in &paths {
            self.draft(
                Kind::Rule,
                name.span,
                format!("`{}` is left out", site.name),
                Edit::Without(site.name.clone()),
                at,
            );
        }
        let path = paths.first().and_then(|site| site.name.split(" on ").next()).unwrap_or(name);
        let part =
            PartDraft { span: name.span, name: format!("the {noun} `{path}`"), scope: at.scope, around: Scope::ALWAYS };
        self.parts.push(part);
        at
    }

    fn rule(&mut self, name: &At<String>, rule: &model::Rule) {
        let game = self.game;
        let steps = rule.r#do.as_ref().and_then(|text| Code::new(self.set, text, text.span).parsed(parse_block));
        let mut checked = game.rules.iter().filter(|rule| game.sites[rule.site].span == name.span);
        let counts_by_firing = checked.any(|rule| game.events[rule.event].choose || rule.when.has_side_effects());
        let is_silent = !counts_by_firing && rule.print.is_none() && steps.iter().all(|(_, steps)| is_silent(steps));
        let fired = self.entry(name, "rule", is_silent);
        let tried = Context { scope: Scope::ALWAYS, ..fired };
        for event in rule.on.iter().flat_map(|on| on.items()) {
            let pairs =
                [["enter", "land"], ["land", "enter"], ["round_start", "round_end"], ["round_end", "round_start"]];
            if let Some([own, other]) = pairs.into_iter().find(|[own, _]| event.plain() == *own) {
                let edit = Edit::Value(event.span, Data::Text(other.to_owned()));
                self.draft(Kind::Word, event.span, format!("`{own}` becomes `{other}`"), edit, tried);
            }
        }
        [&rule.r#for, &rule.pick].into_iter().for_each(|list| self.text(list, tried));
        self.when(&rule.when, tried);
        if !game.scripts().is_empty() {
            self.formula(&rule.allowed, Context { is_silent: true, ..tried });
        }
        self.template(&rule.print, fired);
        if let Some((code, steps)) = steps {
            let at = self.inside(&steps, fired);
            self.steps(&code, &steps, at);
        }
    }

    fn ending(&mut self, name: &At<String>, ending: &model::Ending) {
        let reached = self.entry(name, "ending", ending.error.is_some());
        let tested = Context { scope: Scope::ALWAYS, ..reached };
        self.when(&ending.when, tested);
        self.text(&ending.repeated, tested);
        self.formula(&ending.times, tested);
        self.text(&ending.winners, reached);
        let on = ending.on.as_ref().map(|on| on.plain());
        if on.as_deref() != Some("round_end") && (ending.when.is_some() || on.is_none()) {
            let change = format!("the ending `{name}` is tested only at the end of a round");
            self.draft(Kind::Timing, name.span, change, Edit::On(name.span, Some("round_end")), reached);
        }
        let is_a_step =
            |on: &str| on == "setup" || self.game.phases.iter().any(|phase| self.game.events[phase.event].name == on);
        if on.is_some_and(|on| !is_a_step(&on)) && ending.when.is_some() {
            let change = format!("the ending `{name}` is tested after each beat");
            self.draft(Kind::Timing, name.span, change, Edit::On(name.span, None), tested);
        }
    }

    fn play_and_output(&mut self) {
        let file = &self.set.file;
        for phase in file.phases.values() {
            let at = if phase.once { Context::ALWAYS } else { Context::IN_ROUNDS };
            [&phase.r#for, &phase.first].into_iter().for_each(|text| self.text(text, at));
            self.when(&phase.when, at);
            self.formula(&phase.until, at);
        }
        for (name, choice) in file.choices.iter() {
            let asked = Context::only(self.uses_of(name));
            // A log's moves are given, so its options only tell which logs are valid.
            let id = self.game.choices.iter().position(|choice| choice.name == name.value);
            let is_silent = id.is_some_and(|id| self.game.script_of(id.into()).is_some());
            for formula in [&choice.options, &choice.several, &choice.usual, &choice.prefer] {
                self.formula(formula, Context { is_silent, ..asked });
            }
        }
        for line in file.output.iter().flat_map(|output| output.lines.values()) {
            self.text(&line.r#for, Context::ALWAYS);
            self.when(&line.when, Context::ALWAYS);
            self.template(&line.text, Context::ALWAYS);
            for case in &line.cases {
                self.when(&case.when, Context::ALWAYS);
                self.template(&case.text, Context::ALWAYS);
            }
        }
    }

    fn set_up(&mut self) {
        let (set, file) = (self.set, &self.set.file);
        let model::State { game, player, square, pair, camp, piece } = &file.state;
        let of_owners = (file.tiles.values().map(|tile| &tile.state))
            .chain(file.camps.values().map(|camp| &camp.state))
            .chain(file.roles.values().map(|role| &role.state));
        for (name, variable) in
            [game, player, square, pair, camp, piece].into_iter().chain(of_owners).flat_map(|all| all.iter())
        {
            let read = Context::only(self.uses_of(&format!(".{name}")));
            self.formula(&variable.value, read);
        }
        let of_players =
            file.camps.values().map(|camp| &camp.timers).chain(file.roles.values().map(|role| &role.timers));
        for start in [&file.timers.game, &file.timers.player].into_iter().chain(of_players).flat_map(|all| all.values())
        {
            if matches!(start.value, Data::Text(_)) {
                self.setting(start, Context::IN_ROUNDS);
            }
        }
        file.tiles.values().for_each(|tile| self.formula(&tile.at, Context::ALWAYS));
        let cards = file.packs.values().filter_map(|pack| pack.cards.as_ref());
        let members = file.enums.values().chain(cards).filter_map(|members| members.as_table());
        for fields in members.flat_map(|members| members.values()).filter_map(|member| member.as_table()) {
            for (name, value) in fields.iter() {
                let read = Context::only(self.uses_of(&format!(".{name}")));
                self.value(name, value, &[1], Kind::Number, read);
            }
        }

        // These have no mutants of their own, but the names in them count as read.
        let seats = file.camps.values().map(|camp| &camp.seats).chain(file.roles.values().map(|role| &role.seats));
        let tables = ["board", "dice", "pieces", "packs"].into_iter().filter_map(|table| set.tree.get(table));
        self.formula(&file.game.tick, Context::IN_ROUNDS);
        for data in seats.flatten().chain(tables) {
            words(&data.to_string()).for_each(|word| self.note_use(word, Context::ALWAYS));
        }
    }

    /// Those that the code so far calls, and those that they call.
    fn functions(&mut self) {
        let (functions, mut done) = (&self.set.file.functions, HashSet::new());
        loop {
            let pending = functions.iter().filter(|(name, _)| !done.contains(name));
            let called =
                pending.filter_map(|(name, function)| Some((self.uses.get(name.as_str())?.is_empty(), name, function)));
            let Some((is_silent, name, function)) = called.min_by_key(|(is_silent, ..)| *is_silent) else { return };
            done.insert(name);
            let at = Context { is_silent, ..Context::only(self.uses_of(name)) };
            self.formula(&function.is, at);
        }
    }

    fn params(&mut self) {
        let set = self.set;
        let is_given =
            |name: &str| self.game.input.iter().flat_map(ir::Input::top_fields).any(|field| field.name == name);
        let params: Vec<_> = set.file.params.iter().filter(|(name, _)| !is_given(name)).collect();
        for (name, param) in params {
            let setting = set.settings.iter().rfind(|setting| setting.name == *name).map(|setting| &setting.value);
            if let Some(value) = setting.or(param.value.as_ref()) {
                let read = Context::only(self.uses_of(name));
                self.value(name, value, &[-1, 1], Kind::Parameter, read);
            }
        }
    }

    /// A value that is no expression. Its numbers are off by each of `offsets`.
    fn value(&mut self, name: &str, value: &At<Data>, offsets: &[i64], kind: Kind, at: Context) {
        let (others, kind) = match &value.value {
            Data::Number(number) => {
                (Vec::from_iter(offsets.iter().filter_map(|by| number.checked_add(*by)).map(Data::Number)), kind)
            }
            Data::Bool(truth) => (vec![Data::Bool(!truth)], if kind == Kind::Parameter { Kind::Switch } else { kind }),
            Data::List(items) => return items.iter().for_each(|item| self.value("", item, &[1], Kind::Number, at)),
            Data::Table(fields) => {
                return fields.iter().for_each(|(key, item)| self.value(key, item, &[1], Kind::Number, at));
            }
            Data::Text(_) => return,
        };
        let key = if name.is_empty() { String::new() } else { format!("{name} = ") };
        for other in others {
            let change = format!("`{key}{}` becomes `{other}`", value.value);
            self.draft(kind, value.span, change, Edit::Value(value.span, other), at);
        }
    }

    fn setting(&mut self, data: &At<Data>, at: Context) {
        let Data::Text(text) = &data.value else { return self.value("", data, &[-1, 1], Kind::Number, at) };
        if let Some((code, node)) = Code::new(self.set, text, data.span).parsed(parse_expression) {
            self.expression(&code, &node, at);
        }
    }

    fn formula(&mut self, formula: &Formula, at: Context) {
        formula.iter().for_each(|data| self.setting(data, at));
    }

    fn text(&mut self, text: &Text, at: Context) {
        if let Some(text) = text {
            self.setting(&At { value: Data::Text(text.value.clone()), span: text.span }, at);
        }
    }

    fn when(&mut self, when: &Formula, at: Context) {
        if let Some(At { value: Data::Text(text), span }) = when
            && let Some((code, node)) = Code::new(self.set, text, *span).parsed(parse_expression)
        {
            self.condition(&code, &node, &[true], at);
        }
    }

    fn template(&mut self, text: &Text, at: Context) {
        if let Some((code, pieces)) =
            text.as_ref().and_then(|text| Code::new(self.set, text, text.span).parsed(parse_template))
        {
            self.pieces(&code, &pieces, at);
        }
    }
}
