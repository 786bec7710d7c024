//! `check --coverage`, the mutants of `test --coverage`, and `generate --strong`.

use std::collections::BTreeSet;

use serde_json::Value;

use crate::harness::{Folder, assert_has, folder, project, with_rules};

const SHOP: &str = r#"
params = { players = 1, price = 10, refunds = false }
state.game = { cash = 0, sold = 0 }
input.fields.offers = { until = "end of line", min = 1, max = 1000, min_count = 1, max_count = 300 }
output.lines.till = "{game.sold} {game.cash}"
endings.closed.on = "setup"

[rules.sell]
on = "setup"
for = "offer in offers"
when = "offer >= price"
do = '''
game.sold += 1
if offer == 1000 { game.cash -= 7 }
game.cash += if refunds { price } else { offer }
'''

[rules.tax]
on = "setup"
when = "game.sold > 2 and game.cash > 0"
do = "game.cash = game.cash * 9 / 10"
"#;

fn texts(list: &Value, key: &str) -> Vec<String> {
    list.as_array().unwrap().iter().map(|item| item[key].as_str().unwrap().to_owned()).collect()
}

fn survivors(report: &Value) -> Vec<String> {
    texts(&report["coverage"]["survivors"], "change")
}

fn shop(inputs: &[&str]) -> Folder {
    (1..).zip(inputs).fold(with_rules(SHOP), |folder, (number, input)| folder.file(&format!("t/{number}.in"), input))
}

#[test]
fn what_is_unreached_untouched_and_alive_is_shown_at_its_place_and_changes_no_status() {
    let text = shop(&["1 50"]).run("check game.toml t --coverage").ok();
    assert_has(&text, "unreached  game.toml:14:20: the branch `game.cash -= 7`\n");
    assert_has(&text, "unreached  game.toml:18:8: the rule `rules.tax`\n");
    assert_has(&text, "untouched  game.toml:4:14: the `max` of `offers`, 1000\n");
    assert_has(&text, "survives   game.toml:11:9: `offer >= price` becomes `offer > price`\n");
    assert!(!text.contains("the `min` of") && !text.contains("game.sold > 2"), "{text}");
    assert!(text.find("`price = 10` becomes `9`").unwrap() < text.find("`offer > price`").unwrap());
}

#[test]
fn a_case_on_each_side_of_a_limit_catches_its_mutants() {
    let alive = |inputs: &[&str]| survivors(&shop(inputs).run("check game.toml t --coverage --json").json());
    let at_the_price =
        ["`price = 10` becomes `9`", "`price = 10` becomes `11`", "`offer >= price` becomes `offer > price`"];
    let left = |inputs: &[&str]| at_the_price.map(|change| alive(inputs).contains(&change.to_owned()));
    assert_eq!(left(&["1 50"]), [true, true, true]);
    assert_eq!(left(&["1 50", "10"]), [true, false, false]);
    assert_eq!(left(&["9 50", "10"]), [false, false, false]);
}

#[test]
fn a_setting_is_mutated_in_place_of_the_files_value() {
    let report = shop(&["20 50"]).run("check game.toml t --coverage --json --set price=20").json();
    let of_price: Vec<_> = survivors(&report).into_iter().filter(|change| change.starts_with("`price")).collect();
    assert_eq!(of_price, ["`price = 20` becomes `19`"]);
}

#[test]
fn escapes_and_brackets_do_not_shift_a_mutant() {
    let rules = SHOP.replace("\"offer >= price\"", "\"\\u0020(offer + 0)\\t>= (price)\"");
    let alive =
        |input: &str| survivors(&with_rules(&rules).stdin(input).run("check game.toml - --coverage --json").json());
    let change = "`(offer + 0) >= (price)` becomes `(offer + 0) > (price)`".to_owned();
    assert!(alive("50").contains(&change) && !alive("10").contains(&change));
}

#[test]
fn a_mutant_that_never_ends_is_caught() {
    let rules = "params.players = 1\ninput.fields.n = {}\nstate.game.i = 0\nendings.over.on = 'setup'\noutput.lines.i = '{game.i}'\n\
                 rules.count = { on = 'setup', do = 'while game.i < n { game.i += 1 }' }";
    let report = with_rules(rules).stdin("3").run("check game.toml - --coverage --json").json();
    assert!(!survivors(&report).iter().any(|change| change.contains("left out")), "{report}");
}

