//! Unoptimised, optimised, paused and native play agree, and so does a traced game.

use std::collections::HashSet;
use std::mem::discriminant;

use rayon::prelude::*;

use crate::lang::rulefile::{Location, RuleSet, bundled};
use crate::testing::fuzz::{compare_engines, random_game};
use crate::vm::flat::Cause;
use crate::vm::runtime::Chance;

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
