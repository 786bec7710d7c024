//! Choices, strategies and decisions in rule files.

use serde_json::{Value, json};

use crate::harness::{Folder, assert_has, folder, with_rules};

/// One turn of one player, who prints what they choose.
fn choosing(choice: &str) -> Folder {
    with_rules(&format!(
        "params.players = 1\nendings.done.on = 'turn'\noutput.lines = {{}}\n\
        rules.r = {{ on = 'turn', do = \"let answer = c(player); print '{{answer}}'\" }}\n[choices.c]\n{choice}"
    ))
}

/// How often each answer is given in 300 games.
fn answers(scratch: &Folder, flags: &str) -> Vec<(String, usize)> {
    let games = scratch.read("game.toml") + "\n[input.games]\nuntil = '0'\nfields.n = {}";
    let scratch = with_rules(&games).stdin("1\n".repeat(300) + "0");
    let mut counts = std::collections::BTreeMap::new();
    scratch
        .run(&format!("run game.toml {flags}"))
        .ok()
        .lines()
        .for_each(|line| *counts.entry(line.to_owned()).or_insert(0) += 1);
    counts.into_iter().collect()
}

#[track_caller]
fn assert_even(counts: &[(String, usize)], expected: &[&str]) {
    assert_eq!(Vec::from_iter(counts.iter().map(|(answer, _)| answer)), expected);
    assert!(counts.iter().all(|(_, count)| count.abs_diff(300 / expected.len()) < 35), "{counts:?}");
}

fn simulated(scratch: &Folder, arguments: &str) -> Value {
    scratch.run(&format!("simulate {arguments} --json")).status(0).json()
}

#[test]
fn without_a_usual_equal_options_count_once_and_are_equally_likely() {
    assert_even(&answers(&choosing("options = [1, 1, 1, 1, 2]"), ""), &["1", "2"]);
    assert_even(&answers(&choosing("options = 'n in 1..40: n % 3'"), ""), &["0", "1", "2"]);
    assert_even(&answers(&choosing(""), ""), &["false", "true"]);
    let records = "options = 'moves'\n[params]\nmoves = [{ a = 1, b = 2 }, { a = 1, b = 2 }, { a = 2, b = 1 }]";
    let scratch = with_rules(
        &choosing(records)
            .read("game.toml")
            .replace("params.players = 1\n", "")
            .replace("[params]", "[params]\nplayers = 1"),
    );
    assert_even(&answers(&scratch, ""), &["1 2", "2 1"]);
}

#[test]
fn the_highest_preference_wins_and_ties_are_drawn() {
    assert_even(&answers(&choosing("options = '1..6'\nprefer = 'option % 3'"), ""), &["2", "5"]);
    assert_even(&answers(&choosing("prefer = 'not option'"), ""), &["false"]);
}

#[test]
fn one_option_is_taken_unasked_and_none_is_a_fault() {
    let scratch = choosing("options = [7, 7]\nusual = 8");
    assert_eq!(scratch.run("run game.toml").ok(), "7\n");
    assert_eq!(simulated(&scratch, "game.toml --games 5")["choices"], json!({ "c": 0 }));
    let error = choosing("options = 'n in 1..3 if n > 3'").run("run game.toml").refused();
    assert_has(&error, "`c` has no option to choose from\n --> game.toml:5:10");
    let error = choosing("options = '1..3'\nusual = 8").run("run game.toml").refused();
    assert_has(&error, "the answer 8 is not among the options of `c`\n --> game.toml:5:10");
}

