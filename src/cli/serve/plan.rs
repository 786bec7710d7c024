//! The rules that are on the table, loaded for the people and agents who are to play.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use crate::agents::refusal_to_search;
use crate::cli::files::rule_files;
use crate::cli::sitting::{Ready, Terms};
use crate::game::saved::Saved;
use crate::game::{Session, Spec, Way};
use crate::lang::diagnostics::Diagnostic;
use crate::lang::ir::{EventId, Policy, Value};
use crate::lang::rulefile::{Location, RuleSet};
use crate::limits;
use crate::vm::picture::Jumps;
use crate::vm::runtime::{Audience, Chance};

const SAMPLE_GAMES: u64 = 60;
const STEPS_OF_A_SAMPLE: u64 = 10_000;

pub struct Plan {
    /// A bundled game or a path.
    pub rules: String,
    pub set: RuleSet,
    pub ready: Ready,
    pub jumps: Jumps,
}

impl Plan {
    pub fn load(rules: &str, game: &Saved, terms: Terms) -> anyhow::Result<Self> {
        Self::new(rules, RuleSet::load(&Location::parse(rules)?, &game.settings)?, game, terms)
    }

    pub fn new(rules: &str, set: RuleSet, game: &Saved, terms: Terms) -> anyhow::Result<Self> {
        let ready = Ready::new(&set, game, terms)?;
        if ready.players() > limits::TABLE_SEATS {
            let message = format!("a table has at most {} seats, and not {}", limits::TABLE_SEATS, ready.players());
            return Err(Diagnostic::error(message).into());
        }
        Ok(Self { rules: rules.to_owned(), jumps: fixed_jumps(&ready), set, ready })
    }

    pub fn title(&self) -> &str {
        self.ready.loaded.game().title.as_ref().unwrap_or(&self.rules)
    }

    /// A bundled game has none, whatever lies in a folder called rules.
    pub fn files(&self) -> Vec<PathBuf> {
        let is_bundled = matches!(Location::parse(&self.rules), Ok(Location::Bundled(_)));
        if is_bundled { Vec::new() } else { rule_files(&self.set).collect() }
    }

    /// From seat 1: its agent, or `None` for a person.
    pub fn seating(&self, people: &[Value]) -> Vec<Option<Spec>> {
        let (agents, specs) = (self.ready.agents(people), &self.ready.loaded.lineup.specs);
        let agent = |seat| agents.place(seat).map(|place| specs[place.min(specs.len() - 1)].clone());
        (1..=self.ready.players()).map(agent).collect()
    }

    /// All that the host may choose from. A program is among them only if the command line has named it.
    pub fn agents_on_offer(&self, named: &[Spec]) -> Vec<Spec> {
        let loaded = &self.ready.loaded;
        let mut names = vec!["usual"];
        if !loaded.game().choices.is_empty() {
            names.extend(refusal_to_search(loaded).is_none().then_some("search"));
            names.extend(["random", "best"].into_iter().chain(self.set.file.strategies.keys().map(|it| it.as_str())));
        }
        let (own, mut offered) = (names.into_iter().filter_map(|name| name.parse().ok()), Vec::new());
        let named = named.iter().filter(|spec| spec.strategy().is_none());
        for spec in own.chain(named.chain(&loaded.lineup.specs).cloned()) {
            if !offered.contains(&spec) {
                offered.push(spec);
            }
        }
        offered
    }
}

/// As pages show it. A command is for the command line alone.
pub fn name_of(agent: &Spec) -> &str {
    if matches!(agent.way, Way::Program(_)) { "program" } else { &agent.text }
}

/// The ladders of a board: the squares from which landing leads to one and the same other square, game after game.
/// They come from games with seeds of their own, and so tell nothing of this one.
fn fixed_jumps(ready: &Ready) -> Jumps {
    let (loaded, game) = (&ready.loaded, ready.loaded.game());
    if game.events[EventId::LAND].rules.is_empty() || game.has_secrets() {
        return Jumps::new();
    }
    let (mut games_with, mut ends) = (Jumps::new(), BTreeMap::<Value, usize>::new());
    for number in 1..=SAMPLE_GAMES {
        let mut m = ready.seated.copy_for(Audience::Nobody);
        m.agents.iter_mut().for_each(|agent| agent.policy = Policy::Usual.code());
        m.seed(Chance::new(0, 1 + number));
        m.refuel(STEPS_OF_A_SAMPLE);
        let mut session = Session::new(&loaded.executable, m);
        let _ = session.play_to_the_end();
        session.machine.observer.jumps.keys().for_each(|jump| *games_with.entry(*jump).or_default() += 1);
    }
    games_with.keys().for_each(|(from, _)| *ends.entry(*from).or_default() += 1);
    let fixed = games_with.into_iter().filter(|((from, _), games)| ends[from] == 1 && *games > 2);
    fixed.map(|(jump, _)| (jump, 1)).collect()
}

/// Notices when a file is saved.
#[derive(Default)]
pub struct Lookout(BTreeMap<PathBuf, Option<(SystemTime, u64)>>);

fn stamp(path: &Path) -> Option<(SystemTime, u64)> {
    let metadata = path.metadata().ok()?;
    Some((metadata.modified().ok()?, metadata.len()))
}

impl Lookout {
    pub fn add(&mut self, paths: impl IntoIterator<Item = PathBuf>) {
        paths.into_iter().for_each(|path| _ = self.0.entry(path).or_insert_with_key(|path| stamp(path)));
    }

    /// Since it last looked.
    pub fn sees_a_change(&mut self) -> bool {
        let mut has_changed = false;
        for (path, old) in &mut self.0 {
            let new = stamp(path);
            has_changed |= std::mem::replace(old, new) != new;
        }
        has_changed
    }
}
