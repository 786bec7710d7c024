//! What work costs, and that neither a trace nor an engine changes a game. The rule files are in tests/engine/.

use crate::harness::{Folder, Outcome, assert_has, folder, read, with_rules};

fn game(name: &str) -> Folder {
    with_rules(&read(&format!("tests/engine/{name}.toml"))).file("one.in", "1\n")
}

/// Runs it with no more than 4 GB of address space.
#[cfg(target_os = "linux")]
fn capped(scratch: &Folder, arguments: &str) -> Outcome {
    scratch.shell(&format!("ulimit -v 4000000; \"$HOUSERULES\" {arguments}"))
}

#[test]
fn an_ending_and_a_phases_condition_pay_for_their_size() {
    let rules = read("tests/engine/big-ending.toml");
    let in_a_phase = rules.replace("[endings.never]", "[endings.late]\nwhen = 'round < 0'\n[phases.turn]");
    for rules in [rules, in_a_phase] {
        let error = with_rules(&rules).run("run game.toml --max-steps 100000").refused();
        assert_has(&error, "did not end within the limit of 100000 steps");
        // Each test goes through some 32,000 terms, which is 500 steps.
        let round: u32 = error.split("in round ").nth(1).unwrap().split([',', '\n']).next().unwrap().parse().unwrap();
        assert!((50..=100).contains(&round), "{error}");
    }
}

#[test]
fn a_forecast_pays_for_copying_the_state() {
    let error = game("forecast-copies").run("run game.toml one.in --set n=1000000").refused();
    assert_has(&error, "the playouts together pass the limit of 1000000000 steps");
    game("forecast-copies").run("run game.toml one.in --set n=3").status(0);
}

#[test]
fn printing_copies_no_deck() {
    let printed = game("print-with-deck").run("run game.toml").ok();
    let mut cards: Vec<u32> = printed.lines().filter_map(|line| line.parse().ok()).collect();
    cards.sort_unstable();
    assert_eq!(cards, Vec::from_iter(1..=300_000));
}

#[test]
fn work_that_is_skipped_costs_nothing() {
    for name in ["all-stops-early", "remove-first"] {
        game(name).run("run game.toml --max-steps 1000000").ok();
    }
}

#[test]
fn a_limit_falls_in_the_same_place_however_a_game_is_played() {
    let scratch = game("steps-differ");
    let is_enough = |steps: &u32| scratch.run(&format!("run game.toml --random --max-steps {steps}")).status == Some(0);
    let needed = Vec::from_iter(1..20_000).partition_point(|steps| !is_enough(steps)) + 1;
    assert!((100..10_000).contains(&needed));
    for engine in ["interpreter", "native"] {
        for (steps, is_over) in [(needed, true), (needed - 1, false)] {
            let flags = format!("--max-steps {steps} --engine {engine}");
            for trace in ["", "--trace", "--trace --json"] {
                scratch.run(&format!("run game.toml --random {flags} {trace}")).status(if is_over { 0 } else { 2 });
            }
            let report = scratch.run(&format!("simulate game.toml --games 1 --json {flags}")).json();
            assert_eq!(report["unfinished"], u8::from(!is_over));
        }
    }
}

#[test]
fn a_trace_changes_neither_the_output_nor_the_status() {
    for (name, status, told) in [
        ("folded-fault", 2, "division by zero"),
        ("faulty-say", 0, "warning: a line of the story is left out: a player is needed here, but it is `nobody`"),
        ("costly-say", 0, "warning: the trace stops at its limit of 50000000 steps for telling the story"),
    ] {
        let [plain, traced] =
            ["", "--trace"].map(|flag| game(name).run(&format!("run game.toml {flag}")).status(status));
        assert_eq!(plain.stdout, traced.stdout);
        assert_has(&traced.stderr, told);
    }
}

