//! How soon an answer reaches every page of a full table.

#[allow(dead_code)]
#[path = "../../tests/cli/serve/client.rs"]
mod client;

use std::io::{BufRead, BufReader};
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use client::Link;
use serde_json::Value;

use crate::measure::HOUSERULES;

const SEATS: usize = 12;
const WATCHERS: usize = 100;
const MOST_ANSWERS: usize = 100;

pub fn latency() {
    println!(
        "serve: ms from an answer until it is on {SEATS} seats' pages and {WATCHERS} watchers'; the median and the worst"
    );
    let folder = tempfile::tempdir().expect("there is room for a saved game");
    // In both, every answer changes every page.
    for game in ["pig", "estates"] {
        let mut command = Command::new(HOUSERULES);
        command.args(["serve", game, "--json", "--port", "0", "--seed", "1", "--set", &format!("players={SEATS}")]);
        command.args((1..=SEATS).map(|seat| format!("--seat={seat}"))).env("XDG_STATE_HOME", folder.path());
        let (mut server, mut line) =
            (command.stdout(Stdio::piped()).spawn().expect("the server starts"), String::new());
        BufReader::new(server.stdout.take().expect("it is piped")).read_line(&mut line).expect("it prints its links");
        let (mut times, mut requests) = measure(&serde_json::from_str(&line).expect("the links are JSON"));
        let _ = (server.kill(), server.wait());
        times.sort();
        requests.sort();
        let [median, worst, request] = [times[times.len() / 2], times[times.len() - 1], requests[requests.len() / 2]]
            .map(|time| time.as_secs_f64() * 1e3);
        println!(
            "  {game:<18} {median:5.1} {worst:5.1}   the median is {:.0} times a request for a file",
            median / request
        );
    }
}

/// The time of each answer, and of as many requests that need nothing of the game.
fn measure(links: &Value) -> (Vec<Duration>, Vec<Duration>) {
    let seats = Vec::from_iter((0..SEATS).map(|seat| Link::of(&links["seats"][seat]["url"])));
    let (watch, assets) = (Link::of(&links["watch"]), Link { token: "assets".to_owned(), ..seats[0].clone() });
    let mut pages = Vec::from_iter(seats.iter().chain([&watch; WATCHERS]).map(Link::events));
    pages.iter_mut().for_each(|page| drop(page.next()));
    let (mut times, mut requests) = (Vec::new(), Vec::new());
    for _ in 0..MOST_ANSWERS {
        let mut views = seats.iter().map(|seat| (seat, seat.view()));
        let Some((seat, view)) = views.find(|(_, view)| view["options"].is_array()) else { break };
        // A page has the answer once it has been sent the line after those that it had.
        let told = format!("\"kept\":{},\"story\":[[", view["story"].as_array().map_or(0, Vec::len));
        let start = Instant::now();
        assert_eq!(seat.answer(&view["asked"], &view["options"][0]), 200);
        for page in &mut pages {
            assert!(page.any(|frame| frame.contains(&told)), "a page was dropped");
        }
        times.push(start.elapsed());
        watch.view();
        let start = Instant::now();
        assets.call("GET", "/icon.svg", "");
        requests.push(start.elapsed());
    }
    (times, requests)
}
