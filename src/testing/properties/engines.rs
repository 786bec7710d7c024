//! Unoptimised, optimised, paused and native play agree, and so does a traced game.

use std::collections::HashSet;
use std::mem::discriminant;

use rayon::prelude::*;

use crate::game::Series;
use crate::game::loaded::{LoadedGame, Settings};
use crate::lang::diagnostics::Source;
use crate::lang::rulefile::{Location, RuleSet, bundled};
use crate::testing::fuzz::{compare_engines, random_game, random_game_at_a_table, random_rules::random_rules};
use crate::vm::flat::{Cause, Op, Routine, Tracing};
use crate::vm::lower::{Beginning, Run, WithSets, lower_with_sets};
use crate::vm::runtime::{Audience, Bytecode, Chance, Flow};

#[test]
fn every_bundled_game_plays_alike_in_every_engine() {
    // The variants of eggy would each take as long to compile as all the others.
    let games: Vec<_> = bundled::games().into_iter().filter(|game| !game.name.starts_with("eggy-")).collect();
    let needs_input = |game: &&bundled::Bundled| {
        let set = RuleSet::load(&Location::Bundled((*game).clone()), &[]).unwrap();
        compare_engines(&set, &Default::default(), 4, None).is_none()
    };
    let left_out: Vec<&str> = games.par_iter().filter(needs_input).map(|game| game.name.as_str()).collect();
    assert_eq!(left_out, [""; 0]);
}

#[test]
fn random_games_play_alike_in_every_engine_and_reach_their_limits_alike() {
    let files = std::env::var("RANDOM_GAMES").map_or(60, |count| count.parse().unwrap());
    let play = |number: u64| {
        let mut chance = Chance::new(1, number);
        random_game(&Vec::from_iter((0..1500).map(|_| chance.below(256) as u8)))
    };
    let played: Vec<_> = (0..files).into_par_iter().filter_map(play).collect();
    assert!(played.len() as u64 > files * 3 / 4, "only {} files were valid", played.len());

    // The comparison means little unless games end in many ways.
    let games: Vec<_> = played.into_iter().flatten().collect();
    let causes: Vec<&Cause> = games.iter().filter_map(|game| Some(&game.as_ref().err()?.cause)).collect();
    assert!(causes.len() < games.len() * 2 / 3, "{} of {} games had a fault", causes.len(), games.len());
    assert!(causes.iter().filter(|cause| ***cause == Cause::Steps).count() > games.len() / 20);
    assert!(causes.iter().map(|cause| discriminant(*cause)).collect::<HashSet<_>>().len() >= 6);
}

#[test]
fn a_rule_on_a_die_that_does_nothing_changes_no_game() {
    let files = std::env::var("RANDOM_GAMES").map_or(40, |count| count.parse().unwrap());
    let compare = |number: u64| {
        let mut chance = Chance::new(3, number);
        let plain =
            random_rules(&Vec::from_iter((0..1500).map(|_| chance.below(256) as u8)), number.is_multiple_of(2), true);
        let heard =
            format!("{plain}\n[rules.ear]\non = ['dice.die', 'dice.pack', 'dice.chit', 'dice.fixed', 'dice.face']");
        let load = |rules: &str| {
            LoadedGame::new(
                &RuleSet::load(&Location::Text(Source::new("random.toml", rules)), &[])?,
                false,
                Tracing::Story,
            )
        };
        let Ok(without) = load(&plain) else { return 0 };
        let with = load(&heard).unwrap_or_else(|error| panic!("{error}\n{heard}"));
        let is_compared = |game: &u64| {
            let settings = Settings { random_game: Some(*game), max_steps: Some(20_000), ..Settings::default() };
            let [without, with] = [&without, &with].map(|loaded| loaded.run(None, &settings));
            // An event costs a step, and a fault in one operand may come before or after the roll of another.
            if [&without, &with]
                .iter()
                .any(|played| played.fault.as_ref().is_some_and(|fault| fault.cause == Cause::Steps))
            {
                return false;
            }
            let [without, with] = [without, with].map(|played| {
                let story =
                    Vec::from_iter(played.machine.observer.trace.entries.iter().filter_map(|entry| entry.say.clone()));
                (story, played.into_output().ok())
            });
            assert_eq!(without, with, "game {game} of\n{heard}");
            with.1.is_some()
        };
        (1..=4).filter(is_compared).count() as u64
    };
    assert!((0..files).into_par_iter().map(compare).sum::<u64>() > files);
}

#[test]
fn shortcuts_give_what_the_plain_code_gives_at_the_same_cost() {
    let files = std::env::var("RANDOM_GAMES").map_or(12, |count| count.parse().unwrap());
    let play = |number: u64| {
        let mut chance = Chance::new(2, number);
        let bytes = Vec::from_iter((0..600).map(|_| chance.below(256) as u8));
        random_game_at_a_table(&bytes)
    };
    let played: Vec<_> = (0..files).into_par_iter().filter_map(play).collect();
    assert!(played.len() as u64 > files * 3 / 4, "only {} files were valid", played.len());
    let games: Vec<_> = played.into_iter().flatten().collect();
    let causes: Vec<&Cause> = games.iter().filter_map(|game| Some(&game.as_ref().err()?.cause)).collect();
    assert!(causes.len() < games.len() * 3 / 4, "{} of {} games had a fault", causes.len(), games.len());
}

#[test]
fn shortcuts_are_found_in_games_of_squares_and_cards_and_never_hand_over() {
    for name in ["connect-four", "kalah", "reversi", "hex", "breakthrough", "hearts", "go", "havannah"] {
        let set = RuleSet::load(&Location::parse(name).unwrap(), &[]).unwrap();
        let loaded = LoadedGame::new(&set, false, Tracing::Off).unwrap();
        let (executable, seated) = (&loaded.executable, loaded.seat(None, &Settings::default()).unwrap().0);
        let series = Series::from_seats(executable, &seated.copy_for(Audience::Nobody));
        let play = [series.stages(), &[executable.program.rounds]].concat();
        let run =
            Run { start: &series.start().state, beginning: Beginning::AtTheStart, takes_advice: &[], steps: u64::MAX };
        let WithSets { program, prelude, words } = lower_with_sets(&executable.program, &[&play], run).expect(name);

        let mut functions = program.functions.to_vec();
        let blocks = functions.iter_mut().flat_map(|function| &mut function.blocks);
        for instruction in blocks.flat_map(|block| &mut block.instructions).filter(|own| own.op == Op::Seldom) {
            instruction.op = Op::routine(Routine::Fail(Cause::Declared("it has handed over".into())));
        }
        let (code, mut m) = (Bytecode::new(functions.into(), None), series.start().clone());
        m.have_words(words);
        m.seed(Chance::new(1, 1));
        let mut flows =
            [prelude].into_iter().chain(play).map(|function| executable.call_in(&code, &mut m, function, &[]));
        let stopped = flows.find(|flow| !matches!(flow, Ok(Flow::Returned(_))));
        assert!(matches!(stopped, Some(Ok(Flow::GameOver))), "{name}: {stopped:?}");
    }
}
