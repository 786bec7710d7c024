//! `learn`, and strategies that make decisions.

use serde_json::Value as Json;

use crate::harness::{Folder, assert_has, folder, with_rules};

/// One card wins at once, and the others never.
const PRIZES: &str = "
params = { players = 1, tries = 1 }
enums.prize = ['boot', 'crown', 'spoon']
state.player.has_crown = false
choices.pick.options = 'prize'
rules.pick = { on = 'turn', do = \"player.has_crown = pick(player) == 'crown'\" }
endings.won = { on = 'turn', when = 'player.has_crown', winners = 'player' }
endings.lost = { on = 'turn', when = 'turns == tries', lost = true }
";

const CAMP: &str = "
params.players = 1
state.player.wood = 0
phases.turn = { choose = true, ask = 'What do you do?', pass = 'rest' }
rules.chop = { on = 'turn', when = 'player.wood < 2', pick = 'logs in [1]', allowed = 'logs in 1..3', do = 'player.wood += logs' }
rules.burn = { on = 'turn', when = false, allowed = 'player.wood > 0', do = 'player.wood -= 1' }
endings.warm = { when = 'turns == 3 and players[1].wood >= 8', winners = 'players' }
endings.cold = { when = 'turns == 3', lost = true }
output.lines.wood = '{players[1].wood}'
";

fn learnt(folder: &Folder, flags: &str) -> Json {
    folder.run(&format!("learn game.toml --json {flags}")).status(0).json()
}

fn wins(report: &Json, opponent: &str) -> f64 {
    report["against"][opponent]["win_rate"].as_f64().unwrap()
}

fn wood(decisions: &str) -> String {
    with_rules(&format!("{CAMP}\n[strategies.own]\n{decisions}")).run("run game.toml --agent own").ok()
}

#[test]
fn a_strategy_follows_the_rule_that_is_worth_most_and_otherwise_plays_as_usual() {
    assert_eq!(wood(""), "2\n");
    assert_eq!(wood("decisions.turn.chop = 'logs'"), "9\n");
    assert_eq!(wood("decisions.turn.chop = '-logs'"), "2\n");
    assert_eq!(wood("decisions.turn.chop = 'round == 3 and logs == 2'"), "4\n");
    assert_eq!(wood("decisions.turn = { 'rules.chop' = 'logs', burn = 4 }"), "1\n");
    assert_eq!(wood("params.lazy = 2\ndecisions.turn.pass = 'round <= lazy'"), "1\n");
}

#[test]
fn usual_play_keeps_a_pick_that_is_a_record_when_a_strategy_has_weighed_the_others() {
    let rules = "
params.players = 1
state.player.total = 0
endings.over.when = 'turns == 1'
output.lines.total = '{players[1].total}'
rules.add = { on = 'turn', ask = 'Which?', pick = 'pair in (n in 3..5: { a = n, b = 10 * n })', do = 'player.total = pair.a + pair.b' }
strategies.never.decisions.add.add = '-pair.a'
strategies.least.decisions.add.add = '10 - pair.a'
";
    let folder = with_rules(rules);
    for seed in 0..4 {
        let total = |agent: &str| folder.run(&format!("run game.toml --seed {seed} --agent {agent}")).ok();
        assert_eq!(total("never"), total("usual"));
        assert_eq!(total("least"), "33\n");
    }
}

#[test]
fn a_decision_of_a_strategy_names_what_is_offered_and_reads_what_is_shown() {
    let refusal = |rules: String| with_rules(&rules).run("run game.toml --random").refused();
    assert_has(&refusal(format!("{CAMP}strategies.own.decisions.turn.chopp = 1")), "did you mean `chop`?");
    assert_has(&refusal(format!("{CAMP}strategies.own.decisions.tune.chop = 1")), "it can be `turn`");
    assert_has(&refusal(format!("{CAMP}strategies.own.decisions.turn.burn = 'logs'")), "`logs` is not known");
    let in_the_dark = "extends = 'eggy'\nstrategies.own.decisions.turn.strike_in_the_dark = 'player.suspicion[p]'";
    assert_has(&refusal(in_the_dark.to_owned()), "is not shown `p`");
    assert_has(&refusal("extends = 'eggy'\nstrategies.own.decisions.vote.vote = 'p.uses'".to_owned()), "hidden");
}

#[test]
fn the_file_is_a_variant_that_passes_lint_and_wins_what_the_report_says() {
    let folder = folder().file("games/game.toml", "extends = 'pig'").file("out/note", "");
    let report = folder.run("learn games/game.toml --set goal=30 --budget 3000 --write out/own.toml --json");
    assert_eq!(report.stderr, "Wrote out/own.toml.\n");
    let report = report.status(0).json();
    assert_has(&folder.read("out/own.toml"), "extends = \"../games/game.toml\"\n\n[params]\ngoal = 30\n");
    folder.run("lint --strict out/own.toml").status(0);
    assert!(wins(&report, "random") > 0.65, "{report}");
    let (seed, games) = (&report["fresh_seed"], &report["against"]["random"]["games"]);
    let flags = format!("--agent learnt --agent random --rotate --seed {seed} --games {games}");
    let simulated = folder.run(&format!("simulate out/own.toml {flags}")).ok();
    assert_has(&simulated, &format!("learnt wins {:.1}%", 100.0 * wins(&report, "random")).replace(".0%", "%"));
}

#[test]
fn the_result_is_the_same_for_any_jobs_and_either_engine() {
    let folder = with_rules("extends = 'tic-tac-toe'");
    let result = |flags: &str| {
        (learnt(&folder, &format!("--budget 400 --write own.toml --force {flags}")), folder.read("own.toml"))
    };
    let first = result("--jobs 1 --engine interpreter");
    assert!(wins(&first.0, "random") > 0.65, "{}", first.0);
    assert_eq!(first, result("--jobs 3 --engine native"));
    assert_ne!(first, result("--seed 1 --engine interpreter"));
}

#[test]
fn an_option_is_worth_the_wins_that_are_lost_without_it() {
    let folder = with_rules(PRIZES);
    let report = learnt(&folder, "--budget 500");
    assert_eq!(wins(&report, "usual"), 1.0);
    let worths = report["options"]["pick"].as_array().unwrap().iter();
    let mut worths =
        Vec::from_iter(worths.map(|one| (one["option"].as_str().unwrap(), one["worth"].as_f64().unwrap())));
    worths.sort_by_key(|(option, _)| *option);
    assert_eq!(worths, [("boot", 0.0), ("crown", 1.0), ("spoon", 0.0)]);
    let text = folder.run("learn game.toml --budget 500").ok();
    assert_has(&text, "likes crown");
    assert_has(&text, "In `pick`, the most is lost without crown.");
}

#[test]
fn it_learns_to_make_a_decision() {
    let folder = with_rules(CAMP);
    assert_eq!(wins(&learnt(&folder, "--budget 6000 --write own.toml"), "usual"), 1.0);
    assert_has(&folder.read("own.toml"), "[strategies.learnt.decisions.turn]\n\"rules.chop\" = ");
}

#[test]
fn it_learns_from_what_it_sees_and_from_no_secret() {
    let guessing = |state: &str, is_heads: &str| {
        let rules = format!(
            "params.players = 1
state.game.coin = {state}
functions.is_heads = '{is_heads}'
choices.guess.ask = 'Heads?'
state.player.is_right = false
rules.guess = {{ on = 'turn', do = 'let said = guess(player); player.is_right = said == is_heads' }}
endings.right = {{ on = 'turn', when = 'player.is_right', winners = 'player' }}
endings.wrong = {{ on = 'turn', lost = true }}"
        );
        wins(&learnt(&with_rules(&rules), "--budget 2000"), "usual")
    };
    assert_eq!(guessing("'random(0..1)'", "game.coin == 1"), 1.0);
    assert!(guessing("{ value = 'random(0..1)', secret = true }", "game.coin == 1") < 0.62);
    assert_eq!(guessing("{ value = 'shuffled([0, 1])', seen_by = 'players' }", "first(game.coin) == 1"), 1.0);
    assert!(guessing("'shuffled([0, 1])'", "first(game.coin) == 1") < 0.62);
}

#[test]
fn it_says_when_it_has_learnt_nothing_and_then_plays_as_usual() {
    let folder = with_rules(&format!("{PRIZES}choices.pick.usual = \"'crown'\""));
    let report = learnt(&folder, "--budget 300 --write own.toml");
    assert_has(report["summary"].as_str().unwrap(), "Nothing was learnt");
    assert_eq!((&report["learnt"], wins(&report, "usual")), (&Json::from(false), 1.0));
    assert!(!folder.read("own.toml").contains("choices"));
    folder.run("lint --strict own.toml").status(0);
}

#[test]
fn it_learns_a_reply_even_to_the_strategy_that_it_replaces() {
    let rules = "extends = 'rock-paper-scissors'\nstrategies.learnt = { params.own = 1, choices.throw = 'sign[own]' }";
    let folder = with_rules(rules);
    for against in ["learnt", "learnt:own=2"] {
        let report = learnt(&folder, &format!("--budget 600 --against {against} --write own.toml --force"));
        assert!(wins(&report, against) > 0.95, "{report}");
    }
    assert_has(&folder.read("own.toml"), "[strategies.learnt]\noverride = true\n");
    folder.run("lint --strict own.toml").status(0);
    assert_has(&folder.run("learn game.toml --set learnt.own=2").refused(), "about to be replaced");
}

#[cfg(unix)]
#[test]
fn it_learns_a_reply_to_a_program_and_to_a_search() {
    let folder = with_rules("extends = 'rock-paper-scissors'").file("bot.sh", "while read -r _; do echo rock; done");
    let flags = ["learn", "game.toml", "--json", "--budget", "300", "--seed", "1", "--against", "program:sh bot.sh"];
    assert!(wins(&folder.run_with(&flags).status(0).json(), "program:sh bot.sh") > 0.95);
    let report = learnt(&with_rules("extends = 'nim'\nparams.heaps = [2, 3]"), "--budget 200 --against search:3");
    assert!(report["against"]["search:3"]["games"].as_u64() > Some(0));
}

#[test]
fn a_function_that_fails_only_in_rare_games_is_left_out() {
    let rules = format!(
        "{PRIZES}state.game.luck = 'random(0..299)'
functions.rating = {{ of = 'prize', is = \"if prize == 'crown' {{ 1 + 1000 / game.luck }} else {{ 0 }}\" }}"
    );
    let folder = with_rules(&rules);
    assert_eq!(wins(&learnt(&folder, "--budget 2000 --write own.toml"), "usual"), 1.0);
    assert!(!folder.read("own.toml").contains("rating"));
}

#[test]
fn it_copes_with_thousands_of_options() {
    let rules = "
params.players = 1
state.player.bid = 0
choices.bid.options = '1..3000'
rules.bid = { on = 'turn', do = 'player.bid = bid(player)' }
endings.high = { on = 'turn', when = 'player.bid > 2000', winners = 'player' }
endings.low = { on = 'turn', lost = true }
";
    assert_eq!(wins(&learnt(&with_rules(rules), "--budget 100"), "usual"), 1.0);
}

#[test]
fn a_game_with_nothing_to_learn_from_is_refused_and_nothing_is_written() {
    let refusal = |rules: &str| {
        let folder = with_rules(rules);
        let message = folder.run("learn game.toml --write own.toml --max-steps 2000").refused();
        assert!(!folder.path("own.toml").exists());
        message
    };
    assert_has(&refusal("extends = 'chutes'"), "this game has no choices");
    assert_has(&refusal(&PRIZES.replace("options = 'prize'", "options = 'prize[2..2]'")), "no player had a choice");
    assert_has(
        &refusal(&PRIZES.replace("'player.has_crown'", "'turns < 0'").replace("== tries", "< -tries")),
        "no game came to an end",
    );
}

#[test]
fn a_slip_in_the_flags_is_found_before_the_work() {
    let folder = with_rules(PRIZES).file("own.toml", "# mine");
    assert_has(&folder.run("learn game.toml --write own.toml").refused(), "`--force` replaces it");
    assert_has(&folder.run("learn game.toml --write game.toml --force").refused(), "this command reads it");
    assert_has(&folder.run("learn game.toml --write own.txt").refused(), "ends in `.toml`");
    assert_has(&folder.run("learn game.toml --against nobody").refused(), "`nobody`");
    assert_has(&folder.run("learn game.toml --budget 99").refused(), "--budget");
    assert_eq!(folder.read("own.toml"), "# mine");
}

#[cfg(unix)]
#[test]
fn an_interrupt_keeps_the_best_so_far() {
    use std::io::BufRead;
    // The warning comes once the handler is in place.
    let folder = with_rules("extends = 'parent.toml'\nendings.lost = { on = 'turn', lost = true, when = 'tries > 0' }");
    let folder = folder.file("parent.toml", PRIZES);
    let mut running =
        folder.start(&["learn", "game.toml", "--json", "--budget", "1000000000000", "--write", "own.toml"]);
    let mut warning = String::new();
    std::io::BufReader::new(running.0.stderr.as_mut().unwrap()).read_line(&mut warning).unwrap();
    assert_has(&warning, "warning");
    running.send(rustix::process::Signal::INT);
    assert_eq!(running.finish().status(0).json()["interrupted"], true);
    folder.run("run own.toml --agent learnt").status(0);
}
