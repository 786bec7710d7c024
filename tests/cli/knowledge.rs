//! An agent knows what a person in its seat is shown: no more, and no less.

use serde_json::Value as Json;

use crate::harness::{Folder, assert_has, read, with_rules};

fn game(name: &str) -> Folder {
    with_rules(&read(&format!("tests/hidden/{name}.toml")))
}

fn wins_of_seat_1(report: &Json) -> f64 {
    report["seats"][0]["win_rate"].as_f64().unwrap()
}

#[track_caller]
fn assert_odds(name: &str, odds: f64, flags: &str) {
    let best = wins_of_seat_1(&game(name).run("solve game.toml --agent best --json").status(0).json());
    assert!((best - odds).abs() < 1e-12, "best wins {best} in {name}");
    let report = game(name).run(&format!("simulate game.toml {flags} --json")).status(0).json();
    let (search, games) = (wins_of_seat_1(&report), report["games"].as_f64().unwrap());
    assert!((search - odds).abs() <= 3.5 * (odds * (1.0 - odds) / games).sqrt(), "search wins {search} in {name}");
    assert_eq!([&report["search"]["loosened"], &report["search"]["as_usual"]], [0, 0], "{name}");
}

#[test]
fn what_a_seat_was_shown_is_remembered() {
    for name in ["told-a-card", "told-earlier", "cleared-table", "counted-deck", "shown-card", "secret-tiles"] {
        assert_odds(name, 1.0, "--agent search:60 --games 40");
    }
    assert_odds("public-clues", 1.0, "--agent search --games 30");
    assert_odds("one-card-drawn", 1.0 / 3.0, "--agent search:30 --games 600");
    assert_odds("open-throw", 7.0 / 12.0, "--agent search:100 --games 300");
}

#[test]
fn what_a_seat_was_not_shown_is_not_used() {
    for (name, odds) in
        [("secret-hand", 0.25), ("own-deck", 0.25), ("open-stock", 0.25), ("burnt-card", 0.5), ("two-call-sites", 0.5)]
    {
        assert_odds(name, odds, "--agent search:20 --games 300");
    }
}

#[test]
fn after_a_sealed_answer_a_hand_is_shown_as_it_was() {
    let screen = game("sealed-hand").stdin("quit\n").run("play game.toml --seat 2 --agent random --seed 1").ok();
    assert_has(&screen, "Player 1: hand of 3 cards, kept []\n");
}

#[test]
fn play_names_the_seed_of_a_game_with_secrets_only_at_the_end() {
    let play = |answers| game("own-deck").stdin(answers).run("play game.toml --seed 987654").ok();
    assert!(!play("quit\n").contains("987654"));
    let screen = play("a\n");
    assert!(screen.find("987654") > screen.find("Player 1> "), "{screen}");
}

const DRAWING: &str = "params.players = 2\npacks.pack.cards = ['x', 'y', 'z']\nstate.game.stock = { value = 'pack', secret = true }\n\
    state.player.hand = { type = 'list of card', secret = true }\nchoices.go = {}\nendings.done = { on = 'round_end', when = 'round == 2' }\n\
    rules.draw = { on = 'turn', when = 'any(game.stock)', do = 'deal(game.stock, player.hand)' }\n\
    rules.hush = { on = 'turn', seen_by = 'player', say = 'Only for {player}' }\n\
    rules.go = { on = 'turn', when = 'go(player)', say = '{player} goes on' }\n";

#[cfg(unix)]
#[test]
fn a_program_is_sent_its_own_story_since_it_was_last_asked() {
    let scratch =
        with_rules(DRAWING).file("bot.sh", "while read -r line; do printf '%s\\n' \"$line\" >> asked; echo true; done");
    scratch.run_with(&["run", "game.toml", "--agent", "program:sh bot.sh", "--agent", "random", "--seed", "1"]).ok();
    let asked: Vec<Json> = scratch.read("asked").lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    assert_eq!(asked[0]["story"], serde_json::json!(["Only for Player 1"]));
    assert_eq!(asked[0]["moves"], serde_json::json!(["From the stock to your hand: x"]));
    assert_eq!(asked[1]["moves"], serde_json::json!(["From the stock to your hand: z"]));
    let story = asked[1]["story"].to_string();
    assert!(story.starts_with(r#"["Player 1 chooses yes when asked \"go?\"","Player 1 goes on","#), "{story}");
    assert!(story.ends_with(r#""Only for Player 1"]"#) && !story.contains("Only for Player 2"), "{story}");
}

#[cfg(unix)]
#[test]
fn a_program_cannot_know_the_seed_of_a_game_with_secrets() {
    let seed = |rules: &str, command: &[&str]| {
        let arguments = [command, &["game.toml", "--json", "--agent", "program:yes true"]].concat();
        with_rules(rules).run_with(&arguments).status(0).json()["seed"].as_u64()
    };
    let open = DRAWING.replace("secret = true", "secret = false").replace("seen_by = 'player', ", "");
    for command in [&["run"][..], &["simulate", "--games", "2"]] {
        assert_ne!(seed(DRAWING, command), seed(DRAWING, command));
    }
    assert_eq!(seed(DRAWING, &["simulate", "--games", "2", "--seed", "7"]), Some(7));
    assert_eq!(seed(&open, &["simulate", "--games", "2"]), Some(0));
    let told = with_rules(DRAWING).run_with(&["run", "game.toml", "--agent", "program:yes true"]).status(0).stderr;
    assert_has(&told, "The seed was ");
}

#[test]
fn a_search_that_finds_no_world_says_how_often_and_does_not_look_at_the_real_game() {
    let rules = "params.players = 1\nstate.game.n = { value = 'random(1..1000000000)', secret = true }\nstate.game.won = false\n\
        choices.odd = {}\nendings.done = { on = 'turn', winners = 'p in players if game.won' }\n\
        rules.r = { on = 'turn', seen_by = 'player', do = \"say '{game.n / 2}'; game.won = odd(player) == (game.n % 2 == 1)\" }\n";
    let report = with_rules(rules).run("simulate game.toml --agent search:8 --games 24 --json").status(0).json();
    assert_eq!([&report["search"]["questions"], &report["search"]["loosened"]], [24, 24]);
    assert!(wins_of_seat_1(&report) < 0.85);
    let fog =
        with_rules(&format!("{rules}game.hidden = true")).run("simulate game.toml --agent search:8 --games 3").ok();
    assert_has(
        &fog.replace('\n', " "),
        "at 3 of its 3 questions: at 0 it went by what it saw then, and at 3 it answered as usual",
    );
}

#[test]
fn a_record_stops_at_its_limit_and_says_so() {
    let rules = |lines: u32| {
        format!(
            "params.players = 1\nchoices.go = {{}}\nendings.done.on = 'turn'\nrules.r = {{ on = 'turn', do = \"repeat {lines} {{ say 'x' }}; go(player)\" }}"
        )
    };
    let is_stopped = |lines| {
        let screen = with_rules(&rules(lines)).stdin("quit\n").run("play game.toml").status(0).stdout;
        screen.contains("What this seat is told stops here, at its limit of 500000 entries")
    };
    assert_eq!([500_000, 500_001].map(is_stopped), [false, true]);
}