#[test]
fn a_strategy_has_its_own_parameters_and_falls_back_on_the_usual() {
    let scratch = choosing(
        "options = '1..9'\nusual = 1\n[strategies.bold]\nparams.nerve = { value = 5, max = 9 }\nchoices.c = 'nerve'\n\
        [strategies.low]\nchoices.c.prefer = '-abs(option - 3)'\n[strategies.idle]",
    );
    for (flags, answer) in [
        ("", 1),
        ("--agent bold", 5),
        ("--agent bold:nerve=7", 7),
        ("--agent bold --set bold.nerve=8", 8),
        ("--agent bold:nerve=2 --set bold.nerve=8", 2),
        ("--agent low", 3),
        ("--agent idle", 1),
    ] {
        assert_eq!(scratch.run(&format!("run game.toml {flags}")).ok(), format!("{answer}\n"), "{flags}");
    }
    for (flags, cause) in [
        ("--agent blod", "did you mean `bold`?"),
        ("--agent bold:nerv=1", "the strategy `bold` has no parameter `nerv`"),
        ("--agent bold:nerve=10", "`bold.nerve` must be at most 9"),
        ("--agent bold:nerve", "gives no value"),
        ("--set nerve=1", "did you mean `bold.nerve`?"),
        ("--agent bold --agent low", "room for them in only 1 seat"),
        ("--agent search:0", "1 to 1000000 playouts"),
    ] {
        assert_has(&scratch.run(&format!("run game.toml {flags}")).refused(), cause);
    }
    for name in ["usual", "random", "search", "program", "best"] {
        assert_has(&choosing(&format!("[strategies.{name}]")).run("run game.toml").refused(), "cannot name a strategy");
    }
}

#[test]
fn a_variant_may_give_a_preference_in_place_of_the_usual_answer() {
    let scratch =
        choosing("options = '1..9'\nusual = 1").file("mine.toml", "extends = 'game.toml'\nchoices.c.prefer = 'option'");
    assert_eq!(scratch.run("run mine.toml").ok(), "9\n");
}

#[test]
fn a_choice_is_asked_only_by_a_rules_do_or_when() {
    for misplaced in [
        "endings.early.when = 'c(players[1])'",
        "state.player.x = 'c(player)'",
        "rules.s = { on = 'turn', say = '{c(player)}' }",
        "choices.d.usual = 'c(player)'",
    ] {
        let scratch = with_rules(&format!("{misplaced}\n{}", choosing("").read("game.toml")));
        assert_has(
            &scratch.run("run game.toml").refused(),
            "`c` asks a player, so it belongs in a rule's `do` or `when`",
        );
    }
}

#[test]
fn an_agent_does_not_shift_the_dice() {
    let scratch = with_rules(
        "params.players = 2\ndice.die.sides = 100\nchoices.c = { options = '1..9', usual = 'random(1..9)' }\nendings.done.when = 'turns == 6'\n\
        rules.r = { on = 'turn', do = \"c(player); let n = roll(die); print '{n}'\" }",
    );
    let rolls = scratch.run("run game.toml --seed 4").ok();
    for agents in ["--agent random", "--agent search:5 --agent random"] {
        assert_eq!(scratch.run(&format!("run game.toml --seed 4 {agents}")).ok(), rolls);
    }
}

#[test]
fn payoffs_and_losses_are_reported() {
    let rules = "params.players = 2\nstate.game.n = 'random(1..4)'\nendings.win = { when = 'game.n == 1', winners = 'players[1]' }\n\
        endings.ruin = { when = 'game.n > 2', lost = true }\nendings.even.when = 'true'\n";
    let report = simulated(&with_rules(rules), "game.toml --games 1000");
    let [wins, losses, draws] = ["win", "ruin", "even"].map(|ending| report["endings"][ending].as_f64().unwrap());
    assert_eq!([&report["losses"], &report["draws"]], [&json!(losses as u64), &json!(draws as u64)]);
    assert_eq!(report["seats"][0]["payoff"], (wins - losses) / 1000.0);
    assert_eq!(report["seats"][1]["payoff"], -(wins + losses) / 1000.0);
    assert_eq!(report["agents"]["usual"]["payoff"], -losses / 1000.0);

    let own = with_rules(&format!("{rules}game.payoff = '10 * player.seat - game.n'"));
    let report = simulated(&own, "game.toml --games 4000");
    let [low, high] = [0, 1].map(|end| report["seats"][1]["payoff_ci"][end].as_f64().unwrap());
    assert!(low < 17.5 && 17.5 < high && (high - low - 0.069).abs() < 0.003, "{low} to {high}");
    assert_has(&own.run("simulate game.toml").ok(), "Payoff by seat");

    let both = with_rules("params.players = 1\nendings.e = { when = 'true', lost = true, winners = 'players' }");
    assert_has(&both.run("run game.toml").refused(), "`winners` or `lost = true`, but not both");
}

