//! What the host can do.

use std::io::{BufRead, BufReader};

use serde_json::{Value, json};

use super::client::Link;
use super::{serve, serve_with};
use crate::harness::{STATE, assert_has, folder, with_rules};

const COUNTING: &str = r#"
params = { players = 2, goal = 20 }
state.game.total = 0
choices.more = { ask = "How many?", options = "1..3" }
rules.add = { on = "turn", do = "game.total += more(player)" }
endings.there = { on = "turn", when = "game.total >= goal", winners = "player" }
"#;

fn place_of(agent: &str, page: &Value) -> usize {
    page["agents"].as_array().unwrap().iter().position(|name| name == agent).unwrap()
}

#[test]
fn without_rules_the_host_picks_a_game_sets_it_up_and_starts_it() {
    let scratch = folder().file("mine.toml", COUNTING);
    let mut running = scratch.start(&["serve", "--port", "0"]);
    let line = BufReader::new(running.0.stdout.as_mut().unwrap()).lines().nth(1).unwrap().unwrap();
    let host = Link::of(&json!(line.trim()));
    assert!(host.page_once(|_| true)["games"].as_array().unwrap().len() > 40);
    for (act, status) in [
        (json!({ "act": "start" }), 422),
        (json!({ "act": "pick", "game": "mine.toml" }), 422),
        (json!({ "act": "pick", "game": "pig" }), 200),
        (json!({ "act": "seat", "seat": 2, "agent": "program:true" }), 400),
        (json!({ "act": "seat", "seat": 2, "agent": 99 }), 422),
        (json!({ "act": "seat", "seat": 0 }), 422),
        (json!({ "act": "set", "params": { "nothing": "1" } }), 422),
        (json!({ "act": "set", "params": { "goal": "many" } }), 422),
        (json!({ "act": "set", "params": { "players": "101" } }), 422),
        (json!({ "act": "set", "params": { "players": "100" } }), 200),
        (json!({ "act": "set", "params": { "players": "3" } }), 200),
        (json!({ "act": "seat", "seat": 3 }), 200),
    ] {
        assert_eq!(host.call("POST", "/act", &act.to_string()).0, status, "{act}");
    }
    let page = host.page_once(|_| true);
    assert_eq!(page["seats"][1]["link"], Value::Null);
    let third = Link::of(&page["seats"][2]["link"]["url"]);
    assert_eq!(third.page_once(|_| true)["stage"], "lobby");
    assert_has(&third.call("GET", "/code", "").1, "<svg");
    host.act(json!({ "act": "start" }));
    assert_eq!(third.view()["sees"]["players"].as_array().unwrap().len(), 3);

    let saved = host.page_once(|_| true)["saved"].as_str().unwrap().to_owned();
    drop(running);
    assert_eq!(serve(&scratch, &format!("--resume {saved}")).seats[1].token, third.token);
}

#[test]
fn the_host_takes_back_a_move_hands_a_seat_to_an_agent_and_starts_anew_with_the_same_links() {
    let scratch = with_rules(COUNTING);
    let server = serve(&scratch, "game.toml --seat 1 --seat 2");
    let (host, first, second) = (&server.host, &server.seats[0], &server.seats[1]);
    assert_eq!(host.call("POST", "/act", r#"{"act":"undo"}"#).0, 422);
    first.choose(3);
    let stale = second.question()["asked"].clone();
    host.act(json!({ "act": "undo" }));
    assert_eq!(first.answer(&json!(1), &json!(3)), 409);
    first.choose(2);
    assert_eq!(second.answer(&stale, &json!(1)), 409);
    assert_eq!(second.question()["sees"]["game"]["total"], 2);

    host.act(json!({ "act": "seat", "seat": 2, "agent": place_of("random", &host.page_once(|_| true)) }));
    assert_eq!(first.question()["story"].as_array().unwrap().len(), 2);
    assert_eq!(second.view()["seat"], Value::Null);

    host.act(json!({ "act": "start" }));
    assert_eq!(first.question()["sees"]["game"]["total"], 0);
    let shelf = std::fs::read_dir(scratch.path(STATE).join("houserules")).unwrap();
    let texts = Vec::from_iter(shelf.map(|file| std::fs::read_to_string(file.unwrap().path()).unwrap()));
    assert_eq!(texts.iter().filter(|text| text.contains(r#"[1, "more", "2"]"#)).count(), 1);
    assert_eq!(first.play_to_the_end()["over"], true);
}

#[test]
fn a_saved_rule_file_shows_its_mistakes_or_is_taken_if_the_game_so_far_stays() {
    let scratch = with_rules(COUNTING);
    let server = serve(&scratch, "game.toml --seat 1 --seat 2");
    server.seats[0].choose(3);
    let change = |old: &str, new: &str, kind: &str| {
        std::fs::write(scratch.path("new"), COUNTING.replace(old, new)).unwrap();
        std::fs::rename(scratch.path("new"), scratch.path("game.toml")).unwrap();
        server.host.page_once(|page| page["change"]["kind"] == kind)["change"]["text"].to_string()
    };
    assert_has(&change("total >= goal", "totl >= goal", "mistakes"), "totl");
    server.seats[1].choose(1);
    assert_has(&change("total += ", "total += 2 * ", "differs"), "differs from answer 2");
    server.host.act(json!({ "act": "adopt" }));
    assert_eq!(server.seats[0].question()["sees"]["game"]["total"], 4);
    change("goal = 20", "goal = 5", "fits");
    server.host.act(json!({ "act": "adopt" }));
    server.seats[0].choose(1);
    assert_eq!(server.seats[0].question()["output"], "Player 1 wins\n");
}

#[cfg(unix)]
#[test]
fn an_agent_that_never_answers_or_fails_stops_nobody_and_can_be_replaced() {
    for (agent, fails) in [("program:cat >/dev/null", false), ("program:exit 3", true)] {
        let scratch = with_rules(COUNTING);
        let server = serve_with(&scratch, &["game.toml", "--agent", agent, "--timeout", "1000"]);
        server.seats[0].choose(1);
        let page = server
            .host
            .page_once(|page| page["seats"][1]["is_awaited"] == true && page["trouble"].is_string() == fails);
        assert_eq!(server.seats[0].view().get("options"), None);
        server.host.act(json!({ "act": "seat", "seat": 2, "agent": place_of("usual", &page) }));
        assert_eq!(server.seats[0].play_to_the_end()["over"], true);
    }
}

#[test]
fn a_fault_stops_the_game_and_not_the_server() {
    let scratch = with_rules(&COUNTING.replace("+= more(player)", "+= 6 / (more(player) - 1)"));
    let server = serve(&scratch, "game.toml --seat 1 --seat 2");
    server.seats[0].choose(1);
    server.seats[1].view_once(|view| view["fault"] == true);
    assert_has(server.host.page_once(|_| true)["trouble"].as_str().unwrap(), "rules.add");
    server.host.act(json!({ "act": "undo" }));
    server.seats[0].choose(2);
    assert_eq!(server.seats[1].question()["sees"]["game"]["total"], 6);
}

#[cfg(unix)]
#[test]
fn ctrl_c_says_how_to_go_on_and_html_gets_the_replay() {
    let scratch = with_rules(COUNTING);
    let server = serve(&scratch, "game.toml --agent usual --save saved");
    server.running.send(rustix::process::Signal::INT);
    assert_has(&server.running.finish().stderr, "  houserules serve game.toml --resume saved --save saved\n");
    serve(&scratch, "game.toml --resume saved --html page.html").seats[0].play_to_the_end();
    assert_has(&scratch.read("page.html"), "A game at the table");
}