#[test]
fn scenarios_are_tried_with_the_same_mutants() {
    let folder = with_rules(&format!("{SHOP}[tests.three]\ninput = '1 50 20 30'\noutput = '3 90'"));
    let of_scenario = folder.run("test game.toml --coverage --json").status(0).json();
    let of_case = shop(&["1 50 20 30"]).run("check game.toml t --coverage --json").json();
    assert_eq!(survivors(&of_scenario), survivors(&of_case));
    assert_has(&folder.run("test game.toml --coverage").ok(), "survives   game.toml:11:9: `offer >= price` becomes");
    assert!(!folder.run("test game.toml --coverage=rules").ok().contains("mutant"));
}

#[test]
fn a_strong_set_is_small_says_why_and_is_the_same_on_any_threads() {
    let folder = with_rules(SHOP);
    let made = folder.run("generate game.toml a --strong --count 8 --budget 2 --jobs 1 --json").status(0).json();
    let inputs = texts(&made["cases"], "input");
    assert!(inputs.len() <= 8);
    assert!(made["cases"].as_array().unwrap().iter().all(|case| case["purposes"][0].is_string()));
    let checked = folder.run("check game.toml a --strict --require-answers --coverage --json").status(0).json();
    assert_eq!(checked["coverage"], made["coverage"]);
    assert_eq!([&made["coverage"]["unreached"], &made["coverage"]["untouched"]], [&serde_json::json!([]); 2]);
    // These need cash of 1 or less after three sales, which no input gives.
    let same_game = ["`game.cash > 0` becomes `game.cash >= 0`", "`game.cash > 0` becomes `true`", "`0` becomes `1`"];
    assert_eq!(survivors(&made), same_game);

    assert_has(&folder.run("generate game.toml b --strong --count 8 --budget 2 --jobs 3").ok(), "b/1.in ");
    for input in inputs {
        assert_eq!(folder.read(&input), folder.read(&input.replacen('a', "b", 1)));
    }
}

#[test]
fn a_strong_set_has_no_answer_that_rests_on_chance() {
    let rules = "params.players = 1\ninput.fields.n = { min = 1, max = 9 }\nendings.over.on = 'setup'\nstate.game.x = 0\n\
                 rules.x = { on = 'setup', do = 'game.x = if n > 5 { random(1..1000) } else { n }' }\noutput.lines.x = '{game.x}'";
    let folder = with_rules(rules);
    folder.run("generate game.toml t --strong --budget 1").ok();
    folder.run("check game.toml t --seed 77 --require-answers").ok();
}

#[test]
#[ignore = "slow; .ci/run runs it"]
fn a_strong_set_for_estates_tells_the_round_limit_and_the_switches() {
    let folder = folder();
    folder.run("generate estates t --strong --budget 60").ok();
    for setting in ["round_limit=999", "round_limit=1001", "delay_uses_number=true", "inheriting_resets_toll=false"] {
        folder.run(&format!("check estates t --set {setting}")).status(1);
    }
}

#[test]
#[ignore = "takes minutes; run it with --release"]
fn at_full_budget_eggy_gets_all_three_answers_and_no_forecast() {
    let folder = folder();
    let made = folder.run("generate eggy t --strong --json").status(0).json();
    let answers: BTreeSet<_> = texts(&made["cases"], "answer").iter().map(|answer| folder.read(answer)).collect();
    assert_eq!(Vec::from_iter(answers), ["X\n", "Y\n", "Z\n"]);
    texts(&made["cases"], "input").iter().for_each(|input| drop(folder.run(&format!("run eggy {input}")).ok()));
}

/// Each line of the file is a survivor's file and change, under a comment that says why it is the same game.
fn leaves_only_the_same_game(game: &str) {
    let cases = project(&format!("inputs/{game}"));
    let report = folder().run_with(&["check", game, cases.to_str().unwrap(), "--coverage", "--json"]).status(0).json();
    let places = texts(&report["coverage"]["survivors"], "place");
    let line = |(place, change): (&String, String)| format!("{}: {change}", place.split(':').next().unwrap());
    let mut alive: Vec<_> = places.iter().zip(survivors(&report)).map(line).collect();
    let listed = crate::harness::read(&format!("tests/problems/same-game/{game}.txt"));
    let mut listed: Vec<_> = listed.lines().filter(|line| !line.is_empty() && !line.starts_with('#')).collect();
    alive.sort();
    listed.sort();
    assert_eq!(alive, listed);
}

#[test]
fn the_samples_of_estates_and_chutes_leave_only_mutants_that_are_the_same_game() {
    ["estates", "chutes"].into_iter().for_each(leaves_only_the_same_game);
}

#[test]
#[ignore = "slow; .ci/run runs it"]
fn the_samples_of_eggy_record_leave_only_mutants_that_are_the_same_game() {
    leaves_only_the_same_game("eggy-record");
}
