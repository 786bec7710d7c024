//! `play`, through a pipe.

use crate::harness::{Folder, assert_has, folder, read, with_rules};

const PIG: &str = "play pig --seed 3 --set goal=20 --agent search:20";

fn typed(scratch: Folder, lines: &str, arguments: &str) -> (Folder, String) {
    let scratch = scratch.stdin(lines);
    let shown = scratch.run(arguments).ok();
    // The rest names a file, which is another each time.
    (scratch, shown.split("\nThe game is saved.").next().unwrap().to_owned())
}

fn shown(lines: &str, arguments: &str) -> String {
    typed(folder(), lines, arguments).1
}

/// From the last question on.
fn ending(shown: &str) -> &str {
    &shown[shown.rfind("> ").unwrap()..]
}

#[test]
fn a_whole_game_of_pig_with_every_command() {
    insta::assert_snapshot!(shown(
        "undo\nmaybe\n\nN\r\nlook\nhelp\nundo\n2\nhint\nyes\nno\nno\nno\nno\nno\nno\nno\nno\n",
        PIG
    ));
}

#[test]
fn quitting_and_the_end_of_the_input_reveal_nothing() {
    for lines in ["", "quit\n", "wait\n"] {
        let shown = shown(lines, "play eggy --seed 1");
        assert!(shown.trim_end().ends_with(['>', 't']) && !shown.contains("all that happened"), "{shown}");
    }
}

#[test]
fn each_game_has_a_fresh_seed_that_plays_it_again() {
    let games = [(); 2].map(|()| shown("no\nyes\nno\n", "play pig --agent usual"));
    assert_ne!(games[0], games[1]);
    let seed = games[0].split("with seed ").nth(1).unwrap().split('.').next().unwrap();
    assert_eq!(shown("no\nyes\nno\n", &format!("play pig --agent usual --seed {seed}")), games[0]);
}

#[test]
fn a_game_that_is_undone_or_resumed_goes_on_as_one_that_was_not() {
    for (game, first, detour, rest) in [
        ("play pig --seed 3 --set goal=60 --agent search:20", "no\nyes\n", "no\nundo\n", "yes\n"),
        ("play connect-four --seed 1 --agent search:60", "d\nc\n", "e\nundo\n", "1\n"),
        ("play pig --seed 5 --set goal=90 --agent random", "yes\nyes\n", "no\nno\nundo\nundo\n", "yes\n"),
        ("play eggy --seed 2 --seat 4 --agent search:4", "1\nwait\n2\n", "nonsense\n3\nundo\n", "1\n"),
    ] {
        let (rules, rest) = (game.split(' ').nth(1).unwrap(), rest.repeat(200));
        let (scratch, straight) = typed(folder(), &(first.to_owned() + &rest), &format!("{game} --save straight"));
        assert_has(&straight, "The game is over");
        let (scratch, _) = typed(scratch, &(first.to_owned() + detour), &format!("{game} --save broken"));
        let (scratch, resumed) = typed(scratch, &rest, &format!("play {rules} --resume broken --save broken"));
        assert_eq!(scratch.read("broken"), scratch.read("straight"));
        assert_eq!(ending(&resumed), ending(&straight));
    }
}

const SAVED: &str = "saved_game = 1\nseed = \"3\"\nseats = [1]\nset = [\"goal=20\"]\nagents = [\"usual\"]\n\
    answers = [\n  [1, \"hold\", \"no\"],\n  [1, \"hold\", \"yes\"],\n]\n";

#[test]
fn the_first_format_of_saved_games_opens_however_it_was_stored() {
    for text in [SAVED.to_owned(), format!("\u{feff}{}", SAVED.replace('\n', "\r\n\r\n").replace("yes", "YES"))] {
        assert_has(
            &folder().file("saved", text).run("play pig --resume saved").ok(),
            "Player 1 holds at 11, and has 11",
        );
    }
}

#[test]
fn an_answer_that_no_longer_fits_is_named_and_the_file_is_left_alone() {
    for (change, cause) in [
        (
            "choices.hold.label = \"{if option { 'stick' } else { 'no' }}\"",
            "answer 2 no longer fits: `yes`, of player 1 to `hold`\n --> saved:8:3",
        ),
        ("endings.early = { when = 'true' }", "the game is over before it"),
        ("phases.turn.for = 'player in [players[2]]'", "now player 2 is asked `hold` there"),
    ] {
        let scratch = with_rules(&format!("extends = 'pig'\n{change}")).file("saved", SAVED);
        assert_has(&scratch.run("play game.toml --resume saved --save saved").status(2).stderr, cause);
        assert_eq!(scratch.read("saved"), SAVED);
    }
}

