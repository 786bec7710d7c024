//! Wrong links, foreign pages, bad requests, limits and secrets.

use std::io::{ErrorKind, Read, Write};

use serde_json::{Value, json};

use super::client::{Link, connect, send};
use super::serve;
use crate::harness::{assert_has, folder, with_rules};

#[test]
fn a_link_is_random_and_can_do_only_its_own_part() {
    let scratch = folder();
    let [server, other] = [(); 2].map(|()| serve(&scratch, "pig --seed 1 --agent usual"));
    let seat = &server.seats[0];
    assert_eq!(seat.token.len(), 32);
    let wrong = Link { token: other.seats[0].token.clone(), ..seat.clone() };
    for path in ["", "/view", "/events", "/hint", "/replay", "/code"] {
        assert_eq!(wrong.call("GET", path, "").0, 404, "{path}");
    }
    assert_eq!(wrong.answer(&json!(1), &json!(true)), 404);
    for link in [seat, &server.watch] {
        assert_eq!(link.call("POST", "/act", r#"{"act":"start"}"#).0, 404);
        let frame = link.events().next().unwrap();
        assert!(!frame.contains(&server.host.token) && !frame.contains("seed"));
    }
    for link in [&server.host, &server.watch] {
        assert_eq!(link.answer(&json!(1), &json!(true)), 409);
    }
    let (_, head, _) = send(seat.port, seat.request("GET", "", "").as_bytes());
    assert_has(&head, "content-security-policy: default-src 'none'; script-src 'self'; style-src 'self';");

    let damaged = scratch.read(&server.saved).replace(&server.host.token, "a");
    assert_has(&scratch.file("damaged", damaged).run("serve pig --resume damaged --port 0").refused(), "damaged link");
}

#[test]
fn a_foreign_host_or_origin_is_refused() {
    let scratch = folder();
    let status = |link: &Link, headers: &str| {
        let headers = headers.replace("PORT", &link.port.to_string());
        send(link.port, format!("GET /{}/view HTTP/1.0\r\n{headers}\r\n\r\n", link.token).as_bytes()).0
    };
    for (flags, is_open) in [("", false), ("--host 0.0.0.0", true)] {
        let mut server = serve(&scratch, &format!("pig --agent usual {flags}"));
        for (headers, expected) in [
            ("Host: localhost:PORT", 200),
            ("Host: 127.0.0.1:PORT\r\nOrigin: http://127.0.0.1:PORT", 200),
            ("Host: elsewhere.example:PORT", 403),
            ("Host: 127.0.0.1.elsewhere.example:PORT", 403),
            ("Host: 192.0.2.77:PORT", 403),
            ("Host: 127.0.0.1:PORT\r\nOrigin: http://elsewhere.example", 403),
            ("Host: 127.0.0.1:PORT\r\nOrigin: http://127.0.0.1:1", 403),
            ("Host: 127.0.0.1:PORT\r\nOrigin: null", 403),
            ("Accept: */*", 403),
        ] {
            assert_eq!(status(&server.seats[0], headers), expected, "{headers}");
        }
        server.running.0.kill().unwrap();
        assert_eq!(server.running.finish().stderr.contains("open to the local network"), is_open);
    }
}

#[test]
fn behind_a_proxy_the_links_and_the_origin_are_those_of_url() {
    let scratch = folder();
    let mut running =
        scratch.start(&["serve", "pig", "--json", "--port", "0", "--save", "saved", "--url", "https://Games.example/"]);
    running.wait_for(r#""host":"https://games.example/"#);
    let saved: toml::Table = scratch.read("saved").parse().unwrap();
    let (port, token) = (saved["served"]["port"].as_integer().unwrap(), saved["served"]["watch"].as_str().unwrap());
    for (origin, expected) in [("https://games.example", 200), ("https://other.example", 403)] {
        let request = format!("GET /{token}/view HTTP/1.0\r\nHost: games.example\r\nOrigin: {origin}\r\n\r\n");
        assert_eq!(send(port as u16, request.as_bytes()).0, expected);
    }
}

#[test]
fn bad_and_overlong_requests_are_refused_and_the_game_goes_on() {
    let scratch = folder();
    let server = serve(&scratch, "connect-four --seat 1 --seat 2");
    let seat = &server.seats[0];
    for body in ["", "{", "[]", r#"{"asked":"1","answer":1}"#, r#"{"asked":1}"#, &"[".repeat(10_000)] {
        assert_eq!(seat.call("POST", "/answer", body).0, 400, "{body}");
    }
    for answer in [json!(null), json!([1]), json!(1.5), json!("")] {
        assert_eq!(seat.answer(&json!(1), &answer), 422);
    }
    assert_eq!(send(seat.port, b"\x00\xff nonsense\r\n\r\n").0, 400);
    assert_eq!(Link { token: "assets".into(), ..seat.clone() }.call("GET", "/..%2f..%2fCargo.toml", "").0, 404);
    let with_filling =
        |bytes: usize| seat.request("GET", "/view", "").replace("Host", &format!("A: {}\r\nHost", "a".repeat(bytes)));
    assert_eq!([65_000, 140_000].map(|bytes| send(seat.port, with_filling(bytes).as_bytes()).0), [200, 431]);
    let padded = |bytes: usize| r#"{"asked":1,"answer":1}"#.to_owned() + &" ".repeat(bytes - 22);
    assert_eq!([65_537, 65_536].map(|bytes| seat.call("POST", "/answer", &padded(bytes)).0), [413, 200]);
}

#[test]
fn slow_clients_and_forgotten_pages_give_way() {
    let scratch = folder();
    let server = serve(&scratch, "connect-four --seat 1 --seat 2");
    let seat = &server.seats[0];
    let opened = |link: &Link| {
        let mut page = link.events();
        page.next().unwrap();
        page
    };
    let mut pages =
        [(seat, 8), (&server.watch, 200)].map(|(link, most)| Vec::from_iter((0..=most).map(|_| opened(link))));
    let mut slow = Vec::from_iter((0..320).map(|_| connect(seat.port)));
    slow.iter_mut().for_each(|stream| _ = stream.write_all(b"GET / HT"));
    seat.choose(1);
    for pages in &mut pages {
        assert_eq!([pages[0].next().is_some(), pages[1].next().is_some()], [false, true]);
    }
    assert!(slow[0].read(&mut [0]).map_or_else(|cause| cause.kind() == ErrorKind::ConnectionReset, |read| read == 0));
}

/// It takes as long as the limit.
#[test]
#[ignore]
fn a_request_that_is_never_finished_is_given_up() {
    let scratch = folder();
    let server = serve(&scratch, "connect-four --seat 1 --seat 2");
    let (seat, mut headless) = (&server.seats[0], connect(server.host.port));
    headless.write_all(b"GET / HT").unwrap();
    assert_eq!(send(seat.port, seat.request("POST", "/answer", "{}").trim_end_matches('}').as_bytes()).0, 408);
    assert!(headless.read_to_end(&mut Vec::new()).is_ok());
}

/// Only the wolf is woken, in its own turn, and everyone hears it howl.
const WOLF: &str = r#"
params = { players = 4, wolf = 2 }
state.player.is_wolf = { value = "player.seat == wolf", secret = true }
state.game.victim = { value = "nobody", secret = true }
phases = { turn = {}, day = { for = "player in players" } }
choices = { bite.options = "players", vote = { options = "1..3", sealed = true } }
rules.howl = { on = "turn", when = "player.is_wolf", seen_by = "players", say = "Something howls" }
rules.bite = { on = "turn", when = "player.is_wolf", do = "game.victim = bite(player)" }
rules.vote = { on = "day", do = "vote(player)" }
endings.done.on = "round_end"
"#;

#[test]
fn who_is_asked_and_what_they_answer_changes_no_byte_for_the_others() {
    let received = |wolf: usize, answer: i64| {
        let scratch = with_rules(WOLF);
        let server = serve(&scratch, &format!("game.toml --seat 1 --seat 2 --seat 3 --seat 4 --set wolf={wolf}"));
        let links = [&server.seats[0], &server.watch];
        let (mut streams, mut bytes) = (links.map(Link::events), Vec::new());
        bytes.extend(streams.iter_mut().flat_map(Iterator::next));
        let mut look = || {
            bytes.extend(links.iter().chain([&&server.host]).map(|link| link.view().to_string()));
            let seats = server.host.page_once(|_| true)["seats"].clone();
            bytes.extend(seats.as_array().unwrap().iter().map(|seat: &Value| seat["is_awaited"].to_string()));
        };
        look();
        server.seats[wolf - 1].choose(answer);
        look();
        server.seats[wolf - 1].choose(answer);
        look();
        server.host.act(json!({ "act": "leave" }));
        bytes.extend(streams.into_iter().flat_map(|frames| frames.take_while(|frame| !frame.contains("lobby"))));
        bytes
    };
    let first = received(2, 1);
    assert_has(&first.concat(), "Something howls");
    assert_eq!(first, received(4, 3));
}