#[test]
#[cfg(target_os = "linux")]
#[ignore = "slow; .ci/run runs it"]
fn memory_stays_bounded() {
    let rules = read("tests/engine/forecast-outputs.toml")
        .replace("{pad(1..100, 100)}", "{pad(game.drawn..game.drawn + 99, 1000)}");
    let drawing =
        "state.game.drawn = 0\nrules.draw = { on = 'round_start', do = 'game.drawn = random(1..1000000000)' }";
    let scratch = with_rules(&(rules + drawing)).file("one.in", "1");
    let error = capped(&scratch, "run game.toml one.in --set n=1000000").refused();
    assert_has(&error, "the playouts' different outputs together pass the limit of 256 MiB");

    let says = (0..150).map(|rule| format!("rules.r{rule} = {{ on = 'setup', say = '{{count(all_in_order)}}' }}\n"));
    let rules =
        "params.players = 1\nfunctions.all_in_order = 'sorted(n in 1..5000000: n)'\nendings.done.when = 'true'\n";
    let traced = capped(&with_rules(&(rules.to_owned() + &says.collect::<String>())), "run game.toml --trace");
    assert_has(&traced.status(0).stderr, "the trace stops at its limit");

    let wide = "params = { players = 1, n = 1 }\nboard.squares = 100000\nrules.r = { on = 'turn', do = 'walk(player, n)' }\nendings.done.on = 'turn'";
    let swept = capped(&with_rules(wide), "simulate game.toml --sweep n=1..100 --games 2").status(0);
    assert_has(&swept.stdout, "100");
}

#[test]
fn a_trace_grows_only_as_the_work_does() {
    assert_has(&game("long-pile").run("test game.toml").ok(), "1 passed");
    assert_has(&game("many-hands").run("run game.toml --trace").status(0).stderr, "The game is over");
    let entries = game("many-hands").run("run game.toml --trace --json").status(0).stderr;
    assert_eq!(entries.matches("player.hand").count(), 100_000);
}

#[test]
fn a_query_goes_through_its_list_as_it_was() {
    assert!(game("take-in-loop").run("run game.toml").ok().starts_with("1\n2\n3\n4\n"));
}

#[test]
fn a_game_without_a_living_player_blames_no_rule() {
    let error = game("nobody-left").run("run game.toml").refused();
    assert_has(&error, "every player is eliminated and no ending holds");
    assert!(!error.contains("rules.out"), "{error}");
}

#[test]
fn fewer_games_are_played_where_many_stick_unless_the_limit_was_given() {
    // A stuck game uses up its steps in a loop that native code is soon done with.
    let folder = with_rules(
        "params.players = 1\nstate.game.kind = 'random(1..100)'\n\
         rules.r = { on = 'turn', when = 'game.kind > 40', do = 'repeat 100000 { }' }\n\
         endings.z = { on = 'turn', when = 'game.kind <= 40 or (game.kind == 100 and round == 9)', winners = 'player' }",
    );
    let run = |more: &str| folder.run(&format!("simulate game.toml --json --engine native {more}")).status(0);
    let stopped = run("--jobs 2");
    assert_has(&stopped.stderr, "only the first 512 games were played");
    let (stopped, whole) = (stopped.json(), run("--games 512 --max-steps 1000000").json());
    assert_eq!((&stopped["games"], &stopped["interrupted"]), (&512.into(), &false.into()));
    // The few long games count as finished.
    assert_eq!(stopped["turns"]["max"], 9);
    assert_eq!((&stopped["seats"], &stopped["turns"]), (&whole["seats"], &whole["turns"]));
    assert_eq!(run("--games 600 --max-steps 1000").json()["games"], 600);
}

#[test]
fn simulate_warns_of_games_that_cannot_be_replayed() {
    let warning = game("faulty-print").run("simulate game.toml --games 10").status(0).stderr;
    assert_has(&warning, "the output of game 1 cannot be written: this list is empty");
}

#[test]
fn a_fault_underlines_its_expression() {
    let rules = "params.players = 1\nstate.game.n = 0\nendings.done.on = 'turn'\n[rules.r]\non = 'turn'\ndo = \"\"\"\ngame.n = 0\ngame.n = 2 + 7 / game.n\n\"\"\"";
    for engine in ["interpreter", "native"] {
        let error = with_rules(rules).run(&format!("run game.toml --engine {engine}")).refused();
        assert_has(&error, "game.toml:8:14");
        assert_has(&error, "8 | game.n = 2 + 7 / game.n\n  |              ^^^^^^^^^^\n");
    }
}