#[test]
fn a_file_that_is_no_saved_game_is_refused_and_never_replaced() {
    for (text, cause) in [
        ("title = 'mine'".to_owned(), "it is no saved game"),
        (SAVED.replace("game = 1", "game = 3"), "needs a newer houserules"),
        (SAVED.replace("\"3\"", "\"x\""), "this is no number"),
        (SAVED.replace("[1]", "[7]"), "there is no seat 7"),
        (SAVED[..90].to_owned(), "cannot be resumed"),
    ] {
        let scratch = folder().file("saved", &text);
        assert_has(&scratch.run("play pig --resume saved").refused(), cause);
        assert_has(&scratch.run("play pig --save saved").refused(), "saved exists; `--force` replaces it");
        assert_eq!(scratch.read("saved"), text);
    }
    assert_has(
        &with_rules("extends = 'pig'").run("play game.toml --save game.toml --force").refused(),
        "this command reads it",
    );
}

#[test]
#[cfg(unix)]
fn a_saved_game_holds_no_command_and_resuming_asks_no_agent() {
    let scratch = folder().stdin("yes\nyes\n");
    scratch
        .run_with(&["play", "pig", "--seed", "3", "--save", "saved", "--agent", "program:touch asked; yes yes"])
        .ok();
    assert!(scratch.read("saved").contains("[2, \"hold\", \"yes\"]") && !scratch.read("saved").contains("touch"));
    std::fs::remove_file(scratch.path("asked")).unwrap();
    let scratch = scratch.stdin("");
    scratch.run_with(&["play", "pig", "--resume", "saved", "--agent", "program:touch asked"]).ok();
    let scratch = scratch.file("planted", SAVED.replace("usual", "program:touch asked"));
    assert_has(&scratch.run("play pig --resume planted").refused(), "a saved game may not start a program");
    assert!(!scratch.path("asked").exists());
}

#[test]
fn a_saved_game_keeps_its_input() {
    let scratch = folder().file("board.in", read("inputs/estates/sample-2.in"));
    let (scratch, first) = typed(scratch, "yes\n", "play estates board.in --seed 1 --agent usual --save saved");
    std::fs::remove_file(scratch.path("board.in")).unwrap();
    let (_, resumed) = typed(scratch, "", "play estates --resume saved");
    assert_eq!(resumed.rsplit("\n\n").next(), first.rsplit("\n\n").next());
}

#[test]
fn where_an_option_is_a_number_the_menu_has_no_places() {
    let (_, shown) = typed(with_rules(&read("tests/play/numbers.toml")), "3\n1\n", "play game.toml");
    assert_has(&shown, "bid?\n  pass  1  2\n");
    assert_has(&shown, "`3` is none of the options");
    assert_has(&shown, "  bid 1\n");
}

#[test]
fn a_byte_that_is_not_utf_8_asks_again() {
    let shown = with_rules(&read("tests/play/numbers.toml")).stdin(b"\xff\n2\n").run("play game.toml").ok();
    assert_has(&shown, "is none of the options");
    assert_has(&shown, "  bid 2\n");
}

#[test]
fn who_thinks_is_not_told_where_that_would_give_a_secret_away() {
    let seen = ["true", "false"].map(|is_wolf| {
        let rules = format!(
            "params.players = 2\nstate.player.wolf = {{ value = {is_wolf}, secret = true }}\nchoices.go = {{}}\n\
            rules.r = {{ on = 'turn', when = 'player.seat == 1 or player.wolf', do = 'go(player)' }}\n\
            endings.done = {{ on = 'round_end', when = 'round == 3' }}\nposition.lines.none = '-'"
        );
        typed(with_rules(&rules), "yes\n", "play game.toml --seed 1 --agent search:5").1
    });
    assert_has(&seen[0], "The others are thinking...");
    assert_eq!(seen[0], seen[1]);
}

#[test]
fn a_line_has_a_limit() {
    let outcome = |bytes: usize| folder().stdin("x".repeat(bytes) + "\n").run(PIG).status(0);
    assert_has(&outcome(1 << 20).stdout, "is none of the options");
    assert_has(&outcome((1 << 20) + 1).stderr, "passes the limit of 1 MiB");
}

#[test]
fn several_people_each_see_their_own_and_no_sealed_answer() {
    let rules = "params.players = 2\nstate.player = { card = { value = '70 + player.seat', secret = true }, bid = 0 }\n\
        choices.bid = { options = [11, 22], sealed = true }\nendings.done = { on = 'round_end', when = 'round == 2' }\n\
        game.player_name = 'Holder of {player.card}'\n\
        rules.r = { on = 'turn', do = \"say 'A card of {player.card}'; player.bid = bid(player); say '{player} bids {player.bid}'\" }";
    let (_, shown) = typed(with_rules(rules), "22\n11\n11\n11\n", "play game.toml --seat 1 --seat 2");
    let screens: Vec<&str> = shown.split("=== Player").collect();
    assert_has(screens[1], "A card of 71");
    assert!(!screens[1].contains("72") && !screens[2].contains("71"), "{shown}");
    assert!(screens[2].contains("Player 1: bid 0") && !screens[2].contains("bids 22"), "{shown}");
    assert_has(screens[4], "Player 1 bids 22");
    assert_has(screens[4].split("This is all that happened.").nth(1).unwrap(), "Holder of 71 bids 22");
}

