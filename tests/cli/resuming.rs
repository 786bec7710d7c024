//! Resuming a saved game under rules that have changed, or from a file that asks for too much.

use crate::harness::{Folder, Outcome, assert_has, folder, read, with_rules};

const RULES: &str = "params = { players = 2, goal = 5, omen = 7, gift = 1 }
state.game = { pot = 0, unused = 0 }
state.player = { card = { value = 0, secret = true }, badge = 3 }
choices.go = { options = '[10, 20, 30]', ask = 'How much?' }
rules.deal = { on = 'setup', for = 'player in players', do = 'player.card = player.seat' }
rules.tell = { on = 'round_start', when = 'round == 2 and omen > 0', say = 'The omen is {omen}' }
rules.turn = { on = 'turn', do = \"let luck = random(1..1000); game.pot += go(player); say '{player} pays'\" }
rules.gift = { on = 'round_end', when = 'round == 2', do = 'game.pot += gift' }
endings.done = { on = 'round_end', when = 'round == goal' }
";

/// Four answers are given, and the fifth is open.
fn saved() -> Folder {
    let scratch = with_rules(RULES).stdin("10\n20\n");
    scratch.run("play game.toml --seed 1 --agent random --save saved").ok();
    scratch.stdin("")
}

fn resumed_with(scratch: &Folder, old: &str, new: &str) -> Outcome {
    assert!(RULES.contains(old));
    std::fs::write(scratch.path("other.toml"), RULES.replace(old, new)).unwrap();
    std::fs::copy(scratch.path("saved"), scratch.path("copy")).unwrap();
    scratch.run("play other.toml --resume copy --save copy")
}

#[test]
fn a_change_to_the_game_so_far_is_refused_from_the_answer_at_which_it_shows() {
    let scratch = saved();
    for (old, new, answer) in [
        ("player.card = player.seat", "player.card = player.seat * player.seat", 1),
        ("badge = 3", "badge = 4", 1),
        ("random(1..1000)", "random(1001..2000)", 1),
        ("[10, 20, 30]", "[10, 20, 30, 40]", 1),
        ("game.pot += go", "game.pot -= go", 2),
        ("omen = 7", "omen = 8", 3),
        ("{omen}", "{omen + 1}", 3),
        (
            "tell = { on = 'round_start', when = 'round == 2 and omen > 0', say = 'The omen is {omen}",
            "told = { on = 'round_start', when = 'round == 2 and omen > 0', say = '{-omen}",
            3,
        ),
        ("gift = 1", "gift = 2", 5),
        ("goal = 5", "goal = 2", 5),
    ] {
        let error = resumed_with(&scratch, old, new).status(2).stderr;
        assert_has(&error, &format!("the rules have changed, and the game differs from answer {answer} on"));
        assert_eq!(scratch.read("copy"), scratch.read("saved"));
    }
}

#[test]
fn a_change_that_leaves_the_game_so_far_as_it_was_is_accepted() {
    let scratch = saved();
    for (old, new) in [
        ("params", "# A comment\nparams"),
        ("The omen is {omen}", "{omen}, says the raven"),
        ("The omen is {omen}", "In round {round} the omen is {omen}"),
        ("The omen is {omen}", "There is an omen"),
        ("rules.tell", "rules.told"),
        ("How much?", "How much do you add to {game.pot}?"),
        ("[10, 20, 30]", "[30, 20, 10]"),
        ("goal = 5", "goal = 9"),
        ("pot = 0, unused = 0", "extra = [1, 2], unused = 0, pot = 0, more = 5"),
        ("pot = 0, unused = 0", "pot = 0"),
        ("state.player = {", "state.player = { name = \"'Ann'\","),
        (
            "rules.deal",
            "rules.late = { on = 'turn', when = 'round == 4', do = 'game.pot += random(1..6)' }\nrules.deal",
        ),
    ] {
        assert_has(&resumed_with(&scratch, old, new).ok(), "Round 2");
        scratch.run("play other.toml --resume copy").ok();
    }
}

#[test]
fn another_card_is_noticed_before_any_answer() {
    let scratch = with_rules(&read("tests/play/resume-with-changed-rules.toml"));
    scratch.run("play kuhn-poker --seed 1 --save saved").ok();
    assert_has(&scratch.run("play game.toml --resume saved").status(2).stderr, "differs from answer 1 on");
}

#[test]
fn a_game_goes_on_with_its_last_answers_cut_off_or_in_other_seats() {
    let scratch = saved();
    let text = scratch.read("saved");
    let (third, end) = (text.find("  [1, \"go\", \"20\"]").unwrap(), text.find("]\n\n#").unwrap());
    scratch.file("cut", [&text[..third], &text[end..]].concat()).run("play game.toml --resume cut").ok();

    let scratch = folder().stdin("wait\n");
    scratch.run("play eggy --seed 2 --seat 4 --save saved").ok();
    assert_has(&scratch.run("play eggy --resume saved --seat 5").ok(), "What do you do?");
}

/// The files were written by the first version that had each format.
#[test]
fn saved_games_of_every_format_open() {
    let shown = [1, 2].map(|format| {
        let scratch = folder().file("saved", read(&format!("tests/play/eggy-format-{format}.game")));
        scratch.run("play eggy --resume saved --save saved").ok()
    });
    assert_has(&shown[0], "What do you do?");
    assert_eq!(shown[0], shown[1]);
    let scratch = with_rules(RULES).file("saved", read("tests/play/omen-format-2.game"));
    scratch.run("play game.toml --resume saved --save saved").ok();
    assert_eq!(scratch.read("saved"), read("tests/play/omen-format-2.game"));
}

#[test]
fn only_the_command_line_raises_the_limit_on_steps() {
    let saved = read("tests/play/saved-game-lifts-step-limit.game");
    let scratch = with_rules(&read("tests/play/endless-for-saved-game.toml"))
        .file("lower", saved.replace("18000000000000000000", "500"))
        .file("saved", saved);
    for (arguments, limit) in [("saved", 20_000_000), ("lower", 500), ("lower --max-steps 20000001", 20_000_001)] {
        let error = scratch.run(&format!("play game.toml --resume {arguments}")).status(2).stderr;
        assert_has(&error, &format!("did not end within the limit of {limit} steps"));
    }
}

#[test]
#[cfg(unix)]
fn a_program_must_be_named_again_until_the_game_is_over() {
    let scratch = with_rules(RULES).stdin("10\n");
    let shown = scratch.run_with(&["play", "game.toml", "--save", "saved", "--agent", "program:yes 10"]).ok();
    assert_has(&shown, "--resume saved --save saved --agent 'program:yes 10'");
    assert_has(&scratch.run("play game.toml --resume saved").refused(), "name the agents again");
    scratch.run("play game.toml --resume saved --agent random").ok();
    let scratch = scratch.stdin("10\n".repeat(4));
    scratch.run_with(&["play", "game.toml", "--resume", "saved", "--save", "saved", "--agent", "program:yes 10"]).ok();
    scratch.run("play game.toml --resume saved --html page.html").ok();
}