#[test]
#[ignore = "slow; .ci/run runs it"]
fn large_files_load() {
    let start = "params.players = 1\nstate.game.n = 0\nendings.done.when = 'true'\n";
    let raising = (0..3900).map(|event| {
        let raises = Vec::from_iter((event + 1..3900).take(19).map(|next| format!("e{next}()")));
        format!("events.e{event} = ''\nrules.r{event} = {{ on = 'e{event}', do = '{}' }}\n", raises.join(";"))
    });
    with_rules(&(start.to_owned() + &raising.collect::<String>())).run("run game.toml").ok();

    let long = "a_name_that_is_long_enough_to_make_comparing_costly";
    let misspelt =
        (0..3900).map(|n| format!("params.{long}_{n} = 1\nrules.r{n} = {{ on = 'turn', when = 'x{long}_{n} > 0' }}\n"));
    let errors =
        with_rules(&(start.to_owned() + &misspelt.collect::<String>())).run("lint game.toml --json").status(1).stdout;
    assert_eq!(errors.matches("is not known here\"").count(), 3900);
    assert_eq!(errors.matches("did you mean").count(), 50);

    let tested = (0..1000).map(|n| {
        format!("rules.r{n} = {{ on = 'setup', do = 'game.n += 1' }}\ntests.t{n}.expect = 'game.n == 1000'\n")
    });
    let scratch = folder().file("many.toml", start.to_owned() + &tested.collect::<String>());
    assert_has(&scratch.run("test many.toml").ok(), "1000 passed");
}

#[test]
fn every_seat_meets_the_rules_of_tiles_that_are_declared_in_a_row() {
    let rules = game("neighbouring-tiles");
    for game in 1..=3 {
        let [interpreted, native] = ["interpreter", "native"]
            .map(|engine| rules.run(&format!("run game.toml --random --seed 7 --game {game} --engine {engine}")).ok());
        assert_eq!((interpreted.lines().count(), &native), (13, &interpreted));
    }
}

#[test]
fn a_die_that_the_rules_script_runs_out_alike_in_every_engine() {
    let rules = read("tests/engine/scripted-die-runs-out.toml");
    for flags in ["--games 5 --engine interpreter", "--games 200000 --engine interpreter", "--games 5 --engine native"]
    {
        let report = with_rules(&rules).run(&format!("simulate game.toml {flags} --json")).status(0).json();
        assert_eq!(report["endings"]["dry"], report["games"], "{flags}");
    }
}

/// The totals and the steps are those of plain lists and arithmetic. A grid with a side of 33 is too large for tables.
#[test]
fn shortcuts_on_grids_and_lists_give_and_spend_what_the_plain_way_does() {
    let [grid, rhombus] =
        ["grid", "hex"].map(|shape| format!("shape = \"{shape}\", rows = \"side\", columns = \"side\""));
    let hexagon = "shape = \"hex\", side = \"(side + 1) / 2\"".to_owned();
    for (board, side, total, steps) in [
        (&grid, 7, 180_954, 50_985),
        (&grid, 33, 189_219, 212_439),
        (&rhombus, 7, 180_830, 44_381),
        (&hexagon, 7, 181_089, 47_503),
        (&hexagon, 33, 187_760, 164_487),
    ] {
        let rules = read("tests/engine/grid-work.toml").replace(&grid, board);
        let scratch = with_rules(&rules.replace("side = 7", &format!("side = {side}")));
        scratch.run("test game.toml").ok();
        let simulated = |engine: &str, steps: u32| {
            scratch.run(&format!("simulate game.toml --games 3 --json --engine {engine} --max-steps {steps} --measure total=game.total")).ok()
        };
        assert_eq!(simulated("native", 2 * steps), simulated("interpreter", 2 * steps));
        for engine in ["interpreter", "native"] {
            let run =
                |steps: u32| scratch.run(&format!("run game.toml --seed 1 --engine {engine} --max-steps {steps}"));
            assert_eq!(run(steps).ok().trim(), total.to_string());
            assert_has(&run(steps - 1).refused(), "did not end within the limit");
        }
    }
}