#[test]
fn a_line_that_rests_on_a_secret_is_kept_back_unless_the_rule_says_who_sees_it() {
    let rules = "params.players = 2\ngame.secret = ['role', 'n']\nroles = { wolf.seats = 2 }\nstate.game.n = 0\nchoices.go = {}\n\
        endings.done = { on = 'round_end', when = 'round == 2' }\n\
        rules.hide = { on = 'setup', do = \"let n = random(5..5); game.n = n; say 'drawn {n}'\" }\n\
        roles.wolf.rules.howl = { on = 'turn', say = '{player} howls' }\n\
        rules.open = { on = 'turn', say = '{player} coughs' }\n\
        rules.hint = { on = 'turn', when = 'game.n == 5', say = 'five' }\n\
        rules.told = { on = 'turn', say = '{player} knows {game.n}', seen_by = 'next(player)', do = 'go(player)' }";
    let rules = rules.replace("roles = { wolf.seats = 2 }", "roles.wolf.seats = 2");
    let (_, shown) = typed(with_rules(&rules), "yes\n", "play game.toml");
    let story =
        Vec::from_iter(shown.lines().filter_map(|line| line.strip_prefix("  ")).filter(|line| !line.starts_with("1)")));
    let expected = [
        "Player 1 is dealt the role wolf",
        "Player 1 howls",
        "Player 1 coughs",
        "Player 1 chooses yes when asked \"go?\"",
        "Player 2 coughs",
        "Player 2 knows 5",
        "Player 1 howls",
        "Player 1 coughs",
    ];
    assert_eq!(story, expected);
}

/// With no way to learn a role, nothing may name another player's, whatever seat is played and whatever happens.
#[test]
fn eggy_shows_no_secret() {
    let titles: Vec<String> = folder().run("explain eggy --json").json()["roles"]
        .as_array()
        .unwrap()
        .iter()
        .map(|role| role["title"].as_str().unwrap().to_owned())
        .collect();
    let unlearning = "extends = 'eggy'\nrules.learn_role.remove = true\ncamps.bad.rules.know_each_other.remove = true\nroles.patroller.rules.give_result.remove = true";
    let mut questions = 0;
    for seed in 1..=12 {
        let answers: String = (0..400).map(|turn| format!("{}\n1\n", 1 + (turn * 7 + seed) % 4)).collect();
        let (_, shown) = typed(
            with_rules(unlearning),
            &answers,
            &format!("play game.toml --seed {seed} --seat {} --agent usual", 1 + seed % 10),
        );
        let (seen, revealed) = shown.split_once("This is all that happened.").unwrap();
        let named = |text: &str| titles.iter().filter(|title| text.contains(title.as_str())).count();
        let is_a_guess =
            |line: &&str| line.contains("guess") || line.trim_start().starts_with(|c: char| c.is_ascii_digit());
        assert_eq!(named(&seen.lines().filter(|line| !is_a_guess(line)).collect::<String>()), 1, "{seen}");
        assert!(named(revealed) >= 10);
        // What only its doer, or nobody, may know.
        let own = format!("  Player {} ", 1 + seed % 10);
        for deed in [
            " attacks ",
            " takes a pipe",
            " goes to the",
            " puts out the",
            " starts an emergency",
            " finishes a task",
            " is dealt ",
        ] {
            assert!(
                seen.lines()
                    .all(|line| !line.contains(deed) || line.starts_with(&own) || !line.starts_with("  Player")),
                "{deed} in {seen}"
            );
        }
        questions += seen.matches("What do you do?").count();
    }
    assert!(questions > 100);
}

#[test]
fn two_games_of_eggy_that_differ_only_in_the_others_roles_look_alike() {
    let record =
        |roles: [&str; 2]| format!("MH 0\nX WD DL 0\nX {} CK 0\nX {} CK 0\nX TG CK 0\nZ XJ CK 0\n", roles[0], roles[1]);
    let seen = [["CZ", "LM"], ["LM", "CZ"]].map(|roles| {
        typed(
            folder().file("record.in", record(roles)),
            &"wait\n".repeat(4),
            "play eggy record.in --seed 1 --set players=5",
        )
        .1
    });
    assert_has(&seen[0], "Round 4");
    assert_eq!(seen[0], seen[1]);
}
