//! What the passes make of small games, and a check of each function that they leave.

use std::sync::Arc;

use petgraph::algo::dominators::simple_fast;
use petgraph::graph::DiGraph;

use super::optimise;
use crate::game::{Series, lay_board, seat_players};
use crate::lang::diagnostics::Source;
use crate::lang::rulefile::{Location, RuleSet};
use crate::lang::typecheck::{Mode, check};
use crate::vm::flat::listing::listing;
use crate::vm::flat::{Function, Instruction, Operand, Tracing};
use crate::vm::lower::lower;
use crate::vm::runtime::{Audience, Executable, Machine};

/// Each register is defined once, before every use on every way there, and each edge fits its block.
pub fn verify(function: &Function) {
    let mut graph = DiGraph::<(), ()>::new();
    function.blocks.iter().for_each(|_| _ = graph.add_node(()));
    let mut homes = vec![None; function.registers as usize];
    for (id, block) in (0..).zip(&function.blocks) {
        block.definitions().for_each(|register| assert_eq!(homes[register].replace(id), None, "defined twice"));
        for edge in block.exit.edges() {
            assert_eq!(edge.arguments.len(), function.blocks[edge.to].parameters.len());
            graph.add_edge(id.into(), edge.to.0.into(), ());
        }
    }
    let dominators = simple_fast(&graph, 0.into());
    for (id, block) in (0..).zip(&function.blocks) {
        let dominates = |home: u32| dominators.dominators(id.into()).unwrap().any(|other| other == home.into());
        for register in block.uses().filter_map(Operand::register) {
            assert!(homes[register].is_some_and(dominates), "{register:?} may be read before it is defined");
        }
        for edge in block.exit.edges().iter().filter(|edge| edge.to.0 <= id) {
            assert!(dominates(edge.to.0), "a loop has a second way in");
        }
    }
}

/// All that is left of a game, fitted to its start.
fn optimised(rules: &str) -> String {
    optimised_with(rules, |_| {})
}

fn optimised_with(rules: &str, last_pass: fn(&mut Function)) -> String {
    let set = RuleSet::load(&Location::Text(Source::new("game.toml", rules)), &[]).unwrap();
    let game = check(&set, Mode::default()).into_result().unwrap().0;
    let executable = Arc::new(Executable::new(lower(Arc::new(game), Tracing::Off.into())));
    let (program, mut m) = (&executable.program, Machine::new(&executable.program, 1_000_000));
    seat_players(&mut m, &executable)
        .and_then(|()| lay_board(&mut m, &executable))
        .and_then(|()| m.give_lists_room())
        .unwrap();
    let series = Series::from_seats(&executable, &m);
    let mut optimised =
        optimise(program, &[&[program.rounds]], Some(&series.start().state), Audience::Nobody, super::Answers::BySeat)
            .unwrap();
    optimised.count_by_histograms(m.observer.counts.len());
    let functions = Arc::make_mut(&mut optimised.functions);
    optimised.live.iter().for_each(|id| last_pass(&mut functions[*id]));
    optimised.live.iter().map(|id| listing(program, &optimised.functions[*id])).collect::<Vec<_>>().join("\n")
}

const RACE: &str = "extends = ['parts/race', 'parts/links']\n\
    params = { players = 1, goal = 9, links = [{ from = 3, to = 7 }, { from = 8, to = 2 }] }\n";

#[test]
fn jumps_become_tables_and_all_that_a_race_does_not_use_goes() {
    insta::assert_snapshot!(optimised(RACE));
}

#[test]
fn a_walk_skips_squares_without_rules() {
    insta::assert_snapshot!(optimised(
        "params.players = 1\nboard = { shape = 'ring', squares = 8 }\ndice.d.sides = 4\nstate.player.cash = 0\n\
        tiles.toll = { at = [3, 4], rules.pay = { on = 'enter', do = 'player.cash += 1' } }\n\
        rules.move = { on = 'turn', do = 'walk(player, roll(d))' }"
    ));
}

#[test]
fn a_count_over_few_players_has_no_list_no_loop_and_no_branch() {
    insta::assert_snapshot!(optimised(
        "params.players = 3\nstate.player.chips = 2\nfunctions.holders = 'p in players if p.chips > 0'\n\
        rules.lose = { on = 'round_start', do = 'random(players).chips -= 1' }\n\
        endings.last = { on = 'round_end', when = 'count(holders) == 1' }"
    ));
}

#[test]
fn other_words_for_the_same_game_give_the_same_code() {
    let code = |more: &str| -> Vec<String> {
        let without_source = |line: &str| line.split('#').next().unwrap().trim_end().to_owned();
        optimised(&format!("{RACE}{more}")).lines().map(without_source).collect()
    };
    let by_way_of_a_variable =
        "rules.move = { override = true, on = 'turn', do = 'let n = roll(throw); walk(player, n)' }";
    assert_eq!(code(by_way_of_a_variable), code(""));
}

#[test]
fn an_instruction_stays_small() {
    assert!(size_of::<Instruction>() <= 80, "{}", size_of::<Instruction>());
}

#[cfg(feature = "jit")]
#[test]
fn a_filter_has_no_branch_and_a_long_one_writes_in_place() {
    let filter = |squares: u32| {
        let rules = format!(
            "params.players = 1\nboard = {{ shape = 'ring', squares = {squares} }}\nstate.square.is_taken = false\n\
            rules.take = {{ on = 'turn', do = 'random(s in squares if not s.is_taken).is_taken = true' }}"
        );
        optimised_with(&rules, super::filter_without_branches)
    };
    insta::assert_snapshot!([filter(20), filter(40)].join("\n"));
}