const DECISION: &str = "params.players = 1\nstate.player.asleep = false\nendings.done.on = 'turn'\noutput.lines = {}\n\
    phases.turn = { choose = true, ask = 'What now?', pass = 'wait' }\n\
    rules.sleep = { on = 'turn', when = 'player.asleep', forced = true, print = 'sleep' }\n\
    rules.take = { on = 'turn', when = 'chance(1, 1)', pick = 'n in [1]', allowed = 'n in [1, 2, 2]', label = 'take {n}', print = 'take {n}' }\n\
    rules.shout = { on = 'turn', when = false, allowed = true, print = 'shout' }\n\
    rules.doze = { on = 'turn', allowed = false, print = 'doze' }\n\
    rules.count = { on = 'end', print = 'end' }\n";

#[test]
fn a_decision_offers_what_is_allowed_and_usual_play_takes_the_first_match() {
    let scratch = with_rules(DECISION);
    assert_eq!(answers(&scratch, ""), [("end".to_owned(), 300), ("take 1".to_owned(), 300)]);
    let mut at_random = answers(&scratch, "--agent random");
    let waited = 300
        - at_random
            .drain(1..)
            .inspect(|(_, count)| assert!((50..100).contains(count)))
            .map(|(_, count)| count)
            .sum::<usize>();
    assert!((50..100).contains(&waited));
    assert_has(&scratch.run("play game.toml").ok(), "What now?\n  1) take 1  2) take 2  3) shout  4) wait\n");
    let asleep = with_rules(&DECISION.replace("asleep = false", "asleep = true"));
    assert_eq!(asleep.run("run game.toml --agent random").ok(), "sleep\nend\n");
}

#[test]
fn a_pick_draws_from_the_games_stream_whoever_decides() {
    let rules = DECISION.replace("print = 'end'", "do = \"let n = random(1..1000000); print '{n}'\"");
    let last_line =
        |flags: &str| with_rules(&rules).run(&format!("run game.toml {flags}")).ok().lines().last().unwrap().to_owned();
    assert_eq!(last_line("--agent random"), last_line(""));
}

#[test]
fn scenarios_script_choices_and_name_a_wrong_or_unused_answer() {
    let tested = |scenario: &str| with_rules(&format!("{DECISION}[tests.t]\n{scenario}")).run("test game.toml");
    tested("choices.turn = 'Take 2'\noutput = \"take 2\\nend\"").ok();
    assert_has(
        &tested("choices.turn = 'take 3'\nending = 'done'").status(1).stdout,
        "it can be `take 1`, `take 2`, `shout` or `wait`",
    );
    assert_has(
        &tested("choices.turn = ['wait', 'wait']\nending = 'done'").status(1).stdout,
        "`turn` was not asked this often",
    );
}

#[test]
fn a_trace_tells_the_choices_and_the_roles_dealt() {
    assert_has(&folder().run("run pig --seed 3 --trace").stderr, "  Player 1 chooses no when asked \"Hold at 6?\"\n");
    assert_eq!(folder().run("run eggy --random --trace").stderr.matches(" is dealt the role ").count(), 10);
    let explained = folder().run("explain estates").ok();
    assert_has(&explained, "Choices and decisions\n  buy  (rules/estates.toml:");
    assert_has(&explained, "params.reserve 100");
}

#[test]
fn lint_warns_of_an_idle_choice_and_a_rule_that_no_agent_is_offered() {
    let linted = |rules: String| with_rules(&rules).run("lint game.toml").ok();
    assert_has(&linted(choosing("[choices.idle]").read("game.toml")), "nothing asks the choice `idle`");
    assert_has(&linted(DECISION.replace(", allowed = 'n in [1, 2, 2]'", "")), "`rules.take` is offered to no agent");
}
