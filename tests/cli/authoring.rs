//! `new`, `lint`, `explain`, `schema`, `completions` and `--help`.

use crate::harness::{assert_has, folder, with_rules};

#[test]
fn new_describes_the_parameters_and_replaces_nothing() {
    let scratch = folder().file("taken.toml", "mine");
    scratch.run("new estates mine.toml").status(0);
    assert!(
        scratch
            .read("mine.toml")
            .lines()
            .any(|line| line.starts_with("# fine = 50 ") && line.ends_with("# what stopping on a P costs"))
    );
    assert_has(&scratch.run("new estates taken.toml").refused(), "--force");
    assert_eq!(scratch.read("taken.toml"), "mine");
    assert_has(&scratch.run("new mine.toml mine.toml --force").refused(), "would extend");
}

#[test]
fn new_finds_the_way_to_a_parent_in_another_folder() {
    let scratch = folder().file("a/parent.toml", "extends = 'pig'").file("b/.keep", "");
    scratch.run("new a/parent.toml b/child.toml").status(0);
    assert_has(&scratch.read("b/child.toml"), "extends = \"../a/parent.toml\"");
    scratch.run("run b/child.toml").ok();
}

#[test]
fn lint_exits_by_what_it_finds() {
    let scratch = with_rules("extends = 'estates'\nstate.game.idle = 0").file("broken.toml", "extends = estates");
    assert_eq!(scratch.run("lint game.toml --json").status(0).json()["warnings"], 1);
    scratch.run("lint game.toml --strict").status(1);
    assert_eq!(scratch.run("lint estates broken.toml --json").status(1).json()["diagnostics"][0]["line"], 1);
    assert_has(&scratch.run("lint missing.toml").refused(), "cannot read missing.toml");
}

#[test]
fn lint_warns_only_of_conditions_that_no_parameters_could_meet() {
    let warns = |when: &str| {
        let rules = with_rules(&format!("extends = 'estates'\n[rules.r]\non = 'land'\nwhen = \"{when}\""));
        rules.run("lint game.toml").status(0).stdout.contains("never be true")
    };
    let never = [
        "bonus < 0",
        "1 > 2",
        "round < 0",
        "delay_uses_number and not delay_uses_number",
        "bonus > fine and fine >= bonus",
        "player != player",
        "square.tile == 'bonus' and square.tile == 'delay'",
        "(round == 1 or round == 2) and round > 2",
        "any(p in living if p.cash > 5 and p.cash < 6)",
    ];
    let sometimes = [
        "delay_uses_number",
        "bonus > 1000",
        "not has_input",
        "round > 2 and round < 4",
        "round < 2 or round > 9",
        "chance(1, 2) and not chance(1, 2)",
    ];
    assert_eq!(never.iter().find(|when| !warns(when)), None);
    assert_eq!(sometimes.iter().find(|when| warns(when)), None);
}

#[test]
fn explain_gives_the_firing_order_and_the_file_of_each_rule() {
    let explained = folder().run("explain estates-salary --json").json();
    let enter = explained["events"].as_array().unwrap().iter().find(|event| event["name"] == "enter").unwrap();
    let file = |rule: &serde_json::Value| {
        format!("{} {}", rule["name"].as_str().unwrap(), rule["from"].as_str().unwrap().split(':').next().unwrap())
    };
    let rules: Vec<String> = enter["rules"].as_array().unwrap().iter().map(file).collect();
    assert_eq!(
        rules,
        [
            "rules.salary rules/variants/estates-salary.toml",
            "tiles.estate.rules.buy rules/estates.toml",
            "tiles.estate.rules.toll rules/estates.toml"
        ]
    );
}

#[test]
fn explain_diff_shows_only_what_changes() {
    let rules = "extends = 'estates'\nparams = { bonus = 50, fine = 9 }\ntiles.delay.rules.wait.remove = true\n\
        [rules.move]\noverride = true\non = 'turn'\ndo = 'walk(player, 1)'";
    insta::assert_snapshot!(with_rules(rules).run("explain game.toml --diff --set round_limit=7").ok());
}

#[test]
fn the_schema_describes_every_key() {
    let schema = folder().run("schema").json();
    let tables = schema["definitions"].as_object().unwrap().values().chain([&schema]);
    let keys: Vec<_> = tables.filter_map(|table| table["properties"].as_object()).flatten().collect();
    assert!(keys.iter().any(|(key, _)| *key == "override") && keys.iter().any(|(key, _)| *key == "do"));
    assert_eq!(keys.iter().find(|(_, key)| !key["description"].is_string()), None);
}

#[test]
fn every_command_has_an_example_and_a_completion() {
    let (help, completions) = (folder().run("--help").ok(), folder().run("completions fish").ok());
    let groups = help.split("<COMMAND>").nth(1).unwrap().split("Options:").next().unwrap();
    let mut commands: Vec<&str> =
        groups.lines().filter_map(|line| line.strip_prefix("  ")?.split(' ').next()).collect();
    let completed = completions.lines().filter(|line| line.contains("needs_command"));
    let mut all: Vec<&str> = completed.filter_map(|line| line.split(" -a \"").nth(1)?.split('"').next()).collect();
    all.retain(|command| *command != "help");
    commands.sort_unstable();
    all.sort_unstable();
    assert_eq!(commands, all, "each command stands in one group of `--help`");
    assert_has(groups, "Write rules:\n  new ");
    for command in commands {
        assert_has(
            folder().run(&format!("{command} --help")).ok().split("Example").nth(1).unwrap(),
            &format!("houserules {command}"),
        );
    }
}
