use std::sync::atomic::AtomicBool;
use std::time::Duration;

use super::arena::{Arena, Match, Player, Side};
use super::formula::{Formula, Term};
use super::model::{Kind, Model};
use super::writing::Writer;
use super::{Setting, Study};
use crate::game::Backend;
use crate::game::loaded::Settings;
use crate::lang::diagnostics::Source;
use crate::lang::ir::Policy;
use crate::lang::rulefile::{Location, RuleSet};
use crate::vm::runtime::Stream;

fn load(text: &str) -> RuleSet {
    RuleSet::load(&Location::Text(Source::new("game.toml", text)), &[]).unwrap()
}

/// Some terms of any kind in each block, with weights that are often equal.
fn random_formula(model: &Model, stream: &mut Stream) -> Formula {
    let mut formula = Formula::usual(model);
    for (block, terms) in model.blocks.iter().zip(&mut formula.terms) {
        let topic = &model.topics[block.topic];
        for _ in 0..topic.atoms.len().min(12) {
            let atom = stream.below(topic.atoms.len() as u64) as usize;
            let context = stream.below(2) * stream.below(topic.atoms[atom].weights.len() as u64);
            let weight = [-2.0, -1.0, 1.0, 3.0][stream.below(4) as usize];
            terms.push(Term { atom, context: context as usize, weight, pull: 1.0 });
        }
        terms.sort_by_key(|term| term.atom);
        formula.noise[block.topic] = if topic.kind == Kind::Decision { 0 } else { 2 * stream.below(2) as i64 };
    }
    formula
}

#[test]
fn the_written_strategy_plays_the_very_games_that_its_formula_does() {
    let games = [
        ("pig", ""),
        ("market-town", "params.last_round = 6"),
        ("tic-tac-toe", ""),
        ("nim", ""),
        ("yacht", ""),
        ("goofspiel", ""),
        ("crazy-eights", ""),
        ("eggy", "params.time_limit = 40"),
    ];
    for (seed, (game, settings)) in (0..).zip(games) {
        let rules = format!("extends = '{game}'\n{settings}\n");
        let (set, stop) = (load(&rules), AtomicBool::new(false));
        let setting = Setting {
            set: &set,
            input: None,
            settings: Settings { seed, backend: Backend::Interpreter, ..Settings::default() },
            budget: Some(100),
            against: None,
            timeout: Duration::MAX,
            stop: &stop,
            progress: &|_| {},
        };
        let study = Study::new(&setting).unwrap();
        let (mut probed, formula) = (study.arena().unwrap(), random_formula(&study.model, &mut Stream(seed)));
        let tables = Writer { model: &study.model, formula: &formula, seated: &probed.ground.seated }.strategy("own");
        let checked = setting.checked(&load(&(rules + &tables))).unwrap_or_else(|wrong| panic!("{tables}\n{wrong:?}"));
        let own = Player::Fixed(Policy::Strategy((checked.strategies.len() - 1).into()));
        let mut written = Arena::new(&setting, setting.seat(checked).unwrap(), &study.survey, 0).unwrap();

        let ends = |arena: &mut Arena, model: &Model, player: Player<'_>| {
            let ends = arena.each(&Vec::from_iter(0..12), |worker, ground, number| {
                let outcome = worker.play(ground, model, &Match::new(Side::Seat(1), player, player), seed, number)?;
                assert!(outcome.fault.is_none(), "{game}: {:?}", outcome.fault);
                let m = worker.runner.machine();
                let streams = Vec::from_iter(m.agents.iter().map(|agent| agent.stream));
                Ok((outcome.winners, m.chance.clone(), streams))
            });
            (ends.unwrap(), Vec::from_iter(arena.workers.iter().map(|worker| rules_fired(worker.runner.machine()))))
        };
        let by_formula = ends(&mut probed, &study.model, Player::Best(&formula));
        assert_eq!(by_formula, ends(&mut written, &Model::default(), own), "{game}:\n{tables}");
        assert_ne!(by_formula.0, ends(&mut written, &Model::default(), Player::Fixed(Policy::Usual)).0, "{game}");
    }
}

fn rules_fired(m: &crate::vm::runtime::Machine) -> Vec<u64> {
    m.observer.counts[..m.game.counted()].to_vec()
}
