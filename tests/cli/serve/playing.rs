//! The interface for programs, sealed choices, and saved games.

use serde_json::{Value, json};

use super::{pages, serve};
use crate::harness::{assert_has, folder, with_rules};

const BIDS: &str = r#"
params.players = 3
state.player.bid = 0
choices.bid = { ask = "Your bid?", options = "1..3", sealed = true }
rules.bid = { on = "turn", do = "player.bid = bid(player)" }
endings.done = { on = "round_end", when = "round == 2", winners = "most(p in players: p.bid)" }
"#;

#[test]
fn a_view_is_what_a_program_is_sent_and_an_answer_plays_once() {
    let scratch = folder();
    let server = serve(&scratch, "connect-four --seed 1 --seat 1 --seat 2");
    let [first, second] = [&server.seats[0], &server.seats[1]];
    let view = first.view();
    let keys = Vec::from_iter(view.as_object().unwrap().keys().map(String::as_str)).join(" ");
    assert_eq!(keys, "format game seat choice question values options labels sees story moves asked");
    assert_eq!((&view["asked"], &view["options"][6], &view["labels"][6]), (&json!(1), &json!(7), &json!("g")));
    assert_eq!(second.view().get("options"), None);

    assert_eq!(second.answer(&json!(1), &json!(7)), 409);
    assert_eq!(first.answer(&json!(2), &json!(7)), 409);
    assert_eq!(first.answer(&json!(1), &json!(8)), 422);
    assert_eq!(first.answer(&json!(1), &json!(7)), 200);
    assert_eq!(first.answer(&json!(1), &json!(7)), 409);
    second.choose("a");
    assert_eq!(first.question()["asked"], 2);
    assert_eq!(first.answer(&json!(1), &json!(7)), 409);
    let story = first.view()["story"].clone();
    assert_eq!(story[0], r#"Player 1 chooses g when asked "Into which column do you drop your X?""#);
    assert_eq!(story.as_array().unwrap().len(), 2);

    assert_eq!(first.call("GET", "/replay", "").0, 409);
    for (seat, column) in [(first, 7), (second, 1), (first, 7), (second, 1), (first, 7)] {
        seat.choose(column);
    }
    for link in [first, second, &server.watch] {
        assert_eq!(link.question()["output"], "Player 1 wins\n");
        assert_has(&link.call("GET", "/replay", "").1, "<title>Connect Four: a game</title>");
    }
}

#[test]
fn play_and_serve_play_the_same_game_and_open_each_others_files() {
    for game in ["pig --set goal=30", "crazy-eights --set players=2", "goofspiel"] {
        let scratch = folder().stdin("");
        let flags = "--seed 4 --seat 2 --agent search:10";
        let server = serve(&scratch, &format!("{game} {flags} --save served"));
        let (mut typed, rules) = (String::new(), game.split(' ').next().unwrap());
        for _ in 0..2 {
            let view = server.seats[0].question();
            typed += &format!("{}\n", view["labels"][0].as_str().unwrap());
            server.seats[0].choose(view["options"][0].clone());
        }
        let scratch = scratch.stdin(typed);
        scratch.run(&format!("play {game} {flags} --save played")).ok();
        let answers = |file: &str| scratch.read(file).parse::<toml::Table>().unwrap()["answers"].clone();
        let count = |file: &str| answers(file).as_array().unwrap().len();
        // A sealed question is open while the search still thinks about its own.
        server.seats[0].view_once(|_| count("served") >= count("played"));
        let (open, link) = (server.seats[0].question(), server.seats[0].clone());
        drop(server);

        assert_eq!(answers("served"), answers("played"), "{game}");
        assert_eq!(serve(&scratch, &format!("{rules} --resume played")).seats[0].question(), open, "{game}");
        let scratch = scratch.stdin("");
        let screen = scratch.run(&format!("play {rules} --resume served --save served")).ok();
        assert_has(&screen, open["question"].as_str().unwrap());
        assert_eq!(serve(&scratch, &format!("{rules} --resume served")).seats[0].token, link.token);
    }
}

#[test]
fn sealed_questions_are_open_to_all_at_once_and_a_kill_loses_no_answer() {
    let scratch = with_rules(BIDS);
    let server = serve(&scratch, "game.toml --seat 1 --seat 2 --seat 3");
    let before = Vec::from_iter(server.seats.iter().map(|seat| seat.view()));
    assert!(before.iter().all(|view| view["options"] == json!([1, 2, 3])));
    server.seats[2].choose(3);
    assert_eq!(server.seats[2].answer(&json!(1), &json!(1)), 409);
    assert_eq!([server.seats[0].view(), server.seats[1].view()], before[..2]);
    let (saved, tokens) = (server.saved.clone(), Vec::from_iter(server.seats.iter().map(|seat| seat.token.clone())));
    drop(server);

    let server = serve(&scratch, &format!("game.toml --resume {saved}"));
    assert_eq!((&server.saved, Vec::from_iter(server.seats.iter().map(|seat| seat.token.clone()))), (&saved, tokens));
    assert_eq!(server.seats[2].view().get("options"), None);
    server.seats[0].choose(2);
    assert_eq!(server.seats[1].view()["sees"]["players"], before[1]["sees"]["players"]);
    server.seats[1].choose(1);
    let next = server.seats[2].question();
    assert_eq!((&next["asked"], &next["sees"]["players"][2]["bid"]), (&json!(2), &json!(3)));
    assert_has(&scratch.read(&saved), "[1, \"bid\", \"2\"],\n  [2, \"bid\", \"1\"],\n  [3, \"bid\", \"3\"],\n]");

    server.seats[1].choose(3);
    drop(server);
    let screen = scratch.stdin("1\n1\n").run(&format!("play game.toml --resume {saved}")).ok();
    assert!(screen.ends_with("Player 2 wins\n"), "{screen}");
}

#[test]
fn a_sealed_question_waits_only_if_an_earlier_answer_could_change_it() {
    let rules = |after: &str| {
        format!(
            "params.players = 2\npacks.pack.cards = ['a', 'b', 'c', 'd', 'e', 'f']\n\
            state.game.stock = {{ value = 'shuffled(pack)', secret = true }}\n\
            state.player.hand = {{ type = 'list of card', secret = true }}\n\
            choices.bid = {{ options = '1..3', sealed = true }}\nendings.done.on = 'round_end'\n\
            rules.bid = {{ on = 'turn', do = 'deal(game.stock, player.hand); let n = bid(player); {after}' }}"
        )
    };
    let scratch = with_rules(&rules("say \"{n}\""));
    assert_eq!(serve(&scratch, "game.toml --seat 1 --seat 2").seats[1].view()["asked"], 1);

    // After a bid of 2, the second player is dealt another card than after a 1 or a 3.
    let scratch = with_rules(&rules("if n == 2 { deal(game.stock, player.hand) }"));
    let server = serve(&scratch, "game.toml --seat 1 --seat 2");
    let waiting = server.seats[1].view();
    assert_eq!((waiting.get("asked"), &waiting["sees"]["players"][1]["hand"]), (None, &json!([])));
    server.seats[0].choose(2);
    assert_eq!(server.seats[1].question()["asked"], 1);
}

#[test]
fn in_a_game_without_choices_a_person_taps_for_each_turn_and_the_taps_are_saved() {
    let scratch = folder();
    let server = serve(&scratch, "chutes --seed 3 --seat 2 --save saved");
    assert_eq!(server.seats[0].view()["story"].as_array().unwrap().last().unwrap().as_str().unwrap()[..8], *"Player 1");
    (0..3).for_each(|_| server.seats[0].choose("take your turn"));
    let fourth = server.seats[0].question();
    assert_eq!(fourth["asked"], 4);
    server.seats[0].choose("take your turn");
    server.host.act(json!({ "act": "undo" }));
    let again = server.seats[0].question();
    assert_eq!((&again["story"], &again["asked"]), (&fourth["story"], &json!(6)));
    drop(server);

    let scratch = scratch.file("other.toml", "extends = 'chutes'\nrules.on = { on = 'turn', do = 'walk(player, 1)' }");
    assert_has(&scratch.run("serve other.toml --resume saved --port 0").refused(), "the rules have changed");
    let server = serve(&scratch, "chutes --resume saved --save saved");
    assert_eq!(server.seats[0].question(), again);
    let output = server.seats[0].play_to_the_end()["output"].clone();
    assert_eq!(output, scratch.run("run chutes --random --seed 3").ok());
}

#[test]
fn a_page_is_sent_each_move_of_the_agents_and_a_hint_when_it_asks() {
    let scratch = folder();
    let server = serve(&scratch, "tic-tac-toe --seed 1 --agent best");
    let mut frames = pages(server.seats[0].events());
    let first = frames.next().unwrap();
    assert_eq!(first["question"]["options"][4], json!({ "value": "5", "label": "b2", "taps": [["cell-4"]] }));
    server.seats[0].choose("a3");
    let marks = |page: &Value| page["board"]["owners"].as_array().unwrap().iter().filter(|it| !it.is_null()).count();
    let mut seen = Vec::from_iter(frames.take_while(|page| page["question"].is_null()).map(|page| marks(&page)));
    seen.dedup();
    assert_eq!(seen, [0, 1, 2]);
    let hint: Value = serde_json::from_str(&server.seats[0].call("GET", "/hint", "").1).unwrap();
    assert_eq!(hint["ranked"][0]["payoff"], 0.0);
    assert_eq!(server.watch.call("GET", "/hint", "").0, 409);
}

#[test]
fn a_seat_in_eggy_is_told_its_role_how_it_wins_and_the_map() {
    let scratch = folder();
    let page = serve(&scratch, "eggy --seed 3 --agent usual").seats[0].page_once(|page| page["question"].is_object());
    assert_has(page["brief"]["role"][1].as_str().unwrap(), "Whoever knocks you down");
    assert_eq!(page["brief"]["wins"], json!(["No bad player is left", "The task bar is full"]));
    assert_eq!(page["board"]["spots"], json!(["cell-5"]));
    let screen = scratch.run("play eggy --seed 3 --agent usual").ok();
    for part in ["Your role is Coward", "How you win:\n  No bad player is left\n", "@1  corridor to ZZ ST2; pipe to DL"]
    {
        assert_has(&screen, part);
    }
    assert_eq!(screen.matches('@').count(), 1);
}

#[test]
fn whose_turn_it_is_shows_only_where_everyone_is_asked_whatever_they_hold() {
    let awaited = |rule: &str| {
        let scratch = with_rules(&format!(
            "params.players = 2\nstate.player.n = {{ value = 1, secret = true }}\nchoices.go = {{}}\n\
            endings.done.on = 'round_end'\nrules.go = {{ on = 'turn', {rule} }}"
        ));
        serve(&scratch, "game.toml --seat 1 --seat 2").seats[1].page_once(|_| true)["awaited"].clone()
    };
    assert_eq!(awaited("do = 'if go(player) { player.n = 2 }'"), json!([1]));
    for rule in [
        "when = 'player.n > 0', do = 'go(player)'",
        "do = 'if player.n > 0 { go(player) }'",
        "do = 'if player.n > 0 and go(player) { player.n = 2 }'",
        "do = 'if player.n == 0 { stop }; go(player)'",
    ] {
        assert_eq!(awaited(rule), json!([]), "{rule}");
    }
}

#[cfg(unix)]
#[test]
fn a_sealed_answer_can_be_given_while_an_agent_thinks_and_taken_back() {
    let scratch = with_rules(BIDS);
    let server = super::serve_with(
        &scratch,
        &["game.toml", "--seat", "3", "--agent", "program:cat >/dev/null", "--timeout", "1000"],
    );
    server.seats[0].choose(3);
    assert_eq!(server.seats[0].page_once(|_| true)["sealed"], "3");
    server.host.act(json!({ "act": "undo" }));
    assert_eq!(server.seats[0].question()["asked"], 2);
}
