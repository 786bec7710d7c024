//! `--each-game`, `--find`, `--find-max` and `run --watch`

use super::measures::WAGES;
use super::{json_in, number};
use crate::harness::{Folder, assert_has, folder, with_rules};

fn with_cash() -> Folder {
    with_rules(
        "extends = 'estates'\n[measures]\nrichest = 'max(p in players: p.cash)'\n\
         cash = { for = 'p in living', is = 'p.cash' }\nby_round = { on = 'round_end', is = 'round' }",
    )
}

fn column(table: &str, name: &str) -> Vec<String> {
    let mut reader = csv::Reader::from_reader(table.as_bytes());
    let index = reader.headers().unwrap().iter().position(|heading| heading == name).unwrap();
    reader.records().map(|record| record.unwrap()[index].to_owned()).collect()
}

fn numbers(table: &str, name: &str) -> Vec<f64> {
    column(table, name).iter().filter(|cell| !cell.is_empty()).map(|cell| cell.parse().unwrap()).collect()
}

#[test]
fn each_game_has_a_row_in_order_and_its_columns_have_the_measures_means() {
    let folder = with_cash();
    let report = json_in(&folder, "game.toml --games 300 --jobs 3 --max-steps 700 --each-game games.csv");
    let table = folder.read("games.csv");
    assert!(table.starts_with("game,turns,rounds,ending,winners,richest,cash.1,cash.2,cash.3,cash.4\n"), "{table}");
    assert_eq!(numbers(&table, "game"), Vec::from_iter((1..=300).map(f64::from)));
    let mean = |all: Vec<f64>| all.iter().sum::<f64>() / all.len() as f64;
    let cash = ["cash.1", "cash.2", "cash.3", "cash.4"].map(|name| numbers(&table, name)).concat();
    assert!((mean(cash) - number(&report["measures"]["cash"]["mean"])).abs() < 1e-9);
    assert!((mean(numbers(&table, "richest")) - number(&report["measures"]["richest"]["mean"])).abs() < 1e-9);
    assert!((mean(numbers(&table, "turns")) - number(&report["turns"]["mean"])).abs() < 1e-9);
    let count = |name, wanted: &str| column(&table, name).iter().filter(|cell| *cell == wanted).count();
    assert_eq!(report["unfinished"], count("ending", "(unfinished)"));
    assert_eq!(report["seats"][1]["wins"], count("winners", "2"));
}

#[test]
fn each_game_replaces_nothing_unasked() {
    let folder = with_rules(WAGES).file("games.csv", "mine");
    let refusal = |arguments| folder.run(&format!("simulate game.toml --games 2 --each-game {arguments}")).refused();
    assert_has(&refusal("games.csv"), "`--force`");
    assert_has(&refusal("game.toml --force"), "this command reads it");
    assert_has(&refusal("both --html ./both"), "would both write");
    assert_eq!(folder.read("games.csv"), "mine");
    folder.run("simulate game.toml --games 1 --measure turns=7 --each-game games.csv --force").ok();
    assert_eq!(folder.read("games.csv"), "game,turns,rounds,ending,winners,measures.turns\n1,9,3,over,3,7\n");
}

#[test]
fn found_games_are_the_first_or_the_highest_and_replay_alike() {
    let folder = with_cash();
    let first =
        json_in(&folder, "game.toml --games 200 --seed 4 --find turns>80 --each-game games.csv")["found"].take();
    let turns = numbers(&folder.read("games.csv"), "turns");
    let mut long: Vec<(u64, f64)> = (1..).zip(turns).filter(|(_, turns)| *turns > 80.0).collect();
    let games = |found: &serde_json::Value| {
        Vec::from_iter(found["games"].as_array().unwrap().iter().map(|game| game["game"].as_u64().unwrap()))
    };
    assert_eq!(first["count"], long.len());
    assert_eq!(games(&first), Vec::from_iter(long[..10].iter().map(|(game, _)| *game)));

    let highest = json_in(&folder, "game.toml --games 200 --seed 4 --find-max turns")["found"].take();
    long.sort_by(|a, b| b.1.total_cmp(&a.1));
    assert_eq!(games(&highest), Vec::from_iter(long[..10].iter().map(|(game, _)| *game)));
    let replay = highest["games"][0]["replay"].as_str().unwrap().strip_prefix("houserules ").unwrap();
    let story = folder.run(&format!("{replay} --watch turns")).status(0).stderr;
    assert!(story.lines().rfind(|line| line.contains("[turns")).unwrap().ends_with(&format!("-> {}]", long[0].1)));
}

#[test]
fn a_watch_tells_each_change_and_nothing_else() {
    let story =
        with_rules(WAGES).run("run game.toml --trace --set players=2 --set last=1 --watch player.cash --watch 6/round");
    let watched: Vec<&str> = story.stderr.lines().map(str::trim).filter(|line| line.starts_with('[')).collect();
    let expected = [
        "[player.cash of Player 1 is 0]",
        "[player.cash of Player 2 is 0]",
        "[6/round is (no value: division by zero: 6 is divided by 0)]",
        "[6/round: (no value: division by zero: 6 is divided by 0) -> 6]",
        "[player.cash of Player 1: 0 -> 1]",
        "[player.cash of Player 2: 0 -> 2]",
    ];
    assert_eq!(watched, expected);
}

#[test]
fn a_watch_changes_no_game() {
    let [plain, watched] = ["", "--watch player.cash --watch square.owner"]
        .map(|watch| folder().run(&format!("run estates --random --trace {watch}")).status(0));
    let story = |text: &str| Vec::from_iter(text.lines().filter(|line| line.starts_with("  P")).map(str::to_owned));
    assert_eq!((story(&plain.stderr), plain.stdout), (story(&watched.stderr), watched.stdout));
    assert_has(&watched.stderr, "[square.owner of square 3: nobody -> Player ");
    assert_has(&folder().run("run estates --random --trace --watch player.csah").refused(), "did you mean `cash`");
}
