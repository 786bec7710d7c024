//! `run --show`, the board in `play`, the page that replays a game, and the board in the page of `simulate`.

use serde_json::Value as Json;

use crate::harness::{Folder, assert_has, folder, with_rules};

/// Two players take two steps a turn. Square 3 sends them on to 6, by a rule that knows no links.
const RACE: &str = "params = { players = 2, size = 8, rounds = 2 }\nstate.player.laps = 0\n\
    board.squares = 'size'\ntiles.spring.at = 3\nendings.over = { on = 'round_end', when = 'round == rounds' }\n\
    rules.move = { on = 'turn', do = 'walk(player, 2)' }\n\
    tiles.spring.rules.leap = { on = 'land', do = 'player.square = ahead(square, 3)' }\n";

fn page_of(folder: &Folder, command: &str) -> String {
    folder.run(&format!("{command} --html page.html --force")).status(0);
    folder.read("page.html")
}

fn steps(page: &str) -> Vec<Json> {
    serde_json::from_str(page.split(r#"id="steps">"#).nth(1).unwrap().split("</script>").next().unwrap()).unwrap()
}

fn shown(folder: &Folder, more: &str) -> String {
    folder.run(&format!("run game.toml --trace --show {more}")).status(0).stderr
}

#[test]
fn the_board_is_drawn_at_the_start_and_after_each_turn() {
    let story = shown(&with_rules(RACE), "");
    let boards: Vec<&str> = story.lines().filter(|line| line.starts_with("    1")).map(str::trim).collect();
    let wanted = [
        "1@1,2 2     3S    4     5     6     7     8",
        "1@2   2     3S    4     5     6@1   7     8",
        "1     2     3S    4     5     6@1,2 7     8",
        "1     2     3S    4     5     6@2   7     8@1",
        "1     2     3S    4     5     6     7     8@1,2",
    ];
    assert_eq!(boards, wanted);
    assert_has(&story, "from 1 to 3\n\n    1@2 ");
}

#[test]
fn drawing_changes_neither_the_story_nor_the_result_in_any_engine() {
    for game in ["chutes", "estates", "eggy", "pig", "mafia"] {
        let run = |more: &str| folder().run(&format!("run {game} --random --seed 2 --trace {more}")).status(0);
        let (plain, drawn) = (run(""), run("--show --engine interpreter"));
        let story = drawn.stderr.lines().filter(|line| !line.is_empty() && !line.starts_with("    "));
        assert!(story.eq(plain.stderr.lines()), "{game}");
        assert!(drawn.stdout == plain.stdout && drawn.stderr.len() > plain.stderr.len(), "{game}");
        if game != "eggy" {
            assert_eq!(run("--show --engine native"), drawn);
        }
    }
}

#[test]
fn each_game_of_an_input_has_its_own_board_and_the_page_has_the_first() {
    let folder = folder().file("in", crate::harness::read("inputs/chutes/sample.in"));
    let outcome = folder.run("run chutes in --trace --show --html page.html").status(0);
    assert_has(&outcome.stderr, "=== Game 2 ===\n\n    100 ");
    assert_has(&outcome.stderr, "only the first game");
    assert_eq!(folder.read("page.html").matches("The game is over").count(), 1);
}

#[test]
fn jumps_are_counted_from_play_alike_in_any_engine_and_change_no_figure() {
    let folder = with_rules(RACE);
    for more in ["--engine interpreter --jobs 1", "--engine native --jobs 3"] {
        let page = page_of(&folder, &format!("simulate game.toml --games 300 {more}"));
        assert_eq!(page.matches(r#"class="arrow "#).count(), 1);
        assert_has(&page, "<title>3 to 6: 2.00</title>");
    }
    let figures = |more: &str| folder.run(&format!("simulate goose --games 300 --json {more}")).ok();
    assert_eq!(figures("--html goose.html"), figures(""));
    assert_has(&folder.read("goose.html"), "<title>58 to 0: ");
}

#[test]
fn a_jump_that_ends_the_game_is_counted() {
    let folder = with_rules(&format!("{RACE}endings.there = {{ on = 'land', when = 'player.square == 6' }}"));
    assert_has(&page_of(&folder, "simulate game.toml --games 10"), "<title>3 to 6: 1.00</title>");
}

#[test]
fn a_comparison_leads_with_its_differences_and_has_each_figure_once() {
    let folder = folder().file("tolls.toml", "extends = 'estates'\nparams.toll_per_round = 20");
    let page = page_of(&folder, "simulate estates --vs tolls.toml --games 400");
    let places = ["<h1>", "What differs", "Wins of seat 1", "other figures", "Where turns end"];
    assert!(places.map(|part| page.find(part).unwrap()).is_sorted());
    assert!(!page.contains("<th>seat 1</th>") && !page.contains("<h3>Wins by seat"));

    let page = page_of(&folder, "simulate estates --vs estates --games 50");
    assert!(!page.contains("What differs"));
    assert_eq!(["<h3>Length in turns", "<h3>Where turns end"].map(|part| page.matches(part).count()), [1, 1]);
}

#[test]
fn the_replay_has_each_turn_and_fetches_nothing() {
    let folder = with_rules(RACE);
    assert_eq!(folder.run("run game.toml --html page.html").ok(), folder.run("run game.toml").ok());
    let page = folder.read("page.html");
    let steps = steps(&page);
    assert_eq!(
        Vec::from_iter(steps.iter().map(|step| step["player"].as_i64())),
        [None, Some(1), Some(2), Some(1), Some(2), None]
    );
    assert_eq!(
        steps[1]["players"][0][1]["fields"],
        serde_json::json!([{ "name": "square", "text": "6" }, { "name": "laps", "text": "0" }])
    );
    assert!(["http:", "https:", "src=", "href=", "url(", "NaN"].iter().all(|word| !page.contains(word)));
    assert_has(&folder.run("run game.toml --html page.html").refused(), "`--force`");
}

#[test]
fn hostile_names_stay_text() {
    let folder = with_rules(&crate::harness::read("tests/browser/hostile.toml"));
    for (command, scripts) in [("run game.toml", 2), ("simulate game.toml --games 5", 0)] {
        let page = page_of(&folder, command);
        assert_eq!([page.matches("<script").count(), page.matches("</script").count()], [scripts; 2]);
        assert!(!page.contains("<img") && !page.contains("<!--"), "{page}");
        assert_has(&page, "&lt;img");
    }
}

const HIDING: &str = "params.players = 2\nboard = { squares = 5, start = '2 * player.seat' }\nchoices.go = {}\n\
    state.square.finder = 'nobody'\nrules.bury = { on = 'setup', do = 'board[5].finder = players[2]' }\n\
    rules.move = { on = 'turn', when = 'go(player) and player.seat == 1', do = 'walk(player, 1)' }\n\
    endings.over.on = 'round_end'\n";

#[test]
fn play_draws_only_what_the_seat_may_see() {
    let screen = |game: &str, typed: &str| {
        with_rules(&format!("{HIDING}{game}"))
            .stdin(typed)
            .run("play game.toml --seed 1 --agent usual")
            .status(0)
            .stdout
    };
    assert_has(&screen("", ""), "\n1     2@1   3     4@2   5(2)\n\nPlayer 1");
    assert_has(&screen("game.secret = ['player.square']", ""), "\n1     2@1   3     4     5(2)\n\nPlayer 1");
    assert_has(&screen("game.secret = ['finder']", ""), "\n1     2@1   3     4@2   5\n\nPlayer 1");
    assert!(!screen("game.hidden = true", "").contains('@'));
    assert_has(&screen("game.hidden = true", "yes\n"), "\n1     2     3@1   4@2   5(2)\n");
}

#[test]
fn a_game_from_play_gets_its_page_only_when_it_is_over() {
    let folder = with_rules(HIDING);
    let unfinished = folder.run("play game.toml --seed 1 --save saved --html page.html").status(0);
    assert_has(&unfinished.stderr, "the game is not over");
    assert!(!folder.path("page.html").exists());
    let folder = folder.stdin("yes\n");
    folder.run("play game.toml --resume saved --save saved --html page.html").ok();
    let (page, folder) = (folder.read("page.html"), folder.stdin(""));
    assert_has(&page, "Player 1 moves 1 square, from 2 to 3");
    assert_eq!(page_of(&folder, "play game.toml --resume saved"), page);
    assert_has(&folder.run("play game.toml --resume saved --html saved --force").refused(), "this command reads it");
    assert_has(&folder.run("play game.toml --save both --html ./both").refused(), "would both write");
}

#[test]
fn long_boards_and_crowds_are_drawn_in_part() {
    let folder = with_rules(RACE);
    let story = shown(&folder, "--set size=1024 --set players=100");
    assert!(story.contains("    ...\n    1@1,2,3,4,5,6,7,8,9,10,11,12,+88 2 ") && !story.contains("Not shown"));
    assert!(!story.contains("stands for"));
    let story = shown(&folder, "--set size=1025 --set players=101");
    assert!(story.contains("Each cell stands for 11 squares") && story.contains("Not shown: 1 further player."));
    for command in ["run game.toml", "simulate game.toml --games 2"] {
        let page = page_of(&folder, &format!("{command} --set size=1000000"));
        assert_eq!(page.matches(r#"<g class="cell "#).count(), 100);
    }
}

#[test]
fn past_a_limit_the_pictures_skip_to_the_end() {
    let replay = |more: &str, rounds: u32| {
        let folder = with_rules(&format!(
            "params.players = 1\nstate.game.n = 0\nrules.count = {{ on = 'turn', do = 'game.n += 1' }}\n\
             endings.over = {{ on = 'round_end', when = 'round == {rounds}' }}\n{more}"
        ));
        let warnings = folder.run("run game.toml --html page.html").status(0).stderr;
        assert_has(&folder.read("page.html"), &format!(r#""name":"n","text":"{rounds}""#));
        warnings
    };
    assert_eq!(replay("", 19_999), "");
    assert_has(&replay("", 20_000), "limit of 20000 pictures");

    let slow = "game.player_name = '{count(n in 1..100000 if n > game.n)}'";
    assert_eq!(replay(slow, 20), "");
    assert_has(&replay(slow, 220), "limit of 20000000 steps");

    let wordy = (0..100).map(|index| format!("state.game.text{index} = \"'{}'\"\n", "x".repeat(290)));
    let wordy: String = wordy.collect();
    assert_eq!(replay(&wordy, 20), "");
    assert_has(&replay(&wordy, 1900), "limit of 64 MiB");
}

/// Each player has two men, and moves the one that is further back up by a row.
const MEN: &str = "params.players = 2\nboard = { shape = 'grid', rows = 3, columns = 2 }\n\
    pieces.man.start = '[at(player.seat, 1), at(player.seat, 1)]'\n\
    endings.again = { on = 'round_end', repeated = 'round', times = 2 }\nendings.over.when = 'round == 3'\n\
    rules.step = { on = 'turn', do = \"let p = first(least(p in player.pieces: p.square.row)); p.square = ahead(p.square, 'north')\" }\n";

#[test]
fn a_grid_is_drawn_with_its_pieces_and_without_its_players() {
    let story = shown(&with_rules(MEN), "");
    assert_has(&story, "    3 .    .\n    2 .    .\n    1 @1x2 @2x2\n      a    b\n");
    assert_has(&story, "    3 .  .\n    2 @1 .\n    1 @1 @2x2\n");
    assert!(!story.contains("Off the board"), "{story}");
}

#[test]
fn in_a_replay_only_the_piece_that_moves_changes_its_square() {
    let page = page_of(&with_rules(MEN), "run game.toml");
    assert!(!page.contains("endings.again"));
    let rows = |step: &Json| {
        Some(Vec::from_iter(
            step["tokens"].as_array()?.iter().map(|token| token["at"][1].as_f64().unwrap() as u32 / 64),
        ))
    };
    let rows = Vec::from_iter(steps(&page).iter().filter_map(rows));
    assert_eq!(rows.len(), 5);
    for pair in rows.windows(2) {
        assert_eq!(pair[0].iter().zip(&pair[1]).filter(|(old, new)| old != new).count(), 1, "{rows:?}");
    }
}

#[test]
fn squares_show_their_own_text() {
    let screen =
        folder().stdin("d\nquit\n").run("play connect-four --seat 1 --seat 2 --set rows=2 --set columns=4").ok();
    assert_has(&screen, "2 . . . .\n1 . . . X\n  a b c d\n");
}

#[test]
fn a_report_calls_the_squares_of_a_grid_by_name() {
    let report = folder().run("simulate ur --games 5 --json").json();
    assert_eq!([0, 23].map(|index| report["squares"][index]["name"].as_str()), [Some("a3"), Some("h1")]);
    assert_has(&folder().run("simulate ur --games 5").ok(), "d2 (rosette)");
}

#[test]
fn hexes_are_drawn_in_rows_that_slant() {
    let rules = |board: &str| {
        with_rules(&format!(
            "params.players = 1\nendings.done.on = 'turn'\nboard = {{ shape = 'hex', {board}, show = '{{square.column}}' }}"
        ))
    };
    let drawn = |board: &str| {
        let story = shown(&rules(board), "");
        String::from_iter(
            story.lines().filter_map(|line| line.strip_prefix("    ")).take(4).map(|line| format!("{line}\n")),
        )
    };
    assert_eq!(drawn("side = 2"), " 3 2 3\n2 1 2 3\n 1 1 2 c\n    a b\n");
    assert_eq!(drawn("rows = 3, columns = 2"), "3 1 2\n 2 1 2\n  1 1 2\n     a b\n");
    assert_has(&page_of(&rules("side = 2"), "run game.toml"), "<svg");
    rules("side = 100").run("run game.toml").status(0);
    assert_has(&rules("side = 101").run("run game.toml").refused(), "from 1 to 100");
}

#[test]
fn the_replay_has_piles_as_cards_and_stops_at_each_choice() {
    let rules = "params.players = 1\nendings.done.on = 'turn'\npacks.pack.cards = { ace = 2, two = 16 }\n\
        state = { game.stock = 'pack', player.hand.type = 'list of card' }\nchoices.more.usual = 'count(player.hand) < 2'\n\
        rules.draw = { on = 'turn', do = 'while more(player) { deal(game.stock, player.hand) }' }";
    let steps = steps(&page_of(&with_rules(rules), "run game.toml"));
    assert_eq!(steps[0]["game"][0]["cards"], serde_json::json!([["ace", 2], ["two", 16]]));
    let hands = Vec::from_iter(steps[1..3].iter().map(|step| step["players"][0][1]["fields"][0]["cards"].clone()));
    assert_eq!(Json::from(hands), serde_json::json!([[["ace", 1]], [["ace", 1], ["ace", 1]]]));
}
